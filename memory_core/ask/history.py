"""Saved questions, each with its whole trace."""

from datetime import datetime
from typing import NamedTuple

from sqlmodel import col, select

from memory_core.ask.trace import Trace
from memory_core.errors import ThreadbackError
from memory_core.store.archive import Archive
from memory_core.store.models import Question


class PastQuestion(NamedTuple):
    id: int
    text: str
    asked: datetime


def save_trace(archive: Archive, trace: Trace, *, listed: bool = True) -> None:
    row = Question(
        text=trace.question, asked=trace.asked, trace=trace.model_dump(mode="json", exclude={"id"}), listed=listed
    )
    with archive.session() as session, session.begin():
        session.add(row)
    trace.id = row.id


def load_trace(archive: Archive, trace_id: int) -> Trace:
    with archive.session() as session:
        row = session.get(Question, trace_id)
    if row is None:
        raise ThreadbackError(f"This archive has no question {trace_id}. Pick one from its history.")
    return Trace.model_validate(row.trace | {"id": row.id})


def past_questions(archive: Archive, limit: int) -> list[PastQuestion]:
    query = select(Question.id, Question.text, Question.asked).where(col(Question.listed))
    with archive.session() as session:
        return [PastQuestion(*row) for row in session.exec(query.order_by(col(Question.id).desc()).limit(limit))]
