"""Judges whether a ticket goes on from a stored one of the same number, when the two share no message."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from memory_core.ingest.identity.entries import Entry, Origin
from memory_core.ingest.identity.overlap import Overlap
from memory_core.readers.sheets.headings import is_party
from memory_core.store.marks import in_utc

ENOUGH = 2
LONGEST_BREAK = timedelta(days=7)


def evidence(overlap: Overlap, overlapped: Collection[Origin]) -> int:
    """`ENOUGH` or more says that it is one ticket. `overlapped` are the files that have messages of this one."""
    ours, theirs = overlap.ours.entries, overlap.theirs.entries
    if not theirs:  # A long chat, with nothing on these days.
        return ENOUGH
    file, origins = ours[0].origin, {entry.origin for entry in theirs}
    score = max(_of_one_desk(file, origin, origin in overlapped) for origin in origins)
    if _people(entry.speaker for entry in ours) & _people(entry.speaker for entry in theirs):
        score += 2
    if _is_another_case(ours, theirs) and not any(_are_tied(file, origin, overlapped) for origin in origins):
        score -= 3
    elif ours[0].speaker != theirs[0].speaker and all(is_party(part[0].speaker or "") for part in (ours, theirs)):
        score += 1  # One part opens with the answer.
    reuses_ids = {e.external_id for e in ours if e.external_id and e not in overlap.pairs} & {
        e.external_id for e in theirs
    }
    if len(overlap.same) > 1:  # They open alike and part ways.
        score -= 4
    return score - 2 * bool(reuses_ids and file.series not in {entry.origin.series for entry in theirs})


def _is_another_case(ours: list[Entry], theirs: list[Entry]) -> bool:
    """Each part is an exchange, and is opened by someone who is not in the other."""
    our_speakers, their_speakers = ({entry.speaker for entry in part} for part in (ours, theirs))
    are_exchanges = min(len(our_speakers), len(their_speakers)) > 1
    return are_exchanges and ours[0].speaker not in their_speakers and theirs[0].speaker not in our_speakers


def _are_tied(ours: Origin, theirs: Origin, overlapped: Collection[Origin]) -> bool:
    return theirs in overlapped or bool(_people(ours.contents.main_speakers) & _people(theirs.contents.main_speakers))


def _of_one_desk(ours: Origin, theirs: Origin, overlap: bool) -> int:
    if overlap:
        return 4
    nearness = _by_time(ours, theirs)
    score = 2 * (ours.series == theirs.series) + nearness
    if (
        ours.headings
        and theirs.headings
        and any(theirs.headings.get(role, name) != name for role, name in ours.headings.items())
    ):
        score -= 3
    our_people, their_people = (_people(origin.contents.main_speakers) for origin in (ours, theirs))
    if our_people & their_people:
        return score + 1
    if min(len(our_people), len(their_people)) > 1:
        return score - 3
    # A stranger may be answering yesterday's question, but a file's name alone does not show that.
    are_strangers = our_people and their_people and ours.contents.first_time and theirs.contents.first_time
    return score - bool(are_strangers and not nearness)


def _by_time(ours: Origin, theirs: Origin) -> int:
    """One desk's files follow each other. Two that cover the same hours and share nothing are of two desks."""
    spans = [(c.first_time, c.last_time) for c in (ours.contents, theirs.contents) if c.first_time and c.last_time]
    if len(spans) < 2:
        return 0
    (start, end), (next_start, _) = sorted((in_utc(first), in_utc(last)) for first, last in spans)
    if next_start < end or next_start == start:
        return -2
    if next_start.date() == end.date():
        return 1
    return 2 if next_start - end <= LONGEST_BREAK else 0


def _people(speakers: Iterable[str | None]) -> set[str]:
    return {speaker for speaker in speakers if speaker and not is_party(speaker)}
