"""Finds the messages that a file's chat and a stored one would share, if they were one chat."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime, timedelta
from difflib import SequenceMatcher

from memory_core.ingest.identity.entries import Chat, Entry, is_placeholder
from memory_core.readers import KnownBy
from memory_core.store.marks import in_utc

Pairs = dict[Entry, Entry]
"""The stored message for each of the file's."""
Keys = Callable[[Entry], Iterable[Hashable]]

# One message can be sent to several chats at once; a few in a row hardly are.
LEAST_SHARED = 3
LEAST_LIKENESS = 0.6
_QUARTER_HOUR, _WIDEST_ZONE = timedelta(minutes=15), timedelta(hours=14)


def same_messages(ours: Chat, theirs: Chat) -> Pairs:
    """Those that say the same. Repeats pair off one by one, so two identical messages stay two."""
    pairs: Pairs = {}
    _pair(pairs, ours, theirs, _by_id_and_words, _may_be_one)
    by_id = len(pairs)

    def is_allowed(our: Entry, their: Entry) -> bool:
        # A table may number its rows afresh in each export. An app does not.
        ids = {our.external_id, their.external_id} - {None}
        is_other = len(ids) > 1 and (not our.time or (ours.known_by is KnownBy.ID and our.digest != their.digest))
        return not is_other and _may_be_one(our, their)

    for keys in (_by_words_and_speaker, lambda entry: [entry.digest]):
        _pair(pairs, ours, theirs, keys, lambda our, their: is_allowed(our, their) and not our.is_on_another_day(their))
    _pair(pairs, ours, theirs, _by_words_and_speaker, is_allowed)
    _pair(pairs, ours, theirs, lambda entry: [entry.digest], is_allowed)
    _add_renamed(pairs, ours, theirs, is_allowed)
    if ours.has_two_tools:
        _add_other_tools(pairs, ours, theirs, LEAST_SHARED)
        if len(pairs) >= LEAST_SHARED:  # The stored chat may have a few messages on a third clock.
            _add_other_tools(pairs, ours, theirs, 1)
    if by_id or ours.kind == "images":
        return pairs
    run = _run(ours.entries, theirs.entries)
    if run and all(is_allowed(*pair) for pair in run.items()) and _explains(run, pairs, theirs):
        return run
    # Without times, a "thanks" here and a "thanks" there are not one message.
    is_chance = not ours.is_timed and (len(pairs) < 2 or 2 * len(pairs) < min(len(ours.entries), len(theirs.entries)))
    return {} if is_chance and ours.known_by is not KnownBy.ID else pairs


def edits(ours: Chat, theirs: Chat, same: Pairs) -> tuple[Pairs, Pairs]:
    """Messages in another wording: those that an id or the app vouches for, and those that only look it."""
    traits = ours.entries[0].origin.traits
    names = {their.speaker: our.speaker for our, their in same.items()}
    has_ids = ours.known_by is KnownBy.ID
    has_exact_times = bool(traits and traits.times_are_ids) and (has_ids or ours.is_called_like(theirs))
    # An edit leaves a message between the same neighbours.
    gaps: dict[Entry, Entry | None] = {}
    anchors = {their: their for their in same.values()} | same
    for chat in (ours, theirs):
        last = None
        for entry in chat.entries:
            gaps[entry] = last = anchors.get(entry, last)

    def is_by_one(our: Entry, their: Entry) -> bool:
        return names.get(their.speaker, their.speaker) == our.speaker

    def by_id(our: Entry, their: Entry) -> bool:
        if has_ids and not (our.time and their.time):
            return True
        # Every desk's table may count its rows from 1.
        is_kin = not (traits and traits.generic) or ours.has_trusted_key or our.origin.series == their.origin.series
        is_vouched = has_ids or (is_kin and _are_alike(our, their)) or (len(same) > 1 and is_by_one(our, their))
        return _are_at_one_time(our, their) and is_vouched

    def by_place(our: Entry, their: Entry) -> bool:
        is_other = our.external_id != their.external_id
        return not is_other and is_by_one(our, their) and _are_at_one_time(our, their) and gaps[our] is gaps[their]

    def by_mark(our: Entry, their: Entry) -> bool:
        lacks_caption = is_placeholder(our.words) != is_placeholder(their.words)
        return bool(our.edited or their.edited or has_exact_times or lacks_caption) and by_place(our, their)

    def by_looks(our: Entry, their: Entry) -> bool:
        if traits and traits.marks_edits:
            return False
        is_untimed_twin = our.external_id and our.external_id == their.external_id and not (our.time or their.time)
        return bool(by_place(our, their) or (is_untimed_twin and is_by_one(our, their))) and _are_alike(our, their)

    sure = dict(same)
    _add_dated(sure, ours, theirs, gaps)
    _pair(sure, ours, theirs, _by_id, lambda our, their: is_by_one(our, their) and by_id(our, their))
    _pair(sure, ours, theirs, _by_id, by_id)
    _pair(sure, ours, theirs, _by_minute, lambda our, their: by_mark(our, their) and _are_alike(our, their))
    if same or has_exact_times:
        _pair(sure, ours, theirs, _by_minute, by_mark)
    likely = dict(sure)
    _pair(likely, ours, theirs, lambda entry: _by_minute(entry) or _by_id(entry), by_looks)
    if traits and traits.generic and len(same) > 1:
        _pair(likely, ours, theirs, _by_minute, lambda our, their: _is_one_row(our, their) and by_place(our, their))
    return _without(sure, same), _without(likely, sure)


