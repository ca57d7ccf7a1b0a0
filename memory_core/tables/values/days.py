"""Dates as documents print them, and times of day."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from functools import cache

from babel import Locale

from memory_core.language.dates import Period, find_times
from memory_core.language.dates.grammar import any_of
from memory_core.language.dates.period import MONTH_NAMES
from memory_core.tables.records import Value
from memory_core.tables.values.conventions import Conventions, ParsedValue

_YEAR = r"(?:19|20)\d\d"
# OCR often loses the space between a date and its time.
_END = r"(?:(?=[/-]?\d\d?:\d\d)|(?!\d|[:./-]\d))"
_CLOCK = (
    r"(?P<half>午前|午後|上午|下午|晚上)? ?(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?|[時点](?:(?P<fen>\d\d?)分?)?|(?= ?[ap]\.?m))"
    r" ?(?P<meridiem>[ap]\.?m\.?)?(?:Z|[+-]\d\d:?\d\d)?"
)
_TIME = re.compile(_CLOCK, re.IGNORECASE | re.ASCII)
_WEEKDAY = re.compile(
    r"\(?(?:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|(?:星期|周)[一二三四五六日天]"
    r"|[月火水木金土日]曜日?|(?<=\()[月火水木金土日])\)?,?",
    re.IGNORECASE,
)
_RECENT_DAYS = 14
_YEARS_KEPT = 10
EITHER_ORDER = "Day and month could be the other way round"


@cache
def _months(languages: tuple[str, ...]) -> dict[str, int]:
    """By each name and abbreviation, with and without its accents."""
    names = [(name[:length], n) for n, name in enumerate(MONTH_NAMES, 1) for length in (3, None)] + [("sept", 9)]
    for forms in (forms for language in languages for forms in Locale.parse(language).months.values()):
        names += [(name, n) for width in ("wide", "abbreviated") for n, name in forms[width].items()]
    months: dict[str, int] = {}
    for name, number in names:
        bare = "".join(c for c in unicodedata.normalize("NFD", name) if not unicodedata.combining(c))
        for form in (name, bare):
            if len(form := form.lower().removeprefix("de ").rstrip(".")) >= 3 and not re.search(r"\d", form):
                months.setdefault(form, number)
    return months


@cache
def _dates(languages: tuple[str, ...]) -> re.Pattern[str]:
    month = f"(?u:{any_of(map(re.escape, _months(languages)))})"
    return re.compile(
        rf"(?<!\d)(?<!\d[./-])(?:"
        rf"(?P<y1>{_YEAR}) ?[./年년-] ?(?P<m1>\d\d?) ?[./月월-] ?(?P<d1>\d\d?)(?: ?[日号일]|{_END})"
        rf"|(?P<first>\d\d?) ?(?P<mark>[./-]) ?(?P<second>\d\d?) ?(?P=mark) ?(?P<y2>{_YEAR}|\d\d){_END}"
        rf"|(?P<d3>\d\d?)(?:st|nd|rd|th|er| de)?[ ./-]{{0,2}}(?P<m3>{month})(?: del?)?[ ,./'-]{{0,2}}"
        rf"(?P<y3>{_YEAR}|\d\d){_END})"
        rf"|(?<![a-z])(?P<m4>{month})[ ./-]{{0,2}}(?P<d4>\d\d?)(?:st|nd|rd|th)?"
        rf"(?:[ ,./-]{{1,2}}(?={_YEAR})|(?:, ?| ?')(?=\d\d(?![.,]\d| ?[ap]m)))(?P<y4>{_YEAR}|\d\d){_END}",
        re.IGNORECASE | re.ASCII,
    )


def read_time(text: str, conventions: Conventions, expected: bool) -> ParsedValue | None:
    match = _TIME.fullmatch(text)
    # Alone, 3点 is as likely three points or three items.
    if not match or (text.endswith("点") and not (expected or match["half"])):
        return None
    hour, half = int(match["hour"]), (match["meridiem"] or match["half"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (0 if half.startswith(("a", "午前", "上午")) else 12)
    with suppress(ValueError):
        clock = time(hour, int(match["minute"] or match["fen"] or 0), int(match["second"] or 0))
        return ParsedValue(Value("time", text, clock=clock))
    return None


def read_date(text: str, conventions: Conventions, expected: bool) -> ParsedValue | None:
    rest = _WEEKDAY.sub("", text).strip(" ,")
    if match := _dates(conventions.languages).match(rest):
        found, end = _day(match, conventions), match.end()
    else:
        # A bare weekday is more often a label than a date.
        found, end = _spoken_day(rest or (text if expected else ""), conventions.said, expected)
    after = re.sub(r"^(?:,? at |[, T-]+)", "", rest[end:])
    clock = read_time(after, conventions, True) if after else None
    if not found or (after and not clock):
        return None
    return ParsedValue(Value("date", text, day=found[0], clock=clock.value.clock if clock else None), found[1])


def find_dates(text: str, conventions: Conventions) -> Iterator[tuple[int, int, ParsedValue]]:
    """The start, end and reading of each full date within a line."""
    for match in _dates(conventions.languages).finditer(text):
        if found := _day(match, conventions):
            yield match.start(), match.end(), ParsedValue(Value("date", match[0], day=found[0]), found[1])


def _spoken_day(text: str, said: date | None, expected: bool) -> tuple[tuple[date, None] | None, int]:
    if expected and said and (short := re.match(r"(\d\d?)/(\d\d?)(?![\d/])", text)):
        # Without a year only an order that cannot be mistaken is read.
        month, day = sorted(map(int, short.groups()))
        if month == day or day > 12:
            return _spoken_day(f"{month}月{day}日", said, False)[0], short.end()
    for mention in find_times(text, said)[:1]:
        if mention.start == 0 and mention.period.precision == "day":
            return (mention.period.start, None), mention.end
    return None, 0


def _day(match: re.Match[str], conventions: Conventions) -> tuple[date, str | None] | None:
    if match["first"]:
        return _day_in_digits(match, conventions)
    year, month, day = (next(filter(None, (match[f"{part}{form}"] for form in "134"))) for part in "ymd")
    found = _date(year, month if month.isdigit() else str(_months(conventions.languages).get(month.lower(), 0)), day)
    return (found, None) if found else None


def _day_in_digits(match: re.Match[str], conventions: Conventions) -> tuple[date, str | None] | None:
    first, second, year = match["first"], match["second"], match["y2"]
    if match["mark"] == "." and len(match[0]) < len("01.02.03"):  # a version number
        return None
    if len(year) == len(first) == 2 and conventions.currency in ("JPY", "CNY", "KRW"):
        first, year = year, first
    day_first, month_first = _date(year, second, first), _date(year, first, second)
    if conventions.may_lead_with_year and len(year) == len(first) == 2 and (led := _date(first, second, year)):
        # A bill is more often recent than old, and never from the future.
        today = conventions.said or date.today()
        other = max((day for day in (day_first, month_first) if day and day <= today), default=None)
        if led <= today and (not other or led > other):
            is_open = other and led.year - other.year < _YEARS_KEPT
            return led, f"The year could be the last figure: {other}." if is_open else None
    if not day_first or not month_first or day_first == month_first:
        only = day_first or month_first
        return (only, None) if only else None
    if conventions.day_first is not None or match["mark"] == ".":
        return month_first if conventions.day_first is False else day_first, None
    said = conventions.said
    recent = [day for day in (day_first, month_first) if said and 0 <= (said - day).days <= _RECENT_DAYS]
    if recent:
        return recent[0], None
    likely, other = (month_first, day_first) if conventions.currency in ("USD", "CAD") else (day_first, month_first)
    if said and other <= said < likely:
        likely, other = other, likely
    return likely, f"{EITHER_ORDER}: {Period(other, other, 'day')}."


def _date(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    with suppress(ValueError):
        return date(century + int(year), int(month), int(day))
    return None
