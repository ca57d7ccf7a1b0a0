"""A run's results. Measured figures are plain, estimates are marked "≈", and published ones are kept apart."""

import streamlit as st

from memory_core import Memory
from memory_core.evaluation import intervals, published
from memory_core.evaluation.cheapest import cheapest_in_words
from memory_core.evaluation.payoff import Scale
from memory_core.evaluation.records import Run
from memory_core.evaluation.report import METRIC_NAMES, Report, report_of, spending_in_words
from memory_core.evaluation.sheets import category_table, cost_table, score_table
from memory_core.ui.compare.answers import show_answers
from memory_core.ui.compare.charts import show_cost_charts, show_score_chart
from memory_core.ui.shared import plain

MEASURED, ESTIMATED, PUBLISHED = ":green-badge[Measured]", ":orange-badge[Estimated]", ":violet-badge[Published]"


def show_run(memory: Memory, run: Run) -> None:
    """Any page may call this, with a run that is finished or not."""
    if not run.trials:
        return
    report = report_of(run)
    if report.notes:
        plain.note("\n".join(report.notes), "warning")
    if len(run.plan.items) == 1:
        show_answers(memory, run)
        _show_costs(run, report)
        return
    for dataset in report.datasets:
        _show_scores(run, report, dataset)
    _show_costs(run, report)
    st.subheader("Question by question", anchor=False)
    show_answers(memory, run)
    _show_published(report)


def _show_scores(run: Run, report: Report, dataset: str) -> None:
    st.subheader(f"{dataset or 'Scores'} {MEASURED}", anchor=False)
    st.dataframe(score_table(run, report, dataset), hide_index=True)
    st.caption(f"In percent. {intervals.METHOD}")
    if metrics := [metric for metric in report.metrics(dataset) if len(report.categories(dataset, metric)) > 1]:
        key = f"metric_{run.id}_{dataset}"
        metric = st.selectbox("By category", metrics, format_func=METRIC_NAMES.__getitem__, key=key, width=260)
        chart, table = st.tabs(["Chart", "Table"])
        with chart:
            show_score_chart(run, report, dataset, metric)
        table.dataframe(category_table(run, report, dataset, metric), hide_index=True)


def _show_costs(run: Run, report: Report) -> None:
    rows = cost_table(run, report)
    if not rows:
        return
    st.subheader(f"Cost {ESTIMATED if run.plan.priced_for else MEASURED}", anchor=False)
    priced = run.plan.priced_for
    verdict = st.container()
    st.dataframe(rows, hide_index=True)
    if priced:
        st.caption(
            "No model was called. These are the prompts that each method would send first, for all the questions, "
            "at the prices of the day of the run. "
            "The reply is extra, and so is any further call: the baselines make one, the others may make several."
        )
    else:
        plain.text(f"{spending_in_words(run, report)} Input includes cached, and output includes reasoning.", "muted")
    model = st.selectbox("Priced for", priced, key=f"priced_{run.id}", width=320) if len(priced) > 1 else None
    scale = Scale.of(report, model or next(iter(priced), None))
    if cheapest := cheapest_in_words(run, scale):
        verdict.html(plain.block(cheapest, "note"))
    show_cost_charts(run, report, scale)


def _show_published(report: Report) -> None:
    if results := [result for result in published.RESULTS if result.dataset in report.datasets]:
        with st.expander(f"{PUBLISHED} The papers' own figures"):
            st.caption(published.CAVEAT)
            rows = [{name.capitalize(): value for name, value in result._asdict().items()} for result in results]
            st.dataframe(rows, hide_index=True, column_config={"Score": "Published score"})
