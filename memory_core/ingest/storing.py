"""Stores the messages of one file, as its plan says: the new ones, the edits, and that it holds the others too."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from sqlalchemy import exists, func, true, update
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
from memory_core.store.batches import among, insert_rows, rows_among, rows_for
from memory_core.store.marks import in_utc
from memory_core.store.models import Attachment, Conversation, Holding, Image, StoredMessage, StoredSource
from memory_core.store.vectors import IndexUnavailable

BATCH = 10_000
# Images are decoded as they arrive, so a batch with many of them is closed early to keep progress moving.
BATCH_IMAGES = 20
BATCH_CHARACTERS = 4 * 10**6
BATCH_FIELDS = 50_000
_AS_STORED: dict[str, Any] = {"wording": None, "mark": None, "edited": None, "turn": None}
_OF_A_HOLDING = ("message_id", "source_id", "line", "speaker", "columns", "images", *_AS_STORED)
# Built once, since an import may have thousands of small files.
_NAMES, _KEYS, _FINGERPRINTS = (
    among(select(column), column) for column in (Conversation.name, Conversation.key, StoredMessage.fingerprint)
)
_PARTIAL = select(StoredSource.id).where(StoredSource.is_partial == true())


_Pending = tuple[RawMessage, Entry, str, list[Image | None]]
"""With its fingerprint and its images."""


class _NamesInUse:
    """The names of the archive's conversations. Most can be looked up in advance, a batch at a time."""

    def __init__(self, session: Session, likely: Collection[str]) -> None:
        self._session, self._likely, self._taken = session, likely, _taken(session, _NAMES, likely)

    def __contains__(self, name: object) -> bool:
        return name in (self._taken if name in self._likely else _taken(self._session, _NAMES, [name]))


