"""Themes: groups of messages or conversations that mean much the same, found unaided and saved as a column.

A sample is grouped. Every other row, and any that is imported later, joins by its stored vector.
"""

import numpy as np
from sqlmodel import Session, col

from memory_core.encoders import Encoders
from memory_core.errors import ThreadbackError
from memory_core.labels import changes, scans
from memory_core.labels.gists import Gists
from memory_core.labels.grouping import NO_GROUP, Sorter, flattened
from memory_core.labels.naming import unused_name
from memory_core.labels.sampling import SAMPLED_ROWS, Groups, Sample, Sampler
from memory_core.labels.scans import NONE, Labelled, Scan
from memory_core.language.wording import counted
from memory_core.store.fields import field_names, folded
from memory_core.store.label_models import GROUPED, ScanLabel, StoredScan
from memory_core.store.vectors import Vectors
from memory_core.tables.rows import Ints

NAMES = ("theme", "automatic theme")
"""The second serves where a scan or a file's column has the first."""
FEWEST_ROWS, FEWEST_TO_SPLIT, MOST_THEMES, MOST_PARTS = 20, 8, 100, 4
MAPPED_ROWS, JOINED_AT_ONCE = 800, 20_000


class TooFewRows(ThreadbackError):
    """There is too little to group."""


def saved_themes(session: Session) -> tuple[int, Scan] | None:
    return next(((id_, scan) for id_, scan in scans.saved_scans(session).items() if scan.kind == "themes"), None)


def require_themes(session: Session) -> tuple[int, Scan]:
    if saved := saved_themes(session):
        return saved
    raise ThreadbackError("No themes have been found in this archive yet. Find them first.")


