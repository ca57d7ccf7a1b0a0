"""A result as evidence, and in the form in which a trace keeps it."""

from collections.abc import Iterable

from memory_core.ask.figures.charts import charts_of
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Computation, ComputedRow, Evidence, Quote
from memory_core.language.matching import Keywords
from memory_core.language.sentences import sentence_spans
from memory_core.language.wording import shortened
from memory_core.store.messages import Message
from memory_core.tables.accounts import amounts_matter
from memory_core.tables.operations import Result, column_of, shown, value_of
from memory_core.tables.operations.grouping import dividing_day
from memory_core.tables.table import Row, is_doubtful
from memory_core.tools.results import CELL_CHARACTERS, deciding_cell, deciding_message, heading, verdict

STORED_ROWS = 200


def source_of(result: Result, row: Row) -> tuple[int, Quote | None]:
    """The message and the words that the row's deciding cell was read from."""
    cell = deciding_cell(result, row)
    if cell is None:
        return deciding_message(result, row), None
    quote = Quote(image_hash=cell.image_hash, start=cell.span[0], end=cell.span[1]) if cell.span else None
    return cell.message_id, quote


def _sentence_with_words(result: Result, message: Message) -> Quote | None:
    tested = (*result.sides, *result.conditions)
    searches = [c.value for c in tested if c.operator != "!=" and column_of(result.table, c.column).searched]
    for words in searches:
        for image_hash, text in message.texts().items():
            for start, end in Keywords.parse(words).spans(text)[:1]:
                around = next(((a, b) for a, b in sentence_spans(text) if a <= start < b), (start, end))
                return Quote(image_hash=image_hash, start=around[0], end=max(around[1], end))
    return None


def row_evidence(inquiry: Inquiry, result: Result, rows: Iterable[Row], limit: int) -> list[Evidence]:
    """A message that holds several rows is quoted at the first of them."""
    quotes: dict[int, Quote | None] = {}
    for row in rows:
        if len(quotes) == limit:
            break
        quotes.setdefault(*source_of(result, row))
    messages = inquiry.messages(quotes).values()
    return [Evidence(**dict(one), quote=quotes[one.id] or _sentence_with_words(result, one)) for one in messages]


def verdict_on(result: Result) -> str:
    """Empty unless it is a comparison."""
    is_compared = (result.sides and not result.group_by) or dividing_day(result.group_by or "")
    return verdict(result) if is_compared else ""


def stored(result: Result, most_rows: int | None = STORED_ROWS) -> Computation:
    names = [column.name for column in result.table.columns]
    names.sort(key=lambda name: name != result.column)
    searched = [column.name for column in result.table.columns if column.searched]
    if most_rows is None:  # Fetching each row's text by itself would be slow. An export has it from the message.
        names = [name for name in names if name not in searched]
    rows = result.ranked_rows if most_rows is None else result.leading_rows(most_rows)
    return Computation(
        title=heading(result),
        coverage=result.coverage(),
        columns=names,
        searched=searched,
        rows=[_stored_row(result, row, names) for row in rows],
        row_count=len(result.rows),
        charts=charts_of(result) if most_rows else [],
        verdict=verdict_on(result),
        table=None if result.table.is_built_in else result.table.name,
        repeated=repeated_in(result),
        amounts_matter=amounts_matter(result.table, result.column),
    )


def repeated_in(result: Result) -> list[int] | None:
    """A message of each row that was seen more than once."""
    if result.table.is_built_in:
        return None
    return [row.message_ids[0] for row in result.rows if row.is_merged]


def _stored_row(result: Result, row: Row, names: list[str]) -> ComputedRow:
    message_id, quote = source_of(result, row)
    values = [value_of(row, name) for name in names]
    return ComputedRow(
        message_id=message_id,
        quote=quote,
        day=row.time.date() if row.time else None,
        cells=[shortened(shown(value), CELL_CHARACTERS) if value else None for value in values],
        numbers=[f"{value.number:f}" if value and value.number is not None else None for value in values],
        units=[value.unit if value else None for value in values],
        doubts=[
            f"{name}: {row.cells[name].doubt}"
            for name, value in zip(names, values, strict=True)
            if value and is_doubtful(row, name)
        ],
    )
