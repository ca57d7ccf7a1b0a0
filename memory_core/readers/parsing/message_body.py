"""Puts a chat app's message together from its words, captions and files."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from memory_core.pictures import SUFFIXES
from memory_core.readers.files import File
from memory_core.readers.parsing.times import Times
from memory_core.readers.records import ImageRef, RawMessage, UnreadableFile
from memory_core.readers.source import Source, holds_picture

NO_NAME = "Deleted Account"
OWNER = "me"
LINK_PREVIEWS = "Link previews left out"


@dataclass
class Body:
    source: Source
    where: str
    left_out: Counter[str]
    lines: list[str] = field(default_factory=list)
    images: list[ImageRef] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def is_empty(self) -> bool:
        return not (self.lines or self.images)

    def add(self, *pieces: Any) -> None:
        """Each piece that is not blank becomes a line."""
        self.lines += [text for text in map(as_text, pieces) if text.strip()]

    def attach(self, name: str, file: File | None, image: bool = False) -> None:
        """An image is attached even when missing, so that a later export can supply it. Others are named."""
        if image or name.lower().endswith(SUFFIXES) or (file and holds_picture(file)):
            self.images.append(self.source.image(name, file, self.where))
        else:
            self.images += self.source.attachment(name, file, self.where)
            self.placeholder(f"attached: {name}")

    def unread(self, label: str, file: File | None) -> None:
        self.source.unread(file.name if file else label, file, self.where)
        self.placeholder(label)

    def placeholder(self, label: str, file: File | None = None) -> None:
        claim(self.source, file)
        self.add(f"<{label.rstrip(': ')}>")


@contextmanager
def tally(source: Source, where: str) -> Iterator[Counter[str]]:
    """Counts what is left out of many messages alike, and reports each kind once."""
    left_out = Counter[str]()
    try:
        yield left_out
    finally:
        for what, count in left_out.items():
            source.note(where, f"{what}: {count:,}.")


def oldest_first(messages: Iterator[RawMessage]) -> Iterator[RawMessage]:
    """Holds them all in memory. One without a time stays after the one before it."""
    placed, time, damage = [], datetime.min, None
    try:
        for message in messages:
            time = message.time or time
            placed.append((time if time.tzinfo else time.replace(tzinfo=UTC), message))
    except UnreadableFile as error:
        damage = error
    if placed and placed[0][0] > placed[-1][0] and all(a[0] >= b[0] for a, b in pairwise(placed)):
        placed.reverse()  # for the sake of those within one minute
    yield from (message for _, message in sorted(placed, key=lambda pair: pair[0]))
    if damage:
        raise damage


def name_in(url: str) -> str:
    return unquote(re.split(r"[/\\]", url.partition("?")[0])[-1]) or "file"


def claim(source: Source, file: File | None) -> None:
    if file:
        source.bundle.claim(file)


def as_text(value: Any) -> str:
    if isinstance(value, list | dict) and value:
        raise TypeError(f"{'a list' if isinstance(value, list) else 'an object'} stands where text should")
    return "" if value is None or isinstance(value, bool | list | dict) else str(value)


def first_text(record: Any, *keys: str) -> str:
    """The first of some fields that holds text. For names and labels, whose loss should not cost a message."""
    values = (record.get(key) for key in keys) if isinstance(record, dict) else ()
    # A tool that rewrote the file may have turned the id 12 into 12.0.
    values = (int(value) if isinstance(value, float) and value.is_integer() else value for value in values)
    return next((str(value) for value in values if type(value) in (str, int, float) and str(value).strip()), "")


def time_of(source: Source, stamp: str, where: str) -> datetime | None:
    """An epoch or ISO time, or one with its day first."""
    return Times(source, ()).parse(stamp, where)
