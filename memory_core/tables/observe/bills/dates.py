"""On which day a bill was issued, and under which number."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from memory_core.tables.observe.bills.lexicon import Lexicon, letters
from memory_core.tables.observe.labels import length_in_words
from memory_core.tables.observe.page import Line, Piece, text_of
from memory_core.tables.records import Observation
from memory_core.tables.values import ParsedValue, read_value
from memory_core.tables.values.days import find_dates

_ID = re.compile(r"[ .:#°º]*(?P<id>(?=(?:[A-Z/-]*\d){3})[A-Z\d][A-Z\d/-]{3,}+)(?![.,:]\d)", re.IGNORECASE)
_CLOCK = re.compile(r"[012]?\d:[0-5]\d(?::[0-5]\d)?")
_PRICE = re.compile(r"\d[.,]\d\d(?![\d./-])")
# A separator that was lost, a slash that was read as a stroke, or a number that ran into the date.
_DAMAGED_DATES = (
    re.compile(r"(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d)"),
    re.compile(r"(20\d\d)[/.-](\d\d)[/.-](\d\d)"),
    re.compile(r"(\d\d?)[ /.,'-]{1,2}(\d\d|(?<=[/.])\d)[ /.,'-]{1,2}(20\d\d|\d\d(?!\d))"),
    re.compile(r"(?<!\d)(\d\d)[/17-]?(\d\d)[/17-]?(20\d\d)(?!\d)"),
)
# Years of the Reiwa era in Japan, of the Republic in Taiwan, and of the Buddhist era in Thailand.
_ERAS = (
    ("JPY", 2018, re.compile(r"(?:令和|\bR) ?(?P<y>\d\d?) ?[年.] ?(?P<m>\d\d?) ?[月.] ?(?P<d>\d\d?)日?")),
    ("TWD", 1911, re.compile(r"(?<!\d)(?P<y>1[01]\d) ?[年/.-] ?(?P<m>\d\d?) ?[月/.-] ?(?P<d>\d\d?)(?![\d月])日?")),
    ("THB", -543, re.compile(r"(?<!\d)(?P<d>\d\d?)[/.-](?P<m>\d\d?)[/.-](?P<y>25\d\d)")),
    ("THB", 1957, re.compile(r"(?<!\d)(?P<d>\d\d?)[/.-](?P<m>\d\d?)[/.-](?P<y>[5-7]\d)(?!\d)")),
)
_AS_DIGITS = str.maketrans("OoIl", "0011")
_FIRST_YEAR = 1990
_LABELS = {"issued": 10, "date": 2, "paid": 1.5, "departure": 1, "ordered": 0.5}
"""What a label adds to a date's score."""
_OF_A_STAY = {"issued": 6, "date": 5, "paid": 4, "departure": 3, "": 2, "payment": 1.5, "charge": 1}
"""A hotel prints the day of arrival as often as any other, and with its time, so there only the label counts."""
_OTHER_DAYS = ("arrival", "other_day", "due", "delivery", "deposit")
_RANGE = re.compile(r" ?(?:[-~]|[^\W\d]{1,5}) ?")
_PAYING = {"paid", "card", "cash"}
_SENTENCE = 4
_UNSURE = "This may not be the day on which it was paid."
_LONGEST_USE = timedelta(31)
"""Of a parking space or a hired car."""


class _Dated(NamedTuple):
    line: int
    piece: Piece
    reading: ParsedValue
    day: date
    label: str = ""
    """A meaning of the words beside it, or "charge" or "payment" in a column of the bill's lines."""


