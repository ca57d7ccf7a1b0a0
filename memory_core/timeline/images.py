"""Image vectors, and search by description or by example. Without the image model, the text in images still serves."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from PIL.Image import Image
from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, ImageEncoder, ModelTurnedOff, ModelUnavailable, choose_image_model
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
TIE_BREAK = 0.001
# `python -m benchmarks.photos` measures these.
SURE_ODDS, NEAR_ODDS = -5.0, -8.0
"""The model's log-odds that a description fits. They are low, since it learnt to pick one caption among thousands."""
SAME_COSINE, NEAR_COSINE, SAME_WORDS = 0.9, 0.75, 0.9
"""Between an example and an image."""
WORDS_IN_A_DOCUMENT = 20
# What all of a search's words add to looks, which give up to 1, and a half from where they are sure.
IN_ITS_TEXT, IN_ITS_CAPTION = 0.4, 0.2
SAME_FILE = 3
"""More than both searches together can give."""

Fit = Literal["sure", "near", "far"]
_Looks = dict[int, tuple[float, Fit]]
"""From 0 to 1, by attachment."""


@dataclass(frozen=True)
class ImageHit:
    message_id: int
    image_hash: str
    score: float
    """It orders the hits of one search, and is no measure of confidence."""
    fit: Fit | None = None
    """By its looks alone, if they were compared. To a model with no calibration, all are near."""
    worded: float = 0
    """The share of the words that are in its text or its message, by their rarity."""
    is_document: bool = False


@dataclass(frozen=True)
class ImageResults:
    hits: list[ImageHit]
    """Best first."""
    notice: str | None = None


def load_image_model(archive: Archive, encoders: Encoders) -> bool:
    """Only if an image lacks a vector from it. Says whether any does. Raises ModelUnavailable."""
    recorded = archive.setting(IMAGE_MODEL)
    with archive.session() as session:
        if not session.exec(select(Attachment.id).where(col(Attachment.image_hash).is_not(None))).first():
            return False
        model = choose_image_model(recorded)
        if model == recorded and not session.exec(_pending(select(Attachment.id)).limit(1)).first():
            return False
    encoders.image(model)
    return True


def embed_pending_images(archive: Archive, encoders: Encoders, limit: int) -> int:
    """Handles up to `limit` images and commits. Returns how many, so 0 means done. Raises ModelUnavailable."""
    if not load_image_model(archive, encoders):  # The old vectors stay unless a new model really loads.
        return 0
    recorded = archive.setting(IMAGE_MODEL)
    if (model := choose_image_model(recorded)) != recorded:
        _start_over(archive, model)
    with archive.session() as session:
        pending = session.exec(_pending(select(Attachment, StoredMessage).join(StoredMessage)).limit(limit)).all()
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
    encoder, notice = _visual_search(archive, encoders, session)

    def nearest(vectors: Vectors) -> dict[int, float]:
        index, depth = archive.collection(IMAGES), max(CANDIDATES, limit)
        return nearest_within(session, index, Attachment, vectors[0], depth, scope)

    searches = []
    if description:
        looks = _as_described(encoder, nearest(encoder.descriptions([description]))) if encoder else {}
        # Some of a description's words are in any number of captions by chance, so a part counts for little.
        searches.append(_hits(session, looks, _by_words(session, description, scope), lambda share: share**2))
    if example is not None and picture is not None:
        text = _text_in(picture, encoders)
        words = _by_words(session, text, scope)
        looks = _as_shown(encoder, nearest(encoder.images([picture])), words if text else None) if encoder else {}
        most = max(words.values(), default=1)
        searches.append(_hits(session, looks, words, lambda share: share / most))
        searches.append(_same_file(session, example, scope))
    hits: dict[int, ImageHit] = {}
    for attachment_id, hit in (pair for search in searches for pair in search.items()):
        earlier = hits.get(attachment_id)
        hits[attachment_id] = replace(hit, score=hit.score + earlier.score) if earlier else hit
    best = sorted(hits, key=lambda attachment_id: (-hits[attachment_id].score, attachment_id))
    return ImageResults([hits[attachment_id] for attachment_id in best[:limit]], notice)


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
    except ModelTurnedOff:
        return None, None
    except (ModelUnavailable, IndexUnavailable) as error:
        return None, f"{TEXT_ONLY} {error}"
    pending = count_pending_images(session)
    return encoder, f"For {counted(pending, 'image')}, image search is using OCR text only so far." if pending else None


