"""What kind of figure a question asks for, by a logistic regression over its outline.

In an outline, whatever is particular to a table is a placeholder: "How many VALUE ROWS came in during TIME?". So what
is learnt holds for any table. `python -m benchmarks.question_kinds` fits the weights to `wordings/figures/`.
It goes by words, since the sentence encoder does hardly better and would have to be loaded.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import regex

from memory_core.language.terms import UNSPACED
from memory_core.question.crossing_out import stem
from memory_core.question.figures.parts import Parts
from memory_core.question.kinds import CLASS

Asked = Literal[
    "count", "share", "sum", "average", "ranking", "comparison", "trend", "breakdown", "list", "lookup", "none"
]  # fmt: skip
FIGURES: tuple[Asked, ...] = get_args(Asked)
WORDINGS = Path(__file__).parent.with_name("wordings") / "figures"
_TOKEN = regex.compile(rf"[A-Z]{{4,}}|[{UNSPACED}]|[a-z\d%]+")
_PLACEHOLDER = regex.compile("[A-Z]{4,}")
_ANY_DAY = date(2000, 1, 1)


def figure_asked(outline: str, weights: Mapping[str, Sequence[float]] | None = None) -> tuple[Asked, float]:
    """The likeliest kind, and its chance."""
    known = weights or _fitted()
    odds = np.exp(np.sum([known.get(feature, [0] * len(FIGURES)) for feature in features(outline)], axis=0))
    return FIGURES[int(odds.argmax())], float(odds.max() / odds.sum())


def features(outline: str) -> set[str]:
    text = regex.sub(r"\b[A-Z][a-z]*\b|\b[A-Z]{1,3}\b", lambda word: word[0].lower(), outline)
    words = ["^", *_TOKEN.findall(text), "$"]
    # The grammar's own classes of words let one wording teach those like it.
    blanked = _PLACEHOLDER.sub(lambda match: "\N{WHITE SQUARE}" * len(match[0]), text)
    classes = [CLASS + part.kind for part in Parts(blanked, _ANY_DAY, _ANY_DAY).found]
    classes += [CLASS + name for name in _PLACEHOLDER.findall(text)]
    twice = {f"{one} twice" for one in classes if classes.count(one) > 1}
    return {*words, *_in_a_row(words), *classes, *twice, *(f"{stem(word)}~" for word in words if word.islower())}


def _in_a_row(words: list[str]) -> list[str]:
    return [" ".join(words[place : place + 2]) for place in range(len(words) - 1)]


@cache
def _fitted() -> Mapping[str, Sequence[float]]:
    weights: Mapping[str, Sequence[float]] = json.loads((WORDINGS / "weights.json").read_bytes())
    return weights
