"""The words that questions are read by, from `words/`. A question may mix languages, so their lists are joined."""

import re
import tomllib
from pathlib import Path

import regex

_LANGUAGES = [tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).with_name("words").iterdir())]
_REFERENCE = re.compile(r"\$(?:([a-z_]+)|\{([a-z_]+)\})")


def _lists(table: str) -> dict[str, list[str]]:
    joined: dict[str, list[str]] = {}
    for language in _LANGUAGES:
        for name, entries in language.get(table, {}).items():
            joined.setdefault(name, []).extend(entries)
    return joined


def graded(adjectives: list[str], ending: str) -> str:
    """Matches each with "er" or "est" added, as English spells that."""
    stems = (re.sub("e$", "", re.sub("e?y$", "i", word)) + f"{word[-1]}?" for word in adjectives)
    return f"(?:{'|'.join(stems)}){ending}"


HIGHER, LOWER = _lists("higher"), _lists("lower")
_WORDS = _lists("words") | {
    "higher_than": [graded(words, "er") for words in HIGHER.values()],
    "lower_than": [graded(words, "er") for words in LOWER.values()],
}


def pattern(text: str, **given: str) -> str:
    """With each $name replaced by that entry of `[words]`, or by the pattern given for it. Others stay."""

    def entry(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name in given:
            return f"(?:{given[name]})"
        return f"(?:{pattern('|'.join(_WORDS[name]), **given)})" if name in _WORDS else match[0]

    return _REFERENCE.sub(entry, text)


def _patterns(table: str) -> dict[str, str]:
    return {name: f"(?:{pattern('|'.join(entries))})" for name, entries in _lists(table).items()}


ALIKE, SIGNS, OPERATORS, CUES, WORDS = map(_patterns, ["alike", "signs", "operators", "cues", "words"])
LEADS, KIND_VERBS, HEADINGS, THEME_WORDS = map(_patterns, ["leads", "kind_verbs", "headings", "theme_words"])
PERIOD_WORDS, PERIODIC, WEEKDAYS, HOURS = map(_patterns, ["periods", "periodic", "weekdays", "hours"])
BOUNDS_BEFORE, BOUNDS_AFTER = map(_patterns, ["bounds_before", "bounds_after"])
NUMBERS, SCALES, CURRENCIES, TIME_UNITS = map(_patterns, ["numbers", "scales", "currencies", "time_units"])
PHOTO_WORDS = _patterns("photo_words")
GLOSSARY = [[name, *others] for name, others in _lists("glossary").items()]
MAY_MEAN = _lists("may_mean")
SPELLED_OUT = {short: word for word, shorts in _lists("abbreviations").items() for short in shorts}

HIGH = {"most", "top", "rank", "highest"}
EXTREMES = HIGH | {"least", "lowest", "best", "worst"}
STATISTICS = {"mean", "median"}
COUNTING = {"many", "times", "much", "total", "share", "rate", "split", "breakdown", *STATISTICS}
"""Signs that mark a question as one for arithmetic, even when the rest of it is not understood."""
ORDINARY = "|".join([*SIGNS.values(), *OPERATORS.values(), WORDS["filler"], WORDS["never_a_value"]])
_ADJECTIVES = [word for words in (*HIGHER.values(), *LOWER.values()) for word in words]
SUPERLATIVE = "|".join(
    [
        f"(?:most|least) (?:{'|'.join(_ADJECTIVES)})",
        graded(_ADJECTIVES, "est"),
        *(words for sign, words in SIGNS.items() if sign in EXTREMES),
    ]
)
COUNT = "|".join([r"[1-9]\d?", *NUMBERS.values()])


def meaning_of(text: str, entries: dict[str, str]) -> str | None:
    return next((name for name, words in entries.items() if regex.fullmatch(words, text)), None)
