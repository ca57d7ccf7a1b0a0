"""What a computed answer rests on: its coverage, a chart and its rows."""

from collections import Counter
from functools import partial

import streamlit as st

from memory_core import Memory, Trace
from memory_core.ask.trace import Computation
from memory_core.ui.ask.place import open_question
from memory_core.ui.shared import messages, plain
from memory_core.ui.shared.charts import show_chart
from memory_core.ui.tables.account import show_account


def show_computations(memory: Memory, trace: Trace) -> None:
    for number, computation in enumerate(trace.computations):
        key = f"computed_{trace.id}_{number}"
        if not trace.query:  # A model's answer need not have said this.
            st.html(plain.block(computation.title, "strong") + plain.block(f"Covers {computation.coverage}", "muted"))
        for place, chart in enumerate(computation.charts):
            show_chart(chart, f"{key}_{place}")
        if table := computation.table or (trace.query and trace.query.table):
            filters = trace.query.filters if trace.query else ()
            again, matter = partial(_compute_again, memory, trace), computation.amounts_matter
            show_account(memory, table, key, computation.repeated, again, filters, with_amounts=matter)
        if computation.rows:
            _show_rows(memory, computation, key)


def _compute_again(memory: Memory, trace: Trace) -> None:
    """A saved answer never changes, so the new figure is saved as another."""
    if trace.query:
        open_question(memory.answers.revise(trace, trace.query).id)
    else:
        st.toast("The table has changed. Ask again for the new figure.")


def _show_rows(memory: Memory, computation: Computation, key: str) -> None:
    names = [*computation.columns, "when", "doubt"]
    repeats = Counter[str]()
    headers = []
    for name in names:  # A table may have a column of its own called "when".
        headers.append(name + " " * repeats[name])
        repeats[name] += 1
    lines = [[*row.cells, row.day, "; ".join(row.doubts) or None] for row in computation.rows]
    columns = dict(zip(headers, map(list, zip(*lines, strict=True)), strict=True))

    def remember_choice() -> None:
        st.session_state["opened_row"] = key, st.session_state[key].selection.rows

    st.dataframe(
        {name: cells for name, cells in columns.items() if any(cells)},
        hide_index=True,
        placeholder="",
        key=key,
        on_select=remember_choice,
        selection_mode="single-row",
    )
    st.caption(f"{computation.cut()} Select a row to open its source.".strip())
    if st.session_state.get("opened_row", ("",))[0] == key:
        for place in st.session_state.pop("opened_row")[1]:
            messages.open_message(memory, computation.rows[place].message_id, computation.rows[place].quote)
