"""Reads the text in an image with RapidOCR, whose models ship inside its package.

Both models cost by the pixel. So lines are found in as small a copy as shows them, and each is then read by itself,
from the full picture, with no padding to the length of others. With 8-bit weights they misread too many lines.
"""

import math
import os
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean, median
from typing import Any

import numpy as np
from PIL.Image import Image, Resampling, fromarray

from memory_core.encoders.devices import cpu_threads

# In pixels of the copy in which lines are found.
_FIRST_SHORT_SIDE, _FIRST_AREA = 480, 400_000
_THINNEST_LINE, _AMPLE_LINE = 16, 22
_SMALL_SIDE = 736
_TILE_SIDE, _TILE_OVERLAP = 2000, 200
# In pixels of a line as it is read.
_LINE_HEIGHT, _LINE_MARGIN = 48, 8

_FAINT, LEGIBLE, _CLEAR = 0.5, 0.8, 0.95
_SAMPLED_LINES = 4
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


class _Line:
    """Where the detector saw text. It is read once at most in each direction."""

    def __init__(self, picture: Image, corners: Any) -> None:
        """The corners go clockwise from the top left."""
        self._picture, self._corners = picture, corners.round().astype(np.float32)
        self._readings: dict[int, TextPiece] = {}
        top, right, bottom, left = np.linalg.norm(self._corners - np.roll(self._corners, -1, axis=0), axis=1)
        self.width, self.height = int(max(top, bottom, 1)), int(max(left, right, 1))
        self.thickness, self.length = sorted((self.width, self.height))
        self.is_tall = self.height >= 1.5 * self.width
        xs, ys = self._corners.astype(int).T.tolist()
        self.box = min(xs), min(ys), max(xs), max(ys)

    def read(self, turns: int) -> TextPiece:
        if turns not in self._readings:
            strip = self._strip(turns)
            with _running:
                result = _engine().recognize_txt([strip])
            corners = self._corners
            run, fall = corners[1] + corners[2] - corners[0] - corners[3]
            slope = float(fall / max(run, 1))
            self._readings[turns] = TextPiece(result.txts[0].strip(), self.box, float(result.scores[0]), slope)
        return self._readings[turns]

    def _strip(self, turns: int) -> Any:
        from rapidocr.utils.process_img import get_rotate_crop_image

        (left, top, right, bottom), (width, height) = self.box, self._picture.size
        around = self._picture.crop((left, top, min(right + 2, width), min(bottom + 2, height)))
        strip = get_rotate_crop_image(np.asarray(around), self._corners - np.array([left, top], np.float32))
        level = fromarray(np.rot90(strip, turns - self.is_tall))  # It comes with one turn if it is tall.
        level = level.resize((math.ceil(level.width * _LINE_HEIGHT / level.height), _LINE_HEIGHT), Resampling.BILINEAR)
        # The model was trained on BGR lines that were filled out with this grey.
        return np.pad(np.asarray(level)[..., ::-1], ((0, 0), (0, _LINE_MARGIN), (0, 0)), constant_values=128)


def read_text(picture: Image) -> list[TextPiece]:
    lines = _find_lines(picture)
    if turns := _turns_to_upright(lines):
        picture = picture.rotate(90 * turns, expand=True)
        lines = _find_lines(picture)
    pieces = [piece for piece in map(_read_either_way, lines) if piece.text and piece.confidence >= _FAINT]
    if is_noise(pieces):
        return []
    return [replace(piece, turned=(turns, *picture.size)) for piece in pieces] if turns else pieces


def is_noise(pieces: list[TextPiece]) -> bool:
    """Whether OCR saw only stray marks, such as a wheel read as "O" or a window as "白"."""
    return sum(len(piece.text) for piece in pieces) < _MANY_CHARACTERS and not any(map(_is_word, pieces))


def _is_word(piece: TextPiece) -> bool:
    # Railings and rows of windows repeat one character.
    signs = {sign for sign in piece.text.casefold() if sign.isalnum() or unicodedata.category(sign) == "Sc"}
    return len(signs) > 1 and piece.confidence >= (LEGIBLE if len(signs) > 3 else _CLEAR)


