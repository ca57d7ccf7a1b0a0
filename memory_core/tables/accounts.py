"""What a table's figures do not show: the repeats that count once, and what looks like a record but is left out."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from memory_core.language.wording import counted, day_in_words
from memory_core.tables.drafts import DraftRow, TableDraft
from memory_core.tables.observe.unread import NO_AMOUNT
from memory_core.tables.observed import ObservedRecord, Showing
from memory_core.tables.operations import Condition, column_of
from memory_core.tables.operations.conditions import passing
from memory_core.tables.records import AMOUNT, DETAILS, TOLD, UNREAD
from memory_core.tables.rows import rows_of
from memory_core.tables.rulings import APART, COUNTED, REMOVED, Rulings, price_attribute
from memory_core.tables.spending import chief_purchases
from memory_core.tables.synonyms import meaning
from memory_core.tables.table import MEASURES, WHEN, Column, Row, Table, Tested

TOO_UNLIKE = "Its labels are too unlike those of the table's rows."
_WORDS = Column(DETAILS, "text", worded=True)
_UNDONE = {
    APART: "You counted this apart from its like.",
    COUNTED: "You counted this in.",
    REMOVED: "You left this out.",
}


class Seen(NamedTuple):
    """One record, as one message shows it."""

    sighting: ObservedRecord
    showing: Showing

    @property
    def key(self) -> str:
        return f"{self.showing.message_id}:{self.sighting.source}:{self.sighting.position}"

    @property
    def byline(self) -> str:
        showing = self.showing
        return (showing.speaker or showing.file) + ("" if showing.undated else f", {day_in_words(showing.sent.date())}")

    @property
    def words(self) -> str:
        written = {label: cell.value.written for label, cell in self.sighting.cells.items() if cell.value}
        if self.sighting.kind == TOLD:
            return f"{written[AMOUNT]} in “{written[DETAILS]}”"
        return " · ".join(f"{label}: {text}" for label, text in written.items())


class Repeat(NamedTuple):
    first: Seen
    again: Seen


class LeftOut(NamedTuple):
    seen: Seen
    reason: str


class Unread(NamedTuple):
    """A row that is in the table, though one of its figures is not."""

    seen: Seen
    row_key: str
    column: str
    reason: str


class Overruled(NamedTuple):
    seen: Seen
    summary: str
    ids: list[int]


@dataclass
class Account:
    repeats: list[Repeat] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    overruled: list[Overruled] = field(default_factory=list)
    images: list[LeftOut] = field(default_factory=list)
    """Those that may be bills, and gave no record."""

    def without_amounts(self) -> "Account":
        return replace(self, left_out=[one for one in self.left_out if one.seen.sighting.kind != TOLD])


def showings_of(row: DraftRow) -> list[Seen]:
    """The earliest first."""
    return sorted((Seen(s, showing) for s in row.sightings for showing in s.showings), key=lambda seen: seen.showing)


def claim(drafts: list[TableDraft], outside: list[DraftRow]) -> None:
    """Gives each table the records outside it that could be its own.

    They share one of its figures' labels. Or they have an amount in one of its currencies, and share another label
    or, if they have none, a file.
    """
    outside = [row for row in outside if row.sightings[0].kind not in (TOLD, UNREAD)]
    for draft in (draft for draft in drafts if outside and not draft.is_told):
        columns = draft.columns()
        price = price_attribute(columns)
        figures = {attribute for attribute, column in columns.items() if column.type in MEASURES} or set(columns)
        named = {attribute for attribute, column in columns.items() if column.type in ("text", "category")}
        currencies = columns[price].units if price else ()
        files = {row.sightings[0].first.file for row in draft.rows}
        known = {label: draft.attribute([label]) for label in {label for row in outside for label in row.cells}}
        for row in outside:
            amounts = (cell.value for cell in row.cells.values() if cell.value and cell.value.type == "money")
            is_priced = any(amount.unit in currencies for amount in amounts)
            shared = {known[label] for label in row.cells if known[label] in named or known[label] in figures}
            if row.cells.keys() == {"amount"}:
                is_like = is_priced and row.sightings[0].first.file in files
            else:
                is_like = bool(shared) and (is_priced or not shared.isdisjoint(figures))
            if is_like:
                draft.left_out.append(row)


def claim_for_spending(tables: Sequence[Table], drafts: Mapping[str, TableDraft], outside: list[DraftRow]) -> None:
    """Any amount in a sentence, and any image that may be a bill, may be missing from what was spent."""
    chief = chief_purchases(tables)
    pictured = sum(bool(row.sightings[0].image_hash) for row in drafts[chief.name].rows) if chief else 0
    # Among loose images that are mostly bills, a blank one is a bill too. Among holiday photos it is not.
    if sum(row.sightings[0].left_out == NO_AMOUNT for row in outside) > pictured:
        outside = [row for row in outside if row.sightings[0].left_out != NO_AMOUNT]
    for draft in (drafts[table.name] for table in tables if table is chief or table.is_told):
        claimed = set(draft.left_out)
        for row in (row for row in outside if row not in claimed):
            prices = {meaning(label) for label, cell in row.cells.items() if cell.value and cell.value.type == "money"}
            if row.sightings[0].kind in (TOLD, UNREAD) or "total" in prices or (prices and not chief):
                draft.left_out.append(row)


def left_out_in_words(
    table: Table, drafts: Sequence[TableDraft], told: Sequence[Row] = ()
) -> Callable[[Sequence[Tested], str | None], list[str]]:
    """For `Table.left_out`. `told` are the payments that a sum of this table alone is short of."""
    rows = list(dict.fromkeys(row for draft in drafts for row in draft.left_out))
    kinds = [row.sightings[0].kind for row in rows]
    amounts = cache(lambda: _amounts(rows))
    payments = Table("", "", (_WORDS,), told)

    def in_words(conditions: Sequence[Tested], column: str | None) -> list[str]:
        matter = amounts_matter(table, column)
        counts = [
            (len(kinds) - kinds.count(TOLD) - kinds.count(UNREAD), "possible record", "left out"),
            (matter and len(_passing(payments, table, conditions)), "payment", "told in messages not included"),
            (matter and len(_passing(amounts(), table, conditions)), "amount", "in messages left out"),
            (kinds.count(UNREAD), "image", "not read"),
        ]
        return [f"{counted(count, noun)} {how}" for count, noun, how in counts if count]

    return in_words


def amounts_matter(table: Table, column: str | None) -> bool:
    """An amount in a sentence may be one more payment, or more money. It is not one more order."""
    return table.is_told or any(one.name == column and one.type == "money" for one in table.columns)


def _amounts(left_out: Sequence[DraftRow]) -> Table:
    """Those that were in sentences."""
    told = ((row, row.sightings[0].first) for row in left_out if row.sightings[0].kind == TOLD)
    rows = [Row(row.sightings[0].key, 0, None if at.undated else at.sent, at.file, (), row.cells) for row, at in told]
    return Table("", "", (_WORDS,), rows)


def _passing(sentences: Table, asked: Table, conditions: Sequence[Tested]) -> set[str]:
    """The keys of those that pass the conditions on days and words. No other can be tested of a sentence."""
    rows = rows_of(sentences)
    for condition in conditions:
        column = column_of(asked, condition.column)
        if column.worded or column.type == "date":
            name = DETAILS if column.worded else WHEN
            own = Condition.model_validate(condition, from_attributes=True).model_copy(update={"column": name})
            rows = rows[passing(sentences, rows, own) | ~rows.have(name)]
    return {row.key for row in rows}


def account_of(
    table: Table,
    drafts: Sequence[TableDraft],
    rulings: Rulings,
    message_ids: Collection[int] | None = None,
    conditions: Sequence[Tested] = (),
    repeats: Mapping[str, str] | None = None,
) -> Account:
    """`message_ids` narrows the repeats to the rows that these show, and `conditions` the amounts left out.

    `repeats` gives, by their keys, the row of one draft that a row of another repeats.
    """
    account, message_ids = Account(), None if message_ids is None else set(message_ids)
    rows = {row.sightings[0].key: row for draft in drafts for row in draft.rows}
    told = {first: rows.pop(again) for again, first in (repeats or {}).items()}
    for key, row in rows.items():
        if len(row.sightings) > 1 or len(row.sightings[0].showings) > 1 or key in told:
            first, *later = seen = showings_of(row) + (showings_of(told[key]) if key in told else [])
            shown_in = {one.showing.message_id for one in seen}
            if message_ids is None or shown_in & message_ids:
                account.repeats += [Repeat(first, again) for again in later]
    left_out = list(dict.fromkeys(row for draft in drafts for row in draft.left_out))
    amounts = _passing(_amounts(left_out), table, conditions)
    for row in left_out:
        if (sighting := row.sightings[0]).kind != TOLD or sighting.key in amounts:
            entry = LeftOut(showings_of(row)[0], sighting.left_out or TOO_UNLIKE)
            (account.images if sighting.kind == UNREAD else account.left_out).append(entry)
    account.unread = list(_unread(table, rows))
    for row in (row for draft in drafts for row in (*draft.rows, *draft.removed) if rulings):
        for verdict, summary in _UNDONE.items():
            if found := rulings.on(row.sightings, verdict):
                account.overruled.append(Overruled(showings_of(row)[0], summary, [ruling.id for ruling in found]))
    return account


def _unread(table: Table, drafted: Mapping[str, DraftRow]) -> Iterator[Unread]:
    figures = [column.name for column in table.columns if column.type in MEASURES]
    for row in table.rows:
        for name in figures:
            if (cell := row.cells.get(name)) and not cell.value and cell.doubt:
                yield Unread(showings_of(drafted[row.key])[0], row.key, name, cell.doubt)
