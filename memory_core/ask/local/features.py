"""What speaks for and against each candidate. confidence.json holds what each of these is worth."""

import math
from collections.abc import Sequence

import numpy as np

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.candidates import Candidate
from memory_core.ask.local.changes import holder
from memory_core.ask.local.walk import Walked
from memory_core.language.reference import about_listener
from memory_core.language.terms import index_terms

Features = dict[str, float]

COMPARED = 20
SEARCHED_FOR_OTHERS = 60
LEAST_LOG_SHARE = -8.0
LEAST_CLOSENESS = -11.0
WIDEST_MARGIN = 12
# They say what kind of answer is wanted, and no message is expected to repeat them.
_ASKING = index_terms(
    "much many long often name called kind type sort now currently actually finally exactly ever"
    " photo picture screenshot show"
)


def describe(inquiry: Inquiry, walked: Walked, candidates: Sequence[Candidate]) -> None:
    """Each feature is scaled to about -2 to 2, so that the fit shrinks them all alike."""
    reading = inquiry.reading
    others = _said_by_others(inquiry, walked)
    for one in candidates:
        found = {"always": 3.0, f"asks_{reading.asks}": 1.0, "past": reading.intent.past}
        found |= _ranking(walked, one) | _wording(inquiry, one)
        found |= {"margin": _within(one.mark.margin, WIDEST_MARGIN) / 5} if one.mark else {}
        found |= (second := _second_reading(one)) | _time(inquiry, walked, one) | _person(inquiry, walked, one, others)
        if reading.intent.wants == "date":  # A message tells when by its own date, so wording counts for more.
            found |= {"when": 3.0, "when_margin": found.get("margin", 0), "when_words": found["words_here"]}
            found |= {f"when_{name}": value for name, value in second.items()}
        if reading.in_a_crowd:
            found["margin_in_a_crowd"] = found.get("margin", 0)
        one.features = {name: float(value) for name, value in found.items()}


def _ranking(walked: Walked, one: Candidate) -> Features:
    scores, id_ = walked.scores, one.message.id
    whole = np.logaddexp.reduce([scores.total(event) for event in walked.ranked[:COMPARED] if event in scores.signals])

    def log_share(event: int) -> float:
        return max(scores.total(event) - whole, LEAST_LOG_SHARE) if event in scores.signals else LEAST_LOG_SHARE

    own = log_share(id_)
    return {
        "share": math.exp(own),
        "rank": own / 3,
        "rank_beside": max(own, log_share(one.mark.beside if one.mark else id_)) / 3,
        "keywords": scores.signals.get(id_, {}).get("words", 0),
    }


def _second_reading(one: Candidate) -> Features:
    if one.seconded is None:
        return {}
    return {
        "seconded": 2 * one.seconded,
        "seconded_odds": math.log((one.seconded + 0.02) / (1.02 - one.seconded)) / 2,
        "seconded_none": 2 * one.seconded_none,
    }


def _wording(inquiry: Inquiry, one: Candidate) -> Features:
    """How much of the question is in the message or around it, by the rarity of its words and by their number."""
    rarities = {term: inquiry.retriever.rarity(term) for term in inquiry.reading.terms if term not in _ASKING}
    whole, message = sum(rarities.values()) or 1, one.message
    here = set(index_terms(" ".join(message.texts().values())))
    around = here.union(index_terms(f"{message.conversation} {message.author} {one.mark.context if one.mark else ''}"))
    missing = rarities.keys() - around
    return {
        "words_here": sum(rarities[term] for term in here.intersection(rarities)) / whole,
        "words_unknown": sum(rarities[term] for term in missing if not inquiry.retriever.occurrences(term)) / whole,
        "matched": min((len(rarities) - len(missing)) / 4, 1),
        "missing_of_two": min(len(missing) / 4, 1) * (not inquiry.reading.in_a_crowd),
    }


def _said_by_others(inquiry: Inquiry, walked: Walked) -> list[int]:
    """In a chat of two, the best messages that are neither by the one whom the question names, nor about them."""
    if len(inquiry.reading.people) != 1 or inquiry.reading.in_a_crowd or inquiry.reading.intent.of_asker:
        return []
    messages = inquiry.messages(walked.scores.ranked()[:SEARCHED_FOR_OTHERS]).values()
    return [m.id for m in messages if not walked.scores.has(m.id, "person") and not about_listener(m.text)]


def _person(inquiry: Inquiry, walked: Walked, one: Candidate, others: list[int]) -> Features:
    """A question may give one person another's story, and then the other's message fits it better."""
    reading, scores, id_ = inquiry.reading, walked.scores, one.message.id
    if not reading.people:
        return {"no_person": 1}
    is_theirs = one.message.speaker in reading.speakers or scores.has(id_, "person")
    is_theirs = is_theirs or (reading.intent.of_asker and not reading.in_a_crowd)  # The other of the two is asking.
    found: Features = {"not_theirs_in_a_crowd" if reading.in_a_crowd else "not_theirs": not is_theirs}

    def on_content(event: int) -> float:
        return scores.total(event, leaving_out=("person", "about_listener"))

    def closeness(event: int) -> float:
        return walked.closeness.get(event, LEAST_CLOSENESS)

    if others and id_ in scores.signals:
        found["other_fits_better"] = _within(max(map(on_content, others)) - on_content(id_), 3) / 3
    if others and one.mark:
        found["other_is_closer"] = _within(max(map(closeness, others)) - closeness(id_), 6) / 6
    return found


def _time(inquiry: Inquiry, walked: Walked, one: Candidate) -> Features:
    found: Features = {}
    if inquiry.reading.periods:
        found["then" if walked.scores.has(one.message.id, "said_soon_after", "happened_then") else "not_then"] = 1
    if one.rivals:
        found["holds" if holder(inquiry.reading, one) is one else "overruled"] = 1
    return found


def _within(value: float, bound: float) -> float:
    return max(min(value, bound), -bound)
