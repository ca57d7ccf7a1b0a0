"""Finds the words of bills in text that OCR may have run together, split or misread. They are data, in `words/`."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

ENGLISH = "en"
_LONG = 5
"""A shorter word occurs by chance inside others, and is too easily reached by one wrong letter."""
# Devanagari, Thai, kana, Chinese characters and Hangul: any two letters may belong to different words.
_UNSPACED = re.compile("[\u0900-\u0e7f\u3040-\ud7af]")
_STROKED = dict(zip("łđøıςŁĐØ", "ldoiσldo", strict=True))
_LOOKALIKES = str.maketrans("iltjfouq", "11111000")
_MAY_BE_MISREAD = {
    "total": 5,
    **dict.fromkeys(("change", "due", "arrival", "departure"), 6),
    **dict.fromkeys(("final", "subtotal", "rounding", "rounded", "incl", "excl", "discount", "tax", "summary"), 7),
    **dict.fromkeys(("receipt", "invoice", "stay", "deposit", "issued"), 7),
}
"""How long a word of each meaning must be to be known with one wrong letter."""
_LONGEST_MISREAD = 16


class Word(NamedTuple):
    meaning: str
    start: int
    end: int


@cache
def _folded(character: str) -> str:
    base = character if _UNSPACED.match(character) else unicodedata.normalize("NFD", character)[0]
    return _STROKED.get(base) or base.lower()


def fold(text: str) -> str:
    """In lower case and without accents, each character in its old place."""
    return text.lower() if text.isascii() else "".join(map(_folded, text))


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, fold(text)))


def entries(listed: str) -> list[str]:
    return listed.split(", ") if listed else []


@cache
def _languages() -> dict[str, dict[str, str]]:
    """The meaning of each word of each language."""
    files = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in Path(__file__).parent.glob("words/*.toml")}
    return {
        language: {letters(word): meaning for meaning, listed in files[language].items() for word in entries(listed)}
        for language in sorted(files)
    }


@cache
def _speakers() -> dict[str, list[str]]:
    """The languages of each word that tells them from English."""
    speakers = defaultdict(list)
    for language, words in _languages().items():
        for word in words.keys() - _languages()[ENGLISH].keys():
            if len(word) >= (2 if _UNSPACED.match(word) else 3):
                speakers[word].append(language)
    return speakers


def languages_in(text: str) -> dict[str, float]:
    """How many of its words each language but English has. A short word counts for less, and so does a shared one."""
    tokens, joined, speakers = re.findall(r"[^\W\d_]+", fold(text)), letters(text), _speakers()
    found = speakers.keys() & {*tokens, *map("".join, pairwise(tokens))}
    if _UNSPACED.search(joined):
        found |= {word for word in speakers if _UNSPACED.match(word) and word in joined}
    scores: dict[str, float] = defaultdict(float)
    for word in sorted(found):
        for language in speakers[word]:
            scores[language] += (1 if len(word) >= _LONG or not word.isascii() else 0.4) / len(speakers[word]) ** 0.5
    return scores


class Lexicon:
    def __init__(self, languages: tuple[str, ...]) -> None:
        """The first language overrules the others, and all of them English."""
        self._meanings: dict[str, str] = {}
        for language in (ENGLISH, *reversed(languages)):
            self._meanings |= _languages().get(language, {})
        self._beginnings = {word[:end] for word in self._meanings for end in range(1, len(word) + 1)}
        self._misread = {
            slip: meaning
            for word, meaning in self._meanings.items()
            if len(word) >= _MAY_BE_MISREAD.get(meaning, _LONGEST_MISREAD) and not _UNSPACED.match(word)
            for slip in (word, *_slips(word, dropping=True))
        }
        self.words = lru_cache(maxsize=2000)(self._words)

    def meanings(self, text: str) -> list[str]:
        return [word.meaning for word in self.words(text)]

    def share_known(self, text: str) -> float:
        """How many of its letters belong to words of bills, from 0 to 1."""
        known = sum(len(letters(text[start:end])) for _, start, end in self.words(text))
        return known / max(len(letters(text)), 1)

    def _words(self, text: str) -> tuple[Word, ...]:
        folded = re.sub(r"(?<=[a-z])[01](?=[a-z])", lambda digit: "ol"[int(digit[0])], fold(text))
        places = [at for at, character in enumerate(folded) if character.isalpha()]
        joined = "".join(folded[at] for at in places)
        edges = {0, len(places)} | {n for n, pair in enumerate(pairwise(places), 1) if _is_edge(text, *pair)}
        # The best reading of the letters up to each place. Long words count for more than their parts.
        best: list[tuple[float, tuple[Word, ...]]] = [(0, ())] * (len(joined) + 1)
        for start in range(len(joined)):
            score, words = best[start]
            best[start + 1] = max(best[start + 1], best[start])
            for word, worth in self._starting_at(start, joined, edges):
                best[word.end] = max(best[word.end], (score + worth, (*words, word)))
        whole = _standing_free(best[-1][1], edges)
        return tuple(Word(meaning, places[start], places[end - 1] + 1) for meaning, start, end in whole)

    def _starting_at(self, start: int, joined: str, edges: set[int]) -> Iterator[tuple[Word, float]]:
        for end in range(start + 1, len(joined) + 1):
            if joined[start:end] not in self._beginnings:
                break
            is_split = not edges.isdisjoint(range(start + 1, end))
            if (meaning := self._meanings.get(joined[start:end])) and (not is_split or {start, end} <= edges):
                yield Word(meaning, start, end), (end - start) ** 2 * (1 if {start, end} <= edges else 0.8)
        for end in range(start + _LONG - 1, min(start + _LONGEST_MISREAD, len(joined)) + 1) if start in edges else ():
            seen = joined[start:end]
            is_whole = end in edges or any(joined[end : end + n] in self._meanings for n in range(3, 10))
            if is_whole and seen not in self._meanings and len(edges.intersection(range(start + 1, end))) < 3:
                slips = [seen, *_slips(seen, dropping=len(seen) > _LONG)]
                if meaning := next(filter(None, map(self._misread.get, slips)), None):
                    yield Word(meaning, start, end), (len(seen) - 1) ** 2 - 1


@lru_cache(maxsize=64)
def lexicon_of(languages: tuple[str, ...]) -> Lexicon:
    return Lexicon(languages)


def _slips(word: str, *, dropping: bool) -> list[str]:
    """With like shapes made one, with one letter blanked, and with one dropped."""
    blanked = [f"{word[:at]}_{word[at + 1 :]}" for at in range(len(word))]
    return [f"~{word.translate(_LOOKALIKES)}", *blanked, *(slip.replace("_", "") for slip in blanked if dropping)]


def _is_edge(text: str, before: int, after: int) -> bool:
    pair = text[before] + text[after]
    return after > before + 1 or (pair[0].islower() and pair[1].isupper()) or bool(_UNSPACED.search(pair))


def _standing_free(words: tuple[Word, ...], edges: set[int]) -> Iterator[Word]:
    """Not "cash" in "cashew", nor "round" in "ground". The longer a word, the likelier it is part of a compound."""
    covered = {at for word in words for at in range(word.start, word.end)}
    for word in words:
        first, last = max(e for e in edges if e <= word.start), min(e for e in edges if e >= word.end)
        is_likely = word.start == first or (word.meaning in ("street", "trade") and word.end == last)
        parts = [other.end - other.start for other in words if other.start < last and other.end > first]
        is_covered = covered.issuperset(range(first, last)) and (len(parts) == 1 or max(parts) > 2)
        if word.end - word.start + is_likely > _LONG or is_covered:
            yield word
