"""From sightings to draft tables.

Whatever depends on the whole archive is decided afresh each time: synonyms, duplicates, schemas and types. Only the
work on a single unchanged record is used again, so the result is that of starting from nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

import regex

from memory_core.tables.drafts import DraftRow, TableDraft
from memory_core.tables.duplicates import group_sightings
from memory_core.tables.induction import SUPPORT, Shape, sort_into_tables
from memory_core.tables.observed import ObservedRecord
from memory_core.tables.other_bills import is_bill, settled_by_others
from memory_core.tables.payments import draft_payments
from memory_core.tables.records import RECEIPT, TOLD
from memory_core.tables.rulings import Rulings
from memory_core.tables.styles import is_refund
from memory_core.tables.synonyms import group_labels, meaning, tidy_label
from memory_core.tables.table import Cell
from memory_core.tables.vocabulary import says

_STAND_IN = regex.compile(r"(name|amount|value|detail)( \d+)?")
"""The labels that a reader gives to values that have none."""


class Drafter:
    def __init__(self) -> None:
        self._attributes: dict[str, str] = {}
        self._rows: dict[ObservedRecord, DraftRow] = {}
        """By their first sighting."""
        self._shapes: dict[Shape, Shape] = {}

    def draft(
        self, sightings: list[ObservedRecord], rulings: Rulings | None = None
    ) -> tuple[list[TableDraft], list[DraftRow]]:
        """The tables, those with most sources first and the told payments last, and the records that are in none."""
        for sighting in sightings:
            if not sighting.values and sighting.kind != TOLD:
                _mark_refunds(sighting)
        # An AI pays for nothing, and its amounts are examples or the user's own.
        sightings = [s for s in sightings if s.kind != TOLD or s.first.speaker.casefold() != "assistant"]
        held = [DraftRow([s], dict(s.cells), Shape(frozenset(), "")) for s in sightings if s.left_out]
        told = [sighting for sighting in sightings if sighting.kind == TOLD and not sighting.left_out]
        sightings = [sighting for sighting in sightings if sighting.kind != TOLD and not sighting.left_out]
        self._settle_attributes(sightings)
        groups = group_sightings(sightings)
        self._rows = {group[0]: self._row(group) for group in (rulings.parted(groups) if rulings else groups)}
        rows = settled_by_others(list(self._rows.values()))
        shapes = _shapes(rows)
        table_of = {shape: index for index, table in enumerate(sort_into_tables(Counter(shapes))) for shape in table}
        members: dict[int | None, list[DraftRow]] = defaultdict(list)
        homes = {row: table_of.get(shape) for row, shape in zip(rows, shapes, strict=True)}
        for row, home in (homes | _home_of_bills(homes)).items():
            members[home].append(row)
        loose = members.pop(None, [])
        drafts = [TableDraft(rows, _labels(rows, self._attributes)) for rows in members.values()]
        drafts.sort(key=_reach, reverse=True)
        return [*drafts, *([draft_payments(told, rulings)] if told else [])], [*loose, *held]

    def _settle_attributes(self, sightings: list[ObservedRecord]) -> None:
        layouts = _layouts(sightings)
        pictured = _layouts(sighting for sighting in sightings if sighting.image_hash)
        attributes = group_labels(layouts, typed={label for layout in layouts - pictured for label in layout})
        regrouped = {label for label, known in self._attributes.items() if attributes.get(label, known) != known}
        sources = {s.source for s in sightings if not regrouped.isdisjoint(s.cells)} if regrouped else ()
        self._attributes = attributes
        for sighting in sightings:
            if not sighting.values or sighting.source in sources:
                sighting.values = {attributes[label]: c.value for label, c in sighting.cells.items() if c.value}
                sighting.signs = None
        if sources:
            self._rows = {s: row for s, row in self._rows.items() if all(x.signs is not None for x in row.sightings)}

    def _row(self, sightings: list[ObservedRecord]) -> DraftRow:
        """Each cell comes from the latest sighting that has no doubt of it."""
        earlier = self._rows.get(sightings[0])
        if earlier and earlier.sightings == sightings and not earlier.is_edited:
            return earlier
        cells: dict[str, Cell] = {}
        for sighting in sightings:
            for label, cell in sighting.cells.items():
                known = cells.get(attribute := self._attributes[label])
                if not known or known.doubt or (not cell.doubt and _says_more(cell, known)):
                    cells[attribute] = cell
        fields = [name for name, cell in cells.items() if cell.value and cell.value.type not in ("date", "time")]
        shape = Shape(frozenset(fields), next((tidy_label(s.kind) for s in sightings if s.kind), ""))
        return DraftRow(sightings, cells, self._shapes.setdefault(shape, shape))


def _home_of_bills(homes: dict[DraftRow, int | None]) -> dict[DraftRow, int]:
    """Receipts share a table, however little of each could be read. So do orders that have no table of their own."""
    bills = [row for row, home in homes.items() if is_bill(row) and (row.shape.kind == RECEIPT or home is None)]
    bills = [row for row in bills if row.shape.kind == RECEIPT or "total" in map(meaning, row.cells)]
    usual = Counter(home for row in bills if (home := homes[row]) is not None)
    return dict.fromkeys(bills, max(sorted(usual), key=usual.__getitem__, default=-1)) if len(bills) >= SUPPORT else {}


def _mark_refunds(sighting: ObservedRecord) -> None:
    for label, cell in sighting.cells.items():
        if is_refund(label, sighting.cells):
            sighting.cells[label] = replace(cell, is_refund=True)


def _layouts(sightings: Iterable[ObservedRecord]) -> Counter[tuple[str, ...]]:
    """How many have each run of labels. A large table has only a few."""
    return Counter(tuple(sighting.cells) for sighting in sightings)


def _reach(draft: TableDraft) -> tuple[int, int]:
    """Not the number of rows, which would put the lines of orders before the orders."""
    return len({row.sightings[0].source for row in draft.rows}), len(draft.labels)


def _shapes(rows: list[DraftRow]) -> list[Shape]:
    """A list without headings has the same labels whatever it lists. Dated ones are a ledger, others go by title."""
    pictured = (row for row in rows if row.sightings[0].image_hash)  # In prose, a name and an amount are no list.
    stand_ins = {row: set(filter(_STAND_IN.fullmatch, row.shape.attributes)) for row in pictured}
    listed = {row: names for row, names in stand_ins.items() if len(names) > 1}
    ledgers = {s.source for row in listed for s in row.sightings if any(value.day for value in s.values.values())}
    titled = {}
    for row, unlabelled in listed.items():
        names, kind = row.shape
        if kind and row.sightings[0].source not in ledgers:
            titled[row] = Shape(names - unlabelled | {f"{kind}: {name}" for name in unlabelled}, kind)
    return [_as_balance(row) or titled.get(row) or row.shape for row in rows]


def _as_balance(row: DraftRow) -> Shape | None:
    """What an account holds is no payment, though a statement's rows may have an account and a balance too."""
    if not row.sightings[0].image_hash:
        return None
    figures = [name for name, cell in row.cells.items() if cell.value and cell.value.number is not None]
    if not figures or not all(says("balance", name) for name in figures):
        return None
    return Shape(frozenset(f"balance: {name}" for name in row.shape.attributes), row.shape.kind)


def _says_more(later: Cell, earlier: Cell) -> bool:
    new, old = later.value, earlier.value
    assert new and old
    return (new.type == "text" and new != old) or bool(new.unit and not old.unit) or bool(new.clock and not old.clock)


def _labels(rows: list[DraftRow], attributes: dict[str, str]) -> dict[str, list[str]]:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    places: dict[str, list[float]] = defaultdict(list)
    for layout, count in _layouts(sighting for row in rows for sighting in row.sightings).items():
        for place, label in enumerate(layout):
            tallies[attributes[label]][label] += count
            places[attributes[label]] += [place / len(layout)] * count
    # The fields that most rows have come first, so that a wide table opens on what matters.
    order = sorted(places, key=lambda name: (len(places[name]) < len(rows) * 2 / 3, fmean(places[name]), name))
    return {name: [label for label, _ in tallies[name].most_common()] for name in order}
