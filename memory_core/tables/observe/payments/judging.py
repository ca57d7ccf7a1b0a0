"""What an amount is: a payment, or one of the things that only look like one.

A grammar gives a first verdict, from the classes of the words in the amount's clause. A logistic regression then weighs
that with the words and the clauses around. `python -m benchmarks.payments fit` fits it to the lines in `wordings/`.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, pairwise
from math import exp
from pathlib import Path
from typing import Literal, get_args

import regex

from memory_core.tables.observe.payments.grammar import AMOUNT
from memory_core.tables.observe.payments.mentions import VERBS, Clause, Cue, Mention

Kind = Literal["paid", "received", "price", "plan", "question", "debt", "unpaid", "other"]
Weights = Mapping[str, Sequence[float]]
"""For each feature, what it adds to the score of each of `KINDS`."""

KINDS: tuple[Kind, ...] = get_args(Kind)
WORDINGS = Path(__file__).with_name("wordings")
WEIGHTS = WORDINGS / "weights.json"
CLASS = "#"
"""Begins the features that many wordings, and all languages, share."""
SURE_OF_A_PAYMENT = 0.55
"""A false row spoils a sum unseen, while a payment that is left out is listed under it."""

_BY_CUE: dict[str, Kind] = {
    "asking": "question", "unreal": "plan", "denied": "unpaid", "undone": "unpaid", "incoming": "received",
    "moving": "other", "aside": "other", **dict.fromkeys(VERBS, "paid"), "income": "received",
    "owing": "debt", "planning": "plan", "quoting": "price",
    "pricing": "price", "present": "plan", "holding": "other", "rate": "price", "is": "price",
}  # fmt: skip
_WEAK = {"was", "getting", "outing", "bill"}
_MAY_FOLLOW = {"undone", "incoming", "moving", "asking", "rate", "bill", "outing"}
_TOKEN = regex.compile(rf"{AMOUNT}+|[\p{{Latin}}']+|\d+|[^\s\p{{Mn}}]")
_MILLIONS = regex.compile(r"(?i)illion|\d(?:m|bn)|[億亿]")
_NEAR = 6


def kind_of(mention: Mention, weights: Weights | None = None) -> Kind:
    known = weights or _fitted()
    rows = [row for feature in sorted(features(mention)) if (row := known.get(feature))]
    odds = dict(zip(KINDS, (exp(sum(scores)) for scores in zip(*rows, strict=True)), strict=True))
    # With no word of paying at all, it is as likely in a language that is not known.
    cues = {name for one in (mention.governing, mention.clause, *mention.before, *mention.after) for name in one.names}
    if odds["paid"] >= SURE_OF_A_PAYMENT * sum(odds.values()) and cues & {*VERBS, *_WEAK}:
        return "paid"
    return max(KINDS[1:], key=odds.__getitem__)


def by_grammar(mention: Mention) -> Kind:
    names = {cue.name for cue in _bearing(mention)} | (mention.clause.names & {"asking"})
    names -= {"asking"} if "marvel" in names else set()
    if next((cue.name for cue in mention.governing.cues if cue.name in (*VERBS, "planning")), None) == "planning":
        names -= {*VERBS}  # "That will set us back", but not "paid it for next week".
    kind = next((kind for name, kind in _BY_CUE.items() if name in names), None)
    if kind is None and (names & {"getting", "outing"} or names >= {"bill", "was"}):
        kind = "paid"
    is_undone = any("undone" in clause.names for clause in mention.after)
    return "unpaid" if kind == "paid" and is_undone else kind or "other"


def _bearing(mention: Mention) -> list[Cue]:
    """Chat runs on with no comma: after "paid $4", a "never" or a "will" is about something else."""
    cues, at = mention.governing.cues, mention.amount.start
    is_told = any(cue.name in VERBS and cue.start < at for cue in cues)
    return [cue for cue in cues if not is_told or cue.start < at or cue.name in _MAY_FOLLOW]


def features(mention: Mention) -> set[str]:
    return {*_words(mention), *(CLASS + name for name in _classes(mention))}


def _classes(mention: Mention) -> Iterator[str]:
    clause, governing, at, verdict = mention.clause, mention.governing, mention.amount.start, by_grammar(mention)
    left = [cue.name for cue in clause.cues if cue.start < at]
    right = [cue.name for cue in clause.cues if cue.start >= at]
    yield from ("", f"={verdict}", f"last {left[-1:]}", f"next {right[:1]}")
    yield from (f"{name} {AMOUNT}" for name in left)
    yield from (f"{AMOUNT} {name}" for name in right)
    bearing = [cue.name for cue in _bearing(mention)]
    yield from bearing
    yield from map("+".join, combinations(sorted(set(bearing)), 2))
    yield from map(" ".join, pairwise(bearing))
    if governing is not clause:
        yield f"borrows {verdict} {'beside another' * governing.has_amount}"
        how_far = "afar" * (governing.sentence != clause.sentence)
        yield f"borrows {verdict} {how_far} {min(mention.words_beside // 2, 2)}"
    if not governing.names & {*VERBS}:
        yield f"weak {verdict} {min(mention.words_beside // 2, 3)}"
        yield from (f"weak, {verdict} beside {_alone(other)}" for other in (*mention.before[:1], *mention.after[:1]))
    if _MILLIONS.search(mention.amount.reading.value.written):
        yield "millions"
    if at and mention.text[at - 1] == "(" and mention.before[:1] and mention.before[0].has_amount:
        yield "in brackets after another"
    if AMOUNT in mention.text[clause.start : at]:
        yield "second of its clause"
    strength = "sure" if verdict == "paid" and clause.names & {*VERBS} else "open"
    for side, clauses in (("before", mention.before), ("after", mention.after)):
        for other in (one for one in clauses if one is not governing):
            yield from (f"{strength}, {side}{' its own' * other.has_amount} {name}" for name in other.names)


def _alone(clause: Clause) -> str:
    """What a clause beside the amount's own tells: "Bought ice. It is $4" and "Never bought ice. It is $4"."""
    return next(("paid" if name in VERBS else name for name in _BY_CUE if name in clause.names), "")


def _words(mention: Mention) -> Iterator[str]:
    clause, amount = mention.clause, mention.amount
    left = ["^", *_tokens(mention.text[clause.start : amount.start])][-2 * _NEAR :]
    right = [*_tokens(mention.text[amount.end : clause.end]), "$"][: 2 * _NEAR]
    yield from map(" ".join, pairwise([*left, AMOUNT, *right]))
    yield from (f"{word} <" for word in left[-_NEAR:])
    yield from (f"> {word}" for word in right[:_NEAR])
    near: list[Clause] = [*mention.before[:1], *mention.after[:1]]
    for other in (one for one in near if not one.has_amount):
        yield from (f"~ {word}" for word in _tokens(mention.text[other.start : other.end]))


def _tokens(text: str) -> list[str]:
    return [AMOUNT if AMOUNT in word else "0" if word.isdigit() else word for word in _TOKEN.findall(text.lower())]


@cache
def _fitted() -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights
