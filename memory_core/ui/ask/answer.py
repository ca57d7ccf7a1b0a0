"""An answer and its evidence, beside how it was found."""

import streamlit as st

from memory_core import Memory, Trace
from memory_core.ask.figures.exploration import View
from memory_core.pictures import open_picture
from memory_core.reports import outcome, wording
from memory_core.ui.ask import cost
from memory_core.ui.ask.asking import offer_to_ask_again
from memory_core.ui.ask.computed import show_computations
from memory_core.ui.ask.hops import show_hops
from memory_core.ui.ask.owner import offer_to_say_who
from memory_core.ui.ask.reading import offer_a_reading, show_reading
from memory_core.ui.ask.summary import offer_the_summary
from memory_core.ui.explore import links
from memory_core.ui.labels.scans import offer_for_answer
from memory_core.ui.shared import messages, plain
from memory_core.ui.shared.outcome import card, show_outcome

MOST_CITATION_BUTTONS = 4


def show_beside(memory: Memory, trace: Trace) -> None:
    """How it was found, and what it cost."""
    cost.show_totals(trace)
    if trace.forgotten:
        if trace.calls:
            cost.show_cost(trace)
        return
    baselines = st.container()
    names = ["Hops"] * any(step.hops for step in trace.steps) + [f"Tool calls ({len(trace.steps)})", "Cost"]
    *hops, chain, charts = st.tabs(names, key=f"beside_{trace.id}", on_change="rerun")
    for tab in hops:
        with tab:
            show_hops(memory, trace)
    with chain:
        cost.show_tool_chain(trace)
    if charts.open:  # Charts are slow to load, and would hold up every answer.
        with charts:
            cost.show_cost(trace)
    with baselines:
        cost.show_baselines(memory, trace)


def show_answer(memory: Memory, trace: Trace, *, in_thread: bool = False) -> None:
    """In a thread, its question stands above it, and its reading can be changed."""
    if failure := wording.failure(trace):
        plain.note(failure, "warning" if trace.error_kind == "stopped" else "error")
    with card(trace):
        if not in_thread:
            st.html(plain.block(trace.question, "strong"))
        if trace.image_hash:
            st.image(open_picture(memory.image(trace.image_hash)), width=120)
        has_parts = in_thread and show_reading(memory, trace)
        show_outcome(memory, outcome.without_reading(trace) if has_parts else trace)
        if trace.found and not trace.statements and trace.answer_kind != "photo":  # Those say whose they are.
            _show_sources(memory, trace)
        reach = plain.block(trace.coverage, "coverage " + ("whole" if trace.read_everything else "part"))
        st.html(reach + plain.block(wording.provenance(trace), "muted"))
        if trace.query and has_parts:
            links.offer(View(query=trace.query, filters=trace.filters, as_of=trace.as_of))
    for notice in trace.notices:
        plain.note(notice, "warning")


def show_evidence(memory: Memory, trace: Trace) -> None:
    for exchange in outcome.exchanges(trace):
        with st.container(border=True, gap="xsmall", key=_key("exchange", exchange[0][0], trace)):
            before = None
            for number, item in exchange:
                cited = trace.found and number in trace.citations
                marked = bool(trace.query) or (cited and trace.answer_kind == "quotation")
                with st.container(horizontal=True, wrap=False):
                    key = _key("evidence", number, trace)
                    if st.button(str(number), key=key, type="primary" if cited else "secondary", help="Open"):
                        messages.open_message(memory, item.id, item.quote)
                    st.html(messages.card(item, mark_quote=marked, after=before))
                before = item


def show_grounds(memory: Memory, trace: Trace, *, folded: bool = False) -> None:
    """Its rows and passages. Those that would mislead are always folded away."""
    show_computations(memory, trace)
    if not trace.evidence:
        return
    heading = outcome.EVIDENCE_HEADINGS[trace.outcome]
    is_folded = folded or trace.outcome == "nothing" or trace.answer_kind == "needs_scan"
    with st.expander(heading) if is_folded else st.container():
        if not is_folded:
            st.subheader(heading, anchor=False)
        if not trace.found:
            st.caption(outcome.PASSAGES_EXPLAINED)
        show_evidence(memory, trace)


def _show_sources(memory: Memory, trace: Trace) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for number in trace.citations[:MOST_CITATION_BUTTONS]:
            item = trace.evidence[number - 1]
            label = plain.label(f"[{number}] {outcome.said_by(trace, number)}")
            icon = ":material/image:" if item.attachments else ":material/chat:"
            if st.button(label, key=_key("citation", number, trace), icon=icon):
                messages.open_message(memory, item.id, item.quote)


def show_next_steps(memory: Memory, trace: Trace) -> None:
    offer_a_reading(memory, trace)
    offer_to_say_who(memory, trace)
    offer_the_summary(memory, trace)
    if trace.scan:
        offer_for_answer(memory, trace, trace.scan)
    elif trace.error:
        offer_to_ask_again(trace)


def _key(kind: str, number: int, trace: Trace) -> str:
    """The tour shows a baseline's answer beside another."""
    return f"{kind}_{number}{'_rag' * (trace.method == 'rag')}"
