"""Finding the themes, going coarser or finer, and renaming, merging and splitting them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory_core import Filters, Memory, Scan
from memory_core.ingest.naming_task import NamingTask
from memory_core.labels.scans import LONGEST_LABEL, NONE, Per, tidy
from memory_core.labels.themes import MOST_THEMES
from memory_core.labels.trends import Themes
from memory_core.ui.shared import labelled, model_task, shell
from memory_core.ui.themes.charts import title_of

REPLACES = "Groups again, within the filters. That replaces these themes and your changes to them, and can be undone."
STEP = 1.6
"""How many times more themes one click on Finer asks for."""


def show_start(memory: Memory, filters: Filters, *, may_change: bool) -> None:
    st.markdown("Group this archive by meaning, to see what it is about. It takes under a minute, and nothing is sent.")
    if not may_change:
        st.caption("No themes have been found in this archive yet.")
        return
    per = _choose_rows(memory.themes.usual_row())
    if st.button("Find the themes", type="primary", icon=":material/category:"):
        _find(memory, per, None, filters)


def show_controls(
    memory: Memory, scan: Scan, found: Themes, filters: Filters, bar: DeltaGenerator, *, may_change: bool
) -> None:
    asked: tuple[Per, int | None] | None = None
    with bar:
        if may_change:
            size = max(found.asked_for or len(found.themes), 2)
            if st.button("Coarser", icon=":material/zoom_out:", disabled=size <= 2, help=REPLACES):
                asked = scan.per, max(min(round(size / STEP), len(found.themes) - 1), 2)
            if st.button("Finer", icon=":material/zoom_in:", disabled=size >= MOST_THEMES, help=REPLACES):
                asked = scan.per, min(round(size * STEP), MOST_THEMES)
            with st.popover("Find again", icon=":material/refresh:"):
                per = _choose_rows(scan.per)
                st.caption(REPLACES)
                asked = (per, None) if st.button("Find the themes", type="primary") else asked
            with st.popover("Name with a model", icon=":material/smart_toy:"), shell.shown_errors():
                st.caption("One call, which sends a few typical messages of each theme.")
                names = tuple(theme.name for theme in found.themes)
                if model_task.offer(memory, lambda _: NamingTask(), names, "naming"):
                    st.rerun()
        rows = partial(memory.labels.csv, scan.name)
        st.download_button("CSV", rows, "themes.csv", "text/csv", icon=":material/download:", on_click="ignore")
        if may_change:
            labelled.offer_to_undo(memory, scan.name)
    with st.container():
        model_task.show_outcome(memory, NamingTask.purpose)
        if asked:
            _find(memory, *asked, filters)


def show_changes(memory: Memory, scan: Scan, theme: str, every: Sequence[str], pick: Callable[[str], None]) -> None:
    key = f"{theme} of {shell.current_archive()}"

    def rename() -> None:
        memory.labels.rename(scan.name, theme, st.session_state[f"new name {key}"])
        pick(tidy(st.session_state[f"new name {key}"]))

    def merge() -> None:
        memory.labels.merge(scan.name, theme, into := st.session_state[f"merge into {key}"] or "")
        pick(into)

    with st.container(horizontal=True, gap="xsmall"):
        if theme != NONE:
            with st.popover("Rename", icon=":material/edit:", key=f"renaming {key}"), st.form("rename", border=False):
                st.text_input("New name", theme, LONGEST_LABEL, key=f"new name {key}", width=300)
                st.form_submit_button("Rename", type="primary", on_click=labelled.change, args=[rename])
            with st.popover("Merge", icon=":material/merge:", key=f"merging {key}"), st.form("merge", border=False):
                others = [other for other in every if other != theme]
                st.selectbox(
                    "Merge into", others, None, title_of, f"merge into {key}", placeholder="Choose one", width=300
                )
                st.form_submit_button("Merge", type="primary", on_click=labelled.change, args=[merge])
        is_split = st.button("Split", f"split {key}", icon=":material/call_split:")
    if is_split:
        with shell.shown_errors():
            with st.spinner("Grouping"):
                memory.themes.split(theme)
            st.rerun()


def _choose_rows(usual: Per) -> Per:
    rows: tuple[Per, ...] = get_args(Per)
    return st.radio("Group each", rows, rows.index(usual), horizontal=True)


def _find(memory: Memory, per: Per, count: int | None, filters: Filters) -> None:
    with shell.shown_errors():
        with st.spinner("Grouping. The first time also fetches a small model."):
            memory.themes.find(per=per, count=count, filters=filters)
        st.rerun()
