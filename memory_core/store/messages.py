"""Reads messages as people and programs see them, with their conversation, file and images."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta, timezone
from operator import itemgetter
from typing import Any, Protocol

from pydantic import BaseModel, Field, computed_field
from sqlalchemy import exists, func, null, tuple_
from sqlmodel import Session, col, select

from memory_core.store import models
from memory_core.store.batches import one_of, rows_among
from memory_core.store.distinct import distinct_in
from memory_core.store.fields import fields_of
from memory_core.store.memo import kept_until_changed
from memory_core.store.models import Attachment, Conversation, Holding, Image, ImportJob, StoredSource
from memory_core.store.scope import Scope
from memory_core.store.threads import linked_to

SPEAKER_SAMPLE = 20_000
ASSISTANT_APPS = {"chatgpt": "ChatGPT", "claude": "Claude", "gemini": "Gemini", "deepseek": "DeepSeek"}


class TextSpan(Protocol):
    """Part of a message's own text or, when `image_hash` is set, of the text read from that image."""

    @property
    def image_hash(self) -> str | None: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class AttachedImage(BaseModel):
    name: str
    hash: str | None
    """None when the export did not hold the image."""
    text: str | None
    """What OCR read, or None until it has run."""
    page_starts: list[int] = Field(default_factory=list)
    """For a PDF, where each page begins in `text`."""

    def page_at(self, offset: int) -> int:
        """Counted from 0."""
        return max(bisect_right(self.page_starts, offset) - 1, 0)

    def span_of(self, page: int) -> tuple[int, int]:
        bounds = [*(self.page_starts or [0]), len(self.text or "")]
        return bounds[page], bounds[page + 1]


class Message(BaseModel):
    id: int
    source_id: str | None
    reply_to: str | None = None
    """The `source_id` of the message that it answers, or whose thread it is in."""
    file: str
    format: str | None = None
    """Of its file, such as "whatsapp"."""
    line: int | None
    conversation: str
    speaker: str | None
    time: datetime | None
    text: str
    attachments: list[AttachedImage]
    fields: dict[str, str] = Field(default_factory=dict)
    """The cells of its file's other columns, by heading and in the file's order."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def images(self) -> list[str]:
        return [image.name for image in self.attachments]

    @property
    def app(self) -> str | None:
        """The AI that wrote it."""
        return ASSISTANT_APPS.get((self.format or "").partition("-")[0]) if self.speaker == "assistant" else None

    @property
    def author(self) -> str | None:
        """Every AI's export calls it the assistant, so its app is named too."""
        return f"{self.speaker} ({self.app})" if self.app else self.speaker

    @property
    def moment(self) -> float:
        """Orders messages across zones. One with no time comes first."""
        if self.time is None:
            return 0
        return moment_of(self.time.replace(tzinfo=None), int((self.time.utcoffset() or timedelta()).total_seconds()))

    def text_at(self, span: TextSpan) -> str:
        return self.texts().get(span.image_hash, "")[span.start : span.end]

    def searchable(self, passage: models.Passage) -> str:
        return passage.statement or self.text_at(passage)

    def spoken(self, text: str) -> str:
        """Some of the message's text as the local models read it: "I" means nothing without its speaker."""
        return f"{self.speaker}: {text}" if self.speaker else text

    def texts(self) -> dict[str | None, str]:
        """Everything readable in the message, by image hash, with its own text under None."""
        texts = {None: self.text} | {image.hash: image.text for image in self.attachments if image.hash}
        return {image_hash: text for image_hash, text in texts.items() if text}


def load_messages(session: Session, ids: Collection[int]) -> dict[int, Message]:
    """The messages that still exist, in the order asked for."""
    images: dict[int, list[AttachedImage]] = {}
    attached = select(Attachment, Image.text, Image.pages).outerjoin(Image).where(col(Attachment.message_id).in_(ids))
    for attachment, text, pages in session.exec(attached.order_by(col(Attachment.id))):
        starts = [page["start"] for page in pages or ()]
        image = AttachedImage(name=attachment.name, hash=attachment.image_hash, text=text, page_starts=starts)
        images.setdefault(attachment.message_id, []).append(image)
    fields = fields_of(session, ids)
    # Plain rows load several times faster than the session's objects.
    query = (
        select(models.StoredMessage, StoredSource.file, StoredSource.format, Conversation.name)
        .join(StoredSource)
        .join(Conversation)
    )
    found = {
        row.id: Message(
            id=row.id,
            source_id=row.external_id,
            reply_to=row.reply_to,
            file=row.file,
            format=row.format,
            line=row.line,
            conversation=row.name,
            speaker=row.speaker,
            time=with_zone(row.time, row.utc_offset),
            text=row.text,
            attachments=images.get(row.id, []),
            fields=fields.get(row.id, {}),
        )
        for row in session.connection().execute(query.where(col(models.StoredMessage.id).in_(ids)))
    }
    return {id_: found[id_] for id_ in ids if id_ in found}


def readable_texts(session: Session, ids: Collection[int]) -> list[tuple[int, str | None, str]]:
    """What `Message.texts` gives for each message, by its id, without loading whole messages."""
    connection, message = session.connection(), models.StoredMessage
    own = select(message.id, null(), message.text).where(one_of(message.id, ids), message.text != "")
    read = select(Attachment.message_id, Image.hash, Image.text).join_from(Attachment, Image)
    read = read.where(one_of(Attachment.message_id, ids), Image.text != "").order_by(col(Attachment.id))
    texts: list[Any] = [*connection.execute(own).all(), *dict.fromkeys(connection.execute(read))]
    return sorted(texts, key=itemgetter(0))


