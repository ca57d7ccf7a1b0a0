"""Tables as JSON and CSV."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from memory_core.files import spreadsheet
from memory_core.tables.naming import unused_name
from memory_core.tables.records import Value
from memory_core.tables.table import Column, Row, Table


def as_json(table: Table) -> dict[str, Any]:
    return {
        "name": table.name,
        "description": table.description,
        "columns": [{"name": c.name, "type": c.type, "aliases": c.aliases, "units": c.units} for c in table.columns],
        "rows": [_row_as_json(table, row) for row in table.rows],
    }


def as_csv(table: Table, rows: Iterable[Row] | None = None) -> bytes:
    headers = [column.name for column in table.columns]
    fields = [(column, unit_header(column, headers)) for column in table.columns]
    lines: list[list[str | Decimal]] = [[name for column, unit in fields for name in (column.name, unit) if name]]
    lines[0] += [unused_name(name, headers) for name in ("order", "when", "file", "doubts")]
    for row in table.rows if rows is None else rows:
        line: list[str | Decimal] = []
        for column, unit in fields:
            value = row.value(column.name)
            line.append("" if value is None else plain_value(value))
            line += [(value.unit if value else None) or ""] if unit else []
        doubts = " ".join(f"{name}: {doubt}" for name, doubt in _doubts(row).items())
        lines.append(
            [*line, Decimal(row.order), row.time.isoformat(" ", "seconds") if row.time else "", row.file, doubts]
        )
    return spreadsheet(lines)


def unit_header(column: Column, taken: list[str]) -> str | None:
    """The heading of the column that holds this one's currency or unit, if it needs one."""
    if column.type == "money" or any(column.units):
        return unused_name(f"{column.name} {'currency' if column.type == 'money' else 'unit'}", taken)
    return None


def plain_value(value: Value) -> str | Decimal:
    if value.number is not None:
        return value.number
    moment = value.day or value.clock
    return moment.isoformat() if moment else value.written


def _doubts(row: Row) -> dict[str, str]:
    return {name: cell.doubt for name, cell in row.cells.items() if cell.doubt}


def _row_as_json(table: Table, row: Row) -> dict[str, Any]:
    values = {column.name: row.value(column.name) for column in table.columns}
    return {
        "key": row.key,
        "order": row.order,
        "time": row.time.isoformat() if row.time else None,
        "file": row.file,
        "cells": {name: value and _value_as_json(value) for name, value in values.items()},
        "units": {
            name: value.unit for name, value in values.items() if value and value.type == "number" and value.unit
        },
        "doubts": _doubts(row),
        "corrected": [name for name, cell in row.cells.items() if cell.corrected],
    }


def _value_as_json(value: Value) -> Any:
    plain = plain_value(value)
    if not isinstance(plain, Decimal):
        return plain
    if value.type == "money":
        return {"amount": f"{plain:f}", "currency": value.unit}
    return int(plain) if plain == plain.to_integral_value() else float(plain)
