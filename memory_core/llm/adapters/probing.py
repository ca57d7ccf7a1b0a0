"""Asks a compatible server which it is, and how much its model holds. Each kind says so in a place of its own."""

from contextlib import suppress
from typing import Any

import httpx2

from memory_core.llm.adapters.failures import Failure
from memory_core.llm.choice import ModelChoice
from memory_core.llm.model import Server

SECONDS = 5
_FORWARDED = "nothing was sent, as it runs in Ollama's cloud. To allow that, use its name that ends in “cloud”"
# A server of another kind answers with something else, or not at all.
_NOT_THAT_KIND = (LookupError, TypeError, AttributeError, ValueError, httpx2.HTTPStatusError)


class Probe:
    def __init__(self, choice: ModelChoice, client: httpx2.Client) -> None:
        self._choice = choice
        self._client = client
        self._base = choice.endpoint.rstrip("/")
        self._root = self._base.removesuffix("/v1")

    def server(self) -> Server:
        """One that cannot be reached says nothing here. The request that follows tells the user why."""
        kinds = [self._ollama, self._llama_cpp, self._lm_studio] if self._root != self._base else []
        with suppress(httpx2.RequestError):
            for kind in [*kinds, self._listed]:
                with suppress(*_NOT_THAT_KIND):
                    return kind()
        return Server()

    def _ollama(self) -> Server:
        loaded = self._get(f"{self._root}/api/ps")["models"]
        if self._choice.is_ollama_cloud:
            return Server(is_ollama=True)
        with suppress(*_NOT_THAT_KIND):
            if not self._among(loaded):
                self._load()
                loaded = self._get(f"{self._root}/api/ps")["models"]
            return Server(_size(self._among(loaded)["context_length"]), is_ollama=True)
        return Server(is_ollama=True)

    def _load(self) -> None:
        """Ollama settles a model's context when it loads it, which a request without a prompt has it do."""
        if self._among(self._get(f"{self._root}/api/tags")["models"]).get("remote_host"):
            raise Failure("rejected", _FORWARDED, maybe_billed=False)
        self._client.post(
            f"{self._root}/api/generate", json={"model": self._choice.name}, headers=self._headers(), timeout=None
        )

    def _among(self, models: list[dict[str, Any]]) -> dict[str, Any]:
        name = self._choice.name.lower()
        return next((model for model in models if model["name"].lower() in (name, f"{name}:latest")), {})

    def _llama_cpp(self) -> Server:
        settings = self._get(f"{self._root}/props", model=self._choice.name)["default_generation_settings"]
        return Server(_size(settings["n_ctx"]))

    def _lm_studio(self) -> Server:
        return Server(_size(self._entry(f"{self._root}/api/v0/models")["loaded_context_length"]))

    def _listed(self) -> Server:
        """As vLLM has it, and then most hosts."""
        entry = self._entry(f"{self._base}/models")
        return Server(_size(entry.get("max_model_len") or entry["context_length"]))

    def _entry(self, url: str) -> Any:
        return {model["id"]: model for model in self._get(url)["data"]}[self._choice.name]

    def _get(self, url: str, **query: str) -> Any:
        return self._client.get(url, params=query, headers=self._headers(), timeout=SECONDS).raise_for_status().json()

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._choice.key}"} if self._choice.key else {}


def _size(value: Any) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
