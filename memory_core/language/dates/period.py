"""A run of days that knows how precisely it was stated, and the calendar arithmetic that makes one."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from dateutil.relativedelta import relativedelta

Unit = Literal["day", "weekend", "week", "month", "season", "quarter", "year"]
Precision = Literal[Unit, "range"]

DAY = timedelta(days=1)
# Spelled out because calendar.month_name follows the process's locale.
MONTH_NAMES = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SEASON_NAMES = ("winter", "spring", "summer", "autumn")
_DAYS_IN = {"day": 1, "weekend": 7, "week": 7}
_MONTHS_IN = {"month": 1, "season": 3, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Period:
    """The days from `start` to `end`, both included. `date.min` and `date.max` mark an open end."""

    start: date
    end: date
    precision: Precision

    def __post_init__(self) -> None:
        if self.start > self.end:
            raise ValueError(f"A period cannot end on {self.end}, before its start on {self.start}.")

    def overlaps(self, other: "Period") -> bool:
        return self.start <= other.end and other.start <= self.end

    def __str__(self) -> str:
        start = self.start
        match self.precision:
            case "day":
                return _spell(start)
            case "week" | "weekend":
                return f"the {self.precision} of {_spell(start)}"
            case "month":
                return f"{MONTH_NAMES[start.month - 1]} {start.year}"
            case "season":
                turn = f"/{self.end.year % 100:02}" if self.end.year != start.year else ""
                return f"{_SEASON_NAMES[start.month // 3 % 4]} {start.year}{turn}"
            case "quarter":
                return f"Q{(start.month + 2) // 3} {start.year}"
            case "year":
                return str(start.year)
            case "range":
                return _spell_range(start, self.end)


def _spell(day: date) -> str:
    return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"


def _spell_range(start: date, end: date) -> str:
    if start == date.min:
        return "any time" if end == date.max else f"before {_spell(end + DAY)}"
    if end == date.max:
        return f"after {_spell(start - DAY)}"
    unit: Unit = "day"
    if start.day == 1 and (end + DAY).day == 1:
        unit = "year" if (start.month, end.month) == (1, 12) else "month"
    opening, closing = str(Period(start, start, unit)), str(Period(end, end, unit))
    if opening == closing:
        return closing
    if start.year == end.year:
        opening = opening.removesuffix(f" {start.year}")
    return f"{opening} to {closing}"


def days(start: date, end: date) -> Period:
    return Period(start, end, "day" if start == end else "range")


def shift(day: date, unit: Unit, count: int) -> date:
    if unit in _DAYS_IN:
        return day + DAY * _DAYS_IN[unit] * count
    return day + relativedelta(months=_MONTHS_IN[unit] * count)


@lru_cache(maxsize=20_000)
def around(day: date, unit: Unit, offset: int = 0) -> Period:
    """The calendar unit that holds `day`, or the one `offset` units on. A weekend is that of the day's week."""
    day = shift(day, unit, offset)
    if unit == "day":
        return Period(day, day, unit)
    if unit in _DAYS_IN:
        monday = day - DAY * day.weekday()
        return Period(monday + DAY * (5 if unit == "weekend" else 0), monday + DAY * 6, unit)
    months_in = day.month % 3 if unit == "season" else (day.month - 1) % _MONTHS_IN[unit]
    start = shift(day.replace(day=1), "month", -months_in)
    return Period(start, shift(start, unit, 1) - DAY, unit)


def away(day: date, unit: Unit, counts: tuple[int, int], direction: int) -> Period:
    """Between `counts[0]` and `counts[1]` units before (-1) or after (1) `day`."""
    early, late = (around(day, unit, offset) for offset in sorted(count * direction for count in counts))
    return early if early == late else days(early.start, late.end)


def stretch(day: date, unit: Unit, count: int, direction: int) -> Period:
    """The `count` units that lead up to (-1) or on from (1) `day`."""
    return days(*sorted((day, shift(day, unit, count * direction))))


def beside(period: Period, unit: Unit, direction: int) -> Period:
    """The unit just before (-1) or after (1) a period."""
    edge = period.start if direction < 0 else period.end
    if unit == "week":
        return stretch(edge + DAY * direction, "day", 6, direction)
    same = around(edge, unit)
    is_clear = same.end < edge if direction < 0 else same.start > edge
    return same if is_clear else around(edge, unit, direction)


def weekday_from(day: date, weekday: int, direction: int) -> Period:
    """The first such weekday (Monday is 0) going back (-1) or on (1) from `day`, which itself counts."""
    return around(day, "day", direction * (direction * (weekday - day.weekday()) % 7))


def weekday_of_week(day: date, weekday: int, weeks_on: int) -> Period:
    return around(day, "day", 7 * weeks_on + weekday - day.weekday())


def portion(period: Period, index: int, parts: int) -> Period:
    """One of a period's halves or thirds, counted from 0. A day or a weekend is too short to divide."""
    if period.precision in ("day", "weekend"):
        return period
    length = (period.end - period.start).days + 1
    unit: Unit = "day"
    if period.precision == "month":
        length = 30
    elif length > 31 and round(length / 30.4) % parts == 0:
        unit, length = "month", round(length / 30.4)
    start, following = (shift(period.start, unit, length * step // parts) for step in (index, index + 1))
    return days(start, period.end if index == parts - 1 else following - DAY)


def nth_week(period: Period, index: int) -> Period:
    """Seven days of a period, counted from 0; -1 is the last seven."""
    start = period.end - DAY * 6 if index < 0 else period.start + DAY * 7 * index
    return days(max(start, period.start), min(start + DAY * 6, period.end))


def nth_weekday(period: Period, index: int, weekday: int) -> Period:
    """One of a period's Mondays (or other weekdays), counted from 0; -1 is the last."""
    found = weekday_from(nth_week(period, index).start, weekday, 1)
    if not found.overlaps(period):
        raise ValueError(f"{period} has no such day.")
    return found