def find_number(lines: list[Line], lexicon: Lexicon) -> Observation | None:
    for line in lines:
        text = text_of(line)
        words = lexicon.words(text)
        for word in (word for word in words if word.meaning in ("receipt", "invoice", "order")):
            ends = [w.end for w in words if w.meaning == "number" and not letters(text[word.end : w.start])]
            match = _ID.match(text, max([word.end, *(end for end in ends[:1] if end - word.end < 12)]))
            if match and not any(find_dates(match["id"], line[0].conventions)):
                piece = next(piece for piece in line if match["id"] in piece.plain)
                start = piece.plain.find(match["id"])
                number = piece.part(start, start + len(match["id"]))
                return number.observed("order number" if word.meaning == "order" else "receipt number")
    return None


def find_date(lines: list[Line], lexicon: Lexicon, *, is_stay: bool = False) -> Observation | None:
    """The day of issue or of payment, or else the one on which a stay ended. None if it cannot be told from others."""
    found = _labelled(lines, lexicon, range(len(lines)), _dates_in)
    if all(dated.label in _OTHER_DAYS or _score(dated, lines) < 1 for dated in found):
        texts = enumerate(map(text_of, lines))
        marked = [at for at, text in texts if _CLOCK.search(text) or {"date", "issued"} & set(lexicon.meanings(text))]
        clear = {dated.line for dated in found}
        found += _labelled(lines, lexicon, (at for at in marked if at not in clear), _damaged_dates_in)
    is_ledger = len({dated.day for dated in found if dated.label == "charge"}) > 1
    day, doubt = _end_of_stay(found) if is_stay or is_ledger else _day_of_sale(found, lines, lexicon)
    own = (dated for dated in found if dated.day == day)
    if not (best := min(own, key=lambda d: (bool(d.reading.doubt), -_OF_A_STAY.get(d.label, 0)), default=None)):
        return None
    observed = best.piece.observed("date", best.reading)
    return replace(observed, doubt=observed.doubt or doubt)


def any_date(lines: list[Line]) -> Observation | None:
    """The first, whatever it is the day of."""
    found = (dated for line in lines for piece in line for dated in _dates_in(piece))
    return next((piece.observed("date", reading) for piece, reading in found), None)


def _end_of_stay(found: list[_Dated]) -> tuple[date | None, str | None]:
    """A day without a label is not the bill's if something was charged later, or the guest only arrived on it."""
    charged = {dated.day for dated in found if dated.label == "charge"}
    arrived = {dated.day for dated in found if dated.label == "arrival"}
    ranked = [
        (_OF_A_STAY[label], day, label)
        for *_, day, label in found
        if label in _LABELS.keys() & _OF_A_STAY.keys()
        or (label in _OF_A_STAY and day >= max(charged, default=day) and day > max(arrived, default=date.min))
    ]
    _, day, label = max(ranked, default=(0, None, ""))
    return day, _UNSURE if label == "charge" else None


def _day_of_sale(found: list[_Dated], lines: list[Line], lexicon: Lexicon) -> tuple[date | None, str | None]:
    scores: dict[date, list[float]] = defaultdict(list)
    is_ticket = any("ticket" in lexicon.meanings(text_of(line)) for line in lines)
    is_dated = any(dated.label in _LABELS and dated.label != "departure" for dated in found)
    for dated in found:
        if dated.label not in _OTHER_DAYS and not (is_dated and dated.label == "departure"):
            scores[dated.day].append(_score(dated, lines))
        # A ride or a meal is often paid for on its day, but an invoice is not issued on the day that it falls due.
        elif is_ticket or _CLOCK.search(text_of(lines[dated.line])):
            scores[dated.day].append(0.5)
    totals = {day: _together(own) for day, own in scores.items()}
    best = [day for day in totals if totals[day] == max(totals.values())]
    if len(best) == 1:
        return best[0], _UNSURE if totals[best[0]] < 1 else None
    clocks = {clock[0] for d in found if d.day in best and (clock := _CLOCK.search(text_of(lines[d.line])))}
    # The same time beside two days is one moment, misread once.
    if len(best) == len(clocks) == 2 and totals[best[0]] > 1 and max(best) - min(best) <= _LONGEST_USE:
        return max(best), "The bill has two days with a time. This is the later one."
    return None, None


