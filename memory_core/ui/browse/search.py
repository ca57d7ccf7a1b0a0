"""Exhaustive keyword search, with the words highlighted."""

import streamlit as st

from memory_core import Memory
from memory_core.browse.browser import Browser
from memory_core.browse.matches import Matches
from memory_core.reports.sheets import message_sheet
from memory_core.reports.wording import attachment_label, byline
from memory_core.store.messages import Message
from memory_core.ui.shared import filters, messages, plain, shell
from memory_core.ui.shared.forgetting import offer_to_forget_messages
from memory_core.ui.shared.paging import page_offset

PAGE_SIZE = 25
LEAD_IN, SHOWN_CHARACTERS = 120, 500


def show_search(memory: Memory, browser: Browser) -> None:
    words = st.text_input(
        "Words to find",
        placeholder='refund, "gift card", E-4417, late OR delayed',
        icon=":material/search:",
        key="words",
        bind="query-params",
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        chosen = filters.show_filters(memory)
    if not words.strip():
        st.caption(
            "Finds every message that holds all the words, in its text or its images. A word matches its other forms, "
            "a phrase in quotation marks only itself, and OR divides alternatives."
        )
        return
    status = memory.status()
    # Turning a page or opening a message runs this again.
    search = (shell.current_archive(), words, chosen, status.messages, status.pending, browser.fields_version())
    if st.session_state.get("search") != search:
        with st.spinner("Searching"):
            st.session_state.update(matches=memory.search(words, filters=chosen), search=search, matches_page=0)
    matches: Matches = st.session_state["matches"]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(plain.block(matches.summary(), "strong"), width="stretch")
        if matches:
            st.download_button(
                "CSV",
                lambda: message_sheet(memory.search(words, filters=chosen)),  # The archive may change before the click.
                "search.csv",
                "text/csv",
                icon=":material/download:",
                on_click="ignore",  # A rerun could discard the file before the browser has asked for it.
            )
            offer_to_forget_messages(memory, matches.ids, "matches")
    if not matches:
        st.caption("Try fewer words, or ask on the Ask page, which also searches by meaning.")
    start = page_offset(len(matches), PAGE_SIZE, "Matches", "matches_page")
    for message in matches[start : start + PAGE_SIZE]:
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            st.html(_card(message, matches))
            if st.button("Open", key=f"match_{message.id}", type="tertiary"):
                messages.open_message(memory, message.id)


def _card(message: Message, matches: Matches) -> str:
    parts = [plain.block(byline(message), "muted"), _excerpt(message.text, matches)]
    if quote := matches.quote_in(message):
        parts += [plain.block("It quotes", "muted"), _excerpt(quote, matches)]
    for image in message.attachments:
        parts.append(plain.block(attachment_label(image), "muted"))
        if image.text and matches.spans(image.text):
            parts.append(_excerpt(image.text.replace("\n", " "), matches))
    return "".join(parts)


def _excerpt(text: str, matches: Matches) -> str:
    first = next(iter(matches.spans(text)), (0, 0))
    start = max(first[0] - LEAD_IN, 0) if first[1] > SHOWN_CHARACTERS else 0
    shown = "…" * bool(start) + text[start : start + SHOWN_CHARACTERS] + "…" * (len(text) > start + SHOWN_CHARACTERS)
    return plain.block(shown, highlights=matches.spans(shown))
