"""The words that payments are read by, from `words/`, one file a language."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path

import regex

AMOUNT, DATE = "¤", "§"
"""Each stands for one character, so that everything else keeps its place."""
_REFERENCE = re.compile(r"\$([a-z_]+)")
# Latin letters alone make a word's edge, since Chinese and Japanese put no space around theirs.
EDGE = r"(?:(?<!\p{Latin})|(?!\p{Latin}))"


class Grammar:
    """Its patterns are compiled on first use, so an archive pays only for the languages that it has."""

    def __init__(self, path: Path) -> None:
        tables = tomllib.loads(path.read_text("utf-8"))
        self.common = set(tables.get("common", "").split())
        self.no_currency = set(tables.get("no_currency", "").split())
        self.currencies: dict[str, list[str]] = tables.get("currencies", {})
        self.numerals: dict[str, int] = tables.get("numerals", {})
        self.idioms: dict[str, str] = tables.get("idioms", {})
        self._cues: dict[str, list[str]] = tables["cues"]
        self._roles: dict[str, list[str]] = tables.get("roles", {})
        self._lists: dict[str, list[str]] = self._cues | tables.get("words", {})
        self._compiled: dict[str, regex.Pattern[str]] = {}

    def expanded(self, text: str) -> str:
        """With each $name replaced by that list. One that names no list stays, and matches nothing."""
        return _REFERENCE.sub(
            lambda name: f"(?:{self.expanded('|'.join(own))})" if (own := self._lists.get(name[1])) else name[0], text
        )

    def pattern(self, text: str) -> regex.Pattern[str]:
        if text not in self._compiled:
            self._compiled[text] = regex.compile(f"{EDGE}(?:{self.expanded(text)}){EDGE}", regex.IGNORECASE)
        return self._compiled[text]

    @cached_property
    def cues(self) -> regex.Pattern[str]:
        """The name of the group that matches is the class of the words."""
        return self.pattern("|".join(f"(?P<{name}>${name})" for name in self._cues))

    def role(self, name: str) -> list[regex.Pattern[str]]:
        return [self.pattern(text) for text in self._roles.get(name, ())]


@cache
def grammars() -> dict[str, Grammar]:
    return {path.stem: Grammar(path) for path in sorted(Path(__file__).with_name("words").glob("*.toml"))}


def grammar_for(language: str, text: str) -> Grammar:
    """The script gives a first guess, which stands unless another language has more of its commonest words there."""
    words = set(regex.findall(r"[\p{L}\p{M}]+" if language == "en" else r"\p{Han}", text.lower()))
    return max((grammars()[language], *grammars().values()), key=lambda grammar: len(words & grammar.common))


def says_anywhere(name: str, text: str) -> bool:
    """In any language."""
    return any(grammar.pattern(f"${name}").search(text) for grammar in grammars().values())
