"""An answer, "not sure" or nothing: how each is put, so that the page, the command line and the reports agree."""

import re
from collections.abc import Callable, Iterator
from html import escape

from memory_core.ask.trace import Evidence, Outcome, Statement, Trace
from memory_core.language.wording import day_in_words, shortened
from memory_core.reports.wording import highlighted
from memory_core.store.messages import AttachedImage

Cite = Callable[[int], str]
"""Gives the markup of a citation."""

_HEADINGS: dict[Outcome, str] = {"answer": "Answer", "not_sure": "Not sure", "nothing": "Nothing found"}
EVIDENCE_HEADINGS: dict[Outcome, str] = {
    "answer": "Evidence",
    "not_sure": "Closest passages",
    "nothing": "What the search turned up",
}
PASSAGES_EXPLAINED = "They are near the question, and may not answer it."
FEW_WORDS = 60
"""In characters. More than that is not set large."""
BRIEF_CHARACTERS = 600
CLOSEST_PHOTOS = 3
_SAYS_THE_HEADING = re.compile(r"^(?:Not (?:sure|found)|No answer(?: yet)?)[.:]\s*")


def heading(trace: Trace) -> str:
    if trace.forgotten:
        return "Forgotten"
    return "No answer" if trace.answer_kind in ("estimate", "needs_scan") else _HEADINGS[trace.outcome]


def reason(trace: Trace) -> str:
    """Why no answer is stated."""
    text = _SAYS_THE_HEADING.sub("", trace.answer)
    return text[:1].upper() + text[1:] if trace.answer.startswith("No answer") else text


def without_reading(trace: Trace) -> Trace:
    """For a page that shows the reading as parts, above the figure."""
    if not (reading := trace.reading):
        return trace
    if trace.query and trace.query.operation == "list" and trace.found:  # Its reading begins with the count.
        count = re.match(r"\S+ \w+", reading)
        answer = trace.answer.replace(reading, count[0] if count else reading, 1)
        return trace.model_copy(update={"answer": answer, "reading": count[0] if count else reading})
    answer = trace.answer.replace(f"{reading}: there is no value", "There is no value", 1)
    return trace.model_copy(update={"answer": answer.removeprefix(f"{reading}:").lstrip()})


def statements(trace: Trace) -> tuple[list[Statement], list[Statement]]:
    """Those that answer, and those that stand under them. None may pass for an answer that was not stated."""
    stated = trace.statements if trace.found else []
    return [one for one in stated if one.role == "answer"], [one for one in stated if one.role != "answer"]


def photos(trace: Trace) -> list[tuple[int, AttachedImage]]:
    """Those that are the answer or, when it is not sure, the closest. Each comes with its number in the evidence."""
    numbers = trace.citations if trace.answer_kind == "photo" else range(1, CLOSEST_PHOTOS + 1)
    return [
        (number, image)
        for number, item in enumerate(trace.evidence, 1)
        if number in numbers and trace.answer_kind in ("photo", "not_sure") and (image := photo_in(item))
    ]


def photo_in(item: Evidence) -> AttachedImage | None:
    """The one for whose looks it is evidence."""
    quote = item.quote
    meant = quote.image_hash if quote and quote.start == quote.end else None
    return next((image for image in item.attachments if meant and image.hash == meant), None)


def said_by(trace: Trace, number: int) -> str:
    item = trace.evidence[number - 1]
    return shortened(item.author or item.file, 32) + (f", {day_in_words(item.time)}" if item.time else "")


def exchanges(trace: Trace) -> list[list[tuple[int, Evidence]]]:
    """The numbered evidence, by exchange. A message that is in none stands by itself."""
    left = dict(enumerate(trace.evidence, 1))
    groups = [[(number, left.pop(number)) for number in group if number in left] for group in trace.exchanges]
    return [*filter(None, groups), *([pair] for pair in left.items())]


def outcome_text(trace: Trace) -> str:
    if not trace.found:
        return f"{heading(trace)}. {reason(trace)}".strip()
    answers, others = statements(trace)
    if not answers:
        return f"{heading(trace)}:\n{trace.answer}"
    lines = [f"{heading(trace)}:"]
    for one in answers:
        lines += _lines(trace, one, "- " * (len(answers) > 1))
    for one in others:
        lines += ["", *_lines(trace, one, f"{one.label}: " if one.label else "")]
    return "\n".join(lines)


