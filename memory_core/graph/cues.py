"""Reads the episodic layer: cue -> tag -> event, and back."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import func, or_
from sqlmodel import Session, col, select

from memory_core.graph.draft import key_of
from memory_core.store.models import Cue, Link, Message, Tag
from memory_core.store.scope import Scope

# A speaker's cue reaches every message of theirs, which no one hop can afford to rank.
MOST_LINKS = 2000


class Branch(NamedTuple):
    cue: Cue
    tag: Tag
    message_id: int


def main_cue(session: Session, cue: Cue) -> Cue:
    return session.get_one(Cue, cue.same_as) if cue.same_as else cue


def cue_by_key(session: Session, key: str) -> Cue | None:
    return session.exec(select(Cue).where(Cue.key == key)).first()


def exact_cue(session: Session, name: str) -> Cue | None:
    """The cue with this name, or the person whom it is another name for."""
    cue = cue_by_key(session, key_of(name))
    return main_cue(session, cue) if cue else None


def names_of(session: Session, cue: Cue) -> list[Cue]:
    """A main cue, then its aliases."""
    return [cue, *session.exec(select(Cue).where(Cue.same_as == cue.id).order_by(col(Cue.label)))]


def search_cues(session: Session, text: str, limit: int) -> list[tuple[Cue, int]]:
    """Cues whose name holds the text, with their number of events: an exact match first, then the most used."""
    key, events = key_of(text), func.count(col(Link.message_id).distinct())
    query = select(Cue, events).outerjoin(Link).where(col(Cue.key).contains(key, autoescape=True)).group_by(col(Cue.id))
    return list(session.exec(query.order_by(col(Cue.key) != key, events.desc(), col(Cue.key)).limit(limit)))


def branches_from(session: Session, cue: Cue, scope: Scope, favoured: Collection[int] = ()) -> list[Branch]:
    """The newest paths from a cue, its aliases and its compounds ("class" leads to "pottery class" too).

    Paths to the `favoured` messages are included however old they are.
    """
    family = select(Cue.id).where(or_(col(Cue.id) == cue.id, col(Cue.same_as) == cue.id, col(Cue.head) == cue.key))
    query = select(Tag, Link.message_id).join(Link).join(Message)
    query = query.where(col(Link.cue_id).in_(family), *scope.conditions())
    query = query.order_by(col(Link.message_id).in_(favoured).desc(), col(Link.message_id).desc(), col(Link.id))
    return [Branch(cue, tag, message_id) for tag, message_id in session.exec(query.limit(MOST_LINKS))]


def branches_to(session: Session, message_ids: Collection[int]) -> list[Branch]:
    query = select(Cue, Tag, Link.message_id).select_from(Link).join(Cue).join(Tag)
    rows = session.exec(query.where(col(Link.message_id).in_(message_ids)).order_by(col(Link.id))).all()
    return [Branch(main_cue(session, cue), tag, message_id) for cue, tag, message_id in rows]


def event_counts(session: Session, cue_ids: Collection[int]) -> dict[int, int]:
    query = select(Link.cue_id, func.count(col(Link.message_id).distinct())).where(col(Link.cue_id).in_(cue_ids))
    return dict(session.exec(query.group_by(col(Link.cue_id))).all())


def messages_with_cues(session: Session, keys: Collection[str]) -> set[int]:
    query = select(Link.message_id).join(Cue).where(col(Cue.key).in_(keys), Cue.kind != "person")
    return set(session.exec(query.order_by(col(Link.message_id).desc()).limit(MOST_LINKS)))


def messages_with_names(session: Session, message_ids: Collection[int]) -> set[int]:
    """Those that name a place, product, id or person other than the archive's speakers."""
    named = (col(Cue.kind).in_(["name", "id"]), col(Cue.same_as).is_(None), col(Link.message_id).in_(message_ids))
    return set(session.exec(select(Link.message_id).join(Cue).where(*named)))
