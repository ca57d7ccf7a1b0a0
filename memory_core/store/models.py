"""The database schema. Messages and images are the source of truth; every derived row points to one of them.

A change here needs a migration in `migrations/versions`.
"""

from datetime import UTC, date, datetime
from typing import Any

from pydantic import NaiveDatetime
from sqlalchemy import JSON, BigInteger, Index, text
from sqlmodel import Field, SQLModel
from typing_extensions import TypedDict

# Named constraints are what lets a later migration alter a SQLite table.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
# Vectors and saved traces refer to ids from outside the database, so a deleted id must never be given out again.
FRESH_IDS = {"sqlite_autoincrement": True}
LARGEST_ID = 2**31 - 1
_CORRECTED = text("corrections IS NOT NULL")


def now() -> datetime:
    return datetime.now(UTC)


def serial() -> Any:
    return Field(default=None, primary_key=True)


def belongs_to(table: str, *, primary_key: bool = False, index: bool = True) -> Any:
    """Deleting a parent needs an index here, so leave it out only for a wider one that begins with this column."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", index=index, primary_key=primary_key)


class Setting(SQLModel, table=True):
    key: str = Field(primary_key=True)
    value: str


class ImportJob(SQLModel, table=True):
    __tablename__ = "import_job"

    id: int = serial()
    paths: list[str] = Field(sa_type=JSON)
    options: dict[str, Any] = Field(sa_type=JSON)
    upload_folder: str | None = None
    """Holds the archive's own copy of uploaded files until they are read."""
    created: datetime = Field(default_factory=now)
    finished: datetime | None = None
    cancelled: bool = False


class StoredSource(SQLModel, table=True):
    """One file of one import, and what became of it."""

    __tablename__ = "source"
    __table_args__ = (Index("ix_source_corrected", "format", sqlite_where=_CORRECTED, postgresql_where=_CORRECTED),)

    id: int = serial()
    job_id: int = belongs_to("import_job")
    path: str
    file: str
    format: str | None = None
    added: int = 0
    duplicates: int = 0
    forgotten: int = 0
    """The messages that were left out, since the user had forgotten them."""
    contents: dict[str, Any] = Field(default={}, sa_type=JSON)
    skipped: list[dict[str, str]] = Field(default=[], sa_type=JSON)
    notes: list[dict[str, str]] = Field(default=[], sa_type=JSON)
    missing_images: list[str] = Field(default=[], sa_type=JSON)
    unread: list[dict[str, str]] = Field(default=[], sa_type=JSON, sa_column_kwargs={"server_default": "[]"})
    guesses: dict[str, str] = Field(default={}, sa_type=JSON)
    headings: dict[str, str] | None = Field(default=None, sa_type=JSON)
    """What a table calls its text, speaker, time, conversation and id, by those roles. Questions use the same words."""
    error: str | None = None
    is_partial: bool = Field(default=False, index=True)
    """Its reading began and has not reached its end, and no later file has made up for that."""
    signature: str | None = Field(default=None, index=True)
    """A digest of its headings or first bytes and its name's words, which the next file from its place repeats."""
    corrections: dict[str, Any] | None = Field(default=None, sa_type=JSON(none_as_null=True))
    """The `ReadOptions` that the user set, for it or for an earlier export."""
    date_order: str | None = None
    certainty: int | None = Field(default=None, index=True)
    """Of `date_order`, as `readers.Certainty` counts it."""


class Conversation(SQLModel, table=True):
    id: int = serial()
    key: str = Field(unique=True)
    name: str = Field(unique=True)
    given_key: str | None = Field(default=None, index=True)
    """For a chat without an id of its app's: the key that its reader gave, which other chats may have too."""
    division: int | None = Field(default=None, sa_type=BigInteger, index=True)
    """For a table's: the mark of the heading by which that was divided into conversations, or of no heading."""


class StoredEpisode(SQLModel, table=True):
    """A run of messages in one conversation with no long pause."""

    __tablename__ = "episode"

    id: int = serial()
    conversation_id: int = belongs_to("conversation")


