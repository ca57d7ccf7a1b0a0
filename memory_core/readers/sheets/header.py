"""Finds where a table starts: under any title rows, and with or without a header."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from statistics import median_low

from memory_core.readers.limits import MAX_COLUMNS
from memory_core.readers.sheets import headings
from memory_core.readers.sheets.cells import Row, are_names, column, filled, is_figure, is_label, mostly

SAMPLE_ROWS = 200
_OPENING_ROWS = 30


@dataclass(frozen=True)
class Opening:
    """The first rows of a table."""

    titles: list[Row]
    header: Row | None
    body: list[Row]

    @property
    def names(self) -> list[str]:
        """The header's cells."""
        return [" ".join(cell.split()) for cell in self.header[1]] if self.header else []

    @property
    def width(self) -> int:
        """Rows that are wider than the others hold unquoted delimiters."""
        if self.header:
            return len(self.header[1])
        widths = sorted(len(cells) for _, cells in self.body)
        return next((width for width in widths[len(widths) // 10 :] if width > 1), 1)

    @property
    def first_line(self) -> int:
        return self.header[0] + 1 if self.header else self.body[0][0] if self.body else 1


def find_opening(rows: Iterable[Row], wanted: Collection[str] = ()) -> Opening:
    """`wanted` are headings that the user has named."""
    # One cell past the limit is enough to show that a table is too wide.
    sample = list(islice(((line, cells[: MAX_COLUMNS + 1]) for line, cells in rows if filled(cells)), SAMPLE_ROWS))
    if not sample:
        return Opening([], None, [])
    if _has_row_names(sample):
        sample[0] = sample[0][0], ["", *sample[0][1]]
    scores = [_score(cells, wanted) for _, cells in sample[:_OPENING_ROWS]]
    at = scores.index(max(scores))
    first = filled(sample[0][1])
    # Under a header that is plainly one, a row of such words is a message.
    if scores[0] and (len(first) >= len(filled(sample[at][1])) or {*map(str.lower, first)} <= {*headings.OWN_FIELDS}):
        at = 0
    if scores[at] > 1 and not _is_a_message(sample, at):
        return Opening(sample[:at], sample[at], sample[at + 1 :])
    if len(first) == 1 and (first[0] in wanted or first[0].lower() in ("text", "image")):
        return Opening([], sample[0], sample[1:])
    usual = median_low(len(filled(cells)) for _, cells in sample[len(sample) // 2 :])
    at = next(at for at, (_, cells) in enumerate(sample) if len(filled(cells)) >= min(usual, max(2, usual * 0.6)))
    if usual == 1 and scores[0] == 0:  # One column: a title looks like any other row, so only a heading tells.
        at = next((at for at in range(1, min(len(scores), 4)) if scores[at]), at)
    if _is_header(sample[at][1], sample[at + 1 :], wanted):
        return Opening(sample[:at], sample[at], sample[at + 1 :])
    return Opening(sample[:at], None, sample[at:])


def _has_row_names(sample: list[Row]) -> bool:
    """R numbers its rows in a first column that has no heading, not even an empty one."""
    header, *body = (cells for _, cells in sample)
    are_wider = len(header) > 1 and len(body) > 2 and all(len(cells) == len(header) + 1 for cells in body)
    if not (are_wider and all(map(is_label, header)) and all(cells[0].isdecimal() for cells in body)):
        return False
    return any(cells[-1][:1].strip() for cells in body)  # Not a last delimiter, or a sentence's own comma.


def _score(cells: list[str], wanted: Collection[str]) -> int:
    """How many headings a row holds, if one of them is for what was said."""
    names = {name for name in filled(cells) if name in wanted or not name[-1].isdigit()}
    if names.isdisjoint(wanted) and not headings.name_content(names):
        return 0
    return sum(name in wanted or headings.is_known(name) for name in names)


def _is_a_message(sample: list[Row], at: int) -> bool:
    """As in `09:15,assistant,Answer`, where the words happen to be headings too."""
    return at > 0 and any(map(is_figure, filled(sample[at][1])[:2])) and len(sample[at][1]) == len(sample[at - 1][1])


def _is_header(cells: list[str], body: list[Row], wanted: Collection[str]) -> bool:
    names = filled(cells)
    below = [(cell.strip(), column(body, index)) for index, cell in enumerate(cells) if cell.strip()]
    if any(map(is_figure, names[:2])) or any(name in values for name, values in below if len(names) > 1):
        return False
    if any(name in wanted for name in names) or any(mostly(is_figure, values) for _, values in below):
        return mostly(lambda name: is_label(name.rpartition(": ")[2]), names)  # As in "Case: Status".
    if not all(map(is_label, names)):
        return False
    return _score(cells, wanted) > 0 or (len(body) > 3 and any(are_names(values) for _, values in below))
