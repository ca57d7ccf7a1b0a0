"""Says whether an answer read everything or a selection, and which scan would read the rest."""

from dataclasses import replace

from memory_core.ask.answer import Answer, not_sure
from memory_core.ask.figures.calculation import run_query
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Evidence
from memory_core.filters import Filters
from memory_core.labels.scans import Scan
from memory_core.language.wording import counted
from memory_core.store.messages import lacks_part_of_a_file
from memory_core.tables.operations import Result, whole_of
from memory_core.tables.query import Query
from memory_core.tools.finding import ToolError
from memory_core.tools.results import heading


def with_coverage(inquiry: Inquiry, answer: Answer) -> tuple[Answer, str, bool]:
    """The answer, what it read in words, and whether that is everything."""
    answer, words, is_everything = _coverage(inquiry, answer)
    if is_everything and lacks_part_of_a_file(inquiry.session):
        return answer, words.replace("Read everything", "Read what an unfinished import has stored", 1), False
    return answer, words, is_everything


def _coverage(inquiry: Inquiry, answer: Answer) -> tuple[Answer, str, bool]:
    if answer.coverage:
        return answer, *answer.coverage
    trace, results = inquiry.trace, answer.rests_on
    total = counted(trace.messages_total, "message") + " within the filters" * bool(trace.filters or trace.as_of)
    if partly := next(filter(None, (_partly_scanned(inquiry, answer, result) for result in results)), None):
        return *partly, False
    if induced := {result.table.name: result.table for result in results if not result.table.is_built_in}:
        records = counted(sum(len(table.rows) for table in induced.values()), "record")
        names = " and ".join(f"“{name}”" for name in induced)
        return answer, f"Read everything in {names}: the {records} found in {total}.", True
    if scanned := next(filter(Result.labels_used, results), None):
        rows = whole_of(scanned)
        answer = replace(answer, messages_read=rows.source.count_messages(rows.places))
        labelled = counted(len(rows), scanned.table.noun)
        if in_part := max(rows.count_doubtful(column.name) for column in scanned.labels_used()):
            return (
                answer,
                f"Read a selection: the model saw only the start and end of {in_part:,} of {labelled}.",
                False,
            )
        return answer, f"Read everything asked about: the labels of all {labelled}.", True
    if results or (trace.calls and not trace.error and answer.messages_read >= trace.messages_total):
        return replace(answer, messages_read=trace.messages_total), f"Read everything: all {total}.", True
    if answer.messages_read >= trace.messages_total > 0:  # As passages, which is no reading for a figure.
        return answer, f"Searched all {total}.", False
    if answer.messages_read:
        return answer, f"Read a selection: {answer.messages_read:,} of {total}.", False
    return answer, f"Read none of {total}.", False


def needs_scan(inquiry: Inquiry, scan: Scan, examples: list[Evidence]) -> Answer:
    """Says that no selection can answer the question."""
    how = "Teach the label by marking a few, which is free. Or a" if scan.is_yes_or_no else "A"
    text = (
        f"No answer yet: this needs every {scan.per} read for its meaning, and the closest few would mislead. {how} "
        f"model can label each one once you approve the estimate. After that, questions about “{scan.name}” are free."
    )
    return Answer("needs_scan", text, examples, messages_read=len(examples), scan=within_filters(inquiry, scan))


def with_count_by_words(inquiry: Inquiry, answer: Answer, query: Query | None) -> Answer:
    """It is no answer, since people say a thing in other words and use its words for other things."""
    if query is None or query.operation != "count" or query.group_by or query.sides:
        return answer
    try:
        result = run_query(inquiry, query).result
    except ToolError:
        return answer
    text = f"{answer.text}\nFor a hint, by words alone: {heading(result)}: {len(result.rows):,}."
    return replace(answer, text=text, suggestion=query)


def _partly_scanned(inquiry: Inquiry, answer: Answer, result: Result) -> tuple[Answer, str] | None:
    for column in result.labels_used():
        rows = whole_of(result)
        if not (missing := rows[~rows.have(column.name)]):
            continue
        scan = next(scan for scan in inquiry.tables.built_in.scans.values() if scan.name == column.name)
        if scan.kind != "scan":
            return _not_yet_labelled(answer, scan, len(rows) - len(missing), len(rows))
        days = missing.days()
        if sum(days.values()) == len(missing) and not (inquiry.scope.since or inquiry.scope.until):
            scan = scan.model_copy(update={"filters": Filters(since=min(days), until=max(days))})
        if len(missing) == len(rows):
            answer = replace(needs_scan(inquiry, scan, answer.evidence), query=answer.query, reading=answer.reading)
        scanned = f"{len(rows) - len(missing):,} of {counted(len(rows), result.table.noun)} scanned for “{column.name}”"
        return replace(answer, scan=within_filters(inquiry, scan)), f"Read a selection: {scanned}."
    return None


def _not_yet_labelled(answer: Answer, scan: Scan, labelled: int, rows: int) -> tuple[Answer, str]:
    is_untaught = scan.kind == "taught" and not answer.value  # Until there is a yes, only the marks are labelled.
    if not labelled or is_untaught:
        causes = "an import has not ended, or they went on after the day asked about"
        causes = f"no yes has been marked, {causes}" if scan.kind == "taught" else "an import has not ended"
        reason = f"These {scan.per}s are not labelled for “{scan.name}”: {causes}."
        answer = replace(not_sure(reason, []), query=answer.query)
    return answer, f"Read a selection: {labelled:,} of {counted(rows, scan.per)} labelled for “{scan.name}”."


def within_filters(inquiry: Inquiry, scan: Scan) -> Scan:
    """The question's own days narrow the user's. For names, the user's stand."""
    asked, chosen = scan.filters, inquiry.trace.filters
    since = max(filter(None, (asked.since, chosen.since)), default=None)
    until = min(filter(None, (asked.until, inquiry.scope.until)), default=None)
    days = {} if since and until and since > until else {"since": since, "until": until}
    filters = asked.model_copy(update={name: value for name, value in chosen if value} | days)
    return scan.model_copy(update={"filters": filters})
