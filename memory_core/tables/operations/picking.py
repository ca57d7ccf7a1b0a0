"""Rank and Lookup, which pick values out instead of working new ones out."""

from dataclasses import replace
from itertools import chain, groupby, takewhile
from operator import attrgetter
from typing import Any, Literal

from memory_core.language.wording import counted
from memory_core.tables.operations.result import (
    WHEN,
    Figure,
    QueryError,
    Result,
    column_of,
    column_with_values,
    comparable,
)
from memory_core.tables.operations.units import assumed_units, by_unit, cell_figures, noted

Which = Literal["all", "latest", "earliest"]


def rank(source: Result, column: str | None = None, *, lowest: bool = False, top: int = 1) -> Result:
    """The first `top` in each unit and period, with any that tie with the last. With no column, ranks the figures."""
    if column:
        found = column_of(source.table, column)
        if found.type in ("category", "text"):
            raise QueryError(f"“{found.name}” holds text, which has no order. Rank by a number or a date.")
        source = lookup(source, found.name)
    elif source.kind == "rows" or any(figure.value.type in ("category", "text") for figure in source.figures):
        raise QueryError("There is nothing to rank by. Name a column of numbers or dates.")
    groups, notes = by_unit(source.figures)
    among: list[Figure] = []
    best: list[Figure] = []
    for _, group in chain.from_iterable(groupby(group, attrgetter("within")) for group in groups):
        ordered = sorted(group, key=_size, reverse=not lowest)
        among += ordered
        best += _first_with_ties(ordered, top)
    title = f"{f'{top} ' if top > 1 else ''}{'lowest' if lowest else 'highest'} {source.title}"
    if top > 1 and source.group_by:
        title = f"{source.title} (the {'lowest' if lowest else 'top'} {top})"
    return replace(source, title=title, figures=tuple(best), among=tuple(among), notes=noted(source.notes, notes))


def lookup(source: Result, column: str = WHEN, which: Which = "all") -> Result:
    """A column's values in order of time, or only the latest or earliest, with any of the very same time."""
    source, name = source.selection(), column_with_values(source.table, column).name
    rows = sorted(source.rows, key=attrgetter("order"))
    figures, notes = cell_figures(source.table, rows, name), assumed_units(source.table, rows, name)
    title = "date" if name == WHEN else name
    result = replace(source, notes=noted(source.notes, notes), title=title, column=name, kind="cells")
    if which == "all":
        return replace(result, figures=tuple(figures))
    dated = [figure for figure in figures if figure.rows[0].time][:: -1 if which == "latest" else 1]
    best = tuple(figure for figure in dated if figure.rows[0].time == dated[0].rows[0].time)
    undated = len(figures) - len(dated)
    notes = noted(result.notes, [f"Left out {counted(undated, 'value')} with no date."] if undated else [])
    return replace(result, title=f"{which} {title}", figures=best, among=tuple(dated), notes=notes)


def _first_with_ties(ordered: list[Figure], top: int) -> list[Figure]:
    return [*ordered[:top], *takewhile(lambda figure: _size(figure) == _size(ordered[top - 1]), ordered[top:])]


def _size(figure: Figure) -> Any:
    return comparable(figure.value)
