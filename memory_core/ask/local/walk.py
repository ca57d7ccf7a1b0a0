"""Reconstruction without a model: a scored walk over the graph, through the same tools that a model gets.

It leaves the question's own cues and the topics to a model, since a search has found their messages already.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from time import perf_counter

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.signals import told_by, weigh, weigh_cues
from memory_core.ask.trace import Step
from memory_core.graph import nodes
from memory_core.graph.cues import cues_in
from memory_core.graph.facts import aspects_of, superseded_in
from memory_core.language.aspects import asks_about
from memory_core.language.english import is_english_prose, may_be_english
from memory_core.language.terms import query_terms
from memory_core.language.wording import counted
from memory_core.question.photos import PhotoRequest, read_photo_request, scene_in
from memory_core.retrieval.scores import Scores, weights_for
from memory_core.retrieval.search import SEARCH_DEPTH
from memory_core.retrieval.spreading import spread
from memory_core.store.messages import ids_around
from memory_core.tools import EventsDuring, FindImages, Neighbours, PersonFacts, Search
from memory_core.tools.episodic import MOST_REACH
from memory_core.tools.finding import Finding, Place
from memory_core.tools.images import Pictured

MOST_FILTERS = 3
TURNS_AROUND = 10
CLOSELY_READ, CLOSELY_READ_CHARACTERS = 24, 8000
LEADING, SPREAD_OVER = 10, 200
CHECKED_FOR_CHANGES = 10
MOST_ON_ONE_ID = 3
OPENS_A_CHAT = 5


@dataclass
class Walked:
    ranked: list[int]
    scores: Scores
    closeness: dict[int, float]
    """The reranker's log-odds for the messages that it read."""
    pictured: Pictured | None = None
    """What a search among the images found, if there was one."""


def walk(inquiry: Inquiry, among: Sequence[int] = ()) -> Walked:
    """With `among`, only those messages are ranked."""
    scores, without = Scores(weights_for(inquiry.reading.asks)), inquiry.trace.without
    hops, facts = "loop" not in without and not among, "semantic" not in without
    _search(inquiry, scores, narrower=hops)
    pictured = None
    if among:
        _reach(inquiry, scores, list(among))
        scores.signals = {event: scores.signals[event] for event in among if event in scores.signals}
    elif "visual" not in without:
        pictured = _look(inquiry, scores)
    if hops and facts:
        _follow_people(inquiry, scores)
    if hops and scores.signals:
        reason = "The answer may be in a reply to one of the best matches."
        _reach(inquiry, scores, inquiry.call(Neighbours(events=scores.ranked()[:TURNS_AROUND], reason=reason)).events)
        _read_on_from_id(inquiry, scores)
        _spread(inquiry, scores)
    closeness = _read_closely(inquiry, scores)
    ranked = scores.widened(LEADING)
    ranked = _latest_first(inquiry, ranked) if hops and facts else ranked
    return Walked(ranked, scores, closeness, pictured)


def _reach(inquiry: Inquiry, scores: Scores, events: list[int]) -> None:
    if new := [event for event in events if event not in scores.signals]:
        weigh(inquiry, scores, inquiry.rank(new))


def _search(inquiry: Inquiry, scores: Scores, *, narrower: bool) -> None:
    reading = inquiry.reading
    query = reading.subject
    inquiry.matches |= inquiry.call(Search(query=query, reason="Start from the question's words and meaning.")).matches
    if not narrower:
        weigh(inquiry, scores, list(inquiry.matches))
        return
    searches = []
    if len(inquiry.matches) >= SEARCH_DEPTH // 2:  # Otherwise that one search has as good as seen everything.
        for person in reading.people:
            searches.append(Search(query=query, speaker=person.label, reason="The question names this person."))
        for period in reading.periods[::-1]:
            since, until = (None if day in (date.min, date.max) else day for day in (period.start, told_by(period)))
            searches.append(Search(query=query, since=since, until=until, reason=f"The question means {period}."))
    for search in searches[: 2 * MOST_FILTERS]:
        inquiry.matches |= inquiry.call(search).matches
    weigh(inquiry, scores, list(inquiry.matches))
    if searches and reading.people and reading.in_a_crowd:
        named = inquiry.call(
            Search(query=" ".join(reading.main_names), reason="Others may have talked about them.")
        ).matches
        _reach(inquiry, scores, [event for event, match in named.items() if match.words])
    for period in reading.periods[-MOST_FILTERS:]:
        during = EventsDuring(
            first_day=period.start, last_day=period.end, reason="It may have been told at another time."
        )
        _reach(inquiry, scores, inquiry.call(during).events)


def photo_asked(inquiry: Inquiry) -> PhotoRequest | None:
    return read_photo_request(inquiry.reading.subject, has_example=bool(inquiry.trace.image_hash))


def _look(inquiry: Inquiry, scores: Scores) -> Pictured | None:
    """Without image vectors, a description would only search the images' text a second time."""
    request = photo_asked(inquiry)
    if inquiry.trace.image_hash:
        signal, tool = "like_example", FindImages(reason="The question comes with an image.")
    elif (inquiry.reading.intent.picture or (request and request.is_plain)) and inquiry.vision.has_vectors:
        description = request.description if request else scene_in(inquiry.reading.subject)
        signal, tool = "looks", FindImages(description=description, reason="The question is about an image.")
    else:
        return None
    found = inquiry.call(tool)
    _reach(inquiry, scores, found.events)
    scores.add(signal, {event: likeness**2 for event, likeness in found.likeness.items()})
    return found


