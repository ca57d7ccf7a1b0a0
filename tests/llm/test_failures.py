"""Every way a request can fail becomes a ModelError of the right kind, with its usage and without the key."""

import logging
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest

from memory_core.llm import ModelError, Request, UserMessage, connect
from tests.llm.wire import CHOICES, KEY, PROVIDERS, MockServer, error, reply
from tests.scripted import USAGE, calls

HELLO = Request("Be brief.", (UserMessage("Hello"),))
HTML = {"content-type": "text/html"}


def failure(provider, answer):
    server = MockServer(provider, answer)
    with pytest.raises(ModelError) as caught:
        server.model.complete(HELLO)
    assert len(server.requests) == 1, "the SDK retried on its own"
    return caught.value


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (error(401, "Incorrect API key"), "bad_key", "_API_KEY"),
        (httpx2.Response(400, json=[{"error": {"message": "API key not valid."}}]), "bad_key", "API key not valid"),
        (error(403, "No access to this model"), "rejected", "No access to this model"),
        (error(404, "model 'x' not found"), "rejected", "model 'x' not found"),
        (error(400, "prompt is too long: {9} tokens"), "too_long", "prompt is too long: {9} tokens"),
        (httpx2.Response(404, text="404 page not found"), "rejected", "404 page not found"),
        (error(400, "tiny:latest does not support tools"), "no_tools", "cannot call tools"),
        (error(400, '"auto" tool choice requires --enable-auto-tool-choice'), "no_tools", "--enable-auto"),
        (error(500, "tools param requires --jinja flag"), "no_tools", "--jinja"),
        (error(400, "Flagged", code="content_filter"), "refusal", "Flagged"),
        (error(429, "Slow down"), "rate_limit", "Wait"),
        (error(429, "Over quota", code="insufficient_quota"), "budget", "Add credit"),
        (error(400, "Your credit balance is too low"), "budget", "Add credit"),
        (error(402), "budget", "Add credit"),
        (error(529, "Overloaded"), "server_error", "Overloaded"),
        (httpx2.Response(502, text="<html>oops</html>", headers=HTML), "server_error", "(HTTP 502: Bad Gateway)"),
        (httpx2.ReadTimeout("slow"), "timeout", "120 seconds"),
        (httpx2.ConnectError("Connection refused"), "unreachable", "Connection refused"),
        (httpx2.RemoteProtocolError("Server disconnected"), "unreachable", "Server disconnected"),
        (httpx2.Response(200, text="<html>Sign in</html>", headers=HTML), "malformed", "not JSON"),
        (httpx2.Response(200, text='{"id": ', headers={"content-type": "application/json"}), "malformed", "not JSON"),
        (httpx2.Response(200), "malformed", "not JSON"),
        ([], "malformed", "not a JSON object"),
        ({}, "malformed", "Field required"),
        ({"error": "out of memory"}, "malformed", "out of memory"),
        ({"error": {"code": "server_error", "message": "Lost"}}, "server_error", "Lost"),
        ({"error": {"code": 429, "message": "Busy"}}, "rate_limit", "Busy"),
    ],
)
def test_a_failure_names_its_cause(provider, answer, kind, words):
    raised = failure(provider, answer)
    assert (raised.kind, raised.usage) == (kind, None)
    assert words in str(raised)


@pytest.mark.parametrize(
    ("provider", "change", "kind"),
    [
        ("openai", {"output": []}, "malformed"),
        ("openai", {"output": [{"type": "reasoning", "summary": []}]}, "malformed"),
        ("openai", {"output": [{"type": "function_call", "name": "search"}]}, "malformed"),
        ("openai", {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}, "refusal"),
        ("openai", {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, "refusal"),
        ("openai", {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, "truncated"),
        ("openai", {"status": "failed", "error": {"code": "server_error", "message": "Lost"}}, "server_error"),
        ("anthropic", {"content": []}, "malformed"),
        ("anthropic", {"content": "text"}, "malformed"),
        ("anthropic", {"stop_reason": "schema_enforcement_failed"}, "malformed"),
        ("anthropic", {"stop_reason": "refusal"}, "refusal"),
        ("anthropic", {"stop_reason": "max_tokens"}, "truncated"),
        ("anthropic", {"stop_reason": "model_context_window_exceeded"}, "truncated"),
        ("compatible", {"choices": []}, "malformed"),
        ("compatible", {"choices": None}, "malformed"),
        ("compatible", {"choices": [{"message": {"content": " \n"}}]}, "malformed"),
        ("compatible", {"choices": [{"message": {"tool_calls": [{"id": "a"}]}}]}, "malformed"),
        ("compatible", {"choices": [{"message": {"refusal": "No."}}]}, "refusal"),
        ("compatible", {"choices": [{"finish_reason": "content_filter"}]}, "refusal"),
        ("compatible", {"choices": [{"message": {"content": "The"}, "finish_reason": "length"}]}, "truncated"),
    ],
)
def test_an_unusable_reply_keeps_its_usage(provider, change, kind):
    raised = failure(provider, reply(provider, "Hi") | change)
    assert (raised.kind, raised.usage) == (kind, USAGE)


def damaged(value):
    """Every copy of a JSON value that has one part replaced by something of the wrong type."""
    yield from (None, 7, "x", [[]], {})
    if isinstance(value, dict):
        yield from (value | {key: part} for key in value for part in damaged(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:i], part, *value[i + 1 :]] for i in range(len(value)) for part in damaged(value[i]))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_damaged_reply_is_either_read_or_called_malformed(provider):
    outcomes = set()
    for body in damaged(reply(provider, replace(calls("search", words="rent"), text="Looking."))):
        try:
            MockServer(provider, body).model.complete(HELLO)
            outcomes.add("read")
        except ModelError as raised:
            outcomes.add(raised.kind)
    assert outcomes == {"read", "malformed"}


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    "answer",
    [
        error(401, f"Incorrect API key provided: {KEY}."),
        error(401, f"Incorrect API key provided: {KEY[:10]}********{KEY[-4:]}."),
        error(500, "x" * 280 + KEY),
        {"error": {"message": f"Unknown key {KEY}"}},
        httpx2.ConnectError(f"Proxy refused {KEY}"),
    ],
)
def test_the_key_is_in_no_message_log_or_chained_exception(provider, answer, caplog):
    caplog.set_level(logging.INFO)
    raised = failure(provider, answer)
    logging.error("The call failed", exc_info=raised)
    assert "[key]" in str(raised)
    assert KEY[:10] not in caplog.text
    assert raised.__cause__ is raised.__context__ is None


@pytest.mark.parametrize("provider", PROVIDERS)
def test_text_that_cannot_be_sent_is_rejected(provider):
    with pytest.raises(ModelError, match="not valid Unicode"):
        MockServer(provider).model.complete(replace(HELLO, turns=(UserMessage("caf\udce9"),)))


def test_a_local_request_takes_no_proxy_and_follows_no_redirect(monkeypatch):
    paths = []

    class Redirect(BaseHTTPRequestHandler):
        def do_POST(self):
            paths.append(self.path)
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(307)
            self.send_header("location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirect) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("http_proxy", address)  # A proxy would be sent the whole URL as the path.
        monkeypatch.setenv("no_proxy", "")
        try:
            with pytest.raises(ModelError, match="HTTP 307"):
                connect(replace(CHOICES["compatible"], base_url=f"{address}/v1")).complete(HELLO)
        finally:
            server.shutdown()
    assert paths == ["/v1/chat/completions"]
