"""Where a bill comes from, and so its language, currency and order of day and month.

No one clue is trusted. A hotel bill has its guest's address too, and OCR invents the odd sign, so each clue adds to
the score of the countries that it fits.
"""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from statistics import median_low
from typing import Any

import phonenumbers
from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.languages import get_official_languages
from babel.numbers import get_decimal_symbol, get_territory_currencies

from memory_core.tables.observe.bills.lexicon import Lexicon, entries, fold, languages_in, letters, lexicon_of
from memory_core.tables.values import Conventions, conventions_of
from memory_core.tables.values.conventions import signs_in
from memory_core.tables.values.currencies import CODES, currency_of, is_familiar, is_shared
from memory_core.tables.values.days import find_dates

_CALLING_CODE, _MARK, _PLACE, _DOMAIN, _LOCAL_PHONE, _HINT = 4, 3, 2, 2, 1, 0.5
_MOST_FOR_LANGUAGE, _SIGN = 3, 3
_SURE_LEAD, _SOME_LEAD = 2, 1

GUESSED_CURRENCY = "The bill does not name its currency"
PLAIN_DOLLARS = "The bill does not show whose dollars these are."
DOUBT_OF_CURRENCY = re.compile(rf"{GUESSED_CURRENCY}[^.]*\.|{re.escape(PLAIN_DOLLARS)}")

_ABROAD = re.compile(r"(?:\+|(?<=[a-z][.: ])00|(?<=: )00) ?\(?[1-9][\d ()./-]{7,18}\d", re.IGNORECASE)
_NORTH_AMERICAN = re.compile(r"(?<![\d-])(?:1-)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[ .-]\d{4}(?![\d-])")
_NATIONAL = re.compile(r"\(?\d[\d ()/-]{6,14}\d")
_WEB = re.compile(
    r"(?:(?:www\.|@|//)[\w.-]+|\w\.com?)\.([a-z]{2})\b(?!\.\w)|[a-z]{5}\.(?!no|in|id)([a-z]{2})\b(?!\.\w)"
)
_PRICE = re.compile(r"\d[.,]\d\d\b(?![./-]\d)|[$€£¥] ?\d")
_NUMBERED = re.compile(r"\b[A-Za-z]{2} ?\d+\b(?![.,/-]\d)")
_MONTH_FIRST = re.compile(r"\b[A-Z][a-z]{2,8} \d\d?, ?20\d\d|\b(?:0?[1-9]|1[0-2])/(?:1[3-9]|[23]\d)/(?:20)?\d\d")
_IN_DIGITS = re.compile(r"(?<![\d/.-])([0-3]?\d)([/.-])([0-3]?\d)\2((?:20)?\d\d)(?![\d/.-]\d(?!:))")


@dataclass(frozen=True)
class Origin:
    lexicon: Lexicon
    conventions: Conventions
    doubt: str | None
    """About its currency."""
    groups_by_space: bool
    """1 234,50 is one amount, and not a count and a price."""


def origin_of(text: str, said: date | None) -> Origin:
    text = unicodedata.normalize("NFKC", text)
    # Among prices with cents, RM 412 is a room.
    priced = _NUMBERED.sub("", text) if len(re.findall(r"\d[.,]\d\d\b(?![./-])", text)) > 2 else text
    spoken = languages_in(text)
    languages = sorted((x for x in spoken if spoken[x] >= max(1.5, *spoken.values()) / 3), key=lambda x: -spoken[x])
    lexicon = lexicon_of(tuple(languages))
    priced = _without_streets(priced, lexicon)
    general, signs = conventions_of(priced, said), signs_in(priced)
    dated = find_dates(text, replace(general, languages=tuple(languages)))
    day = median_low([found.value.day for *_, found in dated if found.value.day] or [said or date.today()])
    scores: dict[str, float] = defaultdict(float)
    for country, weight in (*_clues(text, lexicon), *_by_language(spoken)):
        scores[country] += weight
    # A code may stand in a heading, away from any amount. A rare one is more often a word, as in RON 95.
    likely_codes = {_currency_in(country, day) for country in scores if scores[country] >= _PLACE}
    codes = CODES.intersection(re.findall(r"\b[A-Z]{3}\b", _without_streets(text, lexicon))).difference(signs)
    signs += sorted(code for code in codes if is_familiar(code) or code in likely_codes)
    _weigh_writing(scores, text, lexicon, signs, general, day)
    currency, doubt = _currency(scores, signs, general, day)
    likely = [country for country, score in scores.items() if score > max(max(scores.values()) - _SOME_LEAD, 1)]
    if len(likely) == 1:
        languages += [x for x in get_official_languages(likely[0])[:1] if x not in (*languages, "en") and _locale(x)]
    orders = {_order(country) for country in likely}
    day_first = general.day_first if not orders else {"dm": True, "md": False}.get("".join(orders))
    if orders and max(scores.values()) < _MARK:
        day_first = general.day_first
    lexicon = lexicon_of(tuple(languages))
    meanings = {meaning for line in text.split("\n") for meaning in lexicon.meanings(line)}
    shown = _shown_order(text, "ym" in orders, is_stay(meanings))
    # A country may have its own names for months, as Austria has.
    dialects = filter(_locale, (f"{language}_{country}" for language in languages[:1] for country in likely))
    day_first = day_first if shown is None else shown
    conventions = Conventions(said, currency, day_first, general.decimal_comma, "ym" in orders, (*languages, *dialects))
    return Origin(lexicon, conventions, doubt, general.decimal_comma is not False)


