"""Opens an archive's database and brings it to the current schema."""

import threading
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL, Engine, event
from sqlalchemy.exc import DatabaseError
from sqlmodel import create_engine

from memory_core.errors import ThreadbackError

BUSY_TIMEOUT_SECONDS = 60
_MIGRATING = threading.Lock()  # Alembic keeps its context in module globals.


def open_database(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": BUSY_TIMEOUT_SECONDS}, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", _configure)
    try:
        _migrate(engine)
    except CommandError as error:
        engine.dispose()
        raise ThreadbackError(
            f"{path.parent} was made by a newer Threadback. Upgrade Threadback to open it."
        ) from error
    except DatabaseError as error:
        engine.dispose()
        raise ThreadbackError(f"{path} cannot be opened ({error.orig}). Check the file, or restore a copy.") from error
    return engine


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "memory_core.store:migrations")
    return config


def _configure(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def _migrate(engine: Engine) -> None:
    with _MIGRATING, engine.connect() as connection:
        config = migration_config()
        head = ScriptDirectory.from_config(config).get_current_head()
        if MigrationContext.configure(connection).get_current_revision() == head:
            return
        # sqlite3 would otherwise commit each schema change alone, and a crash could leave half a schema.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        connection.commit()
