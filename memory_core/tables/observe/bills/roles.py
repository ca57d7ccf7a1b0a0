"""The part that a label gives to the amount beside it, from what its words mean."""

import re
from typing import Literal

from memory_core.tables.observe.bills.lexicon import Lexicon, letters
from memory_core.tables.values.currencies import SIGN

Role = Literal[
    "final", "due", "total", "net", "subtotal", "balance", "price",
    "tax", "taxes", "service", "tip", "delivery", "discount", "rounding",
    "cash", "card", "paid", "deposit", "change", "count", "aside",
]  # fmt: skip
SUMS: tuple[Role, ...] = ("final", "due", "total", "subtotal")
CHARGES: tuple[Role, ...] = ("tax", "service", "tip", "delivery")
PAYMENTS: tuple[Role, ...] = ("cash", "card", "paid", "deposit")

_SUM = "(?:total|final|amount|price)"
# Each is searched for in the meanings of a label's words, and the first that fits decides.
_GRAMMAR: tuple[tuple[Role, str], ...] = (
    ("aside", "aside|suggested"),
    ("count", "count$|total count"),
    ("change", "change"),
    ("subtotal", "excl rounding"),
    ("final", f"(?:after|incl) rounding|rounded|total (?:amount )?rounding|{_SUM} (?:after|incl) tip"),
    ("rounding", "rounding"),
    ("total", f"{_SUM}.* (?:after|incl) (?:discount|service|delivery)|total.* after"),
    ("subtotal", f"{_SUM}.* excl|^excl|subtotal"),
    ("discount", "discount"),
    ("subtotal", "count total"),
    ("tax", "contains (?:.* )?tax|total contains|^contains|tax contains"),
    ("total", "^tax incl (?:amount|price)|total tax incl"),
    ("taxes", "^tax (?:incl )?total|^total (?:amount )?tax|^incl tax"),
    ("tax", f"^tax (?:{_SUM}|due)"),
    ("tip", "^(?:total )?tip"),
    ("deposit", "^(?:total )?deposit"),
    ("due", "due"),
    ("final", f"final|invoice {_SUM}|total invoice"),
    ("net", f"^net(?: {_SUM})*$|^total net$|^net total"),
    ("paid", "total (?:amount )?(?:paid|cash|card)|^(?:cash|card|paid) total|amount (?:paid|cash)"),
    ("total", f"total|gross|^{_SUM}.* incl"),
    ("balance", "^balance"),
    ("cash", "cash"),
    ("card", "card"),
    ("service", "^(?:incl )?service"),
    ("delivery", "^delivery"),
    ("tax", "^(?:incl |amount |stay )?tax(?! number)"),
    ("paid", "^amount(?: amount)?$|paid"),
    ("price", f"^(?:ticket |{_SUM} )?{_SUM}$"),
)
_RULES = [(role, re.compile(rf"\b(?:{pattern})\b")) for role, pattern in _GRAMMAR]
_MEANINGS = {word for _, pattern in _GRAMMAR for word in re.findall(r"[a-z]+", pattern)}
_TELLING_AT_THE_END = ("total", "final", "due", "subtotal", "tax", "card", "discount")
_NO_WORDS = re.compile(rf"[\d.,]+ ?%|(?<![^\W\d_]){SIGN}(?![^\W\d_])|[xX*#]{{3,}}")


def bare(label: str) -> str:
    """Without rates, currencies and the masked part of a card's number."""
    return _NO_WORDS.sub(lambda match: " " * len(match[0]), label)


def role_of(label: str, lexicon: Lexicon) -> Role | None:
    text = bare(label)
    # In "Total (3 items)" and "Total items: 3" the count is given already.
    is_counted = any(map(str.isdigit, text))
    words = [word for word in lexicon.words(text) if word.meaning != "count" or not is_counted]
    telling = [word for word in words if word.meaning in _MEANINGS]
    if not telling:
        return None
    if telling[-1].meaning == "number" and not label[telling[-1].end :].strip(" .:"):
        return "aside"
    # "Birthday card" and "chicken tender" are things bought.
    is_leading = len(letters(text[: words[0].start])) <= 1 and words[0].meaning != "price"
    if not is_leading and lexicon.share_known(text) < 0.5 and telling[-1].meaning not in _TELLING_AT_THE_END:
        return None
    meanings = " ".join(word.meaning for word in telling)
    role = next((role for role, rule in _RULES if rule.search(meanings)), None)
    # A total that names a rate, but no tax, covers only the goods at that rate.
    is_part = role == "total" and re.search(r"\d ?%", label) and not re.search("tax|incl", meanings)
    return "subtotal" if is_part else role
