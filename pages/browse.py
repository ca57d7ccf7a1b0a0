"""The Browse page."""

import streamlit as st

from memory_core.ui import shell
from memory_core.ui.browse_images import show_images
from memory_core.ui.browse_timeline import show_timeline

with shell.page("Browse") as memory:
    st.title("Browse", anchor=False)
    if not memory.status().messages:
        st.markdown("See what your chats were about over time, and find an image by what it shows or says.")
        shell.link("Import", "Import something to browse")
        st.stop()
    views = {"Timeline": show_timeline, "Images": show_images}
    view = st.segmented_control("View", list(views), default="Timeline", required=True, label_visibility="collapsed")
    views[view](memory, memory._browser)
