"""The messages that each stage has yet to handle."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, insert, literal, union_all
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from memory_core.store import keywords
from memory_core.store.batches import one_of
from memory_core.store.memo import kept_until_changed
from memory_core.store.models import StoredMessage, Work

KEYWORDS = keywords.STAGE
GRAPH, TABLES, VECTORS, TIMELINE, OCR = "graph", "tables", "vectors", "timeline", "ocr"
TEXT_STAGES = (KEYWORDS, GRAPH, TABLES, VECTORS, TIMELINE)
_STAGE_NAMES = union_all(*(select(literal(stage).label("name")) for stage in TEXT_STAGES)).subquery()
_NEW = insert(Work).from_select(
    ["stage", "message_id"],
    select(_STAGE_NAMES.c.name, StoredMessage.id).join(
        StoredMessage, col(StoredMessage.id).between(bindparam("first"), bindparam("last"))
    ),
)


def enqueue(session: Session, stages: Iterable[str], message_ids: Collection[int]) -> None:
    for stage in stages if message_ids else ():
        complete(session, stage, message_ids)
        rows = select(literal(stage), StoredMessage.id).where(one_of(StoredMessage.id, message_ids))
        session.connection().execute(insert(Work).from_select(["stage", "message_id"], rows))


def enqueue_new(session: Session, message_ids: Sequence[int]) -> None:
    """For every stage of their text. They are the latest, in order, and wait for nothing yet."""
    if message_ids:
        session.connection().execute(_NEW, {"first": message_ids[0], "last": message_ids[-1]})


def enqueue_all(session: Session, stage: str, *conditions: ColumnElement[bool]) -> None:
    """Every message, or those that meet the conditions."""
    is_queued = exists().where(col(Work.stage) == stage, col(Work.message_id) == StoredMessage.id)
    rows = select(literal(stage), StoredMessage.id).where(~is_queued, *conditions)
    session.connection().execute(insert(Work).from_select(["stage", "message_id"], rows))


def take(session: Session, stage: str, limit: int, among: Collection[int] | None = None) -> list[int]:
    """On PostgreSQL the rows are this transaction's until it ends, and other workers pass over them."""
    query = select(Work.message_id).where(Work.stage == stage).order_by(col(Work.message_id))
    if among is not None:
        query = query.where(col(Work.message_id).in_(among))
    if stage == VECTORS:  # Another worker's OCR may just have given it text that is not cut into passages yet.
        earlier = aliased(Work)
        query = query.where(~exists().where(col(Work.message_id) == earlier.message_id, col(earlier.stage) == KEYWORDS))
    return list(session.connection().scalars(query.limit(limit).with_for_update(skip_locked=True)).all())


def within(session: Session, message_ids: list[int], characters: int) -> list[int]:
    """The first of the messages, up to the one whose text reaches this many characters in all."""
    lengths = select(StoredMessage.id, func.length(StoredMessage.text)).where(one_of(StoredMessage.id, message_ids))
    length = dict(session.connection().execute(lengths).all())
    totals = list(accumulate(length.get(id_, 0) for id_ in message_ids))
    return message_ids[: bisect_left(totals, characters) + 1]


def complete(session: Session, stage: str, message_ids: Collection[int]) -> None:
    session.connection().execute(delete(Work).where(col(Work.stage) == stage, one_of(Work.message_id, message_ids)))


def is_waiting(session: Session, stage: str, beyond: int = 0) -> bool:
    """Whether more than `beyond` messages are."""
    return session.exec(select(Work.message_id).where(Work.stage == stage).offset(beyond).limit(1)).first() is not None


@kept_until_changed
def pending(session: Session) -> dict[str, int]:
    return dict(session.exec(select(Work.stage, func.count()).group_by(Work.stage)).all())
