"""The tables as one question may see them, and the results that its tools have made from them."""

from dataclasses import replace
from datetime import date
from functools import cached_property

from sqlmodel import Session, col, select

from memory_core.graph import nodes
from memory_core.graph.nodes import Node
from memory_core.labels.columns import TABLE_OF, BuiltInTables
from memory_core.language.wording import shortened
from memory_core.store.archive import Archive
from memory_core.store.models import StoredMessage
from memory_core.store.scope import Scope
from memory_core.store.table_models import StoredRecord
from memory_core.tables.catalogue import load_queryable
from memory_core.tables.operations import Result
from memory_core.tables.table import Row, Table
from memory_core.tools.finding import Computed, ToolError


class OpenTables:
    def __init__(self, archive: Archive, session: Session, scope: Scope, as_of: date | None) -> None:
        self._archive = archive
        self._session = session
        self._scope = scope
        self.built_in = BuiltInTables(archive, session, scope, as_of)
        self.results: dict[str, Computed] = {}
        """By handle: r1, r2 and so on."""
        self.located: dict[date, Node] = {}
        """The days that event_locate gave, so that a filter on one is drawn as following from it."""

    @cached_property
    def induced(self) -> tuple[Table, ...]:
        tables = load_queryable(self._archive)
        return _within(self._session, tables, self._scope) if tables and self._scope != Scope() else tables

    def open(self, source: str) -> tuple[Result, Node]:
        """A table by its name, or an earlier result by its handle."""
        name = source.strip()
        if earlier := self.results.get(name.strip("[]")):
            return earlier.result, earlier.node
        induced = () if name in TABLE_OF.values() else self.induced
        named = [table for table in induced if table.name.casefold() == name.casefold()]
        if table := next((table for table in named if table.name == name), next(iter(named), None)):
            return Result.of(table), nodes.table(table.name)
        if whole := next((whole for whole in self.built_in.outlines if whole.casefold() == name.casefold()), None):
            return Result.of(self.built_in.table(whole)), nodes.table(whole)
        known = ", ".join([*(table.name for table in self.induced[:20]), *self.built_in.outlines, *self.results])
        raise ToolError(f"There is no table or result “{shortened(source, 40)}”. Those that exist: {known}.")


def _within(session: Session, tables: tuple[Table, ...], scope: Scope) -> tuple[Table, ...]:
    """The rows that were seen in a message in scope. A row whose messages have no time goes by its own date."""
    with_records = col(StoredMessage.id).in_(select(StoredRecord.message_id))
    passing = replace(scope, since=None, until=None).conditions()
    sent = dict(session.exec(select(StoredMessage.id, StoredMessage.time).where(with_records, *passing)).all())
    first, last = scope.since or date.min, scope.until or date.max

    def is_in_scope(row: Row, id_: int) -> bool:
        time = sent.get(id_) or row.time
        return id_ in sent and (first <= time.date() <= last if time else not (scope.since or scope.until))

    def known(row: Row) -> Row | None:
        ids = tuple(id_ for id_ in row.message_ids if is_in_scope(row, id_))
        if len(ids) in (0, len(row.message_ids)):
            return row if ids else None
        # A cell is traced to the first message that showed it. What only a later one added was not known yet.
        earlier = row.message_ids[: row.message_ids.index(ids[-1])]
        cells = {
            name: cell if cell.message_id in ids else replace(cell, message_id=ids[0], span=None, box=None)
            for name, cell in row.cells.items()
            if cell.message_id in ids or cell.message_id in earlier
        }
        return replace(row, message_ids=ids, cells=cells, sender=row.sender if ids[0] == row.message_ids[0] else "")

    return tuple(replace(table, rows=tuple(filter(None, map(known, table.rows)))) for table in tables)
