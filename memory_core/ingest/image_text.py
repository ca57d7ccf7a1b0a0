"""Arranges the pieces that OCR found into lines, so that a label and the value beside it read together."""

from typing import Any

from memory_core.encoders import TextPiece


def lay_out(pieces: list[TextPiece]) -> tuple[str, list[dict[str, Any]]]:
    """The image's text, and for each piece its span in that text, its box and its confidence."""
    rows: list[list[TextPiece]] = []
    for piece in sorted(pieces, key=_middle):
        if rows and _level(rows[-1][0], piece):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    text, placed = "", []
    for row in rows:
        for index, piece in enumerate(sorted(row, key=lambda piece: piece.box[0])):
            text += " " if index else "\n" if text else ""
            span = {"start": len(text), "end": len(text) + len(piece.text)}
            placed.append({**span, "box": list(piece.box), "confidence": round(piece.confidence, 3)})
            text += piece.text
    return text, placed


def _middle(piece: TextPiece) -> float:
    return (piece.box[1] + piece.box[3]) / 2


def _level(one: TextPiece, other: TextPiece) -> bool:
    height = min(one.box[3] - one.box[1], other.box[3] - other.box[1])
    return abs(_middle(one) - _middle(other)) <= height / 2
