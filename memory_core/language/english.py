"""Tells English from other languages, which decides the models that can read a text."""

from collections.abc import Iterable

import regex

MOSTLY_ENGLISH = 0.75

_COMMON = regex.compile(
    r"\b(the|and|you|your|that|this|with|for|have|has|are|is|it|of|to|my|what|when|where|who|which|how|did|we|not"
    r"|she|they|his|her|their|were|does|from|at|by|about|after|before|would|can|just|but)\b",
    regex.IGNORECASE,
)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_LATIN = regex.compile(r"\p{Latin}")
_PROSE_WORD = regex.compile(r"\b\p{Ll}{2,}\b")
# "ok thanks", a few search words or a receipt's labels say nothing about their language.
_TELLING_WORDS = 8
_TELLING_LETTERS = 4
# English chat has about a quarter.
_LEAST_COMMON_SHARE = 0.06


def may_be_english(text: str) -> bool:
    words = len(text.split())
    if len(_OTHER_SCRIPT.findall(text)) > words:
        return False
    return len(_PROSE_WORD.findall(text)) < _TELLING_WORDS or bool(_COMMON.search(text))


def is_in_another_script(text: str) -> bool:
    """Mostly so. Letters are weighed in UTF-8 bytes, since one of Chinese says as much as three of English."""
    return not text.isascii() and len("".join(_OTHER_SCRIPT.findall(text)).encode()) > len(_LATIN.findall(text))


def says_something_in_another_script(text: str) -> bool:
    """More than a name, the face in a shrug, or a stray mark that OCR took for a letter."""
    return is_in_another_script(text) and len(_OTHER_SCRIPT.findall(text)) >= _TELLING_LETTERS


def is_english_prose(text: str) -> bool:
    """For many short messages together, each of which could be in any language that is written in Latin letters."""
    words = len(_PROSE_WORD.findall(text))
    return words < 4 * _TELLING_WORDS or len(_COMMON.findall(text)) >= _LEAST_COMMON_SHARE * words


def english_share(texts: Iterable[str]) -> float:
    """The share of characters that lie in texts that may be English."""
    sizes = [(len(text), may_be_english(text)) for text in texts]
    total = sum(size for size, _ in sizes)
    return sum(size for size, english in sizes if english) / total if total else 1.0
