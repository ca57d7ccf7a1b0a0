"""The Import page."""

from typing import Literal

import streamlit as st

from memory_core import ReadOptions
from memory_core.ui import demo, plain, shell
from memory_core.ui.model_reading import show_model_reading
from memory_core.ui.progress import show_progress, show_report

DATE_ORDERS: dict[str, Literal["dmy", "mdy"] | None] = {"Work it out": None, "Day first": "dmy", "Month first": "mdy"}

with shell.page("Import") as memory:
    st.title("Import", anchor=False)
    st.caption(
        "WhatsApp and ChatGPT exports, CSV or JSON Lines, and PNG, JPEG, WebP or HEIC images, loose or zipped. "
        "What the archive already has is not added again. For a file over 200 MB, use `threadback ingest`."
    )
    with st.form("upload", clear_on_submit=True):
        left, right = st.columns(2)
        files = left.file_uploader("Files or zips", accept_multiple_files=True)
        folder = right.file_uploader("A folder", accept_multiple_files="directory")
        with st.container(horizontal=True):
            submitted = st.form_submit_button("Import", type="primary")
            with st.popover("Options"):
                encoding = st.text_input("Text encoding", placeholder="Work it out", help="Such as cp932 or gbk.")
                order = st.radio("A date like 03/04/2026 has the", list(DATE_ORDERS))
    if submitted and not files and not folder:
        st.info("Choose some files or a folder first.")
    elif submitted:
        with shell.shown_errors():
            options = ReadOptions(encoding=encoding.strip() or None, date_order=DATE_ORDERS[order])
            memory.upload(((file.name, file.getvalue()) for file in [*files, *folder]), options=options)

    with st.container():
        show_progress(memory)
    status = memory.status()
    for notice in status.notices:
        plain.text(notice, "muted")
    if status.messages:
        shell.link("Ask", "Ask a question")
    if reports := memory.imports():
        st.subheader("Imports", anchor=False)
        for report in reports:
            show_report(report, expanded=report is reports[0])
    if status.messages:
        show_model_reading(memory)
    if shell.current_archive() != demo.ARCHIVE and st.button("Load the demo in its own archive", type="tertiary"):
        demo.load()
        st.switch_page("app.py")
