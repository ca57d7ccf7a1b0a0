"""Compares a vector collection with the database, and queues the work that makes them agree."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import delete
from sqlmodel import col, select

from memory_core.ingest import queue
from memory_core.store.archive import IMAGES, PASSAGES, Archive
from memory_core.store.models import Attachment, Passage, Work
from memory_core.store.timeline_models import EmbeddedImage
from memory_core.store.vectors import Vectors
from memory_core.upkeep.copying import Progress

TITLES = {PASSAGES: "text vectors", IMAGES: "image vectors"}
OWNERS: dict[str, Any] = {PASSAGES: Passage, IMAGES: Attachment}
"""The rows whose ids name a collection's points."""
_PAGE = 2000


@dataclass(frozen=True)
class Faults:
    missing: set[int]
    """Recorded as done, but absent or spoilt."""
    stray: set[int]


def pages(ids: Collection[int]) -> Iterator[list[int]]:
    ordered = sorted(ids)
    return (ordered[start : start + _PAGE] for start in range(0, len(ordered), _PAGE))


def owner_ids(name: str) -> Any:
    return select(OWNERS[name].id)


def is_sound(vector: Vectors) -> bool:
    """Every stored vector has unit length, which one in an overwritten file hardly keeps."""
    return abs(float(np.linalg.norm(vector.astype(np.float64))) - 1) < 0.1


def find_faults(archive: Archive, name: str, progress: Progress) -> Faults:
    """The database is read before and after, so that what workers do meanwhile is not taken for a fault."""
    known, done = _ids(archive, owner_ids(name)), done_ids(archive, name)
    collection = archive.collection(name)
    stored, sound = collection.ids(), set[int]()
    for page in pages(stored & done):
        sound.update(id_ for id_, vector in collection.vectors(page).items() if is_sound(vector))
        progress(f"Checking {TITLES[name]}: {len(sound):,} of {len(done):,}")
    return Faults((done & done_ids(archive, name)) - sound, stored - known - _ids(archive, owner_ids(name)))


def done_ids(archive: Archive, name: str) -> set[int]:
    if name == IMAGES:
        return _ids(archive, select(EmbeddedImage.attachment_id))
    waiting = select(Work.message_id).where(Work.stage == queue.VECTORS)
    return _ids(archive, select(Passage.id).where(col(Passage.message_id).not_in(waiting)))


def queue_again(archive: Archive, name: str, ids: Collection[int]) -> None:
    with archive.session() as session, session.begin():
        for page in pages(ids):
            if name == IMAGES:
                session.exec(delete(EmbeddedImage).where(col(EmbeddedImage.attachment_id).in_(page)))
            else:
                messages = session.exec(select(Passage.message_id).where(col(Passage.id).in_(page)))
                queue.enqueue(session, [queue.VECTORS], set(messages))


def _ids(archive: Archive, query: Any) -> set[int]:
    with archive.session() as session:
        return set(session.exec(query))
