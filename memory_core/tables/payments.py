"""The table of payments that were told in sentences, and which of them repeat each other or a receipt.

Such a payment has no reference number or clock, so it goes by its amount, its day, who paid and its words.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from memory_core.language.terms import query_terms
from memory_core.tables.drafts import DraftRow, TableDraft
from memory_core.tables.duplicates import ONE_SITTING
from memory_core.tables.induction import Shape
from memory_core.tables.observe.payments.grammar import says_anywhere
from memory_core.tables.observed import ObservedRecord
from memory_core.tables.records import AMOUNT, DAY, DETAILS, PAYEE, PAYER, PURPOSE, Value
from memory_core.tables.references import COMPARED
from memory_core.tables.rulings import Rulings
from memory_core.tables.table import Cell, Row
from memory_core.tables.values.currencies import stands_for

LABELS = (AMOUNT, PAYER, PAYEE, PURPOSE, DAY, DETAILS)
RECALLED_WITHIN = timedelta(days=6)
"""How long after it a payment may be spoken of again. A week would merge two visits of the cleaner."""
NEXT_DAY, REPAID_WITHIN = timedelta(days=1), timedelta(days=31)
DISTINCT_DIGITS = 4
"""An amount such as 86.41 seldom comes twice by chance, as 20 does."""
_SHAPE = Shape(frozenset(LABELS), "payment")


class _Telling(NamedTuple):
    sighting: ObservedRecord
    amount: Value
    payer: str
    """Empty unless it is named."""
    payee: frozenset[str]
    purpose: frozenset[str]
    day: date | None
    """Its own."""
    words: str


def draft_payments(sightings: list[ObservedRecord], rulings: Rulings | None) -> TableDraft:
    speakers = _by_first_name({sighting.first.speaker for sighting in sightings})
    groups: list[list[_Telling]] = []
    by_amount: dict[Decimal | None, list[list[_Telling]]] = defaultdict(list)
    for telling in (_telling(sighting, speakers) for sighting in sightings):
        alike = by_amount[telling.amount.number]
        group = next((group for group in reversed(alike[-COMPARED:]) if _repeats(telling, group)), None)
        if group is None:
            alike.append(group := [])
            groups.append(group)
        group.append(telling)
    together = [[telling.sighting for telling in group] for group in groups]
    rows = [_row(group, speakers) for group in (rulings.parted(together) if rulings else together)]
    return TableDraft(rows, {label: [label] for label in LABELS}, is_told=True)


def name_payers(draft: TableDraft) -> None:
    """Whoever tells of a payment has made it, unless they name another."""
    for row in draft.rows:
        if PAYER not in row.cells and (first := row.sightings[0].first).speaker:
            row.cells[PAYER] = Cell(Value("text", first.speaker), first.message_id)


def repeated_receipts(told: Sequence[Row], receipts: Sequence[Row]) -> dict[str, Row]:
    """The receipt that each payment repeats, by the payment's key. Both have the columns of `LABELS`."""
    by_amount: dict[Decimal | None, list[Row]] = defaultdict(list)
    for receipt in receipts:
        if value := receipt.value(AMOUNT):
            by_amount[value.number].append(receipt)
    found: dict[str, Row] = {}
    for row in told:
        alike = by_amount.get(value.number, []) if (value := row.value(AMOUNT)) else []
        if fitting := [receipt for receipt in alike if _is_its_receipt(row, receipt)]:
            found[row.key] = min(fitting, key=lambda receipt: _days_apart(row, receipt))
            alike.remove(found[row.key])
    return found


def repayments(rows: Sequence[Row]) -> Iterator[Row]:
    """Those that pay another of these rows' payers back for it, as "Sent Ana $40 for the tickets" may."""
    by_word: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        earlier = (one for word in _terms(row.value(PURPOSE)) for one in by_word[word][-COMPARED:])
        if row.is_told and any(_repays(row, one) for one in earlier):
            yield row
        for word in _terms(row.value(DETAILS)):
            by_word[word].append(row)


def _repays(row: Row, purchase: Row) -> bool:
    amount, total, words = row.value(AMOUNT), purchase.value(AMOUNT), row.value(DETAILS)
    if not (amount and total and words) or (amount.number or 0) > (total.number or 0):
        return False
    payee, buyer = _terms(row.value(PAYEE)), _terms(purchase.value(PAYER))
    is_to_the_buyer = payee <= buyer if payee else says_anywhere("to_you", words.written)
    return is_to_the_buyer and buyer != _terms(row.value(PAYER)) and _days_apart(row, purchase) <= REPAID_WITHIN


