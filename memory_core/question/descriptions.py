"""Finds what a question describes without naming it ("the man who fixed the boiler"), and asks for its name."""

import re
from dataclasses import dataclass

from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.language.phrases.english_tagger import tag
from memory_core.language.phrases.words import PartOfSpeech, Word, word_at, word_set

_OPENS = word_set("the our my")
_IN_A_PHRASE = (PartOfSpeech.NOUN, PartOfSpeech.ADJECTIVE, PartOfSpeech.NAME)
_BEFORE_A_NOUN = (PartOfSpeech.DETERMINER, PartOfSpeech.POSSESSIVE, PartOfSpeech.PREPOSITION)
_NEEDS_A_VERB = word_set("do does did will can would should could")
_BE = word_set("is are was were 's")
_ANYONE = word_set("person man woman guy lady one")
_OF_AN_AGENT = ("er", "or", "ist", "ian")
_DAY_OF = re.compile(
    r"\b(?:on )?the (?P<part>day|night)(?: (?P<side>of|before|after))? (?:that |when )?(?P<event>[^?,.]+)"
    r"|\bon (?P<name>(?!an? |any |each |every |one |wh|th(?:at|is) )(?:[\w'’]+ ){1,3}day)\b",
    re.IGNORECASE,
)
_SLEEP = re.compile(r"\b(?:a?sleep|slept)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Description:
    text: str
    question: str
    """Asks who or what it is."""
    before: str
    after: str

    def named(self, name: str) -> str:
        """The whole question, with the name in its place."""
        return f"{self.before}{name}{self.after}"


@dataclass(frozen=True)
class EventDay:
    description: Description
    """Its question asks when the event was."""
    days_later: int
    is_of_sleep: bool
    """A night's sleep is recorded under the morning on which it ends."""


def find_event_day(question: str) -> EventDay | None:
    """As in "on moving day", "the night before the operation" and "the day we left"."""
    if not (match := _DAY_OF.search(question)):
        return None
    event, side = match["event"] or match["name"], (match["side"] or "").lower()
    is_a_clause = match["event"] and (not side or any(word.tag is PartOfSpeech.VERB for word in tag(event)))
    asked = f"When was {'it that ' * bool(is_a_clause)}{event}?"
    is_night = (match["part"] or "").lower() == "night"
    if is_night and side == "after":  # That may be the same day's night, or the next one's.
        return None
    is_of_sleep = is_night and bool(_SLEEP.search(question))
    text = re.sub("(?i)^on ", "", match[0])
    description = Description(text, asked, question[: match.start()], question[match.end() :])
    return EventDay(description, {"before": -1, "after": 1}.get(side, 0) + is_of_sleep, is_of_sleep)


def find_description(question: str) -> Description | None:
    """The last, which is the innermost of "the place where our painter teaches"."""
    words = [word for word in tag(question) if word.tag is not PartOfSpeech.PUNCTUATION]
    for start in reversed(range(1, len(words))):
        if words[start].base in _OPENS and (found := _description(question, words, start)):
            return found
    return None


def _description(question: str, words: list[Word], start: int) -> Description | None:
    head = start
    while _is_in_a_phrase(word_at(words, head + 1)) and not (head > start and _is_participle(words, head + 1)):
        head += 1
    if head > start + 1 and words[start - 1].base in _NEEDS_A_VERB and _clause_end(words, start, head - 3) == head - 1:
        head -= 1  # "Does our cleaner drive" ends in a verb, which passes for a noun.
    if head == start:
        return None

    def said(first: int, last: int) -> str:
        return question[words[first].start : words[last].end] if first <= last else ""

    noun, link, end = words[head].base, word_at(words, head + 1).base, _clause_end(words, start, head)
    if noun == "day" and end > head + 1 and link != "of":
        asked = f"When was it that {said(head + 1 + (link in ('that', 'when')), end)}"
    elif link in ("who", "that", "which", "where") and end > head + 1:
        opening = {"who": "Who", "where": "Where is it that"}.get(link, f"Which {said(start + 1, head)}")
        asked = opening + question[words[head + 1].end : words[end].end]
    elif noun in _ANYONE and _is_participle(words, head + 1) and end > head:
        asked = f"Who is {said(head + 1, end)}"
    elif words[start].base != "the" and noun.endswith(_OF_AN_AGENT) and head > start + 1:
        asked, end = f"Who is {said(start, head)}", head
    else:
        return None
    if not any(
        word.tag not in (PartOfSpeech.AUXILIARY, PartOfSpeech.DETERMINER) for word in words[1:start] + words[end + 1 :]
    ):
        return None  # "Who is the man who fixed it?" asks for nothing but the name.
    return Description(said(start, end), f"{asked}?", question[: words[start].start], question[words[end].end :])


def _is_in_a_phrase(word: Word) -> bool:
    return word.tag in _IN_A_PHRASE or word.base in _ANYONE or word.base == "day"


def _is_participle(words: list[Word], index: int) -> bool:
    text = word_at(words, index).text.lower()
    return text.endswith("ing") and "VERB" in base_forms(text)


def _clause_end(words: list[Word], start: int, head: int) -> int:
    """It runs to the end of the question, unless it is the subject and the question's own verb follows it."""
    auxiliary = words[start - 1].text.lower()
    for index in reversed(range(head + 3, len(words))):
        text = words[index].text.lower()
        is_plain_verb = auxiliary in _NEEDS_A_VERB and text in base_forms(text).get("VERB", ())
        if (is_plain_verb or (auxiliary in _BE and _is_participle(words, index))) and words[
            index - 1
        ].tag not in _BEFORE_A_NOUN:
            return index - 1
    return len(words) - 1
