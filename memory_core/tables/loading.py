"""Reads stored records back as sightings, and later only those that have changed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from operator import attrgetter
from sys import intern
from typing import Any, NamedTuple

from sqlalchemy import Text, cast, func, select
from sqlmodel import Session, col

from memory_core.store.models import Image, StoredMessage, StoredSource
from memory_core.store.table_models import StoredObservation, StoredRecord
from memory_core.tables.naming import unused_name
from memory_core.tables.observed import ObservedRecord, Showing
from memory_core.tables.records import Value, ValueType
from memory_core.tables.synonyms import tidy_label
from memory_core.tables.table import Cell

IDS_PER_QUERY = 5000
_STANDING = {"user": 0, "model": 1, "local": 2}
_VALUE = [getattr(StoredObservation, name) for name in ("type", "written", "number", "unit", "day", "clock")]
_OBSERVATION = [
    *(getattr(StoredObservation, name) for name in ("record_id", "attribute", "start", "end", "doubt")),
    func.nullif(cast(StoredObservation.box, Text), "null"),  # Most have none, and are spared the JSON parser.
]
_RECORD = [
    getattr(StoredRecord, name)
    for name in ("id", "image_hash", "builder", "position", "kind", "left_out", "message_id")
]
_SHOWING: list[Any] = [
    StoredMessage.time,
    StoredSource.file,
    StoredMessage.line,
    StoredMessage.fingerprint,
    StoredMessage.speaker,
]


class _Record(NamedTuple):
    id: int
    source: str
    showing: Showing
    standing: int
    image_hash: str | None
    position: int
    kind: str | None
    left_out: str | None


class SightingLoader:
    def __init__(self) -> None:
        self._sources: dict[int, str] = {}
        """Of each record that has been read, by its id."""
        self._sightings: list[ObservedRecord] = []

    def load(self, session: Session) -> list[ObservedRecord]:
        """In order of place. Those of a text or image whose records are unchanged are the same objects as before."""
        stored = set(session.connection().execute(select(col(StoredRecord.id))).scalars())
        records = list(_records(session, sorted(stored - self._sources.keys())))
        changed = {self._sources.pop(id_) for id_ in self._sources.keys() - stored}
        changed.update(record.source for record in records)
        records += _records(session, [id_ for id_, source in self._sources.items() if source in changed])
        self._sources.update((record.id, record.source) for record in records)
        kept = [sighting for sighting in self._sightings if sighting.source not in changed]
        self._sightings = sorted([*kept, *_sightings(session, records)], key=attrgetter("place"))
        return self._sightings


def _rows(session: Session, query: Any, key: Any, wanted: Sequence[Any]) -> Iterator[Any]:
    for start in range(0, len(wanted), IDS_PER_QUERY):
        yield from session.connection().execute(query.where(col(key).in_(wanted[start : start + IDS_PER_QUERY]))).all()


def _records(session: Session, ids: list[int]) -> Iterator[_Record]:
    query = select(*_RECORD, *_SHOWING).join_from(StoredRecord, StoredMessage).join_from(StoredMessage, StoredSource)
    for row in _rows(session, query, StoredRecord.id, ids):
        id_, image_hash, builder, position, kind, left_out, message_id, sent, file, line, fingerprint, speaker = row
        showing = Showing(
            not sent, sent or datetime.min, file, line or 0, fingerprint, message_id, intern(speaker or "")
        )
        yield _Record(
            id_,
            image_hash or fingerprint,
            showing,
            _STANDING.get(builder, len(_STANDING)),
            image_hash,
            position,
            kind,
            left_out,
        )


def _sightings(session: Session, records: list[_Record]) -> list[ObservedRecord]:
    """Of all the readings of one text or image, the user's stands, then a model's, and otherwise the earliest."""
    by_source: dict[str, list[_Record]] = defaultdict(list)
    for record in records:
        by_source[record.source].append(record)
    hashes = sorted({record.image_hash for record in records if record.image_hash})
    texts = _rows(session, select(col(Image.hash), col(Image.text)), Image.hash, hashes)
    digits = {image_hash: "".join(filter(str.isdigit, text or "")) for image_hash, text in texts}
    sightings: dict[int, ObservedRecord] = {}
    for source, found in by_source.items():
        showings = sorted({record.showing for record in found})
        reading = min((record.standing, record.showing) for record in found)
        for id_, _, showing, standing, image_hash, position, kind, left_out in found:
            if (standing, showing) == reading:
                sightings[id_] = ObservedRecord(
                    source, image_hash, position, kind, showings, {}, digits.get(source, ""), left_out
                )
    _fill_cells(session, sightings)
    # One without cells has been deleted since its record was read.
    return [sighting for sighting in sightings.values() if sighting.cells]


def _fill_cells(session: Session, sightings: dict[int, ObservedRecord]) -> None:
    # Labels, values and spans recur, and sharing them saves much of a large table's memory.
    tidied, shared_value = cache(tidy_label), cache(_value)
    spans: dict[tuple[int, int], tuple[int, int]] = {}
    query = select(*_OBSERVATION, *_VALUE).order_by(col(StoredObservation.id))
    for row in _rows(session, query, StoredObservation.record_id, sorted(sightings)):
        record_id, attribute, start, end, doubt, box, *value = row
        sighting, label = sightings[record_id], tidied(attribute)
        sighting.cells[unused_name(label, sighting.cells)] = Cell(
            shared_value(*value),
            sighting.showings[0].message_id,
            sighting.image_hash,
            None if start is None else spans.setdefault((start, end), (start, end)),
            tuple(json.loads(box)) if box else None,
            doubt,
        )


def _value(
    type_: ValueType, written: str, number: str | None, unit: str | None, day: date | None, clock: time | None
) -> Value:
    return Value(type_, written, None if number is None else Decimal(number), unit, day, clock)