def earlier_wordings(session: Session, ids: Collection[int]) -> dict[int, list[str]]:
    """Of those messages that have been edited, oldest first. They are no part of a `Message`, so no export has them."""
    query = select(Holding.message_id, Holding.wording).join(models.StoredMessage)
    query = query.where(Holding.wording != models.StoredMessage.text)
    query = query.order_by(col(Holding.edited).nulls_first(), col(Holding.id))
    found: dict[int, dict[str, None]] = {}
    for id_, wording in rows_among(session, query, Holding.message_id, ids):
        found.setdefault(id_, {})[wording] = None
    return {id_: list(wordings) for id_, wordings in found.items()}


def partial_files(session: Session) -> list[str]:
    """The paths of those whose reading was cut short, and will not go on by itself."""
    query = (
        select(StoredSource.path).join(ImportJob).where(StoredSource.is_partial, col(ImportJob.finished).is_not(None))
    )
    return sorted(set(session.exec(query)))


def lacks_part_of_a_file(session: Session) -> bool:
    """For now, or for good."""
    return session.exec(
        select(exists().where(col(StoredSource.is_partial)) | exists().where(col(ImportJob.finished).is_(None)))
    ).one()


def passage_texts(session: Session, ids: Collection[int]) -> dict[int, str]:
    """What `Message.searchable` gives, without loading whole messages."""
    passage = models.Passage
    whole = func.coalesce(Image.text, models.StoredMessage.text)
    text = func.coalesce(passage.statement, func.substr(whole, passage.start + 1, passage.end - passage.start))
    query = select(passage.id, text).join(models.StoredMessage).outerjoin(Image, col(Image.hash) == passage.image_hash)
    return dict(rows_among(session, query, passage.id, ids))


def in_order(query: Any) -> Any:
    return query.order_by(col(models.StoredMessage.order_time), col(models.StoredMessage.id))


def ids_around(session: Session, message_id: int, reach: int) -> list[int]:
    """A message with up to `reach` turns on either side, in order."""
    centre = session.get(models.StoredMessage, message_id)
    if centre is None:
        return []
    order_time, id_ = col(models.StoredMessage.order_time), col(models.StoredMessage.id)
    place, here = tuple_(order_time, id_), (centre.order_time, centre.id)
    chat = select(id_).where(models.StoredMessage.conversation_id == centre.conversation_id).limit(reach)
    before = session.exec(chat.where(place < here).order_by(order_time.desc(), id_.desc())).all()
    return [*reversed(before), message_id, *session.exec(in_order(chat.where(place > here)))]


def context_of(session: Session, message_id: int, reach: int) -> list[Message]:
    """A message among the turns on either side of it and its neighbours in its thread, in order."""
    ids = [*ids_around(session, message_id, reach), *linked_to(session, message_id, reach)]
    ordered = session.exec(in_order(select(models.StoredMessage.id).where(col(models.StoredMessage.id).in_(ids)))).all()
    return list(load_messages(session, ordered).values())


def episodes_of(session: Session, message_ids: Iterable[int]) -> list[list[int]]:
    """The whole episodes in which these messages lie, each in order."""
    episode = col(models.StoredMessage.episode_id)
    wanted = select(episode).where(col(models.StoredMessage.id).in_(list(message_ids)))
    episodes: dict[int, list[int]] = {}
    query = in_order(select(episode, models.StoredMessage.id).where(episode.in_(wanted)))
    for episode_id, id_ in session.connection().execute(query).all():
        episodes.setdefault(episode_id, []).append(id_)
    return list(episodes.values())


@kept_until_changed
def all_speakers(session: Session) -> list[str]:
    return distinct_in(session, col(models.StoredMessage.speaker))


def main_speakers(session: Session, limit: int) -> list[str]:
    """Those who wrote most of the messages imported last, busiest first."""
    latest = (
        select(models.StoredMessage.speaker)
        .order_by(col(models.StoredMessage.id).desc())
        .limit(SPEAKER_SAMPLE)
        .subquery()
    )
    busiest = select(latest.c.speaker).group_by(latest.c.speaker).order_by(func.count().desc(), latest.c.speaker)
    return [name for name in session.exec(busiest.limit(limit)) if name]


def count_messages(session: Session, scope: Scope) -> int:
    return session.exec(select(func.count()).select_from(models.StoredMessage).where(*scope.conditions())).one()


def count_missing_images(session: Session, scope: Scope) -> int:
    """Those that a message names and its export does not hold."""
    is_missing = col(models.Attachment.image_hash).is_(None)
    return session.exec(select(func.count()).where(is_missing, *scope.holds(models.Attachment.message_id))).one()


def moment_of(time: datetime, utc_offset: int | None) -> float:
    """Seconds by which messages of different zones can be ordered and subtracted. No zone counts as UTC."""
    return (time - datetime.min).total_seconds() - (utc_offset or 0)


def with_zone(time: datetime | None, utc_offset: int | None) -> datetime | None:
    if time is None or utc_offset is None:
        return time
    return time.replace(tzinfo=timezone(timedelta(seconds=utc_offset)))
