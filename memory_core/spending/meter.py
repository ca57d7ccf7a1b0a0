"""The way to every model call: checked against the caps, written to the ledger, and priced when it ends."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from decimal import Decimal
from statistics import median_high

from memory_core.errors import ThreadbackError
from memory_core.language.wording import dollars
from memory_core.llm import (
    AssistantMessage,
    Model,
    ModelCall,
    ModelChoice,
    ModelError,
    Price,
    Request,
    Usage,
    call_model,
    check_connection,
    price_of,
)
from memory_core.llm.calls import GREETING
from memory_core.spending import ledger
from memory_core.spending.allowance import Allowance, Cap, CapReached, Charge
from memory_core.spending.gate import Gate
from memory_core.spending.policy import load_policy
from memory_core.store.archive import Archive

THINKING_SAMPLE = 5
_SHORTER = 0.85


class Meter:
    """Writes to one archive's ledger, at the prices that held when it was made."""

    def __init__(self, archive: Archive, on_entry: Callable[[int, ModelCall], object] = lambda *_: None) -> None:
        """`on_entry` is given each attempt with its id in the ledger, before it is sent and again when it has ended."""
        self._archive = archive
        self._on_entry = on_entry
        self.policy = load_policy()

    def price(self, choice: ModelChoice, usage: Usage) -> Decimal | None:
        return price_of(choice, usage, self.policy.prices)

    def is_priced(self, choice: ModelChoice) -> bool:
        return self.price(choice, Usage(input_tokens=1)) is not None

    def uncapped(self, choice: ModelChoice, caps: Iterable[Cap]) -> str | None:
        """A notice, if the model will be called although one of these caps in dollars, or the day's, cannot hold."""
        day_usd = self.policy.day_usd
        in_dollars = [cap for cap in (*caps, Cap(day_usd)) if cap.usd is not None]
        if not in_dollars or self.is_priced(choice):
            return None
        if not choice.is_local and any(cap.tokens is None for cap in in_dollars):  # It will be refused.
            return None
        return (
            f"{choice} is unpriced, so the cap of {dollars(min(float(cap.usd or 0) for cap in in_dollars))} "
            "does not hold it back. Enter its price, which is 0 if it is free."
        )

    def usual_thinking(self, choice: ModelChoice) -> int:
        """The tokens that the model has lately thought for before an answer."""
        calls = ledger.latest_calls(self._archive, choice, "answering", THINKING_SAMPLE)
        return median_high([call.usage.reasoning_tokens for call in calls] or [0])

    def allowance(self, cap: Cap, name: str, choices: Sequence[ModelChoice], spent: Charge | None = None) -> Allowance:
        """For work that must have a cap, and one that can hold for these models."""
        if choices and cap.usd is None and cap.tokens is None:
            raise ThreadbackError(f"{name.capitalize()} needs a cap. Give the most dollars or tokens it may spend.")
        for choice in choices:
            if cap.tokens is None and not self.is_priced(choice):
                raise ThreadbackError(
                    f"{choice} is unpriced, so a cap in dollars cannot hold. Give one in tokens, or enter its price."
                )
        return Allowance(cap, name, spent or Charge())

    def question_allowance(self) -> Allowance:
        return Allowance(Cap(self.policy.question_usd), "a question")

    def reserve(
        self, model: Model, request: Request, allowances: Sequence[Allowance] = (), *, least_output: int | None = None
    ) -> "Reservation":
        """Sets aside the most that a call may use, or raises CapReached. The reservation must then be sent.

        With `least_output`, the reply may be limited to as few tokens as that, to fit under a cap.
        """
        gate, refusal = Gate(model.choice, allowances, self.policy.prices), None
        while True:
            try:
                return Reservation(self._enter, self.policy.prices, model, request, gate, refusal)
            except CapReached as error:
                if least_output is None or request.max_output_tokens <= least_output:
                    raise
                refusal = error
            request = request.limited_to(max(int(request.max_output_tokens * _SHORTER), least_output))

    def test_connection(self, model: Model) -> None:
        with closing(self.reserve(model, GREETING)) as reservation:
            check_connection(model, reservation.end, self.policy.prices, reservation.begin)

    def record(self, call: ModelCall) -> None:
        ledger.record_call(self._archive, call)

    def _enter(self, call: ModelCall, entry_id: int | None) -> int:
        entry_id = ledger.record_call(self._archive, call, entry_id)
        self._on_entry(entry_id, call)
        return entry_id


class Reservation:
    def __init__(
        self,
        enter: Callable[[ModelCall, int | None], int],
        prices: Mapping[str, Price],
        model: Model,
        request: Request,
        gate: Gate,
        limited_by: CapReached | None,
    ) -> None:
        self.worst = gate.admit(request)
        self.request = request
        self._enter = enter
        self._prices = prices
        self._model = model
        self._gate = gate
        self._limited_by = limited_by
        self._entry: int | None = None

    def send(self, purpose: str, on_call: Callable[[ModelCall], object] = lambda _: None) -> AssistantMessage:
        """Gives the reply or raises ModelError. `on_call` is told of every attempt.

        After a failure that cost something, the retry must fit under the caps anew, or CapReached is raised.
        """

        def record(call: ModelCall) -> None:
            self.end(call)
            on_call(call)

        try:
            return call_model(
                self._model, self.request, purpose=purpose, record=record, prices=self._prices, begin=self.begin
            )
        except ModelError as error:
            if error.kind != "truncated" or not self._limited_by:
                raise
            cut = CapReached(
                f"The reply was cut at {self.request.max_output_tokens:,} tokens, which is all that "
                f"{self._limited_by.cap} left room for. Raise the cap to go on."
            )
            cut.text = error.text
            raise cut from None
        finally:
            self.close()

    def begin(self, call: ModelCall) -> None:
        """An attempt is in the ledger before it is sent, so that it is there however the process ends."""
        self._gate.admit(self.request)
        self._entry = self._enter(call, None)

    def end(self, call: ModelCall) -> None:
        self._gate.charge(call)
        self._enter(call, self._entry)

    def close(self) -> None:
        self._gate.close()
