"""JSON objects, one a line or in an array: our own format, the same under other names, and lists of them further in."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, islice
from typing import Any

from memory_core.readers.json_stream import JsonStream, WrittenFloat
from memory_core.readers.parsing.times import is_year_first
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.sheets import headings
from memory_core.readers.sheets.cells import Row, is_wording
from memory_core.readers.sheets.header import SAMPLE_ROWS, Opening
from memory_core.readers.sheets.json_rows import JsonRow, Path, Walk, flat, likeliest, lists_in, passed_over, path_name
from memory_core.readers.sheets.messages import table_messages
from memory_core.readers.sheets.records import ObjectRow, Sheet, announce
from memory_core.readers.source import RECORD_FAULTS, Format, Source
from memory_core.text import clean

_OPENING_RECORDS = 20
_MAX_OTHER_FIELDS = 200
_TEXT_FIELD = re.compile(r'"([^"\\]{1,60})"\s*:\s*\[?\s*"((?:[^"\\]|\\.)*+)"')
_SCALAR_FIELD = re.compile(r'\s*"([^"]*)"\s*:\s*(?:"(?:[^"\\]|\\.)*+(?:"\s*,?|\\?\Z)|[\w.+-]+\s*,)', re.DOTALL)

# Numbers stay as written, so that an id such as 1.10 survives.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)

Objects = Iterator[tuple[int, dict[str, Any]]]
JsonRows = Iterator[tuple[int, JsonRow]]
"""Each with its number."""


def _recognises(head: str) -> bool:
    start = re.match(r"\s*(?:\[\s*){0,2}\{", head)
    lines = _opening_lines(head)
    records: list[Any] = []
    if _is_line_by_line(lines):
        for line in lines:
            with suppress(ValueError, RecursionError):
                records.append(json.loads(line, strict=False))
    elif start:
        with suppress(UnreadableFile):
            records.extend(islice(JsonStream(io.StringIO(head)).items(), _OPENING_RECORDS))
    names = {name for record in records if isinstance(record, dict) for name in flat(record)}
    if start and not records:
        # A long first message runs past the head; its key must then come before any nested value.
        at = start.end()
        while field := _SCALAR_FIELD.match(head, at):
            names.add(field[1])
            at = field.end()
    return _are_a_chats_fields(names) or (bool(start) and _repeats_a_text(head))


def _repeats_a_text(head: str) -> bool:
    """Then it has records with words in them, which the user can map if they are not understood."""
    texts = (name for name, value in _TEXT_FIELD.findall(head) if headings.names_a_text(name) or _is_wordy(value))
    return any(count > 1 for count in Counter(texts).values())


def _is_wordy(value: str) -> bool:
    return is_wording(value[:200]) or value.count("\\u") > 4


def _are_a_chats_fields(names: set[str]) -> bool:
    """Much JSON that is no chat has a `description`, an `output` or a `log`."""
    fields = sorted(name for name in names if headings.key(name) not in headings.LOOSE_TEXT)
    has = {role for role in ("text", "prompt", "answer", "speaker") if headings.ranked(fields, role)}
    lowered = {name.lower() for name in names}
    commented = "speaker" in has and {"comment", "tweet", "review"} & lowered
    return bool("text" in has or {"prompt", "answer"} <= has or commented or {"image", "transcript"} & lowered)


def _is_line_by_line(lines: list[str]) -> bool:
    """As opposed to one document spread over several lines, although its items may have a line each."""
    if not lines or lines[0].startswith("[") or lines[0].endswith(("{", "[")):
        return False
    return 2 * sum(line.startswith("{") for line in lines) >= len(lines) and not lines[0].endswith(",")


def _read(source: Source) -> Iterator[RawMessage]:
    by_line = _is_line_by_line(_opening_lines(source.head()))  # An array may be one line of any length.
    objects = _lines if by_line else _items
    lists = lists_in(record for _, record in islice(source.survey(objects), SAMPLE_ROWS))
    is_flat = _are_a_chats_fields({name for row in lists.get((), ()) for name in row})
    path = _chosen_path(source, lists) if source.options.records else likeliest(lists, is_flat)
    source.account.lists = [clean(path_name(one)) for one in lists] if len(lists) > 1 else []
    if path and not source.options.records:
        source.guess("records", path_name(path))
    for other in passed_over(lists, path):
        source.skip(
            f"the list {path_name(other)}", "One list is read at a time. To read this one, name it (--records)."
        )
    walk = partial(_walk, objects, path, lists.get(path, []))
    fields, years_first = _fields(source.survey(walk))
    rows = partial(_rows, walk, fields)
    sample = list(islice(source.survey(rows), SAMPLE_ROWS))
    layout = announce(source, Opening([], (0, list(fields.values())), sample), must_be_talk=bool(path) or not is_flat)
    for name in fields.values():  # A list's own name takes the place of its stand-in.
        source.account.places.setdefault(name.removeprefix(headings.NESTED), len(source.account.places))
    by_line = by_line and not path
    for message in table_messages(
        source, Sheet(layout, rows, source.stem, "line" if by_line else "record", years_first)
    ):
        yield message if by_line else replace(message, line=None)


def _chosen_path(source: Source, lists: Collection[Path]) -> Path:
    named = {path_name(path): path for path in lists}
    if source.options.records not in named:
        source.account.lists = list(map(clean, named))
        raise UnreadableFile(f"There is no list {source.options.records!r}. Choose one of: {', '.join(named)}.")
    return named[source.options.records]


def _opening_lines(head: str) -> list[str]:
    return [line for line in map(str.strip, re.split(r"[\r\n]", head)) if line][:_OPENING_RECORDS]


def _walk(objects: Callable[[Source], Objects], path: Path, sample: list[dict[str, str]], source: Source) -> JsonRows:
    """Rows that lie in lists are counted through."""
    walk, numbers = Walk(path, sample), count(1)
    for number, record in objects(source):
        for row in walk.rows(record):
            yield next(numbers) if path else number, row


def _fields(rows: JsonRows) -> tuple[dict[str, str], list[int]]:
    """Each field's name as first written, by that name in lower case. And `Sheet.years_first`, which spares a pass."""
    fields: dict[str, str] = {}
    written: set[str] = set()
    years_first: set[str] = set()
    for _, row in rows:
        for name in () if written.issuperset(row.cells) else row.cells:
            if name.lower() in fields:
                years_first -= {fields[name.lower()]} - {name}
            elif len(fields) < _MAX_OTHER_FIELDS or headings.is_known(name):
                fields[name.lower()] = name
                written.add(name)
                years_first.add(name)
        years_first = {name for name in years_first if not (cell := row.cells.get(name)) or is_year_first(cell)}
    return fields, [at for at, name in enumerate(fields.values()) if name in years_first]