class Themer:
    """The caller commits."""

    def __init__(self, gists: Gists, encoders: Encoders) -> None:
        self._gists, self._session, self._sampler = gists, gists.session, Sampler(gists, encoders)

    def find(self, count: int | None = None) -> None:
        """Among the rows in scope, and in place of any themes that there were."""
        gists, session = self._gists, self._session
        if count is not None and not 2 <= count <= MOST_THEMES:
            raise ThreadbackError(f"There can be 2 to {MOST_THEMES} themes. Ask for a number between those.")
        places = np.flatnonzero(gists.in_scope)
        drawn, sample = self._sampled(places, FEWEST_ROWS)
        groups = sample.themes(count)
        names = [name or NONE for name in sample.names(groups)]
        labels = self._labels(np.arange(len(gists.ids)), drawn, sample, groups, names)
        if saved := saved_themes(session):
            scan_id, summary = saved[0], f"Grouped again, into {counted(len({*names} - {NONE}), 'theme')}"
            changes.remember(session, scan_id, summary, {*names, NONE})
            scans.drop_labels(session, scan_id)
        else:
            taken = {*(scan.name for scan in scans.saved_scans(session).values()), *map(folded, field_names(session))}
            name = next((name for name in NAMES if name not in taken), NAMES[-1])
            scan_id = scans.save(session, Scan(name=name, question="What is it about?", per=gists.per, kind="themes"))
        scans.put_labels(session, scan_id, labels)
        row, is_chosen = session.get_one(StoredScan, scan_id), bool(count) or len(places) < len(gists.ids)
        row.per, row.figures = gists.per, {"found_among": len(places), "asked_for": count, "is_the_users": is_chosen}

    def split(self, scan_id: int, theme: str) -> None:
        which = col(ScanLabel.label) == theme
        places = self._gists.places_of(one.row_id for one in scans.labels_of(self._session, scan_id, which))
        places, taken = places[places >= 0], [*scans.label_counts(self._session, scan_id).keys() - {theme}]
        drawn, sample = self._sampled(places, FEWEST_TO_SPLIT)
        groups = sample.parts(MOST_PARTS)
        if len(names := sample.names(groups, taken)) < 2:
            raise ThreadbackError(f"“{theme}” does not fall into parts. Correct single labels instead.")
        for number, name in enumerate(names):
            names[number] = name or unused_name([theme, *taken, *names])
        labels = self._labels(places, drawn, sample, groups, names)
        # What fits no part still belongs to the whole.
        labels = [one._replace(label=theme, score=0) if one.label == NONE else one for one in labels]
        made = {*names, theme} - {NONE}
        changes.remember(self._session, scan_id, f"Split “{theme}” into {len(names)}", made, which)
        scans.put_labels(self._session, scan_id, labels)

    def join(self, scan_id: int) -> None:
        """Labels the rows that have no theme. What a customer came for does not change as the talk goes on."""
        gists, known = self._gists, scans.labels_of(self._session, scan_id)
        places = gists.places_of(one.row_id for one in known).tolist()
        sized = {at: one for at, one in zip(places, known, strict=True) if at >= 0}
        had = {at: one for at, one in sized.items() if one.label != NONE or one.messages == gists.sizes[at]}
        labels = [
            one._replace(messages=int(gists.sizes[at])) for at, one in had.items() if one.messages != gists.sizes[at]
        ]
        waiting, teachers = (
            np.setdiff1d(np.arange(len(gists.ids)), list(had)),
            sorted(had, key=lambda at: had[at].score is None),
        )
        names = sorted({had[at].label for at in teachers[:SAMPLED_ROWS]} - {NONE})
        numbers = {name: number for number, name in enumerate(names)}
        given = np.array([numbers.get(had[at].label, NO_GROUP) for at in teachers[:SAMPLED_ROWS]], np.int64)
        labels += self._joining(waiting, np.array(teachers[:SAMPLED_ROWS], np.int64), given, names)
        scans.put_labels(self._session, scan_id, labels)

    def is_behind(self, scan_id: int) -> bool:
        """Whether some row has no label, or has changed since it got one."""
        return scans.covered(self._session, scan_id) != (len(self._gists.ids), self._gists.sizes.sum())

    def mapped(self) -> tuple[Sample, Vectors]:
        """Some of the rows in scope, and where each lies on a plane."""
        drawn = self._sampler.drawn(np.flatnonzero(self._gists.in_scope), MAPPED_ROWS)
        sample = self._sampler.read(drawn, second_opinion=False)
        if len(set(sample.texts)) < FEWEST_TO_SPLIT:
            raise TooFewRows("There are too few different messages here for a map. Widen the filters.")
        return sample, flattened(sample.vectors)

    def _sampled(self, places: Ints, fewest: int) -> tuple[Ints, Sample]:
        per, drawn = self._gists.per, self._sampler.drawn(places)
        if len(drawn) < fewest or len((sample := self._sampler.read(drawn)).places) < fewest:
            advice = "Widen the filters, or import more." if per == "message" else "Group the messages instead."
            raise TooFewRows(f"It takes {fewest} {per}s that are more than small talk to find groups. {advice}")
        return drawn, sample

    def _labels(self, places: Ints, drawn: Ints, sample: Sample, groups: Groups, names: list[str]) -> list[Labelled]:
        """For all the `places`, of which those `drawn` gave the sample."""
        gists = self._gists
        given = [[*names, NONE][number] for number in groups.numbers]
        labels = gists.labelled(sample.places, given, GROUPED, groups.fits.astype(np.float64))
        labels = [one._replace(message_id=id_) for one, id_ in zip(labels, sample.message_ids.tolist(), strict=True)]
        idle = np.union1d(np.setdiff1d(drawn, sample.places), np.intersect1d(places, self._sampler.empty))
        labels += gists.labelled(idle, [NONE] * len(idle), GROUPED, np.zeros(len(idle)))
        numbers = np.full(len(gists.ids), NO_GROUP)
        numbers[sample.places] = groups.numbers
        labels += self._joining(np.setdiff1d(places, np.union1d(drawn, idle)), drawn, numbers[drawn], names)
        gists.check_nothing_went()
        return labels

    def _joining(self, places: Ints, teachers: Ints, numbers: Ints, names: list[str]) -> list[Labelled]:
        found = np.full(len(places), NO_GROUP)
        if len(places) and names:
            sorter = Sorter(self._gists.stored_subjects(teachers), numbers)
            for start in range(0, len(places), JOINED_AT_ONCE):
                some = slice(start, start + JOINED_AT_ONCE)
                found[some] = sorter.sort(self._gists.stored_subjects(places[some]))
        every = [*names, NONE]
        return self._gists.labelled(places, [every[number] for number in found.tolist()], GROUPED)
