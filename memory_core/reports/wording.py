"""What the page and the reports both say of an answer."""

import html
import json
import re
from collections.abc import Iterable, Mapping

from memory_core.ask.trace import Computation, Evidence, Quote, Step, Trace
from memory_core.language.code import prose_and_code
from memory_core.language.matching import Span
from memory_core.language.wording import counted, day_in_words, shortened
from memory_core.llm import TotalUsage, cost_in_words
from memory_core.readers.records import REACTIONS, REPLIES
from memory_core.store.messages import AttachedImage, Message

_HOW_IT_IS_READ = "under “Change how it is read”"
_READING_FLAGS = ("column", "date-order", "encoding", "format", "owner", "pattern", "records", "sheet", "time-zone")
_CONTROLS = dict.fromkeys(_READING_FLAGS, _HOW_IT_IS_READ) | {"max-tokens": "in Settings"}
_FLAG = re.compile(rf"\(--({'|'.join(_CONTROLS)})(?: [^()]*)?\)")


def without_flags(note: str) -> str:
    """A note is written once, with the command's flag in brackets. A page names the place of its own control."""
    return _FLAG.sub(lambda flag: _CONTROLS[flag[1]], note)


def byline(message: Message, after: Message | None = None) -> str:
    """Within an exchange, it leaves out the day and conversation of the turn that it comes `after`."""
    days = [one.time and one.time.date() for one in (message, after) if one]
    if after and after.conversation == message.conversation and days[0] == days[1]:
        return " · ".join(filter(None, [message.author, f"{message.time:%H:%M %Z}".strip() if message.time else None]))
    said = f"{day_in_words(message.time)}, {message.time:%H:%M %Z}".strip() if message.time else None
    return " · ".join(filter(None, [message.author, said, message.conversation, message.reply_to and "a reply"]))


def cited_page(image: AttachedImage, quote: Quote | None) -> int:
    """Counted from 0."""
    return image.page_at(quote.start) if quote and quote.image_hash == image.hash else 0


def attachment_label(image: AttachedImage, quote: Quote | None = None) -> str:
    label = f"{'PDF' if image.page_starts or image.name.lower().endswith('.pdf') else 'Image'}: {image.name}"
    if quote and quote.image_hash == image.hash and len(image.page_starts) > 1:
        return f"{label}, page {cited_page(image, quote) + 1}"
    return label if image.hash else f"{label} (not in the export)"


def page_text(image: AttachedImage, page: int, quote: Quote | None) -> tuple[str, list[Span]]:
    """With what is quoted of it. An image has one page."""
    (first, last), text = image.span_of(page), image.text or ""
    spans = quoted_spans(text, quote, image.hash)
    return text[first:last], [(max(a, first) - first, min(b, last) - first) for a, b in spans if a < last and first < b]


def quoted_spans(text: str, quote: Quote | None, image_hash: str | None) -> list[Span]:
    """None where the quotation is of another part of the message, or of all this text."""
    is_part = quote and quote.image_hash == image_hash and quote.end - quote.start < len(text)
    return [(quote.start, quote.end)] if quote and is_part else []


def highlighted(text: str, spans: Iterable[Span]) -> str:
    """As escaped HTML."""
    content, place = "", 0
    for start, end in spans:
        content += f"{html.escape(text[place:start])}<mark>{html.escape(text[start:end])}</mark>"
        place = end
    return content + html.escape(text[place:])


def origin(message: Message) -> str:
    return f"From {message.file}" + (f", line {message.line}" if message.line else "")


def fields_in_words(fields: Mapping[str, str], longest: int | None = None) -> str:
    """A chat app does not show that a message had no reactions, and nor does this."""
    return " · ".join(
        f"{name}: {shortened(value, longest or len(value))}"
        for name, value in fields.items()
        if value != "0" or name not in (REACTIONS, REPLIES)
    )


