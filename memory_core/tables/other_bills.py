"""What the archive's other bills show about one: its merchant's spelling, its currency and the order of its date."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

from memory_core.tables.drafts import DraftRow
from memory_core.tables.observe.bills.lexicon import fold, lexicon_of
from memory_core.tables.observe.bills.origin import DOUBT_OF_CURRENCY, GUESSED_CURRENCY, PLAIN_DOLLARS
from memory_core.tables.records import BILLS, Value
from memory_core.tables.synonyms import meaning, outline
from memory_core.tables.table import Cell
from memory_core.tables.values.currencies import rules_out, stands_for
from memory_core.tables.values.days import EITHER_ORDER

_SAME_TRIP = 3
"""Days. Bills this close together are likely to be from one country."""
_LONG_WORD = re.compile(r"[^\W\d]{7,}")
"""One letter in such a word is a slip of OCR, but Café Maria and Café Marta are two places."""
_WORD_WITH_ZEROS = re.compile(r"\b(?:[^\W\d]|0){4,}\b")
_BRANCH = re.compile(r" - .*| ?#.*|^the ")
_LEADING_FIGURES = re.compile(r"(\d\d?) ?[/-] ?(\d\d?) ?[/-]")


@dataclass(eq=False)
class _Bill:
    row: DraftRow
    cells: dict[str, Cell]

    def attribute(self, wanted: str) -> str:
        return next((name for name in self.cells if meaning(name) == wanted), wanted)

    def value(self, wanted: str) -> Value | None:
        cell = self.cells.get(self.attribute(wanted))
        return cell.value if cell else None

    def doubt(self, wanted: str) -> str:
        cell = self.cells.get(self.attribute(wanted))
        return (cell.doubt if cell else None) or ""

    def change(self, wanted: str, value: Value, doubt: str | None) -> None:
        name = self.attribute(wanted)
        self.cells[name] = replace(self.cells[name], value=value, doubt=doubt)

    @property
    def merchant(self) -> str | None:
        return value.written if (value := self.value("merchant")) else None

    @property
    def day(self) -> date | None:
        return value.day if (value := self.value("date")) else None

    @property
    def currency(self) -> str | None:
        return value.unit if (value := self.value("total")) else None


def is_bill(row: DraftRow) -> bool:
    return row.shape.kind in BILLS and row.sightings[0].image_hash is not None


def settled_by_others(rows: list[DraftRow]) -> list[DraftRow]:
    """The rows in their order. One that changes is a copy, since its evidence may be forgotten later."""
    bills = [_Bill(row, dict(row.cells)) for row in rows if is_bill(row)]
    _mend_zeros(bills)
    _join_spellings(bills)
    _settle_currencies(bills)
    _settle_dates(bills)
    changed = {bill.row: bill.cells for bill in bills if bill.cells != bill.row.cells}
    return [DraftRow(row.sightings, changed[row], row.shape) if row in changed else row for row in rows]


def _mend_zeros(bills: list[_Bill]) -> None:
    """Among letters a zero is an O, or the Ø that it looks more like where that is written."""
    for bill in bills:
        if (value := bill.value("merchant")) and "0" in (name := value.written):
            letter = "Ø" if bill.currency in ("DKK", "NOK") else "O"
            for word in _WORD_WITH_ZEROS.findall(name):
                if sum(map(str.isalpha, word)) > 2 * word.count("0") or re.search(r"\D00\D", word):
                    name = name.replace(word, word.replace("0", letter if word.isupper() else letter.lower()))
            doubt = "A zero was read as Ø, but could be O." if letter == "Ø" and name != value.written else None
            bill.change("merchant", replace(value, written=name), bill.doubt("merchant") or doubt)


def _join_spellings(bills: list[_Bill]) -> None:
    """Each merchant goes by its commonest spelling, or by the plainest of those."""
    counts = Counter(filter(None, (bill.merchant for bill in bills)))
    known: dict[str, str] = {}
    main = {}
    for name in sorted(
        counts, key=lambda name: (-counts[name], bool(re.search(r"\b\w \w \w\b", name)), len(name), name)
    ):
        own, sought = _forms(name)
        main[name] = next((known[form] for form in sought if form in known), name)
        for form in own:
            known.setdefault(form, main[name])
    for bill in bills:
        if (value := bill.value("merchant")) and main[value.written] != value.written:
            bill.change("merchant", replace(value, written=main[value.written]), bill.doubt("merchant") or None)


@lru_cache(maxsize=50_000)
def _forms(name: str) -> tuple[list[str], list[str]]:
    """The forms that a name answers to, and those that it looks for.

    "Fernhill" and "Fernhill Coffee Ltd #12" are one, but "Park Hotel" and "Park Cafe" meet only through "Park".
    """
    text = _BRANCH.sub("", fold(name))
    words = list(lexicon_of(()).words(text))
    texts = []
    for ending in ("legal", "trade"):
        while words and words[-1].meaning == ending and words[-1].start and not re.search(r"\w", text[words[-1].end :]):
            text = text[: words.pop().start]
        texts.append(text)
    full = texts[0]
    dropped = [full[:at] + full[at + 1 :] for word in _LONG_WORD.finditer(full) for at in range(*word.span())]
    whole, bare, *slips = (outline("".join(filter(str.isalnum, text)) or name) for text in (*texts, *dropped))
    return [whole, *slips, f"bare {bare}"], [whole, *slips, bare, f"bare {whole}"]


def _around(day: date | None) -> Iterator[date]:
    return (day + timedelta(days) for days in range(-_SAME_TRIP, _SAME_TRIP + 1) if day)


def _settle_currencies(bills: list[_Bill]) -> None:
    """By the bills of the same days, or else by those of the same merchant."""
    open_, seen = [], defaultdict[date | str | None, set[str]](set)
    for bill in bills:
        if not bill.currency or DOUBT_OF_CURRENCY.search(bill.doubt("total")):
            open_.append(bill)
        else:
            for key in (bill.day, bill.merchant):
                seen[key].add(bill.currency)
    other_dollars = {code for codes in seen.values() for code in codes if stands_for("$", code)} - {"USD"}
    for bill in open_:
        if not (total := bill.value("total")) or total.type != "money":
            continue
        near = set().union(*(seen[day] for day in _around(bill.day))) or (seen[bill.merchant] if bill.merchant else ())
        fitting = {code for code in near if not rules_out(total.written, code)}
        is_plain, rest = PLAIN_DOLLARS in bill.doubt("total"), DOUBT_OF_CURRENCY.sub("", bill.doubt("total")).strip()
        if fitting == {total.unit} or (is_plain and not other_dollars):
            bill.change("total", total, rest or None)
        elif len(fitting) == 1 and (not total.unit or (is_plain and fitting <= other_dollars)):
            _lend(bill, fitting.pop(), rest)


def _lend(bill: _Bill, currency: str, doubt: str) -> None:
    old = bill.currency
    for name, cell in bill.cells.items():
        if cell.value and cell.value.type == "money" and cell.value.unit == old:
            bill.cells[name] = replace(cell, value=replace(cell.value, unit=currency))
    if total := bill.value("total"):
        bill.change("total", total, f"{doubt} {GUESSED_CURRENCY}, but bills like it are in {currency}.".strip())


def _settle_dates(bills: list[_Bill]) -> None:
    """By the order that its merchant prints, or else by the days on which its currency was being spent."""
    open_ = [bill for bill in bills if bill.doubt("date").startswith(EITHER_ORDER)]
    orders, spent = defaultdict[str | None, set[bool]](set), set()
    for bill in bills if open_ else ():
        if (value := bill.value("date")) and value.day and not bill.doubt("date"):
            spent.add((bill.currency, value.day))
            if value.day.day > 12 and (figures := _LEADING_FIGURES.match(value.written)):
                orders[bill.merchant].add(int(figures[1]) == value.day.day)
    for bill in open_:
        value = bill.value("date")
        if not value or not value.day or not (figures := _LEADING_FIGURES.search(value.written)):
            continue
        readings = {day.day == int(figures[1]): day for day in (value.day, _swapped(value.day))}
        near = [day for day in readings.values() if any((bill.currency, d) in spent for d in _around(day))]
        if bill.merchant and len(order := orders[bill.merchant]) == 1 and (day := readings.get(min(order))):
            bill.change("date", replace(value, day=day), None)
        elif len(near) == 1 and near[0] != value.day:
            bill.change("date", replace(value, day=near[0]), f"{EITHER_ORDER}, but other bills are from these days.")


def _swapped(day: date) -> date:
    return date(day.year, day.day, day.month)
