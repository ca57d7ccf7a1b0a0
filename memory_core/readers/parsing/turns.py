"""Finds the turns in a "Name: text" transcript.

A colon proves little, so it takes two passes: the first decides from the whole text who the speakers are, and the
second starts a turn at each line that one of them opens.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from memory_core.readers.parsing.speakers import is_label, is_ordinary, is_role, looks_like_a_name, may_be_a_name
from memory_core.readers.parsing.times import CLOCK, DATE

_MAX_OPENING_CHARS = 200
MAX_PREAMBLE_LINES = 100

_SPELLED_DATE = r"(?:\w{2,10},\s)?(?:[^\W\d]{3,10}\.?\s\d\d?\w{0,2},?|\d\d?\.?[\s-][^\W\d]{3,10}\.?)[\s-]\d{4}"
_ZONE = r"Z|\s?(?:UTC|GMT)?[+-]\d\d:?\d\d|\s(?:UTC|GMT|[ECMP][SD]T|[CE]ES?T|[BIJK]ST)"
BARE_STAMP = (
    rf"(?:(?:{DATE}|{_SPELLED_DATE})(?:,?\s+(?:at\s|[-–—|@]\s+)?|[T_,;|]))?{CLOCK}(?:[.,]\d{{1,9}})?(?:{_ZONE})?|{DATE}"
)
_ENCLOSED_STAMP = rf"[\[(（【](?P<enclosed>[^\[\]()]{{0,40}}?(?:\d:\d\d|{DATE})[^\[\]()]{{0,30}}?)[\])）】]"
_SEPARATOR = r"[-–—:~=/·•]+>*\s+|[;,|>»]+\s*"
_LEADING_STAMP = re.compile(rf"(?:{_ENCLOSED_STAMP}|(?P<bare>{BARE_STAMP})(?=:?\s|[;|>]|,\D))\s*(?:{_SEPARATOR})?")
_AFTER_NAME = rf"(?:,?\s*{_ENCLOSED_STAMP})?\s?"
_ENCLOSED_NAMES = [
    re.compile(rf"[\[【](?P<name>[^\[\]【】]+)[\]】]{_AFTER_NAME}[:：]"),
    re.compile(rf"\*\*(?P<name>[^*:：]+)(?:[:：]\*\*|\*\*{_AFTER_NAME}[:：])"),
]
_AFTER_STAMP = [
    re.compile(r"<[@+ ]?(?P<name>[^<>\s]+)>\s"),  # IRC
    re.compile(r"From\s+(?P<name>[^:]+?)\s+[Tt]o\s+[^:]+:"),  # Zoom
]
_BARE_NAME = re.compile(rf"(?P<name>[^:：\[\]]+?){_AFTER_NAME}(?:：|:(?![/\\:]|(?<=\d:)\d))")

_INDENTED_KEY = re.compile(r"(?:\t|  )\s*(?!user:|assistant:)[a-z_][\w.-]*:")  # in pasted code or settings
_COLOUR = re.compile(r"(?:\x1b|\^\[)(?:\[[\d;:?]*[A-Za-z]|\([AB0])|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_DATUM = re.compile(r"\S*[\d@=_]\S*(?: [^\W\d]{1,7})?|(?:\W*+\d++)++\W*|(?i:true|false|null|n/a)")
_ATTENDEES = re.compile(
    r"attend|participa|present\b|speakers|guests|panel|teilnehm|anwesend|asistent|参加者|出席", re.I
)
_TITLED = re.compile(
    r"[-*•\s]*(?P<name>[^:：]{1,60}?)(?:\s[-–—]\s|(?P<colon>[:：])\s*)(?P<title>[^a-z\s][^?!。]{0,80})"
)


@dataclass(frozen=True)
class ParsedTurn:
    line: int
    """Where it starts, from 1."""
    speaker: str | None
    """None for what stands before the first speaker, such as a title."""
    stamp: str
    """The timestamp as written, without its brackets; it may be a time of day alone. Empty if there is none."""
    text: str
    others: Mapping[str, str] = field(default_factory=dict)
    """What else a pattern found in its opening."""


@dataclass
class HeadedTurn:
    """One whose time and name have a line to themselves, as its lines are gathered."""

    line: int
    stamp: str
    name: str
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Opening:
    name: str
    stamp: str
    text: str
    marked: bool
    """By a timestamp or brackets, which ordinary sentences with a colon lack."""


@dataclass
class _Survey:
    """How often each name opens a line, and in what company."""

    lines: int = 0
    first_lines: dict[str, int] = field(default_factory=dict)
    opened: Counter[str] = field(default_factory=Counter)
    marked: Counter[str] = field(default_factory=Counter)
    after_blank: Counter[str] = field(default_factory=Counter)
    listed: set[str] = field(default_factory=set)
    """First met in a list that a line ending in a colon leads into."""
    fields: int = 0
    """Lines that open with a familiar label, such as "Note" or "Date"."""
    first_field: int = 0
    first_block: int = 0
    """The lines that names open before the first blank one."""
    labels: Counter[str] = field(default_factory=Counter)
    data: Counter[str] = field(default_factory=Counter)
    """The lines of each name that hold a number, a code or the same as its line before."""
    headings: int = 0


def split_turns(lines: Sequence[str]) -> list[ParsedTurn] | None:
    """The turns of a transcript, or None if the text is not a dialogue. Lines may keep their line feeds."""
    speakers = find_speakers(lines)
    return list(turns_of(lines, speakers)) if speakers else None


def find_speakers(lines: Iterable[str]) -> set[str]:
    """Those who speak in a transcript: no one, if it is not a dialogue."""
    survey = _survey(lines)
    opened = survey.opened
    if _are_headers(survey):
        return set()
    fields = _fields_among(survey)
    for name in fields:
        survey.fields += opened.pop(name)
        del survey.marked[name]
    has_headers = sum("-" in label and " " not in label for label in survey.labels) > 1
    is_a_form = len(opened) == opened.total() and (has_headers or 2 * survey.data.total() > max(3, len(opened)))
    talking = sum(is_role(name) and not survey.data[name] for name in opened)
    if (fields and len(opened) < 2) or (is_a_form and talking < 2 and not survey.marked):
        return set()
    evident = {name for name in opened if is_role(name)}
    recurring = {name for name, count in opened.items() if count > 1}
    marked = set(survey.marked)
    # Where turns are marked, a name without the mark is part of a message.
    unmarked_turns = sum(opened[name] for name in (recurring | evident) - marked)
    if survey.marked.total() > unmarked_turns and _is_dialogue(survey, marked, marked):
        return marked
    speakers = evident | {name for name in recurring if len(name.split()) <= 2 or looks_like_a_name(name)}
    speakers |= set(_heard_once(survey, speakers))
    return speakers if _is_dialogue(survey, speakers, evident) else set()


def turns_of(lines: Iterable[str], speakers: Collection[str]) -> Iterator[ParsedTurn]:
    """Every line that no speaker opens continues the turn before it."""
    start, opening = 0, None
    body: list[str] = []
    for number, (line, found) in enumerate(_openings(lines), 1):
        if found and found.name in speakers:
            if start:
                yield _turn(start, opening, body)
            start, opening, body = number, found, [found.text]
        elif start or line.strip():
            start = start or number
            body.append(line)
    if start:
        yield _turn(start, opening, body)


def _turn(line: int, opening: _Opening | None, body: list[str]) -> ParsedTurn:
    text = "\n".join(part.rstrip() for part in body).strip()
    return ParsedTurn(line, opening.name, opening.stamp, text) if opening else ParsedTurn(line, None, "", text)


def uncoloured(text: str) -> str:
    """Without a terminal's control codes."""
    return _COLOUR.sub("", text)


