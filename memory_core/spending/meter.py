"""The gate for every model call: checked against the caps before, and priced and written to the ledger after."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from memory_core.errors import ThreadbackError
from memory_core.llm import (
    AssistantMessage,
    Model,
    ModelCall,
    ModelChoice,
    Request,
    Usage,
    call_model,
    check_connection,
    estimate_request_tokens,
    price_of,
)
from memory_core.spending import ledger
from memory_core.spending.policy import load_policy
from memory_core.spending.purse import Cap, CapReached, Charge, Purse
from memory_core.store.archive import Archive

# How far a real tokeniser may exceed the estimate, on ids, code and rare scripts.
INPUT_MARGIN = 2

_counting = threading.RLock()
_today = Purse(Cap(), "a day")


class Meter:
    """Writes to one archive's ledger, under the prices and caps that held when it was made."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.policy = load_policy()

    def price(self, choice: ModelChoice, usage: Usage) -> Decimal | None:
        return price_of(choice, usage, self.policy.prices)

    def is_priced(self, choice: ModelChoice) -> bool:
        return self.price(choice, Usage(input_tokens=1)) is not None

    def purse(self, cap: Cap, name: str, choices: Sequence[ModelChoice], spent: Charge | None = None) -> Purse:
        """For work that must have a cap, and one that can hold for these models."""
        if choices and cap.usd is None and cap.tokens is None:
            raise ThreadbackError(f"{name.capitalize()} needs a cap. Give the most dollars or tokens it may spend.")
        for choice in choices:
            if cap.tokens is None and not self.is_priced(choice):
                raise ThreadbackError(
                    f"{choice} is unpriced, so a cap in dollars cannot hold. Give one in tokens, or enter its price."
                )
        return Purse(cap, name, spent or Charge())

    def question_purse(self) -> Purse:
        return Purse(Cap(self.policy.question_usd), "a question")

    def reserve(
        self, model: Model, request: Request, purses: Sequence[Purse] = (), *, least_output: int | None = None
    ) -> "Reservation":
        """Sets aside the most that a call may use, or raises CapReached. The reservation must then be sent.

        With `least_output`, the reply may be limited to as few tokens as that, to fit under a cap.
        """
        with _counting:
            purses = [*purses, _today]
            _today.cap = Cap(self.policy.day_usd)
            if self.policy.day_usd is not None:
                _today.spent = Charge(usd=ledger.spent_on(date.today(), self._archive))
            self._check_priced(model.choice, purses)
            while True:
                worst = self._worst(model.choice, request)
                refusal = next(filter(None, (purse.refusal(worst) for purse in purses)), None)
                if refusal is None:
                    break
                if least_output is None or request.max_output_tokens <= least_output:
                    raise refusal
                request = replace(request, max_output_tokens=max(request.max_output_tokens // 2, least_output))
            for purse in purses:
                purse.held += worst
        return Reservation(self, model, request, purses, worst)

    def test_connection(self, model: Model) -> None:
        check_connection(model, self.record, self.policy.prices)

    def record(self, call: ModelCall) -> None:
        ledger.record_call(self._archive, call)

    def _check_priced(self, choice: ModelChoice, purses: Sequence[Purse]) -> None:
        """A server on this computer sends no bill, unless the user gives it a price."""
        in_dollars = next((p for p in purses if p.cap.usd is not None and p.cap.tokens is None), None)
        if in_dollars and not choice.is_local and not self.is_priced(choice):
            raise CapReached(
                f"{choice} is unpriced, so the cap for {in_dollars.name} cannot hold. Enter its price, or lift the cap."
            )

    def _worst(self, choice: ModelChoice, request: Request) -> Charge:
        tokens = INPUT_MARGIN * estimate_request_tokens(request)
        usage = Usage(input_tokens=tokens, output_tokens=request.max_output_tokens)
        return Charge(tokens + usage.output_tokens, self.price(choice, usage) or Decimal(0))


@dataclass(frozen=True)
class Reservation:
    meter: Meter
    model: Model
    request: Request
    purses: Sequence[Purse]
    worst: Charge

    def send(self, purpose: str, on_call: Callable[[ModelCall], object] = lambda _: None) -> AssistantMessage:
        """Gives the reply or raises ModelError. `on_call` is told of every attempt."""

        def record(call: ModelCall) -> None:
            # A server that reports no usage must not slip past a cap.
            uncounted = call.usage == Usage() and not call.error
            tokens = call.usage.input_tokens + call.usage.output_tokens
            with _counting:
                self.meter.record(call)
                for purse in self.purses:
                    purse.spent += self.worst if uncounted else Charge(tokens, call.cost_usd or Decimal(0))
            on_call(call)

        try:
            return call_model(self.model, self.request, purpose=purpose, record=record, prices=self.meter.policy.prices)
        finally:
            with _counting:
                for purse in self.purses:
                    purse.held -= self.worst
