"""Puts an answer into the trace, with what it read, what to be wary of, and the hops that led to it."""

import re

from memory_core.ask.answer import Answer
from memory_core.ask.coverage import with_coverage
from memory_core.ask.evidence import exchanges_of
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.provenance import Provenance, borrowed_by, counted_in
from memory_core.language.wording import counted
from memory_core.store.messages import count_missing_images

SHORTEST_CODE = 6
# Not "GBP186.40", which is an amount.
_RUN = re.compile(r"[A-Za-z0-9]++(?:-[A-Za-z0-9]++)*+(?![.,]\d)")
_MIXED_WITH_A_LOOKALIKE = re.compile(r"(?=.*[A-Za-z])(?=.*\d).*[0O1lI]")


def conclude(inquiry: Inquiry, answer: Answer) -> None:
    trace = inquiry.trace
    answer, trace.coverage, trace.read_everything = with_coverage(inquiry, answer)
    trace.answer, trace.answer_kind = answer.text, answer.kind
    trace.statements, trace.confidence, trace.value = answer.statements, answer.confidence, answer.value
    trace.evidence, trace.citations, trace.messages_read = answer.evidence, answer.citations, answer.messages_read
    trace.query, trace.reading, trace.suggestion = answer.query, answer.reading, answer.suggestion
    trace.computations, trace.scan, trace.estimated_tokens = answer.computations, answer.scan, answer.estimated_tokens
    trace.exchanges = [] if answer.rests_on else exchanges_of(inquiry, answer.evidence)
    _note_missing_images(inquiry)
    _note_lookalikes(inquiry)
    inquiry.draw_hops([item.id for item in answer.evidence])
    results = (computed.result for computed in inquiry.tables.results.values())
    trace.provenance = Provenance(counted=counted_in(results, answer.summed_up))
    if inquiry.sent and not trace.error:
        cited = [trace.evidence[number - 1] for number in trace.citations]
        shown = inquiry.shown.values()
        trace.provenance.borrowed = borrowed_by(trace.answer, trace.question, cited, shown, inquiry.sent)


def _note_missing_images(inquiry: Inquiry) -> None:
    """Only where one of them could overturn the answer, since many exports lack some."""
    reading = inquiry.reading
    could_matter = not inquiry.trace.found or reading.asks == "yes_no" or reading.intent.picture
    if could_matter and (missing := count_missing_images(inquiry.session, inquiry.scope)):
        inquiry.notice(f"Not read, since they are named but not in the exports: {counted(missing, 'image')}.")


def _note_lookalikes(inquiry: Inquiry) -> None:
    """Warns of a code that the answer copies from an image. OCR takes O for 0 with full confidence."""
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