def _rows(walk: Callable[[Source], JsonRows], fields: dict[str, str], source: Source) -> Iterator[Row]:
    blank = dict.fromkeys(fields.values(), "")
    for number, row in walk(source):
        if len(cells := blank | row.cells) > len(blank):  # Some name is spelled otherwise, or is left out.
            lowered = {name.lower(): value for name, value in row.cells.items()}
            cells = {field: lowered.get(field, "") for field in fields}
        yield number, ObjectRow(cells.values(), row.record, row.holder)


def _lines(source: Source) -> Objects:
    for line, text in enumerate(source.lines(), 1):
        if not text.strip():
            continue
        try:
            yield line, _checked(_DECODER.decode(text))
        except json.JSONDecodeError as error:
            source.skip_faulty(f"line {line}", ValueError(f"not JSON at column {error.colno}"))
        except RECORD_FAULTS as error:
            source.skip_faulty(f"line {line}", error)


def _items(source: Source) -> Objects:
    for number, record in enumerate(source.json_items(WrittenFloat), 1):
        with source.record(f"record {number}"):
            yield number, _checked(record)


def _checked(record: object) -> dict[str, Any]:
    if isinstance(record, list) and record and isinstance(record[0], dict):
        return {"items": record}
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    if not any(record.values()) and 0 not in record.values():
        raise ValueError("it holds nothing")
    return record


FORMAT = Format("jsonl", "JSON Lines", _recognises, _read, generic=True)
