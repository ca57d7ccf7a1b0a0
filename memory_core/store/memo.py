"""Keeps what takes a pass over a whole table, such as its count, until any thread or process next writes.

SQLite changes a connection's `data_version` when another one commits, so an idle connection is kept to watch.
PostgreSQL has no such thing, and there nothing is kept.
"""

import sqlite3
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, event, func
from sqlmodel import Session, select

P = ParamSpec("P")
T = TypeVar("T")
_VERSION = "PRAGMA data_version"


class _Memo:
    def __init__(self, engine: Engine) -> None:
        self._watcher = engine.raw_connection()
        self._watcher.detach()
        self._version: int | None = None
        self._known: dict[Hashable, Any] = {}

    def current(self) -> dict[Hashable, Any]:
        if (version := self.version()) is None or version != self._version:
            self._version, self._known = version, {}
        return self._known

    def carry_over(self, was: int, now: int | None) -> None:
        if self._version == was:
            self._version = now

    def version(self) -> int | None:
        try:
            return int(self._watcher.execute(_VERSION).fetchall()[0][0])
        except sqlite3.Error:  # The query that follows will fail too, in the way that callers explain.
            return None

    def close(self) -> None:
        self._watcher.close()


_memos: WeakKeyDictionary[Engine, _Memo] = WeakKeyDictionary()
_lock = threading.RLock()


def kept_until_changed(read: Callable[Concatenate[Session, P], T]) -> Callable[Concatenate[Session, P], T]:
    """Its results are shared between callers, who must not change them. Its arguments must be few and hashable."""

    @wraps(read)
    def remembering(session: Session, /, *arguments: P.args, **named: P.kwargs) -> T:
        connection = session.connection()
        driver = connection.connection.driver_connection
        is_writing = session.new or session.dirty or session.deleted
        if not isinstance(driver, sqlite3.Connection) or driver.in_transaction or is_writing:
            return read(session, *arguments, **named)
        with _lock:  # Before reading, so that a write meanwhile makes the result stale and not wrongly current.
            known, key = _memo_of(connection.engine).current(), (read, *arguments, *named.items())
        if key not in known:
            with Session(connection.engine) as fresh:  # The caller's may be amid a query, and so see an older state.
                known[key] = read(fresh, *arguments, **named)
        result: T = known[key]
        return result

    return remembering


@kept_until_changed
def count_rows(session: Session, table: Any) -> int:
    return session.exec(select(func.count()).select_from(table)).one()


@contextmanager
def writing_aside(engine: Engine) -> Iterator[Session]:
    """A transaction that changes nothing that is kept, such as the saving of a question, and so discards none of it."""
    with engine.connect() as connection:
        others, was = _versions(connection)
        with Session(connection, expire_on_commit=False) as session, session.begin():
            yield session
        connection.commit()
        with _lock:
            memo = _memos.get(engine)
            if memo and was is not None:
                now = memo.version()
                if connection.exec_driver_sql(_VERSION).scalar() == others:  # So ours was the only commit.
                    memo.carry_over(was, now)


def _versions(connection: Connection) -> tuple[int | None, int | None]:
    """As this connection sees it, and then as the watcher does."""
    with _lock:
        memo = _memos.get(connection.engine)
        return (connection.exec_driver_sql(_VERSION).scalar(), memo.version()) if memo else (None, None)


def _memo_of(engine: Engine) -> _Memo:
    if engine not in _memos:
        _memos[engine] = _Memo(engine)
        if not event.contains(engine, "engine_disposed", _close):
            event.listen(engine, "engine_disposed", _close)
    return _memos[engine]


def _close(engine: Engine) -> None:
    with _lock:
        if memo := _memos.pop(engine, None):
            memo.close()
