"""Decides whether a page is a bill, and makes its record, with the attributes that all bills share."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import pairwise

from memory_core.tables.observe.bills.amounts import Amount, amounts_of
from memory_core.tables.observe.bills.dates import any_date, find_date, find_number
from memory_core.tables.observe.bills.lexicon import Lexicon, letters
from memory_core.tables.observe.bills.merchant import find_merchant
from memory_core.tables.observe.bills.origin import Origin, is_stay, origin_of
from memory_core.tables.observe.bills.roles import SUMS, bare, role_of
from memory_core.tables.observe.bills.totals import COIN, choose_total, guess_total
from memory_core.tables.observe.fields import find_fields
from memory_core.tables.observe.labels import length_in_words
from memory_core.tables.observe.page import Line, distinct, observe, phrases_of, text_of
from memory_core.tables.records import ORDER, RECEIPT, Observation, Record

ITEM = "item"

_COUNT = re.compile(r"(\d{1,3}) ?[x×*@] ?\D{0,3}\d|[x×] ?(\d{1,3})\Z", re.IGNORECASE)
_CHARGES = ("subtotal", "discount", "delivery", "service", "tax", "tip")
_SIGNS_OF_A_BILL = ({"receipt", "invoice"}, {"ticket"}, {"till"}, {"cash", "card"}, {"tax"}, {"change"}, {"phone"})
_LONGEST_LABEL = 6
_UNPAID = "It is a quote or a basket, so it may never have been paid."


def read_bills(text: str, lines: list[Line], width: int, said: date | None) -> tuple[list[Record], bool]:
    """Each bill's record, followed by those of its items, and whether the page is certainly no list of payments."""
    if not any(map(str.isdigit, text)):
        return [], False
    origin = origin_of(text, said)
    lines = [[replace(piece, conventions=origin.conventions) for piece in line] for line in lines]
    words, amounts = _words_in_labels(lines, origin.lexicon), amounts_of(lines, origin)
    if "statement" in words and not words & {"receipt", "invoice", "till"} and not is_stay(words):
        return [], False
    if len(sections := _sections(lines, amounts, origin.lexicon, words)) > 1:
        kind = _kind(words, [])
        return [r for part in sections for r in _bill(part, amounts_of(part, origin), width, origin, kind)], False
    records = list(_bill(lines, amounts, width, origin, None))
    is_taxed = "tax" in words and words & {"invoice", "receipt", "stay"} and "statement" not in words
    is_bill = is_taxed or {"receipt", "ticket", "departure"} <= words or _lists_nights(lines, amounts, origin.lexicon)
    return records, is_stay(words) or bool(is_bill and choose_total(amounts))


def _lists_nights(lines: list[Line], amounts: list[Amount], lexicon: Lexicon) -> bool:
    """A hotel's bill that does not say when its guest came or left still has a title, and charges for a room."""
    priced = {amount.line for amount in amounts}
    meanings = [set(lexicon.meanings(text_of(line))) for line in lines]
    is_titled = any(own & {"receipt", "invoice", "stay"} for at, own in enumerate(meanings) if at not in priced)
    return is_titled and sum("stay" in meanings[at] for at in priced) > 1


def _words_in_labels(lines: list[Line], lexicon: Lexicon) -> set[str]:
    """The meanings of the words outside sentences, since a letter or a chat may speak of a receipt too."""
    phrases = (phrase.plain for line in lines for phrase in phrases_of(line))
    labels = (text for text in phrases if length_in_words(re.sub(r"\S*\d\S*", "", text)) <= _LONGEST_LABEL)
    labels = (text for text in labels if not text.endswith("?"))
    return {meaning for label in labels for meaning in lexicon.meanings(label)}


def _sections(lines: list[Line], amounts: list[Amount], lexicon: Lexicon, words: set[str]) -> list[list[Line]]:
    """A history of orders repeats the same total line, each time under another number or date."""
    totals = {a.line: a.number for a in amounts if a.role in ("final", "due", "total") and not a.in_tax_summary}
    wordings = {index: letters(text_of(lines[index])) for index in totals}
    ends = [index + 1 for index in totals if wordings[index] == wordings[max(totals)]]
    if len(ends) < 2 or is_stay(words):
        return [lines]
    sections = [lines[start:end] for start, end in pairwise([0, *ends])]
    marks = [find_number(section, lexicon) or find_date(section, lexicon) or any_date(section) for section in sections]
    names = {(mark.attribute, mark.value.day or mark.value.written) for mark in marks if mark}
    is_history = all(marks) and len(names) > 1 and len({attribute for attribute, _ in names}) == 1
    # A till's receipt and its card slip have a number each, but are one purchase.
    is_one_sale = "till" in words and ("tip" in words or len({totals[end - 1] for end in ends}) == 1)
    return sections if is_history and not is_one_sale else [lines]


