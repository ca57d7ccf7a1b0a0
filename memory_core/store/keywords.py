"""The keyword index over passages, fed with terms that are already stemmed and split.

SQLite has FTS5. PostgreSQL's text search knows nothing of a word's rarity, so there the terms are an indexed array and
the same BM25 is worked out in SQL.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, combinations
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Float,
    Integer,
    String,
    Text,
    cast,
    column,
    exists,
    func,
    literal_column,
    table,
    union_all,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.sql import Select, TableClause
from sqlmodel import Session, col, select

from memory_core.language.terms import index_terms
from memory_core.store.batches import BATCH, insert_rows
from memory_core.store.memo import count_rows
from memory_core.store.models import Image, Passage, StoredMessage
from memory_core.store.scope import Scope

STAGE = "keywords"
"""The name under which messages wait in the queue to be indexed."""

_FTS = table("passage_terms", column("rowid", Integer), column("terms", String))
_ARRAYS = table("passage_terms", column("rowid", Integer), column("terms", ARRAY(Text)))
_AFTER_LATIN = "\u0370"
_K1, _B = 1.2, 0.75
_LENGTH_SAMPLE = 2000
# Finding a passage is cheap and scoring it is not, so a search that finds more than this scores only the likeliest.
MOST_SCORED = 20_000
SCORED_PER_TERM = 2500
COMMON_TERMS_COMBINED = 3


def add_passages(session: Session, passages: Sequence[tuple[Passage, str]]) -> None:
    """Stores new passages, each with the text by which it is to be found."""
    terms = [index_terms(text) for _, text in passages]
    session.add_all(passage for passage, _ in passages)
    session.flush()
    index_passages(session, {passage.id: own for (passage, _), own in zip(passages, terms, strict=True)})


def index_passages(session: Session, terms: dict[int, list[str]]) -> None:
    """A passage's terms leave the index when it is deleted."""
    index, stored = (_FTS, " ".join) if _has_fts(session) else (_ARRAYS, list)
    insert_rows(session, index, ("rowid", "terms"), list(zip(terms, map(stored, terms.values()), strict=True)))


def search_passages(
    session: Session, terms: Sequence[str], scope: Scope, limit: int, occurrences: Callable[[str], int] | None = None
) -> dict[int, float]:
    """BM25 scores of the passages that hold any of the terms, best first.

    `occurrences` stands in for `count_passages`, for a caller that remembers its counts.
    """
    if not terms:
        return {}
    counts = dict(zip(terms, map(occurrences or partial(count_passages, session), terms), strict=True))
    index = _index(session)
    score = -func.bm25(literal_column(_FTS.name), type_=Float) if _has_fts(session) else _bm25(session, counts)
    ranked = score.label("score")
    query: Select[Any, Any] = select(index.c.rowid, ranked).where(_holds(session, terms))
    if sum(counts.values()) <= MOST_SCORED or count_rows(session, StoredMessage) <= MOST_SCORED:
        query = query.where(*_within(session, scope))
    else:
        # Adding 0 stops FTS5 from looking up each id, and working out every term's rarity again each time.
        query = query.where((index.c.rowid + 0).in_(_candidates(session, counts, scope)))
    return dict(session.connection().execute(query.order_by(ranked.desc(), index.c.rowid).limit(limit)).all())


def count_passages(session: Session, term: str) -> int:
    return session.exec(select(func.count()).select_from(_index(session)).where(_holds(session, [term]))).one()


def messages_holding(session: Session, terms: Sequence[str], *, images_only: bool = False) -> set[int]:
    """All that have a passage with every term. A model's rewrite of a message is not the message."""
    if not terms:
        return set()
    index = _index(session)
    query = select(Passage.message_id).join_from(index, Passage, col(Passage.id) == index.c.rowid)
    query = query.where(_holds(session, terms, every=True), col(Passage.statement).is_(None))
    query = query.where(col(Passage.image_hash).is_not(None)) if images_only else query
    return set(session.connection().scalars(query).all())


def passages_beyond_latin(session: Session, limit: int) -> list[int]:
    """The latest that have a term in another script. Such terms sort last, so FTS5 reads no others."""
    if _has_fts(session):
        create = "CREATE VIRTUAL TABLE IF NOT EXISTS temp.passage_words USING fts5vocab(main, passage_terms, instance)"
        session.connection().exec_driver_sql(create)
        words = table("passage_words", column("doc", Integer), column("term", String))
        query = select(words.c.doc).where(words.c.term >= _AFTER_LATIN).distinct().order_by(words.c.doc.desc())
    else:
        is_beyond = func.array_to_string(_ARRAYS.c.terms, "").regexp_match(f"[^\x01-{chr(ord(_AFTER_LATIN) - 1)}]")
        query = select(_ARRAYS.c.rowid).where(is_beyond).order_by(_ARRAYS.c.rowid.desc())
    return list(session.exec(query.limit(limit)))


