"""Receipts, invoices and orders: one record for each, with the attributes that all of them share."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import pairwise

from memory_core.tables.observe.bill_lines import SUMS, Amount, amounts_of, role_of
from memory_core.tables.observe.fields import find_fields
from memory_core.tables.observe.labels import length_in_words
from memory_core.tables.observe.page import Line, Piece, distinct, observe
from memory_core.tables.observe.totals import COIN, choose_total
from memory_core.tables.records import Observation, Record, Value
from memory_core.tables.values import Reading
from memory_core.tables.values.days import find_dates

_TILL = re.compile(r"receipt|cashier|レシート|領収|收据|小票|收银", re.IGNORECASE)
_ORDER = re.compile(r"\border|注文|订单|訂單", re.IGNORECASE)
_INVOICE = re.compile(r"invoice|\bbill\b|請求書|发票|账单", re.IGNORECASE)
_NUMBERED = re.compile(
    r"(?:(?P<order>order|注文|订单)|invoice|inv|receipt|bill|伝票|請求書|发票|单据?) ?(?:number|no|id|#|番号|编?号码?)?"
    r"[ .:#]*(?P<id>(?=[A-Z/-]*\d)[A-Z\d][A-Z\d/-]{3,})(?![.,:]\d)",
    re.IGNORECASE,
)
_COMPANY = re.compile(
    r"(?:sdn\W*[bd]hd|\b(?:bhd|s/b|ltd|limited|inc|llc|plc|gmbh|pty|pte|co|company|enterprises?|trading))\b\.?(?= *(?:\(|$))"
    r"|株式会社|有限[会公][社司]",
    re.IGNORECASE,
)
_GREETING = re.compile(
    r"welcome|thank|copy|summary|details|checkout|欢迎|ようこそ|いらっしゃ|ありがとう", re.IGNORECASE
)
_DATED = re.compile(r"date|placed|ordered|issued|tarikh|日付|日時|日期|时间|注文日", re.IGNORECASE)
_ANOTHER_DAY = re.compile(
    r"due|valid|exp|until|till\b|before|deliver|arriv|ship|since|期限|有效|届|送达", re.IGNORECASE
)
_CLOCK = re.compile(r"\d:[0-5]\d")
_COUNT = re.compile(r"(\d{1,3}) ?[x×*@] ?\D{0,3}\d|[x×] ?(\d{1,3})\Z", re.IGNORECASE)
_CHARGES = ("subtotal", "discount", "delivery", "service", "tax")
_HEAD = 6


def read_bills(lines: list[Line], width: int) -> list[Record]:
    """Nothing unless the image has a total, or is plainly a till's receipt whose total cannot be read."""
    sections = _sections(lines)
    return [record for section in sections for record in _bill(section, width, has_head=len(sections) == 1)]


def _sections(lines: list[Line]) -> list[list[Line]]:
    """A history of orders has several totals, each under a date or a number of its own."""
    ends = sorted({a.line + 1 for a in amounts_of(lines) if a.role in ("final", "total") and not a.in_tax_summary})
    sections: list[list[Line]] = []
    seen: set[str] = set()
    for start, end in pairwise([0, *ends]):
        part = lines[start:end]
        mark = _number(part) or _date(part)
        name = str(mark.value.day or mark.value.written) if mark else ""
        if not sections or (name and seen and name not in seen):
            sections.append([])
        sections[-1] += part
        seen |= {name} - {""}
    return sections if len(sections) > 1 else [lines]


def _bill(lines: list[Line], width: int, *, has_head: bool) -> Iterator[Record]:
    amounts = amounts_of(lines)
    total, kind = choose_total(amounts), _kind(lines, amounts)
    items, day = list(_items(lines, amounts, total[0])) if total else [], _date(lines)
    # With nothing else to show for it, a total is a bill's if priced items add up to it on one day.
    if not kind and total and items and day and not total[0].piece.text.isdigit():
        kind = "receipt"
    if not kind or not (total or (kind == "receipt" and day and {"cash", "change"} & {a.role for a in amounts})):
        return
    found = [_merchant(lines) if has_head else None, day, _number(lines)]
    found += _charges(amounts, total[0]) if total else []
    found.append(total[0].observed("total", total[1]) if total else None)
    if kind == "order":
        found += _other_fields(lines, width, [*filter(None, found)])
    yield Record(distinct(found), kind)
    yield from items


