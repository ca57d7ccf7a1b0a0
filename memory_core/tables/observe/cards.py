"""Lists and repeated cards: a column of like figures, each with the same things at the same places around it."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from memory_core.tables.observe.fields import find_fields
from memory_core.tables.observe.grids import Rows
from memory_core.tables.observe.labels import is_sum_label, names_a_field
from memory_core.tables.observe.page import Line, Piece, distinct, observe, without
from memory_core.tables.records import Observation, Record

_PLAIN_NAMES = {"money": "amount", "number": "value", "date": "date", "time": "time"}
_QUANTITY = re.compile(r"[x×] ?(\d+)")
# How many cards are compared with each, so that a long scrolling list costs no more for each row than a short one.
_NEIGHBOURS = 4


def find_cards(lines: list[Line], width: int) -> Iterator[Rows]:
    for kind in ("money", "date", "number"):
        for anchors in _columns([piece for line in lines for piece in line if piece.value.type == kind]):
            pieces = [piece for line in lines for piece in line]
            if set(anchors) <= set(pieces) and (rows := _list(anchors, lines, width)):
                yield rows
                lines = without(lines, rows.pieces)


def _columns(figures: Line) -> list[Line]:
    """Like figures one under another, longest column first, with one figure for each card."""
    columns: list[Line] = []
    for figure in figures:
        for column in columns:
            last = column[-1]
            alike = figure.value.type != "number" or figure.value.unit == last.value.unit
            if alike and figure.is_aligned_with(last) and not figure.is_level_with(last):
                column.append(figure)
                break
        else:
            columns.append([figure])
    return sorted((_one_for_each_card(column) for column in columns if len(column) > 1), key=len, reverse=True)


def _one_for_each_card(column: Line) -> Line:
    """Drops the balance under each amount: every other step is short, or two in every three."""
    steps = [lower.middle - upper.middle for upper, lower in pairwise(column)]
    is_short = [step < 1.25 * min(steps) for step in steps]
    if min(steps) < 2.5 * column[0].height and any(
        len(column) >= 2 * size and all(short == ((at + 1) % size > 0) for at, short in enumerate(is_short))
        for size in (2, 3)
    ):
        return [column[0], *(figure for figure, short in zip(column[1:], is_short, strict=True) if not short)]
    return column


def _list(anchors: Line, lines: list[Line], width: int) -> Rows | None:
    sums = {piece for line in lines if any(is_sum_label(piece.text) for piece in line) for piece in line}
    anchors = anchors if sums >= set(anchors) else [anchor for anchor in anchors if anchor not in sums]
    if len(anchors) < 2:
        return None
    headers = _date_headers(anchors, lines)
    pieces = sorted((p for line in lines for p in line if p not in headers), key=lambda piece: piece.middle)
    cards = _cards(anchors, _recurring(anchors, pieces))
    slots = _slots(cards)
    # What shares the column but little of the layout, such as a balance over the list, is not a row.
    cards = {anchor: card for anchor, card in cards.items() if 2 * sum(anchor in slot for slot in slots) > len(slots)}
    if not _is_list(cards, slots, pieces):
        return None
    names = _name_slots(slots, cards, width)
    records = []
    for anchor in cards:
        found = [_observe(name, slot[anchor]) for name, slot in names if anchor in slot]
        found += [observe("date", header) for header in reversed(headers) if header.top < anchor.top][:1]
        records.append(Record(distinct(found)))
    return Rows(records, [*headers, *(piece for card in cards.values() for piece in card)])


def _date_headers(anchors: Line, lines: list[Line]) -> Line:
    """Dates on lines of their own that each head the rows below, unlike a date inside every card."""
    dates = [line[0] for line in lines if len(line) == 1 and line[0].value.type == "date" and line[0] not in anchors]
    dates = [date for date in dates if date.top < anchors[-1].top]
    return dates if dates and dates[0].top < anchors[0].top and _has_none_after(anchors, dates, lines) else []


def _has_none_after(anchors: Line, dates: Line, lines: list[Line]) -> bool:
    """A list whose cards end in a date has one under its last figure too."""
    last = anchors[-1]
    return len(dates) < len(anchors) + 1 and not any(
        piece.value.type == "date" and piece.is_aligned_with(dates[-1]) and 0 < piece.top - last.top < 2 * last.height
        for line in lines
        for piece in line
    )


def _same_place(piece: Piece, anchor: Piece, other: Piece, its_anchor: Piece) -> bool:
    drift = (piece.middle - anchor.middle) - (other.middle - its_anchor.middle)
    return abs(drift) <= 0.4 * min(piece.height, other.height) and piece.is_aligned_with(other)


def _recurring(anchors: Line, pieces: Line) -> Line:
    """The pieces that other cards have a counterpart of. Menus and titles have none."""
    reach = median(lower.middle - upper.middle for upper, lower in pairwise(anchors))
    middles = [piece.middle for piece in pieces]
    around = [pieces[bisect_left(middles, a.middle - reach) : bisect_left(middles, a.middle + reach)] for a in anchors]
    found = set(anchors)
    for index, anchor in enumerate(anchors):
        near = range(max(0, index - _NEIGHBOURS), min(len(anchors), index + _NEIGHBOURS + 1))
        for piece in around[index]:
            if 2 * sum(any(_same_place(piece, anchor, p, anchors[at]) for p in around[at]) for at in near) > len(near):
                found.add(piece)
    return [piece for piece in pieces if piece in found]


def _cards(anchors: Line, pieces: Line) -> dict[Piece, Line]:
    """Cuts between each two figures at the widest blank."""
    cuts = []
    for upper, lower in pairwise(anchors):
        between = [piece for piece in pieces if upper.middle <= piece.middle <= lower.middle]
        blanks = [(two.top - max(p.bottom for p in between[: at + 1]), two.top) for at, two in enumerate(between[1:])]
        cuts.append(max(blanks, default=(0, lower.top))[1])
    above = median(anchor.top - cut for anchor, cut in zip(anchors[1:], cuts, strict=True))
    below = median(cut - anchor.top for anchor, cut in zip(anchors, cuts, strict=False))
    edges = [anchors[0].top - above, *cuts, anchors[-1].top + below]
    return {
        anchor: sorted((piece for piece in pieces if top <= piece.middle < bottom), key=lambda piece: piece.start)
        for anchor, (top, bottom) in zip(anchors, pairwise(edges), strict=True)
    }


Slot = dict[Piece, Piece]
"""What each card, known by its figure, has at one place."""


def _slots(cards: dict[Piece, Line]) -> list[Slot]:
    slots: list[Slot] = []
    for anchor, card in cards.items():
        for piece in card:
            free = (slot for slot in slots if anchor not in slot)
            slot = next((s for s in free if any(_same_place(piece, anchor, p, a) for a, p in s.items())), None)
            if slot is None:
                slots.append(slot := {})
            slot[anchor] = piece
    common = [slot for slot in slots if len(slot) >= max(2, len(cards) / 2)]
    fullest = max(cards, key=lambda anchor: sum(anchor in slot for slot in common))
    return sorted(common, key=lambda slot: slot[fullest].start if fullest in slot else float("inf"))


def _is_list(cards: dict[Piece, Line], slots: list[Slot], pieces: Line) -> bool:
    """Tells rows of a list from labels beside values, which look the same but describe one thing."""
    worded = [slot for slot in slots if _type_of(slot) == "text"]
    if len(cards) < 2 or len(slots) < 2:
        return False
    if not worded:
        return len(cards) > 2 and "date" in map(_type_of, slots)
    first, *_, last = cards
    names = [piece.plain for piece in worded[0].values()]
    are_labels = 2 * sum(names_a_field(name) or name.endswith(":") for name in names) >= len(names)
    if first.value.type == "number" and not _is_counted_list(list(cards), slots, worded[0]):
        return False
    if len(slots) > 2:
        return len(cards) > 2 or (len(slots) > 3 and first.value.type == "money")
    column = [p for p in pieces if p.is_aligned_with(first) and first.middle <= p.middle <= last.middle]
    column = [piece for piece in column if piece not in worded[0].values()]
    if are_labels or len(cards) < 3 or len(cards) < 0.8 * len(column) or len(set(names)) == 1:
        return False
    numbers = [anchor.value.number or 0 for anchor in cards]
    is_ranking = len(cards) > 3 and numbers == sorted(numbers, reverse=True)
    return first.value.type == "money" or bool(first.value.unit) or is_ranking or len(cards) > 7


def _is_counted_list(anchors: Line, slots: list[Slot], names: Slot) -> bool:
    """Bare numbers also line up on a chart's axis, around a pie and in a form of several columns."""
    steps = [lower.middle - upper.middle for upper, lower in pairwise(anchors)]
    rises = {(two.value.number or 0) - (one.value.number or 0) for one, two in pairwise(anchors)}
    is_axis = len(rises) == 1 and rises.pop() < 0
    is_even = max(steps) < 1.2 * min(steps) or bool(anchors[0].value.unit)
    return is_even and not is_axis and len(names) >= 0.9 * len(anchors) and len(slots) <= 2 * len(anchors)


