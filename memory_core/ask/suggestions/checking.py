"""Keeps the ideas that are read as meant, and answered. Nothing is saved, and no model is loaded or called."""

from collections.abc import Iterator
from dataclasses import fields
from threading import Event
from typing import NamedTuple, NoReturn

from sqlmodel import Session

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model.loop import Budget
from memory_core.ask.router import route
from memory_core.ask.suggestions.ideas import Idea, Ideas
from memory_core.ask.themes import lasting_themes
from memory_core.ask.trace import Trace
from memory_core.encoders import Encoders
from memory_core.store.archive import Archive
from memory_core.store.scope import Scope
from memory_core.tables.operations import Result
from memory_core.tables.query import Query
from memory_core.tools.open_tables import OpenTables

WANTED, MOST_FIGURES = 6, 60


class Suggestion(NamedTuple):
    question: str
    reading: str
    """The calculation that answers it, in words."""


class _NeedsAModel(Exception):
    pass


def _refuse(*_: object, **__: object) -> NoReturn:
    raise _NeedsAModel


_NO_MODELS = Encoders(**{field.name: _refuse for field in fields(Encoders)})


def suggest(archive: Archive, session: Session, stop: Event) -> list[Suggestion]:
    """One of each kind in turn, until there are enough."""
    chosen: dict[Query, Suggestion] = {}

    def answered(ideas: Iterator[Idea]) -> Iterator[tuple[Query, Suggestion]]:
        for idea in ideas:
            if stop.is_set():
                return
            if idea.query not in chosen and (suggestion := check(archive, session, idea)):
                yield idea.query, suggestion

    kinds = [answered(ideas) for ideas in Ideas(OpenTables(archive, session, Scope(), None)).by_kind()]
    while kinds and len(chosen) < WANTED:
        kind = kinds.pop(0)
        if found := next(kind, None):
            chosen[found[0]] = found[1]
            kinds.append(kind)
    return list(chosen.values())


def check(archive: Archive, session: Session, idea: Idea) -> Suggestion | None:
    """Sends the question the way that any other goes."""
    # A page or a terminal would show other words than were checked.
    if not idea.question.isprintable() or "  " in idea.question:
        return None
    try:
        inquiry = Inquiry(archive, _NO_MODELS, session, Trace(question=idea.question, method="auto"), lambda _: None)
        if not _is_read_as(inquiry, idea.query):
            return None
        answer = route(inquiry, 1, None, Budget())
    except _NeedsAModel:
        return None
    if (
        answer.kind == "computed"
        and _are_alike(answer.query, idea.query)
        and _is_telling(idea.query, answer.rests_on[0])
    ):
        return Suggestion(idea.question, answer.reading or "")
    return None


def _is_read_as(inquiry: Inquiry, query: Query) -> bool:
    if inquiry.reading.themes:  # Any other would have the themes found, and saved.
        themes = lasting_themes(inquiry.session)
        return themes is not None and query.group_by == themes.name
    figure = inquiry.reading.figure
    return _are_alike(figure.query, query) and not figure.rivals


def _are_alike(read: Query | None, meant: Query) -> bool:
    """However many of a ranking are shown."""
    return read is not None and read.model_copy(update={"top": meant.top}) == meant


def _is_telling(query: Query, result: Result) -> bool:
    """A ranking has a winner and a loser, a split has several parts, and any other figure rests on some row."""
    if query.pick or query.operation == "highest":
        return len(result.among) > 1 and result.among[0].value.number != result.among[1].value.number
    if result.is_grouped:
        return 1 < len(result.figures) <= MOST_FIGURES
    return bool(result.rows)
