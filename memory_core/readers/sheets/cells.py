"""What a cell, or a column of cells, looks like."""

import re
from collections.abc import Callable, Sequence

from memory_core.readers.parsing.times import CLOCK, DATE
from memory_core.readers.parsing.turns import ParsedTurn, split_turns

Row = tuple[int, list[str]]
"""The number of the line or row, from 1, and its cells."""

_MAX_LABEL_CHARS = 40
_MAX_LABEL_WORDS = 4
_ZONE = r"(?:[.,]\d+)?\s?(?:Z|(?:UTC|GMT)?[+-][\d:]{1,5}|[A-Z]{2,4})?"
_SPELLED_DATE = (
    r"(?:\w+,? )?(?:\d\d?\w{0,2}\.?[ -](?:de )?[^\W\d]{3,}\.?|[^\W\d]{3,}\.? \d\d?\w{0,2}),?[ -](?:de )?\d{4}"
    r"|\d\d?[/-][^\W\d]{3}[/-]\d\d(?:\d\d)?"
)
_COMPACT = r"1\d{9}(?:\d{3}|\.\d+)?|\d{8}T\d{6}Z?"
_MOMENT = re.compile(rf"(?:{DATE}|{_SPELLED_DATE})(?:[,T\s]+(?:\w{{1,2}} )?{CLOCK}{_ZONE})?|{_COMPACT}")
_CLOCK = re.compile(CLOCK + _ZONE)
_NUMBER = re.compile(r"[-+$€£¥]?\d[\d.,\s]*%?")
_ONE_LINE_BREAK = re.compile(r"<br ?/?>|\\n| \|\|? ")
_SENTENCE = re.compile(r"[!?:;。！？：，、={}<>]|, |\w{4}\.$|\n")


def is_moment(cell: str) -> bool:
    """A date, with or without a time of day."""
    return bool(_MOMENT.fullmatch(cell))


def is_clock(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell)) and not re.fullmatch(DATE, cell)


def is_figure(cell: str) -> bool:
    """A number, date or time."""
    return bool(_NUMBER.fullmatch(cell)) or is_moment(cell) or is_clock(cell)


def is_label(cell: str) -> bool:
    """Short enough, and plain enough, for a name or a heading."""
    short = len(cell) <= _MAX_LABEL_CHARS and len(cell.split()) <= _MAX_LABEL_WORDS
    return short and not _SENTENCE.search(cell) and not is_figure(cell)


def is_wording(cell: str) -> bool:
    """Several words, or several characters of a script that has no spaces."""
    return bool(re.search(r"\w\S{0,3}\s+\S{0,3}\w|[\u0e00-\u0e7f\u3040-\u9fff]{5}", cell)) and not is_figure(cell)


def turns_in(cell: str) -> list[ParsedTurn] | None:
    if "\n" in cell:
        return split_turns(cell.split("\n"))
    parts = _ONE_LINE_BREAK.split(cell)
    turns = split_turns(parts)
    return turns if len(parts) == 1 or _speakers(turns) > 1 else split_turns([cell])


def is_dialogue(cell: str) -> bool:
    return _speakers(turns_in(cell)) > 1


def _speakers(turns: list[ParsedTurn] | None) -> int:
    return len({turn.speaker for turn in turns or () if turn.speaker})


def filled(cells: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def column(rows: Sequence[Row], index: int) -> list[str]:
    """A column's cells that are not blank."""
    return filled([cells[index] for _, cells in rows if index < len(cells)])


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def are_names(cells: Sequence[str]) -> bool:
    """Labels, of which some recur."""
    distinct = set(cells)
    return 1 < len(distinct) <= max(2, 0.75 * len(cells)) and all(map(is_label, distinct))
