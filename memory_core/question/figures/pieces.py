"""The pieces that a question is cut into: parts that mean the same of any table, and links to one table's own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memory_core.language.dates import Period
from memory_core.question.crossing_out import Span, Words, phrase
from memory_core.question.vocabulary import WORDS, pattern
from memory_core.tables.operations import Condition, Operator
from memory_core.tables.table import Column

_BEFORE_THE_HEAD = (("many", "distinct", "share"), ("most", "least", "more"), ("total",))


class Unclear(Exception):
    """Why a question gives no query, in words for the user."""


class NotCovered(Unclear):
    """The table is about other times than the one asked about."""


@dataclass(frozen=True)
class Part:
    span: Span
    kind: str
    """A key of `SIGNS`, `OPERATORS`, `CUES` or `LEADS`, or what `text` is: each, which, top_n, words and so on."""
    text: str = ""
    sign: str | None = None
    """One that it stands for as well."""
    quality: str | None = None
    """What its adjective measures, as a key of `HIGHER`."""


@dataclass(frozen=True, kw_only=True)
class Threshold(Part):
    operator: Operator
    unit: str | None = None
    is_money: bool = False
    noun: Span | None = None
    """A word within it that is no unit, as in "4 stars or more"."""


@dataclass(frozen=True, kw_only=True)
class Time(Part):
    periods: tuple[Period, ...]
    """Each that it may mean, since a month may come without its year."""


@dataclass(frozen=True)
class Link:
    """With several columns or values, the words may mean any one of them."""

    span: Span
    columns: tuple[Column, ...] = ()
    values: tuple[Condition, ...] = ()
    rows: str | None = None
    """The `Table.noun` of the rows that they name."""
    person: str | None = None
    """A role, or "anyone"."""
    is_negated: bool = False
    """As "unrated" is."""


def one_of(column: str, values: Sequence[str]) -> Condition:
    return Condition(column=column, value=" | ".join(dict.fromkeys(values)))


def any_between(first: Span, second: Span, others: Collection[Span]) -> bool:
    return any(first[1] <= span[0] and span[1] <= second[0] for span in others)


def head_of(links: Sequence[Link], parts: Sequence[Part], words: Words) -> Link | None:
    """What "how many" or "the most" is about. "How many cups did I order?" names the rows, but does not count them."""
    signs = [part for kinds in _BEFORE_THE_HEAD for part in parts if part.kind in kinds and is_of_number(part, words)]
    nouns = sorted((link for link in links if _is_a_noun(link, words)), key=lambda link: link.span)
    if not signs:
        return next((link for link in nouns if link.rows), None)
    sign = signs[0].span
    verb = phrase(pattern("$auxiliary|$each")).search(words.whole, sign[1])
    after = [link for link in nouns if sign < link.span and (not verb or link.span[0] < verb.start())]
    while len(after) > 1 and _qualifies(after[0], after[1], words):
        del after[0]
    before = sorted((link for link in nouns if link.span < sign), key=lambda link: bool(link.rows))
    return next(iter([*after[:1], *before[-1:]]), None)


def is_of_number(part: Part, words: Words) -> bool:
    """As "more" is, and "better" and "slower" are not."""
    return not part.quality and not words.are(WORDS["better"], part.span)


def _is_a_noun(link: Link, words: Words) -> bool:
    is_plural_value = words.is_plural(link.span) and words.written(link.span).isascii()
    is_a_place = words.follows(pattern("(?:$setting) (?:the )?"), link.span)  # "In total at Canal Lofts"
    return bool(link.rows or link.columns or link.person or (is_plural_value and not is_a_place))


def _qualifies(link: Link, following: Link, words: Words) -> bool:
    """ "Customer messages" are messages, and "priority 1 or 2 tickets" are tickets."""
    gap = words.between(link.span, following.span)
    if gap in ("'s", "'"):
        return True
    if not words.is_plural(link.span) and following.rows and not link.rows:
        return not phrase(WORDS["preposition"]).search(gap)
    return not gap and bool(following.rows or not words.is_plural(link.span))
