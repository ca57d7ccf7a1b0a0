"""What every adapter does around its own wire format.

The SDKs build and send requests, but replies are read from the raw body: the SDKs do not validate them, and usage
must be kept even when the rest of a reply is unusable.
"""

from abc import ABC, abstractmethod
from contextlib import nullcontext, suppress
from types import ModuleType
from typing import Any

import httpx2
from pydantic import ValidationError
from pydantic_core import from_json

from memory_core.llm.adapters.failures import Failure, http_failure
from memory_core.llm.choice import ModelChoice
from memory_core.llm.messages import AssistantMessage, Request, ToolResult
from memory_core.llm.model import Reply
from memory_core.llm.usage import Usage


class Adapter(ABC):
    """Keeps nothing between requests, so threads can share one and there is nothing to close."""

    sdk: ModuleType

    def __init__(self, choice: ModelChoice, http_client: httpx2.Client | None = None) -> None:
        self.choice = choice
        self._http_client = http_client

    @abstractmethod
    def send(self, request: Request, http_client: httpx2.Client) -> httpx2.Response: ...

    @abstractmethod
    def read_usage(self, reported: Any) -> Usage:
        """Read a reply's `usage` field, or raise ValidationError."""

    @abstractmethod
    def read_message(self, body: dict[str, Any]) -> AssistantMessage:
        """Read a reply, or raise Failure or ValidationError."""

    def complete(self, request: Request) -> Reply:
        usage = None
        try:
            body = self._exchange(request)
            with suppress(ValidationError):
                usage = self.read_usage(body.get("usage"))
            message = self.read_message(body)
            if message.text.strip() or message.tool_calls:
                return Reply(message, usage)
            failure = Failure("malformed", "the reply is empty")
        except ValidationError as error:
            problem = error.errors()[0]
            failure = Failure("malformed", f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}")
        except Failure as error:
            failure = error
        # Raised outside the handlers, so that no exception that quotes the key is chained to it.
        raise failure.explain(self.choice, usage)

    def _exchange(self, request: Request) -> dict[str, Any]:
        self._check_key()
        try:
            with nullcontext(self._http_client) if self._http_client else self._new_http_client() as http_client:
                response = self.send(request, http_client)
        except self.sdk.APITimeoutError:
            raise Failure("timeout") from None
        except self.sdk.APIConnectionError as error:
            raise Failure("unreachable", str(error.__cause__ or "")) from None
        except self.sdk.APIStatusError as error:
            raise http_failure(error.response) from None
        except UnicodeEncodeError:
            raise Failure("rejected", "the request holds text that is not valid Unicode") from None
        try:
            body = from_json(response.content, allow_inf_nan=False)
        except ValueError:
            raise Failure("malformed", "the reply is not JSON") from None
        if not isinstance(body, dict):
            raise Failure("malformed", "the reply is not a JSON object")
        return body

    def _check_key(self) -> None:
        key = self.choice.key
        if not key and self.choice.provider != "compatible":
            raise Failure("bad_key", "none is set")
        if not (key.isascii() and key.isprintable()):
            raise Failure("bad_key", "it holds a line break or another character that no key has")

    def _new_http_client(self) -> httpx2.Client:
        # A redirect, or a proxy in front of loopback, would take the archive somewhere the user was not told of.
        return httpx2.Client(follow_redirects=False, trust_env=not self.choice.is_local)


def result_text(result: ToolResult) -> str:
    """A tool's result for the formats that have no error flag."""
    return f"Error: {result.text}" if result.is_error else result.text
