"""Whether a message complains, praises or is only small talk, by a classifier fitted to tones.txt on first use."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from memory_core.encoders import TextEncoder
from memory_core.store.vectors import Vectors

Tone = Literal["complaint", "praise", "small talk", "other"]
Tones = Callable[[Vectors, Tone], Vectors]
"""The chance of a tone, for each of an encoder's vectors."""

EXAMPLES = Path(__file__).with_name("tones.txt")
_fitted: dict[object, Tones] = {}


def tones_for(model: str, encoder: TextEncoder) -> Tones:
    key = model, type(encoder)
    if key not in _fitted:
        from sklearn.linear_model import LogisticRegression

        texts, tones, tone = [], [], ""
        for line in EXAMPLES.read_text("utf-8").splitlines():
            if line.startswith("["):
                tone = line.strip("[]")
            elif line and not line.startswith("#"):
                texts.append(line)
                tones.append(tone)
        known = encoder.passages(texts)
        # Some models put all their vectors close together.
        centre, spread = known.mean(axis=0), known.var(axis=0).sum() ** 0.5
        fitted = LogisticRegression(C=10, max_iter=300).fit((known - centre) / spread, tones)
        columns = list(fitted.classes_)
        _fitted[key] = lambda vectors, tone: fitted.predict_proba((vectors - centre) / spread)[:, columns.index(tone)]
    return _fitted[key]
