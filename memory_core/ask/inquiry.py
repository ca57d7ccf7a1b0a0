"""One question in progress: what its tools may read, and the trace that they leave."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import replace
from time import perf_counter
from typing import TypeVar

from sqlmodel import Session

from memory_core.ask.trace import Hop, Step, Trace
from memory_core.encoders import Encoders
from memory_core.filters import scope_of
from memory_core.graph import nodes
from memory_core.graph.nodes import Node
from memory_core.question.reading import read_question, read_time
from memory_core.store.archive import Archive
from memory_core.store.messages import Message, count_messages
from memory_core.store.scope import Scope
from memory_core.tools import Tool
from memory_core.tools.context import ToolContext
from memory_core.tools.finding import Finding, Place
from memory_core.tools.open_tables import OpenTables
from memory_core.tools.vision import Vision

F = TypeVar("F", bound=Finding)
# A model's step that led to no evidence is still drawn as far as its cues and tags, to show what was tried.
DEAD_ENDS_PER_STEP = 2
STRONG_RESULTS = 20
FINDS_WATCHED = 3


class Inquiry(ToolContext):
    def __init__(
        self, archive: Archive, encoders: Encoders, session: Session, trace: Trace, on_step: Callable[[Step], object]
    ) -> None:
        self.trace = trace
        time = read_time(session, trace.question)
        trace.as_of = trace.as_of or time.as_of
        chosen = scope_of(session, trace.filters)
        scope = replace(chosen, until=min(filter(None, (chosen.until, trace.as_of)), default=None))
        if scope != Scope():
            trace.messages_total = count_messages(session, scope)
        tables = OpenTables(archive, session, scope, trace.as_of)
        has_tables = "tables" not in trace.without
        if not has_tables:
            tables.induced = ()
        self.reading = read_question(session, trace.question, time, tables if has_tables else None, trace.as_of)
        super().__init__(
            archive,
            encoders,
            session,
            subject=self.reading.subject,
            scope=scope,
            tables=tables,
            vision=Vision(archive, encoders, trace.image_hash, may_send=trace.images_allowed),
            notice=trace.notice,
            without=trace.without,
        )
        self.earlier: Sequence[Trace] = ()
        """The questions that this one follows, oldest first."""
        self.one_of_many = False
        self.go_ahead = False
        self.lacks_reader = False
        self.shown: dict[int, Message] = {}
        self.sent: set[str] = set()
        """The messages that a model was shown, and all the text that it was sent besides our instructions."""
        self.context_tokens: Callable[[], int | None] = lambda: None
        """How much the model holds, where that is known. It may ask the server."""
        self.on_trace: Callable[[Trace], object] | None = None
        self._on_step = on_step
        self._findings: list[tuple[Step, Finding]] = []
        self._finders: dict[Place, Finding] = {}

    @property
    def cannot_read(self) -> bool:
        """For want of a model."""
        return self.lacks_reader or self.retriever.lacks_reranker

    def call(self, tool: Tool[F], model_call: int | None = None) -> F:
        started = perf_counter()
        finding = tool.run(self)
        arguments = tool.model_dump(mode="json", exclude={"reason"}, exclude_defaults=True)
        step = Step(
            tool=tool.name,
            arguments=arguments,
            reason=tool.reason,
            summary=finding.summary,
            seconds=perf_counter() - started,
            call=model_call,
        )
        self.record(step, finding)
        return finding

    def record(self, step: Step, finding: Finding | None = None) -> None:
        self._findings += [(step, finding)] if finding else []
        self.trace.steps.append(step)
        self._on_step(step)
        if self.on_trace:  # The evidence is not chosen yet, so each step's first finds stand for it.
            firsts = (event for _, found in self._findings for event in found.events[:FINDS_WATCHED])
            self.draw_hops(list(firsts))
            self.on_trace(self.trace.model_copy(deep=True))

    def rephrased(self, question: str) -> "Inquiry":
        """For another question on the way to this one's answer. It leaves its steps in the same trace."""
        other = copy(self)
        time = read_time(self.session, question)
        other.reading = read_question(self.session, question, time, None, self.trace.as_of)
        other.subject, other.matches = other.reading.subject, {}
        return other

    def credit(self, message_id: int, finding: Finding) -> None:
        """Says that a hop led to the message, although an earlier step may have passed it by."""
        self._finders[message_id] = finding

    def draw_hops(self, kept: Collection[int]) -> None:
        """Puts in the trace the one way by which each kept message was found."""
        wanted: set[Place] = set(kept)
        finders = _finders([finding for _, finding in self._findings]) | self._finders
        chosen: list[list[tuple[Place, Place]]] = []
        for step, finding in reversed(self._findings):
            hops = _hops_towards(finding, {place for place in wanted if finders.get(place, finding) is finding})
            if not hops and step.call is not None:
                hops = [hop for hop in finding.hops if not isinstance(hop[1], int)][:DEAD_ENDS_PER_STEP]
            wanted |= {source for source, _ in hops}
            chosen.append(hops)
        drawn: dict[str, Node] = {nodes.QUESTION.id: nodes.QUESTION}
        for (step, _), hops in zip(self._findings, reversed(chosen), strict=True):
            step.hops = self._hops(hops, drawn)
        self.trace.nodes = list(drawn.values())

    def _hops(self, hops: list[tuple[Place, Place]], drawn: dict[str, Node]) -> list[Hop]:
        messages = self.messages([place for hop in hops for place in hop if isinstance(place, int)])
        pairs = [[nodes.message(messages[p]) if isinstance(p, int) else p for p in hop] for hop in hops]
        # A path that starts from nothing reached so far was prompted by the question itself.
        targets = {target.id for _, target in pairs}
        starts = [source for source, _ in pairs if source.id not in drawn and source.id not in targets]
        drawn |= {node.id: node for pair in pairs for node in pair}
        pairs = [[nodes.QUESTION, start] for start in starts] + pairs
        return list(dict.fromkeys(Hop(source=source.id, target=target.id) for source, target in pairs))


def _finders(findings: list[Finding]) -> dict[Place, Finding]:
    """For each message, the first step that put it forward. Coming 200th in a search counts only if none did."""
    firm: dict[Place, Finding] = {}
    faint: dict[Place, Finding] = {}
    for finding in findings:
        passed_by = set(finding.events[STRONG_RESULTS:]) if finding.matches else set()
        for source, target in finding.hops:
            if source in faint:  # A step started from it, so it had been found by then.
                firm.setdefault(source, faint[source])
            if isinstance(target, int):
                (faint if target in passed_by else firm).setdefault(target, finding)
    return faint | firm


def _hops_towards(finding: Finding, wanted: set[Place]) -> list[tuple[Place, Place]]:
    hops = [hop for hop in dict.fromkeys(finding.hops) if hop[1] in wanted]
    # A step lists each path from its start, so one backward pass finds what leads to the chosen hops.
    for hop in reversed(finding.hops):
        if hop not in hops and not isinstance(hop[1], int) and any(hop[1] == source for source, _ in hops):
            hops.append(hop)
    return hops
