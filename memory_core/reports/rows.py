"""Every row behind an answer, or of a whole table, as CSV."""

from dataclasses import replace

from memory_core.ask.figures.computation import stored
from memory_core.ask.figures.revision import every_row
from memory_core.ask.trace import Computation, Trace
from memory_core.encoders import Encoders
from memory_core.labels.columns import BuiltInTables
from memory_core.reports.hiding import NOTHING, Hidden
from memory_core.reports.redaction import redacted
from memory_core.reports.sheets import row_sheet
from memory_core.store.archive import Archive
from memory_core.store.batches import batches
from memory_core.store.messages import load_messages
from memory_core.store.scope import Scope
from memory_core.tables.operations import Result
from memory_core.tables.rows import Rows


def computed_rows(archive: Archive, encoders: Encoders, trace: Trace, number: int, hidden: Hidden = NOTHING) -> bytes:
    computation = trace.computations[number]
    if trace.query and computation.cut():
        computation = every_row(archive, encoders, trace, trace.query)
    return _with_sources(archive, computation, hidden)


def chosen_rows(archive: Archive, result: Result, rows: Rows) -> bytes:
    """Some of a result's rows, such as those behind one bar."""
    return _with_sources(archive, stored(replace(result, rows=rows, figures=(), among=()), None))


def built_in_rows(archive: Archive, table: str) -> bytes:
    """Each row comes with its first message."""
    with archive.session() as session:
        result = Result.of(BuiltInTables(archive, session, Scope()).table(table))
        return _with_sources(archive, stored(result, None))


def _with_sources(archive: Archive, computation: Computation, hidden: Hidden = NOTHING) -> bytes:
    with archive.session() as session:
        loaded = (load_messages(session, ids) for ids in batches({row.message_id for row in computation.rows}))
        sources = {id_: redacted(message, hidden) for some in loaded for id_, message in some.items()}
    return row_sheet(redacted(computation, hidden), sources)
