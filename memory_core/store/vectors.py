"""Vector collections in Qdrant Edge. The database is authoritative: everything here can be rebuilt from it."""

import shutil
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as edge
from numpy.typing import NDArray

from memory_core.store.scope import Scope

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Origin:
    """What a `Scope` needs to know about the message behind a vector."""

    speaker: str | None
    conversation_id: int
    day: date | None


class VectorCollection:
    """One shard, searched exactly: building an HNSW graph would hold the GIL and freeze every browser tab."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._draft = folder.with_suffix(".draft")
        self._lock = threading.RLock()
        self._shard = edge.EdgeShard.load(str(folder)) if folder.exists() else None

    def upsert(self, ids: Sequence[int], vectors: Vectors, origins: Sequence[Origin]) -> None:
        """Returns once the points are on disk, so that the caller may record the work as done."""
        points = [edge.Point(*point) for point in zip(ids, vectors.tolist(), map(_payload, origins), strict=True)]
        with self._lock:
            self._shard = self._shard or self._create(vectors.shape[1])
            self._shard.update(edge.UpdateOperation.upsert_points(points))
            self._shard.flush()

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        """Cosine similarity by point id, best first."""
        return self._query(vector, limit, _conditions(scope))

    def similarities(self, vector: Vectors, ids: Collection[int]) -> dict[int, float]:
        return self._query(vector, len(ids), [edge.HasIdCondition(set(ids))]) if ids else {}

    def vectors(self, ids: Collection[int]) -> dict[int, Vectors]:
        """The stored vectors of those points that exist."""
        with self._lock:
            records = self._shard.retrieve(list(ids), with_payload=False, with_vector=True) if self._shard else []
        return {int(record.id): np.asarray(record.vector, dtype=np.float32) for record in records}

    def delete(self, ids: Collection[int]) -> None:
        with self._lock:
            if self._shard and ids:
                self._shard.update(edge.UpdateOperation.delete_points(list(ids)))
                self._shard.flush()

    def clear(self) -> None:
        """Removes the shard, so that the next vectors may be of any size."""
        with self._lock:
            self.close()
            if self._folder.exists():
                shutil.rmtree(self._draft, ignore_errors=True)
                shutil.rmtree(self._folder.rename(self._draft))

    def close(self) -> None:
        with self._lock:
            if self._shard:
                self._shard.close()
                self._shard = None

    def _query(self, vector: Vectors, limit: int, conditions: list[Any]) -> dict[int, float]:
        query = edge.Query.Nearest(vector.tolist())
        request = edge.QueryRequest(limit, query=query, filter=edge.Filter(must=conditions) if conditions else None)
        with self._lock:
            points = self._shard.query(request) if self._shard else []
        return {int(point.id): point.score for point in points}

    def _create(self, size: int) -> edge.EdgeShard:
        # Made aside and renamed, so that a folder that exists is always a whole shard.
        draft = self._draft
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        edge.EdgeShard.create(str(draft), edge.EdgeConfig(edge.EdgeVectorParams(size, edge.Distance.Cosine))).close()
        return edge.EdgeShard.load(str(draft.rename(self._folder)))


def _payload(origin: Origin) -> dict[str, Any]:
    day = origin.day.toordinal() if origin.day else None
    return {"speaker": origin.speaker, "conversation": origin.conversation_id, "day": day}


def _conditions(scope: Scope) -> list[Any]:
    conditions = []
    if scope.speakers:
        conditions.append(edge.FieldCondition("speaker", match=edge.MatchAny(list(scope.speakers))))
    if scope.conversation_ids:
        conditions.append(edge.FieldCondition("conversation", match=edge.MatchAny(list(scope.conversation_ids))))
    if scope.since or scope.until:
        days = edge.RangeFloat(gte=(scope.since or date.min).toordinal(), lte=(scope.until or date.max).toordinal())
        conditions.append(edge.FieldCondition("day", range=days))
    return conditions
