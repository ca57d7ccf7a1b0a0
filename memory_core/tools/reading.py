"""Messages with the turns that explain them: hits with their replies, and a period or a conversation in order."""

from dataclasses import dataclass, replace
from datetime import date

from sqlalchemy import func, tuple_
from sqlmodel import col, select

from memory_core.graph import nodes
from memory_core.language.wording import counted
from memory_core.store.messages import count_messages, ids_around, in_order
from memory_core.store.models import Conversation, StoredMessage
from memory_core.store.scope import Scope
from memory_core.store.threads import linked_to
from memory_core.store.timeline_models import TimelineEpisode, TimelineEvent
from memory_core.timeline.episodes import load_episodes
from memory_core.tools.base import EventId, EventIds, Tool, require_events
from memory_core.tools.context import ToolContext
from memory_core.tools.episodic import Neighbours, follow_on
from memory_core.tools.finding import Finding, Place, ToolError
from memory_core.tools.search import Search, label_of, scope_asked

HITS_WITH_REPLIES, LEADING_HITS = 5, 3
# A turn of so few characters costs next to nothing, and means nothing without the one before it.
SHORT_TURN = 60
TURNS_AROUND = 4
MOST_READ, MOST_OUTLINED = 300, 12


class Replies(Tool[Finding]):
    """Puts after each of the best hits the turns that it needs. No model is offered it."""

    name = "replies"
    events: list[int]
    reach: int = 0
    """The first hit gets so many turns on either side, whatever they say."""

    def run(self, context: ToolContext) -> Finding:
        order, hops = self.events[:LEADING_HITS], list[tuple[Place, Place]]()
        for place, hit in enumerate(self.events[:HITS_WITH_REPLIES]):
            turns = _needed_with(context, hit, 0 if place else self.reach)
            hops += [(hit, turn) for turn in turns if turn not in self.events[:HITS_WITH_REPLIES]]
            order += [hit, *turns]
        summary = f"{counted(len({turn for _, turn in hops}), 'turn')} beside the best messages"
        return Finding(summary, list(dict.fromkeys([*order, *self.events])), hops=hops)


def _needed_with(context: ToolContext, hit: int, reach: int) -> list[int]:
    """Nearest first."""
    around = ids_around(context.session, hit, max(reach, 1))
    turns = context.messages(context.in_scope(around))
    if hit not in turns:
        return []
    steps = {id_: place - around.index(hit) for place, id_ in enumerate(around)}

    def is_needed(id_: int) -> bool:
        earlier, later = (turns[one].text for one in sorted((hit, id_), key=steps.__getitem__))
        asks, is_short = "?" in earlier or "？" in earlier, len(later) <= SHORT_TURN
        return bool(reach) or ((asks or is_short) if steps[id_] > 0 else (asks and is_short))

    near = [id_ for id_ in turns if id_ != hit and follow_on(turns[hit], turns[id_]) and is_needed(id_)]
    threaded = [id_ for id_ in context.in_scope(linked_to(context.session, hit, 1)) if id_ != hit]
    return [*threaded, *sorted(near, key=lambda id_: (abs(steps[id_]), -steps[id_]))]


class EpisodesAround(Tool[Finding]):
    """The hits, and then the turns near them in their episodes of the timeline. No model is offered it."""

    name = "episodes"
    events: list[int]

    def run(self, context: ToolContext) -> Finding:
        holding = select(TimelineEvent.episode_id).where(col(TimelineEvent.message_id).in_(self.events))
        episodes = load_episodes(context.session, set(context.session.exec(holding)), context.scope)
        origins: dict[int, int] = {}
        for hit in self.events:
            for ids in (episode.message_ids for episode in episodes if hit in episode.message_ids):
                for turn in ids[max(ids.index(hit) - TURNS_AROUND, 0) : ids.index(hit) + TURNS_AROUND + 1]:
                    origins.setdefault(turn, hit)
        hops: list[tuple[Place, Place]] = [(hit, turn) for turn, hit in origins.items() if turn not in self.events]
        summary = f"{counted(len(hops), 'more turn')} in {counted(len(episodes), 'episode')}"
        return Finding(summary, list(dict.fromkeys([*self.events, *origins])), hops=hops)


class SearchWithReplies(Search):
    """Find messages by words and meaning. Days are YYYY-MM-DD."""

    def run(self, context: ToolContext) -> Finding:
        found = super().run(context)
        beside = Replies(events=found.events).run(context)
        return replace(found, events=beside.events, hops=[*found.hops, *beside.hops], worth_reading=10)


@dataclass(kw_only=True)
class Passage(Finding):
    """Its events are the first of `total`, in the order in which they were said."""

    total: int
    outline: list[str]
    """The longest episodes of the whole."""


class Read(Tool[Finding]):
    """Read messages in full with the turns around them, or a period or conversation in order."""

    name = "read"
    around: EventIds | None = None
    since: date | None = None
    until: date | None = None
    conversation: str | None = None
    after: EventId | None = None

    def run(self, context: ToolContext) -> Finding:
        if self.around:
            return replace(Neighbours(events=self.around, reach=TURNS_AROUND).run(context), in_full=self.around)
        scope = scope_asked(context, self.since, self.until, self.conversation)
        if scope is None:
            raise ToolError("The user's filters leave none of that.")
        session, later = context.session, []
        if self.after is not None:
            last = session.get_one(StoredMessage, require_events(context, [self.after])[0])
            later = [tuple_(col(StoredMessage.order_time), col(StoredMessage.id)) > (last.order_time, last.id)]
        events = list(
            session.exec(in_order(select(StoredMessage.id).where(*scope.conditions(), *later)).limit(MOST_READ))
        )
        left = session.exec(select(func.count()).select_from(StoredMessage).where(*scope.conditions(), *later)).one()
        label = label_of(self.since, self.until, self.conversation) or "the whole archive"
        summary = f"{counted(count_messages(session, scope), 'message')}: {label}"
        node, outline = nodes.period(label), [] if later else _outline(context, scope)
        return Passage(summary, events, hops=[(node, event) for event in events], total=left, outline=outline)


def _outline(context: ToolContext, scope: Scope) -> list[str]:
    """Only of episodes that lie wholly in scope, since a description draws on all of its episode."""
    size, episode = func.count(), TimelineEpisode
    longest = (
        select(func.min(StoredMessage.id), func.min(StoredMessage.time), Conversation.name, episode.description)
        .select_from(TimelineEvent)
        .join(StoredMessage)
        .join(episode)
        .join(Conversation, col(Conversation.id) == episode.conversation_id)
        .where(*scope.conditions(), episode.description != "")
        .group_by(col(episode.id), col(Conversation.name))
        .having(size == episode.messages)
        .order_by(size.desc(), col(episode.id))
        .limit(MOST_OUTLINED)
    )
    rows = sorted(context.session.exec(longest), key=lambda row: (str(row[1]), row[0]))
    return [f"m{id_}, {time.date() if time else 'undated'}, {chat}: {about}" for id_, time, chat, about in rows]
