"""Answers from a table without a model: a structured query, run through the same tools that a model gets."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import Protocol

from pydantic import ValidationError

from memory_core.ask.answer import Answer
from memory_core.ask.figures.computation import row_evidence, source_of, stored, verdict_on
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Evidence, Step
from memory_core.language.sentences import status_bar_end
from memory_core.language.wording import counted, day_in_words, shortened
from memory_core.question.figure import Interpretation
from memory_core.tables.operations import PERIODS, WHEN, Condition, Figure, Result
from memory_core.tables.operations.units import in_unit
from memory_core.tables.query import Query
from memory_core.tools import Compute, Filter, Lookup, Rank, Tool
from memory_core.tools.analytic import MOST_TOP
from memory_core.tools.finding import Computed, ToolError
from memory_core.tools.results import figure_in_words, heading

FIGURES_LISTED, ROWS_LISTED, RIVALS_NAMED = 31, 12, 3
CITED_PER_FIGURE = 5
QUOTED_CHARACTERS = 160
NOT_INCLUDED = " Not included, though the question fits them too: "


class Caller(Protocol):
    def call(self, tool: Tool[Computed], /) -> Computed: ...


def read_query(inquiry: Inquiry, instead: Interpretation | None = None) -> Interpretation:
    started, reading = perf_counter(), instead or inquiry.reading.figure
    for notice in reading.notices:
        inquiry.notice(notice)
    if reading.query:
        step = Step(
            tool="parse",
            arguments=reading.query.model_dump(mode="json", exclude_defaults=True),
            reason="The question's words fit this table.",
            summary=f"Read as a question about {reading.query.table}",
            seconds=perf_counter() - started,
        )
        inquiry.record(step)
    return reading


def run_query(inquiry: Caller, query: Query) -> Computed:
    """Raises ToolError when the query does not suit its table."""
    if (query.pick or query.then or query.having) and not (query.group_by or query.sides):
        raise ToolError("Only groups can be narrowed to the highest or lowest. Choose a grouping, or keep all.")
    if query.sides and query.operation == "split":
        raise ToolError("A split cannot be compared. Remove the comparison, or choose another calculation.")
    try:
        computed = _run(inquiry, query)
    except ValidationError:
        raise ToolError("There are too many filters or people in this calculation. Remove some.") from None
    return replace(computed, result=in_unit(computed.result, query.unit)) if query.unit else computed


def _run(inquiry: Caller, query: Query) -> Computed:
    is_grouped = bool(query.group_by or query.sides)
    source, top = query.table, min(query.top, MOST_TOP)
    if query.filters:
        source = _filtered(inquiry, source, query.filters, "Keep the rows asked about.")
    if query.either:
        source = _filtered(inquiry, source, query.either, "Keep those that meet any of these.", either=True)
    whole = source if query.operation == "share" and query.part is not None else None
    if query.part:
        source = _filtered(inquiry, source, query.part, "Find the part of them that is asked about.")
    match query.operation:
        case "lookup" | "latest" | "earliest" | "list" if is_grouped:
            raise ToolError(
                "A look-up or a list cannot be grouped. Remove the grouping, or choose another calculation."
            )
        case "lookup" | "latest" | "earliest" as which:
            column, reason = query.column or WHEN, "Read the value asked for."
            return inquiry.call(
                Lookup(source=source, column=column, which="all" if which == "lookup" else which, reason=reason)
            )
        case "highest" | "lowest" as order if not is_grouped:
            return inquiry.call(
                Rank(source=source, column=query.column, order=order, top=top, reason="Rank every row.")
            )
        case "list":
            return inquiry.call(Compute(source=source, statistic="count", reason="Gather every row, in order of time."))
        case operation:
            step = Compute(
                source=source,
                statistic="max" if operation == "highest" else "min" if operation == "lowest" else operation,
                column=query.column,
                group_by=query.group_by,
                sides=list(query.sides),
                out_of=whole,
                among=list(query.among) if query.among and operation == "split" else None,
                reason="Work it out over every row.",
            )
    return _over_groups(inquiry, query, inquiry.call(step), top)


def _filtered(inquiry: Caller, source: str, where: Sequence[Condition], reason: str, *, either: bool = False) -> str:
    return inquiry.call(Filter(source=source, where=list(where), either=either, reason=reason)).handle


def _over_groups(inquiry: Caller, query: Query, computed: Computed, top: int) -> Computed:
    if query.having:
        computed = inquiry.call(Filter(source=computed.handle, where=[query.having], reason="Test each group."))
    if query.pick:
        computed = inquiry.call(Rank(source=computed.handle, order=query.pick, top=top, reason="Compare the groups."))
    if query.then:
        return inquiry.call(Compute(source=computed.handle, statistic=query.then, reason="Go over the groups."))
    return computed


def computed_answer(inquiry: Inquiry, query: Query, result: Result, limit: int, rivals: tuple[str, ...] = ()) -> Answer:
    # Only where a few messages hold many rows, which is never so in a built-in table, can the evidence lie further on.
    ranked_rows = result.leading_rows(limit) if result.table.is_built_in else result.ranked_rows
    empty = Answer(
        "not_found",
        f"Not found. {heading(result)}: there is no value to give. Covers {result.coverage()}",
        row_evidence(inquiry, result, ranked_rows, limit),
        messages_read=result.rows.source.count_messages(result.rows.places),
        query=query,
        reading=heading(result),
        computations=[stored(result)],
        rests_on=[result],
    )
    if not result.figures:
        return empty
    return _with_rows(empty, result) if query.operation == "list" else _with_figures(empty, result, rivals)


def _with_figures(answer: Answer, result: Result, rivals: tuple[str, ...]) -> Answer:
    numbers = {item.id: number for number, item in enumerate(answer.evidence, 1)}
    listed = _listed(result)
    cited = [_citations(result, figure, numbers) for figure in listed]
    lines = [
        f"{figure_in_words(result, figure)} {''.join(f'[{number}]' for number in some)}".rstrip()
        for figure, some in zip(listed, cited, strict=True)
    ]
    if more := len(result.figures) - len(listed):
        lines.append(f"and {counted(more, 'more value')}")
    opening = f"{heading(result)}:{' ' if len(lines) == 1 else chr(10)}"
    named = [*rivals[:RIVALS_NAMED], *[f"and {len(rivals) - RIVALS_NAMED:,} more"] * (len(rivals) > RIVALS_NAMED)]
    others = f"{NOT_INCLUDED}{', '.join(named)}." if rivals else ""
    lines += filter(None, [verdict_on(result)])
    return replace(
        answer,
        kind="computed",
        text=opening + "\n".join([*lines, f"Covers {result.coverage()}{others}"]),
        citations=sorted({number for some in cited for number in some}),
        value=None if result.number is None else float(result.number),
    )


def _listed(result: Result) -> Sequence[Figure]:
    """Where there are too many groups to list, the largest."""
    figures = result.figures
    if result.kind == "cells" or result.among:
        return figures[: ROWS_LISTED if result.kind == "cells" else FIGURES_LISTED]
    if len(figures) > FIGURES_LISTED and (result.group_by or "").partition(",")[0] not in PERIODS:
        figures = sorted(figures, key=lambda figure: figure.value.number or 0, reverse=True)
    return figures[:FIGURES_LISTED]


def _with_rows(answer: Answer, result: Result) -> Answer:
    count, listed = len(result.rows), answer.evidence[:ROWS_LISTED]
    reading = heading(replace(result, title=counted(count, result.table.noun)))
    lines = [f"{_quotation(item, result)} [{number}]" for number, item in enumerate(listed, 1)]
    if more := count - len(lines):
        lines.append(f"and {more:,} more, in the table of rows")
    text = "\n".join([reading + (":" if lines else "."), *lines, f"Covers {result.coverage()}"])
    citations = list(range(1, len(listed) + 1))
    return replace(answer, kind="computed", text=text, reading=reading, citations=citations, value=count)


def _quotation(item: Evidence, result: Result) -> str:
    when = f"{day_in_words(item.time)} {item.time:%H:%M %Z}".strip() if item.time else "Undated"
    image = item.quote.image_hash if item.quote else None
    text = item.texts().get(image) or ", ".join(item.images)
    top = status_bar_end(text) if image else 0
    start = item.quote.start if item.quote and item.quote.end > top + QUOTED_CHARACTERS else top
    who = [item.conversation if result.table.noun == "conversation" else None, item.author]
    quoted = "…" * (start > top) + shortened(text[start:], QUOTED_CHARACTERS)
    return f"{', '.join(filter(None, [when, *who]))}: “{quoted}”"


def _citations(result: Result, figure: Figure, numbers: dict[int, int]) -> list[int]:
    rows = figure.rows[: CITED_PER_FIGURE if len(result.figures) == 1 else 1]
    return sorted({numbers[id_] for row in rows if (id_ := source_of(result, row)[0]) in numbers})
