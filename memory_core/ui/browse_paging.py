"""Shows a long list a page at a time."""

import math

import streamlit as st


def page_offset(total: int, size: int, noun: str, key: str) -> int:
    """Draws the page buttons, where there is more than one page, and returns the place of the first item shown."""
    last = max(math.ceil(total / size) - 1, 0)
    page = min(int(st.session_state.get(key, 0)), last)

    def turn(label: str, icon: str, to: int) -> None:
        name, disabled = f"{key}_{label}", not 0 <= to <= last
        st.button(label, name, icon=icon, disabled=disabled, on_click=lambda: st.session_state.update({key: to}))

    if last:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            turn("Previous", ":material/chevron_left:", page - 1)
            turn("Next", ":material/chevron_right:", page + 1)
            st.caption(f"{noun} {page * size + 1:,} to {min((page + 1) * size, total):,} of {total:,}")
    return page * size
