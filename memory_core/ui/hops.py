"""A trace's hops, laid out from the question on the left to its evidence on the right."""

from collections import defaultdict, deque
from statistics import mean

from memory_core import Memory, Trace
from memory_core.graph.nodes import QUESTION, Node
from memory_core.ui import messages
from memory_core.ui.network import STYLES, Drawing, show_network

COLUMN_WIDTH, ROW_HEIGHT = 135, 46
# Question, cue and tag come first, so messages line up however they were reached.
FIRST_MESSAGE_COLUMN = 3


def show_hops(memory: Memory, trace: Trace) -> None:
    clicked = show_network(draw_trace(trace), key=f"hops_{trace.id}", height=440)
    if node := next((node for node in trace.nodes if node.id == clicked), None):
        _open(memory, trace, node)


def draw_trace(trace: Trace) -> Drawing:
    edges: dict[tuple[str, str], list[int]] = defaultdict(list)
    captions: list[str] = []
    for number, step in enumerate(trace.steps, 1):
        for hop in step.hops:
            edges[hop.source, hop.target].append(len(captions))
        if step.hops:
            captions.append(f"Step {number}, {step.tool}: {step.reason or step.summary}")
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


def _open(memory: Memory, trace: Trace, node: Node) -> None:
    if node.message_id is not None:
        quote = next((item.quote for item in trace.evidence if item.id == node.message_id), None)
        messages.open_message(memory, node.message_id, quote)
        return
    hops = [hop for step in trace.steps for hop in step.hops]
    by_id = {other.id: other for other in trace.nodes}
    reached = [node.id]
    for source in reached:
        if by_id[source].message_id is None:
            reached += dict.fromkeys(hop.target for hop in hops if hop.source == source and hop.target not in reached)
    ids = dict.fromkeys(by_id[node_id].message_id for node_id in reached)
    found = [message for id_ in ids if id_ is not None for message in memory.context(id_, reach=0)]
    explanation = "It led to these messages." if found else "It led to none of the evidence."
    label = trace.question if node == QUESTION else node.label
    messages.open_list(f"{STYLES[node.kind][0]}: {label}", explanation, found)
