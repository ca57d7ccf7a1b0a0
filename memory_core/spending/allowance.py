"""What one piece of work may still spend."""

from dataclasses import dataclass
from decimal import Decimal

from memory_core.errors import ThreadbackError
from memory_core.language.wording import counted, dollars
from memory_core.llm import ModelError


class CapReached(ModelError):
    """A call was not made, or its reply was cut, so that it could not pass a cap."""

    def __init__(self, message: str, cap: str = "the cap") -> None:
        super().__init__("cap", message)
        self.cap = cap


@dataclass(frozen=True)
class Cap:
    usd: float | Decimal | None = None
    tokens: int | None = None

    def __post_init__(self) -> None:
        if not all(limit is None or limit >= 0 for limit in (self.usd, self.tokens)):
            raise ThreadbackError("A cap cannot be negative. Use 0 to allow nothing.")


@dataclass(frozen=True)
class Charge:
    tokens: int = 0
    usd: Decimal = Decimal(0)

    def __add__(self, other: "Charge") -> "Charge":
        return Charge(self.tokens + other.tokens, self.usd + other.usd)

    def __sub__(self, other: "Charge") -> "Charge":
        return Charge(self.tokens - other.tokens, self.usd - other.usd)


@dataclass
class Allowance:
    """Only a `Gate` changes it, under its lock."""

    cap: Cap
    name: str
    """Completes "the cap for ..."."""
    spent: Charge = Charge()
    held: Charge = Charge()
    """The most that the calls under way may use."""

    def refusal(self, charge: Charge) -> CapReached | None:
        used = self.spent + self.held
        total = used + charge
        if self.cap.usd is not None and charge.usd and total.usd > Decimal(str(self.cap.usd)):
            cap, spent, most = dollars(self.cap.usd), dollars(used.usd), dollars(charge.usd)
        elif self.cap.tokens is not None and total.tokens > self.cap.tokens:
            cap, spent, most = counted(self.cap.tokens, "token"), f"{used.tokens:,}", f"{charge.tokens:,}"
        else:
            return None
        named = f"the cap of {cap} for {self.name}"
        return CapReached(
            f"The next call could pass {named}: {spent} is spent or set aside, and it may take {most}. "
            "Raise the cap to go on.",
            named,
        )
