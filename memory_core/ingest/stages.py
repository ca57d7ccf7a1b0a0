"""What is derived from stored messages, most urgent first.

A stage does its slow work before its first write, so that it never holds the database's write lock for long.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from sqlmodel import Session, col, select

from memory_core.encoders import Encoders
from memory_core.errors import ThreadbackError
from memory_core.graph.aliases import settle_names
from memory_core.graph.local_builder import draft_locally
from memory_core.graph.topics import build_local_topics
from memory_core.graph.writing import store_draft
from memory_core.ingest import queue
from memory_core.ingest.encoding import RecentVectors
from memory_core.ingest.image_text import lay_out
from memory_core.ingest.passages import cut_passages
from memory_core.ingest.pdf_records import records_in_pdf
from memory_core.ingest.pdf_text import read_pdf
from memory_core.ingest.report import note_on_source
from memory_core.ingest.text_model import recorded_encoder
from memory_core.language.terms import index_terms
from memory_core.pdfs import is_pdf
from memory_core.pictures import open_picture
from memory_core.store import keywords
from memory_core.store.archive import PASSAGES, TEXT_MODEL, Archive
from memory_core.store.batches import insert_rows, one_of
from memory_core.store.messages import load_messages, readable_texts
from memory_core.store.models import Attachment, Image, Passage, StoredMessage
from memory_core.store.vectors import Origin
from memory_core.tables.observe import observe_image, observe_text
from memory_core.tables.observe.unread import unread_images
from memory_core.tables.records import Record
from memory_core.tables.storing import store_records
from memory_core.timeline.building import update_timeline

_recent: WeakKeyDictionary[Archive, RecentVectors] = WeakKeyDictionary()
"""For as long as an archive has vectors to make."""


@dataclass(frozen=True)
class Stage:
    name: str
    title: str
    batch: int
    run: Callable[[Archive, Encoders, Session, list[int]], None]
    seconds_each: float
    """Roughly what a message takes, for an estimate until its pace has been measured."""
    without: str = ""
    """What the user loses while the stage's model is unavailable."""
    parallel: bool = False
    """Its batches write nothing in common, so several workers may each run one."""
    characters: int = 10**6
    """A batch of long messages ends at this much text, so that progress and cancelling stay prompt."""


def _index_keywords(_archive: Archive, _encoders: Encoders, session: Session, ids: list[int]) -> None:
    known = select(Passage.message_id, Passage.image_hash).where(one_of(Passage.message_id, ids))
    indexed = set(session.exec(known).all())
    spans, terms = [], []
    for id_, image_hash, text in readable_texts(session, ids):
        for start, end in () if (id_, image_hash) in indexed else cut_passages(text):
            spans.append((id_, image_hash, start, end))
            terms.append(index_terms(text[start:end]))
    passage_ids = insert_rows(session, Passage, ("message_id", "image_hash", "start", "end"), spans)
    keywords.index_passages(session, dict(zip(passage_ids, terms, strict=True)))


def _build_graph(_archive: Archive, _encoders: Encoders, session: Session, ids: list[int]) -> None:
    draft = draft_locally(load_messages(session, ids).values())
    store_draft(session, "local", ids, draft)
    build_local_topics(session, ids)
    if not queue.is_waiting(session, queue.GRAPH, beyond=len(ids)):
        settle_names(session)


def _observe(_archive: Archive, _encoders: Encoders, session: Session, ids: list[int]) -> None:
    found: list[tuple[int, str | None, Record]] = []
    for message in load_messages(session, ids).values():
        said = message.time.date() if message.time else None
        first = len(found)
        for image_hash, text in message.texts().items():
            if image_hash:
                image = session.get_one(Image, image_hash)
                observe = partial(observe_image, said=said)
                size = image.width, image.height
                records = records_in_pdf(image, observe) if image.pages else observe(text, image.pieces, size)
            else:
                records = observe_text(text, said)
            found += [(message.id, image_hash, record) for record in records]
        found += [(message.id, *one) for one in unread_images(message, [one[1] for one in found[first:]])]
    store_records(session, "local", ids, found)


def _embed(archive: Archive, encoders: Encoders, session: Session, ids: list[int]) -> None:
    messages = load_messages(session, ids)
    query = (
        select(Passage, StoredMessage.conversation_id, StoredMessage.source_id)
        .join(StoredMessage)
        .where(col(StoredMessage.id).in_(ids))
    )
    passage_ids, texts, origins = [], [], []
    for passage, conversation_id, source_id in session.exec(query):
        message = messages[passage.message_id]
        passage_ids.append(passage.id)
        texts.append(message.spoken(message.searchable(passage)))
        origins.append(Origin(message.speaker, conversation_id, source_id, message.time))
    if not texts:
        return
    encoder, recent = recorded_encoder(archive, encoders, session), _recent.setdefault(archive, RecentVectors())
    vectors = recent.of(texts, encoder, archive.setting(TEXT_MODEL) or "")
    archive.collection(PASSAGES).upsert(passage_ids, vectors, origins)
    if not queue.is_waiting(session, queue.VECTORS, beyond=len(ids)):
        del _recent[archive]


def _read_images(archive: Archive, encoders: Encoders, session: Session, ids: list[int]) -> None:
    unread = select(Image, Attachment).join(Attachment).where(col(Attachment.message_id).in_(ids))
    for image, attachment in session.exec(unread).all():
        if image.text is not None:
            continue
        try:
            fault = _read_image(image, archive.get_image(image.hash), encoders)
        except ThreadbackError as error:
            image.text, fault = "", str(error)
        if fault:
            note_on_source(session, attachment.message_id, fault, attachment.name)
    queue.enqueue(session, queue.TEXT_STAGES, ids)


def _read_image(image: Image, data: bytes, encoders: Encoders) -> str | None:
    """Fills in its text. Returns what the user should know of a part that could not be read."""
    if not is_pdf(data):
        image.text, image.pieces = lay_out(encoders.ocr(open_picture(data)))
        return None
    read = read_pdf(data, encoders.ocr)
    image.text, image.pieces, image.pages, (image.width, image.height) = read.text, read.pieces, read.pages, read.size
    damaged = ", ".join(map(str, read.damaged))
    return damaged and f"These pages are damaged, and were not read: {damaged}. Download or save the PDF again."


KEYWORD_STAGE = Stage(queue.KEYWORDS, "Keyword index", 10_000, _index_keywords, 0.00003)
GRAPH_STAGE = Stage(queue.GRAPH, "Memory graph", 500, _build_graph, 0.0008, characters=200_000)
TABLES_STAGE = Stage(queue.TABLES, "Records for tables", 500, _observe, 0.0001)
VECTOR_STAGE = Stage(
    queue.VECTORS,
    "Meaning vectors",
    512,
    _embed,
    0.005,
    "Until then, search matches words but not meaning.",
    parallel=True,
    characters=100_000,
)
STAGES = (
    KEYWORD_STAGE,
    GRAPH_STAGE,
    TABLES_STAGE,
    VECTOR_STAGE,
    Stage(queue.TIMELINE, "Timeline", 2000, update_timeline, 0.0004, "Until then, Browse has no timeline."),
    Stage(queue.OCR, "Text in images", 1, _read_images, 1.2, parallel=True),
)
