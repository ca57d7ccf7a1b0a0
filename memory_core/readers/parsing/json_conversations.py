"""Finds the conversations in JSON that holds them in an array, one to a line, alone, or in a wrapping object."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from memory_core.readers.parsing.message_lists import key_paths
from memory_core.readers.source import Source

_WRAPPERS = ("conversations", "chats", "data", "items")
# A chat's "[12:30] Ann:" or "[Ann]:" also starts with a bracket.
_FIRST_OBJECT = re.compile(r'(?:[\s\[]|(?:null|true|false|[\d.-]++|"[^"]*+"|\])\s*+,)*+\{\s*["}]')


@lru_cache(maxsize=1)  # each format asks about the same file in turn
def record_paths(head: str) -> frozenset[str]:
    """The `key_paths` of a file's records. In JSON Lines, a damaged line does not hide the others."""
    lines = [line for line in head.split("\n") if line.strip()]
    objects = [line for line in lines if re.match(r'\{\s*"', line)]
    pieces = objects if len(objects) * 2 > len(lines) else []
    return frozenset().union(*map(key_paths, [*pieces, head] if _FIRST_OBJECT.match(head) else pieces))


def conversation_paths(head: str, *keys: str) -> frozenset[str]:
    """The same, but from inside a wrapper such as `{"conversations": [...]}` if one of `keys` is there."""
    wrapper = wrapper_of(head, *keys)
    return paths_under(record_paths(head), wrapper) if wrapper else record_paths(head)


def paths_under(paths: frozenset[str], place: str) -> frozenset[str]:
    return frozenset(path.removeprefix(f"{place}.") for path in paths if path.startswith(f"{place}."))


def wrapper_of(head: str, *keys: str) -> str | None:
    paths = record_paths(head)
    holding = (name for name in _WRAPPERS if any(f"{name}.{key}" in paths for key in keys))
    return next((name for name in holding if re.search(rf'"{name}"\s*:\s*\[', head)), None)


def conversations_in(source: Source, *keys: str) -> Iterator[Any]:
    """A file's conversations, which have one of `keys`."""
    if wrapper := wrapper_of(source.head(), *keys):
        return (conversation for _, conversation in source.json_lists(wrapper))
    return source.json_items()
