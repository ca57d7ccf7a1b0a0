"""Reads a question as a calculation.

Its `Parts` are found once. A `Binding` links its other words to one table, and `asked` says what kind of figure it is.
`Conditions` and `Combined` work out which rows it means, and `query_for` what to do with them. Of the tables that give
a query, the one that fits best is taken.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Protocol

import regex
from sqlmodel import Session

from memory_core.errors import ThreadbackError
from memory_core.graph.times import archive_span
from memory_core.labels.columns import TABLE_OF, BuiltInTables
from memory_core.labels.scans import Scan
from memory_core.question.figures.binding import Binding
from memory_core.question.figures.built_in import BuiltInLexicon
from memory_core.question.figures.calculation import query_for
from memory_core.question.figures.combining import Combined
from memory_core.question.figures.conditions import Conditions, Test
from memory_core.question.figures.lexicon import Lexicon
from memory_core.question.figures.parts import Parts
from memory_core.question.figures.payers import check_people, for_whom
from memory_core.question.figures.payments import PaymentsLexicon, asks_of_payments
from memory_core.question.figures.pieces import NotCovered, Unclear
from memory_core.question.figures.proposals import propose_label, propose_scan
from memory_core.question.kinds import kind_asked
from memory_core.question.names import Names
from memory_core.question.vocabulary import COUNTING, EXTREMES, pattern
from memory_core.tables.operations import WHEN, QueryError, has_rows
from memory_core.tables.query import Query
from memory_core.tables.spending import records_spending, records_whole_purchases
from memory_core.tables.table import Table
from memory_core.tables.views import days_of, view

NO_TABLES = "This archive has no tables. They form when several messages or screenshots hold the same labelled values."
# Most questions have some words that fit messages. With more than this left out, the rest is seldom what was meant.
MOST_WORDS_LEFT_OUT = 2
_WHOLE_DAY = "Every message of that day is listed, since most of those about an event do not name it."
_OTHER_WORDS = "This goes by the words alone, and misses whatever puts it another way. A scan goes by the meaning."


class Tables(Protocol):
    @property
    def induced(self) -> tuple[Table, ...]: ...

    @property
    def built_in(self) -> BuiltInTables: ...


@dataclass(frozen=True)
class Interpretation:
    query: Query | None = None
    problem: str = ""
    """Why there is no query."""
    table: str | None = None
    """The table that a question for arithmetic seemed to be about, although it gave no query."""
    rivals: tuple[str, ...] = ()
    """Other tables that the question fits as well, and that have rows for it."""
    other_spending: tuple[Query, ...] = ()
    """The question as those of them read it that record spending too. Then no one table has all that was spent."""
    suggestion: Query | None = None
    """What it would ask without the words that were not understood. Only the user can say that they do not matter."""
    scan: Scan | None = None
    """The scan that would answer it. Beside a query, it would find by meaning what that finds by words."""
    notices: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What was taken from the rows' sources and not from their cells."""
    has_unread_words: bool = False
    about_messages: bool = False
    """It speaks of the messages or conversations themselves, so the built-in tables may serve it."""


_Read = tuple[Binding, Interpretation, bool]
"""With whether any row passes its filters."""


def read_figure(session: Session, question: str, tables: Tables | None, as_of: date | None) -> Interpretation:
    if tables is None:
        return Interpretation(problem=NO_TABLES)
    first, last = archive_span(session) or (None, None)
    return interpret(question, tables.induced, as_of or last, tables.built_in, first)


def interpret(
    question: str,
    induced: Sequence[Table],
    today: date | None = None,
    built_in: BuiltInTables | None = None,
    first: date | None = None,
) -> Interpretation:
    """Words such as "last month" count from `today`, or else from the last row. The messages begin on `first`."""
    ends = [day for table in induced for day in (*days_of(table)[:1], *days_of(table)[-1:])]
    today = today or max(ends, default=date.today())
    parts = Parts(question, min(first or min(ends, default=today), today), today)
    whole = _built_in_bindings(parts, built_in) if built_in and (built_in.fields or _may_be_a_figure(parts)) else []
    bindings = _induced_bindings(parts, induced, built_in.session if built_in else None)
    firmest = max((one.anchors for one in (*bindings, *whole) if one.anchors and not one.unread), default=-1)
    for binding in (binding for binding in bindings if binding.anchors > firmest):
        binding.take_from_sources()
    bindings = [binding for binding in bindings if binding.anchors] + whole
    if not bindings:
        names = ", ".join(f"“{table.name}”" for table in induced[:8])
        problem = f"The question names no table or column. The tables are {names}." if induced else NO_TABLES
        return Interpretation(problem=problem)
    bindings.sort(key=lambda binding: (len("".join(binding.unread)), _comes_late(binding), -binding.anchors))
    chosen = _choose(bindings, built_in)
    is_induced = chosen.query and chosen.query.table not in TABLE_OF.values()
    return replace(chosen, about_messages=bool(whole) and not is_induced)


