"""Having a model read many messages: an estimate first, then a cap, then the run."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from memory_core import Memory, ModelChoice
from memory_core.ingest.model_build import ModelBuild
from memory_core.ingest.model_plan import BuildEstimate, Task
from memory_core.spending import Cap
from memory_core.spending.policy import load_policy
from memory_core.ui.shared import plain, preferences, shell

# The cap sets aside each call's worst case, so one equal to the estimate would stop the run early.
HEADROOM, SPARE_USD, SPARE_TOKENS = 2, 0.25, 20_000


def is_running(memory: Memory) -> bool:
    """Shows the progress, if so."""
    build = memory.work.latest_build
    if build and not build.finished and memory.status().working:
        _show_running(build)
        return True
    return False


def show_outcome(memory: Memory, purpose: str) -> None:
    if (build := memory.work.latest_build) and build.purpose == purpose:
        plain.note(f"{build.report.summary()} {build.report.error or ''}", "error" if build.report.error else "info")


def offer(memory: Memory, task_for: Callable[[ModelChoice], Task[Any]], selection: object, key: str) -> bool:
    """Returns whether the run was just started. An estimate holds for as long as `selection` is the same."""
    choice = preferences.chosen_model(preferences.load())
    if choice is None:
        shell.link("Settings", "Choose a model first")
        return False
    # An estimate reads everything selected, so it is made on request.
    prices = load_policy().prices
    selection = (shell.current_archive(), str(choice), choice.endpoint, prices, selection, memory.status().messages)
    if st.button("Estimate the cost", key=f"estimate_{key}", help="Nothing is sent."):
        with st.spinner("Counting"):
            st.session_state["estimate"] = (selection, memory.work.estimate(task_for(choice), choice))
    estimated, estimate = st.session_state.get("estimate", (None, None))
    if estimated != selection:
        return False
    if not estimate.calls:
        st.info("There is nothing here that a model has not read already.")
        return False
    plain.note(estimate.summary(choice))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cap = _cap(estimate)
        if not st.button("Send and read", type="primary", key=f"send_{key}"):
            return False
    memory.work.queue_task(task_for(choice), choice, cap)
    memory.resume()
    del st.session_state["estimate"]
    return True


def _cap(estimate: BuildEstimate) -> Cap:
    if estimate.cost_usd is None:
        tokens = HEADROOM * (estimate.input_tokens + estimate.output_tokens) + max(
            estimate.reserve_tokens, SPARE_TOKENS
        )
        return Cap(tokens=st.number_input("Most tokens", 0, value=tokens, step=1000, width=220))
    suggested = math.ceil(100 * (HEADROOM * estimate.cost_usd + max(estimate.reserve_usd, SPARE_USD))) / 100
    return Cap(usd=st.number_input("Most US dollars", 0.0, value=suggested, step=0.25, width=220))


@st.fragment(run_every=1)
def _show_running(build: ModelBuild) -> None:
    if build.finished:
        st.rerun()
    plain.note(f"Reading. {build.report.summary()}")
    if st.button("Stop", disabled=build.cancelled, help="Calls under way are finished and kept."):
        build.cancelled = True
