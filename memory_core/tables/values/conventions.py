"""What a whole document shows about how to read each of its values."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from memory_core.language.dates.grammar import is_japanese
from memory_core.tables.records import Value
from memory_core.tables.values.currencies import SIGN, currency_of, is_familiar, is_shared


class ParsedValue(NamedTuple):
    value: Value
    doubt: str | None = None


@dataclass(frozen=True)
class Conventions:
    said: date | None = None
    currency: str | None = None
    day_first: bool | None = None
    decimal_comma: bool | None = None
    may_lead_with_year: bool = False
    """19-05-01 may be in 2019."""
    languages: tuple[str, ...] = ()
    """Whose names of months are read, besides the English ones."""


UNKNOWN = Conventions()

# Beside an amount, or alone in brackets as in a column's heading.
_PRICED = re.compile(
    rf"(?<![A-Za-z])({SIGN})[ :]{{0,2}}\$?-?\d[\d,.]*+(?![A-Za-z/-])"
    rf"|(?:[.,]\d)?\d ?({SIGN})(?![A-Za-z])|\( ?({SIGN}) ?\)"
)
_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])([0-3]?\d)([/.-])([0-3]?\d)\2(?:19|20)\d\d")
_CENTS = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*([.,])\d\d?(?![.,]?\d)")
_SIMPLIFIED = re.compile("[计额单价订费总买购货车务币账优实]")
_NOT_AMERICAN = re.compile(r"\b(?:GST|VAT|MwSt|TVA|IVA)\b")
_MONTH_FIRST = {"USD", "PHP"}
_EITHER_ORDER = {None, "CAD", "JPY", "CNY", "KRW", "TWD"}
_MARKS = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": "'"})


def plain_writing(written: str) -> str:
    if written.isascii():
        return " ".join(written.split())
    visible = "".join(character for character in written if unicodedata.category(character) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).translate(_MARKS).split())


def conventions_of(text: str, said: date | None = None) -> Conventions:
    text = unicodedata.normalize("NFKC", text)
    signs = signs_in(text)
    is_outside_us = _NOT_AMERICAN.search(text) is not None
    named = Counter(currency_of(sign) for sign in signs if not is_shared(sign))
    currency = named.most_common(1)[0][0] if named else None
    if signs and not named:
        currency = currency_of(Counter(signs).most_common(1)[0][0], _yen_or_yuan(text))
        currency = None if currency == "USD" and is_outside_us else currency
    marks = set(_CENTS.findall(text))
    # "$" is written in countries of both orders, so only a named currency is evidence.
    day_first = _day_first(text, currency if named else None)
    day_first = True if day_first is None and is_outside_us and currency != "CAD" else day_first
    return Conventions(said, currency, day_first, marks == {","} if len(marks) == 1 else None)


def signs_in(text: str) -> list[str]:
    """The currency sign or code of each amount that has one."""
    found = (("".join(match.groups("")), match[0]) for match in _PRICED.finditer(text))
    # A rare code beside a whole number is more often a product's name, as in RON 95.
    return [sign for sign, priced in found if is_familiar(sign) or re.search(r"[.,]\d\d|\(", priced)]


def _yen_or_yuan(text: str) -> str | None:
    if is_japanese(text):
        return "JPY"
    return "CNY" if _SIMPLIFIED.search(text) else None


def _day_first(text: str, currency: str | None) -> bool | None:
    pairs = [(int(first), int(second)) for first, _, second in _DAY_AND_MONTH.findall(text)]
    shown = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second)}
    if len(shown) == 1:
        return shown.pop()
    return None if shown or currency in _EITHER_ORDER else currency not in _MONTH_FIRST
