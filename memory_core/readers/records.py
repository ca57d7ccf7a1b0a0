"""What readers produce. These values know nothing of storage."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, IntEnum, auto

from memory_core.errors import ThreadbackError
from memory_core.readers.options import ReadOptions

REACTIONS, REPLIES = "reactions", "replies"
"""The fields that chat apps give."""
QUOTED = "quoted"
"""A mail's field. It may be the only copy of the mails before it, and so is not cut as others are."""
PRIVATE_NOTE = "private note"
"""A help desk's field, yes or no. The customer did not see such a message."""


class UnreadableFile(ThreadbackError):
    """A file cannot be read, or cannot be read any further."""


class KnownBy(Enum):
    """What a conversation's key was made from, and so how far it can be trusted."""

    ID = auto()
    """An id that the app gave it, which no other chat has."""
    NAME = auto()
    """A table's name or number for it. Another help desk uses the same numbers."""
    NUMBER = auto()
    """Its record's id and first words. Another key is another chat, but the same key proves nothing."""
    OPENING = auto()
    """Its first words, which other chats share and an export that starts later lacks."""


class Certainty(IntEnum):
    """Of the order of day and month."""

    GUESSED = 0
    CHOSEN = 1
    PROVEN = 2


@dataclass(frozen=True)
class ImageRef:
    """A picture or a PDF."""

    name: str
    load: Callable[[], bytes] | None
    """None when the export names the image but does not hold it."""
    identifies: bool = True
    """False for an attached PDF. Its message is the same one in an export that lacks the file."""


@dataclass(slots=True)  # A frozen one takes five times as long to make.
class RawMessage:
    conversation_key: str
    """Equal for the same chat in a renamed or longer export. `known_by` says whether that is enough."""
    conversation_title: str
    text: str
    speaker: str | None = None
    time: datetime | None = None
    """Aware only where the file, or the user, gives a zone."""
    source_id: str | None = None
    images: tuple[ImageRef, ...] = ()
    line: int | None = None
    reply_to: str | None = None
    """The `source_id` of the message in this conversation that it answers, or whose thread it is in."""
    identity: tuple[str | None, ...] | None = None
    """What another export of the chat would repeat, if that is less than its id, time, speaker, text and images.

    People get renamed, for one. Messages of one file that share an identity are told apart by their order.
    """
    known_as: str | None = None
    """What stands for the speaker in its usual identity, if not the speaker."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The cells of its row's other columns, by heading. They are no part of its identity."""
    known_by: KnownBy = KnownBy.ID
    edited: datetime | None = None
    """When it got this wording, if it says that it was edited. Its own time, where it does not say when."""
    given_time: datetime | None = None
    """The time before the user's zone was applied. Readers leave it out."""

    @property
    def identifying_images(self) -> list[str]:
        return [image.name for image in self.images if image.identifies] if self.images else []


@dataclass(frozen=True)
class Remark:
    where: str
    reason: str


@dataclass
class Account:
    """What a reader has to tell of a file, besides its messages."""

    skipped: list[Remark] = field(default_factory=list)
    """Records that gave no message."""
    notes: list[Remark] = field(default_factory=list)
    """What was left out of messages that were kept, and what the user should check."""
    unread: list[Remark] = field(default_factory=list)
    """The attachments that were not read, each under its name."""
    guesses: dict[str, str] = field(default_factory=dict)
    """By the name of the option that changes each."""
    headings: list[str] = field(default_factory=list)
    """A table's columns."""
    columns: dict[str, str] = field(default_factory=dict)
    """The heading that was taken for each role."""
    places: dict[str, int] = field(default_factory=dict)
    """The order of the other columns, by name."""
    sheets: list[str] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    """The places in a JSON document that could hold its messages."""
    patterns: list[str] = field(default_factory=list)
    """Those that a text's turns might follow."""
    sample: list[list[str]] = field(default_factory=list)
    """The first rows of a table, or the first lines of a text, by which the user can map it."""
    date_order: str | None = None
    """As it was guessed or chosen, in a file whose dates need one."""
    certainty: Certainty = Certainty.PROVEN


@dataclass
class OpenFile:
    """One file being read.

    `messages` is lazy and may raise `UnreadableFile`. Consume it, and load its images, before taking the next
    reading; `account` is complete once it is exhausted.
    """

    path: str
    """Where the file lay in what the user gave, such as `export.zip/_chat.txt`."""
    format: str | None
    messages: Iterator[RawMessage]
    account: Account = field(default_factory=Account)
    options: ReadOptions = field(default_factory=ReadOptions)
    head: bytes = b""
    """The first bytes of a chat file."""
    reopen: Callable[[ReadOptions], "OpenFile"] | None = None
    """The file from its start, read with other options."""
    rehearse: Callable[[ReadOptions], "OpenFile"] | None = None
    """The same, but leaving no trace on how the files around it are read."""
    stands_alone: Callable[[], bool] = lambda: False
    """Whether it has so far had no dealings with the files around it. Then a rehearsal is as good as a reading."""

    @property
    def file(self) -> str:
        return self.path.rpartition("/")[2]
