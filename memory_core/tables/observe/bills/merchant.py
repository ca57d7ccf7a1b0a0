"""Who issued a bill.

Any phrase that could be a name is scored: by its place and size, by a form of company or a trade, and by whether the
web address, a greeting or another line repeats it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import median
from typing import NamedTuple

from memory_core.tables.observe.bills.lexicon import Lexicon, fold, letters
from memory_core.tables.observe.bills.origin import is_place
from memory_core.tables.observe.labels import length_in_words
from memory_core.tables.observe.page import Line, Piece, phrases_of, text_of
from memory_core.tables.records import Observation

_HEAD_LINES = 8
_LONGEST = 8
_LOGO = 1.4
"""Letters this many times the usual height are drawn, and OCR often misreads them."""
_WIDEST_SLIP = 35
"""In heights of a line. A wider bill is addressed to its customer, like a letter."""
_ENOUGH, _SURE = 2, 3
_PRICE = re.compile(r"\d[.,]\d\d(?![\d./-])\W?\w{0,3}\Z")
_DOMAIN = re.compile(
    r"(?:www\.|@|//)?(?:[a-z\d-]+\.)*?([a-z\d-]{3,})\.(?:com?\.[a-z]{2}|com|net|org|[a-z]{2})(?![\w.])"
)
_WEB = re.compile(r"www\.|@|https?:|\.(?:com|net|org)\b|[a-z]\.[a-z]{2}(?:/|\Z)")
_ENDS_A_NAME = re.compile(r" ?[(|•·,]| ?#\d| - \d| ?\+?\d[\d -]{4,}")
_HOUSE_NUMBER = re.compile(r"^\d+[a-z]?,? \w+ \w|\w \d+[a-z]?$")
_UNFINISHED = re.compile(r"(?:&|\b(?:and|of|the|und|et|de|del|des|du|la|le))\n|\n&", re.IGNORECASE)
_NAMING = ("trade", "legal")
_NO_NAME = {"receipt", "invoice", "order", "quote", "statement", "greeting", "phone", "date", "issued"}


class _Name(NamedTuple):
    piece: Piece
    line: int
    is_greeted: bool
    is_company: bool


def find_merchant(lines: list[Line], lexicon: Lexicon, *, is_stay: bool) -> Observation | None:
    priced = (at for at, line in enumerate(lines) if len(line) > 1 and _PRICE.search(line[-1].plain))
    head = min(next(priced, _HEAD_LINES), _HEAD_LINES)
    usual = median(piece.height for line in lines for piece in line)
    is_letter = is_stay or max(line[-1].right for line in lines) > _WIDEST_SLIP * usual
    if not (names := list(_names(lines, lexicon, is_letter))):
        return _web_name(lines)
    texts = [fold(text_of(line)) for line in lines]
    domains = {letters(name) for text in texts if _WEB.search(text) for name in _DOMAIN.findall(text)}
    # Those that may repeat a name. An address repeats its town.
    worded = {at: letters(text) for at, text in enumerate(texts) if not (_WEB.search(text) or re.search(r"\d\d", text))}
    labels = {name for name in names if _is_label(name.piece.plain, lexicon)}
    leading = [name for name in names if name.line < head and name not in labels]

    def score(name: _Name) -> float:
        piece, own = name.piece, _distinctive(name.piece.plain, lexicon)
        is_trade = any("trade" in lexicon.meanings(part.plain) for part in _whole(name, lines, lexicon, usual))
        others = (text for at, text in worded.items() if at != name.line)
        is_addressed = _has_street(lines[name.line + 1 :][:1], lexicon)
        size = min(max(4 * (piece.height / usual - 1.15), 0), 2)
        place = max(3 - 0.75 * leading.index(name), 1) - 1.25 * is_stay if name in leading else size - 1
        return (
            place
            + max(size, 2 * name.is_company)
            + 4 * name.is_greeted
            + (3 if is_stay else 1.5) * is_trade
            - 2 * bool(_HOUSE_NUMBER.search(piece.plain) and not is_trade and not name.is_company)
            + 3.5 * any(_echoes(domain, own, letters(piece.plain)) for domain in domains)
            + (len(own) >= 4 and any(own in other for other in others))
            + 0.25 * is_addressed
            - 2 * (name in labels)
            - 3 * (piece.confidence < 0.8)
        )

    scores = {name: score(name) for name in names}
    best = max(names, key=scores.__getitem__)
    if scores[best] < _ENOUGH:
        return _web_name(lines)
    doubt = "This may not be the merchant's name." if scores[best] < _SURE else None
    if best.piece.height >= _LOGO * usual:
        printed = (name for name in names if name is not best and (name in leading or name.is_greeted))
        best = next((name for name in printed if _spells_out(name.piece, best.piece, usual)), best)
    parts = _whole(best, lines, lexicon, usual)
    observed = parts[0].observed("merchant")
    whole = replace(observed.value, written=" ".join(part.text for part in parts))
    return replace(observed, value=whole, doubt=observed.doubt or doubt)


def _web_name(lines: list[Line]) -> Observation | None:
    """Where the name is only in a logo that OCR cannot read."""
    for piece in (piece for line in lines for piece in line):
        if match := re.search(r"(?<=www\.)[a-z\d-]{3,}(?=\.)", fold(piece.plain)):
            return replace(piece.part(*match.span()).observed("merchant"), doubt="This is from the web address.")
    return None


def _names(lines: list[Line], lexicon: Lexicon, is_letter: bool) -> Iterator[_Name]:
    phrases = (phrase for line in lines for phrase in phrases_of(line) if is_letter)
    guests = [
        phrase for phrase in phrases if any(w.meaning == "guest" and not w.start for w in lexicon.words(phrase.plain))
    ]
    for index, line in enumerate(lines):
        if len(line) > 1 and _PRICE.search(line[-1].plain):
            continue
        for phrase in phrases_of(line):
            # The customer's own name and company stand in the block that "Bill to" or "Mr" begins or belongs to.
            is_guest = any(phrase.is_aligned_with(p) and -1.5 < (phrase.top - p.top) / p.height < 3.5 for p in guests)
            name = (
                None if is_guest and "trade" not in lexicon.meanings(phrase.plain) else _name_in(phrase, index, lexicon)
            )
            # "Jordan Road" is an address, unless the address follows it.
            if name and (
                not _ends_in_street(name.piece.plain, lexicon) or _has_street(lines[index + 1 :][:1], lexicon)
            ):
                yield name


def _name_in(phrase: Piece, line: int, lexicon: Lexicon) -> _Name | None:
    text = phrase.plain
    words = lexicon.words(text)
    greeted = max((word.end for word in words if word.meaning == "greeting"), default=0)
    first = re.compile(r"\w").search(text, greeted)
    if not first or text.endswith(":") or (words and words[0][:2] == ("street", 0) and re.search(r"\d", text)):
        return None
    start = first.start()
    # A form of company ends a name, if no words but an address or a number follow it.
    legal = [w for w in words if w.meaning == "legal" and (w.start > start or not text[w.start].isascii())]
    legal = [w for w in legal if not re.match(r" [a-z]|[a-z]", text[w.end :]) and not text[w.start].islower()]
    if legal and legal[-1].start > start:
        end = legal[-1].end + text.startswith(".", legal[-1].end)
    else:
        cuts = [word.start for word in words if word.meaning == "phone" and word.start > start]
        end = min([cut.start() if (cut := _ENDS_A_NAME.search(text, start + 1)) else len(text), *cuts])
        end = start + len(text[start:end].rstrip(" !*=-_~.:"))
        if re.fullmatch(r", ?[A-Z]{2}\W*\d*", text[end:]) or (text.endswith("!") and not greeted):
            return None  # A town and its state, or an exhortation.
        if _is_address(text[start:], lexicon) and not re.search(r"[|•·,]| - ", text[end : end + 3]):
            return None
    name = text[start:end]
    return _Name(phrase.part(start, end), line, bool(greeted), bool(legal)) if _is_name(name, lexicon) else None


def _is_name(text: str, lexicon: Lexicon) -> bool:
    own, meanings = letters(text), lexicon.meanings(text)
    is_worded = len(own) >= max(2, 0.6 * len(text.replace(" ", ""))) and len(set(own)) > 1
    is_short = length_in_words(re.sub(r"(?<=\b\w) (?=\w\b)", "", text)) <= _LONGEST
    if not is_worded or not is_short or re.search(r"[:?]|\d[./]\d", text) or text.count("(") != text.count(")"):
        return False
    if "legal" in meanings:
        return bool(_distinctive(text, lexicon))
    is_remark = any(word.meaning == "heading" and word.end - word.start > 4 for word in lexicon.words(text))
    is_said = _NO_NAME.intersection(meanings) or is_remark or not _distinctive(text, lexicon)
    is_web = text.lower().startswith(("www", "http")) or "@" in text
    return not (is_said or is_web or is_place(text) or _is_address(text, lexicon))


def _is_label(text: str, lexicon: Lexicon) -> bool:
    """As "Dine In" is. "Payless" is not, although it is made of two words of bills."""
    known = [text[start:end] for meaning, start, end in lexicon.words(text) if meaning not in _NAMING]
    whole = [word for word in known if len(word) > 5 or re.search(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])", text)]
    return len(letters("".join(whole))) > 0.6 * len(letters(text))


def _is_address(text: str, lexicon: Lexicon) -> bool:
    """A street with its number, or a town with its postcode."""
    is_street = "street" in lexicon.meanings(text) and any(map(str.isdigit, text))
    return is_street or bool(re.match(r"(?:[A-Z]-)?\d[\d -]{3,} ?\D|\D+,? (?:[A-Z]{2} ?)?\d{5}\b", text))


def _has_street(lines: list[Line], lexicon: Lexicon) -> bool:
    return any("street" in lexicon.meanings(text) and re.search(r"\d", text) for text in map(text_of, lines))


def _ends_in_street(name: str, lexicon: Lexicon) -> bool:
    words = lexicon.words(name)
    is_last = bool(words) and words[-1].meaning == "street" and not letters(name[words[-1].end :])
    return is_last and "trade" not in lexicon.meanings(name)


def _distinctive(name: str, lexicon: Lexicon) -> str:
    """Its letters, without a trade or a form of company."""
    for meaning, start, end in lexicon.words(name):
        name = name[:start] + " " * (end - start) + name[end:] if meaning in _NAMING else name
    return letters(name)


def _echoes(domain: str, own: str, whole: str) -> bool:
    """Whether a web address is made of this name, or the name holds it."""
    holds_domain = whole.startswith(domain) if len(domain) < 7 else domain in whole
    return whole == domain or (len(own) >= 4 and own in domain) or (len(domain) >= 4 and holds_domain)


def _spells_out(printed: Piece, logo: Piece, usual: float) -> bool:
    drawn, plain = letters(logo.plain), letters(printed.plain)
    is_alike = SequenceMatcher(None, drawn, plain[: len(drawn)]).ratio() >= 0.75
    return printed.height < _LOGO * usual and len(drawn) >= 4 and len(plain) >= len(drawn) - 1 and is_alike


def _whole(name: _Name, lines: list[Line], lexicon: Lexicon, usual: float) -> list[Piece]:
    """A name may run over two lines, of which one is only a trade or a form of company, or the first is unfinished."""
    piece = name.piece

    def is_trade(part: Piece) -> bool:
        return bool(letters(part.plain)) and not _distinctive(part.plain, lexicon)

    def runs_on(first: Piece, second: Piece) -> bool:
        is_under = first.left < second.right and second.left < first.right
        is_close = second.top - first.bottom < max(first.height, second.height) * 0.75
        if not is_under or not is_close or re.search(r"[\d:@]", first.plain + second.plain):
            return False
        is_logo = min(first.height, second.height) >= max(_LOGO * usual, 0.85 * max(first.height, second.height))
        is_joined = is_logo or _UNFINISHED.search(f"{first.plain}\n{second.plain}")
        is_worded = all(is_trade(one) or _is_name(one.plain, lexicon) for one in (first, second))
        is_plain = not any(_is_label(one.plain, lexicon) for one in (first, second))
        return is_worded and (is_trade(first) or is_trade(second) or bool(is_joined and is_plain))

    # A column beside it may have put a line in between.
    above, below = lines[max(name.line - 2, 0) : name.line], lines[name.line + 1 : name.line + 3]
    first = [p for line in above for p in phrases_of(line) if runs_on(p, piece) and not _is_company(p, lexicon)]
    last = [p for line in below for p in phrases_of(line) if runs_on(piece, p) and not name.is_company]
    return [*first[-1:], piece, *last[:1]]


def _is_company(piece: Piece, lexicon: Lexicon) -> bool:
    return "legal" in lexicon.meanings(piece.plain)
