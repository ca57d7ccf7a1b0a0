"""A file's other columns: made from JSON, cleaned, and held to the limits."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from memory_core.language.wording import counted
from memory_core.readers import limits
from memory_core.readers.json_stream import WrittenFloat
from memory_core.readers.records import QUOTED
from memory_core.readers.source import Source, excerpt
from memory_core.text import clean

_ROW_CHARS = 50
"""What storing a cell costs besides its text."""
_TOO_DEEP = f"Values nested more than {limits.MAX_FIELD_DEPTH} deep are left out."


def json_fields(source: Source, record: Mapping[str, Any]) -> dict[str, str]:
    """`{"a": {"b": 1}}` gives `a.b`. A list's values are joined, and so are those of the objects in a list."""
    found: dict[str, list[str]] = defaultdict(list)
    for name, value in record.items():
        for path, text in _leaves(source, name, value, 1):
            found[path].append(text)
    return {path: "; ".join(texts) for path, texts in found.items()}


def _leaves(source: Source, path: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    path = path[: limits.MAX_NAME_CHARS].strip()
    if not isinstance(value, dict | list):
        if text := _as_written(value).strip():
            yield path, text
    elif value and depth > limits.MAX_FIELD_DEPTH:
        source.note_once("the columns", _TOO_DEEP)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(source, f"{path}.{key}", item, depth + 1)
    else:
        for item in value:
            yield from _leaves(source, path, item, depth + 1)


def _as_written(value: object) -> str:
    if isinstance(value, WrittenFloat):
        return value.written
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)


class FieldKeeper:
    """For one file. A row that gives several messages gives each the same mapping, by which it is known here."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._names: dict[str, str] = {}
        """Of the columns that are kept, by their names before cleaning."""
        self._first_left_out = ""
        self._cut: dict[int, Counter[str]] = defaultdict(Counter)
        self._unshared = 0
        self._row: Mapping[str, str] | None = None
        self._kept: dict[str, str] = {}
        self._size = self._spent = 0

    def kept(self, fields: Mapping[str, str]) -> Mapping[str, str]:
        if not fields:
            return fields
        if fields is not self._row:
            self._row, self._kept, self._spent = fields, dict(self._cells(fields)), 0
            self._size = sum(len(value) + _ROW_CHARS for value in self._kept.values())
        self._spent += self._size
        if self._spent > limits.MAX_ROW_FIELD_CHARS:
            self._unshared += 1
            return {}
        return self._kept

    def report(self) -> None:
        if self._first_left_out:
            self._note(
                f"Only {limits.MAX_FIELDS} other columns are kept. {self._first_left_out!r} and any that were filled "
                "after it are left out: remove those that you do not need, and import it again."
            )
        for most, cut in self._cut.items():
            cells, names = counted(cut.total(), "cell"), excerpt(", ".join(map(repr, cut)))
            self._note(f"Cut to {most:,} characters: {cells} of {names}.")
        if self._unshared:
            messages = counted(self._unshared, "message")
            self._note(f"They are left off the last {messages} of rows that would repeat them too often.")

    def _cells(self, fields: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        for written, cell in fields.items():
            if (value := clean(cell).strip()) and (name := self._names.get(written) or self._admitted(written)):
                most = limits.MAX_QUOTED_CHARS if written == QUOTED else limits.MAX_FIELD_CHARS
                if len(value) > most:
                    self._cut[most][name] += 1
                    value = value[: most - 1] + "…"
                yield name, value

    def _admitted(self, written: str) -> str | None:
        if len(self._names) >= limits.MAX_FIELDS:
            self._first_left_out = self._first_left_out or excerpt(clean(written))
            return None
        places = self._source.account.places
        place = places.setdefault(written, len(places))
        name = excerpt(clean(written)) or f"Column {place + 1}"
        while name in self._names.values():
            name += f" ({place + 1})"
        self._names[written], places[name] = name, place
        return name

    def _note(self, reason: str) -> None:
        self._source.note("the columns", reason)
