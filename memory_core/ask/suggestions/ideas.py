"""Questions worth asking of an archive, each with the calculation that it means. None is sure to be read that way."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from memory_core.ask.figures.plots import counts_per
from memory_core.ask.themes import lasting_themes
from memory_core.labels.columns import TABLE_OF
from memory_core.labels.scans import NONE
from memory_core.language.dates.period import around
from memory_core.language.phrases import find_phrases
from memory_core.language.terms import index_terms, without_function_words
from memory_core.store.messages import load_messages
from memory_core.tables.builtin.conversation_table import CONVERSATIONS, FIRST_RESPONSE
from memory_core.tables.builtin.message_table import IMAGE_TEXT, MESSAGES, REPLY_DELAY, TEXT
from memory_core.tables.operations import WHEN, Condition
from memory_core.tables.query import Operation, Query
from memory_core.tables.rows import rows_of
from memory_core.tables.spending import payee_column, price_column, records_spending, spent_column
from memory_core.tables.table import Column, Table
from memory_core.tools.open_tables import OpenTables

MOST_TABLES, MOST_COLUMNS, MOST_GROUPS, MOST_SUBJECTS = 4, 3, 12, 3
SAMPLED_MESSAGES, SAMPLED_CHARACTERS, SAMPLED_VALUES = 300, 300, 200
FEWEST_ROWS, FEWEST_FOR_A_HABIT, LONGEST_NAME, HIGHEST_SCORE = 3, 20, 40, 100
_FROM_DAYS = {"year": 900, "month": 90, "week": 14, "day": 0}
"""How long an archive must be to be counted by each period."""
_BRACKETED = re.compile(r"\s*[(\[].*[)\]]$")


class Idea(NamedTuple):
    question: str
    query: Query


class Ideas:
    def __init__(self, tables: OpenTables) -> None:
        self._induced, self._built_in = tables.induced, tables.built_in
        self._messages = self._built_in.table(MESSAGES)

    def by_kind(self) -> list[Iterator[Idea]]:
        """The kinds that are most the archive's own come first, and within each the best. Each is made when needed."""
        tables = [table for table in self._induced if len(table.rows) >= FEWEST_ROWS][:MOST_TABLES]
        tables.sort(key=records_spending)  # Those have questions of their own.
        return [
            self._of_themes(),
            self._of_spending(),
            (idea for table in tables for idea in _of_a_table(table)),
            self._of_measures(),
            self._of_categories(),
            self._of_a_desk(),
            self._of_subjects(),
            self._of_people(),
            self._of_time(),
            self._of_images(),
        ]

    def _of_themes(self) -> Iterator[Idea]:
        if scan := lasting_themes(self._built_in.session):
            in_one = Condition(column=scan.name, operator="!=", value=NONE)
            table = TABLE_OF[scan.per]
            yield _idea("What are the main themes?", table, "count", in_one, group_by=scan.name)
            for measure in _measures(self._usual):
                question = f"Which {scan.name} has the highest average {_said(measure)}?"
                yield _idea(question, table, "mean", in_one, column=measure.name, group_by=scan.name, pick="highest")

    def _of_spending(self) -> Iterator[Idea]:
        """It is the reading's choice which of these tables answers for what was spent."""
        spending = [
            (table, spent) for table in self._induced if records_spending(table) and (spent := spent_column(table))
        ]
        for table, spent in spending[:MOST_TABLES]:
            for first, count in counts_per("month", rows_of(table).days()).most_common(1):
                within = Condition(column=WHEN, value=f"{first}..{around(first, 'month').end}")
                if count > 1:
                    yield _idea(f"How much was spent in {first:%B %Y}?", table.name, "sum", within, column=spent.name)
            if (payee := payee_column(table)) and (name := _commonest(table, payee.name)):
                paid = Condition(column=payee.name, value=name)
                yield _idea(f"How much was spent at {name}?", table.name, "sum", paid, column=spent.name)
            if len(table.rows) > 1:
                yield _idea("How much was spent in total?", table.name, "sum", column=spent.name)

    def _of_measures(self) -> Iterator[Idea]:
        table = self._usual
        for number, measure in enumerate(_measures(table)):
            question = f"What is the average {_said(measure)}"
            # From the last, since the first are counted by themselves.
            for group in _categories(table)[::-1][number:][:1]:
                yield _idea(
                    f"{question} by {_said(group)}?", table.name, "mean", column=measure.name, group_by=group.name
                )
            yield _idea(f"{question}?", table.name, "mean", column=measure.name)

    def _of_categories(self) -> Iterator[Idea]:
        table = self._usual
        for number, group in enumerate(_categories(table)):
            if number % 2:
                question = f"Which {_said(group)} has the most {table.noun}s?"
                yield _idea(question, table.name, "count", group_by=group.name, pick="highest")
            else:
                yield _idea(f"How many {table.noun}s per {_said(group)}?", table.name, "count", group_by=group.name)

    def _of_a_desk(self) -> Iterator[Idea]:
        if self._built_in.is_a_desk and not self._is_with_an_assistant:
            question = "What is the median first response time per agent?"
            yield _idea(question, CONVERSATIONS, "median", column=FIRST_RESPONSE, group_by="agent")
            unanswered = Condition(column="ending", value="unanswered")
            yield _idea("Which conversations ended with the customer unanswered?", CONVERSATIONS, "list", unanswered)

    def _of_subjects(self) -> Iterator[Idea]:
        for number, subject in enumerate(self._subjects(TEXT)):
            mentions = Condition(column=TEXT, operator="contains", value=subject)
            if number % 2 and self._people:
                question = f"Who mentions {subject} most?"
                yield _idea(question, MESSAGES, "count", mentions, group_by="speaker", pick="highest")
            else:
                yield _idea(f"How many messages mention {subject}?", MESSAGES, "count", mentions)

    def _of_people(self) -> Iterator[Idea]:
        if not self._people:
            return
        first, second, period = self._people[0], self._people[-1], self._period
        by_first, by_second = (Condition(column="speaker", value=name) for name in (first, second))
        yield _idea(f"How many messages did {first} write per {period}?", MESSAGES, "count", by_first, group_by=period)
        yield _idea("Who writes most?", MESSAGES, "count", group_by="speaker", pick="highest")
        if len(self._messages.rows) >= FEWEST_FOR_A_HABIT:
            question = "Who replies fastest?"
            yield _idea(question, MESSAGES, "median", column=REPLY_DELAY, group_by="speaker", pick="lowest")
        yield _idea(f"When was the last message from {second}?", MESSAGES, "latest", by_second, column=WHEN)
        yield _idea(f"Show all messages from {first}", MESSAGES, "list", by_first)

    def _of_time(self) -> Iterator[Idea]:
        if self._built_in.turns.lengths.any():
            yield _idea(f"Which {self._period} was busiest?", MESSAGES, "count", group_by=self._period, pick="highest")
            yield _idea("Which conversation has the most messages?", CONVERSATIONS, "highest", column="messages")

    def _of_images(self) -> Iterator[Idea]:
        for subject in self._subjects(IMAGE_TEXT)[:1]:
            shows = Condition(column=IMAGE_TEXT, operator="contains", value=subject)
            yield _idea(f"Which images mention {subject}?", MESSAGES, "list", shows)
        if self._people and self._built_in.turns.images.sum() >= FEWEST_ROWS:
            question = "Who sent the most images?"
            yield _idea(question, MESSAGES, "sum", column="images", group_by="speaker", pick="highest")

    @cached_property
    def _usual(self) -> Table:
        return self._built_in.table(TABLE_OF[self._built_in.usual_row])

    @cached_property
    def _is_with_an_assistant(self) -> bool:
        """A user and an AI take turns, so there is nothing to compare between them."""
        names = self._built_in.turns.names
        return len(names) == 2 and "assistant" in map(str.casefold, names)

    @cached_property
    def _people(self) -> list[str]:
        """The two who write most, bots aside."""
        if self._is_with_an_assistant:
            return []
        names = (name.written for name, _ in rows_of(self._messages).counts("speaker"))
        return [name for name in names if self._built_in.roles.get(name) != "bot" and _fits(name)][:2]

    @cached_property
    def _period(self) -> str:
        days = list(rows_of(self._messages).days())
        length = (days[-1] - days[0]).days if days else 0
        return next(period for period, fewest in _FROM_DAYS.items() if length >= fewest)

    def _subjects(self, column: str) -> list[str]:
        """What recurs in a sample, which costs the same in any archive. Names and compounds say more than nouns."""
        turns = self._built_in.turns
        ids = turns.ids[(turns.lengths if column == TEXT else turns.images) > 0]
        drawn = np.random.default_rng(0).choice(ids, min(len(ids), SAMPLED_MESSAGES), replace=False)
        texts = dict.fromkeys(
            text[:SAMPLED_CHARACTERS]
            for message in load_messages(self._built_in.session, sorted(drawn.tolist())).values()
            for image, text in message.texts().items()
            if bool(image) == (column == IMAGE_TEXT)
        )
        taken = set(index_terms(" ".join([*turns.names[:SAMPLED_MESSAGES], *self._built_in.main_names])))
        taken |= {term for table in self._induced for one in table.columns for term in index_terms(one.name)}
        weights, written = Counter[str](), dict[str, list[str]]()
        for text in texts:
            for key, one in {one.key: one for one in find_phrases(text) if one.kind != "id"}.items():
                weights[key] += 3 if one.kind == "name" or one.head != key else 1
                written.setdefault(key, []).append(text[one.start : one.end])
        subjects = []
        for key, _ in weights.most_common():
            text, times = written[key][0], len(written[key])
            # What is on most screens is their furniture.
            recurs = times > 1 and (column == TEXT or 2 * times <= len(texts))
            if recurs and (terms := index_terms(text)) and taken.isdisjoint(terms) and _fits(text):
                subjects.append(text)
                taken.update(terms)
        return subjects[:MOST_SUBJECTS]