def _type_of(slot: Slot) -> str:
    return Counter(piece.value.type for piece in slot.values()).most_common(1)[0][0]


def _name_slots(slots: list[Slot], cards: dict[Piece, Line], width: int) -> list[tuple[str, Slot]]:
    """By the label that nearly every card gives it, or else by its type."""
    labelled: dict[str, Slot] = {}
    parts: dict[str, set[Piece]] = {}
    for anchor, card in cards.items():
        lines = [[p for p in card if p.is_level_with(first)] for first in card]
        for field in find_fields([list(line) for line in dict.fromkeys(map(tuple, lines))], width):
            if len(field.pieces) == 1 or field.pieces[0] is not card[0] or names_a_field(field.label):
                labelled.setdefault(field.label, {})[anchor] = field.value
                parts.setdefault(field.label, set()).update(field.pieces)
    labelled = {label: slot for label, slot in labelled.items() if len(slot) >= max(2, 0.8 * len(cards))}
    taken = {piece for label in labelled for piece in parts[label]}
    names, uses = [], Counter[str]()
    for slot in slots:
        if not taken.intersection(slot.values()):
            name = _PLAIN_NAMES.get(_type_of(slot), "detail" if uses["name"] else "name")
            name = "quantity" if any(_QUANTITY.fullmatch(piece.plain) for piece in slot.values()) else name
            uses[name] += 1
            names.append((name if uses[name] == 1 else f"{name} {uses[name]}", slot))
    return [*names, *labelled.items()]


def _observe(name: str, piece: Piece) -> Observation | None:
    count = _QUANTITY.fullmatch(piece.plain)
    return observe(name, piece.part(*count.span(1)) if count else piece)
