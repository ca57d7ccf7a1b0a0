"""Threadback's own format: one message per JSON line or CSV row."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from memory_core.readers.limits import MAX_RECORD_CHARS
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source, excerpt, opening_key
from memory_core.readers.times import Times

FIELDS = ("id", "conversation", "speaker", "time", "text", "image")

_CONTENT = {"text", "image"}
_OPENING_LINES = 20
_DELIMITERS = ",;\t|"

Rows = Iterator[tuple[int, dict[str, str]]]

csv.field_size_limit(MAX_RECORD_CHARS)


def _read(source: Source, rows: Callable[[Source], Rows]) -> Iterator[RawMessage]:
    times = Times(source, (row.get("time", "") for _, row in source.survey(rows)))
    unnamed_key = ""
    other_fields: set[str] = set()
    for line, row in rows(source):
        where = f"line {line}"
        for name in sorted(row.keys() - FIELDS - other_fields):
            if row[name]:
                other_fields.add(name)
                source.note(where, f"The field {excerpt(name)!r} is left out: it is none of {', '.join(FIELDS)}.")
        source_id, conversation, speaker, when, text, image = (row.get(name, "") for name in FIELDS)
        if not text and not image:
            source.skip(where, "It has no text or image.")
            continue
        time = times.parse(when, where)
        image_name = re.split(r"[/\\]", image)[-1] or image
        if not conversation and not unnamed_key:
            unnamed_key = f"unnamed:{opening_key(speaker, time, text or image_name)}"
        yield RawMessage(
            conversation_key=f"named:{conversation}" if conversation else unnamed_key,
            conversation_title=conversation or source.stem,
            text=text,
            speaker=speaker,
            time=time,
            source_id=source_id,
            images=(source.image(image_name, source.bundle.find(source.file, image), where),) if image else (),
            line=line,
        )


def _field_name(name: str) -> str:
    return name.strip().lower()


def _is_json_lines(head: str) -> bool:
    lines = [line for line in map(str.strip, head.split("\n")) if line][:_OPENING_LINES]
    objects = [line for line in lines if line.startswith("{")]
    # One JSON document spread over several lines is some other format, even if its items have a `text`.
    if not objects or lines[0].startswith("[") or lines[0].endswith(("{", "[")) or len(objects) * 2 < len(lines):
        return False
    for line in objects:
        with suppress(ValueError, RecursionError):
            if _CONTENT & set(map(_field_name, json.loads(line, strict=False))):
                return True
    # A long first message runs past the head; its key must then come before any nested value.
    return bool(re.match(r'\{(\s*"[^"]*"\s*:\s*("[^"]*"|[\w.+-]+)\s*,)*\s*"text"\s*:\s*"', objects[0], re.IGNORECASE))


def _json_rows(source: Source) -> Rows:
    for line, text in enumerate(source.lines(), 1):
        if not text.strip():
            continue
        with source.record(f"line {line}"):
            try:
                # Numbers stay as written, so that an id such as 1.10 survives.
                record = json.loads(text, strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
            except json.JSONDecodeError as error:
                raise ValueError(f"not JSON at column {error.colno}") from error
            if not isinstance(record, dict):
                raise ValueError("not a JSON object")
            row = {_field_name(name): value for name, value in record.items() if value is not None}
            for name in FIELDS:
                if isinstance(row.get(name), list | dict):
                    raise ValueError(f"{name} must be text or a number")
            yield line, {name: str(value).strip() for name, value in row.items()}


def _find_header(lines: Iterable[str]) -> tuple[int, str, list[str]] | None:
    """The header's line number, delimiter and column names. Title rows may come before it."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for position, (number, line) in enumerate(islice(filled, _OPENING_LINES)):
        splits = {mark: [_field_name(cell) for cell in next(_csv_reader([line], mark))] for mark in _DELIMITERS}
        delimiter, names = max(splits.items(), key=lambda split: len(set(split[1]) & set(FIELDS)))
        # Further down, a lone "text" is more likely a word in some other kind of file.
        if _CONTENT & set(names) and (position == 0 or len(set(names) & set(FIELDS)) > 1):
            while not names[-1]:
                names.pop()
            return number, delimiter, names
    return None


def _csv_reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, strict=strict)


def _csv_rows(source: Source) -> Rows:
    lines = source.lines()
    header = _find_header(lines)
    if not header:
        raise UnreadableFile("The header row cannot be made out. Name the file's encoding (--encoding).")
    header_line, delimiter, names = header
    source.guess("delimiter", delimiter)
    if repeated := [name for name in FIELDS if names.count(name) > 1]:
        raise UnreadableFile(f"More than one column is called {repeated[0]!r}. Rename or remove the others.")
    for line, cells in _csv_records(source, enumerate(lines, header_line + 1), delimiter):
        while cells and not cells[-1].strip():
            cells.pop()
        if not cells or (len(names) > 1 and list(map(_field_name, cells)) == names):
            continue
        if len(cells) > len(names):
            if names[-1] != "text":
                source.skip(f"line {line}", f"It has {len(cells)} cells, not {len(names)}. Put its text in quotes.")
                continue
            cells[len(names) - 1 :] = [delimiter.join(cells[len(names) - 1 :])]
        yield line, {name: cell.strip() for name, cell in zip(names, cells, strict=False)}


def _csv_records(source: Source, lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows by the line they start on. An unclosed quote costs that line, not the rows that it runs into."""
    retry: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while numbered := retry.popleft() if retry else next(lines, None):
            taken.append(numbered)
            yield numbered[1]

    while True:
        taken.clear()
        try:
            cells = next(_csv_reader(feed(), delimiter, strict=True), None)
        except csv.Error:
            source.skip(f"line {taken[0][0]}", f"Its quotes do not pair up: {excerpt(taken[0][1])}")
            retry.extendleft(reversed(taken[1:]))
            continue
        if cells is None:
            return
        yield taken[0][0], cells


JSON_LINES = Format("jsonl", "JSON Lines with a `text` field", _is_json_lines, lambda source: _read(source, _json_rows))
CSV = Format(
    "csv",
    "CSV with a `text` column",
    lambda head: _find_header(head.split("\n")) is not None,
    lambda source: _read(source, _csv_rows),
)
