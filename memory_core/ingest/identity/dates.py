"""Finds the files that have the same messages on other days, since a phone changed its way of writing dates."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from memory_core.ingest.identity.entries import Chat, Entry, Outline
from memory_core.ingest.identity.overlap import Overlap
from memory_core.readers import Certainty


def find_turned(outline: Outline, found: dict[Chat, list[Chat]]) -> None:
    """Fills in `Origin.turned`. Otherwise two files that are read in one order are taken at their word."""
    origin, routine = outline.origin, None
    for chat, candidates in found.items():
        for stored in candidates:
            if not (pairs := _on_other_days(chat, stored)):
                continue
            routine = _routine(outline.entries) if routine is None else routine
            daily = routine | _routine(stored.entries)
            if not _tell([(our, their) for our, their in pairs if our.words not in daily]):
                continue
            supposed = {their.origin for _, their in pairs}
            origin.turned |= supposed
            if not Overlap(chat, stored).is_one_chat():
                origin.turned -= supposed
    for other in origin.turned:
        if not origin.is_in_doubt_beside(other):  # 25/04/02 proves that the month is not first, and no more.
            doubtful = min((other, origin), key=lambda one: (not one.date_order, one.contents.messages))
            doubtful.certainty = Certainty.GUESSED


def in_other_order(was: str, order: str, time: datetime) -> datetime:
    written = {"y": time.year % 100, "m": time.month, "d": time.day}
    parts = {new: written[old] for old, new in zip(was, order, strict=True)}
    with suppress(ValueError):  # Then it was not written in that order.
        day = date(time.year - written["y"] + parts["y"], parts["m"], parts["d"])
        return datetime.combine(day, time.timetz())
    return time


def _on_other_days(ours: Chat, theirs: Chat) -> list[tuple[Entry, Entry]]:
    origin = ours.entries[0].origin
    files = {their.origin for their in theirs.entries}
    files = {one for one in files if (one.date_order or origin.date_order) and not origin.may_be_misread_beside(one)}
    marked = {mark: their for their in theirs.entries if their.origin in files for mark in their.marks}
    pairs = ((our, marked[mark]) for our in (ours.entries if marked else ()) for mark in our.marks if mark in marked)
    return [
        (our, their)
        for our, their in pairs
        if our.time and their.time and our.is_on_another_day(their)
        if origin.is_in_doubt_beside(their.origin) or our.time.year != their.time.year
    ]


def _routine(entries: Iterable[Entry]) -> set[str]:
    """What is said on several days may well be said at nine on both 4 March and 3 April."""
    days = defaultdict(set)
    for entry in entries:
        days[entry.words].add(entry.time and entry.time.date())
    return {words for words, own in days.items() if len(own) > 1}


def _tell(pairs: list[tuple[Entry, Entry]]) -> bool:
    """Files of one day each cannot show what is routine, so there it takes two people."""
    spans = ((entry.origin.contents.first_time, entry.origin.contents.last_time) for pair in pairs for entry in pair)
    has_other_days = any(first and last and first.date() != last.date() for first, last in spans)
    return has_other_days or len({our.speaker for our, _ in pairs}) > 1
