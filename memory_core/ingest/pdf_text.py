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
from memory_core.pdfs import MAX_PAGES, Run, TextLayer, count_pages, render_page, text_layer
from memory_core.pictures import turned_box
from memory_core.store.models import Page

Ocr = Callable[[Image], list[TextPiece]]

# A smaller picture is a logo or a signature. A larger one may be a scan, or a receipt pasted into a letter.
_WORTH_READING = 0.1
_MOST_GARBLED = 0.05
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
        text, placed = lay_out(pieces, join_wrapped=True)
        self.text += "\n" if self.text and text else ""
        start, top = len(self.text), sum(page["height"] for page in self.pages)
        self.pages.append(Page(start=start, width=size[0], height=size[1], turns=turns))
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


def _read_page(data: bytes, index: int, ocr: Ocr) -> tuple[list[TextPiece], tuple[int, int], int]:
    """Its pieces and its size when it is upright, and the turns that make it so."""
    layer = text_layer(data, index)
    trusted, needs_ocr = _trusted(layer)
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


def _trusted(layer: TextLayer) -> tuple[list[Run], bool]:
    """The runs to be taken at their word, and whether the page may show more than they say."""
    hidden = "".join(run.text for run in layer.runs if run.is_hidden)
    # A scanner's guess is still better than ours in a script that OCR does not know.
    keeps_hidden = 2 * len(_BEYOND_OCR.findall(hidden)) > sum(map(str.isalpha, hidden))
    runs = [run for run in layer.runs if keeps_hidden or not run.is_hidden]
    # A bullet or an icon from a symbol font is no loss. A garbled word or figure is.
    is_garbled = any(run.garbled > max(1, _MOST_GARBLED * len(run.text)) for run in runs)
    trusted = [run for run in runs if run.text and not (is_garbled and run.garbled)]
    return trusted, is_garbled or not trusted or (layer.pictured >= _WORTH_READING and not keeps_hidden)


def _seen_beside(known: list[Run], picture: Image, ocr: Ocr) -> list[TextPiece]:
    for run in known:
        picture.paste("white", run.box)
    return ocr(picture)


def _turned_size(size: tuple[int, int], turns: int) -> tuple[int, int]:
    return (size[1], size[0]) if turns % 2 else size
