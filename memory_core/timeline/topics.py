"""Gathers episodes into topics, one episode at a time, so that an import never rebuilds what was there."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.store.timeline_models import TimelineEpisode, TimelineTopic
from memory_core.store.vectors import Vectors
from memory_core.timeline.describing import describe, overlap, topic_cues
from memory_core.timeline.events import Background, mean, packed, unpacked

CANDIDATES = 12
# An episode joins a topic when likeness of meaning and likeness of cues, each at most 1, add up to this.
RELATED = 0.48
# A topic's vectors and cues come from its newest episodes, so a large one stays cheap to update.
SUMMARISED_EPISODES = 100


class TopicFinder:
    def __init__(self, session: Session, background: Background) -> None:
        self._session = session
        self._background = background
        self._directions: dict[int, Vectors] = {}
        for topic_id, vector in session.exec(select(TimelineTopic.id, TimelineTopic.text_vector)):
            self._remember(topic_id, vector)

    def place(self, episode: TimelineEpisode) -> None:
        """Stores a new episode in the topic that it fits best, or in one of its own."""
        topic = self._best_fit(episode) or TimelineTopic()
        self._session.add(topic)
        self._session.flush()
        episode.topic_id = topic.id
        self._session.add(episode)
        refresh_topics(self._session, [topic.id])
        self._remember(topic.id, topic.text_vector)

    def _remember(self, topic_id: int, stored: bytes | None) -> None:
        if (vector := unpacked(stored)) is not None:
            self._directions[topic_id] = self._background.direction(vector)

    def _best_fit(self, episode: TimelineEpisode) -> TimelineTopic | None:
        vector = unpacked(episode.text_vector)
        if vector is None or not self._directions:
            return None
        ids = list(self._directions)
        likeness = np.array(list(self._directions.values())) @ self._background.direction(vector)
        nearest = {ids[place]: float(likeness[place]) for place in np.argsort(-likeness)[:CANDIDATES]}
        fits = [
            (max(nearest[topic.id], 0) + shared, topic)
            for topic in self._session.exec(select(TimelineTopic).where(col(TimelineTopic.id).in_(nearest)))
            # Vectors alone would also gather episodes for their speakers or their language.
            if (shared := overlap(episode.cues, topic.cues))
        ]
        fit, best = max(fits, key=lambda pair: pair[0], default=(0.0, None))
        return best if fit >= RELATED else None


def refresh_topics(session: Session, topic_ids: Collection[int]) -> None:
    """Works out each topic afresh from its episodes, and removes one that has none left."""
    for topic in session.exec(select(TimelineTopic).where(col(TimelineTopic.id).in_(topic_ids))).all():
        within = col(TimelineEpisode.topic_id) == topic.id
        newest = select(TimelineEpisode).where(within).order_by(col(TimelineEpisode.id).desc())
        episodes = session.exec(newest.limit(SUMMARISED_EPISODES)).all()
        if not episodes:
            session.delete(topic)
            continue
        totals = select(
            func.count(),
            func.sum(TimelineEpisode.messages),
            func.min(TimelineEpisode.first_time),
            func.max(TimelineEpisode.last_time),
        )
        topic.episodes, topic.messages, topic.first_time, topic.last_time = session.exec(totals.where(within)).one()
        topic.cues = topic_cues(episode.cues for episode in episodes)
        topic.description = describe(topic.cues) or episodes[0].description
        topic.text_vector = packed(mean(unpacked(episode.text_vector) for episode in episodes))
        topic.visual_vector = packed(mean(unpacked(episode.visual_vector) for episode in episodes))
    session.flush()
