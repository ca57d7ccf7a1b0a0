"""All that was spent: the chief table of purchases together with the payments told in sentences, each counted once.

It is made for questions, and is no table of the Tables page, since each of its rows is in one of those already.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from memory_core.language.wording import counted
from memory_core.tables.drafts import TableDraft, units_of
from memory_core.tables.naming import unused_name
from memory_core.tables.payments import LABELS, repeated_receipts
from memory_core.tables.records import AMOUNT, DETAILS, PAYEE, PAYER, Value
from memory_core.tables.rulings import APART, Rulings
from memory_core.tables.spending import chief_purchases, payee_column, payer_column, spent_column, with_spending
from memory_core.tables.table import Cell, Row, Table

NAME = "All spending"


@dataclass(frozen=True)
class AllSpending:
    table: Table
    repeats: dict[str, str]
    """The key of the purchase that each payment repeats, by the payment's key."""


def join_spending(tables: Sequence[Table], drafts: Mapping[str, TableDraft], rulings: Rulings) -> AllSpending | None:
    """None unless the archive has both."""
    payments, chief = next((table for table in tables if table.is_told), None), chief_purchases(tables)
    if not (payments and chief):
        return None
    payments = _by_labels(payments)
    bought = _as_payments(with_spending(chief))
    apart = {row.sightings[0].key for row in drafts[payments.name].rows if rulings.on(row.sightings, APART)}
    repeats = repeated_receipts([row for row in payments.rows if row.key not in apart], bought)
    told = {repeats[row.key].key: row for row in payments.rows if row.key in repeats}
    rows = [_with_its_telling(row, told[row.key]) if row.key in told else row for row in bought]
    rows += [row for row in payments.rows if row.key not in repeats]
    rows.sort(key=lambda row: (row.time is None, row.time))
    units = units_of([cell for row in rows if (cell := row.cells.get(AMOUNT))], "money")
    note = spent.note if (spent := spent_column(with_spending(chief))) else ""
    table = replace(
        payments,
        name=unused_name(NAME, drafts),
        description=f"All that was spent, each counted once: {counted(len(bought), 'record')} of “{chief.name}”, "
        "and the payments that were told in messages.",
        columns=tuple(replace(c, units=units, note=note) if c.name == AMOUNT else c for c in payments.columns),
        rows=tuple(replace(row, order=order) for order, row in enumerate(rows, 1)),
        kinds=(),
        joins=(payments.name, chief.name),
    )
    return AllSpending(table, {key: receipt.key for key, receipt in repeats.items()})


def _by_labels(payments: Table) -> Table:
    """With the names that its columns had before the user changed them."""
    names = {c.name: next((name for name in (c.name, *c.aliases) if name in LABELS), c.name) for c in payments.columns}
    return replace(
        payments,
        columns=tuple(replace(column, name=names[column.name]) for column in payments.columns),
        rows=[replace(row, cells={names[name]: cell for name, cell in row.cells.items()}) for row in payments.rows],
    )


def _as_payments(table: Table) -> list[Row]:
    named = {AMOUNT: spent_column(table), PAYER: payer_column(table), PAYEE: payee_column(table)}
    texts = {column.name for column in table.columns if column.type in ("text", "category") and column != named[PAYER]}
    return [_as_payment(row, {name: c.name for name, c in named.items() if c}, texts) for row in table.rows]


def _as_payment(row: Row, columns: Mapping[str, str], texts: Collection[str]) -> Row:
    cells = {name: cell for name, own in columns.items() if (cell := row.cells.get(own))}
    if PAYER not in cells and row.sender:
        cells[PAYER] = Cell(Value("text", row.sender), row.message_ids[0])
    if words := [cell.value.written for name, cell in row.cells.items() if name in texts and cell.value]:
        cells[DETAILS] = Cell(Value("text", " · ".join(words)), row.message_ids[0])
    return replace(row, cells=cells)


def _with_its_telling(receipt: Row, told: Row) -> Row:
    """The receipt's figures stand, and the words of both find it."""
    words = " · ".join(value.written for row in (receipt, told) if (value := row.value(DETAILS)))
    cells = {**told.cells, **receipt.cells, DETAILS: Cell(Value("text", words), told.message_ids[0])}
    cells |= {name: cell for name, cell in told.cells.items() if name == PAYER}
    message_ids = tuple(dict.fromkeys(receipt.message_ids + told.message_ids))
    time = receipt.time or told.time
    return replace(receipt, time=time, cells=cells, message_ids=message_ids, is_merged=True, is_also_told=True)