def _is_one_row(our: Entry, their: Entry) -> bool:
    """Whether it may have been written anew, in the same file. A day alone is too coarse a place."""
    return our.origin.file == their.origin.file and bool(our.time and (our.time.hour or our.time.minute))


def _without(pairs: Pairs, others: Pairs) -> Pairs:
    return {our: their for our, their in pairs.items() if our not in others}


def _by_id(entry: Entry) -> list[Hashable]:
    return [entry.external_id] if entry.external_id else []


def _by_id_and_words(entry: Entry) -> list[Hashable]:
    return [(entry.external_id, sign) for sign in (*entry.marks, entry.digest)] if entry.external_id else []


def _by_words_and_speaker(entry: Entry) -> list[Hashable]:
    return [(entry.speaker, sign) for sign in (*entry.marks, entry.digest)]


def _by_minute(entry: Entry) -> list[Hashable]:
    clocks = [entry.time, in_utc(entry.time)] if entry.time else []
    return list({(*sorted((time.month, time.day)), time.hour, time.minute) for time in clocks})


def _pair(pairs: Pairs, ours: Chat, theirs: Chat, keys: Keys, fits: Callable[[Entry, Entry], bool]) -> None:
    """Adds, for each of ours that has none, the first free one of theirs that has a key of its and fits."""
    if len(pairs) in (len(ours.entries), len(theirs.entries)):
        return
    taken = set(pairs.values())
    index: dict[Hashable, list[Entry]] = defaultdict(list)
    for their in reversed(theirs.entries):
        for key in () if their in taken else keys(their):
            index[key].append(their)
    for our in ours.entries:
        for key in () if our in pairs else keys(our):
            waiting = index.get(key, [])
            while waiting and waiting[-1] in taken:
                waiting.pop()
            if found := next((their for their in reversed(waiting) if their not in taken and fits(our, their)), None):
                pairs[our] = found
                taken.add(found)
                break


def _may_be_one(our: Entry, their: Entry) -> bool:
    """Marks and digests are blind to seconds, and to the order of day and month."""
    if our.time and their.time and our.time.second and their.time.second and our.time.second != their.time.second:
        return False
    return not our.is_on_another_day(their) or our.origin.may_be_misread_beside(their.origin)


def _are_at_one_time(our: Entry, their: Entry) -> bool:
    if not (our.time and their.time and _may_be_one(our, their)):
        return False
    apart = abs(in_utc(our.time) - in_utc(their.time))
    if our.time.tzinfo and their.time.tzinfo and (our.time.microsecond or their.time.microsecond):
        return apart < timedelta(milliseconds=1)
    lacks_zone = bool(our.time.tzinfo) != bool(their.time.tzinfo)
    is_shifted = lacks_zone and apart <= _WIDEST_ZONE and not apart % _QUARTER_HOUR
    return is_shifted or (our.time.year == their.time.year and not set(_by_minute(our)).isdisjoint(_by_minute(their)))


def _are_alike(our: Entry, their: Entry) -> bool:
    return SequenceMatcher(None, our.words, their.words, autojunk=False).ratio() >= LEAST_LIKENESS


def _add_renamed(pairs: Pairs, ours: Chat, theirs: Chat, fits: Callable[[Entry, Entry], bool]) -> None:
    """Someone whom one export calls by a name that the other never has. Two people may both say "ok", though."""
    common = {entry.speaker for entry in ours.entries} & {entry.speaker for entry in theirs.entries}
    more = dict(pairs)
    _pair(more, ours, theirs, lambda entry: entry.marks if entry.time and entry.speaker not in common else (), fits)
    if len(more) >= LEAST_SHARED:
        pairs.update(more)


