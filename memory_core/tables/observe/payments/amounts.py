"""Finds amounts of money as chat has them: "$40", "forty bucks", "三百五十块", and "paid 40 for parking"."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import regex

from memory_core.language.phrases.english_tagger import is_common
from memory_core.tables.observe.payments.grammar import EDGE, Grammar, grammars
from memory_core.tables.records import Value
from memory_core.tables.values import Conventions, ParsedValue
from memory_core.tables.values.currencies import CODES, SIGN, currency_of, local_writings
from memory_core.tables.values.phrases import amounts_in
from memory_core.tables.values.quantities import UNITS, read_money

_DIGITS = r"\d++(?:[.,]\d++)*+"
_NUMBER = re.compile(_DIGITS)
_PAUSE = re.compile(r"(?<!\d),")
_CODE = re.compile(r"(?:(?<=\d)|(?<=\d ))[a-z]{3}\b")
_LONGEST_SIGN = 9
_MAY_BE_A_SIGN = re.compile(rf"(?<![A-Za-z]){SIGN}[. $-]{{0,3}}\Z")
_SIGN_FOLLOWS = re.compile(rf"\w{{0,3}}? ?(?:\w+illion )?{SIGN}(?![A-Za-z])")
_GROUPED = rf"(?:\d{{1,3}}(?: \d{{3}})+(?:[.,]\d\d)?(?!\d)|{_DIGITS}k?)"
_SIGNED_LOCALLY = regex.compile(
    rf"(?<![\w.,:/#-])(?:(?P<sign>\p{{L}}{{1,4}}[\p{{Sc}}/]?)(?P<gap>\.? ?)(?P<figure>{_GROUPED})(?![\w%:/-])"
    rf"|(?P<figure>{_GROUPED}) ?(?P<name>[\p{{L}}\p{{M}}]++)(?!\d))"
)


class Amount(NamedTuple):
    start: int
    end: int
    reading: ParsedValue


def may_have_money(text: str) -> bool:
    """Quick, since every message of an import is asked."""
    lower = text.lower()
    names, verbs = _hints()
    if names.search(lower):
        return True
    numbers = [number.span() for number in _NUMBER.finditer(text)]
    return bool(numbers) and (
        verbs.search(lower) is not None
        or any(_local_currencies(match) for match in _SIGNED_LOCALLY.finditer(text, overlapped=True))
        or any(
            _SIGN_FOLLOWS.match(text, end) or _MAY_BE_A_SIGN.search(text, max(0, start - _LONGEST_SIGN), start)
            for start, end in numbers
        )
    )


def find_amounts(sentence: str, grammar: Grammar, conventions: Conventions) -> list[Amount]:
    """In order. Of two that overlap, the longer is kept."""
    sentence = _PAUSE.sub(" ", sentence)
    sentence = _CODE.sub(lambda code: code[0].upper() if _is_a_code(code[0]) else code[0], sentence)
    names = tuple(name for names in grammar.currencies.values() for name in names)
    # A currency's name follows its number, so "won $25" is in dollars.
    found = [Amount(*one) for one in amounts_in(sentence, conventions)]
    found = [one for one in found if not one.reading.value.written.lower().startswith(names)]
    found += _spoken(sentence, grammar, conventions)
    found += list(_local(sentence, grammar, conventions, is_alone=not found))
    kept: list[Amount] = []
    for amount in sorted(found, key=lambda amount: amount.start - amount.end):
        if amount.reading.value.number and all(amount.end <= one.start or one.end <= amount.start for one in kept):
            kept.append(amount)
    return sorted(kept, key=lambda amount: amount.start)


def _local(sentence: str, grammar: Grammar, conventions: Conventions, *, is_alone: bool) -> Iterator[Amount]:
    """R200 is in rand, but "my P45" and "the R50 for $600" are things."""
    for match in _SIGNED_LOCALLY.finditer(sentence, overlapped=True):
        if not (codes := _local_currencies(match)):
            continue
        sign, figure = match["sign"] or "", match["figure"]
        if sign.isalpha() and sign.isupper() and len(sign) < 3 and re.fullmatch(r"\d+(?:\.\d)?", figure):
            is_a_thing = len(figure) < 3 and grammar.pattern(r"$determiner \Z").search(sentence, 0, match.start())
            if float(figure) < 10 or match["gap"] or is_a_thing or not is_alone:
                continue
        unit = min(codes) if len(codes) == 1 else conventions.currency if conventions.currency in codes else None
        if reading := read_money(figure, replace(conventions, currency=unit), True):
            yield Amount(*match.span(), reading._replace(value=replace(reading.value, written=match[0])))


def _local_currencies(match: regex.Match[str]) -> set[str]:
    signs, names = _local_words()
    word = match["sign"] or match["name"]
    return (signs if match["sign"] else names).get(word if len(word) < 3 and match["sign"] else word.lower(), set())


@cache
def _local_words() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """What may stand before a number, and after one. Short signs keep their case, and plain words are no money."""
    signs, names = local_writings()
    plain = {*UNITS, *(word for grammar in grammars().values() for word in grammar.common | grammar.no_currency)}
    plain |= {name for grammar in grammars().values() for own in grammar.currencies.values() for name in own}
    before = {sign if len(sign) < 3 else sign.lower(): codes for sign, codes in signs.items() if sign not in codes}
    after = {word: codes for word, codes in (before | names).items() if len(word) > 2 or not word.isascii()}
    return (
        {word: codes for word, codes in before.items() if word.lower() not in plain},
        {word: codes for word, codes in after.items() if word not in plain},
    )


def _is_a_code(word: str) -> bool:
    """Typed in small letters, as "czk" is, and no word such as "try"."""
    return word.upper() in CODES and not is_common(word)


@cache
def _hints() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The names of money that need no digit beside them, and the verbs that need no currency."""
    every = grammars().values()
    names = [name for grammar in every for names in grammar.currencies.values() for name in names]
    names += [idiom for grammar in every for idiom in grammar.idioms]
    names += [name for grammar in every for name, size in grammar.numerals.items() if size > 10 and not name.isascii()]
    verbs = "|".join(grammar.expanded("$money_verb|$cents") for grammar in every)
    return re.compile(rf"(?<![a-z])(?:{_any_of(names)})(?![a-z])"), re.compile(verbs)


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True)) or "(?!)"


