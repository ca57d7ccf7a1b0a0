"""Works out the pattern of a transcript that is laid out in a regular way which no reader knows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from memory_core.readers.parsing.line_patterns import STAMP, LinePattern
from memory_core.readers.parsing.speakers import is_an_id, is_ordinary, is_role
from memory_core.readers.parsing.turns import ParsedTurn
from memory_core.readers.sheets import cells, headings

_TRIED = 6
_MAX_HEADER_LINES = 30
_MARKS = r"(?:[-–—|:;,>»<\[\]()*#=~@·•/：【】（）\s]|\b(?:[Oo]n|[Aa]t|said|says|wrote)\b)*+"
_NAME = r"\+?\w[\w.'’@-]*+(?<!-)(?: (?!(?:on|at|said|says|wrote)\b)\w[\w.'’-]*+){0,4}(?: ?\([^():]{1,30}\))?"
_SURNAME = r"(?:[^\W\d][\w'’-]*+, )"
_TIME = rf"(?:{STAMP})(?!\w)"
_SHAPES = [
    re.compile(rf"{_MARKS}(?P<time>{_TIME}){_MARKS}(?P<speaker>{_NAME}){_MARKS}(?P<text>.+)?"),
    re.compile(rf"{_MARKS}(?P<speaker>{_SURNAME}??{_NAME}?){_MARKS}(?<![\w.'’])(?P<time>{_TIME}){_MARKS}(?P<text>.+)?"),
    re.compile(rf"{_MARKS}(?P<time>{_TIME})(?:\s+\([^()]*\)$)?{_MARKS}"),
    re.compile(rf"{_MARKS}(?P<speaker>{_NAME}){_MARKS}(?P<text>.+)?"),
    re.compile(rf"{_MARKS}(?P<time>{_TIME}){_MARKS}(?P<speaker>\w+) (?P<text>.+)"),
]
_BY_COLON = re.compile(r"\W*\{speaker\}[\s*]*[:：][\s*]*(?:\{text\})?")
"""`turns` has judged those lines already."""
_LABELLED = re.compile(r"([^\W\d][\w -]{0,30}?)(\s*[:：=])\s*\S?")


@dataclass(frozen=True)
class PatternGuess:
    pattern: LinePattern
    turns: list[ParsedTurn]
    is_sure: bool
    """Otherwise it is only worth suggesting."""


def guess_pattern(lines: Sequence[str]) -> PatternGuess | None:
    """The one under which some people take turns, from the first lines of a text."""
    heads = [line.strip()[:200] for line in lines]
    counts = Counter(written for at in range(len(heads)) for written in set(_candidates(heads, at)))
    common = sorted(counts, key=lambda written: ("{time}" not in written, -counts[written], written))
    timed = [written for written in common if "{time}" in written and counts[written] > 1][:_TRIED]
    untimed = [written for written in common if "{time}" not in written and counts[written] > 1][:_TRIED]
    guesses = [guess for written in timed + untimed if (guess := _tried(LinePattern(written), lines))]
    most = max((len(guess.turns) for guess in guesses if guess.is_sure), default=0)
    return max(
        guesses,
        key=lambda one: (
            one.is_sure and len(one.turns) >= 0.8 * most,
            one.pattern.is_timed,
            len(one.turns),
            len(one.pattern.written),
        ),
        default=None,
    )


def _candidates(heads: list[str], at: int) -> Iterator[str]:
    own = _shapes(heads[at])
    yield from (shape for shape in own if "{speaker}" in shape and not _BY_COLON.fullmatch(shape))
    if alone := next((shape for shape in own if "{speaker}" not in shape), None):
        above, below = (_shapes(heads[near]) if 0 <= near < len(heads) else [] for near in (at - 1, at + 1))
        yield from (f"{shape}\\n{alone}" for shape in above if "{time}" not in shape and "{text}" not in shape)
        yield from (f"{alone}\\n{shape}" for shape in below if "{time}" not in shape)
    if (not at or not _LABELLED.match(heads[at - 1])) and (block := _block(heads[at : at + 15])):
        yield block


def _shapes(head: str) -> list[str]:
    """The patterns that one line could have been written by."""
    shapes = []
    for match in filter(None, (shape.fullmatch(head) for shape in _SHAPES)):
        written, end = "", 0
        for part in (part for part in match.re.groupindex if match[part]):
            written, end = f"{written}{head[end : match.start(part)]}{{{part}}}", match.end(part)
        written += re.sub(r"^\s+\([^()]*\)$", "", head[end:])
        if not written.endswith(("{speaker}{text}", "{time}{text}")) and written != "{speaker} {text}":
            shapes.append(re.sub(" {3,}", "  ", written).replace("\t", "\\t"))
    # A time is no name.
    return [shape for shape in shapes if "{time}" in shape] or shapes


def _block(heads: list[str]) -> str | None:
    """Lines such as "From: Ana" and "Date: 4 March 2025", whose labels are what a table's headings would be."""
    labelled = [match for match in takewhile(bool, map(_LABELLED.match, heads)) if match]
    parts = [match[1] for match in labelled]
    for role in ("speaker", "time", "date", "text", "conversation"):
        for index in headings.ranked([match[1] for match in labelled], role)[:1]:
            parts[index] = role
    if "time" not in parts:
        parts = ["time" if part == "date" else part for part in parts]
    if "speaker" not in parts or not {"time", "text"} & set(parts) or len(set(parts)) < len(parts):
        return None
    return "\\n".join(f"{match[1]}{match[2]} {{{part}}}" for match, part in zip(labelled, parts, strict=True))


