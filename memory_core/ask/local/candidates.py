"""The answers that the best messages offer: a few words of each, and the sentence around them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local import quoting
from memory_core.ask.local.excerpts import Mark, mark_answers
from memory_core.ask.local.walk import Walked
from memory_core.ask.trace import Quote, Step
from memory_core.encoders import ModelUnavailable
from memory_core.graph.times import event_times, period_of
from memory_core.language.dates import Period
from memory_core.language.reference import only_about_speaker
from memory_core.language.sentences import is_question
from memory_core.language.terms import index_terms, is_exact
from memory_core.language.values import CLOCK, Shape, is_tentative, shape_of, tells_of_a_change
from memory_core.language.wording import counted
from memory_core.question.intent import Wanted
from memory_core.question.reading import Reading
from memory_core.store.messages import Message, TextSpan
from memory_core.store.models import EventTime
from memory_core.tools.finding import Finding, Place

READ, READ_FOR_A_LIST = 4, 8
"""Messages. For one fact, reading more gives no more right answers."""
_SHAPES_WANTED: dict[Wanted | None, tuple[Shape, ...]] = {
    "time": ("time", "number", "amount"),  # "7.30"
    "amount": ("amount", "number", "code"),
    "count": ("number",),
    "number": ("number", "time", "code", "amount", "date"),  # "How long?" "Since May."
}


@dataclass(eq=False)
class Candidate:
    message: Message
    sentence: Quote
    """With its neighbours, if it says little alone."""
    claim: str
    """That sentence alone."""
    mark: Mark | None
    """None when the reader could not read it."""
    period: Period | None
    """The date in or beside its words."""
    shape: Shape | None
    is_whole: bool = False
    """Its sentence is a block of code or an image's text, which no few words stand for."""
    seconded: float | None = None
    """The second reader's chance for these words, if it was asked."""
    seconded_none: float = 0.0
    """Its chance for "no answer"."""
    features: dict[str, float] = field(default_factory=dict)
    chance: float = 0.0
    rivals: dict["Candidate", bool] = field(default_factory=dict)
    """Statements that give another value, and whether it is certain that they are of the same thing."""

    @property
    def words(self) -> str:
        if not self.mark:
            return ""
        return self.message.text_at(self.mark.quote) if self.mark.person is None else self.mark.person

    @property
    def clock(self) -> str | None:
        return found[0] if (found := CLOCK.search(self.words)) else None

    @property
    def text(self) -> str:
        return self.message.text_at(self.sentence)


def read_candidates(inquiry: Inquiry, walked: Walked) -> list[Candidate]:
    count = READ_FOR_A_LIST if inquiry.reading.asks == "list" else READ
    return candidates_around(inquiry, walked.ranked[: 3 * count], count, may_read=bool(walked.closeness))


def candidates_around(inquiry: Inquiry, ids: list[int], count: int, *, may_read: bool = True) -> list[Candidate]:
    marks = _marks(inquiry, ids, count) if may_read else {}
    return marked_candidates(inquiry, marks, unmarked=ids[:count])


def marked_candidates(inquiry: Inquiry, marks: dict[int, Mark], unmarked: Sequence[int] = ()) -> list[Candidate]:
    found = _candidates(inquiry, ids, marks) if (ids := list(marks or unmarked)) else []
    return [one for one in found if _could_answer(inquiry.reading, one)]


def whole_things(inquiry: Inquiry, walked: Walked) -> list[Candidate]:
    """A block of code, a picture or the record of an id is asked for whole, and no few words of it would do."""
    reading = inquiry.reading
    wants_image = reading.intent.picture or all(map(is_exact, set(reading.terms) - _parts_of_ids(reading.terms)))
    if not (reading.intent.code or wants_image) or reading.intent.wants not in (None, "name"):
        return []
    things = []
    for one in _candidates(inquiry, walked.ranked[:READ], {}):
        texts = one.message.texts()
        if reading.intent.code and (blocks := quoting.blocks_of(one.message)):
            things.append(replace(one, sentence=blocks[0]))
        elif wants_image and (digest := next(filter(None, texts), None)):
            things.append(replace(one, sentence=quoting.record(one.message, digest)))
    return things


def _parts_of_ids(terms: list[str]) -> set[str]:
    """The "zx" of "zx-4417"."""
    return {
        part for term in terms if is_exact(term) for part in index_terms(term) if part != term and not is_exact(part)
    }


