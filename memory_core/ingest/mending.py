"""Puts right what a later export shows to be wrong: stored times, chats that are one, and the order of messages."""

import uuid
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any

from sqlalchemy import bindparam, exists, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from memory_core.ingest.contents import Contents
from memory_core.ingest.identity import Chat, Entry, Outline, in_other_order
from memory_core.ingest.planning import Plan
from memory_core.ingest.underiving import read_again
from memory_core.readers import ReadOptions
from memory_core.readers.finishing import in_zone
from memory_core.readers.parsing.times import UNSETTLED_ORDER
from memory_core.store.batches import delete_among, rows_among
from memory_core.store.label_models import ScanLabel, StoredScan
from memory_core.store.marks import in_utc
from memory_core.store.messages import in_order, with_zone
from memory_core.store.models import (
    Conversation,
    EventTime,
    ForgottenChat,
    ForgottenSign,
    StoredEpisode,
    StoredMessage,
    StoredSource,
)

_MESSAGE = StoredMessage
_STEP = timedelta(seconds=1)


def mend(session: Session, plan: Plan) -> int:
    """Before the file is stored, so that its messages meet their twins. Returns how many times changed."""
    for chat in plan.outline.chats.values():
        if len(chat.homes) > 1:
            _merge(session, chat)
    times: dict[int, datetime] = {}
    for origin, (order, certainty) in plan.reordered.items():
        times |= _reread(session, origin.id, partial(in_other_order, origin.date_order or order, order), times)
        source = session.get_one(StoredSource, origin.id)
        source.date_order, source.certainty = order, certainty
        source.guesses = source.guesses | ({"date_order": order} if "date_order" in source.guesses else {})
        source.notes = [note for note in source.notes if not note["reason"].startswith(UNSETTLED_ORDER)]
        source.corrections = {name: value for name, value in origin.corrections.items() if name != "date_order"} or None
    options = ReadOptions(time_zone=plan.reading.options.time_zone)
    for origin in plan.rezoned:
        is_given = any(e.twin and e.twin.origin is origin and _is_same_moment(e, e.twin) for e in plan.outline.entries)
        times |= _reread(session, origin.id, partial(_in_other_zone, options, is_given), times)
        source = session.get_one(StoredSource, origin.id)
        source.corrections = (source.corrections or {}) | {"time_zone": options.time_zone}
    for entry in plan.outline.entries:
        if entry.twin and entry.time and _knows_better(entry, entry.twin, plan):
            times[entry.twin.id] = entry.time
    changed = _set_times(session, times)
    _redate_reports(session, {origin.id for origin in (*plan.reordered, *plan.rezoned)})
    return changed


def divide(session: Session, outline: Outline) -> None:
    """Moves a table's stored rows to the conversations that this file has them in, each of which has its home."""
    query = select(_MESSAGE.id, _MESSAGE.time, _MESSAGE.utc_offset)
    chats = set(outline.strays.values())
    for chat in outline.chats.values():
        if moving := {entry.twin.id for entry in chat.entries if entry.twin and entry in outline.strays}:
            home = chat.homes[0].id
            chats.add(home)
            _update(session, [{"of": id_, "conversation_id": home} for id_ in moving])
            rows = session.exec(in_order(query.where(_MESSAGE.conversation_id == home))).all()
            moments, ours = {row.id: _moment(row) for row in rows}, [e.twin.id for e in chat.entries if e.twin]
            _lay_out(session, _woven([id_ for id_ in moments if id_ not in moving], ours, moments), moments)
    read_again(session, list(rows_among(session, select(_MESSAGE.id), _MESSAGE.conversation_id, chats)))
    delete_among(session, StoredEpisode.conversation_id, chats)
    drop_if_empty(session, chats - {home.id for chat in outline.chats.values() for home in chat.homes})


def supersede(session: Session, outline: Outline) -> None:
    """Deletes what a file gave when it was read otherwise."""
    chats = set(rows_among(session, select(_MESSAGE.conversation_id).distinct(), _MESSAGE.id, outline.superseded))
    delete_among(session, _MESSAGE.id, outline.superseded)
    read_again(session, list(rows_among(session, select(_MESSAGE.id), _MESSAGE.conversation_id, chats)))
    delete_among(session, StoredEpisode.conversation_id, chats)
    drop_if_empty(session, chats - {home.id for chat in outline.chats.values() for home in chat.homes})


