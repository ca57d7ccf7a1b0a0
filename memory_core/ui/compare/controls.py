"""A run's heading, with its progress and the ways to stop, resume, export and delete it."""

import streamlit as st

from memory_core import Memory
from memory_core.evaluation import background, runs
from memory_core.evaluation.records import Run
from memory_core.evaluation.report import report_of, spending_in_words
from memory_core.evaluation.runner import Runner
from memory_core.evaluation.sheets import export_trials
from memory_core.ui.compare.models import cap_input, check_keys, destinations
from memory_core.ui.shared import access, plain, shell
from memory_core.ui.shared.preferences import choice_for

REDRAWS = 10
"""How often the results below are redrawn in the course of a run."""


def show_controls(memory: Memory, run: Run) -> None:
    job = background.job_for(memory, run.id)
    working = job is not None and job.runner is not None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        about = f"{run.plan.kind.capitalize()} of {run.created.astimezone():%d %b %Y, %H:%M}"
        about += f" · answered {'by ' + ', '.join(run.plan.answerers) if run.plan.answerers else 'without a model'}"
        about += f" · judged by {run.plan.judge}" if run.plan.judge else ""
        st.html(plain.block(run.plan.title, "large strong") + plain.block(about, "muted"), width="stretch")
        st.download_button(
            "Export",
            lambda: export_trials(memory, run),
            f"{run.plan.kind}-{run.id}.csv",
            "text/csv",
            icon=":material/download:",
            disabled=not run.trials,
            on_click="ignore",
        )
        if not access.is_read_only():
            _offer_deleting(memory, run, disabled=working)
    if job and working:
        with st.container(border=True):
            _show_progress(job, run.id, drawn_at=REDRAWS * run.done // run.plan.size)
    elif not run.state.finished:
        if job and runs.load_run(memory, run.id).state != run.state:  # It ended while the page was drawn.
            st.rerun()
        with shell.shown_errors():
            _offer_resuming(memory, run, (job and job.error) or run.state.stopped)


def show_other_runs(memory: Memory, opened: int | None) -> None:
    """Those under way and, above the form, the latest if it stopped short while nobody was looking."""
    going = background.jobs_in(memory)
    latest = [] if opened else [listing.id for listing in runs.list_runs(memory, 1)]
    for run_id in sorted({*going, *latest} - {opened or 0}):
        run = runs.load_run(memory, run_id)
        if run.state.finished:
            continue
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                state = "Running" if run_id in going else "Unfinished"
                st.html(plain.block(f"{state}: {run.plan.title}", "strong"), width="stretch")
                if st.button("Open", f"open run {run_id}"):
                    st.query_params["run"] = str(run_id)
                    st.rerun()
            if job := going.get(run_id):
                _show_progress(job, run_id, drawn_at=REDRAWS)


def _offer_deleting(memory: Memory, run: Run, *, disabled: bool) -> None:
    with st.popover("Delete", icon=":material/delete:", disabled=disabled), shell.shown_errors():
        st.caption("Its answers and traces go. What it spent stays in the ledger.")
        if st.button("Delete this run", type="primary", disabled=disabled):
            runs.delete_run(memory, run.id)
            del st.query_params["run"]
            st.rerun()


@st.fragment(run_every=1)
def _show_progress(job: background.Job, run_id: int, *, drawn_at: int) -> None:
    runner = job.runner
    if runner is None:
        st.rerun()
    share, words = runner.progress()
    if int(REDRAWS * share) > drawn_at + 1:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        stop = runner.stop
        st.progress(share, "Stopping after this trial" if stop.is_set() else words)
        st.button("Stop", f"stop run {run_id}", "What is done is kept.", on_click=stop.set, disabled=stop.is_set())


def _offer_resuming(memory: Memory, run: Run, reason: str | None) -> None:
    reason = reason or "It was interrupted, or is going on elsewhere."
    paid = f" {spending_in_words(run, report_of(run))}" * bool(run.plan.called)
    plain.note(f"This run is unfinished. {reason}{paid}", "warning")
    if access.is_read_only():
        return
    if run.plan.kind == "evaluation":
        st.caption("To resume it, give the same `threadback eval` command again.")
        return
    choices = [choice_for(name) for name in [*run.plan.called, *run.plan.priced_for]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cap = cap_input(run.state.cap) if run.plan.called else run.state.cap
        pressed = st.button("Resume", type="primary", icon=":material/play_arrow:")
    if run.plan.called:
        plain.text(f"The rest goes to {destinations(choices)}. No finished trial is paid for again.", "muted")
    if pressed:
        check_keys(choices if run.plan.called else [])
        background.start(memory, Runner(memory, run.plan, choices, cap), run.id)
        st.rerun()
