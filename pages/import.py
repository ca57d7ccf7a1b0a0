"""The Import page."""

import streamlit as st

from memory_core import Memory
from memory_core.ingest.report import ImportReport
from memory_core.language.wording import counted
from memory_core.ui.ask import welcome
from memory_core.ui.imports.model_reading import show_model_reading
from memory_core.ui.imports.preview import drop_preview, show_preview
from memory_core.ui.imports.report import show_report
from memory_core.ui.shared import demo, plain, shell
from memory_core.ui.shared.forgetting import show_forgetting
from memory_core.ui.shared.paging import newest_first
from memory_core.ui.shared.progress import show_progress

LISTED_IMPORTS = 20


def upload(memory: Memory) -> None:
    # A new key is the only way to empty an uploader.
    batch = st.session_state.setdefault("upload_batch", 0)
    left, right = st.columns(2)
    files = [
        *left.file_uploader("Files or zips", accept_multiple_files=True, key=f"files_{batch}"),
        *right.file_uploader("A folder", accept_multiple_files="directory", key=f"folder_{batch}"),
    ]
    st.caption(
        f"The browser takes files of up to {st.get_option('server.maxUploadSize'):,} MB. For a larger one, "
        "close the dashboard and run "
        "`threadback ingest FILE --archive FOLDER`; Settings shows this archive's folder."
    )
    if not files:
        drop_preview()
        return
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.subheader("Check, then import", anchor=False, width="content")
    if not (shown := show_preview(memory, files)):
        return
    preview, options = shown
    messages = sum(file.contents.messages for file in preview.files)
    # A file with nothing new may still bring edits, images or columns.
    is_known = messages and not preview.new
    label = f"Import {counted(preview.new, 'message' if preview.new == messages else 'new message')}"
    if heading.button("Import again" if is_known else label, type="primary", disabled=not messages, key="import"):
        memory.upload(((file.name, file.getvalue()) for file in files), options=options)
        st.session_state["upload_batch"] += 1
        st.rerun()


with shell.page("Import") as memory:
    welcome.leave_if_asked()
    # The link and Cancel stand above all that comes and goes during an import, or they would move from under a click.
    top = st.container(horizontal=True, vertical_alignment="center")
    top.title("Import", anchor=False, width="stretch")
    st.caption(
        "Exports from ChatGPT, Claude, Claude Code, Gemini, DeepSeek, WhatsApp, iMessage, SMS, Telegram, Messenger, "
        "Instagram, LINE, WeChat, Discord, Slack, Teams, Google Chat, Zendesk and Intercom; mail as mbox or eml; "
        "transcripts as VTT, SRT, CSV, XLSX, JSON or plain text; PDFs; and images. What the archive has is not added "
        "again."
    )
    with st.container():
        show_progress(memory)
    status = memory.status()
    if status.messages:
        with top:
            shell.link("Ask", "Ask a question")
    with st.container(), shell.shown_errors():
        upload(memory)
    introduction = st.container()
    for notice in status.notices:
        plain.text(notice, "muted")
    for line in status.partly_read():
        plain.note(line, "warning")
    reports: list[ImportReport] = []
    for report in newest_first(memory.imports, LISTED_IMPORTS, "imports", f"imports of {shell.current_archive()}"):
        if not reports:
            st.subheader("Imports", anchor=False)
        show_report(report, expanded=not reports)
        reports.append(report)
    if status.messages:
        show_model_reading(memory)
    show_forgetting(memory, reports)
    if shell.current_archive() != demo.ARCHIVE and st.button("Load the demo in its own archive", type="tertiary"):
        demo.open_or_load()
        st.switch_page("app.py")
    welcome.show_after_import(memory, status, introduction)
