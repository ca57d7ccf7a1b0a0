"""ChatLab's format, which WeFlow writes for WeChat: a header, members and messages, in lines or as one document."""

from collections.abc import Iterator
from typing import Any

from memory_core.pictures import SUFFIXES
from memory_core.readers.parsing.json_conversations import record_paths
from memory_core.readers.parsing.json_records import json_records
from memory_core.readers.parsing.message_body import Body, as_text, first_text, name_in, oldest_first, tally, time_of
from memory_core.readers.parsing.message_lists import chat_records
from memory_core.readers.records import KnownBy, RawMessage
from memory_core.readers.source import Format, Source, opening_key, said_at

_NOTICES = {"22": "a nudge", "23": "a call", "80": "a notice", "81": "a recalled message"}
_PLACEHOLDERS = {
    **{"1": "image", "2": "voice message", "3": "video", "4": "file", "5": "sticker", "7": "link", "8": "location"},
    **{"20": "red packet", "21": "transfer", "27": "contact"},
}


def _recognises(head: str) -> bool:
    paths = record_paths(head.lstrip("#").partition("\n")[2] if head.startswith("#") else head)
    return "chatlab.version" in paths or {"_type", "sender", "accountName"} <= paths


def _records(source: Source) -> Iterator[tuple[str, int | None, Any]]:
    """As the lines have them, whichever form the file is in."""
    if '"_type"' in source.head():
        yield from json_records(source)
        return
    for number, (_, chat, record) in enumerate(chat_records(source, {"meta", "members"}), 1):
        if number == 1:
            yield "the header", None, {"_type": "header", "meta": chat.get("meta")}
            for member in members if isinstance(members := chat.get("members"), list) else ():
                yield "the members", None, member | {"_type": "member"} if isinstance(member, dict) else member
        yield f"message {number}", None, record


def _messages(source: Source) -> Iterator[RawMessage]:
    meta, key = None, ""
    names: dict[str, str] = {}
    with tally(source, "the chat") as left_out:
        for where, line, record in _records(source):
            with source.record(where):
                if record.get("_type") == "header":
                    meta, key = record.get("meta"), ""
                elif record.get("_type") == "member":
                    names[first_text(record, "platformId")] = first_text(record, "accountName", "groupNickname")
                elif (kind := first_text(record, "type")) in _NOTICES:
                    source.notice(where, first_text(record, "content") or _NOTICES[kind])
                else:
                    sender, body = first_text(record, "sender"), Body(source, where, left_out)
                    _fill(body, kind, as_text(record.get("content")))
                    known_as = (
                        first_text(record, "accountName"),
                        names.get(sender),
                        first_text(record, "groupNickname"),
                    )
                    speaker = next((name for name in known_as if name and name != sender), sender)
                    time, group = time_of(source, first_text(record, "timestamp"), where), first_text(meta, "groupId")
                    key = key or f"{first_text(meta, 'platform')} {group or opening_key(sender, time, body.text)}"
                    yield RawMessage(
                        f"chatlab:{key}",
                        first_text(meta, "name") or source.stem,
                        body.text,
                        speaker,
                        time,
                        first_text(record, "platformMessageId"),
                        tuple(body.images),
                        line,
                        reply_to=first_text(record, "replyToMessageId"),
                        identity=(sender, *said_at(time, body.text)),
                        fields={"nickname": first_text(record, "groupNickname")},
                        known_by=KnownBy.ID if group else KnownBy.OPENING,
                    )


def _fill(body: Body, kind: str, content: str) -> None:
    if kind == "1" and content.lower().endswith(SUFFIXES):
        body.attach(name_in(content), body.source.bundle.find(body.source.file, content))
    elif content.strip():
        body.add(content)
    elif kind not in ("", "0"):
        body.placeholder(_PLACEHOLDERS.get(kind, "attachment"))


FORMAT = Format("chatlab", "ChatLab", _recognises, lambda source: oldest_first(_messages(source)))
