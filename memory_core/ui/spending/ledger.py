"""The ledger: filters, totals, a chart and the single calls."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import partial

import streamlit as st

from memory_core.language.wording import counted, dollars
from memory_core.llm import Usage, cost_in_words
from memory_core.spending import report
from memory_core.spending.ledger import Entry, read_ledger
from memory_core.spending.report import GROUPINGS, Grouping, Total
from memory_core.ui.shared import access, plain, shell
from memory_core.ui.spending.chart import draw

PERIODS = {"Today": 1, "Last 7 days": 7, "Last 30 days": 30, "Last 90 days": 90, "All time": None}
FACETS: tuple[Grouping, ...] = ("model", "archive", "purpose")
SHOWN_CALLS = 1000
_FIGURES = {
    **{name: st.column_config.NumberColumn(format="localized") for name in ("Calls", "Input", "Cached", "Output")},
    "Cost": st.column_config.TextColumn(alignment="right"),
}


def show_ledger() -> list[Entry]:
    """Gives the period's entries."""
    period_column, *facet_columns = st.columns(1 + len(FACETS))
    days = PERIODS[period_column.selectbox("Period", list(PERIODS), 2)]
    entries, left_out = read_ledger(date.today() - timedelta(days - 1) if days else None)
    if access.is_read_only():  # Even an archive's name can give something away.
        entries, left_out = [entry for entry in entries if access.may_see(entry.archive)], []
    chosen = entries
    for column, facet in zip(facet_columns, FACETS, strict=True):
        options = sorted({getattr(entry, facet) for entry in entries})
        if wanted := column.multiselect(facet.capitalize(), options, placeholder="All", key=f"spending_{facet}"):
            chosen = [entry for entry in chosen if getattr(entry, facet) in wanted]
    for reason in left_out:
        plain.note(reason, "warning")
    if chosen:
        total = Total.of(chosen)
        _show_total(total)
        _show_chart(chosen, priced=bool(total.cost.priced_usd))
        sums, calls = st.tabs(["Totals", "Single calls"])
        with sums:
            _show_totals(chosen)
        with calls:
            _show_calls(chosen)
    elif entries:
        plain.note("No call matches all of these filters.")
    else:
        plain.note("No model was called in this period. Importing, searching and asking without a model cost nothing.")
        shell.link("Settings", "Choose a model")
    return entries


def _show_total(total: Total) -> None:
    usage, cost = total.usage, total.cost
    partly = cost.usd is None and cost.priced_usd
    cached = usage.cached_tokens / (usage.input_tokens or 1)
    figures = {
        "Cost": (
            f"at least {dollars(cost.priced_usd)}" if partly else total.cost_in_words().split(",")[0],
            "US dollars",
        ),
        "Model calls": (f"{total.calls:,}", f"{total.failed_calls:,} failed"),
        "Input tokens": (f"{usage.input_tokens:,}", f"{cached:.0%} read from a cache"),
        "Output tokens": (f"{usage.output_tokens:,}", f"{usage.reasoning_tokens:,} for reasoning"),
    }
    for column, (label, (value, detail)) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, value, detail, delta_color="off", delta_arrow="off", border=True)
    if cost.unknown_calls:
        plain.note(
            f"The cost of {counted(cost.unknown_calls, 'call')} is "
            f"{cost_in_words(cost._replace(priced_usd=Decimal(0), unpriced_calls=0))}, which the caps count in full. "
            "A server reports no tokens for a call that timed out, was stopped or is still under way.",
            "warning",
        )
    if cost.unpriced_calls:
        plain.note(
            f"The cost leaves out {counted(cost.unpriced_calls, 'unpriced call')}, whose model had no price. "
            "To price later calls, open “Prices and caps”.",
            "warning",
        )


def _show_chart(entries: Sequence[Entry], *, priced: bool) -> None:
    with st.container(horizontal=True, gap="medium"):
        measure = st.segmented_control(
            "Each day's", ["Cost", "Tokens"], default="Cost" if priced else "Tokens", required=True
        )
        split = st.segmented_control("Split by", FACETS, default="model", format_func=str.capitalize, required=True)
    st.plotly_chart(draw(entries, split, in_dollars=measure == "Cost"), config={"displayModeBar": False})


def _show_totals(entries: Sequence[Entry]) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"):
        picked = st.pills(
            "Add up by", GROUPINGS, selection_mode="multi", default=["model", "purpose"], format_func=str.capitalize
        )
        by = [grouping for grouping in GROUPINGS if grouping in picked]
        st.download_button(
            "Export the totals",
            partial(report.totals_csv, entries, by),
            "spending.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    rows = [
        {**dict(zip(map(str.capitalize, by), key, strict=True)), "Calls": total.calls, **_tokens(total.usage)}
        | {"Cost": total.cost_in_words()}
        for key, total in report.totals(entries, by).items()
    ]
    st.dataframe(rows, hide_index=True, column_config=_FIGURES)


def _show_calls(entries: Sequence[Entry]) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"):
        cut = f" The latest {SHOWN_CALLS:,} are shown, and the export has all." if len(entries) > SHOWN_CALLS else ""
        st.caption(f"Each retry is a call of its own.{cut}")
        st.download_button(
            "Export the calls",
            partial(report.calls_csv, entries),
            "calls.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    rows = [
        {"Started": f"{entry.call.started.astimezone():%Y-%m-%d %H:%M:%S}"}
        | {facet.capitalize(): getattr(entry, facet) for facet in FACETS}
        | _tokens(entry.call.usage)
        | {"Cost": cost_in_words(entry.call), "Error": entry.call.error or ""}
        for entry in reversed(entries[-SHOWN_CALLS:])
    ]
    st.dataframe(rows, hide_index=True, column_config=_FIGURES)


def _tokens(usage: Usage) -> dict[str, int]:
    return {"Input": usage.input_tokens, "Cached": usage.cached_tokens, "Output": usage.output_tokens}