def is_stay(meanings: set[str]) -> bool:
    """Whether a page with such words is a hotel's bill."""
    return len(meanings & {"stay", "arrival", "departure"}) > 1 and "stay" in meanings


def is_place(name: str) -> bool:
    return letters(name) in _places()


@cache
def _countries() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("countries.toml").read_text("utf-8"))


@cache
def _locale(name: str) -> Locale | None:
    try:
        return Locale.parse(name)
    except (UnknownLocaleError, ValueError):
        return None


@cache
def _places() -> dict[str, str]:
    """The country of each country's name and each large city."""
    zones = get_global("zone_territories")
    named = [(zone.rpartition("/")[2], country) for zone, country in zones.items() if country != "AQ"]
    named += [(name, country) for country, name in Locale("en").territories.items() if country in zones.values()]
    for country, known in _countries().items():
        own = _locale(f"und_{country}") or Locale("en")
        named += [(name, country) for name in (*entries(known.get("cities", "")), own.territories[country])]
    # Iceland's own name is an English word.
    return {letters(name): country for name, country in named if letters(name) != "island"}


def _without_streets(text: str, lexicon: Lexicon) -> str:
    """A street, or the word for one, may spell a currency: Moda Cad. is in Istanbul."""

    def kept(line: str) -> str:
        for meaning, start, end in reversed(lexicon.words(line)) if not _PRICE.search(line) else ():
            if meaning == "street":
                line = re.sub(r"\w+ \Z", "", line[:start]) + "_" + re.sub(r"\A \w+", "", line[end:])
        return line

    return "\n".join(map(kept, text.split("\n")))


def _clues(text: str, lexicon: Lexicon) -> Iterator[tuple[str, float]]:
    places: dict[str, float] = defaultdict(float)
    for line in text.split("\n"):
        for country, weight in _places_in(line) if not _PRICE.search(line) else ():  # Not a turkey sandwich.
            places[country] = max(places[country], weight)
    yield from places.items()
    for country, known in _countries().items():
        marks = sum(bool(re.search(mark, text, re.MULTILINE)) for mark in known.get("marks", ()))
        hints = len(set(entries(known.get("hints", ""))).intersection(re.findall("[a-z]+", fold(text))))
        if marks or hints:
            yield country, _MARK * min(marks, 1.5) + _HINT * min(hints, 5)
        if "never" in known and re.search(known["never"], text):
            yield country, -_PLACE
    endings = {"".join(found).upper().replace("UK", "GB") for found in _WEB.findall(text.lower())}
    yield from ((country, _DOMAIN) for country in sorted(endings & _countries().keys() - {"CO"}))
    yield from ((country, _CALLING_CODE) for country in _called(_ABROAD.findall(text), "GB"))
    yield from ((country, _MARK) for country in _called(_NORTH_AMERICAN.findall(text), "US"))


def _places_in(line: str) -> Iterator[tuple[str, float]]:
    """An address ends in its town or country, or has it beside a postcode. Jordan may also be a road or a waiter."""
    folded = fold(line)
    words = list(re.finditer(r"[^\W\d_]+", folded))
    for first in range(len(words)):
        for last in range(first, min(first + 3, len(words))):
            if country := _places().get("".join(word[0] for word in words[first : last + 1])):
                before, after = folded[: words[first].start()], folded[words[last].end() :]
                is_last = not re.match(r" ?[^\W\d_]", after) or before.endswith(", ")
                is_usual = (country in _countries() and not before.rstrip().endswith(":")) or before.endswith(", ")
                yield country, _PLACE if (is_last and is_usual) or re.search(r"\d{4}\W*\Z", before) else _HINT


