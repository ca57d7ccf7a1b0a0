"""Excel and OpenDocument workbooks. Each sheet that holds a chat is read as a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
)

from memory_core.readers import limits
from memory_core.readers.files import File
from memory_core.readers.formats import imazing, wechat
from memory_core.readers.records import Account, RawMessage, UnreadableFile
from memory_core.readers.sheets.cells import Row
from memory_core.readers.sheets.header import Opening, find_opening
from memory_core.readers.sheets.layout import WORDING_ROLES, Layout
from memory_core.readers.sheets.messages import table_messages
from memory_core.readers.sheets.records import Sheet, announce
from memory_core.readers.source import Format, Source
from memory_core.text import clean

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FIRST_ENTRY = re.compile(rb"/?(\[Content_Types\]|\[trash\]|_rels/|docProps/|docMetadata/|xl/|customXml/)")
_OPEN_DOCUMENT = b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet"
_XLS_START = b"\x09\x08\x10\x00\x00\x06\x05\x00"
_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SAVE_AS_CSV = "Save its sheets as CSV and import those."


def _recognises_file(file: File) -> bool:
    head = file.head(4096)
    named = file.name.lower().endswith(_SUFFIXES)
    if head.startswith(_OLE):
        return named or _XLS_START in head
    # Listing a zip can mean unpacking the zip around it, so its first entry's name, at byte 30, has to give cause.
    if not head.startswith(_ZIP) or not (named or _FIRST_ENTRY.match(head, 30)):
        return head.startswith(_OPEN_DOCUMENT, 30)
    with file.open() as stream, suppress(BadZipFile, ValueError, OSError, NotImplementedError):
        return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(ZipFile(stream).namelist())
    return named


def _read(source: Source) -> Iterator[RawMessage]:
    book = _open(source.file)
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    source.account.sheets = [clean(name) for name in names]
    if chosen := source.options.sheet:
        names = [name for name in names if clean(name).casefold() == chosen.casefold()]
        if not names:
            raise UnreadableFile(f"There is no sheet {chosen!r}. Choose one of: {', '.join(source.account.sheets)}.")
    wanted = set(source.options.columns.values())
    with _clear_errors():
        sheets = [_sheet(book, name) for name in names]
    openings = [(sheet, opening) for sheet in sheets if (opening := find_opening(_rows(sheet), wanted)).body]
    others = []
    for sheet, opening in openings:
        if app := next((app for app in (wechat, imazing) if app.is_table(opening)), None):
            yield from app.table_messages(source, opening, partial(_rows, sheet), _place(sheet))
        else:
            others.append((sheet, opening))
    chats = _chats(source, others)
    for sheet, layout in chats:
        title = sheet.name if len(chats) > 1 else source.stem
        yield from table_messages(source, Sheet(layout, partial(_unmerged, sheet, layout), title, _place(sheet)))


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # As in OpenDocument.
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _place(sheet: CalamineSheet) -> str:
    return f"sheet {sheet.name}, row"


def _chats(source: Source, openings: list[tuple[CalamineSheet, Opening]]) -> list[tuple[CalamineSheet, Layout]]:
    """The sheets to read. A summary or a page of notes counts only where no sheet is more like a chat."""
    layouts = []
    for sheet, opening in openings:
        with suppress(UnreadableFile):
            layouts.append((sheet, announce(replace(source, account=Account()), opening)))
    chats = [(sheet, layout) for sheet, layout in layouts if layout.is_chat] or layouts
    if openings:
        # With no sheet to read, this raises the largest one's error.
        announce(source, chats[0][1].opening if chats else max(openings, key=lambda pair: pair[0].height)[1])
    read = {sheet.name for sheet, _ in chats}
    for sheet, _ in openings:
        if sheet.name not in read:
            source.skip(f"sheet {sheet.name}", "It does not look like a chat. To read it, name it (--sheet).")
    return chats


def _open(file: File) -> CalamineWorkbook:
    most = limits.MAX_WORKBOOK_BYTES
    too_large = UnreadableFile(f"The workbook unpacks to more than {most // 10**6:,} MB. {_SAVE_AS_CSV}")
    data = BytesIO()
    with file.open() as stream:
        while chunk := stream.read(2**20):
            if data.write(chunk) and data.tell() > most:
                raise too_large
    with _clear_errors():
        if file.head(len(_ZIP)) == _ZIP:
            entries = ZipFile(data).infolist()
            if sum(entry.file_size for entry in entries) > most or len(entries) > limits.MAX_ZIP_ENTRIES:
                raise too_large
        data.seek(0)
        return CalamineWorkbook.from_filelike(data)


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise UnreadableFile("The workbook is protected by a password. Save a copy without one.") from error
    except (CalamineError, BadZipFile, ValueError, OSError, NotImplementedError) as error:
        if "limit exceeded" in str(error):
            raise UnreadableFile(
                "A sheet spans too many cells, most likely because of a stray one far from its table. "
                "Delete the rows and columns beyond the table."
            ) from error
        raise UnreadableFile("The workbook is damaged or cut short. Open it and save it again.") from error


def _rows(sheet: CalamineSheet, _source: Source | None = None) -> Iterator[Row]:
    """From the sheet's first row, and from the first column that it uses."""
    for number, values in enumerate(sheet.iter_rows(), 1):
        yield number, [_text(value) for value in values]


def _unmerged(sheet: CalamineSheet, layout: Layout, _source: Source) -> Iterator[Row]:
    """A merged cell counts for each of its rows, unless it holds what was said: that was said once."""
    said = {layout.columns.get(role) for role in (*WORDING_ROLES, "image")}
    left = sheet.start[1] if sheet.start else 0
    starting: dict[int, dict[int, int]] = defaultdict(dict)
    for (top, column), (bottom, _) in _merged_ranges(sheet):
        if top + 1 >= layout.opening.first_line and 0 <= column - left < sheet.width and column - left not in said:
            starting[top + 1][column - left] = bottom + 1
    merged: dict[int, tuple[int, str]] = {}
    for number, cells in _rows(sheet):
        merged |= {index: (last, cells[index]) for index, last in starting.get(number, {}).items()}
        if any(cells):
            for index, (last, value) in merged.items():
                cells[index] = cells[index] or (value if number <= last else "")
        yield number, cells


def _merged_ranges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """There are none where they were not loaded."""
    with suppress(CalamineError):
        return sheet.merged_cell_ranges or []
    return []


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
    return str(value)


FORMAT = Format("xlsx", "Excel workbooks", lambda _: False, _read, recognises_file=_recognises_file, generic=True)
