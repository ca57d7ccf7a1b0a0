"""Layouts drawn as text: two or more spaces part the pieces, and each character is 10 by 20 pixels."""

import re

from memory_core.encoders import TextPiece
from memory_core.ingest.image_text import lay_out
from memory_core.tables.observe import observe_image


def observe(drawing, *, slope=0.0, size=(500, 1000), said=None):
    pieces = []
    for row, line in enumerate(drawing.strip("\n").split("\n")):
        for match in re.finditer(r"\S+(?: \S+)*", line):
            left, right = 10 * match.start(), 10 * match.end()
            top = 10 + 26 * row + round(slope * (left + right) / 2)
            pieces.append(TextPiece(match[0], (left, top, right, top + 20), 0.99, slope))
    text, placed = lay_out(pieces)
    records = observe_image(text, placed, size, said)
    for record in records:
        assert len({o.attribute for o in record.observations}) == len(record.observations) > 0
        assert all(o.box and o.value.written.startswith(text[slice(*o.span)].strip()) for o in record.observations)
    return records


def written(drawing, **options):
    return [{o.attribute: o.value.written for o in record.observations} for record in observe(drawing, **options)]


def cell(drawing, attribute, **options):
    found = [o for record in observe(drawing, **options) for o in record.observations if o.attribute == attribute]
    assert len(found) <= 1
    return found[0] if found else None
