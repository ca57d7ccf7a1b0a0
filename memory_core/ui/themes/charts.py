"""The themes as bars, as a grid over time, and as a map. Plotly reads text as HTML, so an archive's is escaped."""

import html
import textwrap
from collections.abc import Callable, Sequence
from typing import Any
from zlib import crc32

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.colors import qualitative

from memory_core.areas.labels import MapPoint
from memory_core.labels.scans import NONE
from memory_core.labels.trends import Themes
from memory_core.language.wording import shortened
from memory_core.ui.shared.charts import AMBER, GREY, TEAL

FAINT_TEAL, ROW_HEIGHT = "rgba(20, 163, 148, 0.45)", 27
_ARROWS = {"rising": " ▲ rising", "falling": " ▼ falling", None: ""}
_DATES = {"day": "%e %b", "week": "%e %b", "month": "%b %Y", "year": "%Y"}


def title_of(name: str) -> str:
    return "Fits none" if name == NONE else name


def show_ranking(found: Themes, picked: str, pick: Callable[[str], None]) -> None:
    names = [theme.name for theme in found.themes]
    bars = go.Bar(
        x=[theme.count for theme in found.themes],
        y=list(range(len(names))),
        orientation="h",
        text=[f"{theme.count:,} · {theme.share:.0%}{_ARROWS[theme.trend]}" for theme in found.themes],
        textposition="outside",
        textfont_color=[AMBER if theme.trend == "rising" else GREY for theme in found.themes],
        cliponaxis=False,
        hovertext=[f"{_text(theme.name)}: {theme.count:,}" for theme in found.themes],
        hoverinfo="text",
        customdata=[[place] for place in range(len(names))],
        marker_color=[TEAL if name == picked else FAINT_TEAL for name in names],
        unselected_marker_opacity=1,
    )
    longest = max((theme.count for theme in found.themes), default=1)
    figure = go.Figure(bars).update_xaxes(visible=False, range=[0, 1.35 * longest])
    _show(_by_theme(figure, names), "ranking", names, lambda point: pick(names[point[0]]))


def show_course(found: Themes, picked: str, pick: Callable[[str], None]) -> None:
    """A dot for each theme and period, as large as its count. Thirty lines could not be told apart."""
    names = [theme.name for theme in found.themes]
    counts = np.array([theme.over_time for theme in found.themes]).reshape(len(names), -1)
    rows, periods = np.nonzero(counts)
    days = [found.periods[at] for at in periods]
    colours = [AMBER if one.trend == "rising" else TEAL if one.name == picked else FAINT_TEAL for one in found.themes]
    dots = go.Scatter(
        x=days,
        y=rows,
        mode="markers",
        marker_size=4 + (ROW_HEIGHT - 5) * np.sqrt(counts[rows, periods] / max(counts.max(initial=0), 1)),
        marker_color=[colours[row] for row in rows],
        marker_opacity=1,
        hovertext=[
            f"{_text(names[row])}, {found.period} from {day:%d %b %Y}: {count:,}"
            for row, day, count in zip(rows, days, counts[rows, periods], strict=True)
        ],
        hoverinfo="text",
        customdata=[[int(row)] for row in rows],
        unselected_marker_opacity=1,
    )
    figure = go.Figure(dots).update_xaxes(tickformat=_DATES[found.period], side="top")
    _show(_by_theme(figure, names), "course", names, lambda point: pick(names[point[0]]))


def show_map(points: Sequence[MapPoint], found: Themes) -> int | None:
    """Returns the message of a point that was just clicked."""
    figure, colours = go.Figure(), qualitative.Dark24
    for number, name in [(0, NONE), *enumerate(theme.name for theme in found.themes)]:
        if own := [point for point in points if point.theme == name]:
            xs, ys = [point.x for point in own], [point.y for point in own]
            colour = GREY if name == NONE else colours[number % len(colours)].replace("#222A2A", TEAL)
            figure.add_scatter(
                x=xs,
                y=ys,
                mode="markers",
                marker={"color": colour, "size": 7, "opacity": 0.3 if name == NONE else 0.75},
                hovertext=[f"<b>{_text(title_of(name))}</b><br>{_wrapped(point.text)}" for point in own],
                hoverinfo="text",
                customdata=[[point.message_id] for point in own],
                unselected_marker_opacity=0.75,
            )
            if name != NONE:
                figure.add_annotation(
                    x=np.median(xs), y=np.median(ys), text=f"<b>{_text(name, 26)}</b>", showarrow=False
                )
    figure.update_xaxes(visible=False).update_yaxes(visible=False).update_layout(height=560)
    _show(figure, "map", [], lambda point: st.session_state.update({"opened point": point[0]}))
    opened: int | None = st.session_state.pop("opened point", None)
    return opened


def _by_theme(figure: go.Figure, names: list[str]) -> go.Figure:
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(_text, names))}
    figure.update_yaxes(range=[len(names) - 0.4, -0.6], zeroline=False, showgrid=False, ticksuffix=" ", **ticks)
    return figure.update_layout(height=50 + ROW_HEIGHT * len(names))


def _show(figure: go.Figure, kind: str, names: list[str], on_click: Callable[[list[Any]], object]) -> None:
    key = f"themes {kind} {crc32(repr(names).encode())}"

    def clicked() -> None:
        for point in st.session_state[key].selection.points[-1:]:
            on_click(point["customdata"])

    figure.update_layout(margin={"l": 0, "r": 0, "t": 10, "b": 0}, showlegend=False, hovermode="closest")
    figure.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True)
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key, on_select=clicked, selection_mode="points")


def _text(words: str, length: int = 40) -> str:
    return html.escape(shortened(words, length), quote=False)


def _wrapped(text: str) -> str:
    return "<br>".join(_text(line, 60) for line in textwrap.wrap(shortened(text, 200), 50))
