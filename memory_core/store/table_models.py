"""The schema of analytic memory. Tables are not stored: they are induced from these rows.

Records and edits are replaced, never updated, and no id is given out twice. So their counts and highest ids tell any
process whether the tables that it induced earlier still hold.
"""

from datetime import date, time
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from memory_core.store.models import FRESH_IDS, belongs_to, serial


class StoredRecord(SQLModel, table=True):
    __tablename__ = "record"
    __table_args__ = FRESH_IDS

    id: int = serial()
    message_id: int = belongs_to("message")
    image_hash: str | None = None
    builder: str
    """Who read it. A record with no observations is only a mark on its image: see `tables/storing.py`."""
    position: int
    """Among the records of its text or image."""
    kind: str | None = None
    left_out: str | None = None
    """Why it only looks like a record."""


class StoredObservation(SQLModel, table=True):
    __tablename__ = "observation"

    id: int = serial()
    record_id: int = belongs_to("record")
    attribute: str
    type: str
    written: str
    number: str | None = None
    """A decimal, kept as text because SQLite would round it."""
    unit: str | None = None
    day: date | None = None
    clock: time | None = None
    start: int | None = None
    end: int | None = None
    box: list[int] | None = Field(default=None, sa_type=JSON)
    doubt: str | None = None


class ModelObserved(SQLModel, table=True):
    """A model has looked for records in this message, whether or not it found any."""

    __tablename__ = "model_observed"

    message_id: int = belongs_to("message", primary_key=True)


class CellEdit(SQLModel, table=True):
    """The user's value for a cell. It describes its record, whose id would not outlast a second reading."""

    __tablename__ = "cell_edit"
    __table_args__ = FRESH_IDS

    id: int = serial()
    message_id: int = belongs_to("message")
    image_hash: str | None = None
    position: int
    neighbours: list[str] = Field(sa_type=JSON)
    """The record's values when it was edited."""
    label: str
    replaces: str | None = None
    """The value that had been read, if there was one."""
    value: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    """None empties the cell."""


class ColumnEdit(SQLModel, table=True):
    """Columns that the user has named, and made one if there are several."""

    __tablename__ = "column_edit"
    __table_args__ = FRESH_IDS

    id: int = serial()
    rows: list[str] = Field(sa_type=JSON)
    """The keys of some of the table's rows, by which it is known again when imports have changed its name."""
    labels: list[list[str]] = Field(sa_type=JSON)
    """The labels of each column. Where a row has a value in several, the first one's stands."""
    name: str
    summary: str


class RecordRuling(SQLModel, table=True):
    """The user's word on whether a record counts. It describes its record as a `CellEdit` does."""

    __tablename__ = "record_ruling"
    __table_args__ = FRESH_IDS

    id: int = serial()
    message_id: int = belongs_to("message")
    image_hash: str | None = None
    position: int
    neighbours: list[str] = Field(sa_type=JSON)
    verdict: str
    beside: list[list[int]] = Field(sa_type=JSON)
    """For one that is counted in, some rows of its table: each one's message id and position."""