class MessageWriter:
    def __init__(self, archive: Archive, source: StoredSource, plan: Plan, names: ConversationNames) -> None:
        """`names` serves all the files of a job, so that none has to count its way past the others' "New chat"s."""
        self._archive = archive
        self._source = source
        self._plan = plan
        self._reading = plan.reading
        self._names = names
        self._tally = Tally(plan.reading.account)
        self._batch: list[_Pending] = []
        self._batch_images = self._batch_characters = self._batch_fields = 0
        self._conversations: dict[str, int] = {}
        self._latest: dict[int, datetime] = {}
        self._occurrences: dict[str, int] = {}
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
        occurrence = self._occurrences[entry.digest] = self._occurrences.get(entry.digest, 0) + 1
        if entry.is_left_out:
            self._left_out += 1
            if " ".join(raw.text.split()).startswith(raw.conversation_title.rstrip(".…")):
                self._untitled.add(raw.conversation_key)
            return False
        if raw.conversation_key in self._untitled:
            raw = replace(raw, conversation_title="Untitled")
        self._tally.add(raw)
        images = [self._store_image(ref) for ref in raw.images] if raw.images else []
        self._batch.append((raw, entry, f"{entry.digest}.{occurrence}", images))
        self._batch_images += len(raw.images)
        self._batch_characters += len(raw.text)
        if raw.fields:
            self._batch_characters += sum(map(len, raw.fields.values()))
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
        outline = self._plan.outline
        self._retimed = mend(session, self._plan)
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
        self._meet_conversations(session, {chat.key: chat for chat in homeless})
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
        unmet: dict[str, Chat] = {}
        for raw, _, _, _ in batch:
            if (key := raw.conversation_key) not in self._conversations and key not in unmet:
                unmet[key] = Chat(key, raw.conversation_title, raw.known_by)
        self._meet_conversations(session, unmet)
        rows = {entry: self._row(raw, entry, fingerprint) for raw, entry, fingerprint, _ in batch}
        new = {entry: row for entry, row in rows.items() if not entry.twin}
        if new and not self._plan.is_first:
            # Chats that open alike would otherwise have equal ones, and tables tell messages apart by them.
            taken = _taken(session, _FINGERPRINTS, [row["fingerprint"] for row in new.values()])
            for row in (row for row in new.values() if row["fingerprint"] in taken):
                row["fingerprint"] += f"-{uuid.uuid4().hex[:8]}"
        names = list(next(iter(new.values()), ()))
        added = insert_rows(session, StoredMessage, names, [tuple(row.values()) for row in new.values()])
        for entry, id_ in zip(new, added, strict=True):
            entry.id = id_
        queue.enqueue_new(session, added)
        ids = [entry.twin.id if entry.twin else entry.id for entry in rows]
        for id_, (entry, row) in zip(ids, rows.items(), strict=True):
            if row["conversation_id"] in self._sequences and entry not in self._plan.outline.strays:
                self._sequences[row["conversation_id"]].append(id_)
        self._hold(session, ids, batch, rows)
        return ids, set(added)

    def _hold(self, session: Session, ids: list[int], batch: list[_Pending], rows: dict[Entry, dict[str, Any]]) -> None:
        """Records that this file has these messages, and in which words."""
        wordings, holdings, source_id = Wordings(session), [], self._source.id
        earlier: set[int] = set()
        if self._is_resumed:
            held = select(Holding.message_id).where(Holding.source_id == source_id)
            earlier.update(rows_among(session, held, Holding.message_id, ids))
        absorbing = []
        for id_, (raw, entry, _, images) in zip(ids, batch, strict=True):
            if id_ in earlier:
                continue
            twin, kept = entry.twin, _AS_STORED
            if twin and (entry.is_reworded or (entry.external_id != twin.external_id and entry.origin.has_branches)):
                named = [(ref.name, image and image.hash) for ref, image in zip(raw.images, images, strict=True)]
                kept = kept | wordings.meet(entry, rows[entry] | {"images": named})
            elif twin and entry.edited and entry.edited > (twin.edited or datetime.min):
                session.get_one(StoredMessage, id_).edited = entry.edited
            columns = list(raw.fields) if twin and raw.fields else None
            hashes = [image.hash for image in images if image] if images else None
            holdings.append((id_, source_id, raw.line, raw.speaker, columns, hashes or None, *kept.values()))
            if entry.absorbs:
                absorbing.append((entry, id_))
        insert_rows(session, Holding, _OF_A_HOLDING, holdings)
        for entry, id_ in absorbing:
            wordings.absorb(entry, id_)
        self._edited += len(wordings.changed)
        self._drop_vectors(wordings.finish())
        self._drop_vectors(wordings.detached, IMAGES)

    def _drop_vectors(self, ids: list[int], collection: str = PASSAGES) -> None:
        """Before the commit, since a kill in between is made good by the job's next run."""
        if ids:
            with suppress(IndexUnavailable):  # Then `doctor` finds them.
                self._archive.collection(collection).delete(ids)

    def _store_fields(self, session: Session, ids: list[int], batch: list[_Pending], added: set[int]) -> None:
        cells = {id_: raw.fields for id_, (raw, _, _, _) in zip(ids, batch, strict=True) if raw.fields}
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

    def _meet_conversations(self, session: Session, firsts: dict[str, Chat]) -> None:
        """Stores those that have no home, and that this file has not named before."""
        if not firsts:
            return
        taken = _taken(session, _KEYS, firsts)
        in_use = _NamesInUse(session, {chat.title for chat in firsts.values()})
        division = self._plan.outline.origin.division
        rows = [
            (
                f"{key}/{uuid.uuid4().hex}" if key in taken else key,
                self._names.next_for(chat.title, in_use),
                None if chat.known_by is KnownBy.ID else key,
                division,
            )
            for key, chat in firsts.items()
        ]
        ids = insert_rows(session, Conversation, ("key", "name", "given_key", "division"), rows)
        self._conversations.update(zip(firsts, ids, strict=True))

    def _end(self, session: Session, error: str | None) -> None:
        source = self._source
        added = defaultdict(set)
        if self._sequences:
            own = select(StoredMessage.conversation_id, StoredMessage.id).where(StoredMessage.source_id == source.id)
            for conversation_id, id_ in session.exec(own).all():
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


def _taken(session: Session, query: Any, values: Iterable[object]) -> set[str]:
    return {value for (value,) in rows_for(session, query, values)}


def _make_up_for_partial_files(session: Session, source: StoredSource) -> None:
    """Those of which this one holds every message. One that gave none goes by its name."""
    for id_ in set(session.connection().scalars(_PARTIAL)) - {source.id}:
        partial, ours = session.get_one(StoredSource, id_), aliased(Holding)
        is_ours = exists().where(col(ours.message_id) == Holding.message_id, col(ours.source_id) == source.id)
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
