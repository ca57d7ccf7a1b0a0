"""The terms that keyword search matches: English stems, exact ids, and pairs of Chinese or Japanese characters."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import regex
import Stemmer

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+"
_TOKEN = regex.compile(rf"(?P<unspaced>[{UNSPACED}]+)|{_WORD}(?:[-_./,]{_WORD})*", regex.V1)
_JOINER = regex.compile(r"[-_/]|(?<!\d)[.,]|[.,](?!\d)")
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_HAN = regex.compile(r"\p{Han}")
_HIRAGANA = regex.compile(r"\p{Hiragana}+")
_LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")

_FUNCTION_WORDS = """
a about after all also am an and any are as at be been before being both but by can could d did do does doing during
for from had has have having he her hers him his how i if in into is it its ll m me my of on or our re s she should so
some t than that the their them then there these they this those to us ve was we were what when where which while who
whom whose why will with would you your 的 了 是 在 我 你 吗 嗎 呢 什 么 麼 哪 谁 誰 何 什么 什麼 多少
"""
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

# A stemmer cannot see that "did she buy" asks about "I bought".
_IRREGULAR_VERBS = """
become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught choose:chose,chosen
come:came draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten feel:felt find:found fly:flew,flown
forget:forgot,forgotten get:got,gotten give:gave,given go:went,gone grow:grew,grown hear:heard hold:held keep:kept
know:knew,known lead:led lend:lent lose:lost make:made meet:met pay:paid ride:rode,ridden run:ran say:said see:saw,seen
sell:sold send:sent sing:sang,sung sleep:slept speak:spoke,spoken spend:spent steal:stole,stolen swim:swam
take:took,taken teach:taught tell:told think:thought throw:threw,thrown wear:wore,worn win:won write:wrote,written
"""
_BASE_FORM = {
    form: base for base, forms in (entry.split(":") for entry in _IRREGULAR_VERBS.split()) for form in forms.split(",")
}


class _WordTerms(dict[str, tuple[str, ...]]):
    """Remembers the terms of short words. No term spans a space, and most words have been met before."""

    def __missing__(self, word: str) -> tuple[str, ...]:
        terms = tuple(map(_stem, _tokens(word)))
        if len(self) >= _WORDS_REMEMBERED:
            self.clear()
        if len(word.encode(errors="replace")) <= _LONGEST_REMEMBERED:
            self[word] = terms
        return terms


_WORDS_REMEMBERED, _LONGEST_REMEMBERED = 100_000, 24
_WORD_TERMS = _WordTerms()


def index_terms(text: str) -> list[str]:
    """Every term of a text, in order."""
    return list(chain.from_iterable(map(_WORD_TERMS.__getitem__, text.split())))


def query_terms(text: str) -> list[str]:
    """The distinct terms of a question. Function words count only when there is nothing else."""
    tokens = list(_tokens(text))
    telling = [token for token in tokens if token not in _STOP_WORDS and not _HIRAGANA.fullmatch(token)]
    return list(dict.fromkeys(_stem(token) for token in telling or tokens))


def without_function_words(text: str) -> str:
    return " ".join(word for word in regex.findall(r"\w+", text) if word.lower() not in _STOP_WORDS)


def plain_words(text: str) -> list[str]:
    """Its terms before they are stemmed."""
    return list(_tokens(text))


def irregular_forms(verb: str) -> list[str]:
    return [form for form, base in _BASE_FORM.items() if base == verb]


def is_exact(term: str) -> bool:
    """Whether a term is an id or an amount, for which a similar one is no use. Days and years are not."""
    digits = sum(character.isdigit() for character in term)
    return digits >= 3 and not regex.fullmatch(r"(19|20)\d\d(s|(-\d\d?){0,2})", term)


def _tokens(text: str) -> Iterator[str]:
    plain = text if text.isascii() else _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text))
    for match in _TOKEN.finditer(unicodedata.normalize("NFC", plain).casefold()):
        token = match[0]
        if match["unspaced"]:
            yield from (token[i : i + 2] for i in range(len(token) - 1))
            yield from _HAN.findall(token) if len(token) > 1 else [token]
            continue
        if token.isalpha():
            yield token
            continue
        token = _THOUSANDS.sub("", token)
        parts = _JOINER.split(token)
        if len(parts) > 1 and any(character.isdigit() for character in token):
            yield token
        elif len(parts) == 2 and "-" in token and min(map(len, parts)) <= 2:
            yield "".join(parts)  # "Wi-Fi" and "e-mail" are as often written closed.
        for part in parts:
            yield part
            # "E4417" and OCR's "GBP186.40" hold a number that people search for alone.
            if not part.isalpha():
                yield from (number for number in regex.findall(r"\d[\d.,]{2,}", part) if number != part)


@lru_cache(maxsize=20_000)
def _stem(token: str) -> str:
    if not (token.isascii() and token.isalpha()):
        return token
    # A Stemmer is not safe to share between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(_BASE_FORM.get(token, token)))
