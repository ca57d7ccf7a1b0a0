"""Sends a question one way: to a table, to the reader, or to a model.

Whatever goes wrong with a model, the user still gets the local answer and the bill.
"""

from dataclasses import replace

from memory_core.ask.answer import Answer, not_sure
from memory_core.ask.coverage import needs_scan, with_count_by_words, within_filters
from memory_core.ask.figures.calculation import computed_answer
from memory_core.ask.figures.doubts import with_doubts
from memory_core.ask.figures.event_day import with_the_day
from memory_core.ask.groundwork import Groundwork
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.screens import why_not_quoted
from memory_core.ask.local.stating import NO_CLEAR_ANSWER, closest
from memory_core.ask.model import baselines
from memory_core.ask.model.attempt import Complete, ModelAttempt
from memory_core.ask.model.loop import Budget
from memory_core.ask.themes import themes_answer
from memory_core.llm import ModelError
from memory_core.question.crossing_out import phrase
from memory_core.question.themes import ThemeQuestion
from memory_core.question.vocabulary import WORDS
from memory_core.tables.operations import Result
from memory_core.tables.query import Query

_WITH_TABLES = ("auto", "analytic")
_NO_ONE_MESSAGE = {
    "figure": "This asks for a count, a comparison or a ranking, which no one message gives, and none was computed.",
    "summary": "This asks for a summary, which no one message gives. A model can write one.",
}


def route(inquiry: Inquiry, limit: int, complete: Complete | None, budget: Budget) -> Answer:
    trace, work = inquiry.trace, Groundwork(inquiry, limit)
    answer = _by_theme(inquiry, work, limit, has_model=complete is not None)
    if not answer and complete and not _needs_no_model(inquiry, work):
        try:
            answer = ModelAttempt(inquiry, work, limit, complete, budget).run()
        except ModelError as error:
            trace.error, trace.error_kind = str(error), error.kind
    answer = answer or without_a_model(inquiry, work, limit)
    if trace.method in _WITH_TABLES and not answer.scan and (scan := work.figure.scan):
        if scan.is_yes_or_no and phrase(WORDS["theme"]).fullmatch(scan.name):  # Every message has some theme.
            return answer
        return replace(answer, scan=within_filters(inquiry, scan))
    return answer


def _by_theme(inquiry: Inquiry, work: Groundwork, limit: int, *, has_model: bool) -> Answer | None:
    """A file's column or a scan's says it better, and a model tells better what happened, or was said of a thing."""
    trace = inquiry.trace
    if trace.method not in _WITH_TABLES or trace.image_hash or "tables" in trace.without:
        return None
    if not (asked := inquiry.reading.themes) or (has_model and (asked.subject or _may_be_summed_up(inquiry, asked))):
        return None
    query, tables = inquiry.reading.figure.query, inquiry.tables.built_in
    themes = [scan.name for scan in tables.scans.values() if scan.kind == "themes"]
    if query and query.group_by not in themes and not (asked.subject and query.operation == "list"):
        return None
    return themes_answer(inquiry, asked, limit)


def _may_be_summed_up(inquiry: Inquiry, asked: ThemeQuestion) -> bool:
    """As "Summarise May" and "What did we talk about?" may. They do not speak of themes."""
    speaks_of_themes = phrase(WORDS["theme"]).search(inquiry.reading.text.lower())
    return asked.wants == "topics" and inquiry.reading.asks == "summary" and not speaks_of_themes


def _needs_no_model(inquiry: Inquiry, work: Groundwork) -> bool:
    """A model has nothing to read or plan over, or was paid once for its labels, or would only guess at them."""
    if not inquiry.trace.messages_total or (inquiry.trace.method == "rag" and not work.nearest):
        return True
    if inquiry.trace.method not in _WITH_TABLES:
        return False
    if work.photo and work.photo.kind == "photo":  # A model that cannot see it would only doubt it.
        return True
    if not inquiry.reading.figure.about_messages:
        return inquiry.trace.method == "analytic" and not inquiry.tables.induced
    return bool(work.computed.result.labels_used() if work.computed else work.figure.scan and not work.figure.table)


def without_a_model(inquiry: Inquiry, work: Groundwork, limit: int) -> Answer:
    method = inquiry.trace.method
    if method == "rag":
        return baselines.nearest_only(inquiry, work.nearest)
    if method == "full-context" and inquiry.trace.error:
        return baselines.after_failure(inquiry, closest(inquiry, work.walked, limit))
    if method == "full-context":
        return baselines.price_everything(inquiry)
    if work.photo:
        return work.photo
    computed, figure = work.computed, work.figure
    if figure.query and computed and (_is_answer(figure.query, computed.result) or method == "analytic"):
        result = replace(computed.result, notes=(*computed.result.notes, *figure.notes))
        answer = computed_answer(inquiry, figure.query, result, limit, figure.rivals)
        answer = with_the_day(inquiry, answer, work.located, limit) if work.located and result.figures else answer
        return with_doubts(inquiry, figure, result, answer, limit)
    if figure.scan and not figure.query:
        answer = needs_scan(inquiry, figure.scan, closest(inquiry, work.walked, limit))
        return with_count_by_words(inquiry, answer, figure.suggestion)
    if method == "analytic":
        return Answer("not_found", f"Not found. Nothing was computed. {figure.problem}", suggestion=figure.suggestion)
    suggestion = None if _is_a_plain_fact(inquiry, work) else figure.suggestion
    return replace(_from_messages(inquiry, work, limit), suggestion=suggestion)


def _from_messages(inquiry: Inquiry, work: Groundwork, limit: int) -> Answer:
    figure = work.figure
    if work.computed:
        inquiry.notice(f"“{work.computed.result.table.name}” has no value for this, so the messages were searched.")
    if (reason := _NO_ONE_MESSAGE.get(inquiry.reading.asks)) and (evidence := closest(inquiry, work.walked, limit)):
        return not_sure(f"{reason} {figure.problem if figure.table else ''}".strip(), evidence)
    answer = work.read
    if reason := why_not_quoted(inquiry, figure, answer):
        return not_sure(reason, answer.evidence)
    if figure.table and answer.kind != "quotation":  # That no one message answers it says nothing about the table.
        reason = f"Nothing was computed from “{figure.table}”. {figure.problem}"
        return not_sure(NO_CLEAR_ANSWER if _is_a_plain_fact(inquiry, work) else reason, answer.evidence)
    return answer


def _is_a_plain_fact(inquiry: Inquiry, work: Groundwork) -> bool:
    """It shares a word with a table, as "Noor's last name" does, but asks for no calculation over it."""
    reading = inquiry.reading
    return reading.asks in ("fact", "yes_no") and reading.intent.wants != "count" and work.figure.has_unread_words


def _is_answer(query: Query, result: Result) -> bool:
    """Where no message has the words of a list, a search by meaning may yet find some. It cannot find labels."""
    if result.labels_used():
        return True
    return bool(result.figures) and (query.operation != "list" or bool(result.rows) or result.table.noun != "message")
