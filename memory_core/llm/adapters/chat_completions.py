"""Chat Completions, as Ollama, vLLM, llama.cpp, Gemini and other compatible servers speak it."""

import json
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from threading import Event
from typing import Annotated, Any
from uuid import uuid4

import httpx2
import openai
from pydantic import AliasChoices, AliasPath, BaseModel, Field

from memory_core.llm.adapters.base import Adapter, Body, Show, result_text
from memory_core.llm.adapters.chat_stream import gather_completion, without_thinking
from memory_core.llm.adapters.failures import Failure, reported_failure
from memory_core.llm.adapters.line import Line
from memory_core.llm.adapters.probing import Probe
from memory_core.llm.adapters.schemas import strict_schema
from memory_core.llm.messages import AssistantMessage, Request, ToolCall, ToolResult, Turn, UserMessage
from memory_core.llm.model import Server
from memory_core.llm.prices import listed_price
from memory_core.llm.usage import Usage

_Dollars = Annotated[Decimal, Field(ge=0, lt=10**6)]
_TICKS_IN_A_DOLLAR = 10**10


class _Usage(BaseModel):
    prompt_tokens: int
    completion_tokens: int = 0
    total_tokens: int | None = None
    cached: int | None = Field(None, validation_alias=AliasPath("prompt_tokens_details", "cached_tokens"))
    written: int | None = Field(None, validation_alias=AliasPath("prompt_tokens_details", "cache_write_tokens"))
    reasoning: int | None = Field(None, validation_alias=AliasPath("completion_tokens_details", "reasoning_tokens"))


class _Charged(BaseModel):
    """As Perplexity, OpenRouter and DeepInfra say it, and then xAI."""

    usd: _Dollars | None = Field(
        None, validation_alias=AliasChoices(AliasPath("cost", "total_cost"), "cost", "estimated_cost")
    )
    cost_in_usd_ticks: int | None = Field(None, ge=0)
    # With the user's own key for the model, OpenRouter's cost is only its fee.
    is_byok: bool | None = None
    upstream: _Dollars | None = Field(None, validation_alias=AliasPath("cost_details", "upstream_inference_cost"))


