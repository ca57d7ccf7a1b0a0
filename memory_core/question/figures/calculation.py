"""Makes a query of what a question asks, what it names and how it narrows the rows."""

import re

from memory_core.question.figures import headings
from memory_core.question.figures.combining import Combined
from memory_core.question.figures.draft import NOTHING, SEVERAL, SEVERAL_COLUMNS, Draft, Step, only
from memory_core.question.figures.lexicon import tally_column
from memory_core.question.figures.pieces import Threshold, Unclear
from memory_core.question.figures.ranking import ranking
from memory_core.question.figures.sources import month_column
from memory_core.question.figures.statistic import statistic
from memory_core.question.vocabulary import COUNTING, CUES, EXTREMES, STATISTICS, TIME_UNITS, WORDS, pattern
from memory_core.tables.operations import PERIODS, column_of
from memory_core.tables.query import Query
from memory_core.tables.spending import payer_column, records_spending, spent_column
from memory_core.tables.table import SENDER, WHEN, Column
from memory_core.tables.values.quantities import SECONDS_IN

SURE_OF_NO_FIGURE, SURE_OF_A_TREND = 0.5, 0.8
LONGEST_BY_WEEK = 62
MOST_LOOKED_UP = 3
_LISTS = {"list", "everything", "timeline"}
_SEVERAL_MONTHS = re.compile(r"(\d+-\d+)-01\.\.(?!\1).*")
_OF_ROWS = ("lookup", "latest", "earliest", "list")


def query_for(combined: Combined) -> Query:
    """Raises `Unclear` unless it has a use for every sign and column that the question names."""
    draft = Draft(combined)
    signs, table, (kind, chance) = draft.signs, draft.table, draft.binding.asked
    thresholds = [part for part in draft.binding.parts if isinstance(part, Threshold)]
    is_measured: object = draft.measure if table.is_built_in else draft.named_measures
    is_measured = is_measured or (table.is_built_in and any(one.is_money for one in thresholds))
    if signs & {"spend", "split"} and not records_spending(table) and not is_measured:
        raise Unclear(f"“{table.name}” does not look like a record of spending.")
    is_plain = signs & {"compare", "more", *COUNTING, *EXTREMES, *_LISTS} or _is_terse(draft)
    if kind == "none" and chance >= SURE_OF_NO_FIGURE and not (is_plain or _names_a_figure(draft)):
        raise Unclear(NOTHING)
    step = _step(draft)
    groups = sorted(dict.fromkeys(draft.groups), key=lambda name: (name in draft.asked, name not in PERIODS))
    _check_signs(draft, step, groups)
    _check_columns(draft, step, groups)
    if step[0] in ("lookup", "sum") and step[1] and "total" not in signs:
        step = _of_one(draft, column_of(table, step[1])) or step
    return Query(
        table=table.name,
        operation=step[0],
        column=step[1],
        filters=tuple(draft.lexicon.complete([test.condition for test in draft.tests], groups, step[1])),
        either=tuple(draft.either),
        part=draft.part,
        sides=tuple(draft.sides),
        group_by=", ".join(groups) or None,
        having=draft.having,
        then=draft.then,
        pick=draft.pick,
        top=draft.top,
        unit=_unit_asked(draft, step),
    )


def _names_a_figure(draft: Draft) -> bool:
    """As "the price of a mug" and "March's takings" do, with no word for arithmetic."""
    if draft.table.is_built_in:
        return False
    is_a_price = tally_column(draft.table) and draft.words.says(WORDS["its_price"])
    return bool(is_a_price or (month_column(draft.table) and draft.binding.rows and draft.tests))


def _unit_asked(draft: Draft, step: Step) -> str | None:
    """ "How many hours?" is answered in hours, although the column has minutes."""
    operation, name = step
    units = column_of(draft.table, name).units if name and operation in ("sum", "mean", "median") else ()
    asked = (unit for unit, words in TIME_UNITS.items() if draft.words.says(pattern("$asks_in(?:$noun)", noun=words)))
    unit = next(asked, None)
    return unit if unit not in units and not SECONDS_IN.keys().isdisjoint(units) and draft.then != "count" else None


