"""What `rag` and `full-context` would have cost for a question that has been answered. Nothing is sent.

Counting their prompts takes a search and a pass over the archive, so it is done afterwards, in a thread.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from memory_core.ask.request import Question
from memory_core.ask.trace import Method, Trace
from memory_core.evaluation.comparison import fits
from memory_core.evaluation.forecast import REPLY_TOKENS
from memory_core.filters import Filters
from memory_core.language.wording import dollars
from memory_core.llm import ModelChoice, estimate_tokens, likely_usage
from memory_core.memory import Memory
from memory_core.spending import Meter

Prompts = dict[Method, int]
"""The tokens in each baseline's prompt, or 0 where it would send none."""

counter = ThreadPoolExecutor(1, "threadback-estimate")
_ANY_QUESTION = "?"


class Alternative(NamedTuple):
    method: Method
    tokens: int
    usd: Decimal | None
    fits: bool

    def __str__(self) -> str:
        if not self.tokens:
            return "nothing: it finds no message to send"
        price = "too long for the model" if not self.fits else "unpriced" if self.usd is None else dollars(self.usd)
        return f"≈ {self.tokens:,} tokens · {price}"


def count_prompts(memory: Memory, trace_id: int) -> Future[Prompts]:
    """Returns at once. What was counted during an import is counted again after it, with vectors and images' text."""
    return _counting(memory, trace_id, is_indexed=not memory.status().pending)


@lru_cache(1000)
def _counting(memory: Memory, trace_id: int, *, is_indexed: bool) -> Future[Prompts]:
    return counter.submit(lambda: _prompts(memory, memory.trace(trace_id), is_indexed))


def alternatives(memory: Memory, trace: Trace, prompts: Prompts, choice: ModelChoice) -> list[Alternative]:
    """At today's prices, with a reply as long as this answer's. A baseline that a model did answer by is left out."""
    was_written, meter, found = bool(trace.calls) and not trace.error, Meter(memory.engine.archive), []
    reply = (trace.calls[-1].usage.output_tokens if was_written else 0) or REPLY_TOKENS
    for method, tokens in prompts.items():
        if not (was_written and method == trace.method):
            usage = likely_usage(choice, tokens).model_copy(update={"output_tokens": reply})
            price = meter.price(choice, usage)
            found.append(Alternative(method, tokens and usage.input_tokens + reply, price, fits(choice, tokens)))
    return found


def _prompts(memory: Memory, trace: Trace, is_indexed: bool) -> Prompts:
    nearest = Question(trace.question, "rag", as_of=trace.as_of, filters=trace.filters)
    whole = _whole_archive(memory, trace.filters, trace.as_of, trace.messages_total, is_indexed)
    return {
        "rag": memory.answers.asker().first_request_tokens(nearest),
        "full-context": whole and whole + estimate_tokens(trace.question),
    }


@lru_cache(100)
def _whole_archive(memory: Memory, filters: Filters, as_of: date | None, messages: int, _is_indexed: bool) -> int:
    """Counted once for all the questions that had these `messages`, and scaled to them if there are now others."""
    now = memory.answers.asker().ask(Question(_ANY_QUESTION, "full-context", as_of=as_of, filters=filters))
    return round((now.estimated_tokens or 0) * messages / max(now.messages_total, 1))