def _together(scores: list[float]) -> float:
    """Printed again, a date counts for more, unless it only dates the lines of the bill or its small print."""
    return max(scores) + min(2, max(0, sum(score > 1 for score in scores) - 1))


def _score(dated: _Dated, lines: list[Line]) -> float:
    piece, label = dated.piece, _LABELS.get(dated.label, 0)
    is_timed = bool(_CLOCK.search(text_of(lines[dated.line])))
    if not label and not is_timed:
        own = next(p.plain for p in lines[dated.line] if p.start <= piece.start < p.end).replace(piece.plain, " ")
        if length_in_words(re.sub(r"[A-Za-z]*\d[!-~]*", "", own)) >= _SENTENCE:
            return 0.75
    # An order's hour does not make its day the bill's.
    score = 1 + label + 2 * (is_timed and dated.label != "ordered") + (str(dated.day.year) in piece.plain)
    return score / 2 if dated.day > (piece.conventions.said or date.max) else score


def _labelled(
    lines: list[Line],
    lexicon: Lexicon,
    places: Iterable[int],
    read: Callable[[Piece], Iterator[tuple[Piece, ParsedValue]]],
) -> list[_Dated]:
    found = [
        _Dated(at, part, reading, day)
        for at in places
        for piece in lines[at]
        for part, reading in read(piece)
        if (day := reading.value.day) and _FIRST_YEAR <= day.year <= date.today().year + 1
    ]
    priced = [d for d in found if _PRICE.search(text_of(lines[d.line]).replace(d.piece.plain, " "))]
    for index, dated in enumerate(found):
        start = " ".join(
            p.plain[: dated.piece.start - p.start] for p in lines[dated.line] if p.start < dated.piece.start
        )
        last, before = found[index - 1], re.split(r"\d{2}", start)[-1][-32:]
        label = _meaning(before, lexicon)
        if index and last.line == dated.line and last.day < dated.day and _is_range(before, last.label, label):
            ends = ("other_day", "other_day") if last.label == "other_day" else ("arrival", "departure")
            found[index - 1], label = last._replace(label=ends[0]), ends[1]
        elif (label == "paid" and dated in priced) or (not label and _is_listed(dated, priced, lines)):
            meanings = set(lexicon.meanings(text_of(lines[dated.line])))
            label = "deposit" if "deposit" in meanings else "payment" if meanings & _PAYING else "charge"
        elif not label:
            is_issued = _is_dateline(before, lines, dated.line) or _is_title(start, lexicon)
            label = "issued" if is_issued else _heading(dated, lines, lexicon)
        found[index] = dated._replace(label=label)
    return found


def _meaning(label: str, lexicon: Lexicon) -> str:
    """Of "date", "date of arrival" or "deposit paid on"."""
    words = lexicon.words(label)
    meanings = [word.meaning for word in words if word.meaning != "filler"][-2:]
    if words and len(letters(label[words[-1].end :])) > 4:  # "Travel Centre" labels nothing.
        return "date" if "date" in meanings else ""
    other = [meaning for meaning in meanings if meaning in _OTHER_DAYS]
    named = [meaning for meaning in meanings if meaning in _LABELS and meaning != "date"]
    is_own = meanings[-1:] in (["issued"], ["departure"])
    return meanings[-1] if is_own else [*other, *named, "date" if "date" in meanings else ""][0]


def _is_range(between: str, first: str, second: str) -> bool:
    """A dash or a short word joins its two days, as in "from ... to ..."."""
    return bool(_RANGE.fullmatch(between)) and first not in _LABELS and second in ("", "other_day", "departure")


