"""Free-text search. MRAgent has none, and most of its wrong answers never reach a right turn for that reason."""

from datetime import date

from pydantic import Field
from sqlmodel import col, select

from memory_core.graph import nodes
from memory_core.graph.cues import exact_cue
from memory_core.graph.people import speakers_named
from memory_core.language.dates import Period
from memory_core.language.terms import query_terms
from memory_core.language.wording import counted
from memory_core.retrieval.search import blended
from memory_core.store.messages import all_speakers
from memory_core.store.models import Conversation
from memory_core.store.scope import Scope
from memory_core.tools.base import Tool
from memory_core.tools.context import ToolContext
from memory_core.tools.finding import Finding, ToolError

MOST_SUGGESTIONS = 20


class Search(Tool[Finding]):
    """Find messages and screenshot text by words and meaning, or more of a long one. since and until: the day said."""

    name = "search"
    query: str = Field(max_length=4000)
    speaker: str | None = None
    since: date | None = None
    until: date | None = None
    conversation: str | None = None

    def run(self, context: ToolContext) -> Finding:
        scope = scope_asked(context, self.since, self.until, self.conversation, self.speaker)
        matches = context.retriever.search(self.query, query_terms(self.query), scope) if scope else {}
        events = list(blended(matches))
        with_words = sum(match.words > 0 for match in matches.values())
        summary = f"Ranked {counted(len(events), 'message')}, {with_words} with some of the words"
        filters = label_of(self.since, self.until, self.speaker, self.conversation)
        node = nodes.search(f"{filters}: {self.query}" if filters else self.query)
        return Finding(summary, events, hops=[(node, event) for event in events], matches=matches)


class Nearest(Tool[Finding]):
    """The `rag` baseline's one step. No model is offered it."""

    name = "nearest"
    query: str
    count: int

    def run(self, context: ToolContext) -> Finding:
        matches = context.retriever.nearest(self.query, context.scope, self.count)
        node = nodes.search(self.query)
        summary = f"The {counted(len(matches), 'nearest message')}"
        return Finding(summary, list(matches), hops=[(node, event) for event in matches], matches=matches)


def scope_asked(
    context: ToolContext, since: date | None, until: date | None, conversation: str | None, speaker: str | None = None
) -> Scope | None:
    """None when the user's filters leave nothing of it."""
    if since and until and since > until:
        raise ToolError("since is later than until. Swap them.")
    asked = Scope(
        speakers=_speakers(context, speaker) if speaker else (),
        conversation_ids=_conversations(context, conversation) if conversation else (),
        since=since,
        until=until,
    )
    return context.scope.narrowed(asked)


def label_of(since: date | None, until: date | None, *names: str | None) -> str:
    days = Period(since or date.min, until or date.max, "range") if since or until else None
    return ", ".join(str(part) for part in (*names, days) if part)


def _speakers(context: ToolContext, name: str) -> tuple[str, ...]:
    person = exact_cue(context.session, name)
    if person and (speakers := speakers_named(context.session, person)):
        return speakers
    known = all_speakers(context.session)
    if speakers := tuple(speaker for speaker in known if name.casefold() in speaker.casefold()):
        return speakers
    raise ToolError(f"No speaker is called “{name}”. Speakers include: {', '.join(known[:MOST_SUGGESTIONS])}.")


def _conversations(context: ToolContext, name: str) -> tuple[int, ...]:
    named = select(Conversation).where(col(Conversation.name).icontains(name, autoescape=True))
    if found := context.session.exec(named).all():
        return tuple(row.id for row in [row for row in found if row.name == name] or found)
    known = context.session.exec(select(Conversation.name).limit(MOST_SUGGESTIONS))
    raise ToolError(f"No conversation is called “{name}”. Conversations include: {', '.join(known)}.")
