"""Yes-or-no labels that are learnt from a few marks, the user's or a model's, and saved as a column."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import sqlalchemy
from sqlalchemy import exists, insert, literal
from sqlmodel import col, select

from memory_core.encoders import Encoders
from memory_core.labels import scans
from memory_core.labels.gists import Gists
from memory_core.labels.learning import Learner, Mark
from memory_core.labels.scans import Labelled, Scan
from memory_core.store.archive import TEXT_MODEL
from memory_core.store.label_models import LEARNT, ScanLabel, StoredScan
from memory_core.store.models import StoredMessage
from memory_core.store.vectors import Vectors
from memory_core.tables.builtin.turns import in_batches


class Lessons:
    """One label's marks, and what follows from them."""

    def __init__(self, gists: Gists, encoders: Encoders, scan: Scan, scan_id: int | None) -> None:
        self.gists, self._encoders, self._scan, self.scan_id = gists, encoders, scan, scan_id
        self._session = gists.session
        spellings = {label.casefold(): label for label in scan.labels}
        self.yes, self.no = spellings["yes"], spellings["no"]

    def marks(self) -> dict[int, Mark]:
        """By place among the rows, oldest first. A "no" lapses when a customer says more in its conversation."""
        if self.scan_id is None:
            return {}
        given = scans.labels_of(self._session, self.scan_id, col(ScanLabel.model) != LEARNT)
        places = self.gists.places_of(one.row_id for one in given).tolist()
        return {
            place: Mark(one.label == self.yes, one.score, one.drawn)
            for place, one in zip(places, given, strict=True)
            if place >= 0 and (one.label == self.yes or not self.gists.has_news(place, one.messages))
        }

    def learner(self) -> Learner:
        return Learner(self.gists.stored_contents, self._description, self.marks())

    def marked(self, learner: Learner, said: Mapping[int, bool], by: str, drawn: Mapping[int, bool]) -> list[Labelled]:
        """As they are stored: with what the `learner` had made of each, by which its interval is judged."""
        places = np.array(list(said), np.int64)
        labels = [self.yes if is_yes else self.no for is_yes in said.values()]
        rows = self.gists.labelled(places, labels, by, learner.scores[places] if learner.is_taught else None)
        return [one._replace(drawn=drawn.get(place, False)) for place, one in zip(said, rows, strict=True)]

    def label_the_rest(self) -> Learner:
        """Stores only the labels that have changed. Until a yes is marked, there are none. The caller commits."""
        assert self.scan_id is not None
        gists, learner, marks = self.gists, self.learner(), self.marks()
        is_open = np.ones(len(gists.ids), bool)
        is_open[list(marks)] = False
        is_filled = learner.is_taught and gists.per == "message"
        stored = self._filled_with_noes() if is_filled else self._stored_labels()
        if learner.is_taught:
            places = np.flatnonzero(is_open & (stored != learner.labels))
            labels = np.where(learner.labels[places], self.yes, self.no).tolist()
            scans.put_labels(self._session, self.scan_id, gists.labelled(places, labels, LEARNT))
        else:
            scans.drop_labels(self._session, self.scan_id, col(ScanLabel.model) == LEARNT)
        self._keep_grown_marks([place for place in marks if stored[place] < 0])
        row = self._session.get_one(StoredScan, self.scan_id)
        row.figures = (row.figures or {}) | asdict(learner.count) | {"marks": len(marks), "rows": len(gists.ids)}
        return learner

    def is_stale(self) -> bool:
        """Whether rows have come, gone or been marked since the rest were last labelled."""
        assert self.scan_id is not None
        figures = self._session.get_one(StoredScan, self.scan_id).figures or {}
        whole = len(self.gists.ids), self.gists.sizes.sum()
        is_covered = scans.covered(self._session, self.scan_id) == whole or not figures.get("count")
        return not is_covered or (figures.get("marks"), figures.get("rows")) != (len(self.marks()), len(self.gists.ids))

    def _stored_labels(self) -> np.ndarray:
        """1 for a yes and 0 for a no. It is -1 where there is none, or its conversation has grown."""
        stored = np.full(len(self.gists.ids), -1, np.int8)
        query = select(ScanLabel.row_id, ScanLabel.messages, col(ScanLabel.label) == self.yes)
        for ids, sizes, said in in_batches(self._session, query.where(ScanLabel.scan_id == self.scan_id)):
            places = self.gists.places_of(ids)
            holds = (places >= 0) & (self.gists.sizes[places] == sizes)
            stored[places[holds]] = np.array(said)[holds]
        return stored

    def _filled_with_noes(self) -> np.ndarray:
        """Likewise, once every message without a label has a no. Nearly all are one, and SQL does that quickest."""
        own, id_ = col(ScanLabel.scan_id) == self.scan_id, col(StoredMessage.id)
        given = {"scan_id": self.scan_id, "label": self.no, "messages": 1, "abridged": False, "model": LEARNT}
        lacking: Any = sqlalchemy.select(id_, id_.label("again"), *map(literal, given.values()))
        lacking = lacking.where(id_ <= int(self.gists.ids.max()), ~exists().where(own, col(ScanLabel.row_id) == id_))
        self._session.exec(insert(ScanLabel).from_select(["row_id", "message_id", *given], lacking))
        yeses = self._session.exec(select(ScanLabel.row_id).where(own, ScanLabel.label == self.yes))
        return self.gists.turns.among(yeses).astype(np.int8)

    def _keep_grown_marks(self, places: list[int]) -> None:
        """Those that hold, although their conversation has changed."""
        assert self.scan_id is not None
        sizes = dict(zip(self.gists.ids[places].tolist(), self.gists.sizes[places].tolist(), strict=True))
        grown = scans.labels_of(self._session, self.scan_id, col(ScanLabel.row_id).in_(sizes))
        scans.put_labels(self._session, self.scan_id, [one._replace(messages=sizes[one.row_id]) for one in grown])

    @cached_property
    def _description(self) -> Vectors:
        self.gists.check_vectors()
        model = self.gists.archive.setting(TEXT_MODEL) or ""
        return self.gists.centred(self._encoders.text(model).queries([self._scan.question])[0])
