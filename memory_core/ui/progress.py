"""An import's progress and its report, both read from the database, so that a refresh loses neither."""

from itertools import cycle

import streamlit as st

from memory_core import Memory
from memory_core.ingest.report import FileReport, ImportReport
from memory_core.ingest.status import Status
from memory_core.language.wording import counted
from memory_core.ui import plain, shell

LISTED_FILES = 30
LISTED_RECORDS = 200


def show_progress(memory: Memory) -> None:
    status = memory.status()
    if status.working:
        _live_progress(memory, drawn_at=_milestone(status))
        return
    for problem in status.problems:
        plain.note(problem, "warning")
    if status.pending:
        st.caption("Part of an import is still to be done here, or is being done by another process.")
        with shell.shown_errors():
            if st.button("Resume import", icon=":material/play_arrow:"):
                memory.resume()
                st.rerun()


def _milestone(status: Status) -> tuple[bool, bool]:
    """The rest of the page is redrawn when these change."""
    return status.messages > 0, status.pending_imports > 0


@st.fragment(run_every=1)
def _live_progress(memory: Memory, *, drawn_at: tuple[bool, bool]) -> None:
    status = memory.status()
    if not status.working or _milestone(status) != drawn_at:
        st.rerun()
    if not status.pending:
        st.caption("The archive is ready. Optional work, such as image vectors, is still going on.")
        return
    with st.container(border=True):
        reading = f"Reading files: {counted(status.messages, 'message')} so far."
        st.caption(
            reading if status.pending_imports else "Importing. You can ask already; answers improve as this goes."
        )
        stages = [stage for stage in status.stages if stage.total]
        for stage, column in zip(stages, cycle(st.columns(3))):
            column.progress(max(stage.done, 0) / stage.total, f"{stage.title}: {stage.done:,} of {stage.total:,}")


def show_report(report: ImportReport, *, expanded: bool) -> None:
    failed = [file for file in report.files if file.error]
    parts = [f"{report.started.astimezone():%d %b, %H.%M}", f"{counted(report.added, 'message')} added"]
    parts += [f"{report.duplicates:,} already there"] if report.duplicates else []
    parts += [f"{counted(len(failed), 'file')} with errors"] if failed else []
    icon = ":material/hourglass_top:" if not report.finished else ":material/error:" if failed else ":material/check:"
    with st.expander(" · ".join(parts), expanded=expanded, icon=icon):
        read = [file for file in report.files if not file.error]
        for file in [*failed, *read][:LISTED_FILES]:
            _show_file(file)
        if len(report.files) > LISTED_FILES:
            fields = {"path", "format", "added", "duplicates", "error"}
            st.dataframe([file.model_dump(include=fields) for file in report.files], hide_index=True)


def _show_file(file: FileReport) -> None:
    counts = f"{file.added:,} added, {file.duplicates:,} already there"
    if file.error:
        plain.note(f"{file.path}: {file.error}" + (f" ({counts})" if file.added or file.duplicates else ""), "error")
        return
    details = "".join(plain.block(remark, "muted") for remark in [f"{file.format}: {counts}", *file.remarks()])
    st.html(plain.block(file.path, "strong") + details)
    if len(file.skipped) > 1:
        with st.popover("Skipped records", type="tertiary"):
            plain.text("\n".join(f"{item.where}: {item.reason}" for item in file.skipped[:LISTED_RECORDS]), "muted")
