"""A view's figures and charts, beside the messages behind whichever was clicked."""

from decimal import Decimal
from functools import partial
from typing import NamedTuple
from zlib import crc32

import streamlit as st

from memory_core import Memory
from memory_core.ask.figures.computation import repeated_in
from memory_core.ask.figures.exploration import Exploration, View
from memory_core.language.wording import counted, shortened
from memory_core.reports.sheets import figure_lines, figure_sheet
from memory_core.tables.accounts import amounts_matter
from memory_core.tables.naming import unused_name
from memory_core.tables.operations import Result, shown, value_of
from memory_core.tables.rows import Rows
from memory_core.tools.results import figure_in_words
from memory_core.ui.explore import links
from memory_core.ui.shared import messages, plain, shell
from memory_core.ui.shared.charts import point_in_words, show_chart
from memory_core.ui.shared.paging import page_offset
from memory_core.ui.tables.account import show_account

CHART_HEIGHT = 340
MOST_STATED, MOST_LISTED, PAGE_SIZE = 4, 500, 8


class Clicked(NamedTuple):
    plot: int | None
    """None for the list of figures."""
    place: int


@st.fragment
def show_results(memory: Memory, view: View, found: Exploration) -> None:
    """A fragment, so that a click or a turn of the page computes nothing again."""
    # A click is a position, so it must not outlive the figures that it was made among.
    drawn = view.model_dump_json() + "".join(plot.chart.model_dump_json() for plot in found.plots)
    key = f"{shell.current_archive()} {crc32(drawn.encode())} {len(found.result.figures)}"
    if st.session_state.get("explored") != key:
        st.session_state.update(explored=key, clicked=None, behind_page=0)

    def click(plot: int | None, place: int | None) -> None:
        st.session_state.update(clicked=None if place is None else Clicked(plot, place), behind_page=0)

    left, right = st.columns([3, 2], gap="medium")
    with left:
        _show_statement(found)
        for number, plot in enumerate(found.plots):
            show_chart(plot.chart, f"plot {number} {key}", height=CHART_HEIGHT, on_click=partial(click, number))
        plain.text(f"Covers {found.result.coverage()}", "muted")
        if (repeated := repeated_in(found.result)) is not None:
            table, conditions = found.result.table, found.result.narrowing
            matter = amounts_matter(table, found.result.column)
            show_account(memory, table.name, "explored", repeated, conditions=conditions, with_amounts=matter)
        _show_sharing(view, found.result)
        if len(found.result.figures) > MOST_STATED:
            _show_figures(found.result, f"figures {key}", partial(click, None))
    with right, shell.shown_errors():
        _show_messages(memory, found, st.session_state["clicked"])


def _show_statement(found: Exploration) -> None:
    result = found.result
    if found.verdict:
        plain.text(found.verdict, "verdict")
    if not result.figures:
        plain.note("There is no value to give. Widen or remove a filter.")
    elif len(result.figures) <= MOST_STATED:
        is_alone = len(result.figures) == 1 and not result.is_grouped
        plain.text("\n".join(figure_in_words(result, one) for one in result.figures), "words" if is_alone else "large")


def _show_sharing(view: View, result: Result) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        sheet, icon = partial(figure_sheet, result), ":material/download:"
        st.download_button("Figures as CSV", sheet, "figures.csv", "text/csv", on_click="ignore", icon=icon)
        with st.popover("Link", icon=":material/link:", key="link"), st.container(width=420):
            st.caption("Whoever can reach this dashboard gets this view, computed from the archive as it is then.")
            st.code(links.address(view), language=None, wrap_lines=True)


def _show_figures(result: Result, key: str, click: partial[None]) -> None:
    headings, *lines = figure_lines(result, MOST_LISTED)
    columns: dict[str, list[object]] = {}
    for heading, cells in zip(headings, zip(*lines, strict=True), strict=True):
        if any(cell is not None for cell in cells) and list(cells) not in columns.values():
            columns[unused_name(str(heading), columns)] = [float(c) if isinstance(c, Decimal) else c for c in cells]
    st.dataframe(
        columns,
        hide_index=True,
        placeholder="",
        key=key,
        on_select=lambda: click(next(iter(st.session_state[key].selection.rows), None)),
        selection_mode="single-row",
    )
    if len(result.figures) > MOST_LISTED:
        st.caption(f"The first {MOST_LISTED} of {len(result.figures):,} figures. The CSV has them all.")


def _show_messages(memory: Memory, found: Exploration, clicked: Clicked | None) -> None:
    result, (name, rows) = found.result, _behind(found, clicked)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        count = counted(len(rows), result.table.noun)
        st.html(plain.block(f"{shortened(name, 120)}: {count}" if name else count, "strong"), width="stretch")
        sheet, icon = partial(memory.answers.chosen_rows_csv, result, rows), ":material/download:"
        st.download_button("CSV", sheet, "rows.csv", "text/csv", on_click="ignore", icon=icon, disabled=not rows)
    if found.plots and not clicked:
        st.caption("Click a bar to see its messages.")
    cards = st.container(gap="xsmall")
    start = page_offset(len(rows), PAGE_SIZE, f"{result.table.noun.capitalize()}s", "behind_page")
    page = rows[start : start + PAGE_SIZE]
    for place, (row, item) in enumerate(zip(page, memory.answers.messages_behind(result, page), strict=True)):
        if item:
            value = value_of(row, result.column) if result.column else None
            measured = plain.block(f"{result.column}: {shortened(shown(value), 80)}", "muted strong") if value else ""
            with cards.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
                st.html(messages.card(item, mark_quote=True) + measured)
                if st.button("Open", key=f"behind_{place}", type="tertiary"):
                    messages.open_message(memory, item.id, item.quote)


def _behind(found: Exploration, clicked: Clicked | None) -> tuple[str, Rows]:
    result = found.result
    if clicked is None:
        if result.sides:
            return "", result.rows[result.rows.among(result.behind(result.figures).places)]
        return "", result.ranked_rows if result.among or not result.is_grouped else result.rows
    if clicked.plot is None:
        figure = result.figures[clicked.place]
        return figure.group or "", figure.rows
    plot = found.plots[clicked.plot]
    return point_in_words(plot.chart, plot.chart.points[clicked.place]), plot.rows_behind(clicked.place)
