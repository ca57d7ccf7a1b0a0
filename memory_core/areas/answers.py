"""`Memory.answers`: asking in other ways than `Memory.ask`, exploring, and working on an answer that is saved."""

from collections.abc import Sequence
from threading import Thread
from typing import NamedTuple

from memory_core.areas.engine import Engine
from memory_core.ask.figures.computation import source_of
from memory_core.ask.figures.exploration import Exploration, View, explore
from memory_core.ask.figures.revision import revise
from memory_core.ask.history import PastQuestion, Turn, past_questions, save_trace, thread_of
from memory_core.ask.model.summary import price_estimate
from memory_core.ask.request import Asker, Question
from memory_core.ask.trace import Evidence, SummaryEstimate, Trace
from memory_core.filters import scope_of
from memory_core.ingest import revisions
from memory_core.ingest.question_models import warm_up
from memory_core.labels.columns import BuiltInTables
from memory_core.llm import ModelChoice
from memory_core.reports.hiding import Hidden, to_hide
from memory_core.reports.rows import built_in_rows, chosen_rows, computed_rows
from memory_core.spending import Meter
from memory_core.store.messages import all_speakers, count_messages, load_messages
from memory_core.store.models import Setting
from memory_core.store.scope import Scope
from memory_core.tables.builtin.roles import OWNER
from memory_core.tables.catalogue import load_queryable
from memory_core.tables.operations import Result
from memory_core.tables.people import main_name
from memory_core.tables.query import Query
from memory_core.tables.rows import Rows, rows_of
from memory_core.tables.spending import payer_column
from memory_core.tables.table import SENDER, Table
from memory_core.tools.open_tables import OpenTables


class Owner(NamedTuple):
    """Who "I" is in a question."""

    name: str | None
    is_chosen: bool
    """By the user. Otherwise it is a guess."""


class Answers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._archive = engine.archive
        self._warming: Thread | None = None

    def warm_up(self) -> None:
        """Loads the models that a question needs in the background, or begins to fetch them."""
        if not (self._warming and self._warming.is_alive()):
            self._warming = Thread(
                target=warm_up, args=[self._archive, self._engine.encoders], name="threadback-warm-up"
            )
            self._warming.start()

    def close(self) -> None:
        if self._warming:
            self._warming.join()

    def asker(self) -> Asker:
        """For the archive as it stands now. It saves nothing."""
        status = self._engine.status()
        shortfalls = status.shortfalls() or revisions.shortfalls(self._archive)
        return Asker(self._archive, self._engine.encoders, status.messages, shortfalls)

    def ask_unlisted(self, question: Question) -> Trace:
        """Without a model. The trace is saved, but kept out of the history."""
        trace = self.asker().ask(question)
        save_trace(self._archive, trace, listed=False)
        return trace

    def past(self, limit: int, offset: int, words: str) -> list[PastQuestion]:
        return past_questions(self._archive, limit, offset, words)

    def thread(self, trace_id: int) -> list[Turn]:
        return thread_of(self._archive, trace_id)

    def summary_estimate(self, trace: Trace, choice: ModelChoice) -> SummaryEstimate | None:
        """The trace's, for this model at today's prices. None if it no longer holds, since the archive has changed."""
        with self._archive.session() as session:
            scope = scope_of(session, trace.filters).narrowed(Scope(until=trace.as_of))
            messages = count_messages(session, scope) if scope else 0
        if not trace.summary_estimate or messages != trace.messages_total:
            return None
        estimate = trace.summary_estimate.model_copy()
        price_estimate(estimate, choice, Meter(self._archive))
        return estimate

    def revise(self, earlier: Trace, query: Query) -> Trace:
        """Computes a question again with a reading that the user changed, and saves that as a new one."""
        return revise(self._archive, self._engine.encoders, earlier, query, self._engine.status().shortfalls())

    def queryable_tables(self) -> dict[str, Table]:
        """The induced tables, and the outlines of the built-in ones."""
        with self._archive.session() as session:
            built_in = BuiltInTables(self._archive, session, Scope()).outlines
        return {table.name: table for table in load_queryable(self._archive)} | built_in

    def table(self, name: str) -> Table:
        """With all its rows, for the values to choose from."""
        with self._archive.session() as session:
            return OpenTables(self._archive, session, Scope(), None).open(name)[0].table

    def explore(self, view: View) -> Exploration:
        """Saves nothing."""
        return explore(self._archive, self._engine.encoders, view)

    def messages_behind(self, result: Result, rows: Rows) -> list[Evidence | None]:
        """For each row, the message that it was read from, unless that has just been forgotten."""
        sources = [source_of(result, row) for row in rows]
        with self._archive.session() as session:
            found = load_messages(session, [id_ for id_, _ in sources])
        return [Evidence(**dict(found[id_]), quote=quote) if id_ in found else None for id_, quote in sources]

    def owner(self) -> Owner:
        with self._archive.session() as session:
            return Owner(BuiltInTables(self._archive, session, Scope()).owner, bool(session.get(Setting, OWNER)))

    def payers(self, table_name: str) -> list[str]:
        """The speakers who paid for a table's rows. Whoever paid for most is first."""
        if (table := self.queryable_tables().get(table_name)) is None:
            return []
        with self._archive.session() as session:
            speakers = {main_name(name, table.main_names) for name in all_speakers(session)}
        paid = rows_of(table).counts((payer_column(table) or SENDER).name)
        names = dict.fromkeys(main_name(value.written, table.main_names) for value, _ in paid)
        return [name for name in names if name in speakers]

    def chosen_rows_csv(self, result: Result, rows: Rows) -> bytes:
        return chosen_rows(self._archive, result, rows)

    def hidden(self, words: Sequence[str], *, contacts: bool = False) -> Hidden:
        """What to black out for these words, with the other names that the archive knows for a person."""
        with self._archive.session() as session:
            return to_hide(session, words, contacts=contacts)

    def rows_csv(
        self, trace: Trace, number: int, redact: Sequence[str] = (), *, redact_contacts: bool = False
    ) -> bytes:
        """Every row behind one of the trace's computations."""
        hidden = self.hidden(redact, contacts=redact_contacts)
        return computed_rows(self._archive, self._engine.encoders, trace, number, hidden)

    def table_csv(self, table: str) -> bytes:
        """Every row of a built-in table."""
        return built_in_rows(self._archive, table)
