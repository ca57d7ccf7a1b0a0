from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import ValidationError

from memory_core.llm import (
    SUGGESTED_MODELS,
    ModelChoice,
    Price,
    Request,
    ToolResult,
    ToolSpec,
    Usage,
    UserMessage,
    estimate_request_tokens,
    estimate_tokens,
    likely_usage,
    price_of,
)
from tests.scripted import calls

USAGE = Usage(input_tokens=10_000, cached_tokens=6000, cache_write_tokens=3000, output_tokens=500, reasoning_tokens=200)
LOCAL = ModelChoice("compatible", "gpt-5.4-mini", "http://localhost:11434/v1")


@pytest.mark.parametrize(
    ("choice", "millionths"),
    [
        (ModelChoice("anthropic", "claude-sonnet-5-5"), 1000 * 2 + 6000 * 0.1 + 3000 * 2.5 + 500 * 10),
        (ModelChoice("openai", "gpt-6.1-terra"), 1000 * 1 + 6000 * 0.05 + 3000 * 1.25 + 500 * 5),
        (ModelChoice("openai", "gpt-5.4-mini"), 4000 * 0.75 + 6000 * 0.075 + 500 * 4.5),
        (
            ModelChoice("compatible", "gemini-2.5-flash", "https://generativelanguage.googleapis.com/v1beta/openai"),
            4000 * 0.3 + 6000 * 0.03 + 500 * 2.5,
        ),
    ],
)
def test_each_token_is_priced_once_at_its_listed_rate(choice, millionths):
    assert price_of(choice, USAGE) == Decimal(round(millionths)) / 1_000_000


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_suggested_hosted_models_have_prices(provider):
    assert all(price_of(ModelChoice(provider, name), USAGE) > 0 for name in SUGGESTED_MODELS[provider])


@pytest.mark.parametrize(
    "choice", [ModelChoice("openai", "unheard-of"), LOCAL, replace(LOCAL, base_url="https://llm.example/v1")]
)
def test_an_unknown_price_is_not_zero(choice):
    assert price_of(choice, USAGE) is None


def test_counts_that_contradict_each_other_are_unpriced():
    assert price_of(ModelChoice("openai", "gpt-6.1-terra"), Usage(input_tokens=1, cached_tokens=5)) is None


@pytest.mark.parametrize("choice", [LOCAL, ModelChoice("openai", "gpt-5.4-mini")])
@pytest.mark.parametrize(
    ("price", "cost"),
    [
        (Price(input=2, output=10), "0.025"),
        (Price(input=2, cached=0, output=10), "0.013"),
        (Price(input=2, cached="0.5", cache_write=3, output=10), "0.019"),
        (Price(input=0, output=0), "0"),
    ],
)
def test_the_users_price_comes_first(choice, price, cost):
    assert price_of(choice, USAGE, {f"{choice.provider}:gpt-5.4-mini": price}) == Decimal(cost)


@pytest.mark.parametrize("rate", [-1, "NaN", "Infinity", "free"])
def test_a_price_is_a_real_amount(rate):
    with pytest.raises(ValidationError):
        Price(input=rate, output=1)


def test_usage_adds_by_kind():
    assert sum([USAGE, USAGE], Usage()) == Usage(
        input_tokens=20_000, cached_tokens=12_000, cache_write_tokens=6000, output_tokens=1000, reasoning_tokens=400
    )


@pytest.mark.parametrize(
    ("text", "tokens"), [("", 0), ("The rent is due.", 4), ("家賃はいつ？", 6), ("월세 rent", 4), ("аренда", 3)]
)
def test_token_estimates_follow_the_script(text, tokens):
    assert estimate_tokens(text) == tokens


@pytest.mark.parametrize(
    "change",
    [
        {"system": "word " * 80},
        {"turns": (UserMessage("word " * 80),)},
        {"turns": (calls("search", words="word " * 80),)},
        {"turns": (ToolResult("a", "word " * 80),)},
        {"tools": (ToolSpec("search", "word " * 80, {}),)},
        {"response_schema": {"description": "word " * 80}},
    ],
)
def test_a_request_estimate_counts_every_part(change):
    assert 100 < estimate_request_tokens(replace(Request("", ()), **change)) < 130


@pytest.mark.parametrize(
    ("model", "tokens", "millionths"),
    [
        ("anthropic:claude-sonnet-5-5", 10_000, 13_000 * 2 + 130 * 10),
        ("openai:gpt-6.1-terra", 10_000, 10_000 * 1.25 + 100 * 5),
        ("openai:gpt-6.1-terra", 1000, 1000 * 1 + 100 * 5),
        ("openai:gpt-5.4-mini", 10_000, 10_000 * 0.75 + 100 * 4.5),
    ],
)
def test_an_estimate_allows_for_claudes_tokens_and_openais_cache_writes(model, tokens, millionths):
    choice, usd = ModelChoice.parse(model), Decimal(round(millionths)) / 1_000_000
    assert price_of(choice, likely_usage(choice, tokens, 100)) == usd
