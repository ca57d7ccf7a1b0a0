"""The records in a PDF. Its pages are read together, unless they show themselves to be separate bills."""

import re
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from memory_core.store.models import Image
from memory_core.tables.records import Observation, Record, Value
from memory_core.tables.references import is_reference

Observe = Callable[[str, list[dict[str, Any]], tuple[int, int]], list[Record]]
Bill = dict[str, Value]

# Wrapped lines have been joined. A contract that speaks of invoices and totals is no bill.
_PARAGRAPH = re.compile(r".{200,}")
_SLIP = 1.6  # Paper from a till is longer than this for its width, and letter paper is not.
_SEVERAL = "Another page of this PDF has another date and total. If it holds several bills, import each by itself."


def records_in_pdf(pdf: Image, observe: Observe) -> list[Record]:
    count = len(pdf.pages)
    starts, last, is_unsure = [0], None, False
    for index in range(count if count > 1 else 0):
        if bill := _bill(_observe_pages(pdf, index, index + 1, observe)):
            page = pdf.pages[index]
            if last and _is_another(last, bill, is_slip=page["height"] > _SLIP * page["width"]):
                starts.append(index)
            elif last:
                is_unsure |= _differs(last, bill, "date") and _differs(last, bill, "total") and not _same(last, bill)
                continue
            last = bill
    records = [one for first, end in pairwise([*starts, count]) for one in _observe_pages(pdf, first, end, observe)]
    return [_changed(record, _doubted) for record in records] if is_unsure else records


def _bill(records: list[Record]) -> Bill | None:
    for record in records:
        values = {"number" if is_reference(one.attribute) else one.attribute: one.value for one in record.observations}
        if {"total", "date"} <= values.keys():
            return values
    return None


def _is_another(last: Bill, this: Bill, *, is_slip: bool) -> bool:
    """A later page may have a total and a date of its own, and a card slip repeats a receipt's, or adds a tip."""
    is_other_visit = _differs(last, this, "date") or (
        _differs(last, this, "merchant") and _differs(last, this, "total")
    )
    return is_other_visit and not _same(last, this) and (is_slip or _differs(last, this, "number"))


def _same(last: Bill, this: Bill) -> bool:
    return "number" in last.keys() & this.keys() and not _differs(last, this, "number")


def _differs(last: Bill, this: Bill, attribute: str) -> bool:
    one, other = last.get(attribute), this.get(attribute)
    if not (one and other):
        return False
    if attribute == "merchant":  # OCR spells a name in more ways than one.
        return SequenceMatcher(None, one.written.casefold(), other.written.casefold()).ratio() < 0.5
    return one.written != other.written if attribute == "number" else (one.day, one.number) != (other.day, other.number)


def _doubted(one: Observation) -> Observation:
    return replace(one, doubt=f"{_SEVERAL} {one.doubt or ''}".strip()) if one.attribute == "total" else one


def _observe_pages(pdf: Image, first: int, end: int, observe: Observe) -> list[Record]:
    """They are read as an image by themselves, and what is found is put back in its place."""
    pages, top = pdf.pages[first:end], sum(page["height"] for page in pdf.pages[:first])
    start, stop = pages[0]["start"], pdf.pages[end]["start"] if end < len(pdf.pages) else None
    text = (pdf.text or "")[start:stop]
    told = _PARAGRAPH.sub(lambda paragraph: "\n" * len(paragraph[0]), text)
    pieces = [
        piece | {"start": at, "end": piece["end"] - start, "box": _lowered(piece["box"], -top)}
        for piece in pdf.pieces
        if 0 <= (at := piece["start"] - start) < len(text) and told[at] != "\n"
    ]
    size = max(page["width"] for page in pages), sum(page["height"] for page in pages)

    def put_back(one: Observation) -> Observation:
        span = one.span and (one.span[0] + start, one.span[1] + start)
        return replace(one, span=span, box=one.box and _lowered(one.box, top))

    return [_changed(record, put_back) for record in observe(text, pieces, size)] if pieces else []


def _lowered(box: Any, by: int) -> tuple[int, int, int, int]:
    return box[0], box[1] + by, box[2], box[3] + by


def _changed(record: Record, change: Callable[[Observation], Observation]) -> Record:
    return replace(record, observations=tuple(map(change, record.observations)))
