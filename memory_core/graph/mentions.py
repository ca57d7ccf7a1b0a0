"""Finds cues and topics by name, those that are mentioned most coming first."""

from typing import Any

from sqlalchemy import exists, func
from sqlmodel import Session, col, select

from memory_core.graph.draft import key_of
from memory_core.store.models import Cue, Link, Topic, TopicEvent

# Mentions are counted among the latest only, so that the work does not grow with the archive.
MENTIONS_COUNTED = 50_000


def find_cues(session: Session, text: str, limit: int, *, kind: str | None = None) -> list[Cue]:
    """Those whose name holds the text: an exact match first, then the most used."""
    leads_somewhere = exists().where(col(Link.cue_id) == Cue.id) | col(Cue.same_as).is_not(None)
    wanted = Cue.kind == kind if kind else leads_somewhere
    return list(session.exec(_most_mentioned(Cue, Link, Link.cue_id, text).where(wanted).limit(limit)))


def find_topics(session: Session, text: str, limit: int) -> list[Topic]:
    """Those whose name holds the text: an exact match first, then the largest."""
    query = _most_mentioned(Topic, TopicEvent, TopicEvent.topic_id, text)
    return list(session.exec(query.where(exists().where(col(TopicEvent.topic_id) == Topic.id)).limit(limit)))


def _most_mentioned(table: Any, mention: Any, mentioned: Any, text: str) -> Any:
    latest = select(mentioned.label("id"), mention.message_id).order_by(mention.id.desc()).limit(MENTIONS_COUNTED)
    rows = latest.subquery().c
    counts = select(rows.id, func.count(rows.message_id.distinct()).label("events")).group_by(rows.id).subquery()
    key = key_of(text)
    query = select(table).outerjoin(counts, counts.c.id == table.id).where(table.key.contains(key, autoescape=True))
    return query.order_by(table.key != key, counts.c.events.desc().nulls_last(), table.key)
