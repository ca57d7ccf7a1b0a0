"""SMS Backup & Restore's XML: every `<sms>` of an Android phone, and then every `<mms>` with its media in base64."""

import base64
import re
import weakref
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from io import SEEK_END, BytesIO
from mimetypes import guess_extension
from tempfile import TemporaryFile
from typing import IO
from xml.parsers import expat

from memory_core.readers.files import File
from memory_core.readers.parsing.message_body import OWNER, Body, oldest_first, tally, time_of
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source, excerpt
from memory_core.text import clean

_ROOT = re.compile(r"\s*(?:<\?[^>]*\?>\s*|<!--.*?-->\s*)*+<smses\b", re.DOTALL)
_REFERENCES = re.compile(r"(?:&#\d{1,5};)+")
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RECEIVED, _SENDER = "1", "137"
_NOT_SENT = {"3": "It is a draft", "5": "Sending it failed"}
_LOCAL_DIGITS = 9


@dataclass
class _Record:
    line: int
    attributes: dict[str, str]
    parts: list[dict[str, str]] = field(default_factory=list)
    addresses: list[dict[str, str]] = field(default_factory=list)


class _Media:
    """They wait on disk while the messages are put in order, and for as long as one refers to them."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def keep(self, name: str, data: bytes) -> File:
        start = self._file.seek(0, SEEK_END)
        return replace(File.of(name, b""), opener=partial(self._open, start, self._file.write(data)))

    def _open(self, start: int, size: int) -> IO[bytes]:
        self._file.seek(start)
        return BytesIO(self._file.read(size))


def _records(source: Source) -> Iterator[_Record]:
    parser, begun, ended = expat.ParserCreate(), list[_Record](), list[_Record]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        given = {name: value for name, value in attributes.items() if value not in ("null", "(Unknown)")}
        if tag in ("sms", "mms"):
            begun.append(_Record(parser.CurrentLineNumber, given))
        elif begun and tag in ("part", "addr"):
            (begun[-1].parts if tag == "part" else begun[-1].addresses).append(given)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: ended.append(begun.pop()) if tag in ("sms", "mms") else None
    try:
        for line in source.lines():
            # The declaration may no longer be true of a file that was saved again.
            parser.Parse(_REFERENCES.sub(_mended, _NOT_IN_XML.sub("", re.sub(r"^\s*<\?xml .*?\?>", "", line))))
            yield from ended
            ended.clear()
        parser.Parse("", True)
        yield from ended
    except (expat.ExpatError, UnicodeError) as error:
        yield from ended
        raise UnreadableFile(
            f"The XML is damaged or cut short at line {parser.CurrentLineNumber}. Make the backup again."
        ) from error


def _mended(references: re.Match[str]) -> str:
    """The app writes an emoji as its two surrogates, which XML does not allow."""
    text = clean("".join(chr(int(number)) for number in re.findall(r"\d+", references[0])))
    return "".join(f"&#{ord(character)};" for character in _NOT_IN_XML.sub("", text))


def _messages(source: Source) -> Iterator[RawMessage]:
    names, media = dict(source.survey(_contacts)), _Media()
    owner = source.options.owner or OWNER
    phone = "" if owner == OWNER else f"{owner}:"
    source.guess("owner", owner)
    if phone:
        source.note("the backup", f"The phone's owner is called “{owner}”. To change that, name them (--owner).")
    with tally(source, "the backup") as left_out:
        for record in _records(source):
            with source.record(where := f"line {record.line}"):
                given, body = record.attributes, Body(source, where, left_out)
                box, numbers = given.get("msg_box") or given["type"], _numbers(record)
                _fill(body, record, media)
                if box in _NOT_SENT:
                    source.skip(where, f"{_NOT_SENT[box]}: {excerpt(body.text)}")
                    continue
                if body.is_empty and "msg_box" in given:
                    source.notice(where, "a delivery report, or an MMS that was not downloaded")
                    continue
                senders = (one.get("address", "") for one in record.addresses if one.get("type") == _SENDER)
                sender = next(senders, "") if len(numbers) > 1 else given.get("address", "")
                yield RawMessage(
                    f"sms:{phone}{'~'.join(sorted(numbers))}",
                    given.get("contact_name") or ", ".join(names.get(key, one) for key, one in numbers.items()),
                    body.text,
                    _name(sender, record, names) if box == _RECEIVED else owner,
                    time_of(source, given.get("date", ""), where),
                    images=tuple(body.images),
                    line=record.line,
                    identity=(given.get("date"), str(box == _RECEIVED), body.text),
                )


def _contacts(source: Source) -> Iterator[tuple[str, str]]:
    for record in _records(source):
        if len(numbers := _numbers(record)) == 1 and (name := record.attributes.get("contact_name")):
            yield next(iter(numbers)), name


def _numbers(record: _Record) -> dict[str, str]:
    """The other people's, by their keys."""
    return {_key(number): number for number in record.attributes.get("address", "").split("~")}


def _key(address: str) -> str:
    """The same with and without the country's code."""
    return address.casefold() if re.search(r"[^\W\d]", address) else re.sub(r"\D", "", address)[-_LOCAL_DIGITS:]


def _name(sender: str, record: _Record, names: dict[str, str]) -> str:
    """A group's names are not in the order of its numbers, so one is sure only when it alone is left over."""
    numbers, listed = _numbers(record), record.attributes.get("contact_name", "").split(", ")
    spare = set(listed) - {names.get(key) for key in numbers} - {"", "(Unknown)"}
    is_left_over = len(spare) == 1 and [key for key in numbers if key not in names] == [_key(sender)]
    return spare.pop() if is_left_over else names.get(_key(sender), sender)


def _fill(body: Body, record: _Record, media: _Media) -> None:
    subject = record.attributes.get("subject") or record.attributes.get("sub") or ""
    body.add("" if subject == "NoSubject" or subject.startswith("proto:") else subject, record.attributes.get("body"))
    for part in record.parts:
        kind = part.get("ct", "")
        if kind == "text/plain":
            body.add(part.get("text"))
        elif kind != "application/smil":
            name = part.get("name") or part.get("fn") or part.get("cl") or f"attachment{guess_extension(kind) or ''}"
            data = b""
            with suppress(ValueError):  # Then it counts as missing.
                data = base64.b64decode(part.get("data", ""))
            body.attach(name, media.keep(name, data) if data else None, image=kind.startswith("image/"))


FORMAT = Format(
    "sms_backup",
    "SMS Backup & Restore",
    lambda head: bool(_ROOT.match(head)),
    lambda source: oldest_first(_messages(source)),
    side_files=("calls-*.xml", "sms.xsl", "calls.xsl"),
    has_owner=True,
)
