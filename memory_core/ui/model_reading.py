"""The model builder's panel: an estimate first, then a cap, then the run."""

import math

import streamlit as st

from memory_core import Memory, ModelChoice
from memory_core.ingest.model_build import ModelBuild
from memory_core.ingest.model_tasks import Target
from memory_core.language.wording import counted, dollars
from memory_core.spending import Cap
from memory_core.ui import plain, preferences, shell

# The cap sets aside each call's worst case, so one equal to the estimate would stop the run early.
HEADROOM, SPARE_USD, SPARE_TOKENS = 2, 0.25, 20_000
PURPOSES: dict[str, tuple[Target, bool]] = {
    "The graph: statements, facts, dates and topics": ("graph", False),
    "Tables: records in prose, and in the text of images": ("tables", False),
    "Tables, sending the images themselves to a vision model": ("tables", True),
}


def show_model_reading(memory: Memory) -> None:
    st.subheader("Let a model read the archive", anchor=False)
    st.caption(
        "Optional. A model finds what the local rules miss. "
        "Unlike a question, this sends it every message that you select."
    )
    build = memory._latest_build
    if build and not build.finished and memory.status().working:
        _show_running(build)
        return
    if build:
        plain.note(f"{build.report.summary()} {build.report.error or ''}", "error" if build.report.error else "info")
    with shell.shown_errors():
        if choice := preferences.chosen_model(preferences.load()):
            _offer(memory, choice)
        else:
            shell.link("Settings", "Choose a model first")


def _offer(memory: Memory, choice: ModelChoice) -> None:
    conversation = st.selectbox(
        "Conversation", memory._conversations(), None, placeholder="All conversations", width=420
    )
    target, send_images = PURPOSES[st.radio("What to read it for", list(PURPOSES))]
    # An estimate reads everything selected, so it is made on request and kept only for this selection.
    selection = (shell.current_archive(), str(choice), conversation, target, send_images, memory.status().messages)
    if st.button("Estimate the cost"):
        estimate = memory.estimate_build(choice, target=target, send_images=send_images, conversation=conversation)
        st.session_state["estimate"] = (selection, estimate)
    estimated, estimate = st.session_state.get("estimate", (None, None))
    if estimated != selection:
        return
    if not estimate.calls:
        st.info("A model has already read all of this.")
        return
    tokens = estimate.input_tokens + estimate.output_tokens
    plain.note(
        f"Estimate: {counted(estimate.messages, 'message')} will go to {choice.destination} in "
        f"{counted(estimate.calls, 'call')}, about {tokens:,} tokens, {dollars(estimate.cost_usd)}. "
        "A reasoning model's thinking is extra."
    )
    if estimate.cost_usd is None:
        cap = Cap(
            tokens=st.number_input("Most tokens", 0, value=HEADROOM * tokens + SPARE_TOKENS, step=1000, width=220)
        )
    else:
        suggested = math.ceil(100 * (HEADROOM * estimate.cost_usd + SPARE_USD)) / 100
        cap = Cap(usd=st.number_input("Most US dollars", 0.0, value=suggested, step=0.25, width=220))
    if st.button("Send and read", type="primary"):
        memory._queue_build(choice, cap, target=target, send_images=send_images, conversation=conversation)
        memory.resume()
        del st.session_state["estimate"]
        st.rerun()


@st.fragment(run_every=1)
def _show_running(build: ModelBuild) -> None:
    if build.finished:
        st.rerun()
    plain.note(f"Reading. {build.report.summary()}")
    if st.button("Stop", disabled=build.cancelled, help="Calls under way are finished and kept."):
        build.cancelled = True
