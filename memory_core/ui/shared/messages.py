"""Messages on the page: as a short card, and opened among their neighbours."""

from collections.abc import Sequence

import streamlit as st

from memory_core import Memory
from memory_core.ask.trace import Evidence, Quote
from memory_core.pictures import highlighted
from memory_core.reports.wording import (
    attachment_label,
    byline,
    cited_page,
    fields_in_words,
    origin,
    page_text,
    quoted_spans,
)
from memory_core.store.messages import AttachedImage, Message
from memory_core.ui.shared import chat, plain, shell
from memory_core.ui.shared.forgetting import offer_to_forget_messages

CARD_CHARACTERS = 280
LEAD_IN = 80


def card(message: Message, *, mark_quote: bool = False, after: Message | None = None) -> str:
    """HTML for a message cut down to the part that matters."""
    quote = message.quote if isinstance(message, Evidence) else None
    parts = [plain.block(byline(message, after), "muted")]
    if message.text:
        parts.append(_excerpt(message.text, quote if quote and quote.image_hash is None else None, mark_quote))
    for image in message.attachments:
        parts.append(plain.block(attachment_label(image, quote), "muted"))
        if quote and image.text and quote.image_hash == image.hash:
            parts.append(_excerpt(image.text.replace("\n", " "), quote, mark_quote))
    if isinstance(message, Evidence):
        if message.happened:
            parts.append(plain.block(f"Refers to: {'; '.join(map(str, message.happened))}", "muted"))
        parts += [plain.block(f"Since changed: {change}", "muted note warning") for change in message.superseded]
    return "".join(parts)


def _excerpt(text: str, quote: Quote | None, mark: bool) -> str:
    start = max(quote.start - LEAD_IN, 0) if quote and quote.end > CARD_CHARACTERS else 0
    end = start + CARD_CHARACTERS
    lead = "…" if start else ""
    shift = len(lead) - start
    marks = [(quote.start + shift, quote.end + shift)] if quote and mark else []
    return plain.block(lead + text[start:end] + "…" * (end < len(text)), highlights=marks)


@st.dialog("In context", width="medium")
def open_message(memory: Memory, message_id: int, quote: Quote | None = None) -> None:
    turns = memory.context(message_id)
    if not turns:
        st.info("This message is no longer in the archive.")
    for turn in turns:
        if turn.id != message_id:
            if turn.text or turn.speaker:  # A loose image's neighbours are only other uploads.
                st.html(card(turn))
            continue
        with st.container(border=True):
            plain.text(byline(turn), "muted strong")
            chat.show_text(turn.text, quoted_spans(turn.text, quote, None))
            for wording in memory.browser.earlier_wordings([turn.id]).get(turn.id, ()):
                plain.text(f"Before it was edited: {wording}", "muted")
            for place, image in enumerate(turn.attachments):
                _show_image(memory, image, quote, f"page_{turn.id}_{place}")
            if fields := fields_in_words(turn.fields):
                plain.text(fields, "muted")
            plain.text(origin(turn), "muted")
            with st.container(horizontal=True, vertical_alignment="center"):
                query = {"archive": shell.current_archive(), "view": "Conversations", "message": str(turn.id)}
                st.page_link(
                    shell.PAGES["Browse"][0], label="Read the conversation", icon=":material/forum:", query_params=query
                )
                offer_to_forget_messages(memory, [turn.id], "message")


@st.dialog("Where this leads", width="medium")
def open_list(title: str, explanation: str, messages: Sequence[Message]) -> None:
    st.html(plain.block(title, "large strong") + plain.block(explanation, "muted"))
    for message in messages:
        st.container(border=True).html(card(message))


def _show_image(memory: Memory, image: AttachedImage, quote: Quote | None, key: str) -> None:
    if image.hash is None:
        plain.text(f"{image.name} is named here, but the export did not include it.", "muted")
        return
    page, pages = cited_page(image, quote), len(image.page_starts)
    if pages > 1:
        page = st.number_input(f"Page, of {pages}", 1, pages, page + 1, key=f"{key}_{page}", width=160) - 1
    left, right = (st.container(), st.container()) if pages else st.columns(2)  # A page needs the whole width.
    with left, shell.shown_errors():
        cited = quoted_spans(image.text or "", quote, image.hash)
        shown = memory.browser.page_with_span(image.hash, page, cited[0] if cited else None)
        st.image(highlighted(shown.picture, shown.box) if shown.box else shown.picture)
    missing = "Its text has not been read yet." if image.text is None else "No text was found in it."
    text, marks = page_text(image, page, quote)
    content = plain.block(text, highlights=marks) if text else plain.block(missing, "muted")
    right.html(plain.block(image.name, "muted") + content)
