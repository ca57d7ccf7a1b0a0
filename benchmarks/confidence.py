"""Fits and measures the confidence of keyless answers. See docs/accuracy.md.

An answer is right when the message that it cites first is labelled evidence. In the invented chats, which say what
words would do, it must also have one of those.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import mean
from typing import get_args

import click
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.harness import CHATS, Bench
from memory_core.ask.local.candidates import Candidate
from memory_core.ask.local.confidence import SURE, WEIGHTS, Way, choose
from memory_core.ask.local.judging import judge_words, with_second_reading
from memory_core.ask.local.walk import Walked, walk
from memory_core.evaluation.datasets import UNANSWERABLE, Case
from memory_core.evaluation.plan import Item
from memory_core.language.terms import query_terms
from memory_core.question.reading import Reading

SHRINKAGE = 1.5
BORROWED = 15
THRESHOLDS = (0.5, 0.55, 0.6, 0.65)
REPORTED: dict[str, tuple[Way, ...]] = {
    "No reader": ("unread",),
    "The first reader": ("read",),
    "Both readers": ("reread", "read"),
}
Array = NDArray[np.float64]
Weights = dict[Way, dict[str, float]]


@dataclass
class Example:
    conversation: int
    group: str
    reading: Reading
    answerable: bool
    candidates: dict[Way, list[Candidate]]
    right: set[Candidate]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--work", required=True, type=click.Path(path_type=Path), help="Keeps archives and models' scores.")
@click.option("--write", is_flag=True, help="Replaces the weights that the product uses.")
def main(files: tuple[Path, ...], work: Path, write: bool) -> None:
    bench = Bench([*files, *sorted(CHATS.glob("*.json"))], work)
    _borrow_questions([case for case, _ in bench.cases if case.dataset == "LoCoMo"])
    examples = list(_examples(bench))
    fitted = fit_all(examples)
    others = {n: fit_all([one for one in examples if one.conversation != n]) for n in range(len(bench.cases))}
    for title, ways in REPORTED.items():
        report(f"{title}, fitted to all", examples, ways, dict.fromkeys(others, fitted))
        report(f"{title}, fitted to the other conversations", examples, ways, others)
    if write:
        WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")


def _borrow_questions(cases: Sequence[Case]) -> None:
    """Another conversation's questions, put about this one's speakers, have no answer in it."""
    own = [[q.text for q in case.questions if q.kind == "single-hop" and len(q.text) > 60][:BORROWED] for case in cases]
    for n, case in enumerate(cases if len(cases) > 1 else ()):
        theirs, ours = (sorted({row["speaker"] for row in one.rows}) for one in (cases[n - 1], case))
        names = dict(zip(theirs, ours, strict=True))
        for text in own[n - 1]:
            parts = re.split(f"({'|'.join(names)})", text)
            case.ask("".join(names.get(part, part) for part in parts), None, UNANSWERABLE, [])


def _examples(bench: Bench) -> Iterator[Example]:
    numbers = {id(case): n for n, (case, _) in enumerate(bench.cases)}
    for case, question, inquiry in bench.inquiries(unanswerable=True):
        walked, reading = walk(inquiry), inquiry.reading
        ways: dict[Way, Walked] = {"unread": replace(walked, closeness={})}
        ways |= {"read": walked} if walked.closeness else {}
        is_read = reading.asks not in ("figure", "summary")
        verdicts = {way: judge_words(inquiry, one) for way, one in ways.items() if is_read}
        if (first := verdicts.get("read")) and (second := with_second_reading(first, walked)) is not first:
            verdicts["reread"] = second
        candidates = {way: list[Candidate]() for way in ways} | {way: one.candidates for way, one in verdicts.items()}
        right = {one for some in candidates.values() for one in some if _is_right(case, question, reading, one)}
        group = case.dataset if case.dataset == "LoCoMo" else "Invented" + ("" if walked.closeness else ", not English")
        yield Example(numbers[id(case)], group, reading, not question.unanswerable, candidates, right)


def _is_right(case: Case, question: Item, reading: Reading, candidate: Candidate) -> bool:
    if question.unanswerable or case.labels[int(candidate.message.source_id or 0)] not in question.evidence:
        return False
    if case.dataset == "LoCoMo" or question.kind == "yes-no":
        return True
    if candidate.mark and reading.asks == "fact" and reading.intent.wants != "date":
        return not set(query_terms(candidate.words)).isdisjoint(query_terms(question.expected or ""))
    accepted = (question.expected or "").lower().split(" | ")
    return question.kind != "two-step" or any(words in candidate.message.text.lower() for words in accepted)


def fit_all(examples: Sequence[Example]) -> Weights:
    return {way: fit(examples, way) for way in get_args(Way)}


def fit(examples: Sequence[Example], way: Way) -> dict[str, float]:
    """Makes it likely that a right candidate is chosen, or none where none is right."""
    rows = [(n, one, one in e.right) for n, e in enumerate(examples) for one in e.candidates.get(way, ())]
    described = [one.features for _, one, _ in rows]
    names = sorted({name for one in described for name in one})
    features = np.array([[one.get(name, 0) for name in names] for one in described])
    question, right = np.array([row[0] for row in rows]), np.array([row[2] for row in rows], dtype=float)
    has_answer = np.bincount(question, right) > 0

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp(np.clip(features @ weights, -30, 30))
        total, wanted = 1 + np.bincount(question, odds), np.where(has_answer, np.bincount(question, odds * right), 1)
        gradient = features.T @ (odds / total[question] - odds * right / wanted[question])
        return np.log(total / wanted).sum() + SHRINKAGE * weights @ weights, gradient + 2 * SHRINKAGE * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-7).x
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def report(title: str, examples: Sequence[Example], ways: Sequence[Way], weights: Mapping[int, Weights]) -> None:
    """Each question goes the first of these ways that it can."""
    groups: dict[str, list[tuple[bool, float, bool]]] = defaultdict(list)
    for one in examples:
        if way := next((way for way in ways if way in one.candidates), None):
            best, chance = choose(one.reading, one.candidates[way], weights[one.conversation][way])
            groups[one.group].append((one.answerable, chance, best in one.right))
    click.echo(title)
    for (group, rows), least in product(groups.items(), sorted({*THRESHOLDS, SURE})):
        stated = [right for _, chance, right in rows if chance >= least] or [False]
        answered = [right and chance >= least for answerable, chance, right in rows if answerable]
        declined = [chance < least for answerable, chance, _ in rows if not answerable] or [True]
        figures = f"right {mean(stated):.1%}, answered {mean(answered):.1%}, declined {mean(declined):.1%}"
        click.echo(f"  {group} ({len(answered)} + {len(declined)} questions), from {least}: {figures}")
    rows = [row for some in groups.values() for row in some]
    fifths = [[right for _, chance, right in rows if min(int(5 * chance), 4) == n] or [False] for n in range(5)]
    click.echo("  Right, by fifths of confidence: " + ", ".join(f"{mean(some):.0%} of {len(some)}" for some in fifths))


if __name__ == "__main__":
    main()
