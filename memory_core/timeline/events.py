"""A message as the timeline sees it: a time, a vector and cues, all from what earlier stages stored."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.store.archive import IMAGES, PASSAGES, Archive
from memory_core.store.models import Attachment, Cue, Link, Passage, StoredMessage
from memory_core.store.timeline_models import EmbeddedImage
from memory_core.store.vectors import Vectors

BACKGROUND_SAMPLE = 1000


@dataclass
class Event:
    id: int
    conversation_id: int
    time: datetime | None
    passages: dict[int, Vectors | None] = field(default_factory=dict)
    """None where the vector is not stored yet."""
    cues: list[tuple[str, str]] = field(default_factory=list)
    """Head word and label. People are left out: they are who talks, not what is talked about."""

    @cached_property
    def vector(self) -> Vectors | None:
        """Worked out once, so not to be read until the passages are complete."""
        return mean(self.passages.values())


def load_events(archive: Archive, session: Session, ids: Collection[int]) -> dict[int, Event]:
    rows = select(StoredMessage.id, StoredMessage.conversation_id, StoredMessage.time).where(
        col(StoredMessage.id).in_(ids)
    )
    events = {row[0]: Event(*row) for row in session.exec(rows).all()}
    own_words = select(Passage.id, Passage.message_id).where(col(Passage.statement).is_(None))
    passages = dict(session.exec(own_words.where(col(Passage.message_id).in_(ids))).all())
    vectors = archive.collection(PASSAGES).vectors(passages)
    for passage_id, message_id in passages.items():
        events[message_id].passages[passage_id] = vectors.get(passage_id)
    for message_id, head, label in _cues(session, ids):
        events[message_id].cues.append((head, label))
    return events


def _cues(session: Session, message_ids: Collection[int]) -> list[tuple[int, str, str]]:
    # Cues are sifted and sorted here. Asked to do it, SQLite would go through every cue for every message.
    cues = select(Cue.key, Link.message_id, Cue.head, Cue.label).add_columns(col(Cue.kind), col(Cue.same_as))
    linked = session.connection().execute(cues.select_from(Link).join(Cue).where(col(Link.message_id).in_(message_ids)))
    return [
        (message_id, head, label)
        for _, message_id, head, label, kind, same_as in sorted(set(map(tuple, linked.all())))
        if kind in ("thing", "name") and same_as is None
    ]


def image_vectors(archive: Archive, session: Session, message_ids: Collection[int]) -> list[Vectors]:
    embedded = select(Attachment.id).join(EmbeddedImage).where(col(Attachment.message_id).in_(message_ids))
    return list(archive.collection(IMAGES).vectors(session.exec(embedded).all()).values())


class Background:
    """Which cues are ordinary in this archive, from an even sample of it."""

    def __init__(self, session: Session) -> None:
        last = session.exec(select(func.max(StoredMessage.id))).one() or 0
        sample = range(1, last + 1, last // BACKGROUND_SAMPLE + 1)
        self._size = session.exec(select(func.count()).where(col(StoredMessage.id).in_(sample))).one()
        self._mentions = Counter(head for _, head in {cue[:2] for cue in _cues(session, sample)})

    def rarity(self, head: str) -> float:
        return math.log(1 + self._size / (self._mentions[head] + 1))


def mean(vectors: Iterable[Vectors | None]) -> Vectors | None:
    present = [vector for vector in vectors if vector is not None]
    if len(present) < 2:
        return next(iter(present), None)
    return np.asarray(np.mean(present, axis=0))


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6), dtype=np.float32)


def spread(similarities: dict[int, float]) -> dict[int, float]:
    """From 0 to 1, since the range of a cosine depends on the model."""
    low, high = min(similarities.values(), default=0.0), max(similarities.values(), default=0.0)
    return {id_: (value - low) / (high - low) if high > low else 1.0 for id_, value in similarities.items()}


def packed(vector: Vectors | None) -> bytes | None:
    return None if vector is None else vector.astype("<f4").tobytes()


def unpacked(data: bytes | None) -> Vectors | None:
    return None if data is None else np.frombuffer(data, dtype="<f4")
