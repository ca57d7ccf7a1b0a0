"""The answer without a model: the best sentence, quoted, or an honest "not found"."""

from memory_core.ask.doubt import reason_to_doubt
from memory_core.ask.evidence import gather
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.signals import AMOUNT
from memory_core.ask.trace import Evidence, Quote
from memory_core.ask.walk import Walked
from memory_core.graph.times import event_times, period_of
from memory_core.language.dates.period import days
from memory_core.language.sentences import sentence_spans
from memory_core.language.terms import index_terms, is_exact
from memory_core.language.wording import counted, shortened

MOST_SENTENCES = 12
# "Yes." or a bare label says nothing by itself, so a quotation this short takes in what follows it.
SHORTEST_QUOTATION = 25
SHORTEST_FROM_IMAGE = 140
SOUGHT = 10


def answer_locally(inquiry: Inquiry, walked: Walked, limit: int) -> None:
    trace = inquiry.trace
    trace.evidence = gather(inquiry, walked.ranked[:limit], {lead.event: lead.match for lead in walked.leads})
    trace.messages_read = len(walked.ranked)
    if doubt := reason_to_doubt(inquiry, walked):
        say_not_found(inquiry, doubt)
        return
    trace.answer_kind = "quotation"
    if walked.leads and inquiry.reading.intent.describes and limit > 1:
        clue = walked.leads[0].clue
        first, second = (_quote(inquiry, source, clue) for source in trace.evidence[:2])
        trace.answer, trace.citations = f"{first} [1]\nElsewhere, on {clue}: {second} [2]", [1, 2]
        return
    number, source = _quotable(trace.evidence)
    quotation = _quote(inquiry, source)
    when = _when(inquiry, source) if inquiry.reading.intent.date else None
    trace.answer = f"{when}: {quotation} [{number}]" if when else f"{quotation} [{number}]"
    trace.citations = [number]


def _quote(inquiry: Inquiry, source: Evidence, clue: str = "") -> str:
    """Narrows the source's quote to its best sentence, and returns that in quotation marks."""
    if source.quote is None:
        return f"See {', '.join(source.images)}"
    source.quote = _best_sentence(inquiry, source, source.quote, clue)
    lines = source.text_at(source.quote).splitlines()
    return f"“{' / '.join(line.strip() for line in lines if line.strip())}”"


def say_not_found(inquiry: Inquiry, reason: str) -> None:
    trace = inquiry.trace
    sought = (step.arguments.get(name) for step in trace.steps for name in ("query", "cue", "topic") if not step.failed)
    sought = (trace.question if text == inquiry.reading.subject else text for text in sought)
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


def _best_sentence(inquiry: Inquiry, source: Evidence, passage: Quote, clue: str) -> Quote:
    sentences = _sentences(source, passage)
    statements = [quote for quote in sentences if not _is_question(source.text_at(quote))] or sentences
    worth = [(_worth(inquiry, source.text_at(quote), clue), _lengthened(quote, sentences)) for quote in statements]
    best = sorted(worth, key=lambda pair: -pair[0])[:MOST_SENTENCES]
    texts = [source.text_at(quote) for _, quote in best]
    closeness = (inquiry.retriever.rerank(inquiry.reading.subject, texts) if len(best) > 1 else None) or [0] * len(best)
    scored = [(value + close, quote) for (value, quote), close in zip(best, closeness, strict=True)]
    return max(scored, key=lambda pair: pair[0], default=(0, passage))[1]


def _worth(inquiry: Inquiry, sentence: str, clue: str) -> float:
    """The rarity of the words that it shares with the question, and more if it holds what is being looked for."""
    terms = set(index_terms(sentence))
    shared = terms.intersection(inquiry.reading.terms)
    sought = [
        bool(clue) and terms.issuperset(index_terms(clue)),
        inquiry.reading.intent.amount and AMOUNT.search(sentence) is not None,
        any(map(is_exact, shared)),
    ]
    return sum(map(inquiry.retriever.rarity, shared)) + SOUGHT * sum(sought)


def _sentences(source: Evidence, passage: Quote) -> list[Quote]:
    spans = sentence_spans(source.text_at(passage))
    return [Quote(image_hash=passage.image_hash, start=passage.start + a, end=passage.start + b) for a, b in spans]


def _lengthened(quote: Quote, sentences: list[Quote]) -> Quote:
    ends = [other.end for other in sentences if other.end >= quote.end]
    shortest = SHORTEST_FROM_IMAGE if quote.image_hash else SHORTEST_QUOTATION
    end = next((end for end in ends if end - quote.start >= shortest), ends[-1])
    return quote.model_copy(update={"end": end})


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
