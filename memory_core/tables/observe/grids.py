"""Grids: a line of headings over rows whose cells line up with them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from memory_core.tables.observe.labels import is_label, is_sum_label, names_a_field
from memory_core.tables.observe.page import Line, Piece, distinct, observe, without
from memory_core.tables.records import Observation, Record

_FIRST_ROW_WITHIN_HEIGHTS = 8
_CONTROLS = {"action", "actions", "operation", "operations", "操作"}


class Rows(NamedTuple):
    records: list[Record]
    pieces: list[Piece]
    """What they take up on the page."""


def find_grids(lines: list[Line]) -> Iterator[Rows]:
    index = 0
    while index < len(lines):
        # Tabs or filters over a grid can line up with its rows too, but the true headings fill more cells.
        if (grid := _grid(lines[index], lines[index + 1 :])) is None:
            index += 1
            continue
        rivals = (_grid(lines[at], lines[at + 1 :]) for at in range(index + 1, min(index + 4, len(lines))))
        grid = max([grid, *filter(None, rivals)], key=lambda found: sum(len(r.observations) for r in found.records))
        yield grid
        lines = without(lines[index + 1 :], grid.pieces)
        index = 0


def _grid(line: Line, below: list[Line]) -> Rows | None:
    headings = [piece for piece in line if not piece.is_figure and piece.confidence > 0.6 and len(piece.text) < 40]
    if len(headings) < 2 or sum(is_label(piece.text) for piece in headings) < 0.7 * len(line):
        return None
    rows = _rows(headings, below)
    if not rows:
        return None
    bands = _bands(headings, rows, below)
    headings = [heading for heading in headings if _heads_a_column(heading, rows, bands)]
    if len(headings) < 2 or not _is_regular(headings, rows):
        return None
    names = {heading: heading.plain.strip(" :↑↓▲▼") for heading in headings}
    if re.search(r"(?:19|20)\d\d", headings[0].text):  # the corner holds the period that the grid covers
        names[headings[0]] = "name"
    if stub := _unheaded_column(headings, rows, bands):
        names = {stub: "name"} | names
    cells = [_cells(list(names), band) for band in bands]
    records = [_record(names, row) for row in cells]
    taken = [*headings, *(piece for row in cells for cell in row.values() for piece in cell)]
    # A pager under the last row lines up with a column or two.
    least = max(2, median(len(record.observations) for record in records) / 2)
    return Rows([record for record in records if len(record.observations) >= least], taken)


def _rows(headings: Line, below: list[Line]) -> list[Line]:
    """The lines, close upon each other, that have something under most headings."""
    needed = max(min(3, len(headings)), 0.6 * len(headings))
    rows: list[Line] = []
    last, reach = headings[0].middle, float(_FIRST_ROW_WITHIN_HEIGHTS * headings[0].height)
    for line in below:
        if line[0].middle - last > reach:
            break
        cells = [piece for piece in line if any(map(piece.is_aligned_with, headings))]
        filled = min(len(cells), sum(any(map(heading.is_aligned_with, cells)) for heading in headings))
        # Once there are rows, one with blanks still counts if it keeps their rhythm.
        step = median(piece.middle for piece in cells) - last if cells else 0
        if filled >= needed or (len(rows) > 1 and filled >= max(2, needed / 2) and step > reach / 3):
            if rows:
                reach = 2.5 * step
            rows.append(cells)
            last += step
    return rows


def _level(row: Line) -> float:
    return median(piece.middle for piece in row)


def _bands(headings: Line, rows: list[Line], below: list[Line]) -> list[Line]:
    """Everything nearer to each row than to the next, since a cell may wrap above and below its row."""
    levels = [_level(row) for row in rows]
    edges = [_level(headings) + headings[0].height / 2, *((upper + lower) / 2 for upper, lower in pairwise(levels))]
    edges.append(2 * levels[-1] - edges[-1])
    pieces = [piece for line in below for piece in line]
    return [[piece for piece in pieces if top < piece.middle <= bottom] for top, bottom in pairwise(edges)]


def _heads_a_column(heading: Piece, rows: list[Line], bands: list[Line]) -> bool:
    """A side menu can lie under a heading as well, but does not keep step with the rows."""
    offsets = [
        piece.middle - _level(row)
        for row, band in zip(rows, bands, strict=True)
        for piece in band
        if _overlap(piece, heading) > 0
    ]
    in_step = max((sum(abs(one - other) < heading.height / 4 for other in offsets) for one in offsets), default=0)
    return in_step >= 0.6 * min(len(rows), len(offsets)) > 0


def _is_regular(headings: Line, rows: list[Line]) -> bool:
    """Whether each column holds one type of value, and there is enough to tell this from labels beside values."""
    columns = [[p.value.type for row in rows for p in row if p.is_aligned_with(heading)] for heading in headings]
    commonest = [Counter(column).most_common(1)[0] + (len(column),) for column in columns if column]
    if sum(count >= 0.7 * size for _, count, size in commonest) < 0.8 * len(commonest):
        return False
    has_figures = any(kind != "text" for kind, _, _ in commonest)
    if has_figures and not any(piece.is_figure for piece in rows[0]):
        return False
    known = sum(names_a_field(heading.text) for heading in headings)
    if len(rows) == 1:
        return has_figures and known >= 3 and not all(piece.is_figure for piece in rows[0])
    if len(headings) == 2:
        return has_figures and known == 2
    return has_figures or (len(rows) >= 3 and (known > 0 or len(headings) > 3))


def _unheaded_column(headings: Line, rows: list[Line], bands: list[Line]) -> Piece | None:
    """The first of the rows' names, where they stand to the left under no heading."""
    names = [
        next((p for p in band if p.right < headings[0].left and p.is_level_with(row[0]) and p not in row), None)
        for row, band in zip(rows, bands, strict=True)
    ]
    first = names[0]
    return first if first and all(name and name.is_aligned_with(first) for name in names) else None


def _overlap(one: Piece, other: Piece) -> int:
    return min(one.right, other.right) - max(one.left, other.left)


def _cells(headings: Line, band: Line) -> dict[Piece, Line]:
    cells: dict[Piece, Line] = {}
    for piece in band:
        heading = max(headings, key=lambda heading: (piece.is_aligned_with(heading), _overlap(piece, heading)))
        if _overlap(piece, heading) > 0 or headings[0].left < piece.centre < headings[-1].right:
            cells.setdefault(heading, []).append(piece)
    return cells


def _record(names: dict[Piece, str], cells: dict[Piece, Line]) -> Record:
    found = distinct(
        observation
        for heading, name in names.items()
        if heading in cells and name.casefold() not in _CONTROLS
        for observation in _content(name, cells[heading])
    )
    if found and is_sum_label(label := found[0].value.written):
        # Under the columns' own names, a line of sums would be added to the rows that it sums.
        found = tuple(replace(cell, attribute=f"{label} {cell.attribute}") for cell in found[1:])
    return Record(found)


def _content(name: str, cell: Line) -> list[Observation | None]:
    """Wrapped words, a figure without its caption, a name without its badge, or several tagged values."""
    tagged = list(zip(cell[::2], cell[1::2], strict=False))
    if len(cell) == 2 * len(tagged) > 2 and all(is_label(tag.text) and tag.is_level_with(its) for tag, its in tagged):
        return [observe(f"{name} {tag.text}", value) for tag, value in tagged]
    figures = [piece for piece in cell if piece.is_figure]
    if [piece.value.type for piece in figures] == ["date", "time"]:
        return [observe(name, *figures)]
    return [observe(name, *(cell[:1] if figures else cell))]
