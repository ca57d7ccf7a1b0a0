"""Which is the highest or the lowest: of the groups, or of the rows."""

from memory_core.question.figures.draft import SEVERAL, Draft, Step, only
from memory_core.question.figures.headings import has_quality
from memory_core.question.figures.pieces import Unclear
from memory_core.question.figures.statistic import statistic
from memory_core.question.vocabulary import EXTREMES, HIGH, STATISTICS, WORDS
from memory_core.tables.operations.grouping import PAIR
from memory_core.tables.query import Extreme

RANKED, ALL_RANKED = 5, 30
"""How many are given where the question does not say, and the first alone would mislead."""


def ranking(draft: Draft) -> Step:
    extreme, named = _direction(draft), list(dict.fromkeys([*draft.asked, *draft.others]))
    if len(named) == 2 and not draft.groups and (len(set(draft.asked)) == 2 or draft.words.says(WORDS["as_a_pair"])):
        draft.groups, draft.asked, draft.others, draft.pick = [PAIR.join(named)], [], [], extreme
        return statistic(draft)
    among = only(draft.asked) or only(draft.others)
    if not _is_of_groups(draft, among):
        return _of_rows(draft, extreme, among)
    if draft.is_settled(among):
        raise Unclear(f"It names one {among}, and also asks which.")
    draft.asked = [among] if among else []
    draft.groups, draft.pick = [*draft.groups, *draft.asked], extreme
    if draft.top == 1 and len(set(draft.groups)) == 1:
        draft.top = ALL_RANKED if "rank" in draft.signs else RANKED if _wants_several(draft, among) else 1
    if draft.measure and _is_of_one_row(draft) and not draft.signs & {"total", *STATISTICS}:
        return extreme, draft.measure.name
    return statistic(draft)


def _direction(draft: Draft) -> Extreme:
    signs, measure = draft.signs, draft.measure
    plain = signs & EXTREMES - {"top", "rank", "best", "worst"}
    sums_the_top = draft.top > 1 and draft.words.says(WORDS["total_of_the_top"])
    if (plain & HIGH and plain - HIGH) or signs >= {"best", "worst"} or signs & {"trend", "change"} or sums_the_top:
        raise Unclear(SEVERAL)
    if not signs & {"best", "worst"}:
        return "lowest" if plain - HIGH else "highest"
    if not measure and not signs & {"share", "rate", "many"}:
        raise Unclear("It does not say the best or worst at what. Name a column.")
    if measure and draft.words.says(WORDS["more_is_better"]):
        return "highest" if "best" in signs else "lowest"
    if measure and (has_quality(measure, "wait") or has_quality(measure, "score")):
        return "lowest" if has_quality(measure, "wait") == ("best" in signs) else "highest"
    draft.top = ALL_RANKED  # Whether more is better is not known, so all are given.
    return "highest"


def _is_of_groups(draft: Draft, among: str | None) -> bool:
    """ "The most" adds up over a shop or a month, and "the highest" does not.

    A day's second reading of its steps includes the first, so readings do not add up over a day.
    """
    signs, measure, is_built_in = draft.signs, draft.measure, draft.table.is_built_in
    adds_up = signs & {"most", "least", "top", "rank", "spend"} or "count" in draft.qualities
    adds_up = adds_up or ("total" in signs and not draft.binding.rows)
    is_reading = among == "day" and measure and measure.type != "money" and not is_built_in
    is_usual = signs & {"share", "rate", *STATISTICS} or (is_built_in and among)
    is_ranked = "rank" in signs or ((not measure or is_usual) and "top" not in signs)
    return bool((among or (draft.groups and is_ranked)) and ((adds_up and not is_reading) or is_usual))


def _of_rows(draft: Draft, extreme: Extreme, among: str | None) -> Step:
    signs = draft.signs
    is_vague = signs & {"most", "least"} or "count" in draft.qualities or (among and not draft.binding.rows)
    if is_vague and not draft.named_measures and not signs & {"spend", "total"}:
        raise Unclear("It does not say the most or least of what. Name a column.")
    if draft.words.says(WORDS["where"]) and not among:
        raise Unclear("It is not clear which column says where. Name it.")
    draft.asked, draft.others = [], []  # The row is shown with its names and its date.
    return extreme, draft.measured().name


def _is_of_one_row(draft: Draft) -> bool:
    """As in "Which agent had the longest ticket?"."""
    words, rows = draft.words, [span for span in draft.binding.rows if not draft.words.is_plural(span)]
    extremes = draft.binding.of("highest", "lowest")
    return words.says(WORDS["of_one_row"]) or any(words.joins(part.span, span) for part in extremes for span in rows)


def _wants_several(draft: Draft, among: str | None) -> bool:
    """A plural does. So does whatever goes by words or labels, since the first may lead by one stray match."""
    named = [(span, column) for span, column in draft.mentions.items() if column.name == among]
    is_plural = any(draft.words.is_plural(span) and draft.words.written(span).isascii() for span, _ in named)
    by_content = any(draft.is_by_content(test.condition) for test in draft.tests)
    return is_plural or by_content or any(column.labelled for _, column in named)
