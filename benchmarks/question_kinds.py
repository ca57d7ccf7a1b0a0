"""Fits the weights that tell which kind of answer, figure or themes a question wants, and cross-validates them.

python -m benchmarks.question_kinds
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from memory_core.question import kinds, themes
from memory_core.question.crossing_out import phrase
from memory_core.question.figures import asked
from memory_core.question.kinds import CLASS, Weights
from memory_core.question.vocabulary import THEME_WORDS

FOLDS = 10
FREEDOM = 3.0
CLASS_FREEDOM = 2.0
"""A class of words is held back less than one word, so that what is learnt carries over to new wordings."""
SMALLEST_WEIGHT = 0.1


class Classifier(NamedTuple):
    wordings: Path
    kinds: Sequence[str]
    features: Callable[[str], set[str]]
    decide: Callable[[str, Weights], str]
    least_seen: int
    """How many wordings must have a feature for it to be kept."""


ANSWERS = Classifier(kinds.WORDINGS, kinds.KINDS, cache(kinds.features), kinds.kind_asked, 1)
FIGURES = Classifier(
    asked.WORDINGS, asked.FIGURES, cache(asked.features), lambda *given: asked.figure_asked(*given)[0], 2
)
THEMES = Classifier(themes.WORDINGS, themes.WANTS, cache(themes.features), themes.wanted, 1)


class Wording(NamedTuple):
    language: str
    kind: str
    question: str


def read_wordings(classifier: Classifier) -> list[Wording]:
    wordings, kind = [], ""
    for path in sorted(classifier.wordings.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                kind = line.strip("[]")
            elif line and not line.startswith("#"):
                wordings.append(Wording(path.stem, kind, line))
    if classifier is THEMES:
        wordings += [one._replace(kind="none") for one in read_wordings(ANSWERS) if not _may_want_themes(one)]
    return wordings


def _may_want_themes(wording: Wording) -> bool:
    is_general = any(
        phrase(THEME_WORDS[name]).search(wording.question.lower()) for name in ("subjects", "fault", "liking")
    )
    return wording.kind == "summary" or (wording.kind == "figure" and is_general)


def fit(classifier: Classifier, wordings: Sequence[Wording]) -> Weights:
    """There is no intercept, since every question has the feature that marks its start."""
    vectoriser = CountVectorizer(analyzer=classifier.features, min_df=classifier.least_seen)
    rows = vectoriser.fit_transform([wording.question for wording in wordings])
    names = vectoriser.get_feature_names_out()
    scale = np.array([CLASS_FREEDOM if name.startswith(CLASS) else 1 for name in names])
    model = LogisticRegression(C=FREEDOM, fit_intercept=False, max_iter=1000)
    model.fit(rows.multiply(scale), [classifier.kinds.index(wording.kind) for wording in wordings])
    return {
        feature: [round(float(weight), 2) + 0.0 for weight in weights]
        for feature, weights in zip(names, (model.coef_ * scale).T, strict=True)
        if abs(weights).max() >= SMALLEST_WEIGHT
    }


def cross_validate(classifier: Classifier, wordings: Sequence[Wording]) -> list[tuple[Wording, str]]:
    """Each wording, with what it is taken for by weights that never saw it."""
    strata = [wording.language + wording.kind for wording in wordings]
    taken: list[tuple[Wording, str]] = []
    for seen, unseen in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(strata, strata):
        weights = fit(classifier, [wordings[i] for i in seen])
        taken += [(wordings[i], classifier.decide(wordings[i].question, weights)) for i in unseen]
    return taken


def main() -> None:
    for classifier in (ANSWERS, FIGURES, THEMES):
        wordings = read_wordings(classifier)
        lines = (
            f"{json.dumps(name, ensure_ascii=False)}:{json.dumps(row, separators=(',', ':'))}"
            for name, row in fit(classifier, wordings).items()
        )
        (classifier.wordings / "weights.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
        taken = cross_validate(classifier, wordings)
        for language in sorted({wording.language for wording in wordings}):
            right = [wording.kind == kind for wording, kind in taken if wording.language == language]
            print(f"{language}: {sum(right) / len(right):.1%} of {len(right)} right")
        counts = Counter((wording.kind, kind) for wording, kind in taken)
        print(f"{'taken for':>10}", *(f"{kind:>10}" for kind in classifier.kinds))
        for true in classifier.kinds:
            print(f"{true:>10}", *(f"{counts[true, kind]:>10}" for kind in classifier.kinds))


if __name__ == "__main__":
    main()
