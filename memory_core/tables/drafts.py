"""Tables in the making: rows and columns that the user's edits can still change."""

from dataclasses import dataclass, field, replace
from datetime import datetime, time
from typing import NamedTuple

import regex

from memory_core.tables.columns import column_type, fitted
from memory_core.tables.induction import Shape, is_stable
from memory_core.tables.naming import describe, row_kinds, table_name, unused_name
from memory_core.tables.observed import ObservedRecord
from memory_core.tables.records import AMOUNT, DAY, DETAILS, PAYEE, PAYER, PURPOSE, TOLD, ValueType
from memory_core.tables.styles import Style, style_of, styled
from memory_core.tables.synonyms import meaning
from memory_core.tables.table import MEASURES, Cell, Column, Row, Table

_NOT_ITS_OWN_DATE = regex.compile(
    r"due|expir|valid|until|next|birth|born|deadline|estimat|expect|before|since|期限|予定"
)
_TOLD_TYPES: dict[str, ValueType] = {
    AMOUNT: "money", PAYER: "category", PAYEE: "text", PURPOSE: "text", DAY: "date", DETAILS: "text",
}  # fmt: skip


class _Layout(NamedTuple):
    """All that a finished row owes to its table, apart from its order."""

    columns: dict[str, tuple[int, str, ValueType, Style]]
    """The place, name, type and style of each, by attribute."""
    dating: tuple[tuple[str, str], ...]
    """The name of each column of dates or times, with each meaning of its labels."""


@dataclass(eq=False, slots=True)
class DraftRow:
    sightings: list[ObservedRecord]
    cells: dict[str, Cell]
    """By attribute."""
    shape: Shape
    edits: dict[str, list[int]] = field(default_factory=dict)
    """The ids of the edits to each cell."""
    is_edited: bool = False
    """An edit has changed its cells, so the next induction cannot start from it."""
    _finished: tuple[_Layout, Row] | None = None

    def shown(self, column: str) -> Cell | None:
        """As its table has it."""
        return self._finished[1].cells.get(column) if self._finished else None

    def finish(self, layout: _Layout) -> Row:
        """With any order. The work is done again only if the layout or the cells have changed."""
        if self._finished and self._finished[0] == layout and not self.is_edited:
            return self._finished[1]
        placed = sorted([(layout.columns[key], cell) for key, cell in self.cells.items()], key=lambda one: one[0][0])
        cells = {name: styled(fitted(cell, type_), style) for (_, name, type_, style), cell in placed}
        sighting = self.sightings[0]
        first = sighting.first
        when = _own_time(layout, cells) or (None if first.undated else first.sent)
        showings = sorted({showing for seen in self.sightings for showing in seen.showings})
        is_merged = len(self.sightings) > 1 or len(showings) > 1
        message_ids = tuple([showing.message_id for showing in showings])
        is_told = sighting.kind == TOLD
        row = Row(sighting.key, 0, when, first.file, message_ids, cells, showings[0].speaker, is_merged, is_told)
        self._finished = layout, row
        return row


