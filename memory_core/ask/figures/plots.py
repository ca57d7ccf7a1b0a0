"""A chart that still knows its rows, and what every chart over time shares."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from memory_core.ask.trace import Chart
from memory_core.language.dates.period import Unit, around, shift
from memory_core.language.wording import counted, day_in_words
from memory_core.tables.rows import Rows

GAPS_NAMED = 3


class Room(NamedTuple):
    """How much one chart may hold."""

    bars: int
    points: int


IN_AN_ANSWER, ON_A_PAGE = Room(bars=15, points=200), Room(bars=30, points=1500)


@dataclass(frozen=True)
class Plot:
    chart: Chart
    rows_behind: Callable[[int], Rows]
    """By the place of a point in the chart."""


def counts_per(unit: Unit, days: Mapping[date, int]) -> Counter[date]:
    counts: Counter[date] = Counter()
    for day, count in days.items():
        counts[around(day, unit).start] += count
    return counts


def gaps_in_words(unit: Unit, volume: Counter[date], noun: str) -> str:
    """An empty column may be a hole in the export, and not a fall."""
    missing, start, last = [], min(volume, default=date.min), max(volume, default=date.min)
    while (start := shift(start, unit, 1) if start < last else last) < last:
        missing += [] if start in volume else [start]
    if not missing:
        return ""
    named = ", ".join(map(day_in_words, missing[:GAPS_NAMED])) + " and others" * (len(missing) > GAPS_NAMED)
    return f"There are no {noun}s at all for {counted(len(missing), unit)}, starting {named}."
