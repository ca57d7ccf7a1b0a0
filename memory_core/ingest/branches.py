"""When the export that brought an AI chat's branch is forgotten, the newest branch that is left comes back."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import dropwhile

from sqlmodel import Session, col, select

from memory_core.ingest import queue
from memory_core.ingest.mending import lay_out
from memory_core.ingest.underiving import drop_derived
from memory_core.ingest.wordings import Turn, set_aside, settle
from memory_core.store.batches import delete_among, rows_among
from memory_core.store.marks import in_utc
from memory_core.store.messages import in_order, with_zone
from memory_core.store.models import Attachment, Holding, Image, StoredMessage


def restore_branches(session: Session, gone: Collection[int]) -> set[int]:
    """The turns of the files that are `gone` become earlier wordings. Returns the messages that have changed."""
    chats = select(StoredMessage.conversation_id).join(Holding).distinct()
    branched = set(session.exec(chats.where(col(Holding.turn).is_not(None))))
    changed: set[int] = set()
    for chat_id in branched.intersection(rows_among(session, chats, Holding.source_id, gone if branched else ())):
        changed |= _restore(session, chat_id, gone)
    return changed


def _restore(session: Session, chat_id: int, gone: Collection[int]) -> set[int]:
    in_chat = StoredMessage.conversation_id == chat_id
    messages = session.exec(in_order(select(StoredMessage).where(in_chat))).all()
    held: dict[int, list[Holding]] = defaultdict(list)
    for holding in session.exec(select(Holding).join(StoredMessage).where(in_chat).order_by(col(Holding.id))):
        held[holding.message_id].append(holding)
    forked = list(dropwhile(lambda message: not any(one.turn for one in held[message.id]), messages))
    if all(any(not one.turn and one.source_id not in gone for one in held[message.id]) for message in forked):
        return set()
    places = [message for message in forked if any(one.source_id not in gone for one in held[message.id])]
    for message in places:
        set_aside(message, held[message.id], Turn.of(session, message))
    turns = [(one, Turn.model_validate(one.turn)) for message in places for one in held[message.id]]
    homes: dict[str | None, StoredMessage] = {}
    changed = set()
    for holding, turn in _newest([(one, turn) for one, turn in turns if one.source_id not in gone]):
        message = places[len(homes)] if len(homes) < len(places) else _after(session, [*homes.values()][-1])
        if message.external_id != turn.external_id:
            _become(session, message, holding, turn)
            changed.add(message.id)
        homes[turn.external_id] = message
    kept = {message.id: message for message in homes.values()}
    for holding, turn in turns:
        home = homes.get(turn.external_id) or kept.get(holding.message_id) or [*kept.values()][-1]
        holding.message_id = home.id
        settle(home, [holding])
    session.flush()
    spare = {message.id for message in places} - kept.keys()
    drop_derived(session, changed | spare)
    delete_among(session, StoredMessage.id, spare)
    lay_out(session, [*messages[: -len(forked)], *kept.values()])
    return changed | spare


def _newest(turns: Sequence[tuple[Holding, Turn]]) -> list[tuple[Holding, Turn]]:
    """Those of the file that runs latest, in its order."""

    def age(pair: tuple[Holding, Turn]) -> tuple[datetime, int]:
        return in_utc(with_zone(pair[1].time, pair[1].utc_offset) or datetime.min), pair[0].id

    file = max(turns, key=age)[0].source_id if turns else None
    own = sorted((pair for pair in turns if pair[0].source_id == file), key=lambda pair: pair[0].id)
    # Another export of the branch may have come with images that this one lacks.
    images = {name: hash_ for _, turn in turns for name, hash_ in turn.images if hash_}
    for _, turn in own:
        turn.images = [(name, hash_ or images.get(name)) for name, hash_ in turn.images]
    return list({turn.external_id: (holding, turn) for holding, turn in own}.values())


def _after(session: Session, last: StoredMessage) -> StoredMessage:
    beside = last.model_dump(include={"source_id", "conversation_id", "episode_id", "order_time"})
    message = StoredMessage(fingerprint=f"{uuid.uuid4().hex}.1", text="", **beside)
    session.add(message)
    session.flush()
    return message


def _become(session: Session, message: StoredMessage, holding: Holding, turn: Turn) -> None:
    said = holding.model_dump(include={"mark", "edited", "source_id", "line", "speaker"}) | {"text": holding.wording}
    message.sqlmodel_update(said | turn.model_dump(exclude={"images"}))
    delete_among(session, Attachment.message_id, [message.id])
    for name, hash_ in turn.images:
        image = session.get(Image, hash_) if hash_ else None
        session.add(Attachment(message_id=message.id, name=name, image_hash=image.hash if image else None))
        queue.enqueue(session, [queue.OCR], [message.id] if image else [])
