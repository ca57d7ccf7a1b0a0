"""Arranges the pieces that OCR found into lines, so that a label and the value beside it read together."""

from itertools import pairwise
from statistics import median
from typing import Any

from memory_core.encoders import TextPiece

# A line with this many words in lower case is running text.
_WORDS_IN_PROSE = 5


def lay_out(pieces: list[TextPiece], *, join_wrapped: bool = False) -> tuple[str, list[dict[str, Any]]]:
    """The image's text, and for each piece its span in that text, its box and its confidence."""
    text = ""
    placed: list[dict[str, Any]] = []
    for above, row in pairwise([[], *_rows(pieces)]):
        is_wrapped = join_wrapped and _runs_on(above, row)
        for index, piece in enumerate(sorted(row, key=lambda piece: piece.box[0])):
            text += " " if index or is_wrapped else "\n" if text else ""
            span = {"start": len(text), "end": len(text) + len(piece.text)}
            placed.append({**span, "box": list(piece.box), "confidence": round(piece.confidence, 3)})
            placed[-1] |= {"turned": list(piece.turned)} if piece.turned else {}
            text += piece.text
    return text, placed


def _runs_on(above: list[TextPiece], row: list[TextPiece]) -> bool:
    """Whether a sentence was only broken to fit the page. A line break would end it."""
    if len(above) != 1 or len(row) != 1:
        return False
    last, this = above[0], row[0]
    is_prose = sum(word.isalpha() and word.islower() for word in last.text.split()) >= _WORDS_IN_PROSE
    is_below = this.box[1] - last.box[3] < _height(last) and this.box[0] < last.box[0] + _height(last)
    # The line above was full if the next word would not have fitted on it.
    is_full = last.box[2] + 6 * _height(last) > this.box[2]
    return is_prose and is_below and is_full and last.text[-1] not in ".!?:"


def _rows(pieces: list[TextPiece]) -> list[list[TextPiece]]:
    # Only a long piece shows its slope well.
    slopes = [piece.slope for piece in pieces if piece.box[2] - piece.box[0] > 4 * _height(piece)]
    slope = median(slopes) if slopes else 0.0

    def level(piece: TextPiece) -> float:
        left, top, right, bottom = piece.box
        return (top + bottom - slope * (left + right)) / 2

    # Cutting at the widest steps keeps a row whole where a side menu's entry lies a little above it.
    rows, runs = [], [sorted(pieces, key=level)] if pieces else []
    while runs:
        run = runs.pop()
        if level(run[-1]) - level(run[0]) <= min(_height(run[0]), _height(run[-1])) / 2:
            rows.append(run)
        else:
            cut = max(range(1, len(run)), key=lambda index: level(run[index]) - level(run[index - 1]))
            runs += [run[cut:], run[:cut]]
    return rows


def _height(piece: TextPiece) -> int:
    return piece.box[3] - piece.box[1]
