"""Text vectors, and the cross-encoder that reads a question and a passage together."""

import os
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from memory_core.encoders.devices import choose_device
from memory_core.encoders.hub import load_pretrained
from memory_core.encoders.quantised import QuantisedModel, load_quantised
from memory_core.encoders.torch_model import Kind, TorchModel
from memory_core.language.english import MOSTLY_ENGLISH, english_share, may_be_english

ENGLISH_MODEL = "intfloat/e5-small-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MODEL_VARIABLE = "THREADBACK_TEXT_MODEL"


class TextEncoder(Protocol):
    """Both methods return one unit vector per text."""

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]: ...

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


class Reranker(Protocol):
    def __call__(self, question: str, passages: Sequence[str]) -> list[float]:
        """For each passage, the log-odds that it answers the question."""


def choose_text_model(sample: Sequence[str]) -> str:
    """The model for an archive that begins with these texts."""
    default = ENGLISH_MODEL if english_share(sample) >= MOSTLY_ENGLISH else MULTILINGUAL_MODEL
    return os.environ.get(MODEL_VARIABLE) or default


def can_read(model: str, text: str) -> bool:
    return model != ENGLISH_MODEL or may_be_english(text)


def load_text_encoder(name: str) -> TextEncoder:
    return _SentenceEncoder(_load(name, "encoder"))


def load_reranker() -> Reranker:
    model = _load(RERANKER_MODEL, "reranker")
    return lambda question, passages: model.scores(question, passages).tolist()


def _load(name: str, kind: Kind) -> QuantisedModel | TorchModel:
    def load(name: str, *, local_files_only: bool) -> QuantisedModel | TorchModel:
        device = choose_device()
        quantised = load_quantised(name, kind, local_files_only=local_files_only) if device == "cpu" else None
        return quantised or TorchModel(name, kind, device=device, local_files_only=local_files_only)

    model: QuantisedModel | TorchModel = load_pretrained(name, load)
    return model


class _SentenceEncoder:
    def __init__(self, model: QuantisedModel | TorchModel) -> None:
        self._model = model

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._model.vectors(texts, "query")

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._model.vectors(texts, "document")
