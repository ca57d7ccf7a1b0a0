"""The forms of a word. A stem is too wide for a count: it joins "customs" to "customer", and "organ" to "organic"."""

from collections.abc import Iterator
from functools import lru_cache

from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.language.phrases.words import word_set
from memory_core.language.terms import index_terms, irregular_forms

# The dictionary has these as plurals, but their singulars mean something else.
_WORDS_OF_THEIR_OWN = word_set("customs goods odds news premises")


@lru_cache(maxsize=2000)
def forms_of(word: str) -> frozenset[str]:
    """Of a word in lower case: its singular, plural and tenses, as far as the index holds them under its own stem."""
    if word in _WORDS_OF_THEIR_OWN or not (word.isascii() and word.isalpha()):
        return frozenset([word])
    stem, bases = index_terms(word), _bases(word)
    guessed = {form for base in bases for form in (base, *_with_endings(base), *irregular_forms(base))}
    return frozenset(form for form in guessed if index_terms(form) == stem and not bases.isdisjoint(_bases(form)))


def _bases(word: str) -> set[str]:
    """The dictionary knows that "united" is no form of "unit". For a word that it lacks, the spelling decides."""
    if word in _WORDS_OF_THEIR_OWN:
        return {word}
    if known := base_forms(word):
        return {word, *known.get("NOUN", ()), *known.get("VERB", ())}
    shorter = (word[:-cut] + last for cut in range(1, min(5, len(word) - 1)) for last in ("", "e", "y"))
    return {word, *(base for base in shorter if word in _with_endings(base))}


def _with_endings(base: str) -> Iterator[str]:
    """Every spelling that English has for them, whether or not this word takes it."""
    yield from (base + ending for ending in ("s", "es"))
    roots = [base, base + base[-1], base.removesuffix("e")]
    yield from (root + ending for root in roots for ending in ("ed", "ing"))
    if base.endswith("y"):
        yield from (base[:-1] + ending for ending in ("ies", "ied"))
    if base.endswith("ie"):
        yield base[:-2] + "ying"
