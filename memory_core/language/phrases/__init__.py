"""The names, things and ids that a text mentions. They become the graph's cues and tags.

Each language has a tagger, which turns a sentence into `Word`s with one shared set of tags, and a chunker, which
groups those into phrases. A language without its own module yields only names and ids.
"""

from memory_core.language.phrases import chinese, english, japanese
from memory_core.language.phrases.phrase import Phrase, phrase_key
from memory_core.language.phrases.script import sentences_by_language

__all__ = ["Phrase", "find_phrases", "phrase_key"]

_CHUNKERS = {"en": english.phrases, "ja": japanese.phrases, "zh": chinese.phrases}


def find_phrases(text: str) -> list[Phrase]:
    """Every mention in reading order. A name inside a thing ("Lisbon flat") is also given on its own."""
    return [
        phrase
        for language, start, end in sentences_by_language(text)
        for phrase in _CHUNKERS[language](text[start:end], start)
        if phrase.key
    ]
