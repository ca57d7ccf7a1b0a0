"""One cell beside its source, and the forms that edit cells and columns."""

import streamlit as st
from PIL import Image

from memory_core import Memory
from memory_core.language.wording import counted
from memory_core.pictures import highlighted
from memory_core.reports.wording import byline
from memory_core.tables.records import Box
from memory_core.tables.table import Cell, Column, Row, Table
from memory_core.ui.shared import access, messages, plain, shell


def show_cell(memory: Memory, table: Table, row: Row, column: Column) -> None:
    cell = row.cells.get(column.name)
    value = row.value(column.name)
    st.html(plain.block(column.name, "muted") + plain.block(value.written if value else "Empty", "large strong"))
    if cell and cell.doubt:
        plain.note(cell.doubt, "warning")
    if cell and cell.corrected:
        plain.note(
            f"You corrected this. It was read as {cell.original.written}" if cell.original else "You added this."
        )
    if not access.is_read_only():
        _correction_form(memory, table, row, column)
    # Where nothing was read, the user still needs the record's source to fill the cell from.
    neighbour = next(iter(row.cells.values()), Cell(None, row.message_ids[0]))
    show_source(memory, cell or Cell(None, neighbour.message_id, neighbour.image_hash))
    if len(row.message_ids) > 1:
        st.caption(f"This record was seen in {counted(len(row.message_ids), 'message')}, and counts once.")
    if not access.is_read_only() and st.button("Leave this row out", icon=":material/remove:", type="tertiary"):
        with shell.shown_errors():
            memory.editor.leave_out(table.name, row.key)
            st.rerun()


def show_source(memory: Memory, cell: Cell) -> None:
    for message in memory.context(cell.message_id, reach=0):
        marked = [cell.span] if cell.span and not cell.image_hash else []
        st.html(plain.block(byline(message), "muted") + plain.block(message.text, highlights=marked))
        if cell.image_hash:
            with shell.shown_errors():
                shown = memory.browser.page_with_box(cell.image_hash, cell.box)
                _show_image(shown.picture, shown.box)
        if st.button("Open in context", icon=":material/forum:", type="tertiary"):
            messages.open_message(memory, message.id)


def _show_image(picture: Image.Image, box: Box | None) -> None:
    if box is None:
        st.image(picture)
        return
    marked = highlighted(picture, box)
    # A receipt or a scrolling screenshot is far taller than the page, so the box's surroundings come first.
    height = max(marked.width * 2 // 3, 2 * (box[3] - box[1]))
    top = max(min((box[1] + box[3] - height) // 2, marked.height - height), 0)
    st.image(marked.crop((0, top, marked.width, min(top + height, marked.height))))
    if height < marked.height:
        st.expander("Whole image").image(marked)


def _correction_form(memory: Memory, table: Table, row: Row, column: Column) -> None:
    cell, value = row.cells.get(column.name), row.value(column.name)
    place, current = (table.name, row.key, column.name), value.written if value else ""
    unit = (value and value.unit) or ""
    has_unit = column.type == "money" or (column.type == "number" and any(column.units))
    with st.form(f"correct {place} {current} {unit}", border=False), shell.shown_errors():
        written = st.text_input("Correct value", current)
        chosen = st.text_input("Currency" if column.type == "money" else "Unit", unit) if has_unit else unit
        with st.container(horizontal=True, gap="xsmall"):
            saved = st.form_submit_button("Save", type="primary")
            emptied = st.form_submit_button("Empty the cell", disabled=value is None)
            undone = st.form_submit_button("Undo", disabled=not (cell and cell.corrected))
        if saved and chosen.strip() not in (unit, ""):
            memory.editor.correct(*place, written if written != current else chosen, unit=chosen)
            st.rerun()
        if saved or emptied:
            memory.editor.correct(*place, written if saved else None)
            st.rerun()
        if undone:
            memory.editor.undo(*place)
            st.rerun()


def show_column_forms(memory: Memory, table: Table) -> None:
    names = [column.name for column in table.columns]
    with st.form(f"rename {table.name}", border=False, width=480), shell.shown_errors():
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            column, name = st.selectbox("Rename", names), st.text_input("to")
            submitted = st.form_submit_button("Rename")
        if submitted:
            memory.editor.rename(table.name, column, name)
            st.rerun()
    with st.form(f"merge {table.name}", border=False, width=480), shell.shown_errors():
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            column, into = st.selectbox("Merge", names), st.selectbox("into", names)
            submitted = st.form_submit_button("Merge")
        if submitted:
            memory.editor.merge(table.name, column, into)
            st.rerun()
    for change_id, summary in memory.editor.column_changes(table.name).items():
        with st.container(horizontal=True, vertical_alignment="center", width=480):
            plain.text(summary, "muted")
            st.button("Undo", f"change {change_id}", on_click=memory.editor.undo_column_change, args=(change_id,))
