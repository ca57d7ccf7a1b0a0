"""The shape of a JSON document, for the formats whose chats are objects that hold a list of messages."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from memory_core.readers.source import Source

_TOKEN = re.compile(r'"((?:[^"\\]++|\\.)*+)"?\s*(:)?|([{}])', re.DOTALL)
_MAX_DEPTH = 5


@lru_cache(maxsize=1)  # each format asks about the same file in turn
def key_paths(head: str) -> frozenset[str]:
    """The keys in the start of a document, such as `messages.author`. Arrays are passed over, and so is quoted JSON."""
    if not head.lstrip().startswith(("[", "{")):
        return frozenset()
    paths, keys = set(), list[str]()
    for text, colon, brace in _TOKEN.findall(head):
        if brace == "{":
            keys.append("")
        elif brace:
            del keys[-1:]
        elif colon and 0 < len(keys) <= _MAX_DEPTH:
            keys[-1] = text
            paths.add(".".join(keys))
    return frozenset(paths)


def keys_under(head: str, path: str = "") -> set[str]:
    """The keys of the objects at a path; without one, of the outermost objects."""
    return {key for parent, _, key in (found.rpartition(".") for found in key_paths(head)) if parent == path}


def chat_records(
    source: Source, needs: set[str], within: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, Any], Any]]:
    """Each item of each `messages` list, with its chat's number and other fields.

    Where a tool has sorted the keys, fields that are needed come after the list, and a second pass fetches them.
    """
    whole: dict[int, dict[str, Any]] | None = None
    for number, fields, record in _numbered(source, within):
        if whole is None and not needs <= fields.keys():
            whole = {n: chat for n, chat, _ in source.survey(lambda again: _numbered(again, within))}
        yield number, (whole or {}).get(number, fields), record


def _numbered(source: Source, within: Collection[str]) -> Iterator[tuple[int, dict[str, Any], Any]]:
    number, last = 0, None
    for fields, record in source.json_lists("messages", within):
        number, last = number + (fields is not last), fields
        yield number, fields, record
