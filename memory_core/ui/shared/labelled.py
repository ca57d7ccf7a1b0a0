"""The rows that have one label, each of which can be opened or given another, and the way back from a change."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from memory_core import Filters, Memory, Scan, ThreadbackError
from memory_core.labels.scans import choices
from memory_core.language.wording import shortened
from memory_core.ui.shared import messages, plain, shell
from memory_core.ui.shared.paging import page_offset

PAGE_SIZE = 5
_REFUSED = "refused change"


def show_rows(
    memory: Memory, scan: Scan, label: str, counts: Mapping[str, int], filters: Filters, *, may_change: bool
) -> None:
    """Each control goes by its row's id, since many rows may say the same."""
    key, rows = f"rows {scan.name} {label} of {shell.current_archive()}", st.container(gap="xsmall")
    offset = page_offset(counts[label], PAGE_SIZE, f"{scan.per.capitalize()}s", f"{key} {filters}")
    others = [other for other in choices(scan, counts) if other != label]
    for row_id, message in memory.labels.rows(scan.name, label, PAGE_SIZE, offset, filters).items():
        with rows.container(border=True, gap="xxsmall"):
            st.html(messages.card(message))
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button("Open", f"open {key} {row_id}", type="tertiary"):
                    messages.open_message(memory, message.id)
                if may_change:
                    own = f"correct {key} {row_id}"
                    st.selectbox(
                        "Should be",
                        others,
                        None,
                        key=own,
                        on_change=change,
                        args=[partial(_correct, memory, scan, row_id, own)],
                        placeholder="Should be…",
                        accept_new_options=not scan.labels,
                        label_visibility="collapsed",
                        width=220,
                    )


def offer_to_undo(memory: Memory, name: str) -> None:
    if last := memory.labels.last_change(name):
        # A double click's second half finds another key, and undoes no second change.
        undo, label = partial(memory.labels.undo, name), plain.label(f"Undo: {shortened(last, 70)}")
        st.button(label, f"undo {name} {last}", type="tertiary", icon=":material/undo:", on_click=change, args=[undo])


def change(make: Callable[[], object]) -> None:
    """For a callback, which has no place on the page for an error."""
    try:
        make()
    except ThreadbackError as error:
        st.session_state[_REFUSED] = str(error)


def show_refusal() -> None:
    with st.container():
        if refusal := st.session_state.pop(_REFUSED, None):
            plain.note(refusal, "error")


def _correct(memory: Memory, scan: Scan, row_id: int, key: str) -> None:
    if label := st.session_state.pop(key, None):
        memory.labels.correct(scan.name, row_id, label)
