"""The Tables page."""

import streamlit as st

from memory_core import Memory
from memory_core.language.wording import counted
from memory_core.tables.export import as_csv
from memory_core.tables.table import Table
from memory_core.ui.shared import access, plain, shell
from memory_core.ui.shared.progress import show_progress
from memory_core.ui.tables.account import show_account
from memory_core.ui.tables.cell import show_cell, show_column_forms
from memory_core.ui.tables.chart import show_chart
from memory_core.ui.tables.grid import PAGE_ROWS, filtered_rows, show_page, sorted_rows
from memory_core.ui.tables.review import is_reviewing, offer_review, show_review

LISTED_RECORDS = 50
MOST_PILLS = 12


def choose(names: list[str]) -> str:
    if len(names) > MOST_PILLS:
        return st.selectbox("Table", names, label_visibility="collapsed", width=360, key="table in list")
    key = f"table of {names[0]}"
    return st.pills(
        "Table", names, default=names[0], required=True, format_func=plain.label, label_visibility="collapsed", key=key
    )


def show_table(memory: Memory, table: Table) -> None:
    if is_reviewing(table.name):
        show_review(memory, table.name)
        return
    plain.text(table.description, "muted")
    left, right = st.columns([2, 1], gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            rows = sorted_rows(table, filtered_rows(table))
            if not access.is_read_only():
                with st.popover("Columns", icon=":material/view_column:"):
                    show_column_forms(memory, table)
            st.download_button(
                "CSV",
                lambda: as_csv(table, rows),
                "table.csv",
                "text/csv",
                icon=":material/download:",
                on_click="ignore",
            )
            offer_review(memory, table.name)
        if not rows:
            st.info("No row passes these filters." if table.rows else "You have left out every row.")
            show_account(memory, table.name, table.name)
            return
        selected = show_page(table, rows)
        sorting = "Click a heading to sort" + (" this page, or use Sort for all" if len(rows) > PAGE_ROWS else "")
        st.caption(f"{len(rows):,} of {counted(len(table.rows), 'row')}. {sorting}.")
        show_chart(table, rows)
        show_account(memory, table.name, table.name)
    with right, st.container(border=True):
        if selected:
            show_cell(memory, table, *selected)
        else:
            st.markdown(
                f"**Select a cell** to see where it was read{'' if access.is_read_only() else ', or to correct it'}."
            )
            st.caption("Amber cells are in doubt, and green ones are your corrections. An empty cell is never zero.")


def show_unplaced(memory: Memory) -> None:
    if records := memory.editor.unplaced():
        with st.expander(f"{counted(len(records), 'record')} in no table yet"):
            st.caption("A record gets a table when a second one like it arrives. Search finds it meanwhile.")
            for cells in records[:LISTED_RECORDS]:
                plain.text(" · ".join(f"{name}: {cell.value.written}" for name, cell in cells.items() if cell.value))


with shell.page("Tables") as memory:
    st.title("Tables", anchor=False)
    with st.container():
        show_progress(memory)
    if tables := {table.name: table for table in memory.tables()}:
        show_table(memory, tables[choose(list(tables))])
    else:
        st.markdown(
            "Receipts, order screenshots and messages with labelled values become tables here, by themselves. "
            "Two records of one kind make the first, such as:"
        )
        st.code("Hive: 3, Weight: 41.5 kg\nHive: 4, Weight: 38 kg", language=None, width=360)
        shell.link("Import", "Import chats or screenshots")
    show_unplaced(memory)
