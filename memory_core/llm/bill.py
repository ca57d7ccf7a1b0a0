"""The record of a call, and what calls cost together. A cost that is not known never reads as 0."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_UP, Decimal
from typing import NamedTuple, Self

from pydantic import AwareDatetime, BaseModel

from memory_core.language.wording import dollars
from memory_core.llm.choice import Provider
from memory_core.llm.usage import Usage

UNFINISHED = "No reply has come. The call is under way, or Threadback was closed during it."


class ModelCall(BaseModel, frozen=True):
    """One attempt, as the ledger keeps it."""

    purpose: str
    provider: Provider
    model: str
    started: AwareDatetime
    seconds: float
    usage: Usage
    cost_usd: Decimal | None
    """None when it is unknown, and then there is `up_to_usd`, or when the model is unpriced."""
    up_to_usd: Decimal | None = None
    """The most that it can have cost, when the server never said what it used. The caps count this much."""
    error: str | None = None

    @property
    def counted_usd(self) -> Decimal:
        """What it takes from a cap."""
        return self.cost_usd or self.up_to_usd or Decimal(0)


class Cost(NamedTuple):
    priced_usd: Decimal
    unknown_calls: int
    up_to_usd: Decimal
    """The most that the unknown calls add to `priced_usd`."""
    unpriced_calls: int

    @classmethod
    def of(cls, calls: Iterable[ModelCall]) -> Self:
        priced, unknown, unpriced = [], [], 0
        for call in calls:
            if call.cost_usd is not None:
                priced.append(call.cost_usd)
            elif call.up_to_usd is not None:
                unknown.append(call.up_to_usd)
            else:
                unpriced += 1
        return cls(sum(priced, Decimal(0)), len(unknown), sum(unknown, Decimal(0)), unpriced)

    @property
    def usd(self) -> Decimal | None:
        return None if self.unknown_calls or self.unpriced_calls else self.priced_usd


class TotalUsage(Usage, frozen=True):
    """The last four fields are those of `Cost`."""

    calls: int
    cost_usd: float | None
    """None when any call is unpriced, or of unknown cost."""
    priced_usd: float = 0
    unknown_calls: int = 0
    up_to_usd: float = 0
    unpriced_calls: int = 0

    @classmethod
    def of(cls, calls: Sequence[ModelCall]) -> Self:
        cost, tokens = Cost.of(calls), sum((call.usage for call in calls), Usage())
        return cls.model_validate(dict(tokens) | cost._asdict() | {"calls": len(calls), "cost_usd": cost.usd})


def cost_in_words(spent: ModelCall | TotalUsage | Cost) -> str:
    """Such as "$0.0120", "unknown, up to $0.0400", "$0.0120 + unknown, up to $0.0400" or "$2.00 + 1 unpriced"."""
    cost = Cost.of([spent]) if isinstance(spent, ModelCall) else spent
    if not (cost.unknown_calls or cost.unpriced_calls):
        return dollars(cost.cost_usd if isinstance(cost, TotalUsage) else cost.priced_usd)
    parts = [dollars(cost.priced_usd)] if cost.priced_usd else []
    if cost.unknown_calls:
        most = Decimal(str(cost.up_to_usd))
        parts.append(f"unknown, up to {dollars(most.quantize(Decimal('0.0001' if most < 1 else '0.01'), ROUND_UP))}")
    if cost.unpriced_calls:
        parts.append(f"{cost.unpriced_calls:,} unpriced" if parts else dollars(None))
    return " + ".join(parts)
