"""Statements over more ids than one may have parameters."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import delete
from sqlmodel import Session, col

BATCH = 2000


def batches(ids: Iterable[int]) -> Iterator[list[int]]:
    ordered = sorted(ids)
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))


def rows_among(session: Session, query: Any, column: Any, ids: Iterable[int]) -> Iterator[Any]:
    for batch in batches(ids):
        yield from session.exec(query.where(col(column).in_(batch))).all()


def delete_among(session: Session, column: Any, ids: Iterable[int], *conditions: Any) -> None:
    for batch in batches(ids):
        statement = delete(column.class_).where(column.in_(batch), *conditions)
        session.exec(statement.execution_options(synchronize_session=False))
