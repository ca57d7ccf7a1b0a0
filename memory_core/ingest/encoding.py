"""Encodes a text once, however often it is said."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from memory_core.encoders.text import TextEncoder
from memory_core.store.vectors import Vectors

MOST_BYTES = 48 * 2**20
"""Some 30,000 vectors. Those that have not been asked for the longest make room."""


class RecentVectors:
    def __init__(self) -> None:
        self._vectors: OrderedDict[bytes, Vectors] = OrderedDict()

    def of(self, texts: Sequence[str], encoder: TextEncoder, model: str) -> Vectors:
        keys = [hashlib.blake2b(f"{model}\0{text}".encode(), digest_size=16).digest() for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._vectors}:
            # Each is copied, or one vector would keep its whole batch in memory.
            self._vectors.update(zip(new, map(np.copy, encoder.passages(list(new.values()))), strict=True))
        vectors = np.array([self._vectors[key] for key in keys])
        for key in keys:
            self._vectors.move_to_end(key)
        while len(self._vectors) * vectors[0].nbytes > MOST_BYTES:
            self._vectors.popitem(last=False)
        return vectors
