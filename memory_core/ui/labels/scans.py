"""A model's scans on the page: the one that an answer calls for, and a new one."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from memory_core import Filters, Memory, ModelChoice, Scan, Trace
from memory_core.ingest.model_plan import Task
from memory_core.labels.scans import Per
from memory_core.ui.ask import asking
from memory_core.ui.labels import teaching
from memory_core.ui.shared import access, model_task, plain, shell

WAYS = {False: "Read every row", True: "Learn from a sample"}


def offer_for_answer(memory: Memory, trace: Trace, scan: Scan) -> None:
    if access.is_read_only():
        return
    with st.container(border=True), shell.shown_errors():
        if model_task.is_running(memory):
            return
        if st.session_state.get("scanned for") == (shell.current_archive(), trace.id):
            model_task.show_outcome(memory, "scan")
            asking.offer_to_ask_again(trace)
            return
        if trace.teachable:
            teaching.offer_to_teach(memory, trace.teachable)
        only = f" {scan.filters}" if scan.filters else ""
        st.html(
            plain.block(f"Have a model scan every {scan.per}{only}", "strong") + plain.block(scan.question, "muted")
        )
        if offer(memory, scan, "answer"):
            st.session_state["scanned for"] = shell.current_archive(), trace.id
            st.rerun()
        shell.link("Labels", "Or write the scan yourself")


def show_new_scan(memory: Memory, filters: Filters) -> None:
    """The form is not drawn while a scan runs, and must still be there if that fails."""
    left, right = st.columns([1, 2])
    key = f"new scan of {shell.current_archive()}"
    name = left.text_input(
        "Name",
        key=f"{key} name",
        persist_state="session",
        placeholder="complaint",
        help="Later questions ask about it by this word.",
    )
    question = right.text_input(
        "Question for each",
        key=f"{key} question",
        persist_state="session",
        placeholder="What is the customer's main complaint?",
    )
    per: Per = left.radio("Label each", get_args(Per), key=f"{key} per", persist_state="session", horizontal=True)
    labels = right.multiselect(
        "Labels to choose from",
        ["yes", "no"],
        key=f"{key} labels",
        persist_state="session",
        accept_new_options=True,
        placeholder="Leave empty for the model's own, or type yours",
    )
    if name.strip() and question.strip():
        with shell.shown_errors():
            if offer(memory, Scan(name=name, question=question, per=per, labels=tuple(labels), filters=filters), "new"):
                st.rerun()


def offer(memory: Memory, scan: Scan, key: str) -> bool:
    """Returns whether it was just started. A yes or no can be learnt from a sample, and both ways are priced."""
    ways = list(WAYS) if scan.is_yes_or_no and not scan.filters else [False]

    def task(choice: ModelChoice, *, learn: bool) -> Task[Any]:
        return memory.labels.scan_task(scan, str(choice), learn=learn)

    tasks = {WAYS[learn]: partial(task, learn=learn) for learn in ways}
    return model_task.offer_ways(memory, tasks, scan, key)