def _called(numbers: list[str], country: str) -> list[str]:
    """The countries of these phone numbers, as dialled from this one. Free numbers serve several."""
    found = set()
    for written in numbers:
        for match in phonenumbers.PhoneNumberMatcher(written, country):
            if phonenumbers.number_type(match.number) != phonenumbers.PhoneNumberType.TOLL_FREE:
                found.add(phonenumbers.region_code_for_number(match.number) or "")
    return sorted(filter(str.isalpha, found))


def _by_language(spoken: dict[str, float]) -> Iterator[tuple[str, float]]:
    """A language points most to the country where most speak it. One or two words may be on a menu anywhere."""
    for language, count in spoken.items():
        if count == max(spoken.values()) and count >= 1:
            weight, home = min(count, _MOST_FOR_LANGUAGE), get_global("likely_subtags")[language][-2:]
            for country in dict.fromkeys([home, *_countries()]):
                if country == home or language in get_official_languages(country, de_facto=True):
                    yield country, weight if country == home else weight / 2


def _weigh_writing(
    scores: dict[str, float], text: str, lexicon: Lexicon, signs: list[str], general: Conventions, day: date
) -> None:
    """Tells apart the countries that other clues have put forward."""
    lines = (line for line in text.split("\n") if "phone" in lexicon.meanings(line))
    phones = [number for line in lines for number in _NATIONAL.findall(line)][:2]
    for country in scores:
        own, locale = _currency_in(country, day), _locale(f"und_{country}")
        scores[country] += _LOCAL_PHONE * (scores[country] >= _PLACE and country in _called(phones, country))
        fitting = [sign for sign in signs if currency_of(sign, own) == own]
        if 4 * len(fitting) < len(signs):
            scores[country] -= _SIGN
        elif not all(map(is_shared, fitting)):
            scores[country] += _SIGN
        scores[country] += 2 * _HINT * (_order(country) == "md" and bool(_MONTH_FIRST.search(text)))
        # Tills everywhere may print a point, but a comma only where it is the custom.
        scores[country] -= _PLACE * bool(general.decimal_comma and locale and get_decimal_symbol(locale) == ".")


def _currency_in(country: str, day: date) -> str | None:
    return next(iter(get_territory_currencies(country, day)[-1:]), None)


def _currency(
    scores: dict[str, float], signs: list[str], general: Conventions, day: date
) -> tuple[str | None, str | None]:
    by_currency: dict[str | None, float] = {}
    for country in sorted(scores, key=lambda country: -scores[country]):
        by_currency.setdefault(_currency_in(country, day), scores[country])
    (local, best), (_, rival), *_ = [*by_currency.items(), (None, 0), (None, 0)]
    lead = best - max(rival, 0)
    local = local if lead >= _SOME_LEAD and best > 1 else None
    votes = Counter(filter(None, (currency_of(sign, local or general.currency) for sign in signs)))
    # A card slip or a hotel may give the sum in the guest's currency too, and OCR may invent one sign.
    if local and (3 * votes[local] >= max(votes.values(), default=0) or (votes.total() == 1 and best >= _MARK)):
        is_sure = (lead >= _SURE_LEAD and best >= _MARK) or (bool(signs) and local == general.currency)
        is_named = any(not is_shared(sign) and currency_of(sign) == local for sign in signs)
        return local, None if is_sure or is_named else f"{GUESSED_CURRENCY}, and {local} is a guess."
    if all(map(is_shared, signs)):
        return general.currency, PLAIN_DOLLARS if general.currency == "USD" else None
    return votes.most_common(1)[0][0], None


def _order(country: str) -> str:
    """The first two parts of its short dates: "dm", "md" or "ym"."""
    locale = _locale(f"und_{country}")
    parts = dict.fromkeys(re.findall("[dmy]", locale.date_formats["short"].pattern.lower())) if locale else "dm"
    return "".join(parts)[:2]


def _shown_order(text: str, may_lead_with_year: bool, is_hotel: bool) -> bool | None:
    """Whether the day comes first, by dates that can be read only one way, or by the nights of a stay."""
    found = _IN_DIGITS.findall(text)
    pairs = {(int(one), int(two)) for one, _, two, year in found if len(year) == 4 or not may_lead_with_year}
    shown = {one > 12 for one, two in pairs if 0 < min(one, two) <= 12 < max(one, two) <= 31}
    if is_hotel and not shown and len(pairs) > 1:
        firsts, seconds = zip(*pairs, strict=True)
        shown = {len(set(firsts)) > 1} if 1 in (len(set(firsts)), len(set(seconds))) else shown
    return shown.pop() if len(shown) == 1 else None
