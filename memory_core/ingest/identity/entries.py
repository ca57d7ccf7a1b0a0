"""Files, chats and messages, cut down to what identifies them. A file's and the archive's have the same form."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from memory_core.ingest.contents import Contents
from memory_core.readers import Certainty, KnownBy, OpenFile, RawMessage
from memory_core.readers.formats import FORMATS
from memory_core.readers.parsing.calendars import month_named, weekdays_named
from memory_core.readers.source import Format
from memory_core.store.marks import in_utc, mark_of

WORDS_KEPT = 160
UNDIVIDED = mark_of(None, "")
_FORMATS = {format.name: format for format in FORMATS}
_WIDEST_ZONES = timedelta(hours=27)
# As in a UUID, a time or a phone number. No two desks count that far in step.
_UNIQUE = re.compile(r"(?:\d\D{0,4}){9}|[0-9a-f]{12}", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<[^<>\d]{2,60}>|\w+ omitted")


@dataclass(eq=False)
class Origin:
    """A file."""

    id: int
    file: str
    format: str | None
    contents: Contents
    headings: dict[str, str] | None
    signature: str | None
    corrections: dict[str, Any]
    date_order: str | None
    certainty: Certainty
    turned: set["Origin"] = field(default_factory=set)
    """Stored files whose dates seemed to be read as its own, and that have its messages on other days."""

    @cached_property
    def traits(self) -> Format | None:
        return _FORMATS.get(self.format or "")

    @property
    def has_branches(self) -> bool:
        return bool(self.traits and self.traits.branches)

    @property
    def has_unique_ids(self) -> bool:
        return bool(self.traits and self.traits.has_unique_ids)

    @property
    def exported(self) -> datetime:
        """No file says when, but not before its last message."""
        return in_utc(self.contents.last_time or datetime.min)

    @cached_property
    def series(self) -> tuple[str, ...]:
        return series_of(self.file)

    @property
    def division(self) -> int | None:
        """Of a table: what divides it into conversations."""
        return mark_of(None, self.headings.get("conversation", "")) if self.headings else None

    def is_in_doubt_beside(self, other: "Origin") -> bool:
        return min(self.certainty, other.certainty) < Certainty.PROVEN

    def may_be_misread_beside(self, other: "Origin") -> bool:
        """Whether one date could be 3 April here and 4 March there."""
        return other in self.turned or (self.date_order != other.date_order and self.is_in_doubt_beside(other))


@dataclass(eq=False, slots=True)
class Entry:
    """A message."""

    digest: str
    """Of its reader's `identity` and its chat's key. A stored fingerprint begins with it."""
    marks: tuple[int, ...]
    """Its own first. Then, for a file's, those that it may be stored under, and for a stored one its earlier ones."""
    time: datetime | None
    speaker: str | None
    external_id: str | None
    words: str
    """The first of them."""
    edited: datetime | None
    origin: Origin
    id: int = 0
    """Once it is stored."""
    twin: "Entry | None" = None
    """The stored message that it is."""
    absorbs: tuple["Entry", ...] = ()
    """Other stored messages that turn out to be this one, or turns that it replaced."""
    is_outdated: bool = False
    """It is a turn of a branch that the archive's has replaced."""
    is_left_out: bool = False
    """The user has forgotten it."""

    @property
    def is_reworded(self) -> bool:
        """Whether it may say other words than its twin. Only their whole texts can tell."""
        twin = self.twin
        if twin is None or twin.marks[0] in self.marks:
            return False
        is_an_apps = self.origin.traits and not self.origin.traits.generic
        if is_an_apps and twin.external_id and not self.external_id and twin.origin.format != self.origin.format:
            return False  # The form that has ids writes it more fully.
        return (self.digest, self.edited, 1) != (twin.digest, twin.edited, len(twin.marks))

    def is_on_another_day(self, other: "Entry") -> bool:
        return bool(self.time and other.time and are_days_apart(self.time, other.time))


