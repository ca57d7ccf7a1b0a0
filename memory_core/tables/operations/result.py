"""What the operations take and give: rows of a table, and the figures worked out from them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import chain
from typing import Literal, Self, overload

import numpy as np

from memory_core.errors import ThreadbackError
from memory_core.language.wording import counted, day_in_words, shortened
from memory_core.tables.people import merging
from memory_core.tables.records import Value
from memory_core.tables.rows import Ints, Mask, Rows, rows_of
from memory_core.tables.table import SENDER, WEEKDAY, WHEN, Column, Table, Tested

_MOST_DECIMALS = 3


class QueryError(ThreadbackError):
    """An operation that does not suit its table."""


@dataclass(frozen=True, slots=True)
class Figure:
    value: Value
    rows: Rows
    """The rows that it rests on, the deciding one first."""
    group: str | None = None
    within: str | None = None
    """With two groupings, the group of the first, within which it is ranked."""
    out_of: int | None = None
    """For a share, how many rows the whole is."""


@dataclass(frozen=True, eq=False)
class Cells(Sequence[Figure]):
    """A figure for each cell of a column, made when it is read."""

    rows: Rows
    codes: Ints
    values: Sequence[Value]

    def __len__(self) -> int:
        return len(self.codes)

    @overload
    def __getitem__(self, index: int) -> Figure: ...
    @overload
    def __getitem__(self, index: slice | Ints | Mask) -> "Cells": ...
    def __getitem__(self, index: int | slice | Ints | Mask) -> "Figure | Cells":
        if isinstance(index, int):
            return Figure(self.values[int(self.codes[index])], self.rows[np.array([index])])
        return Cells(self.rows[index], self.codes[index], self.values)


@dataclass(frozen=True)
class Result:
    table: Table
    rows: Rows
    """Every row that passed the filters."""
    filters: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    title: str = ""
    """What the figures are, such as "sum of total by month"."""
    column: str | None = None
    group_by: str | None = None
    figures: Sequence[Figure] = ()
    kind: Literal["rows", "statistic", "cells"] = "rows"
    """Whether there are no figures yet, or they were worked out, or each is one row's own cell."""
    among: Sequence[Figure] = ()
    """All the figures from which these were picked, in the order of the pick."""
    conditions: tuple[Tested, ...] = ()
    sides: tuple[Tested, ...] = ()
    """What its figures compare."""
    whole: Rows | None = None
    """What a share is out of, where that was said."""
    covered: Rows | None = None
    """The rows that the figures were worked out over, if not `rows`: a share's whole, or a comparison's sides."""

    @classmethod
    def of(cls, table: Table) -> Self:
        return cls(table, rows_of(table))

    @property
    def number(self) -> Decimal | None:
        """The result, if it is one number. Rows that tie are."""
        if not self.figures or (len(self.figures) > 1 and not self.among):
            return None
        first = self.figures[0].value
        is_one = all((figure.value.number, figure.value.unit) == (first.number, first.unit) for figure in self.figures)
        return first.number if is_one else None

    @property
    def is_grouped(self) -> bool:
        return bool(self.group_by or self.sides)

    @property
    def narrowing(self) -> tuple[Tested, ...]:
        """The conditions that every row has passed. With a whole, some may be alternatives."""
        return self.conditions if self.whole is None else ()

    def selection(self) -> "Result":
        """The rows that a next step works on. After a ranking, those are the ones that it picked."""
        kept = Result(self.table, self.rows, self.filters, self.notes, conditions=self.conditions, whole=self.whole)
        if not self.among:
            return kept
        rows = self.rows[self.rows.among(self.behind(self.figures).places)]
        return replace(kept, rows=rows, filters=(*self.filters, f"the row is among the {self.title}"))

    def columns_used(self) -> list[Column]:
        """The one that the figures are of, then those that group the rows, then those that were tested."""
        return list(self._columns_used)

    @cached_property
    def _columns_used(self) -> list[Column]:
        tested = (column_of(self.table, one.column).name for one in (*self.sides, *reversed(self.conditions)))
        grouped = (self.group_by, *re.split(r", | \+ ", self.group_by or ""))
        columns = {column.name: column for column in (SENDER, *self.table.columns)}
        return [columns[name] for name in dict.fromkeys([self.column, *grouped, *tested]) if name and name in columns]

    def labels_used(self) -> list[Column]:
        """Those of the columns used that a scan fills."""
        return [column for column in self.columns_used() if column.labelled]

    def behind(self, figures: Sequence[Figure]) -> Rows:
        """The rows that these of its figures rest on."""
        return self.rows.joined(list(_rows_behind(figures)))

    @cached_property
    def ranked_rows(self) -> Rows:
        """Those that decide a figure, then the others behind the figures, then the rest."""
        return self.rows.joined(list(self._ranked_parts()))

    def leading_rows(self, count: int) -> Rows:
        """The first of `ranked_rows`, in a time that does not grow with the table."""
        return self.rows.first_of(self._ranked_parts(), count)

    def _ranked_parts(self) -> Iterator[Rows]:
        deciding = () if isinstance(self.figures, Cells) else (figure.rows[:1] for figure in self.figures)
        return chain(deciding, _rows_behind(self.figures), _rows_behind(self.among), [self.rows])

    def coverage(self) -> str:
        return self._coverage

    @cached_property
    def _coverage(self) -> str:
        table, rows = self.table, self.rows if self.covered is None else self.covered
        some_of = f"{len(rows):,} of " if table.is_built_in and len(rows) < len(table.rows) else ""
        parts = [some_of + counted(len(table.rows if some_of else rows), table.noun)]
        if not table.is_built_in and (told := sum(row.is_told for row in rows)):
            parts.append(f"{told:,} read from sentences" if told > 1 else "1 read from a sentence")
        if self.column:
            noun = "date" if self.column == WHEN else self.column
            if missing := int((~rows.have(self.column)).sum()):
                parts.append(f"{missing:,} with no {noun}")
            if doubtful := rows.count_doubtful(self.column):
                parts.append(f"{doubtful:,} with a doubtful {noun}")
        for column in self.labels_used():
            if column.name != self.column and (doubtful := rows.count_doubtful(column.name)):
                parts.append(f"{doubtful:,} with a doubtful {column.name}")
        if not table.is_built_in and (repeated := sum(len(row.message_ids) > 1 for row in rows)):
            parts.append(f"{repeated:,} seen more than once and counted once")
        parts += table.left_out(self.narrowing, self.column) if table.left_out else ()
        definitions = dict.fromkeys(column.note for column in self.columns_used() if column.note)
        return " ".join([f"{', '.join(parts)}.", *self.notes, *definitions])


