"""A run's trials, added up. The command and the page both show this."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import mean
from typing import get_args

from pydantic import BaseModel

from memory_core.evaluation import intervals
from memory_core.evaluation.plan import Arm
from memory_core.evaluation.records import Cost, Metric, Run, Trial
from memory_core.language.wording import counted, dollars
from memory_core.llm import TotalUsage, cost_in_words
from memory_core.tools.ablation import Part

ALL = "all"
METRIC_NAMES: dict[Metric, str] = {
    "recall@10": "Recall at 10",
    "recall@20": "Recall at 20",
    "judge": "Judged correct",
    "choice": "Right option",
    "contains": "Has the expected words",
    "f1": "F1",
    "gave_up": "Declined wrongly",
    "declined": "Unanswerable, declined",
}
_BOOTSTRAPPED = ("recall@10", "recall@20", "f1")


class Score(BaseModel):
    """A mean from 0 to 1, with its 95% interval."""

    dataset: str
    category: str
    metric: Metric
    questions: int
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f} ({100 * self.low:.0f}–{100 * self.high:.0f})"


class ArmReport(BaseModel):
    method: str
    model: str | None
    without: tuple[Part, ...]
    trials: int
    failed: int
    too_long: int
    seconds: float
    answering: TotalUsage
    judging: TotalUsage
    estimated_first_prompt: Cost | None
    """The mean for one question, in a keyless comparison."""
    estimated_first_prompts: Cost | None
    """The same for all its trials."""
    scores: list[Score]

    def score(self, metric: Metric, dataset: str = "", category: str = ALL) -> Score | None:
        wanted = (metric, dataset, category)
        return next((s for s in self.scores if (s.metric, s.dataset, s.category) == wanted), None)


class Report(BaseModel):
    run: int
    finished: bool
    arms: list[ArmReport]
    """In the order of the plan's."""
    construction: Cost | None
    """For all the histories so far."""
    unfinished: TotalUsage
    """The calls of trials that were cut short, or are under way."""
    total: TotalUsage
    """All that the run has added to the ledger."""
    notes: list[str]

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(score.dataset for arm in self.arms for score in arm.scores))

    def metrics(self, dataset: str) -> list[Metric]:
        return [metric for metric in get_args(Metric) if any(arm.score(metric, dataset) for arm in self.arms)]

    def categories(self, dataset: str, metric: Metric) -> list[str]:
        scores = (s for arm in self.arms for s in arm.scores if (s.dataset, s.metric) == (dataset, metric))
        return [ALL, *sorted({score.category for score in scores} - {ALL})]


def report_of(run: Run) -> Report:
    arms = [_arm_report(run, arm, run.trials_of(number)) for number, arm in enumerate(run.plan.arms)]
    construction = _combined(list(run.state.construction.values()))
    unfinished = TotalUsage.of(run.unfinished_calls())
    total = added([unfinished, *_building(run), *(usage for arm in arms for usage in (arm.answering, arm.judging))])
    return Report(
        run=run.id,
        finished=run.state.finished,
        arms=arms,
        construction=construction,
        unfinished=unfinished,
        total=total,
        notes=[*_notes(run, arms, total)],
    )


def arm_label(run: Run, number: int) -> str:
    """As short as tells the arms apart."""
    arm = run.plan.arms[number]
    if run.plan.kind == "evaluation" and not arm.model:
        return {"bm25": "BM25", "rag": "plain vectors"}.get(arm.method, f"{arm.name} · no model")
    return arm.name if len({other.model for other in run.plan.arms}) == 1 else str(arm)


def spending_in_words(run: Run, report: Report) -> str:
    """Measured figures only: the total, its parts, and what the cap has counted if that differs."""
    if not (total := report.total).calls:
        return "No tokens were used."
    parts = {
        "construction": added(_building(run)),
        "answering": added([arm.answering for arm in report.arms]),
        "judging": added([arm.judging for arm in report.arms]),
        "unfinished trials": report.unfinished,
    }
    shares = [f"{purpose} {_spent(usage)}" for purpose, usage in parts.items() if usage.calls]
    words = f"Spent in all: {_spent(total)}." + f" Of that: {'; '.join(shares)}." * (len(shares) > 1)
    if not math.isclose(run.state.spent.usd, total.priced_usd, abs_tol=1e-9):
        why = ", taking each unknown cost at its most" * bool(total.unknown_calls)
        words += f" The cap has counted {dollars(run.state.spent.usd)}{why}."
    return words


