"""Having a model read many messages: an estimate first, then a cap, then the run."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from memory_core import Memory, ModelChoice, ThreadbackError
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


TaskFor = Callable[[ModelChoice], Task[Any]]


def offer(memory: Memory, task_for: TaskFor, selection: object, key: str) -> bool:
    """Returns whether the run was just started. An estimate holds for as long as `selection` is the same."""
    return offer_ways(memory, {"": task_for}, selection, key)


def offer_ways(memory: Memory, ways: Mapping[str, TaskFor], selection: object, key: str) -> bool:
    """Likewise, for work that can be done in several ways. Their estimates stand side by side."""
    choice = preferences.chosen_model(preferences.load())
    if choice is None:
        shell.link("Settings", "Choose a model first")
        return False
    # An estimate reads everything selected, so it is made on request.
    prices = load_policy().prices
    selection = (
        shell.current_archive(),
        str(choice),
        choice.endpoint,
        prices,
        selection,
        key,
        memory.status().messages,
    )
    if st.button("Estimate the cost", key=f"estimate_{key}", help="Nothing is sent."):
        with st.spinner("Counting"):
            st.session_state["estimate"] = (selection, _estimates(memory, ways, choice))
    estimated, estimates = st.session_state.get("estimate", (None, {}))
    if estimated != selection:
        return False
    way = next(iter(estimates))
    if not estimates[way].calls:
        st.info("There is nothing here that a model has not read already.")
        return False
    if len(estimates) > 1:
        costs = [plain.label(one.in_brief()) for one in estimates.values()]
        way = st.radio("How", list(estimates), captions=costs, key=f"way_{key}", horizontal=True)
    plain.note(estimates[way].summary(choice))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cap = _cap(estimates[way])
        if not st.button("Send and read", type="primary", key=f"send_{key}"):
            return False
    memory.work.queue_task(ways[way](choice), choice, cap)
    memory.resume()
    del st.session_state["estimate"]
    return True


def _estimates(memory: Memory, ways: Mapping[str, TaskFor], choice: ModelChoice) -> dict[str, BuildEstimate]:
    """A further way is left out where it cannot be taken now, or would save nothing."""
    (name, first), *others = ways.items()
    estimates = {name: memory.work.estimate(first(choice), choice)}
    for other, task_for in others:
        with suppress(ThreadbackError):
            if 0 < (estimate := memory.work.estimate(task_for(choice), choice)).messages < estimates[name].messages:
                estimates[other] = estimate
    return estimates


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
