"""Answers a question again, from a reading that the user has changed."""

from time import perf_counter

from memory_core.ask.calculation import answer_from, run_query
from memory_core.ask.history import save_trace
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Trace
from memory_core.encoders import Encoders
from memory_core.store.archive import Archive
from memory_core.tables.query import Query


def revise(archive: Archive, encoders: Encoders, earlier: Trace, query: Query, evidence: int = 10) -> Trace:
    """Saves and returns a new trace. Raises ThreadbackError, and saves nothing, if the query cannot be run."""
    started = perf_counter()
    trace = Trace(
        question=earlier.question,
        method="analytic",
        as_of=earlier.as_of,
        messages_total=earlier.messages_total,
        revises=earlier.id,
    )
    with archive.session() as session:
        inquiry = Inquiry(archive, encoders, session, trace, lambda _: None)
        answer_from(inquiry, query, run_query(inquiry, query).result, evidence)
        inquiry.draw_hops([item.id for item in trace.evidence])
    trace.seconds = perf_counter() - started
    save_trace(archive, trace)
    return trace