def texts_holding(session: Session, term: str, *, images_only: bool = False) -> Iterable[tuple[int, str]]:
    """The message and the words of every passage with the term, as they are read."""
    index, whole = _index(session), func.coalesce(Image.text, StoredMessage.text)
    query = (
        select(Passage.message_id, func.substr(whole, Passage.start + 1, Passage.end - Passage.start))
        .join_from(index, Passage, col(Passage.id) == index.c.rowid)
        .join(StoredMessage, col(StoredMessage.id) == Passage.message_id)
        .join(Image, col(Image.hash) == Passage.image_hash, isouter=not images_only)
        .where(_holds(session, [term]), col(Passage.statement).is_(None))
    )
    return chain.from_iterable(session.connection().execute(query).partitions(BATCH))


def _candidates(session: Session, counts: dict[str, int], scope: Scope) -> Any:
    """All of a narrow scope. Otherwise all that hold a rare term, and the latest for each mix of the next rarest.

    So an old passage is passed over only when thousands of later ones share as many of those terms.
    """
    if scope != Scope() and _count_messages(session, scope) <= MOST_SCORED:
        return select(Passage.id).join(StoredMessage).where(*scope.conditions())
    index = _index(session)
    holders = select(index.c.rowid).where(*_within(session, scope)).correlate(None)
    rare = [term for term, count in counts.items() if count <= SCORED_PER_TERM]
    common = sorted((term for term in counts if term not in rare), key=counts.__getitem__)[:COMMON_TERMS_COMBINED]
    parts = [holders.where(_holds(session, rare))] if rare else []
    for mix in (mix for size in range(len(common)) for mix in combinations(common, size + 1)):
        latest = holders.where(_holds(session, mix, every=True)).order_by(index.c.rowid.desc()).limit(SCORED_PER_TERM)
        parts.append(select(latest.subquery().c.rowid))
    return union_all(*parts)


def _count_messages(session: Session, scope: Scope) -> int:
    """It stops just past MOST_SCORED."""
    some = select(StoredMessage.id).where(*scope.conditions()).limit(MOST_SCORED + 1).subquery()
    return session.exec(select(func.count()).select_from(some)).one()


def _within(session: Session, scope: Scope) -> list[ColumnElement[bool]]:
    held = scope.holds(Passage.message_id)
    return [exists().where(col(Passage.id) == _index(session).c.rowid, *held).correlate_except(Passage)] if held else []


def _index(session: Session) -> TableClause:
    return _FTS if _has_fts(session) else _ARRAYS


def _has_fts(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def _holds(session: Session, terms: Sequence[str], *, every: bool = False) -> ColumnElement[bool]:
    if _has_fts(session):
        quoted = ('"' + term.replace('"', '""') + '"' for term in terms)
        return _FTS.c.terms.match((" AND " if every else " OR ").join(quoted))
    held = _ARRAYS.c.terms
    return held.contains(list(terms)) if every else held.overlap(list(terms))


def _bm25(session: Session, counts: dict[str, int]) -> Any:
    length = func.cardinality(_ARRAYS.c.terms, type_=Float)
    sample = select(length.label("length")).limit(_LENGTH_SAMPLE).subquery()
    usual_length = float(session.exec(select(func.avg(sample.c.length))).one() or 1)
    total = session.exec(select(func.count()).select_from(_ARRAYS)).one()
    rarities = [max(math.log((total - count + 0.5) / (count + 0.5)), 1e-6) for count in counts.values()]
    pairs = func.unnest(cast(list(counts), ARRAY(Text)), cast(rarities, ARRAY(Float)))
    asked = pairs.table_valued("term", column("rarity", Float)).render_derived()
    held = func.cardinality(func.array_positions(_ARRAYS.c.terms, asked.c.term), type_=Float)
    each = asked.c.rarity * held * (_K1 + 1) / (held + _K1 * (1 - _B + _B * length / usual_length))
    return select(func.sum(each)).select_from(asked).correlate(_ARRAYS).scalar_subquery()
