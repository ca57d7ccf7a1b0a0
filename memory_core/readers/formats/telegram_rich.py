"""What a message from Telegram's rich text editor shows: a tree of blocks, each of whose texts is a tree too."""

from collections.abc import Iterator
from typing import Any

from memory_core.readers.parsing.message_body import as_text, first_text

_TEXTS = ("title", "author", "text", "description", "formula", "url")
_INNER = ("block", "blocks", "items", "articles", "caption", "credit")
_MEDIA = ("photo", "video", "audio", "file")
_TASKS = {"checked": "[x] ", "unchecked": "[ ] "}


def rich_parts(block: Any) -> Iterator[str | dict[str, Any]]:
    """Its lines, and the blocks that hold a photo or a file. A block of a new type gives whatever text it has."""
    if isinstance(block, list):
        for inner in block:
            yield from rich_parts(inner)
    elif not isinstance(block, dict):
        yield as_text(block)
    elif block.get("type") == "list":
        yield from _items(block)
    elif block.get("type") == "unsupported":
        yield "<a part that Telegram could not export>"
    elif block.get("type") != "thinking":
        if block.get("type") in _MEDIA:
            yield block
        yield from (text for key in _TEXTS if (text := _text(block.get(key))))
        yield from (" | ".join(_text(cell) for cell in row["cells"]) for row in block.get("rows") or [])
        yield from rich_parts([block[key] for key in _INNER if block.get(key)])


def _items(listing: dict[str, Any]) -> Iterator[str | dict[str, Any]]:
    for number, item in enumerate(listing.get("items") or [], int(listing.get("start") or 1)):
        mark = (first_text(item, "num") or f"{number}.") if listing.get("kind") == "ordered" else "-"
        mark += f" {_TASKS.get(first_text(item, 'task_state'), '')}"
        for part in rich_parts(item):
            if isinstance(part, str):
                part, mark = mark + part, "  "
            yield part


def _text(node: Any) -> str:
    if isinstance(node, list):
        return "".join(map(_text, node))
    if not isinstance(node, dict):
        return as_text(node)
    text, target = _text(node.get("text")) or first_text(node, "source"), first_text(node, "href")
    return f"{text} ({target})" if target and target != text else text
