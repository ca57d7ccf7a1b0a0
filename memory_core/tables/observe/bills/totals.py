"""Chooses a bill's total by weighing its labels against its own arithmetic.

The total is what the purchase cost: with tax and any printed tip, and before a deposit or a payment is taken off.
"""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, pairwise, product

from memory_core.tables.observe.bills.amounts import HIGHEST_TAX, Amount, by_line, gross_in
from memory_core.tables.observe.bills.roles import CHARGES, PAYMENTS, SUMS, Role

_LABEL_WEIGHTS: dict[Role | None, float] = {
    "final": 4.5,
    "due": 4.5,
    "total": 3,
    "card": 1,
    "paid": 1,
    "price": 1,
    "subtotal": 1,
}
_TOTALS: tuple[Role, ...] = ("final", "due", "total")
_NEVER = ("count", "aside")
_ENOUGH = 3
_CLEAR_LEAD = 1
COIN = Decimal("0.05")

Total = tuple[Amount, str | None]
"""With any doubt about it."""


def choose_total(amounts: list[Amount], *, is_stay: bool = False) -> Total | None:
    """None where no amount stands out."""
    amounts = _in_own_currency(amounts)
    body = [a for a in amounts if (not a.in_tax_summary or a.role == "final") and a.role not in _NEVER]
    body, owed_at_first = _without_remainders(body)
    proof = _arithmetic(amounts, body, owed_at_first)
    scores = {number: _label_score(number, body) + proof[number] for number in _numbers(body) if number}
    ranked = sorted(scores, key=lambda number: -scores[number])
    if not ranked or scores[ranked[0]] < _ENOUGH:
        return None
    best, doubt = _with_later_charges(ranked[0], body), None
    rivals = [number for number in ranked if _with_later_charges(number, body) != best]
    if rivals and scores[ranked[0]] - scores[rivals[0]] < _CLEAR_LEAD:
        if scores[ranked[0]] - scores[rivals[0]] < _CLEAR_LEAD / 2:
            return None
        doubt = f"The total could also be {rivals[0]}."
    elif proof[best] < 2 and (others := _settled(body) or ([] if proof[best] else _built_up(body))):
        nearest = min(others, key=lambda other: abs(other - best))
        doubt = f"The other amounts come to {nearest}." if abs(nearest - best) >= COIN else None
    same = [amount for amount in body if amount.number == best]
    total = max(same, key=lambda amount: _LABEL_WEIGHTS.get(amount.role, 0))
    if total.role in PAYMENTS and sum(_numbers(body, "deposit")) > best / 20 and not _is_whole(best, body):
        return None
    # A hotel may print its total as the credit that settles the charges.
    is_credit = is_stay and 2 * sum(amount.has_minus for amount in body) <= len(body)
    if total.role in SUMS and not is_credit and all(amount.has_minus for amount in same if amount.role in SUMS):
        return replace(total, number=-best), doubt or "The minus sign was read as a refund."
    if (
        total.role == "due"
        and (deposits := _numbers(body, "deposit"))
        and sum(deposits) > best / 20
        and not proof[best]
    ):
        doubt = doubt or f"This may be only what was left to pay after a deposit of {sum(deposits)}."
    return total, doubt


def guess_total(amounts: list[Amount]) -> Total | None:
    """For a ticket, or a slip whose total has no legible label: its one price, or the largest if more points to it."""
    amounts = [amount for amount in _in_own_currency(amounts) if amount.number and amount.role not in _NEVER]
    if any(amount.is_signed for amount in amounts):  # Among whole numbers, only these are surely prices.
        amounts = [amount for amount in amounts if amount.is_signed or amount.number.as_tuple().exponent or amount.role]
    # With no label or currency, "52, 54" is more likely two seats.
    amounts = [amount for amount in amounts if amount.role or amount.is_signed or ", " not in amount.piece.plain]
    body = [a for a in amounts if a.role not in ("cash", "change", "tax", "balance") and not a.in_tax_summary]
    largest = max(body, key=lambda amount: (amount.number, amount.line), default=None)
    if not largest or largest.role in ("subtotal", "deposit", "discount", *CHARGES) or _settled(amounts):
        return None
    if _with_later_charges(largest.number, amounts, None, "cash") != largest.number:
        return None
    if len(set(_numbers(body))) == 1 and (largest.is_signed or largest.role or largest.number.as_tuple().exponent):
        return largest, None if largest.role else "No line is labelled as the total. This is the only price."
    if _numbers(body, "price") == [largest.number] and largest.is_signed:
        return largest, "No line is labelled as the total. This is the largest amount, and is labelled as the price."
    is_repeated = len({amount.line for amount in amounts if amount.number == largest.number}) > 1
    if is_repeated or largest.number in _added_up(body) | _grossed_up(amounts):
        return largest, "No line is labelled as the total. This is the largest amount, and others agree with it."
    return None


