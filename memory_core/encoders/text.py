"""Text vectors, and the cross-encoder that reads a question and a passage together."""

import os
from collections.abc import Callable, Collection, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from memory_core.encoders.pieces import fitting_pieces
from memory_core.encoders.quantised import QuantisedModel, load_text_model
from memory_core.encoders.torch_model import TorchModel
from memory_core.language.english import MOSTLY_ENGLISH, english_share, is_in_another_script, may_be_english

ENGLISH_MODEL = "intfloat/e5-small-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GROUPING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MODEL_VARIABLE = "THREADBACK_TEXT_MODEL"
# Going back takes more than staying, or an archive near the line would make its vectors again at every import.
CLEARLY_ENGLISH = 0.85


class TextEncoder(Protocol):
    """Both methods return one unit vector per text."""

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]: ...

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


class Reranker(Protocol):
    def __call__(self, question: str, passages: Sequence[str]) -> list[float]:
        """For each passage, the log-odds that it answers the question."""


def named_text_model() -> str | None:
    return os.environ.get(MODEL_VARIABLE) or None


def choose_text_model(sample: Sequence[str], current: str | None = None) -> str:
    """The model for an archive that holds such texts. One that is neither of ours was the user's choice, and stays."""
    if current and (current not in (ENGLISH_MODEL, MULTILINGUAL_MODEL) or not sample):
        return current
    needed = CLEARLY_ENGLISH if current == MULTILINGUAL_MODEL else MOSTLY_ENGLISH
    return ENGLISH_MODEL if english_share(sample) >= needed else MULTILINGUAL_MODEL


def can_read(model: str, text: str) -> bool:
    return model not in (ENGLISH_MODEL, GROUPING_MODEL) or may_be_english(text)


def meaningful(
    model: str, cosines: dict[int, float], texts: Callable[[Collection[int]], dict[int, str]]
) -> dict[int, float]:
    """Without the passages in scripts that the model cannot read, whose vectors lie fairly near any question's."""
    if model != ENGLISH_MODEL or not cosines:
        return cosines
    unread = {id_ for id_, text in texts(cosines).items() if is_in_another_script(text)}
    return {id_: cosine for id_, cosine in cosines.items() if id_ not in unread}


def load_text_encoder(name: str) -> TextEncoder:
    purpose = {MULTILINGUAL_MODEL: "multilingual model", GROUPING_MODEL: "model for themes"}.get(name, "search model")
    return _SentenceEncoder(load_text_model(name, "encoder", purpose))


def load_reranker() -> Reranker:
    model: QuantisedModel | TorchModel = load_text_model(RERANKER_MODEL, "reranker", "reranker")
    return lambda question, passages: model.scores(question, passages).tolist()


class _SentenceEncoder:
    def __init__(self, model: QuantisedModel | TorchModel) -> None:
        self._model = model

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._model.vectors(texts, "query")

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A text that is longer than the model reads gets the mean of its pieces."""
        cut = [fitting_pieces(text, self._model.fits) for text in texts]
        found = self._model.vectors([piece for pieces in cut for piece in pieces], "document")
        if len(found) == len(texts):
            return found
        groups = np.split(found, np.cumsum([len(pieces) for pieces in cut])[:-1])
        return np.array(list(map(_joined, groups, cut)), dtype=np.float32)


def _joined(vectors: NDArray[np.float32], pieces: list[str]) -> NDArray[np.float32]:
    if len(pieces) == 1:
        return np.asarray(vectors[0])
    mean = np.average(vectors, axis=0, weights=[len(piece) for piece in pieces])
    return np.asarray(mean / np.linalg.norm(mean))