def _of_a_table(table: Table) -> Iterator[Idea]:
    """One question, in the wordings that may suit it."""
    if table.joins:
        return
    is_daily = len(rows_of(table).days()) == len(table.rows) and not records_spending(table)
    for measure in list(filter(None, [price_column(table)])) or _measures(table)[:1]:
        said = _said(measure)
        top = f"{'most' if said.endswith('s') and not any(measure.units) else 'highest'} {said}"
        questions = [f"Which {row} had the {top}?" for row in [*["day"] * is_daily, *table.kinds[:1]]]
        for question in [*questions, f"What is the highest {said} in {table.name}?"]:
            yield _idea(question, table.name, "highest", column=measure.name)


def _idea(question: str, table: str, operation: Operation, *filters: Condition, **parts: Any) -> Idea:
    return Idea(question, Query(table=table, operation=operation, filters=filters, **parts))


def _said(column: Column) -> str:
    """Without the unit of "Price (€)"."""
    return _BRACKETED.sub("", column.name).replace("_", " ") or column.name


def _fits(name: str) -> bool:
    """In a question, and in a condition, where a bar may divide it into choices."""
    return len(name) <= LONGEST_NAME and "|" not in name


def _own_columns(table: Table, *types: str) -> Iterator[Column]:
    for column in table.columns:
        is_own = (column.kept or not table.is_built_in) and not column.rare
        # A heading such as "to" makes no sentence.
        if is_own and column.type in types and _fits(column.name) and without_function_words(column.name):
            yield column


