"""The review queue: one doubt at a time beside its source, settled from the keyboard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any
from uuid import uuid4

import streamlit as st

from memory_core import Memory, ThreadbackError
from memory_core.language.wording import counted
from memory_core.tables.editor import LONGEST_VALUE
from memory_core.tables.export import plain_value
from memory_core.tables.review import Doubt
from memory_core.tables.table import Cell, Row
from memory_core.ui.shared import access, model_task, plain, preferences, shell
from memory_core.ui.tables.cell import show_source

SOURCE_HEIGHT = 640


@dataclass
class _Queue:
    seen: list[Doubt] = field(default_factory=list)
    """In the order shown. The settled ones stay, so that Back leads to them."""
    place: int = 0
    round: str = field(default_factory=lambda: uuid4().hex)
    refused: tuple[str, str] | None = None
    """What was typed, and why it was not saved."""

    def current(self, pending: Sequence[Doubt]) -> Doubt | None:
        """It keeps to one image for as long as that has doubts."""
        if self.place == len(self.seen):
            keys, last = {one.key for one in self.seen}, self.seen[-1].image_hash if self.seen else None
            unseen = [one for one in pending if one.key not in keys]
            self.seen += ([one for one in unseen if last and one.image_hash == last] or unseen)[:1]
        return self.seen[self.place] if self.place < len(self.seen) else None


def is_reviewing(table: str) -> bool:
    return _key(table) in st.session_state and not access.is_read_only()


def offer_review(memory: Memory, table: str) -> None:
    if not access.is_read_only() and (pending := memory.review.pending(table)):
        icon, hint = ":material/fact_check:", f"To check: {_in_words(pending)}."
        st.button(f"Review {len(pending):,}", icon=icon, help=hint, on_click=_start, args=[table])


def show_review(memory: Memory, table: str) -> None:
    queue: _Queue = st.session_state[_key(table)]
    pending = memory.review.pending(table)
    doubt = queue.current(pending)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(plain.block(f"Left to check: {_in_words(pending) or 'nothing'}", "strong"), width="stretch")
        st.button("Done", icon=":material/check:", on_click=st.session_state.pop, args=[_key(table), None])
    left, right = st.columns([2, 3], gap="medium")
    with left:
        if doubt:
            _ask(memory, table, queue, doubt, is_settled=all(one.key != doubt.key for one in pending))
        else:
            _show_end(table, queue, has_skipped=bool(pending))
        _offer_a_model(memory, table)
    if doubt:
        with right, st.container(border=True, height=SOURCE_HEIGHT, key=f"review-source-{doubt.message_id}"):
            show_source(memory, memory.review.cell(table, doubt) or Cell(None, doubt.message_id, doubt.image_hash))


def _key(table: str) -> str:
    return f"review of {table} in {shell.current_archive()}"


def _start(table: str) -> None:
    st.session_state[_key(table)] = _Queue()


def _in_words(pending: Sequence[Doubt]) -> str:
    images = sum(one.row_key is None for one in pending)
    parts = {counted(len(pending) - images, "cell"): len(pending) - images, counted(images, "unread image"): images}
    return " and ".join(words for words, count in parts.items() if count)


def _ask(memory: Memory, table: str, queue: _Queue, doubt: Doubt, *, is_settled: bool) -> None:
    key, row = f"keys for {_key(table)}", memory.review.row(table, doubt)
    value = row.value(doubt.column) if row else None
    written = " ".join(value.written.split()) if value else ""
    heading = plain.block(doubt.column, "large strong")
    if value and plain_value(value) != written:  # What is accepted is the reading, and "03/04" has two.
        heading += plain.block(f"Read as {plain_value(value)} {value.unit or ''}")
    note = plain.block("This is settled.", "note info") if is_settled else plain.block(doubt.reason, "note warning")
    st.html(heading + note)
    data = {
        "round": f"{queue.round} {written}",
        "column": doubt.column,
        "value": written,
        "typed": queue.refused[0] if queue.refused else written,
        "empty": "Leave empty" if doubt.row_key else "Needs no row",
        "longest": LONGEST_VALUE,
        "mayGoBack": queue.place > 0,
        "mayUndo": is_settled,
    }
    _keys()(key=key, data=data, on_acted_change=lambda: _act(memory, table, queue, st.session_state[key].acted))
    st.html(
        (plain.block(queue.refused[1], "note error") if queue.refused else "")
        + plain.block(_rest_of(row, doubt.column), "muted")
    )


def _rest_of(row: Row | None, column: str) -> str:
    cells = row.cells.items() if row else ()
    return "\n".join(f"{name}: {cell.value.written}" for name, cell in cells if cell.value and name != column) or " "


def _act(memory: Memory, table: str, queue: _Queue, acted: dict[str, str] | None) -> None:
    if not acted or not acted["round"].startswith(queue.round) or access.is_read_only():
        return
    action, doubt = acted["action"], queue.seen[queue.place]
    queue.round, queue.refused = uuid4().hex, None
    try:
        if action == "settle":
            memory.review.settle(table, doubt, acted["written"])
        elif action == "undo":
            memory.review.undo(table, doubt)
    except ThreadbackError as error:
        queue.refused = acted["written"], str(error)
    else:
        queue.place = max(queue.place + {"back": -1, "undo": 0}.get(action, 1), 0)


def _show_end(table: str, queue: _Queue, *, has_skipped: bool) -> None:
    def go_back() -> None:
        queue.place = max(len(queue.seen) - 1, 0)

    plain.note("That was the last. What you skipped is still to check." if has_skipped else "All is checked.")
    with st.container(horizontal=True):
        st.button("Back", on_click=go_back, shortcut="Up", disabled=not queue.seen)
        if has_skipped:
            st.button("Go through those", on_click=_start, args=[table], shortcut="Down")


def _offer_a_model(memory: Memory, table: str) -> None:
    settings = preferences.load()
    if model_task.is_running(memory) or not settings.provider:
        return
    model_task.show_outcome(memory, "construction")
    if not (hashes := memory.review.for_a_model(table)):
        return
    with st.expander(f"Let the model read {counted(len(hashes), 'image')}"), shell.shown_errors():
        st.caption("It is sent these images, the days they were sent, and the labels that your tables have.")
        if not settings.send_images:
            shell.link("Settings", "First let it see images")
        elif model_task.offer(memory, lambda _: memory.work.image_task(hashes), hashes, "review"):
            st.rerun()


@st.cache_resource(show_spinner=False)
def _keys() -> Callable[..., Any]:
    script = files("memory_core.ui").joinpath("assets/review.js").read_text("utf-8")
    return st.components.v2.component("threadback_review", html="<div></div>", js=script, isolate_styles=False)
