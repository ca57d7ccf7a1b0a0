"""Which part of the archive a summary is asked of: its days, conversations and people, as episodes of the timeline."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import chain

from sqlmodel import col, select

from memory_core.ask.inquiry import Inquiry
from memory_core.language.dates import Period
from memory_core.language.phrases import find_phrases
from memory_core.language.terms import index_terms, query_terms
from memory_core.language.wording import counted, shortened
from memory_core.question.crossing_out import phrase
from memory_core.question.reading import read_time
from memory_core.question.vocabulary import ALIKE, PERIOD_WORDS, pattern
from memory_core.store.messages import count_messages, in_order
from memory_core.store.models import Conversation, StoredMessage
from memory_core.store.scope import Scope
from memory_core.store.timeline_models import TimelineEvent

FEW_MESSAGES, FEW_WHEN_NAMED = 60, 250
"""So few are read whole even for one subject: in all, and in days or a conversation that the user named."""
CHATS_NAMED = 3

_A_CHAT = phrase(pattern(r"(?i)$conversation|groups?|channels?"))
_NO_SUBJECT = phrase(
    "(?i)"
    + "|".join(
        [ALIKE["summary"], ALIKE["discussing"], *PERIOD_WORDS.values(), pattern("$message|$ticket|$harmless|$filler")]
    )
)


@dataclass(frozen=True)
class Stretch:
    episodes: list[list[int]]
    """Message ids. The episodes are in the order in which they began."""
    words: str
    """Such as "in “Family”, May 2025". Empty for all that the question may read."""

    @property
    def messages(self) -> list[int]:
        return list(chain.from_iterable(self.episodes))


def stretch_asked(inquiry: Inquiry) -> Stretch | None:
    """None when the summary is of a subject, which has to be searched for."""
    reading = inquiry.reading
    periods, about = _periods_and_subject(inquiry)
    people = {term for name in reading.main_names for term in index_terms(name)}
    chats = _chats_named(inquiry, about)
    named = {term for name in chats.values() for term in index_terms(name)}
    since = min((period.start for period in periods), default=date.min)
    until = max((period.end for period in periods), default=date.max)
    scope = inquiry.scope.narrowed(
        Scope(
            conversation_ids=tuple(chats),
            since=None if since == date.min else since,
            until=None if until == date.max else until,
        )
    )
    few = FEW_MESSAGES if scope == Scope() else FEW_WHEN_NAMED
    if about - people - named and scope and count_messages(inquiry.session, scope) > few:
        return None
    taking_part = [person.label for person in reading.people if named.isdisjoint(index_terms(person.label))]
    titles = [f"“{shortened(name, 60)}”" for name in chats.values()]
    days = periods[0] if len(periods) == 1 else Period(since, until, "range")
    words = [
        f"in {' and '.join(titles) if len(titles) <= CHATS_NAMED else counted(len(titles), 'conversation')}"
        * bool(chats),
        f"where {' or '.join(taking_part)} took part" * bool(taking_part),
        f"dated {days}" if periods else "",
    ]
    episodes = _episodes(inquiry, scope, reading.speakers if taking_part else ()) if scope else []
    return Stretch(episodes, ", ".join(filter(None, words)))


def _periods_and_subject(inquiry: Inquiry) -> tuple[tuple[Period, ...], set[str]]:
    """The subject is the terms of the things and names that are left without the words that any request may have."""
    reading = inquiry.reading
    rest = _A_CHAT.sub(" ", _NO_SUBJECT.sub(" ", reading.timeless))
    things = {term for thing in find_phrases(reading.timeless) for term in index_terms(thing.text)}
    # The tagger reads a bare command poorly, and misses names in it.
    things.update(term for word in reading.timeless.split()[1:] if word[0].isupper() for term in index_terms(word))
    periods = reading.periods
    # Elsewhere a bare "May" is as likely a name or a verb. Here it is what is to be summed up.
    for word in [] if periods else re.findall(r"\w+", rest):
        if word.lower() not in reading.main_names and (meant := read_time(inquiry.session, f"in {word}").periods):
            periods, things = (*periods, *meant), things.difference(index_terms(word))
    return periods, things.intersection(query_terms(rest))


def _chats_named(inquiry: Inquiry, about: set[str]) -> dict[int, str]:
    """By a whole name or, where the question speaks of a chat, by part of one. A person's name alone means them."""
    reading = inquiry.reading
    titles = dict(inquiry.session.exec(select(Conversation.id, Conversation.name)).all()) if about else {}
    terms = {id_: set(query_terms(name)) for id_, name in titles.items()}
    is_a_chat, asked = _A_CHAT.search(reading.text), set(index_terms(inquiry.trace.question))
    people = {term for name in reading.main_names for term in index_terms(name)}
    whole = {id_: own for id_, own in terms.items() if own & about and own <= asked and (is_a_chat or own - people)}
    found = [id_ for id_, own in whole.items() if not any(own < other for other in whole.values())]
    if not found and is_a_chat:
        wanted, names = about - people, people & (asked | about)
        found = [id_ for id_, own in terms.items() if wanted <= own and (not names or own & people)]
    return {id_: titles[id_] for id_ in found}


def _episodes(inquiry: Inquiry, scope: Scope, speakers: tuple[str, ...]) -> list[list[int]]:
    """Messages that the timeline has not reached yet go by their conversation."""
    rows = (
        select(StoredMessage.id, TimelineEvent.episode_id, StoredMessage.conversation_id, StoredMessage.speaker)
        .outerjoin(TimelineEvent, col(TimelineEvent.message_id) == StoredMessage.id)
        .where(*scope.conditions())
    )
    episodes: dict[tuple[int | None, int], list[int]] = {}
    joined = set()
    for id_, episode, chat, speaker in inquiry.session.exec(in_order(rows)):
        episodes.setdefault((episode, chat), []).append(id_)
        if not speakers or speaker in speakers:
            joined.add((episode, chat))
    return [ids for key, ids in episodes.items() if key in joined]