def total_usd(cost: Cost) -> float | None:
    """Of a measured cost, whose models each did a part of the work."""
    return _sum(list(cost.usd.values()))


def _arm_report(run: Run, arm: Arm, trials: Sequence[Trial]) -> ArmReport:
    prompts = [trial.first_prompt for trial in trials if trial.first_prompt]
    return ArmReport(
        **dict(arm),
        trials=len(trials),
        failed=sum(trial.failure not in (None, "too_long") for trial in trials),
        too_long=sum(trial.failure == "too_long" for trial in trials),
        seconds=sum(trial.seconds for trial in trials),
        answering=TotalUsage.of([call for trial in trials for call in trial.calls]),
        judging=TotalUsage.of([call for trial in trials for call in trial.judge_calls]),
        estimated_first_prompt=_combined(prompts, len(prompts)),
        estimated_first_prompts=_combined(prompts),
        scores=list(_scores(run, trials)),
    )


def _scores(run: Run, trials: Sequence[Trial]) -> Iterator[Score]:
    # The rotations of one question are not independent, so they count as one value.
    questions = list(accumulate(int(not item.rotation) for item in run.plan.items))
    cells: dict[tuple[str, str, Metric], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        item = run.plan.items[trial.item]
        for metric, value in trial.scores.items():
            for category in [ALL, item.kind] if item.kind and not item.unanswerable else [ALL]:
                cells[item.dataset, category, metric][questions[trial.item]].append(value)
    for (dataset, category, metric), by_question in cells.items():
        values = [mean(rotations) for rotations in by_question.values()]
        low, high = (intervals.bootstrap if metric in _BOOTSTRAPPED else intervals.wilson)(values)
        yield Score(
            dataset=dataset,
            category=category,
            metric=metric,
            questions=len(values),
            mean=mean(values),
            low=low,
            high=high,
        )


def _notes(run: Run, arms: Sequence[ArmReport], total: TotalUsage) -> Iterator[str]:
    yield from (*run.plan.notes, *run.state.notes)
    if run.trials and run.done < run.plan.size:
        yield f"Only {run.done:,} of {run.plan.size:,} trials are done, so the methods may rest on different questions."
    for number, arm in enumerate(arms):
        wrong = " and count as wrong" if arm.scores else ""
        if arm.too_long:
            yield f"{arm_label(run, number)}: {arm.too_long:,} of {arm.trials:,} prompts did not fit the model{wrong}."
        if arm.failed:
            yield f"{arm_label(run, number)}: {arm.failed:,} of {arm.trials:,} trials failed{wrong}."
    if total.unknown_calls and run.state.finished:
        yield f"The cost of {counted(total.unknown_calls, 'call')} is unknown, and the charts leave it out."
    if unjudged := sum(trial.no_verdict for trial in run.trials.values()):
        yield f"The judge gave no verdict on {counted(unjudged, 'answer')}. Those count as wrong."
    if run.plan.judge in run.plan.answerers:
        yield f"{run.plan.judge} judged its own answers, which may flatter them."


def _combined(costs: Sequence[Cost], divisor: int = 1) -> Cost | None:
    """Their sum, or a share of it, for the models that all of them name."""
    if not costs:
        return None
    totals = {name: _sum([c.usd[name] for c in costs]) for name in costs[0].usd if all(name in c.usd for c in costs)}
    usd = {name: None if total is None else total / divisor for name, total in totals.items()}
    return Cost(tokens=round(sum(cost.tokens for cost in costs) / divisor), usd=usd, measured=costs[0].measured)


def _building(run: Run) -> list[TotalUsage]:
    """A comparison's construction was paid for before it, and is no part of its bill."""
    return [cost.usage for cost in run.state.construction.values() if cost.usage and run.plan.build]


def added(usages: Sequence[TotalUsage]) -> TotalUsage:
    sums = {name: sum(getattr(one, name) for one in usages) for name in TotalUsage.model_fields if name != "cost_usd"}
    return TotalUsage.model_validate(sums | {"cost_usd": _sum([one.cost_usd for one in usages])})


def _spent(usage: TotalUsage) -> str:
    return f"{counted(usage.input_tokens + usage.output_tokens, 'token')}, {cost_in_words(usage)}"


def _sum(amounts: Sequence[float | None]) -> float | None:
    return None if None in amounts else sum(amount or 0 for amount in amounts)
