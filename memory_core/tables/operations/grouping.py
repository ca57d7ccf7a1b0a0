"""Sorts rows into groups: by a column's values, by the calendar, by two of those, or into a comparison's sides."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from memory_core.language.dates.period import WEEKDAY_NAMES, Unit, around
from memory_core.language.wording import counted, day_in_words
from memory_core.tables.operations.conditions import Condition, passing
from memory_core.tables.operations.result import (
    column_of,
    column_with_values,
    comparable,
    lacking,
    merged,
    require_values,
    shown,
)
from memory_core.tables.records import Value
from memory_core.tables.rows import Coded, Ints, Mask, Rows
from memory_core.tables.table import WEEKDAY, WHEN, Table

PERIODS: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year")
PAIR = " + "
"""Joins two groupings whose pairs are ranked all together, and not within the first."""

_Sorter = Callable[[Value], tuple[Any, str]]
"""Gives the place of a value's group among the groups, and its name."""


class Group(NamedTuple):
    label: str | None
    within: str | None
    rows: Rows


class _Split(NamedTuple):
    coded: Coded
    groups: Ints
    """By the code of each value."""
    names: list[str]


def grouping_name(table: Table, name: str) -> str:
    """A column of the table's own called "month" wins over the calendar's."""
    if any(column.name.casefold() == name.casefold() for column in table.columns):
        return column_with_values(table, name).name
    if name.casefold() in PERIODS:
        return name.casefold()
    for divider in (", ", PAIR):
        if len(parts := name.split(divider.strip())) == 2:
            return divider.join(grouping_name(table, part.strip()) for part in parts)
    return str(dividing_day(name) or column_with_values(table, name).name)


def dividing_day(group_by: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(group_by)
    return None


def grouping_in_words(group_by: str) -> str:
    day = dividing_day(group_by)
    return (
        f" before and from {day_in_words(day)}"
        if day
        else f" by {group_by.replace(', ', ' and ', 1).replace(PAIR, ' and ', 1)}"
    )


def grouping_parts(table: Table, group_by: str | None) -> list[str]:
    if not group_by:
        return []
    return (
        [group_by]
        if any(column.name == group_by for column in table.columns)
        else group_by.replace(PAIR, ", ").split(", ", 1)
    )


def group_rows(table: Table, rows: Rows, group_by: str | None, sides: Sequence[Condition] = ()) -> list[Group]:
    """In the order of the groups. A row with several tags is in the group of each, and a side may have no rows."""
    splits = [_split(table, rows, part) for part in grouping_parts(table, group_by)]
    splits += [_sides(table, rows, sides)] if sides else []
    if not splits:
        return [Group(None, None, rows)]
    places, keys = _sorted_by_group(rows, splits)
    found = np.arange(len(sides)) if sides and not group_by else keys[_differs(keys)]
    names = np.unravel_index(found, [max(len(split.names), 1) for split in splits])
    labels = zip(
        *([split.names[n] for n in own.tolist()] for split, own in zip(splits, names, strict=True)), strict=True
    )
    is_nested = len(splits) > 1 and PAIR not in (group_by or "")
    starts, ends = (np.searchsorted(keys, found, side).tolist() for side in ("left", "right"))
    return [
        Group(", ".join(label), label[0] if is_nested else None, Rows(rows.source, places[start:end]))
        for label, start, end in zip(labels, starts, ends, strict=True)
    ]


def _sorted_by_group(rows: Rows, splits: Sequence[_Split]) -> tuple[Ints, Ints]:
    """The place of a row and the key of a group that it is in, for each such pair."""
    # Keys of 16 bits are sorted by radix, in a fraction of the time.
    key_type: type[np.signedinteger[Any]] = (
        np.int16 if math.prod(max(len(split.names), 1) for split in splits) < 2**15 else np.int64
    )
    places, keys = np.sort(rows.places, kind="stable"), np.zeros(len(rows), key_type)
    for split in splits:
        which, codes = split.coded.at(places)
        places = places.take(which)
        keys = keys.take(which) * len(split.names) + split.groups.astype(key_type).take(codes)
    order = np.argsort(keys, kind="stable")
    places, keys = places.take(order), keys.take(order)
    is_new = _differs(keys) | _differs(places)
    return (places, keys) if is_new.all() else (places[is_new], keys[is_new])


def _differs(numbers: Ints) -> Mask:
    """From the one before."""
    return np.concatenate([[True], numbers[1:] != numbers[:-1]])[: len(numbers)]


def grouping_notes(table: Table, rows: Rows, group_by: str | None) -> Iterator[str]:
    """Of the rows that fit no group, or several, or whose date may put them in the wrong one."""
    names = [_column_for(table, part) for part in grouping_parts(table, group_by)]
    lacks = {name: ~rows.have(name) for name in names}
    if reasons := [lacking(table, name) for name in lacks if lacks[name].any()]:
        count = int(np.any(list(lacks.values()), axis=0).sum())
        yield f"Left out {counted(count, table.noun)} {' or '.join(dict.fromkeys(reasons))}."
    for name in lacks:
        if rows.source.coded(name).has_several:
            yield f"A {table.noun} with several values of {name} counts under each."
        if name in (WHEN, WEEKDAY.name) and (doubtful := rows.count_doubtful(name)):
            yield f"The grouping read {counted(doubtful, 'doubtful date')}."


def _column_for(table: Table, part: str) -> str:
    is_own = any(column.name == part for column in table.columns)
    return WHEN if not is_own and (part in PERIODS or dividing_day(part)) else part


def _split(table: Table, rows: Rows, part: str) -> _Split:
    require_values(table, rows, name := _column_for(table, part))
    coded, sorter = rows.source.coded(name), _by_value(table, name) if name == part else _by_calendar(part)
    present = np.flatnonzero(np.bincount(coded.at(rows.places)[1])).tolist()
    placed = [sorter(coded.values[code]) for code in present]
    names = dict(reversed(placed))
    order = {key: number for number, key in enumerate(sorted(names))}
    groups = np.zeros(len(coded.values), np.int64)
    groups[present] = [order[key] for key, _ in placed]
    return _Split(coded, groups, [names[key] for key in order])


def _sides(table: Table, rows: Rows, sides: Sequence[Condition]) -> _Split:
    ordered = Rows(rows.source, np.sort(rows.places))
    which, codes = np.nonzero(np.transpose([passing(table, ordered, side) for side in sides]))
    return _Split(Coded(ordered.places[which], codes, ()), np.arange(len(sides)), [one.label(table) for one in sides])


def _by_calendar(part: str) -> _Sorter:
    divide = dividing_day(part)
    unit: Unit = part if part in PERIODS else "day"

    def place(value: Value) -> tuple[Any, str]:
        assert value.day
        if divide:
            return value.day >= divide, f"{'From' if value.day >= divide else 'Before'} {day_in_words(divide)}"
        period = around(value.day, unit)
        return period.start, str(period)

    return place


def _by_value(table: Table, name: str) -> _Sorter:
    # A shop may share a name with somebody, so only a column of people is relabelled.
    merge, column = merged(table, name), column_of(table, name)

    def place(value: Value) -> tuple[Any, str]:
        main = merge(value)
        if value.written in WEEKDAY_NAMES:
            return ("weekday", WEEKDAY_NAMES.index(value.written)), value.written
        is_hour = name == "hour" and table.is_built_in and not column.kept
        label = f"{value.written:0>2}:00" if is_hour else shown(main if column.of_people else value)
        return (main.unit or "", comparable(main)), label

    return place
