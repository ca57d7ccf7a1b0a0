"""A table, as the analytic tools, the Tables page and the exports see it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache
from typing import Protocol

from memory_core.language.dates.period import WEEKDAY_NAMES
from memory_core.tables.records import Box, Value, ValueType


@dataclass(frozen=True, slots=True)
class Cell:
    value: Value | None
    """None only where the user emptied it. A value that was never observed has no cell."""
    message_id: int
    image_hash: str | None = None
    span: tuple[int, int] | None = None
    box: Box | None = None
    doubt: str | None = None
    corrected: bool = False
    original: Value | None = None
    """What was read, where the user has corrected it."""
    is_refund: bool = False
    """Its words say that it is money that came back."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: ValueType
    """Every cell's value has this type, except that a category's values are text."""
    aliases: tuple[str, ...] = ()
    """The other labels under which its values were observed."""
    units: tuple[str | None, ...] = ()
    """The distinct currencies or units of its values."""
    note: str = ""
    """How it was worked out, which any result that uses it must say."""
    needs: str = ""
    """What a file must hold for it to be worked out."""
    searched: bool = False
    """Its texts stay in the database, and a filter on it is a keyword search."""
    labelled: bool = False
    """A model's scan fills it, so an empty cell is one that the scan has not reached."""
    of_people: bool = False
    """It says who wrote or sent a row."""
    kept: bool = False
    """It is one of an imported file's own columns."""
    of_conversation: bool = False
    """All the messages of a conversation have the same value in it."""
    rare: bool = False
    """Few rows have it, so it says nothing of what kind of table this is."""
    worded: bool = False
    """It holds people's own words, so a filter on it goes by whole words in any form."""


WHEN = "when"
"""The column that every table has: `Row.time`, as a day."""
WEEKDAY = Column("weekday", "category")
"""Every table has this one too: the day of the week of `Row.time`."""
SENDER = Column(
    "message sender",
    "category",
    note="A record counts for whoever first sent it, who may not have paid.",
    of_people=True,
)
"""Every induced table has this column too: `Row.sender`."""
MEASURES = ("money", "number")


@dataclass(frozen=True, slots=True)
class Row:
    key: str
    """Stays the same across imports."""
    order: int
    """From 1, by `time`."""
    time: datetime | None
    """The record's own date where it has one, or else when its message was sent."""
    file: str
    message_ids: tuple[int, ...]
    """Every message in which this record was seen, earliest first."""
    cells: Mapping[str, Cell]
    sender: str = ""
    """Of its first message."""
    is_merged: bool = False
    """It was seen more than once, if only in an image and in its caption."""
    is_told: bool = False
    """It was read from a sentence."""
    is_also_told: bool = False
    """A sentence repeats it."""

    def value(self, column: str) -> Value | None:
        cell = self.cells.get(column)
        return cell.value if cell else None


@dataclass(frozen=True)
class Mentions:
    message_ids: Collection[int]
    forms: list[str]
    """How the words were written there."""
    by_bots: Collection[int] = ()


class Tested(Protocol):
    """A condition that a result's rows have passed."""

    @property
    def column(self) -> str: ...
    @property
    def operator(self) -> str: ...
    @property
    def value(self) -> str: ...


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    rows: Sequence[Row]
    kinds: tuple[str, ...] = ()
    """Words for what one row is, such as "receipt" or "order"."""
    noun: str = "row"
    """What results call a row."""
    find: Callable[[str, str], Mentions] | None = None
    """Searches a column for words. Only the tables of all messages and all conversations have it."""
    main_names: Mapping[str, str] = field(default_factory=dict)
    """The person whom each other name stands for, by that name's key. Cells keep the name that was written."""
    left_out: Callable[[Sequence[Tested], str | None], list[str]] | None = field(default=None, compare=False)
    """Counts, in words, what is not among its rows, but might pass these conditions and change a column's figure."""
    is_told: bool = False
    """It has the columns of payments that were told in sentences."""
    joins: tuple[str, ...] = ()
    """The tables whose rows it puts together."""

    @property
    def is_built_in(self) -> bool:
        return self.find is not None


def value_of(row: Row, column: str) -> Value | None:
    if column == WHEN and WHEN not in row.cells:
        return day_value(row.time.date()) if row.time else None
    if cell := row.cells.get(column):
        return cell.value
    if column == WEEKDAY.name and row.time:
        return Value("text", WEEKDAY_NAMES[row.time.weekday()])
    return Value("text", row.sender) if column == SENDER.name and row.sender else None


@lru_cache(maxsize=20_000)
def day_value(day: date) -> Value:
    return Value("date", day.isoformat(), day=day)


def is_doubtful(row: Row, column: str) -> bool:
    cell = row.cells.get(column)
    if cell is None and column in (WHEN, WEEKDAY.name):
        cell = date_cell(row)
    return bool(cell and cell.doubt and not cell.corrected)


def date_cell(row: Row) -> Cell | None:
    """The one that the row's time was read from, if any."""
    day = row.time and row.time.date()
    return next((cell for cell in row.cells.values() if day and cell.value and cell.value.day == day), None)
