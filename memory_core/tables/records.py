"""What is observed in one message or image, before any table exists."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Literal

ValueType = Literal["money", "number", "date", "time", "category", "text"]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the upright image."""
TOLD = "told in a sentence"
"""The kind of a record that was read from prose."""
AMOUNT, PAYER, PAYEE, PURPOSE, DAY, DETAILS = "amount", "payer", "payee", "purpose", "date", "details"
"""Its attributes. The details are its own words."""
UNREAD = "unread image"
"""The kind of the record that stands for an image which may be a bill, and gave no other."""
RECEIPT, ORDER = BILLS = "receipt", "order"
"""The kinds of record that are a whole purchase. Invoices, hotel bills and tickets count as receipts."""


@dataclass(frozen=True, slots=True)
class Value:
    """Readers give `text` for any words. Whether those form a `category` shows only across a column."""

    type: ValueType
    written: str
    number: Decimal | None = None
    unit: str | None = None
    """An ISO 4217 code for money, or a normalised unit for a number. None when it is not known."""
    day: date | None = None
    clock: time | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    attribute: str
    """The label as written or, where there is none or it has a general meaning, a plain name such as "total"."""
    value: Value
    span: tuple[int, int] | None = None
    """In the message's text or, for an image, in the text read from it."""
    box: Box | None = None
    doubt: str | None = None
    """Why the value may be wrong, in words for the user."""


@dataclass(frozen=True, slots=True)
class Record:
    """Observations that describe one thing, each attribute at most once. A list or a grid gives one for each row."""

    observations: tuple[Observation, ...]
    kind: str | None = None
    """What the source shows itself to be, such as "receipt" or a screen's title. It helps to name the table."""
    left_out: str | None = None
    """Why it only looks like a record, in words for the user. It is in no table unless they count it."""


def has_a_figure(values: Iterable[Value | None]) -> bool:
    return any(value and value.number is not None for value in values)
