"""Finds "over $100", "4 stars or more" and "between 1 and 2 hours"."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import cast

import regex

from memory_core.question import vocabulary as known
from memory_core.question.crossing_out import Span, Words, phrase
from memory_core.question.figures.pieces import Part, Threshold
from memory_core.question.vocabulary import WORDS, graded, meaning_of, pattern
from memory_core.tables.operations import Operator
from memory_core.tables.values import parse_value

NUMBER = rf"(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?(?![.,]?\d)|{'|'.join(known.NUMBERS.values())}"
_CURRENCY = r"(?P<before>[a-z]{0,2}\p{Sc}|[a-z]{2,3} ?(?=\d))?"
_AMOUNT = rf"{_CURRENCY}(?P<number>{NUMBER}|{WORDS['one_unit']})(?P<scale>{'|'.join(known.SCALES.values())})?"
_UNIT = pattern(rf"(?:[ -]?(?P<after>[a-z°]+|[%\p{{Sc}}]|{'|'.join(known.CURRENCIES.values())}|$unit))")
_FORMS = [
    (">=", rf"(?P<bound>between) {_AMOUNT}{_UNIT}??(?= and )"),
    ("<=", rf"(?<=between \S+ (?:\S+ )?)(?P<bound>and) {_AMOUNT}{_UNIT}?"),
    *((test, rf"{_AMOUNT}{_UNIT}?? ?(?P<bound>{bound})(?! than)") for test, bound in known.BOUNDS_AFTER.items()),
    *((test, rf"(?P<bound>{bound}) ?{_AMOUNT}{_UNIT}?") for test, bound in known.BOUNDS_BEFORE.items()),
]


def take_thresholds(words: Words, dates: Sequence[Span]) -> Iterator[Threshold]:
    """A word beside the number may be its unit, which only a table can judge. So there may be two readings."""
    for test, form in _FORMS:
        for match in phrase(form).finditer(words.whole):
            is_in_a_date = any(start <= match.end("number") <= end for start, end in dates)
            if words.is_left(match.span("number")) and not (
                is_in_a_date and words.are(WORDS["bounds_a_date"], match.span("bound"))
            ):
                readings = list(_readings(words, match, cast(Operator, test)))
                words.cross_out(readings[-1].span if readings else (0, 0))
                yield from readings


def is_of_a_total(words: Words, threshold: Part) -> bool:
    """As "over $100 in total" and "a combined cost above $100" are."""
    return bool(words.tail(WORDS["then_together"], threshold.span) or words.lead(WORDS["a_total_of"], threshold.span))


def number_in(written: str) -> Decimal:
    if written.endswith(("a", "an")):
        return Decimal("0.5" if written.startswith("half") else 1)
    return Decimal(meaning_of(written, known.NUMBERS) or written.replace(",", ""))


def _readings(words: Words, match: regex.Match[str], test: Operator) -> Iterator[Threshold]:
    number = number_in(match["number"]) * int(meaning_of(match["scale"] or "", known.SCALES) or 1)
    start, end = min(match.start("bound"), match.start("number")), max(map(match.end, ("bound", "number", "scale")))
    within = [side for side in ("before", "after") if start <= match.start(side) < end]
    adjectives = (*known.HIGHER.items(), *known.LOWER.items())
    quality = next((name for name, own in adjectives if regex.search(graded(own, "er"), match["bound"])), None)
    threshold = partial(Threshold, kind="threshold", quality=quality, operator=test)
    for side in (side for side in within or ("before", "after") if match[side]):
        word, span = match[side].strip(), (min(start, match.start(side)), max(end, match.end(side)))
        as_unit = f"{word.upper()}1" if side == "before" else f"1 {words.written(match.span(side))}"
        as_unit = "7 days" if regex.fullmatch(known.PERIOD_WORDS["week"], word) else as_unit
        for one in (parse_value(as_unit), parse_value(f"{meaning_of(word, known.CURRENCIES) or ''}1")):
            if one and one.number and (one.unit or one.type == "money"):
                text = f"{number * one.number:f} {one.unit or ''}".strip()  # An hour is 60 minutes.
                yield threshold(span, text=text, unit=one.unit, is_money=one.type == "money")
    if "before" not in within:
        yield threshold((start, end), text=f"{number:f}", noun=match.span("after") if within else None)