def _rows_behind(figures: Sequence[Figure]) -> Iterable[Rows]:
    return [figures.rows] if isinstance(figures, Cells) else (figure.rows for figure in figures)


def column_of(table: Table, name: str) -> Column:
    columns = [*table.columns, Column(WHEN, "date"), WEEKDAY, *[SENDER] * (not table.is_built_in)]
    wanted = name.strip().casefold()
    named = [column for column in columns if column.name == name]
    named += [column for column in columns if column.name.casefold() == wanted]
    named += [column for column in columns if wanted in map(str.casefold, column.aliases)]
    if not named:
        names = ", ".join(dict.fromkeys(column.name for column in columns))
        raise QueryError(f"“{table.name}” has no column “{shortened(name, 40)}”. Its columns are {names}.")
    return named[0]


def column_with_values(table: Table, name: str) -> Column:
    column = column_of(table, name)
    if column.searched:
        raise QueryError(f"“{column.name}” can only be filtered by its words. A result's rows show it.")
    return column


def require_values(table: Table, rows: Rows, name: str) -> None:
    """A figure over a column that the files never filled would be a zero that means nothing."""
    column = column_of(table, name)
    if table.is_built_in and not column.labelled and rows.source.size and not len(rows.source.coded(column.name).codes):
        what = "date" if column.name in (WHEN, WEEKDAY.name) else column.name
        raise QueryError(f"No {table.noun} has any {what}. {column.needs}".strip())


def lacking(table: Table, name: str) -> str:
    """Completes "Left out 3 rows"."""
    if any(column.labelled and column.name == name for column in table.columns):
        return f"not yet scanned for {name}"
    return f"with no {'date' if name in (WHEN, WEEKDAY.name) else name}"


def comparable(value: Value) -> Decimal | date | time | str:
    """What makes two values of a column equal, or one the greater."""
    if value.number is not None:
        return value.number
    if value.day is not None:
        return value.day
    return value.clock if value.clock is not None else " ".join(value.written.casefold().split())


def merged(table: Table, column: str) -> Callable[[Value], Value]:
    """Gives a value of this column as it is tested, grouped and counted: a person goes by their main name."""
    main = merging(table, column_of(table, column))
    return (lambda value: Value("text", main(value.written))) if main else lambda value: value


def shown(value: Value) -> str:
    if value.number is None:
        return day_in_words(value.day) if value.day else value.written
    return ("" if value.unit == "%" else " ").join(filter(None, [f"{rounded(value):,f}", value.unit]))


def rounded(value: Value) -> Decimal:
    number = Decimal(0) if value.number is None else value.number
    decimals = max(-int(number.as_tuple().exponent), 0)
    if decimals > _MOST_DECIMALS:
        decimals = max(2, min(decimals, 2 - number.adjusted()))
    elif value.type == "money" and decimals:
        decimals = max(decimals, 2)
    return Decimal(f"{number.scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals):.{decimals}f}")