def _bill(lines: list[Line], amounts: list[Amount], width: int, origin: Origin, kind: str | None) -> Iterator[Record]:
    """A `kind` is given for one of several on a page, whose heading is not its merchant."""
    lexicon, is_listed = origin.lexicon, kind is not None
    words = _words_in_labels(lines, lexicon)
    day, total = find_date(lines, lexicon, is_stay=is_stay(words)), choose_total(amounts, is_stay=is_stay(words))
    is_ticket = "ticket" in words and sum(lexicon.meanings(text_of(line)).count("ticket") for line in lines) > 1
    signs = sum(bool(words & group) for group in _SIGNS_OF_A_BILL) + is_ticket
    is_priced = any(amount.role or amount.is_signed or amount.number % 1 for amount in amounts)
    is_slip = is_priced and signs >= (2 if day else 3) and bool(day or words & {"receipt", "till", "change"})
    # The first page of a hotel's bill has prices that recur, and no total.
    total = total or (guess_total(amounts) if is_slip and not is_stay(words) else None)
    items = list(_items(lines, amounts, total[0])) if total else []
    kind = kind or _kind(words, amounts)
    is_summed = any(amount.role in SUMS for amount in amounts)
    unpriced = (text for text in map(text_of, lines) if not any(map(str.isdigit, text)))
    is_paid = is_summed and any(lexicon.meanings(text)[:1] == ["paid"] for text in unpriced)
    # With no title to show for it, a total is a bill's if it has a day, and items that add up or any word of bills.
    is_shown = total and (items or signs or is_paid or _is_bare_slip(lines, amounts, lexicon))
    if not kind and (is_slip or (total and day and is_shown and not total[0].piece.text.isdigit())):
        kind = RECEIPT
    if not kind or not (total or is_slip or (day and is_summed)):
        return
    found = [
        None if is_listed else find_merchant(lines, lexicon, is_stay=is_stay(words)),
        day,
        find_number(lines, lexicon),
    ]
    if total:
        amount, doubt = total
        observed = amount.observed("total", doubt)
        # Both are kept, since other bills may settle the currency alone.
        doubt = " ".join(filter(None, (observed.doubt, origin.doubt))) or None
        found += [*_charges(amounts, amount), replace(observed, doubt=doubt)]
    if kind == ORDER:
        found += _other_fields(lines, width, [*filter(None, found)], lexicon)
    left_out = _UNPAID if _is_quote(lines, lexicon, words) else None
    yield from [Record(distinct(found), kind, left_out)] if any(found) else ()
    yield from () if left_out else items


def _kind(words: set[str], amounts: list[Amount]) -> str | None:
    roles = {amount.role for amount in amounts}
    if "receipt" in words or ("change" in roles and roles & {"cash", "card", "paid", "rounding"}):
        return RECEIPT
    # A restaurant numbers its orders too.
    if "order" in words and not words & {"invoice", "till"} and "cash" not in roles:
        return ORDER
    has_bill_lines = roles.intersection(SUMS) and roles & {"subtotal", "tax", "cash", "card", "paid", "rounding"}
    return RECEIPT if has_bill_lines or words & {"invoice", "order"} or is_stay(words) else None


def _is_bare_slip(lines: list[Line], amounts: list[Amount], lexicon: Lexicon) -> bool:
    """Its one price is labelled "total" and no more, unlike a dashboard's "total revenue" or "total balance"."""
    priced = [amount for amount in amounts if amount.is_signed]
    label = bare(text_of(lines[priced[0].line])) if len(priced) == 1 else ""
    return lexicon.meanings(label) in (["total"], ["final"]) and lexicon.share_known(label) == 1


def _is_quote(lines: list[Line], lexicon: Lexicon, words: set[str]) -> bool:
    titles = (phrase.plain for line in lines[:12] for phrase in phrases_of(line))
    is_titled = any(set(lexicon.meanings(t)) - {"number"} == {"quote"} and lexicon.share_known(t) > 0.8 for t in titles)
    return is_titled and not words & {"receipt", "invoice", "till", "change"}


def _charges(amounts: list[Amount], total: Amount) -> list[Observation]:
    """Only those that the bill states one way, and none if they do not lead from its subtotal to its total."""
    charges: dict[str, Amount] = {}
    for role in _CHARGES:
        stated = [amount for amount in amounts if amount.role == role and not amount.in_tax_summary]
        is_plausible = role != "tax" or all(a.number < total.number / 3 and not a.has_minus for a in stated)
        if len({amount.number for amount in stated}) == 1 and is_plausible:
            charges[role] = stated[0]
    signed = {role: -amount.number if role == "discount" else amount.number for role, amount in charges.items()}
    # Prices may already include the tax and the discount, and a tip may be paid on top of the total.
    gaps = (
        abs(sum(number for role, number in signed.items() if role not in included) - total.number)
        for included in ((), ("tax",), ("discount",), ("tax", "discount"), ("tip",))
    )
    if "subtotal" in charges and min(gaps) >= COIN:
        return []
    return [amount.observed(role) for role, amount in charges.items()]


def _other_fields(
    lines: list[Line], width: int, known: list[Observation], lexicon: Lexicon
) -> Iterator[Observation | None]:
    starts = [observation.span[0] for observation in known if observation.span]
    for label, value, pieces in find_fields(lines, width):
        is_known = any(piece.start <= start < piece.end for piece in pieces for start in starts)
        is_priced = value.value.type == "money" or re.search(r"\d[.,]\d\d\b", value.plain) or _COUNT.match(value.plain)
        if not is_known and not is_priced and role_of(label, lexicon) not in SUMS:
            yield observe(label, value)


def _items(lines: list[Line], amounts: list[Amount], total: Amount) -> Iterator[Record]:
    """The lines of the bill, where each is named and together they come to one of its sums."""
    sums = [amount for amount in amounts if amount.role in SUMS] or [total]
    last_in_line = {
        amount.line: amount for amount in amounts if amount.line < sums[0].line and amount.role in (None, "price")
    }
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
        many = next((one.value.number for one in quantity if one and one.value.number), 0)
        own = (one for one in amounts if amount.line <= one.line < following.line and one is not amount)
        each = [one.observed("unit price") for one in own if one.number * many == amount.number][:1]
        yield Record(distinct([name.observed("item"), *quantity, *each, amount.observed("line price")]), ITEM)
