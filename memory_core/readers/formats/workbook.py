"""Excel and OpenDocument workbooks. Each sheet that holds a chat is read as a table."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from memory_core.readers import limits
from memory_core.readers.files import File
from memory_core.readers.formats import imazing, wechat
from memory_core.readers.records import Account, RawMessage, UnreadableFile
from memory_core.readers.sheets.cells import Row
from memory_core.readers.sheets.grids import Grid, loaded, streamed, without_gaps
from memory_core.readers.sheets.header import Opening, find_opening
from memory_core.readers.sheets.layout import WORDING_ROLES, Layout
from memory_core.readers.sheets.messages import table_messages
from memory_core.readers.sheets.records import Sheet, announce
from memory_core.readers.sheets.squeezing import squeezed
from memory_core.readers.source import Format, Source
from memory_core.text import clean

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FIRST_ENTRY = re.compile(rb"/?(\[Content_Types\]|\[trash\]|_rels/|docProps/|docMetadata/|xl/|customXml/)")
_OPEN_DOCUMENT = b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet"
_XLS_START = b"\x09\x08\x10\x00\x00\x06\x05\x00"
_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BAD_ZIP = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_DAMAGE = (*_BAD_ZIP, CalamineError, SyntaxError, ValueError, LookupError, TypeError)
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
    with ExitStack() as cleanup:
        yield from _messages(source, _sheets(source, cleanup))


def _sheets(source: Source, cleanup: ExitStack) -> list[Grid]:
    data, archive = _open(source.file)
    with _clear_errors():
        smaller, places = squeezed(data, archive)
        smaller = (archive and without_gaps(archive)) or smaller
        smaller.seek(0)
        book = CalamineWorkbook.from_filelike(smaller)
    places_of = {sheet.name: places.get(number) for number, sheet in enumerate(book.sheets_metadata)}
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    source.account.sheets = [clean(name) for name in names]
    if chosen := source.options.sheet:
        names = [name for name in names if clean(name).casefold() == chosen.casefold()]
        if not names:
            raise UnreadableFile(f"There is no sheet {chosen!r}. Choose one of: {', '.join(source.account.sheets)}.")
    with _clear_errors():
        grids = archive and streamed(data, archive, names, cleanup)
        return grids or [loaded(book, name, places_of[name]) for name in names]


def _messages(source: Source, sheets: list[Grid]) -> Iterator[RawMessage]:
    wanted = set(source.options.columns.values())
    openings = [(sheet, opening) for sheet in sheets if (opening := find_opening(sheet.rows(), wanted)).body]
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


def _place(sheet: Grid) -> str:
    return f"sheet {sheet.name}, row"


def _chats(source: Source, openings: list[tuple[Grid, Opening]]) -> list[tuple[Grid, Layout]]:
    """The sheets to read. A summary or a page of notes counts only where no sheet is more like a chat."""
    layouts, causes = [], {}
    for sheet, opening in openings:
        try:
            layouts.append((sheet, announce(replace(source, account=Account()), opening)))
        except UnreadableFile as error:
            causes[sheet.name] = str(error)
    chats = [(sheet, layout) for sheet, layout in layouts if layout.is_chat] or layouts
    if openings:
        # With no sheet to read, this raises the largest one's error.
        announce(source, chats[0][1].opening if chats else max(openings, key=lambda pair: pair[0].height)[1])
    read = {sheet.name for sheet, _ in chats}
    for sheet, _ in openings:
        if sheet.name not in read:
            cause = causes.get(sheet.name, "It does not look like a chat.")
            source.skip(f"sheet {sheet.name}", f"{cause} To read it, name it (--sheet).")
    return chats


def _open(file: File) -> tuple[BytesIO, ZipFile | None]:
    most = limits.MAX_WORKBOOK_BYTES
    too_large = UnreadableFile(f"The workbook unpacks to more than {most // 10**6:,} MB. {_SAVE_AS_CSV}")
    data = BytesIO()
    with file.open() as stream:
        while chunk := stream.read(2**20):
            if data.write(chunk) and data.tell() > most:
                raise too_large
    with _clear_errors():
        archive = ZipFile(data) if file.head(len(_ZIP)) == _ZIP else None
    entries = archive.infolist() if archive else []
    if sum(entry.file_size for entry in entries) > most or len(entries) > limits.MAX_ZIP_ENTRIES:
        raise too_large
    data.seek(0)
    return data, archive


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise UnreadableFile("The workbook is protected by a password. Save a copy without one.") from error
    except _DAMAGE as error:
        if "limit exceeded" in str(error):
            raise UnreadableFile(
                "A sheet spans too many cells, most likely because of a stray one far from its table. "
                "Delete the rows and columns beyond the table."
            ) from error
        raise UnreadableFile("The workbook is damaged or cut short. Open it and save it again.") from error


def _rows(sheet: Grid, _source: Source) -> Iterator[Row]:
    return sheet.rows()


def _unmerged(sheet: Grid, layout: Layout, _source: Source) -> Iterator[Row]:
    """A merged cell counts for each of its rows, unless it holds what was said: that was said once."""
    said = {layout.columns.get(role) for role in (*WORDING_ROLES, "image")}
    starting: dict[int, dict[int, int]] = defaultdict(dict)
    for column, top, bottom in sheet.merged:
        if top >= layout.opening.first_line and column not in said:
            starting[top][column] = bottom
    merged: dict[int, tuple[int, str]] = {}
    for number, cells in sheet.rows():
        merged |= {index: (last, cells[index]) for index, last in starting.get(number, {}).items()}
        for index, (last, value) in merged.items():
            cells[index] = cells[index] or (value if number <= last else "")
        yield number, cells


FORMAT = Format("xlsx", "Excel workbooks", lambda _: False, _read, recognises_file=_recognises_file, generic=True)