def _candidates(inquiry: Inquiry, ids: list[int], marks: dict[int, Mark]) -> list[Candidate]:
    inquiry.rank(ids)
    times = event_times(inquiry.session, ids)
    messages = [message for message in inquiry.messages(ids).values() if marks or message.id in inquiry.matches]
    return [_candidate(inquiry, message, marks.get(message.id), times.get(message.id, [])) for message in messages]


def _marks(inquiry: Inquiry, ranked: list[int], count: int) -> dict[int, Mark]:
    started = perf_counter()
    try:
        marks = mark_answers(inquiry, ranked, count)
    except ModelUnavailable as error:
        inquiry.lacks_reader = True
        inquiry.notice(f"{error} Without the reader, the closest passages stand in for an answer.")
        return {}
    best = list(dict.fromkeys(mark.beside for mark in marks.values()))
    step = Step(
        tool="read",
        arguments={"question": inquiry.reading.timeless, "events": best},
        reason="Look for the words that answer, in the best messages and the turns around them.",
        summary=f"Read {counted(len(marks), 'message')}; {sum(m.margin > 0 for m in marks.values())} may answer",
        seconds=perf_counter() - started,
    )
    hops: list[tuple[Place, Place]] = [(mark.beside, id_) for id_, mark in marks.items() if id_ not in best]
    inquiry.record(step, Finding(step.summary, hops=hops))
    return marks


def _candidate(inquiry: Inquiry, message: Message, mark: Mark | None, times: list[EventTime]) -> Candidate:
    wants_date = inquiry.reading.intent.wants == "date"
    is_dated_by_its_message = bool(mark and mark.is_label and wants_date)
    if mark and is_dated_by_its_message:
        mark = replace(mark, person="")
    found = mark.quote if mark and not is_dated_by_its_message else quoting.fullest_sentence(inquiry, message)
    own = quoting.sentences_of(message, found)
    claim, shape = message.text_at(own), None if mark and mark.is_label else shape_of(message.text_at(found))
    # "Next month from the 6th to the 17th" has two, of which the shorter says more.
    dates = sorted((row for row in times if _overlap(row, own)), key=lambda row: _days_in(period_of(row)))
    nearest = min(dates, key=lambda row: not _overlap(row, found), default=None)
    if wants_date:
        is_apt = not is_dated_by_its_message
    else:
        is_apt = bool(mark and not mark.is_label and nearest and _overlap(nearest, found))
        is_apt = is_apt and shape in (None, "number", "code")
    period = period_of(nearest) if nearest and is_apt else None
    if whole := quoting.whole_thing(inquiry.reading, message, found):
        return Candidate(message, whole, claim, mark, period, shape, is_whole=True)
    return Candidate(message, quoting.lengthened(message, own), claim, mark, period, "date" if period else shape)


def _could_answer(reading: Reading, one: Candidate) -> bool:
    """However well it matches, a question answers nothing, a day is no price, one person's story is
    not another's, and a plan is not what happened.
    """
    wants = reading.intent.wants
    if is_question(one.claim) or (wants in _SHAPES_WANTED and one.shape not in _SHAPES_WANTED[wants]):
        return False
    if wants == "date" and one.mark and one.mark.is_label and not reading.intent.past:
        return False  # The day of a message is not that of something still to come.
    if one.mark and reading.asks != "yes_no" and not _adds_to(reading, one):
        return False
    # "Who drove Dad?" and "What did I lend Ana?" are as much about somebody whom they do not name.
    is_about_the_named = reading.people and wants != "person" and not reading.intent.of_asker
    is_another_s = one.message.speaker not in reading.speakers and only_about_speaker(one.text, reading.main_names)
    if is_about_the_named and is_another_s:
        return False
    asks_what_happened = reading.intent.past and not (reading.intent.earlier or reading.intent.reported)
    is_only_planned = is_tentative(one.claim) and not tells_of_a_change(one.claim)
    return not (asks_what_happened and is_only_planned and (reading.asks == "yes_no" or wants in _SHAPES_WANTED))


def _adds_to(reading: Reading, one: Candidate) -> bool:
    """Words that only repeat the question tell nothing, unless it offers a choice or the message's date will tell."""
    asked = set(index_terms(reading.text))
    return reading.intent.wants == "date" or not set(index_terms(one.words)) <= (set() if "or" in asked else asked)


def _days_in(period: Period) -> int:
    return (period.end - period.start).days


def _overlap(one: TextSpan, other: TextSpan) -> bool:
    return one.image_hash == other.image_hash and one.start < other.end and other.start < one.end
