"""A run as tables: of scores and costs for reading, and of trials for a spreadsheet."""

from typing import get_args

from memory_core.ask.trace import Trace
from memory_core.errors import ThreadbackError
from memory_core.evaluation.records import Cost, Metric, Run, Trial, known_usd
from memory_core.evaluation.report import METRIC_NAMES, Report, added, arm_label
from memory_core.files import Field, spreadsheet
from memory_core.language.wording import dollars
from memory_core.llm import ModelCall, TotalUsage, Usage, cost_in_words
from memory_core.memory import Memory

Table = list[dict[str, str]]


def score_table(run: Run, report: Report, dataset: str) -> Table:
    rows = [
        {"Method": arm_label(run, number)}
        | {METRIC_NAMES[metric]: str(arm.score(metric, dataset) or "") for metric in report.metrics(dataset)}
        for number, arm in enumerate(report.arms)
    ]
    return [row for row in rows if any(list(row.values())[1:])]


def category_table(run: Run, report: Report, dataset: str, metric: Metric) -> Table:
    arms = {arm_label(run, number): arm for number, arm in enumerate(report.arms) if arm.score(metric, dataset)}
    rows = []
    for category in report.categories(dataset, metric):
        scores = {label: arm.score(metric, dataset, category) for label, arm in arms.items()}
        count = max(score.questions for score in scores.values() if score)
        rows.append({"Category": category, "Questions": f"{count:,}"} | {k: str(v or "") for k, v in scores.items()})
    return rows


def cost_table(run: Run, report: Report) -> Table:
    """Totals for all the questions: as measured or, for a keyless comparison, estimated."""
    rows = []
    for number, arm in enumerate(report.arms):
        usage, row = arm.answering, {"Method": arm_label(run, number), "Questions": f"{arm.trials:,}"}
        if prompt := arm.estimated_first_prompts:
            row["Estimated prompt tokens"] = f"≈ {prompt.tokens:,}"
            row |= {f"Estimate, {model}": estimated_price(prompt, model) for model in run.plan.priced_for}
        elif arm.model and arm.trials:
            row |= _measured(usage)
        else:
            continue
        rows.append(row | {"Seconds each": f"{arm.seconds / arm.trials:.1f}"})
    others = {"judging": added([arm.judging for arm in report.arms]), "unfinished trials": report.unfinished}
    return rows + [
        {"Method": name, "Questions": "", **_measured(usage), "Seconds each": ""}
        for name, usage in others.items()
        if usage.calls
    ]


def _measured(usage: TotalUsage) -> dict[str, str]:
    counts = {"Calls": usage.calls, "Input": usage.input_tokens, "Cached": usage.cached_tokens}
    counts |= {"Output": usage.output_tokens, "Reasoning": usage.reasoning_tokens}
    return {name: f"{count:,}" for name, count in counts.items()} | {"Cost": cost_in_words(usage)}


def estimated_price(prompt: Cost, model: str) -> str:
    if model not in prompt.usd:
        return "does not fit"
    return "unpriced" if prompt.usd[model] is None else f"≈ {dollars(prompt.usd[model])}"


def trace_of(memory: Memory, trial: Trial) -> Trace | None:
    """None for an evaluation's, a crash's, or one that has been deleted."""
    try:
        return None if trial.trace_id is None else memory.trace(trial.trace_id)
    except ThreadbackError:
        return None


def export_trials(memory: Memory, run: Run) -> bytes:
    metrics = [metric for metric in get_args(Metric) if any(metric in trial.scores for trial in run.trials.values())]
    priced = run.plan.priced_for
    heading = ["dataset", "category", "question", "expected", "method", "model", "answer", "failure", *metrics]
    heading += ["calls", *Usage.model_fields, "cost_usd", "judging_cost_usd", "seconds"]
    estimated = ["estimated_prompt_tokens", *(f"estimated_usd {model}" for model in priced)] if priced else []
    heading += [*estimated, "outcome", "unknown_up_to_usd"]
    rows: list[list[Field]] = [list(heading)]
    for _, trial in sorted(run.trials.items()):
        item, arm, trace = run.plan.items[trial.item], run.plan.arms[trial.arm], trace_of(memory, trial)
        prompt = trial.first_prompt
        answer = trace.error or trace.answer if trace else trial.answer
        row: list[Field] = [item.dataset, item.kind, item.text, item.expected, arm.name, arm.model, answer]
        row += [trial.failure, *(trial.scores.get(metric) for metric in metrics)]
        row += _bill(trial.calls, trial.judge_calls, round(trial.seconds, 3))
        row += [prompt.tokens, *map(prompt.usd.get, priced)] if prompt and priced else [None] * len(estimated)
        outcome = trace.outcome if trace and not (trial.failure or trace.forgotten) else None
        rows.append([*row, outcome, TotalUsage.of([*trial.calls, *trial.judge_calls]).up_to_usd])
    if unfinished := run.unfinished_calls():
        named: list[Field] = ["unfinished trials" if name == "failure" else None for name in heading]
        billed = named[: heading.index("calls")] + _bill(unfinished, [], None)
        rows.append([*billed, *named[len(billed) : -1], TotalUsage.of(unfinished).up_to_usd])
    return spreadsheet(rows)


def _bill(calls: list[ModelCall], judge_calls: list[ModelCall], seconds: float | None) -> list[Field]:
    usage, judging = TotalUsage.of(calls), TotalUsage.of(judge_calls)
    tokens = [getattr(usage, name) for name in Usage.model_fields]
    return [usage.calls, *tokens, known_usd(usage), known_usd(judging), seconds]
