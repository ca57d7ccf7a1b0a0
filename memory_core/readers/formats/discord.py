"""DiscordChatExporter's JSON: one channel, or a part of one, to a file."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from memory_core.readers.files import File
from memory_core.readers.formats import discord_package
from memory_core.readers.parsing.chat_folders import find_by_ending
from memory_core.readers.parsing.message_body import LINK_PREVIEWS, Body, claim, first_text, name_in, tally, time_of
from memory_core.readers.parsing.message_lists import chat_records, key_paths, keys_under
from memory_core.readers.parsing.reactions import reactions_of
from memory_core.readers.parsing.unknown_content import skip_empty
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source, opening_key

_NOTICES = (
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange", "ChannelPinnedMessage"),
    *("GuildMemberJoin", "ThreadCreated"),
)


def _recognises(head: str) -> bool:
    paths, top = key_paths(head), keys_under(head)
    return (
        ({"guild", "channel.id", "messages"} <= paths and "messages.role" not in paths)
        or ("messages" in top and "messageCount" in top and "messages.author" in paths)
        or bool(paths & {"messages.author.isBot", "messages.timestampEdited"})
        or discord_package.recognises(head)
    )


def _read(source: Source) -> Iterator[RawMessage]:
    if discord_package.CHANNELS.is_recognised(source, source.file):
        return discord_package.read(source)
    return _oldest_first(_messages(source)) if _is_reversed(source) else _messages(source)


def _is_reversed(source: Source) -> bool:
    """The exporter can write the newest first, and only then is the file held in memory."""
    times = [message.time.timestamp() for message in islice(source.survey(_messages), 10) if message.time]
    return len(set(times)) > 1 and times == sorted(times, reverse=True)


def _oldest_first(messages: Iterator[RawMessage]) -> Iterator[RawMessage]:
    read: list[RawMessage] = []
    try:
        read.extend(messages)
    except UnreadableFile:
        yield from reversed(read)
        raise
    yield from reversed(read)


def _messages(source: Source) -> Iterator[RawMessage]:
    key = ""
    with tally(source, "the channel") as left_out:
        for position, (_, chat, record) in enumerate(chat_records(source, {"guild", "channel"}), 1):
            source_id, channel = first_text(record, "id"), first_text(chat.get("channel"), "id")
            where = f"message {source_id}" if source_id else f"record {position}"
            with source.record(where):
                _claim_assets(source, [record, chat] if position == 1 else record)
                speaker, kind = first_text(record.get("author"), "nickname", "name"), first_text(record, "type")
                body = Body(source, where, left_out)
                _fill(body, record)
                if kind in _NOTICES or (body.is_empty and kind not in ("", "Default", "Reply")):
                    source.notice(where, f"{speaker}: {body.text or f'event of type {kind}'}")
                    continue
                if body.is_empty:
                    skip_empty(source, record, where)
                    continue
                time = time_of(source, first_text(record, "timestamp"), where)
                edited = time_of(source, first_text(record, "timestampEdited"), where)
                key = channel or key or source_id or opening_key(speaker, time, body.text)
                yield RawMessage(
                    f"discord:{key}",
                    _title(chat) or source.stem,
                    body.text,
                    speaker,
                    time,
                    source_id,
                    tuple(body.images),
                    reply_to=_answered(record.get("reference"), channel),
                    # The exporter writes current nicknames into the text, so an edit is known by its time.
                    identity=(source_id, str(edited.timestamp()) if edited else None) if source_id else None,
                    fields=reactions_of(record),
                    edited=edited,
                )


def _title(chat: dict[str, Any]) -> str:
    name, server = first_text(chat.get("channel"), "name"), first_text(chat.get("guild"), "name")
    return f"{name} ({server})" if name and server not in ("", "Direct Messages") else name


def _answered(reference: Any, channel: str) -> str | None:
    is_elsewhere = first_text(reference, "type") == "Forward" or first_text(reference, "channelId") not in ("", channel)
    return None if is_elsewhere else first_text(reference, "messageId")


def _fill(body: Body, record: Any) -> None:
    body.add(record.get("content"))
    has_previews = "://" in body.text and not (record.get("author") or {}).get("isBot")
    for embed in record.get("embeds") or []:
        if has_previews:
            body.left_out[LINK_PREVIEWS] += 1
        else:
            _embed(body, embed)
    for attachment in record.get("attachments") or []:
        url = first_text(attachment, "url")
        body.attach(first_text(attachment, "fileName") or name_in(url), _asset(body.source, url))
    for sticker in record.get("stickers") or []:
        body.placeholder(f"sticker: {first_text(sticker, 'name')}")
    if forwarded := record.get("forwardedMessage"):
        body.add("Forwarded:")
        _fill(body, forwarded)


def _embed(body: Body, embed: Any) -> None:
    before = len(body.lines), len(body.images)
    body.add(first_text(embed.get("author"), "name"), *(embed.get(key) for key in ("title", "description")))
    body.add(*(f"{first_text(row, 'name')}: {first_text(row, 'value')}" for row in embed.get("fields") or []))
    body.add(first_text(embed.get("footer"), "text"), first_text(embed, "url"))
    for image in embed.get("images") or filter(None, [embed.get("image")]):
        url = first_text(image, "url")
        body.attach(name_in(url), _asset(body.source, url), image=True)
    if (len(body.lines), len(body.images)) == before:
        body.placeholder("embed")


def _asset(source: Source, url: str) -> File | None:
    return None if "://" in url else find_by_ending(source, url) or find_by_ending(source, unquote(url))


def _claim_assets(source: Source, value: Any) -> None:
    """Avatars, emoji and thumbnails are downloaded along with attachments, and are no one's pictures."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if isinstance(inner, dict | list):
            _claim_assets(source, inner)
        elif isinstance(inner, str) and str(key).endswith(("url", "Url")):
            claim(source, _asset(source, inner))


FORMAT = Format("discord", "Discord", _recognises, _read, side_files=("*.json_Files/*",))
