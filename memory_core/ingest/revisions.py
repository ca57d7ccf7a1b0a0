"""Has the stages do again what an earlier version derived by worse rules.

A stage replaces only its own rows, so the user's merges and corrections and a model's paid notes all stay.
"""

from collections.abc import Callable

from sqlmodel import Session, col, select

from memory_core.encoders.text import ENGLISH_MODEL
from memory_core.ingest import queue
from memory_core.ingest.rereading import queue_misread_images
from memory_core.store.archive import TEXT_MODEL, Archive
from memory_core.store.models import Passage, Setting, StoredMessage

SETTING = "revision"
REVISION = 4
"""Raise it, and add to `_queue_changes_since`, when archives that exist should gain from a change to a stage."""
# Shorter passages, with their speaker, fit 128 tokens even at a token a character.
_MAY_OVERFLOW = 100


def is_outdated(archive: Archive) -> bool:
    with archive.session() as session:
        return _revision(session) < REVISION and session.exec(select(StoredMessage.id).limit(1)).first() is not None


def shortfalls(archive: Archive) -> list[str]:
    warning = (
        "An earlier version read this archive, so this answer may miss things. Open the dashboard, or run "
        "`threadback worker --once`, to have it read again."
    )
    return [warning] if is_outdated(archive) else []


def queue_outdated(archive: Archive, while_waiting: Callable[[], object]) -> None:
    """Call it before any import, so that a new archive is not taken for an old one."""
    with archive.session() as session:
        if _revision(session) >= REVISION:
            return
    with archive.turn(while_waiting=while_waiting), archive.session() as session, session.begin():
        if (revision := _revision(session)) < REVISION:
            _queue_changes_since(session, revision)
            if revision < 4:
                queue_misread_images(archive, session)
            session.merge(Setting(key=SETTING, value=str(REVISION)))


def _revision(session: Session) -> int:
    return int(session.exec(select(Setting.value).where(Setting.key == SETTING)).first() or 1)


def _queue_changes_since(session: Session, revision: int) -> None:
    if revision < 2:
        queue.enqueue_all(session, queue.GRAPH)  # Plans and moved dates.
        model = session.get(Setting, TEXT_MODEL)
        if model and model.value != ENGLISH_MODEL:  # The ends of long passages.
            long = select(Passage.message_id).where(col(Passage.end) - Passage.start > _MAY_OVERFLOW)
            queue.enqueue_all(session, queue.VECTORS, col(StoredMessage.id).in_(long))
    if revision < 4:
        queue.enqueue_all(session, queue.TABLES)  # Amounts in prose, bills from other countries, and balances.