@dataclass(eq=False)
class TableDraft:
    rows: list[DraftRow]
    labels: dict[str, list[str]]
    """The labels of each attribute, commonest first, with the attributes in reading order."""
    names: dict[str, str] = field(default_factory=dict)
    """Those that the user chose, by attribute."""
    changes: dict[int, str] = field(default_factory=dict)
    """The user's renames and merges in words, by id."""
    left_out: list[DraftRow] = field(default_factory=list)
    """Records outside it that look like its own."""
    removed: list[DraftRow] = field(default_factory=list)
    """By the user."""
    is_told: bool = False
    """Its rows are payments that were told in sentences, so its columns are known beforehand."""

    def attribute(self, labels: list[str]) -> str | None:
        """The attribute that goes by one of these labels or, failing that, by a synonym."""
        for form in (str, meaning):
            for label in labels:
                for attribute, known in self.labels.items():
                    if form(label) in map(form, known):
                        return attribute
        return None

    def columns(self) -> dict[str, Column]:
        """By attribute. Every one that a row has is a column, so that none goes when more rows arrive."""
        columns: dict[str, Column] = {}
        taken: set[str] = set()
        for attribute, cells in self._cells().items():
            labels, chosen = self.labels[attribute], self.names.get(attribute)
            name = unused_name(chosen, taken) if chosen else unused_name(labels[0], {*taken, *self.names.values()})
            taken.add(name)
            values = [value for cell in cells if (value := cell.value or cell.original)]
            wanted = column_type(values, is_sum=meaning(labels[0]) in ("total", "amount"))
            if self.is_told:
                wanted = _TOLD_TYPES.get(attribute, wanted)
            units = units_of(cells, wanted) if wanted in MEASURES else ()
            rare = not (is_stable(len(cells), len(self.rows)) or chosen or any(cell.corrected for cell in cells))
            column = Column(name, wanted, tuple(x for x in labels if x != name), units, rare=rare)
            is_known = self.is_told and attribute in _TOLD_TYPES
            columns[attribute] = replace(column, rare=False, worded=wanted == "text") if is_known else column
        return dict(sorted(columns.items(), key=lambda entry: entry[1].rare))

    def _cells(self) -> dict[str, list[Cell]]:
        by_attribute: dict[str, list[Cell]] = {attribute: [] for attribute in self.labels}
        for row in self.rows:
            for attribute, cell in row.cells.items():
                by_attribute[attribute].append(cell)
        return by_attribute

    def _layout(self, columns: dict[str, Column]) -> _Layout:
        cells, described = self._cells(), {}
        for place, (attribute, column) in enumerate(columns.items()):
            figures = [fitted(cell, column.type) for cell in cells[attribute]] if column.type in MEASURES else []
            described[attribute] = place, column.name, column.type, style_of(self.labels[attribute][0], figures)
        dated = [column for column in columns.values() if column.type in ("date", "time")]
        return _Layout(described, tuple((c.name, meaning(label)) for c in dated for label in (c.name, *c.aliases)))

    def finish(self) -> Table:
        columns = self.columns()
        listed, layout = tuple(columns.values()), self._layout(columns)
        timed = sorted([row.finish(layout) for row in self.rows], key=lambda row: row.time or datetime.max)
        rows = tuple(
            Row(r.key, order, r.time, r.file, r.message_ids, r.cells, r.sender, r.is_merged, r.is_told)
            for order, r in enumerate(timed, 1)
        )
        # Named by the labels as they were read, so that renaming a column does not rename its table.
        unedited = [
            replace(column, name=self.labels[attribute][0]) for attribute, column in columns.items() if not column.rare
        ]
        from_images = all(row.sightings[0].image_hash for row in self.rows)
        kinds = row_kinds([row.shape.kind for row in self.rows], unedited, from_images=from_images)
        kinds = ("payment",) if self.is_told else kinds
        return Table(table_name(kinds, unedited), describe(listed, rows), listed, rows, kinds, is_told=self.is_told)


def units_of(cells: list[Cell], wanted: ValueType) -> tuple[str | None, ...]:
    units = {value.unit for cell in cells if (value := fitted(cell, wanted).value)}
    return tuple(sorted(units, key=lambda unit: (unit is None, unit)))


def _own_time(layout: _Layout, cells: dict[str, Cell]) -> datetime | None:
    if not layout.dating:
        return None
    values = [(label, value) for name, label in layout.dating if name in cells and (value := cells[name].value)]
    dates = [(label != "date", value) for label, value in values if not _NOT_ITS_OWN_DATE.search(label)]
    own = min((entry for entry in dates if entry[1].day), key=lambda entry: entry[0], default=None)
    if not own or not own[1].day:
        return None
    clock = own[1].clock or next((value.clock for label, value in values if label == "time"), None)
    return datetime.combine(own[1].day, clock or time.min)