def _step(draft: Draft) -> Step:
    signs, table = draft.signs, draft.table
    if "split" in signs and not draft.groups:
        draft.groups.append((payer_column(table) or SENDER).name)
        return "split", (draft.measure or spent_column(table) or draft.measured()).name
    if signs & {"latest", "earliest"} or ("now" in signs and not signs & (COUNTING | EXTREMES)):
        return _in_time(draft)
    if draft.having:
        return _groups_that_pass(draft)
    if signs & EXTREMES and not draft.sides:
        return ranking(draft)
    is_a_trend = draft.kind == "trend" and draft.binding.asked[1] >= SURE_OF_A_TREND and not draft.groups
    if (signs & {"trend", "change"} or is_a_trend) and not draft.sides:
        return _over_time(draft)
    # "Who sent it?" asks for each sender of such messages, and "Which shop was it?" for one row's cell.
    is_a_look_up = (
        draft.kind in ("lookup", "list") and (not table.is_built_in or "who" not in signs) and _are_few(draft)
    )
    if (table.is_built_in and not is_a_look_up) or signs & {"compare", "more"}:
        draft.groups += [name for name in draft.asked if not draft.is_a_side(name)]
    if draft.kind in ("breakdown", "comparison", "trend") or signs & {"breakdown", "compare", "more"}:
        draft.groups += draft.others
    adds_up = signs & (COUNTING - {"much"} | {"distinct", "spend", "how"}) or draft.groups or draft.sides
    is_typical = table.is_built_in and draft.measure and not is_a_look_up
    is_a_figure = draft.kind in ("sum", *["count"] * table.is_built_in) and not signs & {"list", "much"}
    is_a_figure = is_a_figure or (table.is_told and "much" in signs)
    return statistic(draft) if adds_up or is_typical or is_a_figure else _rows(draft)


def _are_few(draft: Draft) -> bool:
    """ "What was the rating of ticket 17?" asks for a cell, and "…of the Pro tickets?" for an average."""
    conditions = [test.condition for test in draft.tests]
    return not draft.table.is_built_in or len(draft.lexicon.rows_passing(conditions)) <= MOST_LOOKED_UP


def _groups_that_pass(draft: Draft) -> Step:
    """ "How many customers wrote more than once?", and "Which days took over $500 in total?"."""
    counted = "day" if draft.binding.of("days") else draft.counted
    if draft.signs & {"share", *EXTREMES, *STATISTICS} or not (name := counted or only(draft.asked)):
        raise Unclear("It is not clear what must have that many rows. Name a column, as in “How many agents…”.")
    draft.groups.append(name)
    draft.then = "count" if counted else None
    return draft.tested


def _over_time(draft: Draft) -> Step:
    signs, day = draft.signs, draft.binding.text_of("divide")
    draft.groups += draft.others
    has_period, of_amounts = any(name in PERIODS for name in draft.groups), draft.is_of_amounts()
    if of_amounts and not draft.table.is_built_in and not signs & {"spend", *STATISTICS} and not has_period:
        draft.groups += filter(None, [day])
        return "mean" if day else "change", draft.measured().name
    by_content = [test for test in draft.tests if draft.is_by_content(test.condition)]
    step: Step = "share", None
    if by_content and not (of_amounts or has_period or signs & {"many", "share", "rate"}):
        draft.tests = [test for test in draft.tests if test not in by_content]
        draft.part = tuple(test.condition for test in by_content)
    else:
        step = statistic(draft, has_groups=True)
    # The two sides of a day are seldom equally long, so counts and sums go by month unless those are asked for.
    if day and (step[0] not in ("count", "sum") or "compare" in signs):
        draft.groups.append(day)
    elif not has_period:
        draft.groups.append(_unit_of_the_ends(draft) or ("week" if _is_a_short_time(draft) else "month"))
    return step