class _ToolCall(BaseModel):
    id: str | None = None
    name: str = Field(validation_alias=AliasPath("function", "name"))
    arguments: Any = Field(None, validation_alias=AliasPath("function", "arguments"))
    extra_content: Any = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    # Signatures and reasoning that Gemini, Ollama, DeepSeek and OpenRouter want back.
    extra_content: Any = None
    reasoning: Any = None
    reasoning_content: Any = None
    reasoning_details: Any = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class ChatCompletions(Adapter):
    sdk = openai

    def send(self, request: Request, http_client: httpx2.Client, extras: set[str]) -> httpx2.Response:
        client = openai.OpenAI(
            api_key="unused",  # Given none, the SDK would take OpenAI's from the environment.
            base_url=self.choice.endpoint,
            timeout=self.choice.timeout,
            max_retries=0,
            http_client=http_client,
        )
        # The SDK's default headers carry the user's OpenAI organisation, project and gateway credentials.
        headers: dict[str, str | openai.Omit] = dict.fromkeys(client.default_headers, openai.omit)
        headers |= {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "threadback"}
        headers["Authorization"] = f"Bearer {self.choice.key}" if self.choice.key else openai.omit
        return client.chat.completions.with_raw_response.create(
            model=self.choice.name, extra_headers=headers, **_parameters(request, extras)
        ).http_response

    def server(self, stop: Event | None = None) -> Server:
        if listed_price(self.choice):  # A host that the price list describes.
            return Server()
        line = Line(self.choice.timeout, stop)

        def ask() -> Server:
            with self.client_for(line) as http_client:
                return Probe(self.choice, http_client).server()

        try:
            self.check_key()
            return line.run(ask)
        except Failure as error:
            failure = error
        raise failure.explain(self.choice)

    def gather(self, events: Iterable[Body], show: Show) -> Body | None:
        return gather_completion(events, show)

    def read_cost(self, reported: Any) -> Decimal | None:
        charged = _Charged.model_validate(reported)
        if charged.cost_in_usd_ticks is not None:
            return Decimal(charged.cost_in_usd_ticks) / _TICKS_IN_A_DOLLAR
        if charged.is_byok:
            return None if charged.upstream is None else charged.upstream + (charged.usd or 0)
        return charged.usd

    def read_usage(self, reported: Any) -> Usage:
        usage = _Usage.model_validate(reported)
        # Gemini bills its thinking as output, but counts it only in the total.
        uncounted = max((usage.total_tokens or 0) - usage.prompt_tokens - usage.completion_tokens, 0)
        return Usage(
            input_tokens=usage.prompt_tokens,
            cached_tokens=usage.cached or 0,
            cache_write_tokens=usage.written or 0,
            output_tokens=usage.completion_tokens + uncounted,
            reasoning_tokens=usage.reasoning or uncounted,
        )

    def read_message(self, body: dict[str, Any]) -> AssistantMessage:
        if body.get("error"):
            raise reported_failure(body["error"])
        choice = _Completion.model_validate(body).choices[0]
        message = choice.message
        if message.refusal or choice.finish_reason == "content_filter":
            raise Failure("refusal", message.refusal or "content filter")
        content = message.content or ""
        text = without_thinking(content)
        if choice.finish_reason == "length":
            wrote = content or message.reasoning or message.reasoning_content  # Otherwise it was in a tool call.
            raise Failure("truncated", text=text if wrote else None)

        calls: list[ToolCall] = []
        replayed_calls = []
        for sent in message.tool_calls or ():
            call = _read_call(sent, taken={call.id for call in calls})
            calls.append(call)
            replayed_calls.append(_write_call(call) | sent.model_dump(include={"extra_content"}, exclude_none=True))
        extras = message.model_dump(exclude={"content", "refusal", "tool_calls"}, exclude_none=True)
        return AssistantMessage(text, tuple(calls), replay=_assistant(content, replayed_calls) | extras)


def _read_call(sent: _ToolCall, taken: set[str]) -> ToolCall:
    # Mistral's chat templates accept only ids of nine letters and digits.
    call_id = sent.id if sent.id and sent.id not in taken else uuid4().hex[:9]
    arguments = sent.arguments or {}
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return ToolCall(call_id, sent.name, arguments)


def _write_call(call: ToolCall) -> dict[str, Any]:
    # Servers parse the history and reject broken arguments, which would deny the model its second try.
    arguments = "{}"
    with suppress(ValueError):
        if isinstance(json.loads(call.arguments), dict):
            arguments = call.arguments
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _assistant(text: str, calls: list[dict[str, Any]]) -> dict[str, Any]:
    return {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})


def _message(turn: Turn) -> dict[str, Any]:
    if isinstance(turn, UserMessage):
        images = [{"type": "image_url", "image_url": {"url": image.url}} for image in turn.images]
        # Some text-only servers accept nothing but a string.
        return {"role": "user", "content": [*images, {"type": "text", "text": turn.text}] if images else turn.text}
    if isinstance(turn, ToolResult):
        return {"role": "tool", "tool_call_id": turn.call_id, "content": result_text(turn)}
    return turn.replay or _assistant(turn.text, [_write_call(call) for call in turn.tool_calls])


def _parameters(request: Request, extras: set[str]) -> dict[str, Any]:
    parameters: dict[str, Any] = {
        "messages": [{"role": "system", "content": request.system}, *map(_message, request.turns)],
        # OpenAI has renamed this, but Ollama knows only the old name.
        "max_tokens": request.max_output_tokens,
    }
    if "stream" in extras:
        parameters |= {"stream": True, "stream_options": {"include_usage": True}}
    if "effort" in extras:
        parameters["reasoning_effort"] = request.effort
    if request.tools:
        parameters["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        parameters["tool_choice"] = "auto" if request.may_call_tools else "none"
    if request.response_schema:
        schema = {"name": "reply", "strict": True, "schema": strict_schema(request.response_schema)}
        parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
    return parameters
