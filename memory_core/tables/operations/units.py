"""Keeps currencies and units apart.

A value whose unit could not be read is taken to be in its column's usual unit, when the column clearly has one.
Otherwise such values stand together, apart from the rest. Either way the result says so.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memory_core.language.wording import counted
from memory_core.tables.operations.result import Cells, Figure, Result, comparable
from memory_core.tables.records import Value
from memory_core.tables.rows import Coded, Ints, Rows
from memory_core.tables.table import MEASURES
from memory_core.tables.values.currencies import rules_out
from memory_core.tables.values.quantities import SECONDS_IN
from memory_core.tables.views import view

USUAL_SHARE = Fraction(2, 3)


@dataclass(frozen=True)
class Scale:
    """A column's values, in the units that they are taken to have. Its arrays go by their codes."""

    values: list[Value]
    usual: str | None
    assumed: Ints
    """The codes of those whose unit was not read."""

    @cached_property
    def units(self) -> list[str | None]:
        return list(dict.fromkeys(value.unit for value in self.values))

    @cached_property
    def unit_codes(self) -> Ints:
        return np.array([self.units.index(value.unit) for value in self.values], np.int32)

    @cached_property
    def numbers(self) -> NDArray[np.object_]:
        return np.array([value.number for value in self.values], object)

    @cached_property
    def ranks(self) -> Ints:
        """Equal values have one rank."""
        keys = list(map(comparable, self.values))
        ranks = {key: rank for rank, key in enumerate(sorted(dict.fromkeys(keys)))}
        return np.array([ranks[key] for key in keys], np.int32)


@view
def scale_of(coded: Coded) -> Scale:
    """Judged over the whole table, so that a filter cannot change what a row is taken to be."""
    values, known = list(coded.values), Counter[str]()
    for value, count in zip(values, np.bincount(coded.codes, minlength=len(values)).tolist(), strict=True):
        if value.unit and value.type in MEASURES:
            known[value.unit] += count
    usual = next((unit for unit, count in known.most_common(1) if count >= USUAL_SHARE * known.total()), None)
    bare = [code for code, value in enumerate(values) if usual and not value.unit]
    if not usual or any(values[code].type == "money" and rules_out(values[code].written, usual) for code in bare):
        return Scale(values, None, np.array([], np.int32))
    values = [value if value.unit else replace(value, unit=usual) for value in values]
    return Scale(values, usual, np.array(bare, np.int32))


class CellsOfColumn:
    """Picks and orders the cells of one column."""

    def __init__(self, rows: Rows, column: str) -> None:
        self._coded = rows.source.coded(column)
        self.scale = scale_of(self._coded)

    def of(self, rows: Rows) -> Cells:
        which, codes = self._coded.at(rows.places)
        return Cells(rows[which], codes, self.scale.values)

    def by_unit(self, cells: Cells) -> list[Cells]:
        """The commonest first."""
        if len(self.scale.units) == 1:
            return [cells] if len(cells) else []
        units = self.scale.unit_codes[cells.codes]
        parts = [cells[units == unit] for unit in np.unique(units)]
        return sorted(parts, key=lambda part: (-len(part), part[0].value.unit or "~"))

    def by_size(self, cells: Cells, *, lowest: bool = False) -> Cells:
        ranks = self.scale.ranks[cells.codes]
        return cells[np.argsort(ranks if lowest else -ranks, kind="stable")]

    def numbers(self, cells: Cells) -> list[Decimal]:
        numbers: list[Decimal] = self.scale.numbers[cells.codes].tolist()
        return numbers

    def assumed_units(self, rows: Rows) -> tuple[str, ...]:
        """A note of the values that are taken to be in the usual unit, if there are any."""
        scale = self.scale
        if not len(scale.assumed) or not (count := int(np.isin(self.of(rows).codes, scale.assumed).sum())):
            return ()
        noun = "currency" if scale.values[0].type == "money" else "unit"
        return (f"Took {counted(count, 'value')} of unknown {noun} to be in {scale.usual}, as most are.",)


def by_unit(figures: Sequence[Figure]) -> list[list[Figure]]:
    """The commonest first."""
    groups: dict[str | None, list[Figure]] = defaultdict(list)
    for figure in figures:
        groups[figure.value.unit].append(figure)
    units = sorted(groups, key=lambda unit: (-sum(len(figure.rows) for figure in groups[unit]), unit or "~"))
    return [groups[unit] for unit in units]


def converted(unit: str | None, value: Value) -> Value:
    """Only lengths of time are converted."""
    if value.number is None or value.unit not in SECONDS_IN or unit not in SECONDS_IN:
        return value
    return replace(value, number=value.number * SECONDS_IN[value.unit] / SECONDS_IN[unit], unit=unit)


def in_unit(result: Result, unit: str) -> Result:
    """With the lengths of time that were worked out given in another unit. Cells stay as they were written."""
    if result.kind == "cells":
        return result
    figures, among = (
        tuple(replace(one, value=converted(unit, one.value)) for one in some) for some in (result.figures, result.among)
    )
    return replace(result, figures=figures, among=among)


def kept_apart(figures: Iterable[Figure]) -> tuple[str, ...]:
    units = {figure.value.unit or "unknown unit" for figure in figures}
    return (f"Kept apart, not converted: {', '.join(sorted(units))}.",) if len(units) > 1 else ()


def noted(*notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once, although several steps may make it."""
    return tuple(dict.fromkeys(note for some in notes for note in some))
