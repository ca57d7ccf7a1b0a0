"""The charts that go with a result."""

from dataclasses import replace

from memory_core.ask.figures.group_charts import group_plots
from memory_core.ask.figures.plots import IN_AN_ANSWER, Plot, Room, counts_per, gaps_in_words
from memory_core.ask.trace import Chart, Point
from memory_core.language.dates.period import Unit, around
from memory_core.tables.operations import Condition, Figure, Result, column_of, whole_of
from memory_core.tables.operations.conditions import passing
from memory_core.tables.operations.grouping import dividing_day
from memory_core.tables.operations.result import Cells
from memory_core.tables.operations.units import CellsOfColumn
from memory_core.tables.rows import Rows
from memory_core.tables.table import MEASURES, WHEN
from memory_core.tools.results import row_in_words

MOST_WEEKS = 110
FEWEST_CHARTED = 5


def charts_of(result: Result) -> list[Chart]:
    """For an answer, which states a lone figure in words."""
    if result.table.is_built_in and _is_a_turning_point(result):
        return [plot.chart for plot in over_time(result)]
    return [plot.chart for plot in plots_of(result, IN_AN_ANSWER) if len(plot.chart.points) > 1]


def plots_of(result: Result, room: Room) -> list[Plot]:
    if result.table.is_built_in and not (result.is_grouped or result.among):
        return [] if result.column else over_time(result, room)
    plots = group_plots(result, room) if result.is_grouped else _of_cells(result, room)
    if len(plots) < 2:
        return plots
    titles = (f"In {plot.chart.unit or 'an unknown currency or unit'}" for plot in plots)
    return [replace(p, chart=p.chart.model_copy(update={"title": t})) for p, t in zip(plots, titles, strict=True)]


def _is_a_turning_point(result: Result) -> bool:
    """Whether messages rose after some day shows better week by week than in two bars."""
    return bool(dividing_day(result.group_by or "")) and not (result.column or result.among or result.sides)


def over_time(result: Result, room: Room = IN_AN_ANSWER) -> list[Plot]:
    """A count or a share of messages, by week or, over years, by month."""
    whole = whole_of(result)
    days = whole.days()
    if not days or len(result.rows) < (1 if result.group_by else FEWEST_CHARTED):
        return []
    unit: Unit = "week" if (max(days) - min(days)).days <= 7 * MOST_WEEKS else "month"
    passed, volume = counts_per(unit, result.rows.days()), counts_per(unit, days)
    is_share = any(figure.out_of for figure in result.figures) and len(whole) > len(result.rows)
    starts, noun = sorted(volume)[-room.points :], result.table.noun
    numbers = [round(100 * passed[start] / volume[start], 1) if is_share else passed[start] for start in starts]
    chart = Chart(
        kind="columns",
        period=unit,
        title=f"Share of {noun}s by {unit}" if is_share else f"{noun.capitalize()}s by {unit}",
        unit="%" if is_share else None,
        points=[Point(label=str(start), number=n, deciding=False) for start, n in zip(starts, numbers, strict=True)],
        total=len(volume),
        note=gaps_in_words(unit, volume, noun),
    )

    def rows_behind(place: int) -> Rows:
        within = Condition(column=WHEN, value=f"{starts[place]}..{around(starts[place], unit).end}")
        return result.rows[passing(result.table, result.rows, within)]

    return [Plot(chart, rows_behind)] if len(starts) > 1 else []


def _of_cells(result: Result, room: Room) -> list[Plot]:
    """Each row's own value. There is one chart for each unit, since one axis would compare the units."""
    if not result.column or column_of(result.table, result.column).type not in MEASURES:
        return []
    is_ranking = bool(result.among) and not result.title.startswith(("latest", "earliest"))
    as_line = not is_ranking and not result.title.startswith("sum")
    column, figures = CellsOfColumn(result.rows, result.column), result.among or result.figures
    cells = figures if isinstance(figures, Cells) and not as_line else column.of(result.rows)
    parts = column.by_unit(cells[cells.rows.have(WHEN)] if as_line else cells)
    if as_line:
        return [_plot(result, part[-room.points :], len(part), as_line=True) for part in parts]
    ordered = parts if is_ranking else map(column.by_size, parts)
    return [_plot(result, part[: room.bars], len(part), as_line=False) for part in ordered]


def _plot(result: Result, shown: Cells, total: int, *, as_line: bool) -> Plot:
    points = [_point(result, figure, as_line) for figure in shown]
    chart = Chart(kind="line" if as_line else "bars", unit=shown[0].value.unit, points=points, total=total)
    return Plot(chart, lambda place: shown[place].rows)


def _point(result: Result, figure: Figure, dated: bool) -> Point:
    row, picked = figure.rows[0], result.figures
    return Point(
        label=str(row.time) if dated else row_in_words(result, row, brief=True) or row.file,
        number=float(figure.value.number or 0),
        deciding=bool(result.among) and isinstance(picked, Cells) and figure.rows.places[0] in picked.rows.places,
    )
