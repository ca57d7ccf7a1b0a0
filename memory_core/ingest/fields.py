"""Stores the other columns of a batch of messages. What a later file replaces is kept, in case that is forgotten."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import bindparam, insert, select, update
from sqlmodel import Session, col

from memory_core.store.batches import insert_rows
from memory_core.store.models import MessageField, ReplacedField

Cells = Mapping[int, Mapping[str, str]]
"""By message id, and then by name."""


def add_fields(session: Session, cells: Cells, places: Mapping[str, int]) -> None:
    """For messages that have just been stored."""
    rows = [(id_, name, value, places[name]) for id_, fields in cells.items() for name, value in fields.items()]
    insert_rows(session, MessageField, ("message_id", "name", "value", "place"), rows)


def update_fields(session: Session, cells: Cells, places: Mapping[str, int], source_id: int) -> int:
    """For messages that were known. Returns how many of them gained or changed a value."""
    if not (rows := _rows(cells, places, source_id)):
        return 0
    connection = session.connection()
    stored = connection.execute(select(MessageField).where(col(MessageField.message_id).in_(cells)))
    known = {(row.message_id, row.name): row for row in stored}
    new, changed, replaced = [], [], []
    for row in rows:
        if (old := known.get((row["message_id"], row["name"]))) is None:
            new.append(row)
        elif old.value != row["value"]:
            changed.append({"of": old.message_id, "called": old.name, "value": row["value"], "source_id": source_id})
            replaced.append(old._asdict())
    _insert(session, MessageField, new)
    _insert(session, ReplacedField, replaced)
    if changed:
        same = col(MessageField.message_id) == bindparam("of"), col(MessageField.name) == bindparam("called")
        connection.execute(update(MessageField).where(*same), changed)
    return len({row["message_id"] for row in (*new, *replaced)})


def _rows(cells: Cells, places: Mapping[str, int], source_id: int) -> list[dict[str, Any]]:
    return [
        {"message_id": id_, "name": name, "value": value, "place": places[name], "source_id": source_id}
        for id_, fields in cells.items()
        for name, value in fields.items()
    ]


def _insert(session: Session, table: type[MessageField | ReplacedField], rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)
