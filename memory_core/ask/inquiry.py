"""One question in progress: what its tools may read, and the trace that they leave."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, TypeVar

from sqlmodel import Session, col, select

from memory_core.ask.finding import Finding, Place
from memory_core.ask.reading import read_question
from memory_core.ask.retrieval import Match, Retriever, blend, scaled
from memory_core.ask.trace import Hop, Step, Trace
from memory_core.ask.vision import Vision
from memory_core.ask.workbench import Workbench
from memory_core.census.filters import scope_of
from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.encoders.text import can_read
from memory_core.graph import nodes
from memory_core.graph.nodes import Node
from memory_core.store.archive import TEXT_MODEL, Archive
from memory_core.store.messages import Message, count_messages, load_messages
from memory_core.store.models import Message as Row
from memory_core.store.scope import Scope
from memory_core.tables.operations import Result
from memory_core.timeline.episodes import Episode, find_episodes

if TYPE_CHECKING:
    from memory_core.ask.tools import Tool

F = TypeVar("F", bound=Finding)
# A hop that ends nowhere useful is still drawn when it was among a step's first few, to show what was passed over.
DEAD_ENDS_PER_STEP = 2
STRONG_RESULTS = 20


class Inquiry:
    def __init__(
        self, archive: Archive, encoders: Encoders, session: Session, trace: Trace, on_step: Callable[[Step], object]
    ) -> None:
        self.session = session
        self.trace = trace
        self.reading = read_question(session, trace.question)
        trace.as_of = trace.as_of or self.reading.as_of
        chosen = scope_of(session, trace.filters)
        self.scope = replace(chosen, until=min(filter(None, (chosen.until, trace.as_of)), default=None))
        """The user's filters. No tool reads beyond them."""
        if self.scope != Scope():
            trace.messages_total = count_messages(session, self.scope)
        self.earlier: Sequence[Trace] = ()
        """The questions that this one follows, oldest first."""
        self.rests_on: Sequence[Result] = ()
        """The results that the answer gives."""
        self.retriever = Retriever(archive, encoders, session, self.notice)
        self.matches: dict[int, Match] = {}
        """How each message met so far fits the question."""
        self.workbench = Workbench(archive, session, self.scope, trace.as_of)
        if "tables" in trace.without:
            self.workbench.tables = ()
        self.one_of_many = False
        self.vision = Vision(archive, encoders, trace.image_hash, may_send=trace.images_allowed)
        self._archive = archive
        self._encoders = encoders
        self._on_step = on_step
        self._messages: dict[int, Message] = {}
        self._findings: list[tuple[Step, Finding]] = []

    def call(self, tool: "Tool[F]", model_call: int | None = None) -> F:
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
        self._findings.append((step, finding))
        self.record(step)
        return finding

    def record(self, step: Step) -> None:
        self.trace.steps.append(step)
        self._on_step(step)

    def notice(self, text: str) -> None:
        if text not in self.trace.notices:
            self.trace.notices.append(text)

    def messages(self, ids: Collection[int]) -> dict[int, Message]:
        if missing := [id_ for id_ in ids if id_ not in self._messages]:
            self._messages |= load_messages(self.session, missing)
        return {id_: self._messages[id_] for id_ in ids if id_ in self._messages}

    def in_scope(self, ids: Collection[int]) -> list[int]:
        """Those of the messages that exist and that this question may read."""
        allowed = set(self.session.exec(select(Row.id).where(col(Row.id).in_(ids), *self.scope.conditions())))
        return [id_ for id_ in ids if id_ in allowed]

    def rank(self, ids: Iterable[int]) -> list[int]:
        """Orders messages by how well they fit the question."""
        wanted = list(dict.fromkeys(ids))
        if unmet := [id_ for id_ in wanted if id_ not in self.matches]:
            self.matches |= self.retriever.compare(self.reading.subject, unmet)
        scores = blend(scaled(self.matches))
        return sorted(wanted, key=lambda id_: -scores.get(id_, 0))

    def similarities(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """Cosines for texts that are in no index, such as a table's cells. None when the archive's model cannot say."""
        model = self._archive.setting(TEXT_MODEL)
        if not texts or not model or not can_read(model, query):
            return None
        try:
            encoder = self._encoders.text(model)
        except ModelUnavailable as error:
            self.notice(f"{error} Tables were matched by their words but not their meaning.")
            return None
        return [float(cosine) for cosine in encoder.passages(texts) @ encoder.queries([query])[0]]

    def episodes(self, limit: int) -> list[Episode]:
        """Those of the timeline that the question is most about."""
        return find_episodes(self._archive, self._encoders, self.session, self.reading.subject, self.scope, limit)

    def draw_hops(self, kept: Collection[int]) -> None:
        """Puts in the trace the hops that led to the kept messages. A search alone reaches hundreds of others."""
        wanted: set[Place] = set(kept)
        unexplained = set(wanted)
        chosen: list[list[tuple[Place, Place]]] = []
        for _, finding in reversed(self._findings):
            hops = _hops_towards(finding, wanted, unexplained)
            sources = {source for source, _ in hops}
            wanted |= sources
            unexplained = (unexplained | sources) - {target for _, target in hops}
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


def _hops_towards(finding: Finding, wanted: set[Place], unexplained: set[Place]) -> list[tuple[Place, Place]]:
    # Coming 200th in a search is not how a message was found, if a later hop led straight to it.
    by_chance = set(finding.events[STRONG_RESULTS:]) - unexplained
    hops = [hop for hop in dict.fromkeys(finding.hops) if hop[1] in wanted and hop[1] not in by_chance]
    hops = hops or finding.hops[:DEAD_ENDS_PER_STEP]
    # A step lists each path from its start, so one backward pass finds what leads to the chosen hops.
    for hop in reversed(finding.hops):
        if hop not in hops and any(hop[1] == source for source, _ in hops):
            hops.append(hop)
    return hops
