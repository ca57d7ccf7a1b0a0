"""Text vectors, and the cross-encoder that reads a question and a passage together."""

import os
import threading
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from memory_core.encoders.hub import load_pretrained
from memory_core.language.english import MOSTLY_ENGLISH, english_share, may_be_english

ENGLISH_MODEL = "intfloat/e5-small-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MODEL_VARIABLE = "THREADBACK_TEXT_MODEL"

# Tokenizers cannot be shared between threads, and two models at once only fight over the cores.
_running = threading.Lock()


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
    def load(name: str, **options: Any) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(name, **options)

    return _SentenceEncoder(load_pretrained(name, load), prefixed="e5-" in name)


def load_reranker() -> Reranker:
    def load(name: str, **options: Any) -> Any:
        from sentence_transformers import CrossEncoder

        return CrossEncoder(name, **options)

    model = load_pretrained(RERANKER_MODEL, load)

    def rerank(question: str, passages: Sequence[str]) -> list[float]:
        pairs = [(question, passage) for passage in passages]
        with _running:
            scores = model.predict(pairs, batch_size=8, activation_fn=lambda logits: logits, show_progress_bar=False)
        return [float(score) for score in scores]

    return rerank


class _SentenceEncoder:
    def __init__(self, model: Any, *, prefixed: bool) -> None:
        self._model = model
        # The E5 family was trained with these prefixes but does not declare them.
        self._query_prompt = "query: " if prefixed else None
        self._passage_prompt = "passage: " if prefixed else None

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._encode(self._model.encode_query, texts, self._query_prompt)

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._encode(self._model.encode_document, texts, self._passage_prompt)

    @staticmethod
    def _encode(encode: Any, texts: Sequence[str], prompt: str | None) -> NDArray[np.float32]:
        with _running:
            vectors = encode(
                list(texts), prompt=prompt, batch_size=16, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)
