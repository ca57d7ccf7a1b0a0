"""Warns of a code that an answer copies from an image. OCR takes O for 0 with full confidence."""

import re

from memory_core.ask.inquiry import Inquiry

SHORTEST_CODE = 6
# Not "GBP186.40", which is an amount.
_RUN = re.compile(r"[A-Za-z0-9]++(?:-[A-Za-z0-9]++)*+(?![.,]\d)")
_MIXED_WITH_A_LOOKALIKE = re.compile(r"(?=.*[A-Za-z])(?=.*\d).*[0O1lI]")


def note_lookalikes(inquiry: Inquiry) -> None:
    trace = inquiry.trace
    given = dict.fromkeys(codes_in(trace.answer))
    if not given:
        return
    typed = set(codes_in(trace.question))
    read: set[str] = set()
    for source in trace.evidence:
        for image_hash, text in source.texts().items():
            (read if image_hash else typed).update(codes_in(text))
    if doubtful := [code for code in given if code in read and code not in typed]:
        inquiry.notice(
            f"Check against the image, since OCR can confuse 0 with O, and 1 with l or I: {', '.join(doubtful)}."
        )


def codes_in(text: str) -> list[str]:
    return [run for run in _RUN.findall(text) if len(run) >= SHORTEST_CODE and _MIXED_WITH_A_LOOKALIKE.match(run)]
