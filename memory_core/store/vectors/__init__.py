"""Vector collections, embedded or on a server. The database is authoritative: all here can be rebuilt from it."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from memory_core.errors import ThreadbackError
from memory_core.store.scope import Scope

Vectors = NDArray[np.float32]

PAYLOAD_FIELDS = ("speaker", "conversation", "source", "day")
PAGE = 2000


class IndexUnavailable(ThreadbackError):
    """The vectors cannot be used now. Search by keyword still can."""


class NoRoom(IndexUnavailable):
    """They are sound, but the disk is too full to open them."""


class Points(NamedTuple):
    ids: Sequence[int]
    vectors: Vectors
    payloads: Sequence[dict[str, int]]


@dataclass(frozen=True)
class Origin:
    """What a `Scope` needs to know about the message behind a vector."""

    speaker: str | None
    conversation_id: int
    source_id: int
    time: date | None

    def payload(self) -> dict[str, int]:
        speaker, day = self.speaker and _code(self.speaker), self.time and self.time.toordinal()
        fields = (speaker, self.conversation_id, self.source_id, day)
        return {name: value for name, value in zip(PAYLOAD_FIELDS, fields, strict=True) if isinstance(value, int)}


class VectorCollection(Protocol):
    """It comes into being with its first vectors. Any method may raise IndexUnavailable."""

    def upsert(self, ids: Sequence[int], vectors: Vectors, origins: Sequence[Origin]) -> None:
        """Returns once the points are on disk, so that the caller may record the work as done."""

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        """Cosine similarity by point id, best first. For a scope that may have fields, use `nearest_within`."""

    def similarities(self, vector: Vectors, ids: Collection[int]) -> dict[int, float]: ...

    def vectors(self, ids: Collection[int]) -> dict[int, Vectors]:
        """The stored vectors of those points that exist."""

    def ids(self) -> set[int]: ...

    def delete(self, ids: Collection[int]) -> None: ...

    def compact(self) -> None:
        """Leaves nothing of deleted points in the files, where the files are ours."""

    def clear(self) -> None:
        """Removes the collection, even a damaged one, so that the next vectors may be of any size."""

    def close(self) -> None: ...


def allowed_values(scope: Scope) -> dict[str, list[int]]:
    if scope.fields:
        raise ValueError("An index cannot keep to a scope's fields")
    fields = {"speaker": map(_code, scope.speakers), "conversation": scope.conversation_ids, "source": scope.source_ids}
    return {name: listed for name, values in fields.items() if (listed := list(values))}


def allowed_days(scope: Scope) -> tuple[int, int] | None:
    if scope.since or scope.until:
        return (scope.since or date.min).toordinal(), (scope.until or date.max).toordinal()
    return None


def _code(speaker: str) -> int:
    """The index holds no words, so that none can outlive its message there."""
    return int.from_bytes(hashlib.blake2b(speaker.encode(), digest_size=6).digest())
