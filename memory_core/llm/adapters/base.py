"""What every adapter does around its own wire format.

The SDKs build and send requests, but replies are read from the raw body: the SDKs do not validate them, and usage
must be kept even when the rest of a reply is unusable. A streamed reply is first gathered into that same body.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from decimal import Decimal
from types import ModuleType
from typing import Any

import httpx2
from pydantic import ValidationError
from pydantic_core import from_json

from memory_core.llm.adapters.failures import Failure, broken_line, http_failure
from memory_core.llm.adapters.line import Line
from memory_core.llm.choice import ModelChoice
from memory_core.llm.messages import AssistantMessage, Request, ToolResult
from memory_core.llm.model import Reply
from memory_core.llm.usage import Usage

Body = dict[str, Any]
Show = Callable[[str], None]

# What a request can do without, and the words by which a server refuses it.
_EXTRAS = {"effort": r"effort|support(s|ed)? (for )?(thinking|reasoning)|think value", "stream": r"\bstream"}


class Adapter(ABC):
    """Holds no connection between requests, so threads can share one and there is nothing to close."""

    sdk: ModuleType

    def __init__(self, choice: ModelChoice, http_client: httpx2.Client | None = None) -> None:
        self.choice = choice
        self._http_client = http_client
        self._refused: set[str] = set()

    @abstractmethod
    def send(self, request: Request, http_client: httpx2.Client, extras: set[str]) -> httpx2.Response: ...

    @abstractmethod
    def gather(self, events: Iterable[Body], show: Show) -> Body | None:
        """The body that a stream's events add up to, or None if they end before the reply does."""

    @abstractmethod
    def read_usage(self, reported: Any) -> Usage:
        """Read a reply's `usage` field, or raise ValidationError."""

    def read_cost(self, reported: Any) -> Decimal | None:
        """What a reply's `usage` field says was charged. May raise ValidationError."""
        return None

    @abstractmethod
    def read_message(self, body: Body) -> AssistantMessage:
        """Read a reply, or raise Failure or ValidationError."""

    def complete(self, request: Request) -> Reply:
        usage = cost = None
        try:
            self.check_key()
            line = Line(self.choice.timeout, request.stop, request.on_text)
            body = line.run(lambda: self._exchange(request, line))
            with suppress(ValidationError):
                usage = self.read_usage(body.get("usage"))
            with suppress(ValidationError):
                cost = self.read_cost(body.get("usage"))
            message = self.read_message(body)
            if message.text.strip() or (message.tool_calls and request.may_call_tools):
                return Reply(message, usage, cost)
            failure = Failure("malformed", "a tool call, where text was due" if message.tool_calls else "it is empty")
        except ValidationError as error:
            problem = error.errors()[0]
            failure = Failure("malformed", f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}")
        except Failure as error:
            failure = error
        # Raised outside the handlers, so that no exception that quotes the key is chained to it.
        raise failure.explain(self.choice, usage, cost)

    def client_for(self, line: Line) -> AbstractContextManager[httpx2.Client]:
        return nullcontext(self._http_client) if self._http_client else line.client(self.choice.host)

    def _exchange(self, request: Request, line: Line) -> Body:
        try:
            with self.client_for(line) as http_client, closing(self._accepted(request, http_client)) as response:
                if not response.headers.get("content-type", "").lower().startswith("text/event-stream"):
                    return _parsed(response.read())
                return self._gathered(response, line)
        except self.sdk.APIConnectionError as error:
            raise broken_line(error.__cause__) from None
        except httpx2.HTTPError as error:
            raise broken_line(error) from None
        except UnicodeEncodeError:
            raise Failure("rejected", "the request holds text that is not valid Unicode", maybe_billed=False) from None

    def _accepted(self, request: Request, http_client: httpx2.Client) -> httpx2.Response:
        """No list says which models take an effort, or stream. A refusal costs nothing, so the server is asked."""
        while True:
            extras = ({"effort", "stream"} if request.on_text else {"effort"}) - self._refused
            try:
                return self.send(request, http_client, extras)
            except self.sdk.APIStatusError as error:
                failure = http_failure(error.response)
            refused = {extra for extra in extras if re.search(_EXTRAS[extra], failure.detail, re.IGNORECASE)}
            if failure.kind not in ("rejected", "no_tools") or not refused:
                raise failure
            self._refused |= refused

    def _gathered(self, response: httpx2.Response, line: Line) -> Body:
        try:
            body = self.gather(_events(response), line.show)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Failure("malformed", "a part of the stream is not as its format says") from None
        if body is None:
            raise Failure("unreachable", "the reply broke off")
        return body

    def check_key(self) -> None:
        key = self.choice.key
        if not key and self.choice.provider != "compatible":
            raise Failure("bad_key", "none is set", maybe_billed=False)
        if not (key.isascii() and key.isprintable()):
            raise Failure("bad_key", "it holds a line break or another character that no key has", maybe_billed=False)


def result_text(result: ToolResult) -> str:
    """A tool's result for the formats that have no error flag."""
    return f"Error: {result.text}" if result.is_error else result.text


def _events(response: httpx2.Response) -> Iterator[Body]:
    for event in httpx2.EventSource(response, max_event_size=None):
        if event.data.strip() == "[DONE]":
            yield {"type": "done"}
            return
        if event.data.strip():
            yield _parsed(event.data)


def _parsed(content: str | bytes) -> Body:
    try:
        body = from_json(content, allow_inf_nan=False)
    except ValueError:
        raise Failure("malformed", "the reply is not JSON") from None
    if not isinstance(body, dict):
        raise Failure("malformed", "the reply is not a JSON object")
    return body
