"""Takes back what was derived from messages that have changed, and queues them to be read again."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import exists, update
from sqlmodel import Session, col, select

from memory_core.ingest import queue
from memory_core.store.batches import batches, delete_among, rows_among
from memory_core.store.label_models import BY_THE_USER, ScanLabel
from memory_core.store.models import (
    Alias,
    Cue,
    EventTime,
    Fact,
    Link,
    NameMerge,
    Passage,
    StoredMessage,
    Tag,
    Topic,
    TopicEvent,
)
from memory_core.store.table_models import ModelObserved, StoredRecord
from memory_core.store.timeline_models import TimelineEpisode, TimelineEvent

_OF_THE_WORDS: tuple[Any, ...] = (Passage, Link, EventTime, Fact, Alias, TopicEvent, ModelObserved)
_CUE_USES: tuple[Any, ...] = (Link.cue_id, Fact.cue_id, Alias.cue_id, Alias.person_id)
_TAG_USES: tuple[Any, ...] = (Link.tag_id,)
_TOPIC_USES: tuple[Any, ...] = (TopicEvent.topic_id,)


def drop_derived(session: Session, ids: Collection[int]) -> list[int]:
    """For messages whose words change, a model's notes too. Returns the passages, whose vectors must go as well."""
    passages = list(rows_among(session, select(Passage.id), Passage.message_id, ids))
    cues, tags, topics = (
        {id_ for use in uses for id_ in rows_among(session, select(use), use.class_.message_id, ids)}
        for uses in (_CUE_USES, _TAG_USES, _TOPIC_USES)
    )
    take_off_timeline(session, ids)
    for table in _OF_THE_WORDS:
        delete_among(session, table.message_id, ids)
    delete_among(session, StoredRecord.message_id, ids, col(StoredRecord.builder).not_in(["user", "passed"]))
    delete_among(session, ScanLabel.message_id, ids, ScanLabel.model != BY_THE_USER)
    unused = (~exists().where(col(use) == Cue.id) for use in (*_CUE_USES, NameMerge.person_id))
    delete_among(session, Cue.id, cues, *unused, Cue.kind != "person", ~col(Cue.pinned))
    delete_among(session, Tag.id, tags, ~exists().where(col(Link.tag_id) == Tag.id))
    delete_among(session, Topic.id, topics, ~exists().where(col(TopicEvent.topic_id) == Topic.id))
    for batch in batches(ids):
        session.exec(update(StoredMessage).where(col(StoredMessage.id).in_(batch)).values(read_by_model=False))
        queue.enqueue(session, queue.TEXT_STAGES, batch)
    return passages


def read_again(session: Session, ids: Collection[int]) -> None:
    """For messages whose time or conversation changes, by which "yesterday" is read and their vectors are filed."""
    take_off_timeline(session, ids)
    delete_among(session, TopicEvent.message_id, ids, TopicEvent.builder == "local")
    for batch in batches(ids):
        queue.enqueue(session, [stage for stage in queue.TEXT_STAGES if stage != queue.KEYWORDS], batch)


def take_off_timeline(session: Session, ids: Collection[int]) -> None:
    episodes = set(rows_among(session, select(TimelineEvent.episode_id), TimelineEvent.message_id, ids))
    members = list(rows_among(session, select(TimelineEvent.message_id), TimelineEvent.episode_id, episodes))
    delete_among(session, TimelineEpisode.id, episodes)
    for batch in batches(members):
        queue.enqueue(session, [queue.TIMELINE], batch)