def drop_if_empty(session: Session, chat_ids: Collection[int]) -> None:
    """With the labels that scans gave them, which would pass to the next conversation of that id."""
    is_empty = ~exists().where(col(_MESSAGE.conversation_id) == Conversation.id)
    empty = list(rows_among(session, select(Conversation.id).where(is_empty), Conversation.id, chat_ids))
    of_conversations = select(StoredScan.id).where(StoredScan.per == "conversation")
    delete_among(session, ScanLabel.row_id, empty, col(ScanLabel.scan_id).in_(of_conversations))
    delete_among(session, Conversation.id, empty)


def lay_out(session: Session, messages: Sequence[StoredMessage]) -> None:
    _lay_out(session, [message.id for message in messages], {message.id: _moment(message) for message in messages})


def put_in_order(session: Session, conversation_id: int, ids: Sequence[int], added: Collection[int]) -> None:
    """`ids` are a file's messages as it has them. Times alone cannot place those that share a minute, or have none."""
    query = select(_MESSAGE.id, _MESSAGE.order_time, _MESSAGE.time, _MESSAGE.utc_offset)
    rows = {row.id: row for row in rows_among(session, query, _MESSAGE.id, ids)}
    places = [(rows[id_].order_time, id_) for id_ in ids]
    if all(a < b or not (a[1] in added or b[1] in added) for a, b in pairwise(places)):
        last: Any = session.exec(
            query.where(_MESSAGE.conversation_id == conversation_id, _MESSAGE.id < min(added))
            .order_by(col(_MESSAGE.order_time).desc())
            .limit(1)
        ).first()
        if not (last and last.utc_offset and last.order_time == last.time):  # Earlier versions went by the wall clock.
            return
    rows = {row.id: row for row in session.exec(in_order(query.where(_MESSAGE.conversation_id == conversation_id)))}
    moments = {id_: _moment(row) for id_, row in rows.items()}
    stored = [id_ for id_ in rows if id_ not in added]
    _lay_out(session, _woven(stored, ids, moments), moments)


def _woven(stored: list[int], ours: Sequence[int], moments: dict[int, datetime | None]) -> list[int]:
    """Each new message goes between the shared ones that the file has it between, and there by its time."""
    places = {id_: place for place, id_ in enumerate(stored)}
    woven: list[int] = []
    waiting: list[int] = []
    done = 0
    for id_ in [*ours, None]:
        if id_ is not None and id_ not in places:
            waiting.append(id_)
            continue
        limit = len(stored) if id_ is None else places[id_]
        for new in waiting:
            while done < limit and (moments[stored[done]] or datetime.min) <= (moments[new] or datetime.max):
                woven.append(stored[done])
                done += 1
            woven.append(new)
        woven += stored[done : limit + 1]
        waiting, done = [], max(done, limit + 1)
    return woven


def _moment(row: Any) -> datetime | None:
    time = with_zone(row.time, row.utc_offset)
    return time and in_utc(time)


def _lay_out(session: Session, ids: Sequence[int], moments: dict[int, datetime | None]) -> None:
    values, latest, before = [], datetime.min, 0
    for id_ in ids:
        time = max(moments[id_] or latest, latest)
        # Ids decide among equal times, and tables compare whole seconds.
        is_tied = id_ < before and time.replace(microsecond=0) == latest.replace(microsecond=0)
        latest, before = min(time, datetime.max - _STEP) + _STEP * is_tied, id_
        values.append({"of": id_, "order_time": latest})
    _update(session, values)


def _update(session: Session, values: list[dict[str, Any]]) -> None:
    if values:
        session.connection().execute(update(_MESSAGE).where(col(_MESSAGE.id) == bindparam("of")), values)


def _merge(session: Session, chat: Chat) -> None:
    """Into the oldest, whose name the user knows. It becomes the chat's only home."""
    first = {entry.twin: place for place, entry in enumerate(chat.entries) if entry.twin}
    parts = sorted(chat.homes, key=lambda home: min((first[e] for e in home.entries if e in first), default=0))
    query = in_order(select(_MESSAGE.id, _MESSAGE.time, _MESSAGE.utc_offset))
    rows = [row for part in parts for row in session.exec(query.where(_MESSAGE.conversation_id == part.id))]
    home, *others = sorted(chat.homes, key=lambda home: home.id)
    rival = aliased(_MESSAGE)
    is_taken = exists().where(col(rival.conversation_id) == home.id, col(rival.fingerprint) == _MESSAGE.fingerprint)
    for other in others:
        moving = col(_MESSAGE.conversation_id) == other.id
        renamed = col(_MESSAGE.fingerprint) + f"-{uuid.uuid4().hex[:8]}"
        session.connection().execute(update(_MESSAGE).where(moving, is_taken).values(fingerprint=renamed))
        read_again(session, session.exec(select(_MESSAGE.id).where(moving)).all())
        session.connection().execute(update(_MESSAGE).where(moving).values(conversation_id=home.id))
        _move_forgotten(session, other.id, home.id)
    drop_if_empty(session, [other.id for other in others])
    _lay_out_by_time(session, rows)
    chat.homes = [home]


