"""Reads a PDF as one tall image, its pages upright and one below another, so that a long bill is one record."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import regex
from PIL.Image import Image

from memory_core.encoders import TextPiece
from memory_core.errors import ThreadbackError
from memory_core.ingest.image_text import lay_out
from memory_core.pdfs import GARBLED, MAX_PAGES, Run, TextLayer, count_pages, render_page, text_layer
from memory_core.pictures import turned_box
from memory_core.store.models import Page

Ocr = Callable[[Image], list[TextPiece]]

# A picture of this share of its page may be a scan or a pasted receipt. On the first, even a logo may name the sender.
_WORTH_READING = 0.1
_WORDS_IN_A_COLUMN, _LINES_IN_A_COLUMN = 5, 6
_BEYOND_OCR = regex.compile(r"[\p{L}--[\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}\p{Common}]]", regex.V1)


@dataclass
class PdfText:
    text: str = ""
    pieces: list[dict[str, Any]] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)
    """The numbers of the pages that could not be read."""

    @property
    def size(self) -> tuple[int, int]:
        return max(page["width"] for page in self.pages), sum(page["height"] for page in self.pages)

    def add_page(self, pieces: list[TextPiece], size: tuple[int, int], turns: int) -> None:
        top = sum(page["height"] for page in self.pages)
        start = len(self.text) + bool(self.text and pieces)
        self.pages.append(Page(start=start, width=size[0], height=size[1], turns=turns))
        for block in filter(None, _blocks(pieces, size[0])):
            self._add_block(block, top)

    def _add_block(self, pieces: list[TextPiece], top: int) -> None:
        text, placed = lay_out(pieces, join_wrapped=True)
        self.text += "\n" if self.text else ""
        start = len(self.text)
        self.text += text
        for piece in placed:
            left, upper, right, lower = piece["box"]
            box = [left, top + upper, right, top + lower]
            self.pieces.append(piece | {"start": start + piece["start"], "end": start + piece["end"], "box": box})


def read_pdf(data: bytes, ocr: Ocr) -> PdfText:
    read = PdfText()
    for index in range(min(count_pages(data), MAX_PAGES)):
        try:
            read.add_page(*_read_page(data, index, ocr))
        except ThreadbackError:
            read.damaged.append(index + 1)
            read.add_page([], (1, 1), 0)
    return read


def _blocks(pieces: list[TextPiece], width: int) -> list[list[TextPiece]]:
    """In the order of reading. Running text in two columns is read down, and anything else across."""
    prose = [piece for piece in pieces if sum(map(str.islower, piece.text.split())) >= _WORDS_IN_A_COLUMN]
    left = [piece for piece in prose if piece.box[2] < 0.52 * width]
    right = [piece for piece in prose if piece.box[0] > 0.48 * width]
    if min(len(left), len(right)) < _LINES_IN_A_COLUMN:
        return [pieces]
    top, bottom = min(piece.box[1] for piece in left + right), max(piece.box[3] for piece in left + right)
    blocks: list[list[TextPiece]] = [[], [], [], []]
    for piece in pieces:
        place = 0 if piece.box[3] <= top else 3 if piece.box[1] >= bottom else 1 + (piece.box[0] > 0.48 * width)
        blocks[place].append(piece)
    return blocks


def _read_page(data: bytes, index: int, ocr: Ocr) -> tuple[list[TextPiece], tuple[int, int], int]:
    """Its pieces and its size when it is upright, and the turns that make it so."""
    layer = text_layer(data, index)
    trusted, needs_ocr = _trusted(layer, is_first=index == 0)
    seen = _seen_beside(trusted, render_page(data, index), ocr) if needs_ocr else []
    seen_turns = seen[0].turned[0] if seen and seen[0].turned else 0
    votes = Counter({seen_turns: sum(len(piece.text) for piece in seen)})
    for run in trusted:
        votes[run.turns] += len(run.text)
    turns = votes.most_common(1)[0][0]
    pieces = [TextPiece(run.text, turned_box(run.box, layer.size, turns), 1) for run in trusted]
    seen_size = _turned_size(layer.size, seen_turns)
    pieces += [replace(piece, box=turned_box(piece.box, seen_size, turns - seen_turns), turned=None) for piece in seen]
    return pieces, _turned_size(layer.size, turns), turns


def _trusted(layer: TextLayer, *, is_first: bool) -> tuple[list[Run], bool]:
    """The runs to be taken at their word, and whether the page may show more than they say."""
    hidden = "".join(run.text for run in layer.runs if run.is_hidden)
    # A scanner's guess is still better than ours in a script that OCR does not know.
    keeps_hidden = 2 * len(_BEYOND_OCR.findall(hidden)) > sum(map(str.isalpha, hidden))
    runs = [run for run in layer.runs if keeps_hidden or not run.is_hidden]
    # A bullet or an icon from a symbol font is no loss. A garbled word or figure is.
    is_garbled = any(GARBLED in word and len(word) > 1 for run in runs for word in run.text.split())
    sound = (run for run in runs if not (is_garbled and GARBLED in run.text))
    trusted = [replace(run, text=text) for run in sound if (text := " ".join(run.text.replace(GARBLED, "").split()))]
    has_pictures = layer.pictured > (0 if is_first else _WORTH_READING) and not keeps_hidden
    return trusted, is_garbled or has_pictures or not trusted


def _seen_beside(known: list[Run], picture: Image, ocr: Ocr) -> list[TextPiece]:
    for run in known:
        picture.paste("white", run.box)
    return ocr(picture)


def _turned_size(size: tuple[int, int], turns: int) -> tuple[int, int]:
    return (size[1], size[0]) if turns % 2 else size
