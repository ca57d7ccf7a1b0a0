"""Who may change what is derived from an archive's messages.

Workers take turns a batch at a time. On PostgreSQL a turn is an advisory lock, so that it ends with its holder's
connection, and a dead worker holds nothing.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Engine, func, select
from sqlalchemy.exc import OperationalError

_PATIENCE_SECONDS = 1
_LOCK_NOT_AVAILABLE = "55P03"


class Turns:
    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._name = name
        self._queue = threading.Lock()
        self._turn = threading.Lock()

    @contextmanager
    def take(self, *, shared: bool = False, while_waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Several processes may hold a shared turn at once. `while_waiting` may raise, to give up."""
        # Whoever waits holds the queue, so that a busy worker cannot take turn after turn ahead of them.
        with _held(self._queue, while_waiting):
            while not self._turn.acquire(timeout=_PATIENCE_SECONDS):
                while_waiting()
        try:
            if self._engine.dialect.name == "postgresql":
                with self._on_server(shared, while_waiting):
                    yield
            else:
                yield
        finally:
            self._turn.release()

    @contextmanager
    def _on_server(self, shared: bool, while_waiting: Callable[[], object]) -> Iterator[None]:
        key = func.hashtextextended(self._name, 0)
        lock = func.pg_advisory_lock_shared(key) if shared else func.pg_advisory_lock(key)
        with self._engine.connect() as connection:
            while True:
                try:
                    connection.execute(select(func.set_config("lock_timeout", f"{_PATIENCE_SECONDS}s", True)))
                    connection.execute(select(lock))
                    connection.commit()
                    break
                except OperationalError as error:
                    if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                        raise
                    connection.rollback()
                    while_waiting()
            try:
                yield
            finally:
                with suppress(OperationalError):  # Then the connection is gone, and the lock with it.
                    connection.execute(select(func.pg_advisory_unlock_all()))


@contextmanager
def _held(lock: threading.Lock, while_waiting: Callable[[], object]) -> Iterator[None]:
    while not lock.acquire(timeout=_PATIENCE_SECONDS):
        while_waiting()
    try:
        yield
    finally:
        lock.release()
