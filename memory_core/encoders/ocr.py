"""Reads the text in an image with RapidOCR, whose models ship inside its package."""

import os
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean
from typing import Any

from PIL.Image import Image

from memory_core.encoders.devices import cpu_threads

# RapidOCR shrinks anything larger, which makes a long scrolling screenshot unreadable.
TILE_SIDE = 2000
TILE_OVERLAP = 200
_LEGIBLE = 0.8
_CLEAR = 0.95
# No photo's stray marks add up to this many characters, though a faded receipt's poor readings do.
_MANY_CHARACTERS = 20

# ONNX Runtime reports to Microsoft unless this is set before anything imports it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_running = threading.Lock()


@dataclass(frozen=True)
class TextPiece:
    text: str
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, in pixels."""
    confidence: float
    slope: float = 0.0
    """How far the line falls for each pixel to the right, as on a skewed scan."""
    turned: tuple[int, int, int] | None = None
    """If the picture had to be turned to be read: the quarter turns anticlockwise, and then its width and height.
    The box is in the turned picture."""


def read_text(picture: Image) -> list[TextPiece]:
    pieces = _read_upright(picture)
    return [] if is_noise(pieces) else pieces


def _read_upright(picture: Image) -> list[TextPiece]:
    pieces = _read(picture, turn_lines=False)
    is_legible = not pieces or fmean(piece.confidence for piece in pieces) >= _LEGIBLE
    if _runs_downwards(pieces):
        # Tall lines are read as if they ran from top to bottom.
        turned = _read_turned(picture, 1 if is_legible else 3)
        return turned if _legible_characters(turned) >= _LEGIBLE * _legible_characters(pieces) else pieces
    if is_legible:
        return pieces
    # The classifier that turns lines over also turns upright figures (8.90 becomes 06.8), so it is a second resort.
    mended = _read(picture, turn_lines=True)
    is_upside_down = _legible_characters(mended) > 2 * _legible_characters(pieces)
    turned = _read_turned(picture, 2) if is_upside_down else []
    if _legible_characters(turned) > 2 * _legible_characters(pieces):
        return turned
    return max(pieces, mended, key=_legible_characters)


def is_noise(pieces: list[TextPiece]) -> bool:
    """Whether OCR saw only stray marks, such as a wheel read as "O" or a window as "白"."""
    return sum(len(piece.text) for piece in pieces) < _MANY_CHARACTERS and not any(map(_is_word, pieces))


def _is_word(piece: TextPiece) -> bool:
    # Railings and rows of windows repeat one character.
    signs = {sign for sign in piece.text.casefold() if sign.isalnum() or unicodedata.category(sign) == "Sc"}
    return len(signs) > 1 and piece.confidence >= (_LEGIBLE if len(signs) > 3 else _CLEAR)


def _runs_downwards(pieces: list[TextPiece]) -> bool:
    shapes = [(right - left, bottom - top) for left, top, right, bottom in (piece.box for piece in pieces)]
    tall, wide = sum(height > 2 * width for width, height in shapes), sum(width > height for width, height in shapes)
    return tall > max(1, 2 * wide)


def _read_turned(picture: Image, turns: int) -> list[TextPiece]:
    upright = picture.rotate(90 * turns, expand=True)
    return [replace(piece, turned=(turns, *upright.size)) for piece in _read(upright, turn_lines=False)]


def _legible_characters(pieces: list[TextPiece]) -> int:
    return sum(len(piece.text) for piece in pieces if piece.confidence >= _LEGIBLE)


def _read(picture: Image, *, turn_lines: bool) -> list[TextPiece]:
    pieces = []
    for top, bottom, owned in _tiles(*picture.size):
        with _running:
            result = _engine()(picture.crop((0, top, picture.width, bottom)), use_cls=turn_lines)
        if not getattr(result, "txts", None):
            continue
        for text, corners, confidence in zip(result.txts, result.boxes, result.scores, strict=True):
            (left, upper), (right, lower) = corners.min(axis=0), corners.max(axis=0)
            if text.strip() and top + int(upper + lower) // 2 in owned:
                box = (int(left), top + int(upper), int(right), top + int(lower))
                run, fall = corners[1] + corners[2] - corners[0] - corners[3]
                pieces.append(TextPiece(text.strip(), box, float(confidence), float(fall / max(run, 1))))
    return pieces


def _tiles(width: int, height: int) -> Iterator[tuple[int, int, range]]:
    """Overlapping strips, each with the rows that it answers for, so that no line is read cut in two."""
    size = max(TILE_SIDE, 2 * width)
    for top in range(0, max(height - TILE_OVERLAP, 1), size - TILE_OVERLAP):
        bottom = min(top + size, height)
        margin = TILE_OVERLAP // 2
        yield top, bottom, range(top + margin if top else 0, bottom - margin if bottom < height else height)


@cache
def _engine() -> Any:
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(
        params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": cpu_threads()}
    )
