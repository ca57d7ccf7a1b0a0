"""The names of months and weekdays in the main languages, and the calendars in which phones write dates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from unicodedata import normalize

import regex
from babel import Locale

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:[.'’\u200c-]\p{L}[\p{L}\p{M}]*)*")

_LANGUAGES = "en ar bg bn ca cs da de el es fa fi fr hi hu id it ja ko ms nb nl pl pt ro ru sv th tr uk zh zh_Hant"
_BUDDHIST_OFFSET = 543
_BUDDHIST_YEARS = range(2400, 2700)
_PERSIAN_YEARS = range(1370, 1421)
_LUNAR_YEARS = range(1421, 1500)
_PERSIAN_EPOCH = 226_894


def month_named(word: str) -> int | None:
    """From 1. None also for a word that is one month in one language and another in the next."""
    months = _months().get(_folded(word), set())
    return min(months) if len(months) == 1 else None


def weekdays_named(word: str) -> set[int]:
    """From 0 for Monday: every day that the word can mean."""
    return _weekdays().get(_folded(word), set())


def calendar_of(year: int) -> str | None:
    """The calendar, if not the Gregorian, that a year as written belongs to. Their years lie centuries apart."""
    if year in _BUDDHIST_YEARS or (50 <= year < 100 and 2500 + year - _BUDDHIST_OFFSET <= date.today().year):
        return "Buddhist"
    return "Persian" if year in _PERSIAN_YEARS else "Islamic" if year in _LUNAR_YEARS else None


def gregorian(year: int, month: int, day: int) -> date:
    """The day that these numbers stand for. The year may have two digits."""
    match calendar_of(year):
        case "Buddhist":
            year += (2500 if year < 100 else 0) - _BUDDHIST_OFFSET
        case "Persian":
            return _from_persian(year, month, day)
        case "Islamic":
            raise ValueError("the months of the Islamic calendar begin on different days in different countries")
        case _ if year < 100:
            year += 2000 if year < 70 else 1900
    return date(year, month, day)


def _from_persian(year: int, month: int, day: int) -> date:
    """Six months of 31 days, then months of 30; eight years in 33 are leap years."""
    if not (1 <= month <= 12 and 1 <= day <= (31 if month <= 6 else 30)):
        raise ValueError("there is no such day in the Persian calendar")
    days_before_year = 365 * (year - 1) + (8 * year + 21) // 33
    return date.fromordinal(_PERSIAN_EPOCH + days_before_year + 30 * (month - 1) + min(month - 1, 6) + day)


@cache
def _months() -> dict[str, set[int]]:
    contexts = (context for locale in _locales() for context in locale.months.values())
    return _numbers_by_name(context[width] for context in contexts for width in ("wide", "abbreviated"))


@cache
def _weekdays() -> dict[str, set[int]]:
    contexts = (context for locale in _locales() for context in locale.days.values())
    names = [context[width] for context in contexts for width in ("wide", "abbreviated", "short")]
    # Apps also write Chinese and Thai weekdays without the word for "week" or "day".
    names.append(Locale("zh").days["format"]["narrow"])
    names.append({day: name.removeprefix("วัน") for day, name in Locale("th").days["format"]["wide"].items()})
    return _numbers_by_name(names)


def _locales() -> list[Locale]:
    return [Locale.parse(language) for language in _LANGUAGES.split()]


def _numbers_by_name(tables: Iterable[Mapping[int, str]]) -> dict[str, set[int]]:
    found = defaultdict(set)
    for table in tables:
        for number, name in table.items():
            found[_folded(name)].add(number)
    return dict(found)


def _folded(word: str) -> str:
    word = normalize("NFKC", word).casefold().rstrip(".॰").replace("’", "'").replace("ʼ", "'")
    return word.removeprefix("de ").removeprefix("d'")