def tidy_stamp(stamp: str) -> str:
    """With a space between day and time, and without the time at which a turn ended."""
    stamp = re.sub(r"(\d:\d\d(?:[.,]\d+)?)\s?(?:-+>|–|\s-\s|,(?=\d+:))\s?\d+:\d\d[\d:.,]*$", r"\1", stamp.strip())
    return re.sub(r"\s*[;|@–—]\s*", " ", stamp)


def _openings(lines: Iterable[str]) -> Iterator[tuple[str, _Opening | None]]:
    """Each line, and the turn that it could open."""
    rest = map(uncoloured, lines)
    top = list(islice(rest, MAX_PREAMBLE_LINES))
    listed = attendee_lines(top)
    for number, line in enumerate(chain(top, rest)):
        yield line, None if number < listed else _opening(line)


def attendee_lines(top: list[str], only_announced: bool = False) -> int:
    """How many lines there are to the end of the lists of names and job titles that stand above the talk."""
    if not (_ATTENDEES.search(whole := "\n".join(top)) or re.search(r"\s[-–—]\s", whole)):
        return 0
    end, at = 0, 0
    while at < len(top):
        opening = _opening(top[at])
        is_heading = not (opening and opening.text.strip()) and not _TITLED.fullmatch(top[at].strip())
        is_announced = is_heading and bool(_ATTENDEES.search(top[at]))
        first = at + is_heading
        count = _attendees(top, first, is_announced) if is_announced or not only_announced else 0
        if count and not (is_heading and opening and _speaks_in(opening.name, top[first:])):
            end = at = first + count
        elif opening and _starts_the_talk(opening, top[at + 1 :]):
            break
        else:
            at += 1
    return end


