"""Gathers episodes into topics, one episode at a time, so that an import never rebuilds what was there."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from memory_core.store.timeline_models import TimelineEpisode, TimelineTopic
from memory_core.store.vectors import Vectors
from memory_core.timeline.describing import Cues, describe, overlap, topic_cues
from memory_core.timeline.events import Background, mean, packed, unpacked

CANDIDATES = 12
# An episode joins a topic when likeness of meaning and likeness of cues, each at most 1, add up to this.
RELATED = 0.48
# A topic's vectors and cues come from its newest episodes, so a large one stays cheap to update.
SUMMARISED_EPISODES = 100
# Comparing many episodes with every topic in one product takes little longer than comparing one.
COMPARED_AT_ONCE = 128

_CUES = select(TimelineTopic.id, TimelineTopic.cues).where(col(TimelineTopic.id).in_(bindparam("topics")))
_NEWEST = (
    select(
        TimelineEpisode.cues, TimelineEpisode.description, TimelineEpisode.text_vector, TimelineEpisode.visual_vector
    )
    .where(TimelineEpisode.topic_id == bindparam("topic"))
    .order_by(col(TimelineEpisode.id).desc())
    .limit(SUMMARISED_EPISODES)
)


class _Member(NamedTuple):
    """What a topic takes from an episode."""

    cues: Cues
    description: str
    text_vector: bytes | None
    visual_vector: bytes | None


class _Summary:
    """A topic, as its newest episodes make it."""

    def __init__(self, members: Sequence[_Member]) -> None:
        self.members = members[:SUMMARISED_EPISODES]
        self.cues = topic_cues(member.cues for member in self.members)
        self.vector = mean(unpacked(member.text_vector) for member in self.members)

    def fill(self, topic: TimelineTopic) -> TimelineTopic:
        topic.cues, topic.text_vector = self.cues, packed(self.vector)
        topic.description = describe(self.cues) or self.members[0].description
        topic.visual_vector = packed(mean(unpacked(member.visual_vector) for member in self.members))
        return topic


class _Sorter:
    """Chooses topics in memory, and writes nothing. A topic is known by its place: those stored, then the new."""

    def __init__(self, session: Session, background: Background) -> None:
        self._session, self._background = session, background
        stored = select(TimelineTopic.id, TimelineTopic.text_vector).where(col(TimelineTopic.text_vector).is_not(None))
        vectors = dict(session.exec(stored.order_by(col(TimelineTopic.id))).all())
        self.stored_ids = list(vectors)
        self.changed: dict[int, _Summary] = {}
        self._stored_vectors = b"".join(filter(None, vectors.values()))
        self._stored_cues: dict[int, Cues] = {}
        self._count = len(vectors)

    def sort(self, episodes: Sequence[TimelineEpisode]) -> list[int]:
        """The place of the topic that each fits best, or of one of its own. They all have text vectors."""
        if not episodes:
            return []
        own = self._background.direction(np.array([unpacked(episode.text_vector) for episode in episodes]))
        stored = np.frombuffer(self._stored_vectors, dtype="<f4").reshape(-1, own.shape[1])
        topics = np.concatenate([self._background.direction(stored), np.zeros_like(own)])  # With room for new ones.
        places = []
        for first in range(0, len(episodes), COMPARED_AT_ONCE):
            some = own[first : first + COMPARED_AT_ONCE]
            likeness = some @ topics[: self._count + len(some)].T
            for row, episode in enumerate(episodes[first : first + COMPARED_AT_ONCE]):
                place = self._best_fit(episode, likeness[row, : self._count])
                topics[place] = self._join(place, episode)
                likeness[row:, place] = some[row:] @ topics[place]
                places.append(place)
        return places

    def _best_fit(self, episode: TimelineEpisode, likeness: Vectors) -> int:
        nearest = (
            np.argpartition(-likeness, CANDIDATES)[:CANDIDATES] if self._count > CANDIDATES else range(self._count)
        )
        fits = [
            (max(float(likeness[place]), 0) + shared, place)
            for place, cues in self._cues_at(sorted(map(int, nearest))).items()
            # Vectors alone would also gather episodes for their speakers or their language.
            if (shared := overlap(episode.cues, cues))
        ]
        fit, best = max(fits, key=lambda pair: pair[0], default=(0.0, 0))
        return best if fit >= RELATED else self._count

    def _cues_at(self, places: list[int]) -> dict[int, Cues]:
        ids = {place: self.stored_ids[place] for place in places if place not in self.changed}
        if unread := [id_ for id_ in ids.values() if id_ not in self._stored_cues]:
            rows = self._session.connection().execute(_CUES, {"topics": unread}).all()
            self._stored_cues |= {id_: dict(cues) for id_, cues in rows}
        return {place: self._stored_cues[ids[place]] if place in ids else self.changed[place].cues for place in places}

    def _join(self, place: int, episode: TimelineEpisode) -> Vectors:
        """Returns the topic's new direction."""
        earlier: Sequence[_Member] = ()
        if place in self.changed:
            earlier = self.changed[place].members
        elif place < len(self.stored_ids):
            earlier = _newest(self._session, self.stored_ids[place])
        summary = self.changed[place] = _Summary([_member(episode), *earlier])
        self._count = max(self._count, place + 1)
        assert summary.vector is not None
        return self._background.direction(summary.vector)


