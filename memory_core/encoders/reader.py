"""The reader marks the words that answer a question, and says how likely it is that they do."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from memory_core.encoders.quantised import QuantisedModel, load_text_model
from memory_core.encoders.torch_model import Output, TorchReader

READER_MODEL = "deepset/roberta-base-squad2"
LONGEST_ANSWER_TOKENS = 30


class Excerpt(NamedTuple):
    text: str
    parts: tuple[tuple[int, int], ...]
    """Where an answer may lie. None runs from one part into the next."""


class Marked(NamedTuple):
    start: int
    end: int
    margin: float
    """By how much the reader prefers these words to "no answer", in log-odds."""


class Reader(Protocol):
    def __call__(self, question: str, excerpts: Sequence[Excerpt]) -> list[list[Marked | None]]:
        """The best words in each part of each excerpt. None for a part that it could not read."""


def load_reader() -> Reader:
    model: QuantisedModel | TorchReader = load_text_model(READER_MODEL, "reader", "reader")

    def read(question: str, excerpts: Sequence[Excerpt]) -> list[list[Marked | None]]:
        scored = model.outputs([(question, excerpt.text) for excerpt in excerpts])
        return [[best_words(tokens, *part) for part in one.parts] for one, tokens in zip(excerpts, scored, strict=True)]

    return read


def possible_answers(encoding: Any, start: int, end: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and the last token of every run that lies between two places in the excerpt."""
    ends = np.array(encoding.offsets)[:, 1]
    (inside,) = np.nonzero((np.array(encoding.sequence_ids) == 1) & (ends > start) & (ends <= end))
    lengths = inside[None, :] - inside[:, None]
    firsts, lasts = np.nonzero((lengths >= 0) & (lengths < LONGEST_ANSWER_TOKENS))
    return inside[firsts], inside[lasts]


def best_words(tokens: Output, start: int, end: int) -> Marked | None:
    firsts, lasts = possible_answers(tokens.encoding, start, end)
    if not len(firsts):
        return None
    margins = tokens.logits[firsts, 0] + tokens.logits[lasts, 1] - tokens.logits[0].sum()  # The first is "no answer".
    first, last, offsets = firsts[margins.argmax()], lasts[margins.argmax()], tokens.encoding.offsets
    # Doubt about where the answer ends is no doubt about the answer.
    margin = np.logaddexp.reduce(margins[(firsts <= last) & (first <= lasts)])
    return Marked(max(offsets[first][0], start), offsets[last][1], float(margin))
