"""What readers produce. These values know nothing of storage."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from memory_core.errors import ThreadbackError


class UnreadableFile(ThreadbackError):
    """A file cannot be read, or cannot be read any further."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers to what would otherwise be guessed."""

    encoding: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise ThreadbackError(
                f"{self.encoding!r} is not a text encoding. Use a name such as utf-8, cp1252, cp932 or gbk."
            ) from None
        if self.date_order not in (None, "dmy", "mdy"):
            raise ThreadbackError(f"{self.date_order!r} is not a date order. Use dmy or mdy.")


@dataclass(frozen=True)
class ImageRef:
    name: str
    load: Callable[[], bytes] | None
    """None when the export names the image but does not hold it."""


@dataclass(frozen=True)
class RawMessage:
    conversation_key: str
    """Equal for the same chat in a renamed or longer export, and different for different chats."""
    conversation_title: str
    text: str
    speaker: str | None = None
    time: datetime | None = None
    """Aware only where the file gives a zone."""
    source_id: str | None = None
    images: tuple[ImageRef, ...] = ()
    line: int | None = None
    identity: str | None = None
    """Set when something other than the fields above decides whether two messages are the same."""


@dataclass(frozen=True)
class Skipped:
    where: str
    reason: str


@dataclass
class Reading:
    """One file being read.

    `messages` is lazy and may raise `UnreadableFile`. Consume it, and load its images, before taking the next
    reading; `skipped` and `guesses` are complete once it is exhausted.
    """

    path: str
    """Where the file lay in what the user gave, such as `export.zip/_chat.txt`."""
    format: str | None
    messages: Iterator[RawMessage]
    skipped: list[Skipped] = field(default_factory=list)
    guesses: dict[str, str] = field(default_factory=dict)

    @property
    def file(self) -> str:
        return self.path.rpartition("/")[2]
