"""Apple Mail's own files: a line with the mail's length, the mail, and a property list.

The length is not relied on, since it is wrong once the file's line ends have been changed.
"""

import re
from collections.abc import Iterator
from email.message import Message
from typing import IO

from memory_core.readers.files import File
from memory_core.readers.source import HEAD_BYTES, Source

_LENGTH = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*\d{1,12}[ \t]*\r?\n")
_PROPERTIES = re.compile(rb"<\?xml[^<>]*>\s*(?:<!DOCTYPE plist[^<>]*>\s*)?<plist")
_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})<")
_DRAFT = 1 << 6


def is_emlx(stream: IO[bytes]) -> bool:
    stream.seek(0)
    return bool(_LENGTH.match(stream.read(64)))


def without_length(head: bytes) -> bytes:
    return _LENGTH.sub(b"", head)


def ending(stream: IO[bytes], start: int, end: int) -> tuple[int, bool]:
    """Where a mail ends before its property list, and whether that calls it a draft."""
    at = stream.seek(max(start, end - HEAD_BYTES))
    tail = stream.read(end - at)
    if not (found := [properties.start() for properties in _PROPERTIES.finditer(tail)]):
        return end, False
    flags = _FLAGS.search(tail, found[-1])
    return at + found[-1], bool(flags and int(flags[1]) & _DRAFT)


def is_apart(part: Message) -> bool:
    """Whether Mail keeps its content in another file, or never fetched it."""
    return "X-Apple-Content-Length" in part and not str(part.get_payload()).strip()


def attachment(source: Source, mail: Message, part: Message, name: str) -> File | None:
    """Those of `Messages/17.partial.emlx` lie in `Attachments/17/`, each in a folder named by its part's number."""
    number = next((number for number, one in _numbered(mail, ()) if one is part), "")
    return source.bundle.find(source.file, f"../Attachments/{source.file.name.partition('.')[0]}/{number}/{name}")


def _numbered(part: Message, path: tuple[int, ...]) -> Iterator[tuple[str, Message]]:
    """As IMAP numbers them: the parts of an attached mail count as the attachment's own."""
    if not part.is_multipart():
        yield ".".join(map(str, path or (1,))), part
        return
    for place, inner in enumerate(part.get_payload(), 1):
        if isinstance(inner, Message):
            is_wrapped = part.get_content_maintype() == "message" and inner.is_multipart()
            yield from _numbered(inner, path if is_wrapped else (*path, place))
