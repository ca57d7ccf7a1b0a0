"""Stores the messages of one file, as its plan says: the new ones, the edits, and that it holds the others too."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import exists, func, insert, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.ingest import queue
from memory_core.ingest.contents import Tally
from memory_core.ingest.fields import add_fields, update_fields
from memory_core.ingest.identity import Chat, Entry, keep_out_strays, let_in
from memory_core.ingest.mending import clock_and_offset, divide, drop_if_empty, mend, put_in_order, supersede
from memory_core.ingest.names import ConversationNames
from memory_core.ingest.planning import Plan, signature_of
from memory_core.ingest.speakers import Names, settle_names
from memory_core.ingest.underiving import drop_derived
from memory_core.ingest.wordings import Wordings
from memory_core.language.wording import counted
from memory_core.pictures import open_picture
from memory_core.readers import ImageRef, KnownBy, RawMessage, Remark
from memory_core.store.archive import IMAGES, PASSAGES, Archive
from memory_core.store.batches import rows_among
from memory_core.store.marks import in_utc
from memory_core.store.models import Attachment, Conversation, Holding, Image, StoredMessage, StoredSource
from memory_core.store.vectors import IndexUnavailable

BATCH = 2000
# Images are decoded as they arrive, so a batch with many of them is closed early to keep progress moving.
BATCH_IMAGES = 20
BATCH_CHARACTERS = 4 * 10**6
BATCH_FIELDS = 50_000
_AS_STORED: dict[str, Any] = {"wording": None, "mark": None, "edited": None, "turn": None}


class _Pending(NamedTuple):
    raw: RawMessage
    entry: Entry
    fingerprint: str
    images: list[Image | None]


class _NamesInUse:
    """The names of the archive's conversations. Most can be looked up in advance, a batch at a time."""

    _session: Session

    def __init__(self) -> None:
        self._foreseen: dict[object, bool] = {}

    def foresee(self, session: Session, names: Collection[str]) -> None:
        self._session = session
        taken = self._among(names)
        self._foreseen = {name: name in taken for name in names}

    def __contains__(self, name: object) -> bool:
        return self._foreseen[name] if name in self._foreseen else bool(self._among([name]))

    def _among(self, names: Collection[object]) -> set[str]:
        return set(self._session.exec(select(Conversation.name).where(col(Conversation.name).in_(names))))


