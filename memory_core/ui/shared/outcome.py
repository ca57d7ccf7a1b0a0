"""An answer, "not sure" or nothing on a page, with citation numbers that open their messages."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory_core import Memory, Trace
from memory_core.pictures import as_jpeg
from memory_core.reports import outcome, wording
from memory_core.ui.shared import messages, plain, shell

LONE_PHOTO, PHOTO_AMONG_OTHERS = 420, 180


def card(trace: Trace | None, height: Literal["content", "stretch"] = "content") -> DeltaGenerator:
    """Its key gives it the outcome's border and colour."""
    key = f"outcome-{trace.outcome}-{trace.id}" if trace else None
    return st.container(border=True, gap="xsmall", key=key, height=height)


def show_outcome(memory: Memory, trace: Trace) -> None:
    """Code gets a block of its own, from which it can be copied."""
    st.html(outcome.heading_html(trace))
    for start, end, code in wording.answer_parts(trace):
        if code:
            st.code(code["code"], language=code["language"] or None, wrap_lines=True)
        else:
            part = trace.model_copy(update={"answer": trace.answer[start:end]})
            st.html(outcome.outcome_html(part, partial(_citation, trace)))
    _show_photos(memory, trace)
    clicked = _clicks()(data={"answer": trace.id}, key=f"citations_{trace.id}", on_clicked_change=lambda: None).clicked
    if item := {str(number): item for number, item in enumerate(trace.evidence, 1)}.get(clicked):
        messages.open_message(memory, item.id, item.quote)


def _show_photos(memory: Memory, trace: Trace) -> None:
    if not (photos := outcome.photos(trace)):
        return
    width = LONE_PHOTO if trace.found and len(photos) == 1 else PHOTO_AMONG_OTHERS
    with st.container(horizontal=True, gap="xsmall"):
        for number, image in photos:
            with shell.shown_errors():
                jpeg = as_jpeg(memory.image(image.hash or ""), 2 * width)
                st.image(jpeg, plain.label(f"[{number}] {outcome.said_by(trace, number)}"), width)


def _citation(trace: Trace, number: int) -> str:
    return f'<button class="tb-cite" data-answer="{trace.id}" title="Open this message">{number}</button>'


@st.cache_resource(show_spinner=False)
def _clicks() -> Callable[..., Any]:
    script = files("memory_core.ui").joinpath("assets/citations.js").read_text("utf-8")
    return st.components.v2.component("threadback_citations", html="<span></span>", js=script, isolate_styles=False)
