"""A figure for a day that the question gives by an event. The reader's answer to "When was that?" is the next cue."""

from dataclasses import dataclass, replace
from datetime import date

from memory_core.ask.answer import Answer
from memory_core.ask.evidence import annotate
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.candidates import Candidate
from memory_core.ask.local.judging import judge_once
from memory_core.ask.local.walk import walk
from memory_core.graph.times import archive_span
from memory_core.language.dates.period import DAY, days
from memory_core.question.descriptions import EventDay, find_event_day
from memory_core.question.figure import Interpretation, read_figure
from memory_core.tools import EventTimes

# More than it takes to state the day itself, since a figure for the wrong day looks as exact as any other.
SURE_OF_THE_DAY = 0.85


@dataclass(frozen=True)
class Located:
    figure: Interpretation
    """The question, read with the day in the event's place."""
    said: str
    source: Candidate


def by_event_day(inquiry: Inquiry) -> Located | None:
    event = find_event_day(inquiry.trace.question)
    if not event or inquiry.reading.figure.query or not inquiry.reading.figure.table or "loop" in inquiry.trace.without:
        return None
    asking = inquiry.rephrased(event.description.question)
    verdict = judge_once(asking, walk(asking))
    source, period = verdict.best, verdict.best and verdict.best.period
    if not (source and period and period.start == period.end and verdict.chance >= SURE_OF_THE_DAY):
        return None
    span = archive_span(inquiry.session)
    if not span or period.start > span[1]:  # A day that is still to come has no rows, which is no count of 0.
        return None
    day, text = period.start + event.days_later * DAY, event.description.named
    figure = read_figure(inquiry.session, text(f"on {days(day, day)}"), inquiry.tables, inquiry.trace.as_of)
    if not figure.query:
        return None
    inquiry.call(EventTimes(events=[source.message.id], reason=f"This tells of {event.description.text}."))
    return Located(figure, _in_words(event, period.start, day), source)


def _in_words(event: EventDay, happened: date, day: date) -> str:
    since = f", counting from {days(happened, happened)}" * (day != happened)
    night = ", the morning on which that night ended" * event.is_of_sleep
    return f"“{event.description.text}” is taken as {days(day, day)}{night}{since}"


def with_the_day(inquiry: Inquiry, answer: Answer, located: Located, limit: int) -> Answer:
    """Cites the message that gave the day, after those that gave the figure."""
    source, evidence = located.source, answer.evidence
    if source.message.id not in (item.id for item in evidence):
        (item,) = annotate(inquiry, [source.message.id])
        item.quote = source.sentence
        kept = max(limit - 1, *answer.citations, 1)
        evidence = [*evidence[:kept], item][:limit]
    cited = [number for number, item in enumerate(evidence, 1) if item.id == source.message.id]
    figures, _, small_print = answer.text.rpartition("\n")
    text = f"{figures}\n{located.said}{''.join(f' [{number}]' for number in cited)}\n{small_print}"
    return replace(answer, text=text, evidence=evidence, citations=list(dict.fromkeys([*answer.citations, *cited])))