def _add_dated(pairs: Pairs, ours: Chat, theirs: Chat, gaps: dict[Entry, Entry | None]) -> None:
    """Those whose time was not understood when they were stored. They keep that mark once they have one."""

    def fits(our: Entry, their: Entry) -> bool:
        return bool(our.time) and their.time in (None, our.time)

    if pairs and theirs.is_timed:
        _pair(pairs, ours, theirs, lambda one: [(gaps[one], one.speaker, one.words)] if one.words else [], fits)


def _add_other_tools(pairs: Pairs, ours: Chat, theirs: Chat, least_votes: int) -> None:
    """Two tools differ in their clocks, in what they call people, and in how they write mentions and attachments."""
    format = ours.entries[0].origin.format
    taken, own = set(pairs.values()), set(ours.entries)
    if not (others := [their for their in theirs.entries if their.origin.format != format and their not in taken]):
        return
    shifts = _shifts([our for our in ours.entries if our not in pairs], others, least_votes)

    def clocks(entry: Entry) -> list[datetime]:
        if not entry.time:
            return []
        return [_clock(entry.time) - shift for shift in shifts] if entry in own else [_clock(entry.time)]

    def fits(our: Entry, their: Entry) -> bool:
        return their.origin.format != format and _may_be_one(our, their)

    _pair(pairs, ours, theirs, lambda one: [(clock, one.words) for clock in clocks(one)], fits)
    names = {their.speaker: our.speaker for our, their in pairs.items()}

    def by_turn(entry: Entry) -> list[Hashable]:
        speaker = entry.speaker if entry in own else names.get(entry.speaker, entry.speaker)
        return [(clock, speaker) for clock in clocks(entry)]

    if pairs:
        _pair(pairs, ours, theirs, by_turn, fits)


def _shifts(ours: list[Entry], theirs: list[Entry], least_votes: int) -> list[timedelta]:
    """How far our clock is ahead of theirs, the commonest first. Summer time gives two."""
    their_times = {their.words: their.time for their in theirs if their.time}
    said = {our.words: our.time for our in ours if our.time and our.words in their_times}
    votes = Counter(_clock(time) - _clock(their_times[words]) for words, time in said.items())
    zones = (shift for shift, _ in votes.most_common() if abs(shift) <= _WIDEST_ZONE and not shift % _QUARTER_HOUR)
    return [*(shift for shift in zones if votes[shift] >= least_votes), timedelta()]


def _clock(time: datetime) -> datetime:
    return time.replace(second=0, microsecond=0, tzinfo=None)


def _explains(run: Pairs, loose: Pairs, theirs: Chat) -> bool:
    """Whether what pairs off outside the run does so by chance, as two "ok"s in the minute where an export ends."""
    if any(our.is_on_another_day(their) for our, their in run.items()):
        return len(run) > len(loose)
    if len(run) >= len(loose):
        return True
    if not theirs.is_timed:
        return len(run) >= LEAST_SHARED
    minutes = {_minute(our) for our in run}
    return all(_minute(our) in minutes for our in loose if our.time)


def _minute(entry: Entry) -> datetime | None:
    return entry.time and entry.time.replace(second=0, microsecond=0)


def _run(ours: list[Entry], theirs: list[Entry]) -> Pairs:
    """The longest stretch in which both are word for word the same, and beyond which only one goes on."""
    our_signs, their_signs = ([(entry.marks[0], entry.speaker) for entry in chat] for chat in (ours, theirs))
    start, length = _overlap(their_signs, our_signs)
    other_start, other_length = _overlap(our_signs, their_signs)
    if length >= other_length:
        return dict(zip(ours[:length], theirs[start:], strict=False))
    return dict(zip(ours[other_start:], theirs[:other_length], strict=False))


def _overlap(text: Sequence[Hashable], pattern: Sequence[Hashable]) -> tuple[int, int]:
    """Where the pattern lies in the text, or else runs off its end, and how much of it. By Knuth, Morris and Pratt."""
    borders, length = [0], 0

    def extended(length: int, item: Hashable) -> int:
        while length and pattern[length] != item:
            length = borders[length - 1]
        return length + (pattern[length] == item)

    for item in pattern[1:]:
        borders.append(extended(borders[-1], item))
    for end, item in enumerate(text if pattern else (), 1):
        if (length := extended(length, item)) == len(pattern):
            return end - length, length
    return len(text) - length, length
