"""Lays the user's rulings over freshly induced tables: a repeat is a record of its own, or a record counts, or not.

Like an edit, a ruling finds its record by its message and its values, so it outlasts imports and second readings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memory_core.store.table_models import RecordRuling
from memory_core.tables.drafts import DraftRow, TableDraft
from memory_core.tables.observed import ObservedRecord, Showing, likest
from memory_core.tables.spending import price_column
from memory_core.tables.synonyms import meaning
from memory_core.tables.table import Cell, Column, Table
from memory_core.tables.values.phrases import says_refund

APART, COUNTED, REMOVED = "apart", "counted", "removed"


class Rulings:
    def __init__(self, stored: Sequence[RecordRuling], sightings: Iterable[ObservedRecord]) -> None:
        self._of: dict[tuple[str, int, int], list[RecordRuling]] = defaultdict(list)
        """By the record's source and position, and the message that shows it."""
        wanted = {ruling.message_id for ruling in stored}
        shown: dict[tuple[int, str | None], list[ObservedRecord]] = defaultdict(list)
        for sighting in sightings if stored else ():
            for id_ in wanted.intersection(showing.message_id for showing in sighting.showings):
                shown[id_, sighting.image_hash].append(sighting)
        for ruling in stored:
            if found := likest(shown[ruling.message_id, ruling.image_hash], ruling.neighbours, ruling.position):
                self._of[found.source, found.position, ruling.message_id].append(ruling)

    def __bool__(self) -> bool:
        return bool(self._of)

    def on(self, sightings: Iterable[ObservedRecord], verdict: str) -> list[RecordRuling]:
        places = ((s.source, s.position, showing.message_id) for s in sightings for showing in s.showings)
        return [ruling for place in places for ruling in self._of.get(place, ()) if ruling.verdict == verdict]

    def parted(self, groups: list[list[ObservedRecord]]) -> list[list[ObservedRecord]]:
        """With each showing that was ruled to be a record of its own in a group of its own."""
        return [part for group in groups for part in self._parts(group)]

    def _parts(self, group: list[ObservedRecord]) -> list[list[ObservedRecord]]:
        if not self.on(group, APART):
            return [group]
        together, alone = [], []
        for sighting in group:
            apart = {ruling.message_id for ruling in self.on([sighting], APART)}
            if rest := [showing for showing in sighting.showings if showing.message_id not in apart]:
                together.append(_shown_in(sighting, rest))
            alone += [[_shown_in(sighting, [one])] for one in sighting.showings if one.message_id in apart]
        return [together, *alone] if together else alone

    def apply(self, drafts: list[TableDraft], outside: list[DraftRow]) -> list[DraftRow]:
        """Moves rows into and out of the tables. Returns those that are still outside any."""
        if not self:
            return outside
        homes = {
            (showing.message_id, sighting.position): draft
            for draft in drafts
            for row in draft.rows
            for sighting in row.sightings
            for showing in sighting.showings
        }
        still_outside = [row for row in outside if not self._count_in(row, homes, None)]
        for draft in drafts:
            # What was counted into one table stays there, even when others like it make a table of their own.
            draft.rows = [row for row in draft.rows if not self._count_in(row, homes, draft)]
            draft.removed = [row for row in draft.rows if self.on(row.sightings, REMOVED)]
            draft.rows = [row for row in draft.rows if not self.on(row.sightings, REMOVED)]
        drafts[:] = [draft for draft in drafts if draft.rows or draft.removed]
        return still_outside

    def _count_in(self, row: DraftRow, homes: dict[tuple[int, int], TableDraft], now: TableDraft | None) -> bool:
        """Whether it has gone to another table."""
        beside = (homes.get((id_, at)) for ruling in self.on(row.sightings, COUNTED) for id_, at in ruling.beside)
        home = next((draft for draft, _ in Counter(filter(None, beside)).most_common(1)), now)
        if home and home is not now:
            _join(home, row)
        return home is not now


def _shown_in(sighting: ObservedRecord, showings: list[Showing]) -> ObservedRecord:
    if showings == sighting.showings:
        return sighting
    first = showings[0]
    cells = {label: replace(cell, message_id=first.message_id) for label, cell in sighting.cells.items()}
    return replace(sighting, showings=showings, cells=cells, copy="" if first == sighting.first else first.fingerprint)


def _join(draft: TableDraft, row: DraftRow) -> None:
    """Its total or its only amount, under a label that the table lacks, goes where the table keeps what a row cost."""
    cells: dict[str, Cell] = {}
    amounts = [label for label, cell in row.cells.items() if cell.value and cell.value.type == "money"]
    amounts = [label for label in amounts if meaning(label) == "total"] or amounts
    for label, cell in row.cells.items():
        attribute = draft.attribute([label])
        if not attribute and amounts == [label] and (attribute := price_attribute(draft.columns())):
            cell = replace(cell, is_refund=cell.is_refund or says_refund(label))
        attribute = attribute or label
        draft.labels.setdefault(attribute, [label])
        cells.setdefault(attribute, cell)
    draft.rows.append(DraftRow(row.sightings, cells, row.shape))


def price_attribute(columns: dict[str, Column]) -> str | None:
    price = price_column(Table("", "", tuple(columns.values()), ()))
    return next((attribute for attribute, column in columns.items() if column is price), None)
