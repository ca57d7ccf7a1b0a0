"""A collection in a folder, which one process at a time may open: a flat file while it is small, and then a shard."""

import shutil
import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

from memory_core.files import make_folder
from memory_core.store.scope import Scope
from memory_core.store.vectors import IndexUnavailable, Origin, Points, Vectors, flat
from memory_core.store.vectors.edge import Shard
from memory_core.store.vectors.flat import FlatFile

MOST_FLAT = 25_000


class EmbeddedCollection:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A store is made as a draft and renamed, so that a folder of either other name is always a whole one.
        self._draft, self._successor = folder.with_suffix(".draft"), folder.with_suffix(".next")
        self._lock = threading.RLock()
        self._store: FlatFile | Shard | None = None

    def upsert(self, ids: Sequence[int], vectors: Vectors, origins: Sequence[Origin]) -> None:
        points = Points(list(map(int, ids)), vectors, [origin.payload() for origin in origins])
        with self._opened() as store:
            if store is None:
                self._replace(iter([points]), len(ids))
                return
            store.upsert(points)
            store.flush()
            if not isinstance(store, _kind_for(len(store))):
                self._replace(store.pages(), len(store))

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        with self._opened() as store:
            return {} if store is None else store.nearest(vector, limit, scope)

    def similarities(self, vector: Vectors, ids: Collection[int]) -> dict[int, float]:
        with self._opened() as store:
            return {} if store is None or not ids else store.similarities(vector, ids)

    def vectors(self, ids: Collection[int]) -> dict[int, Vectors]:
        with self._opened() as store:
            return {} if store is None else store.vectors(ids)

    def ids(self) -> set[int]:
        with self._opened() as store:
            return set() if store is None else store.ids()

    def delete(self, ids: Collection[int]) -> None:
        with self._opened() as store:
            if store is not None and ids:
                store.delete(ids)
                store.flush()

    def compact(self) -> None:
        """Deleting only marks a point, and a shard's log keeps a copy, so the others move to new files."""
        with self._opened() as store:
            if store is None:
                self.clear()
            else:
                self._replace(store.pages(), len(store))

    def clear(self) -> None:
        with self._lock:
            self.close()
            self._discard(self._successor)
            self._discard(self._folder)

    def close(self) -> None:
        with self._lock:
            store, self._store = self._store, None
            if store is not None:
                with suppress(Exception):  # Whatever was recorded as done had been flushed.
                    store.close()

    @contextmanager
    def _opened(self) -> Iterator[FlatFile | Shard | None]:
        with self._lock:
            try:
                if self._store is None:
                    self._promote()
                    if self._folder.exists():
                        self._store = (FlatFile if (self._folder / flat.FILE).exists() else Shard).load(self._folder)
                yield self._store
            except BaseException as error:
                # Edge raises a bare Exception, or a Rust panic.
                from_edge = type(error) is Exception or type(error).__name__ == "PanicException"
                if not from_edge and not isinstance(error, sqlite3.Error):
                    raise
                self.close()
                raise IndexUnavailable(
                    f"The vector index cannot be used ({error}). Check free disk space, or run `threadback reindex`."
                ) from error

    def _replace(self, pages: Iterator[Points], count: int) -> None:
        if (first := next(pages, None)) is None:
            self.clear()
            return
        self._discard(self._draft)
        make_folder(self._draft)
        try:
            with closing(_kind_for(count).create(self._draft, first.vectors.shape[1])) as fresh:
                for page in chain([first], pages):
                    fresh.upsert(page)
                fresh.flush()
        except BaseException:
            self._discard(self._draft)  # It may be what filled the disk.
            raise
        self.close()
        self._draft.rename(self._successor)
        self._promote()

    def _promote(self) -> None:
        if self._successor.exists():
            self._discard(self._folder)
            self._successor.rename(self._folder)

    def _discard(self, folder: Path) -> None:
        shutil.rmtree(self._draft, ignore_errors=True)
        if folder.exists():
            shutil.rmtree(folder.rename(self._draft))


def _kind_for(count: int) -> type[FlatFile | Shard]:
    return FlatFile if count <= MOST_FLAT else Shard
