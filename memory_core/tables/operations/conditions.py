"""Filter. A row that cannot be tested passes no condition, not even "is not", and is counted in a note."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from memory_core.errors import ThreadbackError
from memory_core.language.dates.period import WEEKDAY_NAMES, Period, Unit, around, days
from memory_core.language.terms import index_terms, query_terms
from memory_core.language.wording import counted, shortened
from memory_core.tables.operations.result import (
    QueryError,
    Result,
    column_of,
    comparable,
    lacking,
    merged,
    require_values,
)
from memory_core.tables.operations.units import CellsOfColumn, Scale, converted, noted, scale_of
from memory_core.tables.records import Value
from memory_core.tables.rows import Mask, Rows, rows_of
from memory_core.tables.table import MEASURES, WEEKDAY, WHEN, Column, Mentions, Table
from memory_core.tables.values import parse_value

Operator = Literal["=", "!=", ">", ">=", "<", "<=", "contains", "except", "empty", "filled", "nothing"]
"""Unlike "!=", "except" keeps the rows that have no value. "nothing" is empty or zero."""
Test = Callable[[Value], bool | None]
"""None when the value is in another unit."""
FIGURE = "figure"
"""The column by which a grouped result is filtered."""

_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq, "!=": operator.ne, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le,
}  # fmt: skip
TESTS_IN_WORDS: dict[Operator, str] = {
    "=": "is", "!=": "is not", ">": "is over", ">=": "is at least", "<": "is under", "<=": "is at most",
    "contains": "contains", "except": "is anything but", "empty": "is empty", "filled": "is not empty",
    "nothing": "is empty or zero",
}  # fmt: skip
_DATE_WORDS = {">": "is after", ">=": "is from", "<": "is before", "<=": "is up to"}
_WEEK = {" | ".join(WEEKDAY_NAMES[:5]): "Monday to Friday", " | ".join(WEEKDAY_NAMES[5:]): "Weekends"}
_CALENDAR_UNITS: tuple[Unit, ...] = ("year", "month", "day")


class Condition(BaseModel, frozen=True, coerce_numbers_to_str=True, extra="forbid"):
    column: str
    operator: Operator = "="
    value: str = ""
    """A date is 2026, 2026-03 or 2026-03-18. "a..b" is a range, and "a | b" gives choices."""

    def in_words(self, table: Table) -> str:
        column = column_of(table, self.column)
        name, verb = "date" if column.name == WHEN else column.name, TESTS_IN_WORDS[self.operator]
        if self.operator in ("empty", "filled", "nothing"):
            return f"{name} {verb}"
        if column.searched:
            verb = "does not mention" if self.operator == "!=" else "mentions"
        elif column.type == "date":
            verb = _DATE_WORDS.get(self.operator, verb)
        return f"{name} {verb} {self._choices(table, column, quoted=True)}"

    def label(self, table: Table) -> str:
        """For one side of a comparison."""
        column = column_of(table, self.column)
        if named := _WEEK.get(self.value):
            return named
        is_plain = (
            self.operator in ("=", "contains") and column.type not in MEASURES and self.value not in ("yes", "no")
        )
        return self._choices(table, column, quoted=column.searched) if is_plain else self.in_words(table)

    def _choices(self, table: Table, column: Column, *, quoted: bool) -> str:
        choices = self.value.split(" | ")
        if len(choices) > 1 and column.type in ("category", "text") and not (column.searched or column.worded):
            choices = _text_choices(self.value, rows_of(table).source.coded(column.name).values)
        if column.type == "date":
            choices = [str(_period(choice)) for choice in choices]
        elif column.type in MEASURES:
            choices = [choice.replace("..", " to ") for choice in choices]
        elif quoted and column.type in ("category", "text"):
            choices = [choice if column.searched and '"' in choice else f"“{choice}”" for choice in choices]
        return " or ".join(choices)


def filter_rows(source: Result, conditions: Sequence[Condition], *, either: bool = False) -> Result:
    """Keeps the rows that meet every condition or, with `either`, any of them."""
    source = source.selection()
    table, rows = source.table, source.rows
    verdicts = [_verdicts(table, rows, condition) for condition in conditions]
    passes = np.array([passed for passed, _ in verdicts]).reshape(len(verdicts), len(rows))
    kept = np.asarray(passes.any(axis=0) if either else passes.all(axis=0))
    # A row that cannot take one test is reported, unless another test has settled it.
    open_ = ~kept if either else ~kept & np.all([passed | untested for passed, untested in verdicts], axis=0)
    notes, reasons = [], Counter[str]()
    for condition, (_, untested) in zip(conditions, verdicts, strict=True):
        column = column_of(table, condition.column)
        if column.searched:
            notes += _search_notes(table, rows[kept], condition)
            continue
        left_out, open_ = rows[untested & open_], open_ & ~untested
        in_other_units = int(left_out.have(column.name).sum())
        reasons[lacking(table, column.name)] += len(left_out) - in_other_units
        reasons[f"with its {column.name} in another unit"] += in_other_units
        notes += CellsOfColumn(rows, column.name).assumed_units(rows[kept]) if column.type in MEASURES else ()
        if not column.labelled and (doubtful := rows.count_doubtful(column.name)):
            what = "date" if column.name in (WHEN, WEEKDAY.name) else "value"
            notes.append(
                f"The filter read {counted(doubtful, f'doubtful {what}')}{f' of {column.name}' * (what != 'date')}."
            )
    notes[:0] = [f"Left out {counted(count, table.noun)} {why}." for why, count in reasons.items() if count]
    words = [condition.in_words(table) for condition in conditions]
    return replace(
        source,
        rows=rows[kept],
        filters=(*source.filters, *([f"either {' or '.join(words)}"] if either else words)),
        notes=noted(source.notes, notes),
        conditions=(*source.conditions, *conditions),
        whole=rows if either else source.whole,
    )


def filter_groups(source: Result, condition: Condition) -> Result:
    """Keeps the groups whose figure passes."""
    if condition.operator not in _COMPARE:
        raise QueryError(f"A group's figure is a number. Compare it with one of: {', '.join(_COMPARE)}.")
    wanted, compare = _quantity(Column(FIGURE, "number"), condition.value), _COMPARE[condition.operator]
    kept = tuple(
        figure for figure in source.figures if compare(figure.value.number, converted(figure.value.unit, wanted).number)
    )
    title = f"{source.title}, where that {TESTS_IN_WORDS[condition.operator]} {condition.value}"
    return replace(source, title=title, figures=kept, rows=source.behind(kept), among=())


def passing(table: Table, rows: Rows, condition: Condition) -> Mask:
    return _verdicts(table, rows, condition)[0]


def has_rows(table: Table, conditions: Sequence[Condition]) -> bool:
    """Whether any row would pass the filter."""
    rows = rows_of(table)
    for condition in conditions:
        rows = rows[passing(table, rows, condition)]
    return bool(rows)


def whole_of(result: Result) -> Rows:
    """What a share is a share of. Unless that was said, it is the rows that pass the other conditions, whatever they
    mention or are labelled. Where no condition is of that kind, it is the rows of the same dates.
    """
    if result.whole is not None:
        return result.whole
    passed = (Condition.model_validate(condition, from_attributes=True) for condition in result.conditions)
    tested = {condition: column_of(result.table, condition.column) for condition in passed}
    others = [condition for condition, column in tested.items() if not (column.searched or column.labelled)]
    if len(others) == len(tested) and not result.labels_used() and not result.sides:
        others = [condition for condition in others if tested[condition].type == "date"]
    return filter_rows(Result.of(result.table), others).rows if others else rows_of(result.table)


def mentions_for(table: Table, column: str, words: str) -> Mentions:
    assert table.find, "Only built-in tables have searched columns."
    try:
        return table.find(column_of(table, column).name, words)
    except ThreadbackError as error:
        raise QueryError(str(error)) from None


def _search_notes(table: Table, kept: Rows, search: Condition) -> list[str]:
    found = mentions_for(table, search.column, search.value)
    forms = f" ({', '.join(found.forms)})" if found.forms else ""
    notes = [f"Matched by words{forms}, not by meaning."]
    if found.by_bots and search.operator != "!=":  # A greeting that names the word can outnumber all that people wrote.
        by_people = kept.source.holding(set(found.message_ids).difference(found.by_bots))
        if count := int((kept.source.holding(found.by_bots) & ~by_people)[kept.places].sum()):
            notes.append(f"In {count:,} of these, only a bot has the words.")
    return notes


def _verdicts(table: Table, rows: Rows, condition: Condition) -> tuple[Mask, Mask]:
    """Which rows pass, and which cannot be tested. Of a row with several values, any one may be the one meant."""
    column, none = column_of(table, condition.column), np.zeros(len(rows), bool)
    if column.searched:
        if condition.operator not in ("=", "contains", "!="):
            raise QueryError(f"“{condition.column}” is searched by its words. Test it with contains or !=.")
        holding = rows.source.holding(mentions_for(table, column.name, condition.value).message_ids)
        return holding[rows.places] != (condition.operator == "!="), none
    if condition.operator in ("empty", "filled"):
        return rows.have(column.name) == (condition.operator == "filled"), none
    if condition.operator == "nothing":
        return ~passing(table, rows, Condition(column=column.name, operator="!=", value="0")), none
    if condition.operator != "except":
        require_values(table, rows, column.name)
    is_negated = condition.operator in ("!=", "except")
    coded = rows.source.coded(column.name)
    scale = scale_of(coded)
    test = _test(table, column, scale, condition.model_copy(update={"operator": "="}) if is_negated else condition)
    verdicts = np.array([-1 if verdict is None else verdict for verdict in map(test, scale.values)], int)[coded.codes]
    passed, tested = rows.among(coded.places[verdicts == 1]), rows.among(coded.places[verdicts >= 0])
    if condition.operator == "except":
        return ~passed, none
    return tested & (passed != is_negated), ~tested


def _test(table: Table, column: Column, scale: Scale, condition: Condition) -> Test:
    textual = column.type in ("category", "text")
    allowed = ("=", "!=", "contains") if textual else tuple(_COMPARE)
    if condition.operator not in allowed:
        raise QueryError(f"“{column.name}” holds {column.type} values. Compare it with one of: {', '.join(allowed)}.")
    if column.worded:
        return _words_test(condition)
    if textual:
        return _text_test(condition, merged(table, column.name), scale.values)
    tests = [
        _date_test(condition.operator, choice)
        if column.type == "date"
        else _quantity_test(column, scale, condition.operator, choice)
        for choice in condition.value.split(" | ")
    ]
    return tests[0] if len(tests) == 1 else lambda value: any(test(value) for test in tests)


def _quantity_test(column: Column, scale: Scale, test: Operator, text: str) -> Test:
    if test == "=" and ".." in text:
        first, last = text.split("..", 1)
        least, most = _quantity_test(column, scale, ">=", first), _quantity_test(column, scale, "<=", last)
        return lambda value: least(value) and most(value)
    wanted, units = converted(scale.usual, _quantity(column, text)), set(scale.units)
    # Where no value has a unit, there is none for the condition's to differ from.
    unit = None if units <= {None} else wanted.unit or scale.usual
    if (units and unit not in units) or (unit is None and len(units) > 1):
        names = ", ".join(sorted(filter(None, units)))
        raise QueryError(f"“{column.name}” is in {names}, and nothing is converted. Give the amount in one of those.")
    return lambda value: _COMPARE[test](comparable(value), comparable(wanted)) if value.unit == unit else None


def _quantity(column: Column, text: str) -> Value:
    if column.type in MEASURES and re.fullmatch(r"-?\d+(\.\d+)?", text.strip()):
        return Value(column.type, text, Decimal(text.strip()))
    value = parse_value(text)
    if value is None or (value.clock if column.type == "time" else value.number) is None:
        example = "14:30" if column.type == "time" else "100 or 12.50"
        raise QueryError(f"“{column.name}” cannot be compared with “{shortened(text, 40)}”. Write, say, {example}.")
    return value


def _text_choices(written: str, known: Sequence[Value]) -> list[str]:
    """A bar parts the choices, except within one of the column's own values, such as the name "Noor | Support"."""
    parts, choices = written.split(" | "), []
    barred = {comparable(value) for value in known if " | " in value.written} if len(parts) > 1 else set()
    while parts:
        longer = range(len(parts) if barred else 0, 1, -1)
        size = next((size for size in longer if comparable(Value("text", " | ".join(parts[:size]))) in barred), 1)
        choices.append(" | ".join(parts[:size]))
        del parts[:size]
    return choices


