"""A scan in which a model teaches: it labels a few rows, a classifier learns from them, and the doubtful go next."""

from collections.abc import Iterator, Sequence

import numpy as np
from sqlmodel import Session

from memory_core.encoders import Encoders
from memory_core.errors import ThreadbackError
from memory_core.ingest.model_plan import Batch
from memory_core.ingest.scan_task import MOST_ITEMS, ScanTask, items_of
from memory_core.labels import scans
from memory_core.labels.columns import BuiltInTables
from memory_core.labels.gists import Gists
from memory_core.labels.labelling import MOST_TOKENS_PER_ITEM, TOKENS_A_TURN, Labellable
from memory_core.labels.learning import Learner
from memory_core.labels.scans import Labelled, Scan
from memory_core.labels.teaching import Lessons
from memory_core.store.archive import Archive
from memory_core.store.label_models import StoredScan
from memory_core.store.scope import Scope

# Of the tokens that reading every row would take: what one run may spend, and what of that goes on the held-out sample.
SHARE, HELD_OUT = 0.19, 0.12
FEWEST_ROWS, MOST_ROWS = 6 * MOST_ITEMS, 2000
TOKENS_A_ROW, CHARACTERS_A_TOKEN = 32, 4


class LearningTask(ScanTask):
    def __init__(self, scan: Scan, model: str, archive: Archive, encoders: Encoders) -> None:
        if not scan.is_yes_or_no or scan.filters:
            raise ThreadbackError(
                "Only a yes-or-no scan of the whole archive can be learnt from a sample. Give the labels yes and no "
                "and clear the filters, or have every row read."
            )
        super().__init__(scan, model)
        self.is_sequential = True
        self._archive, self._encoders = archive, encoders
        self._offered: dict[int, tuple[float | None, bool]] = {}
        """By row: its score when it was sent, and whether it was drawn at random."""
        self._held_out: dict[int, bool] = {}
        """By row, the classifier's label."""

    def batches(self, session: Session) -> Iterator[Batch[Sequence[Labellable]]]:
        """Each round is chosen once the one before is stored. For an estimate none is, and any rows stand for them."""
        lessons = self._lessons(session)
        gists, marks = lessons.gists, lessons.marks()
        costs, sent = _tokens_of_rows(gists), np.isin(np.arange(len(gists.ids)), list(marks))
        usual = costs.mean() if len(costs) else 0
        budget = float(np.clip(SHARE * costs.sum(), FEWEST_ROWS * usual, MOST_ROWS * usual))
        checks = max(MOST_ITEMS, round(HELD_OUT * budget / (usual or 1)))
        budget -= checks * usual
        learner, known = lessons.learner(), len(marks)
        chosen = learner.next(MOST_ITEMS)
        while chosen and (budget := budget - costs[list(chosen)].sum()) >= 0:
            sent[list(chosen)] = True
            yield from self._round(lessons, learner, chosen)
            lessons = self._lessons(session, gists)
            if (now := len(lessons.marks())) == known:
                chosen = dict.fromkeys(_some(np.flatnonzero(~sent), MOST_ITEMS), False)
                continue
            learner, known = lessons.learner(), now
            chosen = {at: is_drawn for at, is_drawn in learner.next(MOST_ITEMS).items() if not sent[at]}
        yeses = _some(np.flatnonzero(~sent & learner.labels), checks // 2)
        noes = _some(np.flatnonzero(~sent & ~learner.labels), checks - len(yeses))
        self._held_out = {int(gists.ids[at]): bool(learner.labels[at]) for at in (*yeses, *noes) if learner.is_taught}
        yield from self._round(lessons, learner, dict.fromkeys(yeses, False) | dict.fromkeys(noes, True))

    def as_stored(self, label: Labelled) -> Labelled:
        score, is_drawn = self._offered.get(label.row_id, (None, False))
        return label._replace(score=score, drawn=is_drawn)

    def finish(self, session: Session) -> None:
        if (scan_id := scans.id_of(session, self.scan)) is None:
            return
        lessons = self._lessons(session)
        marks, places = lessons.marks(), lessons.gists.places_of(self._held_out).tolist()
        pairs = [
            (ours, marks[at].said) for at, ours in zip(places, self._held_out.values(), strict=True) if at in marks
        ]
        lessons.label_the_rest()
        row = session.get_one(StoredScan, scan_id)
        for side, name in ((True, "yes"), (False, "no")) if pairs else ():
            theirs = [said for ours, said in pairs if ours == side]
            row.figures = (row.figures or {}) | {f"checked_{name}": len(theirs), f"agreed_{name}": theirs.count(side)}

    def _lessons(self, session: Session, gists: Gists | None = None) -> Lessons:
        gists = gists or Gists(self._archive, BuiltInTables(self._archive, session, Scope()), self.scan.per)
        return Lessons(gists, self._encoders, self.scan, scans.id_of(session, self.scan))

    def _round(
        self, lessons: Lessons, learner: Learner, chosen: dict[int, bool]
    ) -> Iterator[Batch[Sequence[Labellable]]]:
        ids = lessons.gists.ids[list(chosen)].tolist()
        for id_, (place, is_drawn) in zip(ids, chosen.items(), strict=True):
            self._offered[id_] = float(learner.scores[place]) if learner.is_taught else None, is_drawn
        return self.packed(items_of(lessons.gists.session, self.scan.per, ids))


def _tokens_of_rows(gists: Gists) -> np.ndarray:
    """Roughly, and without reading them."""
    turns = gists.turns
    tokens: np.ndarray = TOKENS_A_TURN + turns.lengths / CHARACTERS_A_TOKEN
    if gists.per == "conversation":
        tokens = np.bincount(turns.chats, tokens)[np.searchsorted(turns.chat_ids, gists.ids)]
    return np.asarray(TOKENS_A_ROW + np.minimum(tokens, MOST_TOKENS_PER_ITEM))


def _some(places: np.ndarray, most: int) -> list[int]:
    return list(np.random.default_rng(len(places)).permutation(places)[:most].tolist())
