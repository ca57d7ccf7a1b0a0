"""Reconstruction without a model: a scored walk over the graph, through the same tools that a model gets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from time import perf_counter

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.retrieval import SEARCH_DEPTH
from memory_core.ask.scores import WEIGHTS, Scores
from memory_core.ask.signals import told_by, weigh
from memory_core.ask.tools import CueTags, EventCues, Neighbours, PersonFacts, Search, TagEvents, TopicEvents
from memory_core.ask.trace import Step
from memory_core.graph.cues import event_counts
from memory_core.graph.facts import facts_of
from memory_core.graph.times import happened_during
from memory_core.graph.topics import topics_of
from memory_core.language.aspects import asks_about
from memory_core.language.terms import query_terms
from memory_core.language.wording import counted

MOST_FILTERS = 3
EVENTS_PER_HOP = 40
TAGS_PER_CUE = 8
TURNS_AROUND = 20
CLUE_SOURCES = 2
MOST_CLUES = 3
# A name that fills the archive leads everywhere, which is to say nowhere.
COMMONEST_CLUE = 12
CLOSELY_READ = 30


@dataclass
class Walked:
    ranked: list[int]
    scores: Scores
    closeness: dict[int, float]
    """The reranker's log-odds for the messages that it read."""


def walk(inquiry: Inquiry, weights: Mapping[str, float] = WEIGHTS) -> Walked:
    """A hop whose signals all weigh nothing is not taken."""
    scores = Scores(weights)
    _search(inquiry, scores)
    if scores.uses("cue", "cue_and_tag"):
        _follow_cues(inquiry, scores)
    if scores.uses("fact"):
        _follow_people(inquiry, scores)
    if scores.uses("topic"):
        _follow_topics(inquiry, scores)
    if scores.signals and scores.uses("answers_match", "after_match", "before_match"):
        reason = "The answer may be a reply to a match, or the turn before it."
        _reach(inquiry, scores, inquiry.call(Neighbours(events=scores.ranked()[:TURNS_AROUND], reason=reason)).events)
    if scores.signals and scores.uses("clue"):
        _follow_clues(inquiry, scores)
    closeness = _read_closely(inquiry, scores) if scores.uses("close_reading") else {}
    return Walked(scores.ranked(), scores, closeness)


def _reach(inquiry: Inquiry, scores: Scores, events: list[int]) -> None:
    if new := [event for event in events if event not in scores.signals]:
        weigh(inquiry, scores, inquiry.rank(new))


def _search(inquiry: Inquiry, scores: Scores) -> None:
    reading = inquiry.reading
    query = reading.subject
    inquiry.matches |= inquiry.call(Search(query=query, reason="Start from the question's words and meaning.")).matches
    searches = []
    if len(inquiry.matches) >= SEARCH_DEPTH // 2:  # Otherwise that one search has as good as seen everything.
        for person in reading.people if scores.uses("speaker") else ():
            searches.append(Search(query=query, speaker=person.label, reason="The question names this person."))
        for period in reading.periods[::-1] if scores.uses("said_then", "said_soon_after") else ():
            since, until = (None if day in (date.min, date.max) else day for day in (period.start, told_by(period)))
            searches.append(Search(query=query, since=since, until=until, reason=f"The question means {period}."))
    for search in searches[: 2 * MOST_FILTERS]:
        inquiry.matches |= inquiry.call(search).matches
    weigh(inquiry, scores, list(inquiry.matches))
    for period in reading.periods[-MOST_FILTERS:] if scores.uses("happened_then") else ():
        _reach(inquiry, scores, happened_during(inquiry.session, period, inquiry.scope, SEARCH_DEPTH))


