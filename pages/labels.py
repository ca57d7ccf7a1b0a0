"""The Labels page."""

import streamlit as st

from memory_core.ui.labels import teaching
from memory_core.ui.labels.saved import show_saved
from memory_core.ui.labels.scans import show_new_scan
from memory_core.ui.shared import access, filters, labelled, model_task, shell
from memory_core.ui.shared.progress import show_progress

with shell.page("Labels") as memory:
    st.title("Labels", anchor=False)
    with st.container():
        show_progress(memory)
    if not memory.status().messages:
        st.markdown("Count messages by what they mean, such as those that ask to cancel, in whatever words.")
        shell.link("Import", "Import something to label")
        st.stop()
    may_change = not access.is_read_only() and not model_task.is_running(memory)
    summaries = [one for one in memory.browser.scan_summaries() if one.scan.kind != "themes"]
    if may_change and (name := teaching.being_taught(summaries)):
        teaching.show_lesson(memory, name)
        st.stop()
    st.markdown(
        "A label counts by meaning, in whatever words. It is saved as a column, so questions about it are free."
    )
    labelled.show_refusal()
    if may_change:
        model_task.show_outcome(memory, "scan")
        taught, scanned = st.tabs(["Teach a label", "Have a model scan"], key="way to label", on_change="rerun")
        with taught, shell.shown_errors():
            teaching.show_new_label(memory)
        with scanned:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                filters.show_filters(memory)
            show_new_scan(memory, filters.current())
    elif not summaries:
        st.caption("This archive has no labels yet.")
    for summary in summaries:
        with st.container(border=True), shell.shown_errors():
            show_saved(memory, summary, filters.current(), may_change=may_change)
