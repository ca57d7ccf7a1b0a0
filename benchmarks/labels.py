"""Measures themes, taught labels and scans that learn. See docs/accuracy.md."""

import csv
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import TypeVar

import click
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.asking import peak_gigabytes
from memory_core import Memory, Scan
from memory_core.areas.labels import Lesson
from memory_core.labels.scans import NONE, YES_OR_NO
from memory_core.llm import (
    AssistantMessage,
    ModelChoice,
    Reply,
    Request,
    Usage,
    estimate_request_tokens,
    estimate_tokens,
)

MARKS, JOINED, SCANNED, ROUNDS_TIMED = 40, 3, 10, 6
T = TypeVar("T")
Truth = dict[str, str]
"""Each conversation's category."""


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def quality(file: Path) -> None:
    """Against the `category` of each conversation, in JSON Lines of messages or in a CSV with a `text` a row."""
    with file.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines)) if file.suffix == ".csv" else list(map(json.loads, lines))
    if file.suffix == ".csv":
        rows = [
            row | {"conversation": f"ticket {n}", "speaker": f"Customer {n}"} for n, row in enumerate(_shuffled(rows))
        ]
    truth = {row["conversation"]: row.pop("category") for row in rows}
    categories = sorted(set(truth.values()) - {"other"})
    single = [{one} for one in categories]
    joined = [set(random.Random(seed).sample(categories, JOINED)) for seed in range(10)]
    with TemporaryDirectory() as folder, Memory(Path(folder, "archive")) as memory:
        (path := Path(folder, "messages.jsonl")).write_text("\n".join(map(json.dumps, rows)), "utf-8")
        memory.ingest(path)
        found = memory.themes.find(per="conversation")
        given = _labels(memory, "theme")
        score = normalized_mutual_info_score(list(truth.values()), [given[name] for name in truth])
        click.echo(f"{len(found.themes)} themes, NMI {100 * score:.0f}, {found.fit_none / found.rows:.0%} in {NONE}")
        for title, wanted in (("One category", single), (f"Any of {JOINED} categories", joined)):
            click.echo(f"{title}, {len(wanted)} labels after {MARKS} marks: {_taught(memory, truth, wanted)}")
            click.echo(
                f"{title}, {SCANNED} scans that learn: {_scanned(memory, truth, rows, _shuffled(wanted)[:SCANNED])}"
            )


@main.command()
@click.argument("archive", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--about", default="refund", show_default=True, help="A word. The messages that have it are a yes.")
def speed(archive: Path, about: str) -> None:
    """On an archive imported from `benchmarks.corpus`. It replaces that archive's themes."""
    with Memory(archive) as memory:
        started = time.perf_counter()
        found = memory.themes.find(per="message")
        click.echo(f"{len(found.themes)} themes of {found.rows:,} messages: {time.perf_counter() - started:.1f} s")
        click.echo(f"Peak memory: {peak_gigabytes():.2f} GB")
        seconds = list(_rounds(memory, about))
        memory.delete_scan(about)
        click.echo(f"Beginning a label, and then each round: {', '.join(f'{one:.2f}' for one in seconds)} s")


def _rounds(memory: Memory, word: str) -> Iterator[float]:
    yes, no = list[int](), list[int]()
    for _ in range(ROUNDS_TIMED + 1):
        started = time.perf_counter()
        lesson = memory.labels.teach(word, word, per="message", yes=yes, no=no)
        yield time.perf_counter() - started
        yes, no = ([one.id for one in lesson.next if (word in one.text.lower()) == said] for said in (True, False))


def _taught(memory: Memory, truth: Truth, wanted: list[set[str]]) -> str:
    scores, errors, held, widths = [], [], [], []
    for categories in wanted:
        right = {name for name, category in truth.items() if category in categories}
        lesson = _teach(memory, _described(categories), right)
        scores.append(_f1(memory, right))
        errors.append(abs(lesson.count - len(right)) / len(right))
        held.append(lesson.low <= len(right) <= lesson.high)
        widths.append((lesson.high - lesson.low) / len(right))
    return (
        f"F1 {100 * mean(scores):.0f}, median error {median(errors):.0%}, the interval held {sum(held)} times, and its "
        f"median width was {median(widths):.0%} of the true count"
    )


def _teach(memory: Memory, about: str, right: set[str]) -> Lesson:
    lesson = memory.labels.teach("wanted", about, per="conversation")
    while lesson.next and lesson.marks < MARKS:
        yes, no = ([one.id for one in lesson.next if (one.conversation in right) == said] for said in (True, False))
        lesson = memory.labels.teach("wanted", yes=yes, no=no)
    return lesson


class _Oracle:
    """A model that knows the labels, and is billed by our estimate of tokens."""

    choice = ModelChoice("compatible", "oracle", base_url="http://127.0.0.1")

    def __init__(self, yeses: set[str]) -> None:
        self._yeses = yeses

    def complete(self, request: Request) -> Reply:
        items = map(json.loads, request.turns[0].text.splitlines()[1:])
        said = {one["item"]: any(speaker in self._yeses for _, speaker, _ in one["turns"]) for one in items}
        text = json.dumps({"labels": [{"item": n, "label": YES_OR_NO[not yes], "turn": 1} for n, yes in said.items()]})
        usage = Usage(input_tokens=estimate_request_tokens(request), output_tokens=estimate_tokens(text))
        return Reply(AssistantMessage(text), usage)


def _scanned(memory: Memory, truth: Truth, rows: list[dict[str, str]], wanted: list[set[str]]) -> str:
    scores, shares = [], []
    for categories in wanted:
        right = {name for name, category in truth.items() if category in categories}
        model = _Oracle({row["speaker"] for row in rows if row["conversation"] in right and row.get("role") != "agent"})
        scan, tokens = Scan(name="wanted", question=_described(categories), labels=YES_OR_NO), []
        for learn in (False, True):
            usage = memory.scan(scan, model, max_tokens=10**9, learn=learn).usage
            tokens.append(usage.input_tokens + usage.output_tokens)
            score = _f1(memory, right)
        scores.append(score)
        shares.append(tokens[1] / tokens[0])
    return f"F1 {100 * mean(scores):.0f} (lowest {100 * min(scores):.0f}) for at most {max(shares):.0%} of the tokens"


def _f1(memory: Memory, right: set[str]) -> float:
    """It deletes the label."""
    yeses = {name for name, label in _labels(memory, "wanted").items() if label == "yes"}
    memory.delete_scan("wanted")
    return 2 * len(yeses & right) / (len(yeses) + len(right))


def _labels(memory: Memory, name: str) -> dict[str, str]:
    rows = csv.DictReader(memory.labels.csv(name).decode("utf-8-sig").splitlines(keepends=True))
    return {row["conversation"]: row["label"] for row in rows}


def _described(categories: set[str]) -> str:
    return " or ".join(sorted(categories)).replace("_", " ")


def _shuffled(items: list[T]) -> list[T]:
    return random.Random(0).sample(items, len(items))


if __name__ == "__main__":
    main()