def _text_test(condition: Condition, merge: Callable[[Value], Value], known: Sequence[Value]) -> Test:
    values = [Value("text", text) for text in _text_choices(condition.value, known)]
    choices = [str(comparable(value)) for value in values]
    if not all(choices):
        raise QueryError(f"The filter on “{condition.column}” has no value. Give one, or remove the filter.")
    if condition.operator == "contains":
        return lambda value: any(choice in str(comparable(value)) for choice in choices)
    chosen = {comparable(merge(value)) for value in values}
    return lambda value: comparable(merge(value)) in chosen


def _words_test(condition: Condition) -> Test:
    """A choice passes if a text has all its words: "car" is not in "card", but is in "cars"."""
    choices = [set(query_terms(choice)) for choice in condition.value.split(" | ")]
    return lambda value: any(choice and choice <= _terms(value.written) for choice in choices)


@lru_cache(maxsize=50_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(index_terms(text))


def _date_test(test: Operator, text: str) -> Test:
    period = _period(text)
    if test == "=":
        return lambda value: value.day is not None and period.start <= value.day <= period.end
    edge = period.end if test in (">", "<=") else period.start
    return lambda value: _COMPARE[test](comparable(value), edge)


def _period(text: str) -> Period:
    try:
        ends = []
        for end in text.split("..", 1):
            parts = [int(part) for part in end.split("-", 2)]
            ends.append(around(date(*[*parts, 1, 1][:3]), _CALENDAR_UNITS[len(parts) - 1]))
        return ends[0] if len(ends) == 1 else days(ends[0].start, ends[1].end)
    except (ValueError, OverflowError):
        raise QueryError(
            f"“{shortened(text, 40)}” is not a date. Write 2026-03-18, 2026-03, 2026 or 2026-03-01..2026-04-15."
        ) from None