def _spread(inquiry: Inquiry, scores: Scores) -> None:
    """Message -> cue -> message. The parts of a list are told in different words, but beside the same cues."""
    started, ranked = perf_counter(), scores.ranked()[:SPREAD_OVER]
    cues = cues_in(inquiry.session, ranked)
    weigh_cues(scores, cues)
    leading = scores.ranked()[:LEADING]
    reached = spread({event: 1 / place for place, event in enumerate(ranked[:LEADING], 1)}, cues)
    scores.add("activation", {event: activation.strength for event, activation in reached.items()})
    lifted = {event: reached[event] for event in scores.ranked()[:LEADING] if event not in leading and event in reached}
    hops: list[tuple[Place, Place]] = []
    for event, (_, source, cue) in lifted.items():
        hops += [(source, nodes.cue(cue)), (nodes.cue(cue), event)]
    step = Step(
        tool="spread",
        arguments={"events": ranked[:LEADING]},
        reason="Favour the messages that share cues with the best ones.",
        summary=f"Lifted {counted(len(lifted), 'message')} into the first {LEADING}",
        seconds=perf_counter() - started,
    )
    inquiry.record(step, Finding(step.summary, list(lifted), hops=hops))


def _follow_people(inquiry: Inquiry, scores: Scores) -> None:
    """Person -> aspect -> fact, for the aspects that the question asks about."""
    asked = set(query_terms(inquiry.reading.text))
    for person in inquiry.reading.people[:MOST_FILTERS]:
        aspects = aspects_of(inquiry.session, person, inquiry.scope)
        for aspect in [aspect for aspect in aspects if asks_about(aspect, asked)][:MOST_FILTERS]:
            tool = PersonFacts(person=person.label, aspect=aspect, reason="The question asks about this aspect.")
            events = inquiry.call(tool).events
            _reach(inquiry, scores, events)
            scores.mark("fact", events)


def _read_on_from_id(inquiry: Inquiry, scores: Scores) -> None:
    """A ticket gives its order's number once, near its start. What was said about the order comes after."""
    holders = [event for event, signals in scores.signals.items() if signals.get("exact") == 1]
    for holder in holders if len(holders) <= MOST_ON_ONE_ID else ():
        around = ids_around(inquiry.session, holder, MOST_REACH)
        place = around.index(holder)
        if place < OPENS_A_CHAT and place + 1 < len(around):
            hop = Neighbours(events=[holder], reach=MOST_REACH, reason="This chat is about the id.")
            read = inquiry.call(hop).events
            _reach(inquiry, scores, read)
            scores.mark("answers_id", set(read).intersection(around[place + 1 :]))


def _latest_first(inquiry: Inquiry, ranked: list[int]) -> list[int]:
    """When the question asks about a fact that changed, its latest statement goes ahead of the earlier ones.

    A question about a particular time is left alone: it may well want what held then.
    """
    if inquiry.reading.periods:
        return ranked
    asked = set(query_terms(inquiry.reading.text))
    order = list(ranked)
    for fact in superseded_in(inquiry.session, ranked[:CHECKED_FOR_CHANGES], inquiry.scope):
        names_old_value = asked.issuperset(query_terms(fact.value))
        if fact.latest is None or names_old_value or not asks_about(fact.aspect, asked):
            continue
        place, latest = order.index(fact.message_id), fact.latest.message_id
        if latest not in order[:place]:
            inquiry.call(PersonFacts(person=fact.subject, aspect=fact.aspect, reason="This was changed later."))
            order = [*order[:place], latest, *(id_ for id_ in order[place:] if id_ != latest)]
    return order


def _read_closely(inquiry: Inquiry, scores: Scores) -> dict[int, float]:
    started = perf_counter()
    texts = _english_passages(inquiry, [event for event in scores.ranked() if event in inquiry.matches])
    logits = inquiry.retriever.rerank(inquiry.reading.text, list(texts.values()))
    if logits is None:
        return {}
    best, closeness = list(texts), dict(zip(texts, logits, strict=True))
    floor = min(logits)
    scores.add("close_reading", {id_: logit - floor for id_, logit in closeness.items()})
    step = Step(
        tool="rerank",
        arguments={"events": best},
        reason="Read each of the best messages beside the question.",
        summary=f"Reordered {counted(len(best), 'message')}",
        seconds=perf_counter() - started,
    )
    inquiry.record(step)
    return closeness


def _english_passages(inquiry: Inquiry, ranked: list[int]) -> dict[int, str]:
    """As many of the best as there is time for. None if they are mostly in another language."""
    texts: dict[int, str] = {}
    for id_, message in inquiry.messages(ranked[:CLOSELY_READ]).items():
        if sum(map(len, texts.values())) < CLOSELY_READ_CHARACTERS:
            texts[id_] = message.spoken(message.searchable(inquiry.matches[id_].passage))
    english = {id_: text for id_, text in texts.items() if may_be_english(text)}
    typed = " ".join(message.text[:1000] for message in inquiry.messages(english).values())  # A receipt has no prose.
    return english if 2 * len(english) >= len(texts) and is_english_prose(typed) else {}
