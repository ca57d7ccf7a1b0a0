"""Text that is neither a transcript nor a document, and would be imported as nonsense."""

import re
from collections import Counter
from collections.abc import Sequence

from memory_core.readers.parsing.line_patterns import STAMP
from memory_core.readers.parsing.speakers import is_an_id, is_ordinary, is_role
from memory_core.readers.parsing.turns import split_turns
from memory_core.readers.source import excerpt

_TIMING = r"\d+:\d\d(?::\d\d)?[.,:]\d+"
_CUE = re.compile(rf"{_TIMING}\s?(?:-+>|,|-)\s?{_TIMING}(?:\s+\w+:\S+)*|[\d:.,]+ --> [\d:.,]+")
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL|SEVERE)\b"
_AFTER_A_LOGS_TIME = (
    rf"\W+(?:\S+\s+){{0,3}}?\S*?\b{_LEVEL}|\W+(?i:{_LEVEL})[\]:]"
    r"|\s\S+\s[\w./-]+\[\d+\]:|.*\s\w+=\S+\s\w+=\S"
)
_SYSLOG = r"[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ [a-z][\w./-]*: "
_LOG_LINE = re.compile(rf"{_SYSLOG}|\W?(?:{STAMP})(?:{_AFTER_A_LOGS_TIME})|\W?{_LEVEL}\W.{{0,30}}\d:\d\d")
_FRAME = re.compile(r'File ".+", line \d+|at \S.*[:(].*\d+\)?$|at [\w.$<>]+\(.*\)$|#\d+\s+(?:0x|/)|Traceback \(')
_LABEL = re.compile(r"([^\W\d][\w -]{0,30}):(?!//)")
_WORD = re.compile(r"\W*(?:[^\W\d_]{1,30}(?:\W{1,2}[^\W\d_]{1,30}){0,2}|\S*[^\x00-\u02ff]\S*)\W*")
_FEWEST_LINES = 4
_FEWEST_CHARS = 200


def machine_written(lines: Sequence[str]) -> str | None:
    """Why a text is no chat, even if some of its lines open as turns do."""
    filled = [line.strip()[:300] for line in lines if line.strip()]
    if any("-->" in line and _CUE.fullmatch(line) for line in filled[:12]) and (cause := _timings(filled)):
        return cause
    logged = [line for line in filled if _LOG_LINE.match(line)]
    if len(logged) >= max(_FEWEST_LINES, len(filled) / 3) and logged[0] == filled[0] and not _people_talk(filled):
        return f"It looks like a program's log, and not a chat: {excerpt(logged[0])!r}."
    return None


def _timings(filled: list[str]) -> str | None:
    cues = [line for line in filled if _CUE.fullmatch(line)]
    if len(cues) < max(2, len(filled) / 8):
        return None
    return f"Many of its lines are timings, such as {cues[0]}, in a layout of subtitles that is not known."


def _people_talk(filled: list[str]) -> bool:
    """People write ERROR and `a=1` too. A program's parts are not written as names are, or are common words."""
    turns = [turn.speaker for turn in split_turns(filled) or () if turn.speaker]
    names = set(turns)
    are_people = all(name.istitle() for name in names) and any(is_role(name) or not is_ordinary(name) for name in names)
    return len(names) > 1 and are_people and 2 * len(turns) > len(filled)


def no_document(lines: Sequence[str]) -> str | None:
    """Why a text without speakers is not to be read paragraph by paragraph either."""
    filled = [line.strip() for line in lines if line.strip()]
    if cause := _timings(filled):
        return cause
    if len(filled) > 2 and filled[0].startswith("```") and filled[1][0] in "[{" and filled[-1] == "```":
        return "It is JSON inside a Markdown fence. Remove its first and last lines to have it read as JSON."
    frames = [line for line in filled if _FRAME.match(line[:300])]
    if len(frames) >= max(2, len(filled) / 4) and frames[0] in filled[:3]:
        return f"It looks like a program's stack trace, and not a chat: {excerpt(filled[0])!r}."
    # People who have ids for names speak more than once.
    ids = {
        head for line in filled if ": " in line and is_an_id(head := line.partition(": ")[0]) and not head.isdecimal()
    }
    if len(ids) >= max(_FEWEST_LINES, 0.8 * len(filled)):
        return f"Each of its lines opens with an id of its own, such as {min(ids)}, and not with a speaker."
    labels = Counter(match[1] for line in filled if (match := _LABEL.match(line)))
    recurring = Counter({label: count for label, count in labels.items() if count > 1})
    are_headers = sum(bool(re.fullmatch(r"[A-Z]\w*(-\w+)+", label)) for label in labels) > 1
    fields = labels if are_headers else recurring
    if len(fields) > 2 and 2 * fields.total() > len(filled):
        names = excerpt(", ".join(list(fields)[:5]))
        return f"Its lines open with the fields of records ({names}), and not with speakers."
    pieces = " ".join(filled).split()
    size, worded = sum(map(len, pieces)), sum(len(piece) for piece in pieces if _WORD.fullmatch(piece[:200]))
    marks = sum(len(piece) for piece in pieces if not re.search(r"\w", piece))
    if size - marks >= _FEWEST_CHARS and worded < 0.25 * (size - marks):
        return f"It is mostly numbers or codes, with few words: {excerpt(filled[0])!r}."
    return None
