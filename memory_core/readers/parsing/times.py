"""Dates and times as people and apps write them. No part of a date is ever made up."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from itertools import pairwise
from zoneinfo import ZoneInfo

from dateutil import parser

from memory_core.readers.parsing.calendars import WORD, calendar_of, gregorian, month_named, weekdays_named
from memory_core.readers.records import Certainty, UnreadableFile
from memory_core.readers.source import Source

# The short ones that could be a name or a word keep their case.
_MORNING = (
    r"a\.?\s?m\.?|vorm\.|morgens|ö\.?ö\.?|π\.\s?μ\.|ص|ق\.ظ\.|上午|午前|凌晨|清晨|早上|오전|सुबह|dop\.|ap\.|дп"
    r"|de\sla\s(?:mañana|madrugada)|da\s(?:manhã|madrugada)|(?-i:SA|PG|fm|de\.|vm\.)"
)
_AFTERNOON = (
    r"p\.?\s?m\.?|nachm\.|abends|ö\.?s\.?|μ\.\s?μ\.|م|ب\.ظ\.|下午|午後|傍晚|오후|शाम|odp\.|ip\.|пп"
    r"|de\sla\starde|da\starde|(?-i:CH|PTG|em|du\.|nm\.)"
)
_MIDDAY = r"mittags|中午|दोपहर|del\smediodía"
_NIGHT = r"nachts|晚上|午夜|रात|de\sla\snoche|da\snoite"
_PERIOD = f"(?i:{_MORNING}|{_AFTERNOON}|{_MIDDAY}|{_NIGHT})"
_PERIODS = re.compile(f"(?P<midday>{_MIDDAY})|(?P<night>{_NIGHT})|(?P<am>{_MORNING})|(?P<pm>{_AFTERNOON})", re.I)

DATE = r"\d{1,4}\u200f?(?:[./-]| ?[年년]) ?\d{1,2}\u200f?(?:[./-]| ?[月월]) ?\d{1,4}(?: ?[日일](?![曜요])|\s?г\.|\.)?"
CLOCK = rf"(?:{_PERIOD}\s?)?\d{{1,2}}(?:[:.]| ?h ?)\d\d(?:[:.]\d\d)?(?:\s?{_PERIOD}(?![^\W\d]))?"

# Where nothing else tells, "4/2/25, 10:10 AM" has the month first.
_AMERICAN, _UNPADDED = re.compile(r"[1-9]\d?/[1-9]\d?/\d+,? [\d:]+ ?[AP]M\b"), re.compile(r"\b\d/")
_DATE = re.compile(rf"(?<![\d:.])(?:{DATE})(?!\d)")
_CLOCK = re.compile(rf"(?<![a-zA-Z\d+:.])(?:{CLOCK})(?!\d)")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_NOT_ISO = re.compile(r"\d+|.{10}[^T ].*")  # Python would take the first digits after any separator for a time.
_COUNTED_CLOCK = re.compile(r"(\d\d?)[時时点點시] ?(\d\d?)[分분](?: ?(\d\d?)[秒초])?")
_JAPANESE_YEAR = re.compile(r"^(R|令和|H|平成)(\d\d?)(?=[./年])")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u061c\u200e\u200f\u202a\u202b\u202c"))
_FILLER = re.compile(r"at|on|um|uhr|den|de|del|a|las?|à|às|le|alle|ore|om|kl|klo|o|в|г|о|р|น|เวลา|ที่|pukul", re.I)
_ENGLISH_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_REGION = re.compile(r"[\[(]?\b([A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+)[\])]?")
# Hours ahead of UTC. CST, IST and the like are left out, since each stands for several zones.
_ZONES = {
    **{"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "ICT": 7, "WIB": 7, "HKT": 8, "SGT": 8, "PHT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3, "HST": -10},
    **{"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9},
}
_SPREADSHEET_DAYS = (25_569, 73_051)  # 1970 to 2100
_EPOCH_SECONDS = (1e8, 1e11)  # from 1973: a smaller number is more likely an offset or a counter
UNSETTLED_ORDER = "The file does not settle whether"
"""Begins a stored note, by which figures know that a file's dates are in doubt."""
_MAX_CHARS = 100
_MAX_NOTES = 10

_Dates = dict[str, str]
"""Each date that is written in numbers, and the first text that held it."""


