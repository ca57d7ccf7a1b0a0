"""Checks the keyword index against the passages, and makes it whole again."""

from pathlib import Path

from sqlalchemy import Connection, Engine, Integer, column, delete, exists, func, inspect, table, text
from sqlalchemy.exc import DatabaseError
from sqlmodel import col, select

from memory_core.language.terms import index_terms
from memory_core.store import keywords
from memory_core.store.archive import Archive
from memory_core.store.database import cause_of, open_sqlite
from memory_core.store.messages import load_messages
from memory_core.store.models import Passage
from memory_core.upkeep.copying import Progress

NAME = "passage_terms"
_INDEX = table(NAME, column("rowid", Integer))
_UNMATCHED = ~exists().where(_INDEX.c.rowid == Passage.id)
"""True of a passage without an entry, or of an entry without a passage, whichever is selected."""
_PARTS = text(f"SELECT type, name, sql FROM sqlite_master WHERE sql LIKE '%{NAME}%' ORDER BY rowid")
_BATCH = 2000


def damage(engine: Engine) -> str | None:
    """What the database itself finds wrong with it."""
    if NAME not in inspect(engine).get_table_names():
        return "its table is gone"
    try:
        if engine.dialect.name == "sqlite":
            with engine.connect() as connection:
                connection.exec_driver_sql(f"INSERT INTO {NAME}({NAME}) VALUES ('integrity-check')")
    except DatabaseError as error:
        if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY")):
            raise
        return cause_of(error)
    return None


def count_faults(archive: Archive) -> tuple[int, int]:
    """Passages that it lacks, and entries for passages that are gone."""
    with archive.session() as session:
        missing = session.exec(select(func.count()).select_from(Passage).where(_UNMATCHED)).one()
        return missing, session.exec(select(func.count()).select_from(_INDEX).where(_UNMATCHED)).one()


def mend(archive: Archive, progress: Progress) -> None:
    """A batch at a time, so that questions go on meanwhile and a second run continues a killed one."""
    on_sqlite = not archive.placement.postgresql
    damaged = on_sqlite and damage(archive.engine)
    with archive.engine.begin() as connection:
        if damaged:
            _make_afresh(connection)
        elif not on_sqlite:  # PostgreSQL cannot tell whether its index on the terms is sound.
            connection.exec_driver_sql(f"REINDEX TABLE {NAME}")
        connection.execute(delete(_INDEX).where(_UNMATCHED))
    fill(archive, progress)


def fill(archive: Archive, progress: Progress) -> None:
    total, done, after = count_faults(archive)[0], 0, 0
    missing = select(Passage).where(_UNMATCHED).order_by(col(Passage.id)).limit(_BATCH)
    with archive.session() as session:
        while passages := session.exec(missing.where(col(Passage.id) > after)).all():
            messages = load_messages(session, {passage.message_id for passage in passages})
            keywords.index_passages(
                session, {p.id: index_terms(messages[p.message_id].searchable(p)) for p in passages}
            )
            session.commit()
            done, after = done + len(passages), passages[-1].id
            progress(f"Keyword index: {done:,} of {total:,}")


def _make_afresh(connection: Connection) -> None:
    """As the migrations define it."""
    pattern = open_sqlite(Path(":memory:"))
    with pattern.connect() as empty:
        parts = empty.execute(_PARTS).all()
    pattern.dispose()
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    # SQLite will not drop a virtual table that it cannot open. Once unlisted, its parts are ordinary tables.
    connection.exec_driver_sql("PRAGMA writable_schema = ON")
    connection.exec_driver_sql(f"DELETE FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%{NAME}%'")
    connection.exec_driver_sql("PRAGMA writable_schema = RESET")
    for kind, name, _ in connection.execute(_PARTS).all():
        connection.exec_driver_sql(f'DROP {kind} IF EXISTS "{name}"')
    for _, name, definition in parts:
        if not connection.scalar(text("SELECT 1 FROM sqlite_master WHERE name = :name"), {"name": name}):
            connection.exec_driver_sql(definition)
