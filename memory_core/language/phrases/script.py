"""Which language's rules read a sentence, judged by its script."""

import re
from functools import lru_cache
from typing import Literal

from memory_core.language.code import without_code
from memory_core.language.sentences import sentence_spans

Language = Literal["en", "ja", "zh"]

KANA = r"\u3041-\u30fa\u30fc-\u30ff\uff66-\uff9f"
HAN = r"\u3005\u3400-\u9fff\uf900-\ufaff"

_KANA = re.compile(f"[{KANA}]")
_CJK = re.compile(f"[{KANA}{HAN}]")
_LOWERCASE_WORD = re.compile(r"(?<![\w./-])[a-z]+(?= )", re.ASCII)
_CHINESE_GRAMMAR = re.compile("[的了是我你他她們這那嗎呢吧很在沒]")


@lru_cache(maxsize=1)  # Phrases, facts and aliases each ask about the same text in turn.
def sentences_by_language(text: str) -> tuple[tuple[Language, int, int], ...]:
    """Each sentence's language and span. "en" stands for every script but Japanese and Chinese.

    Fenced code is no language, and is left out.
    """
    prose = without_code(text)
    has_kana = bool(_KANA.search(text))
    return tuple((_language(text[start:end], has_kana), start, end) for start, end in sentence_spans(prose))


def _language(sentence: str, text_has_kana: bool) -> Language:
    characters = "".join(_CJK.findall(sentence))
    if not characters or len(characters) <= 2 * len(_LOWERCASE_WORD.findall(sentence)):
        return "en"
    if _KANA.search(characters):
        return "ja"
    if _CHINESE_GRAMMAR.search(characters) or not _fits(characters, "cp932"):
        return "zh"
    # Labels such as 家賃 have no kana, but use forms that simplified Chinese lacks.
    return "ja" if text_has_kana or not _fits(characters, "gb2312") else "zh"


def _fits(characters: str, character_set: str) -> bool:
    return b"?" not in characters.encode(character_set, "replace")
