"""Names groups of messages in their own words: by a phrase whose words recur in a group, and lie near its meaning."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from memory_core.labels.scans import LONGEST_LABEL, NONE, tidy
from memory_core.language.phrases import find_phrases
from memory_core.language.phrases.english_tagger import tag
from memory_core.language.phrases.script import sentences_by_language
from memory_core.language.phrases.words import EDGE, PartOfSpeech, Word, word_at, word_set
from memory_core.language.terms import index_terms, query_terms
from memory_core.store.vectors import Vectors

LONGEST_PHRASE, PAIRED_WITHIN, TRIED = 4, 5, 80
# Beside a phrase's cosine with its group: that with the nearest other, the log of the share of the group that has its
# rarest word, and having several words that are often said together.
RIVAL, WIDESPREAD, SEVERAL_WORDS, FOR_A_HABIT = 0.15, 0.1, 0.13, 3
# A second phrase joins the name if it has no word of the first, and brings the name this much nearer the group.
AFTER_ONE_WORD, AFTER_ENOUGH, TELLING, SECONDS_TRIED = 0.01, 0.13, 0.58, 10

_THINGS = (PartOfSpeech.NOUN, PartOfSpeech.NAME)
_AT_AN_END = (*_THINGS, PartOfSpeech.ADJECTIVE, PartOfSpeech.VERB)
_LEFT_OUT = (PartOfSpeech.DETERMINER, PartOfSpeech.POSSESSIVE, PartOfSpeech.AUXILIARY)
_NEGATIONS = word_set("not never no")
_LINKING = word_set("be is was are were been arrive come get look seem")
_PARTICIPLE = ("ed", "en", "ing")
_SAYS_LITTLE = word_set(
    "need want like love make get try think look see say go come keep take put let know remember help use show sound "
    "good great nice cool awesome amazing lovely sure important interesting thing stuff lot"
)
_CODE = re.compile(r"```.*?(?:```|$)", re.DOTALL)
Encode = Callable[[list[str]], Vectors]


class _Phrase(NamedTuple):
    text: str
    terms: frozenset[str]
    merit: float


def name_groups(
    texts: Sequence[Sequence[str]],
    centres: Vectors,
    encode: Encode,
    people: Collection[str] = (),
    taken: Collection[str] = (),
) -> list[str]:
    """`texts` are each group's most typical. No name is given twice, is `taken`, or has one of the `people`.

    It is empty where no phrase will do.
    """
    banned = set(index_terms(" ".join(people)))
    used, names = {_terms(name) for name in (*taken, NONE)}, list[str]()
    for number, own in enumerate(texts):
        phrases = [one for one in _candidates(own, banned) if one.terms not in used][:TRIED]
        name = _best(phrases, encode, centres, number) if phrases else ""
        name = "" if _terms(name) in used else name
        used.add(_terms(name))
        names.append(name[:1].upper() + name[1:])
    return names


def unused_name(taken: Collection[str]) -> str:
    return next(name for number in range(1, len(taken) + 2) if (name := f"Theme {number}") not in taken)


def _best(phrases: list[_Phrase], encode: Encode, centres: Vectors, own: int) -> str:
    vectors = encode([one.text for one in phrases])
    likeness = vectors @ centres.T
    rivals = np.delete(likeness, own, axis=1).max(axis=1, initial=0)
    scores = likeness[:, own] - RIVAL * rivals + [one.merit for one in phrases]
    first, *others = np.argsort(-scores, kind="stable").tolist()
    name: _Phrase = phrases[first]
    for other in others[:SECONDS_TRIED]:
        both, joined = vectors[first] + vectors[other], f"{name.text} & {phrases[other].text}"
        gain = both @ centres[own] / np.linalg.norm(both) - likeness[first, own]
        is_worth_it = gain >= (AFTER_ENOUGH if " " in name.text or likeness[first, own] >= TELLING else AFTER_ONE_WORD)
        if is_worth_it and name.terms.isdisjoint(phrases[other].terms) and len(joined) <= LONGEST_LABEL:
            return joined
    return name.text


def _candidates(texts: Sequence[str], banned: set[str]) -> list[_Phrase]:
    """Each in its commonest spelling, likeliest first."""
    distinct = [_CODE.sub("", text).replace("\n", " . ") for text in dict.fromkeys(texts)]
    holders = Counter(term for text in distinct for term in _terms(text))
    spellings: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    for text in distinct:
        for terms, phrase in {_terms(phrase): phrase for phrase in map(tidy, _phrases(text))}.items():
            is_a_person = not phrase.islower() and not banned.isdisjoint(terms)
            if 1 < len(phrase) <= LONGEST_LABEL and terms and not is_a_person:
                spellings[terms][phrase] += 1
    found = []
    for terms, counts in spellings.items():
        phrase, rarest = counts.most_common(1)[0][0], min(map(holders.__getitem__, terms))
        if rarest >= min(len(distinct), 2):
            is_a_phrase = (" " in phrase) * min((counts.total() - 1) / (FOR_A_HABIT - 1), 1)
            found.append(
                _Phrase(phrase, terms, WIDESPREAD * math.log(rarest / len(distinct)) + SEVERAL_WORDS * is_a_phrase)
            )
    return sorted(found, key=lambda one: (-one.merit, one.text))


def _terms(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))


def _phrases(text: str) -> Iterator[str]:
    for language, start, end in sentences_by_language(text):
        if language != "en":
            yield from (phrase.text for phrase in find_phrases(text[start:end]) if phrase.kind != "id")
            continue
        words = list(_as_in_a_headline(tag(text[start:end])))
        runs = (words[at : at + size] for at in range(len(words)) for size in range(1, LONGEST_PHRASE + 1))
        for run in (*_pairs(words), *runs):
            if _is_a_name(run):
                yield " ".join(word.text if word.tag == PartOfSpeech.NAME else word.text.lower() for word in run)


def _as_in_a_headline(words: list[Word]) -> Iterator[Word]:
    """ "My card isn't working" becomes "card not working"."""
    for before, word in pairwise([EDGE, *words]):
        text = "not" if word.text.lower().endswith(("n't", "n’t")) else word.text.lower()
        if text in _NEGATIONS:
            yield Word(text, "not", PartOfSpeech.ADVERB, 0, 0)
        elif word.tag == PartOfSpeech.VERB and text.endswith(_PARTICIPLE[:2]) and before.base in _LINKING:
            yield replace(word, tag=PartOfSpeech.ADJECTIVE)
        elif word.tag not in _LEFT_OUT:
            yield word


def _pairs(words: list[Word]) -> Iterator[list[Word]]:
    """ "Damaged parcel" from "the parcel arrived damaged", and "cancel booking" from "cancel next week's booking"."""
    for (at, word), (place, thing) in product(enumerate(words), repeat=2):
        if thing.tag == PartOfSpeech.NOUN and abs(place - at) <= PAIRED_WITHIN:
            acts_on = word.tag == PartOfSpeech.VERB and word.text.lower() == word.base and at < place
            is_negated = any(one.base == "not" for one in words[max(min(at, place) - 1, 0) : max(at, place)])
            if (word.tag == PartOfSpeech.ADJECTIVE or acts_on) and not is_negated:
                yield [word, thing]


def _is_a_name(run: list[Word]) -> bool:
    """ "Transfer failed" and "change PIN" are names. "Driver ran" and "really important" are pieces of sentences."""
    for word in run:
        is_finite = word.tag == PartOfSpeech.VERB and not word.text.lower().endswith((word.base, *_PARTICIPLE))
        may_be_within = word.tag in (*_AT_AN_END, PartOfSpeech.PREPOSITION) or word.base == "not"
        if is_finite or not may_be_within or word.base in _SAYS_LITTLE:
            return False
    is_whole = run[0].tag in _AT_AN_END and run[-1].tag in _AT_AN_END
    if run[-1].tag == PartOfSpeech.VERB and not run[-1].text.endswith(_PARTICIPLE[:2]):  # It may have lost its "not".
        is_whole = is_whole and word_at(run, len(run) - 2).base == "not"
    return is_whole and any(word.tag in _THINGS for word in run) and len({word.base for word in run}) == len(run)