class MessageWriter:
    def __init__(self, archive: Archive, source: StoredSource, plan: Plan) -> None:
        self._archive = archive
        self._source = source
        self._plan = plan
        self._reading = plan.reading
        self._in_use = _NamesInUse()
        self._names = ConversationNames(self._in_use)
        self._tally = Tally(plan.reading.account)
        self._batch: list[_Pending] = []
        self._batch_images = self._batch_characters = self._batch_fields = 0
        self._conversations: dict[str, int] = {}
        self._latest: dict[int, datetime] = {}
        self._occurrences: Counter[str] = Counter()
        self._sequences: dict[int, list[int]] = {}
        """This file's messages, in each conversation that the archive had."""
        self._renamed: dict[int, Names] = {}
        self._untitled: set[str] = set()
        """The keys of chats that are named after a forgotten message."""
        self._missing: list[str] = []
        self._notes: list[Remark] = []
        self._is_resumed = source.id is not None
        self._is_begun = False
        self._read = self._left_out = self._seen = self._retimed = self._edited = self._updated = 0

    def add(self, raw: RawMessage) -> bool:
        """Every message of every import passes here. Returns whether it closed a batch."""
        entry = self._plan.outline.entry_for(raw, self._read)
        self._read += 1
        self._occurrences[entry.digest] += 1
        if entry.is_left_out:
            self._left_out += 1
            if " ".join(raw.text.split()).startswith(raw.conversation_title.rstrip(".…")):
                self._untitled.add(raw.conversation_key)
            return False
        if raw.conversation_key in self._untitled:
            raw = replace(raw, conversation_title="Untitled")
        fingerprint = f"{entry.digest}.{self._occurrences[entry.digest]}"
        self._tally.add(raw)
        self._batch.append(_Pending(raw, entry, fingerprint, [self._store_image(ref) for ref in raw.images]))
        self._batch_images += len(raw.images)
        self._batch_characters += len(raw.text) + sum(map(len, raw.fields.values()))
        self._batch_fields += len(raw.fields)
        if full := (
            len(self._batch) >= BATCH
            or self._batch_images >= BATCH_IMAGES
            or self._batch_characters > BATCH_CHARACTERS
            or self._batch_fields > BATCH_FIELDS
        ):
            self._flush()
        return full

    def finish(self, error: str | None) -> None:
        self._flush(last=True, error=error)

    def _store_image(self, image: ImageRef) -> Image | None:
        if image.load is None:
            self._missing.append(image.name)
            return None
        try:
            data = image.load()
            width, height = open_picture(data).size
        except ThreadbackError as error:
            self._notes.append(Remark(image.name, str(error)))
            return None
        return Image(hash=self._archive.put_image(data), width=width, height=height)

    def _flush(self, *, last: bool = False, error: str | None = None) -> None:
        batch, self._batch = self._batch, []
        self._batch_images = self._batch_characters = self._batch_fields = 0
        self._describe_source()
        with self._archive.session() as session, session.begin():
            session.add(self._source)
            session.flush()
            if not self._is_begun:
                self._begin(session)
            ids, added = self._insert(session, batch)
            self._store_fields(session, ids, batch, added)
            for id_, (raw, entry, _, images) in zip(ids, batch, strict=True):
                if entry.is_outdated:  # They wait for their branch to come back.
                    for image in filter(None, images):
                        _keep(session, image)
                elif images:
                    _attach(session, id_, raw, images)
            # A resumed file meets its own earlier messages again, and those still count as added.
            self._seen += len(batch)
            self._source.added += len(added)
            self._source.duplicates = max(self._seen - self._source.added, 0)
            self._source.forgotten = self._left_out
            if last:
                self._end(session, error)
            else:
                self._source.is_partial = True

    def _describe_source(self) -> None:
        source, account, certainty = self._source, self._reading.account, self._plan.certainty
        if self._reading.format:  # A resumed file that is gone stays what it was.
            self._plan.outline.origin.headings = account.columns
            source.format, source.headings = self._reading.format, dict(account.columns) or None
            source.signature, source.corrections = (
                signature_of(self._reading),
                self._plan.outline.origin.corrections or None,
            )
            source.date_order, source.certainty = (
                account.date_order,
                account.certainty if certainty is None else certainty,
            )

    def _begin(self, session: Session) -> None:
        self._is_begun = True
        self._retimed = mend(session, self._plan)
        outline = self._plan.outline
        if outline.divides:
            self._divide(session)
        if outline.superseded:
            self._supersede(session)
        if self._reading.options.include_forgotten:
            let_in(session, list(outline.forgotten.values()))
        else:
            keep_out_strays(session, outline)
        for chat in outline.chats.values():
            for home in chat.homes:
                self._conversations[chat.key], self._sequences[home.id] = home.id, []
                self._renamed[home.id], passages = settle_names(session, chat)
                self._drop_vectors(passages)
                if chat.known_by is KnownBy.ID and home.key != chat.key:
                    found = update(Conversation).where(col(Conversation.id) == home.id)
                    session.connection().execute(found.values(key=chat.key, given_key=None))
                if not chat.is_timed:  # Then its new messages follow the stored ones.
                    latest = select(func.max(StoredMessage.order_time)).where(StoredMessage.conversation_id == home.id)
                    self._latest[home.id] = session.exec(latest).one() or datetime.min

    def _supersede(self, session: Session) -> None:
        ids = self._plan.outline.superseded
        self._drop_vectors(drop_derived(session, ids))
        self._drop_vectors(list(rows_among(session, select(Attachment.id), Attachment.message_id, ids)), IMAGES)
        supersede(session, self._plan.outline)

    def _divide(self, session: Session) -> None:
        outline = self._plan.outline
        chats = [chat for chat in outline.chats.values() if any(entry in outline.strays for entry in chat.entries)]
        homeless = [chat for chat in chats if not chat.homes]
        for start in range(0, len(homeless), BATCH):
            self._meet_conversations(session, homeless[start : start + BATCH])
        for chat in homeless:
            twins = [entry.twin for entry in chat.entries if entry.twin]
            chat.homes = [replace(chat, entries=twins, id=self._conversations[chat.key], homes=[])]
        divide(session, outline)
        moved = counted(len(outline.strays), "message")
        reason = f"The archive had {moved} in other conversations, and now has them as this file does."
        self._notes.append(Remark("the conversations", reason))
        outline.strays.clear()

    def _insert(self, session: Session, batch: list[_Pending]) -> tuple[list[int], set[int]]:
        """The ids of all the batch's messages, and of those that are new."""
        unmet = (pending.raw for pending in batch if pending.raw.conversation_key not in self._conversations)
        self._meet_conversations(session, (Chat(m.conversation_key, m.conversation_title, m.known_by) for m in unmet))
        rows = {entry: self._row(raw, entry, fingerprint) for raw, entry, fingerprint, _ in batch}
        if new := {row["fingerprint"]: (entry, row) for entry, row in rows.items() if not entry.twin}:
            # Chats that open alike would otherwise have equal ones, and tables tell messages apart by them.
            for taken in set(
                session.exec(select(StoredMessage.fingerprint).where(col(StoredMessage.fingerprint).in_(new)))
            ):
                entry, row = new.pop(taken)
                row["fingerprint"] += f"-{uuid.uuid4().hex[:8]}"
                new[row["fingerprint"]] = entry, row
            session.connection().execute(insert(StoredMessage), [row for entry, row in rows.items() if not entry.twin])
            stored = select(StoredMessage.fingerprint, StoredMessage.id).where(col(StoredMessage.fingerprint).in_(new))
            for fingerprint, id_ in session.exec(stored):
                new[fingerprint][0].id = id_
        added = {entry.id for entry, _ in new.values()}
        queue.enqueue(session, queue.TEXT_STAGES, added)
        ids = [entry.twin.id if entry.twin else entry.id for entry in rows]
        for id_, (entry, row) in zip(ids, rows.items(), strict=True):
            if row["conversation_id"] in self._sequences and entry not in self._plan.outline.strays:
                self._sequences[row["conversation_id"]].append(id_)
        self._hold(session, ids, batch, rows)
        return ids, added

    def _hold(self, session: Session, ids: list[int], batch: list[_Pending], rows: dict[Entry, dict[str, Any]]) -> None:
        """Records that this file has these messages, and in which words."""
        wordings, holdings, source_id = Wordings(session), {}, self._source.id
        held = select(Holding.message_id).where(Holding.source_id == self._source.id)
        earlier = set(rows_among(session, held, Holding.message_id, ids if self._is_resumed else ()))
        for id_, (raw, entry, _, images) in zip(ids, batch, strict=True):
            if id_ in earlier:
                continue
            row, twin = rows[entry], entry.twin
            holding: dict[str, Any] = _AS_STORED | {
                "message_id": id_,
                "source_id": source_id,
                "line": raw.line,
                "speaker": raw.speaker,
                "columns": list(raw.fields) if twin and raw.fields else None,
                "images": [image.hash for image in images if image] or None,
            }
            if twin and (entry.is_reworded or (entry.external_id != twin.external_id and entry.origin.has_branches)):
                named = [(ref.name, image and image.hash) for ref, image in zip(raw.images, images, strict=True)]
                holding |= wordings.meet(entry, row | {"images": named})
            elif twin and entry.edited and entry.edited > (twin.edited or datetime.min):
                session.get_one(StoredMessage, id_).edited = entry.edited
            holdings[entry] = holding
        if holdings:
            session.connection().execute(insert(Holding), list(holdings.values()))
        for entry in (entry for entry in holdings if entry.absorbs):
            wordings.absorb(entry, holdings[entry]["message_id"])
        self._edited += len(wordings.changed)
        self._drop_vectors(wordings.finish())
        self._drop_vectors(wordings.detached, IMAGES)

    def _drop_vectors(self, ids: list[int], collection: str = PASSAGES) -> None:
        """Before the commit, since a kill in between is made good by the job's next run."""
        if ids:
            with suppress(IndexUnavailable):  # Then `doctor` finds them.
                self._archive.collection(collection).delete(ids)

    def _store_fields(self, session: Session, ids: list[int], batch: list[_Pending], added: set[int]) -> None:
        cells = {id_: pending.raw.fields for id_, pending in zip(ids, batch, strict=True) if pending.raw.fields}
        places = self._reading.account.places
        add_fields(session, {id_: own for id_, own in cells.items() if id_ in added}, places)
        known = {id_: own for id_, own in cells.items() if id_ not in added}
        self._updated += update_fields(session, known, places, self._source.id)

    def _row(self, raw: RawMessage, entry: Entry, fingerprint: str) -> dict[str, Any]:
        conversation_id = self._conversations[raw.conversation_key]
        time, offset = clock_and_offset(raw.time)
        latest = self._latest[conversation_id] = max(
            self._latest.get(conversation_id, datetime.min), in_utc(raw.time or datetime.min)
        )
        return {
            "fingerprint": fingerprint,
            "mark": entry.marks[0],
            "source_id": self._source.id,
            "conversation_id": conversation_id,
            "external_id": raw.source_id,
            "reply_to": raw.reply_to,
            "line": raw.line,
            "speaker": self._renamed.get(conversation_id, {}).get(raw.speaker, raw.speaker),
            "time": time,
            "utc_offset": offset,
            "order_time": latest,
            "text": raw.text,
            "edited": entry.edited,
            "read_by_model": False,
        }

    def _meet_conversations(self, session: Session, chats: Iterable[Chat]) -> None:
        """Stores those that have no home, and that this file has not named before."""
        firsts: dict[str, Chat] = {}
        for chat in chats:
            firsts.setdefault(chat.key, chat)
        if not firsts:
            return
        stored = select(Conversation.key, Conversation.id)
        taken = dict(session.exec(stored.where(col(Conversation.key).in_(firsts))).all())
        self._in_use.foresee(session, {chat.title for chat in firsts.values()})
        division = self._plan.outline.origin.division
        rows: dict[str, dict[str, Any]] = {
            key: {
                "key": f"{key}/{uuid.uuid4().hex}" if key in taken else key,
                "name": self._names.next_for(chat.title),
                "given_key": None if chat.known_by is KnownBy.ID else key,
                "division": division,
            }
            for key, chat in firsts.items()
        }
        session.connection().execute(insert(Conversation), list(rows.values()))
        ids = dict(session.exec(stored.where(col(Conversation.key).in_([row["key"] for row in rows.values()]))).all())
        self._conversations.update((key, ids[row["key"] or key]) for key, row in rows.items())

    def _end(self, session: Session, error: str | None) -> None:
        source = self._source
        own = select(StoredMessage.conversation_id, StoredMessage.id).where(StoredMessage.source_id == source.id)
        added = defaultdict(set)
        for conversation_id, id_ in session.exec(own).all() if self._sequences else ():
            added[conversation_id].add(id_)
        for conversation_id in self._sequences.keys() & added.keys():
            put_in_order(
                session, conversation_id, list(dict.fromkeys(self._sequences[conversation_id])), added[conversation_id]
            )
        if self._plan.outline.strays:  # A conversation may have had no others.
            drop_if_empty(session, list(self._conversations.values()))
        # A damaged file was read as far as it can be. One that is gone, or now fails earlier, was not.
        source.is_partial = (
            source.is_partial and bool(error) and (not self._reading.format or self._seen < source.added)
        )
        if not error:
            _make_up_for_partial_files(session, source)
        self._write_report(error)

    def _write_report(self, error: str | None) -> None:
        account, source = self._reading.account, self._source
        for count, where, reason in (
            (self._updated, "the columns", "Values were added or changed for {} that the archive had."),
            (self._retimed, "the times", "The archive had other times for {}, and now has them as this file does."),
            (
                self._edited,
                "the edits",
                "The wording of {} was brought up to date. Open a message to see the earlier one.",
            ),
        ):
            if count:
                self._notes.insert(0, Remark(where, reason.format(counted(count, "message"))))
        source.contents = self._tally.contents().model_dump(mode="json")
        source.skipped = [asdict(remark) for remark in account.skipped]
        source.notes = [asdict(remark) for remark in [*self._notes, *account.notes]]
        source.unread = [asdict(remark) for remark in account.unread]
        source.missing_images, source.guesses, source.error = self._missing, account.guesses, error