def _follow_cues(inquiry: Inquiry, scores: Scores) -> None:
    """Cue -> tag -> event. A tag that the question also mentions marks the very branch it asks about."""
    asked = set(inquiry.reading.terms)
    for cue in inquiry.reading.cues:
        branches = inquiry.call(CueTags(cue=cue.label, reason="The question mentions it.")).branches
        if not branches:
            continue
        others = asked.difference(query_terms(cue.label))
        apt = [branch for branch in branches if others.intersection(query_terms(branch.tag.label))]
        tags = list(dict.fromkeys(branch.tag.label for branch in [*apt, *branches]))[:TAGS_PER_CUE]
        reason = "These tags fit the question best."
        events = inquiry.call(TagEvents(cue=cue.label, tags=tags, reason=reason)).events[:EVENTS_PER_HOP]
        _reach(inquiry, scores, events)
        scores.add("cue", dict.fromkeys(events, _specificity(len({branch.message_id for branch in branches}))))
        scores.mark("cue_and_tag", (branch.message_id for branch in apt if branch.message_id in events))


def _follow_people(inquiry: Inquiry, scores: Scores) -> None:
    """Person -> aspect -> fact, for the aspects that the question asks about."""
    asked = set(query_terms(inquiry.trace.question))
    for person in inquiry.reading.people[:MOST_FILTERS]:
        aspects = {fact.aspect for fact in facts_of(inquiry.session, person, inquiry.scope)}
        for aspect in sorted(aspect for aspect in aspects if asks_about(aspect, asked))[:MOST_FILTERS]:
            tool = PersonFacts(person=person.label, aspect=aspect, reason="The question asks about this aspect.")
            events = inquiry.call(tool).events
            _reach(inquiry, scores, events)
            scores.mark("fact", events)


def _follow_topics(inquiry: Inquiry, scores: Scores) -> None:
    """Topic -> events, from the best matches' topics that the question names."""
    asked = set(inquiry.reading.terms)
    labels = dict.fromkeys(topic.label for topic, _ in topics_of(inquiry.session, scores.ranked()[:TURNS_AROUND]))
    for label in [label for label in labels if asked.issuperset(query_terms(label))][:CLUE_SOURCES]:
        events = inquiry.call(TopicEvents(topic=label, reason="The question is on this topic.")).events
        _reach(inquiry, scores, events[:EVENTS_PER_HOP])
        scores.add("topic", dict.fromkeys(events[:EVENTS_PER_HOP], _specificity(len(events))))


def _follow_clues(inquiry: Inquiry, scores: Scores) -> None:
    """The reverse hop: a name or id in the best messages, which the question did not know, is the next cue."""
    sources = scores.ranked()[:CLUE_SOURCES]
    reason = "Look in the best matches for a name or id that the question does not give."
    branches = inquiry.call(EventCues(events=sources, reason=reason)).branches
    asked = set(query_terms(inquiry.trace.question))
    counts = event_counts(inquiry.session, {branch.cue.id for branch in branches})
    clues = {
        branch.cue.id: branch.cue
        for branch in sorted(branches, key=lambda branch: sources.index(branch.message_id))
        if branch.cue.kind in ("name", "id")
        and 1 < counts.get(branch.cue.id, 0) <= COMMONEST_CLUE
        and not asked.issuperset(query_terms(branch.cue.label))
    }
    for cue in list(clues.values())[:MOST_CLUES]:
        reached = inquiry.call(TagEvents(cue=cue.label, reason="A new clue, from one of the best matches.")).events
        events = [event for event in reached if event not in sources]
        _reach(inquiry, scores, events)
        scores.add("clue", dict.fromkeys(events, _specificity(len(events))))


def _read_closely(inquiry: Inquiry, scores: Scores) -> dict[int, float]:
    started = perf_counter()
    best = [event for event in scores.ranked() if event in inquiry.matches][:CLOSELY_READ]
    messages = inquiry.messages(best)
    texts = [message.spoken(message.text_at(inquiry.matches[id_].passage)) for id_, message in messages.items()]
    logits = inquiry.retriever.rerank(inquiry.trace.question, texts)
    if logits is None:
        return {}
    closeness = dict(zip(messages, logits, strict=True))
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


def _specificity(events: int) -> float:
    """1 for a cue that leads to one message, and less the more it leads to."""
    return 1 / math.sqrt(max(events, 1))
