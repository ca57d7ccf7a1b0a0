"""The one place that opens PDFs. A page is given as a picture, and as text with boxes in that picture."""

import math
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL.Image import Image

from memory_core.errors import ThreadbackError

MAX_PAGES = 100
PDF_HEAD_BYTES = 1024
GARBLED = "\ufffd"
"""Stands for a character that the PDF draws without saying which it is."""

_POINTS_PER_INCH = 72
_USUAL_DPI, _HIGHEST_DPI = 150, 300
_WIDEST, _LONGEST = 2000, 20_000  # In pixels.
_LOCKED = "The PDF is protected by a password. Open it, save or print a copy without one, and import that."
_DAMAGED = "The PDF is damaged or cut short. Download or save it again."
_UNSEEN = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_NO_CHARACTER = ("Cc", "Cn", "Co", "Cs")
_LINE_END_HYPHENS = "\x02\ufffe"

_in_use = threading.RLock()  # PDFium allows one thread at a time, even across documents.

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Run:
    """Words on one line with no wide gap between them."""

    text: str
    box: Box
    turns: int
    """The quarter turns anticlockwise that would set it upright."""
    is_hidden: bool
    """Invisible or under a picture, as a scanner stores its own reading."""


@dataclass(frozen=True)
class TextLayer:
    size: tuple[int, int]
    runs: list[Run]
    pictured: float
    """The share of the page that pictures cover."""


def is_pdf(head: bytes) -> bool:
    return head[:PDF_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"%PDF-")


def count_pages(data: bytes) -> int:
    with _opened(data) as document:
        return len(document)


def render_page(data: bytes, index: int = 0) -> Image:
    with _page(data, index) as page:
        with closing(page.render(_scale(page), may_draw_forms=True)) as bitmap:
            picture: Image = bitmap.to_pil().convert("RGB")
        return picture


def text_layer(data: bytes, index: int) -> TextLayer:
    with _page(data, index) as page, closing(page.get_textpage()) as text:
        scale = _scale(page)
        width, height = (math.ceil(side * scale) for side in page.get_size())
        place = _Placing(page, width, height)
        pictures, is_covered = _pictures(page, place)
        runs = list(_runs(_characters(page, text, place, is_covered)))
    return TextLayer((width, height), runs, min(1, sum(map(_area, pictures)) / (width * height)))


def plain_text(data: bytes) -> str:
    """All that the text layer says, with no check and no OCR."""
    pages = []
    with _opened(data) as document:
        for index in range(min(len(document), MAX_PAGES)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                pages.append(text.get_text_range().replace("\r\n", "\n").replace("\ufffe", "-"))
    return "\n".join(pages).strip()


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    try:
        with _in_use, closing(pdfium.PdfDocument(data)) as document:
            yield document
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise ThreadbackError(_LOCKED if is_locked else _DAMAGED) from error


@contextmanager
def _page(data: bytes, index: int) -> Iterator[Any]:
    with _opened(data) as document:
        if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        # What was typed into a form, or stamped on the page, is not in its text until then.
        with closing(document[index]) as page:
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(document[index]) as page:
            yield page


def _scale(page: Any) -> float:
    """Pixels to the point. A scan keeps its own, since more would only cost time."""
    short, long = sorted(page.get_size())
    scale = _USUAL_DPI / _POINTS_PER_INCH
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        area = _area(_bounds(picture))
        if area > short * long / 10:
            own = math.sqrt(math.prod(picture.get_px_size()) / area)
            is_scan = area > 0.9 * short * long and raw.FPDFPage_CountObjects(page) == 1
            scale = max(own, 1 if is_scan else scale)
    # Just below, so that rounding up adds no pixel to a scan, which would blur all of it.
    return min(scale, _HIGHEST_DPI / _POINTS_PER_INCH, _WIDEST / short, _LONGEST / long) * (1 - 1e-5)


def _bounds(item: Any) -> tuple[float, float, float, float]:
    """On the page, although it may lie in a group that is moved or scaled."""
    bounds: tuple[float, float, float, float] = item.get_bounds()
    while item := item.container:
        bounds = item.get_matrix().on_rect(*bounds)
    return bounds


class _Placing:
    """Takes boxes from the page's points to its picture's pixels, allowing for its rotation and cropping."""

    def __init__(self, page: Any, width: int, height: int) -> None:
        self.whole = 0, 0, width, height
        self._convert = pdfium.PdfPosConv(page, (*self.whole, 0)).to_bitmap

    def __call__(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x, y), (other_x, other_y) = self._convert(left, top), self._convert(right, bottom)
        return min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y)


def _pictures(page: Any, place: _Placing) -> tuple[list[Box], bool]:
    """Their boxes, and whether one that fills the page is drawn over all its text."""
    boxes, is_covered = [], False
    for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_TEXT]):
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            is_covered = False
        else:
            boxes.append(place(*_bounds(item)))
            is_covered |= _area(boxes[-1]) > 0.9 * _area(place.whole)
    return boxes, is_covered


def _characters(page: Any, text: Any, place: _Placing, is_covered: bool) -> Iterator[Run]:
    """Each as a run of its own, with any space before it."""
    space, rotation = "", page.get_rotation()
    for index in range(text.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if character.isspace():
            space = " "
            continue
        box = place(*text.get_charbox(index, loose=True))
        if _gap(box, place.whole) > 0:
            continue
        character = "-" if character in _LINE_END_HYPHENS else character
        if raw.FPDFText_HasUnicodeMapError(text, index) == 1 or unicodedata.category(character) in _NO_CHARACTER:
            character = GARBLED
        turns = round((math.degrees(raw.FPDFText_GetCharAngle(text, index)) + rotation) / 90) % 4
        is_hidden = is_covered or raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index)) in _UNSEEN
        yield Run(space + character, box, turns, is_hidden)
        space = ""


def _runs(characters: Iterator[Run]) -> Iterator[Run]:
    taken: list[Run] = []
    for character in characters:
        if taken and not _follows(taken[-1], character):
            yield _joined(taken)
            taken = []
        taken.append(character)
    if taken:
        yield _joined(taken)


def _follows(last: Run, this: Run) -> bool:
    across = 0 if this.turns % 2 else 1
    (top, bottom), (last_top, last_bottom) = this.box[across::2], last.box[across::2]
    height = max(bottom - top, last_bottom - last_top)
    is_level = abs(top + bottom - last_top - last_bottom) <= height
    is_alike = (last.turns, last.is_hidden) == (this.turns, this.is_hidden)
    return is_alike and is_level and _gap(last.box, this.box) <= 0.8 * height


def _joined(characters: list[Run]) -> Run:
    lefts, tops, rights, bottoms = zip(*(one.box for one in characters), strict=True)
    text = unicodedata.normalize("NFC", " ".join("".join(one.text for one in characters).split()))
    box, first = (min(lefts), min(tops), max(rights), max(bottoms)), characters[0]
    return Run(text, box, first.turns, first.is_hidden)


def _gap(one: Box, other: Box) -> int:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3])


def _area(box: tuple[float, float, float, float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