def _move_forgotten(session: Session, old: int, new: int) -> None:
    chats = session.exec(select(ForgottenChat).where(col(ForgottenChat.conversation_id).in_([old, new]))).all()
    for chat in chats[1:]:
        session.exec(update(ForgottenSign).where(col(ForgottenSign.chat_id) == chat.id).values(chat_id=chats[0].id))
        session.delete(chat)
    if chats:
        chats[0].conversation_id = new
    session.flush()


def _lay_out_by_time(session: Session, rows: Sequence[Any]) -> None:
    """A message without a time stays behind its neighbour."""
    moments = {row.id: _moment(row) for row in rows}
    keys, latest = {}, datetime.min
    for id_, moment in moments.items():
        keys[id_] = latest = moment or latest
    _lay_out(session, sorted(keys, key=keys.__getitem__), moments)


def _reread(
    session: Session, source_id: int, change: Callable[[datetime], datetime], so_far: dict[int, datetime]
) -> dict[int, datetime]:
    rows = session.exec(select(_MESSAGE.id, _MESSAGE.time, _MESSAGE.utc_offset).where(_MESSAGE.source_id == source_id))
    return {id_: change(time) for id_, *stored in rows if (time := so_far.get(id_) or with_zone(*stored))}


def _in_other_zone(options: ReadOptions, is_given: bool, time: datetime) -> datetime:
    """A zone that the file gave is converted, and one that the user gave is replaced."""
    return in_zone(time if is_given else time.replace(tzinfo=None), options) or time


def _is_same_moment(our: Entry, their: Entry) -> bool:
    return bool(
        our.time
        and their.time
        and their.time.tzinfo
        and our.time.timetz() == their.time.astimezone(our.time.tzinfo).timetz()
    )


def _knows_better(our: Entry, their: Entry, plan: Plan) -> bool:
    """Whether the file's time is to replace the stored one."""
    if not our.time or our.is_outdated:
        return False
    if not their.time or their.origin in plan.reordered or their.origin in plan.rezoned:
        return not their.time or bool(our.time.tzinfo) or not their.time.tzinfo
    if our.is_on_another_day(their) or "time_zone" in their.origin.corrections:
        return False
    # UTC is what a file gives that does not know the writer's zone.
    return bool(our.time.tzinfo) and (
        not their.time.tzinfo or (not their.time.utcoffset() and bool(our.time.utcoffset()))
    )


def _set_times(session: Session, times: dict[int, datetime]) -> int:
    values, chats, other_days = [], set(), []
    query = select(_MESSAGE.id, _MESSAGE.conversation_id, _MESSAGE.time, _MESSAGE.utc_offset)
    for id_, chat, *stored in rows_among(session, query, _MESSAGE.id, times):
        time, offset = clock_and_offset(times[id_])
        if [time, offset] != stored:
            values.append({"of": id_, "time": time, "utc_offset": offset})
            chats.add(chat)
            other_days += [id_] if not stored[0] or stored[0].date() != times[id_].date() else []
    _update(session, values)
    delete_among(session, EventTime.message_id, other_days)  # A model's too, which counted from the wrong day.
    for chat in chats:
        rows = session.exec(in_order(query.where(_MESSAGE.conversation_id == chat))).all()
        _lay_out_by_time(session, rows)
        read_again(session, [row.id for row in rows])
    delete_among(session, StoredEpisode.conversation_id, chats)
    return len(values)


def clock_and_offset(time: datetime | None) -> tuple[datetime | None, int | None]:
    if time is None or (offset := time.utcoffset()) is None:
        return time, None
    return time.replace(tzinfo=None), int(offset.total_seconds())


def _redate_reports(session: Session, source_ids: Collection[int]) -> None:
    for source in rows_among(session, select(StoredSource), StoredSource.id, source_ids):
        query = select(_MESSAGE.time, _MESSAGE.utc_offset).where(_MESSAGE.source_id == source.id)
        rows = session.exec(query.where(col(_MESSAGE.time).is_not(None)).order_by(col(_MESSAGE.time))).all()
        if rows and source.contents:
            span = {"first_time": with_zone(*rows[0]), "last_time": with_zone(*rows[-1])}
            source.contents = Contents.model_validate(source.contents | span).model_dump(mode="json")
