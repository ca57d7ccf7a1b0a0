"""Amounts that are told in a sentence. A payment is a record, and any other is left out with its reason."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

from memory_core.tables.observe.payments.amounts import may_have_money
from memory_core.tables.observe.payments.judging import Kind, kind_of
from memory_core.tables.observe.payments.mentions import VERBS, Mention, find_mentions
from memory_core.tables.observe.payments.roles import Roles, details
from memory_core.tables.records import AMOUNT, TOLD, Observation, Record
from memory_core.tables.values import conventions_of

REASONS: dict[Kind, str] = {
    "received": "It reads as a refund, or as money that came in.",
    "price": "It reads as a price or a quote.",
    "plan": "It reads as a plan, a request or a wish.",
    "question": "It is asked about, and not stated.",
    "debt": "It reads as money that is owed.",
    "unpaid": "It reads as a payment that was not made, or was undone.",
    "other": "Nothing says clearly that it was paid.",
}
UNKNOWN_PAYER = "It is not known who paid it, or whether it was money that came in."
IN_A_TOTAL = "It is part of a total in the same message."
A_RANGE = "It is a range, and no one amount."
MOST_AMOUNTS = 20
"""A message with more is a listing, and tells of no payment."""
LINES_OF_A_LISTING = 5
_NOTHING = Decimal(0)
_GOES_ON = re.compile(r" ?[-–~〜] ?[^\w\s]?[\d¤]")
_ENDS_A_RANGE = re.compile(r"[\d¤][-–~〜]\Z")


def told_amounts(text: str, plain: str, said: date | None, taken: list[tuple[int, int]]) -> Iterator[Record]:
    """`plain` is the text narrowed, and `taken` holds the spans that other records have."""
    if not may_have_money(plain):
        return
    mentions = find_mentions(plain, conventions_of(plain, said))
    mentions = [one for one in mentions if not any(a < one.amount.end and one.amount.start < b for a, b in taken)]
    reasons = [_why_not(mention) if len(mentions) <= MOST_AMOUNTS else REASONS["other"] for mention in mentions]
    reasons = _with_listed(plain, mentions, reasons)
    paid = [one.amount.reading.value for one, reason in zip(mentions, reasons, strict=True) if not reason]
    sizes = sorted(abs(value.number or _NOTHING) for value in paid)
    total = sizes[-1] if len(sizes) > 2 and sum(sizes[:-1]) == sizes[-1] else _NOTHING
    for mention, reason in zip(mentions, reasons, strict=True):
        start, end, (value, doubt) = mention.amount
        size = abs(value.number or _NOTHING)
        amount = Observation(AMOUNT, replace(value, written=text[start:end], number=size), (start, end), doubt=doubt)
        if reason := reason or (IN_A_TOTAL if size < total else None):
            yield Record((amount, details(text, *mention.sentence)), TOLD, reason)
        else:
            roles = Roles(mention, text, said)
            amount = replace(amount, doubt=doubt or _doubt(mention, roles))
            yield Record((amount, *roles.observations()), TOLD, UNKNOWN_PAYER if roles.has_unknown_payer else None)


def _why_not(mention: Mention) -> str | None:
    start, end, _ = mention.amount
    reason = REASONS.get(kind_of(mention))
    is_a_range = _GOES_ON.match(mention.text, end) or _ENDS_A_RANGE.search(mention.text, max(0, start - 2), start)
    return reason or (A_RANGE if is_a_range else None)


def _with_listed(text: str, mentions: list[Mention], reasons: list[str | None]) -> list[str | None]:
    """In a pasted booking or statement, "Breakfast $9" is no more a payment than the lines around it."""
    lines = {text.count("\n", 0, one.amount.start) for one in mentions}
    if text.count("\n") + 1 < LINES_OF_A_LISTING or len(lines) < 2 or 2 * reasons.count(None) > len(reasons):
        return reasons
    return [
        reason or (None if one.governing.names & {*VERBS} else REASONS["other"])
        for one, reason in zip(mentions, reasons, strict=True)
    ]


def _doubt(mention: Mention, roles: Roles) -> str | None:
    if "rate" in mention.clause.names:
        return "It may be for each of several, and not the whole amount."
    if roles.says("running_total"):
        return "It may add up payments that are also told one by one."
    return "It is approximate." if roles.says("approximate") else None
