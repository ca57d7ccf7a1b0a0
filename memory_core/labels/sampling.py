"""Draws rows to be grouped, and encodes them afresh with the model that tells subjects apart best."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memory_core.encoders import Encoders, ModelUnavailable, TextEncoder
from memory_core.encoders.text import ENGLISH_MODEL, GROUPING_MODEL, MULTILINGUAL_MODEL, can_read
from memory_core.labels.gists import Gists, Sparse
from memory_core.labels.grouping import Demands, centres, fit_to_the_rest, group
from memory_core.labels.naming import name_groups
from memory_core.labels.tones import Tone, Tones, tones_for
from memory_core.store.archive import TEXT_MODEL
from memory_core.store.batches import batches
from memory_core.store.messages import load_messages
from memory_core.store.vectors import Vectors
from memory_core.tables.rows import Ints
from memory_core.timeline.events import unit

# The time goes with the characters that are encoded, and with the square of the rows.
SAMPLED_ROWS, SAMPLED_CHARACTERS, READ_OF_A_TURN, RUN = 3000, 450_000, 300, 10
SECOND_WEIGHS, SECOND_UP_TO_CHARACTERS = 0.8, 120_000
ONLY_SMALL_TALK, MAY_BE_UNREAD, OPENS_WITH = 0.6, 0.05, 0.3
MOST_FOUND, FOUND_BY_THE_ROOT, NAMED_FROM, COMMON_GROUND = 32, 1.6, 60, 0.5

ALONE = Demands(least_fit=0.17, least_mean_fit=0.33, fewest_members=3, slack=0.04)
# Neighbouring turns share their context, so those of a chat fit each other well whatever they say.
IN_A_CHAT = Demands(least_fit=0.28, least_mean_fit=0.42, fewest_members=6, too_alike=0.55)
# The parts of one theme differ less than themes do.
WITHIN_A_THEME = Demands(least_fit=-0.1, least_mean_fit=-1, fewest_members=2)


@dataclass(frozen=True)
class Groups:
    numbers: Ints
    """For each row of a sample, its group, or NO_GROUP."""
    fits: Vectors

    @property
    def members(self) -> list[Ints]:
        """Each group's, most typical first."""
        order = np.argsort(-self.fits, kind="stable")
        return [order[self.numbers[order] == number] for number in range(self.numbers.max() + 1)]


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Rows as the grouping model reads them. Those that are only small talk, or have no text, are left out."""

    places: Ints
    message_ids: Ints
    """Of the turn that shows each best."""
    texts: list[str]
    speakers: list[str]
    own_vectors: Vectors
    """Of that turn alone."""
    vectors: Vectors
    """Of all the turns that count, less their `centre`."""
    both_vectors: Vectors
    """With a second model's beside them, where there is time. What two agree on is seldom a chance word."""
    centre: Vectors
    has_context: bool
    """Each message was read with the turns around it."""
    encoder: TextEncoder
    tones: Tones

    def chance_of(self, tone: Tone) -> Vectors:
        return self.tones(self.own_vectors, tone) if len(self.places) else np.zeros(0, np.float32)

    def themes(self, count: int | None) -> Groups:
        demands = IN_A_CHAT if self.has_context else ALONE
        if count:
            return self._grouped(range(count, count + 1), demands._replace(too_alike=1))
        most = min(round(FOUND_BY_THE_ROOT * len(self.places) ** 0.5), MOST_FOUND)
        return self._grouped(range(2, most + 1), demands)

    def parts(self, most: int) -> Groups:
        """Of rows that are all on one subject."""
        return self._grouped(range(2, min(most, len(self.places) // 3) + 1), WITHIN_A_THEME)

    def names(self, groups: Groups, taken: Sequence[str] = ()) -> list[str]:
        """Empty for a group with no word in common."""
        # With some of what all have in common, so that "damaged parcel" is as near as "cracked".
        meanings = unit(centres(self.vectors, groups.numbers) + COMMON_GROUND * unit(self.centre))
        texts = [[self.texts[at] for at in own[:NAMED_FROM]] for own in groups.members]
        return name_groups(texts, meanings, self.encoder.passages, self.speakers, taken)

    def _grouped(self, counts: range, demands: Demands) -> Groups:
        numbers = group(self.both_vectors, counts, demands)
        return Groups(numbers, fit_to_the_rest(self.vectors, numbers))


class Sampler:
    def __init__(self, gists: Gists, encoders: Encoders) -> None:
        self._gists, self._encoders = gists, encoders

    @cached_property
    def empty(self) -> Ints:
        """The rows in which nothing counts, such as an agent's turns."""
        return np.flatnonzero(self._gists.subjects.sum(axis=1) == 0)

    def drawn(self, places: Ints, most: int | None = None) -> Ints:
        """As many as there is time for. Where the turns around a message count, they come in runs."""
        gists, places = self._gists, np.setdiff1d(places, self.empty)
        run = RUN if self._has_context(places) else 1
        runs = np.random.default_rng(0).permutation(len(places) // run + 1)
        order = np.argsort(runs[np.arange(len(places)) // run], kind="stable")[: most or SAMPLED_ROWS]
        lengths, drawn = np.minimum(gists.turns.lengths, READ_OF_A_TURN), places[order]
        characters = lengths[drawn] if gists.per == "message" else (gists.subjects[drawn] > 0) @ lengths
        return np.sort(drawn[np.cumsum(characters) <= SAMPLED_CHARACTERS])

    def read(self, places: Ints, *, alone: bool = False, second_opinion: bool = True) -> Sample:
        """`alone`, a message is read without the turns around it."""
        gists = self._gists
        weights = (gists.own_turns if alone else gists.subjects)[places]
        turns = np.unique(weights.indices)
        texts = self._texts(gists.turns.ids[turns].tolist())
        model, encoder = self._encoder_for(texts)
        own, tones = _encoded(encoder, texts), tones_for(model, encoder)
        idle = tones(own, "small talk") if texts else np.zeros(0)
        tells = (1 - idle) * (idle < ONLY_SMALL_TALK) * [bool(text) and can_read(model, text) for text in texts]
        weights = weights[:, turns].multiply(tells).tocsr()
        weights.eliminate_zeros()
        kept = np.flatnonzero(weights.sum(axis=1) > 0)
        if gists.per == "message":
            kept = kept[tells[np.searchsorted(turns, places[kept])] > 0]
            main = np.searchsorted(turns, places[kept])
            told = [texts[at] for at in main]
        else:
            main = np.array([_opening(weights[[row]]) for row in kept], np.int64)
            told = ["\n".join(texts[at] for at in sorted(weights[[row]].indices)) for row in kept]
        centre = own[main].sum(axis=0) / max(len(kept), 1)
        both = vectors = unit(weights[kept] @ unit(own - centre))
        if second_opinion and len(kept) and (second := self._second_opinion(model, texts)) is not None:
            both = unit(np.hstack([vectors, SECOND_WEIGHS * unit(weights[kept] @ second)]))
        return Sample(
            places=places[kept],
            message_ids=gists.turns.ids[turns[main]],
            texts=told,
            speakers=[gists.turns.names[at] for at in set(gists.turns.speakers[turns].tolist()) - {-1}],
            own_vectors=own[main],
            vectors=vectors,
            both_vectors=both,
            centre=centre,
            has_context=not alone and self._has_context(places),
            encoder=encoder,
            tones=tones,
        )

    def _texts(self, ids: list[int]) -> list[str]:
        said = {
            id_: "\n".join(message.texts().values()).strip()[:READ_OF_A_TURN]
            for batch in batches(ids)
            for id_, message in load_messages(self._gists.session, batch).items()
        }
        return [said.get(id_, "") for id_ in ids]

    def _has_context(self, places: Ints) -> bool:
        return self._gists.per == "message" and bool((self._gists.subjects[places] > 0).sum() > 1.5 * len(places))

    def _second_opinion(self, first: str, texts: list[str]) -> Vectors | None:
        stored = self._gists.archive.setting(TEXT_MODEL)
        if stored is None or stored == first or sum(map(len, texts)) > SECOND_UP_TO_CHARACTERS:
            return None
        is_read = np.array([can_read(stored, text) for text in texts])
        vectors = _encoded(self._encoders.text(stored), texts)
        return unit(vectors - vectors[is_read].mean(axis=0)) * is_read[:, None] if is_read.any() else None

    def _encoder_for(self, texts: Sequence[str]) -> tuple[str, TextEncoder]:
        """The model that serves English search tells subjects apart poorly, so another groups."""
        stored = self._gists.archive.setting(TEXT_MODEL) or ENGLISH_MODEL
        if stored == ENGLISH_MODEL:
            unread = sum(not can_read(stored, text) for text in texts if text)
            better = MULTILINGUAL_MODEL if unread > MAY_BE_UNREAD * len(texts) else GROUPING_MODEL
            with suppress(ModelUnavailable):
                return better, self._encoders.text(better)
        return stored, self._encoders.text(stored)


def _encoded(encoder: TextEncoder, texts: list[str]) -> Vectors:
    """Each distinct text once."""
    distinct = {text: number for number, text in enumerate(dict.fromkeys([*texts, ""]))}
    return encoder.passages(list(distinct))[[distinct[text] for text in texts]]


def _opening(row: Sparse) -> int:
    """The first of a conversation's turns that tells much. A later one may tell more, but only as a reply."""
    return int(row.indices[row.data >= OPENS_WITH * row.data.max()].min())
