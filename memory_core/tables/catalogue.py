"""An archive's tables, induced again only when its records or the user's edits have changed."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.store.archive import Archive
from memory_core.store.table_models import CellEdit, ColumnEdit, StoredRecord
from memory_core.tables.drafts import Draft, DraftRow, draft_tables
from memory_core.tables.edits import apply_edits
from memory_core.tables.naming import unused_name
from memory_core.tables.sightings import load_sightings
from memory_core.tables.table import Table


@dataclass(frozen=True)
class Catalogue:
    tables: tuple[Table, ...]
    drafts: dict[str, Draft]
    """What each table was made from, by its name."""
    loose: list[DraftRow]
    """Records that are like no other yet."""


_induced: WeakKeyDictionary[Archive, tuple[object, Catalogue]] = WeakKeyDictionary()


def load_tables(archive: Archive) -> tuple[Table, ...]:
    """Those with most sources first. They are shared between callers, who must not change them."""
    return load_catalogue(archive).tables


def load_catalogue(archive: Archive) -> Catalogue:
    with archive.session() as session:
        # Read first, so that a write during induction makes the result stale and not wrongly current.
        version = _version(session)
        if archive not in _induced or _induced[archive][0] != version:
            _induced[archive] = version, _induce(session)
    return _induced[archive][1]


def _version(session: Session) -> object:
    ids = col(StoredRecord.id), col(CellEdit.id), col(ColumnEdit.id)
    return [tuple(session.exec(select(func.count(id_), func.max(id_))).one()) for id_ in ids]


def _induce(session: Session) -> Catalogue:
    drafts, loose = draft_tables(load_sightings(session))
    apply_edits(session, drafts)
    tables = []
    named: dict[str, Draft] = {}
    for draft in drafts:
        table = draft.finish()
        name = unused_name(table.name, named)
        named[name] = draft
        tables.append(replace(table, name=name))
    return Catalogue(tuple(tables), named, loose)