def _unit_of_the_ends(draft: Draft) -> str | None:
    """A change from one quarter or year to another goes by those."""
    return next((unit for unit in ("quarter", "year") if draft.words.says(WORDS[f"{unit}_to_{unit}"])), None)


def _is_a_short_time(draft: Draft) -> bool:
    dates = [test.condition for test in draft.tests if test.condition.column == WHEN]
    if any(_SEVERAL_MONTHS.fullmatch(one.value) for one in dates):
        return False
    days = draft.lexicon.rows_passing(dates).days() if draft.table.is_built_in else {}
    return bool(days) and (max(days) - min(days)).days <= LONGEST_BY_WEEK // (1 if dates else 2)


def _in_time(draft: Draft) -> Step:
    signs = draft.signs
    if "now" in signs and not draft.measure:
        raise Unclear("What holds now may have been said in a chat. Ask for the latest row instead.")
    if signs & (EXTREMES | COUNTING - {"much", "total", "many"}) or draft.counts_rows:
        raise Unclear(SEVERAL)
    column = draft.measured().name if draft.is_of_amounts() else _cell(draft)
    if draft.table.is_built_in and not (column or draft.asked or "when" in signs):
        raise Unclear("It asks for more than when the first or the last was, or whose.")
    return "earliest" if "earliest" in signs else "latest", column or WHEN


def _rows(draft: Draft) -> Step:
    """The rows that pass, or one column of them. "Which chat…" wants the best one, and "Which chats…" all."""
    binding, signs, words = draft.binding, draft.signs, draft.words
    several, asks_which = any(map(words.is_plural, binding.rows)), binding.rows and words.says(WORDS["which"])
    lists = signs & _LISTS or (several and ("fetch" in signs or draft.kind == "list")) or _is_terse(draft)
    lists = lists or any(words.follows(WORDS["all"], span) for span in binding.rows)
    if not (draft.tests or draft.either or draft.lexicon.notes or ("list" in signs and not draft.table.is_built_in)):
        raise Unclear(NOTHING)
    if draft.table.is_built_in:
        if (lists or (several and asks_which)) and not draft.measure:
            return "list", None
        if cell := draft.measure.name if draft.measure else _cell(draft):
            return "lookup", cell
        raise Unclear(NOTHING)
    wants_date = "when" in signs or draft.asked == ["day"]
    if _cell(draft) and not draft.measure:
        if "much" in signs:
            raise Unclear(f"It asks how much, and “{_cell(draft)}” holds no amounts.")
        return "lookup", _cell(draft)
    if draft.is_of_amounts() or ((lists or asks_which) and not wants_date and binding.of("threshold")):
        if words.says(WORDS["no_amount"]) and not (signs & {"much", "list"} or asks_which):
            raise Unclear("It does not ask for an amount.")
        return "lookup", draft.measured().name
    # A row that is labelled with its month has nothing to tell but its figure.
    if binding.rows and (wants_date or lists or month_column(draft.table)):
        return "lookup", draft.measured().name if month_column(draft.table) and not wants_date else WHEN
    raise Unclear(NOTHING)


def _of_one(draft: Draft, column: Column) -> Step | None:
    """What a thing costs is not what a line with several of it came to."""
    tally, is_asked = tally_column(draft.table), draft.words.says(WORDS["its_price"])
    if not (tally and is_asked and column.type == "money") or headings.says(column, "of_one"):
        return None
    rows = draft.lexicon.rows_passing([test.condition for test in draft.tests])
    each = next((c for c in draft.table.columns if c.type == "money" and headings.says(c, "of_one")), None)
    if each and draft.tests and not draft.groups and rows.have(each.name).all():
        return "lookup", each.name
    if any(value.number != 1 for value, _ in rows.counts(tally)):
        raise Unclear(f"“{column.name}” is for the whole {tally}, and not for one.")
    return None


