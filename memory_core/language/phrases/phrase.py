"""A mention, and the key under which its spellings meet."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from memory_core.language.phrases.english_lexicon import singular

Kind = Literal["name", "thing", "id"]

_HONORIFIC = re.compile(r"(?<=[^ぁ-ん]{2})(?:さん|くん|ちゃん|さま|-san)\Z")
_ABBREVIATION_DOT = re.compile(r"\.(?= )")


@dataclass(frozen=True, slots=True)
class Phrase:
    """One mention of a name, thing or id, at `start:end` of the text it was found in."""

    text: str
    key: str
    head: str  # The key of its head noun; the key itself for names, ids and single words.
    kind: Kind
    start: int
    end: int
    verb: str | None  # The base form of the meaningful verb that governs it, with any particle.


@lru_cache(maxsize=10_000)
def phrase_key(text: str) -> str:
    """NFKC, casefolded and singular, without a leading "the", a possessive or an honorific."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    parts = _ABBREVIATION_DOT.sub("", folded).split()
    if len(parts) > 1 and parts[0] == "the":
        del parts[0]
    if not parts:
        return ""
    last = _HONORIFIC.sub("", parts[-1].removesuffix("'s"))
    return " ".join([*parts[:-1], singular(last) if last.isascii() else last]).strip()


def make_phrase(text: str, kind: Kind, start: int, end: int, verb: str | None, head: str | None = None) -> Phrase:
    key = phrase_key(text)
    return Phrase(text, key, phrase_key(head) if head else key, kind, start, end, verb)
