"""Whether a question asks about the archive's themes, and what. `python -m benchmarks.question_kinds` fits the weights.

A word that none of the example questions has is the subject, so that it is not silently dropped.
"""

import json
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Literal, get_args

import numpy as np
import regex

from memory_core.language.phrases import find_phrases
from memory_core.language.phrases.english_tagger import tag
from memory_core.language.phrases.script import sentences_by_language
from memory_core.language.phrases.words import PartOfSpeech
from memory_core.language.terms import index_terms, query_terms
from memory_core.question import kinds
from memory_core.question.crossing_out import phrase
from memory_core.question.kinds import CLASS, Weights
from memory_core.question.vocabulary import NUMBERS, THEME_WORDS, WORDS

Wants = Literal["none", "topics", "complaints", "praise", "rising", "saying"]

WANTS: tuple[Wants, ...] = get_args(Wants)
WORDINGS = kinds.WORDINGS / "themes"
SUBJECT = "X"
SURE, LONGEST_SUBJECT = 0.6, 4
_NEEDS_A_WORD_OF = {"saying": "opinion", "rising": "growth", "praise": "liking", "complaints": "fault"}
_LEAD = rf"(?i)\b(?:{WORDS['before_a_theme']}) (?:the |our |my )?"
_AFTER_A_LEAD = regex.compile(rf"{_LEAD}(\w[\w-]*)")
_NARROWS = phrase(WORDS["narrows_the_themes"])
_TOP = regex.compile(r"(?i)\b(?:top|main|biggest|the) (\d\d?|two|three|four|five|six|seven|eight|nine|ten)\b(?= \w)")
_MAY_NARROW = {PartOfSpeech[name] for name in ("NOUN", "NAME", "TITLE", "ID", "NUMBER", "TIME", "ADJECTIVE", "VERB")}


@dataclass(frozen=True)
class ThemeQuestion:
    wants: Wants
    subject: str = ""
    """The words that narrow it, as in "complaints about the wifi"."""
    top: int | None = None
    is_falling: bool = False
    """It wants the opposite of "rising"."""


def read_theme_question(question: str) -> ThemeQuestion | None:
    """Give it the question without its dates."""
    top = None
    if counted := _TOP.search(question):
        top, question = _number(counted[1]), question[: counted.start(1)] + question[counted.end(1) :].lstrip()
    wants, (start, end), said = wanted(question), _subject_in(question) or (0, 0), question.lower()
    subject, before = question[start:end], question[:start]
    needed = _NEEDS_A_WORD_OF.get(wants)
    if wants == "none" or _NARROWS.search(said) or (needed and not phrase(THEME_WORDS[needed]).search(said)):
        return None
    if not subject:
        is_falling = wants == "rising" and bool(phrase(WORDS["falling"]).search(said))
        return None if wants == "saying" else ThemeQuestion(wants, top=top, is_falling=is_falling)
    is_who_says = regex.search(rf"(?i)\b(?:{WORDS['before_who_says']}) $", before)
    is_one_thing = len(subject.split()) <= LONGEST_SUBJECT and (regex.search(f"{_LEAD}$", before) or wants == "saying")
    return ThemeQuestion(wants, subject, top) if is_one_thing and not is_who_says and wants != "rising" else None


def _number(written: str) -> int:
    return next((int(value) for value, words in NUMBERS.items() if phrase(words).fullmatch(written.lower())), 0) or int(
        written
    )


def wanted(question: str, weights: Weights | None = None) -> Wants:
    known = weights or _fitted()
    scores = np.sum([known.get(feature, [0] * len(WANTS)) for feature in features(question)], axis=0)
    chances = np.exp(scores) / np.exp(scores).sum()
    is_sure = chances[0] <= 1 - SURE and chances[1:].max() >= SURE * chances[1:].sum()
    return WANTS[1 + int(chances[1:].argmax())] if is_sure else "none"


def features(question: str) -> set[str]:
    if span := _subject_in(question):
        question = question[: span[0]] + SUBJECT + question[span[1] :]
    classes = [f"{CLASS}{name}!" for name, words in THEME_WORDS.items() if phrase(words).search(question.lower())]
    pairs = map(" ".join, combinations(classes, 2))
    return {*kinds.features(question), *(f"{term}~" for term in index_terms(question)), *classes, *pairs}


def _subject_in(question: str) -> tuple[int, int] | None:
    """From the first unknown word to the last, and on to the ends of their phrases: "times" in "delivery times"."""
    phrases = [(one.start, one.end) for one in find_phrases(question)]
    is_english = all(language == "en" for language, _, _ in sentences_by_language(question))
    words = [(one.start, one.end) for one in tag(question) if one.tag in _MAY_NARROW] if is_english else phrases
    unknown = [(start, end) for start, end in words if not _is_known(question[start:end], _vocabulary()[0])]
    # The examples' idioms have many words, and "complaints about parking" must not lose one of those.
    unknown += [one.span(1) for one in _AFTER_A_LEAD.finditer(question) if not _is_known(one[1], _vocabulary()[1])]
    spans = unknown + [(start, end) for start, end in phrases if any(start <= one < end for one, _ in unknown)]
    return (min(start for start, _ in spans), max(end for _, end in spans)) if spans else None


def _is_known(word: str, terms: set[str]) -> bool:
    is_listed = any(phrase(words).fullmatch(word.lower()) for words in THEME_WORDS.values())
    return is_listed or terms.issuperset(query_terms(f"{word} {SUBJECT}"))


@cache
def _vocabulary() -> tuple[set[str], set[str]]:
    """The terms of the example questions about themes, and those of them that follow a word such as "about"."""
    lines, heading = [f"about {SUBJECT}"], "[none]"
    for line in (line for path in WORDINGS.glob("*.txt") for line in path.read_text("utf-8").splitlines()[1:]):
        heading = line if line.startswith("[") else heading
        lines += [line] * (heading != "[none]")
    text = "\n".join(lines)
    return set(index_terms(text)), set(index_terms(" ".join(_AFTER_A_LEAD.findall(text))))


@cache
def _fitted() -> Weights:
    weights: Weights = json.loads((WORDINGS / "weights.json").read_bytes())
    return weights
