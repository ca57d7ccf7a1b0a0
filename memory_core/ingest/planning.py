"""Rehearses a file against the archive: how to read it, what of it is new, and which stored times it puts right."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any

from memory_core.ingest.contents import Contents, Tally
from memory_core.ingest.identity import Known, Origin, Outline, are_days_apart, in_other_order, match, series_of
from memory_core.ingest.readings import owner_of, superseded_by, told_of
from memory_core.readers import Certainty, OpenFile, RawMessage, ReadOptions, Remark, consume

_NO_GUESSES = ("files", "include_forgotten")
_MAPPING = ("pattern", "records", "columns", "delimiter", "format")
MOST_BYTES_KEPT = 10**8
"""Of a rehearsal's messages. A larger file is read again."""
_BYTES_A_MESSAGE, _BYTES_A_FIELD = 700, 100
_OTHER_WAY = {"dmy": "mdy", "mdy": "dmy"}


@dataclass
class Plan:
    reading: OpenFile
    """Not begun, and with the options that it is to be read with."""
    outline: Outline
    """Without entries where the archive is empty, since then all is new."""
    certainty: Certainty | None = None
    """Of a date order that was taken over from an earlier export."""
    reordered: dict[Origin, tuple[str, Certainty]] = field(default_factory=dict)
    """Earlier files, the date order that they should have been read in, and how sure that is."""
    rezoned: list[Origin] = field(default_factory=list)
    """Earlier exports of the same chats, which are to get this file's zone."""
    is_first: bool = False
    """The archive holds nothing else."""


def plan_file(reading: OpenFile, known: Known, source_id: int = 0, *, always: bool = False) -> Plan:
    """`source_id` is that of a file that is being resumed. `always` rehearses it even against an empty archive."""
    given = corrections_in(reading.options)
    if reading.rehearse is None or reading.reopen is None or (known.is_empty and not always):
        return Plan(reading, Outline(_origin(reading, source_id, given)), is_first=reading.rehearse is not None)
    outline = _rehearsed(reading.rehearse(reading.options), known, source_id)
    rehearse = partial(_rehearsed_with, reading.rehearse, known, source_id)
    is_a_phones = "owner" not in given and outline.origin.traits and outline.origin.traits.has_owner
    if is_a_phones and (owner := owner_of(outline, reading.options, rehearse, known)):
        owned = reading.reopen(replace(reading.options, owner=owner))
        owned.account.notes += reading.account.notes
        return plan_file(owned, known, source_id, always=always)
    kin = _kin(outline, known)
    remembered = _remembered(outline.origin, kin, given)
    if remembered:
        again = _rehearsed(reading.rehearse(replace(reading.options, **remembered)), known, source_id)
        if again.error and not outline.error:  # They do not suit this file.
            remembered = {}
        else:
            outline, kin = again, _kin(again, known)
    if given.keys().isdisjoint(_MAPPING) and remembered.keys().isdisjoint(_MAPPING):
        mapping, outline = _mapped_before(reading, remembered, outline, known) or ({}, outline)
        remembered, kin = remembered | mapping, _kin(outline, known) if mapping else kin
    options, certainty = replace(reading.options, **remembered), None
    if better := _better_order(outline, kin, known, is_chosen="date_order" in given):
        order, certainty = better
        again = _rehearsed(reading.rehearse(replace(options, date_order=order)), known, source_id, certainty)
        if again.error and not outline.error:
            certainty = None
        else:
            outline, options = again, replace(options, date_order=order)
            remembered.pop("date_order", None)
            given.pop("date_order", None)
    outline.origin.corrections = given | remembered
    outline.superseded = superseded_by(outline, options, rehearse, known)
    reading.account.notes += told_of(outline.superseded)
    if options != reading.options:
        notes, reading = reading.account.notes, reading.reopen(options)
        changed = ", ".join(
            name.replace("_", " ") for name in corrections_in(options) if name in remembered or name not in given
        )
        reading.account.notes += [*notes, Remark("the guesses", f"Taken from an earlier export of it: {changed}.")]
    if outline.replay:
        outline.replay.account.notes[:0] = reading.account.notes
        reading = outline.replay
    zone = options.time_zone
    rezoned = [one for one in _overlapped(outline) if zone and one.corrections.get("time_zone") != zone]
    return Plan(reading, outline, certainty, _misread(outline, kin, known), rezoned)


def corrections_in(options: ReadOptions) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if value and name not in _NO_GUESSES}


