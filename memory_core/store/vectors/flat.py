"""A few vectors, in a SQLite file no larger than they are. They are searched in memory, exactly."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from memory_core.store.scope import Scope
from memory_core.store.vectors import PAGE, PAYLOAD_FIELDS, Points, Vectors, allowed_days, allowed_values

FILE = "points.db"
_NUMBER = np.dtype("<f4")
_ABSENT = -1


class _Loaded(NamedTuple):
    ids: NDArray[np.int64]
    fields: dict[str, NDArray[np.int64]]
    vectors: Vectors


class FlatFile:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._loaded: _Loaded | None = None

    @classmethod
    def create(cls, folder: Path, size: int) -> Self:
        fields = "".join(f"{name} INTEGER NOT NULL, " for name in PAYLOAD_FIELDS)
        with closing(_connect(folder)) as database:
            database.executescript(
                "PRAGMA page_size = 16384; BEGIN;"  # Smaller pages would each be a quarter empty.
                f"CREATE TABLE point (id INTEGER PRIMARY KEY, {fields}vector BLOB NOT NULL);"
                f"PRAGMA user_version = {size:d}; COMMIT"
            )
        return cls.load(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(_connect(folder))

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM point").fetchone()[0])

    def upsert(self, points: Points) -> None:
        self._check_size(points.vectors.shape[1])
        listed = zip(points.ids, points.payloads, _of_unit_length(points.vectors).astype(_NUMBER), strict=True)
        self._change(
            f"INSERT OR REPLACE INTO point VALUES (?, {'?, ' * len(PAYLOAD_FIELDS)}?)",
            [(id_, *(own.get(name, _ABSENT) for name in PAYLOAD_FIELDS), one.tobytes()) for id_, own, one in listed],
        )

    def delete(self, ids: Collection[int]) -> None:
        self._change("DELETE FROM point WHERE id = ?", [(id_,) for id_ in ids])

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        ids, fields, _ = self._load()
        allowed = np.ones(len(ids), bool)
        for name, values in allowed_values(scope).items():
            allowed &= np.isin(fields[name], values)
        if days := allowed_days(scope):
            allowed &= (days[0] <= fields["day"]) & (fields["day"] <= days[1])
        return self._best(vector, allowed, limit)

    def similarities(self, vector: Vectors, ids: Collection[int]) -> dict[int, float]:
        return self._best(vector, np.isin(self._load().ids, list(ids)), len(ids))

    def vectors(self, ids: Collection[int]) -> dict[int, Vectors]:
        query = "SELECT id, vector FROM point WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._database.execute(query, [json.dumps(list(map(int, ids)))]).fetchall()
        return dict(zip((id_ for id_, _ in rows), self._vectors_of(rows), strict=True))

    def ids(self) -> set[int]:
        return {id_ for (id_,) in self._database.execute("SELECT id FROM point")}

    def pages(self) -> Iterator[Points]:
        query = self._database.execute("SELECT * FROM point")
        while rows := query.fetchmany(PAGE):
            fields = (zip(PAYLOAD_FIELDS, row[1:-1], strict=True) for row in rows)
            payloads = [{name: value for name, value in own if value != _ABSENT} for own in fields]
            yield Points([row[0] for row in rows], self._vectors_of(rows), payloads)

    def flush(self) -> None:
        self._database.commit()

    def close(self) -> None:
        self._database.close()

    @cached_property
    def _size(self) -> int:
        """Of each vector."""
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    def _check_size(self, size: int) -> None:
        if size != self._size:
            raise sqlite3.DataError(f"it holds vectors of {self._size} numbers, not of {size}")

    def _change(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        self._loaded = None
        self._database.executemany(statement, rows)

    def _load(self) -> _Loaded:
        if self._loaded is None:
            rows = self._database.execute("SELECT * FROM point ORDER BY id").fetchall()
            ids, *fields = np.array([row[:-1] for row in rows], np.int64).reshape(-1, 1 + len(PAYLOAD_FIELDS)).T
            self._loaded = _Loaded(ids, dict(zip(PAYLOAD_FIELDS, fields, strict=True)), self._vectors_of(rows))
        return self._loaded

    def _best(self, vector: Vectors, allowed: NDArray[np.bool_], limit: int) -> dict[int, float]:
        self._check_size(len(vector))
        ids, _, vectors = self._load()
        # Row by row, since a matrix product can give equal vectors unequal cosines.
        cosines = np.vecdot(vectors if allowed.all() else vectors[allowed], _of_unit_length(vector))
        best = np.argsort(-cosines, kind="stable")[:limit]
        return dict(zip(ids[allowed][best].tolist(), cosines[best].tolist(), strict=True))

    def _vectors_of(self, rows: Sequence[Sequence[Any]]) -> Vectors:
        """From each row's last column."""
        if any(not isinstance(row[-1], bytes) or len(row[-1]) != self._size * _NUMBER.itemsize for row in rows):
            raise sqlite3.DataError("a vector is damaged")
        return np.frombuffer(bytearray().join(row[-1] for row in rows), _NUMBER).reshape(len(rows), self._size)


def _connect(folder: Path) -> sqlite3.Connection:
    return sqlite3.connect(folder / FILE, check_same_thread=False)  # Its collection holds a lock.


def _of_unit_length(vectors: Vectors) -> Vectors:
    """One that is so already stays as it is, to the last bit."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where((lengths == 0) | (abs(lengths - 1) < 1e-6), 1, lengths), np.float32)
