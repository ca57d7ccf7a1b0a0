"""Each provider's HTTP replies, and a server that gives them to the real SDKs over a mock transport.

For example:

    server = MockServer(provider, reply(provider, calls("search", words="rent")), reply(provider, "In May."))
    ask(server.model)
    server.bodies  # the JSON of each request
"""

import json
from collections import deque

import httpx2

from memory_core.llm import AssistantMessage, ModelChoice, connect
from tests.scripted import USAGE

KEY = "sk-test-0123456789abcdef"
CHOICES = {
    "openai": ModelChoice("openai", "gpt-6.1-terra", api_key=KEY),
    "anthropic": ModelChoice("anthropic", "claude-sonnet-5-5", api_key=KEY),
    "compatible": ModelChoice("compatible", "local:8b", "http://localhost:11434/v1", api_key=KEY),
}
PROVIDERS = tuple(CHOICES)


class MockServer:
    """Replies in order. Each is a JSON body, a Response, an exception to raise, or a function of the request's JSON."""

    def __init__(self, provider, *replies, choice=None):
        self.requests = []
        self._replies = deque(replies)
        self.http_client = httpx2.Client(transport=httpx2.MockTransport(self._handle))
        self.model = connect(choice or CHOICES[provider], self.http_client)

    @property
    def bodies(self):
        return [json.loads(request.content) for request in self.requests]

    def _handle(self, request):
        self.requests.append(request)
        assert self._replies, f"The server has no reply for request {len(self.requests)}"
        answer = self._replies.popleft()
        if callable(answer):
            answer = answer(json.loads(request.content))
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, httpx2.Response) else httpx2.Response(200, json=answer)


def reply(provider, message, usage=USAGE):
    """The JSON body in which a provider sends a str or an AssistantMessage."""
    build = {"openai": _response, "anthropic": _message, "compatible": _completion}[provider]
    return build(AssistantMessage(message) if isinstance(message, str) else message, usage)


def error(status, message="Something went wrong", *, code=None, retry_after="0"):
    headers = {} if retry_after is None else {"retry-after": retry_after}
    return httpx2.Response(status, json={"error": {"message": message, "code": code}}, headers=headers)


def _response(message, usage):
    part = {"type": "output_text", "text": message.text, "annotations": []}
    text = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}]
    calls = [
        {"type": "function_call", "id": f"fc_{c.id}", "call_id": c.id, "name": c.name, "arguments": c.arguments}
        for c in message.tool_calls
    ]
    return {
        "object": "response",
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "output": (text if message.text else []) + calls,
        "usage": {
            "input_tokens": usage.input_tokens,
            "input_tokens_details": {
                "cached_tokens": usage.cached_tokens,
                "cache_write_tokens": usage.cache_write_tokens,
            },
            "output_tokens": usage.output_tokens,
            "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
            "total_tokens": usage.input_tokens + usage.output_tokens,
        },
    }


def _message(message, usage):
    text = [{"type": "text", "text": message.text}] if message.text else []
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
        for call in message.tool_calls
    ]
    return {
        "type": "message",
        "role": "assistant",
        "content": text + calls,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {
            "input_tokens": usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens,
            "cache_read_input_tokens": usage.cached_tokens,
            "cache_creation_input_tokens": usage.cache_write_tokens,
            "output_tokens": usage.output_tokens,
            "output_tokens_details": {"thinking_tokens": usage.reasoning_tokens},
        },
    }


def _completion(message, usage):
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in message.tool_calls
    ]
    turn = {"role": "assistant", "content": message.text or None, "tool_calls": calls or None}
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": turn, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {
            "prompt_tokens": usage.input_tokens,
            "prompt_tokens_details": {
                "cached_tokens": usage.cached_tokens,
                "cache_write_tokens": usage.cache_write_tokens,
            },
            "completion_tokens": usage.output_tokens,
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
            "total_tokens": usage.input_tokens + usage.output_tokens,
        },
    }
