"""Telegram Desktop's `result.json`: one chat, or a whole account's chats under `chats` and `left_chats`."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from memory_core.readers.files import File
from memory_core.readers.formats.telegram_rich import rich_parts
from memory_core.readers.parsing.chat_folders import beside, set_aside
from memory_core.readers.parsing.message_body import NO_NAME, Body, as_text, claim, first_text, tally, time_of
from memory_core.readers.parsing.message_lists import chat_records, key_paths, keys_under
from memory_core.readers.parsing.reactions import reactions_of
from memory_core.readers.parsing.unknown_content import skip_empty
from memory_core.readers.records import KnownBy, RawMessage
from memory_core.readers.source import Format, Source, excerpt, opening_key

PAGE = r"messages\d*\.html"
_ACCOUNT_FOLDERS = ("profile_pictures", "profile_music", "stories")
PAGE_FURNITURE = ("css", "js", "images", "lists", "export_results.html", *_ACCOUNT_FOLDERS)
SIDE_FILES = ("stickers/*.tgs", "stickers/*.webm", "video_files/*", "voice_messages/*", "round_video_messages/*")

_CHAT_TYPE = re.compile(
    r'"type"\s*:\s*"(personal_chat|bot_chat|saved_messages|(private|public)_(group|supergroup|channel))"'
)
_ACCOUNT_FILE = re.compile(r"(photo|story|video|audio|file)_\d")
_OWN_KEYS = {"date_unixtime", "text_entities", "actor_id", "rich_message"}
_ACCOUNT_PATHS = {"personal_information.user_id", "contacts.about", "frequent_contacts.about", "chats.about"}
_UNNAMED = {"saved_messages": "Saved Messages", "replies": "Replies", "verification_codes": "Verification Codes"}
_MEDIA = {
    "animation": "GIF",
    "video_file": "video",
    "video_message": "video message",
    "voice_message": "voice message",
}
# What is sent in place of text, by its field: what to call it, and its parts.
_CARDS = {
    "location_information": ("location", "latitude", "longitude"),
    "contact_information": ("contact", "first_name", "last_name", "phone_number"),
    "invoice_information": ("invoice", "title", "description"),
    "giveaway_information": ("giveaway", "additional_prize"),
    "giveaway_results": ("giveaway results", "additional_prize"),
    "dice": ("dice", "emoji", "value"),
    "poll": ("poll", "question"),
    "todo_list": ("checklist", "title"),
}


def _recognises(head: str) -> bool:
    for chats in ("", "chats.list.", "left_chats.list."):
        keys = keys_under(head, f"{chats}messages")
        if keys & _OWN_KEYS or keys >= {"from_id", "date"} or keys >= {"id", "type", "date", "from", "text"}:
            return True
        if f"{chats}messages" in key_paths(head) and "type" in keys_under(head, chats[:-1]) and _CHAT_TYPE.search(head):
            return True
    return bool(key_paths(head) & _ACCOUNT_PATHS)  # contacts come first, and can fill the head


def exported_file(source: Source, path: str) -> File | None:
    """For a file that was not exported, the path is a sentence in brackets."""
    return source.bundle.find(source.file, path) if path and not path.startswith("(") else None


def _read(source: Source) -> Iterator[RawMessage]:
    keys: dict[int, str] = {}
    records = chat_records(source, {"id", "type"}, within=("chats", "left_chats", "list"))
    with tally(source, "the export") as left_out:
        for position, (number, chat, record) in enumerate(records, 1):
            title = first_text(chat, "name") or _UNNAMED.get(first_text(chat, "type"), NO_NAME)
            source_id = first_text(record, "id")
            where = f"{excerpt(title)}, " + (f"message {source_id}" if source_id else f"record {position}")
            with source.record(where):
                for key in ("photo", "thumbnail", "contact_vcard"):
                    claim(source, exported_file(source, first_text(record, key)))
                if _is_notice(source, record, where):
                    continue
                text = record.get("text") or record.get("text_entities")
                body = Body(source, where, left_out)
                _fill(body, record, text)
                if body.is_empty:
                    skip_empty(source, record, where)
                    continue
                rich = (part for part in rich_parts(record.get("rich_message")) if isinstance(part, str))
                said = _joined(text) or "".join(rich)
                time = time_of(source, first_text(record, "date_unixtime", "date"), where)
                if number not in keys:
                    keys[number] = first_text(chat, "id") or opening_key(title, time, said)
                yield RawMessage(
                    f"telegram:{keys[number]}",
                    title,
                    body.text,
                    first_text(record, "from", "author") or (NO_NAME if "from" in record else None),
                    time,
                    source_id,
                    tuple(body.images),
                    reply_to=None if "reply_to_peer_id" in record else first_text(record, "reply_to_message_id"),
                    identity=(source_id, said) if source_id else None,
                    fields=reactions_of(record),
                    known_by=KnownBy.ID if first_text(chat, "id") else KnownBy.OPENING,
                    edited=time_of(source, first_text(record, "edited_unixtime", "edited"), where),
                )
    _set_aside_the_rest(source)


def _set_aside_the_rest(source: Source) -> None:
    pages = [file.name for file in beside(source) if re.fullmatch(f"{PAGE}|export_results.html", file.name)]
    if pages and not source.file.named_by_user and source.bundle.find(source.file, "css/style.css"):
        # Exported as "Both", so the pages repeat what has just been read.
        set_aside(source, source.file.folder, (*pages, *PAGE_FURNITURE, "chats", "photos", "stickers"))
    else:
        set_aside(source, source.file.folder, _ACCOUNT_FOLDERS, keep=lambda file: not _ACCOUNT_FILE.match(file.name))


def _is_notice(source: Source, record: Any, where: str) -> bool:
    if record.get("type") == "unsupported":
        source.skip(where, "Telegram Desktop could not export it. Update the app and export again.")
    elif record.get("type") == "service":
        action = first_text(record, "action").replace("_", " ")
        source.notice(where, f"{first_text(record, 'actor')}: {action} {first_text(record, 'title', 'text')}")
    return record.get("type") in ("service", "unsupported")


def _pieces(text: Any) -> list[Any]:
    pieces = text if isinstance(text, list) else [text]
    return [piece if isinstance(piece, dict) else {"text": piece} for piece in pieces]


def _joined(text: Any) -> str:
    return "".join(as_text(piece.get("text")) for piece in _pieces(text))


def _fill(body: Body, record: Any, text: Any) -> None:
    body.add(_joined(text))
    for piece in _pieces(text):
        body.add(piece.get("href"))
        claim(body.source, exported_file(body.source, first_text(piece, "document_id")))  # a custom emoji
    if not body.lines:
        _rich(body, record.get("rich_message"))
    _media(body, record)
    for field, (label, *parts) in _CARDS.items():
        if card := record.get(field):
            words = [_joined(card.get(part)) for part in parts]
            body.placeholder(f"{label}: {' '.join(filter(None, words))}")
            body.add(*(f"- {_joined(answer.get('text'))}" for answer in card.get("answers") or []))
    body.add(*(first_text(record, key) for key in ("place_name", "address", "game_title", "game_description")))
    if "paid_stars_amount" in record:
        body.placeholder("paid media")
    if "forwarded_from" in record and not body.is_empty:
        body.lines.insert(0, f"Forwarded from {first_text(record, 'forwarded_from') or NO_NAME}:")


def _rich(body: Body, message: Any) -> None:
    for part in rich_parts(message):
        if isinstance(part, str):
            body.add(part)
            continue
        claim(body.source, exported_file(body.source, first_text(part, "thumbnail")))
        # A file that was not exported has no path here, not even a sentence in brackets.
        _media(body, {"photo" if part["type"] == "photo" else "file": "(not included)"} | part)


def _media(body: Body, record: Any) -> None:
    path, kind = first_text(record, "photo", "file"), first_text(record, "media_type")
    file = exported_file(body.source, path)
    name = first_text(record, "file_name") or ("" if path.startswith("(") else posixpath.basename(path))
    if kind == "sticker":
        body.placeholder(f"sticker: {first_text(record, 'sticker_emoji')}", file)
    elif kind in _MEDIA:
        body.unread(_MEDIA[kind], file)
    elif record.get("photo"):
        body.attach(name or "photo", file, image=True)
    elif path or kind:
        is_image = first_text(record, "mime_type") in ("image/jpeg", "image/png", "image/webp")
        body.attach(name or first_text(record, "title") or "file", file, is_image)
    elif "self_destruct_period_seconds" in record:
        body.placeholder("self-destructing media")


FORMAT = Format("telegram", "Telegram", _recognises, _read, side_files=SIDE_FILES)