def _turns_to_upright(lines: list[_Line]) -> int:
    """The shape of the lines says whether they run across or down, and reading some says which way."""
    long = [line for line in lines if line.length > 2 * line.thickness]
    turns = int(sum(line.length if line.is_tall else -line.length for line in long) > 0)
    alike = sorted(
        (line for line in long or lines if line.is_tall == turns), key=lambda one: one.length / one.thickness
    )
    # The very longest are often rules and bar codes.
    sample = alike[len(alike) // 2 :][:_SAMPLED_LINES] if len(alike) > 2 * _SAMPLED_LINES else alike[-_SAMPLED_LINES:]
    one_way = [line.read(turns) for line in sample]
    if not sample or fmean(piece.confidence for piece in one_way) >= _CLEAR:
        return turns
    other_way = [line.read(turns + 2) for line in sample]
    turns, best = max((turns, one_way), (turns + 2, other_way), key=lambda way: _legibility(way[1]))
    # A script that the model does not know is hard to read every way, and stays as it is.
    return turns if median(piece.confidence for piece in best) >= LEGIBLE and not is_noise(best) else 0


def _legibility(pieces: list[TextPiece]) -> float:
    return sum(len(piece.text) * piece.confidence**4 for piece in pieces)


def _read_either_way(line: _Line) -> TextPiece:
    """A line may lie otherwise than the rest. Short ones are not turned over, since 8.90 would become 06.8."""
    piece = line.read(line.is_tall)
    if piece.confidence < LEGIBLE and line.length > 4 * line.thickness:
        other = line.read(line.is_tall + 2)
        return other if other.confidence >= _CLEAR else piece
    return piece


def _find_lines(picture: Image) -> list[_Line]:
    """In a small copy, which is all that a photo without text costs, and again in a larger if the print is fine."""
    width, height = picture.size
    largest = min(max(1, _SMALL_SIDE / min(width, height)), _TILE_SIDE / max(width, min(height, 1.4 * width)))
    scale = min(max(_FIRST_SHORT_SIDE / min(width, height), math.sqrt(_FIRST_AREA / (width * height))), largest)
    lines = _detect(picture, scale)
    thickness = float(np.quantile([line.thickness for line in lines], 0.25)) if lines else math.inf
    if thickness * scale < _THINNEST_LINE and largest > 1.1 * scale:
        return _detect(picture, min(_AMPLE_LINE / thickness, largest))
    return lines


def _detect(picture: Image, scale: float) -> list[_Line]:
    lines = []
    for top, bottom, owned in _tiles(picture.height, scale):
        # The detector takes sides that are multiples of 32.
        size = max(1, round(picture.width * scale / 32)) * 32, max(1, round((bottom - top) * scale / 32)) * 32
        tile = picture.resize(size, Resampling.BICUBIC, (0, top, picture.width, bottom))
        with _running:
            found = getattr(_engine()(tile, use_rec=False), "boxes", None)
        for corners in () if found is None else found:
            line = _Line(picture, corners * (picture.width / size[0], (bottom - top) / size[1]) + (0, top))
            if (line.box[1] + line.box[3]) // 2 in owned and line.thickness > 2:
                lines.append(line)
    return lines


def _tiles(height: int, scale: float) -> Iterator[tuple[int, int, range]]:
    """Overlapping strips, each with the rows that it answers for, so that no line is read cut in two."""
    size, margin = math.ceil(_TILE_SIDE / scale), math.ceil(_TILE_OVERLAP / scale / 2)
    for top in range(0, max(height - 2 * margin, 1), size - 2 * margin):
        bottom = min(top + size, height)
        yield top, bottom, range(top + margin if top else 0, bottom - margin if bottom < height else height)


@cache
def _engine() -> Any:
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.use_cls": False,
            # What it is given is scaled and padded already.
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Det.limit_side_len": 1,
            "Rec.rec_img_shape": [3, _LINE_HEIGHT, _LINE_HEIGHT],
            "EngineConfig.onnxruntime.intra_op_num_threads": cpu_threads(),
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )
