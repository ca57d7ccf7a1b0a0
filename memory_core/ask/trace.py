"""The record of one question. The answer, the hop graph, the tool chain and the cost are all views of it."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

from memory_core.ask.provenance import Provenance
from memory_core.filters import Filters
from memory_core.graph.nodes import Node
from memory_core.labels.scans import Scan
from memory_core.language.dates.period import Unit
from memory_core.llm import ErrorKind, ModelCall, TotalUsage
from memory_core.store.messages import Message
from memory_core.store.models import now
from memory_core.tables.query import Query
from memory_core.tools.ablation import Part

Method = Literal["auto", "reconstruct", "analytic", "rag", "full-context"]
AnswerKind = Literal["quotation", "photo", "model", "computed", "not_sure", "needs_scan", "estimate", "not_found"]
Outcome = Literal["answer", "not_sure", "nothing"]
ChartKind = Literal["bars", "line", "columns", "ordered"]
"""Columns stand over periods or, when ordered, over such things as weekdays and ratings."""
_OUTCOMES: dict[AnswerKind, Outcome] = {
    "not_sure": "not_sure",
    "needs_scan": "not_sure",
    "estimate": "nothing",
    "not_found": "nothing",
}


class Hop(BaseModel, frozen=True):
    source: str
    target: str


class Step(BaseModel):
    """One tool call."""

    tool: str
    arguments: dict[str, Any]
    reason: str
    summary: str
    seconds: float
    hops: list[Hop] = []
    call: int | None = None
    """The index in `Trace.calls` of the model call that asked for it. None when the local walk did."""
    result: str | None = None
    """What the model was told."""
    result_tokens: int = 0
    """An estimate of what that added to the next request."""
    failed: bool = False


class Quote(BaseModel):
    """The part of a message, or of the text in one of its images, that bears on the question."""

    image_hash: str | None
    start: int
    end: int
    """With no text between the two, it is the image itself that bears on the question."""


class Happening(BaseModel):
    when: str
    """In words, as precise as the message allows."""
    first_day: date
    last_day: date
    words: str | None
    """The words that say so. None when a model worked it out."""

    def __str__(self) -> str:
        return f"{self.when} (“{self.words}”)" if self.words and self.words != self.when else self.when


class Evidence(Message):
    quote: Quote | None = None
    happened: list[Happening] = Field(default_factory=list)
    """When the things it tells of took place, as against `time`, when it was said."""
    superseded: list[str] = Field(default_factory=list)
    """What it states that a later message changed."""


class Statement(BaseModel):
    """A few words, and the sentence that they were read from."""

    role: Literal["answer", "other", "step"] = "answer"
    """A list has several answers. An "other" differs from the answer, and a "step" led to it."""
    label: str = ""
    """How one that is no answer stands to the answer, such as "Earlier, on 3 Mar 2025"."""
    words: str = ""
    """Empty when nothing shorter than the sentence answers."""
    sentence: str
    citation: int


class ComputedRow(BaseModel):
    message_id: int
    quote: Quote | None
    day: date | None
    cells: list[str | None]
    """As they are shown."""
    numbers: list[str | None]
    """The same cells as bare decimals, where they are numbers."""
    units: list[str | None]
    doubts: list[str]


class Point(BaseModel):
    label: str
    """On a line, an ISO time. Under a column, the first day of its period."""
    number: float
    deciding: bool
    series: str = ""


class Chart(BaseModel):
    kind: ChartKind
    period: Unit | None = None
    title: str = ""
    unit: str | None
    points: list[Point]
    series: list[str] = []
    """With two groupings, the groups of the second."""
    stacked: bool = False
    """Whether the series add up to a whole."""
    total: int
    """How many points there were before they were cut to fit."""
    note: str = ""


class Computation(BaseModel):
    """A result from a table, as it stood when the question was asked."""

    title: str
    coverage: str
    columns: list[str]
    searched: list[str] = []
    """The columns that hold the start of a message's text."""
    rows: list[ComputedRow]
    """The deciding ones first. Fewer than `row_count` when there were too many to keep."""
    row_count: int
    charts: list[Chart]
    verdict: str = ""
    """Of a comparison: the answer's sentence that says which side is larger."""
    table: str | None = None
    """Its name, if it is an induced one."""
    repeated: list[int] | None = None
    """A message of each of its rows that was seen more than once."""
    amounts_matter: bool = True
    """Whether amounts in sentences that the table leaves out could change it."""

    def cut(self) -> str:
        kept, total = len(self.rows), self.row_count
        return f"The first {kept:,} of {total:,} rows were saved with the answer, which covers them all." * (
            kept < total
        )


