"""A message that another file holds too outlives a forgotten file, and keeps only what the other files give it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import exists
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from memory_core.ingest.branches import restore_branches
from memory_core.ingest.speakers import take_back_names
from memory_core.ingest.underiving import drop_derived
from memory_core.ingest.wordings import withdraw
from memory_core.store.batches import batches, delete_among, rows_among
from memory_core.store.models import Attachment, Holding, Image, MessageField, ReplacedField, StoredMessage
from memory_core.store.timeline_models import EmbeddedImage


@dataclass
class Handover:
    chats: set[int] = field(default_factory=set)
    """Of the messages that have passed to another file."""
    changed: set[int] = field(default_factory=set)
    """The messages that have lost a wording, an image or their speaker's name."""
    texts: list[str | None] = field(default_factory=list)
    """What they have lost."""


def held_by(session: Session, source_ids: Collection[int], *, alone: bool) -> set[int]:
    """The messages that only these files hold, or else those that they share with another."""
    other = aliased(Holding)
    is_shared = exists().where(col(other.message_id) == Holding.message_id, col(other.source_id).not_in(source_ids))
    query = select(Holding.message_id).where(~is_shared if alone else is_shared)
    return set(rows_among(session, query, Holding.source_id, source_ids))


def holders_of(session: Session, message_ids: Collection[int]) -> set[int]:
    return set(rows_among(session, select(Holding.source_id).distinct(), Holding.message_id, message_ids))


def earlier_texts(session: Session, message_ids: Collection[int]) -> list[str]:
    query = select(Holding.wording).where(col(Holding.wording).is_not(None))
    return list(rows_among(session, query, Holding.message_id, message_ids))


def images_in_waiting(session: Session) -> set[str]:
    """Those of replaced branches, which no message shows."""
    held = session.exec(select(Holding.images).where(col(Holding.turn).is_not(None)))
    return {hash_ for hashes in held for hash_ in hashes or ()}


def hand_over(session: Session, source_ids: Collection[int]) -> Handover:
    """Afterwards the files hold only what goes with them."""
    result = Handover(changed=restore_branches(session, source_ids))
    chats = select(StoredMessage.conversation_id).distinct()
    result.chats.update(rows_among(session, chats, StoredMessage.id, result.changed))
    touched: set[int] = set()
    names = set(rows_among(session, select(Holding.speaker).distinct(), Holding.source_id, source_ids)) - {None}
    for batch in batches(held_by(session, source_ids, alone=False)):
        messages = session.exec(select(StoredMessage).where(col(StoredMessage.id).in_(batch))).all()
        holdings: dict[int, list[Holding]] = defaultdict(list)
        for holding in rows_among(session, select(Holding).order_by(col(Holding.id)), Holding.message_id, batch):
            holdings[holding.message_id].append(holding)
        _pass_cells_on(session, {message.id: message.source_id for message in messages}, holdings, source_ids)
        changed = _detach_images(session, holdings, source_ids, result.texts)
        orphans = [message for message in messages if message.source_id in source_ids]
        result.chats.update(message.conversation_id for message in orphans)
        touched.update(message.conversation_id for message in messages)
        changed |= withdraw(session, orphans, holdings, source_ids)
        for holding in (holding for own in holdings.values() for holding in own):
            if holding.source_id in source_ids and holding.wording is not None:
                result.texts.append(holding.wording)
                result.changed.add(holding.message_id)
                hashes: Any = holding.images if holding.turn else None
                result.texts += rows_among(session, select(Image.text), Image.hash, hashes or ())
        session.flush()
        delete_among(session, Holding.message_id, batch, col(Holding.source_id).in_(source_ids))
        drop_derived(session, changed)
        result.changed |= changed
    result.changed |= take_back_names(session, touched, names, source_ids)
    result.texts += names
    return result


def _pass_cells_on(
    session: Session, owners: dict[int, int], holdings: dict[int, list[Holding]], source_ids: Collection[int]
) -> None:
    """To the next file that filled the column, if that wrote no cell of its own, and so had the same value."""
    tables: tuple[Any, ...] = (MessageField, ReplacedField)
    cells = [cell for table in tables for cell in rows_among(session, select(table), table.message_id, owners)]
    written = {(cell.message_id, cell.name, cell.source_id or owners[cell.message_id]) for cell in cells}
    for cell in cells:
        if (giver := cell.source_id or owners[cell.message_id]) not in source_ids:
            continue
        cell.source_id = giver
        for holding in holdings[cell.message_id]:
            if holding.source_id > giver and cell.name in (holding.columns or ()):
                if (cell.message_id, cell.name, holding.source_id) in written:
                    break
                if holding.source_id not in source_ids:
                    cell.source_id = holding.source_id
                    break


def _detach_images(
    session: Session, holdings: dict[int, list[Holding]], source_ids: Collection[int], lost: list[str | None]
) -> set[int]:
    """Those that no other file has. Returns their messages."""
    changed = set()
    query = select(Attachment, Image.text).join(Image)
    for attachment, text in list(rows_among(session, query, Attachment.message_id, holdings)):
        givers = {
            one.source_id for one in holdings[attachment.message_id] if attachment.image_hash in (one.images or ())
        }
        if givers and givers <= set(source_ids):
            delete_among(session, EmbeddedImage.attachment_id, [attachment.id])
            attachment.image_hash = None
            changed.add(attachment.message_id)
            lost.append(text)
    return changed