def _as_described(encoder: ImageEncoder, cosines: dict[int, float]) -> _Looks:
    """On a fixed scale where the model has one, so that the best of several bad fits cannot outweigh words."""
    if encoder.calibration is None:
        return {id_: (value, "near") for id_, value in spread(cosines).items()}
    scale, bias = encoder.calibration
    odds = {id_: scale * cosine + bias for id_, cosine in cosines.items()}
    return {id_: (1 / (1 + math.exp((SURE_ODDS - x) / 2)), _fit(x, SURE_ODDS, NEAR_ODDS)) for id_, x in odds.items()}


def _as_shown(encoder: ImageEncoder, cosines: dict[int, float], words: dict[int, float] | None) -> _Looks:
    """Two signs that differ in one figure look the same, so an example's `words`, if it has any, must be there too."""
    looks: _Looks = {}
    for id_, likeness in spread(cosines).items():
        fit = _fit(cosines[id_], SAME_COSINE, NEAR_COSINE) if encoder.calibration else "near"
        reads_otherwise = words is not None and words.get(id_, 0) < SAME_WORDS
        looks[id_] = likeness, "near" if fit == "sure" and reads_otherwise else fit
    return looks


def _fit(value: float, sure: float, near: float) -> Fit:
    return "sure" if value >= sure else "near" if value >= near else "far"


def _text_in(picture: Image, encoders: Encoders) -> str:
    return "\n".join(piece.text for piece in encoders.ocr(picture))


def _by_words(session: Session, words: str, scope: Scope) -> dict[int, float]:
    """By attachment, the share of the words that are in the image or in its message, by their rarity among images.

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
    rarity = {term: math.log(1 + len(held) / max(holders[term], 1)) for term in terms}
    return {
        id_: math.fsum(map(rarity.__getitem__, held[id_])) / math.fsum(rarity.values()) + TIE_BREAK / (1 + rank)
        for rank, id_ in enumerate(candidates)
    }


def _hits(
    session: Session, looks: _Looks, words: dict[int, float], worth: Callable[[float], float]
) -> dict[int, ImageHit]:
    """Looks decide for a photo. Receipts and screenshots look alike, so their words decide."""
    hits = {}
    shown = select(Attachment.id, Attachment.message_id, ImageRow.hash, ImageRow.text).join(ImageRow)
    for id_, message_id, image_hash, text in session.exec(shown.where(col(Attachment.id).in_({*looks, *words}))):
        (likeness, fit), worded = looks.get(id_, (0, None)), words.get(id_, 0)
        if is_document := len(index_terms(text or "")) >= WORDS_IN_A_DOCUMENT:
            likeness, fit = likeness / 2, "near" if fit == "sure" else fit
        score = likeness + worth(worded) * (IN_ITS_TEXT if text else IN_ITS_CAPTION)
        hits[id_] = ImageHit(message_id, image_hash, score, fit, worded, is_document)
    return hits


def _same_file(session: Session, example: bytes, scope: Scope) -> dict[int, ImageHit]:
    digest = hashlib.sha256(example).hexdigest()
    same = select(Attachment).where(Attachment.image_hash == digest, *scope.holds(Attachment.message_id))
    return {row.id: ImageHit(row.message_id, digest, SAME_FILE, "sure") for row in session.exec(same)}
