"""Which messages a search may return."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Integer, String, and_, bindparam, exists, or_
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import col

from memory_core.store.label_models import ScanLabel
from memory_core.store.models import MessageField, StoredMessage


@dataclass(frozen=True)
class FieldScope:
    """The messages that have some values in one of the files' other columns."""

    names: tuple[str, ...]
    """Each way in which the files spell its heading."""
    cells: tuple[str, ...]
    conversation_ids: tuple[int, ...] = ()
    """Those in which a message with no cell passes too."""

    def condition(self) -> ColumnElement[bool]:
        own = col(MessageField.message_id) == StoredMessage.id, col(MessageField.name).in_(self.names)
        has_any = exists().where(*own).correlate_except(MessageField)
        inherits = col(StoredMessage.conversation_id).in_(_written_out(self.conversation_ids))
        return or_(has_any.where(among(MessageField.value, self.cells)), and_(inherits, ~has_any))


@dataclass(frozen=True)
class LabelScope:
    """The messages that have one of some labels, or whose conversations do."""

    scan_id: int
    of_conversations: bool
    labels: tuple[str, ...]

    def condition(self) -> ColumnElement[bool]:
        row = StoredMessage.conversation_id if self.of_conversations else StoredMessage.id
        own = (
            col(ScanLabel.scan_id) == self.scan_id,
            col(ScanLabel.row_id) == row,
            col(ScanLabel.label).in_(self.labels),
        )
        return exists().where(*own).correlate(StoredMessage)


@dataclass(frozen=True)
class Scope:
    speakers: tuple[str, ...] = ()
    conversation_ids: tuple[int, ...] = ()
    source_ids: tuple[int, ...] = ()
    since: date | None = None
    until: date | None = None
    """Both days are included. A message without a time is outside any dated scope."""
    fields: tuple[FieldScope | LabelScope, ...] = ()

    def narrowed(self, other: "Scope") -> "Scope | None":
        """What lies in both, or None if nothing can."""
        names: dict[str, Any] = {}
        for name in ("speakers", "conversation_ids", "source_ids"):
            ours, theirs = getattr(self, name), getattr(other, name)
            names[name] = tuple(one for one in ours if one in theirs) if ours and theirs else ours or theirs
            if ours and not names[name]:
                return None
        since = max(filter(None, (self.since, other.since)), default=None)
        until = min(filter(None, (self.until, other.until)), default=None)
        if since and until and since > until:
            return None
        return Scope(**names, since=since, until=until, fields=(*self.fields, *other.fields))

    def conditions(self) -> list[ColumnElement[bool]]:
        """The scope as conditions on the message table."""
        conditions: list[ColumnElement[bool]] = []
        if self.speakers:
            conditions.append(col(StoredMessage.speaker).in_(self.speakers))
        if self.conversation_ids:
            conditions.append(col(StoredMessage.conversation_id).in_(self.conversation_ids))
        if self.source_ids:
            conditions.append(col(StoredMessage.source_id).in_(_written_out(self.source_ids)))
        if self.since:
            conditions.append(col(StoredMessage.time) >= datetime.combine(self.since, time.min))
        if self.until:
            conditions.append(col(StoredMessage.time) <= datetime.combine(self.until, time.max))
        return conditions + [field.condition() for field in self.fields]

    def holds(self, message_id: Any) -> list[ColumnElement[bool]]:
        """The scope as conditions on another table's column of message ids.

        Given a join instead, SQLite may start from the scope, which can be most of the archive.
        """
        conditions = self.conditions()
        return (
            [exists().where(col(StoredMessage.id) == message_id, *conditions).correlate_except(StoredMessage)]
            if conditions
            else []
        )


def _written_out(ids: tuple[int, ...]) -> Any:
    """Into the statement, since there can be more of them than a statement can have parameters."""
    return bindparam(None, ids, Integer, expanding=True, literal_execute=True)


def among(column: Any, texts: Collection[str]) -> ColumnElement[bool]:
    """Any number of texts go as one parameter. A tag can be in thousands of different cells."""
    condition: ColumnElement[bool] = column.bool_op("IN")(_JsonItems(json.dumps(list(texts), ensure_ascii=False)))
    return condition


class _JsonItems(FunctionElement[str]):
    type = String()
    inherit_cache = True


@compiles(_JsonItems, "sqlite")
def _items_in_sqlite(items: _JsonItems, compiler: SQLCompiler, **options: Any) -> str:
    return f"(SELECT value FROM json_each({compiler.process(items.clauses, **options)}))"


@compiles(_JsonItems)
def _items_in_postgresql(items: _JsonItems, compiler: SQLCompiler, **options: Any) -> str:
    return f"(SELECT json_array_elements_text(CAST({compiler.process(items.clauses, **options)} AS json)))"
