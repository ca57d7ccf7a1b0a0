"""Labelled values in the text of a message: "Hive: 3, Weight: 41.5 kg", on one line or several."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from memory_core.tables.observe.labels import CJK, is_label, length_in_words, narrowed, read_labelled
from memory_core.tables.records import Observation, Record
from memory_core.tables.values import Conventions, conventions_of, read_value

_LONGEST_VALUE = 6
_LONGEST_LINE = 1000
# Figures amid more prose than this, and more prose than figures, illustrate an argument and record nothing.
_MOST_PROSE = 60

_NOT_DATA = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\b(?:https?://|www\.)\S+", re.DOTALL)
_CODE = re.compile(r"[{}]|[=!<>]=|=>|::|\w\(\)|\w\(\w+=|</?\w+>|^\s*(?:let|const|var|int|def|self|export|SET)\b")
_BULLET = re.compile(r"(?:\d{1,2}[.)] )?[\W_]*")
# Not the colon of a time, a ratio or a smiley.
_SEPARATOR = re.compile(r"(?:(?<!\d):|:(?!\d)|=)(?![()/]|-?[DP)]\B)")
_DELIMITER = re.compile(r"(?<!\d),|,(?!\d)|[;|、。!?]|(?<![Nn]o)\. | [/·•-] |\t| {2}")
_PADDING = " \t\r*_,;|、。\"'"
_ASIDE = re.compile(
    r"(?:note|nb|ps|p\.s\.?|tip|edit|update|re|fyi|btw|reminder|warning|example|e\.g\.?|question|answer|q|a|source"
    r"|(?:step|option|tip|day|week|part|chapter) \d+|注意?|追記|例如?|提示)\Z"
    r"|.*\b(?:i|i'm|you|we|it's|is|are|was|were|here's|this|that)\b",
    re.IGNORECASE,
)


class _Pair(NamedTuple):
    label: str
    start: int
    end: int


def observe_text(text: str, said: date | None) -> list[Record]:
    """A run of labelled lines is one record, until a label comes again."""
    plain = _NOT_DATA.sub(lambda match: re.sub(".", " ", match[0]), narrowed(text))
    blocks = list(_blocks(plain))
    if not blocks:
        return []
    conventions = conventions_of(plain, said)
    records = [record for block in blocks for record in _records(block, text, conventions)]
    labelled = sum(length_in_words(f"{o.attribute} {o.value.written}") for r in records for o in r.observations)
    prose = length_in_words(plain) - labelled
    return records if prose <= max(_MOST_PROSE, labelled) else []


def _blocks(text: str) -> Iterator[list[_Pair]]:
    block: list[_Pair] = []
    in_paragraph = 0
    for line in re.finditer(r"^.*$", text, re.MULTILINE):
        pairs = (
            [] if len(line[0]) > _LONGEST_LINE or _CODE.search(line[0]) else list(labelled_spans(text, *line.span()))
        )
        # Blank lines between single fields are only spacing.
        if not pairs and block and (line[0].strip() or in_paragraph > 1):
            yield block
            block = []
        block += pairs
        in_paragraph = in_paragraph + len(pairs) if pairs else 0
    if block:
        yield block


def labelled_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[_Pair]:
    """Each label in one line of a text that is `narrowed`, with where its value lies. That may be empty."""
    end = len(text) if end is None else end
    marks = [match.start() for match in _SEPARATOR.finditer(text, start, end)]
    if not marks:
        return
    label_starts = [_after_delimiter(text, start, marks[0]) or start]
    label_starts += [_next_label(text, one + 1, other) for one, other in pairwise(marks)]
    for label_start, mark, value_end in zip(label_starts, marks, [*label_starts[1:], end], strict=True):
        label = _BULLET.sub("", text[label_start:mark].lstrip(), count=1).strip(_PADDING)
        value = text[mark + 1 : value_end]
        first = value_end - len(value.lstrip(_PADDING))
        if is_label(label):
            yield _Pair(label, first, first + len(_trimmed(value.lstrip(_PADDING))))


def _after_delimiter(text: str, start: int, end: int) -> int | None:
    end = start + len(text[start:end].rstrip())
    return max((match.end() for match in _DELIMITER.finditer(text, start, end)), default=None)


def _next_label(text: str, start: int, end: int) -> int:
    """Where one value ends and the next label begins, in the text between two separators."""
    start = end - len(text[start:end].lstrip())
    if delimited := _after_delimiter(text, start, end):
        return delimited
    gaps = [start + match.end() for match in re.finditer(rf" (?=\S)|(?<=[0-9a-z])(?=[{CJK}])", text[start:end])]
    typed = [gap for gap in gaps if _is_typed(text[start:gap])]
    capitalised = [gap for gap in gaps if text[gap].isupper()]
    return (typed or capitalised or gaps or [start])[-1]


def _is_typed(written: str) -> bool:
    reading = read_value(written)
    return reading is not None and reading.value.type != "text"


def _trimmed(value: str) -> str:
    """Without closing punctuation, or a remark that follows a figure: "41 kg (a record!)"."""
    value = value.rstrip(_PADDING + "./·•").removesuffix(" -")
    if _is_typed(value):
        return value
    remarks = re.finditer(rf"{_DELIMITER.pattern}| ?\(| ?[^\w\s%-~¢-¥°€]", value)
    return next((value[: remark.start()] for remark in remarks if _is_typed(value[: remark.start()])), value)


def _records(block: list[_Pair], text: str, conventions: Conventions) -> Iterator[Record]:
    groups: list[dict[str, _Pair]] = [{}]
    for pair in block:
        if pair.label.casefold() in groups[-1]:
            groups.append({})
        groups[-1][pair.label.casefold()] = pair
    for group in groups:
        observations, sentences = [], 0
        for label, start, end in group.values():
            if not (reading := read_labelled(label, text[start:end], conventions)):
                continue
            if _ASIDE.match(label) or (reading.value.type == "text" and _is_sentence(text[start:end])):
                sentences += 1
            else:
                observations.append(Observation(label, reading.value, (start, end), doubt=reading.doubt))
        figures = sum(o.value.type != "text" or o.value.written.isdigit() for o in observations)
        if (
            figures > sentences
            or (figures and len(observations) > sentences + 1)
            or len(observations) > 2 + 3 * sentences
        ):
            yield Record(tuple(observations))


def _is_sentence(text: str) -> bool:
    return length_in_words(text) > _LONGEST_VALUE or text.endswith(("?", "!"))
