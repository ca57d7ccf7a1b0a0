"""Writes what a builder observed."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, cast

from sqlalchemy import delete, func, insert
from sqlmodel import Session, col, select

from memory_core.store.models import Attachment
from memory_core.store.table_models import ModelObserved, StoredObservation, StoredRecord
from memory_core.tables.records import Box, Observation, Record, Value, ValueType

Builder = Literal["local", "model", "user"]
Mark = Literal["vision", "passed"]
"""On an image: a vision model has been shown it for review, or the user has said that it needs no row."""


def store_records(
    session: Session, builder: Builder, message_ids: Collection[int], records: Iterable[tuple[int, str | None, Record]]
) -> None:
    """Replaces this builder's records of these messages. Each comes with its message's id and its image's hash.

    Both builders' records are kept. Where a model found any in a text or an image, tables use those alone.
    """
    earlier = col(StoredRecord.builder) == builder, col(StoredRecord.message_id).in_(message_ids)
    session.exec(delete(StoredRecord).where(*earlier))
    _insert(session, builder, records)
    if builder == "model":
        for message_id in message_ids:
            session.merge(ModelObserved(message_id=message_id))


def store_image_records(session: Session, builder: Builder, image_hash: str, records: Sequence[Record]) -> None:
    """Replaces this builder's records of one image, in every message that holds it."""
    drop_image_records(session, image_hash, builder)
    _insert(session, builder, [(id_, image_hash, one) for id_ in _holders(session, image_hash) for one in records])


def mark_image(session: Session, mark: Mark | Literal["user"], image_hash: str) -> None:
    """A mark is a record with nothing in it, so it is forgotten and backed up with its message.

    The user's own stands in place of any other reading.
    """
    drop_image_records(session, image_hash, mark)
    for id_ in _holders(session, image_hash):
        session.add(StoredRecord(message_id=id_, image_hash=image_hash, builder=mark, position=0))


def drop_image_records(session: Session, image_hash: str, *builders: Builder | Mark) -> None:
    own = col(StoredRecord.image_hash) == image_hash, col(StoredRecord.builder).in_(builders)
    session.exec(delete(StoredRecord).where(*own))


def images_marked(session: Session, *builders: Builder | Mark) -> set[str]:
    return set(
        filter(None, session.exec(select(StoredRecord.image_hash).where(col(StoredRecord.builder).in_(builders))))
    )


def local_records(session: Session, message_id: int, image_hash: str) -> list[Record]:
    own = StoredRecord.message_id == message_id, StoredRecord.image_hash == image_hash, StoredRecord.builder == "local"
    rows = session.exec(
        select(StoredRecord, StoredObservation).join(StoredObservation).where(*own).order_by(col(StoredObservation.id))
    )
    return [
        Record(tuple(_observed(seen) for _, seen in pairs), record.kind, record.left_out)
        for record, pairs in groupby(rows, key=itemgetter(0))
    ]


def _holders(session: Session, image_hash: str) -> Sequence[int]:
    return session.exec(select(Attachment.message_id).where(Attachment.image_hash == image_hash).distinct()).all()


def _insert(session: Session, builder: Builder, records: Iterable[tuple[int, str | None, Record]]) -> None:
    found = [(message_id, image_hash, record) for message_id, image_hash, record in records if record.observations]
    positions: Counter[tuple[int, str | None]] = Counter()
    rows = []
    for message_id, image_hash, record in found:
        position = positions[message_id, image_hash]
        positions[message_id, image_hash] += 1
        place = {"message_id": message_id, "image_hash": image_hash, "position": position}
        rows.append(place | {"kind": record.kind, "left_out": record.left_out})
    if rows:
        adding = insert(StoredRecord).values(builder=builder)
        ids = session.connection().execute(adding.returning(col(StoredRecord.id), sort_by_parameter_order=True), rows)
        stored = zip(ids.scalars().all(), found, strict=True)
        observations = [_stored(id_, seen) for id_, (_, _, record) in stored for seen in record.observations]
        session.connection().execute(insert(StoredObservation), observations)


def known_attributes(session: Session, limit: int = 60) -> list[str]:
    """The commonest labels so far. A model that is shown them reuses them, where it would invent synonyms."""
    label = col(StoredObservation.attribute)
    labels = select(label).join(StoredRecord).where(col(StoredRecord.left_out).is_(None))
    return list(session.exec(labels.group_by(label).order_by(func.count().desc(), label).limit(limit)))


def _observed(row: StoredObservation) -> Observation:
    number = None if row.number is None else Decimal(row.number)
    value = Value(cast(ValueType, row.type), row.written, number, row.unit, row.day, row.clock)
    span = None if row.start is None or row.end is None else (row.start, row.end)
    return Observation(row.attribute, value, span, cast(Box, tuple(row.box)) if row.box else None, row.doubt)


def _stored(record_id: int, observation: Observation) -> dict[str, Any]:
    value = observation.value
    start, end = observation.span or (None, None)
    return {
        "record_id": record_id,
        "attribute": observation.attribute,
        "type": value.type,
        "written": value.written,
        "number": None if value.number is None else str(value.number),
        "unit": value.unit,
        "day": value.day,
        "clock": value.clock,
        "start": start,
        "end": end,
        "box": list(observation.box) if observation.box else None,
        "doubt": observation.doubt,
    }
