"""The Settings page."""

import streamlit as st

from memory_core.locations import archive_folder
from memory_core.ui.settings import fields
from memory_core.ui.settings.assistants import show_mcp_lines
from memory_core.ui.shared import access, plain, preferences, shell

with shell.page("Settings") as memory:
    st.title("Settings", anchor=False)
    left, right = st.columns(2, gap="large")
    with right:
        st.subheader("What leaves the server" if access.is_shared() else "What leaves this computer", anchor=False)
        statement = st.container()
        st.caption(
            "The text and image models are downloaded from huggingface.co when first needed. "
            "Threadback sends no telemetry, and never opens a link found in a chat."
        )
        st.subheader("Limits for one question", anchor=False)
        fields.show_limits()
        st.subheader("This archive's folder", anchor=False)
        st.code(str(archive_folder(shell.current_archive())), language=None, wrap_lines=True)
    with left, shell.shown_errors():
        st.subheader("Model", anchor=False)
        st.caption("Without one, the answer is the best sentence, quoted. With one, it is written from the evidence.")
        fields.show_model(memory)
        with statement:
            plain.note(preferences.what_leaves(preferences.load()))
    if not access.is_shared():  # The lines start a program on the computer that holds the archive.
        show_mcp_lines(memory)
