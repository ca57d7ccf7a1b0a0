"""CSV and TSV: our own format, and transcripts in any of the layouts that `sheets` knows."""

from collections.abc import Iterator
from functools import partial

from memory_core.readers.parsing.turns import uncoloured
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.sheets import cells, headings
from memory_core.readers.sheets.cells import Row
from memory_core.readers.sheets.csv_rows import Dialect, regularity, sniff, sniff_head
from memory_core.readers.sheets.header import Opening
from memory_core.readers.sheets.layout import Layout, lay_out
from memory_core.readers.sheets.messages import table_messages
from memory_core.readers.sheets.records import Sheet, announce
from memory_core.readers.source import Format, Source

_REGULAR = 0.8


def _recognises(head: str) -> bool:
    if head.lstrip().startswith(("{", "[{", "[\n", "<")):
        return False
    dialect, opening = sniff_head(uncoloured(head))  # The codes have semicolons.
    names = cells.filled(opening.names)
    if len(names) == 1:
        return _is_one_column(opening, head)
    if headings.name_content(names) and _rows_follow(opening):
        return sum(map(headings.is_known, names)) > 1 or not (opening.titles or dialect.spaced)
    if "\0" in head or regularity(opening) < _REGULAR or (dialect.spaced and dialect.delimiter == ","):
        return False
    if opening.header:
        return True
    try:
        return len(opening.body) > 1 and lay_out(opening, {}).is_chat
    except UnreadableFile:
        return False


def _is_one_column(opening: Opening, head: str) -> bool:
    """A document may start with the word `Message` or `Content` too."""
    [name] = cells.filled(opening.names)
    if name.lower() in ("text", "image") and not opening.titles:
        return True
    if any(map(cells.is_dialogue, cells.column(opening.body[:1], 0))):
        return True
    body = head.partition(name)[2].strip()
    return bool(headings.ranked([name], "text")) and "\n\n" not in body and not cells.is_dialogue(body)


def _rows_follow(opening: Opening) -> bool:
    """A header under other lines may be one that a chat or a document quotes."""
    if not opening.titles:
        return True
    if 4 * sum(len(row) == opening.width for _, row in opening.body) < len(opening.body) > 10:
        return False
    lone = [row[0] for _, row in opening.titles + opening.body if len(row) == 1]
    below = sum(len(row) == 1 for _, row in opening.body)
    return below == 0 or (3 * below <= len(opening.body) and not cells.is_dialogue("\n".join(lone)))


def _read(source: Source) -> Iterator[RawMessage]:
    dialect, opening = sniff(source)
    layout = announce(source, opening)
    yield from table_messages(source, Sheet(layout, partial(_rows, dialect, layout), source.stem))


def _rows(dialect: Dialect, layout: Layout, source: Source) -> Iterator[Row]:
    width, first_line = layout.opening.width, layout.opening.first_line
    for line, row in dialect.rows(source):
        if line < first_line:
            continue
        if len(row) == 1 < width:
            # Excel quotes each whole line of a file that it opened with another delimiter.
            row = next((inner for _, inner in dialect.split(row) if len(inner) == width), row)
        if len(row) <= width:
            yield line, row
        elif mended := _rejoined(row, dialect, layout):
            yield line, mended
        else:
            source.skip(f"line {line}", f"It has {len(row)} cells, not {width}. Put its text in quotes.")


def _rejoined(row: list[str], dialect: Dialect, layout: Layout) -> list[str] | None:
    """A row whose text holds unquoted delimiters, if it is plain where that text ends."""
    width, names = layout.opening.width, layout.opening.names
    at = layout.columns.get("text", layout.columns.get("transcript"))
    if at is not None and (at == width - 1 or (names and not any(names[at + 1 :]))):
        end = at + 1 + len(row) - width
        pieces = row[at:end]
        while len(pieces) > 1 and not pieces[-1].strip():
            pieces.pop()
        return [*row[:at], (dialect.delimiter + " " * dialect.spaced).join(pieces), *row[end:]]
    # People put a space after a comma, and programs do not.
    joined = row[:1]
    for cell in row[1:]:
        if cell.startswith(" ") and cell.strip():
            joined[-1] += dialect.delimiter + cell
        else:
            joined.append(cell)
    return next((fit[:width] for fit in (joined, row) if len(fit) >= width and not cells.filled(fit[width:])), None)


FORMAT = Format("csv", "CSV and TSV", _recognises, _read, generic=True)
