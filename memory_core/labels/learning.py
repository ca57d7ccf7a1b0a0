"""Learns a yes-or-no label from a few marks: which rows to mark next, which are a yes, and how many there may be.

A logistic regression over the stored vectors learns from the description and the marks. The interval comes from how
well it foresaw the latest marks, with an allowance for yeses unlike any found. If a random row that seemed a clear no
is a yes, the interval widens and more rows are drawn at random. `python -m benchmarks.labels` measures all this.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory_core.store.vectors import Vectors
from memory_core.tables.rows import Ints, Mask

Floats = NDArray[np.float64]

# How closely the classifier may follow the marks, and how far it leans to a yes, of which it has seen too few kinds.
FIT, LEAN = 30.0, 0.3
# Most rows are a no, so some that nobody has marked stand in for those, and together weigh as much as a few marks.
STAND_INS, STAND_INS_WEIGH = 300, 10.0
NEIGHBOURS, NEIGHBOURS_WEIGH, RECONSIDERED, NEIGHBOURS_AMONG = 6, 0.4, 300, 10_000
CLEARLY = 2.5
"""The score of a row that is not in doubt, or its negative."""
FIRST_FROM, VARIETY, THE_SAME, LOOKED_THROUGH = 0.02, 2.5, 0.97, 600
DRAWN, DRAWN_AFTER_A_SURPRISE, SURPRISING = 0.1, 0.5, -1.0
# What is believed before any mark, as a centre and a spread: the log of how steeply the chance of a yes rises with the
# score; how far off its zero is; and for each yes found, the log of those that look like none of them, and of the noes
# that look just like one.
STEEPNESS, SHIFT, UNLIKE, ALIKE = (0.5, 0.3), (0.0, 0.6), (-2.4, 1.2), (-3.2, 1.0)
RECENT, BINS, DRAWS = 20, 200, 4000


class Mark(NamedTuple):
    said: bool
    score: float | None = None
    """The row's before it was marked, once there was a classifier to give one."""
    is_drawn: bool = False
    """At random, and not for being in doubt."""


@dataclass(frozen=True)
class Count:
    """Of the rows that are labelled yes, with a 95% interval for those that really are one."""

    count: int
    low: int
    high: int


