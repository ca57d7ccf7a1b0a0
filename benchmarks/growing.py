"""Makes a large archive out of a small one, by repeating its rows, in a fraction of the time that an import takes.

Each repeat is new conversations, a day earlier than the last, among the same people. So every word, cue, speaker and
month becomes commoner in proportion, which is the hard case for a search. The vocabulary does not grow, and the vectors
are random: the result is good for timing, and for nothing else.
"""

import math
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Column, Connection, Date, DateTime, Table, func
from sqlmodel import SQLModel, col, select

from memory_core import ThreadbackError
from memory_core.store.archive import PASSAGES, Archive
from memory_core.store.models import Passage, StoredMessage, Work
from memory_core.store.servers import placement_of
from memory_core.store.vectors import Origin

# Parents come before the rows that point to them.
REPEATED = (
    "conversation", "episode", "message", "attachment", "passage", "link", "event_time", "fact", "topic_event",
    "timeline_episode", "timeline_event", "record", "observation",
)  # fmt: skip
VECTORS_A_BATCH = 20_000


def grow(small: Path, large: Path, messages: int) -> str:
    """Repeats all of `small` until `large` holds at least that many messages, and says what was done."""
    placement = placement_of(small)
    if placement.postgresql or placement.qdrant:
        raise ThreadbackError("Only an embedded archive can be grown. Import one without the servers' addresses.")
    draft = large.with_name(f"{large.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    archive = Archive(shutil.copytree(small, draft))
    try:
        with archive.session() as session:
            held = session.exec(select(func.count()).select_from(StoredMessage)).one()
            first = session.exec(select(Passage.id).limit(1)).all()
            unfinished = session.exec(select(Work).limit(1)).first()
        vectors = list(archive.collection(PASSAGES).vectors(first).values())
        if unfinished or not vectors:
            raise ThreadbackError(f"{small} is not wholly imported. Run `threadback ingest` on it to the end.")
        times = math.ceil(messages / held)
        with archive.engine.connect() as connection:
            _repeat_rows(connection, times)
        _make_up_vectors(archive, len(vectors[0]))
    finally:
        archive.close()
    draft.rename(large)
    return f"Made {large} from {held:,} messages, {times} times over, with the same words and made-up vectors."


def _repeat_rows(connection: Connection, times: int) -> None:
    # The draft is thrown away if this fails, so it needs no journal.
    for pragma in ("journal_mode = OFF", "synchronous = OFF", "foreign_keys = OFF", "cache_size = -300000"):
        connection.exec_driver_sql(f"PRAGMA {pragma}")
    tables = [SQLModel.metadata.tables[name] for name in REPEATED]
    last = {
        table.name: connection.execute(select(func.max(table.c.id))).scalar() or 0
        for table in tables
        if "id" in table.c
    }
    statements = [_repeating(table, last) for table in tables]
    statements.append(
        f"INSERT INTO passage_terms (rowid, terms) SELECT rowid + :n * {last['passage']}, terms "
        f"FROM passage_terms WHERE rowid <= {last['passage']}"
    )
    indexes = [index for table in tables for index in table.indexes]
    for index in indexes:  # Building one afresh is far quicker than keeping it up to date.
        index.drop(connection)
    for statement in statements:
        for n in range(1, times):
            connection.exec_driver_sql(statement, {"n": n})
    for index in indexes:
        index.create(connection)
    connection.commit()
    connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _repeating(table: Table, last: dict[str, int]) -> str:
    """SQL that adds the table's nth repeat."""
    (key,) = table.primary_key
    names = ", ".join(f'"{column.name}"' for column in table.c)
    values = ", ".join(_shifted(column, last) for column in table.c)
    return f"INSERT INTO {table.name} ({names}) SELECT {values} FROM {table.name} WHERE {key} <= {last[_owner(key)]}"


def _shifted(column: Column[object], last: dict[str, int]) -> str:
    name = f'"{column.name}"'
    if (column.primary_key or column.foreign_keys) and _owner(column) in last:
        return f"{name} + :n * {last[_owner(column)]}"
    if isinstance(getattr(column.type, "impl", column.type), Date | DateTime):
        return f"date(substr({name}, 1, 10), -:n || ' days') || substr({name}, 11)"
    return f"{name} || ' #' || :n" if column.unique else name


def _owner(column: Column[object]) -> str:
    """The table whose ids a column holds."""
    return str(next((key.column for key in column.foreign_keys), column).table.name)


def _make_up_vectors(archive: Archive, size: int) -> None:
    random, collection = np.random.default_rng(0), archive.collection(PASSAGES)
    collection.clear()
    columns: list[Any] = [
        Passage.id,
        StoredMessage.speaker,
        StoredMessage.conversation_id,
        StoredMessage.source_id,
        StoredMessage.time,
    ]
    query = select(*columns).join(StoredMessage)
    with archive.session() as session:
        for rows in session.exec(query.order_by(col(Passage.id))).yield_per(VECTORS_A_BATCH).partitions():
            origins = [Origin(*origin) for _, *origin in rows]
            vectors = random.standard_normal((len(rows), size), dtype=np.float32)
            collection.upsert([row[0] for row in rows], vectors, origins)