def _categories(table: Table) -> list[Column]:
    """Those that divide the rows into a few groups of several each."""
    rows, found = rows_of(table), []
    for column in _own_columns(table, "category"):
        coded = rows.source.coded(column.name)
        if 2 <= len(coded.values) <= min(MOST_GROUPS, len(coded.codes) / 2):
            found.append(column)
    return found[:MOST_COLUMNS]


def _measures(table: Table) -> list[Column]:
    return [column for column in _own_columns(table, "money", "number") if _is_a_quantity(table, column)][:MOST_COLUMNS]


def _is_a_quantity(table: Table, column: Column) -> bool:
    """A bare number may be an id, a year or a row's place. In a file's own column, only a score is surely none."""
    coded = rows_of(table).source.coded(column.name)
    numbers = [float(value.number) for value in coded.values[:SAMPLED_VALUES] if value.number is not None]
    if len(numbers) < 2:
        return False
    if column.type == "money" or any(column.units) or any(number % 1 for number in numbers):
        return True
    low, high = min(numbers), max(numbers)
    if column.kept:
        return high <= HIGHEST_SCORE and 2 * len(coded.values) <= len(coded.codes)
    return high - low >= 2 * len(numbers) and high - low >= low / 10  # Serial numbers and years lie close together.


def _commonest(table: Table, column: str) -> str | None:
    """If it recurs."""
    return next(
        (one.written for one, count in rows_of(table).counts(column)[:1] if count > 1 and _fits(one.written)), None
    )
