"""What kind of words would answer a question, from its wording alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from memory_core.language.dates import asks_when
from memory_core.language.phrases.english_tagger import tag
from memory_core.language.phrases.words import PartOfSpeech, Word

Wanted = Literal["date", "time", "amount", "count", "number", "person", "name", "reason"]

_MONEY = "price|cost|rent|fee|salary|budget|deposit|bill|charge|quote"
_WANTED: dict[Wanted, str] = {
    "person": r"^\W*(\w+ )?who(m|se)?\b|誰|谁",
    "reason": r"^\W*(why|how (?!much|many|long|old|far|big|tall|heavy|often))|なぜ|どうして|[为為]什[么麼]",
    "time": r"\bwhat time\b|何時|[几幾][点點]",
    "count": r"\bhow many\b",
    "amount": rf"\bhow much\b.*\b({_MONEY}|pa(y|id)|owe|earn)(e?d|s)?\b|\bwhat (d[io]|will).*\bcost\b"
    r"|\bwhat (did|do|does|will) \w+ (pay|spend|charge) (for|on)\b"
    r"|いくら|多少[钱錢]",
    "number": r"\bhow (much|long|old|far|big|tall|heavy)\b|\bwhat percent|何[人個回時本枚歳]|[几幾]|多少",
    "name": r"^\W*(\w+ )?(where|which)\b|\b(name|called)\b|どこ|哪里|哪裡|哪儿",
}
"""The first that fits: "Who set the price?" wants a person."""
_WANTED_BY_FOCUS: dict[Wanted, str] = {
    "amount": _MONEY,
    "number": "number|pin|extension|size|age|percentage|total|rate",
}
_BEFORE_THE_FOCUS = re.compile(
    r"(?i)\W*(?:(?:what|which)(?:['’]?s| is| are| was| were)?|how (?:many|much)|whose|(?!wh|how))\b"
)
_NOUNS = (PartOfSpeech.NOUN, PartOfSpeech.NAME)
_IN_A_PHRASE = (*_NOUNS, PartOfSpeech.ADJECTIVE, PartOfSpeech.POSSESSIVE, PartOfSpeech.DETERMINER)
_LATEST = re.compile(
    r"\b(now|current(ly)?|latest|newest|nowadays|these days|actually|final(ly)?|in the end|end(ed)? up|eventually)\b"
    r"|今の|今は|現在|結局|最終|现在|目前|最新",
    re.IGNORECASE,
)
_EARLIER = re.compile(
    r"\b(first|original(ly)?|initial(ly)?|old|previous(ly)?|former(ly)?|earlier|before|used? to|planned|expected"
    r"|quoted?|estimated?|supposed)\b(?<!how old)|最初|当初|以前|元々|原[来來本定]|之前",
    re.IGNORECASE,
)
_PICTURE = re.compile(
    r"\b((photo|photograph|picture|image|screenshot|pic)s?|photographed)\b|写真|画像|スクショ|照片|图片|截图",
    re.IGNORECASE,
)
_CODE = re.compile(r"\b(query|sql|script|command|snippet|regex|function|formula|code)\b", re.IGNORECASE)
_REPORTED = re.compile(
    r"\b(sa(y|id)|t(ell|old)|wr[io]te|(suggest|recommend|mention|ask|offer)(ed)?|(advis|promis|propos|agre)ed?)\b",
    re.IGNORECASE,
)
_ASKER = re.compile(r"\b(?:I|my|me|mine|we|our|us)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Intent:
    wants: Wanted | None
    past: bool
    """Its first verb is in the past tense."""
    latest: bool
    """It asks how things stand, or came out."""
    earlier: bool
    """It asks for a value as it first was, which a later one does not overrule."""
    picture: bool
    code: bool
    reported: bool
    """It asks what was said, advised or promised, whether or not that came about."""
    of_asker: bool
    """It says "I" or "we"."""


def read_intent(question: str) -> Intent:
    words = tag(question)
    focus = _focus(question, words)
    wanted = next((kind for kind, pattern in _WANTED.items() if re.search(pattern, question, re.IGNORECASE)), None)
    if wanted in (None, "name"):
        wanted = next((kind for kind, nouns in _WANTED_BY_FOCUS.items() if re.fullmatch(nouns, focus)), wanted)
    flags = (bool(pattern.search(question)) for pattern in (_LATEST, _EARLIER, _PICTURE, _CODE, _REPORTED, _ASKER))
    return Intent("date" if asks_when(question) else wanted, _is_past(words), *flags)


def _focus(question: str, words: Sequence[Word]) -> str:
    """The noun that it asks for, as "breed" in "What breed is her dog?", if any."""
    opening = _BEFORE_THE_FOCUS.match(question)
    rest = [word for word in words if opening and word.start >= opening.end()]
    phrase = takewhile(lambda word: word.tag in _IN_A_PHRASE, rest)
    return next((word.base for word in reversed(list(phrase)) if word.tag in _NOUNS), "")


def _is_past(words: Sequence[Word]) -> bool:
    for word in words:
        text = word.text.lower()
        if word.tag is PartOfSpeech.AUXILIARY:
            return text in ("did", "was", "were", "had")
        if word.tag is PartOfSpeech.VERB:
            return text != word.base and not text.endswith(("s", "ing"))
    return False