def in_brief(trace: Trace) -> tuple[str, str]:
    """The answer and its small print, for a thread's other turns, which show no evidence to cite."""
    if trace.forgotten:
        return "", trace.answer
    text, small_print = outcome_text(trace), ""
    if answers := statements(trace)[0]:
        text = "\n".join(one.words or f"“{one.sentence}”" for one in answers)
    elif trace.found:
        stated = without_reading(trace).answer
        text = citation_marks(trace).sub(lambda mark: mark[0] * (int(mark[2]) not in trace.citations), stated)
        if trace.answer_kind == "computed" and "\n" in text:
            text, _, small_print = text.rpartition("\n")
        small_print = f"{trace.reading}. {small_print}" if trace.reading else small_print
    if trace.error:
        text = f"The model {'was stopped' if trace.error_kind == 'stopped' else 'failed'}. Without it: {text}"
    return text if len(text) <= BRIEF_CHARACTERS else f"{text[:BRIEF_CHARACTERS].rstrip()}…", small_print


def _lines(trace: Trace, one: Statement, lead: str) -> Iterator[str]:
    sentence = f"“{' '.join(one.sentence.split())}” [{one.citation}] {said_by(trace, one.citation)}"
    yield from [lead + " ".join(one.words.split()), f"  {sentence}"] if one.words else [lead + sentence]


def heading_html(trace: Trace) -> str:
    return f'<div class="tb-outcome tb-outcome-{trace.outcome}">{heading(trace)}</div>'


def outcome_html(trace: Trace, cite: Cite) -> str:
    """What stands under the heading. Its classes are in answer.css."""
    if not trace.found:
        return f'<div class="tb-text tb-reason">{escape(reason(trace))}</div>'
    answers, others = statements(trace)
    if not answers:
        return _prose_html(trace, cite)
    listed = "".join(_statement_html(trace, one, cite) for one in answers)
    under = "".join(_statement_html(trace, one, cite) for one in others)
    return f'<div class="tb-answer{" tb-list" * (len(answers) > 1)}">{listed}</div>{under}'


def _statement_html(trace: Trace, one: Statement, cite: Cite) -> str:
    start = one.sentence.find(one.words) if one.words else -1
    sentence = highlighted(one.sentence, [(start, start + len(one.words))] if start >= 0 else [])
    source = f'{cite(one.citation)} <span class="tb-muted">{escape(said_by(trace, one.citation))}</span>'
    parts = {
        "tb-label": escape(one.label),
        "tb-words" + " tb-many" * (len(one.words) > FEW_WORDS): escape(one.words),
        "tb-sentence": f"“{sentence}”&nbsp;{source}",
    }
    inner = "".join(f'<div class="tb-text {style}">{markup}</div>' for style, markup in parts.items() if markup)
    return f'<div class="tb-statement{" tb-aside" * (one.role != "answer")}">{inner}</div>'


def citation_marks(trace: Trace) -> re.Pattern[str]:
    """Matches the space before a citation in the answer, and its number."""
    # A quotation's own "[1]" is just text; its citation is the one that ends its line.
    patterns = {"quotation": r"(?m)( ?)\[(\d{1,4})\]$", "computed": r"(?m)( ?)\[(\d{1,4})\](?=(?:\[\d+\])*$)"}
    patterns["photo"] = patterns["quotation"]
    return re.compile(patterns.get(trace.answer_kind, r"( ?)\[(\d{1,4})\]"))


def _prose_html(trace: Trace, cite: Cite) -> str:
    """A computed answer ends in its small print, and a list is set smaller than a sentence."""
    verdict = next((one.verdict for one in trace.computations if trace.query and one.verdict in trace.answer), "")
    body = citation_marks(trace).sub(
        lambda mark: "&nbsp;" * len(mark[1]) + cite(int(mark[2])) if int(mark[2]) in trace.citations else mark[0],
        escape(trace.answer.replace(f"{verdict}\n", "", 1) if verdict else trace.answer),
    )
    small_print = ""
    if trace.answer_kind == "computed" and "\n" in body:
        body, _, small_print = body.rpartition("\n")
    size = " tb-long" if body.count("\n") > 3 or len(trace.answer) > 700 else ""
    if trace.answer_kind in ("computed", "quotation"):
        lines = [(trace.answer_kind, line) for line in body.split("\n")]
        has_heading = len(lines) > 1 and bool(trace.reading) and trace.answer.startswith(f"{trace.reading}:")
        styled = [("reading", lines[0][1])] * has_heading + [("verdict", escape(verdict))] * bool(verdict)
        body = "".join(f'<div class="tb-line tb-{style}">{line}</div>' for style, line in styled + lines[has_heading:])
    return f'<div class="tb-text tb-answer{size}">{body}</div><div class="tb-text tb-muted">{small_print}</div>'
