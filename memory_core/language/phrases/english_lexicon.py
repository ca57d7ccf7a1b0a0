"""What two bundled dictionaries know of an English word: its usual part of speech, and its base forms."""

import gzip
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from memory_core.language.phrases.words import word_set

_TAGS = Path(__file__).with_name("english_tags.txt.gz")
"""Brill's lexicon. Its credits and licences are in english_tags.LICENSE.txt."""
_LOADING = threading.Lock()
_OWN_SINGULAR = word_set("glasses sunglasses data media clothes jeans shorts goods arms news physics politics people")
_SINGULARS = {"leaves": "leaf", "lives": "life", "bases": "base"}


@cache
def _dictionaries() -> tuple[dict[str, str], Callable[[str], dict[str, tuple[str, ...]]]]:
    from lemminflect import getAllLemmas

    listing = gzip.decompress(_TAGS.read_bytes()).decode()
    rows = (line.split() for line in listing.splitlines() if not line.startswith(";;;"))
    return {row[0]: row[1] for row in rows if len(row) > 1}, getAllLemmas


def usual_tag(word: str) -> str:
    """The most frequent Penn Treebank tag of this exact spelling, or "" when it is not listed."""
    with _LOADING:
        return _dictionaries()[0].get(word, "")


@lru_cache(maxsize=50_000)
def base_forms(word: str) -> dict[str, tuple[str, ...]]:
    """The base forms of a lowercase common word under each part of speech it can be: NOUN, VERB, ADJ or ADV."""
    with _LOADING:
        return _dictionaries()[1](word)


def singular(word: str) -> str:
    """The singular of a lowercase noun. Other words, such as "james", come back unchanged."""
    if word in _OWN_SINGULAR:
        return word
    if forms := base_forms(word).get("NOUN"):
        return _SINGULARS.get(word, forms[0])
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        stem = word[:-1]
        if usual_tag(word) == "NNS" or (usual_tag(stem) == "NN" and usual_tag(word.title()) != "NNP"):
            return stem
    return word
