"""Checks and stores the user's edits. What was read is never changed, so every edit can be undone."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sqlalchemy import delete, func
from sqlmodel import Session, SQLModel, col, select

from memory_core.errors import ThreadbackError
from memory_core.store.archive import Archive
from memory_core.store.models import Attachment
from memory_core.store.table_models import CellEdit, ColumnEdit, RecordRuling
from memory_core.tables.accounts import Account, Seen, account_of, showings_of
from memory_core.tables.catalogue import load_catalogue
from memory_core.tables.columns import TYPE_NAMES, converted
from memory_core.tables.drafts import DraftRow, TableDraft
from memory_core.tables.edits import STORED_VALUE
from memory_core.tables.observed import gist
from memory_core.tables.records import Observation, Record, Value, has_a_figure
from memory_core.tables.rulings import APART, COUNTED, REMOVED, price_attribute
from memory_core.tables.storing import drop_image_records, images_marked, local_records, mark_image, store_image_records
from memory_core.tables.table import MEASURES, Cell, Column, Tested
from memory_core.tables.values import ParsedValue, conventions_of, read_value
from memory_core.tables.values.currencies import SIGN, currency_of, stands_for
from memory_core.tables.values.phrases import read_phrase, says_refund
from memory_core.tables.values.quantities import UNITS
from memory_core.text import clean

LONGEST_NAME, LONGEST_VALUE = 60, 500
REMEMBERED_ROWS = 100
ENTERED = "You typed this in for an image that could not be read."
_CHANGED = "That record has changed since it was listed. Open the list again."
_EXAMPLES = {"money": "14.10 or EUR 14.10", "number": "41.5 or 41.5 kg", "date": "2026-03-14", "time": "18:30"}


class Editor:
    """Tables and columns are given by name, and rows by key."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def unplaced(self) -> list[dict[str, Cell]]:
        """The records that are in no table yet."""
        return [row.cells for row in load_catalogue(self._archive).loose]

    def column_changes(self, table: str) -> dict[int, str]:
        """Renames and merges, in words, by the id that `undo_column_change` takes."""
        return self._draft(table).changes

    def account(
        self, table: str, message_ids: Collection[int] | None = None, conditions: Sequence[Tested] = ()
    ) -> Account:
        """What was merged and left out. A figure's rows and conditions narrow that to what concerns it."""
        catalogue = load_catalogue(self._archive)
        found, repeats = next((one for one in catalogue.tables if one.name == table), None), {}
        if catalogue.spending and catalogue.spending.table.name == table:
            found, repeats = catalogue.spending.table, catalogue.spending.repeats
        if not found:
            return Account()
        drafts = [catalogue.drafts[name] for name in found.joins or [table]]
        return account_of(found, drafts, catalogue.rulings, message_ids, conditions, repeats)

    def count_apart(self, table: str, key: str) -> None:
        """Makes a repeat, given by its key in the account, a row of its own."""
        self._write(RecordRuling, (), ruling(_seen(self._draft(table, key).rows, key), APART))

    def count_in(self, table: str, key: str) -> None:
        """Makes a row of something that was left out, given by its key in the account."""
        draft = self._draft(table, key)
        self._write(RecordRuling, (), ruling(_seen(draft.left_out, key), COUNTED, _beside(draft)))

    def enter(self, table: str, image_hash: str, column: str, written: str | None) -> None:
        """Makes a row of one value for an image that gave none. None says that it needs no row."""
        draft = self._draft(table)
        attribute, described = _column(draft, column)
        value = None if written is None else _typed_in(clean(written).strip(), described, None, None)
        with self._archive.session() as session, session.begin():
            first = select(func.min(Attachment.message_id)).where(Attachment.image_hash == image_hash)
            if not (message_id := session.exec(first).one()):
                raise ThreadbackError("That image is no longer in the archive. Skip it.")
            _drop_entry(session, image_hash)
            if value is None:
                # Figures that were read may yet join another table, so the user's word does not replace them.
                read = (one.value for r in local_records(session, message_id, image_hash) for one in r.observations)
                mark_image(session, "passed" if has_a_figure(read) else "user", image_hash)
                return
            label = draft.labels[attribute][0]
            store_image_records(session, "user", image_hash, [Record((Observation(label, value),), left_out=ENTERED)])
            place: dict[str, Any] = {
                "message_id": message_id,
                "image_hash": image_hash,
                "position": 0,
                "neighbours": [gist(value)],
            }
            typed = STORED_VALUE.dump_python(value, mode="json")
            session.add(RecordRuling(**place, verdict=COUNTED, beside=_beside(draft)))
            session.add(CellEdit(**place, label=label, replaces=gist(value), value=typed))

    def undo_entry(self, image_hash: str) -> None:
        with self._archive.session() as session, session.begin():
            _drop_entry(session, image_hash)

    def leave_out(self, table: str, key: str) -> None:
        """Takes a row out of its table."""
        draft = self._draft(table)
        row = _row(draft, key)
        if counted_in := load_catalogue(self._archive).rulings.on(row.sightings, COUNTED):
            self.undo_rulings([one.id for one in counted_in])
        else:
            self._write(RecordRuling, (), *(ruling(seen, REMOVED) for seen in showings_of(row)))

    def undo_rulings(self, ids: Collection[int]) -> None:
        self._write(RecordRuling, ids)

    def correct(self, table: str, key: str, column: str, written: str | None, *, unit: str | None = None) -> None:
        """Sets a cell, read or not. None empties it. A currency or unit alone keeps the figure."""
        draft = self._draft(table, key)
        if table not in load_catalogue(self._archive).drafts and (price := price_attribute(draft.columns())):
            column = draft.columns()[price].name  # All spending has a name of its own for what a row cost.
        row, (attribute, described) = _row(draft, key), _column(draft, column)
        shown = row.shown(described.name)
        value = None if written is None else _typed_in(clean(written).strip(), described, row, shown)
        if unit and value and value.number is not None:
            value = _in_unit(value, value.number, clean(unit).strip(), described)
        self._set(draft, row, attribute, value)

    def accept(self, table: str, key: str, column: str) -> None:
        """Confirms a cell as the table has it, which ends any doubt."""
        draft = self._draft(table)
        row, (attribute, described) = _row(draft, key), _column(draft, column)
        shown = row.shown(described.name)
        self._set(draft, row, attribute, shown.value if shown else None)

    def _set(self, draft: TableDraft, row: DraftRow, attribute: str, value: Value | None) -> None:
        read = ((s, label) for label in draft.labels[attribute] for s in row.sightings if label in s.cells)
        sighting, label = next(read, (row.sightings[0], draft.labels[attribute][0]))
        typed = STORED_VALUE.dump_python(value, mode="json") if value else None
        edit = cell_edit(Seen(sighting, sighting.first), label, typed)
        self._write(CellEdit, row.edits.get(attribute, ()), edit)

    def undo(self, table: str, key: str, column: str) -> None:
        """Brings back what was read."""
        draft = self._draft(table)
        self._write(CellEdit, _row(draft, key).edits.get(_column(draft, column)[0], ()))

    def rename(self, table: str, column: str, name: str) -> None:
        draft = self._draft(table)
        attribute, _ = _column(draft, column)
        name = " ".join(clean(name).split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise ThreadbackError(f"A column's name has 1 to {LONGEST_NAME} characters. Type another.")
        if name.casefold() in (other.name.casefold() for key, other in draft.columns().items() if key != attribute):
            raise ThreadbackError(f"There is already a column “{name}”. Choose another name, or merge the two.")
        self._change_columns(draft, [attribute], name, f"Renamed “{column}” to “{name}”")

    def merge(self, table: str, column: str, into: str) -> None:
        """Where a row has both, the value of `into` stands, and is doubted if the other differs."""
        draft = self._draft(table)
        (source, moved), (target, kept) = _column(draft, column), _column(draft, into)
        if source == target:
            raise ThreadbackError("A column cannot be merged into itself. Choose two columns.")
        if TYPE_NAMES[moved.type] != TYPE_NAMES[kept.type] and {moved.type, kept.type} != {"money", "number"}:
            raise ThreadbackError(
                f"“{column}” holds {TYPE_NAMES[moved.type]} and “{into}” holds {TYPE_NAMES[kept.type]}. "
                "Choose columns of one type."
            )
        self._change_columns(draft, [target, source], into, f"Merged “{column}” into “{into}”")

    def undo_column_change(self, change_id: int) -> None:
        self._write(ColumnEdit, [change_id])

    def _draft(self, table: str, key: str = "") -> TableDraft:
        """Of a table that joins others, it is the one that has this row or entry."""
        catalogue = load_catalogue(self._archive)
        if catalogue.spending and catalogue.spending.table.name == table:
            joined = (catalogue.drafts[name] for name in catalogue.spending.table.joins)
            for draft in joined:
                seen = (one for row in (*draft.rows, *draft.left_out) for one in showings_of(row))
                if any(key in (one.key, one.sighting.key) for one in seen):
                    return draft
            raise ThreadbackError(_CHANGED)
        if table in catalogue.drafts:
            return catalogue.drafts[table]
        raise ThreadbackError(f"There is no table “{table}”. An import may have renamed it: choose it again.")

    def _change_columns(self, draft: TableDraft, attributes: list[str], name: str, summary: str) -> None:
        keys = sorted(row.sightings[0].key for row in draft.rows)[:REMEMBERED_ROWS]
        labels = [draft.labels[attribute] for attribute in attributes]
        self._write(ColumnEdit, (), ColumnEdit(rows=keys, labels=labels, name=name, summary=summary))

    def _write(
        self, kind: type[CellEdit | ColumnEdit | RecordRuling], dropped: Collection[int], *added: SQLModel
    ) -> None:
        with self._archive.session() as session, session.begin():
            session.exec(delete(kind).where(col(kind.id).in_(dropped)))
            session.add_all(added)


def _row(draft: TableDraft, key: str) -> DraftRow:
    for row in draft.rows:
        if any(sighting.key == key for sighting in row.sightings):
            return row
    raise ThreadbackError("That row is no longer in the table. Select it again.")


def _beside(draft: TableDraft) -> list[list[int]]:
    sightings = (row.sightings[0] for row in (*draft.rows, *draft.removed)[:REMEMBERED_ROWS])
    return [[sighting.first.message_id, sighting.position] for sighting in sightings]


def _drop_entry(session: Session, image_hash: str) -> None:
    """The corrections of a row that the user made go with it, or they would settle on the image's other records."""
    for kind in (CellEdit, RecordRuling) if image_hash in images_marked(session, "user") else ():
        session.exec(delete(kind).where(col(kind.image_hash) == image_hash))
    drop_image_records(session, image_hash, "user", "passed")


def _seen(rows: list[DraftRow], key: str) -> Seen:
    for row in rows:
        for seen in showings_of(row):
            if seen.key == key:
                return seen
    raise ThreadbackError(_CHANGED)


def cell_edit(seen: Seen, label: str, value: dict[str, Any] | None) -> CellEdit:
    sighting = seen.sighting
    old = sighting.cells[label].value if label in sighting.cells else None
    return CellEdit(
        message_id=seen.showing.message_id,
        image_hash=sighting.image_hash,
        position=sighting.position,
        neighbours=sighting.gists,
        label=label,
        replaces=gist(old) if old else None,
        value=value,
    )


def ruling(seen: Seen, verdict: str, beside: list[list[int]] | None = None) -> RecordRuling:
    sighting = seen.sighting
    return RecordRuling(
        message_id=seen.showing.message_id,
        image_hash=sighting.image_hash,
        position=sighting.position,
        neighbours=sighting.gists,
        verdict=verdict,
        beside=beside or [],
    )


def _column(draft: TableDraft, name: str) -> tuple[str, Column]:
    columns = draft.columns()
    for attribute, column in columns.items():
        if column.name == name:
            return attribute, column
    raise ThreadbackError(f"There is no column “{name}”. Choose one of: {', '.join(c.name for c in columns.values())}.")


def _typed_in(written: str, column: Column, row: DraftRow | None, cell: Cell | None) -> Value:
    if not 0 < len(written) <= LONGEST_VALUE:
        raise ThreadbackError(f"A value has 1 to {LONGEST_VALUE} characters. Type one, or empty the cell instead.")
    if column.type not in _EXAMPLES:
        # Read freely, so that a column which stray words had widened to text gets its type back.
        reading = read_value(written)
        return reading.value if reading else Value("text", written)
    first, old = row and row.sightings[0].first, cell and (cell.value or cell.original)
    usual = column.units[0] if len(column.units) == 1 else None
    unit = old.unit if old and old.type == column.type else usual
    if column.type in MEASURES and old and old.number is not None and not any(map(str.isdigit, written)):
        return _in_unit(old, old.number, written, column)
    conventions = conventions_of(written, first.sent.date() if first and not first.undated else None)
    reading = read_value(written, conventions, column.type)
    if reading is None and column.type in MEASURES and (phrase := read_phrase(written, conventions, any_words=False)):
        value = converted(phrase.value, column.type)
        if value and value.number is not None:
            reading = ParsedValue(replace(value, number=-abs(value.number)) if says_refund(written) else value)
    if reading is None or reading.doubt:
        fault = "can be read in two ways" if reading else f"is not {TYPE_NAMES[column.type]}"
        raise ThreadbackError(f"“{written}” {fault}. Write it like {_EXAMPLES[column.type]}.")
    # "$" stays the dollar that the cell was in.
    is_same_sign = unit and column.type == "money" and stands_for(written, unit)
    return replace(reading.value, unit=unit if is_same_sign else reading.value.unit or unit)


def _in_unit(old: Value, number: Decimal, written: str, column: Column) -> Value:
    if column.type == "money":
        signs = (sign for sign in (written, written.upper()) if re.fullmatch(SIGN, sign))
        unit, example = next(map(currency_of, signs), None), "14.10 or EUR 14.10, or give a currency's code alone"
    else:
        unit, example = UNITS.get(written.casefold()), "41.5 or 41.5 kg, or give a unit alone"
    if not unit:
        raise ThreadbackError(f"“{written}” is not {TYPE_NAMES[column.type]}. Write it like {example}.")
    return replace(old, written=f"{number:f} {unit}", unit=unit)
