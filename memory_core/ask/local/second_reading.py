"""Has the second reader read the best excerpts together, and weighs the candidates by what it replies.

Its words are never stated. Where it names something that is no candidate yet, the first reader finds that in a message.
"""

import re
from collections.abc import Sequence
from time import perf_counter

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.candidates import Candidate, marked_candidates
from memory_core.ask.local.excerpts import (
    LaidOut,
    as_a_question,
    day_heading,
    excerpts_around,
    mark_words,
    run_together,
)
from memory_core.ask.trace import Step
from memory_core.encoders import ModelUnavailable
from memory_core.encoders.hub import ModelTurnedOff
from memory_core.encoders.second_reader import Reply
from memory_core.language.terms import index_terms
from memory_core.question.reading import Reading
from memory_core.tools.finding import Finding, Place

CHARACTERS, MOST_EXCERPTS, CANDIDATES_SHOWN = 2200, 7, 3
WORTH_FINDING = 0.2


def read_again(inquiry: Inquiry, ranked: Sequence[int], candidates: Sequence[Candidate]) -> list[Candidate] | None:
    """The candidates, likeliest first, and any new one, each with its `seconded`. None without the second reader."""
    started = perf_counter()
    try:
        read = inquiry.encoders.second_reader()
    except ModelUnavailable as error:
        if not isinstance(error, ModelTurnedOff):
            inquiry.notice(f"{error} Without it, fewer answers are sure enough to state.")
        return None
    likeliest = [one.mark.beside for one in candidates[:CANDIDATES_SHOWN] if one.mark]
    shown = _within_room(inquiry, list(dict.fromkeys([*likeliest, *ranked[: 3 * MOST_EXCERPTS]])))
    replies = read(as_a_question(inquiry.reading.text), run_together(shown))
    known, new = list(candidates), []
    for words, chance in replies:
        if words and chance >= WORTH_FINDING and not any(_agree(inquiry.reading, one, words) for one in known):
            new += (found := marked_candidates(inquiry, mark_words(inquiry, shown, _pattern(words))))
            known += found
    for one in known:
        one.seconded = sum(chance for words, chance in replies if _agree(inquiry.reading, one, words))
        one.seconded_none = sum(chance for words, chance in replies if not words)
    _record(inquiry, shown, replies, new, perf_counter() - started)
    return known


def _within_room(inquiry: Inquiry, centres: Sequence[int]) -> list[LaidOut]:
    shown: list[LaidOut] = []
    for one in excerpts_around(inquiry, centres):
        if len(shown) == MOST_EXCERPTS or (shown and len(run_together([*shown, one])) > CHARACTERS):
            break
        shown.append(one)
    return shown


def _agree(reading: Reading, candidate: Candidate, words: str) -> bool:
    """Beyond what the question says itself, one is part of the other. Or it is the day of the candidate's message."""
    time, period = candidate.message.time, candidate.period
    if reading.intent.wants == "date" and time and words == day_heading(time):
        return period is None or period.start <= time.date() <= period.end
    asked = set(index_terms(reading.text))
    ours, theirs = (set(index_terms(text)) for text in (candidate.words, words))
    if ours - asked and theirs - asked:
        ours, theirs = ours - asked, theirs - asked
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _pattern(words: str) -> re.Pattern[str]:
    """The model drops the characters that it has no token for, and may change case and spacing."""
    return re.compile(r"(?<!\w)" + r"\W{0,4}".join(map(re.escape, re.findall(r"\w+|[$£€%]", words))) + r"(?!\w)", re.I)


def _record(inquiry: Inquiry, shown: list[LaidOut], replies: list[Reply], new: list[Candidate], seconds: float) -> None:
    step = Step(
        tool="reread",
        arguments={"question": inquiry.reading.text, "events": [one.centre for one in shown]},
        reason="Have a larger model read the best passages together.",
        summary="It found an answer" if replies[0].words else "It found no answer",
        seconds=seconds,
    )
    hops: list[tuple[Place, Place]] = [
        (one.mark.beside, one.message.id) for one in new if one.mark and one.mark.beside != one.message.id
    ]
    inquiry.record(step, Finding(step.summary, hops=hops))
