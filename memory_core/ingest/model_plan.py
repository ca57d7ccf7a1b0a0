"""Work that a model does over many messages, and what it would cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel
from sqlmodel import Session

from memory_core.language.wording import counted, dollars
from memory_core.llm import ModelChoice, Request, Usage, estimate_request_tokens, likely_usage
from memory_core.llm.prices import worst_price
from memory_core.llm.usage import most_request_tokens
from memory_core.spending import Meter

T = TypeVar("T")


@dataclass(frozen=True)
class Batch(Generic[T]):
    """What one call reads."""

    content: T
    messages: int
    cuts: int = 0
    """How often the reply was cut, for it or for what it was a part of."""
    in_part: int = 0
    """How many of its messages or conversations are too long to be sent whole."""


class Task(Protocol[T]):
    name: str
    """Completes "the cap for ..."."""
    purpose: str
    """In the ledger."""
    is_sequential: bool
    """Each request depends on the replies before it."""

    def batches(self, session: Session) -> Iterator[Batch[T]]:
        """Of what has not been read yet, loaded as they are needed."""

    def halves(self, content: T, /) -> list[Batch[T]]:
        """Empty if it cannot be divided."""

    def abridged(self, content: T, /) -> Batch[T] | None:
        """What cannot be divided, made shorter for a model that cannot hold it."""

    def identity(self, content: T, /) -> object:
        """Tells it from any other work, by its `repr`. It holds nothing that a message says."""

    def request(self, session: Session, content: T, /) -> Request: ...

    def likely_output(self, content: T, request: Request, /) -> int:
        """In tokens. A reasoning model's thinking is extra."""

    def store(self, session: Session, content: T, reply: str, /) -> int:
        """Marks it as read, and returns how many notes were dropped. Raises ModelError on a malformed reply."""

    def finish(self, session: Session) -> None: ...


class BuildEstimate(BaseModel):
    messages: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0
    """None when the model's price is unknown."""
    reserve_tokens: int = 0
    reserve_usd: float = 0
    """What a cap must have to spare: the worst case of the largest call."""
    notice: str | None = None

    def in_brief(self) -> str:
        return f"About {counted(self.input_tokens + self.output_tokens, 'token')}, {dollars(self.cost_usd)}"

    def summary(self, choice: ModelChoice) -> str:
        return (
            f"Estimate: {counted(self.messages, 'message')} will go to {choice.destination} in "
            f"{counted(self.calls, 'call')}, about {counted(self.input_tokens + self.output_tokens, 'token')}, "
            f"{dollars(self.cost_usd)}. A reasoning model's thinking is extra. {self.notice or ''}"
        ).rstrip()


def estimate(session: Session, task: Task[Any], meter: Meter, choice: ModelChoice) -> BuildEstimate:
    total, messages, in_part, reserve, largest = Usage(), 0, 0, 0, None
    prices = []
    for batch in task.batches(session):
        request = task.request(session, batch.content)
        usage = likely_usage(choice, estimate_request_tokens(request), task.likely_output(batch.content, request))
        total, messages, in_part = total + usage, messages + batch.messages, in_part + batch.in_part
        prices.append(meter.price(choice, usage))  # Call by call, since a price can depend on the prompt's length.
        if (worst := most_request_tokens(request) + request.max_output_tokens) > reserve:
            reserve, largest = worst, request
    too_long = f"Only the start and the end will be read of {counted(in_part, 'very long row')}." * bool(in_part)
    return BuildEstimate(
        messages=messages,
        calls=len(prices),
        input_tokens=total.input_tokens,
        output_tokens=total.output_tokens,
        cost_usd=None if None in prices else float(sum((price or 0 for price in prices), Decimal(0))),
        reserve_tokens=reserve,
        reserve_usd=float(worst_price(choice, largest, meter.policy.prices) or 0) if largest else 0,
        notice=" ".join(filter(None, [too_long, meter.uncapped(choice, [])])) or None,
    )


def halved(items: Sequence[T]) -> list[Sequence[T]]:
    middle = len(items) // 2
    return [items[:middle], items[middle:]] if middle else []