def _tried(pattern: LinePattern, lines: Sequence[str]) -> PatternGuess | None:
    turns = [turn for turn in pattern.turns(lines, pattern.speakers(lines)) if turn.speaker]
    heard = Counter(str(turn.speaker) for turn in turns)
    titles = {(turn.speaker, turn.text.partition("\n")[0]) for turn in turns}
    if len(titles) == len(heard) < len(turns) - 1 and re.search(r"(?<!speaker\} )\{text\}$", pattern.written):
        # What always follows someone's name is their job, and their words are below it.
        return _tried(LinePattern(pattern.written.replace("{text}", "{role}")), lines)
    regulars = [name for name, count in heard.items() if count > 1 or is_role(name)]
    if len(heard) < 2 or 2 * sum(heard[name] for name in regulars) < len(turns):
        return None
    if not pattern.is_timed and not _take_turns(turns, heard, is_bare=pattern.is_bare):
        return None
    before = sum(bool(line.strip()) for line in lines[: turns[0].line - 1])
    spoken = sum(bool(re.search(r"[^\W\d_]", turn.text)) for turn in turns)
    if before > _MAX_HEADER_LINES or spoken < 0.7 * len(turns):
        return None
    people = sum(heard[name] for name in heard if is_role(name) or not (is_ordinary(name) or is_an_id(name)))
    is_plain = not pattern.written.endswith("{speaker} {text}") and _explains_its_kind(
        pattern, lines[turns[0].line - 1 :], len(turns)
    )
    return PatternGuess(pattern, turns, is_plain and people >= len(turns) / (3 if pattern.is_timed else 1.25))


def _take_turns(turns: list[ParsedTurn], heard: Counter[str], is_bare: bool) -> bool:
    """Without times, only this tells speakers from the entries of a list or the headings of a manual."""
    if not all(re.fullmatch(r"[^\W\d][\w .'’-]*", name) for name in heard):
        return False
    if not cells.mostly(cells.is_wording, [turn.text[:200] for turn in turns]) or (is_bare and turns[0].line > 10):
        return False
    if len(heard) == 2 and all(map(is_role, heard)):
        return True
    changes = sum(one.speaker != other.speaker for one, other in pairwise(turns))
    regulars = [name for name, count in heard.items() if count > 1 and not (is_bare and len(name.split()) > 3)]
    return len(regulars) > 1 and 3 * changes >= len(turns)


def _explains_its_kind(pattern: LinePattern, lines: Sequence[str], turns: int) -> bool:
    """Lines that start as an opening does, and are none, would run on in the turn before them."""
    if len(pattern.lines) == 1:
        return pattern.is_bare or turns >= 0.7 * sum(bool(pattern.lines[0].match(line.strip())) for line in lines)
    share = 0.7 if pattern.is_bare else 0.95
    return turns >= share * min(sum(bool(one.match(line.strip())) for line in lines) for one in _anchors(pattern))


def _anchors(pattern: LinePattern) -> list[re.Pattern[str]]:
    written = pattern.written.split("\\n")
    return [one for one, line in zip(pattern.lines, written, strict=True) if "{time}" in line or "{speaker}" in line]
