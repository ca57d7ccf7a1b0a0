"""Copies an archive's rows from one database to another, SQLite or PostgreSQL, with their ids."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain

from sqlalchemy import Connection, Engine, Table, cast, column, delete, func, insert, select, table
from sqlalchemy.dialects.postgresql import REGCLASS
from sqlmodel import SQLModel

Progress = Callable[[str], object]

_ROWS = 2000
_SQLITE_SEQUENCE = table("sqlite_sequence", column("name"), column("seq"))


@contextmanager
def snapshot(engine: Engine) -> Iterator[Connection]:
    """Sees the database as it is at its first read, and holds up no writer."""
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def copy_rows(source: Connection, target: Engine, progress: Progress) -> None:
    """Into an empty database. The keyword index is left out, since each database has its own kind."""
    with target.begin() as writing:
        for kind in SQLModel.metadata.sorted_tables:
            # Rows that others in their own table point to come first.
            pointing = (key.parent.is_not(None) for key in kind.foreign_keys if key.references(kind))
            query = select(kind).order_by(*chain(pointing, kind.primary_key)).execution_options(yield_per=_ROWS)
            copied = 0
            with source.execute(query) as result:
                for rows in result.partitions():
                    writing.execute(insert(kind), [row._asdict() for row in rows])
                    copied += len(rows)
                    progress(f"Copying {kind.name.replace('_', ' ')} rows: {copied:,}")
            if last := _last_id(source, kind):
                _continue_after(writing, kind, last)


def _last_id(connection: Connection, kind: Table) -> int:
    """The highest ever given out, which may be a deleted row's."""
    if (id_ := kind.autoincrement_column) is None:
        return 0
    if connection.dialect.name == "sqlite":
        given = select(_SQLITE_SEQUENCE.c.seq).where(_SQLITE_SEQUENCE.c.name == kind.name)
    else:
        given = select(func.pg_sequence_last_value(cast(func.pg_get_serial_sequence(kind.name, id_.name), REGCLASS)))
    return max(connection.scalar(given) or 0, connection.scalar(select(func.max(id_))) or 0)


def _continue_after(connection: Connection, kind: Table, last: int) -> None:
    assert kind.autoincrement_column is not None
    if connection.dialect.name != "sqlite":
        sequence = func.pg_get_serial_sequence(kind.name, kind.autoincrement_column.name)
        connection.execute(select(func.setval(sequence, last)))
    elif kind.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(delete(_SQLITE_SEQUENCE).where(_SQLITE_SEQUENCE.c.name == kind.name))
        connection.execute(insert(_SQLITE_SEQUENCE).values(name=kind.name, seq=last))
