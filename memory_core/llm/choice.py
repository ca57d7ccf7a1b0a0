"""Which model to use, where its requests go and which key goes with them."""

import os
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal, Self, cast

from pydantic import AnyHttpUrl, ValidationError

from memory_core.errors import ThreadbackError

Provider = Literal["openai", "anthropic", "compatible"]

KEY_VARIABLES: dict[Provider, str] = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "compatible": "THREADBACK_COMPATIBLE_API_KEY",
}

SUGGESTED_MODELS: dict[Provider, tuple[str, ...]] = {
    "openai": ("gpt-6.1-terra", "gpt-6-luna", "gpt-6.2-sol", "gpt-5.4-mini"),
    "anthropic": ("claude-sonnet-5-5", "claude-haiku-5-5", "claude-opus-5-5"),
    "compatible": ("qwen3:8b", "llama3.1:8b", "gpt-oss:20b"),
}

# The variable by which each vendor's SDK is pointed at a gateway, and the address used without it.
_VENDOR_URLS = {
    "openai": ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "anthropic": ("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
}
_EXAMPLE_URL = "http://localhost:11434/v1"
_OLLAMA_CLOUD, _CLOUD_ENDINGS = "ollama.com", ("-cloud", ":cloud")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class ModelChoice:
    provider: Provider
    name: str
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 120

    def __post_init__(self) -> None:
        if self.provider not in KEY_VARIABLES:
            raise ThreadbackError(f"Unknown provider {self.provider!r}. Choose one of: {', '.join(KEY_VARIABLES)}.")
        if not self.name.strip():
            example = f"{self.provider}:{SUGGESTED_MODELS[self.provider][0]}"
            raise ThreadbackError(f"The model has no name. Give one, as in {example}.")
        if self.provider == "compatible" and not self.base_url:
            raise ThreadbackError(f"A compatible server needs a base URL. Ollama's is {_EXAMPLE_URL}.")
        if self.provider != "compatible" and self.base_url:
            raise ThreadbackError(f"A base URL is only for compatible servers. Drop it, or use compatible:{self.name}.")
        if not self.timeout > 0:
            raise ThreadbackError("The model's time limit must be more than 0 seconds.")
        self._url()

    @classmethod
    def parse(cls, text: str, base_url: str | None = None) -> Self:
        """Read PROVIDER:NAME. The name may hold colons of its own."""
        provider, colon, name = text.partition(":")
        if not colon:
            example = f"openai:{SUGGESTED_MODELS['openai'][0]}"
            raise ThreadbackError(f"Write the model as PROVIDER:NAME, such as {example}.")
        return cls(cast(Provider, provider.strip().lower()), name.strip(), base_url or None)

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def key(self) -> str:
        """The key given, else the one in this provider's own variable. An empty `api_key` means to send none."""
        return (os.environ.get(KEY_VARIABLES[self.provider], "") if self.api_key is None else self.api_key).strip()

    @property
    def endpoint(self) -> str:
        """The base URL that the SDK is given."""
        return str(self._url())

    @property
    def destination(self) -> str:
        """Who receives the requests in the end."""
        passed_on = self.is_ollama_cloud and self.host != _OLLAMA_CLOUD
        return f"{_OLLAMA_CLOUD} (through {self.host})" if passed_on else self.host

    @property
    def host(self) -> str:
        return (self._url().host or "").strip("[]")

    @property
    def is_local(self) -> bool:
        """Whether what it is sent stays on this computer."""
        return is_loopback(self.host) and not self.is_ollama_cloud

    @property
    def is_ollama_cloud(self) -> bool:
        return self.provider == "compatible" and self.name.lower().removesuffix(":latest").endswith(_CLOUD_ENDINGS)

    def _url(self) -> AnyHttpUrl:
        if self.base_url:
            source, text = "The base URL", self.base_url
        else:
            source, default = _VENDOR_URLS[self.provider]
            text = os.environ.get(source) or default
        # URLs get shown, saved and logged, so one that may hold a secret is refused and never quoted.
        try:
            url = AnyHttpUrl(text)
        except ValidationError:
            raise ThreadbackError(f"{source} is not an HTTP address. Write it like {_EXAMPLE_URL}.") from None
        if url.username or url.password or url.query or url.fragment:
            raise ThreadbackError(
                f"{source} may not hold a user name, password, query or fragment. "
                f"Remove it, and put any key in {KEY_VARIABLES[self.provider]}."
            )
        return url
