"""What a tool returns."""

from dataclasses import dataclass, field

from memory_core.errors import ThreadbackError
from memory_core.graph.nodes import Node
from memory_core.retrieval.search import Match
from memory_core.tables.operations import Result

Place = Node | int
"""A node of the hop graph, or the id of a message."""


class ToolError(ThreadbackError):
    """A call that cannot be answered as it stands. The model is told why, and may try again."""


@dataclass
class Finding:
    summary: str
    events: list[int] = field(default_factory=list)
    """Message ids, best first."""
    notes: list[str] = field(default_factory=list)
    """Whatever else the model should read."""
    hops: list[tuple[Place, Place]] = field(default_factory=list)
    matches: dict[int, Match] = field(default_factory=dict)
    """From a search: how each message fits its query."""
    worth_reading: int = 8
    """How many of the events a model is shown at once."""
    in_full: list[int] = field(default_factory=list)
    """Those of which an excerpt will not do."""


@dataclass(kw_only=True)
class Computed(Finding):
    """From a table. Later steps take its handle, and so work on all its rows, however few a model is shown."""

    handle: str
    result: Result
    node: Node
    rows_listed: int = 0
    """How many of its rows a model has asked to see."""
