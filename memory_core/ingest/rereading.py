"""Has OCR read again the images in which an earlier version saw stray marks, or which it failed to turn."""

from contextlib import suppress
from statistics import fmean
from typing import Any

from sqlmodel import Session, select

from memory_core.encoders.ocr import LEGIBLE, TextPiece, is_noise
from memory_core.ingest import queue
from memory_core.ingest.underiving import take_off_timeline
from memory_core.store.archive import PASSAGES, Archive
from memory_core.store.batches import batches, delete_among, rows_among
from memory_core.store.models import Attachment, Image, Passage
from memory_core.store.table_models import StoredRecord
from memory_core.store.vectors import IndexUnavailable


def queue_misread_images(archive: Archive, session: Session) -> None:
    # A model's records point into the text as it is.
    paid = select(StoredRecord.id).where(StoredRecord.image_hash == Image.hash, StoredRecord.builder == "model")
    misread = list(filter(_is_poor, session.exec(select(Image).where(Image.text != "", ~paid.exists()))))
    hashes: list[Any] = [image.hash for image in misread]
    for image in misread:
        image.text, image.pieces = None, []
    if passages := list(rows_among(session, select(Passage.id), Passage.image_hash, hashes)):
        with suppress(IndexUnavailable):  # Then `doctor` finds them.
            archive.collection(PASSAGES).delete(passages)
    delete_among(session, Passage.image_hash, hashes)
    ids = set(rows_among(session, select(Attachment.message_id), Attachment.image_hash, hashes))
    take_off_timeline(session, ids)
    for batch in batches(ids):
        queue.enqueue(session, [queue.OCR], batch)


def _is_poor(image: Image) -> bool:
    if not image.pieces or "turned" in image.pieces[0]:
        return False
    text = image.text or ""
    pieces = [TextPiece(text[one["start"] : one["end"]], one["box"], one["confidence"]) for one in image.pieces]
    tall = sum(bottom - top > 2 * (right - left) for left, top, right, bottom in (piece.box for piece in pieces))
    return is_noise(pieces) or 2 * tall > len(pieces) or fmean(piece.confidence for piece in pieces) < LEGIBLE
