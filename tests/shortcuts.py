"""Thousands of tests each open an archive, and would spend half their time on work that is the same for all."""

import pytest
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from memory_core.store import archive, database


@pytest.fixture(scope="session", autouse=True)
def shared_work(tmp_path_factory):
    """A new SQLite archive is a copy of one that the real migrations made, and all of them share their compiled SQL."""
    empty, compiled = tmp_path_factory.mktemp("empty") / "archive.db", {}
    database.open_sqlite(empty).dispose()

    def open_sqlite(path):
        if path.parent.is_dir() and not (path.exists() and path.stat().st_size):
            path.write_bytes(empty.read_bytes())
        engine = database.open_sqlite(path)
        engine.update_execution_options(compiled_cache=compiled)
        return engine

    with pytest.MonkeyPatch.context() as patch:
        # Each engine has a dialect of its own, which is part of the cache's keys.
        patch.setattr(SQLiteDialect_pysqlite, "__hash__", lambda _: 0)
        patch.setattr(SQLiteDialect_pysqlite, "__eq__", lambda one, other: type(one) is type(other))
        patch.setattr(archive, "open_sqlite", open_sqlite)
        yield
