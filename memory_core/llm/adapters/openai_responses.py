"""OpenAI's Responses API, used without server-side storage: each request carries the whole conversation."""

from collections.abc import Iterable
from typing import Any

import httpx2
import openai
from pydantic import AliasPath, BaseModel, Field

from memory_core.llm.adapters.base import Adapter, Body, Show, result_text
from memory_core.llm.adapters.failures import Failure, reported_failure
from memory_core.llm.adapters.schemas import strict_schema
from memory_core.llm.messages import AssistantMessage, Request, ToolCall, ToolResult, Turn, UserMessage
from memory_core.llm.usage import Usage


class _Usage(BaseModel):
    input_tokens: int
    output_tokens: int
    cached: int | None = Field(None, validation_alias=AliasPath("input_tokens_details", "cached_tokens"))
    written: int | None = Field(None, validation_alias=AliasPath("input_tokens_details", "cache_write_tokens"))
    reasoning: int | None = Field(None, validation_alias=AliasPath("output_tokens_details", "reasoning_tokens"))


class _Response(BaseModel):
    output: list[dict[str, Any]]
    status: str | None = None
    incomplete_reason: str | None = Field(None, validation_alias=AliasPath("incomplete_details", "reason"))


class _Part(BaseModel):
    text: str = ""
    refusal: str | None = None


class _Message(BaseModel):
    content: list[_Part]
    phase: str | None = None


class _FunctionCall(BaseModel):
    call_id: str
    name: str
    arguments: str


class OpenAIResponses(Adapter):
    sdk = openai

    def send(self, request: Request, http_client: httpx2.Client, extras: set[str]) -> httpx2.Response:
        client = openai.OpenAI(
            api_key=self.choice.key,
            base_url=self.choice.endpoint,
            timeout=self.choice.timeout,
            max_retries=0,
            http_client=http_client,
        )
        return client.responses.with_raw_response.create(
            model=self.choice.name, store=False, **_parameters(request, extras)
        ).http_response

    def gather(self, events: Iterable[Body], show: Show) -> Body | None:
        text, is_commentary = "", False
        for event in events:
            match event.get("type"):
                case "response.output_item.added":
                    is_commentary = event["item"].get("phase") == "commentary"
                case "response.output_text.delta" if not is_commentary:
                    text += event["delta"]
                    show(text)
                case "response.completed" | "response.incomplete" | "response.failed":
                    return dict(event["response"])
                case "error":
                    return {"error": event.get("error") or event}
        return None

    def read_usage(self, reported: Any) -> Usage:
        usage = _Usage.model_validate(reported)
        return Usage(
            input_tokens=usage.input_tokens,
            cached_tokens=usage.cached or 0,
            cache_write_tokens=usage.written or 0,
            output_tokens=usage.output_tokens,
            reasoning_tokens=usage.reasoning or 0,
        )

    def read_message(self, body: dict[str, Any]) -> AssistantMessage:
        if body.get("error"):
            raise reported_failure(body["error"])
        response = _Response.model_validate(body)
        if response.incomplete_reason == "content_filter":
            raise Failure("refusal", response.incomplete_reason)
        messages = [_Message.model_validate(item) for item in response.output if item.get("type") == "message"]
        if response.status == "incomplete":
            said = (part.text for message in messages if message.phase != "commentary" for part in message.content)
            raise Failure("truncated", response.incomplete_reason or "", text="".join(said))
        calls = [_FunctionCall.model_validate(item) for item in response.output if item.get("type") == "function_call"]
        # Commentary is what a model says on the way. Joined to the answer, it would spoil structured output.
        answers = [message for message in messages if message.phase != "commentary"] or messages
        parts = [part for message in answers for part in message.content]
        for part in parts:
            if part.refusal is not None:
                raise Failure("refusal", part.refusal)
        return AssistantMessage(
            text="".join(part.text for part in parts),
            tool_calls=tuple(ToolCall(call.call_id, call.name, call.arguments) for call in calls),
            replay=response.output,
        )


def _parameters(request: Request, extras: set[str]) -> dict[str, Any]:
    parameters: dict[str, Any] = {
        "instructions": request.system,
        "input": [item for turn in request.turns for item in _items(turn)],
        "max_output_tokens": request.max_output_tokens,
    }
    if "stream" in extras:
        parameters["stream"] = True
    if "effort" in extras:
        parameters["reasoning"] = {"effort": "low"}  # Some models refuse "none", and would then think the most.
    if request.tools:
        parameters["tools"] = [{"type": "function", "strict": False, **vars(tool)} for tool in request.tools]
        parameters["tool_choice"] = "auto" if request.may_call_tools else "none"
    if request.response_schema:
        schema = strict_schema(request.response_schema)
        parameters["text"] = {"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": schema}}
    return parameters


def _items(turn: Turn) -> list[dict[str, Any]]:
    if isinstance(turn, UserMessage):
        images = [{"type": "input_image", "image_url": image.url, "detail": "auto"} for image in turn.images]
        content = [*images, {"type": "input_text", "text": turn.text}] if images else turn.text
        return [{"role": "user", "content": content}]
    if isinstance(turn, ToolResult):
        return [{"type": "function_call_output", "call_id": turn.call_id, "output": result_text(turn)}]
    if turn.replay is not None:
        return list(turn.replay)
    text = [{"role": "assistant", "content": turn.text}] if turn.text else []
    return text + [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in turn.tool_calls
    ]
