"""Finds a table's rows where the archive has them divided into conversations by another column, or by none."""

from dataclasses import replace
from datetime import datetime

from memory_core.ingest.identity.entries import UNDIVIDED, Chat, Entry, Outline
from memory_core.ingest.identity.known import Known
from memory_core.ingest.identity.overlap import Overlap
from memory_core.readers import KnownBy
from memory_core.store.marks import in_utc


def find_strays(outline: Outline, known: Known, *, is_chosen: bool) -> None:
    """Two tables are one by the rules for two chats. `is_chosen`: the user said what divides this one."""
    divisions: dict[int, int] = {}
    for stored, others in known.divided_otherwise(outline):
        (ours, our_rows), (theirs, their_rows) = _as_one_chat(outline.entries), _as_one_chat(list(stored))
        overlap = Overlap(ours, theirs)
        if not overlap.is_one_chat():
            continue
        taken = {entry.twin.id for entry in outline.entries if entry.twin}
        for our, their in ((our_rows[our], their_rows[their]) for our, their in overlap.pairs.items()):
            if not our.twin and their.id not in taken and stored[their] in others:
                our.twin, outline.strays[our] = their, stored[their]
                divisions[stored[their]] = others[stored[their]]
    if divisions:
        # A short export may not show its tickets, so a guess only ever divides further.
        parts = sum(any(entry in outline.strays for entry in chat.entries) for chat in outline.chats.values())
        is_finer = parts > len(divisions) or set(divisions.values()) == {UNDIVIDED}
        outline.divides = is_chosen or is_finer


def _as_one_chat(entries: list[Entry]) -> tuple[Chat, dict[Entry, Entry]]:
    """Of copies, and what each stands for. They have no speakers, which may have come from another column too."""
    if all(entry.time for entry in entries):  # One of the two may be sorted by ticket.
        entries = sorted(entries, key=lambda entry: in_utc(entry.time or datetime.min))
    copies = {replace(entry, speaker=None): entry for entry in entries}
    return Chat("table", entries[0].origin.file, KnownBy.OPENING, list(copies)), copies