def _is_listed(dated: _Dated, priced: list[_Dated], lines: list[Line]) -> bool:
    """In a column of dates that have prices. On a skewed scan, its own price may have slipped to another line."""
    column = [d.line for d in priced if d.line != dated.line and abs(d.piece.left - dated.piece.left) < d.piece.height]
    if dated in priced:
        return any(abs(line - dated.line) <= 3 for line in column)
    is_described = len(lines[dated.line]) > 1 and lines[dated.line][0].start == dated.piece.start
    return is_described and any(abs(line - dated.line) <= 2 for line in column)


def _heading(dated: _Dated, lines: list[Line], lexicon: Lexicon) -> str:
    """What the words over it make of it. Some hotels print "arrive" and "depart" under their dates."""
    piece, at = dated.piece, dated.line

    def meaning(line: Line) -> str:
        near = (p.plain for p in line if p.left < piece.right and piece.left < p.right)
        labels = (text for text in near if lexicon.share_known(text) >= 0.7 and not re.search(r"\d", text))
        return next(filter(None, (_meaning(label, lexicon) for label in labels)), "")

    own = next(p for p in lines[at] if p.start <= piece.start < p.end)
    if len(letters(own.plain[: piece.start - own.start])) > 3:
        return ""
    over, under = (meaning(lines[index]) if 0 <= index < len(lines) else "" for index in (at - 1, at + 1))
    if over and not _PRICE.search(text_of(lines[at]).replace(piece.plain, " ")):
        return over
    return under if under in ("arrival", "departure") and not re.search(r"\d", text_of(lines[at + 1])) else ""


def _is_dateline(before: str, lines: list[Line], at: int) -> bool:
    """A letter is dated "Lyon, le 2 juin 2025", by a town that its sender's address has too."""
    match = re.search(r"([^\W\d]{4,}), ?(?:[^\W\d]{1,4}\.? )?\Z", before)
    addresses = (text for index, text in enumerate(map(text_of, lines)) if index != at and re.search(r"\d{3}", text))
    return bool(match and any(match[1].casefold() in text.casefold() for text in addresses))


def _is_title(before: str, lexicon: Lexicon) -> bool:
    """As in "Invoice 4410 of 8 May 2025"."""
    is_numbered = re.fullmatch(r"\D{1,30}\d\S* [a-z]{2,4} ?", before)
    return bool(is_numbered) and lexicon.meanings(before)[:1] in (["invoice"], ["receipt"])


def _dates_in(piece: Piece) -> Iterator[tuple[Piece, ParsedValue]]:
    for currency, offset, pattern in _ERAS:
        match = pattern.search(piece.plain) if piece.conventions.currency == currency else None
        if match and (reading := read_value(f"{int(match['y']) + offset}-{match['m']}-{match['d']}", expected="date")):
            yield (
                piece.part(*match.span()),
                ParsedValue(replace(reading.value, written=piece.text[slice(*match.span())])),
            )
            return
    if piece.value.day and (whole := read_value(piece.text, piece.conventions)):
        yield piece, whole
        return
    # OCR may lose the space between a time and the date after it.
    text = re.sub(r"(?<![\d./-])[012]?\d:[0-5]\d(?::[0-5]\d)?", lambda clock: "_" * len(clock[0]), piece.plain)
    for start, end, found in find_dates(text, piece.conventions):
        yield piece.part(start, end), ParsedValue(replace(found.value, written=piece.text[start:end]), found.doubt)


def _damaged_dates_in(piece: Piece) -> Iterator[tuple[Piece, ParsedValue]]:
    text = re.sub(r"\d?\d:[0-5]\d(?::[0-5]\d)?", lambda clock: "_" * len(clock[0]), piece.plain.translate(_AS_DIGITS))
    for match in (match for pattern in _DAMAGED_DATES for match in pattern.finditer(text)):
        if reading := read_value("/".join(match.groups()), piece.conventions, "date"):
            part = piece.part(*match.span())
            yield part, ParsedValue(replace(reading.value, written=part.text), "The date is not printed clearly.")
            text = text[: match.start()] + "_" * len(match[0]) + text[match.end() :]
