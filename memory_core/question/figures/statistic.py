"""What is worked out for each group, or for all the rows: a count, a share, a sum or an average."""

from collections.abc import Sequence

from memory_core.question.crossing_out import Span, phrase
from memory_core.question.figures.conditions import Test
from memory_core.question.figures.draft import NOTHING, Draft, Step, only
from memory_core.question.figures.headings import has_quality, key_of
from memory_core.question.figures.lexicon import tally_column
from memory_core.question.figures.pieces import Unclear
from memory_core.question.vocabulary import EXTREMES, STATISTICS, WORDS
from memory_core.tables.builtin.fields import heading_words
from memory_core.tables.operations import PERIODS
from memory_core.tables.query import Operation
from memory_core.tables.table import WHEN, Column

_ASKS_FOR_AN_AMOUNT = {"much", "many", "total", "compare", "more", "how", "trend", "change", *EXTREMES, *STATISTICS}


def statistic(draft: Draft, *, has_groups: bool = False) -> Step:
    """`has_groups` says that the rows will be grouped, although the draft does not say by what yet."""
    signs, measure = draft.signs, draft.measure
    if signs & {"share", "rate"} and not (measure and "rate" in signs and not draft.tests):
        return _share(draft, has_groups=has_groups or bool(draft.groups or draft.sides))
    if draft.counted or draft.counts_rows or ("many" in signs and not measure) or not draft.is_of_amounts():
        step = _count(draft, has_groups=has_groups or bool(draft.groups))
        return _averaged(draft, step) if signs & STATISTICS else step
    if not (signs & _ASKS_FOR_AN_AMOUNT or draft.table.is_built_in) and draft.words.says(WORDS["no_amount"]):
        raise Unclear("It does not ask for an amount.")
    measure = draft.measured()
    if signs & STATISTICS and draft.table.noun == "conversation" and draft.lexicon.has_several(measure):
        raise Unclear(f"One conversation has several of “{measure.name}”. Ask for its average per message.")
    for part in draft.binding.of("each") if signs & STATISTICS and draft.adds_up(measure) and not draft.pick else ():
        if part.text in PERIODS and draft.words.says(WORDS["average_period"]):
            return _averaged(draft, ("sum", measure.name))
        if part.text in PERIODS and not draft.binding.rows and draft.words.are(WORDS["per_period"], part.span):
            raise Unclear(f"An average per {part.text} may be one figure or one for each {part.text}.")
    return _operation(draft, measure), measure.name


def _operation(draft: Draft, measure: Column) -> Operation:
    """Where the question names none, it is the one that suits the column."""
    signs, words, is_score = draft.signs, draft.words, has_quality(measure, "score")
    if signs & STATISTICS:
        return "mean" if "mean" in signs else "median"
    if signs & {"highest", "lowest"} and draft.sides and words.says(WORDS["of_one_row"]):
        return "highest" if "highest" in signs else "lowest"
    if any(words.follows(WORDS["per"], span) for span in draft.binding.rows):
        return "mean"
    asks_how_much = signs & {"many", "much"} and not (is_score or draft.sides or words.says(WORDS["taking"]))
    is_shared_out = words.says(WORDS["shared_out"]) and not is_score
    if signs & {"total", "spend"} or is_shared_out or asks_how_much or words.says(WORDS["takings"]):
        return "sum"
    if not draft.table.is_built_in:
        return "sum"
    if not measure.kept and measure.name != "images":
        return "median"  # A few very long waits or messages would swamp an average.
    if draft.kind == "average" or draft.qualities - {"any", "count"} or is_score:
        return "mean"
    is_most = words.says(WORDS["most_time" if has_quality(measure, "wait") else "most_of"])
    return "sum" if draft.adds_up(measure) or is_most else "mean"


def _averaged(draft: Draft, step: Step) -> Step:
    if len(set(draft.groups)) != 1 or draft.pick or draft.sides:
        raise Unclear("It is not clear what to average. Name a column, or ask for the average per day.")
    draft.then = "mean" if "mean" in draft.signs else "median"
    return step


def _count(draft: Draft, *, has_groups: bool) -> Step:
    binding, table = draft.binding, draft.table
    if binding.of("days"):
        return "distinct", WHEN
    if draft.counted and not draft.is_settled(draft.counted):
        is_a_kind = phrase(f"{WORDS['a_kind']}$").search(heading_words(draft.counted))
        if is_a_kind and not draft.words.says(f"{WORDS['a_kind']}s?") and "distinct" not in draft.signs:
            raise Unclear(f"It may mean the rows, or the different values of “{draft.counted}”.")
        _check_negation(draft, draft.counted)
        return "distinct", draft.counted
    if tally := _tally_asked_for(draft):
        return "sum", tally
    goes_without_saying = table.is_built_in or any(map(draft.words.is_plural, binding.rows))
    is_of_something_else = "many" in draft.signs and not (table.is_built_in and has_groups)
    if not draft.counts_rows and (is_of_something_else or not goes_without_saying):
        raise Unclear(NOTHING)
    is_of_rows = binding.rows or draft.counts_rows or draft.qualities or binding.of("sending", "saying", "words")
    if draft.sides and binding.of("opening", "receiving") and not is_of_rows:  # "Did A raise more than B?"
        raise Unclear("It does not say more of what. Name the rows or a column.")
    if binding.head and binding.head.rows and not table.is_built_in and (tally := tally_column(table)):
        raise Unclear(f"It may mean the rows or their “{tally}”. Ask how many rows, or for the total {tally}.")
    return "count", None


