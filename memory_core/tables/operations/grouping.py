"""Sorts rows into groups, by a column's values or by the calendar."""

from collections.abc import Iterable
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
    labels: dict[Any, str] = {}
    keys: dict[str, Any] = {}
    for row in rows:
        if unit and row.time:
            period = around(row.time.date(), unit)
            keys[row.key] = period.start
            labels[period.start] = str(period)
        elif not unit and (value := value_of(row, group_by)):
            keys[row.key] = (value.unit or "", comparable(value))
            labels.setdefault(keys[row.key], shown(value))
    return {key: labels[keys[key]] for key in sorted(keys, key=lambda key: keys[key])}
