"""Who owes whom, when some rows' cost is shared evenly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from babel.numbers import get_currency_precision

from memory_core.tables.operations.compute import compute
from memory_core.tables.operations.result import Figure, QueryError, Result, column_with_values, shown
from memory_core.tables.operations.units import by_unit, noted
from memory_core.tables.people import main_name
from memory_core.tables.table import SENDER


def split(source: Result, column: str | None, payer: str | None = None, others: Sequence[str] = ()) -> Result:
    """Among all who paid for any row, and `others`. Each currency is settled by itself."""
    if column is None or column_with_values(source.table, column).type != "money":
        raise QueryError("A split needs a column of money. Choose the one that says what each row cost.")
    paid = compute(source, "sum", column, column_with_values(source.table, payer or SENDER.name).name)
    people = list(dict.fromkeys(figure.group or "" for figure in paid.figures))
    names = source.table.main_names
    for name in filter(None, map(str.strip, others)):
        if not any(_is_called(main_name(person, names), main_name(name, names)) for person in people):
            people.append(name)
    if len(people) == 1:
        raise QueryError(f"Only {people[0]} paid for these. Name those who share the cost, or take in more rows.")
    figures: list[Figure] = []
    notes = [f"Split evenly among {', '.join(people)}. Repayments are not subtracted."] if people else []
    for sums in by_unit(paid.figures):
        total = Decimal(sum(figure.value.number or 0 for figure in sums))
        shares = _shares(total, sums[0].value.unit, len(people))
        whole, each = (shown(replace(sums[0].value, number=number)) for number in (total, shares[-1]))
        notes.append(f"{whole} in all is {'about ' * (shares[0] != shares[-1])}{each} each.")
        figures += _payments(paid, sums, dict(zip(people, shares, strict=True)))
    title = f"even split of {paid.column}"
    return replace(paid, title=title, figures=tuple(figures), notes=noted(notes, paid.notes))


def _is_called(person: str, name: str) -> bool:
    """ "Ana" is no further person beside "Ana Reis"."""
    return set(name.casefold().split()) <= set(person.casefold().split())


def _shares(total: Decimal, currency: str | None, count: int) -> list[Decimal]:
    """In the currency's smallest coin. They add up exactly, so some may be one coin larger."""
    coin = Decimal(1).scaleb(min(int(total.as_tuple().exponent), -get_currency_precision(currency or "")))
    each, odd = divmod(int(total / coin), count)
    return [(each + (place < odd)) * coin for place in range(count)]


def _payments(paid: Result, sums: list[Figure], shares: dict[str, Decimal]) -> Iterator[Figure]:
    """The largest debt goes to the largest credit, which takes fewer payments than there are people."""
    own = {figure.group: figure for figure in sums}
    credit = {name: ((own[name].value.number or 0) if name in own else 0) - due for name, due in shares.items()}
    if not any(credit.values()):
        zero = replace(sums[0].value, written="0", number=Decimal(0))
        yield Figure(zero, paid.behind(sums), "No one owes anything")
    while any(credit.values()):
        debtor, creditor = min(credit, key=credit.__getitem__), max(credit, key=credit.__getitem__)
        amount = min(-credit[debtor], credit[creditor])
        credit[debtor] += amount
        credit[creditor] -= amount
        rows = paid.behind([own[name] for name in (creditor, debtor) if name in own])
        yield Figure(replace(sums[0].value, written=str(amount), number=amount), rows, f"{debtor} owes {creditor}")
