"""The answer without a model: the best sentence, quoted, or an honest "not found"."""

from memory_core.ask.doubt import reason_to_doubt
from memory_core.ask.evidence import gather, latest_first
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Evidence, Quote
from memory_core.ask.walk import Walked
from memory_core.graph.times import event_times, period_of
from memory_core.language.dates.period import days
from memory_core.language.sentences import sentence_spans
from memory_core.language.terms import index_terms
from memory_core.language.wording import counted, shortened

MOST_SENTENCES = 12
# "Yes." or a bare label says nothing by itself, so a quotation this short takes in what follows it.
SHORTEST_QUOTATION = 25


def answer_locally(inquiry: Inquiry, walked: Walked, limit: int) -> None:
    trace = inquiry.trace
    trace.evidence = gather(inquiry, latest_first(inquiry, walked.ranked)[:limit])
    trace.messages_read = len(walked.ranked)
    if doubt := reason_to_doubt(inquiry, walked):
        say_not_found(inquiry, doubt)
        return
    number, source = _quotable(trace.evidence)
    source.quote = _best_sentence(inquiry, source)
    words = shortened(source.text_at(source.quote), 700) if source.quote else ""
    quotation = f"“{words}”" if words else f"See {', '.join(source.images)}"
    when = _when(inquiry, source) if inquiry.reading.wants_date else None
    trace.answer = f"{when}: {quotation} [{number}]" if when else f"{quotation} [{number}]"
    trace.answer_kind, trace.citations = "quotation", [number]


def say_not_found(inquiry: Inquiry, reason: str) -> None:
    trace = inquiry.trace
    sought = (step.arguments.get(name) for step in trace.steps for name in ("query", "cue", "topic") if not step.failed)
    looked_for = ", ".join(f"“{shortened(text, 80)}”" for text in list(dict.fromkeys(filter(None, sought)))[:6])
    searched = f"Searched {counted(trace.messages_total, 'message')}" + (f" for {looked_for}" if looked_for else "")
    until = f", leaving out those after {days(trace.as_of, trace.as_of)}" if trace.as_of else ""
    trace.answer = " ".join(filter(None, ["Not found.", reason, f"{searched}{until}."]))
    trace.answer_kind = "not_found"


def _quotable(evidence: list[Evidence]) -> tuple[int, Evidence]:
    """The best message, unless it only asks and one just behind it tells."""
    for number, item in enumerate(evidence[:3], 1):
        if item.quote and not all(_is_question(item.text_at(quote)) for quote in _sentences(item, item.quote)):
            return number, item
    return 1, evidence[0]


def _best_sentence(inquiry: Inquiry, source: Evidence) -> Quote | None:
    if source.quote is None:
        return None
    sentences = _sentences(source, source.quote)
    candidates = [quote for quote in sentences if not _is_question(source.text_at(quote))] or sentences
    candidates = [_lengthened(quote, sentences) for quote in candidates]
    if not candidates:
        return source.quote
    shared = [_shared_rarity(inquiry, source.text_at(quote)) for quote in candidates]
    pairs = sorted(zip(candidates, shared, strict=True), key=lambda pair: -pair[1])[:MOST_SENTENCES]
    texts = [source.text_at(quote) for quote, _ in pairs]
    closeness = inquiry.retriever.rerank(inquiry.reading.subject, texts) or [0.0] * len(texts)
    return max(zip(pairs, closeness, strict=True), key=lambda scored: scored[0][1] + scored[1])[0][0]


def _sentences(source: Evidence, passage: Quote) -> list[Quote]:
    spans = sentence_spans(source.text_at(passage))
    return [Quote(image_hash=passage.image_hash, start=passage.start + a, end=passage.start + b) for a, b in spans]


def _lengthened(quote: Quote, sentences: list[Quote]) -> Quote:
    ends = [other.end for other in sentences if other.end >= quote.end]
    end = next((end for end in ends if end - quote.start >= SHORTEST_QUOTATION), ends[-1])
    return quote.model_copy(update={"end": end})


def _shared_rarity(inquiry: Inquiry, text: str) -> float:
    return sum(inquiry.retriever.rarity(term) for term in set(inquiry.reading.terms).intersection(index_terms(text)))


def _is_question(sentence: str) -> bool:
    return sentence.rstrip("!").endswith(("?", "？"))


def _when(inquiry: Inquiry, source: Evidence) -> str | None:
    """The date nearest the quotation in its message, or else the day on which it was said."""
    quote = source.quote
    rows = event_times(inquiry.session, [source.id]).get(source.id, [])
    if quote and (rows := [row for row in rows if row.image_hash == quote.image_hash]):
        nearest = min(rows, key=lambda row: max(row.start - quote.end, quote.start - row.end, 0))
        when = str(period_of(nearest))
        return when[0].upper() + when[1:]
    return f"Said on {days(source.time.date(), source.time.date())}" if source.time else None
