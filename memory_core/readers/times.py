"""Dates and times as people and apps write them. No part of a date is ever made up."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise

from dateutil import parser

from memory_core.readers.records import UnreadableFile
from memory_core.readers.source import Source

_MORNING = r"a\.?\s?m\.?|vorm\.|ö\.?ö\.?|π\.μ\.|ص|上午|午前|凌晨|清晨|早上|오전"
_AFTERNOON = r"p\.?\s?m\.?|nachm\.|ö\.?s\.?|μ\.μ\.|م|下午|午後|中午|傍晚|晚上|오후"
_PERIOD = f"(?i:{_MORNING}|{_AFTERNOON})"

DATE = r"\d{1,4}\u200f?[./年-] ?\d{1,2}\u200f?[./月-] ?\d{1,4}[.日]?"
CLOCK = rf"(?:{_PERIOD}\s?)?\d{{1,2}}(?:[:.]| h )\d\d(?:[:.]\d\d)?(?:\s?{_PERIOD})?"

_DATE_FIRST = re.compile(rf"({DATE})(?!\d)[,T\s]*(.*)", re.DOTALL)
_SPREADSHEET_DAYS = (25_569, 73_051)  # 1970 to 2100
_EPOCH_SECONDS = (1e8, 1e11)  # from 1973: a smaller number is more likely an offset or a counter


def from_epoch(number: float) -> datetime:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970."""
    for per_second in (1, 10**3, 10**6, 10**9):
        if _EPOCH_SECONDS[0] * per_second <= number < _EPOCH_SECONDS[1] * per_second:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(f"{number} is not a time")


class Times:
    """Reads one file's times. Whether day or month comes first is decided once, from all of them."""

    def __init__(self, source: Source, texts: Iterable[str]) -> None:
        self._source = source
        dates = list(dict.fromkeys(match[1] for text in texts if (match := _DATE_FIRST.match(text))))
        self._order = self._decide([text for text in dates if not _starts_with_year(text)])

    def parse(self, text: str, where: str) -> datetime | None:
        """The time, or None (and a note of it) if the text is not one."""
        if not text:
            return None
        try:
            moment = self._parse(text)
            moment.utcoffset()  # raises for an offset of a day or more
        except (ValueError, ArithmeticError):
            self._source.note(where, f"The time {text[:60]!r} is not understood; the message is kept without one.")
            return None
        return moment

    def _parse(self, text: str) -> datetime:
        if re.fullmatch(r"\d+([.,]\d+)?", text) and not re.fullmatch(r"(19|20)\d{6}(\d{6})?", text):
            number = float(text.replace(",", "."))
            if not _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
                return from_epoch(number)
            return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
        if match := _DATE_FIRST.match(text):
            day, rest = _date(match[1], self._order), match[2]
            if re.fullmatch(CLOCK, rest):
                return datetime.combine(day, _clock(rest))
            text = f"{day} {rest}".strip()
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _spelled_out(text)

    def _decide(self, dates: list[str]) -> str:
        if not dates:
            return "dmy"
        impossible = {order: _impossible(dates, order) for order in ("dmy", "mdy", "ymd")}
        best = min(("dmy", "mdy"), key=lambda order: (len(impossible[order]), _disorder(dates, order)))
        if chosen := self._source.options.date_order:
            if len(impossible[chosen]) > len(impossible[best]):
                example = min(impossible[chosen] - impossible[best])
                raise UnreadableFile(f"{example} is not a date in the order {chosen}. Use {best} (--date-order).")
            return chosen
        if _has_short_year_first(dates):
            best = "ymd"
        elif len(impossible["dmy"]) == len(impossible["mdy"]):
            self._source.note(
                "the dates",
                f"The file does not settle whether day or month comes first, as in {dates[0]}. "
                "If the dates are wrong, set the order (--date-order).",
            )
        self._source.guess("date_order", best)
        return best


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _starts_with_year(text: str) -> bool:
    return text[:4].isdecimal()


def _date(text: str, order: str) -> date:
    parts = dict(zip("ymd" if _starts_with_year(text) else order, _numbers(text), strict=True))
    year = parts["y"]
    if year < 100:
        year += 2000 if year < 70 else 1900
    return date(year, parts["m"], parts["d"])


def _clock(text: str) -> time:
    hour, minute, second = [*_numbers(text), 0][:3]
    if re.search(_AFTERNOON, text, re.IGNORECASE):
        midnight, before_noon = "晚上" in text and hour == 12, "中午" in text and hour == 11
        hour = hour % 12 + (0 if midnight or before_noon else 12)
    elif re.search(_MORNING, text, re.IGNORECASE) and hour == 12:
        hour = 0
    return time(hour, minute, second)


def _disorder(dates: list[str], order: str) -> tuple[bool, bool, int]:
    """Lower is likelier: time running one way (forwards for choice), then short gaps."""
    impossible = _impossible(dates, order)
    days = [_date(text, order) for text in dates if text not in impossible]
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    return any(gap < 0 for gap in gaps), any(gap > 0 for gap in gaps), sum(map(abs, gaps))


def _impossible(dates: list[str], order: str) -> set[str]:
    found = set()
    for text in dates:
        try:
            _date(text, order)
        except ValueError:
            found.add(text)
    return found


def _has_short_year_first(dates: list[str]) -> bool:
    """As in 25/01/05: a year changes less often than a day does."""
    firsts, _, lasts = (set(field) for field in zip(*map(_numbers, dates), strict=True))
    return min(firsts) > 12 and len(lasts) > max(len(firsts), 2) and not _impossible(dates, "ymd")


def _spelled_out(text: str) -> datetime:
    # dateutil reads GMT+2 as two hours behind, and fills what is missing from `default`.
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text)
    first, second = (
        parser.parse(text, default=default, tzinfos=lambda _name, offset: offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if first.date() != second.date():
        raise ValueError(f"{text} is not a whole date")
    return first