def signature_of(reading: OpenFile) -> str | None:
    """A table's first line or its keys, or else the first bytes of the file, and the series that its name is of."""
    head = reading.head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not head.startswith((b"{", b"[", b"<", b"PK", b"\xd0\xcf")):
        head = head.partition(b"\n")[0].strip()
    elif reading.account.headings:
        head = "\n".join(reading.account.headings).encode()
    return hashlib.sha256(head + ascii(series_of(reading.file)).encode()).hexdigest()[:32] if head else None


def _origin(reading: OpenFile, source_id: int, corrections: dict[str, Any]) -> Origin:
    return Origin(source_id, reading.file, reading.format, Contents(), None, None, corrections, None, Certainty.PROVEN)


def _rehearsed_with(
    rehearse: Callable[[ReadOptions], OpenFile], known: Known, source_id: int, options: ReadOptions
) -> Outline:
    return _rehearsed(rehearse(options), known, source_id)


def _rehearsed(reading: OpenFile, known: Known, source_id: int, certainty: Certainty | None = None) -> Outline:
    origin, account = _origin(reading, source_id, {}), reading.account
    outline, tally = Outline(origin), Tally(account)
    kept: list[RawMessage] = []
    room = MOST_BYTES_KEPT

    def take(raw: RawMessage) -> None:
        nonlocal room
        origin.date_order = account.date_order
        outline.add(raw)
        tally.add(raw)
        if room > 0:
            room = 0 if raw.images else room - _size_of(raw)  # An image may hold its bytes.
            kept.append(raw)
        else:
            kept.clear()

    outline.error = consume(reading, take)
    if room > 0 and not outline.error and reading.stands_alone():
        outline.replay = replace(reading, messages=iter(kept))
    origin.contents, origin.headings, origin.signature = tally.contents(), account.columns, signature_of(reading)
    origin.date_order, origin.certainty = account.date_order, account.certainty if certainty is None else certainty
    match(outline, known, reading.options)
    return outline


def _size_of(raw: RawMessage) -> int:
    fields = sum(_BYTES_A_FIELD + sys.getsizeof(value) for value in raw.fields.values()) if raw.fields else 0
    return _BYTES_A_MESSAGE + sys.getsizeof(raw.text) + fields


def _overlapped(outline: Outline) -> list[Origin]:
    return list(dict.fromkeys(entry.twin.origin for entry in outline.entries if entry.twin))


def _kin(outline: Outline, known: Known) -> list[Origin]:
    """Earlier files from the same place, oldest first: of its series, or of its format in the chats it overlaps."""
    origin = outline.origin
    homes = (home for chat in outline.chats.values() if any(e.twin for e in chat.entries) for home in chat.homes)
    beside = {entry.origin for home in homes for entry in home.entries if entry.origin.format == origin.format}
    kin = {*known.of_the_series(origin), *_overlapped(outline), *beside} if origin.format != "image" else set()
    return sorted((one for one in kin if not origin.id or one.id != origin.id), key=lambda one: one.id)


def _remembered(origin: Origin, kin: list[Origin], given: dict[str, Any]) -> dict[str, Any]:
    """What the user set for the latest of them, and has not set now."""
    earlier = dict(next((one.corrections for one in reversed(kin) if one.corrections), {}))
    earlier.pop("owner", None)
    if origin.certainty is Certainty.PROVEN:
        earlier.pop("date_order", None)
    columns = earlier.pop("columns", {}) | given.get("columns", {})
    remembered = {name: value for name, value in earlier.items() if name not in given}
    return remembered | ({"columns": columns} if columns != given.get("columns", {}) else {})


def _mapped_before(
    reading: OpenFile, remembered: dict[str, Any], outline: Outline, known: Known
) -> tuple[dict[str, Any], Outline] | None:
    """How the user mapped a file of its layout: of its series or, if it shows no speakers, of any name."""
    is_generic = outline.origin.traits and outline.origin.traits.generic
    for earlier in known.mapped(reading.format) if is_generic else []:
        mapping = {name: value for name, value in earlier.corrections.items() if name in _MAPPING}
        is_of_the_series = mapping.keys() & {"pattern", "records"} and series_of(earlier.file) == series_of(
            reading.file
        )
        if reading.rehearse and (is_of_the_series or not outline.origin.contents.speakers):
            trial = reading.rehearse(replace(reading.options, **remembered | mapping))
            again = _rehearsed(trial, known, outline.origin.id)
            if not again.error and _is_laid_out_alike(again.origin, earlier):
                return mapping, again
    return None


