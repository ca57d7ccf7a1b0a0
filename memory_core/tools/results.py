"""A result, its figures and its rows in words, and the messages behind them."""

from dataclasses import replace
from decimal import Decimal

from memory_core.language.wording import day_in_words, shortened
from memory_core.tables.operations import WHEN, Figure, Result, column_of, shown
from memory_core.tables.operations.conditions import mentions_for
from memory_core.tables.operations.result import rounded
from memory_core.tables.spending import price_column
from memory_core.tables.table import MEASURES, Cell, Row, date_cell

CELL_CHARACTERS = 120


def heading(result: Result) -> str:
    where = f", where {' and '.join(result.filters)}" if result.filters else ""
    title = result.title or f"{result.table.noun}s"
    return f"{title[0].upper()}{title[1:]}{'' if result.table.is_built_in else f' in {result.table.name}'}{where}"


def figure_in_words(result: Result, figure: Figure) -> str:
    out_of = f" ({len(figure.rows):,} of {figure.out_of:,})" if figure.out_of else ""
    if figure.group or out_of:
        return f"{figure.group + ': ' if figure.group else ''}{shown(figure.value)}{out_of}"
    about = row_in_words(result, figure.rows[0]) if result.kind == "cells" else ""
    return shortened(shown(figure.value), CELL_CHARACTERS) + (f" ({about})" if about else "")


def verdict(result: Result) -> str:
    """Of a comparison: which side is the largest, and by how much."""
    figures = sorted(result.figures, key=lambda figure: figure.value.number or 0, reverse=True)
    if len(figures) < 2 or len({figure.value.unit for figure in figures}) > 1:
        return ""
    first, second = figures[:2]
    larger, smaller = first.value.number or Decimal(0), second.value.number or Decimal(0)
    do_not_overlap = len(result.behind(figures)) == sum(len(one.rows) for one in figures)
    adds_up = result.title.startswith((f"number of {result.table.noun}", "sum of")) and do_not_overlap
    total = replace(first.value, number=sum((one.value.number or Decimal(0) for one in figures), Decimal(0)))
    together = f" Together: {shown(total)}." * adds_up
    if larger == smaller:
        return f"{first.group} and {second.group} are level.{together}"
    is_share = first.value.unit == "%"
    # Of the figures as they are shown, so that the three agree.
    difference = (rounded(first.value) - rounded(second.value)) or larger - smaller
    gap = shown(replace(first.value, number=difference, unit="points" if is_share else first.value.unit))
    percent = f" ({100 * (larger - smaller) / smaller:,.0f}%)" if smaller > 0 and not is_share else ""
    return f"{first.group} is higher than {second.group}, by {gap}{percent}.{together}"


def row_in_words(result: Result, row: Row, *, brief: bool = False) -> str:
    """What tells a row from the others, apart from the result's own column."""
    table = result.table
    names = [column for column in table.columns if column.type in ("category", "text")]
    names.sort(key=lambda column: table.is_built_in and column.searched)
    names = [column for column in names if column.name != result.column and row.value(column.name)][: 1 if brief else 3]
    is_measured = any(column.name == result.column and column.type in MEASURES for column in table.columns)
    price = None if brief or is_measured else price_column(table)
    values = [row.value(column.name) for column in [*names, *filter(None, [price])]]
    parts = [shortened(shown(value), 24 if brief else 40) for value in values if value]
    return ", ".join(parts + ([day_in_words(row.time)] if row.time and result.column != WHEN else []))


def source_messages(result: Result, limit: int) -> list[int]:
    """The message that decides each of the first rows, best first."""
    ids = [
        deciding_message(result, row) if len(row.message_ids) > 1 else row.message_ids[0]
        for row in result.leading_rows(limit)
    ]
    return list(dict.fromkeys(ids))


def deciding_message(result: Result, row: Row) -> int:
    """A conversation that was searched is cited at the message that holds the words."""
    if cell := deciding_cell(result, row):
        return cell.message_id
    for search in (*result.sides, *result.conditions):
        if column_of(result.table, search.column).searched:
            found = mentions_for(result.table, search.column, search.value).message_ids
            if id_ := next((id_ for id_ in row.message_ids if id_ in found), None):
                return id_
    return row.message_ids[0]


def deciding_cell(result: Result, row: Row) -> Cell | None:
    if result.table.is_built_in:
        used = sorted(result.columns_used(), key=lambda c: (c.name != result.column, not c.labelled, not c.searched))
        for column in used:
            if column.searched or (cell := row.cells.get(column.name)):
                return None if column.searched else cell
        return None
    cell = row.cells.get(result.column or "") or (date_cell(row) if result.column == WHEN else None)
    return cell or next(iter(row.cells.values()), None)
