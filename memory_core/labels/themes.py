"""Themes: groups of messages or conversations that mean much the same, found unaided and saved as a column.

A sample is encoded afresh and grouped. Every other row, and any that is imported later, joins by its stored vector.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, ModelUnavailable, TextEncoder
from memory_core.encoders.text import ENGLISH_MODEL, GROUPING_MODEL, MULTILINGUAL_MODEL, can_read
from memory_core.errors import ThreadbackError
from memory_core.labels import changes, scans
from memory_core.labels.gists import Gists, Sparse
from memory_core.labels.grouping import NO_GROUP, Demands, Sorter, centres, fit_to_the_rest, flattened, group
from memory_core.labels.naming import name_groups, unused_name
from memory_core.labels.scans import NONE, Labelled, Scan
from memory_core.labels.tones import Tone, Tones, tones_for
from memory_core.language.wording import counted
from memory_core.store.archive import TEXT_MODEL
from memory_core.store.batches import batches
from memory_core.store.label_models import GROUPED, ScanLabel, StoredScan
from memory_core.store.messages import load_messages
from memory_core.store.vectors import Vectors
from memory_core.tables.rows import Ints, Mask
from memory_core.timeline.events import unit

NAMES = ("theme", "automatic theme")
"""The second serves where a scan has the first."""
FEWEST_ROWS, FEWEST_TO_SPLIT, MOST_FOUND, MOST_THEMES = 20, 8, 32, 100
# The time goes with the characters that are encoded, and with the square of the rows.
SAMPLED_ROWS, SAMPLED_CHARACTERS, READ_OF_A_TURN, RUN = 3000, 450_000, 300, 10
SECOND_WEIGHS, SECOND_UP_TO_CHARACTERS = 0.8, 120_000
COMMON_GROUND = 0.5
NAMED_FROM, MAPPED_ROWS, JOINED_AT_ONCE = 60, 800, 20_000
ALONE, IN_A_CHAT, WITHIN_A_THEME = (0.17, 0.33, 3, 0.04), (0.28, 0.42, 6, 0.0, 0.55), (-0.1, -1.0, 2)
ONLY_SMALL_TALK, MAY_BE_UNREAD, OPENS_WITH = 0.6, 0.05, 0.3


class TooFewRows(ThreadbackError):
    """There is too little to group."""


@dataclass(frozen=True)
class Sample:
    """Rows as the grouping model reads them. Those that are only small talk, or have no text, are left out."""

    places: Ints
    vectors: Vectors
    texts: list[str]
    """Of the turns that tell most of each."""
    message_ids: Ints
    centre: Vectors
    encoder: TextEncoder
    tones: Tones
    own_vectors: Vectors
    has_context: bool
    """Each row was read with the turns around it."""
    both_vectors: Vectors
    """With a second model's beside them, where there is time. What two agree on is seldom a chance word."""

    def chance_of(self, tone: Tone) -> Vectors:
        return self.tones(self.own_vectors, tone)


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


def saved_themes(session: Session) -> tuple[int, Scan] | None:
    return next(((id_, scan) for id_, scan in scans.saved_scans(session).items() if scan.kind == "themes"), None)


def require_themes(session: Session) -> tuple[int, Scan]:
    if saved := saved_themes(session):
        return saved
    raise ThreadbackError("No themes have been found in this archive yet. Find them first.")


