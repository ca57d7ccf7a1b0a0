"""Reads a user's question set: one a line, a CSV table or JSON Lines, with optional expected answers."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_core.ask.request import Question
from memory_core.errors import ThreadbackError
from memory_core.evaluation.plan import Item
from memory_core.readers.json_stream import JsonStream
from memory_core.readers.records import UnreadableFile
from memory_core.readers.sheets.cells import Row, filled
from memory_core.readers.sheets.csv_rows import Dialect
from memory_core.text import clean, guess_encoding

SUFFIXES = ("txt", "csv", "tsv", "jsonl", "json")
MOST_QUESTIONS = 5000
_QUESTION = re.compile(r"q|(?:question|query|prompt)s?(?:text)?|質問|问题|問題")
_EXPECTED = re.compile(r"a|(?:expected|correct|gold|reference)(?:answers?)?|answers?|groundtruth|回答|答え|答案")
_UNANSWERABLE = re.compile(r"(?:not found|unanswerable)\.?", re.IGNORECASE)
_HEADER_WITHIN_ROWS = 20
# Office's two containers, PDF and RTF.
_DOCUMENTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")
_CODE_FENCE = re.compile(r"^```\w*\r?$", re.MULTILINE)


class _Entry(NamedTuple):
    where: str
    question: str
    expected: str = ""


def item_for(question: str, expected: str = "") -> Item:
    """Raises ThreadbackError if it could not be asked."""
    expected = clean(expected).strip()
    text = clean(Question(question).text).strip()
    return Item(text=text, expected=expected or None, unanswerable=bool(_UNANSWERABLE.fullmatch(expected)))


def read_questions(name: str, data: bytes) -> list[Item]:
    if data.startswith(_DOCUMENTS):
        raise ThreadbackError(f"{name} is not text. Save the questions as CSV, JSON Lines or plain text.")
    text = clean(data.decode(guess_encoding(data), "replace")).replace("\ufeff", "").rstrip("\x1a")
    text = _CODE_FENCE.sub("", text)
    is_json = name.lower().endswith((".json", ".jsonl")) or re.match(r'\s*(?:\[\s*)?\{\s*"', text)
    items = []
    for entry in _from_json(name, text) if is_json else _from_lines(name, text):
        try:
            items += [item_for(entry.question, entry.expected)] if (entry.question + entry.expected).strip() else []
        except ThreadbackError as error:
            raise ThreadbackError(f"{name}, {entry.where}: {error}") from None
    if not items:
        raise ThreadbackError(f"{name} holds no questions. Write one on each line.")
    if len(items) > MOST_QUESTIONS:
        raise ThreadbackError(f"{name} holds over {MOST_QUESTIONS:,} questions. Split it into several sets.")
    return items


def _from_json(name: str, text: str) -> Iterator[_Entry]:
    try:
        records = list(JsonStream(io.StringIO(text)).items())
    except UnreadableFile as error:
        raise ThreadbackError(f"{name}: {str(error).partition('. ')[0]}. Mend it there.") from None
    if len(records) == 1 and isinstance(records[0], dict):  # Such as {"questions": [...]}.
        lists = [value for key, value in records[0].items() if isinstance(value, list) and not _is(_EXPECTED, key)]
        records = lists[0] if len(lists) == 1 and not isinstance(_field(records[0], _QUESTION), str) else records
    for number, record in enumerate(records, 1):
        fields = record if isinstance(record, dict) else {"question": record}
        question, expected = _field(fields, _QUESTION), _field(fields, _EXPECTED)
        if not isinstance(question, str):
            raise ThreadbackError(f'{name}, record {number}: there is no question. Give each a "question" field.')
        parts = expected if isinstance(expected, list) else [expected]
        yield _Entry(f"record {number}", question, ", ".join(str(part) for part in parts if part is not None))


def _field(record: dict[str, object], role: re.Pattern[str]) -> object:
    return next((value for key, value in record.items() if _is(role, key)), None)


def _from_lines(name: str, text: str) -> Iterator[_Entry]:
    lines = list(io.StringIO(text, newline=None))
    tables = {mark: _rows(Dialect(mark, spaced=True), lines) for mark in ",;\t|"}
    headed = [(mark, rows, at) for mark, rows in tables.items() if (at := _header_in(rows)) is not None]
    if headed:
        mark, rows, at = max(headed, key=lambda found: len(found[1][found[2]][1]))
        line, header = rows[at]
        return _under_header(name, mark, header, rows[at + 1 :]) if len(header) > 1 else _one_column(lines, line)
    if tables[","] and _is(_EXPECTED, tables[","][0][1][0]):
        raise ThreadbackError(f"{name} has no column of questions. Add one, headed “question”.")
    is_table = name.lower().endswith((".csv", ".tsv"))
    for mark in "\t;," if is_table else "\t":
        if _are_pairs(tables[mark]):
            return _under_header(name, mark, ["question", "expected"], tables[mark])
    if not is_table:
        return (_Entry(f"line {number}", line) for number, line in enumerate(lines, 1))
    if any(len(rows) > 1 and all(len(filled(cells)) > 1 for _, cells in rows) for rows in tables.values()):
        raise ThreadbackError(f"{name} has columns without headings. Name them “question” and “expected” on top.")
    return _one_column(lines, 0)


def _rows(dialect: Dialect, lines: Sequence[str]) -> list[Row]:
    """A line whose quotes do not pair up, as inches' do, is split as it stands."""
    unpaired: list[Row] = []
    rows = list(dialect.split(lines, lambda number, line: unpaired.append((number, line.split(dialect.delimiter)))))
    return [(number, cells) for number, cells in sorted(rows + unpaired) if filled(cells)]


