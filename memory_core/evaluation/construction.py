"""What it cost, or would cost, to have a model read a whole archive."""

from collections.abc import Sequence

from memory_core.evaluation.records import Cost, known_usd
from memory_core.llm import ModelChoice, TotalUsage, likely_usage
from memory_core.memory import Memory
from memory_core.spending import Meter, ledger


def measured_construction(memory: Memory) -> Cost | None:
    """None unless a model has built some of the memory."""
    calls = [call for call in ledger.calls_in(memory.engine.archive) if call.purpose == "construction"]
    total = TotalUsage.of(calls)
    if not (total.input_tokens or total.unknown_calls):
        return None
    builders = {f"{call.provider}:{call.model}" for call in calls}
    usd = {name: known_usd(TotalUsage.of([c for c in calls if f"{c.provider}:{c.model}" == name])) for name in builders}
    return Cost(tokens=total.input_tokens + total.output_tokens, usd=usd, measured=True, usage=total)


def estimated_construction(memory: Memory, meter: Meter, choices: Sequence[ModelChoice]) -> Cost:
    """The archive is gone through once, and its mean call priced for each model."""
    estimate = memory.estimate_build(choices[0])
    calls = max(estimate.calls, 1)
    scale = calls * likely_usage(choices[0], 1000).input_tokens / 1000  # The estimate counts as the first model does.
    mean = round(estimate.input_tokens / scale), round(estimate.output_tokens / scale)
    prices = {str(choice): meter.price(choice, likely_usage(choice, *mean)) for choice in choices}
    usd = {name: None if price is None else float(price * calls) for name, price in prices.items()}
    return Cost(tokens=estimate.input_tokens + estimate.output_tokens, usd=usd)
