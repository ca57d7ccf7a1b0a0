"""A reply as it is written, and leaving a call before it ends."""

import json
import threading
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest

from memory_core.llm import (
    AssistantMessage,
    ModelChoice,
    ModelError,
    Request,
    ToolCall,
    Usage,
    UserMessage,
    connect,
    cost_in_words,
)
from memory_core.spending import policy, today
from memory_core.spending.ledger import read_ledger
from tests.archives import FLAT
from tests.llm.wire import CHOICES, PROVIDERS, MockServer, error, events, reply, serving, streamed
from tests.scripted import ScriptedModel, calls

HELLO = Request("Be brief.", (UserMessage("Hello"),))
QUESTION = "What is the kitten called?"
SEARCHES = (ToolCall("a", "search", '{"words": "家賃"}'), ToolCall("b", "search", '{"words": "lease"}'))
USAGE = Usage(input_tokens=1000, cached_tokens=600, cache_write_tokens=300, output_tokens=50, reasoning_tokens=30)


def watched(provider, *replies):
    server, texts = MockServer(provider, *replies), []
    return server.model.complete(replace(HELLO, on_text=texts.append)), texts, server


def with_thinking(provider, body):
    if provider == "openai":
        body["output"].insert(0, {"type": "reasoning", "summary": [{"text": "Hmm."}], "encrypted_content": "x"})
    elif provider == "anthropic":
        body["content"].insert(0, {"type": "thinking", "thinking": "Hmm, so.", "signature": "signed"})
    else:
        body["choices"][0]["message"]["reasoning"] = "Hmm, so."
    return body


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_stream_shows_its_text_and_ends_as_the_plain_reply_does(provider):
    body = with_thinking(provider, reply(provider, AssistantMessage("Due on 1日.", SEARCHES), USAGE))
    answer, texts, server = watched(provider, streamed(events(provider, body)))
    assert texts == ["Due", "Due on", "Due on 1日", "Due on 1日."]
    assert answer == MockServer(provider, body).model.complete(HELLO)
    assert "Hmm" in json.dumps(answer.message.replay)
    assert server.bodies[0]["stream"] is True


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_stream_that_breaks_off_is_no_answer_and_may_be_billed(provider):
    with pytest.raises(ModelError, match="broke off") as caught:
        watched(provider, streamed(events(provider, reply(provider, "It costs £1,200."))[:4]))
    assert (caught.value.usage, caught.value.maybe_billed) == (None, True)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("event", "kind"),
    [
        ('{"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}', "server_error"),
        ("{", "malformed"),
        ('{"type": "content_block_delta", "choices": [7]}\n\ndata: {"type": "response.completed"}', "malformed"),
    ],
)
def test_a_failure_inside_a_stream_is_named(provider, event, kind):
    with pytest.raises(ModelError) as caught:
        watched(provider, streamed([f"data: {event}\n\n".encode()]))
    assert caught.value.kind == kind


@pytest.mark.parametrize("numbered", [{}, {"index": 0}])
def test_whole_calls_in_a_stream_stay_apart_however_they_are_numbered(numbered):
    sent = reply("compatible", AssistantMessage("", SEARCHES))["choices"][0]["message"]["tool_calls"]
    chunks = [{"choices": [{"delta": {"tool_calls": [call | numbered]}}]} for call in sent]
    lines = [f"data: {data}\n\n".encode() for data in [*map(json.dumps, chunks), "[DONE]"]]
    assert watched("compatible", streamed(lines))[0].message.tool_calls == SEARCHES


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>Is it Rex? No.</think>\n\nPepper.", "Pepper."),
        ("\n<thinking>Rex?</thinking><think></think>Pepper.", "Pepper."),
        ("[THINK]Rex?[/THINK]Pepper.", "Pepper."),
        ("She typed <think>hello</think>\ntwice.", "She typed <think>hello</think>\ntwice."),
    ],
)
def test_thinking_in_the_content_is_never_shown(content, text):
    answer, texts, _ = watched("compatible", streamed(events("compatible", reply("compatible", content))))
    assert answer.message.text == texts[-1] == text
    assert all(text.startswith(shown) for shown in texts)


@pytest.mark.parametrize(
    "content", ["<think>It may be Pepper [m3].</think>\nNOT FOUND", "Pepper [m3]?\n</think>\nNOT FOUND"]
)
def test_not_found_after_thinking_is_not_found(memory, add, content):
    add(*FLAT[:3])
    trace = memory.ask(QUESTION, method="rag", model=MockServer("compatible", reply("compatible", content)).model)
    assert (trace.found, trace.error, "Pepper" in trace.answer) == (False, None, False)


