"""Opens an archive's database, a SQLite file or a PostgreSQL schema, and brings it to the current version."""

import threading
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Engine, QueuePool, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlalchemy.schema import CreateSchema, DropSchema
from sqlmodel import create_engine

from memory_core.errors import ThreadbackError
from memory_core.store.servers import DATABASE_URL

BUSY_TIMEOUT_SECONDS = 60
# Room for the pages that a batch of an import changes, so that each is written once.
CACHE_KILOBYTES = 32_000
_POSTGRESQL = "The PostgreSQL database"
_POSTGRESQL_ADVICE = f"Check that it runs, and {DATABASE_URL}."
_MIGRATING = threading.Lock()  # Alembic keeps its context in module globals.
# The server notices within a minute that a worker's host is gone, and frees what it held.
_KEEPALIVE = {"tcp_keepalives_idle": 30, "tcp_keepalives_interval": 10, "tcp_keepalives_count": 3}


class NewerSchema(ThreadbackError):
    """The database is left untouched."""


def open_sqlite(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(
        url,
        connect_args={"timeout": BUSY_TIMEOUT_SECONDS},
        poolclass=QueuePool,
        pool_use_lifo=True,  # A connection's cache is of no use once another has written.
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")

    return _migrated(engine, str(path), "Check the file and free disk space, or restore a backup.")


def open_postgresql(address: str, schema: str) -> Engine:
    return _migrated(_postgresql(address, schema), _POSTGRESQL, _POSTGRESQL_ADVICE, schema)


def check_postgresql(address: str) -> None:
    engine = _postgresql(address, "")
    try:
        engine.connect().close()
    except DatabaseError as error:
        raise ThreadbackError(f"{_POSTGRESQL} cannot be opened ({cause_of(error)}). {_POSTGRESQL_ADVICE}") from error
    finally:
        engine.dispose()


def drop_schema(engine: Engine, schema: str) -> None:
    with engine.begin() as connection:
        connection.execute(DropSchema(schema, cascade=True, if_exists=True))


def _postgresql(address: str, schema: str) -> Engine:
    try:
        url = make_url(address)
        # After a bare @ in a password, the rest of it would be taken for the host and shown in errors.
        if not url.drivername.startswith("postgres") or "@" in f"{url.host}{url.database}":
            raise ValueError(url.drivername)
    except (ArgumentError, ValueError):  # Not quoted or chained: it may hold a password.
        raise ThreadbackError(
            f"{DATABASE_URL} is not a PostgreSQL address. "
            "Write it like postgresql://user:password@host/database, with %40 for an @ in the password."
        ) from None
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10},
            pool_size=2,
            max_overflow=-1,
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError as error:
        raise missing_extra("PostgreSQL") from error

    @event.listens_for(engine, "connect", insert=True)
    def configure(connection: Any, _record: object) -> None:
        for name, value in {"search_path": schema, "timezone": "UTC", **_KEEPALIVE}.items():
            connection.execute("SELECT set_config(%s, %s, false)", (name, str(value)))
        connection.commit()

    return engine


def missing_extra(server: str) -> ThreadbackError:
    return ThreadbackError(f"The driver for {server} is not installed. Install Threadback with its [server] extra.")


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "memory_core.store:migrations")
    return config


def known_versions() -> list[str]:
    """Of the schema, newest first."""
    return [script.revision for script in ScriptDirectory.from_config(migration_config()).walk_revisions()]


def _migrated(engine: Engine, name: str, advice: str, schema: str | None = None) -> Engine:
    try:
        with _MIGRATING, engine.connect() as connection:
            version, known = MigrationContext.configure(connection).get_current_revision(), known_versions()
            if version and version not in known:
                raise NewerSchema(f"{name} was made by a newer Threadback. Upgrade Threadback to open it.")
            if version != known[0]:
                _migrate(connection, schema)
    except ThreadbackError:
        engine.dispose()
        raise
    except DatabaseError as error:
        engine.dispose()
        raise ThreadbackError(f"{name} cannot be opened ({cause_of(error)}). {advice}") from error
    return engine


def cause_of(error: DatabaseError) -> str:
    return str(error.orig).strip().partition("\n")[0]


def database_trouble(error: DatabaseError) -> str:
    return (
        f"The database failed ({cause_of(error)}). Check free disk space and any server; then run `threadback doctor`."
    )


def _migrate(connection: Connection, schema: str | None) -> None:
    """In one transaction, which another process that is doing the same waits for."""
    if schema:
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(schema, 1))))
        connection.execute(CreateSchema(schema, if_not_exists=True))
        connection.dialect.default_schema_name = schema
    else:
        # sqlite3 would otherwise commit each schema change alone, and a crash could leave half a schema.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    config = migration_config()
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
    connection.commit()
