"""The chance that each candidate is the answer: a softmax over the candidates and "none of them".

`python -m benchmarks.confidence` fits the weights. docs/accuracy.md says how well they do.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from memory_core.ask.local.candidates import Candidate
from memory_core.ask.local.changes import holder
from memory_core.language.terms import query_terms
from memory_core.question.reading import Reading

Way = Literal["unread", "read", "reread"]
"""Each has weights of its own. The reader cannot read Japanese or code."""

WEIGHTS = Path(__file__).with_name("confidence.json")
SURE = 0.55
"""The least chance at which an answer is stated."""
SURE_UNREAD = 0.6
"""The same without the reader, whose weights hold less well from one archive to another."""
LIKELY = 0.5
"""The same for a picture or a block of code that is asked for whole, where no words can be marked wrongly."""


def choose(
    reading: Reading, candidates: Sequence[Candidate], weights: Mapping[str, float]
) -> tuple[Candidate | None, float]:
    """Gives each its chance. Returns the one that holds, of the likeliest and its rivals, and the chance of that."""
    if not candidates:
        return None, 0
    described = (one.features.items() for one in candidates)
    odds = np.exp([sum(weights.get(name, 0) * value for name, value in features) for features in described])
    for candidate, own in zip(candidates, odds, strict=True):
        candidate.chance = float(own / (1 + odds.sum()))
    best = holder(reading, max(candidates, key=lambda one: one.chance))
    # "Moved to 9 April" may say little else, and takes its subject from the statement that it replaces.
    with_it = {best, *(rival for rival, is_certain in best.rivals.items() if is_certain)}
    with_it |= {one for one in candidates if _agree(one, best)}
    # Another item of a list, which the reader finds as well, is no rival.
    items = {one for one in candidates if reading.asks == "list" and one.mark and one.mark.margin > 0} - with_it
    return best, sum(one.chance for one in with_it) / (1 - sum(one.chance for one in items))


def _agree(one: Candidate, other: Candidate) -> bool:
    """Two messages that give the same answer do not compete, although "yesterday" is another day in each."""
    if one.period or other.period:
        return one.period == other.period
    return bool(one.words) and set(query_terms(one.words)) == set(query_terms(other.words))


@cache
def fitted() -> dict[Way, dict[str, float]]:
    weights: dict[Way, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
    return weights