def provenance(trace: Trace) -> str:
    """Who or what gave the answer."""
    by_model = trace.model and trace.calls and not trace.error
    if trace.answer_kind == "estimate":
        author = "An estimate: no model read the archive"
    elif trace.query:
        author = f"Computed without a model{', from a changed reading' if trace.revises else ''}"
    elif trace.answer_kind == "photo":
        author = "Chosen by its looks and caption, without a language model"
    elif trace.found:
        author = f"Written by {trace.model}" if by_model else "A quotation, chosen without a model"
    else:
        author = f"Checked by {trace.model}" if by_model else "Checked without a model"
    if trace.answer_kind == "quotation" and any(map(_is_from_image, (trace.evidence[n - 1] for n in trace.citations))):
        author += " · read from an image, so check the characters"
    # Rounding must not turn an estimate into a certainty.
    sure = f"{min(trace.confidence, 0.99):.0%} sure" if trace.found and trace.confidence is not None else None
    method = f"{trace.method} method" if trace.method != "auto" and not trace.revises else None
    as_of = f"as of {day_in_words(trace.as_of)}" if trace.as_of else None
    only = f"only messages {trace.filters}" if trace.filters else None
    return " · ".join(filter(None, [author, sure, method, as_of, only]))


def _is_from_image(item: Evidence) -> bool:
    return bool(item.quote and item.quote.image_hash)


def answer_parts(trace: Trace) -> Iterable[tuple[int, int, re.Match[str] | None]]:
    """Its prose and its code. A fence within a quotation is only part of what is quoted."""
    may_hold_code = trace.answer_kind == "model" or trace.answer.startswith("```")
    return prose_and_code(trace.answer) if may_hold_code else [(0, len(trace.answer), None)]


def rows_shown(computation: Computation) -> str:
    kept, total = len(computation.rows), computation.row_count
    return f"{kept:,} of the {total:,} rows are here. The answer covers them all." * (kept < total)


def failure(trace: Trace) -> str:
    if not trace.error:
        return ""
    if trace.error_kind == "stopped":
        return "This question was stopped. What follows was found without the model."
    return without_flags(f"The model gave no answer. {trace.error} What follows was found without it.")


def warnings(trace: Trace) -> list[str]:
    return [*filter(None, [failure(trace)]), *trace.notices]


def bill(usage: TotalUsage) -> str:
    if not usage.calls:
        return "no model call"
    tokens = counted(usage.input_tokens + usage.output_tokens, "token")
    return f"{cost_in_words(usage)} · {tokens} · {counted(usage.calls, 'call')}"


def totals(trace: Trace) -> dict[str, str]:
    usage = trace.usage
    return {
        "Cost": cost_in_words(usage),
        "Tokens": f"{usage.input_tokens + usage.output_tokens:,}",
        "Model calls": str(usage.calls),
        "Time": f"{trace.seconds:.1f} s",
    }


def cost_tables(trace: Trace) -> list[list[dict[str, object]]]:
    overall: dict[str, object] = {**totals(trace)}
    return [[overall], calls_table(trace)] if trace.calls else [[overall]]


def calls_table(trace: Trace) -> list[dict[str, object]]:
    return [
        {"Call": number, "Model": call.model, "Cost": cost_in_words(call), "Seconds": round(call.seconds, 2)}
        | {name: getattr(call.usage, f"{name.lower()}_tokens") for name in ("Input", "Cached", "Output", "Reasoning")}
        | {"Error": call.error or ""}
        for number, call in enumerate(trace.calls, 1)
    ]


def arguments(step: Step) -> str:
    return json.dumps(step.arguments, ensure_ascii=False)


def step_facts(step: Step) -> str:
    facts = [f"{step.seconds * 1000:,.0f} ms"]
    if step.call is None:
        return " · ".join([*facts, "run locally", "no tokens"])
    return " · ".join(
        [*facts, f"asked for in model call {step.call + 1}", f"result about {step.result_tokens:,} tokens"]
    )
