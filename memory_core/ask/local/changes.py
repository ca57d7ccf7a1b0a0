"""Finds statements of one thing that differ, and which of them holds at the time that the question means."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.candidates import Candidate
from memory_core.graph.facts import superseded_in
from memory_core.language.aspects import asks_about
from memory_core.language.facts.agreement import agree
from memory_core.language.phrases import find_phrases
from memory_core.language.terms import index_terms, query_terms
from memory_core.language.values import is_tentative, shape_of, tells_of_a_change, tells_of_a_move, without_the_move
from memory_core.question.reading import Reading
from memory_core.tools import Search

# The reader's margin below which a message is taken not to speak of the thing at all.
FAINTEST_RIVAL = -4.0
SEARCHED, MOST_CHANGES = 10, 2
# How much of the question's wording that is in either must be in both.
SOME_OF_IT, MOST_OF_IT = 0.3, 0.75


def later_changes(inquiry: Inquiry, candidate: Candidate) -> list[int]:
    """A change ("pushed back to the 9th") repeats the words of what it changes, more than those of the question."""
    time = candidate.message.time
    if inquiry.reading.asks != "fact" or not (candidate.mark and candidate.shape and time):
        return []
    found = inquiry.call(Search(query=candidate.claim, since=time.date(), reason="It may have been changed later."))
    later = inquiry.messages([event for event in found.events[:SEARCHED] if found.matches[event].words]).values()
    wants_latest = inquiry.reading.intent.latest
    changes = [one.id for one in later if shape_of(one.text) and (wants_latest or tells_of_a_change(one.text))]
    return [event for event in changes if event != candidate.message.id][:MOST_CHANGES]


def find_rivals(inquiry: Inquiry, candidates: Sequence[Candidate]) -> None:
    if inquiry.reading.asks != "fact" or inquiry.reading.intent.wants == "reason":
        return
    known = _known_changes(inquiry, [one.message.id for one in candidates])
    for one, other in combinations(sorted(candidates, key=said), 2):
        if one.message.id == other.message.id:
            continue
        is_known = one.shape == other.shape and {one.message.id, other.message.id} in known
        if is_known or _differ(inquiry, one, other):
            is_certain = is_known or (other.shape == "date" and tells_of_a_move(other.text))
            one.rivals[other] = other.rivals[one] = is_certain


def holder(reading: Reading, candidate: Candidate) -> Candidate:
    """The last to be said by the end of the time asked about or, for a value as it first was, the one before that."""
    in_order = sorted([candidate, *candidate.rivals], key=said)
    if periods := reading.periods:
        end = max(period.end for period in periods)
        return next((one for one in reversed(in_order) if _day(one) <= end), in_order[0])
    if reading.intent.earlier and not reading.intent.latest:
        return in_order[0] if candidate is in_order[-1] else candidate
    return in_order[-1]


def said(candidate: Candidate) -> tuple[float, int]:
    return candidate.message.moment, candidate.message.id


def _day(candidate: Candidate) -> date:
    return candidate.message.time.date() if candidate.message.time else date.min


def _known_changes(inquiry: Inquiry, ids: list[int]) -> list[set[int]]:
    """Pairs of messages that the graph holds to be an old and a new value of something that the question asks about."""
    if "semantic" in inquiry.trace.without:
        return []
    asked = set(query_terms(inquiry.reading.text))
    return [
        {fact.message_id, later.message_id}
        for fact in superseded_in(inquiry.session, ids, inquiry.scope)
        for later in filter(None, (fact.superseded_by, fact.latest))
        if asks_about(fact.aspect, asked)
    ]


def _differ(inquiry: Inquiry, first: Candidate, second: Candidate) -> bool:
    if not (first.mark and second.mark and first.shape and first.shape == second.shape):
        return False
    if max(first.mark.margin, second.mark.margin) < 0:
        return False  # Neither is an answer, whatever they are to each other.
    if first.sentence.image_hash and second.sentence.image_hash:
        return False  # Two receipts are two purchases.
    if first.shape == "date" and first.period and second.period:
        # Two past trips are two events, but a plan can be overtaken.
        if first.period.overlaps(second.period) or first.period.start <= _day(first):
            return False
    elif agree(first.words, None, second.words, None):
        return False
    shared = _shared_subject(inquiry, first, second)
    if first.shape == "date" and tells_of_a_move(second.text):
        return shared >= SOME_OF_IT or bool(_subject(first) & _subject(second))
    # Otherwise two numbers near the same words are as often two things as one.
    if second.mark.margin < FAINTEST_RIVAL or is_tentative(second.claim) or inquiry.reading.intent.earlier:
        return False
    if tells_of_a_change(second.claim) or is_tentative(first.claim):
        return shared >= SOME_OF_IT
    # What is so has one value at a time. What happened may have happened twice.
    both_answer = first.mark.margin > 0 and second.mark.margin > 0 and not inquiry.reading.intent.past
    return both_answer and shared >= MOST_OF_IT


def _subject(candidate: Candidate) -> set[str]:
    """The first thing that its sentence mentions, and any names."""
    phrases = find_phrases(candidate.claim)
    return {phrase.head for phrase in phrases if phrase.kind != "thing" or phrase is phrases[0]}


def _shared_subject(inquiry: Inquiry, one: Candidate, other: Candidate) -> float:
    """That the race was moved says nothing of the day on which somebody moves house."""
    texts = " ".join(one.message.texts().values()), without_the_move(" ".join(other.message.texts().values()))
    ours, theirs = (set(inquiry.reading.terms).intersection(index_terms(text)) for text in texts)
    shared, either = (sum(map(inquiry.retriever.rarity, terms)) for terms in (ours & theirs, ours | theirs))
    return shared / either if either else 0
