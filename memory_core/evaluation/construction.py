"""What it cost, or would cost, to have a model read a whole archive."""

from collections.abc import Sequence

from memory_core.evaluation.records import Cost
from memory_core.llm import ModelChoice, TotalUsage, Usage
from memory_core.memory import Memory
from memory_core.spending import Meter, ledger


def measured_construction(memory: Memory) -> Cost | None:
    """None unless a model has built some of the memory."""
    calls = [call for call in ledger.calls_in(memory.engine.archive) if call.purpose == "construction"]
    total = TotalUsage.of(calls)
    if not total.input_tokens:
        return None
    builders = {f"{call.provider}:{call.model}" for call in calls}
    usd = {name: TotalUsage.of([c for c in calls if f"{c.provider}:{c.model}" == name]).cost_usd for name in builders}
    return Cost(tokens=total.input_tokens + total.output_tokens, usd=usd, measured=True)


def estimated_construction(memory: Memory, meter: Meter, choices: Sequence[ModelChoice]) -> Cost:
    """The archive is gone through once, and its mean call priced for each model."""
    estimate = memory.estimate_build(choices[0])
    calls = max(estimate.calls, 1)
    mean = Usage(input_tokens=estimate.input_tokens // calls, output_tokens=estimate.output_tokens // calls)
    prices = {str(choice): meter.price(choice, mean) for choice in choices}
    usd = {name: None if price is None else float(price * calls) for name, price in prices.items()}
    return Cost(tokens=estimate.input_tokens + estimate.output_tokens, usd=usd)