class SummaryEstimate(BaseModel):
    """What a summary would take that is beyond one question's budget of tokens."""

    messages: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = None
    """None when the model is unpriced."""


class Trace(BaseModel):
    id: int | None = None
    question: str
    """For a follow-up, the whole question that it was read as."""
    follow_up: str | None = None
    """What was typed, when it follows an earlier question."""
    follows: int | None = None
    filters: Filters = Filters()
    asked: datetime = Field(default_factory=now)
    method: Method
    model: str | None = None
    as_of: date | None = None
    image_hash: str | None = None
    """Of the image that came with the question."""
    images_allowed: bool = False
    """Whether the model could be sent images, and not only the text read from them."""
    answer: str = ""
    """Plain text. [1] refers to the first piece of evidence."""
    answer_kind: AnswerKind = "not_found"
    statements: list[Statement] = []
    """The parts of `answer`, when it was read from the messages with no language model."""
    confidence: float | None = None
    """The chance that the best reading of the messages is right, whether or not it was stated."""
    value: float | None = None
    """The answer, when it was computed and is one number."""
    query: Query | None = None
    """How the question was read, when no model read it."""
    reading: str | None = None
    """The query in plain words."""
    suggestion: Query | None = None
    """When nothing was computed, what the question would ask without the words that were not understood."""
    revises: int | None = None
    """The question whose reading the user changed to make this one."""
    computations: list[Computation] = []
    citations: list[int] = []
    evidence: list[Evidence] = []
    """Best first. When nothing was found, these are the closest messages."""
    exchanges: list[list[int]] = []
    """The evidence's numbers, with turns that follow on each other together and in order. The best group is first."""
    steps: list[Step] = []
    nodes: list[Node] = []
    calls: list[ModelCall] = []
    messages_read: int = 0
    """How many messages the answer was chosen or written from."""
    messages_total: int = 0
    """Within the filters."""
    read_everything: bool = False
    coverage: str = ""
    """Whether it read everything or a selection, in words."""
    scan: Scan | None = None
    """The scan that would answer it, or would complete its answer."""
    notices: list[str] = []
    error: str | None = None
    """Why the model gave no answer. The answer is then the local one."""
    error_kind: ErrorKind | None = None
    estimated_tokens: int | None = None
    """The size of the prompt that `full-context` would have sent, when it gave no answer."""
    summary_estimate: SummaryEstimate | None = None
    """Set when no model was called, because the summary is large. Asking again with `go_ahead` writes it."""
    without: list[Part] = []
    """What an evaluation switched off."""
    seconds: float = 0
    forgotten: bool = False
    """It rested on a forgotten message, so only its cost is left."""
    provenance: Provenance | None = Field(default=None, exclude=True)
    """Saved for forgetting, which alone reads it back."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Outcome:
        return _OUTCOMES.get(self.answer_kind, "answer")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def found(self) -> bool:
        return self.outcome == "answer"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> TotalUsage:
        return TotalUsage.of(self.calls)

    @property
    def teachable(self) -> Scan | None:
        """The scan, if a label that the user teaches would serve as well. One that is under way would not."""
        is_begun = self.scan and self.query and any(one.column == self.scan.name for one in self.query.filters)
        return self.scan if self.scan and self.scan.is_yes_or_no and not is_begun else None

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
