"""Questions as they are answered: their steps, hops and cost so far, the text as it comes, and Stop."""

import re
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory_core import Trace
from memory_core.ask.history import Turn
from memory_core.ask.model.prompts import NOT_FOUND
from memory_core.language.wording import shortened
from memory_core.llm import TotalUsage
from memory_core.reports import wording
from memory_core.ui.ask import thread
from memory_core.ui.ask.hops import show_hops_so_far
from memory_core.ui.ask.running import Job
from memory_core.ui.shared import plain

REDRAW_SECONDS = 0.25
MOST_ENDED_AT_ONCE = 3
# The model's own citations mean nothing to a reader until they are checked and numbered. The last may be unfinished.
_MARKS = re.compile(rf" ?\[[mr]\d[mr\d,; –-]*\]| ?\[[mr\d,; –-]*$|^{NOT_FOUND}:? ?")


def show_jobs(
    turns: Sequence[Turn], jobs: Sequence[Job], watched: Job | None, total: DeltaGenerator, beside: DeltaGenerator
) -> None:
    """Redraws itself until one of them ends, and then the page."""
    going = [job for job in jobs if not job.error]

    def draw() -> None:
        if any(job.ended.is_set() for job in going):
            st.rerun()
        traces = {job: job.so_far for job in jobs}
        for job, trace in traces.items():
            with st.container(key="selected" if job is watched else None, gap="xsmall"):
                _show_job(job, trace)
                if job is watched:
                    thread.reveal(job.key)
        # Streamlit clears old elements only when a run ends undisturbed, so those of ended questions are overwritten.
        for _ in range(MOST_ENDED_AT_ONCE):
            st.empty()
        if turns or going:
            with total:
                calls = [call for turn in turns for call in turn.calls]
                calls += [call for trace in traces.values() if trace for call in trace.calls]
                thread.show_total(len(turns) + len(going), calls)
        if watched in going:
            with beside:
                _show_progress(next(filter(None, traces.values()), None))

    # A fragment even when nothing is going on, since a last redraw may still be on its way from the browser.
    st.fragment(draw, run_every=REDRAW_SECONDS if going else None)()


def _show_job(job: Job, trace: Trace | None) -> None:
    thread.show_question(job.asked.text, trace)
    if job.error:
        plain.note(job.error, "error")
        return
    text = _MARKS.sub("", job.text)
    with st.container(border=True, gap="xsmall", key=f"writing-{job.key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(plain.block(_doing(job, trace, is_writing=bool(text)), "muted doing"), width="stretch")
            st.button("Stop", f"stop_{job.key}", icon=":material/stop:", disabled=job.stop.is_set(), on_click=job.halt)
        plain.text(text, "draft")


def _doing(job: Job, trace: Trace | None, *, is_writing: bool) -> str:
    if job.stop.is_set():
        return "Stopping"
    if job.waits_for():
        return "Waiting for the answer before"
    if is_writing:
        return "Writing. Its citations are checked at the end."
    if trace and trace.steps:
        return f"{shortened(trace.steps[-1].tool, 30)}: {shortened(trace.steps[-1].summary, 70)}"
    return "Looking. The first question also loads the search models."


def _show_progress(trace: Trace | None) -> None:
    plain.text(f"So far: {wording.bill(TotalUsage.of(trace.calls if trace else []))}", "strong")
    if trace:
        lines = (
            plain.block(f"{number}. {shortened(step.tool, 30)}: {shortened(step.summary, 90)}", "step")
            + plain.block(shortened(step.reason, 120), "muted") * (step.call is not None)
            for number, step in enumerate(trace.steps, 1)
        )
        st.html(f"<div>{''.join(lines)}</div>")
        show_hops_so_far(trace)
