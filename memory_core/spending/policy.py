"""The user's prices and caps. They hold for every archive, and for pages, commands and programs alike."""

from decimal import Decimal
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from memory_core.errors import ThreadbackError
from memory_core.files import write_whole
from memory_core.llm import SUGGESTED_MODELS, ModelChoice, Price
from memory_core.llm.prices import HIGHEST_RATE, listed_price
from memory_core.locations import home

_FILE = "spending.json"
PAST_CALLS = (
    "A new price holds from the next question or run. Calls already recorded keep their cost, or stay unpriced."
)

Amount = Decimal | float | str | None


class Policy(BaseModel, extra="forbid"):
    prices: dict[str, Price] = {}
    """By PROVIDER:NAME. They come before the listed prices."""
    question_usd: Decimal | None = Field(default=None, ge=0, lt=10**9)
    day_usd: Decimal | None = Field(default=None, ge=0, lt=10**9)


def load_policy() -> Policy:
    path = home() / _FILE
    try:
        return Policy.model_validate_json(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return Policy()
    except (OSError, ValueError) as error:  # Going on without it would lift the caps unseen.
        raise ThreadbackError(f"The prices and caps in {path} cannot be read. Mend or delete that file.") from error


def save_policy(policy: Policy) -> None:
    try:
        write_whole(home() / _FILE, policy.model_dump_json(indent=1, exclude_none=True).encode())
    except OSError as error:
        raise ThreadbackError(f"Nothing can be saved in {home()} ({error.strerror}). Make it writable.") from error


def set_caps(**caps: Amount) -> None:
    """By their names in `Policy`. None lifts one, and one that is not named stays."""
    try:
        save_policy(Policy.model_validate(dict(load_policy()) | caps))
    except ValidationError:
        raise ThreadbackError(
            "A cap is a number of US dollars, 0 or more and under a billion. Write it like 2.50."
        ) from None


def set_price(model: str, **rates: Amount) -> None:
    """By their names in `Price`."""
    policy = load_policy()
    try:
        policy.prices[model_name(model)] = Price.model_validate(rates)
    except ValidationError:
        raise ThreadbackError(
            f"A price needs rates for input and output. Give each in US dollars per million tokens, from 0 to "
            f"{HIGHEST_RATE:,}, like 0.75."
        ) from None
    save_policy(policy)


def remove_price(model: str) -> None:
    policy = load_policy()
    if policy.prices.pop(model_name(model), None) is None:
        raise ThreadbackError(f"You have no price for {model_name(model)}. Check its name against the list of prices.")
    save_policy(policy)


def model_name(text: str) -> str:
    """PROVIDER:NAME as prices are kept. One price serves a compatible model at any address."""
    compatible = text.partition(":")[0].strip().lower() == "compatible"
    return str(ModelChoice.parse(text, "http://localhost" if compatible else None))


class Prices(NamedTuple):
    model: str
    listed: Price | None
    own: Price | None


def prices_for(model: str, base_url: str | None = None) -> Prices:
    """A compatible model's listed price depends on its server, so it has none without `base_url`."""
    name = model_name(model)
    unknown = name.startswith("compatible:") and not base_url
    listed = None if unknown else listed_price(ModelChoice.parse(name, base_url))
    return Prices(name, listed, load_policy().prices.get(name))


def usual_models() -> list[str]:
    """Those that the user has priced, and then the suggested hosted ones."""
    hosted = (
        f"{provider}:{name}"
        for provider, names in SUGGESTED_MODELS.items()
        if provider != "compatible"
        for name in names
    )
    return list(dict.fromkeys([*load_policy().prices, *hosted]))
