"""The user's answers to what a reader would otherwise guess."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from memory_core.errors import ThreadbackError

DateOrder = Literal["dmy", "mdy", "ymd"]

COLUMN_ROLES = {
    "text": "The message",
    "speaker": "Who wrote it",
    "time": "When, or only the time of day",
    "date": "The day, where it has a column of its own",
    "conversation": "The chat or ticket",
    "id": "The message's id",
    "reply_to": "The id of the message that it answers",
    "image": "An image's path",
    "prompt": "The user's half of an exchange",
    "answer": "The assistant's half of an exchange",
    "transcript": "A whole conversation in one cell",
    "other_text": "The message, in rows whose text is blank",
    "other_speaker": "Who wrote it, in rows whose speaker is blank",
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is left out is guessed. Each field has the name under which a preview shows its guess."""

    format: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    time_zone: str | None = None
    """The zone of times that have none. Times that have one are converted to it."""
    delimiter: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """A column's heading, or its number from 1, by role. An empty one says that no column has that role."""
    records: str | None = None
    """Where a JSON document has its messages, such as `data.threads.posts`; `.` is its top."""
    pattern: str | None = None
    """How each turn of a text opens, such as `[{time}] {speaker} > {text}`."""
    owner: str | None = None
    """Whose phone an SMS backup is from. Each owner's conversations are kept apart."""
    files: Mapping[str, "ReadOptions"] = field(default_factory=dict)
    """Options that replace these for single files, by their paths in the preview."""
    include_forgotten: bool = False
    """Lets in again the forgotten messages that these files have."""

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise ThreadbackError(
                f"{self.encoding!r} is not a text encoding. Use a name such as utf-8, cp1252, cp932 or gbk."
            ) from None
        if self.date_order not in (None, *get_args(DateOrder)):
            raise ThreadbackError(f"{self.date_order!r} is not a date order. Use dmy, mdy or ymd.")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise ThreadbackError(f"{self.delimiter!r} cannot separate columns. Give one character, such as ; or tab.")
        if unknown := sorted(self.columns.keys() - COLUMN_ROLES.keys()):
            raise ThreadbackError(f"{unknown[0]!r} is not a column's role. Use one of: {', '.join(COLUMN_ROLES)}.")
        if self.time_zone:
            zone_named(self.time_zone)

    def for_file(self, path: str) -> "ReadOptions":
        own = self.files.get(path, self)
        if not own.format and (own.pattern or own.records):
            own = replace(own, format="plain" if own.pattern else "jsonl")
        return replace(own, include_forgotten=True) if self.include_forgotten else own


def zone_named(name: str) -> tzinfo:
    try:
        if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?", name):
            fixed = datetime.strptime(f"{offset[1]}{offset[2]:0>2}{offset[3] or '00'}", "%z").tzinfo
            assert fixed is not None
            return fixed
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise ThreadbackError(
            f"{name!r} is not a time zone. Use a name such as Europe/London or UTC, or an offset such as +09:00."
        ) from None