def _is_laid_out_alike(ours: Origin, theirs: Origin) -> bool:
    """A pattern without a time fits some line of many a document."""
    our, their = ours.contents, theirs.contents
    if pattern := theirs.corrections.get("pattern"):
        is_timed = "{time}" in pattern or "{date}" in pattern
        return our.messages > 1 and (is_timed or not set(our.main_speakers).isdisjoint(their.main_speakers))
    shared, every = set(our.fields) & set(their.fields), {*our.fields, *their.fields}
    return ours.headings == theirs.headings and 2 * len(shared) >= len(every)


def _verdicts(outline: Outline, kin: list[Origin], known: Known) -> dict[Origin, bool]:
    """Whether an earlier file has its days the other way round, where shared messages tell.

    A file that shares none with this one goes with a file that it does share some with.
    """
    votes: Counter[Origin] = Counter()
    for entry in outline.entries:
        if entry.twin and entry.time:
            is_turned = entry.is_on_another_day(entry.twin)
            votes[entry.twin.origin] += 1 if is_turned else -(entry.time.day != entry.time.month)
    verdicts = {one: vote > 0 for one, vote in votes.items() if vote}
    unheard = [one for one in kin if one not in verdicts and outline.origin.is_in_doubt_beside(one)]
    links = known.links(kin) if verdicts and unheard else []
    while reached := {one: verdicts[other] for one, other in links if other in verdicts and one not in verdicts}:
        verdicts |= reached
    return verdicts


def _turned_times(outline: Outline) -> list[tuple[datetime, datetime]]:
    """Ours and theirs, of the messages that are stored on other days."""
    twins = ((our, our.twin) for our in outline.entries if our.twin)
    return [(our.time, their.time) for our, their in twins if our.time and their.time and our.is_on_another_day(their)]


def _right_order(wrong: Origin, right: Origin, times: list[tuple[datetime, datetime]]) -> str | None:
    """The one in which the wrong times become the right ones. The two files need not write their dates alike."""
    was = wrong.date_order or "dmy"
    fits = Counter(
        order
        for order in ("dmy", "mdy", "ymd")
        for misread, time in times
        if not are_days_apart(in_other_order(was, order, misread), time)
    )
    return max(fits, key=fits.__getitem__, default=right.date_order or _OTHER_WAY.get(was))


def _passed_on(certainty: Certainty, *, is_shown: bool) -> Certainty:
    """Only shared messages prove an order for another file, since the phone may have been set otherwise."""
    return certainty if is_shown else min(certainty, Certainty.CHOSEN)


def _weight(origin: Origin) -> tuple[int, int]:
    """Of two guesses, the one that had more dates to go by."""
    return origin.certainty, origin.contents.messages * (origin.certainty is Certainty.GUESSED)


def _better_order(
    outline: Outline, kin: list[Origin], known: Known, *, is_chosen: bool
) -> tuple[Any, Certainty] | None:
    origin = outline.origin
    if origin.certainty is Certainty.PROVEN:
        return None
    verdicts = _verdicts(outline, kin, known)
    rivals = [one for one in kin if verdicts.get(one) or (not is_chosen and (one in verdicts or one.date_order))]
    # A phone may have been set to another country, so a file that is tied to this one by messages comes first.
    tied = [one for one in rivals if one in verdicts and one.certainty > Certainty.GUESSED]
    best = max(reversed(tied or rivals), key=_weight, default=None)
    # A choice that is only remembered yields to the file that it was made for.
    own = (Certainty.CHOSEN, -1) if origin.certainty is Certainty.CHOSEN and not is_chosen else _weight(origin)
    if best is None or _weight(best) <= own:
        return None
    order = origin.date_order if best in verdicts else best.date_order
    if verdicts.get(best):
        order = _right_order(origin, best, _turned_times(outline))
    if not order or (order == origin.date_order and best.certainty <= origin.certainty):
        return None
    return order, _passed_on(best.certainty, is_shown=best in verdicts)


def _misread(outline: Outline, kin: list[Origin], known: Known) -> dict[Origin, tuple[str, Certainty]]:
    origin, verdicts, misread = outline.origin, _verdicts(outline, kin, known), {}
    times = [(theirs, ours) for ours, theirs in _turned_times(outline)]
    for one in (one for one in kin if one.certainty is not Certainty.PROVEN and _weight(one) <= _weight(origin)):
        is_outvoted = (
            one.certainty < origin.certainty and one.date_order and origin.date_order not in (None, one.date_order)
        )
        if verdicts.get(one, is_outvoted) and (order := _right_order(one, origin, times if one in verdicts else [])):
            misread[one] = order, _passed_on(origin.certainty, is_shown=one in verdicts)
    return misread
