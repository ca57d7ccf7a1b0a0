"""Keeps currencies and units apart.

A value whose unit could not be read is taken to be in its column's usual unit, when the column clearly has one.
Otherwise such values stand together, apart from the rest. Either way the result says so.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from memory_core.language.wording import counted
from memory_core.tables.operations.result import Figure, value_of
from memory_core.tables.table import Row, Table

USUAL_SHARE = Fraction(2, 3)


def usual_unit(table: Table, column: str) -> str | None:
    """Judged over the whole table, so that a filter cannot change what a row is taken to be."""
    known = Counter(value.unit for row in table.rows if (value := value_of(row, column)) and value.unit)
    return next((unit for unit, count in known.most_common(1) if count >= USUAL_SHARE * known.total()), None)


def cell_figures(table: Table, rows: Iterable[Row], column: str) -> tuple[list[Figure], tuple[str, ...]]:
    """One figure for each row that has the column, and a note of any units that were assumed."""
    usual = usual_unit(table, column)
    values = [(row, value) for row in rows if (value := value_of(row, column))]
    figures = [Figure(replace(value, unit=value.unit or usual), (row,)) for row, value in values]
    unknown = [value for _, value in values if value.unit is None]
    if not unknown or not usual:
        return figures, ()
    noun = "currency" if unknown[0].type == "money" else "unit"
    return figures, (f"Took {counted(len(unknown), 'value')} of unknown {noun} to be in {usual}, as most are.",)


def by_unit(figures: Sequence[Figure]) -> tuple[list[list[Figure]], tuple[str, ...]]:
    """The figures of each unit, the commonest first, and a note if there are several."""
    groups: dict[str | None, list[Figure]] = {}
    for figure in figures:
        groups.setdefault(figure.value.unit, []).append(figure)
    units = sorted(groups, key=lambda unit: (-sum(len(figure.rows) for figure in groups[unit]), unit or "~"))
    notes = (f"Kept apart, not converted: {', '.join(sorted(unit or 'unknown unit' for unit in units))}.",)
    return [groups[unit] for unit in units], notes if len(units) > 1 else ()


def noted(*notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once, although several steps may make it."""
    return tuple(dict.fromkeys(note for some in notes for note in some))