def _is_whole(payment: Decimal, body: list[Amount]) -> bool:
    """Whether it settles the whole bill, and not only what a deposit left."""
    return payment in {*_added_up(body), *_built_up(body), sum(_numbers(body, "deposit"))}


def _numbers(amounts: list[Amount], *roles: Role | None) -> list[Decimal]:
    return [amount.number for amount in amounts if not roles or amount.role in roles]


def _few(charges: list[Decimal]) -> list[Decimal]:
    """Few enough to try in every combination: the last ones, each at most twice, as two halves of a tax are."""
    return [number for at, number in enumerate(charges) if number and charges[at:].count(number) <= 2][-7:]


def _in_own_currency(amounts: list[Amount]) -> list[Amount]:
    """Without what the bill would come to in the customer's currency."""
    own = [amount for amount in amounts if amount.currency == amount.piece.conventions.currency]
    return own if _numbers(own, *_TOTALS, "card", "paid", "price") else amounts


def _without_remainders(body: list[Amount]) -> tuple[list[Amount], list[Decimal]]:
    """Drops what is still due after a deposit or a payment, and says what was due before."""
    kept, owed = [], []
    for amount in body:
        if amount.role not in (*_TOTALS, "balance"):
            kept.append(amount)
            continue
        earlier = [a for a in body if a.line < amount.line and a.number]
        paid = [
            a.number for a in earlier if a.role in (PAYMENTS if amount.role in ("due", "balance") else ("deposit",))
        ]
        options = {amount.number + part for part in (sum(paid), sum(set(paid)), *paid[-1:]) if part}
        if amount.number:
            options &= set(_numbers(earlier, *SUMS)) | _added_up(body)
        if options or not amount.number:
            printed = options.intersection(_numbers(body, *SUMS)) or options.intersection(_numbers(body))
            owed += sorted(printed)[-1:]
        elif amount.role != "balance":
            kept.append(amount)
    return kept, owed


def _label_score(number: Decimal, body: list[Amount]) -> float:
    weights = sorted((_LABEL_WEIGHTS.get(amount.role, 0) for amount in body if amount.number == number), reverse=True)
    totals = [total for total in _numbers(body, *_TOTALS) if total]
    # Totals build on each other, so the last is likeliest, and seldom is it the smallest.
    return (
        weights[0]
        + 0.25 * sum(map(bool, weights[1:3]))
        + (totals[-1:] == [number]) * 0.5
        + (number == max(totals, default=0)) * 0.75
    )


def _arithmetic(amounts: list[Amount], body: list[Amount], owed: list[Decimal]) -> defaultdict[Decimal, float]:
    proof: defaultdict[Decimal, float] = defaultdict(float)
    checks = [
        (4, _settled(body)),
        (2, _paid(body)),
        (2, owed),
        (2, _built_up(body)),
        (1, [number for number in _added_up(body) if not _is_outgrown(number, body, "subtotal")]),
        (1, _grossed_up(amounts)),
    ]
    for weight, numbers in checks:
        for number in set(numbers):
            proof[number] += weight
    for before, after in _roundings(body):
        proof[after] = max(proof[after], proof[before]) + 3
    return proof


def _is_outgrown(number: Decimal, body: list[Amount], *roles: Role) -> bool:
    """A total of one tax rate or one page adds up too, but a larger one follows it."""
    totals = _numbers(body, *_TOTALS, *roles)
    return number in totals[:-1] and totals[-1] > number + COIN


