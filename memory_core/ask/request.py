"""One question from start to finish: checked, answered under its caps, and left as a trace."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import date
from threading import Event
from time import perf_counter
from typing import get_args

from sqlmodel import Session

from memory_core.ask.calling import Caller
from memory_core.ask.conclusion import conclude
from memory_core.ask.follow_up import whole_question
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model.loop import Budget
from memory_core.ask.model.summary import price_estimate
from memory_core.ask.router import route
from memory_core.ask.trace import Method, Step, Trace
from memory_core.encoders import Encoders, not_waiting
from memory_core.encoders.downloads import under_way
from memory_core.errors import ThreadbackError
from memory_core.filters import Filters
from memory_core.llm import AssistantMessage, Model, Request, estimate_request_tokens
from memory_core.pictures import open_picture
from memory_core.question.figure import read_figure
from memory_core.question.names import Names
from memory_core.spending import Allowance, Meter
from memory_core.store.archive import Archive
from memory_core.store.scope import Scope
from memory_core.tables.query import Query
from memory_core.text import clean
from memory_core.tools.ablation import Part
from memory_core.tools.open_tables import OpenTables

LONGEST_QUESTION = 2000
MOST_EVIDENCE = 500


@dataclass(frozen=True)
class Question:
    text: str
    method: Method = "auto"
    evidence: int = 10
    as_of: date | None = None
    image: bytes | None = None
    send_images: bool = False
    budget: Budget = field(default_factory=Budget)
    without: frozenset[Part] = frozenset()
    one_of_many: bool = False
    """Others will follow at once, so that it pays to have the provider cache what they share."""
    filters: Filters = field(default_factory=Filters)
    earlier: Sequence[Trace] = ()
    """The questions that it follows, oldest first."""
    go_ahead: bool = False
    """A summary may pass the budget of tokens, since the user has seen its estimate."""

    def __post_init__(self) -> None:
        if not clean(self.text).strip():
            raise ThreadbackError("The question is empty. Type what you want to know.")
        if len(self.text) > LONGEST_QUESTION:
            raise ThreadbackError(f"The question is over {LONGEST_QUESTION:,} characters. Shorten it, or ask in parts.")
        if self.method not in get_args(Method):
            raise ThreadbackError(f"There is no method {self.method!r}. Choose one of: {', '.join(get_args(Method))}.")
        if not 1 <= self.evidence <= MOST_EVIDENCE:
            raise ThreadbackError(f"Evidence cannot be {self.evidence} messages. Ask for 1 to {MOST_EVIDENCE}.")


class _FirstRequest(Exception):
    """Ends a question at the point where it would first call a model."""

    def __init__(self, request: Request) -> None:
        self.request = request


@dataclass(frozen=True)
class Asker:
    """Puts questions to one archive, as it stands now."""

    archive: Archive
    encoders: Encoders
    messages: int
    shortfalls: Sequence[str] = ()

    def ask(
        self,
        question: Question,
        model: Model | None = None,
        *,
        meter: Meter | None = None,
        allowances: Sequence[Allowance] = (),
        on_step: Callable[[Step], object] | None = None,
        on_trace: Callable[[Trace], object] | None = None,
        on_text: Callable[[str], object] | None = None,
        stop: Event | None = None,
    ) -> Trace:
        """The trace is not saved. Calls go to `meter`'s ledger, which is this archive's unless another is given."""
        started, trace = perf_counter(), self._new_trace(question)
        complete = None
        if model:
            trace.model = str(model.choice)
        if model and self.messages:
            meter = meter or Meter(self.archive)
            capped = [*allowances, meter.question_allowance()]
            complete = Caller(model, meter, capped, question.budget, trace, on_text, stop)
        # While models are being fetched, it does without them. Otherwise nothing else would fetch them.
        with not_waiting() if under_way() else nullcontext():
            self._answer(question, trace, complete, on_step, on_trace)
        if model and (estimate := trace.summary_estimate):
            price_estimate(estimate, model.choice, meter or Meter(self.archive))
        trace.seconds = perf_counter() - started
        return trace

    def first_request_tokens(self, question: Question) -> int:
        """An estimate of the prompt that the method would send first, or 0 if it would send none. Calls nothing."""

        def halt(request: Request) -> AssistantMessage:
            raise _FirstRequest(request)

        trace = self._new_trace(question)
        try:
            self._answer(question, trace, halt if question.method != "full-context" else None, None)
        except _FirstRequest as first:
            return estimate_request_tokens(first.request)
        return trace.estimated_tokens or 0

    def _new_trace(self, question: Question) -> Trace:
        trace = Trace(
            question=clean(question.text).strip(),
            method=question.method,
            as_of=question.as_of,
            filters=question.filters,
            images_allowed=question.send_images,
            messages_total=self.messages,
            notices=list(self.shortfalls),
            without=sorted(question.without),
        )
        if question.image is not None:
            open_picture(question.image)  # Raises, before anything is stored, if it is damaged.
            trace.image_hash = self.archive.put_image(question.image)
        return trace

    def _answer(
        self,
        question: Question,
        trace: Trace,
        complete: Callable[[Request], AssistantMessage] | None,
        on_step: Callable[[Step], object] | None,
        on_trace: Callable[[Trace], object] | None = None,
    ) -> None:
        with self.archive.session() as session:
            if question.earlier:
                self._read_as_follow_up(session, trace, question.earlier[-1])
            inquiry = Inquiry(self.archive, self.encoders, session, trace, on_step or (lambda _: None))
            if isinstance(complete, Caller):
                inquiry.context_tokens = complete.context_tokens
            inquiry.one_of_many, inquiry.earlier = question.one_of_many, question.earlier
            inquiry.go_ahead = question.go_ahead
            inquiry.on_trace = on_trace
            conclude(inquiry, route(inquiry, question.evidence, complete, question.budget))

    def _read_as_follow_up(self, session: Session, trace: Trace, earlier: Trace) -> None:
        tables = OpenTables(self.archive, session, Scope(), None)

        def query_of(text: str) -> Query | None:
            return read_figure(session, text, tables, None).query

        trace.follows, trace.follow_up = earlier.id, trace.question
        trace.question = whole_question(trace.question, earlier, Names(session), query_of)[:LONGEST_QUESTION]
