"""Hops through the semantic and topic layers."""

from collections import Counter
from dataclasses import dataclass, field

from memory_core.ask.finding import Finding, Place, ToolError
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.tools.base import Tool, require_cue
from memory_core.graph import nodes
from memory_core.graph.cues import cue_by_key, exact_cue
from memory_core.graph.draft import chat_cue
from memory_core.graph.facts import DatedFact, aspects_of, facts_of
from memory_core.graph.mentions import find_topics
from memory_core.graph.topics import summarise, topic_events
from memory_core.language.wording import counted
from memory_core.store.models import Cue

MOST_ASPECTS = 30
MOST_FACTS = 25
MOST_TOPICS = 4


@dataclass
class Facts(Finding):
    facts: list[DatedFact] = field(default_factory=list)


def _subject(inquiry: Inquiry, name: str, aspect: str | None = None) -> Cue:
    """A person, or a conversation, which owns facts such as "the launch date"."""
    session = inquiry.session
    candidates = filter(None, [exact_cue(session, name), cue_by_key(session, chat_cue(name).key)])
    known = [
        cue
        for cue in candidates
        if any(aspect in (None, name.casefold()) for name in aspects_of(session, cue, inquiry.scope))
    ]
    return known[0] if known else require_cue(inquiry, name)


class PersonAspects(Tool[Facts]):
    """List what kinds of fact are known about a person (home, job, likes...), with counts."""

    name = "person_aspects"
    person: str

    def run(self, inquiry: Inquiry) -> Facts:
        person = _subject(inquiry, self.person)
        facts = facts_of(inquiry.session, person, inquiry.scope)
        aspects = Counter(fact.aspect for fact in facts).most_common(MOST_ASPECTS)
        return Facts(
            f"{counted(len(aspects), 'aspect')} of {person.label}",
            notes=[", ".join(f"{aspect} ({count})" for aspect, count in aspects)],
            hops=[(nodes.cue(person), nodes.aspect(person, aspect)) for aspect, _ in aspects],
            facts=facts,
        )


class PersonFacts(Tool[Facts]):
    """List a person's facts for one aspect, newest first. Facts are partial: search for the rest."""

    name = "person_facts"
    person: str
    aspect: str

    def run(self, inquiry: Inquiry) -> Facts:
        person = _subject(inquiry, self.person, self.aspect.casefold())
        spellings = aspects_of(inquiry.session, person, inquiry.scope)
        spellings = [aspect for aspect in spellings if aspect.casefold() == self.aspect.casefold()]
        facts = facts_of(inquiry.session, person, inquiry.scope, spellings, MOST_FACTS)
        if not facts:
            known = facts_of(inquiry.session, person, inquiry.scope)
            aspects = ", ".join(a for a, _ in Counter(fact.aspect for fact in known).most_common(MOST_ASPECTS))
            raise ToolError(f"No “{self.aspect}” is known for {person.label}. Known aspects: {aspects or 'none'}.")
        aspect = nodes.aspect(person, facts[0].aspect)
        hops: list[tuple[Place, Place]] = [(nodes.cue(person), aspect)]
        for fact in facts:
            hops += [(aspect, nodes.fact(fact)), (nodes.fact(fact), fact.message_id)]
        return Facts(
            f"{counted(len(facts), 'fact')} on {person.label}: {facts[0].aspect}",
            events=list(dict.fromkeys(fact.message_id for fact in facts)),
            notes=["; ".join(f"{nodes.fact(fact).label} (m{fact.message_id})" for fact in facts)],
            hops=hops,
            facts=facts,
        )


class TopicEvents(Tool[Finding]):
    """Read the messages on a topic across conversations, including turns that do not name it. Give one noun."""

    name = "topic_events"
    topic: str

    def run(self, inquiry: Inquiry) -> Finding:
        topics = find_topics(inquiry.session, self.topic, MOST_TOPICS)
        members = [
            (topic, events) for topic in topics if (events := topic_events(inquiry.session, topic, inquiry.scope))
        ]
        if not members:
            raise ToolError(f"There is no topic “{self.topic}”. Use search, or event_cues for a message's topics.")
        origin = {event.id: nodes.topic(topic) for topic, events in reversed(members) for event in events}
        ranked = inquiry.rank(origin)
        return Finding(
            f"{counted(len(ranked), 'message')} on {', '.join(topic.label for topic, _ in members)}",
            ranked,
            notes=[f"{topic.label}: {summarise(events)}" for topic, events in members],
            hops=[(origin[event], event) for event in ranked],
        )
