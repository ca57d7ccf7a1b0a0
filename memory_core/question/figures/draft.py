"""A query in the making. It begins by settling what each column is named for."""

from typing import TypeVar

from memory_core.question.crossing_out import Span
from memory_core.question.figures import headings
from memory_core.question.figures.combining import Combined
from memory_core.question.figures.pieces import Unclear
from memory_core.question.vocabulary import EXTREMES, STATISTICS, WORDS
from memory_core.tables.operations import PERIODS, Condition, column_of
from memory_core.tables.query import Extreme, Operation, OverGroups
from memory_core.tables.spending import spent_column, total_column
from memory_core.tables.table import MEASURES, WEEKDAY, WHEN, Column

T = TypeVar("T")
Step = tuple[Operation, str | None]
"""What is worked out, and of which column."""

SEVERAL = "It asks for several calculations. Ask for one at a time."
SEVERAL_COLUMNS = "It names several columns or groupings. Ask about one at a time."
NOTHING = "It does not ask for a count, a share, a sum, an average, an extreme, a list or a column's value."


class Draft:
    def __init__(self, combined: Combined) -> None:
        self.binding = binding = combined.binding
        self.table, self.words, self.lexicon = binding.table, binding.words, binding.lexicon
        self.signs, self.kind = binding.signs.keys(), binding.asked[0]
        self.tests, self.sides, self.either = combined.tests, combined.sides, combined.either
        self.having, self.counts_rows, self.mentions = combined.having, combined.counts_rows, combined.mentions
        self.tested: Step = combined.tested
        self.qualities = {part.quality for part in binding.parts if part.quality}
        self.groups = [part.text for part in binding.of("each")] + combined.apart
        self.asked = [part.text for part in binding.of("which")]
        """The columns or units of time in "which shop" and "which month"."""
        self.named_measures: list[Column] = []
        self.counted: str | None = None
        """The column whose different values are counted."""
        self.others: list[str] = []
        self.part: tuple[Condition, ...] | None = None
        self.pick: Extreme | None = None
        self.then: OverGroups | None = None
        self.top = int(binding.text_of("top_n") or 1)
        for span, column in sorted(self.mentions.items()):
            (self._place_measure if column.type in MEASURES else self._place_category)(span, column)
        self._place_who()
        # In "between rush and non-rush", the second names the other group of the first.
        flags = {column.name for column in self.mentions.values() if self.lexicon.is_flag(column)} & {*self.groups}
        self.tests = [test for test in self.tests if test.condition.column not in flags]
        self.others = [name for name in dict.fromkeys(self.others) if name not in (*self.groups, *self.asked)]
        self.measure = only(self.named_measures) or self._implied_measure()

    def measured(self) -> Column:
        """The column to work on, where one is needed."""
        table, lexicon, usual = self.table, self.lexicon, list[Column | None]()
        if not table.is_built_in:
            usual = [total_column(table) if "total" in self.signs else None, *map(lexicon.measure, ("price", "any"))]
        elif self.signs & {"highest", "lowest"} and self.binding.rows:
            usual = [lexicon.measure("price")]
        if column := next(filter(None, [self.measure, *usual]), None):
            return column
        raise Unclear(f"It does not say which column of “{table.name}” to use.")

    def is_of_amounts(self) -> bool:
        """ "Total messages" are counted, but "the total for the tickets" is money."""
        total, rows, is_built_in = self.binding.signs.get("total"), self.binding.rows, self.table.is_built_in
        is_count = total and is_built_in and ("many" in self.signs or any(self.words.adjoin(total, at) for at in rows))
        is_average = self.signs & STATISTICS and not (is_built_in and self.groups and (rows or "times" in self.signs))
        return bool(self.measure or (total and not is_count) or self.signs & {"much", "spend", "money"} or is_average)

    def adds_up(self, measure: Column) -> bool:
        """Whether a sum of it means more than an average."""
        is_money = headings.has_quality(measure, "price") and not headings.says(measure, "of_each")
        return not self.table.is_built_in or is_money or headings.says(measure, "adds_up")

    def is_by_content(self, test: Condition) -> bool:
        column = column_of(self.table, test.column)
        return column.searched or column.labelled

    def is_settled(self, name: str | None) -> bool:
        conditions = (test.condition for test in self.tests)
        return any(c.column == name and c.operator == "=" and " | " not in c.value for c in conditions)

    def is_a_side(self, name: str) -> bool:
        """As the month is in "Which month had more, March or April?"."""
        sides = {side.column for side in self.sides}
        return name in sides or (name in (*PERIODS, WEEKDAY.name) and bool(sides & {WHEN, WEEKDAY.name}))

    def _place_measure(self, span: Span, column: Column) -> None:
        """A number may also be a category, as a rating is in "reviews by rating" and "the commonest rating"."""
        signs = self.signs
        is_alone = sum(other.type in MEASURES for other in set(self.mentions.values())) == 1
        is_ranked_by = signs & EXTREMES and is_alone and self.words.follows(WORDS["ranked_by"], span)
        is_each = self._is_each(span) and not (is_alone and self.words.tail(WORDS["as_regards"], span))
        is_undivided = len(self.mentions) == 1 and not (self.groups or self.sides)
        is_spread = "breakdown" in signs and is_undivided and column.type == "number"
        if (is_each and not is_ranked_by and span not in self.binding.rows) or (
            is_spread and not signs & {"total", "much", *STATISTICS}
        ):
            self.groups.append(column.name)
        elif (
            signs & EXTREMES
            and column.kept
            and ("count" in self.qualities or (self._is_asked(span) and (not is_alone or self.counts_rows)))
        ):
            self.asked.append(column.name)
        else:
            self.named_measures.append(column)

    def _place_category(self, span: Span, column: Column) -> None:
        binding, signs = self.binding, self.signs
        is_head = binding.head is not None and binding.head.span == span
        is_person = column.of_people or any(link.span == span and link.person for link in binding.links)
        if self._is_each(span):
            self.groups.append(column.name)
        elif self._is_asked(span) or (signs & EXTREMES and self._is_ranked(span) and not (is_head and "many" in signs)):
            self.asked += [column.name] * (column.type != "date" or not signs & EXTREMES)
        elif is_head and not column.labelled and self._is_counted(span, is_person=column.of_people):
            self.counted = column.name
        elif not is_person:
            self.others += [column.name] * (not column.labelled or not self.is_settled(column.name))
        elif signs & {"compare", "breakdown"} and self.words.is_plural(span) and not (self.sides or self.groups):
            self.others.append(column.name)  # Otherwise "customers" has only narrowed the rows.

    def _place_who(self) -> None:
        if "who" not in self.signs or self.sides or any(name not in PERIODS for name in self.asked):
            return
        if not (doer := self.lexicon.doer):
            raise Unclear("It is not clear which column says who. Name it.")
        if self.asked:
            raise Unclear(SEVERAL_COLUMNS)
        self.asked.append(doer.name)

    def _is_each(self, span: Span) -> bool:
        """Not in "sent by customers", which says who sent them."""
        words = self.words
        is_a_role = any(link.span == span and link.person for link in self.binding.links) and "many" in self.signs
        is_a_doer = words.is_plural(span) and words.follows(WORDS["by_whom" if is_a_role else "done_by"], span)
        if words.follows(WORDS["each"], span) or words.tail(WORDS["each_after"], span):
            return not is_a_doer or words.follows(WORDS["grouped_by"], span)
        return any(
            words.joins(at, span, WORDS["and"]) and words.between(at, span) and self._is_each(at)
            for at in self.mentions
            if at < span
        )

    def _is_asked(self, span: Span) -> bool:
        earlier = (at for at in self.mentions if self.words.joins(at, span, WORDS["paired_with"]))
        return self.binding.is_asked(span) or any(map(self.binding.is_asked, earlier))

    def _is_counted(self, span: Span, *, is_person: bool) -> bool:
        """ "Plan counts" are counts of rows, and "how many plans" is not."""
        signs = self.binding.of("many", "distinct", *["most", "least", "more", "share"] * is_person)
        is_unspaced = not self.words.written(span).isascii()
        return any(part.span < span or is_unspaced or part.kind == "distinct" for part in signs)

    def _is_ranked(self, span: Span) -> bool:
        """As in "the busiest agent", "top five plans", "rank the agents" and "the plan with the most"."""
        leads = [
            part for part in self.binding.of(*EXTREMES, "top_n") if part.kind not in ("most", "least") or part.quality
        ]
        is_led = any(self.words.joins(part.span, span, WORDS["after_a_superlative"]) for part in leads)
        return is_led or self.words.follows(WORDS["subject"], span)

    def _implied_measure(self) -> Column | None:
        """By an adjective, or by a word such as "money"."""
        signs, table, qualities = self.signs, self.table, sorted(self.qualities - {"any", "count"})
        if (self.counts_rows or self.counted or self.having) and not qualities:
            return None
        is_money = signs & {"spend", "money"} or ("much" in signs and table.is_built_in and not self.sides)
        qualities += ["wait"] * ("wait" in signs) + ["price"] * bool(is_money)
        qualities += ["any"] * ("money" in signs and "spend" not in signs and not table.is_built_in)
        found = next(filter(None, map(self.lexicon.measure, qualities)), None)
        if qualities and not found:
            raise Unclear("It is not clear what to measure. Name a column.")
        return spent_column(table) if "spend" in signs and not table.is_built_in else found


def only(found: list[T]) -> T | None:
    if len(set(found)) > 1:
        raise Unclear(SEVERAL_COLUMNS)
    return next(iter(found), None)
