"""What each message or conversation is about: which turns tell that, how much each counts, and the vector they make."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sqlmodel import col, select

from memory_core.errors import ThreadbackError
from memory_core.labels.columns import TABLE_OF, BuiltInTables
from memory_core.labels.scans import Labelled, Per
from memory_core.store.archive import PASSAGES, TEXT_MODEL, Archive
from memory_core.store.models import Passage, StoredMessage
from memory_core.store.vectors import Vectors
from memory_core.tables.builtin.roles import AGENT, BOT
from memory_core.tables.builtin.turns import Floats, Turns, in_batches
from memory_core.tables.catalogue import extent
from memory_core.tables.rows import Ints, Mask, rows_of
from memory_core.timeline.events import unit

Sparse = Any

TELLING_LENGTH = 140
"""A turn tells more the longer it is, up to this many characters. "Hi" and "BK-2291" tell next to nothing."""
TELLING_TURNS, FADING, AGENTS_WEIGH = 3, 0.6, 0.3
REACH, NEIGHBOURS_WEIGH, PAUSE_SECONDS = 2, 0.45, 3 * 3600
FETCHED_AT_ONCE = 2000


class VectorsPending(ThreadbackError):
    def __init__(self) -> None:
        super().__init__("This needs the meaning vectors, and an import is still making them. Try again once it ends.")


@dataclass
class _Stored:
    turns: Turns
    version: object
    vectors: Vectors
    centre: Vectors
    of_rows: dict[object, Vectors] = field(default_factory=dict)


_stored: WeakKeyDictionary[Archive, _Stored] = WeakKeyDictionary()
_loading = threading.Lock()


class Gists:
    """The rows are those of the whole archive, whatever the tables' scope."""

    def __init__(self, archive: Archive, built_in: BuiltInTables, per: Per) -> None:
        self.archive, self.built_in, self.per = archive, built_in, per
        self.session, self.turns = built_in.session, built_in.turns

    @cached_property
    def ids(self) -> Ints:
        return self.turns.ids if self.per == "message" else self.turns.chat_ids[self._chats]

    @cached_property
    def sizes(self) -> Ints:
        return np.ones(len(self.ids), np.int32) if self.per == "message" else np.diff(self.turns.starts)[self._chats]

    @cached_property
    def shown(self) -> Ints:
        """The message that tells most of each."""
        if self.per == "message":
            return self.turns.ids
        return self.turns.ids[np.lexsort((-self._wanted, self.turns.chats))[self.turns.starts[self._chats]]]

    @cached_property
    def in_scope(self) -> Mask:
        if not self.built_in.is_filtered:
            return np.ones(len(self.ids), bool)
        rows = rows_of(self.built_in.table(TABLE_OF[self.per]))
        places = self.turns.places_of(rows.source.message_ids(rows.places).tolist())
        return np.isin(self.ids, self.turns.ids[places] if self.per == "message" else self._chat_ids_at(places))

    def places_of(self, ids: Any) -> Ints:
        """-1 for a row that is not here."""
        if self.per == "message":
            return self.turns.places_of(ids)
        places = dict(zip(self.ids.tolist(), range(len(self.ids)), strict=True))
        return np.array([places.get(id_, -1) for id_ in ids], np.int64)

    def places_holding(self, message_ids: list[int]) -> list[int]:
        turns = self.turns.places_of(message_ids)
        places = turns if self.per == "message" else self.places_of(self._chat_ids_at(turns).tolist())
        for id_, turn, place in zip(message_ids, turns, places, strict=True):
            if min(turn, place) < 0:
                raise ThreadbackError(f"There is no {self.per} with the message {id_}. Use the `id` of one on offer.")
        return list(places.tolist())

    def has_news(self, place: int, had: int) -> bool:
        """Whether a conversation that had so many messages has gained any that are not an agent's or a bot's."""
        if had >= self.sizes[place]:
            return False
        start, end = self.turns.starts[self._chats[place] :][:2]
        return bool(self._is_party[start + had : end].any())

    def labelled(self, places: Ints, labels: list[str], by: str, scores: Floats | None = None) -> list[Labelled]:
        columns = (column[places].tolist() for column in (self.ids, self.shown, self.sizes))
        fits = [None] * len(labels) if scores is None else scores.tolist()
        return [
            Labelled(i, shown, label, n, by, fit)
            for i, shown, n, label, fit in zip(*columns, labels, fits, strict=True)
        ]

    @cached_property
    def subjects(self) -> Sparse:
        """Rows by turns: what a theme goes by. That is what a customer came for, or the talk around a turn."""
        turns = self.turns
        if self.per == "conversation":
            order = np.lexsort((-self._wanted, turns.chats))
            return self._by_chat(self._wanted * (np.argsort(order) - turns.starts[turns.chats] < TELLING_TURNS))
        from scipy.sparse import diags_array

        own = self._telling * self._is_party
        has_context = ~turns.are_listed[turns.chats] & (not self.built_in.is_a_desk) & (own > 0)
        offsets, bands = [0], [np.maximum(own, NEIGHBOURS_WEIGH) * (own > 0)]
        for step in range(1, min(REACH + 1, len(turns))):
            is_near = (turns.chats[step:] == turns.chats[:-step]) & has_context[step:] & has_context[:-step]
            is_near &= ~(np.abs(turns.moments[step:] - turns.moments[:-step]) > PAUSE_SECONDS)
            offsets += [step, -step]
            bands += [NEIGHBOURS_WEIGH / step * is_near * side for side in (own[step:], own[:-step])]
        return diags_array(bands, offsets=offsets, dtype=np.float32).tocsr()

    @property
    def own_turns(self) -> Sparse:
        """Likewise, for messages that are read without the turns around them."""
        from scipy.sparse import diags_array

        return diags_array(self._is_party.astype(np.float32)).tocsr()

    def stored_subjects(self, places: Ints) -> Vectors:
        return unit(self.subjects[places] @ self._stored.vectors)

    @property
    def stored_contents(self) -> Vectors:
        """What a taught label goes by, since the thing may come up anywhere in a conversation."""
        stored = self._stored
        if self.per == "message":
            return stored.vectors
        if self.per not in stored.of_rows:
            roles = self.built_in.roles_of_turns
            weights = self._telling * np.select([roles == BOT, roles == AGENT], [0.01, AGENTS_WEIGH], 1)
            stored.of_rows[self.per] = unit(self._by_chat(weights) @ stored.vectors)
        return stored.of_rows[self.per]

    def centred(self, vector: Vectors) -> Vectors:
        """A description, without its part in what all the messages have in common."""
        common = unit(self._stored.centre)
        return unit(vector - (vector @ common) * common)

    def check_vectors(self) -> None:
        if not len(self.ids):
            raise ThreadbackError(f"This archive has no {self.per}s to label. Import some first.")
        if not self.archive.setting(TEXT_MODEL) or self.built_in.lacks_vectors:
            raise VectorsPending

    def check_nothing_went(self) -> None:
        """Before slow work is stored. It may hold the words of a message that was forgotten meanwhile."""
        if extent(self.session, StoredMessage, col(StoredMessage.id) <= int(self.turns.ids.max(initial=0))).rows < len(
            self.turns
        ):
            raise ThreadbackError("Messages were removed from the archive meanwhile. Try again.")

    @cached_property
    def _chats(self) -> Ints:
        """A loose image is no conversation."""
        is_said = ~self.turns.in_files(file.format == "image" for file in self.turns.files)
        return np.unique(self.turns.chats[is_said])

    def _chat_ids_at(self, places: Ints) -> Ints:
        return self.turns.chat_ids[self.turns.chats[places]]

    @cached_property
    def _telling(self) -> Floats:
        lengths = self.turns.lengths + TELLING_LENGTH // 2 * (self.turns.images > 0)
        return np.asarray((np.minimum(lengths, TELLING_LENGTH) / TELLING_LENGTH) ** 2)

    @cached_property
    def _is_party(self) -> Mask:
        """What agents and bots say is much the same whatever the subject."""
        return ~np.isin(self.built_in.roles_of_turns, [AGENT, BOT] if self.built_in.is_a_desk else [BOT])

    @cached_property
    def _wanted(self) -> Floats:
        """People say what they want early on, once the greetings are over."""
        said = self._telling * self._is_party
        before = np.cumsum(said) - said
        return np.asarray(said * FADING ** (before - before[self.turns.starts[self.turns.chats]]))

    def _by_chat(self, weights: Floats) -> Sparse:
        from scipy.sparse import csr_array

        matrix = csr_array((weights, np.arange(len(weights)), self.turns.starts), dtype=np.float32)[self._chats]
        matrix.eliminate_zeros()
        return matrix

    @cached_property
    def _stored(self) -> _Stored:
        """Each turn's vector, less the archive's mean. It is kept, since a hundred thousand take seconds to fetch."""
        self.check_vectors()
        model = self.archive.setting(TEXT_MODEL) or ""
        version = model, extent(self.session, Passage)
        with _loading:
            known = _stored.get(self.archive)
            if known is None or known.turns is not self.turns or known.version != version:
                known = _stored[self.archive] = _Stored(self.turns, version, *self._fetched(model))
            return known

    def _fetched(self, model: str) -> tuple[Vectors, Vectors]:
        own_words = select(Passage.id, Passage.message_id).where(col(Passage.statement).is_(None))
        owners = {
            id_: owner for ids, of in in_batches(self.session, own_words) for id_, owner in zip(ids, of, strict=True)
        }
        ids, sums = list(owners), None
        with self.archive.vectors_by(PASSAGES, model) as index:
            for start in range(0, len(ids), FETCHED_AT_ONCE):
                if found := index.vectors(ids[start : start + FETCHED_AT_ONCE]):
                    vectors, places = (
                        np.array(list(found.values())),
                        self.turns.places_of(map(owners.__getitem__, found)),
                    )
                    sums = np.zeros((len(self.turns), vectors.shape[1]), np.float32) if sums is None else sums
                    np.add.at(sums, places[places >= 0], vectors[places >= 0])
        if sums is None:
            raise VectorsPending
        has_one = _to_unit_length(sums)
        centre = sums.sum(axis=0) / has_one.sum()
        np.subtract(sums, centre, out=sums, where=has_one[:, None])
        _to_unit_length(sums)
        return sums, centre


def _to_unit_length(vectors: Vectors) -> Mask:
    """In place, since a copy may take gigabytes. Returns which have a length."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.maximum(lengths, 1e-6)[:, None]
    return np.asarray(lengths > 0)
