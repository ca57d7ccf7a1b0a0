"""Gives each chat of a file its stored chats, and each message its stored twin."""

from collections import defaultdict
from datetime import datetime

from memory_core.ingest.identity import desks
from memory_core.ingest.identity.dates import find_turned
from memory_core.ingest.identity.dividing import find_strays
from memory_core.ingest.identity.entries import Chat, Entry, Outline
from memory_core.ingest.identity.forgotten import Forgotten
from memory_core.ingest.identity.known import Known
from memory_core.ingest.identity.overlap import Overlap
from memory_core.ingest.identity.pairing import LEAST_SHARED, Pairs
from memory_core.readers import KnownBy, ReadOptions
from memory_core.store.marks import in_utc


def match(outline: Outline, known: Known, options: ReadOptions) -> None:
    """Fills in `Chat.homes` and `Entry.twin`. Two chats of one file never get the same home."""
    found, forgotten = known.candidates(outline), Forgotten(known.session, outline)
    find_turned(outline, found)
    overlaps = [
        Overlap(forgotten.without(chat, stored), stored) for chat, candidates in found.items() for stored in candidates
    ]
    overlaps.sort(key=lambda overlap: (_has_one_key(overlap), overlap.strength), reverse=True)
    taken: set[Chat] = set()
    for overlap in overlaps:
        is_free = overlap.theirs not in taken and _fills_a_gap(overlap)
        if is_free and (_has_one_key(overlap) or _is_resumed(overlap) or overlap.is_one_chat()):
            _join(overlap, overlap.pairs if overlap.same else overlap.edited)
            taken.add(overlap.theirs)
    find_strays(outline, known, is_chosen="conversation" in options.columns)
    overlapped = {entry.twin.origin for entry in outline.entries if entry.twin and entry.time}
    tickets = [overlap for overlap in overlaps if overlap.ours.known_by is KnownBy.NAME and not overlap.ours.homes]
    scores = {overlap: desks.evidence(overlap, overlapped) for overlap in tickets}
    for overlap in sorted(tickets, key=lambda overlap: (scores[overlap], overlap.theirs.id), reverse=True):
        if scores[overlap] >= desks.ENOUGH and not overlap.ours.homes:
            is_vouched = any(their.origin in overlapped for their in overlap.lookalikes.values())
            _join(overlap, overlap.pairs if is_vouched else overlap.same | overlap.edited)
    outline.forgotten = forgotten.find()
    for entry in outline.forgotten:
        entry.is_left_out = not options.include_forgotten
    for chat in outline.chats.values():
        chat.entries = [entry for entry in chat.entries if not entry.is_left_out]
        if chat.known_by is KnownBy.ID and chat.homes and chat.entries:
            _absorb_other_wordings(chat)
            if outline.origin.has_branches:
                _follow_the_newer_branch(chat)


def _has_one_key(overlap: Overlap) -> bool:
    return overlap.ours.has_trusted_key and overlap.ours.key == overlap.theirs.key


def _is_resumed(overlap: Overlap) -> bool:
    """This very file stored the chat's start, before it was interrupted."""
    file, theirs = overlap.ours.entries[0].origin, overlap.theirs.entries
    return (
        overlap.ours.key == overlap.theirs.key
        and len(overlap.same) == len(theirs)
        and any(their.origin.id == file.id for their in theirs)
    )


def _fills_a_gap(overlap: Overlap) -> bool:
    """A second stored chat must hold another part of the file's. A greeting that two chats have does not join them."""
    if not overlap.ours.homes:
        return True
    fresh = sum(our.twin is None for our in overlap.same)
    if not overlap.ours.is_timed:
        return fresh > 0 and len(overlap.same) - fresh < LEAST_SHARED
    return fresh > 0 or len(overlap.same) == len(overlap.theirs.entries)


def _join(overlap: Overlap, pairs: Pairs) -> None:
    overlap.ours.homes.append(overlap.theirs)
    for our, their in pairs.items():
        if our.twin:
            our.absorbs += (their,)
        else:
            our.twin = their


def _unpaired(chat: Chat) -> list[Entry]:
    paired = {their for our in chat.entries for their in (our.twin, *our.absorbs)}
    return [their for home in chat.homes for their in home.entries if their not in paired]


def _absorb_other_wordings(chat: Chat) -> None:
    """An archive of an earlier version may have each wording of a message as a message."""
    spare = defaultdict(list)
    for their in _unpaired(chat):
        spare[their.external_id, their.speaker, their.time].append(their)
    has_exact_times = bool((traits := chat.entries[0].origin.traits) and traits.times_are_ids)
    for our in chat.entries if spare else ():
        if (twin := our.twin) and (twin.external_id or (has_exact_times and twin.time)):
            others = spare.pop((twin.external_id, twin.speaker, twin.time), [])
            our.absorbs += tuple(other for other in others if other.origin is not twin.origin)


def _follow_the_newer_branch(chat: Chat) -> None:
    """Where an AI chat was edited, the turns of the older branch become earlier wordings of the newer one's."""
    theirs = chat.homes[0].entries
    for our in chat.entries:
        if our.twin and our.twin.external_id != our.external_id:  # It has the words of a turn that was replaced.
            our.twin = None
    spare = _unpaired(chat)
    last = max((place for place, our in enumerate(chat.entries) if our.twin), default=-1)
    fresh = chat.entries[last + 1 :]
    if not spare or not any(entry.time for entry in spare):
        return
    if not fresh:  # It goes on from there, or holds a branch that an earlier version stored beside this one.
        fresh = [our for our in chat.entries if _latest([our]) > _latest(spare)]
        for their in spare if fresh else ():
            next((our for our in fresh if our.speaker == their.speaker), fresh[-1]).absorbs += (their,)
        return
    shared = {our.twin for our in chat.entries}
    fork = max((place for place, their in enumerate(theirs) if their in shared), default=-1)
    if not (old := theirs[fork + 1 :]):
        return
    is_newer = _latest(fresh) > _latest(old)
    for place, our in enumerate(fresh):
        our.is_outdated = not is_newer
        if place < len(old) or not is_newer:
            our.twin = old[min(place, len(old) - 1)]
    if is_newer:
        fresh[-1].absorbs += tuple(old[len(fresh) :])


def _latest(entries: list[Entry]) -> datetime:
    return max((in_utc(entry.time) for entry in entries if entry.time), default=datetime.min)
