"""Chooses a bill's total by weighing its labels against its own arithmetic."""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, pairwise, product

from memory_core.tables.observe.bill_lines import SUMS, Amount, Role

_LABEL_WEIGHTS: dict[Role | None, float] = {"final": 4.5, "total": 3, "paid": 1, "subtotal": 1}
_ENOUGH = 3
_CLEAR_LEAD = 1
COIN = Decimal("0.05")


def choose_total(amounts: list[Amount]) -> tuple[Amount, str | None] | None:
    """The total and any doubt about it, or None where no amount stands out."""
    body = [amount for amount in amounts if not amount.in_tax_summary or amount.role == "final"]
    proof = _arithmetic(amounts, body)
    scores = {
        amount.number: _label_score(amount.number, body) + proof[amount.number] for amount in body if amount.number
    }
    ranked = sorted(scores, key=lambda number: -scores[number])
    if not ranked or scores[ranked[0]] < _ENOUGH:
        return None
    best, doubt = ranked[0], None
    if len(ranked) > 1 and scores[best] - scores[ranked[1]] < _CLEAR_LEAD:
        if scores[best] == scores[ranked[1]]:
            return None
        doubt = f"The total could also be {ranked[1]}."
    elif not proof[best] and (others := _settled(body) or _built_up(body)):
        nearest = min(others, key=lambda other: abs(other - best))
        doubt = f"The other amounts come to {nearest}." if abs(nearest - best) >= COIN else None
    same = [amount for amount in body if amount.number == best]
    total = max(same, key=lambda amount: _LABEL_WEIGHTS.get(amount.role, 0))
    if total.role in SUMS and all(amount.has_minus for amount in same if amount.role in SUMS):
        return replace(total, number=-best), doubt or "The minus sign was read as a refund."
    return total, doubt


def guess_total(amounts: list[Amount]) -> tuple[Amount, str] | None:
    """For a slip whose total has no legible label: the largest amount, if it is printed more than once."""
    body = [amount for amount in amounts if amount.role not in ("cash", "change") and not amount.in_tax_summary]
    largest = max(body, key=lambda amount: (amount.number, amount.line), default=None)
    if largest and largest.number and sum(amount.number == largest.number for amount in amounts) > 1:
        return largest, "No line is labelled as the total. This is the largest amount that the bill repeats."
    return None


def _numbers(amounts: list[Amount], *roles: Role) -> list[Decimal]:
    return [amount.number for amount in amounts if amount.role in roles]


def _label_score(number: Decimal, body: list[Amount]) -> float:
    weights = sorted((_LABEL_WEIGHTS.get(amount.role, 0) for amount in body if amount.number == number), reverse=True)
    totals = [total for total in _numbers(body, "final", "total") if total]
    # Totals build on each other, so the last is likeliest, and seldom is it the smallest.
    return (
        weights[0]
        + 0.25 * sum(map(bool, weights[1:3]))
        + (totals[-1:] == [number]) * 0.5
        + (number == max(totals, default=0)) * 0.75
    )


def _arithmetic(amounts: list[Amount], body: list[Amount]) -> defaultdict[Decimal, float]:
    proof: defaultdict[Decimal, float] = defaultdict(float)
    tendered, change = _numbers(body, "cash", "paid"), _numbers(body, "change")
    checks = [
        (4, _settled(body)),
        (2, [] if any(change) else tendered),
        (2, _built_up(body)),
        (1, [one.number + two.number for one, two in pairwise(amounts) if two.in_tax_summary and one.line == two.line]),
    ]
    for weight, numbers in checks:
        for number in set(numbers):
            proof[number] += weight
    for before, after in _roundings(body):
        proof[after] = max(proof[after], proof[before]) + 3
    return proof


def _is_outgrown(number: Decimal, body: list[Amount]) -> bool:
    """A total of one tax rate adds up too, but a larger one follows it."""
    totals = _numbers(body, "final", "total")
    return number in totals[:-1] and totals[-1] > number + COIN


def _settled(body: list[Amount]) -> list[Decimal]:
    """What was handed over, less the change. However it is labelled, that is the amount before the change."""
    handed = _numbers(body, "cash", "paid")
    handed += [one.number for one, two in pairwise(body) if two.role == "change" and one.role in (None, "total")]
    return [given - back for given, back in product(handed, _numbers(body, "change")) if 0 < back < given]


def _built_up(body: list[Amount]) -> list[Decimal]:
    """An earlier sum with its charges and discounts: first all of them, then fewer, as some may be included."""
    changes = {(a.role, a.number) for a in body if a.role in ("tax", "service", "delivery", "discount") and a.number}
    signed = [-number if role == "discount" else number for role, number in sorted(changes)][:6]
    bases = _numbers(body, "subtotal") + _numbers(body, "total")[:-1]
    bases += _numbers(body, "total")[-1:] if _numbers(body, "final") else []
    sizes = range(len(signed), 0, -1)
    sums = [base + sum(some) for size in sizes for base in bases for some in combinations(signed, size)]
    # Each tax rate may have a sum of its own.
    sums += [one + other for one, other in combinations(sorted(set(bases)), 2) if one]
    return [number for number in sums if not _is_outgrown(number, body)]


def _roundings(body: list[Amount]) -> set[tuple[Decimal, Decimal]]:
    """A sum and the later one that it was rounded to: by the printed adjustment, or to the nearest coin."""
    steps = {step for step in _numbers(body, "rounding") if step}
    sums = [amount for amount in body if amount.role in SUMS]
    return {
        (before.number, after.number)
        for before, after in product(sums, body)
        if after.line > before.line and after.role in ("final", "total", None) and before.number % COIN
        if not after.number % COIN and ((gap := abs(after.number - before.number)) in steps or gap < COIN)
    }
