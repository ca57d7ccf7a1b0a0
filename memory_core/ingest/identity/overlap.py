"""Judges from the messages that they share whether a file's chat and a stored one are one chat."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from memory_core.ingest.identity.entries import Chat, Entry
from memory_core.ingest.identity.pairing import LEAST_SHARED, Pairs, edits, same_messages
from memory_core.readers import KnownBy
from memory_core.store.marks import in_utc

# So many in common outweigh a few that differ, which were then deleted or changed. A bot's script can be long.
PLENTY_TIMED, PLENTY_UNTIMED = 10, 40


class _Rest(NamedTuple):
    """What only one of the two has, by where it lies among the shared messages."""

    before: list[Entry]
    among: list[Entry]
    after: list[Entry]


class Overlap:
    def __init__(self, ours: Chat, theirs: Chat) -> None:
        self.ours, self.theirs = ours, theirs
        self.same = same_messages(ours, theirs)
        self.edited, self.lookalikes = edits(ours, theirs, self.same)

    @property
    def pairs(self) -> Pairs:
        return self.same | self.edited | self.lookalikes

    @property
    def strength(self) -> tuple[int, int, bool]:
        """Of several chats that open alike, the identical one comes first."""
        return len(self.same), -abs(len(self.ours.entries) - len(self.theirs.entries)), self.ours.key == self.theirs.key

    def is_one_chat(self) -> bool:
        shared = self._shared
        if self.ours.entries[0].origin.has_unique_ids:
            return any(our.external_id == their.external_id for our, their in shared.items())
        if not shared or self._is_a_broadcast():
            return False
        ours, theirs = _rest(self.ours, set(shared)), _rest(self.theirs, set(shared.values()))
        forks = [(our, their) for our, their in zip(ours, theirs, strict=True) if our and their]
        disputed = sum(min(len(our), len(their)) for our, their in forks)
        if not (self.ours.is_timed and self.theirs.is_timed):
            return self._is_one_without_times(ours, theirs, disputed)
        if len(shared) >= PLENTY_TIMED:
            return 2 * disputed < len(shared)
        if forks:
            return len(shared) >= LEAST_SHARED and self._has_one_name() and all(_take_turns(*fork) for fork in forks)
        if any(ours) and any(theirs) and len(ours.among) + len(theirs.among) >= len(shared):
            return False
        is_lone = 1 in (len(self.ours.entries), len(self.theirs.entries))
        return not is_lone or self.ours.key == self.theirs.key or self._has_one_name()

    def _is_one_without_times(self, ours: _Rest, theirs: _Rest, disputed: int) -> bool:
        shared = self._shared
        if len(shared) >= PLENTY_UNTIMED and not (ours.after and theirs.after):
            return 20 * disputed <= len(shared) and 2 * (len(ours.among) + len(theirs.among)) < len(shared)
        if disputed or (not self._is_in_order() and not self._has_one_file_name):
            return False
        if ours.among or theirs.among:  # Some were forgotten or deleted, or another chat had a turn more.
            return self._has_one_file_name and not (any(ours) and any(theirs))
        if not any(ours) and not any(theirs):
            return True
        is_vouched = self._has_one_file_name or self.ours.known_by in (KnownBy.NAME, KnownBy.NUMBER)
        return len(shared) >= LEAST_SHARED or (is_vouched and not (any(ours) and any(theirs) and len(shared) < 2))

    @cached_property
    def _shared(self) -> Pairs:
        """Where two chats that open alike part ways, their next messages often look alike too."""
        shared = self.same | self.edited
        if not shared or not self.lookalikes:
            return shared
        last = max(place for place, our in enumerate(self.ours.entries) if our in shared)
        among = {our: self.lookalikes[our] for our in self.ours.entries[:last] if our in self.lookalikes}
        if self._has_one_file_name:
            edits = self.lookalikes if len(self.lookalikes) <= len(among) + 1 else among
            return shared | edits if len(edits) <= len(shared) else shared
        edits = {our: their for our, their in among.items() if our.time}
        return shared | edits if len(edits) <= max(len(shared) // 5, 1) else shared

    @cached_property
    def _has_one_file_name(self) -> bool:
        return self.ours.entries[0].origin.file in {entry.origin.file for entry in self.theirs.entries}

    def _has_one_name(self) -> bool:
        return self.ours.is_called_like(self.theirs)

    def _is_in_order(self) -> bool:
        places = {their: place for place, their in enumerate(self.theirs.entries)}
        return all(
            a < b for a, b in pairwise(places[self._shared[our]] for our in self.ours.entries if our in self._shared)
        )

    def _is_a_broadcast(self) -> bool:
        """One person said all that they share, and each has someone whom the other lacks."""
        if self.ours.known_by is KnownBy.NAME or len({our.speaker for our in self._shared}) > 1:
            return False
        ours, theirs = ({entry.speaker for entry in chat.entries} for chat in (self.ours, self.theirs))
        our, their = next(iter(self._shared.items()))
        return bool(ours - theirs - {our.speaker} and theirs - ours - {their.speaker})


def _rest(chat: Chat, shared: set[Entry]) -> _Rest:
    entries = chat.entries
    places = [place for place, entry in enumerate(entries) if entry in shared]
    among = [entry for entry in entries[places[0] : places[-1]] if entry not in shared]
    return _Rest(entries[: places[0]], among, entries[places[-1] + 1 :])


def _take_turns(ours: list[Entry], theirs: list[Entry]) -> bool:
    """Whether a single message lies wholly before or after the other's, as one that was deleted would."""
    our_times, their_times = ([in_utc(entry.time) for entry in rest if entry.time] for rest in (ours, theirs))
    if min(len(our_times), len(their_times)) != 1:
        return False
    return max(our_times) < min(their_times) or max(their_times) < min(our_times)