def _may_be_a_figure(parts: Parts) -> bool:
    """Any other question costs nothing here, however large the archive."""
    signs = (*COUNTING, *EXTREMES, "compare", "more", "how", "wait", "trend", "each", "list", "fetch", "everything")
    if parts.has(*signs, "timeline", "kind", "words", "quoted", "threshold", "latest", "earliest"):
        return True
    return parts.says(pattern("$message|$conversation|$ticket|$each")) or kind_asked(parts.question) in (
        "figure",
        "list",
    )


def _induced_bindings(parts: Parts, induced: Sequence[Table], session: Session | None) -> list[Binding]:
    told = [PaymentsLexicon(table, parts) for table in induced if table.is_told and asks_of_payments(parts)]
    return list(map(Binding, [*(Lexicon(table, parts, session) for table in induced if not table.is_told), *told]))


def _built_in_bindings(parts: Parts, built_in: BuiltInTables) -> list[Binding]:
    names, ways = Names(built_in.session), [False, True] if parts.has("kind") and built_in.fields else [True]
    lexicons = [BuiltInLexicon(parts, built_in, names, by_meaning=way) for way in ways]
    return [binding for binding, lexicon in zip(map(Binding, lexicons), lexicons, strict=True) if lexicon.is_meant]


def _comes_late(binding: Binding) -> int:
    """ "The top five orders" is about an induced table's rows, unless the imported file's own rows are orders.

    A file's own column of amounts also says more than what its messages tell of payments.
    """
    if binding.table.is_built_in:
        return 0 if any(column.kept for link in binding.links for column in link.columns) else 2
    return int(binding.table.is_told and not binding.rows)


def _choose(bindings: list[Binding], built_in: BuiltInTables | None) -> Interpretation:
    read: list[_Read] = []
    problems = []
    for binding in (binding for binding in bindings if not binding.unread):
        try:
            found, table = _interpret(binding, built_in), binding.table
            read.append((binding, found, bool(table.rows and found.query and has_rows(table, found.query.filters))))
        except (Unclear, QueryError) as error:
            others = [other for other in bindings if other is not binding]
            is_the_one_named = binding.rows and not binding.table.is_built_in and not any(one.rows for one in others)
            is_firmest = all(binding.anchors > other.anchors for other in others)
            if is_firmest and ((others and is_the_one_named) or isinstance(error, NotCovered)):
                return Interpretation(None, str(error), binding.table.name)  # No looser fit may answer in its place.
            problems.append(str(error))
    if not read:
        unread = ", ".join(f"“{text}”" for text in bindings[0].unread)
        return _declined(
            bindings[0], problems[0] if problems else f"These words were not understood: {unread}.", built_in
        )

    def place(binding: Binding, found: Interpretation, is_held: bool) -> tuple[int, ...]:
        table = binding.table
        is_whole = records_whole_purchases(table)
        return _comes_late(binding), not found.query, -binding.anchors, not is_held, not is_whole, -len(table.rows)

    (best, found, _), *rest = _all_spending_first(sorted(read, key=lambda item: place(*item)))
    # A receipt's lines are in its total already, so a table read from the same messages adds nothing.
    fitting = [(one.table, own.query) for one, own, is_held in rest if is_held and one.anchors == best.anchors]
    rivals = [(t, query) for t, query in fitting if not t.joins and not _sources(t) <= _sources(best.table)]
    spending = tuple(query for t, query in rivals if query and records_spending(t) and records_spending(best.table))
    is_named = best.table.name.casefold() in best.words.whole.casefold()
    return replace(found, rivals=tuple(t.name for t, _ in rivals), other_spending=() if is_named else spending)


def _all_spending_first(read: list[_Read]) -> list[_Read]:
    """It answers in place of either table that it joins, unless the rows were named or no told payment is meant."""
    whole = next((one for one in read if one[0].table.joins and one[1].query), None)
    best = read[0][0]
    if not whole or best.table.name not in whole[0].table.joins or best.rows:
        return read
    binding, found, _ = whole
    rows = binding.lexicon.rows_passing(found.query.filters if found.query else ())
    is_wider = best.table.is_told or not read[0][2] or any(row.is_told or row.is_also_told for row in rows)
    return [whole, *(one for one in read if one is not whole)] if is_wider else read


