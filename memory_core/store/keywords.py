"""The keyword index over passages, fed with terms that are already stemmed and split.

SQLite has FTS5. PostgreSQL's text search knows nothing of a word's rarity, so there the terms are an indexed array and
the same BM25 is worked out in SQL.
"""

import math
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Float, Integer, String, Text, cast, column, func, insert, literal_column, table
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.sql import Select
from sqlmodel import Session, col, select

from memory_core.language.terms import index_terms
from memory_core.store.models import Message, Passage
from memory_core.store.scope import Scope

_FTS = table("passage_terms", column("rowid", Integer), column("terms", String))
_ARRAYS = table("passage_terms", column("rowid", Integer), column("terms", ARRAY(Text)))
_K1, _B = 1.2, 0.75
_LENGTH_SAMPLE = 2000


def add_passages(session: Session, passages: Sequence[tuple[Passage, str]]) -> None:
    """Stores new passages, each with the text by which it is to be found."""
    terms = [index_terms(text) for _, text in passages]
    session.add_all(passage for passage, _ in passages)
    session.flush()
    index_passages(session, {passage.id: own for (passage, _), own in zip(passages, terms, strict=True)})


def index_passages(session: Session, terms: dict[int, list[str]]) -> None:
    """A passage's terms leave the index when it is deleted."""
    index, stored = (_FTS, " ".join) if _has_fts(session) else (_ARRAYS, list)
    if terms:
        session.connection().execute(insert(index), [{"rowid": id_, "terms": stored(t)} for id_, t in terms.items()])


def search_passages(session: Session, terms: Sequence[str], scope: Scope, limit: int) -> dict[int, float]:
    """BM25 scores of the passages that hold any of the terms, best first."""
    if not terms:
        return {}
    if _has_fts(session):
        index, score = _FTS, -func.bm25(literal_column(_FTS.name), type_=Float)
    else:
        index, score = _ARRAYS, _bm25(session, terms)
    ranked = score.label("score")
    query: Select[Any, Any] = select(index.c.rowid, ranked).where(_holds_any(session, terms))
    if conditions := scope.conditions():
        query = query.join(Passage, col(Passage.id) == index.c.rowid).join(Message).where(*conditions)
    return dict(session.connection().execute(query.order_by(ranked.desc(), index.c.rowid).limit(limit)).all())


def count_passages(session: Session, term: str) -> int:
    index = _FTS if _has_fts(session) else _ARRAYS
    return session.exec(select(func.count()).select_from(index).where(_holds_any(session, [term]))).one()


def _has_fts(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def _holds_any(session: Session, terms: Sequence[str]) -> ColumnElement[bool]:
    if _has_fts(session):
        return _FTS.c.terms.match(" OR ".join('"' + term.replace('"', '""') + '"' for term in terms))
    return _ARRAYS.c.terms.overlap(list(terms))  # type: ignore[no-any-return]


def _bm25(session: Session, terms: Sequence[str]) -> Any:
    length = func.cardinality(_ARRAYS.c.terms, type_=Float)
    sample = select(length.label("length")).limit(_LENGTH_SAMPLE).subquery()
    usual_length = float(session.exec(select(func.avg(sample.c.length))).one() or 1)
    total = session.exec(select(func.count()).select_from(_ARRAYS)).one()
    counts = [count_passages(session, term) for term in terms]
    rarities = [max(math.log((total - count + 0.5) / (count + 0.5)), 1e-6) for count in counts]
    asked = func.unnest(cast(list(terms), ARRAY(Text)), cast(rarities, ARRAY(Float)))
    asked = asked.table_valued("term", column("rarity", Float)).render_derived()
    held = func.cardinality(func.array_positions(_ARRAYS.c.terms, asked.c.term), type_=Float)
    each = asked.c.rarity * held * (_K1 + 1) / (held + _K1 * (1 - _B + _B * length / usual_length))
    return select(func.sum(each)).select_from(asked).correlate(_ARRAYS).scalar_subquery()
