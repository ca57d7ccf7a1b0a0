"""A result in words, as evidence, and in the form in which a trace keeps it."""

from collections import defaultdict
from collections.abc import Iterable

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Chart, Computation, ComputedRow, Evidence, Point, Quote
from memory_core.language.wording import day_in_words, shortened
from memory_core.tables.operations import PERIODS, WHEN, Figure, Result, shown, value_of
from memory_core.tables.operations.result import MEASURES, is_doubtful
from memory_core.tables.operations.units import cell_figures
from memory_core.tables.query.naming import price_column
from memory_core.tables.table import Cell, Row

STORED_ROWS = 200
MOST_BARS, MOST_POINTS = 15, 200
CELL_CHARACTERS = 120


def heading(result: Result) -> str:
    where = f", where {' and '.join(result.filters)}" if result.filters else ""
    title = result.title or "rows"
    return f"{title[0].upper()}{title[1:]} in {result.table.name}{where}"


def figure_in_words(result: Result, figure: Figure) -> str:
    if figure.group:
        return f"{figure.group}: {shown(figure.value)}"
    about = row_in_words(result, figure.rows[0]) if result.kind == "cells" else ""
    return shortened(shown(figure.value), CELL_CHARACTERS) + (f" ({about})" if about else "")


def row_in_words(result: Result, row: Row, *, brief: bool = False) -> str:
    """What tells a row from the others, apart from the result's own column."""
    table = result.table
    names = [column for column in table.columns if column.type in ("category", "text")]
    names = [column for column in names if column.name != result.column and row.value(column.name)][: 1 if brief else 3]
    is_measured = any(column.name == result.column and column.type in MEASURES for column in table.columns)
    price = None if brief or is_measured else price_column(table)
    values = [row.value(column.name) for column in [*names, *filter(None, [price])]]
    parts = [shortened(shown(value), 24 if brief else 40) for value in values if value]
    return ", ".join(parts + ([day_in_words(row.time)] if row.time and result.column != WHEN else []))


def source_of(result: Result, row: Row) -> tuple[int, Quote | None]:
    """The message and the words that the row's deciding cell was read from."""
    cell = _deciding_cell(result, row)
    if cell is None:
        return row.message_ids[0], None
    quote = Quote(image_hash=cell.image_hash, start=cell.span[0], end=cell.span[1]) if cell.span else None
    return cell.message_id, quote


def source_messages(result: Result) -> list[int]:
    """Those of `source_of` for every row, best first."""
    ids = [
        cell.message_id if len(row.message_ids) > 1 and (cell := _deciding_cell(result, row)) else row.message_ids[0]
        for row in result.ranked_rows()
    ]
    return list(dict.fromkeys(ids))


def _deciding_cell(result: Result, row: Row) -> Cell | None:
    cell = row.cells.get(result.column or "")
    if cell is None and result.column == WHEN and row.time:
        cell = next((c for c in row.cells.values() if c.value and c.value.day == row.time.date()), None)
    return cell or next(iter(row.cells.values()), None)


def row_evidence(inquiry: Inquiry, result: Result, rows: Iterable[Row], limit: int) -> list[Evidence]:
    """A message that holds several rows is quoted at the first of them."""
    quotes: dict[int, Quote | None] = {}
    for row in rows:
        if len(quotes) == limit:
            break
        quotes.setdefault(*source_of(result, row))
    return [Evidence(**dict(message), quote=quotes[id_]) for id_, message in inquiry.messages(quotes).items()]


def stored(result: Result) -> Computation:
    names = [column.name for column in result.table.columns]
    names.sort(key=lambda name: name != result.column)
    return Computation(
        title=heading(result),
        coverage=result.coverage(),
        columns=names,
        rows=[_stored_row(result, row, names) for row in result.ranked_rows()[:STORED_ROWS]],
        row_count=len(result.rows),
        charts=_charts(result),
    )


def _stored_row(result: Result, row: Row, names: list[str]) -> ComputedRow:
    message_id, quote = source_of(result, row)
    return ComputedRow(
        message_id=message_id,
        quote=quote,
        day=row.time.date() if row.time else None,
        cells=[shortened(shown(value), CELL_CHARACTERS) if (value := value_of(row, name)) else None for name in names],
        doubts=[f"{name}: {row.cells[name].doubt}" for name in names if is_doubtful(row, name)],
    )


def _charts(result: Result) -> list[Chart]:
    """One for each unit that has something to compare, since one axis would compare the units."""
    if not result.group_by and not result.column:
        return []
    figures = list(result.among or result.figures)
    if not result.group_by and result.column:
        figures = figures if result.kind == "cells" else cell_figures(result.table, result.rows, result.column)
    is_ranking = bool(result.among) and not result.title.startswith(("latest", "earliest"))
    as_line = not result.group_by and not is_ranking and not result.title.startswith("sum")
    charts = []
    by_unit: dict[str | None, list[Figure]] = defaultdict(list)
    for figure in figures:
        if figure.value.number is not None:
            by_unit[figure.value.unit].append(figure)
    for unit, members in by_unit.items():
        if as_line:
            members = sorted((f for f in members if f.rows[0].time), key=lambda figure: figure.rows[0].order)
        elif not is_ranking and result.group_by not in PERIODS:
            members.sort(key=lambda figure: figure.value.number or 0, reverse=True)
        most = MOST_POINTS if as_line or (result.group_by in PERIODS and not is_ranking) else MOST_BARS
        points = [_point(result, figure, as_line) for figure in (members[-most:] if as_line else members[:most])]
        if len(points) > 1:
            charts.append(Chart(kind="line" if as_line else "bars", unit=unit, points=points, total=len(members)))
    return charts


def _point(result: Result, figure: Figure, dated: bool) -> Point:
    row = figure.rows[0] if figure.rows else None
    label = figure.group or (row and (row_in_words(result, row, brief=True) or row.file)) or ""
    return Point(
        label=str(row.time) if dated and row else label,
        number=float(figure.value.number or 0),
        deciding=bool(result.among) and any(figure is other for other in result.figures),
    )