def _by_first_name(speakers: Iterable[str]) -> dict[str, str]:
    named = defaultdict(list)
    for speaker in filter(str.strip, speakers):
        named[speaker.split()[0].casefold()].append(speaker)
    return {first: full[0] for first, full in named.items() if len(full) == 1}


def _terms(value: Value | None) -> frozenset[str]:
    """One character of Chinese or Japanese is shared by chance, unless it is the whole word."""
    terms = query_terms(value.written) if value else []
    return frozenset(term for term in terms if len(term) > 1) or frozenset(terms)


def _telling(sighting: ObservedRecord, speakers: Mapping[str, str]) -> _Telling:
    amount, payer, payee, purpose, day, words = (
        cell.value if (cell := sighting.cells.get(label)) else None for label in LABELS
    )
    assert amount and words
    name = speakers.get(payer.written.casefold(), payer.written) if payer else ""
    return _Telling(sighting, amount, name, _terms(payee), _terms(purpose), day.day if day else None, words.written)


def _row(sightings: list[ObservedRecord], speakers: Mapping[str, str]) -> DraftRow:
    """The first telling stands, and later ones add what it lacks."""
    cells = {label: cell for sighting in reversed(sightings) for label, cell in sighting.cells.items()}
    if (payer := cells.get(PAYER)) and payer.value and (name := speakers.get(payer.value.written.casefold())):
        cells[PAYER] = replace(payer, value=Value("text", name))
    return DraftRow(sightings, cells, _SHAPE)


def _repeats(later: _Telling, group: list[_Telling]) -> bool:
    earlier = group[0]
    one, other = earlier.sighting.first, later.sighting.first
    if one.undated != other.undated or (one.undated and one.file != other.file):
        return False
    words, own = earlier.payee | earlier.purpose, later.payee | later.purpose
    differs = any(a and b and a.isdisjoint(b) for a, b in ((earlier.payee, later.payee), (words, own)))
    if differs or not _may_be_equal(earlier.amount, later.amount) or not _may_be_one_payer(earlier, later):
        return False
    if says_anywhere("again", later.words):
        return False
    if not (words and own):
        return not one.undated and other.sent - one.sent <= ONE_SITTING
    day, later_day = earlier.day or one.sent.date(), later.day or other.sent.date()
    is_recalled = one.speaker != other.speaker or says_anywhere("recalled", later.words)
    is_same_day = day == later_day and not one.undated
    return is_same_day or (is_recalled and not later.day and abs(later_day - day) <= RECALLED_WITHIN)


def _may_be_one_payer(earlier: _Telling, later: _Telling) -> bool:
    """Two who each write "paid $20 for the gift" have both paid. "The gift was $20" says nothing of who did."""
    one, other = (telling.payer or telling.sighting.first.speaker for telling in (earlier, later))
    return one.casefold() == other.casefold() or any(
        not telling.payer and (says_anywhere("together", telling.words) or not says_anywhere("own_act", telling.words))
        for telling in (earlier, later)
    )


def _may_be_equal(one: Value, other: Value) -> bool:
    """Of two with the same number. "$20" in a chat may be what a receipt has as CAD."""
    return not (one.unit and other.unit) or one.unit == other.unit or stands_for(one.written, other.unit)


def _is_distinct(amount: Value) -> bool:
    return len((amount.number or Decimal(0)).normalize().as_tuple().digits) >= DISTINCT_DIGITS


def _days_apart(one: Row, other: Row) -> timedelta:
    return abs(one.time.date() - other.time.date()) if one.time and other.time else timedelta.max


def _is_its_receipt(told: Row, receipt: Row) -> bool:
    """A photographed bill names a firm where a message says "the plumber", so only typed words can rule it out."""
    amount, total = told.value(AMOUNT), receipt.value(AMOUNT)
    if not (amount and total and _may_be_equal(amount, total)):
        return False
    if not set(told.message_ids).isdisjoint(receipt.message_ids):
        return True
    words, own = _terms(told.value(PAYEE)) | _terms(told.value(PURPOSE)), _terms(receipt.value(DETAILS))
    is_named, apart = not words.isdisjoint(own), _days_apart(told, receipt)
    if apart == timedelta.max:
        return is_named or _is_distinct(amount)
    is_pictured = receipt.cells[AMOUNT].image_hash is not None
    if apart <= NEXT_DAY and (is_named or is_pictured or not (words and own)):
        return True
    return apart <= RECALLED_WITHIN and (_is_distinct(amount) or (is_named and not told.value(DAY)))
