"""Reads the files' other columns: those of some messages, the values in one, and which messages have a value."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import and_, func
from sqlmodel import Session, col, select

from memory_core.store.distinct import distinct_in
from memory_core.store.memo import count_rows, kept_until_changed
from memory_core.store.models import ImportJob, MessageField, StoredMessage, StoredSource
from memory_core.store.scope import FieldScope, among

MOST_CHOICES = 50
LONGEST_CHOICE = 60
SAMPLED_CELLS = 50_000

_BETWEEN_TAGS = re.compile(r"[;|；]")
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[，、]")


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def value_key(value: str) -> str:
    """Equal for values that a filter takes for the same. One export writes 5, and the next 5.0."""
    key = folded(value)
    return key.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.0+", key) else key


def fields_of(session: Session, message_ids: Collection[int]) -> dict[int, dict[str, str]]:
    """Each message's in its file's order."""
    query = select(MessageField.message_id, MessageField.name, MessageField.value)
    query = query.where(col(MessageField.message_id).in_(message_ids))
    fields: dict[int, dict[str, str]] = defaultdict(dict)
    for id_, name, value in session.connection().execute(
        query.order_by(col(MessageField.message_id), col(MessageField.place), col(MessageField.name))
    ):
        fields[id_][name] = value
    return fields


@kept_until_changed
def fields_version(session: Session) -> tuple[Any, ...]:
    """Changes whenever a field may have, which a file can bring about without adding a message."""
    files = select(func.count(), func.sum(StoredSource.added + StoredSource.duplicates), func.max(ImportJob.created))
    return *session.exec(files.join_from(StoredSource, ImportJob)).one(), count_rows(session, StoredMessage)


def field_names(session: Session) -> list[str]:
    return distinct_in(session, col(MessageField.name))


def cells_in(session: Session, names: Collection[str]) -> list[str]:
    return sorted(session.exec(select(MessageField.value).where(col(MessageField.name).in_(names)).distinct()))


def tags_in(cells: Collection[str]) -> dict[str, list[str]]:
    """The values in each of a column's cells.

    A comma also lies within names, so it divides only where one of the pieces is found alone in the column.
    """
    tags = {cell: _pieces(_BETWEEN_TAGS, cell) for cell in cells}
    alone = {folded(tag) for own in tags.values() for tag in own}
    with_commas = [pieces for tag in alone if len(pieces := _pieces(_COMMA, tag)) > 1]
    if all(alone.isdisjoint(pieces) for pieces in with_commas):
        return tags
    return {cell: [piece for tag in own for piece in _pieces(_COMMA, tag)] for cell, own in tags.items()}


def field_scope(session: Session, names: Collection[str], cells: Collection[str]) -> FieldScope:
    """A ticket's plan or score is often written on one of its rows, and holds for the others."""
    own = and_(col(MessageField.message_id) == StoredMessage.id, col(MessageField.name).in_(names))
    chat = col(StoredMessage.conversation_id)
    with_one = select(chat).join(MessageField, own).where(among(MessageField.value, cells)).correlate(None)
    held: dict[int, set[str | None]] = defaultdict(set)
    query = select(chat, MessageField.value).select_from(StoredMessage).outerjoin(MessageField, own)
    for id_, value in session.connection().execute(query.where(chat.in_(with_one)).distinct()):
        held[id_].add(value and value_key(value))
    inheriting = sorted(id_ for id_, values in held.items() if None in values and len(values) == 2)
    return FieldScope(tuple(names), tuple(cells), tuple(inheriting))


def field_choices(session: Session) -> dict[str, list[str]]:
    """The values of each column that has few, and repeats some. The columns are in their files' order."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in field_names(session):
        spellings[folded(name)].append(name)
    choices, places = {}, {}
    for names in spellings.values():
        own = select(MessageField.value, MessageField.place).where(col(MessageField.name).in_(names))
        sample = own.limit(SAMPLED_CELLS).subquery()
        rows = session.exec(select(sample.c.value, func.count(), func.min(sample.c.place)).group_by(sample.c.value))
        counts = {value: (count, place) for value, count, place in rows}
        tags = tags_in(sorted(counts, reverse=True))
        values = {value_key(tag): tag for own_tags in tags.values() for tag in own_tags}.values()
        recur = sum(count * len(tags[cell]) for cell, (count, _) in counts.items()) > len(values)
        if recur and len(values) <= MOST_CHOICES and max(map(len, values)) <= LONGEST_CHOICE:
            choices[names[0]] = sorted(values, key=_numbers_first)
            places[names[0]] = min(place for _, place in counts.values())
    return {name: choices[name] for name in sorted(choices, key=places.__getitem__)}


def _pieces(divider: re.Pattern[str], text: str) -> list[str]:
    return [piece for part in divider.split(text) if (piece := part.strip())] or [text]


def _numbers_first(value: str) -> tuple[float, str]:
    return float(value) if re.fullmatch(r"-?\d+(\.\d+)?", value) else float("inf"), folded(value)
