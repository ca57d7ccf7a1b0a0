"""Turns message ids into evidence: dated twice, with the telling part marked and outdated facts flagged."""

from collections.abc import Mapping, Sequence

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.retrieval import Match
from memory_core.ask.trace import Evidence, Quote
from memory_core.graph.facts import DatedFact, superseded_in
from memory_core.graph.times import event_times, period_of
from memory_core.language.aspects import asks_about
from memory_core.language.terms import query_terms
from memory_core.language.wording import day_in_words

MOST_DATES = 3
CHECKED_FOR_CHANGES = 10


def gather(inquiry: Inquiry, message_ids: Sequence[int], matches: Mapping[int, Match] | None = None) -> list[Evidence]:
    """Each quotes the passage that best fits the question, unless `matches` says what another search found in it."""
    inquiry.rank(message_ids)
    times = event_times(inquiry.session, message_ids)
    outdated = superseded_in(inquiry.session, message_ids, inquiry.scope)
    evidence = []
    for id_, message in inquiry.messages(message_ids).items():
        match = (matches or {}).get(id_) or inquiry.matches.get(id_)
        evidence.append(
            Evidence(
                **dict(message),
                quote=Quote.model_validate(match.passage, from_attributes=True) if match else None,
                happened=list(dict.fromkeys(str(period_of(row)) for row in times.get(id_, [])))[:MOST_DATES],
                superseded=[_what_changed(fact) for fact in outdated if fact.message_id == id_],
            )
        )
    return evidence


def latest_first(inquiry: Inquiry, ranked: list[int]) -> list[int]:
    """When the question asks about a fact that changed, its latest statement goes ahead of the earlier ones.

    A question about a particular time is left alone: it may well want what held then.
    """
    if inquiry.reading.periods:
        return ranked
    asked = set(query_terms(inquiry.trace.question))
    order = list(ranked)
    for fact in superseded_in(inquiry.session, ranked[:CHECKED_FOR_CHANGES], inquiry.scope):
        names_old_value = asked.issuperset(query_terms(fact.value))
        if fact.superseded_by is None or names_old_value or not asks_about(fact.aspect, asked):
            continue
        place, latest = order.index(fact.message_id), fact.superseded_by.message_id
        if latest not in order[:place]:
            order = [*order[:place], latest, *(id_ for id_ in order[place:] if id_ != latest)]
    return order


def _what_changed(fact: DatedFact) -> str:
    latest = fact.superseded_by or fact
    when = f" ({day_in_words(latest.said)})" if latest.said else ""
    return f"{fact.aspect} “{fact.value}” was superseded by “{latest.value}”{when}"
