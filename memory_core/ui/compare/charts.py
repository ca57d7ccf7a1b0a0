"""A run's charts. What was measured is solid; an estimate is hatched, hollow or dashed."""

import html
from collections.abc import Sequence
from math import log10

import plotly.graph_objects as go
import streamlit as st

from memory_core.evaluation.payoff import Curve, Scale, curves
from memory_core.evaluation.records import Metric, Run
from memory_core.evaluation.report import METRIC_NAMES, Report, Score, arm_label
from memory_core.language.wording import counted
from memory_core.llm import ModelCall, TotalUsage
from memory_core.ui.shared import plain
from memory_core.ui.shared.charts import AMBER, BLUE, GREY, SERIES, TEAL

QUALITIES: tuple[Metric, ...] = ("judge", "choice", "contains")
WIDEST_EVEN_AXIS = 8
USUAL_HORIZON, LONGEST_HORIZON = 100, 10_000


def show_score_chart(run: Run, report: Report, dataset: str, metric: Metric) -> None:
    figure = go.Figure()
    for number, arm in enumerate(report.arms):
        if scores := [s for name in report.categories(dataset, metric) if (s := arm.score(metric, dataset, name))]:
            figure.add_bar(
                name=_name(run, number),
                x=[f"{html.escape(score.category)}<br>{score.questions:,}" for score in scores],
                y=[100 * score.mean for score in scores],
                error_y=_whiskers(scores),
                marker_color=_colour(number),
            )
    figure.update_xaxes(title="Category, and its questions")
    figure.update_yaxes(title=f"{METRIC_NAMES[metric]}, %", range=[0, 102])
    _draw(figure, "", f"scores_{run.id}_{dataset}")


def show_cost_charts(run: Run, report: Report, scale: Scale) -> None:
    for dataset in report.datasets:
        if metric := next((metric for metric in QUALITIES if metric in report.metrics(dataset)), None):
            _quality(run, report, scale, dataset, metric)
    if not report.datasets:
        st.caption("Give expected answers to see quality against cost.")
    left, right = st.columns(2, gap="medium")
    with left:
        _by_step(run, report, scale)
    with right:
        _payoff(run, report, scale)


def _by_step(run: Run, report: Report, scale: Scale) -> None:
    shown = [number for number, arm in enumerate(report.arms) if scale.each(arm) is not None]
    figure, names = go.Figure(), [_name(run, number) for number in shown]
    if run.plan.priced_for:
        amounts = [scale.each(report.arms[number]) for number in shown]
        marker = {"color": BLUE, "pattern": {"shape": "/", "fillmode": "overlay", "fgcolor": "white"}, "opacity": 0.7}
        figure.add_bar(name="First prompt (estimate)", x=amounts, y=names, orientation="h", marker=marker)
    else:
        steps = {
            "First call": (slice(1), BLUE),
            "Second call": (slice(1, 2), TEAL),
            "Later calls": (slice(2, None), AMBER),
        }
        for step, (part, colour) in steps.items():
            amounts = [_mean_of_step(run, number, part, scale) for number in shown]
            figure.add_bar(name=step, x=amounts, y=names, orientation="h", marker_color=colour)
    figure.update_layout(barmode="stack", bargap=0.45)
    figure.update_xaxes(_axis(scale, "for one question"))
    figure.update_yaxes(autorange="reversed")
    _draw(figure, "Cost by step", f"steps_{run.id}")


def _mean_of_step(run: Run, arm: int, part: slice, scale: Scale) -> float:
    trials = [trial for trial in run.trials_of(arm) if trial.failure != "too_long"]
    # A retry that used no tokens is not a step.
    calls: list[ModelCall] = [c for t in trials for c in [call for call in t.calls if call.usage.input_tokens][part]]
    usage = TotalUsage.of(calls)
    return (usage.priced_usd if scale.in_dollars else usage.input_tokens + usage.output_tokens) / len(trials)


