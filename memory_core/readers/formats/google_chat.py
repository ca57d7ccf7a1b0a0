"""Google Chat from Takeout: a folder for each space or direct message, with its `messages.json` and its files."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import Any

from memory_core.readers.files import File
from memory_core.readers.parsing.chat_folders import Chat, ChatFolders, place, side_records
from memory_core.readers.parsing.message_body import NO_NAME, Body, first_text, tally
from memory_core.readers.parsing.message_lists import key_paths
from memory_core.readers.parsing.reactions import total_reactions
from memory_core.readers.parsing.times import Times
from memory_core.readers.records import RawMessage
from memory_core.readers.source import Format, Source, opening_key

_STEM_CHARS = 47  # Takeout cuts longer names of files.


def _recognises(head: str) -> bool:
    paths = key_paths(head)
    return "messages.creator.name" in paths and bool(paths & {"messages.created_date", "messages.topic_id"})


def _read_chat(chat: Chat) -> Iterator[RawMessage]:
    for source, records in chat.parts(lambda part: (record for _, record in part.json_lists("messages"))):
        info = next(iter(side_records(source, "group_info.json")), {})
        times = Times(source, (first_text(record, "created_date") for record in records))
        key, title = _chat_id(source, records), _title(info) or _title({"members": _creators(records)})
        topics: dict[str, str] = {}
        named: Counter[str] = Counter()
        with tally(source, place(source.file)) as left_out:
            for number, record in enumerate(records, 1):
                with source.record(where := f"{place(source.file)}, message {number}"):
                    body, source_id = Body(source, where, left_out), first_text(record, "message_id")
                    speaker = first_text(record.get("creator"), "name", "email") or NO_NAME
                    _fill(body, record, named)
                    if body.is_empty:
                        is_deleted = "deleted_date" in record or "message_state" in record
                        source.notice(where, "a deleted message" if is_deleted else f"{speaker}: a call or an event")
                        continue
                    # An edited message may have its first time only in its first version.
                    versions = [record, *(record.get("previous_message_versions") or [])]
                    stamp = next(filter(None, (first_text(version, "created_date") for version in versions)), "")
                    edited = times.parse(_zone_last(first_text(record, "updated_date")), where)
                    time = times.parse(_zone_last(stamp), where) or edited
                    key = key or opening_key(speaker, time, body.text)
                    opener = topics.setdefault(first_text(record, "topic_id") or source_id, source_id)
                    reactions = (len(item.get("reactor_emails") or [""]) for item in record.get("reactions") or [])
                    yield RawMessage(
                        f"google-chat:{key}",
                        title,
                        body.text,
                        speaker,
                        time,
                        source_id,
                        tuple(body.images),
                        reply_to=opener if opener != source_id else None,
                        identity=(source_id, body.text) if source_id else None,
                        fields=total_reactions(reactions),
                        edited=edited,
                    )


def _zone_last(stamp: str) -> str:
    """Some languages put it before the time of day."""
    return f"{stamp.replace('UTC', '')} UTC" if "UTC" in stamp else stamp


def _chat_id(source: Source, records: list[Any]) -> str:
    """It is in the folder's name, and opens each message's id."""
    kind, _, id_ = posixpath.basename(source.file.folder).partition(" ")
    ids = (first_text(record, "message_id") for record in records)
    return id_ if kind in ("DM", "Space") else next((one.partition("/")[0] for one in ids if "/" in one), "")


def _creators(records: list[Any]) -> list[Any]:
    return [record.get("creator") for record in records if isinstance(record, dict)]


def _title(info: dict[str, Any]) -> str:
    members = info["members"] if isinstance(info.get("members"), list) else []
    names = dict.fromkeys(filter(None, (first_text(member, "name") for member in members)))
    name = first_text(info, "name")
    return name if name and name != "Group Chat" else ", ".join(names)


def _fill(body: Body, record: Any, named: Counter[str]) -> None:
    body.add(record.get("text"))
    for attached in record.get("attached_files") or []:
        name = first_text(attached, "export_name", "original_name")
        file = _saved(body.source, name, named[name])
        named[name] += 1
        body.attach(file.name if file else name, file)
    for annotation in record.get("annotations") or []:
        if document := first_text(annotation.get("drive_metadata"), "title"):
            body.placeholder(f"Drive: {document}")
        elif body.is_empty and "url_metadata" in annotation:
            body.placeholder(f"link: {first_text(annotation['url_metadata'], 'title', 'image_url')}")


def _saved(source: Source, name: str, earlier: int) -> File | None:
    """Every pasted screenshot is `File-image.png`; the second is saved as `File-image(1).png`."""
    stem, suffix = posixpath.splitext(name.translate(str.maketrans("?:*/", "____")))
    number = f"({earlier})" if earlier else ""
    found = (source.bundle.find(source.file, f"{start}{number}{suffix}") for start in (stem, stem[:_STEM_CHARS]))
    return next(filter(None, found), None)


FORMAT = Format(
    "google_chat",
    "Google Chat",
    _recognises,
    ChatFolders(r"messages\.json", _recognises, _read_chat).read,
    side_files=("group_info.json", "Google Chat/*", "archive_browser.html"),
)
