"""From whatever went wrong to a ModelError that gives the cause and the next step, and never the key."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
from pydantic_core import from_json

from memory_core.llm.choice import KEY_VARIABLES, ModelChoice
from memory_core.llm.errors import STOPPED, ErrorKind, ModelError
from memory_core.llm.usage import Usage

_EXPLANATIONS: dict[ErrorKind, tuple[str, str]] = {
    "bad_key": ("{host} needs a valid API key", "Set {variable}, or enter a key in Settings."),
    "rate_limit": ("{host} is limiting the rate of requests", "Wait a little and try again."),
    "timeout": (
        "{host} did not answer within {timeout:g} seconds",
        "Try again, or choose a faster model. A hosted provider may still bill this request.",
    ),
    "unreachable": ("Could not reach {endpoint}", "Check the address, the network, and that the server is running."),
    "refusal": ("{model} declined to answer", "Reword the question, or choose another model."),
    "malformed": (
        "{host} sent a reply that could not be used",
        "Try again. If it keeps happening, check the server's address or choose another model.",
    ),
    "truncated": ("{model} ran out of room before it finished", "Try again, or choose another model."),
    "too_long": ("The prompt is longer than {model} can read", "Raise the server's context length, or send less."),
    "rejected": (
        "The request for {model} at {endpoint} was rejected",
        "Check the model's name, the server's address, and that the request fits the model.",
    ),
    "no_tools": ("{model} cannot call tools", "Choose a model that can, or turn tool calling on in the server."),
    "no_vision": ("{model} cannot read images", "Choose a vision model, or turn image input on in the server."),
    "server_error": ("{host} failed to handle the request", "Try again shortly."),
    "budget": ("The account at {host} has no credit left", "Add credit or raise its limit, or choose another model."),
}

_KINDS_BY_STATUS: dict[int, ErrorKind] = {401: "bad_key", 402: "budget", 408: "server_error", 429: "rate_limit"}
# A gateway gave up waiting, and the model behind it may have gone on.
_GATEWAY_TIMEOUTS = (504, 524)
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.LocalProtocolError)

# Servers disagree on the status for these, so their wording decides.
_KINDS_BY_WORDING: dict[ErrorKind, str] = {
    # Ollama, vLLM, llama.cpp and OpenRouter, in that order.
    "no_tools": r"does not support tools|--enable-auto-tool-choice|requires --jinja|support tool use",
    # OpenAI, llama.cpp, vLLM, Ollama, DeepSeek and OpenRouter, in that order.
    "no_vision": r"image_url is only supported|image input is not supported|not a multimodal model"
    r"|missing data required for image input|unknown variant `image_url`|support (images?|vision|multimodal)\b",
    "budget": r"insufficient_quota|credit balance is too low",
    "bad_key": r"API key not valid|pass a valid API key",
    "refusal": r"content_filter|content_policy_violation|invalid_prompt",
    # OpenAI, vLLM, Anthropic, llama.cpp and Ollama, in that order.
    "too_long": r"context_length_exceeded|maximum (context|model) length|prompt is too long"
    r"|exceeds? the available context size|exceeds the context length",
}

# Providers also echo a key with its middle starred out.
_MASKED_KEY = re.compile(r"[\w-]+\*{3,}[\w-]*")
_LONGEST_DETAIL = 300


@dataclass
class Failure(Exception):
    """A failure in the server's own words, which may quote the key. It never leaves the adapters."""

    kind: ErrorKind
    detail: str = ""
    retry_after: float | None = None
    maybe_billed: bool = True
    """False only where the server refused the request, or never got it."""
    text: str | None = None

    def explain(self, choice: ModelChoice, usage: Usage | None = None, cost: Decimal | None = None) -> ModelError:
        message = STOPPED if self.kind == "stopped" else self._in_words(choice)
        error = ModelError(self.kind, message, usage, retry_after=self.retry_after)
        error.maybe_billed, error.cost_usd, error.text = self.maybe_billed, cost, self.text
        return error

    def _in_words(self, choice: ModelChoice) -> str:
        cause, next_step = (
            template.format(
                host=choice.destination,
                endpoint=choice.endpoint,
                model=choice.name,
                timeout=choice.timeout,
                variable=KEY_VARIABLES[choice.provider],
            )
            for template in _EXPLANATIONS[self.kind]
        )
        detail = self.detail.replace(choice.key, "[key]") if choice.key else self.detail
        detail = _MASKED_KEY.sub("[key]", " ".join(detail.split())[:_LONGEST_DETAIL]).rstrip(".: ")
        return f"{cause} ({detail}). {next_step}" if detail else f"{cause}. {next_step}"


def broken_line(error: BaseException | None) -> Failure:
    """Classify an error of the connection itself."""
    maybe_billed = not isinstance(error, _NEVER_SENT)
    if isinstance(error, httpx2.TimeoutException):
        return Failure("timeout", maybe_billed=maybe_billed)
    return Failure("unreachable", str(error or ""), maybe_billed=maybe_billed)


def http_failure(response: httpx2.Response) -> Failure:
    """Classify a response whose status is not a success."""
    status = response.status_code
    try:
        detail = error_text(from_json(response.content))
    except ValueError:
        detail = response.reason_phrase if response.text.lstrip().startswith("<") else response.text
    kind = _KINDS_BY_STATUS.get(status, "server_error" if status >= 500 else "rejected")
    kind = _kind_by_wording(response.text) or kind
    return Failure(kind, f"HTTP {status}: {detail}", _retry_after(response.headers), status in _GATEWAY_TIMEOUTS)


def reported_failure(error: Any) -> Failure:
    """Classify an error that came inside a successful response."""
    code = error.get("code") or error.get("type") if isinstance(error, dict) else None
    kind: ErrorKind = "malformed"
    if code in ("rate_limit_exceeded", "rate_limit_error", 429):
        kind = "rate_limit"
    elif code in ("server_error", "api_error", "overloaded_error", 500, 502, 503):
        kind = "server_error"
    return Failure(_kind_by_wording(str(error)) or kind, error_text(error))


def error_text(body: Any) -> str:
    """The sentence inside an error body, however the server nests it."""
    match body:
        case {"error": inner} | {"message": inner} | {"detail": inner} | [inner, *_]:
            return error_text(inner)
        case _:
            return str(body or "")


def _kind_by_wording(text: str) -> ErrorKind | None:
    return next((kind for kind, pattern in _KINDS_BY_WORDING.items() if re.search(pattern, text)), None)


def _retry_after(headers: httpx2.Headers) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return None
