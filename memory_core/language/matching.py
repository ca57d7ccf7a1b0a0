"""What a keyword search asks for, and where a text holds it.

A message must hold every word. An ordinary word matches in any of its forms. Anything else (a phrase in quotation
marks, an id, Chinese or Japanese, a symbol) matches as written, whatever its case, width and accents. OR or | divides
alternatives.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from memory_core.errors import ThreadbackError
from memory_core.language.inflections import forms_of
from memory_core.language.terms import UNSPACED, index_terms, plain_words
from memory_core.text import clean

Span = tuple[int, int]

MOST_WORDS = 40
QUOTED = r'["“”„«]([^"“”«»]+)["“”»]|[「『]([^」』]+)[」』]'
_PARTS = regex.compile(rf"{QUOTED}|(\||[^\s|]+)")
_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
_LETTERS = regex.compile(f"{_SPACED_LETTER}+", regex.V1)
_HYPHENATED = regex.compile(f"{_SPACED_LETTER}+-{_SPACED_LETTER}+", regex.V1)
_PIECES = regex.compile(rf"\d+|{_SPACED_LETTER}+|\s+|.", regex.V1 | regex.DOTALL)
_MAY_BE_A_LETTER = r"[^\x00-`{-\x7f]"
_SIMPLE_FORMS = {"’": "'", "‘": "'", "‐": "-", "‑": "-", "–": "-", "\u3099": "゛", "\u309a": "゜"}
_HALF_WIDTH_OR_SPLIT_KANA = regex.compile(r"[\uff66-\uff9f\u3099\u309a]")


@dataclass(frozen=True)
class Keyword:
    """One word, or a phrase."""

    text: str
    stem: str | None
    """The term under which the index holds its forms, among other words. None when it must match as written."""

    def is_in(self, text: str) -> bool:
        """Quick for plain text, since a count may ask this of a hundred thousand."""
        if self.stem is not None:
            lower = text.lower()
            if self._plainly.search(lower):
                return True
            if text.isascii() and not ("-" in text and self._plainly.search(lower.replace("-", ""))):
                return False
        return any(self.spans(text))

    def spans(self, text: str) -> Iterator[Span]:
        if self.stem is None:
            yield from _literal_spans(self._pattern, text)
            return
        forms = self._forms
        yield from (match.span() for match in _LETTERS.finditer(text) if _as_one_word(match[0]) in forms)
        # The index also holds "Wi-Fi" as one word.
        yield from (match.span() for match in _HYPHENATED.finditer(text) if _as_one_word(match[0]) in forms)

    @cached_property
    def _forms(self) -> frozenset[str]:
        return forms_of(_as_one_word(self.text))

    @cached_property
    def _plainly(self) -> re.Pattern[str]:
        # Looking behind only after the letters lets the search skip ahead to them.
        whole = (f"{form}(?<!{_MAY_BE_A_LETTER}{form})(?!{_MAY_BE_A_LETTER})" for form in self._forms)
        return re.compile("|".join(whole))

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        pieces = _PIECES.findall(_folded(unicodedata.normalize("NFKC", self.text)))
        body = "".join(_piece_pattern(*three) for three in zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False))
        return regex.compile(_edges(pieces[0])[0] + body + _edges(pieces[-1])[1], regex.V1)


@dataclass(frozen=True)
class Keywords:
    alternatives: tuple[tuple[Keyword, ...], ...]

    @classmethod
    def parse(cls, words: str) -> "Keywords":
        groups: list[list[Keyword]] = [[]]
        for quoted, bracketed, bare in _PARTS.findall(clean(words)):
            if bare in ("|", "OR"):
                groups.append([])
            elif text := (quoted or bracketed).strip() or bare.strip('"“”,;:?!？！、。').removesuffix(".") or bare:
                terms = index_terms(text) if bare and _LETTERS.fullmatch(text) else []
                groups[-1].append(Keyword(text, terms[0] if len(terms) == 1 else None))
        if not any(groups):
            raise ThreadbackError("There is nothing to search for. Type one or more words.")
        if sum(map(len, groups)) > MOST_WORDS:
            raise ThreadbackError(f"A search takes up to {MOST_WORDS} words. Put a long phrase in quotation marks.")
        return cls(tuple(tuple(group) for group in groups if group))

    def spans(self, text: str) -> list[Span]:
        """Of all its words, in order and never overlapping."""
        merged: list[Span] = []
        for start, end in sorted(span for group in self.alternatives for word in group for span in word.spans(text)):
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return merged

    def forms_in(self, texts: Iterable[str]) -> Iterator[str]:
        return (" ".join(text[start:end].casefold().split()) for text in texts for start, end in self.spans(text))


@lru_cache(maxsize=50_000)
def _as_one_word(written: str) -> str:
    """Empty for words with a hyphen that are never written closed."""
    words = plain_words(written)
    return words[0] if len(words) in (1, 3) else ""


def _literal_spans(pattern: regex.Pattern[str], text: str) -> Iterator[Span]:
    if not _HALF_WIDTH_OR_SPLIT_KANA.search(text):
        return (match.span() for match in pattern.finditer(_folded(text)))
    # A voiced kana may be stored as two characters, so each is joined with its mark and traced back to its place.
    clusters = [(m.span(), _folded(unicodedata.normalize("NFKC", m[0]))) for m in regex.finditer(r"\X", text)]
    places = [span for span, joined in clusters for _ in joined]
    matches = pattern.finditer("".join(joined for _, joined in clusters))
    return ((places[match.start()][0], places[match.end() - 1][1]) for match in matches)


def _folded(text: str) -> str:
    """With every character still in its place."""
    return text.lower() if text.isascii() else "".join(map(_folded_character, text))


@lru_cache(maxsize=20_000)
def _folded_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character)
    plain = parts[0] if parts[0].isascii() else unicodedata.normalize("NFKC", character)
    return _SIMPLE_FORMS.get(character) or (plain if len(plain) == 1 else character).casefold()[0]


def _piece_pattern(before: str, piece: str, after: str) -> str:
    """People and OCR write E-4417 as E4417, and 1,124 as 1124."""
    if piece.isspace():
        return r"\s+"
    if piece in "-_" and before.isalnum() and after.isalnum():
        return "[-_ ]?"
    if piece == "," and before.isdecimal() and after.isdecimal() and len(after) == 3:
        return ",?"
    gap = "[-_ ]?" if before.isascii() and before.isalnum() and piece.isascii() and piece.isalnum() else ""
    if piece.isdecimal():
        return gap + regex.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",?", piece)
    return gap + "".join(regex.escape(letter) + r"\p{Mn}*" * letter.isalpha() for letter in piece)


def _edges(piece: str) -> tuple[str, str]:
    """A number is not part of a longer number, nor a word of a longer word."""
    if piece.isdecimal():
        return r"(?<!\d[.,]?)", r"(?!\d|,\d{3}(?!\d))"
    return (f"(?<!{_SPACED_LETTER})", f"(?!{_SPACED_LETTER})") if _LETTERS.fullmatch(piece) else ("", "")
