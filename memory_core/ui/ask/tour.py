"""The steps of the guided tour. Every answer is worked out on the spot, without a model."""

import streamlit as st

from memory_core import Memory, Trace
from memory_core.ask.request import Question
from memory_core.ask.trace import Method
from memory_core.evaluation.comparison import USUAL_METHODS, compare_keyless, plan_comparison
from memory_core.evaluation.plan import Item
from memory_core.evaluation.records import Run
from memory_core.evaluation.runs import find_run
from memory_core.language.wording import counted
from memory_core.ui.ask.answer import show_answer, show_beside, show_evidence, show_grounds
from memory_core.ui.ask.hops import show_hops
from memory_core.ui.compare.results import show_run
from memory_core.ui.shared import plain
from memory_core.ui.shared.demo import TourStep


def show_step(memory: Memory, step: TourStep) -> None:
    if step.shows == "cost":
        with st.spinner("Counting each method's prompt"):
            run = _compared(memory, step.question)
        show_run(memory, run)
        return
    with st.spinner("Asking. The first question also loads the search models."):
        trace = _asked(memory, step.question, "auto")
        rival = _asked(memory, step.question, "rag") if step.shows == "rag" else None
    left, right = st.columns(2, gap="medium")
    if rival is None:
        with left:
            show_answer(memory, trace)
            show_grounds(memory, trace)
        with right:
            show_beside(memory, trace)
        return
    with left:
        st.subheader("Walking the graph", anchor=False)
        show_answer(memory, trace)
        st.subheader("Plain RAG: the nearest ten", anchor=False)
        if trace.found:
            _show_verdict(trace, rival)
        show_answer(memory, rival)
    with right:
        show_hops(memory, trace)
        with st.expander("The messages that RAG found"):
            show_evidence(memory, rival)


def _show_verdict(trace: Trace, rival: Trace) -> None:
    found = {item.id for item in rival.evidence}
    missed = [f"[{number}]" for number in trace.citations if trace.evidence[number - 1].id not in found]
    messages = counted(len(found), "message")
    if missed:
        plain.note(
            f"Its {messages} do not include {' or '.join(missed)}, which the other answer rests on.",
            "warning",
        )
    else:
        plain.note(f"This time its {messages} include all that the other answer rests on.")


def _asked(memory: Memory, question: str, method: Method) -> Trace:
    """Once for each visitor, and kept out of the history."""
    key = f"tour {method} {question} {_state(memory)}"
    if key not in st.session_state:
        st.session_state[key] = memory.answers.ask_unlisted(Question(question, method)).id
    return memory.trace(st.session_state[key])


def _compared(memory: Memory, question: str) -> Run:
    """An earlier visitor's run serves while the archive is the same, or each would leave one on the Compare page."""
    items = [Item(text=question)]
    if run := find_run(memory, plan_comparison(items, USUAL_METHODS)):
        messages = _state(memory)
        traces = [memory.trace(trial.trace_id) for trial in run.trials.values() if trial.trace_id]
        current = [trace for trace in traces if trace.messages_total == messages and not trace.forgotten]
        if len(current) == len(run.plan.arms):
            return run
    return compare_keyless(memory, items)


def _state(memory: Memory) -> int:
    return memory.status().messages
