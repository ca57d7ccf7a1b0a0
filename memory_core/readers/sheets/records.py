"""From a table's rows to records: the cells that have a role, by that role."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from memory_core.readers.limits import MAX_COLUMNS
from memory_core.readers.parsing.speakers import is_an_id
from memory_core.readers.parsing.unknown_content import unknown_content
from memory_core.readers.records import UnreadableFile
from memory_core.readers.sheets import headings
from memory_core.readers.sheets.cells import Row, column, filled, is_clock, is_figure, mostly
from memory_core.readers.sheets.doubts import doubt_about
from memory_core.readers.sheets.header import Opening
from memory_core.readers.sheets.layout import WORDING_ROLES, Layout, headings_of, lay_out
from memory_core.readers.source import Source, excerpt
from memory_core.text import clean

FIRST_SPEAKER = "first speaker"
"""Among a record's cells, that of `Layout.at_first_sight`."""

Rows = Callable[[Source], Iterator[Row]]
"""Every row, from the top, each time that it is called."""

_SHOWN_ROWS = 5
_LISTED_HEADINGS = 50
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|count|summe|gesamt|totaal|totale|合計|総計|小計|合计|总计|總計|итого)"
    r"( (messages|rows|records))?[\s:：\d.,]*(messages|rows|records|件|条)?",
    re.IGNORECASE,
)
_RULE = re.compile(r":?-{3,}:?")
_MIDNIGHT = re.compile(r"[T\s]0?0:00(:00)?$")
_SAYING_ROLES = (*WORDING_ROLES, "image")
_NOT_TURNS = ("system", "developer", "tool", "function")


@dataclass(frozen=True)
class Sheet:
    layout: Layout
    rows: Rows
    title: str
    """For a conversation that no column names."""
    place: str = "line"
    """What a row's number counts."""
    years_first: Collection[int] = ()
    """The columns in which every cell is known to open with four digits, if it is not blank."""


@dataclass(frozen=True)
class Holder:
    """The JSON object that lists a conversation's messages."""

    number: int
    id: str
    title: str


class ObjectRow(list[str]):
    """The cells of a JSON object, which may hold more than they show."""

    __slots__ = ("holder", "record")

    def __init__(self, cells: Iterable[str], record: dict[str, Any], holder: Holder | None) -> None:
        super().__init__(cells)
        self.record = record
        self.holder = holder


@dataclass(slots=True)
class SheetRow:
    line: int
    where: str
    cells: dict[str, str]
    row: list[str]

    def __getitem__(self, role: str) -> str:
        return self.cells.get(role, "")


def announce(source: Source, opening: Opening, must_be_talk: bool = False) -> Layout:
    """The table's layout, of which the user is told: of its headings even if it cannot be read."""
    if opening.width > MAX_COLUMNS:
        raise UnreadableFile(f"It has over {MAX_COLUMNS:,} columns. Remove those that you do not need.")
    source.account.headings = [clean(heading) for heading in headings_of(opening)]
    source.account.sample = [[clean(excerpt(cell)) for cell in row] for _, row in opening.body[:_SHOWN_ROWS]]
    layout = lay_out(opening, source.options.columns)
    source.account.columns = {role: clean(layout.heading(role)) for role in layout.columns}
    if opening.body and not layout.has_content:
        raise UnreadableFile(
            "No column seems to hold messages. Choose the one that does (--column text=HEADING) from: "
            f"{', '.join(source.account.headings[:_LISTED_HEADINGS])}."
        )
    is_insisted = source.options.format or source.options.sheet
    if not is_insisted and (doubt := doubt_about(layout, set(source.options.columns), must_be_talk)):
        raise UnreadableFile(doubt)
    speakers = column(opening.body, layout.columns["speaker"]) if "speaker" in layout.columns else []
    if mostly(is_an_id, speakers) and not layout.own and "speaker" not in source.options.columns:
        source.note_once(
            "the speakers", "They look like ids. If a column has names, choose it (--column speaker=HEADING)."
        )
    return layout


def records(table: Sheet, source: Source) -> Iterator[SheetRow]:
    layout = table.layout
    first_line, header = layout.opening.first_line, [name.lower() for name in filled(layout.opening.names)]
    above: dict[str, str] = {}
    days = ("date",) if "date" in layout.columns else ()
    if titles := [cell for _, cells in layout.opening.titles for cell in filled(cells)]:
        source.note(f"above {table.place} {first_line}", f"Taken for a title: {excerpt(' '.join(titles))}")
    for line, row in table.rows(source):
        values = filled(row)
        if line < first_line or not values or _is_furniture(values, header):
            continue
        where = f"{table.place} {line}"
        cells = {role: row[index].strip() for role, index in layout.columns.items() if index < len(row)}
        for role, index in layout.at_first_sight.items():
            cells[f"first {role}"] = "" if index is None else "".join(row[index : index + 1]).strip()
        if reason := _why_no_message(layout, row, values, cells):
            source.skip(where, reason)
            continue
        # A merged cell that was saved as CSV is blank in all of its rows but the first.
        for role in days if layout.own or "transcript" in cells else (*days, "conversation"):
            if not cells.get(role) and (role != "date" or is_clock(cells.get("time", ""))):
                cells[role] = above.get(role, "")
            above[role] = cells.get(role, "")
        cells["text"] = cells.get("text") or cells.get("other_text", "")
        cells["time"] = _when(cells.get("date", ""), cells.get("time", ""))
        yield SheetRow(line, where, cells, row)


def _is_furniture(values: list[str], header: list[str]) -> bool:
    """The header again, as where files were joined, or a rule under it."""
    if len(values) < 2:
        return False
    if header and values[0].lower() == header[0] and [value.lower() for value in values] == header:
        return True
    return all(map(_RULE.fullmatch, values))


def _why_no_message(layout: Layout, row: list[str], values: list[str], cells: dict[str, str]) -> str | None:
    said = list(filter(None, map(cells.get, _SAYING_ROLES)))
    if not said:
        return _why_blank(layout, row)
    if _TOTAL.fullmatch(values[0]) and values[0] not in said and all(map(is_figure, values[1:])):
        return f"It is a total: {excerpt(' '.join(values))}"
    if (role := cells.get(FIRST_SPEAKER, cells.get("speaker", ""))).lower() in _NOT_TURNS:
        first = layout.at_first_sight.get("speaker")
        if headings.key(layout.heading("speaker") if first is None else layout.headings[first]) == "role":
            return f"Its role is {role}: it is no one's message."
    return None


def _why_blank(layout: Layout, row: list[str]) -> str:
    if isinstance(row, ObjectRow) and (reason := unknown_content(row.record)):
        return reason
    heading = next((layout.heading(role) for role in _SAYING_ROLES if role in layout.columns), "")
    return f"It has nothing under {heading!r}: {excerpt(' '.join(filled(row)))}"


def _when(day: str, time: str) -> str:
    if day and is_clock(time):
        return day if ":" in (day := _MIDNIGHT.sub("", day)) else f"{day} {time}"
    return time or day
