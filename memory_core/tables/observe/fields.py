"""Pairs each value in an image with its label: before it in the same piece, beside it, above it or below it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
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


class Field(NamedTuple):
    label: str
    value: Piece
    pieces: tuple[Piece, ...]
    """What it takes up on the page, label first."""


def find_fields(lines: list[Line], width: int) -> list[Field]:
    """Each way of labelling gets only the pieces that the surer ways have left."""
    fields = [field for line in lines for field in _with_colon(line)]
    fields += _beside(_rest(lines, fields), width)
    fields += _stacked(_rest(lines, fields))
    fields += [field for line in _rest(lines, fields) for piece in line if (field := _run_together(piece))]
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


def _rest(lines: list[Line], fields: list[Field]) -> list[Line]:
    return without(lines, (piece for field in fields for piece in field.pieces))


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


def _beside(lines: list[Line], width: int) -> list[Field]:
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
    taken = {piece for pair in sure for piece in pair}
    alone = [tuple(line) for line in lines if len(line) == 2]
    fields = [_field(*pair) for pair in sure]
    for label, value in pairs:
        if label in taken or value in taken or value.is_figure:
            continue
        in_step = any(
            label.is_aligned_with(other)
            and value.is_aligned_with(its)
            and abs(label.top - other.top) < 8 * label.height
            for other, its in sure
        )
        if in_step or ((label, value) in alone and names_a_field(label.text)):
            fields.append(_field(label, value))
            taken |= {label, value}
    return fields


def _stacked(lines: list[Line]) -> list[Field]:
    pieces = [piece for line in lines for piece in line]
    sure, worded = [], []
    for label in filter(_can_be_label, pieces):
        for value in pieces:
            gap = max(value.top - label.bottom, label.top - value.bottom)
            if gap > 1.2 * label.height or label.is_level_with(value) or not label.is_aligned_with(value):
                continue
            is_above = label.top < value.top
            # A date under a heading is the page's own. A caption is smaller than the figure over it.
            if _is_plainly_value(label, value) and (value.value.type != "date" or names_a_field(label.text)):
                if is_above or (value.is_figure and value.height >= label.height and _is_no_icon(value, pieces)):
                    sure.append((gap + (0 if is_above else label.height / 3), label, value))
            elif is_above and not value.is_figure and label.height < 0.9 * value.height and _can_be_value(value):
                worded.append((gap, label, value))
    # Small words over larger ones are a form's labels only where one of them is a usual label.
    if not any(names_a_field(label.text) for _, label, _ in worded):
        worded = []
    fields, taken = [], set[Piece]()
    for _, label, value in (*sorted(sure, key=lambda pair: pair[0]), *worded):
        if label not in taken and value not in taken:
            fields.append(_field(label, value))
            taken |= {label, value}
    return fields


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