def place_in_topics(session: Session, episodes: Sequence[TimelineEpisode], background: Background) -> None:
    """Stores new episodes, each in the topic that it fits best once those before it are placed, or in its own."""
    sorter = _Sorter(session, background)
    places = iter(sorter.sort([episode for episode in episodes if episode.text_vector]))
    joined = {sorter.stored_ids[place]: place for place in sorter.changed if place < len(sorter.stored_ids)}
    stored = {joined[topic.id]: topic for topic in _topics(session, joined)}
    topics = {place: one.fill(stored.get(place) or TimelineTopic()) for place, one in sorter.changed.items()}
    homes = [
        topics[next(places)] if episode.text_vector else _Summary([_member(episode)]).fill(TimelineTopic())
        for episode in episodes
    ]
    for topic, episode in zip(homes, episodes, strict=True):
        times = [time for time in (topic.first_time, topic.last_time, episode.first_time, episode.last_time) if time]
        topic.first_time, topic.last_time = min(times, default=None), max(times, default=None)
        topic.episodes += 1
        topic.messages += episode.messages
    session.add_all(homes)
    session.flush()
    for topic, episode in zip(homes, episodes, strict=True):
        episode.topic_id = topic.id
    session.add_all(episodes)
    session.flush()


def refresh_topics(session: Session, topic_ids: Collection[int]) -> None:
    """Works out each topic afresh from its episodes, and removes one that has none left."""
    session.flush()
    totals = select(
        func.count(),
        func.sum(TimelineEpisode.messages),
        func.min(TimelineEpisode.first_time),
        func.max(TimelineEpisode.last_time),
    )
    for topic in _topics(session, topic_ids):
        if members := _newest(session, topic.id):
            within = totals.where(col(TimelineEpisode.topic_id) == topic.id)
            topic.episodes, topic.messages, topic.first_time, topic.last_time = session.exec(within).one()
            _Summary(members).fill(topic)
        else:
            session.delete(topic)
    session.flush()


def _topics(session: Session, topic_ids: Collection[int]) -> Sequence[TimelineTopic]:
    return session.exec(select(TimelineTopic).where(col(TimelineTopic.id).in_(topic_ids))).all()


def _newest(session: Session, topic_id: int) -> list[_Member]:
    return [_Member(*row) for row in session.connection().execute(_NEWEST, {"topic": topic_id}).all()]


def _member(episode: TimelineEpisode) -> _Member:
    return _Member(episode.cues, episode.description, episode.text_vector, episode.visual_vector)