class StoredMessage(SQLModel, table=True):
    __tablename__ = "message"
    __table_args__ = (
        Index("ix_message_fingerprint", "fingerprint", "conversation_id", unique=True),
        Index("ix_message_order", "conversation_id", "order_time", "id"),
        Index("ix_message_external_id", "conversation_id", "external_id"),
        Index("ix_message_reply_to", "conversation_id", "reply_to"),
        FRESH_IDS,
    )

    id: int = serial()
    fingerprint: str
    """Made when it is first stored, and kept through edits, since corrections of tables refer to it."""
    mark: int | None = Field(default=None, sa_type=BigInteger, index=True)
    """See `store.marks`."""
    source_id: int = belongs_to("source")
    """The first file that brought it with its present wording. `Holding` has all its files."""
    conversation_id: int = Field(foreign_key="conversation.id", ondelete="CASCADE")
    episode_id: int | None = Field(default=None, foreign_key="episode.id", ondelete="SET NULL", index=True)
    external_id: str | None = None
    reply_to: str | None = None
    """The `external_id` of the message that it answers, which a later import may be the one to bring."""
    line: int | None = None
    speaker: str | None = Field(default=None, index=True)
    time: NaiveDatetime | None = Field(default=None, index=True)
    """The clock time as the file gives it."""
    utc_offset: int | None = None
    """In seconds, where the file gives a zone."""
    order_time: NaiveDatetime
    """The latest moment so far in its file. It keeps file order, merges files by time, and is never shown."""
    text: str
    read_by_model: bool = False
    edited: NaiveDatetime | None = None
    """`RawMessage.edited`, in UTC if it has a zone."""


class Holding(SQLModel, table=True):
    """A file holds a message. There is one for every file that does, the first included."""

    id: int = serial()
    message_id: int = belongs_to("message")
    source_id: int = belongs_to("source")
    wording: str | None = None
    """What this file says, if the message has been edited since. Nothing is derived from it."""
    mark: int | None = Field(default=None, sa_type=BigInteger, index=True)
    edited: NaiveDatetime | None = None
    """Both are as in `StoredMessage`, and go with `wording`."""
    line: int | None = None
    speaker: str | None = None
    """As this file calls them."""
    columns: list[str] | None = Field(default=None, sa_type=JSON(none_as_null=True))
    """The other columns that it fills, if it is not the first file."""
    images: list[str] | None = Field(default=None, sa_type=JSON(none_as_null=True))
    """The hashes of those that came with it."""
    turn: dict[str, Any] | None = Field(default=None, sa_type=JSON(none_as_null=True))
    """Its id, time and images, if it is of an AI chat's branch that another has replaced."""


class ForgottenChat(SQLModel, table=True):
    """A conversation that was forgotten, wholly or in part."""

    __tablename__ = "forgotten_chat"

    id: int = serial()
    conversation_id: int | None = Field(default=None, foreign_key="conversation.id", ondelete="SET NULL", index=True)
    key: int = Field(sa_type=BigInteger)
    """A salted hash of its reader's."""
    division: int | None = Field(default=None, sa_type=BigInteger)
    """As in `Conversation`."""


class ForgottenSign(SQLModel, table=True):
    """One of the salted hashes by which a forgotten message is kept out of later imports."""

    __tablename__ = "forgotten_sign"

    id: int = serial()
    chat_id: int = belongs_to("forgotten_chat")
    message: int = Field(index=True)
    """A number that its other signs share."""
    sign: int = Field(sa_type=BigInteger, index=True)


class MessageField(SQLModel, table=True):
    """A cell of one of the file's other columns, as written. Its type shows only across the whole column."""

    __tablename__ = "message_field"

    message_id: int = belongs_to("message", primary_key=True, index=False)
    name: str = Field(primary_key=True, index=True)
    value: str
    place: int
    """Orders the columns as the file does."""
    source_id: int | None = Field(default=None, foreign_key="source.id", ondelete="CASCADE", index=True)
    """The later file that gave it, or None for the message's own."""


class ReplacedField(SQLModel, table=True):
    """A `MessageField` as it was before a later file changed it. It comes back if that file is forgotten."""

    __tablename__ = "replaced_field"

    id: int = serial()
    message_id: int = belongs_to("message")
    name: str
    value: str
    place: int
    source_id: int | None = Field(default=None, foreign_key="source.id", ondelete="CASCADE", index=True)


class Page(TypedDict):
    """A page of a PDF, set upright."""

    start: int
    """Where its text begins in the PDF's."""
    width: int
    height: int
    turns: int
    """The quarter turns anticlockwise that set it upright."""


class Image(SQLModel, table=True):
    """A picture, or a PDF, which counts as one tall picture of all its pages."""

    hash: str = Field(primary_key=True)
    width: int
    height: int
    text: str | None = None
    """None until OCR has read it."""
    pieces: list[dict[str, Any]] = Field(default=[], sa_type=JSON)
    """Each piece of `text`: its span, its box in the upright image, and the reader's confidence."""
    pages: list[Page] = Field(default=[], sa_type=JSON, sa_column_kwargs={"server_default": "[]"})
    """Those of a PDF, once it has been read."""


