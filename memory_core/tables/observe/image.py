"""Records in the text read from an image."""

from datetime import date
from typing import Any

from memory_core.tables.observe.labels import is_label, read_labelled
from memory_core.tables.records import Observation, Record
from memory_core.tables.values import conventions_of


def observe_image(text: str, pieces: list[dict[str, Any]], size: tuple[int, int], said: date | None) -> list[Record]:
    conventions = conventions_of(text, said)
    found: dict[str, Observation] = {}
    for left, right in zip(pieces, pieces[1:], strict=False):
        label, span = text[left["start"] : left["end"]], (right["start"], right["end"])
        if text[left["end"]] == " " and is_label(label):
            if reading := read_labelled(label, text[span[0] : span[1]], conventions):
                found[label] = Observation(label, reading.value, span, tuple(right["box"]), reading.doubt)
    return [Record(tuple(found.values()))] if found else []
