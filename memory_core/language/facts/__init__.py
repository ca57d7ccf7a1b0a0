"""Lasting facts that a message states outright, for the person → aspect → fact layer.

Precision comes first: a wrong exclusive fact marks a true one as superseded. So each language lists the wordings
that it accepts, and questions, negations, wishes, conditions and reported speech match none of them.
"""

from memory_core.language.facts import chinese, english, japanese
from memory_core.language.facts.aliases import find_aliases
from memory_core.language.facts.fact import StatedFact
from memory_core.language.facts.statements import statements

__all__ = ["StatedFact", "find_aliases", "find_facts"]

_READERS = {"en": english.claims, "ja": japanese.claims, "zh": chinese.claims}


def find_facts(text: str) -> list[StatedFact]:
    """The facts in reading order, each with the span of its sentence."""
    facts = (
        StatedFact(claim.subject, claim.aspect, claim.value, start, end, claim.exclusive, claim.shared)
        for language, sentence, start, end in statements(text)
        for claim in _READERS[language](sentence)
    )
    return list(dict.fromkeys(facts))