def _make_up_for_partial_files(session: Session, source: StoredSource) -> None:
    """Those of which this one holds every message. One that gave none goes by its name."""
    ours = aliased(Holding)
    is_ours = exists().where(col(ours.message_id) == Holding.message_id, col(ours.source_id) == source.id)
    for partial in session.exec(select(StoredSource).where(StoredSource.is_partial, StoredSource.id != source.id)):
        held = select(Holding.id).where(Holding.source_id == partial.id).limit(1)
        if session.exec(held).first() is None:
            partial.is_partial = partial.file != source.file
        else:
            partial.is_partial = session.exec(held.where(~is_ours)).first() is not None


def _keep(session: Session, image: Image) -> None:
    if not session.get(Image, image.hash):
        session.add(image)
        session.flush()


def _attach(session: Session, message_id: int, raw: RawMessage, images: list[Image | None]) -> None:
    """Also fills in the images of a known message that an earlier export did not hold, or did not even name."""
    query = select(Attachment).where(Attachment.message_id == message_id).order_by(col(Attachment.id))
    attachments = list(session.exec(query))
    places = iter(attachments)
    for ref, image in sorted(zip(raw.images, images, strict=True), key=lambda pair: not pair[0].identifies):
        if ref.identifies:
            attachment = next(places, None)
        elif image:  # Which PDFs a message has depends on the export, so their order tells nothing.
            alike = (one for one in attachments if one.image_hash == image.hash or one.name == ref.name)
            attachment = next((one for one in alike if one.image_hash in (None, image.hash)), None)
        else:
            continue
        attachment = attachment or Attachment(message_id=message_id, name=ref.name)
        if image and not attachment.image_hash:
            _keep(session, image)
            attachment.name, attachment.image_hash = ref.name, image.hash
            queue.enqueue(session, [queue.OCR], [message_id])
        session.add(attachment)
