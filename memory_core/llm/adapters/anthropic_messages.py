"""Anthropic's Messages API. Earlier turns go back exactly as they came, or their thinking blocks are void."""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from typing import Any

import anthropic
import httpx2
from pydantic import AliasPath, BaseModel, Field

from memory_core.llm.adapters.base import Adapter, Body, Show
from memory_core.llm.adapters.failures import Failure, reported_failure
from memory_core.llm.errors import ErrorKind
from memory_core.llm.messages import AssistantMessage, Request, ToolCall, ToolResult, Turn, UserMessage
from memory_core.llm.usage import Usage

_FAILED_STOPS: dict[str, ErrorKind] = {
    "refusal": "refusal",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "schema_enforcement_failed": "malformed",
}
_CACHE = {"type": "ephemeral"}


class _Usage(BaseModel):
    input_tokens: int
    output_tokens: int
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    thinking: int | None = Field(None, validation_alias=AliasPath("output_tokens_details", "thinking_tokens"))


class _Message(BaseModel):
    content: list[dict[str, Any]]
    stop_reason: str | None = None


class _Text(BaseModel):
    text: str


class _ToolUse(BaseModel):
    id: str
    name: str
    input: Any


class AnthropicMessages(Adapter):
    sdk = anthropic

    def send(self, request: Request, http_client: httpx2.Client, extras: set[str]) -> httpx2.Response:
        client = anthropic.Anthropic(
            api_key=self.choice.key,
            base_url=self.choice.endpoint,
            timeout=self.choice.timeout,
            max_retries=0,
            open_telemetry=False,
            http_client=http_client,
        )
        return client.messages.with_raw_response.create(
            model=self.choice.name, **_parameters(request, extras)
        ).http_response

    def gather(self, events: Iterable[Body], show: Show) -> Body | None:
        body: Body = {}
        blocks: dict[int, Body] = {}
        for event in events:
            match event.get("type"):
                case "message_start":
                    body = dict(event["message"])
                case "content_block_start":
                    blocks[event["index"]] = dict(event["content_block"])
                case "content_block_delta":
                    _extend(blocks[event["index"]], event["delta"])
                    show("".join(block["text"] for block in blocks.values() if block["type"] == "text"))
                case "message_delta":
                    counts = {name: count for name, count in event["usage"].items() if count is not None}
                    body |= event["delta"] | {"usage": body["usage"] | counts}
                case "message_stop":
                    return body | {"content": [_finished(block) for block in blocks.values()]}
                case "error":
                    return {"error": event["error"]}
        return None

    def read_usage(self, reported: Any) -> Usage:
        usage = _Usage.model_validate(reported)
        cached, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
        return Usage(
            # Anthropic counts the cache's tokens apart from the input.
            input_tokens=usage.input_tokens + cached + written,
            cached_tokens=cached,
            cache_write_tokens=written,
            output_tokens=usage.output_tokens,
            reasoning_tokens=usage.thinking or 0,
        )

    def read_message(self, body: dict[str, Any]) -> AssistantMessage:
        if body.get("error"):
            raise reported_failure(body["error"])
        message = _Message.model_validate(body)
        texts = [_Text.model_validate(block) for block in message.content if block.get("type") == "text"]
        text = "".join(block.text for block in texts)
        if message.stop_reason in _FAILED_STOPS:
            raise Failure(_FAILED_STOPS[message.stop_reason], f"stop reason: {message.stop_reason}", text=text)
        uses = [_ToolUse.model_validate(block) for block in message.content if block.get("type") == "tool_use"]
        return AssistantMessage(
            text=text,
            tool_calls=tuple(ToolCall(use.id, use.name, json.dumps(use.input, ensure_ascii=False)) for use in uses),
            replay=message.content,
        )


def _extend(block: Body, delta: Body) -> None:
    for name in ("text", "thinking", "signature", "partial_json"):
        if name in delta:
            block[name] = (block.get(name) or "") + delta[name]


def _finished(block: Body) -> Body:
    with suppress(KeyError, ValueError):  # A call with no arguments, or one that was cut.
        block["input"] = json.loads(block.pop("partial_json"))
    return block


def _parameters(request: Request, extras: set[str]) -> dict[str, Any]:
    parameters: dict[str, Any] = {
        "max_tokens": request.max_output_tokens,
        "messages": [
            {"role": role, "content": [block for turn in turns for block in _blocks(turn)]}
            for role, turns in groupby(request.turns, _role)
        ],
    }
    # Writing to the cache costs extra, so only what is likely to be sent again is marked: the standing
    # instructions of a tool loop or an extraction, and a conversation once it has begun to use its tools.
    if request.system:
        reused = {"cache_control": _CACHE} if request.tools or request.response_schema else {}
        parameters["system"] = [{"type": "text", "text": request.system, **reused}]
    if request.may_call_tools and any(isinstance(turn, ToolResult) for turn in request.turns):
        parameters["cache_control"] = _CACHE
    if request.tools:
        parameters["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        parameters["tool_choice"] = {"type": "auto" if request.may_call_tools else "none"}
    if request.response_schema:
        schema = anthropic.transform_schema(request.response_schema)
        parameters["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    if "effort" in extras:
        parameters.setdefault("output_config", {})["effort"] = "low"  # There is none lower.
    if "stream" in extras:
        parameters["stream"] = True
    return parameters


def _role(turn: Turn) -> str:
    return "assistant" if isinstance(turn, AssistantMessage) else "user"


def _blocks(turn: Turn) -> list[dict[str, Any]]:
    if isinstance(turn, UserMessage):
        images = [
            {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}
            for image in turn.images
        ]
        if turn.reused:
            shared, own = turn.text[: turn.reused], turn.text[turn.reused :]
            return [*images, {"type": "text", "text": shared, "cache_control": _CACHE}, {"type": "text", "text": own}]
        # An empty text block is rejected.
        return [*images, {"type": "text", "text": turn.text}] if turn.text or not images else images
    if isinstance(turn, ToolResult):
        return [{"type": "tool_result", "tool_use_id": turn.call_id, "content": turn.text, "is_error": turn.is_error}]
    if turn.replay is not None:
        return list(turn.replay)
    text = [{"type": "text", "text": turn.text}] if turn.text else []
    return text + [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
        for call in turn.tool_calls
    ]
