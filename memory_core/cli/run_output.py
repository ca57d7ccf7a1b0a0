"""Prints a comparison or an evaluation."""

from collections.abc import Callable, Sequence

from memory_core import Memory, ModelChoice
from memory_core.cli.common import say, warn
from memory_core.evaluation import intervals
from memory_core.evaluation.cheapest import cheapest_in_words
from memory_core.evaluation.forecast import BASIS, Forecast
from memory_core.evaluation.payoff import Scale
from memory_core.evaluation.records import Run
from memory_core.evaluation.report import METRIC_NAMES, arm_label, report_of, spending_in_words
from memory_core.evaluation.sheets import Table, category_table, cost_table, score_table, trace_of
from memory_core.language.wording import shortened
from memory_core.reports.outcome import outcome_text

MOST_QUESTIONS_PRINTED = 5


def print_forecast(forecast: Forecast, choices: Sequence[ModelChoice]) -> None:
    lines = [*forecast.lines, forecast.total]
    _table([{"Estimate": line.name, "Tokens": line.tokens(), "Price": line.price()} for line in lines], warn)
    cap = forecast.cap
    enough = f"--max-tokens {cap.tokens}" if cap.usd is None else f"--max-usd {cap.usd:.2f}"
    hosts = ", ".join(dict.fromkeys(choice.destination for choice in choices))
    warn(f"{BASIS} {enough} should see it through. The prompts go to {hosts}; full-context's is the whole archive.\n")


def print_run(memory: Memory, run: Run) -> None:
    report = report_of(run)
    say(f"Run {run.id}, with {', '.join(run.plan.answerers) or 'no model'}. {run.plan.title}\n")
    if run.plan.kind == "comparison" and len(run.plan.items) <= MOST_QUESTIONS_PRINTED:
        _answers(memory, run)
    for dataset in report.datasets:
        say(f"{dataset or 'Scores'}, in percent")
        _table(score_table(run, report, dataset), say)
        for metric in report.metrics(dataset):
            if metric in ("recall@10", "judge", "choice", "f1") and len(report.categories(dataset, metric)) > 1:
                say(f"{dataset}: {METRIC_NAMES[metric]}, by category")
                _table(category_table(run, report, dataset, metric), say)
    _table(cost_table(run, report), say)
    cheapest = cheapest_in_words(run, Scale.of(report, next(iter(run.plan.priced_for), None)))
    method = intervals.METHOD * bool(report.datasets)
    for line in filter(None, [cheapest, spending_in_words(run, report), method, *report.notes]):
        say(line)


def _answers(memory: Memory, run: Run) -> None:
    for number, item in enumerate(run.plan.items):
        if len(run.plan.items) > 1:
            say(item.text)
        for arm in range(len(run.plan.arms)):
            if (trial := run.trials.get((number, arm))) and (trace := trace_of(memory, trial)):
                said = trace.error or (trace.answer if trace.found else outcome_text(trace))
                say(f"  {arm_label(run, arm)}: {shortened(said, 300)}")
        say("")


def _table(rows: Table, out: Callable[[str], None]) -> None:
    if not rows:
        return
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        out("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))
    out("")
