"""How currencies are written."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from babel import Locale, localedata
from babel.core import get_global
from babel.languages import get_official_languages
from babel.numbers import get_currency_name, get_territory_currencies

from memory_core.language.dates.grammar import any_of

# In capitals these are far more often words.
_WORDS = {"ALL", "BAM", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP"}
_LATELY = 2020
"""Bills in a currency that ended since, such as the kuna, are still in people's archives."""
CODES = {
    code
    for history in get_global("territory_currencies").values()
    for code, _, ended, is_tender in history
    if is_tender and (ended is None or ended[0] >= _LATELY)
} - _WORDS

_NAMES = {
    "USD": "us$ $us usd dollar dollars ドル 美元",
    "EUR": "eur euro euros ユーロ 欧元",
    "GBP": "£gb gbp quid 英镑",
    "JPY": "jpy yen 円 日元",
    "CNY": "cny rmb yuan 元 块 人民币",
    "KRW": "won 원",
    "MYR": "myr rm ringgit",
    "SGD": "sgd s$",
    "CAD": "cad c$",
    "AUD": "aud au$",
    "HKD": "hkd 港元 港币",
    "INR": "inr",
    "IDR": "rp",
    "AED": "dhs",
    "THB": "฿ baht",
    "RUB": "₽",
    "TRY": "₺",
    "UAH": "₴",
    "NGN": "₦",
    "PLN": "zł",
    "CZK": "kč",
}
_SIGNS = {sign.lower(): code for code, sign in Locale("en").currency_symbols.items() if not sign.isalpha()}
_SIGNS |= {name: code for code, names in _NAMES.items() for name in names.split()}
# Each sign that several currencies share, with its meaning where nothing says which.
_SHARED = {
    "$": ("USD", {"USD", "AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "TWD", "ARS", "CLP", "COP"}),
    "¥": (None, {"JPY", "CNY"}),
    "元": ("CNY", {"CNY", "TWD", "HKD"}),
    "kr": (None, {"DKK", "ISK", "NOK", "SEK"}),
    "rs": (None, {"INR", "LKR", "NPR", "PKR"}),
}
SIGN = rf"(?:{any_of(CODES)}|(?i:{any_of(map(re.escape, {*_SIGNS, *_SHARED}))}))"


@cache
def local_writings() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """The signs that currencies have at home, as "Ksh", and their English names, each with what it may stand for.

    They are not in `SIGN`, since many are also words or the names of products, and only a sentence can tell.
    """
    signs, names = defaultdict(set), defaultdict(set)
    for country in get_global("territory_currencies"):
        homes = [f"{language}_{country}" for language in get_official_languages(country, de_facto=True)[:2]]
        for code in get_territory_currencies(country)[:1]:
            for locale in map(Locale.parse, filter(localedata.exists, ["en", *homes])):
                signs[unicodedata.normalize("NFKC", locale.currency_symbols.get(code, code)).rstrip(".\u200f")].add(
                    code
                )
            for count in (1, 2):
                names[get_currency_name(code, count, "en").split(" (")[0].split()[-1].lower()].add(code)
    return dict(signs), dict(names)


def is_familiar(sign: str) -> bool:
    return sign.lower() in _SIGNS or is_shared(sign)


def is_shared(sign: str) -> bool:
    return sign.lower() in _SHARED


def currency_of(sign: str, local: str | None = None) -> str | None:
    """The ISO code for a match of `SIGN`, in a document whose own currency is `local`."""
    if is_shared(sign):
        default, possible = _SHARED[sign.lower()]
        return local if local in possible else default
    return sign if sign in CODES else _SIGNS.get(sign.casefold())


def rules_out(written: str, currency: str) -> bool:
    """Whether an amount's sign, though it names no one currency, cannot be this one: ¥300 is not in euros."""
    signs = re.findall(rf"(?<![a-z])(?:{any_of(map(re.escape, _SHARED))})(?![a-z])", written.lower().replace("￥", "¥"))
    return any(currency not in _SHARED[sign][1] for sign in signs)


def stands_for(written: str, currency: str) -> bool:
    """Whether an amount's only sign is a shared one that can be this currency: $20 can be in CAD."""
    signs = re.findall(SIGN, written)
    return len(signs) == 1 and is_shared(signs[0]) and currency in _SHARED[signs[0].lower()][1]
