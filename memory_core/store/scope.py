"""Which messages a search may return."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, exists
from sqlmodel import col

from memory_core.store.models import Message


@dataclass(frozen=True)
class Scope:
    speakers: tuple[str, ...] = ()
    conversation_ids: tuple[int, ...] = ()
    since: date | None = None
    until: date | None = None
    """Both days are included. A message without a time is outside any dated scope."""

    def conditions(self) -> list[ColumnElement[bool]]:
        """The scope as conditions on the message table."""
        conditions: list[ColumnElement[bool]] = []
        if self.speakers:
            conditions.append(col(Message.speaker).in_(self.speakers))
        if self.conversation_ids:
            conditions.append(col(Message.conversation_id).in_(self.conversation_ids))
        if self.since:
            conditions.append(col(Message.time) >= datetime.combine(self.since, time.min))
        if self.until:
            conditions.append(col(Message.time) <= datetime.combine(self.until, time.max))
        return conditions

    def holds(self, message_id: Any) -> list[ColumnElement[bool]]:
        """The scope as conditions on another table's column of message ids.

        Given a join instead, SQLite may start from the scope, which can be most of the archive.
        """
        conditions = self.conditions()
        return (
            [exists().where(col(Message.id) == message_id, *conditions).correlate_except(Message)] if conditions else []
        )
