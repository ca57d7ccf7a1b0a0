"""When what the reader found on a screenshot is not to be stated. It finds a number on any screen, in any row."""

from memory_core.ask.answer import Answer
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Evidence
from memory_core.language.phrases import find_phrases
from memory_core.language.terms import index_terms
from memory_core.question.crossing_out import folded, phrase
from memory_core.question.figure import Interpretation
from memory_core.question.figures.sources import Sources, said_around
from memory_core.question.vocabulary import EXTREMES, SIGNS, WORDS
from memory_core.tables.table import Table

_NEEDS_THE_TABLE = phrase("|".join([WORDS["its_price"], *(SIGNS[sign] for sign in sorted(EXTREMES))]))


def why_not_quoted(inquiry: Inquiry, figure: Interpretation, answer: Answer) -> str | None:
    item = answer.evidence[answer.citations[0] - 1] if answer.citations else None
    if not (item and item.quote and (screen := item.quote.image_hash)):
        return None
    reading = inquiry.reading
    if figure.table and figure.notes:
        return f"Nothing was computed from “{figure.table}”. {figure.problem}"
    if reading.intent.picture or reading.intent.reported:  # Those go by when it was sent, and with what words.
        return None
    tables = [(table, screens) for table in inquiry.tables.induced if screen in (screens := _screens_of(table))]
    if tables and _NEEDS_THE_TABLE.search(folded(reading.text)):
        return "This asks for a rank or for the price of one, which was not computed."
    if reading.periods and any(Sources(one, inquiry.session).leave_out(screen, reading.periods) for one, _ in tables):
        return "The screen that fits best is about another time."
    is_one_of_a_kind = all(len(screens) == 1 for _, screens in tables)
    was_named = any(statement.role == "step" for statement in answer.statements)
    if not (is_one_of_a_kind or was_named) and (missing := _not_said_with(inquiry, item)):
        return f"Several screens are alike, and nothing ties the closest to “{missing}”."
    return None


def _screens_of(table: Table) -> set[str | None]:
    return {cell.image_hash for row in table.rows for cell in row.cells.values()}


def _not_said_with(inquiry: Inquiry, item: Evidence) -> str | None:
    """A thing in the question that the archive speaks of, but neither on this screen nor around it."""
    there = set(index_terms(" ".join([*item.texts().values(), *said_around(inquiry.session, item.id)])))
    in_the_archive = set(filter(inquiry.retriever.occurrences, inquiry.reading.terms))
    for thing in (one.text for one in find_phrases(inquiry.reading.subject) if one.kind == "thing"):
        known = in_the_archive.intersection(index_terms(thing))
        if 2 * len(known - there) > len(known):
            return thing
    return None
