"""Reads episodes, and finds those that a question is about."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.encoders.text import can_read, meaningful
from memory_core.language.terms import index_terms, query_terms
from memory_core.store import keywords
from memory_core.store.archive import PASSAGES, TEXT_MODEL, Archive
from memory_core.store.messages import in_order, passage_texts
from memory_core.store.models import Conversation, Passage, StoredMessage
from memory_core.store.scope import Scope
from memory_core.store.timeline_models import TimelineEpisode, TimelineEvent
from memory_core.store.vectors import IndexUnavailable, Vectors
from memory_core.store.vectors.scoped import nearest_within
from memory_core.timeline.events import spread, unit, unpacked

SEARCH_DEPTH = 200
MEANING_SHARE = 0.5


@dataclass(frozen=True)
class Episode:
    id: int
    conversation: str
    description: str
    first_time: datetime | None
    last_time: datetime | None
    message_ids: tuple[int, ...]
    """In order. These and the span keep to the scope that was asked for; the description is of the whole episode."""
    score: float = 0.0
    """From 0 to 1 within one search."""


def load_episodes(session: Session, ids: Collection[int], scope: Scope) -> list[Episode]:
    """In the order asked for."""
    members: dict[int, list[tuple[int, datetime | None]]] = defaultdict(list)
    events = (
        select(TimelineEvent.episode_id, StoredMessage.id, StoredMessage.time)
        .join(StoredMessage)
        .where(*scope.conditions())
    )
    for episode_id, message_id, time in session.exec(in_order(events.where(col(TimelineEvent.episode_id).in_(ids)))):
        members[episode_id].append((message_id, time))
    found = {}
    rows = select(TimelineEpisode, Conversation.name).join(Conversation).where(col(TimelineEpisode.id).in_(members))
    for row, conversation in session.exec(rows):
        times = [time for _, time in members[row.id] if time]
        span = min(times, default=None), max(times, default=None)
        message_ids = tuple(message_id for message_id, _ in members[row.id])
        found[row.id] = Episode(row.id, conversation, row.description, *span, message_ids)
    return [found[id_] for id_ in ids if id_ in found]


def find_episodes(
    archive: Archive, encoders: Encoders, session: Session, query: str, scope: Scope, limit: int
) -> list[Episode]:
    """Best first, by cosine blended with token overlap, or by overlap alone where the text model cannot serve.

    The passage indexes propose the candidates, so the work does not grow with the number of episodes.
    """
    terms = query_terms(query)
    by_words = keywords.search_passages(session, terms, scope, SEARCH_DEPTH)
    vector, by_meaning = _nearest(archive, encoders, session, query, scope)
    holders = select(Passage.id, TimelineEvent.episode_id).where(col(Passage.id).in_([*by_words, *by_meaning]))
    words: dict[int, float] = defaultdict(float)
    for passage_id, id_ in session.exec(
        holders.join(TimelineEvent, col(TimelineEvent.message_id) == Passage.message_id)
    ):
        words[id_] = max(words[id_], by_words.get(passage_id, 0.0))

    episodes = session.exec(select(TimelineEpisode).where(col(TimelineEpisode.id).in_(words))).all()
    stored = {episode.id: unpacked(episode.text_vector) for episode in episodes}
    meaning = spread(
        {id_: float(unit(v) @ vector) for id_, v in stored.items() if v is not None and vector is not None}
    )
    best_words = max(by_words.values(), default=1.0)
    scores = {}
    for episode in episodes:
        named = set(index_terms(" ".join(label for label, _ in episode.cues.values())))
        overlap = (len(named.intersection(terms)) / max(len(terms), 1) + words[episode.id] / best_words) / 2
        scores[episode.id] = MEANING_SHARE * meaning.get(episode.id, 0.0) + (1 - MEANING_SHARE) * overlap
    best = sorted(scores, key=lambda id_: -scores[id_])[:limit]
    return [replace(episode, score=scores[episode.id]) for episode in load_episodes(session, best, scope)]


def _nearest(
    archive: Archive, encoders: Encoders, session: Session, query: str, scope: Scope
) -> tuple[Vectors | None, dict[int, float]]:
    """The query's vector, and the passages that lie nearest to it."""
    model = archive.setting(TEXT_MODEL)
    if model and query.strip() and can_read(model, query):
        with suppress(ModelUnavailable, IndexUnavailable):
            with archive.vectors_by(PASSAGES, model) as index:
                vector = unit(encoders.text(model).queries([query])[0])
                cosines = nearest_within(session, index, Passage, vector, SEARCH_DEPTH, scope)
            return vector, meaningful(model, cosines, partial(passage_texts, session))
    return None, {}