def from_epoch(number: float) -> datetime:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970."""
    for per_second in (1, 10**3, 10**6, 10**9):
        if _EPOCH_SECONDS[0] * per_second <= number < _EPOCH_SECONDS[1] * per_second:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(f"{number} is not a time")


def time_of_day(text: str) -> time:
    """Of a text that matches `CLOCK`. Raises ValueError if there is no such time."""
    hour, minute, second = [*_numbers(text), 0][:3]
    if hour <= 12 and (period := _PERIODS.search(text)):
        hour %= 12
        afternoon = {"am": False, "pm": True, "midday": hour < 10, "night": hour >= 6}
        hour += 12 * afternoon[str(period.lastgroup)]
    return time(hour, minute, second)


def is_a_day(text: str) -> bool:
    """Whether the text is a date, perhaps with its weekday, and nothing else."""
    text = _normalised(text)
    match = _date_in(text)
    if not text or _CLOCK.search(text.replace(match[0], " ") if match else text):
        return False
    if match:
        return not re.search(r"\w", _in_english(text.replace(match[0], " "), with_month=False))
    spelled = re.fullmatch(r"\W*(?:\d\d?\W+(\w+)|(\w+)\W+\d\d?)\W+\d{4}\W*", _in_english(text, with_month=True))
    return spelled is not None and (spelled[1] or spelled[2]) in _ENGLISH_MONTHS


class Times:
    """Reads one file's times. Whether day or month comes first is decided once, from all of them."""

    def __init__(self, source: Source, texts: Iterable[str]) -> None:
        self._source = source
        self._noted: set[str] = set()
        self._not_understood = 0
        dates: _Dates = {}
        for text in map(_normalised, texts):
            if (match := _date_in(text)) and not is_year_first(match[0]):
                dates.setdefault(match[0], text)
        self._order = self._decide(dates)

    def parse(self, text: str, where: str) -> datetime | None:
        """The time, or None (and a note of it) if the text is not one."""
        if not text:
            return None
        try:
            moment = self._parse(_normalised(text))
            moment.utcoffset()  # raises for an offset of a day or more
        except (ValueError, ArithmeticError):
            self._not_understood += 1
            if self._not_understood <= _MAX_NOTES:
                self._source.note(where, f"The time {text[:60]!r} is not understood; the message is kept without one.")
            else:
                self._note_once("Further times are not understood either; their messages are kept without one.")
            return None
        return moment

    def _parse(self, text: str) -> datetime:
        if _NUMBER.fullmatch(text) and not re.fullmatch(r"(19|20)\d{6}(\d{6})?", text):
            number = float(text.replace(",", "."))
            if not _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
                return from_epoch(number)
            return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
        try:
            moment = datetime.fromisoformat(text)
            if not calendar_of(moment.year) and not _NOT_ISO.fullmatch(text):
                return moment
        except ValueError:
            pass
        if region := _REGION.search(text):
            moment = self._parse(text.replace(region[0], "").strip())
            return moment if moment.tzinfo else moment.replace(tzinfo=self._region(region[1]))
        if match := _date_in(text):
            day = self._day(*_year_month_day(match[0], self._order))
            rest = re.sub(r"^(?:[\s,،_-]|T(?![^\W\d]))+", "", f"{text[: match.start()]} {text[match.end() :]}").strip()
            if not _CLOCK.fullmatch(rest):
                rest = _in_english(rest, with_month=False)
            if _CLOCK.fullmatch(clock := rest.strip("(), ")):  # the usual case, for which dateutil is slow
                return datetime.combine(day, time_of_day(clock))
            return self._spelled_out(f"{day} {rest}")
        return self._spelled_out(_in_english(text, with_month=True))

    def _spelled_out(self, text: str) -> datetime:
        # dateutil reads GMT+2 as two hours behind, and fills what is missing from `default`.
        text = re.sub(r"(?:GMT|UTC)(?=[+-])|(?<=[+-]\d{4}) \(.*\)$|[(),،]", " ", text)
        first, second = (
            parser.parse(text, default=default, tzinfos=self._zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        if first.date() != second.date():
            raise ValueError(f"{text} is not a whole date")
        if calendar_of(first.year):
            return datetime.combine(self._day(first.year, first.month, first.day), first.timetz())
        return first

    def _day(self, year: int, month: int, day: int) -> date:
        found = gregorian(year, month, day)
        if calendar := calendar_of(year):
            self._note_once(f"The years are taken to be those of the {calendar} calendar, and are converted.")
        return found

    def _zone(self, name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name in _ZONES:
            return timezone(timedelta(hours=_ZONES[name]), name)
        if name:
            self._note_dropped(name)
        return None

    def _region(self, name: str) -> tzinfo | None:
        try:
            return ZoneInfo(name)
        except (LookupError, OSError):
            self._note_dropped(name)
            return None

    def _note_dropped(self, zone: str) -> None:
        if not self._source.options.time_zone:
            self._note_once(f"{zone} does not name one time zone, so it is left out. Name the zone (--time-zone).")

    def _note_once(self, reason: str) -> None:
        if reason not in self._noted and len(self._noted) < _MAX_NOTES:
            self._noted.add(reason)
            self._source.note("the dates", reason)

    def _decide(self, dates: _Dates) -> str:
        if not dates:
            return "dmy"
        days = {order: _possible_days(dates, order) for order in ("dmy", "mdy", "ymd")}
        looks_american = all(map(_AMERICAN.match, dates.values())) and any(map(_UNPADDED.search, dates))
        orders = ("mdy", "dmy") if looks_american else ("dmy", "mdy")
        best = min(orders, key=lambda order: (-len(days[order]), _disorder(days[order].values())))
        if _has_short_year_first(dates, days["ymd"], days[best]):
            best = "ymd"
        rival, account = "mdy" if best == "dmy" else "dmy", self._source.account
        # Three days of one month are not taken for the same day in three years.
        settled = best == "ymd" and (_is_east_asian(dates) or len({day.day for day in days[best].values()}) > 2)
        settled = settled or len(days[rival]) < len(days[best])
        if chosen := self._source.options.date_order:
            if len(days[chosen]) < len(days[best]):
                example = next(text for text in days[best] if text not in days[chosen])
                raise UnreadableFile(
                    f"{dates[example]} is not a date in the order {chosen}. Use {best} (--date-order)."
                )
            account.date_order = chosen
            account.certainty = Certainty.PROVEN if settled and chosen == best != "ymd" else Certainty.CHOSEN
            return chosen
        account.date_order, account.certainty = best, Certainty.PROVEN if settled else Certainty.GUESSED
        if days[rival] != days[best] and not settled:
            self._note_once(
                f"{UNSETTLED_ORDER} {'day or year' if best == 'ymd' else 'day or month'} comes first, "
                f"as in {next(iter(dates))}. If the dates are wrong, set the order (--date-order)."
            )
        self._source.guess("date_order", best)
        return best


def _normalised(text: str) -> str:
    """With ASCII digits and spaces. What is too long to be a time comes back empty."""
    if len(text) > _MAX_CHARS:
        return ""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_DIRECTION_MARKS))
        text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
        text = _COUNTED_CLOCK.sub(lambda m: ":".join(f"{part or 0:0>2}" for part in m.groups()), text)
    if era := _JAPANESE_YEAR.match(text := text.strip()):
        return f"{int(era[2]) + (2018 if era[1] in ('R', '令和') else 1988)}{text[era.end() :]}"
    return text


def _date_in(text: str) -> re.Match[str] | None:
    match = _DATE.search(text)
    # After a year, 10.30.15 is a time of day.
    return match if match and not re.search(r"(?<![+-])\d{4}", text[: match.start()]) else None


def _in_english(text: str, with_month: bool) -> str:
    """For dateutil: the month in English, a 24-hour clock, and no weekday or words that only join the parts."""
    text = re.sub(r"(?:tháng|thg) (1[0-2]|[1-9])\b", lambda m: _ENGLISH_MONTHS[int(m[1]) - 1], text)
    clock = _CLOCK.search(text)
    if clock:
        text = f"{text[: clock.start()]} {time_of_day(clock[0])}{text[clock.end() :]}"
    words = list(WORD.finditer(text))
    # In "mar. 19 mars" the first is a Tuesday.
    month = next((word for word in reversed(words) if with_month and month_named(word[0])), None)
    for word in reversed(words):
        may_be_zone = clock and word.start() > clock.start() and word[0].isupper() and word[0].isascii()
        before, after = text[: word.start()], text[word.end() :].lstrip(".॰")
        if word is month:
            text = before + _ENGLISH_MONTHS[(month_named(word[0]) or 0) - 1] + after
        elif not may_be_zone and (_FILLER.fullmatch(word[0]) or weekdays_named(word[0])):
            text = before + after
    return text


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def is_year_first(text: str) -> bool:
    return text[:4].isdecimal()


def _year_month_day(text: str, order: str) -> tuple[int, int, int]:
    parts = dict(zip("ymd" if is_year_first(text) else order, re.findall(r"\d+", text), strict=True))
    if len(parts["y"]) not in (2, 4):
        raise ValueError(f"{text} has no year")
    return int(parts["y"]), int(parts["m"]), int(parts["d"])


def _possible_days(dates: _Dates, order: str) -> dict[str, date]:
    """Those that exist in this order, and fall on the weekday that is written beside them."""
    days = {}
    for written, text in dates.items():
        with suppress(ValueError):
            day = gregorian(*_year_month_day(written, order))
            words = WORD.findall(_CLOCK.sub("", text.replace(written, " ")))
            weekdays = {n for word in words if not _FILLER.fullmatch(word) for n in weekdays_named(word)}
            if not weekdays or day.weekday() in weekdays:
                days[written] = day
    return days


def _disorder(days: Iterable[date]) -> tuple[bool, bool, int]:
    """Lower is likelier: time running one way (forwards for choice), then short gaps."""
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    return any(gap < 0 for gap in gaps), any(gap > 0 for gap in gaps), sum(map(abs, gaps))


def _is_east_asian(dates: _Dates) -> bool:
    return any(re.search("[年년]|오[전후]|午[前後]", text) for text in dates.values())


def _has_short_year_first(dates: _Dates, year_first: dict[str, date], otherwise: dict[str, date]) -> bool:
    """As in 25/01/05: a year changes less often than a day does."""
    if len(year_first) < len(dates) or min(_numbers(text)[0] for text in dates) <= 12:
        return False
    if len(otherwise) < len(dates) or _is_east_asian(dates):
        return True
    return 4 * _disorder(year_first.values())[2] < _disorder(otherwise.values())[2]
