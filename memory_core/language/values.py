"""What kind of value a few words give, and whether their sentence offers it as a plan or as a change."""

import re
from typing import Literal

from memory_core.language.dates.tense import MOVED, MOVED_CHINESE, MOVED_JAPANESE

Shape = Literal["date", "amount", "time", "code", "number"]

AMOUNT = re.compile(
    r"[$£€¥￥]\s?\d|\d[.,]\d\d\b|\d\s?万?[円元块€]|\b(?:dollars|pounds|euros?|bucks|quid|yen|rupees|pesos|francs|kron[eo]r|cents)\b"
)
CLOCK = re.compile(r"\b\d\d?(?:[:.]\d\d)?\s?[ap]\.?m\b|\b\d\d?:\d\d\b|\b(?:noon|midnight)\b", re.IGNORECASE)
_SPELLED = (
    r"one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand"
)
_SHAPES: dict[Shape, re.Pattern[str]] = {
    "time": CLOCK,
    "amount": AMOUNT,
    "code": re.compile(r"(?<!\S)(?=\S*\d)(?=[A-Za-z]\S*-)\S{5,}"),
    "number": re.compile(
        rf"\d|\b(?:{_SPELLED}|dozen|half|once|twice|few|couple|several|an? (?:hour|day|week|month|year))\b"
        r"|[一二两三四五六七八九十百千万]",
        re.IGNORECASE,
    ),
}
_MOVE = re.compile(rf"(?i)\b{MOVED}\b|{MOVED_JAPANESE}|{MOVED_CHINESE}")
_CHANGE = re.compile(
    r"(?i)\b(?:now|new|instead|actually|in the end|final(?:ly)?|came (?:to|in at)|ended up|turned out"
    r"|correction|(?:go(?:es|ing)?|went|gone|rais\w+|ris\w+|rose|increas\w+|dropp\w+|cut|up|down)"
    r"(?: to|\b[^.!?]{0,40} from \S*\d\S* to))\b"
)
_TENTATIVE = re.compile(
    r"(?i)\b(?:target\w*|hop(?:es?|ing)|budget\w*|quot(?:es?|ed)|estimat\w+|expect\w*|plan(?:s|ned|ning)?|aim\w*"
    r"|propos\w+|should|probably|maybe|might|reckons?|will|going to|gonna|want to|would|could)\b|['’]ll\b"
)


def shape_of(words: str) -> Shape | None:
    """Never "date", which takes the day that they were said."""
    return next((shape for shape, pattern in _SHAPES.items() if pattern.search(words)), None)


def tells_of_a_move(text: str) -> bool:
    return _MOVE.search(text) is not None


def without_the_move(text: str) -> str:
    return _MOVE.sub(" ", text)


def tells_of_a_change(text: str) -> bool:
    return tells_of_a_move(text) or _CHANGE.search(text) is not None


def is_tentative(text: str) -> bool:
    """A plan, a hope or an estimate, which what then happens overrules."""
    return _TENTATIVE.search(text) is not None
