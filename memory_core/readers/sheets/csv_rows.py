"""Splits delimited text into rows, as spreadsheets write it and as people type it."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from memory_core.readers.limits import MAX_COLUMNS, MAX_RECORD_CHARS
from memory_core.readers.sheets import headings
from memory_core.readers.sheets.cells import Row, filled
from memory_core.readers.sheets.header import Opening, find_opening
from memory_core.readers.source import Source, excerpt

_DELIMITERS = ",;\t|"
_RARE_DELIMITERS = "~^¦§\x01\x1f"
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_SAMPLE_LINES = 200

csv.field_size_limit(MAX_RECORD_CHARS)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    spaced: bool = False
    """Whether a space follows each delimiter."""

    def split(self, lines: Iterable[str], on_bad_line: Callable[[int, str], None] | None = None) -> Iterator[Row]:
        """Rows by the line they start on. An unclosed quote costs that line, not the rows that it runs into."""
        numbered = ((n, line) for n, line in enumerate(lines, 1) if n > 1 or not _DECLARATION.fullmatch(line))
        retry: deque[tuple[int, str]] = deque()
        taken: list[tuple[int, str]] = []

        def feed() -> Iterator[str]:
            while following := retry.popleft() if retry else next(numbered, None):
                taken.append(following)
                yield following[1]

        while True:
            taken.clear()
            try:
                cells = self._row(feed())
            except csv.Error:
                retry.extendleft(reversed(taken[1:]))
                cells = self._loosely(taken[0][1])
            if not taken:
                return
            if cells is not None:
                if len(cells) > MAX_COLUMNS:  # A spreadsheet may save all of its columns, used or not.
                    del cells[max((at for at, cell in enumerate(cells) if cell), default=0) + 1 :]
                yield taken[0][0], cells
            elif on_bad_line:
                on_bad_line(*taken[0])

    def rows(self, source: Source) -> Iterator[Row]:
        def report(number: int, line: str) -> None:
            source.skip(f"line {number}", f"Its quotes do not pair up: {excerpt(line)}")

        return self.split(source.lines(), report)

    def _row(self, lines: Iterable[str], escape: str | None = None) -> list[str] | None:
        reader = csv.reader(
            lines, delimiter=self.delimiter, strict=True, skipinitialspace=self.spaced, escapechar=escape
        )
        return next(reader, None)

    def _loosely(self, line: str) -> list[str] | None:
        """A line whose quotes were escaped with backslashes, or not at all."""
        if '\\"' in line:
            with suppress(csv.Error, ValueError):
                return self._row([line], escape="\\")
        if line.count('"') % 2:
            return None
        mark = re.escape(self.delimiter)
        cells = re.findall(rf'(?:"((?:[^"]|"")*+)"|([^{mark}]*)){mark}', line.rstrip("\n") + self.delimiter)
        return [quoted.replace('""', '"') or bare for quoted, bare in cells]


def sniff(source: Source) -> tuple[Dialect, Opening]:
    """The file's dialect, which is reported as a guess, and its first rows."""
    wanted = set(source.options.columns.values())
    lines = list(islice(source.survey(Source.lines), _SAMPLE_LINES))
    dialect, _ = _best(lines, source.options.delimiter, wanted)
    source.guess("delimiter", dialect.delimiter)
    return dialect, find_opening(source.survey(dialect.rows), wanted)


@lru_cache(maxsize=1)
def sniff_head(head: str) -> tuple[Dialect, Opening]:
    return _best([f"{line}\n" for line in head.split("\n")[:_SAMPLE_LINES]], None, ())


def _best(lines: list[str], delimiter: str | None, wanted: Collection[str]) -> tuple[Dialect, Opening]:
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    marks = delimiter or (declared and declared[1]) or _possible_delimiters(lines)
    tried = [(Dialect(mark), find_opening(Dialect(mark).split(lines), wanted)) for mark in marks or ","]
    dialect, opening = max(tried, key=lambda pair: _fit(pair[1], wanted))
    if opening.width == 1 and not (delimiter or declared):
        dialect = Dialect(",")
    elif (first := opening.header or next(iter(opening.body), None)) and _is_spaced(first[1]):
        dialect = Dialect(dialect.delimiter, spaced=True)
    else:
        return dialect, opening
    return dialect, find_opening(dialect.split(lines), wanted)


def _possible_delimiters(lines: list[str]) -> list[str]:
    """A rare one has to divide every line alike. The last may be cut short."""
    whole = filled(lines)[:-1]
    rare = [mark for mark in _RARE_DELIMITERS if len({line.count(mark) for line in whole}) == 1 < whole[0].count(mark)]
    return [mark for mark in _DELIMITERS if any(mark in line for line in lines)] + (rare if len(whole) > 1 else [])


def _fit(opening: Opening, wanted: Collection[str]) -> tuple[int, float, int]:
    """Higher is likelier: headings that mean something, then rows of one width, then many columns."""
    known = sum(name in wanted or headings.is_known(name) for name in set(opening.names))
    return known, round(regularity(opening), 1), opening.width


def regularity(opening: Opening) -> float:
    """The share of rows that have as many cells as the table has columns. One cell does not make a row."""
    if opening.width < 2 or not opening.body:
        return 0
    wide = [cells for _, cells in opening.body if len(cells) >= opening.width]
    # More cells than that may be a message's own commas, which a space follows.
    whole = [cells for cells in wide if all(cell[0] == " " for cell in cells[opening.width :] if cell)]
    return len(whole) / (len(opening.body) + max(0, len(opening.titles) - 5))


def _is_spaced(cells: list[str]) -> bool:
    return len(filled(cells)) > 1 and all(cell.startswith(" ") for cell in cells[1:] if cell)