class Attachment(SQLModel, table=True):
    id: int = serial()
    message_id: int = belongs_to("message")
    name: str
    image_hash: str | None = Field(default=None, foreign_key="image.hash", index=True)
    """None while the export names the image without holding it."""


class Work(SQLModel, table=True):
    """A message that a stage has yet to handle. The row goes in the transaction that stores the result."""

    stage: str = Field(primary_key=True)
    message_id: int = belongs_to("message", primary_key=True)


class Sourced(SQLModel):
    """A span of a message's text or, when `image_hash` is set, of the text read from that image."""

    message_id: int = belongs_to("message")
    image_hash: str | None = None
    start: int
    end: int


class Passage(Sourced, table=True):
    """The unit of keyword and vector search."""

    __table_args__ = FRESH_IDS

    id: int = serial()
    statement: str | None = None
    """A model's self-contained rewrite of the span. It helps to find the message, and is never quoted."""


class Cue(SQLModel, table=True):
    __table_args__ = FRESH_IDS

    id: int = serial()
    key: str = Field(unique=True)
    head: str = Field(index=True)
    label: str
    kind: str = Field(index=True)
    """person, name, thing, id, or chat for the facts that a whole conversation shares."""
    same_as: int | None = Field(default=None, foreign_key="cue.id", ondelete="SET NULL", index=True)
    """The main name of the person whom this cue also names. A main name never has one itself."""
    pinned: bool = False
    """The user merged this name or split it off, so no guess applies to it."""


class NameMerge(SQLModel, table=True):
    """The user said that a name stands for another, which may in turn stand for a third."""

    __tablename__ = "name_merge"

    cue_id: int = belongs_to("cue", primary_key=True, index=False)
    person_id: int = belongs_to("cue")


class Tag(SQLModel, table=True):
    __table_args__ = FRESH_IDS

    id: int = serial()
    key: str = Field(unique=True)
    label: str


class Link(Sourced, table=True):
    """One path from a cue, through a tag, to a message."""

    __table_args__ = (Index("ix_link_cue", "cue_id", "message_id"),)

    id: int = serial()
    cue_id: int = belongs_to("cue", index=False)
    tag_id: int = belongs_to("tag")
    builder: str


class EventTime(Sourced, table=True):
    """When something in a message happened, as opposed to when it was said."""

    __tablename__ = "event_time"
    __table_args__ = (Index("ix_event_time_days", "first_day", "last_day"),)

    id: int = serial()
    first_day: date
    last_day: date
    precision: str
    builder: str


class Fact(Sourced, table=True):
    """Whether a fact still holds is worked out when it is read, so it never depends on the order of imports."""

    __table_args__ = (Index("ix_fact_subject", "cue_id", "aspect", "message_id"),)

    id: int = serial()
    cue_id: int = belongs_to("cue", index=False)
    aspect: str
    value: str
    exclusive: bool
    """The aspect holds one value at a time."""
    builder: str


class Alias(Sourced, table=True):
    """A message says that a name stands for a person."""

    id: int = serial()
    cue_id: int = belongs_to("cue")
    person_id: int = belongs_to("cue")
    builder: str


class Topic(SQLModel, table=True):
    __table_args__ = FRESH_IDS

    id: int = serial()
    key: str = Field(unique=True)
    label: str


class TopicEvent(SQLModel, table=True):
    __tablename__ = "topic_event"

    id: int = serial()
    topic_id: int = belongs_to("topic")
    message_id: int = belongs_to("message")
    builder: str


class StoredQuestion(SQLModel, table=True):
    __tablename__ = "question"
    __table_args__ = FRESH_IDS

    id: int = serial()
    text: str
    asked: datetime = Field(default_factory=now)
    trace: dict[str, Any] = Field(sa_type=JSON)
    listed: bool = True
    """False for a comparison's, which would crowd the user's own out of the history."""
    thread: int | None = Field(default=None, index=True)
    """The id of the question that began its thread. None for that question."""


class LedgerEntry(SQLModel, table=True):
    """One request to a model, written before it is sent, so that an interrupted question is still accounted for."""

    __tablename__ = "ledger_entry"

    id: int = serial()
    purpose: str
    provider: str
    model: str
    started: datetime = Field(index=True)
    seconds: float
    input_tokens: int
    cached_tokens: int
    cache_write_tokens: int
    output_tokens: int
    reasoning_tokens: int
    cost_usd: str | None
    """A decimal, kept as text because SQLite would round it. None is unknown or unpriced."""
    error: str | None
    up_to_usd: str | None = None
    """The most that a call of unknown cost can have cost."""
