"""Other names for a person, where a message says so in as many words."""

import re

from memory_core.language.facts.statements import statements
from memory_core.language.phrases.english_vocabulary import CLOSED_CLASS

_WORD = r"[A-ZÀ-Þ][^\W\d_]+(?:-[^\W\d_]+)?"
_NAME = rf"{_WORD}(?: {_WORD}){{0,2}}"
_ALIAS = rf"""["“']?(?P<alias>{_NAME})\b(?!['’]s)"""
_CLAUSE = r"(?:^|[,;:!(–—-] ?|\b(?:but|and|so) )"
_CLAUSE_END = r"""(?=["”']? ?(?:$|[^\w\s]|(?:for short|please|instead|now|from now|if|and|but|these days|at|here)\b))"""
_CJK_NAME = r"[「“]?(?P<alias>[^\s、。，,「」“”]{1,8}?)[」”]?"
_CJK_CLAUSE = r"(?:^|[、，,])"
_PATTERNS = {
    "en": [
        re.compile(
            rf"{_CLAUSE}(?i:(?:(?:please|just|you can|feel free to) ){{0,2}}call me"
            r"|(?:everyone|everybody|people|most people|(?:my )?friends|they) (?:just )?calls? me"
            rf"|i (?:usually |also )?go by|my (?:nick)?name(?: is|['’]s)) {_ALIAS}{_CLAUSE_END}"
        ),
        re.compile(
            rf"\b(?P<name>{_NAME}),? \(?(?:aka|AKA|a\.k\.a\.?|(?:also|better) known as|(?:who )?goes by) "
            rf"{_ALIAS}{_CLAUSE_END}"
        ),
    ],
    "ja": [
        re.compile(
            rf"{_CJK_CLAUSE}(?:(?:私|僕|俺)(?:のこと)?[はを])?(?:気軽に|これからは)?(?![^、]*[はをに])"
            rf"{_CJK_NAME}(?:と|って)呼んで(?:ください|下さい|ね|くれ|いいよ)?\W*$"
        )
    ],
    "zh": [
        re.compile(
            rf"{_CJK_CLAUSE}(?:你们?|大家)?(?:可以|就|都|请|以后)+叫我{_CJK_NAME}(?:就好|就行|就可以|吧)?了?(?=\W|$)"
        ),
        re.compile(rf"{_CJK_CLAUSE}叫我{_CJK_NAME}(?:就好|就行|就可以|吧)了?(?=\W|$)"),
    ],
}
# 叫我 and 呼んで also mean "tell me to" and "summon".
_NOT_A_NAME = re.compile("[去来來做买買别別不等起给給要一]")


def find_aliases(text: str) -> list[tuple[str | None, str]]:
    """(name, other name) pairs from "call me Kit" or "Katherine, aka Kit". A name of None is the speaker."""
    pairs = []
    for language, sentence, _, _ in statements(text):
        for match in (match for pattern in _PATTERNS[language] for match in pattern.finditer(sentence)):
            name, alias = match.groupdict().get("name"), match["alias"]
            if name:
                name = " ".join(part for part in name.split() if part.lower() not in (*CLOSED_CLASS, "meet"))
            is_name = alias.split()[0].lower() not in CLOSED_CLASS and not (
                language == "zh" and _NOT_A_NAME.search(alias)
            )
            if is_name and name != "":
                pairs.append((name, alias))
    return list(dict.fromkeys(pairs))
