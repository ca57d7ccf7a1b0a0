"""The sentences in which a speaker asserts something in their own voice."""

import re
from collections.abc import Iterator

from memory_core.language.phrases.script import Language, sentences_by_language

_QUESTION = re.compile(r"[?？][\W_]*\Z")
# A quotation with a pronoun or a full stop is somebody's speech; one without is a title or a value.
_QUOTATION = re.compile(
    r'"[^"\n]{1,600}"|“[^“”]{1,600}”|「[^「」]{1,600}」|(?<!\w)[\'‘](?:I|We|My)\b[^\n]{1,600}?[\'’](?!\w)'
)
_SPEECH = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|is|moved)\b|[.。] ?\w|[。我私僕]|です|ます|ました")
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
_LONGEST_SENTENCE = 600  # Beyond this it is a pasted log or table, not something a person said.


def statements(text: str) -> Iterator[tuple[Language, str, int, int]]:
    """Each such sentence's language, text and span. Other people's words in it are blanked out."""
    own = _QUOTED_LINE.sub(_blank, text)
    own = _QUOTATION.sub(lambda match: _blank(match) if _is_speech(match.group()) else match.group(), own)
    for language, start, end in sentences_by_language(text):
        if end - start <= _LONGEST_SENTENCE and not _QUESTION.search(text[start:end]):
            yield language, own[start:end], start, end


def _is_speech(quotation: str) -> bool:
    return bool(_SPEECH.search(quotation)) and not quotation.istitle()


def _blank(match: re.Match[str]) -> str:
    return "|".ljust(len(match.group()))
