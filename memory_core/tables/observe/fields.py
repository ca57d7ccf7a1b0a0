"""Pairs each value in an image with its label: before it in the same piece, beside it, above it or below it."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

from memory_core.tables.observe.chat import labelled_spans
from memory_core.tables.observe.labels import CJK, is_label, length_in_words, names_a_field
from memory_core.tables.observe.page import Line, Piece, without

_LONGEST_VALUE = 8
_FARTHEST_IN_HEIGHTS = 12
_FIGURE_BEGINS = re.compile(rf"(?<=[ {CJK}])-?[\d$£€¥]")
_PLACEHOLDER = re.compile(
    r"请选择|请输入|.{0,2}搜索|(?:select|enter|choose|search)\b|.*(?:選択|入力)して", re.IGNORECASE
)
_Pair = tuple[Piece, Piece]
_middle = attrgetter("middle")


class Field(NamedTuple):
    label: str
    value: Piece
    pieces: tuple[Piece, ...]
    """What it takes up on the page, label first."""


def find_fields(lines: list[Line], width: int) -> list[Field]:
    """Each way of labelling gets only the pieces that the surer ways have left."""
    fields = [field for line in lines for field in _with_colon(line)]
    rest = without(lines, (piece for field in fields for piece in field.pieces))
    pieces = [piece for line in rest for piece in line]
    (figures_beside, words_beside), (figures_stacked, words_stacked) = _beside(rest, width), _stacked(pieces)
    pairs = (_field(*pair) for pair in (*figures_beside, *figures_stacked, *words_beside, *words_stacked))
    taken: set[Piece] = set()
    for field in (*pairs, *filter(None, map(_run_together, pieces))):
        if taken.isdisjoint(field.pieces):
            fields.append(field)
            taken.update(field.pieces)
    return sorted(fields, key=lambda field: field.value.start)


def group_fields(fields: list[Field]) -> list[list[Field]]:
    """First the fields that describe the whole image, then those of each tile in which the same labels recur."""
    counts = Counter(field.label for field in fields)
    recurring = [label for label, count in counts.most_common() if count > 1]
    if len(recurring) < 2:
        return [fields]
    anchors = [field.value for field in fields if field.label == recurring[0]]
    tiles: list[list[Field]] = [[] for _ in anchors]
    for label in recurring:
        for index, field in enumerate(field for field in fields if field.label == label):
            away = [abs(a.centre - field.value.centre) + abs(a.middle - field.value.middle) for a in anchors]
            tiles[index if counts[label] == len(anchors) else away.index(min(away))].append(field)
    own = [field for field in fields if field.label not in recurring]
    return [own, *(sorted(tile, key=lambda field: field.value.start) for tile in tiles)]


def _with_colon(line: Line) -> Iterator[Field]:
    for piece, following in zip(line, [*line[1:], None], strict=True):
        if "://" in piece.text:
            continue
        for label, start, end in labelled_spans(piece.plain):
            if start < end and _can_be_value(value := piece.part(start, end)):
                yield Field(label, value, (piece,))
            elif start >= end and following and _can_be_value(following) and not _has_label(following):
                yield Field(label, following, (piece, following))


def _has_label(piece: Piece) -> bool:
    return not piece.is_figure and any(labelled_spans(piece.plain))


def _can_be_value(piece: Piece) -> bool:
    return length_in_words(piece.text) <= _LONGEST_VALUE and not _PLACEHOLDER.match(piece.text)


def _can_be_label(piece: Piece) -> bool:
    return len(piece.text) > 1 and not piece.is_figure and is_label(piece.text) and not _PLACEHOLDER.match(piece.text)


def _is_plainly_value(label: Piece, value: Piece) -> bool:
    """Words beside words may be a menu, and a time beside a name is that of a chat bubble."""
    if value.value.type == "time":
        return names_a_field(label.text)
    return value.is_figure or sum(map(str.isdigit, value.text)) * 2 > len(value.text) > 3


def _field(label: Piece, value: Piece) -> Field:
    return Field(label.plain.strip(" :*"), value, (label, value))


def _beside(lines: list[Line], width: int) -> tuple[list[_Pair], list[_Pair]]:
    """Pairs whose value is plainly one, and pairs of words."""

    def is_near(label: Piece, value: Piece) -> bool:
        # On a phone or a slip of paper a row spans the page. On a wide screen it is one of several panels.
        is_narrow = width < 40 * label.height
        return is_narrow or value.left - label.right <= _FARTHEST_IN_HEIGHTS * label.height

    pairs = [
        (label, value)
        for line in lines
        for label, value in pairwise(line)
        if _can_be_label(label) and _can_be_value(value) and is_near(label, value)
    ]
    sure = [pair for pair in pairs if _is_plainly_value(*pair)]
    alone = {tuple(line) for line in lines if len(line) == 2}

    def is_in_form(label: Piece, value: Piece) -> bool:
        nearby = (pair for pair in sure if abs(label.top - pair[0].top) < 8 * label.height)
        in_step = any(label.is_aligned_with(other) and value.is_aligned_with(its) for other, its in nearby)
        return in_step or ((label, value) in alone and names_a_field(label.text))

    return sure, [(label, value) for label, value in pairs if not value.is_figure and is_in_form(label, value)]


def _stacked(pieces: list[Piece]) -> tuple[list[_Pair], list[_Pair]]:
    """Pairs whose value is plainly one, closest first, and pairs of words."""
    sure, worded = [], []
    by_level = sorted(pieces, key=_middle)
    for label in filter(_can_be_label, pieces):
        first, last = (bisect(by_level, label.middle + side * 4 * label.height, key=_middle) for side in (-1, 1))
        for value in by_level[first:last]:
            gap = max(value.top - label.bottom, label.top - value.bottom)
            if gap > 1.2 * label.height or label.is_level_with(value) or not label.is_aligned_with(value):
                continue
            is_above = label.top < value.top
            # A date under a heading is the page's own. A caption is smaller than the figure over it.
            if _is_plainly_value(label, value) and (value.value.type != "date" or names_a_field(label.text)):
                if is_above or (value.is_figure and value.height >= label.height and _is_no_icon(value, pieces)):
                    sure.append((gap + (0 if is_above else label.height / 3), (label, value)))
            elif is_above and not value.is_figure and label.height < 0.9 * value.height and _can_be_value(value):
                worded.append((label, value))
    # Small words over larger ones are a form's labels only where one of them is a usual label.
    is_form = any(names_a_field(label.text) for label, _ in worded)
    return [pair for _, pair in sorted(sure, key=itemgetter(0))], worded if is_form else []


def _is_no_icon(figure: Piece, pieces: list[Piece]) -> bool:
    """A round icon over its caption reads as a digit, but does not stand in a row of figures."""
    return len(figure.text) > 1 or sum(piece.is_figure and piece.is_level_with(figure) for piece in pieces) > 1


def _run_together(piece: Piece) -> Field | None:
    """As in "Balance $12.00" or "库存12". After a Latin word a bare number is part of a name, as in "Top 5"."""
    match = None if piece.is_figure else _FIGURE_BEGINS.search(piece.plain)
    if not match:
        return None
    label, value = piece.part(0, match.start()), piece.part(match.start())
    if value.value.type == "time" and not names_a_field(label.text):
        return None
    is_measured = value.value.type == "money" or value.value.unit or not label.text.isascii()
    if _can_be_label(label) and value.is_figure and (is_measured or names_a_field(label.text)):
        return Field(label.plain.strip(" :"), value, (piece,))
    return None
