"""Takes a question apart: whom it names, when it means, and what is left to search for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial

from sqlmodel import Session, col, select

from memory_core.graph.cues import exact_cue, main_cue, names_of
from memory_core.graph.draft import key_of
from memory_core.graph.people import is_speaker, speakers_named
from memory_core.graph.times import archive_span
from memory_core.language.dates import Period, QuestionTime, read_question_time
from memory_core.language.english import is_in_another_script
from memory_core.language.matching import QUOTED
from memory_core.language.phrases import find_phrases
from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.language.terms import index_terms, query_terms
from memory_core.question.crossing_out import phrase
from memory_core.question.figure import Interpretation, Tables, read_figure
from memory_core.question.intent import Intent, read_intent
from memory_core.question.kinds import Asks, kind_asked
from memory_core.question.themes import ThemeQuestion, read_theme_question
from memory_core.question.vocabulary import WORDS
from memory_core.store.models import Cue

MOST_CUES = 4
_WORD = re.compile(r"[^\W_]+(?:['’]s\b)?")
_REPORTED_DAY = re.compile(r"(\b(?:said|mentioned|wrote|told)\b.{0,80}?)\b(next \w+|tomorrow)\b")
_BEFORE_A_DATE = re.compile(r"\s*(?:\b(?:back )?(?:in|on|during|for|of|from|around|over) (?:the )?)?\Z", re.IGNORECASE)
_LONGEST_NAME_WORDS = 4
_LONGEST_UNSPACED_NAME = 6


@dataclass(frozen=True)
class Reading:
    text: str
    """The question, with each person under their main name, so that every name of theirs reads alike."""
    timeless: str
    """That without its dates. A message seldom repeats them, since it was written then."""
    subject: str
    """The question without its speakers and dates, which filter better than they search."""
    terms: list[str]
    people: list[Cue]
    main_names: dict[str, str]
    """By every name of those people, in lower case."""
    speakers: tuple[str, ...]
    in_a_crowd: bool
    """The archive has more than two speakers, so that one may be talked about rather than to."""
    cues: list[Cue]
    periods: tuple[Period, ...]
    intent: Intent
    asks: Asks
    read_figure: Callable[[], Interpretation]

    @cached_property
    def figure(self) -> Interpretation:
        """The calculation that it asks for, if any. It needs the tables, which a baseline should not wait for."""
        return self.read_figure()

    @cached_property
    def themes(self) -> ThemeQuestion | None:
        """What it asks of the archive's themes, if anything. "What does Ana talk about?" asks it of her messages."""
        unnamed = self.timeless
        for person in self.people:
            unnamed = re.sub(rf"{re.escape(person.label)}(?:'s)?", "people", unnamed)
        asked = read_theme_question(unnamed)
        if not (asked and self.people):
            return asked
        # "What does Ana want to do?" has only everyday words too, and asks for a fact.
        is_of_talk = phrase(f"{WORDS['theme']}|{WORDS['talks_of']}").search(unnamed.lower()) or is_in_another_script(
            unnamed
        )
        return asked if is_of_talk and asked.wants == "topics" and not asked.subject else None


def read_time(session: Session, question: str) -> QuestionTime:
    """Comes first, because a day "as of" which the question is asked decides the tables that it may see."""
    span = archive_span(session)
    # A quoted or reported "next Tuesday" is what a message said, and counts from that message.
    unquoted = re.sub(QUOTED, lambda match: " " * len(match[0]), question)
    unquoted = _REPORTED_DAY.sub(lambda match: match[1] + " " * len(match[2]), unquoted)
    return read_question_time(unquoted, *span) if span else QuestionTime()


def read_question(
    session: Session, question: str, time: QuestionTime, tables: Tables | None, as_of: date | None
) -> Reading:
    written = _cues_written_in(session, question)
    named = _people_among(session, question, written)
    subject = _without(question, [*named, *time.spans])
    terms = query_terms(subject)
    if not index_terms(subject):
        subject, terms = question, query_terms(question)
    people = list({person.id: person for person in named.values()}.values())
    mentioned = (exact_cue(session, p.key) or exact_cue(session, p.head) for p in find_phrases(question))
    compounds = (main_cue(session, cue) for cue in written.values() if " " in cue.key)
    cues = {cue.id: cue for cue in [*compounds, *mentioned] if cue and cue.kind != "person"}
    renamed = {span: person.label + "'s" * question[: span[1]].endswith(("'s", "’s")) for span, person in named.items()}
    return Reading(
        text=_replaced(question, renamed),
        timeless=_replaced(
            question, renamed | dict.fromkeys((_with_preposition(question, *s) for s in time.spans), "")
        ),
        subject=subject,
        terms=terms,
        people=people,
        main_names={name.label.lower(): person.label for person in people for name in names_of(session, person)},
        in_a_crowd=len(session.exec(select(Cue.id).where(Cue.kind == "person").limit(3)).all()) > 2,
        speakers=tuple(speaker for person in people for speaker in speakers_named(session, person)),
        cues=list(cues.values())[:MOST_CUES],
        periods=time.periods,
        intent=read_intent(question),
        asks=kind_asked(question),
        read_figure=partial(read_figure, session, question, tables, as_of),
    )


def _cues_written_in(session: Session, question: str) -> dict[tuple[int, int], Cue]:
    """By span, longest first."""
    keys = {span: key_of(question[span[0] : span[1]]) for span in _possible_names(question)}
    known = {cue.key: cue for cue in session.exec(select(Cue).where(col(Cue.key).in_(set(keys.values()))))}
    return {span: known[keys[span]] for span in sorted(keys, key=lambda span: span[0] - span[1]) if keys[span] in known}


def _people_among(session: Session, question: str, written: dict[tuple[int, int], Cue]) -> dict[tuple[int, int], Cue]:
    people: dict[tuple[int, int], Cue] = {}
    for (start, end), cue in written.items():
        if any(start < taken_end and taken_start < end for taken_start, taken_end in people):
            continue
        person = main_cue(session, cue)
        if _meant_as_name(question, start, end, cue) and is_speaker(session, cue):
            people[start, end] = person
    return dict(sorted(people.items()))


def _possible_names(question: str) -> list[tuple[int, int]]:
    words = [match.span() for match in _WORD.finditer(question)]
    spans = [(start, end) for i, (start, _) in enumerate(words) for _, end in words[i : i + _LONGEST_NAME_WORDS]]
    # Chinese and Japanese do not mark where a word ends.
    unspaced = [i for i, character in enumerate(question) if character >= "\u3040"]
    spans += [(i, min(i + size, len(question))) for i in unspaced for size in range(2, _LONGEST_UNSPACED_NAME + 1)]
    return spans + [match.span() for match in re.finditer("[A-Za-z]+", question) if unspaced]


def _meant_as_name(question: str, start: int, end: int, cue: Cue) -> bool:
    """A speaker called Bill or Will is not named by "the bill" or "will it"."""
    written = question[start:end]
    return not written.islower() or cue.label.islower() or not base_forms(cue.key)


def _with_preposition(question: str, start: int, end: int) -> tuple[int, int]:
    lead = _BEFORE_A_DATE.search(question, 0, start)
    return lead.start() if lead else start, end


def _replaced(text: str, replacements: dict[tuple[int, int], str]) -> str:
    pieces: list[str] = []
    place = 0
    for (start, end), new in sorted(replacements.items()):
        if start >= place:
            pieces, place = [*pieces, text[place:start], new], end
    return "".join([*pieces, text[place:]]).strip(" ,")


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    kept = (" " if any(start <= i < end for start, end in spans) else character for i, character in enumerate(text))
    return " ".join("".join(kept).split())