def _paid(body: list[Amount]) -> list[Decimal]:
    """What the payments come to, where no change was given. A card slip repeats its payment."""
    payments = [number for number in _numbers(body, *PAYMENTS) if number]
    if any(_numbers(body, "change")):
        return []
    if len(set(payments)) == 1 and not _numbers(body, "deposit"):
        return payments if len(payments) * payments[0] not in _numbers(body, *_TOTALS) else [sum(payments, Decimal())]
    together = {sum(payments, Decimal()), sum(set(payments), Decimal())}.intersection(_numbers(body))
    return [*(together or set(payments).intersection(_numbers(body, *SUMS, None)))]


def _settled(body: list[Amount]) -> list[Decimal]:
    """What was handed over, less the change. However it is labelled, that is the amount before the change."""
    handed = _numbers(body, "cash", "card", "paid")
    handed += [one.number for one, two in pairwise(body) if two.role == "change" and one.role in (None, "total")]
    return [given - back for given, back in product(handed, _numbers(body, "change")) if 0 < back < given]


def _built_up(body: list[Amount]) -> list[Decimal]:
    """An earlier sum with its charges and discounts: first all of them, then fewer, as some may be included."""
    signed = _few([-a.number if a.role == "discount" else a.number for a in body if a.role in (*CHARGES, "discount")])
    bases = _numbers(body, "subtotal", "price") + _numbers(body, "total")[:-1]
    bases += _numbers(body, "total")[-1:] if _numbers(body, "final", "due") else []
    sizes = range(len(signed), 0, -1)
    sums = [base + sum(some) for size in sizes for base in bases for some in combinations(signed, size)]
    # Each tax rate may have a sum of its own.
    sums += [one + other for one, other in combinations(sorted(set(bases)), 2) if one]
    return [number for number in sums if not _is_outgrown(number, body)]


def _added_up(body: list[Amount]) -> set[Decimal]:
    """What the charges come to, line by line from the top, wherever that is printed further down."""
    running, count, reached = Decimal(), 0, set()
    for amount in (row[-1] for row in by_line(body)):
        if count > 1 and amount.number == running:
            reached.add(running)
        if amount.role in (*SUMS, *PAYMENTS, "change", "rounding", "balance") or (
            count > 1 and amount.number == running
        ):
            continue
        running += -amount.number if amount.has_minus or amount.role == "discount" else amount.number
        count += 1
    return reached


def _grossed_up(amounts: list[Amount]) -> set[Decimal]:
    """The sums of net and tax: on each line that has both, and over all such lines."""
    found = []
    for row in by_line(amounts):
        tax, net = sorted([Decimal(), *_numbers(row)[-2:]])[-2:]
        if gross := gross_in(row):
            found.append(gross.number)
        elif row[0].in_tax_summary and 0 < tax <= HIGHEST_TAX * net:
            found.append(net + tax)
    return {*found[-1:], sum(found, Decimal())}


def _with_later_charges(number: Decimal, body: list[Amount], *also: Role | None) -> Decimal:
    """A sum is not the total if a tax or a tip follows it, and then a total or a payment that has those too."""
    first = min((a.line for a in body if a.number == number and a.role in (*SUMS, "card", "paid", *also)), default=None)
    later = [amount for amount in body if first is not None and amount.line > first and amount.number]
    charges = _few(_numbers(later, *CHARGES))
    grown = {number + sum(some) for size in range(len(charges)) for some in combinations(charges, size + 1)}
    return max(grown.intersection(_numbers(later, *_TOTALS, "card", "paid", *also)), default=number)


def _roundings(body: list[Amount]) -> set[tuple[Decimal, Decimal]]:
    """A sum and the later one that it was rounded to: by the printed adjustment, or to the nearest coin."""
    steps = {step for step in _numbers(body, "rounding") if step}
    sums = [amount for amount in body if amount.role in SUMS]
    return {
        (before.number, after.number)
        for before, after in product(sums, body)
        if after.line > before.line and after.role in (*_TOTALS, None) and not after.number % COIN
        if (gap := abs(after.number - before.number)) in steps or (before.number % COIN and gap < COIN)
    }
