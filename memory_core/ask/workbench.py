"""The tables as one question may see them, and the results that its tools have made from them."""

from dataclasses import replace
from datetime import date
from functools import cached_property

from sqlmodel import Session, col, select

from memory_core.ask.finding import Computed, ToolError
from memory_core.graph import nodes
from memory_core.graph.nodes import Node
from memory_core.language.wording import shortened
from memory_core.store.archive import Archive
from memory_core.store.models import Message
from memory_core.store.table_models import StoredRecord
from memory_core.tables.catalogue import load_tables
from memory_core.tables.operations import Result
from memory_core.tables.table import Row, Table


class Workbench:
    def __init__(self, archive: Archive, session: Session, as_of: date | None) -> None:
        self._archive = archive
        self._session = session
        self._as_of = as_of
        self.results: dict[str, Computed] = {}
        """By handle: r1, r2 and so on."""
        self.located: dict[date, Node] = {}
        """The days that event_locate gave, so that a filter on one is drawn as following from it."""

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        tables = load_tables(self._archive)
        return _known_by(self._session, tables, self._as_of) if tables and self._as_of else tables

    def open(self, source: str) -> tuple[Result, Node]:
        """A table by its name, or an earlier result by its handle."""
        name = source.strip()
        if earlier := self.results.get(name.strip("[]")):
            return earlier.result, earlier.node
        named = [table for table in self.tables if table.name.casefold() == name.casefold()]
        if table := next((table for table in named if table.name == name), next(iter(named), None)):
            return Result.of(table), nodes.table(table.name)
        known = ", ".join([*(table.name for table in self.tables[:20]), *self.results]) or "none"
        raise ToolError(f"There is no table or result “{shortened(source, 40)}”. Those that exist: {known}.")


def _known_by(session: Session, tables: tuple[Table, ...], day: date) -> tuple[Table, ...]:
    """Without what was said after the day. A row whose messages have no time goes by its own date."""
    with_records = col(Message.id).in_(select(StoredRecord.message_id))
    sent = session.exec(select(Message.id, Message.time).where(with_records)).all()
    later = {id_ for id_, time in sent if time and time.date() > day}
    timeless = {id_ for id_, time in sent if time is None}

    def known(row: Row) -> Row | None:
        in_time = row.time is not None and row.time.date() <= day
        ids = tuple(id_ for id_ in row.message_ids if id_ not in later and (in_time or id_ not in timeless))
        cells = {name: cell for name, cell in row.cells.items() if cell.message_id in ids}
        return replace(row, message_ids=ids, cells=cells) if ids else None

    return tuple(replace(table, rows=tuple(filter(None, map(known, table.rows)))) for table in tables)
