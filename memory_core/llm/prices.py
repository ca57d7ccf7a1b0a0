"""What tokens cost. An unknown price is None, never zero."""

from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from memory_core.llm.choice import ModelChoice
from memory_core.llm.usage import Usage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


class Price(BaseModel, frozen=True, extra="forbid"):
    """US dollars per million tokens. Cache reads and writes cost the same as other input unless given."""

    input: Decimal = Field(ge=0)
    cached: Decimal | None = Field(default=None, ge=0)
    cache_write: Decimal | None = Field(default=None, ge=0)
    output: Decimal = Field(ge=0)

    def cost(self, usage: Usage) -> Decimal:
        uncached = max(usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0)
        lines = [
            (uncached, self.input),
            (usage.cached_tokens, self.cached),
            (usage.cache_write_tokens, self.cache_write),
            (usage.output_tokens, self.output),
        ]
        return sum(tokens * (self.input if rate is None else rate) for tokens, rate in lines) / Decimal(1_000_000)


def price_of(choice: ModelChoice, usage: Usage, prices: Mapping[str, Price] | None = None) -> Decimal | None:
    """The cost of one call: by the user's price for "provider:name", else by the list in genai-prices.

    Rates rise with the length of the prompt, so price each call and add the costs, not the usages.
    """
    if prices and str(choice) in prices:
        return prices[str(choice)].cost(usage)
    listed = _listed(choice, usage)
    return listed.total_price if listed else None


def context_window(choice: ModelChoice) -> int | None:
    """The most tokens that the model reads, where the price list says."""
    listed = _listed(choice, Usage(input_tokens=1))
    return listed.model.context_window if listed else None


def _listed(choice: ModelChoice, usage: Usage) -> "PriceCalculation | None":
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
    )
    try:
        # A compatible server is known by its address: a local model may go by any name, a hosted one's too.
        if choice.provider == "compatible":
            return genai_prices.calc_price(tokens, choice.name, provider_api_url=choice.endpoint)
        return genai_prices.calc_price(tokens, choice.name, provider_id=choice.provider)
    except (LookupError, ValueError):  # An unlisted model, or counts that contradict each other.
        return None
