"""Messages on the page: as a short card, and opened among their neighbours."""

from collections.abc import Sequence

import streamlit as st

from memory_core import Memory
from memory_core.ask.trace import Evidence, Quote
from memory_core.language.wording import day_in_words
from memory_core.pictures import open_picture
from memory_core.store.messages import AttachedImage, Message
from memory_core.ui import plain, shell
from memory_core.ui.forgetting import offer_to_forget_message

CARD_CHARACTERS = 280
LEAD_IN = 80


def byline(message: Message) -> str:
    said = f"{day_in_words(message.time)}, {message.time:%H:%M %Z}".strip() if message.time else None
    return " · ".join(filter(None, [message.speaker, said, message.conversation, message.reply_to and "a reply"]))


def card(message: Message, *, mark_quote: bool = False) -> str:
    """HTML for a message cut down to the part that matters."""
    quote = message.quote if isinstance(message, Evidence) else None
    parts = [plain.block(byline(message), "muted")]
    if message.text:
        parts.append(_excerpt(message.text, quote if quote and quote.image_hash is None else None, mark_quote))
    for image in message.attachments:
        parts.append(plain.block(f"Image: {image.name}" + ("" if image.hash else " (not in the export)"), "muted"))
        if quote and image.text and quote.image_hash == image.hash:
            parts.append(_excerpt(image.text.replace("\n", " "), quote, mark_quote))
    if isinstance(message, Evidence):
        if message.happened:
            parts.append(plain.block(f"Happened: {'; '.join(map(str, message.happened))}", "muted"))
        parts += [plain.block(f"Since changed: {change}", "muted note warning") for change in message.superseded]
    return "".join(parts)


def _excerpt(text: str, quote: Quote | None, mark: bool) -> str:
    start = max(quote.start - LEAD_IN, 0) if quote and quote.end > CARD_CHARACTERS else 0
    end = start + CARD_CHARACTERS
    lead = "…" if start else ""
    shift = len(lead) - start
    highlight = (quote.start + shift, quote.end + shift) if quote and mark else None
    return plain.block(lead + text[start:end] + "…" * (end < len(text)), highlight=highlight)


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
            st.html(plain.block(byline(turn), "muted strong") + _whole(turn.text, quote, None))
            for image in turn.attachments:
                _show_image(memory, image, quote)
            plain.text(f"From {turn.file}" + (f", line {turn.line}" if turn.line else ""), "muted")
            offer_to_forget_message(memory, turn.id)


@st.dialog("Where this leads", width="medium")
def open_list(title: str, explanation: str, messages: Sequence[Message]) -> None:
    st.html(plain.block(title, "answer strong") + plain.block(explanation, "muted"))
    for message in messages:
        st.container(border=True).html(card(message))


def _whole(text: str, quote: Quote | None, image_hash: str | None) -> str:
    partial = quote and quote.image_hash == image_hash and quote.end - quote.start < len(text)
    return plain.block(text, highlight=(quote.start, quote.end) if quote and partial else None)


def _show_image(memory: Memory, image: AttachedImage, quote: Quote | None) -> None:
    if image.hash is None:
        plain.text(f"{image.name} is named here, but the export did not include it.", "muted")
        return
    left, right = st.columns(2)
    with left, shell.shown_errors():
        # Decoded here, since browsers cannot show HEIC.
        st.image(open_picture(memory.image(image.hash)))
    missing = "Its text has not been read yet." if image.text is None else "No text was found in it."
    content = _whole(image.text, quote, image.hash) if image.text else plain.block(missing, "muted")
    right.html(plain.block(image.name, "muted") + content)