class Learner:
    def __init__(self, vectors: Vectors, description: Vectors, marks: Mapping[int, Mark]) -> None:
        """The vectors are centred and of unit length. `marks` go by place among them, oldest first."""
        self._vectors, self._description = vectors, description
        self._marked = np.array(list(marks), np.int64)
        self._said = np.array([mark.said for mark in marks.values()], bool)
        self._scored = np.array([mark.score for mark in marks.values()], np.float64)
        self._drawn = np.array([mark.is_drawn for mark in marks.values()], bool)
        self._is_open = np.ones(len(vectors), bool)
        self._is_open[self._marked] = False
        self.marks = len(marks)
        self.is_taught = bool(self._said.any())
        """Until a yes has been marked, the scores only put the rows in order."""

    @cached_property
    def scores(self) -> Floats:
        """Above 0 for a yes. A row near that line leans the way of the rows most like it."""
        weights, bias = self._fitted()
        scores = np.asarray(self._vectors @ weights + bias, np.float64)
        unsure, among = np.argsort(np.abs(scores))[:RECONSIDERED], np.argsort(-scores)[:NEIGHBOURS_AMONG]
        if self.is_taught and len(among) > RECONSIDERED:
            known = scores.clip(-CLEARLY, CLEARLY)
            known[self._marked] = np.where(self._said, CLEARLY, -CLEARLY)
            likeness = self._vectors[unsure] @ self._vectors[among].T
            nearest = among[np.argpartition(-likeness, NEIGHBOURS)[:, : NEIGHBOURS + 1]]
            scores[unsure] += NEIGHBOURS_WEIGH * (known[nearest].mean(axis=1) - scores[unsure])
        return scores

    @cached_property
    def labels(self) -> Mask:
        labels: Mask = (self.scores > 0) & self.is_taught
        labels[self._marked] = self._said
        return labels

    @cached_property
    def count(self) -> Count:
        sure, labelled, unmarked = int(self._said.sum()), int(self.labels.sum()), int(self._is_open.sum())
        if not (self.is_taught and unmarked):
            return Count(labelled, sure, sure + unmarked)
        low, high = sure + np.quantile(self._unmarked_yeses(), [0.025, 0.975])
        return Count(labelled, min(int(low), labelled), max(int(np.ceil(high)), labelled))

    def next(self, size: int) -> dict[int, bool]:
        """The rows to mark, and whether each was drawn at random. The others are the least certain."""
        places = np.flatnonzero(self._is_open)
        if len(places) <= size:
            return dict.fromkeys(places.tolist(), False)
        if not self.is_taught:
            likeliest = places[np.argsort(-self.scores[places], kind="stable")]
            pool = min(max(3 * size, int(FIRST_FROM * len(places))), LOOKED_THROUGH // 4)
            return dict.fromkeys(self._varied(self._distinct(likeliest, pool), size), False)
        share = DRAWN_AFTER_A_SURPRISE if self._surprises.any() else DRAWN
        at_random = np.random.default_rng(len(self._marked)).choice(places, round(share * size), replace=False)
        places = np.setdiff1d(places, at_random)
        unsure = self._distinct(places[np.argsort(np.abs(self.scores[places]), kind="stable")], 2 * size)
        chosen = dict.fromkeys(self._varied(unsure, size - len(at_random)), False)
        return chosen | dict.fromkeys(at_random.tolist(), True)

    def _distinct(self, places: Ints, size: int) -> Ints:
        """The first that repeat none before them, such as an agent's stock phrase, and then repeats if need be."""
        vectors = self._vectors[places[:LOOKED_THROUGH]]
        is_a_repeat = np.tril(vectors @ vectors.T > THE_SAME, -1).any(axis=1)
        return places[np.argsort(is_a_repeat, kind="stable")[:size]]

    def _varied(self, places: Ints, size: int) -> list[int]:
        """Rather the first of them, but ten rows that say the same teach no more than one."""
        vectors, lateness = self._vectors[places], np.linspace(0, 1, len(places))
        likeness, chosen = np.full(len(places), -1.0), list[int]()
        while len(chosen) < size:
            chosen.append(int((lateness + VARIETY * likeness).argmin()))
            likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
            likeness[chosen] = np.inf
        return list(places[chosen].tolist())

    def _fitted(self) -> tuple[Vectors, float]:
        from sklearn.linear_model import LogisticRegression  # It takes a second to import.

        stand_ins = np.flatnonzero(self._is_open)
        stand_ins = stand_ins[:: len(stand_ins) // STAND_INS + 1]
        truths = np.concatenate([self._said, [True], np.zeros(len(stand_ins), bool)])
        if truths.all():
            return self._description, 0.0
        weights = np.ones(len(truths))
        weights[len(self._said) + 1 :] = STAND_INS_WEIGH / max(len(stand_ins), 1)
        rows = np.vstack([self._vectors[self._marked], self._description, self._vectors[stand_ins]])
        model = LogisticRegression(C=FIT, tol=1e-3).fit(rows, truths, weights)
        return model.coef_[0].astype(np.float32), float(model.intercept_[0]) + LEAN

    @cached_property
    def _surprises(self) -> Mask:
        """Whether each row was a yes, of those that were drawn at random and had seemed a clear no."""
        return np.asarray(self._said[self._drawn & (self._scored < SURPRISING)])

    def _unmarked_yeses(self) -> Ints:
        """Draws of their number, each as likely as it is to explain the marks by the scores that those had before."""
        from scipy.special import ndtr

        random, surprises = np.random.default_rng(0), self._surprises
        beliefs = (STEEPNESS, SHIFT, UNLIKE, ALIKE)
        steepness, shift, unlike, alike = (random.normal(*belief, (DRAWS, 1)) for belief in beliefs)
        still_finding = min(0.25 + 2 * self._said[-RECENT:].mean(), 1)
        floor = np.minimum(np.exp(unlike) * still_finding * self.labels.mean(), 0.5)
        ceiling = np.maximum(1 - np.exp(alike), 0.5)

        def chances(scores: Floats, floor: Floats) -> Floats:
            return np.asarray(floor + (ceiling - floor) * ndtr(np.exp(steepness) * scores + shift))

        is_scored = ~np.isnan(self._scored)
        of_marks, ages = chances(self._scored[is_scored], floor), np.arange(is_scored.sum())[::-1]
        # The classifier that scored the early marks was not this one.
        worth = np.exp(-ages / max(RECENT, len(ages) / 4))
        fit = np.log(np.where(self._said[is_scored], of_marks, 1 - of_marks) + 1e-3) @ worth
        likelihood = np.exp(fit - fit.max())
        kept = random.choice(DRAWS, DRAWS // 4, p=likelihood / likelihood.sum())
        if surprises.any():  # The vectors do not show this label well, so only the random rows can say how many.
            floor = np.maximum(floor, random.beta(surprises.sum() + 0.5, (~surprises).sum() + 0.5, (DRAWS, 1)))
        sizes, edges = np.histogram(self.scores[self._is_open], BINS)
        return np.asarray(random.binomial(sizes, chances((edges[1:] + edges[:-1]) / 2, floor)[kept]).sum(axis=1))
