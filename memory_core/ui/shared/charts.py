"""The chart of a computed result, and the colours of every chart."""

import html
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from memory_core.ask.trace import Chart, Point
from memory_core.language.wording import counted, shortened
from memory_core.reports.axis import place_in_words, places
from memory_core.reports.figures import amount
from memory_core.ui.shared import plain

# Each shows on both the light theme and the dark.
TEAL, BLUE, AMBER, VIOLET, GREY = "#14a394", "#3b82f6", "#d97706", "#8b5cf6", "#8a949b"
SERIES = (TEAL, BLUE, AMBER, VIOLET, "#db2777", "#65a30d", "#0891b2", "#dc2626", GREY)
LABEL_CHARACTERS = 36
MOST_NAMED_PERIODS = 12
"""With more, the axis is a calendar, which chooses its own ticks."""
MOST_SIDE_BY_SIDE = 80
"""More columns than this are too thin to compare, and become lines."""
_PERIODS = {"day": 86_400_000, "week": 7 * 86_400_000, "month": "M1", "quarter": "M3", "year": "M12"}


def show_chart(
    chart: Chart, key: str, *, height: int = 240, on_click: Callable[[int | None], None] | None = None
) -> None:
    """`on_click` is given the place of the point in the chart, or None when it is let go."""

    def clicked() -> None:
        points = st.session_state[key].selection.points
        assert on_click
        on_click(points[-1]["customdata"][0] if points else None)

    st.plotly_chart(
        draw_chart(chart, height),
        config={"displayModeBar": False},
        key=key,
        on_select=clicked if on_click else "ignore",
        selection_mode="points",
    )
    cut = f"The chart shows {len(chart.points):,} of {counted(chart.total, 'value')}. " * (
        chart.total > len(chart.points)
    )
    if cut or chart.note:
        plain.text(cut + chart.note, "muted")


def point_in_words(chart: Chart, point: Point) -> str:
    return ", ".join(filter(None, [place_in_words(chart, point.label), point.series]))


def draw_chart(chart: Chart, height: int = 240) -> go.Figure:
    """Plotly renders HTML in labels, so whatever came from the archive is escaped."""
    # Bars are placed by number, since two rows may have the same label.
    is_one_each = chart.kind in ("bars", "line") and not chart.series
    labels = [point.label for point in chart.points] if is_one_each else places(chart)
    is_dated = chart.kind == "line" or (
        chart.kind == "columns" and (not chart.period or len(labels) > MOST_NAMED_PERIODS)
    )
    positions = labels if is_dated else list(map(str, range(len(labels))))
    by_label = dict(zip(labels, positions, strict=True))
    at = positions if is_one_each else [by_label[point.label] for point in chart.points]
    figure = go.Figure([_trace(chart, name, at, positions, is_dated=is_dated) for name in chart.series or [""]])
    names = _calendar(chart) if is_dated else _named_places(chart, labels, positions)
    numbers = _numbers(chart)
    if chart.kind == "bars":
        thickness = 22 if chart.stacked else max(22, 8 + 9 * len(chart.series))
        height = 70 + 30 * bool(chart.series) + thickness * len(labels)
        axes = {"xaxis": numbers, "yaxis": names | {"autorange": "reversed", "showgrid": False}}
    else:
        axes = {"xaxis": names, "yaxis": numbers}
    figure.update_layout(
        height=height,
        margin={"l": 0, "r": 0, "t": 36 if chart.title else 10, "b": 0},
        title={"text": _text(chart.title, 80), "font_size": 14},
        barmode="relative" if chart.stacked else "group",
        showlegend=bool(chart.series),
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
        hovermode="closest",
        minreducedheight=20,  # By default, a chart this low is left no margins for its labels.
        **axes,
    )
    return figure.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True)


def _trace(chart: Chart, series: str, at: list[str], positions: list[str], *, is_dated: bool) -> Any:
    own = [place for place, point in enumerate(chart.points) if point.series == series or not chart.series]
    colour = SERIES[chart.series.index(series) % len(SERIES)] if chart.series else TEAL
    is_crowded = len(chart.series) > 1 and not chart.stacked and len(chart.series) * len(positions) > MOST_SIDE_BY_SIDE
    is_line = chart.kind == "line" or (is_crowded and chart.kind != "bars")
    slots: list[tuple[str, int | None]] = [(at[place], place) for place in own]
    if is_line and chart.series:  # A line breaks where there is no figure.
        filled = dict(slots)
        slots = [(position, filled.get(position)) for position in positions]
    points = [None if place is None else chart.points[place] for _, place in slots]
    names, numbers = [position for position, _ in slots], [point and point.number for point in points]
    shared: dict[str, Any] = {
        "name": _text(series),
        "customdata": [[place] for _, place in slots],
        "hovertext": [point and _hover(chart, point) for point in points],
        "hoverinfo": "text",
        "marker_color": colour if chart.series else [AMBER if point and point.deciding else colour for point in points],
    }
    if is_line:
        size = 5 if chart.series else 8
        return go.Scatter(x=names, y=numbers, mode="lines+markers", line_color=colour, marker_size=size, **shared)
    if chart.kind == "bars":
        return go.Bar(x=numbers, y=names, orientation="h", **shared)
    if is_dated and chart.period:  # Or a column would be as wide as the smallest gap between two.
        shared |= {"xperiod": _PERIODS.get(chart.period), "xperiod0": positions[0], "xperiodalignment": "middle"}
    return go.Bar(x=names, y=numbers, **shared)


def _named_places(chart: Chart, labels: list[str], positions: list[str]) -> dict[str, Any]:
    names = [_text(place_in_words(chart, label).removeprefix("Week of " * bool(chart.period))) for label in labels]
    axis = {"type": "category", "categoryarray": positions, "tickvals": positions, "ticktext": names}
    # One or two columns would otherwise fill the whole width.
    spare = max(4 - len(labels), 0) / 2
    return axis if chart.kind == "bars" else axis | {"range": [-0.5 - spare, len(labels) - 0.5 + spare]}


def _calendar(chart: Chart) -> dict[str, Any]:
    """Left to itself, Plotly divides one moment into thousandths of a second."""
    times = sorted(datetime.fromisoformat(point.label).replace(tzinfo=None) for point in chart.points)
    if times[-1] - times[0] >= timedelta(days=4):
        return {"type": "date"}
    midnight, day = datetime.combine(times[0], datetime.min.time()), timedelta(days=1)
    days = {"dtick": _PERIODS["day"], "tickformat": "%e %b %Y"}
    return {"type": "date", "range": [midnight - day / 2, times[-1] + day], **days}


def _numbers(chart: Chart) -> dict[str, Any]:
    axis: dict[str, Any] = {"ticksuffix": "%"} if chart.unit == "%" else {"title_text": _text(chart.unit or "")}
    is_few = all(point.number.is_integer() and abs(point.number) <= 4 for point in chart.points)
    return axis | {"dtick": 1} if is_few and not chart.stacked else axis


def _hover(chart: Chart, point: Point) -> str:
    return f"{_text(point_in_words(chart, point), 120)}: {_text(amount(point.number, chart))}"


def _text(words: str, length: int = LABEL_CHARACTERS) -> str:
    return html.escape(shortened(words, length), quote=False)
