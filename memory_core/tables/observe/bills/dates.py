"""On which day a bill was issued, and under which number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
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
_LABELS = {"issued": 6, "date": 2, "departure": 1, "arrival": -0.5, "other_day": -0.5}
"""What a label adds to a date's score. With a negative one, a date counts only for want of any other."""
_SENTENCE = 4


class _Dated(NamedTuple):
    line: int
    piece: Piece
    reading: ParsedValue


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
    """The day of the sale: labelled, printed with a time or printed twice. A stay is paid for when it ends."""
    found = [_Dated(at, *dated) for at, line in enumerate(lines) for piece in line for dated in _dates_in(piece)]
    scored = [(_score(dated, lines, lexicon, is_stay), dated) for dated in found]
    if not any(score >= 1 for score, _ in scored):
        texts = enumerate(map(text_of, lines))
        marked = [at for at, text in texts if _CLOCK.search(text) or {"date", "issued"} & set(lexicon.meanings(text))]
        found = [_Dated(at, *dated) for at in marked for piece in lines[at] for dated in _damaged_dates_in(piece)]
        scored += [(_score(dated, lines, lexicon, is_stay), dated) for dated in found]
    by_day: dict[date, list[tuple[float, _Dated]]] = defaultdict(list)
    for score, dated in scored:
        if score > 0 and dated.reading.value.day:
            by_day[dated.reading.value.day].append((score, dated))
    if not by_day:
        return None
    totals = {day: _together([score for score, _ in sightings]) for day, sightings in by_day.items()}
    best = [day for day in totals if totals[day] == max(totals.values())]
    day = max(best) if is_stay else best[0]
    _, piece, reading = min((dated for _, dated in by_day[day]), key=lambda dated: bool(dated.reading.doubt))
    observed = piece.observed("date", reading)
    if totals[day] < 1:
        return replace(observed, doubt=observed.doubt or "This may not be the day on which it was paid.")
    if len(best) > 1 and not is_stay:
        return replace(observed, doubt="The document has other dates that could be its own.")
    return observed


def _together(scores: list[float]) -> float:
    """Printed again, a date counts for more, unless it only dates the lines of the bill or its small print."""
    return max(scores) + min(2, max(0, sum(score > 1 for score in scores) - 1))


def _score(dated: _Dated, lines: list[Line], lexicon: Lexicon, is_stay: bool) -> float:
    piece, day = dated.piece, dated.reading.value.day
    if not day or not _FIRST_YEAR <= day.year <= date.today().year + 1:
        return 0
    text = text_of(lines[dated.line])
    label = _LABELS.get(_label(dated, lines, lexicon), 0)
    if label < 0:
        return 1 + label
    if not label and not _CLOCK.search(text):
        own = next(p.plain for p in lines[dated.line] if p.start <= piece.start < p.end).replace(piece.plain, " ")
        if length_in_words(re.sub(r"[A-Za-z]*\d[!-~]*", "", own)) >= _SENTENCE:
            return 0.75
        if is_stay and _PRICE.search(text.replace(piece.plain, " ")):
            return 1
    score = 1 + label + 2 * bool(_CLOCK.search(text)) + (str(day.year) in piece.plain)
    return score / 2 if day > (piece.conventions.said or date.max) else score


def _label(dated: _Dated, lines: list[Line], lexicon: Lexicon) -> str:
    """What the words just before it, or else those over it, make of it."""
    piece = dated.piece
    before = " ".join(p.plain[: piece.start - p.start] for p in lines[dated.line] if p.start < piece.start)
    before = re.split(r"\d{2}", before)[-1][-24:]
    if not letters(before) and dated.line and not _PRICE.search(text_of(lines[dated.line]).replace(piece.plain, "")):
        over = (p.plain for p in lines[dated.line - 1] if p.left < piece.right and piece.left < p.right)
        before = next((label for label in over if lexicon.share_known(label) == 1 and not re.search(r"\d", label)), "")
    meanings = lexicon.meanings(before)
    if {"due", "delivery"}.intersection(meanings[-2:]):
        return "other_day"
    named = [meaning for meaning in meanings[-3:] if meaning in _LABELS]
    return next((meaning for meaning in reversed(named) if meaning != "date"), "date" if named else "")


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
