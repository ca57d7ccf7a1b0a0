"""Many vectors, as a Qdrant Edge shard.

Its files take over 150 MB from the first point on. They are sparse and mapped into memory, where a full disk is not an
error but the death of the process, so the room is checked first.
"""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import qdrant_edge as edge

from memory_core.store.scope import Scope
from memory_core.store.vectors import PAGE, PAYLOAD_FIELDS, NoRoom, Points, Vectors, allowed_days, allowed_values

LEAST_FREE_BYTES = 200 * 2**20
MOST_EXACT = 100_000
"""Beyond so many points a search reads their 4-bit copies, and compares only the nearest of those exactly."""
OVERSAMPLING = 4


class Shard:
    """It has no HNSW graph: building one would hold the GIL for minutes, and freeze every browser tab."""

    def __init__(self, folder: Path, shard: edge.EdgeShard) -> None:
        self._folder, self._shard = folder, shard

    @classmethod
    def create(cls, folder: Path, size: int) -> Self:
        _check_room_to_write(folder)
        copies = edge.TurboQuantQuantizationConfig(bits=edge.TurboQuantBitSize.Bits4)
        config = edge.EdgeConfig(edge.EdgeVectorParams(size, edge.Distance.Cosine), quantization_config=copies)
        shard = edge.EdgeShard.create(str(folder), config)
        for name in PAYLOAD_FIELDS:
            shard.update(edge.UpdateOperation.create_field_index(name, edge.PayloadSchemaType.Integer))
        return cls(folder, shard)

    @classmethod
    def load(cls, folder: Path) -> Self:
        _check_room_to_read(folder)
        return cls(folder, edge.EdgeShard.load(str(folder)))

    def __len__(self) -> int:
        return self._shard.count(edge.CountRequest(exact=False))

    def upsert(self, points: Points) -> None:
        listed = zip(points.ids, points.vectors.tolist(), points.payloads, strict=True)
        self._update(edge.UpdateOperation.upsert_points([edge.Point(*point) for point in listed]))

    def delete(self, ids: Collection[int]) -> None:
        self._update(edge.UpdateOperation.delete_points(list(ids)))

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        conditions = [edge.FieldCondition(k, match=edge.MatchAny(v)) for k, v in allowed_values(scope).items()]
        if days := allowed_days(scope):
            conditions.append(edge.FieldCondition("day", range=edge.RangeFloat(gte=days[0], lte=days[1])))
        return self._query(vector, limit, conditions, exact=len(self) <= MOST_EXACT)

    def similarities(self, vector: Vectors, ids: Collection[int]) -> dict[int, float]:
        return self._query(vector, len(ids), [edge.HasIdCondition(set(ids))], exact=True)

    def vectors(self, ids: Collection[int]) -> dict[int, Vectors]:
        records = self._shard.retrieve(list(ids), with_payload=False, with_vector=True)
        return {int(record.id): np.asarray(record.vector, dtype=np.float32) for record in records}

    def ids(self) -> set[int]:
        return {int(record.id) for page in self._scroll(whole=False) for record in page}

    def pages(self) -> Iterator[Points]:
        for page in self._scroll(whole=True):
            vectors = np.array([record.vector for record in page], dtype=np.float32)
            yield Points([int(record.id) for record in page], vectors, [record.payload or {} for record in page])

    def flush(self) -> None:
        self._shard.flush()

    def close(self) -> None:
        self._shard.close()

    def _update(self, operation: edge.UpdateOperation) -> None:
        _check_room_to_write(self._folder)
        self._shard.update(operation)

    def _query(self, vector: Vectors, limit: int, conditions: list[Any], *, exact: bool) -> dict[int, float]:
        copies = edge.QuantizationSearchParams(ignore=exact, rescore=True, oversampling=None if exact else OVERSAMPLING)
        request = edge.QueryRequest(
            limit,
            query=edge.Query.Nearest(vector.tolist()),
            filter=edge.Filter(must=conditions) if conditions else None,
            params=edge.SearchParams(quantization=copies),
        )
        return {int(point.id): point.score for point in self._shard.query(request)}

    def _scroll(self, *, whole: bool) -> Iterator[list[edge.Record]]:
        offset = None
        while True:
            request = edge.ScrollRequest(offset, PAGE, with_payload=whole, with_vector=whole)
            records, offset = self._shard.scroll(request)
            if records:
                yield records
            if offset is None:
                return


def _check_room_to_write(folder: Path) -> None:
    if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        raise OSError(f"less than {LEAST_FREE_BYTES >> 20} MB is left on the disk")


def _check_room_to_read(folder: Path) -> None:
    """On a tmpfs even reading a hole fills it. Elsewhere, a full disk must not stop questions."""
    if _is_on_tmpfs(folder):
        files = (path.stat() for path in folder.rglob("*") if path.is_file())
        holes = sum(max(file.st_size - 512 * file.st_blocks, 0) for file in files)
        if shutil.disk_usage(folder).free < holes:
            raise NoRoom(f"The vector index needs {(holes >> 20) + 1} MB of free disk space to open. Make room for it.")


def _is_on_tmpfs(folder: Path) -> bool:
    mounts = Path("/proc/self/mountinfo")
    if not mounts.exists():
        return False
    device = folder.stat().st_dev
    own = f"{os.major(device)}:{os.minor(device)}".encode()
    return any(line.split()[2] == own and b" - tmpfs " in line for line in mounts.read_bytes().splitlines())