def _starts_the_talk(opening: _Opening, below: list[str]) -> bool:
    is_a_sentence = opening.text.rstrip().endswith((".", "?", "!"))
    return not is_label(opening.name) and (is_a_sentence or _speaks_in(opening.name, below))


def _attendees(top: list[str], first: int, is_announced: bool) -> int:
    """With a colon, an entry looks like a turn. It then needs a heading and a gap, or its name alone further down."""
    names: list[str] = []
    sure = 0
    for at in range(first, len(top)):
        entry = _TITLED.fullmatch(top[at].strip())
        if not entry or entry["name"] in names or not may_be_a_name(entry["name"]) or is_label(entry["name"]):
            return len(names) if is_announced and len(names) > 1 and not _opening(top[at]) else sure
        names.append(entry["name"])
        speaks = any(_speaks_in(name, top[at + 1 :]) for name in (entry["name"], *entry["name"].split()))
        if not entry["colon"] and (speaks or not _opening(top[at]) or (sure and not _speaks_again(top, at))):
            sure = len(names)
        elif not is_announced or entry["title"].endswith("."):
            break
    return sure


def _speaks_again(top: list[str], at: int) -> bool:
    opening = _opening(top[at])
    return opening is not None and _speaks_in(opening.name, top[at + 1 :])


def _speaks_in(name: str, lines: list[str]) -> bool:
    return any(opening.name == name for line in lines if name in line and (opening := _opening(line)))


def _opening(line: str) -> _Opening | None:
    if _INDENTED_KEY.match(line):
        return None
    line = line.strip().lstrip("\u200e\u200f")
    head = line[:_MAX_OPENING_CHARS]
    if ":" not in head and "：" not in head:
        return None
    leading = _LEADING_STAMP.match(head)
    for pattern in (*_ENCLOSED_NAMES, *(_AFTER_STAMP if leading else ()), _BARE_NAME):
        if match := pattern.match(head, leading.end() if leading else 0):
            name = " ".join(match["name"].split())
            stamp = (leading["enclosed"] or leading["bare"]) if leading else match.groupdict().get("enclosed")
            marked = bool(stamp) or pattern is _ENCLOSED_NAMES[0]
            return _Opening(name, tidy_stamp(stamp or ""), line[match.end() :], marked) if may_be_a_name(name) else None
    return None


