"""A workbook's sheets as rows of text.

calamine is quick, but holds every cell between a sheet's corners in memory, blank or not. So an XLSX file that spans
many cells is streamed by openpyxl, once, into a temporary file, an ODS file has its long runs of blank rows closed,
and `squeezing.py` does the like for XLS and XLSB.
"""

import pickle
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from memory_core.readers import limits
from memory_core.readers.sheets.cells import Row

_SPARSE_SPAN = 10**6
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml", re.IGNORECASE)
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>""")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_BLANK_ROWS = re.compile(
    rb'<table:table-row\s[^<>]*?rows-repeated="(\d{4,9})"[^<>]*>(?:\s*<table:table-cell[^<>]*/>)*+\s*</table:table-row>'
)
_AFTER_GAP = re.compile(rb"<text:p|(</table:table>)")
_GAP = "\ufdd0"  # no character of any text
_GAP_ROW = '<table:table-row><table:table-cell office:value-type="string" office:string-value="{}"/></table:table-row>'

Merged = tuple[int, int, int]
"""A merged cell's column, from 0, and its first and last rows, from 1."""


@dataclass(frozen=True)
class Grid:
    name: str
    height: int
    rows: Callable[[], Iterator[Row]]
    """Those that are not blank, all of one width."""
    merged: list[Merged]


@dataclass
class _Extent:
    cells: int = 0
    last_row: int = 0
    last_column: int = 0
    merged: list[Merged] = field(default_factory=list)


@dataclass(frozen=True)
class Places:
    """Where the rows and columns of a squeezed sheet stood, from 0."""

    rows: list[int]
    columns: list[int]


def is_sparse(span: int, cells: int) -> bool:
    return span > max(_SPARSE_SPAN, 10 * cells)


def loaded(book: CalamineWorkbook, name: str, places: Places | None) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # As in OpenDocument.
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    left, ranges = sheet.start[1] if sheet.start else 0, []
    with suppress(CalamineError):
        ranges = sheet.merged_cell_ranges or []
    columns = places.columns[left : left + sheet.width] if places else range(left, left + sheet.width)
    merged = [(columns.index(at), top + 1, bottom + 1) for (top, at), (bottom, _) in ranges if at in columns]
    return Grid(name, sheet.height, partial(_loaded_rows, sheet, places), merged)


def _loaded_rows(sheet: CalamineSheet, places: Places | None) -> Iterator[Row]:
    number = 0
    for values in sheet.iter_rows():
        cells = list(map(_text, values)) if values.count("") < len(values) else []
        is_a_gap = bool(cells) and bool(re.fullmatch(rf"{_GAP}\d{{4,9}}", cells[0]))
        number += int(cells[0][1:]) if is_a_gap else 1
        if cells and not is_a_gap:
            yield places.rows[number - 1] + 1 if places else number, cells


def without_gaps(archive: ZipFile) -> BytesIO | None:
    """An ODS file in which one row stands for each long gap, and says how long it is. None if it has no such gap."""

    def closed(gap: re.Match[bytes]) -> bytes:
        is_at_the_end = not (after := _AFTER_GAP.search(content, gap.end())) or after[1]
        return gap[0] if is_at_the_end else _GAP_ROW.format(_GAP + gap[1].decode()).encode()

    content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if (shorter := _BLANK_ROWS.sub(closed, content)) == content:
        return None
    with ZipFile(data := BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, shorter if name == "content.xml" else archive.read(name))
    data.seek(0)
    return data


def streamed(data: IO[bytes], archive: ZipFile, names: list[str], cleanup: ExitStack) -> list[Grid] | None:
    """None for a workbook that is better loaded."""
    extents = {name: _extent(archive, name) for name in archive.namelist() if _SHEET.fullmatch(name)}
    span = sum(one.last_row * one.last_column for one in extents.values())
    if span <= limits.MAX_LOADED_CELLS and not is_sparse(span, sum(one.cells for one in extents.values())):
        return None
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it leaves out.
        book = load_workbook(data, read_only=True, data_only=True, keep_links=False)
        sheets: list[Any] = [book[name] for name in names]
        # Nothing public tells a sheet's entry, or gives a streamed sheet's merged cells.
        entries = [sheet._worksheet_path for sheet in sheets]  # noqa: SLF001
        return [_spooled(one, extents.get(at, _Extent()), cleanup) for one, at in zip(sheets, entries, strict=True)]


def _extent(archive: ZipFile, entry: str) -> _Extent:
    """From its cells, since the dimension that a sheet declares is often wrong."""
    extent, rest = _Extent(), b""
    with archive.open(entry) as stream:
        while chunk := stream.read(2**20):
            whole, _, rest = (rest[-1000:] + chunk).rpartition(b">")
            if cells := _CELL.findall(whole + b">"):
                columns, rows = map(set, zip(*cells, strict=True))
                extent.cells += len(cells)
                extent.last_row = max(extent.last_row, *map(int, rows))
                extent.last_column = max(extent.last_column, *(_column(letters) + 1 for letters in columns))
            extent.merged += [(_column(left), int(top), int(bottom)) for left, top, bottom in _MERGED.findall(whole)]
    return extent


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _spooled(sheet: Any, extent: _Extent, cleanup: ExitStack) -> Grid:
    """Columns that hold nothing are left out."""
    spool, used, height = cleanup.enter_context(TemporaryFile()), set[int](), 0  # noqa: SIM115
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if values and (
            cells := {at: text for at, value in enumerate(values) if value is not None and (text := _text(value))}
        ):
            pickle.dump((number, cells), spool)
            used.update(cells)
            height += 1
    columns = sorted(used)
    places = {column: place for place, column in enumerate(columns)}

    def rows() -> Iterator[Row]:
        at = 0
        for _ in range(height):
            spool.seek(at)  # Several passes may be under way.
            number, cells = pickle.load(spool)
            at = spool.tell()
            yield number, [cells.get(column, "") for column in columns]

    return Grid(sheet.title, height, rows, [(places[at], top, end) for at, top, end in extent.merged if at in places])


def _text(value: object) -> str:
    """A cell as it would be saved in a CSV, with dates in ISO form."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime) and value.time() == time():  # calamine gives a date here, and openpyxl midnight.
        return str(value.date())
    return str(value)
