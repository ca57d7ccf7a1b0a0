"""Cuts conversations into episodes at long pauses. A turn's context is its episode."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import func, update
from sqlmodel import Session, col, select

from memory_core.store.archive import Archive
from memory_core.store.messages import in_order
from memory_core.store.models import Episode, Message, Source

LONGEST_PAUSE = timedelta(hours=6)
# An episode must stay cheap to load whole, and fit in one request to a model.
MOST_MESSAGES = 60


def assign_episodes(archive: Archive) -> None:
    """Gives an episode to each chat message without one. Loose images have no turns around them, and get none."""
    unassigned = select(Message.conversation_id, func.min(Message.order_time)).join(Source)
    unassigned = unassigned.where(col(Message.episode_id).is_(None), Source.format != "image")
    with archive.session() as session:
        for conversation_id, since in session.exec(unassigned.group_by(col(Message.conversation_id))).all():
            session.exec(update(Message), params=_assignments(session, conversation_id, since))
            session.commit()


def _assignments(session: Session, conversation_id: int, since: datetime) -> list[dict[str, Any]]:
    lookback = max(since, datetime.min + LONGEST_PAUSE) - LONGEST_PAUSE
    turns = select(Message.id, Message.time, Message.episode_id).where(Message.conversation_id == conversation_id)
    episode_id, size, last_time = None, 0, None
    assignments = []
    for message_id, time, own_episode in session.exec(in_order(turns.where(Message.order_time >= lookback))).all():
        paused = time and last_time and abs(time - last_time) > LONGEST_PAUSE
        last_time = time or last_time
        if own_episode is not None:
            if own_episode != episode_id:
                members = select(func.count()).where(Message.episode_id == own_episode)
                episode_id, size = own_episode, session.exec(members).one()
            continue
        if episode_id is None or paused or size >= MOST_MESSAGES:
            episode = Episode(conversation_id=conversation_id)
            session.add(episode)
            session.flush()
            episode_id, size = episode.id, 0
        size += 1
        assignments.append({"id": message_id, "episode_id": episode_id})
    return assignments
