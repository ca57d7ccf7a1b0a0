"""Stored records, read back with where and when they were seen, in an order that no import can affect."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlmodel import Session, col

from memory_core.store.models import Image, Message, Source
from memory_core.store.table_models import StoredObservation, StoredRecord
from memory_core.tables.naming import unused_name
from memory_core.tables.records import Observation, Value
from memory_core.tables.synonyms import tidy_label
from memory_core.tables.table import Cell


class Showing(NamedTuple):
    """A message that holds a record. These sort from the earliest, with undated ones last."""

    undated: bool
    sent: datetime
    file: str
    line: int
    fingerprint: str
    message_id: int


@dataclass(eq=False)
class Sighting:
    """One record of one text or image. An image that was sent again has more showings, but no more records."""

    source: str
    """The image's hash, or the message's fingerprint."""
    image_hash: str | None
    position: int
    kind: str | None
    showings: list[Showing]
    cells: dict[str, Cell]
    """By label, in reading order."""
    digits: str
    """Every digit in its image. They tell a copy from a like document, even by figures that no record holds."""
    values: dict[str, Value] = field(default_factory=dict)
    """By attribute, once synonyms have been settled."""

    @property
    def key(self) -> str:
        return f"{self.source}:{self.position}"

    @property
    def gists(self) -> list[str]:
        return sorted({gist(value) for value in self.values.values()})

    @property
    def first(self) -> Showing:
        return self.showings[0]

    @property
    def place(self) -> tuple[Showing, str, int]:
        return self.first, self.source, self.position


def gist(value: Value) -> str:
    """Equal for two ways of writing one value. Units are left out, because a reader may miss them."""
    if value.number is not None:
        return f"{value.number.normalize():f}"
    if value.day or value.clock:
        return str(value.day or value.clock)
    folded = unicodedata.normalize("NFKC", value.written).casefold()
    return "".join(filter(str.isalnum, folded)) or folded


def load_sightings(session: Session) -> list[Sighting]:
    observed: dict[int, list[Observation]] = defaultdict(list)
    for stored in session.connection().execute(select(StoredObservation).order_by(col(StoredObservation.id))):
        observed[stored.record_id].append(_observation(stored))
    about = col(Message.time), col(Source.file), col(Message.line), col(Message.fingerprint)
    by_source = defaultdict(list)
    for row in session.connection().execute(
        select(StoredRecord, *about).join_from(StoredRecord, Message).join_from(Message, Source)
    ):
        showing = Showing(
            not row.time, row.time or datetime.min, row.file, row.line or 0, row.fingerprint, row.message_id
        )
        if row.id in observed:  # An import may have added it since the first query.
            by_source[row.image_hash or row.fingerprint].append((showing, row))
    pictured = select(col(Image.hash), col(Image.text)).where(col(Image.hash).in_(select(col(StoredRecord.image_hash))))
    image_texts = {image.hash: image.text for image in session.connection().execute(pictured)}
    sightings = []
    for source, rows in by_source.items():
        digits = "".join(filter(str.isdigit, image_texts.get(source) or ""))
        showings = sorted({showing for showing, _ in rows})
        reading = min((row.builder != "model", showing) for showing, row in rows)
        for showing, row in rows:
            if (row.builder != "model", showing) == reading:
                cells = _cells(observed[row.id], showings[0].message_id, row.image_hash)
                sightings.append(Sighting(source, row.image_hash, row.position, row.kind, showings, cells, digits))
    return sorted(sightings, key=lambda sighting: sighting.place)


def _observation(row: Any) -> Observation:
    number = None if row.number is None else Decimal(row.number)
    value = Value(row.type, row.written, number, row.unit, row.day, row.clock)
    span = None if row.start is None else (row.start, row.end)
    return Observation(row.attribute, value, span, tuple(row.box) if row.box else None, row.doubt)


def _cells(observations: list[Observation], message_id: int, image_hash: str | None) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for seen in observations:
        label = unused_name(tidy_label(seen.attribute), cells)
        cells[label] = Cell(seen.value, message_id, image_hash, seen.span, seen.box, seen.doubt)
    return cells
