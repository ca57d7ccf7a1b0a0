"""The Browse page."""

import streamlit as st

from memory_core.ui import shell

with shell.page("Browse") as memory:
    st.title("Browse", anchor=False)
