"""Each day's cost or tokens, as stacked bars."""

import html
from collections.abc import Sequence
from datetime import timedelta
from itertools import cycle

import plotly.graph_objects as go

from memory_core.language.wording import shortened
from memory_core.spending.ledger import Entry
from memory_core.spending.report import Grouping, totals
from memory_core.ui.shared.charts import SERIES

LEAST_DAYS = 7
BAR_MILLISECONDS = 0.8 * 24 * 3600 * 1000  # Plotly would draw a lone day as a hairline.


def draw(entries: Sequence[Entry], split: Grouping, *, in_dollars: bool) -> go.Figure:
    figure = go.Figure()
    parts = totals(entries, [split, "day"])
    for name, colour in zip(dict.fromkeys(name for name, _ in parts), cycle(SERIES)):
        days = {day: total for (part, day), total in parts.items() if part == name}
        if in_dollars:  # A bar of no height would say that the calls were free.
            days = {day: total for day, total in days.items() if total.cost.priced_usd or total.cost.usd == 0}
        figure.add_bar(
            name=html.escape(shortened(name, 48), quote=False),  # Plotly renders HTML in labels.
            x=list(days),
            y=[float(total.cost.priced_usd) if in_dollars else total.tokens for total in days.values()],
            hovertext=[f"{total.tokens:,} tokens, {total.cost_in_words()}" for total in days.values()],
            hovertemplate="%{hovertext}",
            marker_color=colour,
            width=BAR_MILLISECONDS,
        )
    if in_dollars:
        _mark_unpriced(figure, entries)
    last = entries[-1].day
    first = min(entries[0].day, last - timedelta(LEAST_DAYS - 1))
    figure.update_layout(
        barmode="stack",
        height=300,
        hovermode="x unified",
        hoverlabel={"namelength": -1},
        showlegend=True,
        margin={"l": 0, "r": 0, "t": 10, "b": 0},
        legend={"orientation": "h", "traceorder": "normal", "y": -0.15},
        xaxis={"type": "date", "tickformat": "%-d %b", "range": [f"{first - timedelta(1)} 12:00", f"{last} 12:00"]},
        yaxis={
            "tickprefix": "$" if in_dollars else "",
            "rangemode": "tozero",
            "exponentformat": "none" if in_dollars else "SI",
        },
    )
    return figure


def _mark_unpriced(figure: go.Figure, entries: Sequence[Entry]) -> None:
    days = {day: total for (day,), total in totals(entries, ["day"]).items() if total.cost.usd is None}
    figure.add_scatter(
        name="Plus calls unpriced or of unknown cost",
        x=list(days),
        y=[float(total.cost.priced_usd) for total in days.values()],
        hovertext=[f"{total.cost.unpriced_calls + total.cost.unknown_calls:,}" for total in days.values()],
        hovertemplate="%{hovertext}",
        mode="markers",
        marker={"symbol": "triangle-up", "size": 12, "color": "#dc2626"},
        cliponaxis=False,
    )
