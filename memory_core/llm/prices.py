"""What tokens cost. An unknown price is None, never zero."""

from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from memory_core.llm.choice import ModelChoice
from memory_core.llm.messages import Request
from memory_core.llm.usage import Usage, most_request_tokens

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

HIGHEST_RATE = 100_000
_Rate = Annotated[Decimal, Field(ge=0, le=HIGHEST_RATE)]


class Price(BaseModel, frozen=True, extra="forbid"):
    """US dollars per million tokens. Cache reads and writes cost the same as other input unless given."""

    input: _Rate
    cached: _Rate | None = None
    cache_write: _Rate | None = None
    output: _Rate

    def rates(self) -> dict[str, Decimal]:
        """All four, as they are charged."""
        return {kind: self.input if rate is None else rate for kind, rate in self}

    def in_words(self) -> str:
        return " / ".join(f"{rate.normalize():f}" for rate in self.rates().values())

    def cost(self, usage: Usage) -> Decimal:
        uncached = max(usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0)
        counts = {
            "input": uncached,
            "cached": usage.cached_tokens,
            "cache_write": usage.cache_write_tokens,
            "output": usage.output_tokens,
        }
        return sum(counts[kind] * rate for kind, rate in self.rates().items()) / Decimal(1_000_000)


def price_of(choice: ModelChoice, usage: Usage, prices: Mapping[str, Price] | None = None) -> Decimal | None:
    """The cost of one call: by the user's price for "provider:name", else by the list in genai-prices.

    Rates rise with the length of the prompt, so price each call and add the costs, not the usages.
    """
    if prices and str(choice) in prices:
        return prices[str(choice)].cost(usage)
    listed = _listed(choice, usage)
    return listed.total_price if listed else None


def worst_price(choice: ModelChoice, request: Request, prices: Mapping[str, Price] | None = None) -> Decimal | None:
    """The most that one attempt can cost."""
    tokens = most_input_tokens(choice, request)
    # Input costs most when it is written to the cache, at the listed prices. The user's may differ.
    kinds: list[dict[str, int]] = [{}, {"cache_write_tokens": tokens}, {"cached_tokens": tokens}]
    usages = (Usage(input_tokens=tokens, output_tokens=request.max_output_tokens, **kind) for kind in kinds)
    return max((cost for usage in usages if (cost := price_of(choice, usage, prices)) is not None), default=None)


def most_input_tokens(choice: ModelChoice, request: Request) -> int:
    tokens = most_request_tokens(request)
    return min(tokens, context_window(choice) or tokens)


def listed_price(choice: ModelChoice) -> Price | None:
    """The list's rates for a short prompt, without any fee for the request itself."""
    samples = {
        "input": Usage(input_tokens=1),
        "cached": Usage(input_tokens=1, cached_tokens=1),
        "cache_write": Usage(input_tokens=1, cache_write_tokens=1),
        "output": Usage(output_tokens=1),
    }
    fee, rates = price_of(choice, Usage()), {}
    for kind, usage in samples.items():
        cost = price_of(choice, usage)
        if cost is None or fee is None:
            return None
        rates[kind] = (cost - fee) * 1_000_000
    return Price(**rates)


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