def _survey(lines: Iterable[str]) -> _Survey:
    survey = _Survey()
    after_blank, in_list, entry = True, False, ""
    latest: dict[str, str] = {}
    is_first_block = True
    for line, opening in _openings(lines):
        if not line.strip():
            after_blank, in_list, is_first_block = True, False, not survey.lines
            continue
        survey.lines += 1
        survey.headings += line.startswith(("# ", "## ", "### "))
        if not opening:
            in_list = False
        elif is_label(opening.name):
            survey.fields += 1
            survey.labels[opening.name] += 1
            survey.first_field = survey.first_field or survey.lines
        else:
            name = opening.name
            in_list = in_list and name not in survey.opened and not is_role(name)
            survey.first_lines.setdefault(name, survey.lines)
            survey.opened[name] += 1
            survey.first_block += is_first_block
            survey.after_blank[name] += after_blank
            value = opening.text.strip()[:_MAX_OPENING_CHARS]
            survey.data[name] += bool(value and (_DATUM.fullmatch(value) or latest.get(name) == value))
            latest[name] = value
            if opening.marked:
                survey.marked[name] += 1
            if in_list and entry:  # one alone may be the answer to a turn that ends in a colon
                survey.listed |= {entry, name}
        entry = opening.name if opening and in_list else ""
        after_blank, in_list = False, in_list or line.rstrip().endswith((":", "："))
    return survey


def _are_headers(survey: _Survey) -> bool:
    """Whether the text opens with fields such as "License-File", and most of its names open lines in that one block."""
    hyphenated = [name for name in (*survey.opened, *survey.labels) if re.fullmatch(r"[A-Z]\w*(-\w+)+", name)]
    if len(hyphenated) < 3 or survey.marked or sum(map(is_role, survey.opened)) > 1 or not 0 < survey.first_field < 4:
        return False
    is_one_block = 2 * survey.first_block > survey.opened.total()
    return is_one_block and sum(is_label(name) or is_ordinary(name) for name in hyphenated) > 2


def _fields_among(survey: _Survey) -> set[str]:
    """The names that label the fields of records: by what follows them, and by coming as often as other fields do."""
    recurring = {name: count for name, count in survey.opened.items() if count > 1 and not is_role(name)}
    recurring = {name: count for name, count in recurring.items() if name not in survey.marked}
    of_data = {name for name, count in recurring.items() if survey.data[name] >= max(2, 0.7 * count)}
    counts = Counter([*survey.labels.values(), *(recurring[name] for name in of_data)])
    in_step = {name for name, count in recurring.items() if counts[count] - (name in of_data) > 1}
    return {name for name in of_data | in_step if name in of_data & in_step or is_ordinary(name)}


def _heard_once(survey: _Survey, regulars: set[str]) -> Iterator[str]:
    """A name that opens a single line has to be written, and set apart, as the regular speakers are."""
    turns = sum(survey.opened[name] for name in regulars)
    spaced = turns > 2 and sum(survey.after_blank[name] for name in regulars) >= turns
    lower_case = bool(regulars) and all(name.islower() for name in regulars)
    any_marked = any(name in survey.marked for name in regulars)
    start = min((survey.first_lines[name] for name in regulars), default=0)
    headers_end = start if 0 < survey.first_field < start else 0
    for name, count in survey.opened.items():
        if count > 1 or name in survey.listed or survey.first_lines[name] < headers_end:
            continue
        alike = (survey.after_blank[name] or not spaced) and (any_marked or name not in survey.marked)
        if alike and (looks_like_a_name(name) or (lower_case and " " not in name)):
            yield name


def _is_dialogue(survey: _Survey, speakers: set[str], evident: set[str]) -> bool:
    """The surer the names, the longer their turns may be. `evident` are those that need not recur to be believed."""
    if not speakers:
        return False
    turns = sum(survey.opened[name] for name in speakers)
    if not evident and survey.headings > max(2, turns / 4):  # a manual whose sections repeat their labels
        return False
    lines_before = min(survey.first_lines[name] for name in speakers) - 1
    share = turns / survey.lines
    sure = sum(name in evident or survey.opened[name] > 1 for name in speakers)
    if sure >= 2:
        return share >= 0.1 or lines_before <= min(20, survey.lines / 4)
    if sure:
        return share >= 0.3 or (not lines_before and bool(evident or (len(speakers) > 1 and share >= 0.05)))
    # Labels and values look just like this, but for the more familiar labels among them.
    return share >= 0.2 and survey.fields < turns <= 6 and lines_before < turns and (turns > 1 or survey.lines == 1)
