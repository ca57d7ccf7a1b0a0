"""An answer and its evidence, beside how it was found."""

import html
import re

import streamlit as st

from memory_core import Memory, Trace
from memory_core.language.wording import counted, day_in_words, shortened
from memory_core.pictures import open_picture
from memory_core.ui import cost, messages, plain
from memory_core.ui.computed import show_computations
from memory_core.ui.hops import show_hops
from memory_core.ui.query_editor import show_query_editor


def show_trace(memory: Memory, trace: Trace) -> None:
    if trace.forgotten:
        _show_forgotten(trace)
        return
    left, right = st.columns([9, 11], gap="medium")
    with left:
        _show_answer(memory, trace)
        if trace.query or trace.method == "analytic":
            show_query_editor(memory, trace)
        show_computations(memory, trace)
        _show_evidence(memory, trace)
    with right:
        cost.show_totals(trace)
        show_hops(memory, trace)
        chain, charts = st.tabs([f"Tool calls ({len(trace.steps)})", "Cost"])
        with chain:
            cost.show_tool_chain(trace)
        with charts:
            cost.show_cost(trace)


def _show_forgotten(trace: Trace) -> None:
    left, right = st.columns([9, 11], gap="medium")
    left.container(border=True).html(plain.block(trace.question, "strong") + plain.block(trace.answer, "muted"))
    with right:
        cost.show_totals(trace)
        if trace.calls:
            cost.show_cost(trace)


def _show_answer(memory: Memory, trace: Trace) -> None:
    if trace.error:
        plain.note(f"The model gave no answer. {trace.error} What follows was found without it.", "error")
    with st.container(border=True):
        st.html(plain.block(trace.question, "strong"))
        if trace.image_hash:
            st.image(open_picture(memory.image(trace.image_hash)), width=120)
        st.html(f'<div class="tb-text tb-answer">{_with_citations(trace)}</div>')
        with st.container(horizontal=True, gap="xsmall"):
            for number in trace.citations:
                item = trace.evidence[number - 1]
                source = [shortened(item.speaker or item.file, 24), day_in_words(item.time) if item.time else None]
                label = plain.label(f"[{number}] {', '.join(filter(None, source))}")
                icon = ":material/image:" if item.attachments else ":material/chat:"
                if st.button(label, key=f"citation_{number}", icon=icon):
                    messages.open_message(memory, item.id, item.quote)
        plain.text(_provenance(trace), "muted")
    for notice in trace.notices:
        plain.note(notice, "warning")


def _with_citations(trace: Trace) -> str:
    # A quotation's own "[1]" is just text; its citation is the one that ends its line.
    patterns = {"quotation": r"(?m)\[(\d{1,4})\]$", "computed": r"(?m)\[(\d{1,4})\](?=(?:\[\d+\])*$)"}
    return re.sub(
        patterns.get(trace.answer_kind, r"\[(\d{1,4})\]"),
        lambda mark: f'<span class="tb-cite">{mark[1]}</span>' if int(mark[1]) in trace.citations else mark[0],
        html.escape(trace.answer),
    )


def _provenance(trace: Trace) -> str:
    as_of = [f"as of {day_in_words(trace.as_of)}"] if trace.as_of else []
    if trace.answer_kind == "estimate":
        return "An estimate: no model read the archive"
    if trace.query:
        return " · ".join([f"Computed without a model{', from a changed reading' if trace.revises else ''}", *as_of])
    by_model = trace.model and not trace.error
    author = f"Written by {trace.model}" if by_model else "A quotation, chosen without a model"
    author = author if trace.found else f"Checked by {trace.model}" if by_model else "Checked without a model"
    share = f"{'read' if by_model else 'weighed'} {trace.messages_read:,} of {counted(trace.messages_total, 'message')}"
    return " · ".join([author, share, *as_of])


def _show_evidence(memory: Memory, trace: Trace) -> None:
    if trace.evidence:
        st.subheader("Evidence" if trace.found else "Closest messages", anchor=False)
    for number, item in enumerate(trace.evidence, 1):
        with st.container(border=True, horizontal=True, wrap=False):
            cited = number in trace.citations
            if st.button(str(number), key=f"evidence_{number}", type="primary" if cited else "secondary", help="Open"):
                messages.open_message(memory, item.id, item.quote)
            st.html(messages.card(item, mark_quote=bool(trace.query) or (cited and trace.answer_kind == "quotation")))
