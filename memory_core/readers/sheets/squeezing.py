"""Closes the blank rows and columns of a sparse XLS or XLSB sheet, before calamine makes room for all of them.

In both formats a sheet is a run of records, and a cell's row and column are numbers of a fixed width. Only those are
rewritten, so calamine still reads every value. The records are named as in [MS-XLS] and [MS-XLSB].
"""

import re
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from struct import Struct
from zipfile import ZipFile

from memory_core.readers.sheets.grids import Places, is_sparse

_SHORT, _LONG, _XLS_HEAD = Struct("<H"), Struct("<I"), Struct("<HH")
_EOF, _FILE_PASS, _BOUND_SHEET, _MUL_RK = 0x0A, 0x2F, 0x85, 0xBD
_XLS_CELLS = frozenset({0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _MUL_RK})
_ROW_HDR, _CELL_BLANK, _BUNDLE_SH = 0, 1, 156
_XLSB_CELLS = frozenset({*range(1, 12), 62})
_SHORT_CELLS = range(12, 19)
"""They name no column, and follow the cell before."""
_XLSB_BOOK = "xl/workbook.bin"
_ATTRIBUTE = re.compile(r"""(\w+)=["']([^"']*)""")

_Cells = tuple[int, tuple[int, ...], Iterable[int]]
"""For cells of one row: the offset of its number, the offsets of their columns' numbers, and the columns they fill."""


def squeezed(data: BytesIO, archive: ZipFile | None) -> tuple[BytesIO, dict[int, Places]]:
    """The workbook to load, and the places of each sheet that was squeezed, by its position."""
    with suppress(OSError, ValueError, LookupError, struct.error):  # What is damaged is for calamine to judge.
        if archive is None:
            return _squeezed_xls(BytesIO(data.getvalue()))
        if _XLSB_BOOK in archive.namelist():
            return _squeezed_xlsb(data, archive)
    return data, {}


def _squeezed_xlsb(data: BytesIO, archive: ZipFile) -> tuple[BytesIO, dict[int, Places]]:
    places, changed = {}, {}
    for position, entry in enumerate(_xlsb_sheets(archive)):
        sheet = bytearray(archive.read(entry) if entry in archive.namelist() else b"")
        if found := _squeeze(sheet, partial(_xlsb_cells, sheet), _LONG):
            places[position], changed[entry] = found, sheet
    if not changed:
        return data, {}
    with ZipFile(smaller := BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, changed.get(name) or archive.read(name))
    return smaller, places


def _squeeze(records: bytearray, cells: Callable[[], Iterator[_Cells]], number: Struct) -> Places | None:
    rows, columns, count = set[int](), set[int](), 0
    for row, _, filled in cells():
        rows.add(number.unpack_from(records, row)[0])
        columns.update(filled)
        count += 1
    if not columns or not is_sparse((max(rows) + 1) * (max(columns) + 1), count):
        return None
    places, before = Places(sorted(rows), sorted(columns)), bytes(records)
    new_rows, new_columns = ({old: new for new, old in enumerate(used)} for used in (places.rows, places.columns))
    for row, written, _ in cells():
        for at, new in ((row, new_rows), *((at, new_columns) for at in written)):
            number.pack_into(records, at, new[number.unpack_from(before, at)[0]])
    return places


def _squeezed_xls(data: BytesIO) -> tuple[BytesIO, dict[int, Places]]:
    """In place, since nothing changes its length."""
    from olefile import OleFileIO  # Seldom needed.

    container = OleFileIO(data, write_mode=True)
    name = "Workbook" if container.exists("Workbook") else "Book"
    records = bytearray(container.openstream(name).read())
    book = list(_xls_records(records, 0))
    if any(kind == _FILE_PASS for kind, _, _ in book):
        return data, {}
    starts = [_LONG.unpack_from(records, at)[0] for kind, at, _ in book if kind == _BOUND_SHEET]
    sheets = (_squeeze(records, partial(_xls_cells, records, start), _SHORT) for start in starts)
    if places := {position: found for position, found in enumerate(sheets) if found}:
        container.write_stream(name, bytes(records))
    return data, places


def _xls_records(records: bytearray, at: int) -> Iterator[tuple[int, int, int]]:
    """Each one's kind, and where its content starts and ends."""
    while at + _XLS_HEAD.size <= len(records):
        kind, size = _XLS_HEAD.unpack_from(records, at)
        if kind == _EOF:
            return
        yield kind, at + _XLS_HEAD.size, (at := at + _XLS_HEAD.size + size)


def _xls_cells(records: bytearray, start: int) -> Iterator[_Cells]:
    for kind, at, end in _xls_records(records, start):
        if kind in _XLS_CELLS:
            first, last = at + 2, end - 2 if kind == _MUL_RK else at + 2
            yield (
                at,
                (first, last),
                range(_SHORT.unpack_from(records, first)[0], _SHORT.unpack_from(records, last)[0] + 1),
            )


def _xlsb_records(records: bytes | bytearray) -> Iterator[tuple[int, int]]:
    """Each one's kind, and where its content starts. Kind and size take seven bits from each of their bytes."""
    at = 0
    while at < len(records):
        kind, size, shift = records[at], 0, 0
        if kind & 0x80:
            kind = kind & 0x7F | records[at := at + 1] << 7
        while (byte := records[at := at + 1]) & 0x80 and shift < 21:
            size, shift = size | (byte & 0x7F) << shift, shift + 7
        yield kind, at + 1
        at += 1 + (size | byte << shift)


def _xlsb_cells(sheet: bytearray) -> Iterator[_Cells]:
    named: tuple[int, ...] = ()
    row, column, steps = 0, -1, 0
    for kind, at in _xlsb_records(sheet):
        if kind == _ROW_HDR:
            row, named, column, steps = at, (), -1, 0
        elif kind in _XLSB_CELLS:
            named, column, steps = (at,), _LONG.unpack_from(sheet, at)[0], 0
            if kind != _CELL_BLANK:
                yield row, named, (column,)
        elif kind in _SHORT_CELLS:
            steps += 1
            yield row, named, (max(column, 0), column + steps)


def _xlsb_sheets(archive: ZipFile) -> Iterator[str]:
    """Their entries, in the workbook's order."""
    links = archive.read("xl/_rels/workbook.bin.rels").decode(errors="replace").split("<")
    targets = {link.get("Id"): link.get("Target", "") for link in (dict(_ATTRIBUTE.findall(one)) for one in links)}
    book = archive.read(_XLSB_BOOK)
    for kind, at in _xlsb_records(book):
        if kind == _BUNDLE_SH and (length := struct.unpack_from("<i", book, at + 8)[0]) >= 0:
            target = targets.get(book[at + 12 : at + 12 + 2 * length].decode("utf-16-le"), "")
            yield target[1:] if target.startswith("/") else f"xl/{target}"
