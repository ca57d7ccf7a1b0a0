"""What in a table needs a person's eye: cells in doubt or missing, and images that gave no row."""

import re
from collections import Counter
from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from memory_core.store.archive import Archive
from memory_core.store.models import Attachment, Image
from memory_core.tables.catalogue import Catalogue, load_catalogue
from memory_core.tables.editor import Editor
from memory_core.tables.records import has_a_figure
from memory_core.tables.spending import price_column, records_spending
from memory_core.tables.storing import images_marked
from memory_core.tables.table import Cell, Column, Row, Table
from memory_core.tables.values.currencies import SIGN
from memory_core.tables.views import view

USUAL = 2 / 3
"""The share of rows that must have a value for it to be missed in the rest."""
AMOUNTS_IN_A_BILL = 2
NOT_READ, NO_CURRENCY = "Nothing was read for this.", "Its currency is not known. Type a code, such as EUR."
NO_ROW = "This image has amounts, but gave no row."
_AMOUNT = re.compile(rf"(?<![\d.,:])\d+[.,]\d\d(?![.,:]?\d)|(?<![A-Za-z]){SIGN} ?\d|\d ?[円元]")


@dataclass(frozen=True)
class Doubt:
    """One thing to look at."""

    column: str
    reason: str
    message_id: int
    image_hash: str | None
    row_key: str | None = None
    """None for an image that gave no row."""

    @property
    def key(self) -> str:
        return f"{self.row_key or self.image_hash} {self.column}"


class Review:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._editor = Editor(archive)

    def pending(self, table: str) -> list[Doubt]:
        """Row by row, and then the images. An import may have renamed the table, which then has none."""
        catalogue = load_catalogue(self._archive)
        if not (found := _named(catalogue, table)):
            return []
        if not (price := price_column(found)) or found is not _home_of_bills(catalogue):
            return _of_cells(found)
        with self._archive.session() as session:
            return [*_of_cells(found), *_of_images(session, catalogue, price)]

    def for_a_model(self, table: str) -> list[str]:
        """The hashes of the pending images that no vision model has been shown for this."""
        with self._archive.session() as session:
            seen = images_marked(session, "vision", "user")
        hashes = dict.fromkeys(one.image_hash for one in self.pending(table))
        return [digest for digest in hashes if digest and digest not in seen]

    def cell(self, table: str, doubt: Doubt) -> Cell | None:
        """As it stands now."""
        row = self.row(table, doubt)
        return row.cells.get(doubt.column) if row else None

    def row(self, table: str, doubt: Doubt) -> Row | None:
        found, key = _named(load_catalogue(self._archive), table), doubt.row_key or f"{doubt.image_hash}:0"
        return next((row for row in found.rows if row.key == key), None) if found else None

    def settle(self, table: str, doubt: Doubt, written: str) -> None:
        """What the cell shows already accepts it, and nothing leaves it empty, or an image without a row."""
        cell, written = self.cell(table, doubt), written.strip()
        if doubt.row_key is None:
            self._editor.enter(table, doubt.image_hash or "", doubt.column, written or None)
        elif cell and cell.value and written == " ".join(cell.value.written.split()):
            self._editor.accept(table, doubt.row_key, doubt.column)
        else:
            self._editor.correct(table, doubt.row_key, doubt.column, written or None)

    def undo(self, table: str, doubt: Doubt) -> None:
        if doubt.row_key is None:
            self._editor.undo_entry(doubt.image_hash or "")
        else:
            self._editor.undo(table, doubt.row_key, doubt.column)


def _named(catalogue: Catalogue, name: str) -> Table | None:
    return next((table for table in catalogue.tables if table.name == name), None)


def _home_of_bills(catalogue: Catalogue) -> Table | None:
    """Where an unread image most likely belongs. The tables with most sources come first."""
    priced = [table for table in catalogue.tables if price_column(table) and any(map(_image_of, table.rows))]
    return max(priced, key=records_spending, default=None)


def _image_of(row: Row) -> Cell | None:
    return next((cell for cell in row.cells.values() if cell.image_hash), None)


@view
def _of_cells(table: Table) -> list[Doubt]:
    """Only an image can hide a value. What a typed message lacks, it did not say."""
    price = price_column(table)
    pictured = {row.key: cell for row in table.rows if (cell := _image_of(row))}
    filled = Counter(name for row in table.rows if row.key in pictured for name in row.cells if row.value(name))
    # A bill may well have no tax or tip, but it has a price.
    expected = (
        c for c in table.columns if filled[c.name] >= USUAL * len(pictured) and not (price and c.type == "money")
    )
    usual = {column.name for column in (*expected, price) if column}
    # Among amounts in one currency, a sum takes a bare one for that.
    needs_a_currency = price.name if price and len(list(filter(None, price.units))) > 1 else None
    doubts = []
    for row in table.rows:
        for column in table.columns:
            cell, shown = row.cells.get(column.name), pictured.get(row.key)
            if cell is None:
                reason = NOT_READ if shown and column.name in usual else None
            else:
                lacks_currency = column.name == needs_a_currency and cell.value and not cell.value.unit
                reason = None if cell.corrected else cell.doubt or (NO_CURRENCY if lacks_currency else None)
            if reason and (source := cell or shown):
                doubts.append(Doubt(column.name, reason, source.message_id, source.image_hash, row.key))
    return doubts


def _of_images(session: Session, catalogue: Catalogue, price: Column) -> list[Doubt]:
    """One whose figures were left out for a reason, such as being a quote, was read well enough."""
    known, reasons = images_marked(session, "passed", "user"), {}
    for draft in catalogue.drafts.values():
        known.update(sighting.source for row in (*draft.rows, *draft.removed) for sighting in row.sightings)
        for sighting in (row.sightings[0] for row in draft.left_out if row.sightings[0].left_out):
            if has_a_figure(cell.value for cell in sighting.cells.values()):
                known.add(sighting.source)
            else:
                reasons[sighting.source] = sighting.left_out
    first = func.min(col(Attachment.message_id))
    images = select(Image.hash, Image.text, first).join(Attachment).group_by(col(Image.hash)).order_by(first)
    return [
        Doubt(price.name, reasons.get(digest) or NO_ROW, message_id, digest)
        for digest, text, message_id in session.exec(images)
        if digest not in known and (digest in reasons or len(_AMOUNT.findall(text or "")) >= AMOUNTS_IN_A_BILL)
    ]
