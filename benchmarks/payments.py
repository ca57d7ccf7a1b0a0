"""Fits and measures the reading of amounts in prose.

python -m benchmarks.payments fit           fits the weights, and cross-validates them beside the grammar alone
python -m benchmarks.payments score FILE    imports labelled lines, and compares the rows with the labels

FILE is a JSON list of objects with `speaker`, `text`, `is_payment`, `amount` and `kind`.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from memory_core import Memory
from memory_core.tables.observe.labels import narrowed
from memory_core.tables.observe.payments import judging
from memory_core.tables.observe.payments.judging import CLASS, KINDS, Weights
from memory_core.tables.observe.payments.mentions import Mention, find_mentions
from memory_core.tables.spending import records_spending, spent_column
from memory_core.tables.values import conventions_of

FOLDS = 10
FREEDOM = 1.0
CLASS_FREEDOM = 1.5
"""A class of words is held back less than one word, so that what is learnt carries over to new wordings."""
LEAST_SEEN, SMALLEST_WEIGHT = 2, 0.05
APART = timedelta(days=20)
"""Between the lines that are scored, so that none is taken for a repeat of another."""
_MARK = re.compile(r"<(\w+)>")


class Example(NamedTuple):
    language: str
    line: str
    mention: Mention
    kind: str
    features: set[str]


def read_examples() -> list[Example]:
    examples, kind = [], ""
    for path in sorted(judging.WORDINGS.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                kind = line.strip("[]")
            elif line and not line.startswith("#"):
                text = narrowed(_MARK.sub("", line))
                marks = {len(_MARK.sub("", line[: mark.start()])): mark[1] for mark in _MARK.finditer(line)}
                mentions = find_mentions(text, conventions_of(text))
                if not mentions or marks.keys() - {one.amount.end for one in mentions}:
                    raise click.ClickException(f"An amount was not found in: {line}")
                examples += [
                    Example(path.stem, line, one, marks.get(one.amount.end, kind), judging.features(one))
                    for one in mentions
                ]
    return examples


def fit(examples: Sequence[Example], keep: Callable[[str], bool] = lambda _: True) -> Weights:
    """There is no intercept, since every amount has the feature `CLASS`."""
    vectoriser = CountVectorizer(analyzer=lambda one: list(filter(keep, one.features)), min_df=LEAST_SEEN)
    rows = vectoriser.fit_transform(examples)
    names = vectoriser.get_feature_names_out()
    scale = np.array([CLASS_FREEDOM if name.startswith(CLASS) else 1 for name in names])
    model = LogisticRegression(C=FREEDOM, fit_intercept=False, max_iter=1000)
    model.fit(rows.multiply(scale), [KINDS.index(one.kind) for one in examples])
    return {
        feature: [round(float(weight), 2) + 0.0 for weight in weights]
        for feature, weights in zip(names, (model.coef_ * scale).T, strict=True)
        if abs(weights).max() >= SMALLEST_WEIGHT or feature == CLASS
    }


def cross_validate(examples: Sequence[Example], keep: Callable[[str], bool]) -> list[tuple[Example, str]]:
    """Each amount, with what it is taken for by weights that never saw its line."""
    taken: list[tuple[Example, str]] = []
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0)
    for seen, unseen in folds.split(range(len(examples)), groups=[one.line for one in examples]):
        judge = partial(judging.kind_of, weights=fit([examples[i] for i in seen], keep))
        taken += [(examples[i], judge(examples[i].mention)) for i in unseen]
    return taken


def in_words(right: int, rows: int, found: int, payments: int) -> str:
    return (
        f"{right} of {rows} rows are payments ({right / max(rows, 1):.1%}), "
        f"and {found} of {payments} payments have a row ({found / max(payments, 1):.1%})"
    )


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("fit")
def fit_and_compare() -> None:
    examples = read_examples()
    lines = (
        f"{json.dumps(name, ensure_ascii=False)}:{json.dumps(row, separators=(',', ':'))}"
        for name, row in fit(examples).items()
    )
    judging.WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    ways: dict[str, list[tuple[Example, str]]] = {
        "grammar alone": [(one, judging.by_grammar(one.mention)) for one in examples],
        "words alone": cross_validate(examples, lambda name: name == CLASS or not name.startswith(CLASS)),
        "both": cross_validate(examples, lambda _: True),
    }
    for way, taken in ways.items():
        pairs = Counter((one.kind == "paid", kind == "paid") for one, kind in taken)
        right = pairs[True, True]
        print(f"{way}: {in_words(right, right + pairs[False, True], right, right + pairs[True, False])}")


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--mistakes", is_flag=True, help="List the false rows and the payments that have none.")
def score(file: Path, mistakes: bool) -> None:
    """A row is right if its line is a payment of that amount. Each line has one right row at most."""
    lines = json.loads(file.read_text(encoding="utf-8"))
    made = _rows_made(lines)
    paid = [Decimal(str(line["amount"]).replace(",", "")) if line["is_payment"] else None for line in lines]
    found = [amount in own for amount, own in zip(paid, made, strict=True)]
    payments = len(paid) - paid.count(None)
    print(f"{len(lines)} lines: {in_words(sum(found), sum(map(len, made)), sum(found), payments)}")
    for line, own, is_found in zip(lines, made, found, strict=True) if mistakes else ():
        if len(own) > is_found or line["is_payment"] != is_found:
            mistake = "false row" if len(own) > is_found else "no row"
            print(f"{mistake}: {line['kind']} {line['amount']} {[str(one) for one in own]} {line['text']!r}")


def _rows_made(lines: list[dict[str, Any]]) -> list[list[Decimal]]:
    """For each line, the amounts that a question about spending would add up."""
    messages = [
        {"id": n, "speaker": line["speaker"], "text": line["text"], "time": str(datetime(2010, 1, 1, 12) + n * APART)}
        for n, line in enumerate(lines)
    ]
    made: list[list[Decimal]] = [[] for _ in lines]
    with TemporaryDirectory() as folder, Memory(Path(folder, "archive")) as memory:
        chat = Path(folder, "chat.jsonl")
        chat.write_text("".join(json.dumps(one | {"conversation": "Chat"}) + "\n" for one in messages), "utf-8")
        memory.ingest(chat)
        for table in filter(records_spending, memory.tables()):
            for row in table.rows:
                if (column := spent_column(table)) and (value := row.value(column.name)) and value.number:
                    (message,) = memory.context(row.message_ids[0], reach=0)
                    made[int(message.source_id or 0)].append(value.number)
    return made


if __name__ == "__main__":
    main()
