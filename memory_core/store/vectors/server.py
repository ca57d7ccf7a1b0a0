"""A collection on a Qdrant server or cluster, which any number of processes may share."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from json import JSONDecodeError
from typing import Any

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from memory_core.store.scope import Scope
from memory_core.store.servers import QDRANT_KEY, QDRANT_URL, Qdrant
from memory_core.store.vectors import (
    PAYLOAD_FIELDS,
    IndexUnavailable,
    Origin,
    Vectors,
    allowed_days,
    allowed_values,
)

_PAGE = 1000
_TIMEOUT_SECONDS = 60


def connect(server: Qdrant) -> QdrantClient:
    # For a URL that names no port the client would take 6333, even over HTTPS.
    port = 443 if server.url.lower().startswith("https://") else 6333
    return QdrantClient(
        url=server.url, port=port, api_key=server.api_key, timeout=_TIMEOUT_SECONDS, check_compatibility=False
    )


class ServerCollection:
    def __init__(self, server: Qdrant, name: str) -> None:
        self._server = server
        self._name = name
        self._client = connect(server)
        self._indexed = False

    def upsert(self, ids: Sequence[int], vectors: Vectors, origins: Sequence[Origin]) -> None:
        points = [
            models.PointStruct(id=id_, vector=vector, payload=origin.payload())
            for id_, vector, origin in zip(ids, vectors.tolist(), origins, strict=True)
        ]
        with self._reaching() as exists:
            if not exists or not self._indexed:
                self._prepare(vectors.shape[1])
            for start in range(0, len(points), _PAGE):
                self._client.upsert(self._name, points[start : start + _PAGE], wait=True)

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        conditions = [
            models.FieldCondition(key=name, match=models.MatchAny(any=values))
            for name, values in allowed_values(scope).items()
        ]
        if days := allowed_days(scope):
            conditions.append(models.FieldCondition(key="day", range=models.Range(gte=days[0], lte=days[1])))
        return self._query(vector, limit, conditions)

    def similarities(self, vector: Vectors, ids: Collection[int]) -> dict[int, float]:
        return self._query(vector, len(ids), [models.HasIdCondition(has_id=list(ids))], exact=True) if ids else {}

    def vectors(self, ids: Collection[int]) -> dict[int, Vectors]:
        with self._reaching() as exists:
            wanted = list(ids) if exists else []
            records = self._client.retrieve(self._name, wanted, with_payload=False, with_vectors=True) if wanted else []
        return {int(record.id): np.asarray(record.vector, dtype=np.float32) for record in records}

    def ids(self) -> set[int]:
        found: set[int] = set()
        with self._reaching() as more:
            offset = None
            while more:
                records, offset = self._client.scroll(self._name, limit=10 * _PAGE, offset=offset, with_payload=False)
                found.update(int(record.id) for record in records)
                more = offset is not None
        return found

    def delete(self, ids: Collection[int]) -> None:
        with self._reaching() as exists:
            if exists and ids:
                self._client.delete(self._name, models.PointIdsList(points=list(ids)), wait=True)

    def compact(self) -> None:
        """The server's optimiser does this in its own time."""

    def clear(self) -> None:
        with self._reaching() as exists:
            if exists:
                self._client.delete_collection(self._name)

    def close(self) -> None:
        self._client.close()

    def _query(self, vector: Vectors, limit: int, conditions: list[Any], *, exact: bool = False) -> dict[int, float]:
        with self._reaching() as exists:
            if not exists:
                return {}
            found = self._client.query_points(
                self._name,
                vector.tolist(),
                query_filter=models.Filter(must=conditions) if conditions else None,
                search_params=models.SearchParams(exact=True) if exact else None,
                limit=limit,
                with_payload=False,
            )
        return {int(point.id): point.score for point in found.points}

    def _prepare(self, size: int) -> None:
        """Safe to repeat, since another worker may be doing the same, or have died half-way."""
        if not self._client.collection_exists(self._name):
            try:
                self._client.create_collection(
                    self._name,
                    models.VectorParams(size=size, distance=models.Distance.COSINE),
                    shard_number=self._server.shards,
                    replication_factor=self._server.replicas,
                )
            except UnexpectedResponse:
                if not self._client.collection_exists(self._name):
                    raise
        for name in PAYLOAD_FIELDS:
            self._client.create_payload_index(self._name, name, models.PayloadSchemaType.INTEGER, wait=True)
        self._indexed = True

    @contextmanager
    def _reaching(self) -> Iterator[bool]:
        """Gives whether the collection exists, which another process may change at any time."""
        try:
            yield self._client.collection_exists(self._name)
        except (ApiException, QdrantException, JSONDecodeError) as error:
            cause = f"HTTP {error.status_code}" if isinstance(error, UnexpectedResponse) else "no usable answer"
            raise IndexUnavailable(
                f"The Qdrant server cannot be used ({cause}). Check that it runs, {QDRANT_URL} and {QDRANT_KEY}."
            ) from error
