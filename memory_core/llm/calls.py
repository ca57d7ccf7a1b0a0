"""The one way to call a model, so that no attempt goes unrecorded."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from time import perf_counter, sleep

from memory_core.llm.bill import UNFINISHED, ModelCall
from memory_core.llm.errors import STOPPED, ModelError
from memory_core.llm.messages import AssistantMessage, Request, UserMessage
from memory_core.llm.model import Model, Reply
from memory_core.llm.prices import Price, price_of, worst_price
from memory_core.llm.usage import Usage

RETRY_WAITS = (1.0, 3.0)
"""Seconds before each retry, where the server names no time."""
LONGEST_WAIT = 30.0
GREETING = Request("Answer in one word.", (UserMessage("Say OK."),), max_output_tokens=64)

Recorder = Callable[[ModelCall], object]


def call_model(
    model: Model,
    request: Request,
    *,
    purpose: str,
    record: Recorder,
    prices: Mapping[str, Price] | None = None,
    begin: Recorder = lambda _: None,
) -> AssistantMessage:
    """Get a reply or raise ModelError. Rate limits and server errors are retried, and every attempt is recorded.

    `begin` is first given each attempt as it would stand if no reply ever came. It may raise to prevent it.
    """
    for default_wait in RETRY_WAITS:
        try:
            return _attempt(model, request, purpose, begin, record, prices)
        except ModelError as error:
            wait = default_wait if error.retry_after is None else error.retry_after
            if error.kind not in ("rate_limit", "server_error") or wait > LONGEST_WAIT:
                raise
        (request.stop.wait if request.stop else sleep)(wait)
    return _attempt(model, request, purpose, begin, record, prices)


def check_connection(
    model: Model, record: Recorder, prices: Mapping[str, Price] | None = None, begin: Recorder = lambda _: None
) -> None:
    """Send one tiny request, with nothing from any archive. Raises ModelError."""
    try:
        _attempt(model, GREETING, "connection test", begin, record, prices)
    except ModelError as error:
        # A reasoning model may think past the limit, which proves the connection just as well.
        if error.kind != "truncated":
            raise


def check_not_stopped(request: Request) -> None:
    if request.stop and request.stop.is_set():
        raise ModelError("stopped", STOPPED)


def _attempt(
    model: Model, request: Request, purpose: str, begin: Recorder, record: Recorder, prices: Mapping[str, Price] | None
) -> AssistantMessage:
    check_not_stopped(request)
    worst = worst_price(model.choice, request, prices)
    call = ModelCall(
        purpose=purpose,
        provider=model.choice.provider,
        model=model.choice.name,
        started=datetime.now(UTC),
        seconds=0,
        usage=Usage(),
        cost_usd=worst if worst == 0 else None,
        up_to_usd=worst or None,
        error=UNFINISHED,
    )
    begin(call)
    clock = perf_counter()
    outcome: Reply | ModelError = ModelError("stopped", STOPPED)  # What is recorded after Ctrl-C.
    try:
        outcome = model.complete(request)
    except ModelError as error:
        outcome = error
        raise
    finally:
        usage, cost = outcome.usage or Usage(), outcome.cost_usd
        failure = outcome if isinstance(outcome, ModelError) else None
        if cost is None and usage != Usage():
            cost = price_of(model.choice, usage, prices)
        elif cost is None and failure and not failure.maybe_billed:
            cost = Decimal(0)
        ended = {"seconds": perf_counter() - clock, "usage": usage, "error": str(failure) if failure else None}
        record(call.model_copy(update=ended if cost is None else ended | {"cost_usd": cost, "up_to_usd": None}))
    return outcome.message
