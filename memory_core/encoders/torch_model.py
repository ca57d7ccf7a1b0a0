"""A text model as torch runs it: for GPUs, and for models that have no quantised copy."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory_core.encoders.hub import numbers

Kind = Literal["encoder", "reranker", "reader"]
Role = Literal["query", "document"]

CPU_BATCH = 8
GPU_BATCH = 64
MOST_TOKENS = 512
ADAPTER = Path(__file__).with_name("reader_adapter.safetensors")
"""What `python -m benchmarks.reader` has taught the reader about chat, as low-rank changes to its weights."""

_ALIGNMENT = 16
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}

# Its tokenizers cannot be shared between threads, and two models at once only fight over the cores.
_running = threading.Lock()
_next_in_line = threading.Lock()
loading = threading.Lock()
"""transformers changes torch's globals while it loads a model, and its lazy imports fail in two threads at once."""


class TorchModel:
    def __init__(self, name: str, kind: Kind, *, device: str, **hub_options: Any) -> None:
        from sentence_transformers import CrossEncoder, SentenceTransformer

        load = SentenceTransformer if kind == "encoder" else CrossEncoder
        # The E5 family was trained with these prefixes but does not declare them.
        self.network = load(name, device=device, prompts=dict(_E5_PROMPTS) if "e5-" in name else None, **hub_options)
        align_weights(self.network)
        self._name = name
        self._batch_size = CPU_BATCH if device == "cpu" else GPU_BATCH

    def fits(self, passage: str) -> bool:
        if self.network.max_seq_length in (None, float("inf")):  # A model of static vectors reads any length.
            return True
        with _turn():
            tokens = self.network.tokenizer((self.network.prompts.get("document") or "") + passage, verbose=False)
        return bool(len(tokens["input_ids"]) <= self.network.max_seq_length)

    def vectors(self, texts: Sequence[str], role: Role) -> NDArray[np.float32]:
        encode = self.network.encode_query if role == "query" else self.network.encode_document
        return self._in_batches(texts, lambda batch, **options: encode(batch, normalize_embeddings=True, **options))

    def scores(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        def predict(batch: list[str], **options: Any) -> Any:
            pairs = [(question, passage) for passage in batch]
            return self.network.predict(pairs, activation_fn=lambda logits: logits, **options)

        return self._in_batches(passages, predict)

    def _in_batches(self, texts: Sequence[str], run: Callable[..., Any]) -> NDArray[np.float32]:
        """Texts of like length go together, and other threads get a turn after each batch."""
        order = np.argsort([len(text) for text in texts])
        rows = []
        for start in range(0, len(texts), self._batch_size):
            batch = [texts[index] for index in order[start : start + self._batch_size]]
            with _turn():
                rows.extend(run(batch, batch_size=len(batch), show_progress_bar=False))
        return numbers(self._name, np.asarray(rows, dtype=np.float32)[np.argsort(order)])


class Output(NamedTuple):
    encoding: Any
    """The tokenizer's, of what was read."""
    logits: NDArray[np.float32]


class TorchReader:
    """sentence-transformers cannot load it."""

    def __init__(self, name: str, *, device: str, **hub_options: Any) -> None:
        from transformers import AutoTokenizer

        from memory_core.encoders.tracing import SpanScorer

        self.tokenizer = AutoTokenizer.from_pretrained(name, **hub_options).backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self.network, self._device = SpanScorer(name, ADAPTER, **hub_options).to(device).eval(), device
        align_weights(self.network)
        self._name = name

    def outputs(self, items: Sequence[tuple[str, ...]]) -> list[Output]:
        import torch

        found = []
        for item in items:
            with _turn(), torch.no_grad():
                encoding = self.tokenizer.encode(*item)
                logits = self.network({"input_ids": torch.tensor([encoding.ids], device=self._device)})["logits"]
            found.append(Output(encoding, numbers(self._name, logits[0].float().cpu().numpy())))
        return found


def in_torch(name: str, kind: Kind, **options: Any) -> TorchModel | TorchReader:
    with loading:
        return TorchReader(name, **options) if kind == "reader" else TorchModel(name, kind, **options)


def align_weights(network: Any) -> None:
    """Weights are mapped straight from their file, where the reranker's and the reader's begin at odd addresses.

    On ARM, torch is reported to give NaN for those. A copy is aligned.
    """
    for tensor in (*network.parameters(), *network.buffers()):
        if tensor.data_ptr() % _ALIGNMENT:
            tensor.data = tensor.data.clone()


@contextmanager
def _turn() -> Iterator[None]:
    # With one lock, an import would take it straight back before a waiting question woke up.
    with _next_in_line:
        _running.acquire()
    try:
        yield
    finally:
        _running.release()
