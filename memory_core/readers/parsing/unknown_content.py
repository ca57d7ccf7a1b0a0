"""Tells a record that is blank from one whose words lie where its reader does not look."""

import re
from collections.abc import Iterator
from typing import Any

from memory_core.readers.source import Source, excerpt

UNKNOWN_SHAPE = "Its content is in a shape that is not known"

_WORDS = re.compile(r"[^\W\d_]{2}\S*\s+\S*[^\W\d_]|[\u0e00-\u0e7f\u3040-\u9fff]{2}")
_SAYS = re.compile(r"text|content|body|caption|value|parts", re.IGNORECASE)
_ABOUT_IT = re.compile(
    r"name|author|sender|from|user|actor|profile|react|mention|date|time|type|think|thought|reason|tool|function"
    r"|metadata|signature|fallback|(?<![a-z])id$",
    re.IGNORECASE,
)
_MAX_DEPTH = 8


def unknown_content(record: Any) -> str | None:
    """For a record that gave no message: the reason to give, if it has words all the same."""
    path, words = max(_wordings(record, "", 0), key=lambda found: len(found[1]), default=("", ""))
    return f"{UNKNOWN_SHAPE}, under {excerpt(path)!r}: {excerpt(words)}" if words else None


def skip_empty(source: Source, record: Any, where: str) -> None:
    source.skip(where, unknown_content(record) or "It has no text or image.")


def _wordings(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        if (
            value.strip()
            and not value.lstrip().startswith("<think>")
            and (_WORDS.search(value[:1000]) or _SAYS.search(path.rpartition(".")[2]))
        ):
            yield path, value
    elif isinstance(value, list) and depth < _MAX_DEPTH:
        for item in value:
            yield from _wordings(item, path, depth + 1)
    elif isinstance(value, dict) and depth < _MAX_DEPTH and not is_unseen(value):
        for key, item in value.items():
            if not _ABOUT_IT.search(key):
                yield from _wordings(item, f"{path}.{key}" if path else key, depth + 1)


def is_unseen(part: dict[str, Any]) -> bool:
    """An assistant's thinking and its traffic with tools, which are left out on purpose."""
    return bool(re.search("think|thought|reason|tool|function", str(part.get("type")), re.IGNORECASE))
