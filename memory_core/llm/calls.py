"""The one way to call a model, so that no attempt goes unrecorded."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from time import perf_counter, sleep
from typing import Self

from pydantic import AwareDatetime, BaseModel

from memory_core.llm.choice import Provider
from memory_core.llm.errors import ModelError
from memory_core.llm.messages import AssistantMessage, Request, UserMessage
from memory_core.llm.model import Model, Reply
from memory_core.llm.prices import Price, price_of
from memory_core.llm.usage import Usage

RETRY_WAITS = (1.0, 3.0)
"""Seconds before each retry, where the server names no time."""
LONGEST_WAIT = 30.0


class ModelCall(BaseModel, frozen=True):
    """One attempt, as the ledger keeps it."""

    purpose: str
    provider: Provider
    model: str
    started: AwareDatetime
    seconds: float
    usage: Usage
    cost_usd: Decimal | None
    """None when the price is unknown, or a reply came without its usage. A failure that reported no tokens costs 0."""
    error: str | None = None


class TotalUsage(Usage, frozen=True):
    calls: int
    cost_usd: float | None
    """None when any call was unpriced."""

    @classmethod
    def of(cls, calls: Sequence[ModelCall]) -> Self:
        costs = [call.cost_usd for call in calls if call.cost_usd is not None]
        cost = float(sum(costs, Decimal(0))) if len(costs) == len(calls) else None
        return cls(**sum((call.usage for call in calls), Usage()).model_dump(), calls=len(calls), cost_usd=cost)


def call_model(
    model: Model,
    request: Request,
    *,
    purpose: str,
    record: Callable[[ModelCall], None],
    prices: Mapping[str, Price] | None = None,
) -> AssistantMessage:
    """Get a reply or raise ModelError. Rate limits and server errors are retried, and every attempt is recorded."""
    for default_wait in RETRY_WAITS:
        try:
            return _attempt(model, request, purpose, record, prices)
        except ModelError as error:
            wait = default_wait if error.retry_after is None else error.retry_after
            if error.kind not in ("rate_limit", "server_error") or wait > LONGEST_WAIT:
                raise
        sleep(wait)
    return _attempt(model, request, purpose, record, prices)


def check_connection(
    model: Model, record: Callable[[ModelCall], None], prices: Mapping[str, Price] | None = None
) -> None:
    """Send one tiny request, with nothing from any archive. Raises ModelError."""
    request = Request("Answer in one word.", (UserMessage("Say OK."),), max_output_tokens=64)
    try:
        _attempt(model, request, "connection test", record, prices)
    except ModelError as error:
        # A reasoning model may think past the limit, which proves the connection just as well.
        if error.kind != "truncated":
            raise


def _attempt(
    model: Model,
    request: Request,
    purpose: str,
    record: Callable[[ModelCall], None],
    prices: Mapping[str, Price] | None,
) -> AssistantMessage:
    started, clock = datetime.now(UTC), perf_counter()
    outcome: Reply | ModelError
    try:
        outcome = model.complete(request)
    except ModelError as error:
        outcome = error
    seconds = perf_counter() - clock

    failed = isinstance(outcome, ModelError)
    usage = outcome.usage or Usage()
    cost_without_usage = Decimal(0) if failed else None
    record(
        ModelCall(
            purpose=purpose,
            provider=model.choice.provider,
            model=model.choice.name,
            started=started,
            seconds=seconds,
            usage=usage,
            cost_usd=cost_without_usage if usage == Usage() else price_of(model.choice, usage, prices),
            error=str(outcome) if failed else None,
        )
    )
    if isinstance(outcome, ModelError):
        raise outcome
    return outcome.message