def _is_terse(draft: Draft) -> bool:
    """As "open tickets with no owner" is."""
    binding, words = draft.binding, draft.words
    opens_with_a_name = bool(binding.links) and binding.links[0].span[0] == 0
    has_a_verb = words.says(WORDS["auxiliary"]) or any(
        part.span[1] < len(words.whole) - 1 for part in binding.of(*CUES) if part.kind == "saying"
    )
    return opens_with_a_name and any(map(words.is_plural, binding.rows)) and not has_a_verb


def _cell(draft: Draft) -> str | None:
    return only([*draft.others, *(name for name in draft.asked if name not in PERIODS)])


def _check_signs(draft: Draft, step: Step, groups: list[str]) -> None:
    binding, signs, words = draft.binding, draft.signs, draft.words
    steps = [part.span for part in binding.of("total", "many", "share", *STATISTICS, *EXTREMES - {"top", "rank"})]
    is_second = len(steps) > 1 and not draft.sides and any(words.follows(WORDS["and_also"], span) for span in steps)
    is_mixed = len(signs & STATISTICS) + bool(signs & {"share", "rate"}) > 1 and not words.says(WORDS["usually"])
    is_uncounted = draft.counts_rows and step[0] not in ("count", "distinct", "share")
    if is_second or is_mixed or is_uncounted or (draft.top > 1 and not signs & EXTREMES):
        raise Unclear(SEVERAL)
    if words.says(WORDS["asks_when"]) and step[0] in ("sum", "mean", "median", "count") and not groups:
        raise Unclear("It asks when, which no total says.")
    has_sides = draft.sides or binding.of("divide")
    if signs & {"compare", "more"} and not has_sides and (not groups or words.says(WORDS["than"])):
        raise Unclear("It is not clear what to compare. Name two people, two values or two periods.")
    if "breakdown" in signs and not (groups or draft.sides):
        raise Unclear("It is not clear what to break the rows down by. Name a column.")
    # "Waiting" and "money" must have led to a column, or be part of a value such as "waiting for parts".
    for part in binding.of("wait", "money") if step[1] is None and not binding.of("threshold") else ():
        is_of_a_test = any(words.adjoin(part.span, test.span, WORDS["preposition"]) for test in draft.tests)
        if words.are(WORDS["needs_a_column"], part.span) and not is_of_a_test:
            raise Unclear(f"These words were not understood: “{words.written(part.span)}”.")


def _check_columns(draft: Draft, step: Step, groups: list[str]) -> None:
    (operation, column), table = step, draft.table
    asked = [name for name in draft.asked if not (draft.is_a_side(name) or (name in PERIODS and operation in _OF_ROWS))]
    unused = {draft.measure.name if draft.measure else None, draft.counted, *draft.others, *asked}
    if unused - {None, column, *groups} or len(groups) + bool(draft.sides) > 2 or (groups and operation in _OF_ROWS):
        raise Unclear(SEVERAL_COLUMNS)
    for name in (*groups, *(side.column for side in draft.sides)) if operation == "sum" else ():
        split = next((one for one in table.columns if one.name == name and one.kept and not one.of_conversation), None)
        if split and table.noun == "conversation" and draft.lexicon.has_several(split):
            raise Unclear(f"One conversation has several of “{name}”, so its amount would count more than once.")
    by_time = draft.binding.of("weekday") or (draft.binding.of("time") and not draft.lexicon.sources.have_periods)
    by_date = by_time or set(groups) & {*PERIODS} or operation in ("latest", "earliest", "change")
    if by_date and not table.is_built_in and (months := month_column(table)):
        raise Unclear(f"“{table.name}” has months in “{months}” instead of dates. Name one of those months.")
    if set(groups) & {*PERIODS} and draft.lexicon.sources.have_periods:
        raise Unclear(f"Each screen of “{table.name}” is about a period of its own. Ask about one.")
    names_a_row = any(test.condition.operator == "=" and test.condition.column != WHEN for test in draft.tests)
    is_highest = operation == "highest" or draft.pick == "highest"
    if draft.lexicon.notes and not (names_a_row or is_highest) and draft.lexicon.sources.are_the_top_few:
        raise Unclear(f"“{table.name}” has only the highest, and so neither a total nor the lowest.")