def _payoff(run: Run, report: Report, scale: Scale) -> None:
    lines = list(curves(run, report, scale))
    crossings = [
        (count, ours, theirs)
        for ours in lines
        for theirs in lines
        if run.plan.arms[theirs.arm].method == "full-context"
        and run.plan.arms[theirs.arm].model == run.plan.arms[ours.arm].model
        and (count := ours.overtakes(theirs))
    ]
    horizon = min(3 * max(count for count, _, _ in crossings), LONGEST_HORIZON) if crossings else USUAL_HORIZON
    figure, counts = go.Figure(), sorted({round(max(horizon, 10) * step / 50) for step in range(51)})
    for line in lines:
        figure.add_scatter(
            name=html.escape(line.name) + " (estimate)" * line.estimated,
            x=counts,
            y=[line.start + line.each * count for count in counts],
            mode="lines",
            line={"color": _colour(line.arm), "dash": _dash(line)},
        )
    figure.update_xaxes(title="Questions asked")
    figure.update_yaxes(_axis(scale, "in all"))
    _draw(figure, "Total cost, with construction", f"payoff_{run.id}")
    if report.construction:
        basis = (
            "A model built this memory, and that cost is from the ledger."
            if report.construction.measured
            else "This memory was built locally, for nothing. A dotted line adds an estimate for a model to build it."
        )
        even = [f"{a.name} is cheaper than {b.name} from about {counted(n, 'question')}." for n, a, b in crossings[:3]]
        plain.text(" ".join([basis, *even]), "muted")


def _quality(run: Run, report: Report, scale: Scale, dataset: str, metric: Metric) -> None:
    figure, keyless, costs = go.Figure(), bool(run.plan.priced_for), []
    for number, arm in enumerate(report.arms):
        if (score := arm.score(metric, dataset)) and (cost := scale.each(arm)) is not None:
            marker = {"size": 14, "color": _colour(number), "symbol": "circle-open" if keyless else "circle"}
            point = {"x": [cost], "y": [100 * score.mean], "error_y": _whiskers([score])}
            # Above and below by turns, since two methods often score the same.
            label = {"text": [_name(run, number)], "textposition": ("top right", "bottom right")[number % 2]}
            figure.add_scatter(name=_name(run, number), mode="markers+text", marker=marker, **point, **label)
            costs.append(cost)
    figure.update_xaxes(_axis(scale, "for one question"), range=[-0.02 * max(costs or [1]), 1.2 * max(costs or [1])])
    if costs and 0 < WIDEST_EVEN_AXIS * min(costs) < max(costs):  # Or full-context would crowd the rest into a corner.
        figure.update_xaxes(type="log", dtick="D2", range=[log10(min(costs) / 1.5), log10(max(costs) * 2.5)])
        figure.update_xaxes(minorloglabels="complete")
    figure.update_yaxes(title=f"{METRIC_NAMES[metric]}, %", range=[-12, 112])
    _draw(figure, f"Quality against cost{f' on {dataset}' if dataset else ''}", f"quality_{run.id}_{dataset}")
    if keyless:
        st.caption("The quality is that of the answers without a model. The cost is an estimate for asking one.")


def _whiskers(scores: Sequence[Score]) -> dict[str, object]:
    above, below = [100 * (s.high - s.mean) for s in scores], [100 * (s.mean - s.low) for s in scores]
    return {"array": above, "arrayminus": below, "color": GREY, "thickness": 1.2, "width": 3}


def _axis(scale: Scale, what: str) -> dict[str, str]:
    unit = "US dollars" if scale.in_dollars else "tokens"
    title = f"Estimated {unit} {what}" if scale.priced_for else f"{unit[0].upper()}{unit[1:]} {what}"
    return {"title": title, "tickprefix": "$" * scale.in_dollars, "exponentformat": "none"}


def _dash(line: Curve) -> str:
    return "dot" if line.supposes_building else "dash" if line.estimated else "solid"


def _name(run: Run, arm: int) -> str:
    return html.escape(arm_label(run, arm))  # Plotly renders HTML, and a model's name is the user's text.


def _colour(arm: int) -> str:
    return SERIES[arm % len(SERIES)]


def _draw(figure: go.Figure, title: str, key: str) -> None:
    figure.update_layout(
        title={"text": title, "font": {"size": 14}},
        height=330 + 14 * len(figure.data),
        margin={"l": 0, "r": 0, "t": 40 if title else 10, "b": 0},
        showlegend=True,
        legend={"orientation": "h", "traceorder": "normal", "yref": "container", "y": 0, "yanchor": "bottom"},
    )
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)
