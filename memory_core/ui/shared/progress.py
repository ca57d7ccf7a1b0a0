"""An import's progress, read from the database so that a refresh does not lose it."""

from itertools import cycle

import streamlit as st

from memory_core import Memory
from memory_core.ingest.status import Status
from memory_core.language.wording import counted, time_left
from memory_core.ui.shared import access, plain, shell


def show_progress(memory: Memory) -> None:
    status = memory.status()
    if status.working or status.downloads:
        _live_progress(memory, drawn_at=_milestone(status))
    if status.working:
        return
    for problem in status.problems:
        plain.note(problem, "warning")
    if status.pending:
        waiting = "Part of an import is still to be done here, or is being done by another process."
        st.caption(
            "The import was cancelled. What it had read is kept, but not all indexed." if status.paused else waiting
        )
        with shell.shown_errors():
            if not access.is_read_only() and st.button("Resume import", icon=":material/play_arrow:"):
                memory.resume()
                st.rerun()


def _milestone(status: Status) -> tuple[bool, ...]:
    """The rest of the page is redrawn when these change."""
    is_busy = status.working or bool(status.downloads)
    return status.messages > 0, status.pending_imports > 0, status.pending > 0, status.working, is_busy


def _cancel(memory: Memory) -> None:
    with shell.shown_errors():
        memory.cancel()


@st.fragment(run_every=1)
def _live_progress(memory: Memory, *, drawn_at: tuple[bool, ...]) -> None:
    status = memory.status()
    if _milestone(status) != drawn_at:
        st.rerun()
    if status.working and status.pending:
        _show_stages(memory, status)
    elif not status.downloads:
        st.caption("The archive is ready. Optional work, such as image vectors or a scan, is still going on.")
    if status.downloads:
        with st.container(border=True):
            st.caption("Fetching local models, once for this computer. You can search and count meanwhile.")
            for download, column in zip(status.downloads, cycle(st.columns(3))):
                column.progress(download.share, str(download))


def _show_stages(memory: Memory, status: Status) -> None:
    with st.container(border=True):
        reading = f"Reading files: {counted(status.messages, 'message')} so far."
        left = f"Importing, {time_left(status.seconds_left)}. You can ask already; answers improve as this goes."
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(reading if status.pending_imports else left)
            # A callback, since the run that a click begins may end at the rerun above.
            if not access.is_read_only():
                st.button(
                    "Cancel", "cancel_import", icon=":material/stop:", type="tertiary", on_click=_cancel, args=[memory]
                )
        stages = [stage for stage in status.stages if stage.total]
        for stage, column in zip(stages, cycle(st.columns(3))):
            column.progress(max(stage.done, 0) / stage.total, f"{stage.title}: {stage.done:,} of {stage.total:,}")
