"""Tries a file as earlier files were read, to learn whose phone it is from, and which stored messages it replaces."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from memory_core.ingest.identity import Entry, Known, Origin, Outline
from memory_core.language.wording import counted
from memory_core.readers import ReadOptions, Remark
from memory_core.store.marks import in_utc

Rehearse = Callable[[ReadOptions], Outline]

_RECASTING = ("pattern", "records", "encoding", "owner")
"""The options that change a message beyond recognition."""


def owner_of(first: Outline, options: ReadOptions, rehearse: Rehearse, known: Known) -> str | None:
    """What to call the owner of the phone that a backup is from. None is the archive's first, `me`."""
    phones: dict[str | None, list[Origin]] = {}
    for file in known.files_in(first.origin.format):
        phones.setdefault(file.corrections.get("owner"), []).append(file)
    possible = {}
    for owner, files in phones.items():
        outline = rehearse(replace(options, owner=owner)) if owner else first
        if outline.forgotten or _has_identical(outline):
            return owner
        if not any(_is_of_another_phone(outline, file) for file in files):
            possible[owner] = sum(bool(chat.homes) for chat in outline.chats.values())
    if possible or not phones:
        return max(possible, key=possible.__getitem__, default=None)
    return next(name for number in count(2) if (name := f"phone {number}") not in phones)


def superseded_by(outline: Outline, options: ReadOptions, rehearse: Rehearse, known: Known) -> set[int]:
    """The stored messages that this very file gives when it is read as it was before, and no longer does."""
    chosen = [getattr(options, name) for name in _RECASTING]
    if outline.error or not outline.entries or not any(chosen):
        return set()
    ids: set[int] = set()
    tried: list[ReadOptions] = []
    for earlier in known.namesakes(outline.origin):
        before = replace(ReadOptions(**earlier.corrections), format=earlier.format)
        is_other = chosen != [getattr(before, name) for name in _RECASTING]
        if is_other and before not in tried and _may_be_recast(earlier, outline.origin):
            tried.append(before)
            old = rehearse(before)
            twins = [entry.twin.id for entry in old.entries if entry.twin]
            # Another phone may have got most of the same texts.
            is_a_phones = earlier.traits and earlier.traits.has_owner
            is_one_file = _has_identical(old) or (not is_a_phones and 2 * len(twins) > len(old.entries))
            if is_one_file and (before.records == options.records or _say_the_same(old.entries, outline.entries)):
                ids.update(twins)
    kept = {their.id for our in outline.entries for their in (our.twin, *our.absorbs) if their}
    return {id_ for id_ in ids - kept if id_}


def told_of(superseded: set[int]) -> list[Remark]:
    reason = f"This reading replaces {counted(len(superseded), 'message')} from an earlier one, with any labels."
    return [Remark("the archive", reason)] if superseded else []


def _has_identical(outline: Outline) -> bool:
    """Two phones may get one text in the same second, but not in the same millisecond."""
    return any(entry.twin and entry.twin.digest == entry.digest for entry in outline.entries)


def _is_of_another_phone(outline: Outline, theirs: Origin) -> bool:
    """Backups of one phone share messages where their times overlap, unless each holds one chosen chat."""
    files = outline.origin.contents, theirs.contents
    spans = sorted((in_utc(c.first_time), in_utc(c.last_time)) for c in files if c.first_time and c.last_time)
    met = {entry.origin for chat in outline.chats.values() for home in chat.homes for entry in home.entries}
    is_comparable = theirs in met or min(contents.conversations for contents in files) > 1
    return is_comparable and len(spans) == 2 and spans[1][0] < spans[0][1]


def _may_be_recast(earlier: Origin, origin: Origin) -> bool:
    """An app's own reader is not overruled by a pattern that was meant for the files around it."""
    return earlier.format == origin.format or bool(earlier.traits and earlier.traits.generic)


def _say_the_same(ours: list[Entry], theirs: list[Entry]) -> bool:
    """Otherwise they are two lists of one document, and the user may want both."""
    shared = Counter(entry.words for entry in ours) & Counter(entry.words for entry in theirs)
    return 2 * shared.total() > min(len(ours), len(theirs))
