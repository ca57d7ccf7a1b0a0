"""Transcripts whose turns open in some other regular way than "Name: text", as a pattern describes it.

A pattern is a turn's opening with its parts in braces: `[{time}] {speaker} > {text}`. `\\n` starts a line.
"""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from memory_core.readers.parsing.speakers import is_label, is_ordinary, is_role, looks_like_a_name, may_be_a_name
from memory_core.readers.parsing.times import CLOCK, is_a_day
from memory_core.readers.parsing.turns import BARE_STAMP, MAX_PREAMBLE_LINES, ParsedTurn, attendee_lines, tidy_stamp
from memory_core.readers.records import UnreadableFile

_DAY_IN_WORDS = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun|to|yester)(?:day)?,?\s(?:at\s)?)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEARLESS = rf"(?i:{_MONTH}\s+\d\d?|\d\d?\s{_MONTH}|\d\d?/\d\d?),?\s(?:at\s)?{CLOCK}"
_UNTIL = r"\s?(?:-+>?|–|,)\s?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?"
STAMP = rf"(?i:{_DAY_IN_WORDS})?(?:{_YEARLESS}|{BARE_STAMP})(?:{_UNTIL})?|1\d{{9}}(?:\d{{3}})?"
"""Perhaps with the time at which the turn ended."""

_PART = re.compile(r"\{([^{}]*)\}")
_RULE = re.compile(r"\s*+(?:[-=_*~─]{3,}\s*)?")
_ADDRESS = re.compile(r"\s*<[^<>\s]+@[^<>\s]+>$|(?<=\w)\s*\(\d{5,}\)$")
_MAX_PARTS = 20
_EXAMPLE = "such as [{time}] {speaker}: {text}"


class LinePattern:
    def __init__(self, written: str) -> None:
        self.written = written
        lines = [line.strip() for line in re.split(r"\\n|\n", written) if line.strip()]
        if len(lines) > 1 and lines[-1] == "{text}":
            lines.pop()
        self._parts = [part.strip() for line in lines for part in _PART.findall(line)]
        if not {"speaker", "time", "date"} & set(self._parts):
            raise UnreadableFile(f"The pattern has no {{speaker}} or {{time}}. Write one (--pattern) {_EXAMPLE}.")
        if len(set(self._parts)) < len(self._parts) or len(self._parts) > _MAX_PARTS:
            raise UnreadableFile(
                f"A pattern has up to {_MAX_PARTS} parts, each once. Write one (--pattern) {_EXAMPLE}."
            )
        self.lines = [_compiled(line) for line in lines]
        self.is_timed = bool({"time", "date"} & set(self._parts))
        self.is_bare = any(not _PART.sub("", line).strip() for line in lines if "{speaker}" in line)
        """Nothing but space sets the name apart, so a short sentence could be taken for one."""

    def speakers(self, lines: Iterable[str]) -> set[str]:
        """Of all that stands where the speaker should, what is a name. A pattern without one gives the empty name."""
        heard = Counter(turn.speaker or "" for turn in self._turns(lines, None) if turn.speaker is not None)
        return {name for name, count in heard.items() if not name or self._is_a_name(name, count)}

    def turns(self, lines: Iterable[str], speakers: Collection[str]) -> Iterator[ParsedTurn]:
        """Every line that opens no turn continues the one before it."""
        return _under_day_headings(self._turns(lines, speakers))

    def _is_a_name(self, name: str, count: int) -> bool:
        if self.is_timed and not self.is_bare:
            return not is_label(name) and (count > 1 or may_be_a_name(name))
        if is_role(name) or not (may_be_a_name(name) and re.match(r"[\w+]", name)) or is_label(name):
            return is_role(name)
        if count > 1:
            return looks_like_a_name(name) or (" " not in name and (self.is_timed or not self.is_bare))
        return (self.is_timed or not self.is_bare) and looks_like_a_name(name) and not is_ordinary(name)

    def _turns(self, lines: Iterable[str], speakers: Collection[str] | None) -> Iterator[ParsedTurn]:
        rest = iter(lines)
        top = list(islice(rest, MAX_PREAMBLE_LINES))
        listed = attendee_lines(top, only_announced=True)
        numbered = enumerate(chain(top, rest), 1)
        ahead = deque(islice(numbered, len(self.lines)))
        start, opening = 0, None
        body: list[str] = []
        while ahead:
            parts = self._match([line for _, line in ahead]) if ahead[0][0] > listed else None
            if parts is not None and (speakers is None or parts.get("speaker", "") in speakers):
                if start:
                    yield _turn(start, opening, body)
                start, opening, body = ahead[0][0], parts, [parts.pop("text", "")]
                ahead.clear()
            else:
                number, line = ahead.popleft()
                if start or line.strip():
                    start = start or number
                    body.append(line)
            ahead.extend(islice(numbered, len(self.lines) - len(ahead)))
        if start:
            yield _turn(start, opening, body)

    def _match(self, lines: list[str]) -> dict[str, str] | None:
        values: list[str] = []
        for pattern, line in zip(self.lines, lines, strict=False):
            if not (match := pattern.match(line.strip())):
                return None
            values += match.groups()
        if len(lines) < len(self.lines):
            return None
        parts = {part: value.strip() for part, value in zip(self._parts, values, strict=True)}
        if "speaker" in parts:
            parts["speaker"] = " ".join(_ADDRESS.sub("", parts["speaker"]).split())
        return parts


