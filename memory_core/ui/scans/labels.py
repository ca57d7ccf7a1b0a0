"""Scans on the page: the one that an answer calls for, a new one, and those that are saved."""

from functools import partial
from typing import get_args

import streamlit as st

from memory_core import Filters, Memory, Scan, Trace
from memory_core.ask.figures.plots import IN_AN_ANSWER
from memory_core.ask.trace import Chart, Point
from memory_core.browse.overview import ScanSummary
from memory_core.ingest.scan_task import ScanTask
from memory_core.labels.columns import TABLE_OF
from memory_core.labels.scans import Per, choices
from memory_core.language.wording import counted, shortened
from memory_core.ui.ask import asking
from memory_core.ui.shared import access, model_task, plain, shell
from memory_core.ui.shared.charts import show_chart

ROWS_OFFERED = 1000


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
        only = f" {scan.filters}" if scan.filters else ""
        st.html(plain.block(f"Scan every {scan.per}{only}", "strong") + plain.block(scan.question, "muted"))
        if _offer(memory, scan, "answer"):
            st.session_state["scanned for"] = shell.current_archive(), trace.id
            st.rerun()
        shell.link("Scans", "Or write the scan yourself")


def show_new_scan(memory: Memory, filters: Filters) -> None:
    left, right = st.columns([1, 2])
    name = left.text_input("Name", placeholder="complaint", help="Later questions ask about it by this word.")
    question = right.text_input("Question for each", placeholder="What is the customer's main complaint?")
    per: Per = left.radio("Label each", get_args(Per), horizontal=True)
    labels = right.multiselect(
        "Labels to choose from",
        ["yes", "no"],
        accept_new_options=True,
        placeholder="Leave empty for the model's own, or type yours",
    )
    if name.strip() and question.strip():
        with shell.shown_errors():
            if _offer(
                memory, Scan(name=name, question=question, per=per, labels=tuple(labels), filters=filters), "new"
            ):
                st.rerun()


def show_saved(memory: Memory, summary: ScanSummary, filters: Filters, *, may_change: bool) -> None:
    scan, counts = summary.scan, summary.counts
    done = sum(counts.values())
    st.html(plain.block(scan.name, "large strong") + plain.block(scan.question))
    plain.text(f"{summary.note} {done:,} of {counted(summary.rows, scan.per)} are labelled.", "muted")
    points = [Point(label=label, number=count, deciding=False) for label, count in counts.items()]
    if points:
        chart = Chart(kind="bars", unit=None, points=points[: IN_AN_ANSWER.bars], total=len(points))
        show_chart(chart, f"scan {scan.name}")
    with st.container(horizontal=True, gap="xsmall"):
        rows = partial(memory.answers.table_csv, TABLE_OF[scan.per], scan.name)
        st.download_button(
            "CSV", rows, "labels.csv", "text/csv", f"csv {scan.name}", icon=":material/download:", on_click="ignore"
        )
        if may_change:
            _show_changes(memory, scan, list(counts))
    if may_change and done < summary.rows:
        st.caption("Label the rest, within the filters above. What is labelled is not sent again.")
        if _offer(memory, scan.model_copy(update={"filters": filters}), f"more {scan.name}"):
            st.rerun()


def _show_changes(memory: Memory, scan: Scan, labels: list[str]) -> None:
    if labels:
        correcting = st.popover(
            "Correct a label", icon=":material/edit:", key=f"correcting {scan.name}", on_change="rerun"
        )
        if correcting.open:  # It loads a thousand messages.
            with correcting:
                _show_correction(memory, scan, labels)
    if len(labels) > 1 and not scan.labels:
        with (
            st.popover("Merge labels", icon=":material/merge:", key=f"merging {scan.name}"),
            st.form(f"merge {scan.name}", border=False, width=320),
        ):
            label, into = st.selectbox("Merge", labels, len(labels) - 1), st.selectbox("into", labels)
            if st.form_submit_button("Merge", type="primary"):
                memory.labels.merge(scan.name, label, into)
                st.rerun()
    with st.popover("Delete", icon=":material/delete:", key=f"deleting {scan.name}"):
        st.caption("Its labels go, and would have to be paid for again.")
        if st.button("Delete this scan", type="primary", key=f"delete {scan.name}"):
            memory.delete_scan(scan.name)
            st.rerun()


def _show_correction(memory: Memory, scan: Scan, labels: list[str]) -> None:
    label = st.selectbox("Labelled", labels, key=f"labelled {scan.name}", width=420)
    rows = memory.labels.rows(scan.name, label, ROWS_OFFERED)
    titles = {
        id_: shortened(f"{one.conversation}: {one.text or ', '.join(one.images)}", 90) for id_, one in rows.items()
    }
    row_id = st.selectbox(
        scan.per.capitalize(), list(titles), None, format_func=titles.__getitem__, key=f"row {scan.name}"
    )
    others = [other for other in choices(scan, labels) if other != label]
    right = st.selectbox("Should be", others, key=f"right {scan.name}")
    if st.button("Correct", type="primary", key=f"correct {scan.name}", disabled=not (row_id and right)) and row_id:
        memory.labels.correct(scan.name, row_id, right)
        st.rerun()


def _offer(memory: Memory, scan: Scan, key: str) -> bool:
    return model_task.offer(memory, lambda choice: ScanTask(scan, str(choice)), scan, key)
