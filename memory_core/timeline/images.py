"""Image vectors, and search by description or by example. Without the image model, the text in images still serves."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image
from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, ImageEncoder, ModelUnavailable, choose_image_model
from memory_core.errors import ThreadbackError
from memory_core.language.terms import index_terms, query_terms
from memory_core.language.wording import counted
from memory_core.pictures import open_picture
from memory_core.store import keywords
from memory_core.store.archive import IMAGE_MODEL, IMAGES, Archive
from memory_core.store.models import Attachment, Passage, StoredMessage
from memory_core.store.models import Image as ImageRow
from memory_core.store.scope import Scope
from memory_core.store.timeline_models import EmbeddedImage, TimelineEpisode
from memory_core.store.vectors import IndexUnavailable, Origin, Vectors
from memory_core.store.vectors.scoped import nearest_within
from memory_core.timeline.building import update_visual_vectors
from memory_core.timeline.events import spread

TEXT_ONLY = "Image search is using OCR text only, with any captions."
CANDIDATES = 200
# The keyword index holds every message, and most have no image.
KEYWORD_DEPTH = 5000
MOST_TERMS = 200
TIE_BREAK = 0.01
# The share of a score that comes from looks, beside words. An example says more by its looks than a description does.
VISUAL_SHARE_OF_DESCRIPTION = 0.5
VISUAL_SHARE_OF_EXAMPLE = 0.7


@dataclass(frozen=True)
class ImageHit:
    message_id: int
    image_hash: str
    score: float
    """It orders the hits of one search, and is no measure of confidence."""


@dataclass(frozen=True)
class ImageResults:
    hits: list[ImageHit]
    """Best first."""
    notice: str | None = None


def embed_pending_images(archive: Archive, encoders: Encoders, limit: int) -> int:
    """Handles up to `limit` images and commits. Returns how many, so 0 means done. Raises ModelUnavailable."""
    recorded = archive.setting(IMAGE_MODEL)
    with archive.session() as session:
        if not session.exec(select(Attachment.id).where(col(Attachment.image_hash).is_not(None))).first():
            return 0
        model = choose_image_model(recorded)
        if model != recorded:
            encoders.image(model)  # The old vectors stay unless the new model really loads.
            _start_over(archive, model)
        pending = session.exec(_pending(select(Attachment, StoredMessage).join(StoredMessage)).limit(limit)).all()
        if not pending:
            return 0
        encoder, collection = encoders.image(model), archive.collection(IMAGES)
        for attachment, message in pending:
            try:
                picture = open_picture(archive.get_image(attachment.image_hash))
            except ThreadbackError:  # The OCR stage reports an image that is damaged or gone.
                continue
            origin = Origin(message.speaker, message.conversation_id, message.source_id, message.time)
            collection.upsert([attachment.id], encoder.images([picture]), [origin])
        session.add_all(EmbeddedImage(attachment_id=attachment.id) for attachment, _ in pending)
        update_visual_vectors(archive, session, [message.id for _, message in pending])
        session.commit()
    return len(pending)


def count_pending_images(session: Session) -> int:
    return int(session.exec(_pending(select(func.count()).select_from(Attachment))).one())


def search_images(
    archive: Archive,
    encoders: Encoders,
    session: Session,
    *,
    description: str | None = None,
    example: bytes | None = None,
    scope: Scope,
    limit: int,
) -> ImageResults:
    """Given both, an image scores on each. Raises ThreadbackError if there is neither, or the example is damaged."""
    description = (description or "").strip()
    if not description and example is None:
        raise ThreadbackError("There is nothing to search for. Describe the image, or give an example.")
    picture = None if example is None else open_picture(example)
    scores: dict[int, float] = defaultdict(float)
    encoder, notice = _visual_search(archive, encoders, session)

    def blend(words: str, encode: Callable[[ImageEncoder], Vectors], visual_share: float) -> None:
        looks = {}
        if encoder:
            index, depth = archive.collection(IMAGES), max(CANDIDATES, limit)
            looks = nearest_within(session, index, Attachment, encode(encoder)[0], depth, scope)
        for found, share in ((spread(looks), visual_share), (_by_words(session, words, scope), 1 - visual_share)):
            for attachment_id, score in found.items():
                scores[attachment_id] += share * score

    if description:
        blend(description, lambda model: model.descriptions([description]), VISUAL_SHARE_OF_DESCRIPTION)
    if example is not None and picture is not None:
        blend(_text_in(picture, encoders), lambda model: model.images([picture]), VISUAL_SHARE_OF_EXAMPLE)
        same_file = select(Attachment.id).where(*scope.holds(Attachment.message_id))
        for attachment_id in session.exec(
            same_file.where(Attachment.image_hash == hashlib.sha256(example).hexdigest())
        ):
            scores[attachment_id] += 2  # More than both blends together can give.
    return ImageResults(_hits(session, scores)[:limit], notice)


def _pending(query: Any) -> Any:
    done = select(EmbeddedImage.attachment_id)
    return query.where(col(Attachment.image_hash).is_not(None), col(Attachment.id).not_in(done))


def _start_over(archive: Archive, model: str) -> None:
    """Vectors of two models must never mix. No model is on record until the old ones are gone, even after a crash."""
    collection = archive.collection(IMAGES)
    archive.set_setting(IMAGE_MODEL, None)
    with archive.session() as session, session.begin():
        session.exec(delete(EmbeddedImage))
        with_images = col(TimelineEpisode.visual_vector).is_not(None)
        session.exec(update(TimelineEpisode).where(with_images).values(visual_vector=None))
    collection.clear()
    archive.set_setting(IMAGE_MODEL, model)


def _visual_search(archive: Archive, encoders: Encoders, session: Session) -> tuple[ImageEncoder | None, str | None]:
    """The model behind the stored vectors, and what the user should know. Without such vectors, nothing is loaded."""
    recorded = archive.setting(IMAGE_MODEL)
    try:
        choose_image_model(recorded)
        if not recorded:
            return None, f"{TEXT_ONLY} No image here has a visual vector: the image model has not been loaded yet."
        archive.collection(IMAGES).vectors([1])  # Fails here, if it is going to.
        encoder = encoders.image(recorded)
    except (ModelUnavailable, IndexUnavailable) as error:
        return None, f"{TEXT_ONLY} {error}"
    pending = count_pending_images(session)
    return encoder, f"For {counted(pending, 'image')}, image search is using OCR text only so far." if pending else None


def _text_in(picture: Image, encoders: Encoders) -> str:
    return "\n".join(piece.text for piece in encoders.ocr(picture))


def _by_words(session: Session, words: str, scope: Scope) -> dict[int, float]:
    """Up to 1 by attachment, for the words that are in the image or in its message, by their rarity among images.

    BM25 only proposes candidates and breaks ties: it would put a common word in a short caption above a rare one
    on a crowded screen.
    """
    terms = query_terms(words)[:MOST_TERMS]
    matches = keywords.search_passages(session, terms, scope, KEYWORD_DEPTH)
    shown = select(Attachment.id, Passage.id).join(Passage, col(Passage.message_id) == Attachment.message_id)
    shown = shown.where(col(Passage.id).in_(matches), col(Attachment.image_hash).is_not(None))
    shown = shown.where(col(Passage.image_hash).is_(None) | (col(Passage.image_hash) == Attachment.image_hash))
    ranked = sorted(session.exec(shown), key=lambda pair: -matches[pair[1]])
    candidates = list(dict.fromkeys(attachment_id for attachment_id, _ in ranked))[:CANDIDATES]

    texts = (
        select(Attachment.id, StoredMessage.text, ImageRow.text)
        .select_from(Attachment)
        .join(StoredMessage)
        .join(ImageRow)
    )
    held = {
        attachment_id: set(terms).intersection(index_terms(f"{caption}\n{text or ''}"))
        for attachment_id, caption, text in session.exec(texts.where(col(Attachment.id).in_(candidates)))
    }
    holders = Counter(term for found in held.values() for term in found)
    scores = {
        id_: math.fsum(math.log(1 + len(held) / holders[term]) for term in held[id_]) + TIE_BREAK / (1 + rank)
        for rank, id_ in enumerate(candidates)
    }
    top = max(scores.values(), default=1.0)
    return {attachment_id: score / top for attachment_id, score in scores.items()}


def _hits(session: Session, scores: dict[int, float]) -> list[ImageHit]:
    attachments = session.exec(select(Attachment).where(col(Attachment.id).in_(scores)).order_by(col(Attachment.id)))
    hits = [ImageHit(row.message_id, row.image_hash, scores[row.id]) for row in attachments if row.image_hash]
    return sorted(hits, key=lambda hit: -hit.score)
