"""How the themes stand within some filters: their sizes, their course over time, and which are rising."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from memory_core.labels.scans import NONE
from memory_core.tables.rows import Rows

Period = Literal["day", "week", "month", "year"]
LATELY = 0.25
"""The share of the dated rows, counted from the last, that are compared with those before."""
# Thirty themes are tested at once, so one in a hundred would often name one that rose by chance.
BY_CHANCE, LEAST_RISE = 0.003, 1.5
FEWEST_DAYS = 4
"""On its larger side. One long exchange is many messages, and no trend."""
_DAYS_UP_TO: dict[Period, int] = {"day": 21, "week": 120, "month": 1500, "year": 10**7}


@dataclass(frozen=True)
class Theme:
    name: str
    count: int
    share: float
    """Of all the rows, with those that fit no theme."""
    over_time: list[int]
    earlier: float | None
    lately: float | None
    """Its shares of the dated rows before `Themes.lately_from`, and from then on."""
    trend: Literal["rising", "falling"] | None


@dataclass(frozen=True)
class Themes:
    per: str
    rows: int
    themes: list[Theme]
    """Largest first."""
    fit_none: int
    ungrouped: int
    """Rows that came after the themes, and wait for their vectors."""
    period: Period
    periods: list[date]
    """When each of a theme's `over_time` begins."""
    lately_from: date | None
    note: str
    asked_for: int | None = None
    """How many were, where the user went coarser or finer."""


def themes_of(rows: Rows, column: str, per: str, note: str) -> Themes:
    from scipy.stats import hypergeom  # It takes most of a second to import.

    coded, dated = rows.source.coded(column), rows.source.coded("when")
    codes, days = np.full(len(rows), -1), np.full(len(rows), np.datetime64("NaT"), "datetime64[D]")
    at, found = coded.at(rows.places)
    codes[at] = found
    at, found = dated.at(rows.places)
    days[at] = np.array([value.day for value in dated.values], "datetime64[D]")[found]
    has_day = ~np.isnat(days) & (codes >= 0)
    period, starts, slots = _periods(days[has_day])
    cut = np.sort(days[has_day])[int((1 - LATELY) * has_day.sum())] if has_day.any() else None
    is_late = days[has_day] >= cut if cut else np.zeros(0, bool)
    themes, fit_none = [], 0
    for code, count in zip(*np.unique(codes[codes >= 0], return_counts=True), strict=True):
        name, own = coded.values[code].written, codes[has_day] == code
        if name == NONE:
            fit_none = int(count)
            continue
        earlier = lately = trend = None
        if is_late.any() and not is_late.all():
            earlier, lately = float(own[~is_late].mean()), float(own[is_late].mean())
            chance, late = hypergeom(len(own), own.sum(), is_late.sum()), own[is_late].sum()
            trend = _trend(earlier, lately, chance.sf(late - 1), chance.cdf(late))
            if len(np.unique(days[has_day][own & (is_late == (trend == "rising"))])) < FEWEST_DAYS:
                trend = None
        over_time = np.bincount(slots[own], minlength=len(starts)).tolist()
        themes.append(Theme(name, int(count), float(count / len(rows)), over_time, earlier, lately, trend))
    themes.sort(key=lambda theme: (-theme.count, theme.name))
    since = cut.item() if cut and not is_late.all() else None
    return Themes(per, len(rows), themes, fit_none, int((codes < 0).sum()), period, starts, since, note)


def _trend(earlier: float, lately: float, as_many: float, as_few: float) -> Literal["rising", "falling"] | None:
    if as_many < BY_CHANCE and lately >= LEAST_RISE * earlier:
        return "rising"
    return "falling" if as_few < BY_CHANCE and earlier >= LEAST_RISE * lately else None


def _periods(days: np.ndarray) -> tuple[Period, list[date], np.ndarray]:
    """A length of period that suits their span, when each begins, and in which each day lies."""
    if not len(days):
        return "month", [], np.zeros(0, np.int64)
    span = int((days.max() - days.min()).astype(int))
    period = next(name for name, most in _DAYS_UP_TO.items() if span <= most)
    # NumPy's weeks begin on a Thursday.
    shift, unit = np.timedelta64(3 * (period == "week"), "D"), f"datetime64[{period[0].upper()}]"
    slots = (days + shift).astype(unit)
    starts = np.arange(slots.min(), slots.max() + 1).astype("datetime64[D]") - shift
    return period, starts.tolist(), (slots - slots.min()).astype(np.int64)