def _kind(lines: list[Line], amounts: list[Amount]) -> str | None:
    text = "\n".join(map(_text, lines))
    roles = {amount.role for amount in amounts}
    if _TILL.search(text) or roles & {"change", "rounding"} or ("cash" in roles and "tax" in roles):
        return "receipt"
    if _ORDER.search(text) and not _INVOICE.search(text):
        return "order"
    # Shops print "invoice" on their receipts, and what is paid for either belongs in one table.
    return "receipt" if _INVOICE.search(text) or roles & {"subtotal", "tax", "cash"} else None


def _text(line: Line) -> str:
    return " ".join(piece.plain for piece in line)


def _joined(line: Line) -> Piece:
    """As far as its pieces follow each other in the image's text, which an icon between them breaks."""
    whole = line[0]
    for piece in line[1:]:
        if piece.start == whole.end + 1 and piece.left - whole.right < 2 * whole.height:
            whole = replace(whole, text=f"{whole.text} {piece.text}", right=piece.right)
    return whole


def _as_text(attribute: str, piece: Piece) -> Observation:
    return piece.observed(attribute, Reading(Value("text", piece.text)))


def _merchant(lines: list[Line]) -> Observation | None:
    head = [_joined(line) for line in lines[:_HEAD]]
    for piece in head:
        if (company := _COMPANY.search(piece.plain)) and length_in_words(piece.text[: company.start()]) >= 1:
            return _as_text("merchant", piece.part(0, company.end()))
    for line in head[:3]:
        piece = line.part(0, len(line.plain.partition("(")[0].rstrip()))
        is_name = sum(map(str.isalpha, piece.text)) >= max(2, 0.65 * len(piece.text)) and not piece.is_figure
        is_heading = any(words.search(piece.text) for words in (_TILL, _ORDER, _INVOICE, _GREETING))
        if is_name and not is_heading and ":" not in piece.plain:
            return _as_text("merchant", piece)
    return None


def _number(lines: list[Line]) -> Observation | None:
    for line in lines:
        if match := _NUMBERED.search(_text(line)):
            attribute = "order number" if match["order"] else "receipt number"
            for piece in line:
                if (start := piece.plain.find(match["id"])) >= 0 and not piece.value.day:
                    return _as_text(attribute, piece.part(start, start + len(match["id"])))
    return None


def _date(lines: list[Line]) -> Observation | None:
    """The day of the sale: labelled, printed with a time or printed twice, and not a deadline."""
    scores: dict[date | None, float] = {}
    first: dict[date | None, Observation] = {}
    for line in lines:
        text = _text(line)
        for piece, reading in (found for piece in line for found in _dates_in(piece)):
            day, said = reading.value.day, piece.conventions.said
            before = text[: text.find(piece.plain)][-20:]
            score = 1 + 2 * bool(_DATED.search(before)) + 2 * bool(_CLOCK.search(text))
            score += bool(re.search(r"(?:19|20)\d\d", piece.text)) - 6 * bool(_ANOTHER_DAY.search(before))
            score -= 2 * bool(said and day and day > said)
            scores[day] = max(scores[day], score) + 1 if day in scores else score
            first.setdefault(day, piece.observed("date", reading))
    best = max(scores, key=lambda day: scores[day], default=None)
    if best is None or scores[best] < 0:
        return None
    if list(scores.values()).count(scores[best]) > 1:
        return replace(first[best], doubt="The document has other dates that could be its own.")
    return first[best]


def _dates_in(piece: Piece) -> list[tuple[Piece, Reading]]:
    if piece.value.day and (whole := observe("date", piece)):
        return [(piece, Reading(whole.value, whole.doubt))]
    return [(piece.part(start, end), found) for start, end, found in find_dates(piece.plain, piece.conventions)]


def _charges(amounts: list[Amount], total: Amount) -> list[Observation | None]:
    """Only those that the bill states one way, and none if they do not lead from its subtotal to its total."""
    charges: dict[str, Amount] = {}
    for role in _CHARGES:
        stated = [amount for amount in amounts if amount.role == role and not amount.in_tax_summary]
        if len({amount.number for amount in stated}) == 1 and (role != "tax" or stated[0].number < total.number / 3):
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
        if not is_known and value.value.type != "money" and not role_of(label) and not _COUNT.search(value.plain):
            yield observe(label, value)


def _items(lines: list[Line], amounts: list[Amount], total: Amount) -> Iterator[Record]:
    """The lines of the bill, where each is named and together they come to one of its sums."""
    sums = [amount for amount in amounts if amount.role in SUMS] or [total]
    last_in_line = {amount.line: amount for amount in amounts if amount.line < sums[0].line}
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
        yield Record(distinct([_as_text("item", name), *quantity, amount.observed("line price")]), "item")