class Themer:
    def __init__(self, gists: Gists, encoders: Encoders) -> None:
        self._gists, self._encoders, self._session = gists, encoders, gists.session

    def find(self, among: Mask, count: int | None = None) -> None:
        """In place of any themes that there were. The caller commits."""
        gists, session = self._gists, self._session
        if count is not None and not 2 <= count <= MOST_THEMES:
            raise ThreadbackError(f"There can be 2 to {MOST_THEMES} themes. Ask for a number between those.")
        places = np.flatnonzero(among)
        labels = self._labels(places, np.arange(len(gists.ids)), count, FEWEST_ROWS)
        gists.check_nothing_went()
        saved, names = saved_themes(session), {one.label for one in labels}
        if saved:
            scan_id = saved[0]
            changes.remember(session, scan_id, f"Grouped again, into {counted(len(names - {NONE}), 'theme')}", names)
            scans.drop_labels(session, scan_id)
            session.get_one(StoredScan, scan_id).per = gists.per
        else:
            taken = {scan.name for scan in scans.saved_scans(session).values()}
            name = next((name for name in NAMES if name not in taken), NAMES[0])
            scan_id = scans.save(session, Scan(name=name, question="What is it about?", per=gists.per, kind="themes"))
        scans.put_labels(session, scan_id, labels)
        session.get_one(StoredScan, scan_id).figures = {
            "found_among": 0 if among.all() else len(places),
            "asked_for": count,
        }

    def split(self, scan_id: int, theme: str) -> None:
        which = col(ScanLabel.label) == theme
        places = self._gists.places_of(one.row_id for one in scans.labels_of(self._session, scan_id, which))
        places, others = places[places >= 0], scans.label_counts(self._session, scan_id).keys() - {theme}
        labels = self._labels(np.sort(places), places, None, FEWEST_TO_SPLIT, taken=list(others), most=4)
        if len(names := {one.label for one in labels} - {NONE}) < 2:
            raise ThreadbackError(f"“{theme}” does not fall into parts. Correct single labels instead.")
        if theme != NONE and theme not in names:  # What fits no part still belongs to the whole.
            labels = [one._replace(label=theme, score=0) if one.label == NONE else one for one in labels]
        self._gists.check_nothing_went()
        made = {one.label for one in labels} - {NONE}
        changes.remember(self._session, scan_id, f"Split “{theme}” into {len(names)}", made, which)
        scans.put_labels(self._session, scan_id, labels)

    def join(self, scan_id: int) -> None:
        """Labels the rows that have no theme yet, and conversations that have grown."""
        gists, known = self._gists, scans.labels_of(self._session, scan_id)
        places, sizes = gists.places_of(one.row_id for one in known), np.array([one.messages for one in known])
        is_here = places >= 0
        had, done = dict(zip(places.tolist(), known, strict=True)), places[is_here & (gists.sizes[places] == sizes)]
        waiting = np.setdiff1d(np.arange(len(gists.ids)), done)
        # What a customer came for does not change as the talk goes on.
        grown = [had[at]._replace(messages=int(gists.sizes[at])) for at in waiting.tolist() if at in had]
        labels = [one for one in grown if one.label != NONE]
        waiting = np.setdiff1d(waiting, gists.places_of(one.row_id for one in labels))
        if len(waiting) and len(done):
            teachers = sorted(done.tolist(), key=lambda at: had[at].score is None)[:SAMPLED_ROWS]
            names = sorted({had[at].label for at in teachers} - {NONE})
            numbers = np.array([[*names, NONE].index(had[at].label) for at in teachers])
            labels += self._joining(waiting, np.array(teachers), np.where(numbers < len(names), numbers, -1), names)
        scans.put_labels(self._session, scan_id, labels)

    def groups(self, sample: Sample, count: int | None = None, *, most: int | None = None) -> Groups:
        numbers = group(sample.both_vectors, self._demands(sample, count, most))
        return Groups(numbers, fit_to_the_rest(sample.vectors, numbers))

    def _names(self, sample: Sample, groups: Groups, taken: Sequence[str]) -> list[str]:
        turns = self._gists.turns
        speakers = set(turns.speakers[turns.places_of(sample.message_ids.tolist())].tolist()) - {-1}
        return name_groups(
            [[sample.texts[at] for at in own[:NAMED_FROM]] for own in groups.members],
            # With some of what all have in common, so that "damaged parcel" is as near as "cracked".
            unit(centres(sample.vectors, groups.numbers) + COMMON_GROUND * unit(sample.centre)),
            sample.encoder.passages,
            [turns.names[at] for at in speakers],
            taken,
        )

    def sample(self, places: Ints, *, alone: bool = False, second_opinion: bool = True) -> Sample:
        """Of all those rows. `alone`, a message is read without the turns around it."""
        gists = self._gists
        weights = (gists.own_turns if alone else gists.subjects)[places]
        turns = np.unique(weights.indices)
        weights, ids = weights[:, turns], gists.turns.ids[turns]
        said = {
            id_: "\n".join(message.texts().values()).strip()[:READ_OF_A_TURN]
            for batch in batches(ids.tolist())
            for id_, message in load_messages(self._session, batch).items()
        }
        texts = [said.get(id_, "") for id_ in ids.tolist()]
        model, encoder = self._encoder_for(texts)
        distinct = {text: number for number, text in enumerate(dict.fromkeys([*texts, ""]))}
        own, tones = encoder.passages(list(distinct))[[distinct[text] for text in texts]], tones_for(model, encoder)
        idle = tones(own, "small talk") if len(own) else np.zeros(0)
        tells = (1 - idle) * (idle < ONLY_SMALL_TALK) * [bool(text) and can_read(model, text) for text in texts]
        weights = weights.multiply(tells).tocsr()
        weights.eliminate_zeros()
        kept = np.flatnonzero(weights.sum(axis=1) > 0)
        if gists.per == "message":
            kept = kept[tells[np.searchsorted(turns, places[kept])] > 0]
            main = np.searchsorted(turns, places[kept])
        else:
            main = np.array([_opening(weights[[row]]) for row in kept], np.int64)
        centre = own[main].mean(axis=0) if len(kept) else np.zeros(own.shape[1], np.float32)
        vectors = unit(weights[kept] @ unit(own - centre))
        both = vectors
        if second_opinion and len(kept) and (second := self._second_opinion(model, texts)) is not None:
            both = unit(np.hstack([vectors, SECOND_WEIGHS * unit(weights[kept] @ second)]))
        told = [texts[at] for at in main]
        if gists.per == "conversation":
            told = ["\n".join(texts[at] for at in sorted(weights[[row]].indices)) for row in kept]
        return Sample(
            places[kept],
            vectors,
            told,
            ids[main],
            centre,
            encoder,
            tones,
            own[main],
            not alone and self._has_context(places),
            both,
        )

    def mapped(self, places: Ints) -> tuple[Sample, Vectors]:
        """Some of those rows, and where each lies on a plane."""
        sample = self.sample(self.drawn(places, MAPPED_ROWS), second_opinion=False)
        if len(sample.places) < FEWEST_TO_SPLIT:
            raise TooFewRows("There is too little here for a map. Widen the filters.")
        return sample, flattened(sample.vectors)

    def _labels(
        self,
        places: Ints,
        to_label: Ints,
        count: int | None,
        fewest: int,
        taken: Sequence[str] = (),
        most: int | None = None,
    ) -> list[Labelled]:
        gists, drawn = self._gists, self.drawn(places)
        if len(drawn) < fewest or len((sample := self.sample(drawn)).places) < fewest:
            advice = "Widen the filters, or import more." if gists.per == "message" else "Group the messages instead."
            raise TooFewRows(f"It takes {fewest} {gists.per}s that are more than small talk to find groups. {advice}")
        found = self.groups(sample, count, most=most)
        names = self._names(sample, found, taken)
        for number in (number for number, name in enumerate(names) if not name):
            # A group with no word in common is no theme, unless the user asked for the parts of one.
            names[number] = unused_name([*taken, *names]) if most else NONE
        labels = gists.labelled(
            sample.places, [[*names, NONE][number] for number in found.numbers], GROUPED, found.fits.astype(np.float64)
        )
        labels = [one._replace(message_id=id_) for one, id_ in zip(labels, sample.message_ids.tolist(), strict=True)]
        idle = np.union1d(np.setdiff1d(drawn, sample.places), np.intersect1d(to_label, self._empty))
        labels += gists.labelled(idle, [NONE] * len(idle), GROUPED, np.zeros(len(idle)))
        numbers = np.full(len(gists.ids), NO_GROUP)
        numbers[sample.places] = found.numbers
        return labels + self._joining(np.setdiff1d(to_label, np.union1d(drawn, idle)), drawn, numbers[drawn], names)

    def _demands(self, sample: Sample, count: int | None, most: int | None) -> Demands:
        if most:  # The parts of one theme differ less than themes do.
            return Demands(range(2, min(most, len(sample.places) // 3) + 1), *WITHIN_A_THEME)
        counts = (
            range(count, count + 1) if count else range(2, min(round(1.6 * len(sample.places) ** 0.5), MOST_FOUND) + 1)
        )
        # Neighbouring turns share their context, so those of a chat fit each other well whatever they say.
        demands = Demands(counts, *(IN_A_CHAT if sample.has_context else ALONE))
        return demands._replace(too_alike=1) if count else demands

    def _has_context(self, places: Ints) -> bool:
        return self._gists.per == "message" and bool((self._gists.subjects[places] > 0).sum() > 1.5 * len(places))

    def _joining(self, places: Ints, teachers: Ints, numbers: Ints, names: list[str]) -> list[Labelled]:
        if not len(places):
            return []
        sorter = Sorter(self._gists.stored_subjects(teachers), numbers)
        parts = (places[start : start + JOINED_AT_ONCE] for start in range(0, len(places), JOINED_AT_ONCE))
        found = np.concatenate([sorter.sort(self._gists.stored_subjects(part)) for part in parts])
        return self._gists.labelled(places, [[*names, NONE][number] for number in found.tolist()], GROUPED)

    @cached_property
    def _empty(self) -> Ints:
        """The rows in which nothing counts, such as an agent's turns."""
        return np.flatnonzero(self._gists.subjects.sum(axis=1) == 0)

    def drawn(self, places: Ints, most: int = SAMPLED_ROWS) -> Ints:
        """In runs where the turns around a message count, so that each is encoded once."""
        gists, places = self._gists, np.setdiff1d(places, self._empty)
        used = gists.subjects[places] > 0
        run = RUN if self._has_context(places) else 1
        runs = np.random.default_rng(0).permutation(len(places) // run + 1)
        order = np.argsort(runs[np.arange(len(places)) // run], kind="stable")[:most]
        lengths = np.minimum(gists.turns.lengths, READ_OF_A_TURN)
        characters = lengths[places] if gists.per == "message" else used @ lengths
        return np.sort(places[order[np.cumsum(characters[order]) <= SAMPLED_CHARACTERS]])

    def _second_opinion(self, first: str, texts: list[str]) -> Vectors | None:
        stored = self._gists.archive.setting(TEXT_MODEL)
        if stored is None or stored == first or sum(map(len, texts)) > SECOND_UP_TO_CHARACTERS:
            return None
        vectors, is_read = (
            self._encoders.text(stored).passages(texts),
            np.array([can_read(stored, one) for one in texts]),
        )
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


def is_behind(gists: Gists, scan_id: int) -> bool:
    """Whether some row has no label, or has grown since it got one."""
    covered = select(func.coalesce(func.sum(ScanLabel.messages), 0)).where(ScanLabel.scan_id == scan_id)
    return int(gists.session.exec(covered).one()) < int(gists.sizes.sum())


def _opening(row: Sparse) -> int:
    """The first of a conversation's turns that tells much. A later one may tell more, but only as a reply."""
    return int(row.indices[row.data >= OPENS_WITH * row.data.max()].min())