@dataclass(eq=False)
class Chat:
    key: str
    title: str
    known_by: KnownBy | None
    """None for a stored one, unless that is known to lack an id."""
    entries: list[Entry] = field(default_factory=list)
    id: int = 0
    homes: list["Chat"] = field(default_factory=list)
    """The stored chats that it is. Several, if it fills the gap between exports that did not overlap."""

    @property
    def kind(self) -> str:
        """Its app, whichever form it was exported in."""
        return self.key.partition(":")[0].removesuffix("-html").replace("imazing", "imessage")

    @property
    def has_two_tools(self) -> bool:
        """One of them knows the chat by its name, and the other does not."""
        return self.kind in ("discord", "imessage")

    def is_from_the_other_tool(self, stored: "Chat") -> bool:
        """For a chat that is known by its name. Under that tool, another name is another chat."""
        return stored.known_by in (None, KnownBy.ID) or stored.key.partition(":")[0] != self.key.partition(":")[0]

    @property
    def is_timed(self) -> bool:
        return any(entry.time for entry in self.entries)

    @property
    def has_trusted_key(self) -> bool:
        """One that no other chat has. A table's "Allotment" is one, and its 1001 or T-17 is not."""
        is_a_serial = re.search(r"\d", self.title) and not _UNIQUE.search(self.title)
        return self.known_by is KnownBy.ID or (self.known_by is KnownBy.NAME and not is_a_serial)

    def is_called_like(self, stored: "Chat") -> bool:
        return f"{stored.title} (".startswith(f"{self.title} (")  # Equal names are numbered.


@dataclass
class Outline:
    """All of a file."""

    origin: Origin
    entries: list[Entry] = field(default_factory=list)
    chats: dict[str, Chat] = field(default_factory=dict)
    strays: dict[Entry, int] = field(default_factory=dict)
    """The rows that the archive has in a conversation of another division, and its id."""
    divides: bool = False
    """They are to move to this file's conversations."""
    superseded: set[int] = field(default_factory=set)
    """The stored messages that it gave when it was read otherwise, and that are to go."""
    error: str | None = None
    forgotten: dict[Entry, int] = field(default_factory=dict)
    """The forgotten messages that it has, and their numbers."""
    forgotten_strays: dict[Chat, list[Entry]] = field(default_factory=dict)
    """Those of them that were forgotten under another division."""
    replay: OpenFile | None = None
    """The very messages that it was made from, where they could be kept. The file need not be read again."""

    def add(self, raw: RawMessage) -> None:
        if raw.conversation_key not in self.chats:
            self.chats[raw.conversation_key] = Chat(raw.conversation_key, raw.conversation_title, raw.known_by)
        self.entries.append(entry_of(raw, self.origin))
        self.chats[raw.conversation_key].entries.append(self.entries[-1])

    def entry_for(self, raw: RawMessage, place: int) -> Entry:
        """For the file's second reading. It is the rehearsed one, unless there was none or the file has changed."""
        if self.replay:
            return self.entries[place]
        entry = entry_of(raw, self.origin)
        return (
            self.entries[place] if place < len(self.entries) and self.entries[place].digest == entry.digest else entry
        )


def are_days_apart(one: datetime, other: datetime) -> bool:
    """By more than any zone explains."""
    return abs(in_utc(one) - in_utc(other)) > _WIDEST_ZONES


def is_placeholder(text: str) -> bool:
    """What an export without media has for a photo, and sometimes for its caption too."""
    return _PLACEHOLDER.fullmatch(text) is not None


def series_of(file: str) -> tuple[str, ...]:
    """A name without what counts the files off: `desk-mon.csv` and `desk 2026-03-03 (1).csv` are of one series."""
    words = re.findall(r"[^\W\d_]{2,}", PurePosixPath(file).stem.casefold())
    return tuple(word for word in words if not month_named(word) and not weekdays_named(word))


def entry_of(raw: RawMessage, origin: Origin) -> Entry:
    is_keyed = not (origin.traits and origin.traits.one_chat_without_id)
    parts = json.dumps([raw.conversation_key if is_keyed else None, raw.identity])
    names = raw.identifying_images
    marks: tuple[int, ...] = (mark_of(raw.given_time or raw.time, raw.text, names),)
    if raw.time and raw.time.tzinfo and origin.traits and origin.traits.generic:
        # A table may have been exported with its zone once, and without it another time.
        times = [raw.time, raw.time.replace(tzinfo=None)]
        with suppress(ValueError):
            times += [raw.time.replace(month=raw.time.day, day=raw.time.month)] if origin.date_order else []
        marks = tuple(dict.fromkeys([*marks, *(mark_of(time, raw.text, names) for time in times)]))
    return Entry(
        hashlib.blake2b(parts.encode(), digest_size=16).hexdigest(),
        marks,
        raw.time,
        raw.speaker,
        raw.source_id,
        raw.text[:WORDS_KEPT],
        raw.edited and in_utc(raw.edited),
        origin,
    )
