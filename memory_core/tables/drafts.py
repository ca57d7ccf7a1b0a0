"""Tables in the making: from sightings to rows and columns that the user's edits can still change."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from statistics import fmean

import regex

from memory_core.tables.columns import column_type, fitted
from memory_core.tables.duplicates import group_sightings
from memory_core.tables.induction import Shape, is_stable, sort_into_tables
from memory_core.tables.naming import describe, row_kinds, table_name, unused_name
from memory_core.tables.sightings import Sighting
from memory_core.tables.synonyms import group_labels, meaning, tidy_label
from memory_core.tables.table import Cell, Column, Row, Table

_STAND_IN = regex.compile(r"(name|amount|value|detail)( \d+)?")
"""The labels that a reader gives to values that have none."""
_NOT_ITS_OWN_DATE = regex.compile(
    r"due|expir|valid|until|next|birth|born|deadline|estimat|expect|before|since|期限|予定"
)


@dataclass(eq=False)
class DraftRow:
    sightings: list[Sighting]
    cells: dict[str, Cell]
    """By attribute."""
    edits: dict[str, list[int]] = field(default_factory=dict)
    """The ids of the edits to each cell."""

    @property
    def kind(self) -> str:
        return next((tidy_label(sighting.kind) for sighting in self.sightings if sighting.kind), "")


@dataclass(eq=False)
class Draft:
    rows: list[DraftRow]
    labels: dict[str, list[str]]
    """The labels of each attribute, commonest first, with the attributes in reading order."""
    names: dict[str, str] = field(default_factory=dict)
    """Those that the user chose, by attribute."""
    changes: dict[int, str] = field(default_factory=dict)
    """The user's renames and merges in words, by id."""

    def attribute(self, labels: list[str]) -> str | None:
        """The attribute that goes by one of these labels or, failing that, by a synonym."""
        for form in (str, meaning):
            for label in labels:
                for attribute, known in self.labels.items():
                    if form(label) in map(form, known):
                        return attribute
        return None

    def columns(self) -> dict[str, Column]:
        """By attribute. One that few rows have is left out, unless the user has touched it."""
        columns: dict[str, Column] = {}
        for attribute, labels in self.labels.items():
            cells = [row.cells[attribute] for row in self.rows if attribute in row.cells]
            if is_stable(len(cells), len(self.rows)) or attribute in self.names or any(c.corrected for c in cells):
                taken = [column.name for column in columns.values()]
                taken += () if attribute in self.names else self.names.values()
                name = unused_name(self.names.get(attribute, labels[0]), taken)
                wanted = column_type([value for cell in cells if (value := cell.value or cell.original)])
                units = {value.unit for cell in cells if (value := fitted(cell, wanted).value)}
                ordered = sorted(units, key=lambda unit: (unit is None, unit)) if wanted in ("money", "number") else ()
                columns[attribute] = Column(name, wanted, tuple(x for x in labels if x != name), tuple(ordered))
        return columns

    def finish(self) -> Table:
        columns = self.columns()
        listed = tuple(columns.values())
        timed = []
        for row in self.rows:
            cells = {c.name: fitted(row.cells[name], c.type) for name, c in columns.items() if name in row.cells}
            timed.append((_own_time(listed, cells) or _sent(row), row, cells))
        timed.sort(key=lambda entry: entry[0] or datetime.max)
        rows = tuple(
            Row(row.sightings[0].key, order, when, row.sightings[0].first.file, _message_ids(row), cells)
            for order, (when, row, cells) in enumerate(timed, 1)
        )
        # Named by the labels as they were read, so that renaming a column does not rename its table.
        unedited = [replace(column, name=self.labels[attribute][0]) for attribute, column in columns.items()]
        kinds = row_kinds([row.kind for row in self.rows], unedited)
        return Table(table_name(kinds, unedited), describe(listed, rows), listed, rows, kinds)


