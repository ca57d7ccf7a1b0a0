"""Which tables record spending, and which of their rows are money that came in."""

import re
from collections.abc import Iterable
from dataclasses import replace

from memory_core.language.wording import counted
from memory_core.tables.table import Cell, Column, Row, Table
from memory_core.tables.views import view

SPENT = "spent"
_PRICES = (
    "total|grand total|total amount|order total|合計|総額|合计|总额|总计|總計",
    "amount|金額|金额",
    "paid",
    "cost|費用",
    "line price",
    "price|値段|価格|价格|價格",
)
"""What a column may be called that says what a row cost, the likeliest first."""
_SAYS_OUTGOING = "|".join([_PRICES[0], *_PRICES[2:5]])
_NO_PRICE = re.compile(r"sav(?:ing|ed)|discount|balance|change|points|\b(?:tax|vat|tip)\b|割引|残高|折扣|余额")
_PURCHASE = re.compile(
    r"\b(?:order|receipt|invoice|bill|payment|purchase|expense|transaction)s?$|注文|レシート|領収書|請求書|支払い|経費|取引"
    r"|订单|訂單|收据|收據|发票|發票|账单|付款|交易"
)
_PAYERS = ("payer", "paid by", "buyer", "customer", "from", "sender")
_PAYEES = "paid to|payee|merchant|支払先|收款方|商户"
_PARTIES = f"{_PAYEES}|paid by"
_INCOMING = re.compile(
    r"\b(?:salary|payroll|wages|income|refund(?:ed)?|cashback|reimbursement|money in|payment received|received from"
    r"|transfer from|interest earned)\b|^(?:credit|incoming|in)$|入金|返金|給与|退款|工资|收入"
)


def names_of(column: Column) -> list[str]:
    return [name.casefold() for name in (column.name, *column.aliases)]


def price_column(table: Table) -> Column | None:
    """The column that says what a row cost."""
    money = [c for c in table.columns if c.type == "money" and not c.rare and not _NO_PRICE.search(c.name.casefold())]
    named = (column for names in _PRICES for column in money if _is_called(column, names))
    return next(named, money[0] if len(money) == 1 else None)


def spent_column(table: Table) -> Column | None:
    return next((c for c in table.columns if c.name == SPENT and c.type == "money"), None) or price_column(table)


def total_column(table: Table) -> Column | None:
    figures = (c for c in table.columns if c.type in ("money", "number") and not c.rare)
    return next((column for column in figures if _is_called(column, _PRICES[0])), None)


def payer_column(table: Table) -> Column | None:
    return next((c for c in table.columns if c.name.casefold() in _PAYERS and not c.rare), None)


def payee_column(table: Table) -> Column | None:
    return next((column for column in table.columns if _is_called(column, _PAYEES)), None)


def records_spending(table: Table) -> bool:
    """Sales and balances are money too, but no answer to "How much did I spend?"."""
    price, is_purchase = price_column(table), any(_PURCHASE.search(n.casefold()) for n in (table.name, *table.kinds))
    names_a_party = any(_is_called(column, _PARTIES) for column in table.columns)
    return bool(price and (is_purchase or names_a_party or _is_called(price, _SAYS_OUTGOING) or _is_a_statement(table)))


@view
def _is_a_statement(table: Table) -> bool:
    """Each of its amounts says whether it went out or came in. A gain or a loss is not called an amount."""
    if not (price := price_column(table)) or not _is_called(price, _PRICES[1]):
        return False
    values = [value for row in table.rows if (value := row.value(price.name)) and value.number]
    went_out = [(value.number or 0) < 0 for value in values]
    return any(went_out) and all(is_out or "+" in value.written for value, is_out in zip(values, went_out, strict=True))


def records_whole_purchases(table: Table) -> bool:
    """These answer for spending before their lines do, which leave out tax and delivery."""
    return records_spending(table) and total_column(table) is not None


def chief_purchases(tables: Iterable[Table]) -> Table | None:
    """The one that answers for what was spent, apart from the payments that were told in sentences."""
    spending = (table for table in tables if records_spending(table) and not table.is_told)
    return max(spending, key=lambda table: (records_whole_purchases(table), len(table.rows)), default=None)


def with_spending(table: Table) -> Table:
    """A statement holds wages and refunds among its payments, so it gets a column of what went out alone."""
    return table if table.is_told else _with_spending(table) or table


@view
def _with_spending(table: Table) -> Table | None:
    if not (price := price_column(table)) or not records_spending(table) or SPENT in (c.name for c in table.columns):
        return None
    amounts = [(row, value) for row in table.rows if (value := row.value(price.name)) and value.number]
    # A refund that is subtracted from its column lessens what was spent, and is no sign of a statement.
    refunds = {row.key for row, value in amounts if row.cells[price.name].is_refund and (value.number or 0) < 0}
    amounts = [(row, value) for row, value in amounts if row.key not in refunds]
    negative = sum((value.number or 0) < 0 for _, value in amounts)
    is_signed = negative > 0 and (2 * negative >= len(amounts) or any("+" in value.written for _, value in amounts))
    incoming = {
        row.key
        for row, value in amounts
        if ((value.number or 0) < 0) != is_signed or (not is_signed and ("+" in value.written or _says_incoming(row)))
    }
    if not incoming and not is_signed:
        return None
    incoming |= refunds

    def spent(cell: Cell) -> Cell:
        value = cell.value
        return replace(cell, value=replace(value, number=abs(value.number))) if value and value.number else cell

    rows = tuple(
        replace(row, cells={**row.cells, SPENT: spent(row.cells[price.name])})
        if price.name in row.cells and row.key not in incoming
        else row
        for row in table.rows
    )
    note = f"The table has {counted(len(incoming), 'row')} of money that came in, which is not spent." * bool(incoming)
    return replace(table, columns=(*table.columns, replace(price, name=SPENT, aliases=(), note=note)), rows=rows)


def _says_incoming(row: Row) -> bool:
    texts = (cell.value.written for cell in row.cells.values() if cell.value and cell.value.type == "text")
    return any(_INCOMING.search(text.casefold()) for text in texts)


def _is_called(column: Column, names: str) -> bool:
    return not set(names.split("|")).isdisjoint(names_of(column))
