"""Finds the columns that a question names: in full, in part, in another form, or by another word."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import regex

from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.question.crossing_out import Span, Token, Words, folded, phrase, stem, tokens
from memory_core.question.vocabulary import GLOSSARY, HEADINGS, MAY_MEAN, SPELLED_OUT, WORDS
from memory_core.tables.builtin.fields import NO, YES, heading_words
from memory_core.tables.table import MEASURES, Column
from memory_core.tables.values.quantities import SECONDS_IN

Key = tuple[str, ...]
SHORTEST_SHARED_START, LONGEST_NAME = 5, 12


@dataclass(frozen=True)
class Heading:
    column: Column
    words: tuple[Token, ...]
    """Without its unit and little words."""
    telling: tuple[Token, ...]
    """Those of them that are not vague."""


def key_of(name: str) -> Key:
    return tuple(token.key for token in tokens(folded(name)))


def _glossary() -> dict[Key, list[Key]]:
    same: dict[Key, list[Key]] = {}
    for names in GLOSSARY:
        for name in names:
            same.setdefault(key_of(name), []).extend(map(key_of, names))
    return same


def _senses() -> dict[Key, list[list[Key]]]:
    """For each sense of a word, the headings that it may mean."""
    senses: dict[Key, list[list[Key]]] = {}
    for said, meant in MAY_MEAN.items():
        for name in said.split("|"):
            senses.setdefault(key_of(name), []).append(
                [key for one in map(key_of, meant) for key in (one, *_SAME.get(one, ()))]
            )
    return senses


_SAME = _glossary()
_MAY_MEAN = _senses()
_BY_STEM = {stem(key[0]): key for key in _MAY_MEAN if len(key) == 1 and not key[0].endswith("ing")}


def synonyms(key: Key) -> list[Key]:
    """With the key itself first."""
    return list(dict.fromkeys([key, *_SAME.get(key, ())]))


@lru_cache(maxsize=20_000)
def headings_of(column: Column) -> tuple[Heading, ...]:
    found = []
    for name in (column.name, *column.aliases):
        named = regex.sub(r"(?i)^custom field \((.*)\)$", r"\1", name)
        written = heading_words(regex.sub(r"(?<=\S) ?[(\[].*", "", named)).split()
        every = tokens(" ".join(SPELLED_OUT.get(word, word) if len(written) > 1 else word for word in written))
        words = tuple(token for token in every if not regex.fullmatch(WORDS["no_name"], token.text)) or every
        if column.type in MEASURES:
            words = tuple(token for token in words if not regex.fullmatch(HEADINGS["unit"], token.text)) or words
        telling = tuple(token for token in words if not regex.fullmatch(WORDS["vague"], token.key)) or words
        found.append(Heading(column, words, telling))
    return tuple(found)


def full_names(column: Column) -> set[Key]:
    written = {key_of(heading_words(name)) for name in (column.name, *column.aliases)}
    own = {tuple(token.key for token in heading.words) for heading in headings_of(column)}
    # "Resting heart rate" is also "heart rate".
    return written | own | {key[-2:] for key in own if "".join(key).isascii()}


@lru_cache(maxsize=20_000)
def says(column: Column, what: str) -> bool:
    """Whether its heading has a word of this entry of `[headings]`."""
    return any(phrase(HEADINGS[what]).search(heading_words(name)) for name in (column.name, *column.aliases))


def fits_unit(column: Column, unit: str) -> bool:
    return unit in column.units or (unit in SECONDS_IN and any(own in SECONDS_IN for own in column.units))


def has_quality(column: Column, quality: str) -> bool:
    """Whether a column of numbers is what an adjective of this kind is about."""
    if quality == "price":
        return column.type == "money" or (not any(column.units) and says(column, "price"))
    if quality in ("wait", "size"):
        return column.type == "number" and (fits_unit(column, "min") or says(column, "wait"))
    return quality == "any" or (quality != "count" and says(column, quality))


def runs(words: Words) -> dict[Key, list[Span]]:
    """Every few words in a row, by their keys."""
    return _runs(words.whole)


@lru_cache(maxsize=16)
def _runs(text: str) -> dict[Key, list[Span]]:
    found: dict[Key, list[Span]] = {}
    every = tokens(text)
    for first in range(len(every)):
        for last in range(first, min(first + LONGEST_NAME, len(every))):
            if last > first and regex.search(r"[,?;]", text[every[last - 1].span[1] : every[last].span[0]]):
                break
            key = tuple(token.key for token in every[first : last + 1])
            found.setdefault(key, []).append((every[first].span[0], every[last].span[1]))
    return found


def is_flag(values: Iterable[str]) -> bool:
    return bool(own := set(values)) and own <= {YES, NO}


@lru_cache(maxsize=50_000)
def is_form_of(word: Token, other: Token) -> bool:
    """Whether the word of a question is that of a heading or a value, although one may be a verb, or cut short."""
    if word.stem == other.stem or word.key == other.key or other.text in base_forms(word.text).get("VERB", ()):
        return True
    shared = len(list(takewhile(bool, map(str.__eq__, word.stem, other.stem))))
    if shared >= max(SHORTEST_SHARED_START, min(len(word.stem), len(other.stem)) - 1) and word.text.isalpha():
        return abs(len(word.stem) - len(other.stem)) <= 2
    return word.text[0] == other.text[0] and len(word.key) > len(other.key) and _is_shortened(word.key, other.key)


@lru_cache(maxsize=20_000)
def _is_shortened(word: str, short: str) -> bool:
    """As in "dept", "prio" and "chg"."""
    if not (1 < len(short) < 6 and short.isascii() and short.isalpha()) or base_forms(short):
        return False
    has_no_vowels = not regex.search("[aeiou]", short[1:]) and regex.match(".*".join(short), word)
    last = regex.sub("e?[dr]?$", "", word)[-1:]
    return bool((len(short) > 2 and word.startswith(short)) or (has_no_vowels and short[-1] in (word[-1], last)))


def named_in_part(
    columns: Sequence[Column], words: Words, free: Sequence[Token], is_a_flag: Callable[[Column], bool]
) -> Iterator[tuple[Span, tuple[Column, ...]]]:
    """For each free word, the columns that it names best. Their other words may stand anywhere in the question."""
    fits: dict[Token, dict[Column, tuple[int, int, int]]] = {}
    for heading in (heading for column in columns for heading in headings_of(column)):
        if not all(token.text.isascii() for token in heading.words):
            continue
        if not (own := [token for token in free if any(is_form_of(token, word) for word in heading.words)]):
            continue
        held = [word for word in heading.words if any(is_form_of(token, word) for token in words.tokens)]
        what, *whom = phrase(WORDS["preposition"]).split(heading_words(heading.column.name))
        if whom and what and is_a_flag(heading.column) and not any(word.text in what for word in held):
            continue  # "Parents" does not say "Seen by parent".
        is_told = set(heading.telling) <= set(held)
        # "Incident parts cost" is a cost of incidents, and no number of them.
        names_its_rows = len(held) == 1 and held[0].text == held[0].key and all(one.text != one.key for one in own)
        is_loose = (heading.column.type in MEASURES and not names_its_rows) or is_a_flag(heading.column)
        if is_told or heading.words[-1] in held or (is_loose and set(heading.telling) & set(held)):
            for token in own:
                fit = len(set(held) & set(heading.telling)), len(held), is_told
                known = fits.setdefault(token, {})
                known[heading.column] = max(fit, known.get(heading.column, fit))
    for token, known in fits.items():
        yield token.span, tuple(column for column, fit in known.items() if fit == max(known.values()))


def named_otherwise(columns: Sequence[Column], words: Words) -> Iterator[tuple[Span, tuple[Column, ...]]]:
    """By the glossary, the longest words first."""
    said = [(key, spans) for key, spans in runs(words).items() if key in _SAME or key in _MAY_MEAN]
    said += [(_BY_STEM[token.stem], [token.span]) for token in words.tokens if token.stem in _BY_STEM]
    for key, spans in sorted(said, key=lambda item: -len(item[0])):
        found = _first_called(columns, synonyms(key))
        found = found or tuple(one for sense in _MAY_MEAN.get(key, ()) for one in _first_called(columns, sense))
        yield from ((span, tuple(dict.fromkeys(found))) for span in spans if found)


def _first_called(columns: Sequence[Column], names: Iterable[Key]) -> tuple[Column, ...]:
    called = (tuple(c for c in columns if any(_is_called(one, name) for one in headings_of(c))) for name in names)
    return next(filter(None, called), ())


def _is_called(heading: Heading, name: Key) -> bool:
    """By all its words, by its telling ones, or by its last, unless that is vague."""
    wanted = tokens(" ".join(name))
    ends = [heading.words[-len(name) :], heading.telling[-len(name) :]]
    is_vague = len(name) == 1 and regex.fullmatch(WORDS["vague"], name[0])
    return any(
        len(own) == len(wanted) and all(map(is_form_of, wanted, own))
        for own in (heading.words, heading.telling, *([] if is_vague else ends))
    )
