"""A thread's questions and answers, with the selected one in full."""

from collections.abc import Sequence

import streamlit as st

from memory_core import Memory, Trace
from memory_core.ask.history import Turn
from memory_core.language.wording import counted
from memory_core.llm import ModelCall, TotalUsage
from memory_core.reports import outcome, wording
from memory_core.ui.ask import answer, asking, place
from memory_core.ui.ask.sharing import show_sharing
from memory_core.ui.shared import plain

REACH = 8
"""How many turns show on either side of the selected one."""
_REVEAL = """export default ({ data }) => {
  if (window.tbRevealed === data) return;
  window.tbRevealed = data;
  const turn = () => document.querySelector(".st-key-selected");
  requestAnimationFrame(() => turn()?.scrollIntoView({ block: "start" }));
}"""


def show_turns(memory: Memory, turns: Sequence[Turn], selected: Trace | None) -> None:
    ids = [turn.id for turn in turns]
    at = ids.index(selected.id) if selected and selected.id in ids else len(ids)
    first, end = max(at - REACH, 0), at + REACH + 1
    if first:
        st.button(
            counted(first, "earlier question"), type="tertiary", on_click=place.open_question, args=[ids[first - 1]]
        )
    for number, id_ in list(enumerate(ids))[first:end]:
        if selected and number == at:
            _show_selected(memory, selected, ids[number - 1] if number else None)
        else:
            _show_in_brief(memory.trace(id_))
    if later := ids[end:]:
        st.button(counted(len(later), "later question"), type="tertiary", on_click=place.open_question, args=[later[0]])


def show_total(questions: int, calls: Sequence[ModelCall]) -> None:
    plain.text(f"This thread: {counted(questions, 'question')} · {wording.bill(TotalUsage.of(calls))}", "total")


def show_question(typed: str, trace: Trace | None) -> None:
    """With how it was read, if it was taken as a follow-up."""
    note = ""
    if trace and trace.follows and not trace.forgotten:
        note = plain.block(f"Read as: {trace.question}" if trace.question != typed else "A follow-up", "muted")
    st.html(f'<div class="tb-bubble">{plain.block(typed, "asked")}{note}</div>')


def reveal(what: str) -> None:
    """Scrolls to the selected turn, once for each `what`."""
    st.components.v2.component("threadback_reveal", js=_REVEAL)(key="unseen-reveal", data=what)


def _show_selected(memory: Memory, trace: Trace, before: int | None) -> None:
    with st.container(key="selected", gap="xsmall"):
        show_question(trace.follow_up or trace.question, trace)
        if trace.forgotten:
            st.container(border=True).html(plain.block(trace.answer, "muted"))
        else:
            answer.show_answer(memory, trace, in_thread=True)
            answer.show_next_steps(memory, trace)
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                show_sharing(memory, trace)
                asking.offer_the_other_reading(trace, before)
            answer.show_grounds(memory, trace, folded=trace.found)
        reveal(str(trace.id))


def _show_in_brief(trace: Trace) -> None:
    with st.container(gap="xsmall"):
        show_question(trace.follow_up or trace.question, trace)
        with st.container(border=True, gap=None, key=f"turn-{trace.outcome}-{trace.id}"):
            text, small_print = outcome.in_brief(trace)
            st.html(plain.block(text, "brief") + plain.block(small_print, "muted"))
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(plain.block(wording.bill(trace.usage), "muted"), width="stretch")
                st.button("Open", f"open_{trace.id}", type="tertiary", on_click=place.open_question, args=[trace.id])
