"""Shows the reader each message among its neighbouring turns, and finds the words that it marks in the messages."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import NamedTuple

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.quoting import below_status_bar
from memory_core.ask.trace import Quote
from memory_core.encoders.reader import Excerpt, Marked
from memory_core.language.dates.period import MONTH_NAMES
from memory_core.language.english import may_be_english
from memory_core.language.retelling import Retold, retell
from memory_core.language.sentences import written_out
from memory_core.store.messages import Message, ids_around
from memory_core.store.threads import threads_of
from memory_core.tables.people import main_name
from memory_core.tools.episodic import follow_on

MOST_TURNS, MOST_SEARCHED = 3, 2
# In characters, for the turns on each side, and for a message's texts other than the passage that matched.
BEFORE, AFTER, OTHER_TEXTS = 200, 280, 600


@dataclass(frozen=True)
class Mark:
    """The words of one message that answer best, if any do."""

    quote: Quote
    person: str | None
    """Who is meant, when the words are "I" or the speaker's own label."""
    is_label: bool
    """No words of the message answer, but who wrote it or when."""
    margin: float
    context: str
    """The excerpt in which it was read."""
    beside: int
    """The message that the excerpt was made for."""


class Part(NamedTuple):
    message: Message
    span: Quote
    retold: Retold
    label: int
    start: int
    """Where in the excerpt its speaker's name begins, and its text."""

    @property
    def end(self) -> int:
        return self.start + len(self.retold.text)


class LaidOut(NamedTuple):
    centre: int
    text: str
    parts: list[Part]

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.text, tuple((part.label, part.end) for part in self.parts))


def mark_answers(inquiry: Inquiry, ranked: Sequence[int], count: int) -> dict[int, Mark]:
    """In `count` excerpts, around the best messages. Raises `ModelUnavailable`."""
    laid_out = list(islice(excerpts_around(inquiry, ranked), count))
    return _best_marks(inquiry, laid_out, [one.excerpt for one in laid_out])


def mark_words(inquiry: Inquiry, laid_out: Sequence[LaidOut], words: re.Pattern[str]) -> dict[int, Mark]:
    """Of the places that have these words, the one where they answer best."""
    holders, excerpts = list[LaidOut](), []
    for one in laid_out:
        places = [(part, at.span()) for part in one.parts for at in words.finditer(one.text, part.label, part.end)]
        if places and len(holders) < MOST_SEARCHED:
            holders.append(one._replace(parts=[part for part, _ in places]))
            excerpts.append(Excerpt(one.text, tuple(span for _, span in places)))
    marks = _best_marks(inquiry, holders, excerpts, whole=True) if holders else {}
    return dict(sorted(marks.items(), key=lambda item: -item[1].margin)[:1])


def _best_marks(
    inquiry: Inquiry, laid_out: Sequence[LaidOut], excerpts: Sequence[Excerpt], *, whole: bool = False
) -> dict[int, Mark]:
    """With `whole`, the reader only weighs each of the excerpts' parts, and picks no words from it."""
    marks: dict[int, Mark] = {}
    read = inquiry.encoders.reader()(as_a_question(inquiry.reading.timeless), excerpts)
    for (centre, text, parts), excerpt, found in zip(laid_out, excerpts, read, strict=True):
        for part, span, best in zip(parts, excerpt.parts, found, strict=True):
            id_, marked = part.message.id, Marked(*span, best.margin) if best and whole else best
            if marked and (id_ not in marks or marked.margin > marks[id_].margin):
                marks[id_] = Mark(*_in_message(part, marked, text), marked.margin, text, centre)
    return marks


def run_together(laid_out: Sequence[LaidOut]) -> str:
    """Every turn once, in the order in which they were said, under their days."""
    turns = {(p.message.id, p.span.image_hash): (p, one) for one in reversed(laid_out) for p in one.parts}
    text, heading = "", None
    for part, one in sorted(turns.values(), key=lambda turn: (turn[0].message.moment, turn[0].message.id)):
        time = part.message.time
        if (own := (part.message.conversation, time and time.date())) != heading:
            text, heading = text + (f"({day_heading(time)}) " if time else ""), own
        text += one.text[part.label : part.end] + " "
    return text.rstrip()


def day_heading(day: date) -> str:
    return f"{MONTH_NAMES[day.month - 1]} {day.day}, {day.year}"


def excerpts_around(inquiry: Inquiry, ranked: Sequence[int]) -> Iterator[LaidOut]:
    """The best messages are often neighbours, and one that has been shown whole needs no excerpt of its own."""
    shown: set[int] = set()
    for centre in (id_ for id_ in ranked if id_ not in shown):
        text, parts = _lay_out(inquiry, list(_turns(inquiry, centre)))
        if parts and may_be_english(text):
            shown |= {m.id for m, span, *_ in parts if not m.attachments and m.text_at(span) == m.text}
            yield LaidOut(centre, text, parts)


