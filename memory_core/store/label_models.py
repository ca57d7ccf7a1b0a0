"""The schema of what people and models add to the tables of all messages and all conversations."""

from typing import Any

from sqlalchemy import JSON, Index, false
from sqlmodel import Field, SQLModel

from memory_core.store.models import FRESH_IDS, belongs_to, serial

BY_THE_USER, LEARNT, GROUPED = "", "(learnt)", "(grouped)"
"""Who gave a label, where no model did."""


class SpeakerRole(SQLModel, table=True):
    """The user's word on whether someone is an agent, a customer or a bot. Anyone else's role is guessed."""

    __tablename__ = "speaker_role"

    speaker: str = Field(primary_key=True)
    role: str


class StoredScan(SQLModel, table=True):
    __tablename__ = "scan"
    __table_args__ = FRESH_IDS

    id: int = serial()
    name: str = Field(unique=True)
    question: str
    per: str
    labels: list[str] = Field(sa_type=JSON)
    """Those that the model must choose from. With none, it names its own."""
    kind: str = Field(default="scan", sa_column_kwargs={"server_default": "scan"})
    figures: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """Numbers that tell how its labels came about, such as a count's interval. Never words."""


class LabelOfARow(SQLModel):
    row_id: int
    """The message or the conversation that is labelled."""
    message_id: int = belongs_to("message")
    """The message that shows it best."""
    label: str
    messages: int
    """How many the row had. A conversation that has grown since is labelled again."""
    abridged: bool
    model: str
    """Or BY_THE_USER, LEARNT or GROUPED."""
    score: float | None = None
    """How typical the row is of its theme or, for a mark, what the classifier had made of it."""
    drawn: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    """The row was offered for a mark at random."""


class ScanLabel(LabelOfARow, table=True):
    """Replaced and never updated, so that the count and the highest id tell whether any has changed."""

    __tablename__ = "scan_label"
    __table_args__ = (Index("ix_scan_label_row", "scan_id", "row_id", unique=True), FRESH_IDS)

    id: int = serial()
    scan_id: int = belongs_to("scan", index=False)


class LabelChange(SQLModel, table=True):
    """A correction, renaming, merge or regrouping that can be undone."""

    __tablename__ = "label_change"
    __table_args__ = FRESH_IDS

    id: int = serial()
    scan_id: int = belongs_to("scan")
    summary: str
    made: list[str] = Field(sa_type=JSON)
    """The labels that it gave."""
    per: str
    figures: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """Both are the scan's, before it."""


class ReplacedLabel(LabelOfARow, table=True):
    __tablename__ = "replaced_label"

    change_id: int = belongs_to("label_change", primary_key=True)
    row_id: int = Field(primary_key=True)
