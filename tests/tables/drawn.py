"""Layouts drawn as text: two or more spaces part the pieces, and each character is 10 by 20 pixels."""

import re
from datetime import datetime

from memory_core.encoders import TextPiece
from memory_core.ingest.image_text import lay_out
from memory_core.tables.drafting import Drafter
from memory_core.tables.observe import observe_image
from memory_core.tables.observed import ObservedRecord, Showing
from memory_core.tables.table import Cell


def pieces_of(drawing, slope=0.0):
    pieces = []
    for row, line in enumerate(drawing.strip("\n").split("\n")):
        for match in re.finditer(r"\S+(?: \S+)*", line):
            left, right = 10 * match.start(), 10 * match.end()
            top = 10 + 26 * row + round(slope * (left + right) / 2)
            pieces.append(TextPiece(match[0], (left, top, right, top + 20), 0.99, slope))
    return pieces


def observe(drawing, *, slope=0.0, size=(500, 1000), said=None):
    text, placed = lay_out(pieces_of(drawing, slope))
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


def tables_of(*drawings):
    """Each drawing is an image, whose file is named by its place from 0."""
    sightings = []
    for number, drawing in enumerate(drawings):
        name = str(number)
        showings = [Showing(True, datetime.min, name, 1, name, number)]
        for position, record in enumerate(observe(drawing, size=(800, 2000))):
            cells = {o.attribute.lower(): Cell(o.value, number, name, doubt=o.doubt) for o in record.observations}
            sightings.append(ObservedRecord(name, name, position, record.kind, showings, cells, name))
    return [draft.finish() for draft in Drafter().draft(sightings)[0]]
