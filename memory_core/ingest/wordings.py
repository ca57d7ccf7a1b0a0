"""Edits. A message has its latest wording, and each earlier one stays with the file that holds it."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel
from sqlalchemy import update
from sqlmodel import Session, col, select

from memory_core.ingest.identity import Entry, origins_of
from memory_core.ingest.identity.entries import is_placeholder
from memory_core.ingest.underiving import drop_derived
from memory_core.store.batches import delete_among, rows_among
from memory_core.store.models import Attachment, Holding, MessageField, StoredMessage

_OF_A_WORDING = ("text", "mark", "edited", "source_id", "line", "external_id", "reply_to")


class Turn(BaseModel):
    """What a turn of an AI chat has besides its words, by which it can come back after its branch was replaced."""

    external_id: str | None
    time: datetime | None
    utc_offset: int | None
    images: list[tuple[str, str | None]]
    """Names and hashes."""

    @classmethod
    def of(cls, session: Session, message: StoredMessage) -> Self:
        images = select(Attachment.name, Attachment.image_hash).where(Attachment.message_id == message.id)
        found = [tuple(image) for image in session.exec(images.order_by(col(Attachment.id)))]
        return cls.model_validate({name: getattr(message, name, found) for name in cls.model_fields})


class Wordings:
    """One batch's edits. `finish` must follow them in the same transaction."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.changed: set[int] = set()
        self.detached: list[int] = []
        """The attachments that have gone, whose vectors must go too."""
        self._absorbed: set[int] = set()

    def meet(self, entry: Entry, row: dict[str, Any]) -> dict[str, Any]:
        """For a file's message that may differ from its twin. Returns what its `Holding` has to keep."""
        assert entry.twin is not None
        session, message = self._session, self._session.get_one(StoredMessage, entry.twin.id)
        is_other_turn = entry.origin.has_branches and entry.external_id != message.external_id
        turn = {"turn": Turn.model_validate(row).model_dump(mode="json")} if is_other_turn else {}
        if row["text"] == message.text and not is_other_turn:
            return {}
        holdings = session.exec(select(Holding).where(Holding.message_id == message.id)).all()
        if entry.is_outdated or not (is_other_turn or self._is_later(entry, row["text"], message, holdings)):
            return {"wording": row["text"], "mark": row["mark"], "edited": row["edited"]} | turn
        own_cells = col(MessageField.message_id) == message.id, col(MessageField.source_id).is_(None)
        session.exec(update(MessageField).where(*own_cells).values(source_id=message.source_id))
        names = (*_OF_A_WORDING, *(("speaker", "time", "utc_offset") if is_other_turn else ()))
        if is_other_turn:
            set_aside(message, holdings, Turn.of(session, message))
            self._detach([message.id])
        _reword(message, holdings, {name: row[name] for name in names})
        self.changed.add(message.id)
        return {}

    def absorb(self, entry: Entry, message_id: int) -> None:
        """Makes one message of those that the archive had as several."""
        session, message = self._session, self._session.get_one(StoredMessage, message_id)
        for other in (session.get_one(StoredMessage, absorbed.id) for absorbed in entry.absorbs):
            own, others = (
                list(session.exec(select(Holding).where(Holding.message_id == one.id))) for one in (message, other)
            )
            is_one_turn = other.external_id == message.external_id and other.text != message.text
            is_later = is_one_turn and self._age(other.edited, others) > max(
                self._age(message.edited, own), (entry.edited or datetime.min, entry.origin.exported)
            )
            set_aside(other, others, Turn.of(session, other) if entry.origin.has_branches else None)
            settle(message, others)
            for holding in others:
                holding.message_id = message.id
            if is_later:
                _reword(message, [*own, *others], {name: getattr(other, name) for name in _OF_A_WORDING})
                self.changed.add(message.id)
            self._absorbed.add(other.id)

    def finish(self) -> list[int]:
        """Returns the passages whose vectors must go."""
        self._session.flush()
        if not (self.changed or self._absorbed):
            return []
        passages = drop_derived(self._session, self.changed | self._absorbed)
        self._detach(self._absorbed)
        delete_among(self._session, StoredMessage.id, self._absorbed)
        return passages

    def _detach(self, message_ids: Collection[int]) -> None:
        self.detached += rows_among(self._session, select(Attachment.id), Attachment.message_id, message_ids)
        delete_among(self._session, Attachment.message_id, message_ids)

    def _is_later(self, entry: Entry, text: str, message: StoredMessage, holdings: Collection[Holding]) -> bool:
        """By the time of the edit, then by which export runs later, and then by which wording is news."""
        if is_placeholder(text) != is_placeholder(message.text):
            return not is_placeholder(text)
        ours, theirs = (entry.edited or datetime.min, entry.origin.exported), self._age(message.edited, holdings)
        return ours > theirs or (ours == theirs and all(holding.wording != text for holding in holdings))

    def _age(self, edited: datetime | None, holdings: Collection[Holding]) -> tuple[datetime, datetime]:
        origins = origins_of(self._session, {holding.source_id for holding in holdings if holding.wording is None})
        return edited or datetime.min, max((origin.exported for origin in origins.values()), default=datetime.min)


def withdraw(
    session: Session, messages: Iterable[StoredMessage], holdings: Mapping[int, list[Holding]], gone: Collection[int]
) -> set[int]:
    """Gives each its latest wording outside the files that are `gone`, and that file. Returns those reworded."""
    origins = origins_of(session, {holding.source_id for own in holdings.values() for holding in own})
    changed = set()
    for message in messages:
        left = [holding for holding in holdings[message.id] if holding.source_id not in gone]
        heir = next((holding for holding in left if holding.wording is None), None)
        if heir is None:
            heir = max(
                left, key=lambda one: (one.edited or datetime.min, origins[one.source_id].exported, one.source_id)
            )
            _reword(message, holdings[message.id], {"text": heir.wording, "mark": heir.mark, "edited": heir.edited})
            changed.add(message.id)
        message.source_id, message.line = heir.source_id, heir.line
    return changed


def set_aside(message: StoredMessage, holdings: Iterable[Holding], turn: Turn | None = None) -> None:
    """Before a message changes or goes, the files that have it as it is keep that."""
    for holding in holdings:
        if holding.wording is None:
            holding.wording, holding.mark, holding.edited = message.text, message.mark, message.edited
        if turn and not holding.turn:
            holding.turn = turn.model_dump(mode="json")


def settle(message: StoredMessage, holdings: Iterable[Holding]) -> None:
    """They keep only what differs from it."""
    for holding in holdings:
        if holding.turn and holding.turn["external_id"] == message.external_id:
            holding.turn = None
        if holding.wording == message.text and not holding.turn:
            holding.wording = holding.mark = holding.edited = None


def _reword(message: StoredMessage, holdings: Collection[Holding], values: dict[str, Any]) -> None:
    set_aside(message, holdings)
    message.sqlmodel_update(values)
    settle(message, holdings)
