"""Stores what a builder found, in place of whatever the same builder found in those messages before."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import delete, insert, update
from sqlmodel import Session, col, select

from memory_core.graph.draft import Builder, DraftCue, GraphDraft, key_of
from memory_core.store.batches import insert_rows
from memory_core.store.models import Alias, Cue, EventTime, Fact, Link, Tag, Topic, TopicEvent

_KEYS_PER_QUERY = 10_000  # A pasted book can hold more phrases than a statement may have parameters.


def store_draft(session: Session, builder: Builder, message_ids: Collection[int], draft: GraphDraft) -> None:
    cues = draft.speakers + [link.cue for link in draft.links] + [fact.subject for fact in draft.facts]
    cue_ids = ensure_cues(session, cues + [cue for alias in draft.aliases for cue in (alias.name, alias.person)])
    tag_ids = _label_ids(session, Tag, (link.tag for link in draft.links))
    rows: dict[Any, list[dict[str, Any]]] = {
        Link: [{"cue_id": cue_ids[cue.key], "tag_id": tag_ids[tag], **at.columns()} for cue, tag, at in draft.links],
        EventTime: [
            {"first_day": period.start, "last_day": period.end, "precision": period.precision, **at.columns()}
            for period, at in draft.times
        ],
        Fact: [
            {"cue_id": cue_ids[cue.key], "aspect": aspect, "value": value, "exclusive": exclusive, **at.columns()}
            for cue, aspect, value, exclusive, at in draft.facts
        ],
        Alias: [
            {"cue_id": cue_ids[name.key], "person_id": cue_ids[person.key], **at.columns()}
            for name, person, at in draft.aliases
        ],
    }
    for table, table_rows in rows.items():
        _replace(session, table, builder, message_ids, table_rows)


def store_topics(
    session: Session, builder: Builder, message_ids: Collection[int], members: Collection[tuple[str, int]]
) -> None:
    """`members` pairs a topic's label with a message. Topics of the same name are one, across all episodes."""
    topic_ids = _label_ids(session, Topic, (label for label, _ in members))
    pairs = dict.fromkeys((topic_ids[label], message_id) for label, message_id in members)
    _replace(session, TopicEvent, builder, message_ids, [{"topic_id": t, "message_id": m} for t, m in pairs])


def _replace(session: Session, table: Any, builder: Builder, ids: Collection[int], rows: list[dict[str, Any]]) -> None:
    session.exec(delete(table).where(table.builder == builder, table.message_id.in_(ids)))
    if rows:
        insert_rows(session, table, ["builder", *rows[0]], [(builder, *row.values()) for row in rows])


def ensure_cues(session: Session, cues: list[DraftCue]) -> dict[str, int]:
    """The id of each cue by its key, storing those that are new."""
    first = {cue.key: cue for cue in reversed(cues)}
    ids = _ids_by_key(session, Cue, {key: cue._asdict() for key, cue in first.items()})
    # Someone may be talked about before they first speak.
    people = {
        cue.key: {"id": ids[cue.key], "kind": cue.kind, "label": cue.label} for cue in cues if cue.kind == "person"
    }
    if promoted := session.exec(select(Cue.key).where(col(Cue.key).in_(people), Cue.kind != "person")).all():
        session.exec(update(Cue), params=[people[key] for key in promoted])
    return ids


def _label_ids(session: Session, table: Any, labels: Iterable[str]) -> dict[str, int]:
    keys = {label: key_of(label) for label in dict.fromkeys(labels)}
    ids = _ids_by_key(session, table, {key: {"key": key, "label": label} for label, key in reversed(keys.items())})
    return {label: ids[key] for label, key in keys.items()}


def _ids_by_key(session: Session, table: Any, rows: dict[str, dict[str, Any]]) -> dict[str, int]:
    ids: dict[str, int] = {}
    keys = list(rows)
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        batch = keys[start : start + _KEYS_PER_QUERY]
        ids |= dict(session.exec(select(table.key, table.id).where(table.key.in_(batch))).all())
        if new := [rows[key] for key in batch if key not in ids]:
            ids |= dict(session.connection().execute(insert(table).returning(table.key, table.id), new).all())
    return ids
