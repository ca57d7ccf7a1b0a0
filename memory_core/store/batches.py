"""Statements over many rows, or over more ids than one may have parameters."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, DateTime, Dialect, bindparam, delete, insert
from sqlmodel import Session, col

BATCH = 2000


def batches(ids: Iterable[int]) -> Iterator[list[int]]:
    ordered = sorted(ids)
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))


def one_of(column: Any, ids: Iterable[int]) -> ColumnElement[bool]:
    """As a range where they have no gaps, as is usual in an import."""
    distinct = set(ids)
    if distinct and max(distinct) - min(distinct) < len(distinct):
        return col(column).between(min(distinct), max(distinct))
    return col(column).in_(distinct)


def rows_among(session: Session, query: Any, column: Any, ids: Iterable[int]) -> Iterator[Any]:
    for batch in batches(ids):
        yield from session.exec(query.where(col(column).in_(batch))).all()


def among(query: Any, column: Any) -> Any:
    """For a query that is run so often that it is better built once. `rows_for` runs it."""
    return query.where(col(column).in_(bindparam("among")))


def rows_for(session: Session, query: Any, values: Iterable[Any]) -> Iterator[Any]:
    session.flush()
    for batch in batches(values):
        yield from session.connection().execute(query, {"among": batch}).all()


def delete_among(session: Session, column: Any, ids: Iterable[int], *conditions: Any) -> None:
    for batch in batches(ids):
        statement = delete(column.class_).where(column.in_(batch), *conditions)
        session.exec(statement.execution_options(synchronize_session=False))


def insert_rows(session: Session, table: Any, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Sequence[int]:
    """Stores rows of values for the columns of these names. Returns their new ids in order, if the table has such.

    SQLite gets them directly, since SQLAlchemy would spend several times as long on each row as it does. So
    every column with a default in Python needs its value, and times must have no zone.
    """
    if not rows:
        return []
    connection, table = session.connection(), getattr(table, "__table__", table)
    if connection.dialect.name != "sqlite":
        named = [dict(zip(names, row, strict=True)) for row in rows]
        if "id" in table.c:
            return connection.scalars(insert(table).returning(table.c.id, sort_by_parameter_order=True), named).all()
        connection.execute(insert(table), named)
        return []
    columns = {
        name: _for_sqlite(table.c[name].type, values, connection.dialect)
        for name, values in zip(names, zip(*rows, strict=True), strict=True)
        if values[0] is not None or values.count(None) < len(values)  # sqlite3 is slow to bind None.
    }
    listed = ", ".join(f'"{name}"' for name in columns)
    # A row at a time: for a statement of many, SQLite copies each page that it changes to a temporary file.
    statement = f"INSERT INTO {table.name} ({listed}) VALUES ({', '.join('?' * len(columns))})"
    connection.exec_driver_sql(statement, list(zip(*columns.values(), strict=True)))
    # There is one writer at a time, so the ids follow each other.
    last = connection.exec_driver_sql("SELECT last_insert_rowid()").scalar_one()
    return range(last - len(rows) + 1, last + 1) if "id" in table.c else []


def _for_sqlite(kind: Any, values: Sequence[Any], dialect: Dialect) -> Iterable[Any]:
    if isinstance(kind, DateTime):
        return [value and value.isoformat(" ", "microseconds") for value in values]
    convert = kind.dialect_impl(dialect).bind_processor(dialect)
    return map(convert, values) if convert else values
