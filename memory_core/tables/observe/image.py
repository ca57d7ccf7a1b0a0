"""Records in the text read from an image: a bill, or else grids, lists and labelled values."""

import re
from dataclasses import replace
from datetime import date
from statistics import median
from typing import Any

from memory_core.tables.observe.bills import read_bills
from memory_core.tables.observe.cards import find_cards
from memory_core.tables.observe.fields import Field, find_fields, group_fields
from memory_core.tables.observe.grids import Rows, find_grids
from memory_core.tables.observe.labels import is_label, names_a_field
from memory_core.tables.observe.page import Line, as_shown, content_of, distinct, lines_of, observe, without
from memory_core.tables.records import BILLS, ORDER, Observation, Record
from memory_core.tables.values import conventions_of, read_value
from memory_core.tables.vocabulary import is_only, says

# This many dated rows are a statement, even with a total under them, unless the page is certainly a bill.
_ROWS_IN_A_STATEMENT = 3
_SIGNED_CENTS = re.compile(r"[+-][\d,]+\.\d\d")


def observe_image(text: str, pieces: list[dict[str, Any]], size: tuple[int, int], said: date | None) -> list[Record]:
    """`text` and `pieces` are what `ingest.image_text.lay_out` gave for an image of this width and height."""
    _, width, height = (pieces and pieces[0].get("turned")) or (0, *size)
    return [as_shown(record, pieces) for record in _upright(text, pieces, (width, height), said)]


def _upright(text: str, pieces: list[dict[str, Any]], size: tuple[int, int], said: date | None) -> list[Record]:
    lines = content_of(lines_of(text, pieces, conventions_of(text, said)), size)
    width = size[0]
    lists = list(find_grids(lines))
    has_wide_grid = size[0] > size[1] and any(len(grid.records) >= _ROWS_IN_A_STATEMENT for grid in lists)
    lists += find_cards(_rest(lines, lists), width)
    rows = [record for found in lists for record in found.records]
    dated = len({next((o.span for o in row.observations if o.value.day), None) for row in rows} - {None})
    bills, is_certain = read_bills(text, lines, width, said)
    kinds = [bill.kind for bill in bills if bill.kind in BILLS]
    is_statement = dated >= _ROWS_IN_A_STATEMENT and dated > len(kinds)
    if kinds and (is_certain or not is_statement) and not (has_wide_grid and kinds == [ORDER]):
        return bills
    rest = _rest(lines, lists)
    title = _title(lines, rest, width)
    listed = [r for found in lists for r in _as_balances(found.records, title) or _titled(found.records, title)]
    return [record for record in (*listed, *_titled(_labelled(rest, width), title)) if _says_something(record)]


def _titled(records: list[Record], title: str | None) -> list[Record]:
    return [replace(record, kind=title) for record in records]


def _as_balances(rows: list[Record], title: str | None) -> list[Record]:
    """A list of accounts looks like one of payments, but its rows are not events: they may be zero, on one day."""
    cells = [{o.attribute: o.value for o in row.observations} for row in rows]
    cells = [row for row in cells if "name" in row and "amount" in row]
    if len(cells) < 2:
        return []
    named = sum(says("account", row["name"].written) and not says("transfer", row["name"].written) for row in cells)
    moments = {(row["date"].day, row["date"].clock) for row in cells if "date" in row}
    is_stamped = len(moments) == 1 and all("date" in row for row in cells) and len(cells) > 2
    has_empty = any(row["amount"].number == 0 for row in cells)
    is_titled = len(moments) <= 1 and bool(title and is_only(title, "accounts"))
    if not (2 * named > len(cells) or is_titled or (is_stamped and has_empty)):
        return []
    names = {"name": "account", "amount": "balance"}
    renamed = ([replace(o, attribute=names.get(o.attribute, o.attribute)) for o in row.observations] for row in rows)
    return [Record(distinct(observations), "account") for observations in renamed]


def _says_something(record: Record) -> bool:
    """One bare number or word is more often a badge or a button than a record."""
    return len(record.observations) > 1 or any(
        observation.value.type == "money" or observation.value.unit or names_a_field(observation.attribute)
        for observation in record.observations
    )


def _rest(lines: list[Line], lists: list[Rows]) -> list[Line]:
    return without(lines, (piece for found in lists for piece in found.pieces))


def _labelled(lines: list[Line], width: int) -> list[Record]:
    fields = find_fields(lines, width)
    own, *tiles = group_fields(fields)
    unlabelled = [piece for line in without(lines, (p for field in fields for p in field.pieces)) for piece in line]
    found = _observed(own, unlabelled)
    # Words such as "Today" are as likely a tab as the page's date.
    dates = [piece for piece in unlabelled if piece.value.day and any(map(str.isdigit, piece.text))]
    amounts = [piece for piece in unlabelled if piece.value.type == "money" or _SIGNED_CENTS.fullmatch(piece.plain)]
    if len(amounts) == 1 and (reading := read_value(amounts[0].text, amounts[0].conventions, "money")):
        found.append(amounts[0].observed("amount", reading))
    if found and len(dates) == 1:
        found.insert(0, observe("date", dates[0]))
    return [Record(distinct(group)) for group in (*(_observed(tile, unlabelled) for tile in tiles), found)]


def _observed(fields: list[Field], unlabelled: Line) -> list[Observation | None]:
    """The fields of one panel, after the words that head it."""
    if not fields:
        return []
    first = fields[0].pieces[0]
    headings = [
        piece
        for piece in unlabelled
        if len(fields) > 1 and not piece.is_figure and abs(piece.left - first.left) < first.height / 2
        if 0 <= first.top - piece.bottom < 2 * piece.height
    ]
    found = [observe(field.label, field.value) for field in fields]
    return [*(observe("name", heading) for heading in headings[-1:]), *found]


def _title(lines: list[Line], rest: list[Line], width: int) -> str | None:
    """The largest words near the top, if they stand out."""
    pieces = [piece for line in rest[:4] for piece in line if piece.top < width / 2 and not piece.is_figure]
    usual = median(piece.height for line in lines for piece in line) if lines else 0
    pieces = [piece for piece in pieces if piece.height > 1.15 * usual and piece.confidence > 0.9]
    titles = [piece for piece in pieces if is_label(piece.text) and len(piece.text) > 1 and ":" not in piece.plain]
    return max(titles, key=lambda piece: piece.height).text if titles else None