@cache
def _pattern(grammar: Grammar) -> regex.Pattern[str]:
    numeral = _any_of(grammar.numerals)
    scale = _any_of(name for name, size in grammar.numerals.items() if size >= 100)
    figure = (
        rf"(?<![\d.,:/#-])(?P<figure>(?:{_DIGITS}|$one(?= (?:{scale}))|(?!(?=[a-z])(?:{scale}))(?:{numeral}))"
        rf"(?:(?:[ -]|$within_a_number)?(?:{scale}|(?<!\d ?)(?:{numeral})){EDGE}|(?<=\p{{L}}){_DIGITS})*+)"
    )
    names = _any_of(name for names in grammar.currencies.values() for name in names)
    named = rf"{figure}多? ?(?P<currency>{names})(?P<tenths>(?<=$before_tenths)\d(?![\d\p{{Han}}]))?"
    signed = rf"(?:(?P<sign>\p{{Sc}})|(?=$currency_first)(?P<currency>{names})){figure}"
    idioms = "".join(f"|(?P<idiom>{idiom})" for idiom in grammar.idioms)
    bare = grammar.expanded("$bare").replace("$figure", figure)
    return grammar.pattern(rf"(?:{named}|{signed}|{figure}(?<=$money_by_itself))(?!$no_money){idioms}|{bare}")


def _spoken(sentence: str, grammar: Grammar, conventions: Conventions) -> Iterator[Amount]:
    for match in _pattern(grammar).finditer(sentence):
        if idiom := match.groupdict().get("idiom"):
            if reading := read_money(grammar.idioms[idiom.lower()], conventions, False):
                yield Amount(*match.span(), reading)
        elif reading := _number(match["figure"].lower(), grammar, conventions):
            name, sign = (match["currency"] or "").lower(), match["sign"]
            unit = next((code for code, names in grammar.currencies.items() if name in names), conventions.currency)
            unit = currency_of(sign or name, conventions.currency) or unit
            reading = _number(match["figure"].lower(), grammar, replace(conventions, currency=unit)) or reading
            number = (reading.value.number or 0) + Decimal(match["tenths"] or 0) / 10
            yield Amount(*match.span(), reading._replace(value=Value("money", match[0], number, unit or None)))


def _number(figure: str, grammar: Grammar, conventions: Conventions) -> ParsedValue | None:
    """A last digit straight after an unspaced scale counts tenths of it: 两千五 is 2,500."""
    parts = re.findall(f"{_DIGITS}|{_any_of(grammar.numerals)}", figure)
    total, group, ones, scale, doubt = Decimal(0), Decimal(0), Decimal(0), 1, None
    for part in parts:
        size = grammar.numerals.get(part)
        if size is None:
            if not (digits := read_money(part, conventions, True)):
                return None
            ones, doubt = digits.value.number or ones, digits.doubt
        elif size < 100 and (size != 10 or part.isascii()):
            if ones and not (ones >= 20 and size < 10):
                return None  # "Two fifty" may be 2.50 or 250, and 三四百 is a guess.
            ones, scale = ones + size, scale if size else 1
        elif size >= (1000 if part.isascii() else 10_000):
            total, group, ones, scale = total + ((group + ones) or 1) * size, Decimal(0), Decimal(0), size
        else:
            group, ones, scale = group + (ones or 1) * size, Decimal(0), size
    if ones < 10 and scale > 10 and " " not in figure:
        ones *= scale // 10
    number = total + group + ones
    value = Value("money", figure, number.quantize(1) if scale > 1 and number % 1 == 0 else number)
    return ParsedValue(value, doubt)
