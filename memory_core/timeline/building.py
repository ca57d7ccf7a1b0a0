"""Keeps the timeline in step with the messages."""

import hashlib
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import Any

from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.language.wording import shortened
from memory_core.store.archive import TEXT_MODEL, Archive
from memory_core.store.batches import insert_rows
from memory_core.store.messages import episodes_of, load_messages
from memory_core.store.models import Attachment, Passage, StoredMessage
from memory_core.store.timeline_models import EmbeddedImage, TimelineEpisode, TimelineEvent
from memory_core.timeline.cutting import cut_at_changes
from memory_core.timeline.describing import describe, episode_cues
from memory_core.timeline.events import Background, Event, image_vectors, load_events, mean, packed

NO_SUBJECT = "Brief exchange"
# Whole episodes are loaded, and their messages must fit in a statement's parameters.
RUNS_AT_ONCE = 400


def update_timeline(archive: Archive, encoders: Encoders, session: Session, message_ids: list[int]) -> None:
    """Redoes the episodes around these messages, where anything has changed. The caller commits."""
    loose = select(StoredMessage.id).where(
        col(StoredMessage.id).in_(message_ids), col(StoredMessage.episode_id).is_(None)
    )
    runs = episodes_of(session, message_ids) + [[message_id] for message_id in session.exec(loose)]
    background = cache(partial(Background, session))
    outdated: dict[int, TimelineEpisode] = {}
    drafts: list[tuple[dict[str, Any], list[int]]] = []
    redone: list[list[int]] = []
    for first in range(0, len(runs), RUNS_AT_ONCE):
        some = runs[first : first + RUNS_AT_ONCE]
        events = load_events(archive, session, [message_id for run in some for message_id in run])
        _encode_missing(archive, encoders, session, events)
        parts = {_fingerprint(part): part for run in some for part in cut_at_changes([events[id_] for id_ in run])}
        known = _episodes_holding(session, events)
        outdated |= {episode.id: episode for episode in known if parts.pop(episode.fingerprint, None) is None}
        images = _image_names(session, events)
        drafts += [(_draft(key, part, images, background()), [e.id for e in part]) for key, part in parts.items()]
        redone.append(list(events))
    if not drafts:
        return

    for episode in outdated.values():
        session.delete(episode)
    session.flush()
    stored = insert_rows(session, TimelineEpisode, list(drafts[0][0]), [tuple(row.values()) for row, _ in drafts])
    rows = [(id_, episode_id) for episode_id, (_, members) in zip(stored, drafts, strict=True) for id_ in members]
    insert_rows(session, TimelineEvent, ("message_id", "episode_id"), rows)
    for ids in redone:
        update_visual_vectors(archive, session, ids)


def update_visual_vectors(archive: Archive, session: Session, message_ids: Collection[int]) -> None:
    """For the episodes of those messages that have embedded images."""
    embedded = select(Attachment.message_id).join(EmbeddedImage).where(col(Attachment.message_id).in_(message_ids))
    for episode in _episodes_holding(session, session.exec(embedded).all()):
        members = session.exec(select(TimelineEvent.message_id).where(TimelineEvent.episode_id == episode.id)).all()
        episode.visual_vector = packed(mean(image_vectors(archive, session, members)))


def _encode_missing(archive: Archive, encoders: Encoders, session: Session, events: dict[int, Event]) -> None:
    """Vectors are missing only while the text model is unavailable, or when their folder has been lost."""
    missing = [id_ for event in events.values() for id_, vector in event.passages.items() if vector is None]
    if not missing:
        return
    if not (model := archive.setting(TEXT_MODEL)):
        raise ModelUnavailable("for text")
    encoder = encoders.text(model)
    passages = session.exec(select(Passage).where(col(Passage.id).in_(missing))).all()
    messages = load_messages(session, {passage.message_id for passage in passages})
    texts = [messages[p.message_id].spoken(messages[p.message_id].text_at(p)) for p in passages]
    for passage, vector in zip(passages, encoder.passages(texts), strict=True):
        events[passage.message_id].passages[passage.id] = vector


def _fingerprint(events: Sequence[Event]) -> str:
    made_from = [(event.id, sorted(event.passages), event.cues) for event in events]
    return hashlib.sha256(ascii(made_from).encode()).hexdigest()


def _draft(
    fingerprint: str, events: Sequence[Event], images: dict[int, tuple[int, str]], background: Background
) -> dict[str, Any]:
    """The columns of a `TimelineEpisode`."""
    cues = episode_cues(events, background)
    times = [event.time for event in events if event.time]
    _, image_name = min((images[event.id] for event in events if event.id in images), default=(0, ""))
    return {
        "conversation_id": events[0].conversation_id,
        "fingerprint": fingerprint,
        "description": describe(cues) or shortened(image_name, 60) or NO_SUBJECT,
        "cues": cues,
        "text_vector": packed(mean(event.vector for event in events)),
        "first_time": min(times, default=None),
        "last_time": max(times, default=None),
        "messages": len(events),
    }


def _image_names(session: Session, message_ids: Collection[int]) -> dict[int, tuple[int, str]]:
    """The id and name of each message's first attachment."""
    query = select(Attachment.message_id, Attachment.id, Attachment.name).order_by(col(Attachment.id).desc())
    rows = session.exec(query.where(col(Attachment.message_id).in_(message_ids)))
    return {message_id: (id_, name) for message_id, id_, name in rows}


def _episodes_holding(session: Session, message_ids: Collection[int]) -> Sequence[TimelineEpisode]:
    holding = select(TimelineEvent.episode_id).where(col(TimelineEvent.message_id).in_(message_ids))
    return session.exec(select(TimelineEpisode).where(col(TimelineEpisode.id).in_(holding))).all()