def draft_tables(sightings: list[Sighting]) -> tuple[list[Draft], list[DraftRow]]:
    """The tables, those with most sources first, and the records that fit none."""
    typed = {label for sighting in sightings if not sighting.image_hash for label in sighting.cells}
    attributes = group_labels([sighting.cells for sighting in sightings], typed)
    for sighting in sightings:
        sighting.values = {attributes[label]: cell.value for label, cell in sighting.cells.items() if cell.value}
    rows = [_row(group, attributes) for group in group_sightings(sightings)]
    shapes = _shapes(rows)
    table_of = {shape: index for index, table in enumerate(sort_into_tables(Counter(shapes))) for shape in table}
    members: dict[int | None, list[DraftRow]] = defaultdict(list)
    for row, shape in zip(rows, shapes, strict=True):
        members[table_of.get(shape)].append(row)
    loose = members.pop(None, [])
    drafts = [Draft(rows, _labels(rows, attributes)) for rows in members.values()]
    return sorted(drafts, key=_reach, reverse=True), loose


def _reach(draft: Draft) -> tuple[int, int]:
    """Not the number of rows, which would put the lines of orders before the orders."""
    return len({row.sightings[0].source for row in draft.rows}), len(draft.labels)


def _shapes(rows: list[DraftRow]) -> list[Shape]:
    """A list without headings has the same labels whatever it lists. Dated ones are a ledger, others go by title."""
    fields = [
        frozenset(name for name, cell in row.cells.items() if cell.value and cell.value.type not in ("date", "time"))
        for row in rows
    ]
    stand_ins = [set(filter(_STAND_IN.fullmatch, names)) for names in fields]
    listed = {row for row, names in zip(rows, stand_ins, strict=True) if len(names) > 1}
    listed = {row for row in listed if row.sightings[0].image_hash}  # In prose, a name and an amount are no list.
    ledgers = {s.source for row in listed for s in row.sightings if any(value.day for value in s.values.values())}
    shapes = []
    for row, names, unlabelled in zip(rows, fields, stand_ins, strict=True):
        if row.kind and row in listed and row.sightings[0].source not in ledgers:
            names = names - unlabelled | {f"{row.kind}: {name}" for name in unlabelled}
        shapes.append(Shape(names, row.kind))
    return shapes


def _row(sightings: list[Sighting], attributes: dict[str, str]) -> DraftRow:
    """Each cell comes from the latest sighting that has no doubt of it."""
    cells: dict[str, Cell] = {}
    for sighting in sightings:
        for label, cell in sighting.cells.items():
            known = cells.get(attributes[label])
            if not known or known.doubt or (not cell.doubt and _says_more(cell, known)):
                cells[attributes[label]] = cell
    return DraftRow(sightings, cells)


def _says_more(later: Cell, earlier: Cell) -> bool:
    new, old = later.value, earlier.value
    assert new and old
    return (new.type == "text" and new != old) or bool(new.unit and not old.unit) or bool(new.clock and not old.clock)


def _labels(rows: list[DraftRow], attributes: dict[str, str]) -> dict[str, list[str]]:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    places: dict[str, list[float]] = defaultdict(list)
    for sighting in (sighting for row in rows for sighting in row.sightings):
        for place, label in enumerate(sighting.cells):
            tallies[attributes[label]][label] += 1
            places[attributes[label]].append(place / len(sighting.cells))
    # The fields that most rows have come first, so that a wide table opens on what matters.
    order = sorted(places, key=lambda name: (len(places[name]) < len(rows) * 2 / 3, fmean(places[name]), name))
    return {name: [label for label, _ in tallies[name].most_common()] for name in order}


def _own_time(columns: tuple[Column, ...], cells: dict[str, Cell]) -> datetime | None:
    values = [
        (meaning(label), value)
        for column in columns
        if column.type in ("date", "time") and column.name in cells and (value := cells[column.name].value)
        for label in (column.name, *column.aliases)
    ]
    dates = [(label != "date", value) for label, value in values if not _NOT_ITS_OWN_DATE.search(label)]
    own = min((entry for entry in dates if entry[1].day), key=lambda entry: entry[0], default=None)
    if not own or not own[1].day:
        return None
    clock = own[1].clock or next((value.clock for label, value in values if label == "time"), None)
    return datetime.combine(own[1].day, clock or time.min)


def _sent(row: DraftRow) -> datetime | None:
    first = row.sightings[0].first
    return None if first.undated else first.sent


def _message_ids(row: DraftRow) -> tuple[int, ...]:
    showings = {showing for sighting in row.sightings for showing in sighting.showings}
    return tuple(showing.message_id for showing in sorted(showings))