def _tally_asked_for(draft: Draft) -> str | None:
    """ "How many gift tins?" adds up a quantity, where a row stands for several of just that thing."""
    many, words = draft.binding.signs.get("many"), draft.words
    things = (test for test in draft.tests if many and words.joins(many, test.span))
    is_named = any(_is_that_thing(test.condition.value, words.written(test.span)) for test in things)
    return tally_column(draft.table) if is_named and not draft.table.is_built_in else None


def _is_that_thing(value: str, named: str) -> bool:
    """A "Garden chair, red" is a chair, but "Cups, case" and "Chair cushion" are no cup and no chair."""
    asked = key_of(named)
    is_its_kind = key_of(value.partition(",")[0])[-len(asked) :] == asked and " | " not in value
    return key_of(value) == asked or (is_its_kind and not phrase(WORDS["a_pack"]).search(value.casefold()))


def _check_negation(draft: Draft, counted: str) -> None:
    """Those who never wrote of refunds are not all who have one message that does not."""
    negated = [test.condition for test in draft.tests if test.is_negated]
    if negated and draft.words.says(WORDS["none_of_them"]):
        others = [test.condition for test in draft.tests if not test.is_negated]
        every, passing = (draft.lexicon.rows_passing(some).counts(counted) for some in (others, others + negated))
        if not set(passing) <= set(every):
            raise Unclear(f"One {counted} has rows that pass and rows that do not. Ask how many do have one.")


def _share(draft: Draft, *, has_groups: bool) -> Step:
    if draft.counted and not draft.lexicon.is_unique(draft.counted):
        raise Unclear(f"A share is of rows, and one {draft.counted} may have several. Ask what share of the rows.")
    part = _rated(draft) if "rate" in draft.signs else _part(draft, has_groups=has_groups)
    if draft.either or not (part or has_groups):
        raise Unclear("It is not clear what is a share of what. Ask what share of the rows pass one test.")
    # "…, going by category" says where to look. Each group of the tested column would have all or nothing.
    draft.groups = [name for name in draft.groups if name not in (test.condition.column for test in part)]
    draft.tests = [test for test in draft.tests if test not in part]
    draft.part, draft.counted = tuple(test.condition for test in part), None
    draft.measure = only(draft.named_measures)
    return "share", draft.measure.name if draft.measure else None


def _rated(draft: Draft) -> list[Test]:
    """The part in "escalation rate" and "the rate of escalations"."""
    words, sign = draft.words, draft.binding.signs["rate"]
    beside = [t for t in draft.tests if words.joins(t.span, sign, r"-|\w+") or words.joins(sign, t.span, WORDS["of"])]
    if not beside and "share" not in draft.signs:
        raise Unclear("It is not clear what it is the rate of. Name a value or a column of yes and no.")
    return beside[-1:] or draft.tests[-1:]


def _part(draft: Draft, *, has_groups: bool) -> list[Test]:
    """In "What share of A rows from B were C?", it is what the verb says of the rows: C. A date is seldom that."""
    words, sign, head = draft.words, draft.binding.signs["share"], draft.binding.head
    undated = [test for test in draft.tests if test.condition.column != WHEN]
    dates = [test for test in draft.tests if test not in undated and words.follows(WORDS["were_in"], test.span)]
    if dates and all(test.span < dates[0].span for test in undated):
        return dates
    tests = undated or ([] if has_groups else draft.tests)
    later = [test for test in tests if sign < test.span]
    if not words.written(sign).isascii() or not later:
        # "Escalation percentage", but not "Of the escalated ones, what share does each agent have?"
        return [] if has_groups and words.says(WORDS["leading_up"]) else tests[-1:]
    is_a_noun = head is not None and sign < head.span and head.span not in (test.span for test in later)
    said = _said_of(draft, later, head.span, has_groups=has_groups) if head and is_a_noun else later
    part = said[:1]
    for test in said[1:]:  # "Were C and D" goes on, and "were C in D" says where.
        gap = words.between(part[-1].span, test.span)
        if not phrase(WORDS["setting"]).search(gap) or phrase(WORDS["and"]).search(gap):
            part.append(test)
    return part


def _said_of(draft: Draft, tests: Sequence[Test], noun: Span, *, has_groups: bool) -> list[Test]:
    """With none, it asks for each group's share of all."""
    words = draft.words
    before, after = [test for test in tests if test.span < noun], [test for test in tests if noun < test.span]
    verb = phrase(WORDS["predicate"]).search(words.whole, noun[1])
    if said := [test for test in after if verb and verb.start() < test.span[1]]:
        return said
    has_groups = has_groups and not words.says(WORDS["of_its"])  # That is a share within each group.
    if has_groups and ("breakdown" in draft.signs or verb):
        return []
    gaps = {test: words.between(noun, test.span) for test in after[-1:]}
    relative = [test for test, gap in gaps.items() if not gap or phrase(WORDS["relative"]).search(gap)]
    return relative or before or ([] if has_groups else after[-1:])
