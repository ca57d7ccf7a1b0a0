"""The model servers that run on this computer, and what they serve."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx2
from pydantic import BaseModel

from memory_core.errors import ThreadbackError
from memory_core.llm.adapters.failures import Failure
from memory_core.llm.adapters.line import Line
from memory_core.llm.choice import ModelChoice, is_loopback

USUAL: Mapping[str, str] = {
    "http://localhost:11434/v1": "Ollama",
    "http://localhost:1234/v1": "LM Studio",
    "http://localhost:8080/v1": "llama.cpp",
}
SECONDS = 3


class FoundModel(NamedTuple):
    server: str
    """Such as "Ollama", or the address where it is not a usual one."""
    base_url: str
    name: str

    @property
    def choice(self) -> ModelChoice:
        """Not `is_local` if it is one of Ollama's cloud models."""
        return ModelChoice("compatible", self.name, self.base_url)


class _Listed(BaseModel):
    id: str


class _Listing(BaseModel):
    data: list[_Listed] | None


def find_models(addresses: Iterable[str] = USUAL) -> list[FoundModel]:
    """Asks each base URL for its models, with no key. One that is silent, or is no model server, gives none."""
    choices = [ModelChoice("compatible", "any", address) for address in addresses]
    if outside := [choice.host for choice in choices if not is_loopback(choice.host)]:
        raise ThreadbackError(f"{outside[0]} is not this computer. Enter its address and model yourself.")
    with ThreadPoolExecutor() as pool:
        return [model for models in pool.map(_served_at, choices) for model in models]


def _served_at(choice: ModelChoice) -> list[FoundModel]:
    address, line = choice.base_url or "", Line(SECONDS)

    def ask() -> _Listing:
        with line.client(choice.host) as client:
            return _Listing.model_validate_json(client.get(f"{address.rstrip('/')}/models").raise_for_status().content)

    try:
        names = [model.id for model in line.run(ask).data or ()]
    except (Failure, httpx2.HTTPError, ValueError):
        return []
    # The list does not say which models only embed, but their names do.
    chatting = [name for name in dict.fromkeys(names) if name.strip() and "embed" not in name.lower()]
    return [FoundModel(USUAL.get(address, address), address, name) for name in chatting]
