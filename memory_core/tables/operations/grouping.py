"""Sorts rows into groups, by a column's values or by the calendar."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Any

from memory_core.language.dates.period import Unit, around
from memory_core.tables.operations.result import column_of, comparable, shown, value_of
from memory_core.tables.table import Row, Table

PERIODS: tuple[Unit, ...] = ("day", "week", "month", "year")


def grouping_name(table: Table, name: str) -> str:
    """A column of the table's own called "month" wins over the calendar's."""
    if name.casefold() in PERIODS and all(column.name.casefold() != name.casefold() for column in table.columns):
        return name.casefold()
    return column_of(table, name).name


def group_labels(table: Table, rows: Iterable[Row], group_by: str) -> dict[str, str]:
    """The group of each row that has one, by the row's key, in the order of the groups."""
    unit = next((u for u in PERIODS if u == group_by and all(c.name != u for c in table.columns)), None)
    groups: dict[Any, list[Row]] = defaultdict(list)
    if unit:
        for row in rows:
            if row.time:
                groups[_period(row.time.date(), unit)].append(row)
        labels = {key: key[1] for key in groups}
    else:
        labels = {}
        for row in rows:
            if value := value_of(row, group_by):
                if (key := (value.unit or "", comparable(value))) not in labels:
                    labels[key] = shown(value)
                groups[key].append(row)
    return {row.key: labels[key] for key in sorted(groups) for row in groups[key]}


@lru_cache(maxsize=20_000)
def _period(day: date, unit: Unit) -> tuple[date, str]:
    """Its first day and its name."""
    period = around(day, unit)
    return period.start, str(period)
