"""Stores the messages of one file, leaving out those that the archive already has."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict
from datetime import datetime
from itertools import count

from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.ingest import queue
from memory_core.pictures import open_picture
from memory_core.readers import ImageRef, RawMessage, Reading, Remark
from memory_core.store.archive import Archive
from memory_core.store.models import Attachment, Conversation, Image, Message, Source

BATCH = 500
# Images are decoded as they arrive, so a batch with many of them is closed early to keep progress moving.
BATCH_IMAGES = 20

_Pending = tuple[RawMessage, str, list[Image | None]]


class MessageWriter:
    def __init__(self, archive: Archive, source: Source) -> None:
        self._archive = archive
        self._source = source
        self._batch: list[_Pending] = []
        self._batch_images = 0
        self._occurrences: Counter[bytes] = Counter()
        self._conversations: dict[str, int] = {}
        self._latest: dict[str, datetime] = {}
        self._missing: list[str] = []
        self._damaged: list[Remark] = []
        self._seen = 0

    def add(self, raw: RawMessage) -> bool:
        """Returns whether this message closed a batch."""
        self._batch.append((raw, self._fingerprint(raw), [self._store_image(image) for image in raw.images]))
        self._batch_images += len(raw.images)
        full = len(self._batch) >= BATCH or self._batch_images >= BATCH_IMAGES
        if full:
            self._flush()
        return full

    def finish(self, reading: Reading, error: str | None) -> None:
        self._source.skipped = [asdict(remark) for remark in reading.account.skipped]
        self._source.notes = [asdict(remark) for remark in [*reading.account.notes, *self._damaged]]
        self._source.missing_images = self._missing
        self._source.guesses = reading.account.guesses
        self._source.error = error
        self._flush()

    def _fingerprint(self, raw: RawMessage) -> str:
        """Equal for the same message in another export. Two identical messages in one file stay two."""
        content = _digest(raw.conversation_key, raw.identity)
        self._occurrences[content] += 1
        return f"{content.hex()}.{self._occurrences[content]}"

    def _store_image(self, image: ImageRef) -> Image | None:
        if image.load is None:
            self._missing.append(image.name)
            return None
        try:
            data = image.load()
            width, height = open_picture(data).size
        except ThreadbackError as error:
            self._damaged.append(Remark(image.name, str(error)))
            return None
        return Image(hash=self._archive.put_image(data), width=width, height=height)

    def _flush(self) -> None:
        batch, self._batch, self._batch_images = self._batch, [], 0
        with self._archive.session() as session, session.begin():
            session.add(self._source)
            session.flush()
            fingerprints = [fingerprint for _, fingerprint, _ in batch]
            query = select(Message).where(col(Message.fingerprint).in_(fingerprints))
            rows = {row.fingerprint: row for row in session.exec(query)}
            new = []
            for raw, fingerprint, _ in batch:
                order_time = self._order_time(raw)
                if fingerprint not in rows:
                    rows[fingerprint] = self._row(session, raw, fingerprint, order_time)
                    new.append(rows[fingerprint])
            session.add_all(new)
            session.flush()
            queue.enqueue(session, queue.TEXT_STAGES, [row.id for row in new])
            for raw, fingerprint, images in batch:
                if images:
                    _attach(session, rows[fingerprint].id, raw, images)
            # A resumed file meets its own earlier messages again, and those still count as added.
            self._seen += len(batch)
            self._source.added += len(new)
            self._source.duplicates = max(self._seen - self._source.added, 0)

    def _order_time(self, raw: RawMessage) -> datetime:
        latest = self._latest.get(raw.conversation_key, datetime.min)
        if raw.time:
            latest = self._latest[raw.conversation_key] = max(latest, raw.time.replace(tzinfo=None))
        return latest

    def _row(self, session: Session, raw: RawMessage, fingerprint: str, order_time: datetime) -> Message:
        if raw.conversation_key not in self._conversations:
            self._conversations[raw.conversation_key] = _conversation(session, raw).id
        offset = raw.time.utcoffset() if raw.time else None
        return Message(
            fingerprint=fingerprint,
            source_id=self._source.id,
            conversation_id=self._conversations[raw.conversation_key],
            external_id=raw.source_id,
            reply_to=raw.reply_to,
            line=raw.line,
            speaker=raw.speaker,
            time=raw.time.replace(tzinfo=None) if raw.time else None,
            utc_offset=None if offset is None else int(offset.total_seconds()),
            order_time=order_time,
            text=raw.text,
        )


def _conversation(session: Session, raw: RawMessage) -> Conversation:
    if known := session.exec(select(Conversation).where(Conversation.key == raw.conversation_key)).first():
        return known
    title = raw.conversation_title
    taken = set(
        session.exec(select(Conversation.name).where(col(Conversation.name).startswith(title, autoescape=True)))
    )
    conversation = Conversation(key=raw.conversation_key, name=distinct_name(title, taken))
    session.add(conversation)
    session.flush()
    return conversation


def distinct_name(title: str, taken: set[str]) -> str:
    """Half of anyone's AI chats are called "New chat"."""
    names = (title if n == 1 else f"{title} ({n})" for n in count(1))
    return next(name for name in names if name not in taken)


def _attach(session: Session, message_id: int, raw: RawMessage, images: list[Image | None]) -> None:
    """Also fills in the images of a known message that an earlier export named but did not hold."""
    query = select(Attachment).where(Attachment.message_id == message_id).order_by(col(Attachment.id))
    attachments = session.exec(query).all() or [Attachment(message_id=message_id, name=ref.name) for ref in raw.images]
    for attachment, image in zip(attachments, images, strict=True):
        if image and not attachment.image_hash:
            if not session.get(Image, image.hash):
                session.add(image)
                session.flush()
            attachment.image_hash = image.hash
            queue.enqueue(session, [queue.OCR], [message_id])
        session.add(attachment)


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest()
