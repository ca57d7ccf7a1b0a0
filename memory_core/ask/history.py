"""Saved questions, each with its whole trace."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import func, update
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from memory_core.ask.trace import Trace
from memory_core.errors import ThreadbackError
from memory_core.llm import ModelCall
from memory_core.store.archive import Archive
from memory_core.store.memo import writing_aside
from memory_core.store.models import LARGEST_ID, Setting, StoredQuestion, now

FORGOTTEN_QUESTION = "(forgotten)"
FORGOTTEN_ANSWER = "This answer was forgotten, because it rested on a forgotten message. Ask again."
FORGOTTEN_ERROR = "The call failed. The reason went with what was forgotten."
_TRUSTED_FROM = "answers_trusted_from"
"""A question that began before this time may have read messages that have since been forgotten."""
_KEPT = (
    "follows",
    "asked",
    "method",
    "model",
    "as_of",
    "messages_read",
    "messages_total",
    "without",
    "seconds",
    "error_kind",
)


class PastQuestion(NamedTuple):
    id: int
    text: str
    asked: datetime


class Turn(NamedTuple):
    """A question in a thread."""

    id: int
    calls: list[ModelCall]


def save_trace(archive: Archive, trace: Trace, *, listed: bool = True, after: int | None = None) -> None:
    """It joins the thread of the question that it comes `after`, follows or revises."""
    with writing_aside(archive.engine) as session:
        # Writing first takes the lock, so that no forgetting can begin between the check and the saving.
        session.exec(update(Setting).where(col(Setting.key) == _TRUSTED_FROM).values(value=Setting.value))
        trusted_from = session.get(Setting, _TRUSTED_FROM)
        is_stale = trusted_from and trace.asked < datetime.fromisoformat(trusted_from.value)
        saved = emptied(trace, keep_question=False) if is_stale else trace
        row = StoredQuestion(text=saved.question, asked=saved.asked, trace=stored(saved), listed=listed)
        if before := after or trace.follows or trace.revises:
            row.thread = session.exec(_start_of_thread(before)).first()
        session.add(row)
    trace.id, trace.provenance = row.id, None


def stored(trace: Trace) -> dict[str, Any]:
    provenance = trace.provenance and trace.provenance.model_dump()
    return trace.model_dump(mode="json", exclude={"id"}) | {"provenance": provenance}


def emptied(trace: Trace, *, keep_question: bool) -> Trace:
    """It names what is kept, so that a field which is added to the trace later goes too."""
    return Trace(
        question=trace.question if keep_question else FORGOTTEN_QUESTION,
        answer=FORGOTTEN_ANSWER,
        calls=[call.model_copy(update={"error": call.error and FORGOTTEN_ERROR}) for call in trace.calls],
        forgotten=True,
        **{name: getattr(trace, name) for name in _KEPT},
    )


def distrust_answers(session: Session) -> None:
    """Until `trust_new_answers`, every trace is saved empty."""
    session.merge(Setting(key=_TRUSTED_FROM, value=datetime.max.replace(tzinfo=UTC).isoformat()))


def trust_new_answers(archive: Archive) -> None:
    archive.set_setting(_TRUSTED_FROM, now().isoformat())


def load_trace(archive: Archive, trace_id: int) -> Trace:
    with archive.session() as session:
        row = session.get(StoredQuestion, trace_id) if 0 < trace_id <= LARGEST_ID else None
    if row is None:
        raise ThreadbackError(f"This archive has no question {trace_id}. Pick one from its history.")
    return Trace.model_validate(row.trace | {"id": row.id, "provenance": None})


def thread_of(archive: Archive, trace_id: int) -> list[Turn]:
    """Oldest first. Only their calls are loaded, since a thread can be long and a trace large."""
    with archive.session() as session:
        if (start := session.exec(_start_of_thread(trace_id)).first()) is None:
            return []
        query = (
            select(StoredQuestion.id, col(StoredQuestion.trace)["calls"])
            .where((col(StoredQuestion.id) == start) | (col(StoredQuestion.thread) == start))
            .order_by(col(StoredQuestion.id))
        )
        return [Turn(id_, list(map(ModelCall.model_validate, calls or []))) for id_, calls in session.exec(query)]


def _start_of_thread(trace_id: int) -> SelectOfScalar[int]:
    return select(func.coalesce(StoredQuestion.thread, StoredQuestion.id)).where(StoredQuestion.id == trace_id)


def past_questions(archive: Archive, limit: int, offset: int = 0, words: str = "") -> list[PastQuestion]:
    """Those that hold all the `words`, newest first."""
    holding = (col(StoredQuestion.text).icontains(word, autoescape=True) for word in words.split())
    query = (
        select(StoredQuestion.id, StoredQuestion.text, StoredQuestion.asked)
        .where(col(StoredQuestion.listed), *holding)
        .order_by(col(StoredQuestion.id).desc())
    )
    with archive.session() as session:
        return [PastQuestion(*row) for row in session.exec(query.offset(offset).limit(limit))]


def earlier_questions(archive: Archive, trace_id: int, limit: int) -> list[Trace]:
    """That question and those that it follows, oldest first. They end at one that has been forgotten."""
    traces = [load_trace(archive, trace_id)]
    with suppress(ThreadbackError):  # A comparison's goes when its run is deleted.
        while traces[0].follows and len(traces) < limit:
            traces.insert(0, load_trace(archive, traces[0].follows))
    return list(takewhile(lambda trace: not trace.forgotten, traces[::-1]))[::-1]
