"""The pieces of text in an image and where they lie, without the status bar, browser frame and icons."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from memory_core.tables.observe.labels import CJK, narrowed, read_labelled
from memory_core.tables.records import Box, Observation, Record, Value
from memory_core.tables.values import Conventions, ParsedValue, read_value

_LEGIBLE = 0.8
_CLOCK = re.compile(r"\d\d?[:.]\d\d(?: ?[AP]M)?(?![\d.]).{0,4}", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|localhost|(?:\w\.[a-z]{2,}|\d\.\d+\.\d+\.\d+)(?::\d+)?/")
_YEAR = re.compile(r"\d[./-]\d\d?[./-]\d\d|\b20\d\d\b")
_ICON = re.compile(rf"[^\d{CJK}]|[\W_]+")


@dataclass(frozen=True, eq=False)
class Piece:
    text: str
    start: int
    left: int
    top: int
    right: int
    bottom: int
    confidence: float
    conventions: Conventions

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def height(self) -> int:
        return max(1, self.bottom - self.top)

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @cached_property
    def plain(self) -> str:
        return narrowed(self.text)

    @cached_property
    def value(self) -> Value:
        reading = read_value(self.text, self.conventions)
        return reading.value if reading else Value("text", self.text)

    @property
    def is_figure(self) -> bool:
        return self.value.type != "text"

    def is_level_with(self, other: "Piece") -> bool:
        return abs(self.middle - other.middle) <= min(self.height, other.height) / 2

    def is_aligned_with(self, other: "Piece") -> bool:
        """In one column, whether that is set to the left, to the right or centred."""
        offsets = (self.left - other.left, self.right - other.right, self.centre - other.centre)
        return min(map(abs, offsets)) <= 0.7 * min(self.height, other.height)

    def part(self, start: int, end: int | None = None) -> "Piece":
        """Some of its characters, in a box worked out as if all were equally wide."""
        end = len(self.text) if end is None else end
        left, right = (self.left + (self.right - self.left) * at // len(self.text) for at in (start, end))
        text = self.text[start:end]
        return Piece(text, self.start + start, left, self.top, right, self.bottom, self.confidence, self.conventions)

    def observed(self, attribute: str, reading: ParsedValue | None = None) -> Observation:
        """As plain text, unless a reading is given."""
        reading = reading or ParsedValue(Value("text", self.text))
        doubt = reading.doubt or ("The text is hard to read here." if self.confidence < _LEGIBLE else None)
        return Observation(attribute, reading.value, (self.start, self.end), box_around([self]), doubt)


Line = list[Piece]


def lines_of(text: str, pieces: Sequence[dict[str, Any]], conventions: Conventions) -> list[Line]:
    """The pieces as `ingest.image_text.lay_out` arranged them, which allows for a skewed scan."""
    lines: list[Line] = []
    for piece in pieces:
        start, (left, top, right, bottom) = piece["start"], piece["box"]
        if not lines or text[start - 1] == "\n":
            lines.append([])
        words = text[start : piece["end"]]
        lines[-1].append(Piece(words, start, left, top, right, bottom, piece["confidence"], conventions))
    return lines


def as_shown(record: Record, pieces: Sequence[dict[str, Any]]) -> Record:
    """With its boxes turned back, if its image had to be turned to be read."""
    if not pieces or "turned" not in pieces[0]:
        return record

    def turned_back(box: Box) -> Box:
        turns, width, height = pieces[0]["turned"]
        for _ in range(turns):
            box, width, height = (height - box[3], box[0], height - box[1], box[2]), height, width
        return box

    return replace(
        record, observations=tuple(replace(o, box=o.box and turned_back(o.box)) for o in record.observations)
    )


def text_of(line: Line) -> str:
    return " ".join(piece.plain for piece in line)


def phrases_of(line: Line) -> Line:
    """With the pieces that follow closely on each other made one."""
    phrases = line[:1]
    for piece in line[1:]:
        last = phrases[-1]
        if piece.start == last.end + 1 and piece.left - last.right < last.height:
            top, bottom = min(last.top, piece.top), max(last.bottom, piece.bottom)
            phrases[-1] = replace(last, text=f"{last.text} {piece.text}", top=top, right=piece.right, bottom=bottom)
        else:
            phrases.append(piece)
    return phrases


def content_of(lines: list[Line], size: tuple[int, int]) -> list[Line]:
    pieces = [piece for line in lines for piece in line]
    width, height = size
    if width < height:
        frame = [piece for piece in pieces if piece.top < 0.07 * width and _CLOCK.fullmatch(piece.plain)]
        # A receipt may begin with its date and time. A status bar shows no year.
        frame = [piece for piece in frame if not any(_YEAR.search(p.plain) for p in pieces if p.is_level_with(piece))]
    else:
        frame = [piece for piece in pieces if piece.top < 0.1 * height and _ADDRESS.search(piece.plain)]
    edge = frame[0].bottom if frame else -1
    return without(lines, (piece for piece in pieces if piece.middle <= edge or _is_icon(piece)))


def _is_icon(piece: Piece) -> bool:
    return bool(_ICON.fullmatch(piece.text)) or (len(piece.text) <= 2 and piece.confidence < _LEGIBLE)


def without(lines: list[Line], pieces: Iterable[Piece]) -> list[Line]:
    gone = set(pieces)
    return [kept for line in lines if (kept := [piece for piece in line if piece not in gone])]


def observe(attribute: str, *pieces: Piece) -> Observation | None:
    """The value that one piece holds, or several that wrap onto further lines."""
    first = pieces[0]
    reading = read_labelled(attribute, " ".join(piece.text for piece in pieces), first.conventions)
    if not reading:
        return None
    doubt = min(pieces, key=lambda piece: piece.confidence).observed(attribute, reading).doubt
    # The text between wrapped lines belongs to other cells, so the span covers only the first.
    return Observation(attribute, reading.value, (first.start, first.end), box_around(pieces), doubt)


def box_around(pieces: Sequence[Piece]) -> Box:
    lefts, tops, rights, bottoms = zip(*((p.left, p.top, p.right, p.bottom) for p in pieces), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def distinct(observations: Iterable[Observation | None]) -> tuple[Observation, ...]:
    """The first observation of each attribute."""
    first: dict[str, Observation] = {}
    for observation in filter(None, observations):
        first.setdefault(observation.attribute.casefold(), observation)
    return tuple(first.values())
