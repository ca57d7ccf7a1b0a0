"""Each provider's HTTP replies, and a server that gives them to the real SDKs over a mock transport.

For example:

    server = MockServer(provider, reply(provider, calls("search", words="rent")), reply(provider, "In May."))
    ask(server.model)
    server.bodies  # the JSON of each request
"""

import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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
    """Replies in order. Each is a JSON body, a Response, an exception to raise, or a function of the request's JSON.

    `about` holds, by path, what it says when asked about itself.
    """

    def __init__(self, provider, *replies, choice=None, about=None):
        self.about = about or {}
        self.requests = []
        self._replies = deque(replies)
        self.http_client = httpx2.Client(transport=httpx2.MockTransport(self._handle))
        self.model = connect(choice or CHOICES[provider], self.http_client)

    @property
    def bodies(self):
        return [json.loads(request.content) for request in self.requests]

    def _handle(self, request):
        if not request.url.path.endswith(("/responses", "/messages", "/completions")):
            known = request.url.path in self.about
            return httpx2.Response(200, json=self.about[request.url.path]) if known else httpx2.Response(404)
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


def cut_short(provider, body):
    """The same body, as sent when the limit on output was reached."""
    if provider == "compatible":
        return body | {"choices": [body["choices"][0] | {"finish_reason": "length"}]}
    incomplete = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return body | (incomplete if provider == "openai" else {"stop_reason": "max_tokens"})


def events(provider, body):
    """A reply's body as the lines of a stream, with its text and arguments three characters at a time."""
    parts = {"openai": _response_events, "anthropic": _message_events, "compatible": _chunks}[provider](body)
    lines = [f"data: {json.dumps(part)}\n\n".encode() for part in parts]
    return [*lines, b"data: [DONE]\n\n"] if provider == "compatible" else lines


def streamed(lines):
    return httpx2.Response(200, content=iter(lines), headers={"content-type": "text/event-stream; charset=utf-8"})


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


def _pieces(text):
    return [text[start : start + 3] for start in range(0, len(text or ""), 3)]


def _response_events(body):
    yield {"type": "response.created", "response": body | {"status": "in_progress", "output": [], "usage": None}}
    for item in body["output"]:
        yield {"type": "response.output_item.added", "item": item | {"content": []}}
        for part in item.get("summary", []):
            yield {"type": "response.reasoning_summary_text.delta", "delta": part["text"]}
        for part in item.get("content", []):
            yield from ({"type": "response.output_text.delta", "delta": piece} for piece in _pieces(part["text"]))
    yield {"type": f"response.{body['status']}", "response": body}


def _message_events(body):
    usage = body["usage"]
    start = body | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield from ({"type": "message_start", "message": start}, {"type": "ping"})
    for index, block in enumerate(body["content"]):
        written = {name: block[name] for name in ("text", "thinking", "signature") if name in block}
        empty = dict.fromkeys(written, "")
        if "input" in block:
            written, empty = {"partial_json": json.dumps(block["input"])}, {"input": {}}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for name, text in written.items():
            kind = "input_json_delta" if name == "partial_json" else f"{name}_delta"
            for piece in _pieces(text):
                yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, name: piece}}
        yield {"type": "content_block_stop", "index": index}
    ending = {"output_tokens": usage["output_tokens"], "input_tokens": None}
    yield {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": ending}
    yield {"type": "message_stop"}


def _chunks(body):
    (choice,) = body["choices"]
    message = choice["message"]
    deltas = [{name: piece} for name in ("reasoning", "content") for piece in _pieces(message.get(name))]
    for index, call in enumerate(message.get("tool_calls") or []):
        deltas.append({"tool_calls": [call | {"index": index, "function": {"name": call["function"]["name"]}}]})
        for piece in _pieces(call["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield from ({"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas)
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield {"choices": [], "usage": body["usage"]}


@contextmanager
def serving(respond):
    """A server on loopback, and its base URL. `respond` is given the handler of each request, with its `body`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
            with suppress(ConnectionError):
                respond(self)

        do_GET = do_POST

        def begin(self, kind="application/json", status=200):
            self.send_response(status)
            self.send_header("content-type", kind)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
