"""A cited summary of a period or a conversation, written over the timeline's episodes."""

from memory_core.ask.trace import SummaryEstimate
from memory_core.llm import ModelChoice, Usage
from memory_core.spending import Meter


def price_estimate(estimate: SummaryEstimate, choice: ModelChoice, meter: Meter) -> None:
    """Call by call, since rates rise with the length of a prompt."""
    calls = estimate.calls
    each = Usage(input_tokens=estimate.input_tokens // calls, output_tokens=estimate.output_tokens // calls)
    price = meter.price(choice, each)
    estimate.cost_usd = None if price is None else float(price * calls)
