"""Work that a model does over many messages, and what it would cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel
from sqlmodel import Session

from memory_core.language.wording import counted, dollars
from memory_core.llm import ModelChoice, Request, Usage, estimate_request_tokens
from memory_core.spending import Meter

T = TypeVar("T")


@dataclass(frozen=True)
class Batch(Generic[T]):
    """What one call reads."""

    content: T
    messages: int


class Task(Protocol[T]):
    name: str
    """Completes "the cap for ..."."""
    purpose: str
    """In the ledger."""
    is_sequential: bool
    """Each request depends on the replies before it."""

    def batches(self, session: Session) -> Iterator[Batch[T]]:
        """Of what has not been read yet, loaded as they are needed."""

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

    def summary(self, choice: ModelChoice) -> str:
        return (
            f"Estimate: {counted(self.messages, 'message')} will go to {choice.destination} in "
            f"{counted(self.calls, 'call')}, about {counted(self.input_tokens + self.output_tokens, 'token')}, "
            f"{dollars(self.cost_usd)}. A reasoning model's thinking is extra."
        )


def estimate(session: Session, task: Task[Any], meter: Meter, choice: ModelChoice) -> BuildEstimate:
    total, messages = Usage(), 0
    prices = []
    for batch in task.batches(session):
        request = task.request(session, batch.content)
        usage = Usage(
            input_tokens=estimate_request_tokens(request), output_tokens=task.likely_output(batch.content, request)
        )
        total, messages = total + usage, messages + batch.messages
        prices.append(meter.price(choice, usage))  # Call by call, since a price can depend on the prompt's length.
    return BuildEstimate(
        messages=messages,
        calls=len(prices),
        input_tokens=total.input_tokens,
        output_tokens=total.output_tokens,
        cost_usd=None if None in prices else float(sum((price or 0 for price in prices), Decimal(0))),
    )
