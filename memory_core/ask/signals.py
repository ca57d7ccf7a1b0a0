"""What a message's own content and its place in an episode say about whether it answers the question."""

import math
import re
from collections.abc import Collection
from datetime import date

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.retrieval import blended, scaled
from memory_core.ask.scores import Scores
from memory_core.graph.cues import messages_with_names
from memory_core.graph.times import event_times, places_in
from memory_core.language.dates import Period
from memory_core.language.terms import index_terms
from memory_core.store.messages import Message, episodes_of

# People tell of an event for some days after it.
TOLD_WITHIN_DAYS = 10
OPENING_TURNS = 2
LONG_ENOUGH = 400

_SELF = re.compile(r"\b(?:I|my|me|we|our)\b|私|僕|我", re.IGNORECASE)
_LISTENER = re.compile(r"\b(?:you|your)\b|あなた|你|您", re.IGNORECASE)


def weigh(inquiry: Inquiry, scores: Scores, message_ids: Collection[int]) -> None:
    """Brings messages into the running. Their matches must already be in `inquiry.matches`."""
    messages = inquiry.messages(message_ids)
    fit = scaled(inquiry.matches)
    scores.add("words", {id_: fit[id_][0] if id_ in fit else 0 for id_ in messages})
    scores.add("meaning", {id_: fit[id_][1] for id_ in messages if id_ in fit})
    _weigh_content(inquiry, scores, messages)
    _weigh_time(inquiry, scores, messages)
    _weigh_context(inquiry, scores, messages)


def _weigh_content(inquiry: Inquiry, scores: Scores, messages: dict[int, Message]) -> None:
    reading = inquiry.reading
    scores.mark("speaker", (id_ for id_, message in messages.items() if message.speaker in reading.speakers))
    sizes = {id_: sum(len(text.encode()) for text in message.texts().values()) for id_, message in messages.items()}
    scores.add("length", {id_: math.log1p(min(size, LONG_ENOUGH) / 20) for id_, size in sizes.items()})
    scores.mark("about_listener", (id_ for id_, message in messages.items() if about_listener(message.text)))
    named = messages_with_names(inquiry.session, messages)
    scores.mark("has_name", named)
    scores.mark("names_answer", named if reading.wants_name else ())


def about_listener(text: str) -> bool:
    return len(_LISTENER.findall(text)) > len(_SELF.findall(text))


def about_speaker(text: str) -> bool:
    return len(_SELF.findall(text)) > len(_LISTENER.findall(text))


def _weigh_time(inquiry: Inquiry, scores: Scores, messages: dict[int, Message]) -> None:
    times = event_times(inquiry.session, messages)
    scores.mark("has_date", times)
    scores.mark("tells_when", times if inquiry.reading.wants_date else ())
    days = {id_: message.time.date() for id_, message in messages.items() if message.time}
    for period in inquiry.reading.periods:
        scores.mark("said_then", (id_ for id_, day in days.items() if period.start <= day <= period.end))
        scores.mark("said_soon_after", (id_ for id_, day in days.items() if period.start <= day <= told_by(period)))
        scores.mark("happened_then", (id_ for id_, rows in times.items() if any(places_in(r, period) for r in rows)))


def told_by(period: Period) -> date:
    return date.fromordinal(min(period.end.toordinal() + TOLD_WITHIN_DAYS, date.max.toordinal()))


def _weigh_context(inquiry: Inquiry, scores: Scores, messages: dict[int, Message]) -> None:
    """In chat the answer is often the turn after the one that matches, and a question's words span several turns."""
    fit = blended(inquiry.matches)
    episodes = episodes_of(inquiry.session, messages)
    placed = {id_ for episode in episodes for id_ in episode}
    episodes += [[id_] for id_ in messages if id_ not in placed]
    matched = inquiry.messages([id_ for episode in episodes for id_ in episode if id_ in fit])
    rarities = {term: inquiry.retriever.rarity(term) for term in inquiry.reading.terms}
    whole = sum(rarity for term, rarity in rarities.items() if inquiry.retriever.occurrences(term)) or 1
    terms = {
        id_: rarities.keys() & set(index_terms(match.passage.statement or message.text_at(match.passage)))
        for id_, message in matched.items()
        if (match := inquiry.matches[id_]).words
    }
    for episode in episodes:
        best = max(fit.get(id_, 0) for id_ in episode)
        padded = [0, 0, *episode, 0]
        for place, id_ in enumerate(episode):
            if id_ not in messages:
                continue
            earlier, previous, _, following = window = padded[place : place + 4]
            nearby = set().union(*(terms.get(turn, ()) for turn in window))
            asked = previous in matched and _ends_in_question(matched[previous].text)
            values = {
                "episode": best,
                "opens_episode": place < OPENING_TURNS,
                "words_nearby": sum(rarities[term] for term in nearby) / whole,
                "answers_match": fit[previous] if asked else 0,
                "after_match": fit.get(earlier, 0),
                "before_match": fit.get(following, 0),
            }
            for signal, value in values.items():
                scores.add(signal, {id_: value})


def _ends_in_question(text: str) -> bool:
    return "?" in text[-200:] or "？" in text[-200:]
