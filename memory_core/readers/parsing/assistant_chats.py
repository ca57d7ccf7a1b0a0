"""What the exports of AI assistants have in common: trees of turns, machine-written times and unseen traffic."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from memory_core.readers.parsing.message_body import as_text
from memory_core.readers.parsing.times import from_epoch
from memory_core.readers.source import Source, excerpt

USER, ASSISTANT = "user", "assistant"


@dataclass(frozen=True)
class BranchNode:
    parent: str | None
    time: datetime | None
    has_turn: bool = True


def current_branch(source: Source, nodes: dict[str, BranchNode], current: Any, where: str) -> list[str]:
    """The keys of the turns that lead to `current`, or else to the newest leaf, oldest first. Reports the others."""

    def written(key: str) -> float:
        return instant(time) if (time := nodes[key].time) else 0

    turns = [key for key, node in nodes.items() if node.has_turn]
    parents = {node.parent for node in nodes.values()} & nodes.keys()
    if not parents:
        return sorted(turns, key=written) if all(map(written, turns)) else turns
    if not isinstance(current, str) or current not in nodes:
        current = max(reversed(nodes), key=lambda key: (key not in parents, written(key)))
    walked: dict[str, None] = {}
    while current in nodes and current not in walked:
        walked[current] = None
        current = nodes[current].parent
    branch = [key for key in reversed(walked) if nodes[key].has_turn]
    if abandoned := len(turns) - len(branch):
        source.skip(where, f"Turns that were edited away or regenerated: {abandoned}.")
    return branch


def mapping_branch(source: Source, conversation: Any, time_field: str, where: str) -> list[tuple[str, Any]]:
    """For a conversation that keeps its tree in `mapping`: each key and message on the current branch."""
    mapping = conversation["mapping"]
    found = {key: node for key, node in mapping.items() if isinstance(node, dict)}
    if damaged := len(mapping) - len(found):
        source.skip(where, f"Turns that are malformed: {damaged}.")
    adopted = {
        str(child): key
        for key, node in found.items()
        if isinstance(children := node.get("children"), list)
        for child in children
    }
    nodes = {}
    for key, node in found.items():
        parent, message = str(node.get("parent")), node.get("message")
        time = moment(message.get(time_field)) if isinstance(message, dict) else None
        nodes[key] = BranchNode(parent if parent in found else adopted.get(key), time, bool(message))
    branch = current_branch(source, nodes, conversation.get("current_node"), where)
    return [(key, found[key]["message"]) for key in branch]


def report_rest(source: Source, where: str, kept: int, unseen: int) -> None:
    """Accounts for what a conversation held besides its messages."""
    if unseen:
        source.skip(where, f"System, tool, thinking or blank turns: {unseen}.")
    elif not kept:
        source.skip(where, "It has no messages.")


def moment(value: Any) -> datetime | None:
    """An epoch or ISO 8601 time."""
    with suppress(TypeError, ValueError, OverflowError):
        return from_epoch(float(value))
    with suppress(TypeError, ValueError):
        return datetime.fromisoformat(value.strip() if isinstance(value, str) else value)
    return None


def time_of(source: Source, value: Any, where: str) -> datetime | None:
    time = moment(value)
    if value and not time:
        source.note(where, f"The time {excerpt(str(value))!r} is not understood; the message is kept without one.")
    return time


def instant(time: datetime) -> float:
    """For putting in order times that may lack a zone."""
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def paragraphs(*pieces: str) -> str:
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip())


def document(kind: str, name: Any, content: Any) -> str:
    """A document that belongs to a turn, under a line that says what it is."""
    label = f"{kind}: {as_text(name)}" if name else kind
    return f"<{label}>\n{as_text(content)}".rstrip()


def with_unread_files(source: Source, text: str, names: list[str], where: str) -> str:
    """Reports files that the export names and does not hold."""
    for name in names:
        source.unread(name, None, where)
    return with_file_names(text, names)


def with_file_names(text: str, names: list[str]) -> str:
    """A file sent without a word is still a turn, and gives it its name."""
    return text if text.strip() else "\n".join(document("attached", name, None) for name in names)
