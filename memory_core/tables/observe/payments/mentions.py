"""Cuts a message into clauses, and places each amount among them."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, get_args

from memory_core.language.phrases.script import Language, sentences_by_language
from memory_core.tables.observe.labels import length_in_words
from memory_core.tables.observe.payments.amounts import Amount, find_amounts, may_have_money
from memory_core.tables.observe.payments.grammar import AMOUNT, Grammar, grammar_for
from memory_core.tables.values import Conventions

LONGEST_SENTENCE = 1000
"""A longer one is a listing or a log."""
MOST_WITHOUT_A_VERB = 6
"""A clause of more words has a verb of its own, if not one that is known."""
VERBS = ("paying", "buying", "debited", "costing")
"""The cues that say that money went out."""
_NO_PREDICATE = {"self", "other", "bill", "outing", "rate", "marvel", "asking"}
_SHORTENED_SIGN = re.compile(r"\b(R[sp])\.(?= \d)", re.IGNORECASE)
_MARKS = r"[,;、()—–→=]|:(?!\d)| -+ |\.{2,}|…|\p{So}"


class Cue(NamedTuple):
    name: str
    start: int


class Clause(NamedTuple):
    start: int
    end: int
    sentence: int
    cues: tuple[Cue, ...]
    has_amount: bool

    @property
    def names(self) -> set[str]:
        return {cue.name for cue in self.cues}

    @property
    def has_predicate(self) -> bool:
        return bool(self.names - _NO_PREDICATE)


@dataclass(frozen=True)
class Mention:
    amount: Amount
    text: str
    """The whole message, with its amounts masked."""
    grammar: Grammar
    before: tuple[Clause, ...]
    """Those of its sentence and of the one before, the nearest first."""
    clause: Clause
    after: tuple[Clause, ...]

    @property
    def sentence(self) -> tuple[int, int]:
        own = [one for one in (*self.before, self.clause, *self.after) if one.sentence == self.clause.sentence]
        return min(one.start for one in own), max(one.end for one in own)

    @property
    def words_beside(self) -> float:
        return length_in_words(self.text[self.clause.start : self.clause.end])

    @cached_property
    def governing(self) -> Clause:
        """The clause whose verb it goes with: "Paid the vet, it was $90", and "$30 for gas and $12 for lunch"."""
        own = self.clause
        if own.names - _NO_PREDICATE - {"was"}:
            return own
        beside = (one for one in (*self.before[:1], *self.after[:1]) if one.names & {*VERBS} and not one.has_amount)
        earlier = (one for one in (own, *self.before) if one.has_predicate and "aside" not in one.names)
        later = (one for one in self.after[:1] if one.names & {"denied", "owing"} and not one.has_amount)
        return next(chain(beside, earlier, later), own) if self.words_beside <= MOST_WITHOUT_A_VERB else own


def find_mentions(text: str, conventions: Conventions) -> list[Mention]:
    """Only the sentences that have an amount, and their neighbours, are read."""
    by_script = {language: grammar_for(language, text) for language in get_args(Language)}
    sentences = [
        (by_script[language], start, end)
        for language, start, end in sentences_by_language(_SHORTENED_SIGN.sub(r"\1 ", text))
        if end - start <= LONGEST_SENTENCE
    ]
    amounts = {
        place: [Amount(start + a, start + b, reading) for a, b, reading in found]
        for place, (grammar, start, end) in enumerate(sentences)
        if may_have_money(text[start:end]) and (found := find_amounts(text[start:end], grammar, conventions))
    }
    masked = list(text)
    for amount in (amount for found in amounts.values() for amount in found):
        masked[amount.start : amount.end] = AMOUNT * (amount.end - amount.start)
    text = "".join(masked)
    read = {near for place in amounts for near in (place - 1, place, place + 1) if 0 <= near < len(sentences)}
    clauses = {place: _clauses(text, place, *sentences[place]) for place in read}
    mentions = []
    for place, found in amounts.items():
        around = [clause for near in (place - 1, place, place + 1) for clause in clauses.get(near, ())]
        for amount in found:
            at = next(n for n, clause in enumerate(around) if amount.start < clause.end)
            before, after = tuple(reversed(around[:at])), tuple(around[at + 1 :])
            mentions.append(Mention(amount, text, sentences[place][0], before, around[at], after))
    return mentions


def _clauses(text: str, place: int, grammar: Grammar, start: int, end: int) -> list[Clause]:
    sentence = text[start:end]
    cuts = {0, len(sentence), *(cut.end() for cut in grammar.pattern(f"{_MARKS}|$boundary").finditer(sentence))}
    cues = [Cue(cue.lastgroup or "", start + cue.start()) for cue in grammar.cues.finditer(sentence)]
    return [
        Clause(a, b, place, tuple(cue for cue in cues if a <= cue.start < b), AMOUNT in text[a:b])
        for a, b in pairwise(start + cut for cut in sorted(cuts))
        if re.search(rf"[\w{AMOUNT}?]", text[a:b])
    ]
