"""A trace's hops, laid out from the question on the left to its evidence on the right."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import mean

from memory_core.ask.trace import Step, Trace
from memory_core.graph.nodes import QUESTION, Node, NodeKind
from memory_core.language.wording import shortened

STYLES: dict[NodeKind, tuple[str, str]] = {
    "question": ("Question", "#475569"),
    "search": ("Search", "#64748b"),
    "cue": ("Cue", "#4f46e5"),
    "tag": ("Tag", "#b45309"),
    "aspect": ("Aspect", "#7e22ce"),
    "fact": ("Fact", "#a21caf"),
    "topic": ("Topic", "#be123c"),
    "period": ("Date", "#4d7c0f"),
    "table": ("Table", "#1d4ed8"),
    "filter": ("Filter", "#9a3412"),
    "result": ("Result", "#6d28d9"),
    "message": ("Message", "#0f766e"),
    "image": ("Image", "#0369a1"),
}
COLUMN_WIDTH, ROW_HEIGHT = 135, 46
# Question, cue and tag come first, so messages line up however they were reached.
FIRST_MESSAGE_COLUMN = 3


@dataclass
class Drawing:
    nodes: list[Node]
    edges: dict[tuple[str, str], list[int]]
    """Each edge, with the indexes of the captions under which it lights up."""
    captions: Sequence[str] = ()
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Without them, the nodes find their own places."""
    badges: Mapping[str, str] = field(default_factory=dict)
    """Nodes drawn as a small disc that holds this text."""
    stressed: Sequence[str] = ()


def draw_trace(trace: Trace) -> Drawing:
    edges: dict[tuple[str, str], list[int]] = defaultdict(list)
    captions: list[str] = []
    for number, step in enumerate(trace.steps, 1):
        for hop in step.hops:
            edges[hop.source, hop.target].append(len(captions))
        if step.hops:
            captions.append(f"Step {number}, {step.tool}: {step.reason} → {shortened(step.summary, 90)}")
    numbers = {item.id: number for number, item in enumerate(trace.evidence, 1)}
    found = {node.id: numbers.get(node.message_id or 0) for node in trace.nodes if node.kind in ("message", "image")}
    return Drawing(
        nodes=trace.nodes,
        edges=edges,
        captions=captions,
        positions=_positions(trace.nodes, list(edges), set(found)),
        badges={node_id: str(number or "·") for node_id, number in found.items()},
        stressed=[node_id for node_id, number in found.items() if number in trace.citations],
    )


def _positions(nodes: list[Node], edges: list[tuple[str, str]], found: set[str]) -> dict[str, tuple[float, float]]:
    columns = {QUESTION.id: 0}
    waiting = deque(columns)
    while waiting:
        source = waiting.popleft()
        for target in (target for origin, target in edges if origin == source and target not in columns):
            columns[target] = max(columns[source] + 1, FIRST_MESSAGE_COLUMN if target in found else 0)
            waiting.append(target)
    positions: dict[str, tuple[float, float]] = {}

    def height_of_sources(node_id: str) -> float:
        return mean([positions[a][1] for a, b in edges if b == node_id and a in positions] or [0])

    for place, column in enumerate(sorted({columns.get(node.id, 1) for node in nodes})):
        members = sorted((node.id for node in nodes if columns.get(node.id, 1) == column), key=height_of_sources)
        spacing = max(ROW_HEIGHT, min(3 * ROW_HEIGHT, 8 * ROW_HEIGHT // len(members)))
        for row, node_id in enumerate(members):
            positions[node_id] = (place * COLUMN_WIDTH, (row - (len(members) - 1) / 2) * spacing)
    return positions


def paths_in_words(trace: Trace, step: Step) -> list[str]:
    labels = {node.id: f"{STYLES[node.kind][0]} “{shortened(node.label, 60)}”" for node in trace.nodes}
    labels[QUESTION.id] = QUESTION.label
    return [f"{labels[hop.source]} → {labels[hop.target]}" for hop in step.hops]
