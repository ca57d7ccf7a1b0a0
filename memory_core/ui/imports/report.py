"""What became of each file of an import."""

from collections.abc import Sequence

import streamlit as st

from memory_core.ingest.report import FileSummary, ImportReport
from memory_core.language.wording import counted
from memory_core.reports.wording import without_flags
from memory_core.ui.shared import plain

LISTED_FILES = 12


def show_report(report: ImportReport, *, expanded: bool) -> None:
    failed = [file for file in report.files if file.error]
    parts = [f"{report.started.astimezone():%d %b, %H.%M}", f"{counted(report.added, 'message')} added"]
    parts += [f"{report.duplicates:,} already there"] if report.duplicates else []
    parts += [f"{report.forgotten:,} forgotten left out"] if report.forgotten else []
    parts += [f"{counted(len(failed), 'file')} with errors"] if failed else []
    parts += ["cancelled before the end"] if report.cancelled else []
    icon = ":material/hourglass_top:" if not report.finished else ":material/error:" if failed else ":material/check:"
    with st.expander(" · ".join(parts), expanded=expanded, icon=icon):
        for file in [*failed, *(file for file in report.files if not file.error)][:LISTED_FILES]:
            show_file(file, f"{file.added:,} added, {file.duplicates:,} already there")
        if len(report.files) > LISTED_FILES:
            list_files(report.files, "added", "duplicates")
        st.download_button(
            "Save the whole report",
            lambda: report.model_dump_json(indent=1),
            f"import-{report.id}.json",
            "application/json",
            key=f"report_{report.id}",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )


def show_file(file: FileSummary, counts: str) -> None:
    if file.error:
        plain.note(f"{file.path}: {file.error}", "error")
    if file.error and not file.contents.messages:
        return
    lines = [f"{file.kind}: {counts}"]
    if file.format != "image":
        lines += [*file.contents.lines(), *([f"Guessed {file.guesses_in_words()}"] if file.guesses else [])]
    lines += map(without_flags, file.remarks())
    st.html(plain.block(file.path, "strong") + "".join(plain.block(line, "muted") for line in lines))
    rows = [{"What": "Note", "Where": note.where, "Why": without_flags(note.reason)} for note in file.notes]
    rows += [{"What": "Skipped", "Where": item.where, "Why": without_flags(item.reason)} for item in file.skipped]
    rows += [{"What": "Missing image", "Where": name, "Why": "Not in the export."} for name in file.missing_images]
    rows += [{"What": "Attachment not read", "Where": one.where, "Why": one.reason} for one in file.unread]
    if len(rows) > 1 or file.missing_images or file.unread:
        with st.popover("Skipped records, notes and missing images", type="tertiary"):
            st.dataframe(rows[:5000], hide_index=True, width=760)


def list_files(files: Sequence[FileSummary], *fields: str) -> None:
    rows = [
        {"path": file.path, "format": file.kind, "messages": file.contents.messages}
        | file.model_dump(include=set(fields))
        | {"skipped": len(file.skipped), "error": file.error and without_flags(file.error)}
        for file in files
    ]
    st.dataframe(rows, hide_index=True)
