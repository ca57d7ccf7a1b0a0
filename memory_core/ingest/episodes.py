"""Cuts conversations into episodes at long pauses. A turn's context is its episode."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import bindparam, func, update
from sqlmodel import Session, col, select

from memory_core.store.archive import Archive
from memory_core.store.batches import BATCH, insert_rows
from memory_core.store.messages import in_order, moment_of
from memory_core.store.models import StoredEpisode, StoredMessage, StoredSource

LONGEST_PAUSE = timedelta(hours=6)
# An episode must stay cheap to load whole, and fit in one request to a model.
MOST_MESSAGES = 60
MESSAGES_PER_COMMIT = 20_000

_MESSAGE = StoredMessage
_COLUMNS: tuple[Any, ...] = (
    _MESSAGE.conversation_id,
    _MESSAGE.id,
    _MESSAGE.time,
    _MESSAGE.utc_offset,
    _MESSAGE.episode_id,
)
_TURNS = in_order(select(*_COLUMNS).order_by(col(_MESSAGE.conversation_id)))
# Built once: a support desk has a conversation for every few messages.
_LATEST_TURNS = _TURNS.where(_MESSAGE.conversation_id == bindparam("chat"), _MESSAGE.order_time >= bindparam("since"))
_SIZE = select(func.count()).where(_MESSAGE.episode_id == bindparam("episode"))
_ASSIGN = update(_MESSAGE).where(col(_MESSAGE.id).between(bindparam("first"), bindparam("last")))


@dataclass(slots=True)
class _Growth:
    """What an episode gains."""

    conversation_id: int
    episode_id: int | None
    """None for a new one."""
    size: int = 0
    stretches: list[list[int]] = field(default_factory=list)
    """Each is a first and a last message id."""

    def add(self, message_id: int) -> None:
        self.size += 1
        if self.stretches and self.stretches[-1][1] == message_id - 1:
            self.stretches[-1][1] = message_id
        else:
            self.stretches.append([message_id, message_id])


def assign_episodes(archive: Archive) -> None:
    """Gives an episode to each chat message without one. Loose images have no turns around them, and get none."""
    unassigned = select(_MESSAGE.conversation_id, func.min(_MESSAGE.order_time), func.count()).join(StoredSource)
    unassigned = unassigned.where(col(_MESSAGE.episode_id).is_(None), StoredSource.format != "image")
    with archive.session() as session:
        chats = session.exec(unassigned.group_by(col(_MESSAGE.conversation_id))).all()
        starts, messages = {}, 0
        for number, (conversation_id, since, count) in enumerate(chats, 1):
            starts[conversation_id] = since
            messages += count
            if messages >= MESSAGES_PER_COMMIT or len(starts) == BATCH or number == len(chats):
                _store(session, [growth for turns in _turns(session, starts) for growth in _cut(session, turns)])
                session.commit()
                starts, messages = {}, 0


def _turns(session: Session, starts: dict[int, datetime]) -> Iterator[Iterable[Any]]:
    """For each conversation, from a little before its start here. The new ones are loaded together."""
    connection, chat = session.connection(), col(StoredEpisode.conversation_id)
    begun = set(session.exec(select(chat).where(chat.in_(starts)).distinct()))
    for id_ in sorted(begun):
        lookback = max(starts[id_], datetime.min + LONGEST_PAUSE) - LONGEST_PAUSE
        yield connection.execute(_LATEST_TURNS, {"chat": id_, "since": lookback}).all()
    new = connection.execute(_TURNS.where(col(_MESSAGE.conversation_id).in_(starts.keys() - begun))).all()
    yield from (turns for _, turns in groupby(new, itemgetter(0)))


def _cut(session: Session, turns: Iterable[Any]) -> list[_Growth]:
    growths: list[_Growth] = []
    last_time, longest_pause = None, LONGEST_PAUSE.total_seconds()
    for conversation_id, message_id, clock, offset, episode_id in turns:
        time = clock and moment_of(clock, offset)  # People in one chat may be in different zones.
        paused = time and last_time and abs(time - last_time) > longest_pause
        last_time = time or last_time
        if episode_id is None:
            if not growths or paused or growths[-1].size >= MOST_MESSAGES:
                growths.append(_Growth(conversation_id, None))
            growths[-1].add(message_id)
        elif not growths or growths[-1].episode_id != episode_id:
            size = session.connection().execute(_SIZE, {"episode": episode_id}).scalar_one()
            growths.append(_Growth(conversation_id, episode_id, size))
    return growths


def _store(session: Session, growths: Sequence[_Growth]) -> None:
    new = [growth for growth in growths if growth.episode_id is None]
    ids = insert_rows(session, StoredEpisode, ["conversation_id"], [(growth.conversation_id,) for growth in new])
    for growth, id_ in zip(new, ids, strict=True):
        growth.episode_id = id_
    stretches = [
        {"episode_id": growth.episode_id, "first": first, "last": last}
        for growth in growths
        for first, last in growth.stretches
    ]
    session.connection().execute(_ASSIGN, stretches)
