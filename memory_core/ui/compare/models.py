"""The models that a comparison may use, and the cap that it runs under."""

from collections.abc import Iterable

import streamlit as st

from memory_core import ModelChoice, ThreadbackError
from memory_core.spending import Cap


def lacking_keys(choices: Iterable[ModelChoice]) -> list[str]:
    return [str(choice) for choice in choices if choice.provider != "compatible" and not choice.key]


def check_keys(choices: Iterable[ModelChoice]) -> None:
    if lacking := lacking_keys(choices):
        raise ThreadbackError(f"There is no key for {', '.join(lacking)}. Enter one in Settings.")


def destinations(choices: Iterable[ModelChoice]) -> str:
    return ", ".join(dict.fromkeys(choice.destination for choice in choices))


def cap_input(suggested: Cap) -> Cap:
    """Asks for each limit that the suggestion has."""
    usd, tokens = suggested.usd, suggested.tokens
    if usd is not None:
        usd = st.number_input("Most US dollars for the whole run", 0.0, value=float(usd), step=0.25, width=260)
    if tokens is not None:
        tokens = st.number_input("Most tokens for the whole run", 0, value=tokens, step=1000, width=260)
    return Cap(usd, tokens)
