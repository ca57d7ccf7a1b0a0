"""The answer to a question that asks for a photo: the photo, the closest ones, or that none fits."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import date

from memory_core.ask.answer import Answer, not_found, not_sure
from memory_core.ask.evidence import gather
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.signals import told_by
from memory_core.ask.local.walk import Walked, photo_asked
from memory_core.ask.trace import Evidence, Quote
from memory_core.language.phrases import find_phrases
from memory_core.language.terms import is_exact
from memory_core.language.wording import day_in_words, shortened
from memory_core.question.intent import read_intent
from memory_core.question.photos import PhotoRequest
from memory_core.store.scope import Scope
from memory_core.timeline.images import ImageHit
from memory_core.tools import FindImages
from memory_core.tools.images import Pictured

MOST_SHOWN = 6
AS_GOOD = 0.85
"""The share of the best score from which a second photo is as likely to be the one meant."""
MOST_WORDS, ALL_WORDS = 0.55, 0.99
_COVERAGE = "Read a selection: the images that look most like it.", False


def photo_answer(
    inquiry: Inquiry, walked: Callable[[], Walked], read: Callable[[], Answer], limit: int
) -> Answer | None:
    """None where it asks for no photo, or the reader's quotation is the better answer."""
    trace, request = inquiry.trace, photo_asked(inquiry)
    if not request or trace.method not in ("auto", "reconstruct") or "visual" in trace.without:
        return None
    if not (inquiry.vision.has_vectors or trace.image_hash) or any(map(is_exact, inquiry.reading.terms)):
        return None
    query = inquiry.reading.figure.query
    if not request.is_plain and (query or read().kind == "quotation"):
        return None
    # "Photos from the club chat" are known exactly, by a filter.
    is_filtered = query and all(one.operator != "contains" for one in query.filters)
    if is_filtered and inquiry.reading.figure.about_messages:
        return None
    everywhere = walked().pictured or _find(inquiry, request, "No message answers it, but an image may.")
    found = _within_the_question(inquiry, request) or everywhere
    if request.wants_a_count:
        return _instead_of_a_count(inquiry, found, limit)
    if sure := _sure(inquiry, request, found.hits):
        evidence = _evidence(inquiry, found, [*sure, *_near(found.hits)], limit)
        if (count := len({hit.message_id for hit in sure})) > min(MOST_SHOWN, limit):
            inquiry.notice("More photos fit than are shown. Images, on the Browse page, lists them best first.")
        return _stated(evidence, min(count, MOST_SHOWN))
    is_judged = any(hit.fit for hit in everywhere.hits)
    if not (request.is_plain and is_judged) or _words_answer(inquiry, everywhere, read):
        return None
    if found is not everywhere and (elsewhere := _sure(inquiry, request, everywhere.hits)):
        reason = "A photo fits, but it was sent by someone else or at another time."
        return not_sure(reason, _evidence(inquiry, everywhere, elsewhere, limit))
    wanted = f"“{shortened(request.description, 80)}”" if request.description else "the one given"
    if near := _near(found.hits):
        return not_sure(f"No photo clearly looks like {wanted}.", _evidence(inquiry, found, near, limit, walked()))
    evidence = _evidence(inquiry, found, found.hits[:1], limit, walked())
    return not_found(inquiry, f"No photo looks like {wanted}.", evidence)


def _find(inquiry: Inquiry, request: PhotoRequest, reason: str) -> Pictured:
    return inquiry.call(FindImages(description=request.description or None, reason=reason))


def _within_the_question(inquiry: Inquiry, request: PhotoRequest) -> Pictured | None:
    """Among those sent by the people and in the days that it names, if it names any."""
    reading = inquiry.reading
    since = min((period.start for period in reading.periods), default=date.min)
    until = max(map(told_by, reading.periods), default=date.max)
    asked = Scope(
        reading.speakers, since=None if since == date.min else since, until=None if until == date.max else until
    )
    if asked == Scope():
        return None
    narrower = copy(inquiry)
    if not (scope := inquiry.scope.narrowed(asked)):
        return Pictured("")
    narrower.scope = scope
    return _find(narrower, request, "The question says whose it is, or when it was sent.")


def _sure(inquiry: Inquiry, request: PhotoRequest, hits: Sequence[ImageHit]) -> list[ImageHit]:
    """Looks cannot tell whose dog it is, or which town, so a name must be in the photo's caption or text."""
    names = (phrase.text for phrase in find_phrases(inquiry.reading.subject) if phrase.kind == "name")
    if any(name[0].isupper() and name in request.description for name in names):
        sure = [hit for hit in hits if hit.worded >= ALL_WORDS or (hit.fit == "sure" and hit.worded)]
    else:
        sure = [hit for hit in hits if hit.fit == "sure" or (hit.fit == "near" and hit.worded >= ALL_WORDS)]
    return [hit for hit in sure if request.wants_all or hit.score >= AS_GOOD * sure[0].score]


def _near(hits: Sequence[ImageHit]) -> list[ImageHit]:
    return [hit for hit in hits if hit.fit in ("sure", "near") or hit.worded >= MOST_WORDS]


def _instead_of_a_count(inquiry: Inquiry, found: Pictured, limit: int) -> Answer | None:
    """A count goes by words, and would miss every photo that has none."""
    if not any(hit.fit in ("sure", "near") and not hit.is_document and not hit.worded for hit in found.hits):
        return None
    reason = "Photos cannot be counted exactly by their looks. These come closest."
    return not_sure(reason, _evidence(inquiry, found, _near(found.hits), limit))


def _words_answer(inquiry: Inquiry, found: Pictured, read: Callable[[], Answer]) -> bool:
    """The quotation is of an image that has the words, or tells of a picture, which may be one on a wall."""
    if inquiry.reading.asks in ("figure", "summary") and not _near(found.hits):  # "Give me the big picture."
        return True
    if (answer := read()).kind != "quotation":
        return False
    item = answer.evidence[answer.citations[0] - 1]
    if item.quote and item.quote.image_hash:
        return any(hit.image_hash == item.quote.image_hash and hit.worded >= MOST_WORDS for hit in found.hits)
    return read_intent(item.text).picture and not any(image.hash for image in item.attachments)


def _evidence(
    inquiry: Inquiry, found: Pictured, hits: Sequence[ImageHit], limit: int, walked: Walked | None = None
) -> list[Evidence]:
    """The photos, and after them the closest messages, which may tell of one that the export lacks."""
    shown: dict[int, str] = {}
    for hit in hits:
        shown.setdefault(hit.message_id, hit.image_hash)
    ids = [*list(shown)[: limit // 2 or 1], *walked.ranked] if walked else shown
    evidence = gather(inquiry, list(dict.fromkeys(ids))[:limit])
    for item in evidence:
        if item.id in shown:
            item.quote = Quote(image_hash=shown[item.id], start=0, end=0)
            inquiry.credit(item.id, found)
    return evidence


def _stated(evidence: list[Evidence], count: int) -> Answer:
    lines = []
    for number, item in enumerate(evidence[:count], 1):
        name = next(image.name for image in item.attachments if item.quote and image.hash == item.quote.image_hash)
        sent = [f"by {item.author}" if item.author else "", f"on {day_in_words(item.time)}" if item.time else ""]
        lines.append(f"{name}{', sent ' * any(sent)}{' '.join(filter(None, sent))} [{number}]")
    citations = list(range(1, len(lines) + 1))
    return Answer("photo", "\n".join(lines), evidence, citations, len(evidence), coverage=_COVERAGE)
