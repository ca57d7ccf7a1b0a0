"""The messages that each stage has yet to handle."""

from collections.abc import Collection, Iterable

from sqlalchemy import delete, func, insert
from sqlmodel import Session, col, select

from memory_core.store.models import Work

KEYWORDS, GRAPH, TABLES, VECTORS, TIMELINE, OCR = "keywords", "graph", "tables", "vectors", "timeline", "ocr"
TEXT_STAGES = (KEYWORDS, GRAPH, TABLES, VECTORS, TIMELINE)


def enqueue(session: Session, stages: Iterable[str], message_ids: Collection[int]) -> None:
    for stage in stages if message_ids else ():
        complete(session, stage, message_ids)
        session.connection().execute(insert(Work), [{"stage": stage, "message_id": id_} for id_ in message_ids])


def take(session: Session, stage: str, limit: int) -> list[int]:
    query = select(Work.message_id).where(Work.stage == stage).order_by(col(Work.message_id))
    return list(session.exec(query.limit(limit)))


def complete(session: Session, stage: str, message_ids: Collection[int]) -> None:
    session.exec(delete(Work).where(col(Work.stage) == stage, col(Work.message_id).in_(message_ids)))


def pending(session: Session) -> dict[str, int]:
    return dict(session.exec(select(Work.stage, func.count()).group_by(Work.stage)).all())
