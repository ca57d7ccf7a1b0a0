"""A saved column of labels on the page: its counts, the rows behind each label, and the changes that can be made."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from memory_core import Filters, Memory, Scan
from memory_core.ask.figures.plots import IN_AN_ANSWER
from memory_core.ask.trace import Chart, Point
from memory_core.browse.overview import ScanSummary
from memory_core.labels.scans import BLANK
from memory_core.language.wording import counted, shortened
from memory_core.ui.labels import scans, teaching
from memory_core.ui.shared import plain, shell
from memory_core.ui.shared.charts import show_chart
from memory_core.ui.shared.labelled import offer_to_undo, show_rows


def show_saved(memory: Memory, summary: ScanSummary, filters: Filters, *, may_change: bool) -> None:
    scan, counts = summary.scan, summary.counts
    done, key = sum(counts.values()), f"{scan.name} of {shell.current_archive()}"
    st.html(plain.block(scan.name, "large strong") + plain.block(scan.question) * (scan.question.lower() != scan.name))
    plain.text(f"{summary.note} {done:,} of {counted(summary.rows, scan.per)} are labelled.", "muted")
    points = [Point(label=label, number=count, deciding=False) for label, count in counts.items()]
    if points:
        chart = Chart(kind="bars", unit=None, points=points[: IN_AN_ANSWER.bars], total=len(points))
        show_chart(chart, f"scan {scan.name}")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if may_change and scan.kind == "taught" and BLANK not in scan.question:
            st.button("Mark more", f"teach {key}", icon=":material/school:", on_click=teaching.go_on, args=[scan.name])
        rows = partial(memory.labels.csv, scan.name)
        st.download_button(
            "CSV", rows, "labels.csv", "text/csv", f"csv {scan.name}", icon=":material/download:", on_click="ignore"
        )
        if may_change:
            _show_changes(memory, scan, list(counts))
    opened = st.selectbox(
        f"Open the {scan.per}s labelled",
        list(counts),
        None,
        key=f"labelled {key}",
        placeholder="Choose a label",
        width=360,
    )
    if opened:
        show_rows(memory, scan, opened, counts, Filters(), may_change=may_change)
    if may_change and scan.kind == "scan" and (done < summary.rows or summary.learnt):
        st.caption("Have the model label more, within the filters above. What it has labelled is not sent again.")
        if scans.offer(memory, scan.model_copy(update={"filters": filters}), f"more {scan.name}"):
            st.rerun()


def _show_changes(memory: Memory, scan: Scan, labels: Sequence[str]) -> None:
    if len(labels) > 1 and not scan.labels:
        with (
            st.popover("Merge labels", icon=":material/merge:", key=f"merging {scan.name}"),
            st.form(f"merge {scan.name}", border=False, width=320, clear_on_submit=True),
        ):
            label, into = (
                st.selectbox(title, labels, None, format_func=partial(shortened, length=60), placeholder="Choose one")
                for title in ("Merge", "into")
            )
            if st.form_submit_button("Merge", type="primary"):
                memory.labels.merge(scan.name, label or "", into or "")
                st.rerun()
    with st.popover("Delete", icon=":material/delete:", key=f"deleting {scan.name}"):
        st.caption("Your marks go with it." if scan.kind == "taught" else "Its labels would have to be paid for again.")
        if st.button(
            f"Delete this {'label' if scan.kind == 'taught' else 'scan'}", f"delete {scan.name}", type="primary"
        ):
            memory.delete_scan(scan.name)
            st.rerun()
    offer_to_undo(memory, scan.name)
