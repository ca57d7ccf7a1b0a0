"""The keyword index over passages: SQLite FTS5, fed with terms that are already stemmed and split."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Float, Integer, String, column, func, insert, literal_column, table
from sqlalchemy.sql import Select
from sqlmodel import Session, col, select

from memory_core.language.terms import index_terms
from memory_core.store.models import Message, Passage
from memory_core.store.scope import Scope

_INDEX = table("passage_terms", column("rowid", Integer), column("terms", String))


def add_passages(session: Session, passages: Sequence[tuple[Passage, str]]) -> None:
    """Stores new passages, each with the text by which it is to be found."""
    terms = [" ".join(index_terms(text)) for _, text in passages]
    session.add_all(passage for passage, _ in passages)
    session.flush()
    if rows := [{"rowid": passage.id, "terms": line} for (passage, _), line in zip(passages, terms, strict=True)]:
        session.connection().execute(insert(_INDEX), rows)


def search_passages(session: Session, terms: Sequence[str], scope: Scope, limit: int) -> dict[int, float]:
    """BM25 scores of the passages that hold any of the terms, best first."""
    if not terms:
        return {}
    rank = func.bm25(literal_column(_INDEX.name), type_=Float)
    query: Select[Any, Any] = select(_INDEX.c.rowid, rank).where(_INDEX.c.terms.match(" OR ".join(map(_quoted, terms))))
    if conditions := scope.conditions():
        query = query.join(Passage, col(Passage.id) == _INDEX.c.rowid).join(Message).where(*conditions)
    return {id_: -score for id_, score in session.connection().execute(query.order_by(rank).limit(limit))}


def count_passages(session: Session, term: str) -> int:
    return session.exec(select(func.count()).select_from(_INDEX).where(_INDEX.c.terms.match(_quoted(term)))).one()


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
