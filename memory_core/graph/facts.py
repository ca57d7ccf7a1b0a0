"""Reads the semantic layer: person -> aspect -> fact, with facts that a later one replaced marked as such."""

from collections.abc import Collection
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import ColumnElement, func, or_
from sqlmodel import Session, col, select

from memory_core.graph.cues import main_cue
from memory_core.language.terms import query_terms
from memory_core.store.models import Cue, Fact, Message
from memory_core.store.scope import Scope


class DatedFact(BaseModel):
    id: int
    subject: str
    aspect: str
    value: str
    said: datetime | None
    message_id: int
    superseded_by: "DatedFact | None" = None
    """The latest statement of the same aspect, when that gives another value."""


def facts_of(session: Session, subject: Cue, scope: Scope, aspects: Collection[str] | None = None) -> list[DatedFact]:
    """Newest first. A scope that ends on a day gives the facts as they stood on that day."""
    query = select(Fact, Message.time).join(Message).where(_about(subject), *scope.conditions())
    if aspects is not None:
        query = query.where(col(Fact.aspect).in_(aspects))
    newest_first = query.order_by(col(Message.order_time).desc(), col(Message.id).desc(), col(Fact.id).desc())
    rows = sorted(session.exec(newest_first), key=lambda row: row[1] or datetime.min, reverse=True)
    facts: list[DatedFact] = []
    latest: dict[str, DatedFact] = {}
    modelled = {(row.message_id, row.aspect) for row, _ in rows if row.builder == "model"}
    for row, said in rows:
        if row.builder == "local" and (row.message_id, row.aspect) in modelled:
            continue  # Both builders read the same fact.
        fact = DatedFact(
            id=row.id, subject=subject.label, aspect=row.aspect, value=row.value, said=said, message_id=row.message_id
        )
        if row.exclusive:
            current = latest.setdefault(row.aspect, fact)
            if current.message_id != fact.message_id and not _agree(current.value, fact.value):
                fact.superseded_by = current
        facts.append(fact)
    return facts


def superseded_in(session: Session, message_ids: Collection[int], scope: Scope) -> list[DatedFact]:
    """The facts stated in these messages that no longer hold."""
    stated = select(Cue, Fact.aspect).join(Fact).where(col(Fact.message_id).in_(message_ids), Fact.exclusive)
    slots = {(main_cue(session, cue).id, aspect) for cue, aspect in session.exec(stated).all()}
    return [
        fact
        for cue_id, aspect in sorted(slots)
        for fact in facts_of(session, session.get_one(Cue, cue_id), scope, [aspect])
        if fact.superseded_by and fact.message_id in message_ids
    ]


def subjects_with_facts(session: Session, limit: int) -> list[Cue]:
    """The people and conversations that most is known about."""
    main_id = func.coalesce(Cue.same_as, Cue.id)
    query = select(main_id).join(Fact).group_by(main_id).order_by(func.count().desc(), main_id).limit(limit)
    return [session.get_one(Cue, cue_id) for cue_id in session.exec(query).all()]


def _about(subject: Cue) -> ColumnElement[bool]:
    return col(Fact.cue_id).in_(select(Cue.id).where(or_(col(Cue.id) == subject.id, col(Cue.same_as) == subject.id)))


def _agree(one: str, other: str) -> bool:
    """Saying "Lisbon" and then "Lisbon, Portugal" is not a change."""
    ours, theirs = set(query_terms(one)), set(query_terms(other))
    return ours <= theirs or theirs <= ours
