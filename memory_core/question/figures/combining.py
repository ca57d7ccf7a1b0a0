"""Puts a question's conditions together: what they keep, what they leave out, and what they compare."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from memory_core.language.dates.period import DAY
from memory_core.question.crossing_out import Span, phrase
from memory_core.question.figures.conditions import Conditions, Test
from memory_core.question.figures.pieces import Part, Unclear, any_between
from memory_core.question.vocabulary import EXTREMES, WORDS
from memory_core.tables.builtin.fields import NO, YES
from memory_core.tables.operations import Condition, column_of
from memory_core.tables.table import MEASURES, WEEKDAY, WHEN

SURE_OF_A_COMPARISON = 0.8
"""Below this chance, "A or B" keeps the rows of both."""


class Combined:
    """Raises `Unclear` unless it has a use for every negation and every "or"."""

    def __init__(self, conditions: Conditions) -> None:
        self._conditions, self.binding = conditions, conditions.binding
        self._words, self._table, self._signs = self.binding.words, self.binding.table, self.binding.signs.keys()
        self.tests, self.mentions = list(conditions.tests), dict(conditions.mentions)
        self.having, self.tested, self.counts_rows = conditions.having, conditions.tested, conditions.counts_rows
        self.sides: list[Condition] = []
        self.either: list[Condition] = []
        self.apart: list[str] = []
        """Beside the sides, the columns whose listed values are each to have a figure."""
        kind, chance = self.binding.asked
        self._says_compare = bool(self._signs & {"compare", "more"})
        self._compares = self._says_compare or (kind == "comparison" and chance >= SURE_OF_A_COMPARISON)
        self._rest = [part.span for part in self.binding.of("rest")]
        self._ors = [part.span for part in self.binding.of("or")]
        for part in self.binding.of("missing"):
            self._take_missing(part)
        for part in self.binding.of("negation"):
            self._take_negation(part)
        self._check_each_or_joins_two()
        if sides := self._sides():
            self._compare(sides)
        self._take_choices()
        if self.sides and self.either:
            raise Unclear("It is not clear which things “or” sets against each other.")

    # Negation.

    def _take_missing(self, part: Part) -> None:
        for place, test in enumerate(self.tests):
            if test.condition.operator == "filled" and self._conditions.is_turned_by(part.span, test.span):
                self.tests[place] = replace(test, condition=self._conditions.opposite(test.condition))
                return
        if not any(self._leaves_out_blanks(one) for one in self.binding.of("negation")):
            raise Unclear(f"It is not clear what is “{self._words.written(part.span)}”. Name a column.")

    def _leaves_out_blanks(self, negation: Part) -> bool:
        """Which any figure does."""
        return any(self._words.joins(negation.span, one.span, WORDS["article"]) for one in self.binding.of("missing"))

    def _take_negation(self, part: Part) -> None:
        words = self._words
        looks_back = words.are(WORDS["negates_what_precedes"], part.span)
        order = [n for n, test in enumerate(self.tests) if (test.span < part.span) == looks_back][
            :: -1 if looks_back else 1
        ]
        if not order or not self._conditions.is_turned_by(part.span, self.tests[order[0]].span):
            if self._compares and self.tests and not words.whole[part.span[1] :].strip("?. "):
                self._rest.append(part.span)  # "Escalated vs not"
            elif not self._leaves_out_blanks(part):
                raise Unclear(f"It is not clear what “{words.written(part.span)}” leaves out.")
            return
        for earlier, place in zip([None, *order], order, strict=False):
            if earlier is not None and not self._are_listed(self.tests[earlier], self.tests[place]):
                return
            if (test := self.tests[place]).is_negated:
                raise Unclear("It has two negations of one thing. Say what is to be kept.")
            self.tests[place] = Test(test.span, self._conditions.opposite(test.condition), is_negated=True)

    def _are_listed(self, one: Test, other: Test) -> bool:
        return one.condition.column == other.condition.column and self._words.adjoin(
            one.span, other.span, WORDS["joining"]
        )

    # Comparisons.

    def _sides(self) -> list[Test]:
        if self._rest:
            before = sorted((t for t in self.tests if t.span < self._rest[0]), key=lambda t: t.condition.column != WHEN)
            if not (nearest := before[-1:] or self.tests[:1]):
                raise Unclear(f"It is not clear what “{self._words.written(self._rest[0])}” is set against.")
            return self._with_its_opposite(nearest[0])
        run = max(self._alternatives(), key=lambda run: (self._is_set_against(run), run[0].span), default=None)
        if run and self._is_a_comparison(run):
            return run
        if not self._compares or self.binding.of("divide"):
            return []
        pairs = [[one, other] for one, other in pairwise(self.tests) if self._is_set_against([one, other], self._ors)]
        if any(test.condition.operator == "filled" for pair in pairs for test in pair):
            raise Unclear("One column cannot be tested against another. Compare it with a number.")
        if len(pairs) == 1:
            return pairs[0]
        # "Are escalated tickets rated lower?" leaves the other side unsaid.
        flags = [
            test for test in self.tests if test.condition.value in (YES, NO) or test.condition.column == WEEKDAY.name
        ]
        has_groups = any(column.type not in MEASURES and not column.of_people for column in self.mentions.values())
        is_spare = len(self.tests) > ("share" in self._signs)
        is_open = self._says_compare and is_spare and not has_groups and not self.binding.of("each", "which", "who")
        return self._with_its_opposite(flags[0]) if flags and is_open else []

    def _with_its_opposite(self, test: Test) -> list[Test]:
        return [test, Test(test.span, self._conditions.opposite(test.condition))]

    def _alternatives(self) -> Iterator[list[Test]]:
        """The tests of each column that has several which cannot be meant all at once."""
        for column in dict.fromkeys(test.condition.column for test in self.tests):
            own = list({test.condition: test for test in self.tests if test.condition.column == column}.values())
            plain = [test for test in own if test.condition.operator in ("=", "contains") and not test.is_negated]
            are_opposed = len(own) == 2 and self._conditions.opposite(own[0].condition) == own[1].condition
            if are_opposed or (len(own) > 1 and self._is_set_against(own, self._ors * self._compares)):
                yield own
            elif len(plain) > 1:
                yield plain

    def _is_set_against(self, run: Sequence[Test], ors: Sequence[Span] = ()) -> bool:
        return any_between(run[0].span, run[-1].span, [*(part.span for part in self.binding.of("compare")), *ors])

    def _is_a_comparison(self, run: list[Test]) -> bool:
        binding, column = self.binding, column_of(self._table, run[0].condition.column)
        if self._compares or self._is_set_against(run) or any(test.is_negated for test in run):
            return True
        asks_another = binding.of("which") or any(
            binding.is_asked(at) for at, c in self.mentions.items() if c != column
        )
        if self._signs & EXTREMES and not asks_another:
            if "who" not in self._signs or column.of_people:
                return True
            return column.kept and self._is_set_against(run, self._ors)
        if self._is_set_against(run, self._ors):
            return False
        # "Pro and Free" cannot both hold of one row, so each is given. "March and April" are one stretch.
        is_a_stretch = column.type == "date" and len(run) == 2 and not self._words.says(WORDS["several_figures"])
        is_one = column.searched or is_a_stretch or binding.lexicon.has_several(column)
        is_one = is_one or self._words.says(WORDS["together"]) or bool(self._signs & {"share", "rate"})
        is_one = is_one or ("list" in self._signs and "many" not in self._signs)
        return not is_one or self._words.says(WORDS["apart"])

    def _compare(self, run: Sequence[Test]) -> None:
        self.sides = list(dict.fromkeys(test.condition for test in run))
        self.tests = [test for test in self.tests if test.condition not in self.sides]
        if any(
            self._words.joins(run[-1].span, test.span, WORDS["another_side"])
            for test in self.tests
            if self._words.between(run[-1].span, test.span)
        ):
            raise Unclear("It compares values of different columns. Compare those of one at a time.")
        for other in self._alternatives():
            column, is_apart = column_of(self._table, other[0].condition.column), self._words.says(WORDS["apart"])
            if column.searched or column.type == "date" or self.binding.lexicon.has_several(column):
                if is_apart:
                    raise Unclear("It makes two comparisons. Make one at a time.")
            elif is_apart or not (self._is_set_against(other, self._ors) or self._words.says(WORDS["together"])):
                self.apart.append(column.name)
        columns = {side.column for side in self.sides}
        self.mentions = {at: c for at, c in self.mentions.items() if c.name not in columns or c.type in MEASURES}

    # Choices.

    def _check_each_or_joins_two(self) -> None:
        """Two conditions, or two words such as "more or less"."""
        signs = [part.span for part in self.binding.of("more", "trend", "change", *EXTREMES)]
        for span in self._ors:
            is_between = any(test.span < span for test in self.tests) and any(span < test.span for test in self.tests)
            if not is_between and sum(self._words.adjoin(span, sign) for sign in signs) < 2:
                raise Unclear(f"It is not clear what “{self._words.written(span)}” joins.")

    def _take_choices(self) -> None:
        merged: list[Test] = []
        for test in self.tests:
            place = next((n for n, other in enumerate(merged) if self._are_choices(other, test)), None)
            if place is None:
                merged.append(test)
            else:
                merged[place] = replace(merged[place], condition=_either(merged[place].condition, test.condition))
        searches = [test for test in merged if test.condition.operator == "contains"]
        if len(searches) > 1 and any_between(merged[0].span, self.tests[-1].span, self._ors):
            raise Unclear("It has both “and” and “or” between its words. Ask with one of them.")
        pairs = [pair for pair in pairwise(self.tests) if any_between(pair[0].span, pair[1].span, self._ors)]
        pairs = [pair for pair in pairs if not self._are_choices(*pair)]
        if any(one.is_negated and not other.is_negated for one, other in pairs):
            raise Unclear("It is not clear whether both things are left out. Ask about one at a time.")
        joined = {(test.condition.column, test.condition.operator) for pair in pairs for test in pair}
        self.either = [test.condition for test in merged if (test.condition.column, test.condition.operator) in joined]
        self.tests = [test for test in merged if test.condition not in self.either]

    def _are_choices(self, one: Test, other: Test) -> bool:
        first, second = one.condition, other.condition
        if first == second or (first.column, first.operator) != (second.column, second.operator):
            return first == second
        column = column_of(self._table, first.column)
        if first.operator in ("=", "contains") and (column.searched or self.binding.lexicon.has_several(column)):
            has_and = phrase(WORDS["and"]).search(self._words.between(one.span, other.span))
            return any(one.span < span for span in self._ors) and not has_and
        return first.operator in ("=", "!=", "except")


def _either(one: Condition, other: Condition) -> Condition:
    """Two stretches of days that meet become one."""
    choices = list(dict.fromkeys([*one.value.split(" | "), *other.value.split(" | ")]))
    if one.column == WHEN and len(choices) == 2 and one.operator in ("=", "!="):
        (start, *_, end), (next_start, *_, next_end) = (choice.split("..") * 2 for choice in sorted(choices))
        if date.fromisoformat(end) + DAY == date.fromisoformat(next_start):
            choices = [f"{start}..{next_end}"]
    return one.model_copy(update={"value": " | ".join(choices)})