def _under_day_headings(turns: Iterable[ParsedTurn]) -> Iterator[ParsedTurn]:
    """Where a line with a date stands above the first turn, such lines give the day of the times below them."""
    day = ""
    for turn in turns:
        is_undated = bool(day and re.fullmatch(CLOCK, turn.stamp))
        if is_undated:
            turn = replace(turn, stamp=f"{day} {turn.stamp}")
        above, _, last = turn.text.rpartition("\n")
        if (turn.speaker is None or (is_undated and above)) and is_a_day(heading := last.strip("-=#*[]─—– ")):
            day, turn = heading, replace(turn, text=above.strip())
        if turn.text or turn.speaker is not None:
            yield turn


def _turn(line: int, parts: dict[str, str] | None, body: list[str]) -> ParsedTurn:
    while len(body) > 1 and _RULE.fullmatch(body[-1]):
        body.pop()
    text = "\n".join(part.rstrip() for part in body).strip()
    if parts is None:
        return ParsedTurn(line, None, "", text)
    stamp = tidy_stamp(f"{parts.pop('date', '')} {parts.pop('time', '')}")
    return ParsedTurn(line, parts.pop("speaker", ""), stamp, text, {name: cell for name, cell in parts.items() if name})


def _compiled(line: str) -> re.Pattern[str]:
    """Each part ends at the first place where what follows it fits, so no line takes long to try."""
    pieces = _PART.split(line)
    marks, parts = pieces[::2], [part.strip() for part in pieces[1::2]]
    steps = [_literal(marks[0], before_text=parts[:1] == ["text"])]
    for at, part in enumerate(parts):
        following = parts[at + 1] if at + 1 < len(parts) else None
        end = _literal(marks[at + 1], before_text=following == "text")
        end += "$" if following is None else f"(?={STAMP})" if following == "time" and not marks[at + 1].strip() else ""
        if part == "text":
            steps.append(f"(.*){end}")
        elif part in ("time", "date"):
            is_enclosed = marks[at].strip() and (marks[at + 1].strip() or following is None)
            value = r"(?=.{0,60}\d).{1,60}?" if is_enclosed else STAMP if part == "time" else rf"{STAMP}|.{{1,40}}?"
            if part == "date" and following == "time":
                value = r".{1,40}?"
            # A remark may follow a time that has a line to itself, as "(edited)" does.
            remark = r"(?:\s+\([^()]*\))?" if len(parts) == 1 else ""
            steps.append(f"(?>({value}){remark}{end})")
        else:
            steps.append(f"(?>(.{{{int(part == 'speaker')},200}}?){end})")
    return re.compile("".join(steps) + ("" if parts else "$"))


def _literal(mark: str, before_text: bool) -> str:
    def space(run: str) -> str:
        return r"\s*\t\s*" if "\t" in run else r"(?:\s{2,}+|\t)" if len(run) > 1 else r"\s++"

    runs = re.findall(r"\s+|\S+", mark.replace("\\t", "\t"))
    steps = [space(run) if run.isspace() else re.escape(run) for run in runs]
    if before_text and runs and runs[-1].isspace():  # The words may all be on the lines below.
        steps[-1] = f"(?:{steps[-1]}|$)"
    return "".join(steps)