def as_a_question(text: str) -> str:
    spelled = re.sub(r"(?i)^(what|who|where|when)['’]?s\b", r"\1 is", text.rstrip("?!. "))
    return f"{spelled[:1].upper()}{spelled[1:]}?"


def _turns(inquiry: Inquiry, centre: int) -> Iterator[tuple[Message, Quote]]:
    around = ids_around(inquiry.session, centre, MOST_TURNS)
    threads = [thread for thread in threads_of(inquiry.session, [centre]) if centre in thread]
    linked = [_sides(thread, centre) for thread in threads]
    near = [id_ for before, after in linked for id_ in (*before[:1], *before[-1:], *after[:1])]
    run = inquiry.messages(inquiry.in_scope([*around, *near]))
    message = run[centre]
    before, after = (
        [run[id_] for id_ in ids if id_ in run and follow_on(message, run[id_])] for ids in _sides(around, centre)
    )
    for earlier, later in linked:  # A thread says better what answers what.
        before = [run[id_] for id_ in earlier if id_ in run] or before
        after = [run[id_] for id_ in later if id_ in run] or after
    yield from reversed(list(_within_room(before, from_end=True)))
    passage = inquiry.matches[centre].passage if centre in inquiry.matches else None
    for image_hash, text in message.texts().items():
        if passage and passage.image_hash == image_hash:
            yield message, below_status_bar(text, Quote.model_validate(passage, from_attributes=True))
        elif image_hash is None or len(message.attachments) == 1:
            yield message, below_status_bar(text, _clipped(text, image_hash, OTHER_TEXTS, from_end=False))
    yield from _within_room(after, from_end=False)


def _sides(ids: list[int], centre: int) -> tuple[list[int], list[int]]:
    """Those before it and those after it, nearest first."""
    place = ids.index(centre)
    return ids[:place][::-1], ids[place + 1 :]


def _within_room(turns: list[Message], *, from_end: bool) -> Iterator[tuple[Message, Quote]]:
    """Nearest first. Only the nearest is ever cut short."""
    room = whole = BEFORE if from_end else AFTER
    for turn in (turn for turn in turns if turn.text):
        if room < whole and len(turn.text) > room:
            return
        yield turn, _clipped(turn.text, None, room, from_end=from_end)
        room -= len(turn.spoken(turn.text))


def _clipped(text: str, image_hash: str | None, length: int, *, from_end: bool) -> Quote:
    start, end = 0, len(text)
    if end > length and from_end:
        start = text.find(" ", end - length) + 1 or end - length
    elif end > length:
        end = max(text.rfind(" ", 0, length), 0) or length
    return Quote(image_hash=image_hash, start=start, end=end)


def _lay_out(inquiry: Inquiry, turns: list[tuple[Message, Quote]]) -> tuple[str, list[Part]]:
    """The reader's adapter was trained on this layout. Train it again after any change."""
    names = inquiry.reading.main_names
    speakers = {m.speaker: names.get(m.speaker.lower(), m.speaker) for m, _ in turns if m.speaker}
    askers, is_known = _askers(inquiry, speakers)
    text, parts = "", []
    for message, span in turns:
        speaker, others = speakers.get(message.speaker or ""), speakers.keys() - {message.speaker}
        listener = speakers[others.pop()] if len(others) == 1 and others.isdisjoint(askers) else None
        is_asker = message.speaker in askers
        told = (None, None) if span.image_hash else (None if is_asker else speaker, listener)
        retold = retell(message.text_at(span), *told, names)
        label = "The image shows" if span.image_hash else "Me" if is_asker and is_known else speaker or "Someone"
        parts.append(Part(message, span, retold, len(text), len(text) + len(f"{label}: ")))
        text += f"{label}: {written_out(retold.text)} "
    return text.rstrip(), parts


def _askers(inquiry: Inquiry, speakers: Collection[str]) -> tuple[set[str], bool]:
    """Whose "my dentist" may be the question's, and whether it is known who asks."""
    if not inquiry.reading.intent.of_asker:
        return set(), False
    built_in = inquiry.tables.built_in
    if owner := built_in.owner:
        return {speaker for speaker in speakers if main_name(speaker, built_in.main_names) == owner}, True
    return set(speakers).difference(inquiry.reading.speakers), False


def _in_message(part: Part, marked: Marked, excerpt: str) -> tuple[Quote, str | None, bool]:
    if marked.start < part.start:
        return part.span, part.message.speaker, True
    start, end = part.retold.original(marked.start - part.start, marked.end - part.start)
    quote = Quote(image_hash=part.span.image_hash, start=part.span.start + start, end=part.span.start + end)
    is_replaced = any(change[2:] == (start, end) for change in part.retold.changes)
    return quote, excerpt[marked.start : marked.end] if is_replaced else None, False
