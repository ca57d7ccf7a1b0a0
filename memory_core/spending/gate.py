"""Stands before one request, and lets no attempt through that could pass a cap."""

import threading
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from memory_core.llm import ModelCall, ModelChoice, Price, Request, Usage
from memory_core.llm.prices import most_input_tokens, worst_price
from memory_core.spending import today
from memory_core.spending.allowance import Allowance, Cap, CapReached, Charge
from memory_core.spending.policy import load_policy

_counting = threading.Lock()


class _Held(NamedTuple):
    worst: Charge
    day: date


class Gate:
    def __init__(self, choice: ModelChoice, allowances: Sequence[Allowance], prices: Mapping[str, Price]) -> None:
        self._choice = choice
        self._allowances = allowances
        self._prices = prices
        self._held: _Held | None = None

    def admit(self, request: Request) -> Charge:
        """Sets aside the most that an attempt may use, unless that is done already, or raises CapReached."""
        if self._held:
            return self._held.worst
        day_cap = load_policy().day_usd  # Read each time, so that lowering it stops work under way.
        worst = self._worst(request, [*self._allowances, Allowance(Cap(day_cap), today.NAME)])
        with _counting:
            for allowance in self._allowances:
                if refusal := allowance.refusal(worst):
                    raise refusal
            today.set_aside(worst.usd, day_cap)
            for allowance in self._allowances:
                allowance.held += worst
            self._held = _Held(worst, date.today())
        return worst

    def charge(self, call: ModelCall) -> None:
        """Counts an attempt as the ledger does. A failure that cost nothing keeps its room for the retry."""
        assert self._held
        if call.usage != Usage():
            self._settle(Charge(call.usage.input_tokens + call.usage.output_tokens, call.counted_usd))
        elif call.cost_usd != 0 or not call.error:  # A server that reports no usage must not slip past a cap.
            self._settle(Charge(self._held.worst.tokens, call.counted_usd))

    def close(self) -> None:
        if self._held:
            self._settle(Charge())

    def _settle(self, used: Charge) -> None:
        assert self._held
        (worst, day), self._held = self._held, None
        with _counting:
            for allowance in self._allowances:
                allowance.held -= worst
                allowance.spent += used
            today.correct(day, used.usd - worst.usd)

    def _worst(self, request: Request, allowances: Sequence[Allowance]) -> Charge:
        usd = worst_price(self._choice, request, self._prices)
        in_dollars = next((p for p in allowances if p.cap.usd is not None and p.cap.tokens is None), None)
        # A server on this computer sends no bill, unless the user gives it a price.
        if in_dollars and usd is None and not self._choice.is_local:
            raise CapReached(
                f"{self._choice} is unpriced, so the cap for {in_dollars.name} cannot hold. "
                "Enter its price, or lift the cap."
            )
        return Charge(most_input_tokens(self._choice, request) + request.max_output_tokens, usd or Decimal(0))
