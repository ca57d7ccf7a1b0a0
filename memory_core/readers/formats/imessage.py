"""imessage-exporter's text: a time, a sender and the words, with tapbacks and replies indented below."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memory_core.readers.parsing.chat_folders import find_by_ending
from memory_core.readers.parsing.message_body import Body, name_in, oldest_first, tally
from memory_core.readers.parsing.reactions import total_reactions
from memory_core.readers.parsing.times import Times
from memory_core.readers.records import KnownBy, RawMessage
from memory_core.readers.source import Format, Source, excerpt, opening_key, said_at

_CLOCK = r"\d\d?:\d\d:\d\d\s[AP]M"
_STAMP = rf"[A-Z][a-z]{{2}} \d\d?, \d{{4}}\s+{_CLOCK}"
_HEADER = re.compile(rf"(?P<indent>\s*)(?P<stamp>{_STAMP})(?: \(.*\)|\s(?P<event>.+))?")
_FIRST_WORDING = re.compile(rf"(?:{_STAMP}|{_CLOCK}) ")
_EDIT = re.compile(r"^Edited [\w, ]+ later: ", re.MULTILINE)
_TAPBACK = re.compile(r"\s*(?:(?:Loved|Liked|Disliked|Laughed|Emphasized|Questioned|\W+) by |Sticker from ).+")
_REMARK = re.compile(
    r"This message responded to an earlier message\.|This message was deleted from the conversation!"
    r"|Sent with [A-Z]\w+(?: [A-Z]\w+)?|.+ unsent this message part.*!"
)
_NOTICE = re.compile(r"(?:Started|Stopped) sharing location!|SharePlay Message\nEnded|FaceTime\nCall Ended")
_PATH = re.compile(r"(?:(?:[~/]|[A-Z]:\\).*[/\\])?attachments[/\\].+\.\w{2,24}", re.IGNORECASE)


@dataclass
class _Entry:
    line: int
    stamp: str
    is_nested: bool
    event: str | None
    lines: list[str] = field(default_factory=list)
    """The first is the sender."""


def _recognises(head: str) -> bool:
    lines = [line.rstrip() for line in head.split("\n", 60)[:60] if line.strip()]
    headers = list(map(_HEADER.fullmatch, lines))
    # Three lines make a message. Only events, of a line each, can come before the first.
    first = next((at for at, header in enumerate(headers) if header and not header["event"]), len(lines))
    return first + 2 < len(lines) and sum(not header for header in headers[:first]) <= 2 and not headers[first + 1]


def _entries(source: Source) -> list[_Entry]:
    entries: list[_Entry] = []
    outer = current = None
    for number, line in enumerate(map(str.rstrip, source.lines()), 1):
        header = _HEADER.fullmatch(line)
        # An edited message's first wording has a time before it too.
        if header and not (header["event"] and current and not current.event and current.lines[-1:] != [""]):
            current = _Entry(number, header["stamp"], bool(header["indent"]), header["event"])
            outer = outer if current.is_nested else current
            entries.append(current)
            continue
        if current and current.is_nested and current.lines[-1:] == [""] and line[:1].strip():
            current = outer
        if current and (line or current.lines):
            current.lines.append(line.removeprefix("    ") if current.is_nested else line)
        elif line:
            source.skip(f"line {number}", f"It comes before the first message: {excerpt(line)}")
    return entries


def _messages(source: Source) -> Iterator[RawMessage]:
    entries = _entries(source)
    times = Times(source, ())
    # A reply is written under what it answers, and again in its own place.
    in_place = {(entry.stamp, *entry.lines[:1]) for entry in entries if not entry.is_nested}
    with tally(source, "the chat") as left_out:
        for entry in (one for one in entries if not one.is_nested or (one.stamp, *one.lines[:1]) not in in_place):
            body = Body(source, f"line {entry.line}", left_out)
            tapbacks, is_edited = _fill(body, entry.lines[1:])
            if entry.event or body.is_empty or _NOTICE.fullmatch(body.text):
                source.notice(body.where, entry.event or " ".join(entry.lines))
                continue
            time = times.parse(entry.stamp, body.where)
            yield RawMessage(
                "",
                source.stem,
                body.text,
                entry.lines[0],
                time,
                images=tuple(body.images),
                line=entry.line,
                identity=said_at(time, re.sub(r"<attached: .*>", "", body.text)),
                fields=total_reactions([tapbacks]),
                known_by=KnownBy.OPENING,
                edited=time if is_edited else None,
            )


def _fill(body: Body, lines: list[str]) -> tuple[int, bool]:
    """Returns the number of tapbacks, and whether it was edited."""
    words, tapbacks, in_tapbacks = [], 0, False
    for line in lines:
        if in_tapbacks and _TAPBACK.fullmatch(line):
            tapbacks += 1
            continue
        in_tapbacks = line.strip() in ("Tapbacks:", "Reactions:")
        if _PATH.fullmatch(line):
            body.attach(name_in(line), find_by_ending(body.source, line))
        elif line == "Attachment missing!":
            body.unread("attachment", None)
        elif not in_tapbacks and not _REMARK.fullmatch(line):
            words.append(line)
    first, *later = _EDIT.split("\n".join(words).strip())
    if later and not _FIRST_WORDING.match(first):
        first, later = "\n".join(words).strip(), []
    body.lines[:0] = filter(None, [later[-1] if later else first])
    return tapbacks, bool(later)


def _read(source: Source) -> Iterator[RawMessage]:
    key = ""
    for message in oldest_first(_messages(source)):
        key = key or f"imessage:{opening_key(message.speaker, message.time, message.text)}"
        yield replace(message, conversation_key=key)


FORMAT = Format(
    "imessage",
    "iMessage",
    _recognises,
    _read,
    side_files=("orphaned.txt", "attachments/*/*"),
    one_chat_without_id=True,
    marks_edits=True,
)
