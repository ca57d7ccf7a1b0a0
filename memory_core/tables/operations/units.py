"""Keeps currencies and units apart.

A value whose unit could not be read is taken to be in its column's usual unit, when the column clearly has one.
Otherwise such values stand together, apart from the rest. Either way the result says so.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from memory_core.language.wording import counted
from memory_core.tables.operations.result import MEASURES, Figure, value_of
from memory_core.tables.records import Value
from memory_core.tables.table import Row, Table
from memory_core.tables.values.currencies import rules_out
from memory_core.tables.views import view

USUAL_SHARE = Fraction(2, 3)
_A_ROW = Value("text", "row")


@view
def units_of(table: Table, column: str) -> Counter[str | None]:
    return Counter([value.unit for row in table.rows if (value := value_of(row, column))])


def usual_unit(table: Table, column: str) -> str | None:
    """Judged over the whole table, so that a filter cannot change what a row is taken to be."""
    if all(other.name != column or other.type not in MEASURES for other in table.columns):
        return None
    known = Counter({unit: count for unit, count in units_of(table, column).items() if unit})
    usual = next((unit for unit, count in known.most_common(1) if count >= USUAL_SHARE * known.total()), None)
    return None if usual and _is_ruled_out(table, column, usual) else usual


@view
def _is_ruled_out(table: Table, column: str, unit: str) -> bool:
    values = (value_of(row, column) for row in table.rows) if None in units_of(table, column) else ()
    return any(rules_out(value.written, unit) for value in values if value and value.type == "money" and not value.unit)


def cell_figures(table: Table, rows: Iterable[Row], column: str | None) -> list[Figure]:
    """One figure for each row that has the column or, with no column, for every row. Each is made only once."""
    usual, made = usual_unit(table, column) if column else None, _figures_made(table, column)

    def make(row: Row) -> Figure | None:
        if value := value_of(row, column) if column else _A_ROW:
            made[row.key] = Figure(replace(value, unit=usual) if usual and not value.unit else value, (row,))
        return made.get(row.key)

    return [figure for row in rows if (figure := made.get(row.key) or make(row))]


@view
def _figures_made(_table: Table, _column: str | None) -> dict[str, Figure]:
    return {}


def assumed_units(table: Table, rows: Iterable[Row], column: str) -> tuple[str, ...]:
    """A note of the values that are taken to be in the usual unit, if there are any."""
    if not (usual := usual_unit(table, column)):
        return ()
    if not (unknown := [value for row in rows if (value := value_of(row, column)) and value.unit is None]):
        return ()
    noun = "currency" if unknown[0].type == "money" else "unit"
    return (f"Took {counted(len(unknown), 'value')} of unknown {noun} to be in {usual}, as most are.",)


def by_unit(figures: Sequence[Figure]) -> tuple[list[list[Figure]], tuple[str, ...]]:
    """The figures of each unit, the commonest first, and a note if there are several."""
    groups: dict[str | None, list[Figure]] = defaultdict(list)
    for figure in figures:
        groups[figure.value.unit].append(figure)
    if len(groups) < 2:
        return list(groups.values()), ()
    units = sorted(groups, key=lambda unit: (-sum(len(figure.rows) for figure in groups[unit]), unit or "~"))
    notes = (f"Kept apart, not converted: {', '.join(sorted(unit or 'unknown unit' for unit in units))}.",)
    return [groups[unit] for unit in units], notes


def noted(*notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once, although several steps may make it."""
    return tuple(dict.fromkeys(note for some in notes for note in some))
