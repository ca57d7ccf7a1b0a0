"""An archive's tables, brought up to date only when its records or the user's edits have changed.

They are kept in memory alone, so that forgetting a message leaves its words in no file.
"""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.store.archive import Archive
from memory_core.store.memo import count_rows
from memory_core.store.models import Work
from memory_core.store.table_models import CellEdit, ColumnEdit, RecordRuling, StoredRecord
from memory_core.tables.accounts import claim, claim_for_spending, left_out_in_words
from memory_core.tables.all_spending import AllSpending, join_spending
from memory_core.tables.drafting import Drafter
from memory_core.tables.drafts import DraftRow, TableDraft
from memory_core.tables.edits import apply_edits
from memory_core.tables.loading import SightingLoader
from memory_core.tables.naming import unused_name
from memory_core.tables.payments import name_payers
from memory_core.tables.people import main_names
from memory_core.tables.rulings import Rulings
from memory_core.tables.spending import with_spending
from memory_core.tables.table import Table

ALWAYS_CURRENT_RECORDS = 5000
"""With fewer, tables are so quick to bring up to date that they never lag behind an import."""
LAG_SECONDS = 30
_STAGES_THAT_ADD_RECORDS = ("tables", "ocr")


@dataclass(frozen=True)
class Catalogue:
    tables: tuple[Table, ...]
    drafts: dict[str, TableDraft]
    """What each table was made from, by its name."""
    loose: list[DraftRow]
    """Records that are like no other yet."""
    rulings: Rulings
    spending: AllSpending | None = None


class _Extent(NamedTuple):
    rows: int
    last_id: int | None


class _Version(NamedTuple):
    records: _Extent
    edits: tuple[_Extent, ...]


@dataclass
class _Induced:
    catalogue: Catalogue
    version: _Version
    loader: SightingLoader
    drafter: Drafter
    finished: float = field(default_factory=monotonic)

    def with_names(self, names: dict[str, str]) -> Catalogue:
        """Merging two names changes no row, so nothing is induced again."""
        if any(table.main_names != names for table in self.catalogue.tables[:1]):
            tables = tuple(replace(table, main_names=names) for table in self.catalogue.tables)
            if spending := self.catalogue.spending:
                spending = replace(spending, table=replace(spending.table, main_names=names))
            self.catalogue = replace(self.catalogue, tables=tables, spending=spending)
        return self.catalogue


_induced: WeakKeyDictionary[Archive, _Induced] = WeakKeyDictionary()
_locks: WeakKeyDictionary[Archive, threading.Lock] = WeakKeyDictionary()


def load_tables(archive: Archive) -> tuple[Table, ...]:
    """Those with most sources first. They are shared between callers, who must not change them."""
    return load_catalogue(archive).tables


def load_queryable(archive: Archive) -> tuple[Table, ...]:
    """As questions see them: with a column of what was spent, and with the table of all spending."""
    catalogue = load_catalogue(archive)
    return (*map(with_spending, catalogue.tables), *([catalogue.spending.table] if catalogue.spending else []))


def load_catalogue(archive: Archive) -> Catalogue:
    with _locks.setdefault(archive, threading.Lock()), archive.session() as session:
        # Read first, so that a write during induction makes the result stale and not wrongly current.
        records, *edits = (extent(session, table) for table in (StoredRecord, CellEdit, ColumnEdit, RecordRuling))
        version, known = _Version(records, tuple(edits)), _induced.get(archive)
        if known and (known.version == version or _may_lag(session, known, version)):
            return known.with_names(main_names(session))
        _induced.pop(archive, None)  # If this is interrupted, nothing half done is built on.
        loader, drafter = (known.loader, known.drafter) if known else (SightingLoader(), Drafter())
        known = _induced[archive] = _Induced(_induce(session, loader, drafter), version, loader, drafter)
        return known.with_names(main_names(session))


def induce_afresh(session: Session) -> Catalogue:
    """As this transaction sees them."""
    return _induce(session, SightingLoader(), Drafter())


def extent(session: Session, table: Any, *conditions: Any) -> _Extent:
    if conditions:
        return _Extent(*session.exec(select(func.count(), func.max(table.id)).where(*conditions)).one())
    return _Extent(count_rows(session, table), session.exec(select(func.max(table.id))).one())


def _may_lag(session: Session, known: _Induced, version: _Version) -> bool:
    """Only behind an import, of which an answer warns anyway, and never behind an edit or a deletion."""
    records = known.version.records
    if records.rows < ALWAYS_CURRENT_RECORDS or monotonic() - known.finished > LAG_SECONDS:
        return False
    importing = select(Work.message_id).where(col(Work.stage).in_(_STAGES_THAT_ADD_RECORDS)).limit(1)
    return (
        version.edits == known.version.edits
        and session.exec(importing).first() is not None
        and extent(session, StoredRecord, col(StoredRecord.id) <= (records.last_id or 0)) == records
    )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Tables are millions of lasting objects and no cycles. Looking for cycles among them took 40% of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collector_paused()
def _induce(session: Session, loader: SightingLoader, drafter: Drafter) -> Catalogue:
    sightings = loader.load(session)
    rulings = Rulings(session.exec(select(RecordRuling).order_by(col(RecordRuling.id))).all(), sightings)
    drafts, outside = drafter.draft(sightings, rulings)
    outside = rulings.apply(drafts, outside)
    for draft in (draft for draft in drafts if draft.is_told):
        name_payers(draft)
    apply_edits(session, drafts)
    claim(drafts, outside)
    tables = []
    named: dict[str, TableDraft] = {}
    for draft in drafts:
        table = draft.finish()
        name = unused_name(table.name, named)
        named[name] = draft
        tables.append(replace(table, name=name))
    claim_for_spending(tables, named, outside)
    if spending := join_spending(tables, named, rulings):
        left_out = left_out_in_words(spending.table, [named[name] for name in spending.table.joins])
        spending = replace(spending, table=replace(spending.table, left_out=left_out))
    for place, table in enumerate(tables):
        is_joined = spending and table.name in spending.table.joins and not table.is_told
        told = [row for row in spending.table.rows if row.is_told] if spending and is_joined else []
        tables[place] = replace(table, left_out=left_out_in_words(table, [named[table.name]], told))
    loose = [row for row in outside if not row.sightings[0].left_out]
    return Catalogue(tuple(tables), named, loose, rulings, spending)