@pytest.mark.parametrize(
    ("provider", "refusal", "parameter"),
    [
        ("openai", "Unsupported parameter: 'reasoning.effort' is not supported with this model.", "reasoning"),
        ("openai", "Your organization must be verified to stream this model.", "stream"),
        ("anthropic", "This model does not support the effort parameter.", "output_config"),
        ("compatible", '"smol" does not support thinking', "reasoning_effort"),
        ("compatible", "Extra inputs are not permitted: stream_options", "stream"),
    ],
)
def test_what_a_server_refuses_is_left_out_from_then_on(provider, refusal, parameter):
    _, _, server = watched(provider, error(400, refusal), *[reply(provider, "Hi")] * 2)
    server.model.complete(replace(HELLO, on_text=print))
    assert [parameter in body for body in server.bodies] == [True, False, False]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("streams", [True, False])
def test_a_question_shows_each_reply_whether_or_not_the_server_streams(memory, add, provider, streams):
    add(*FLAT[:3])
    bodies = [reply(provider, turn) for turn in (replace(calls("no_such_tool"), text="Wait"), "Pepper [m3].")]
    server = MockServer(provider, *(streamed(events(provider, body)) if streams else body for body in bodies))
    seen = []
    trace = memory.ask(QUESTION, model=server.model, on_text=lambda text: seen.append((text, threading.get_ident())))
    texts, threads = zip(*seen, strict=True)
    assert (trace.answer, set(threads)) == ("Pepper [1].", {threading.get_ident()})
    assert texts[texts.index("Wait") + 1] == ""
    assert (texts[-1], len(texts)) == ("Pepper [m3].", 7 if streams else 3)
    assert all(before != after for before, after in pairwise(texts))


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("lines_first", [0, 4])
def test_stop_hangs_up_on_a_silent_server_and_keeps_the_evidence(memory, add, monkeypatch, provider, lines_first):
    add(*FLAT[:3])
    stop, hung_up = threading.Event(), threading.Event()

    def respond(handler):
        if handler.command == "GET":
            return handler.begin(status=404)
        with suppress(ConnectionError):  # Which is how a hang-up feels in the middle of writing.
            if lines_first:
                handler.begin("text/event-stream")
                handler.wfile.writelines(events(provider, reply(provider, "Pepper, I think."))[:lines_first])
            else:
                stop.set()
            handler.rfile.read()
        return hung_up.set()

    policy.set_price(str(CHOICES[provider]), input=1, output=10)
    with serving(respond) as address:
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", address)
        choice = replace(CHOICES[provider], base_url=address if provider == "compatible" else None)
        trace = memory.ask(QUESTION, model=choice, on_text=lambda _: stop.set(), stop=stop)
        assert hung_up.wait(30)
    saved = memory.trace(trace.id)
    assert (saved.error_kind, bool(saved.evidence), saved.usage.cost_usd) == ("stopped", True, None)
    assert cost_in_words(saved.usage).startswith("unknown, up to $0.0")
    assert [entry.call for entry in read_ledger().entries] == saved.calls
    assert today.counted() == saved.calls[0].up_to_usd


def test_stop_between_calls_costs_what_was_used_and_ends_a_wait_to_retry(memory, add):
    add(*FLAT[:3])
    stop = threading.Event()
    model = ScriptedModel(
        calls("no_such_tool"), lambda _: stop.set() or ModelError("rate_limit", "Wait.", retry_after=30)
    )
    trace = memory.ask(QUESTION, model=model, stop=stop)
    assert (trace.error_kind, len(model.requests), trace.usage.cost_usd) == ("stopped", 2, 0.000165)
    assert memory.ask(QUESTION, model=model, stop=stop).calls == []


@pytest.mark.parametrize("kind", ["application/json", "text/event-stream"])
def test_the_time_limit_is_for_the_whole_reply(kind):
    over = threading.Event()

    def trickle(handler):
        handler.begin(kind)
        while not over.wait(0.01):
            handler.wfile.write(b"\n")

    with serving(trickle) as address, pytest.raises(ModelError, match=r"within 0\.2 seconds") as caught:
        connect(ModelChoice("compatible", "slow", address, timeout=0.2)).complete(HELLO)
    over.set()
    assert (caught.value.kind, caught.value.maybe_billed) == ("timeout", True)
