"""The charts of figures that are grouped. The first grouping runs along the axis, and the second gives the series."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from heapq import nlargest
from typing import Any, NamedTuple

from memory_core.ask.figures.plots import Plot, Room, counts_per, gaps_in_words
from memory_core.ask.trace import Chart, ChartKind, Point
from memory_core.language.dates.period import WEEKDAY_NAMES, Unit, around
from memory_core.tables.operations import PERIODS, WHEN, Condition, Figure, Result, column_of, whole_of
from memory_core.tables.operations.grouping import PAIR, dividing_day, grouping_parts
from memory_core.tables.operations.units import by_unit
from memory_core.tables.table import WEEKDAY, Table

MOST_SERIES, MOST_ORDERED = 8, 31


class _Axis(NamedTuple):
    kind: ChartKind
    period: Unit | None = None
    is_second: bool = False
    """Time runs along the axis even where it is the second grouping."""
    by_size: bool = False


class _Placed(NamedTuple):
    label: str
    series: str
    figure: Figure


def group_plots(result: Result, room: Room) -> list[Plot]:
    """One for each unit, since one axis would compare the units."""
    is_nested = any(figure.within for figure in result.figures[:1])
    if result.among:  # With two groupings each has its own ranking, so only the winners are drawn.
        ranked = by_unit(result.figures if is_nested else result.among)
        return [_ranking(result, figures, room, marked=not is_nested) for figures in ranked]
    axis = _axis_of(result)
    return [_plot(result, figures, axis, room) for figures in by_unit(result.figures)]


def period_of(table: Table, grouping: str) -> Unit | None:
    """A table may have a column of its own that is called "month"."""
    is_own = any(column.name == grouping for column in table.columns)
    return next((unit for unit in PERIODS if unit == grouping and not is_own), None)


def _ranking(result: Result, figures: Sequence[Figure], room: Room, *, marked: bool) -> Plot:
    shown, picked = figures[: room.bars], set(map(id, result.figures))
    points = [_point(figure.group or "", "", figure, deciding=marked and id(figure) in picked) for figure in shown]
    chart = Chart(kind="bars", unit=figures[0].value.unit, points=points, total=len(figures))
    return Plot(chart, lambda place: shown[place].rows)


def _axis_of(result: Result) -> _Axis:
    table, parts = result.table, grouping_parts(result.table, result.group_by)
    if not parts or (len(parts) == 2 and PAIR in (result.group_by or "")):
        return _Axis("bars", by_size=bool(parts))
    candidates = parts[:1] if result.sides else parts
    for place, part in enumerate(candidates):
        if period := period_of(table, part):
            return _Axis("columns", period, is_second=bool(place))
    for place, part in enumerate(candidates):
        if part == WEEKDAY.name or (part == "hour" and table.is_built_in):
            return _Axis("ordered", is_second=bool(place))
    if dividing_day(parts[0]):
        return _Axis("bars")
    is_ordered = column_of(table, parts[0]).type not in ("category", "text")
    if is_ordered and len({figure.within or figure.group for figure in result.figures}) <= MOST_ORDERED:
        return _Axis("ordered")
    return _Axis("bars", by_size=True)


def _plot(result: Result, figures: Sequence[Figure], axis: _Axis, room: Room) -> Plot:
    placed = _placed(result, figures, axis)
    series = _series(result, placed)
    placed = [one for one in placed if one.series in series]
    adds_up = len(series) > 1 and _adds_up(result, figures)
    labels = _labels(placed, axis, room, by_rows=len(series) > 1 and not adds_up)
    shown = sorted(
        (one for one in placed if one.label in labels), key=lambda one: (labels[one.label], series[one.series])
    )
    chart = Chart(
        kind=axis.kind,
        period=axis.period,
        unit=figures[0].value.unit,
        points=[_point(*one) for one in shown],
        series=list(filter(None, series)),
        stacked=adds_up,
        total=len(figures),
        note=_gaps(result, axis.period) if axis.period and result.table.is_built_in and not result.column else "",
    )
    return Plot(chart, lambda place: shown[place].figure.rows)


def _placed(result: Result, figures: Sequence[Figure], axis: _Axis) -> list[_Placed]:
    starts = _starts(result, axis.period) if axis.period else {}
    placed = []
    for figure in figures:
        label, series = figure.group or "", ""
        if figure.within is not None:
            label, series = figure.within, label.removeprefix(f"{figure.within}, ")
        if axis.is_second:
            label, series = series, label
        placed.append(_Placed(str(starts.get(label, label)), series, figure))
    return placed


def _starts(result: Result, unit: Unit) -> dict[str, date]:
    """The first day of each period, by its name. A share's group may have no rows to take it from."""
    periods = {around(day, unit) for day in result.rows.source.coded(WHEN).days if day}
    return {str(period): period.start for period in periods}


def _series(result: Result, placed: list[_Placed]) -> dict[str, int]:
    """Those with most rows, each with its place in the legend."""
    sizes = Counter[str]()
    for one in placed:
        sizes[one.series] += len(one.figure.rows)
    sides = [Condition.model_validate(side, from_attributes=True).label(result.table) for side in result.sides]
    names = sorted((name for name, _ in sizes.most_common(MOST_SERIES)), key=_in_order)
    return _places(sorted(names, key=lambda name: sides.index(name) if name in sides else 0))


def _labels(placed: list[_Placed], axis: _Axis, room: Room, *, by_rows: bool) -> dict[str, int]:
    """Those that fit, each with its place on the axis. Averages cannot be added up to say which group is largest."""
    sizes = defaultdict[str, float](float)
    for one in placed:
        sizes[one.label] += len(one.figure.rows) if by_rows else float(one.figure.value.number or 0)
    if axis.period:
        each = max(len({one.series for one in placed}) // 2, 1)
        return _places(sorted(sizes)[-room.points // each :])
    if axis.by_size:
        return _places(nlargest(room.bars, sizes, key=sizes.__getitem__))
    return _places((sorted(sizes, key=_in_order) if axis.is_second else list(sizes))[: room.points])


def _adds_up(result: Result, figures: Sequence[Figure]) -> bool:
    """Only then may the series be stacked. A row with two tags would be in a stack twice."""
    is_total = not result.sides and result.title.startswith((f"number of {result.table.noun}s", "sum of"))
    return is_total and len(result.behind(figures)) == sum(len(figure.rows) for figure in figures)


def _gaps(result: Result, unit: Unit) -> str:
    return gaps_in_words(unit, counts_per(unit, whole_of(result).days()), result.table.noun)


def _in_order(label: str) -> tuple[Any, ...]:
    if label in WEEKDAY_NAMES:
        return WEEKDAY_NAMES.index(label), label
    number = re.match(r"-?\d+(?:\.\d+)?", label.replace(",", ""))
    return float(number[0]) if number else float("inf"), label.casefold()


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}


def _point(label: str, series: str, figure: Figure, *, deciding: bool = False) -> Point:
    return Point(label=label, series=series, number=float(figure.value.number or 0), deciding=deciding)
