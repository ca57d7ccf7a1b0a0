"""Makes a condition of each value, threshold, number, time and topic that a question has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from memory_core.language.dates.period import Period, days
from memory_core.question.crossing_out import Span, phrase
from memory_core.question.figures import headings
from memory_core.question.figures.binding import Binding
from memory_core.question.figures.headings import fits_unit, has_quality
from memory_core.question.figures.pieces import Link, Threshold, Time, Unclear, any_between, is_of_number, one_of
from memory_core.question.figures.thresholds import is_of_a_total
from memory_core.question.vocabulary import COUNTING, CUES, STATISTICS, WORDS
from memory_core.tables.builtin.fields import NO, YES
from memory_core.tables.builtin.message_table import HOUR
from memory_core.tables.operations import Condition, Operator, column_of
from memory_core.tables.operations.conditions import FIGURE
from memory_core.tables.query import Operation
from memory_core.tables.spending import total_column
from memory_core.tables.table import MEASURES, WEEKDAY, WHEN, Column

T = TypeVar("T")
_OPPOSITE: dict[Operator, Operator] = {
    "=": "!=", "contains": "!=", ">": "<=", ">=": "<", "<": ">=", "<=": ">", "filled": "empty", "empty": "filled",
    "!=": "=", "except": "=", "nothing": "!=",
}  # fmt: skip
_ASKS_FOR_AN_AMOUNT = {"much", "spend", "highest", "lowest", "best", "worst", "how", *STATISTICS}
_PASSED_BY_A_NEGATION = ("negation", "missing", "mentions", "about", "courtesy", "wait", "money", *CUES)


@dataclass(frozen=True)
class Test:
    span: Span
    condition: Condition
    is_negated: bool = False
    """The condition has been turned already."""


class Conditions:
    """Each by itself, as written. Raises `Unclear` where one could be about several columns, or none."""

    def __init__(self, binding: Binding) -> None:
        self.binding, self._words, self._lexicon = binding, binding.words, binding.lexicon
        self._table, self._signs = binding.table, binding.signs.keys()
        self.mentions = {link.span: self._one_column(link) for link in binding.links if link.columns}
        """The columns that it names for something other than a test."""
        self.tests: list[Test] = []
        self.having: Condition | None = None
        """What each group's figure must pass."""
        self.tested: tuple[Operation, str | None] = "count", None
        """Which figure that is."""
        self._take_values()
        self._take_thresholds()
        self._take_numbers()
        self._take_times()
        self.tests += [Test(part.span, self._lexicon.search(part.text)) for part in binding.of("words", "subject")]
        self._take_flags()
        self._take_presence()
        self.tests.sort(key=lambda test: test.span)

    @property
    def counts_rows(self) -> bool:
        """Rather than a column's different values, or its amounts."""
        head, signs = self.binding.head, self._signs
        if "times" in signs and not signs & STATISTICS:
            return True
        if "share" in signs and "much" in signs and any(column.type in MEASURES for column in self.mentions.values()):
            return False
        if "many" in signs and any(
            self._words.joins(self.binding.signs["many"], p.span) for p in self.binding.of("wait")
        ):
            return False  # "How many hours"
        if head is None or not signs & {"many", "share", "rate", "most", "least", "more", "total"}:
            is_unnamed = "rows" in signs or self._words.says(WORDS["counts_rows"])
            return "many" in signs and (is_unnamed or (self._table.is_built_in and not self.binding.unread))
        if head.rows:
            is_measure = any(column.type in MEASURES for column in head.columns)
            return not is_measure and bool(signs & {"many", "share"} or self._is_counted(head.span))
        is_a_sum = signs & COUNTING == {"total"} and any(column.type in MEASURES for column in self.mentions.values())
        return self._table.is_built_in and head.span not in self.mentions and not is_a_sum

    def opposite(self, condition: Condition) -> Condition:
        column, operator = column_of(self._table, condition.column), _OPPOSITE[condition.operator]
        if self._lexicon.is_flag(column) and condition.operator == "=" and not self._lexicon.has_several(column):
            other = NO if condition.value == YES else YES
            if other in self._lexicon.known_values.get(column.name, {}):
                return one_of(column.name, [other])
        if column.searched:
            operator = "contains" if condition.operator == "!=" else "!="
        elif column.type in ("category", "text") and not column.labelled and condition.operator == "=":
            operator = "except"
        elif (condition.operator, condition.value) == ("!=", "0"):
            operator = "nothing"
        return condition.model_copy(update={"operator": operator})

    def is_turned_by(self, operator: Span, span: Span) -> bool:
        """Whether a "not" or a "missing" looks that way, with nothing that means anything between the two."""
        binding, words = self.binding, self._words
        looks_back = words.are(WORDS["negates_what_precedes"], operator)
        is_missing = any(part.span == operator for part in binding.of("missing"))
        if (span < operator) != looks_back and not (is_missing and words.joins(span, operator, WORDS["is_missing"])):
            return False
        others = [part.span for part in binding.parts if part.kind not in _PASSED_BY_A_NEGATION]
        others += [*(test.span for test in self.tests), *(at for at, c in self.mentions.items() if not c.of_people)]
        first, second = sorted((operator, span))
        return not any_between(first, second, others) and not set(words.between(first, second)) & set(",;?")

    def _is_counted(self, rows: Span) -> bool:
        """As in "the most tickets", but not "the most refunds on tickets" or "the total value of the tickets"."""
        binding, words = self.binding, self._words
        if any(part.span < rows for part in binding.of("money", "wait")):
            return False
        signs = [part.span for part in binding.of("most", "least", "more") if is_of_number(part, words)]
        follows_a_measure = any(at < rows for at, column in self.mentions.items() if column.type in MEASURES)
        totals = [part.span for part in binding.of("total") if self._table.is_built_in and not follows_a_measure]
        signs += [span for span in totals if not phrase(WORDS["total_for"]).search(words.between(span, rows))]
        is_unspaced = not words.written(rows).isascii()
        return any((span < rows or is_unspaced) and not any_between(span, rows, self.mentions) for span in signs)

    def _add(self, span: Span, condition: Condition) -> None:
        is_negated = any(link.span == span and link.is_negated for link in self.binding.links)
        column = column_of(self._table, condition.column)
        if condition.value == NO and self._lexicon.is_flag(column) and self._lexicon.has_several(column):
            # A conversation with a yes also has messages that say no.
            condition, is_negated = one_of(column.name, [YES]), not is_negated
        self.tests.append(Test(span, self.opposite(condition) if is_negated else condition, is_negated))

    def _is_beside(self, one: Span, other: Span) -> bool:
        return self._words.adjoin(one, other, WORDS["link"])

    # Values.

    def _take_values(self) -> None:
        binding = self.binding
        for link in (link for link in binding.links if link.values):
            self._add(link.span, self._one_value(link))
            self._check_opener(self.tests[-1])
        self._narrow_overlaps()
        people = {link.span for link in binding.links if link.person}
        for test in self.tests:  # In "order number A-17" and "agent Osei", the name only introduces the value.
            for span, column in [*self.mentions.items()]:
                introduces = (column.name == test.condition.column and not column.labelled) or (
                    span in people and column.of_people
                )
                if introduces and span != test.span and self._is_beside(span, test.span) and not binding.is_asked(span):
                    del self.mentions[span]

    def _check_opener(self, test: Test) -> None:
        """A conversation has the values of all its messages, and not just of the first."""
        is_opener = any(self._words.joins(part.span, test.span, WORDS["by_a"]) for part in self.binding.of("opening"))
        if is_opener and self._lexicon.has_several(column_of(self._table, test.condition.column)):
            raise Unclear(f"It is not known which were begun by “{self._words.written(test.span)}”. Name a person.")

    def _narrow_overlaps(self) -> None:
        """In "a case of oat milk", both halves describe one value, and each alone fits others too."""
        narrowed: list[Test] = []
        for test in self.tests:
            if narrowed and (shared := self._shared_values(narrowed[-1], test)):
                test = Test((narrowed.pop().span[0], test.span[1]), one_of(test.condition.column, shared))
            narrowed.append(test)
        self.tests = narrowed

    def _shared_values(self, one: Test, other: Test) -> list[str]:
        first, second = one.condition, other.condition
        are_alike = first.column == second.column and first.operator == second.operator == "="
        if not are_alike or not self._words.joins(one.span, other.span, WORDS["of"]):
            return []
        return [value for value in first.value.split(" | ") if value in second.value.split(" | ")]

    def _one_column(self, link: Link) -> Column:
        binding, words = self.binding, self._words
        others = [other for other in binding.links if other is not link]
        beside = {one.column for other in others if self._is_beside(other.span, link.span) for one in other.values}
        is_grouped = words.follows(WORDS["each"], link.span) or binding.is_asked(link.span)
        is_counted = link is binding.head and "many" in self._signs and words.is_plural(link.span)
        wants_amount = bool(self._signs & {"total", *_ASKS_FOR_AN_AMOUNT} or binding.of("threshold")) and not is_grouped
        return self._likeliest(
            link,
            {column: column.name for column in link.columns},
            lambda column: is_counted and headings.says(column, "an_id"),
            lambda column: column.name in beside,
            lambda column: (column.type in MEASURES) == wants_amount,
            lambda column: headings.says(column, "its_name"),
            lambda column: self._lexicon.is_flag(column) != is_grouped,
            lambda column: headings.says(column, "of_one") and words.says(WORDS["its_price"]),
            lambda column: not self._table.is_built_in and column is self._lexicon.measure("price"),
        )

    def _one_value(self, link: Link) -> Condition:
        words, links = self._words, self.binding.links
        listed = (one for one in links if len(one.values) == 1 and words.adjoin(one.span, link.span, WORDS["listing"]))
        companions = {one.values[0].column for one in listed}
        beside = {column.name for span, column in self.mentions.items() if self._is_beside(span, link.span)}
        ways = [way for way in ("origin", "destination") if words.follows(WORDS[way], link.span)]
        return self._likeliest(
            link,
            {one: one.column for one in link.values},
            lambda one: one.column in beside,
            lambda one: any(headings.says(column_of(self._table, one.column), way) for way in ways),
            lambda one: one.column in companions,
            lambda one: one.column in (column.name for column in self.mentions.values()),
            lambda one: column_of(self._table, one.column).type == "category",
        )

    def _likeliest(self, link: Link, named: dict[T, str], *preferences: Callable[[T], bool]) -> T:
        left = list(named)
        for is_preferred in preferences if len(left) > 1 else ():
            left = list(filter(is_preferred, left)) or left
        if len(left) > 1:
            columns = " or ".join(named[one] for one in left)
            raise Unclear(f"“{self._words.written(link.span)}” may be about {columns}. Name the column.")
        return left[0]

    # Numbers.

    def _take_thresholds(self) -> None:
        tested = []
        for threshold in (part for part in self.binding.parts if isinstance(part, Threshold)):
            noun = self.binding.link_within(threshold.noun) if threshold.noun else None
            if noun and noun.rows == "message" and self._table.noun == "conversation":  # "8 posts or more"
                noun = Link(noun.span, (column_of(self._table, "messages"),))
            of_groups = Condition(column=FIGURE, operator=threshold.operator, value=threshold.text)
            if self._is_of_a_group(threshold) or (noun and noun.rows and not noun.columns):
                self._test_groups(of_groups, "count", None)
                continue
            if people := [
                c for at, c in self.mentions.items() if c.of_people and self._words.joins(threshold.span, at)
            ]:
                if float(threshold.text.split()[0]) > len(self._lexicon.rows.counts(people[0].name)):
                    raise Unclear("Fewer people than that wrote at all. Name the column that counts them.")
                self._test_groups(of_groups, "distinct", people[0])
                continue
            if threshold.noun and (not noun or len(noun.columns) != 1):
                raise Unclear(f"These words were not understood: “{self._words.written(threshold.noun)}”.")
            column = noun.columns[0] if noun else self._column_beside(threshold) or self._column_implied(threshold)
            may_add_up = has_quality(column, "price") or headings.says(column, "adds_up")
            may_add_up = may_add_up or self._words.says(WORDS["together"])
            if may_add_up and self._lexicon.has_several(column):
                raise Unclear(f"One {self._table.noun} has several of “{column.name}”. Ask for the total of each.")
            if is_of_a_total(self._words, threshold) and self._names_groups():
                self._test_groups(of_groups, "sum", column)
                continue
            self._add(threshold.span, Condition(column=column.name, operator=threshold.operator, value=threshold.text))
            tested.append(column)
        self._use_up(tested)

    def _test_groups(self, condition: Condition, operation: Operation, column: Column | None) -> None:
        if self.having or (column and self._table.noun == "conversation" and self._lexicon.has_several(column)):
            raise Unclear("It is not clear what is tested of each. Ask for each one's figure instead.")
        self.having, self.tested = condition, (operation, column.name if column else None)
        self.mentions = {at: named for at, named in self.mentions.items() if named != column}

    def _names_groups(self) -> bool:
        """As "how many customers" and "which shops" do."""
        head, binding = self.binding.head, self.binding
        named = (at for at, column in self.mentions.items() if column.type not in MEASURES)
        return bool(binding.of("which", "who")) or any(
            binding.is_asked(at) or (head and at == head.span) for at in named
        )

    def _is_of_a_group(self, threshold: Threshold) -> bool:
        """As "more than three tickets" and "more than once" are."""
        words, span = self._words, threshold.span
        if any(words.joins(span, rows) and rows not in self.mentions for rows in self.binding.rows):
            return True
        counts = phrase(WORDS["once"]).search(words.whole, *span) or words.tail(WORDS["occasions"], span)
        return bool(counts) and not any(words.joins(at, span) for at, c in self.mentions.items() if c.type in MEASURES)

    def _column_beside(self, threshold: Threshold) -> Column | None:
        binding, words, span = self.binding, self._words, threshold.span
        named = {at: column for at, column in self.mentions.items() if _suits(threshold, column)}
        beside = [at for at in named if words.joins(span, at)]
        if beside := beside + [at for at in named if words.joins(at, span, WORDS["link"])]:
            return named[beside[0]]
        for test in self.tests:  # "Over 5 and under 10"
            if test.condition.operator != "=" and words.joins(test.span, span, WORDS["next_bound"]):
                return column_of(self._table, test.condition.column)
        for part in binding.of("total"):
            if words.joins(part.span, span, WORDS["link"]) and (total := total_column(self._table)):
                binding.withdraw(part.span)  # It asked for no sum.
                return total
        is_only_tested = threshold.unit or threshold.is_money or binding.asked[0] in ("count", "share", "list")
        is_near = any(words.joins(span, at, WORDS["link"]) for at in named)
        return next(iter(named.values())) if len(set(named.values())) == 1 and (is_only_tested or is_near) else None

    def _column_implied(self, threshold: Threshold) -> Column:
        """By an adjective, a unit, or the table's having just one."""
        binding, lexicon = self.binding, self._lexicon
        hints = [threshold.quality, *(part.quality for part in binding.parts), *["wait"] * ("wait" in self._signs)]
        qualities = [one for one in hints if one and one not in ("any", "count")][:1] + ["price"] * threshold.is_money
        found = [lexicon.measure(quality) for quality in qualities]
        apt = [column for column in lexicon.columns if _suits(threshold, column)]
        if threshold.unit or threshold.is_money:
            found += apt if len(apt) == 1 else []
        elif not self._table.is_built_in:
            after_rows = any(self._words.joins(at, threshold.span, WORDS["link"]) for at in binding.rows)
            is_named = any(column.type in MEASURES for column in self.mentions.values())
            found += [lexicon.measure("price"), lexicon.measure("any")] if after_rows or not is_named else []
        if (column := next(filter(None, found), None)) and _suits(threshold, column):
            return column
        raise Unclear(f"It is not clear which column “{self._words.written(threshold.span)}” is about.")

    def _take_numbers(self) -> None:
        """ "Rated 5", "1 or 2 stars", "floors 3 to 5"."""
        words, numbers = self._words, self.binding.of("number")
        measures = {at: column for at, column in self.mentions.items() if column.type in MEASURES}
        found = {
            part.span: column
            for part in numbers
            for at, column in measures.items()
            if words.joins(part.span, at, "-") or words.joins(at, part.span, WORDS["link"])
        }
        for part in (*numbers, *reversed(numbers)):
            near = [column for at, column in found.items() if words.adjoin(at, part.span, WORDS["listing"])]
            is_had = words.follows(WORDS["having"], part.span) and len(set(measures.values())) == 1
            if part.span not in found and (near or is_had):
                found[part.span] = [*near, *measures.values()][0]
        for earlier, part in zip([None, *numbers], numbers, strict=False):
            if part.span not in found:
                raise Unclear(f"It is not clear what “{words.written(part.span)}” is the number of.")
            span, text = part.span, part.text
            if earlier and words.joins(earlier.span, span, WORDS["range"]) and "compare" not in self._signs:
                span, text = (self.tests.pop().span[0], span[1]), f"{earlier.text}..{text}"
            self._add(span, one_of(found[part.span].name, [text]))
        self._use_up(list(found.values()))

    def _use_up(self, tested: Sequence[Column]) -> None:
        """A tested column is not also the one to work on, unless an amount is asked for and no other is named."""

        def is_tested(span: Span) -> bool:
            return any(self._is_beside(span, test.span) for test in self.tests)

        for column in set(tested) if "share" in self._signs else ():
            spans = sorted(at for at, named in self.mentions.items() if named == column)
            is_the_whole = len(spans) > 1 or (spans and not self.binding.rows and self._words.is_plural(spans[0]))
            if is_the_whole and not is_tested(spans[0]):  # "Of the ratings, what share were 4 or more?"
                self._add(spans[0], Condition(column=column.name, operator="filled"))
        others = [column for column in self.mentions.values() if column.type in MEASURES and column not in tested]
        head, signs = self.binding.head, self._signs
        is_price = head and any(has_quality(column, "price") for column in head.columns)  # "How many invoices"
        is_counted = is_price or (head and self._words.are(WORDS["measurements"], head.span))
        adds_up = signs & {"total", *["many"] * (not is_counted)} and head and head.columns and not is_tested(head.span)
        if others or not (signs & _ASKS_FOR_AN_AMOUNT or adds_up) or signs & {"share", "rate"}:
            groups = [at for at in self.mentions if self._words.follows(WORDS["each"], at) and not is_tested(at)]
            self.mentions = {at: column for at, column in self.mentions.items() if column not in tested or at in groups}

    # Times.

    def _take_times(self) -> None:
        binding, column = self.binding, WHEN
        times = [part for part in binding.parts if isinstance(part, Time)]
        for span in [span for span, named in self.mentions.items() if named.type == "date"]:
            if any(self._words.joins(span, time.span, WORDS["date_link"]) for time in times):
                column = self.mentions.pop(span).name
        for time in times:
            if column != WHEN or not self._lexicon.sources.have_periods:
                self.tests.append(Test(time.span, _within(column, self._period(time))))
                continue
            condition, about = self._lexicon.sources.during(time.periods)
            if (not condition or condition.column == WHEN) and (len(times) > 1 or binding.of("negation", "or")):
                raise Unclear(f"Each screen of “{self._table.name}” is about a period of its own. Ask about one.")
            self.tests += [Test(time.span, condition)] if condition else []
            self._lexicon.notes.append(f"By its own words, the screen is about {about}.")
        self.tests += [Test(part.span, one_of(WEEKDAY.name, [part.text])) for part in binding.of("weekday")]
        self.tests += [Test(part.span, one_of(HOUR.name, [part.text])) for part in binding.of("hours")]

    def _period(self, time: Time) -> Period:
        """A month without its year is the latest such month that has any rows, and never one outside the archive."""
        parts, period = self._lexicon.parts, time.periods[-1]
        span, has_year = days(parts.first, parts.last), phrase(r"\d{4}").search(self._words.whole, *time.span)
        if len(time.periods) == 1 and (has_year or period.overlaps(span)):
            return period
        held = [one for one in time.periods if any(one.start <= day <= one.end for day in self._lexicon.days)]
        if not held and not period.overlaps(span):
            raise Unclear(f"Nothing is from “{self._words.written(time.span)}”. The archive covers {span}.")
        return [period, *held][-1]

    # Columns that are tests by themselves.

    def _take_flags(self) -> None:
        """A column of yes and no stands for its yes."""
        for span, column in [*self.mentions.items()]:
            is_grouped = self._words.follows(WORDS["each"], span) or self.binding.is_asked(span)
            if self._lexicon.is_flag(column) and not is_grouped:
                del self.mentions[span]
                # "Breached the SLA" names it twice.
                earlier = (test.span for test in self.tests if test.condition.column == column.name)
                if not any(self._words.joins(at, span, WORDS["article"]) for at in earlier):
                    self._add(span, one_of(column.name, [YES]))

    def _take_presence(self) -> None:
        """ "With a refund", "no rating"."""
        counts_rows, negated = self.counts_rows, {link.span for link in self.binding.links if link.is_negated}
        for span, column in [*self.mentions.items()]:
            if span in self.mentions and (span in negated or self._is_tested_for_presence(span, column, counts_rows)):
                self._add(span, self._presence(column))
                self.mentions = {
                    at: c for at, c in self.mentions.items() if at != span and not (c == column and counts_rows)
                }

    def _is_tested_for_presence(self, span: Span, column: Column, counts_rows: bool) -> bool:
        words, binding = self._words, self.binding
        if column.labelled or words.follows(WORDS["each"], span) or binding.is_asked(span):
            return False
        if any(self.is_turned_by(part.span, span) for part in binding.of("missing", "negation")):
            return not any(test.condition.column == column.name or test.span == span for test in self.tests)
        is_had = words.follows(WORDS["having"], span)
        if column.type not in MEASURES:
            return counts_rows and is_had
        if binding.head and binding.head.span == span and "many" in self._signs and column.kept:
            # "How many refunds?" is no sum of money.
            return column.type == "money" or has_quality(column, "score") or words.are(WORDS["measurements"], span)
        if counts_rows and not self._signs & STATISTICS and not binding.of("words"):
            return True
        has_another = any(other.type in MEASURES and other != column for other in self.mentions.values())
        return has_another and (is_had or any(words.joins(span, at) for at in binding.rows))

    def _presence(self, column: Column) -> Condition:
        """No refund may be written as an empty cell or as 0."""
        values = self._lexicon.rows.counts(column.name) if column.type in MEASURES else []
        has_zeros = any(value.number == 0 for value, _ in values) and not has_quality(column, "score")
        if has_zeros and not self.binding.of("missing") and not self._words.says(WORDS["recorded"]):
            return Condition(column=column.name, operator="!=", value="0")
        return Condition(column=column.name, operator="filled")


def _suits(threshold: Threshold, column: Column) -> bool:
    if column.type not in MEASURES:
        return False
    return (
        has_quality(column, "price") if threshold.is_money else not threshold.unit or fits_unit(column, threshold.unit)
    )


def _within(column: str, period: Period) -> Condition:
    ends = dict.fromkeys(str(day) for day in (period.start, period.end) if date.min < day < date.max)
    test: Operator = "<=" if period.start == date.min else ">=" if period.end == date.max else "="
    return Condition(column=column, operator=test, value="..".join(ends))