def _one_column(lines: Sequence[str], after: int) -> Iterator[_Entry]:
    """Its commas are the questions' own, quoted or not."""
    rows = _rows(Dialect(","), lines)
    return (_Entry(f"line {number}", ",".join(cells).strip(",")) for number, cells in rows if number > after)


def _header_in(rows: Sequence[Row]) -> int | None:
    """Of a title such as "Questions" and the headings below it, the headings."""
    opening = enumerate(rows[:_HEADER_WITHIN_ROWS])
    found = [(at, cells) for at, (_, cells) in opening if _column(cells, _QUESTION) is not None]
    best = max(found, key=lambda pair: (_column(pair[1], _EXPECTED) is not None, -pair[0]), default=None)
    if best is None or any(_is_asked(cell) for _, cells in rows[: best[0]] for cell in cells):
        return None
    return best[0]


def _are_pairs(rows: Sequence[Row]) -> bool:
    """As opposed to questions with a comma in them."""
    wide = [cells for _, cells in rows if len(cells) > 1]
    cut = any(_is_asked(cells[-1]) for cells in wide)
    return bool(wide) and not cut and all(len(filled(cells)) <= 2 for cells in wide)


def _under_header(name: str, mark: str, header: list[str], rows: Sequence[Row]) -> Iterator[_Entry]:
    question, expected = _column(header, _QUESTION) or 0, _column(header, _EXPECTED)
    for number, cells in rows:
        if cells == header:
            continue
        if filled(cells[len(header) :]):
            raise ThreadbackError(
                f"{name}, line {number}: there are more cells than headings. Put quotes round text with “{mark}” in it."
            )
        cells = cells + [""] * len(header)
        yield _Entry(f"line {number}", cells[question], "" if expected is None else cells[expected])


def _column(cells: Sequence[str], role: re.Pattern[str]) -> int | None:
    return next((index for index, cell in enumerate(cells) if _is(role, cell)), None)


def _is(role: re.Pattern[str], heading: str) -> bool:
    return bool(role.fullmatch(re.sub(r"\(.*\)|[^\w#?]|_", "", heading.casefold())))


def _is_asked(cell: str) -> bool:
    return cell.rstrip().endswith(("?", "？"))
