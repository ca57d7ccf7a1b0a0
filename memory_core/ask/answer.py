"""What every way of answering returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import AnswerKind, Computation, Evidence, Statement
from memory_core.labels.scans import Scan
from memory_core.language.dates.period import days
from memory_core.language.wording import counted, shortened
from memory_core.tables.operations import Result
from memory_core.tables.query import Query


@dataclass(frozen=True)
class Answer:
    """`Trace` explains the fields that it shares."""

    kind: AnswerKind
    text: str
    evidence: list[Evidence] = field(default_factory=list)
    citations: list[int] = field(default_factory=list)
    messages_read: int = 0
    statements: list[Statement] = field(default_factory=list)
    confidence: float | None = None
    value: float | None = None
    query: Query | None = None
    reading: str | None = None
    suggestion: Query | None = None
    computations: list[Computation] = field(default_factory=list)
    rests_on: Sequence[Result] = ()
    """The results that it gives."""
    scan: Scan | None = None
    estimated_tokens: int | None = None
    coverage: tuple[str, bool] | None = None
    """Of a summary: what was read, in words, and whether that is all that was asked about."""
    summed_up: Sequence[int] = ()
    """The messages that a summary covers. It rests on them all, as a count does."""


def not_sure(reason: str, evidence: list[Evidence]) -> Answer:
    return Answer("not_sure", f"Not sure. {reason}", evidence, messages_read=len(evidence))


def not_found(inquiry: Inquiry, reason: str, evidence: Sequence[Evidence] = ()) -> Answer:
    trace = inquiry.trace
    steps = [step for step in trace.steps if step.call is None and "query" in step.arguments][:1]
    steps += [step for step in trace.steps if step.call is not None and not step.failed]
    sought = (step.arguments.get(name) for step in steps for name in ("query", "cue", "topic"))
    sought = (trace.question if text == inquiry.reading.subject else text for text in sought)
    looked_for = ", ".join(f"“{shortened(text, 80)}”" for text in list(dict.fromkeys(filter(None, sought)))[:6])
    searched = f"Searched {counted(trace.messages_total, 'message')}" + (f" for {looked_for}" if looked_for else "")
    until = f", leaving out those after {days(trace.as_of, trace.as_of)}" if trace.as_of else ""
    only = f", only those {trace.filters}" if trace.filters else ""
    text = " ".join(filter(None, ["Not found.", reason, f"{searched}{only}{until}."]))
    return Answer("not_found", text, list(evidence), messages_read=len(evidence))
