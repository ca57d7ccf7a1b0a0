"""How a question was read, or might be, as parts to change. A change is computed and saved as a new question."""

from functools import partial

import streamlit as st

from memory_core import Memory, Trace
from memory_core.tables.query import Query
from memory_core.ui.ask import place
from memory_core.ui.shared import plain, shell
from memory_core.ui.shared.reading.parts import show_parts


def show_reading(memory: Memory, trace: Trace) -> bool:
    """False where there is none, or its table has gone since."""
    if not trace.query or trace.query.table not in (tables := memory.answers.queryable_tables()):
        return False
    show_parts(memory, tables, trace.query, partial(_run, memory, trace), f"question {trace.id}")
    return True


def offer_a_reading(memory: Memory, trace: Trace) -> None:
    """Where nothing was computed. It states no figure until it is run."""
    if trace.query or not (trace.suggestion or trace.method == "analytic"):
        return
    tables = memory.answers.queryable_tables()
    is_suggested = trace.suggestion and trace.suggestion.table in tables
    query = (
        trace.suggestion if trace.suggestion and is_suggested else Query(table=next(iter(tables)), operation="count")
    )
    with st.container(border=True, gap="xsmall"), shell.shown_errors():
        lead = "By its words alone, it asks for:" if trace.scan else "It can be read as:"
        plain.text(lead if is_suggested else "Choose a calculation:", "muted")
        show_parts(memory, tables, query, partial(_run, memory, trace), f"question {trace.id}")
        if st.button("Compute this", type="primary", icon=":material/calculate:"):
            _run(memory, trace, query)


def _run(memory: Memory, trace: Trace, query: Query) -> None:
    place.open_question(memory.answers.revise(trace, query).id)
    st.rerun()
