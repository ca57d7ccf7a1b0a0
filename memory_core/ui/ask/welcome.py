"""What the archive holds and what to ask of it, after an import and before a first question."""

from collections.abc import Callable
from concurrent.futures import Future, wait

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory_core import Filters, Memory
from memory_core.areas.welcome import Introduction
from memory_core.ingest.status import Status
from memory_core.ui.ask import asking, place
from memory_core.ui.ask.options import Options
from memory_core.ui.ask.running import Asked
from memory_core.ui.shared import filters, plain, preferences, shell

SECONDS_BEFORE_POLLING = 2
_LEAVING = "leaving for the answer"


def show_welcome(
    memory: Memory, status: Status, holds: DeltaGenerator, asks: DeltaGenerator, put: Callable[[str, int], None]
) -> None:
    """Draw it last, since it waits a little. A large archive is looked through while the page is in use."""
    if status.pending_imports:  # Each batch that is read would make it stale.
        return
    coming = memory.welcome.introduction(status)
    if not wait([coming], SECONDS_BEFORE_POLLING).done:
        with holds:
            _await(coming)
        return
    if not (introduction := coming.result()):
        return
    contents, suggestions = introduction
    lines = (plain.block(f"{heading}: {names}", "muted") for heading, names in contents.lists().items())
    title = plain.block("In this archive" + " so far" * bool(status.pending), "strong")
    holds.html(title + plain.block(contents.headline()) + "".join(lines))
    if suggestions:
        with asks:
            plain.text("Questions that it can answer", "strong")
            asking.show_questions("suggestion", dict(suggestions), put)


def show_after_import(memory: Memory, status: Status, where: DeltaGenerator) -> None:
    if status.pending_imports or not status.messages:
        return
    holds, asks = where.container(border=True).columns([2, 3], gap="medium")
    show_welcome(memory, status, holds, asks, _put_and_leave)
    with asks, shell.shown_errors():
        if preferences.chosen_model(settings := preferences.load()):
            plain.text(preferences.what_leaves(settings), "muted")


def leave_if_asked() -> None:
    """A callback puts the question, since its button may be gone by the run that follows the click."""
    if st.session_state.pop(_LEAVING, False):
        st.switch_page(shell.PAGES["Ask"][0])


def _put_and_leave(question: str, ticket: int) -> None:
    """In a new thread and over the whole archive, since neither the thread nor the filters were on show."""
    if ticket == place.ticket():
        place.open_question(None)
        filters.set_to(Filters())
        place.put(Asked(question, Options(), Filters(), is_follow_up=False), ticket)
    st.session_state[_LEAVING] = True


@st.fragment(run_every=1)
def _await(coming: Future[Introduction | None]) -> None:
    if coming.done():
        st.rerun()
    plain.text("Looking through the archive. You can ask already.", "muted")
