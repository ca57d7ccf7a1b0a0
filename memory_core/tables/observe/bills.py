"""Receipts, invoices and orders: one record for each, with the attributes that all of them share."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memory_core.tables.observe.bill_head import find_date, find_merchant, find_number
from memory_core.tables.observe.bill_lines import SUMS, Amount, amounts_of, role_of
from memory_core.tables.observe.fields import find_fields
from memory_core.tables.observe.page import Line, distinct, observe, text_of
from memory_core.tables.observe.totals import COIN, choose_total, guess_total
from memory_core.tables.records import Observation, Record

ITEM = "item"

_TILL = re.compile(r"receipt|cashier|tax ?invoice|レシート|領収|收据|小票|收银", re.IGNORECASE)
_ORDER = re.compile(r"\border|注文|订单|訂單", re.IGNORECASE)
_INVOICE = re.compile(r"invoice|\bbill\b|請求書|发票|账单", re.IGNORECASE)
_PAID_BY = re.compile(r"paid (?:in full|by|with)\b|(?:card payment|contactless|visa|mastercard|amex)\b", re.IGNORECASE)
_COUNT = re.compile(r"(\d{1,3}) ?[x×*@] ?\D{0,3}\d|[x×] ?(\d{1,3})\Z", re.IGNORECASE)
_CHARGES = ("subtotal", "discount", "delivery", "service", "tax")


def read_bills(lines: list[Line], width: int) -> list[Record]:
    """Nothing unless the image shows itself to be a bill. Each bill's record is followed by those of its items."""
    sections = _sections(lines)
    if len(sections) == 1:
        return list(_bill(lines, width, find_merchant(lines)))
    return [record for section in sections for record in _bill(section, width, None, _kind(lines, []))]


def _sections(lines: list[Line]) -> list[list[Line]]:
    """A history of orders repeats the same total line, each time under another number or date."""
    totals = sorted({a.line for a in amounts_of(lines) if a.role in ("final", "total") and not a.in_tax_summary})
    wordings = [re.sub(r"[\W\d]", "", text_of(lines[index])) for index in totals]
    ends = [index + 1 for index, wording in zip(totals, wordings, strict=True) if wording == wordings[-1]]
    sections = [lines[start:end] for start, end in pairwise([0, *ends])]
    marks = [find_number(section) or find_date(section) for section in sections]
    names = {(mark.attribute, mark.value.day or mark.value.written) for mark in marks if mark}
    is_history = all(marks) and len(names) > 1 and len({attribute for attribute, _ in names}) == 1
    return sections if is_history else [lines]


def _bill(lines: list[Line], width: int, merchant: Observation | None, kind: str | None = None) -> Iterator[Record]:
    amounts, day = amounts_of(lines), find_date(lines)
    total, kind = choose_total(amounts), kind or _kind(lines, amounts)
    roles = {amount.role for amount in amounts} - {None}
    is_till_slip = day and roles and ({"cash", "change"} <= roles or any(_TILL.search(text_of(line)) for line in lines))
    total = total or (guess_total(amounts) if is_till_slip else None)
    items = list(_items(lines, amounts, total[0])) if total else []
    # With nothing else to show for it, a total is a bill's if it has a day, and either items that add up or a payment.
    is_paid = any(_PAID_BY.match(text_of(line)) for line in lines)
    if not kind and total and (items or is_paid) and day and not total[0].piece.text.isdigit():
        kind = "receipt"
    if not kind or not (total or is_till_slip):
        return
    found = [merchant, day, find_number(lines)]
    found += [*_charges(amounts, total[0]), total[0].observed("total", total[1])] if total else []
    if kind == "order":
        found += _other_fields(lines, width, [*filter(None, found)])
    yield Record(distinct(found), kind)
    yield from items


def _kind(lines: list[Line], amounts: list[Amount]) -> str | None:
    text = "\n".join(map(text_of, lines))
    roles = {amount.role for amount in amounts}
    if _TILL.search(text) or ("change" in roles and roles & {"cash", "paid", "rounding"}):
        return "receipt"
    if _ORDER.search(text) and not _INVOICE.search(text) and "cash" not in roles:
        return "order"
    # Shops print "invoice" on their receipts, and what is paid for either belongs in one table.
    has_bill_lines = roles.intersection(SUMS) and roles & {"subtotal", "tax", "cash", "paid", "rounding"}
    return "receipt" if has_bill_lines or _INVOICE.search(text) else None


def _charges(amounts: list[Amount], total: Amount) -> list[Observation]:
    """Only those that the bill states one way, and none if they do not lead from its subtotal to its total."""
    charges: dict[str, Amount] = {}
    for role in _CHARGES:
        stated = [amount for amount in amounts if amount.role == role and not amount.in_tax_summary]
        is_plausible = role != "tax" or all(a.number < total.number / 3 and not a.has_minus for a in stated)
        if len({amount.number for amount in stated}) == 1 and is_plausible:
            charges[role] = stated[0]
    signed = {role: -amount.number if role == "discount" else amount.number for role, amount in charges.items()}
    # Prices may already include the tax and the discount.
    gaps = (
        abs(sum(number for role, number in signed.items() if role not in included) - total.number)
        for included in ((), ("tax",), ("discount",), ("tax", "discount"))
    )
    if "subtotal" in charges and min(gaps) >= COIN:
        return []
    return [amount.observed(role) for role, amount in charges.items()]


def _other_fields(lines: list[Line], width: int, known: list[Observation]) -> Iterator[Observation | None]:
    starts = [observation.span[0] for observation in known if observation.span]
    for label, value, pieces in find_fields(lines, width):
        is_known = any(piece.start <= start < piece.end for piece in pieces for start in starts)
        is_priced = value.value.type == "money" or re.search(r"\d[.,]\d\d\b", value.plain) or _COUNT.match(value.plain)
        if not is_known and not is_priced and role_of(label) not in SUMS:
            yield observe(label, value)


def _items(lines: list[Line], amounts: list[Amount], total: Amount) -> Iterator[Record]:
    """The lines of the bill, where each is named and together they come to one of its sums."""
    sums = [amount for amount in amounts if amount.role in SUMS] or [total]
    last_in_line = {amount.line: amount for amount in amounts if amount.line < sums[0].line and not amount.role}
    items = [
        (lines[index][0], amount)
        for index, amount in last_in_line.items()
        if len(lines[index]) > 1 and 2 * sum(map(str.isalpha, lines[index][0].text)) > len(lines[index][0].text)
    ]
    if not items or sum(amount.number for _, amount in items) not in {amount.number for amount in sums}:
        return
    for (name, amount), following in zip(items, [*(amount for _, amount in items[1:]), sums[0]], strict=True):
        nearby = (piece for line in lines[amount.line : following.line] for piece in line if piece is not name)
        counts = (piece.part(*m.span(m.lastindex or 0)) for piece in nearby if (m := _COUNT.match(piece.plain)))
        quantity = [observe("quantity", count) for count in counts]
        yield Record(distinct([name.observed("item"), *quantity, amount.observed("line price")]), ITEM)