def _interpret(binding: Binding, built_in: BuiltInTables | None) -> Interpretation:
    combined, signs, lexicon = Combined(Conditions(binding)), binding.signs.keys(), binding.lexicon
    check_people(binding, combined)
    if not isinstance(lexicon, BuiltInLexicon):
        query, notice = for_whom(binding, query_for(combined), built_in)
        return Interpretation(query, notices=(notice,) * bool(notice), notes=tuple(dict.fromkeys(lexicon.notes)))
    kind, conditions = binding.of("kind"), [test.condition for test in combined.tests]
    if kind and "trend" in signs:  # A rise shows in the words too, although a count of them is no count of requests.
        words = regex.sub(pattern("(?i)[のに的]?(?:$kind|$unspaced_kind)$"), "", kind[0].text).strip()
        combined.tests += [Test(kind[0].span, lexicon.search(words))] if words else []
    is_searched = any(test.condition.operator == "contains" for test in combined.tests)
    if kind and not ("trend" in signs and is_searched):
        if not signs & {"many", "times", "share", "trend", *EXTREMES} or binding.of("negation") or combined.sides:
            raise Unclear("It does not ask for a count, a share or a ranking of one thing.")
        return Interpretation(scan=propose_scan(binding, conditions, lexicon.built_in))
    names_a_day = [c.operator for c in conditions if c.column == WHEN and ".." not in c.value] == ["="]
    if "timeline" in signs and names_a_day and not binding.of("negation"):
        combined.tests = [test for test in combined.tests if test.condition.operator != "contains"]
        return Interpretation(query_for(combined), notices=(*lexicon.notices, _WHOLE_DAY))
    query, scan = query_for(combined), None
    if (kind or binding.of("subject")) and not (lexicon.labels or binding.of("negation") or signs & EXTREMES):
        with suppress(ThreadbackError):  # A topic such as "length" cannot name a column.
            scan = propose_scan(binding, conditions, lexicon.built_in)
    if topic := next(
        (part.text for part in binding.of("words", "subject") if lexicon.is_put_otherwise(part.text)), None
    ):
        problem = f"No message has all the words of “{topic}”, but some have part of them. Ask for the telling word."
        return Interpretation(None, problem, query.table, suggestion=query, scan=scan)
    return Interpretation(query, scan=scan, notices=(*lexicon.notices, *[_OTHER_WORDS] * bool(scan)))


def _declined(binding: Binding, problem: str, built_in: BuiltInTables | None) -> Interpretation:
    table, signs, rest = binding.table, binding.signs.keys(), Interpretation()
    if binding.unread:
        with suppress(Unclear, ThreadbackError):
            rest = _interpret(binding, built_in)
    if rest.query and (by_meaning := _by_meaning(binding, rest.query, problem)):
        return by_meaning
    asks = (COUNTING - {"much", "total"}) if binding.unread else COUNTING | EXTREMES
    counts = signs & asks and (binding.links or binding.of("each"))
    is_kept = any(column.kept for link in binding.links for column in link.columns) and signs & (COUNTING | EXTREMES)
    is_meant = rest.query or rest.scan or is_kept or (counts if table.is_built_in else signs & (COUNTING | EXTREMES))
    is_close = not table.is_built_in or len(" ".join(binding.unread).split()) <= MOST_WORDS_LEFT_OUT
    suggestion, notes = rest.query if is_close else None, () if binding.unread else tuple(binding.lexicon.notes)
    name, is_unread = table.name if is_meant else None, bool(binding.unread)
    return Interpretation(None, problem, name, suggestion=suggestion, notes=notes, has_unread_words=is_unread)


def _by_meaning(binding: Binding, rest: Query, problem: str) -> Interpretation | None:
    """ "How many tickets ask to cancel?" counts what the rows say, for which a count of its words is only a hint."""
    lexicon = binding.lexicon
    if not isinstance(lexicon, BuiltInLexicon) or rest.operation != "count" or rest.group_by:
        return None
    if (scan := propose_label(binding, list(rest.filters), lexicon.table.noun)) is None:
        return None
    by_words = rest.model_copy(update={"filters": (*rest.filters, lexicon.search(" ".join(binding.unread)))})
    return Interpretation(None, problem, rest.table, suggestion=by_words, scan=scan)


@view
def _sources(table: Table) -> set[int]:
    return {id_ for row in table.rows for id_ in row.message_ids}
