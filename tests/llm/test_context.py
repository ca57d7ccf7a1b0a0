"""Servers with little room: what each is asked, what it is sent, and what is made of its silent cuts."""

import json
import math
from dataclasses import replace

import httpx2
import pytest

from memory_core import Budget, Scan
from memory_core.labels.scans import id_of, label_counts
from memory_core.llm import AssistantMessage, ModelError, Request, ToolResult, ToolSpec, Usage, UserMessage, connect
from memory_core.llm.context import LEFT_OUT, Context
from memory_core.llm.model import Server
from tests.archives import FLAT
from tests.llm.wire import CHOICES, MockServer, cut_short, error, reply
from tests.scripted import calls

LOCAL = CHOICES["compatible"]
QUESTION = "What is the kitten called?"
SCAN = Scan(name="pet", question="Is it about a pet?", per="message", labels=("yes", "no"))
CHATTER = [
    (f"2025-07-01T10:{n:02}", "Noor", f"Kitten diary, page {n}. " + "She slept all day. " * 12) for n in range(48)
]


class Ollama:
    """Drops a long talk's first messages, cuts what is then too long, and answers all the same."""

    def __init__(self, respond, context=4096, *, characters_a_token=3.0, halves=False, listed=None):
        self.respond, self.context, self.density, self.halves = respond, context, characters_a_token, halves
        self.listed, self.loaded = {"name": LOCAL.name} | (listed or {}), []
        self.bodies, self.lost = [], []
        self.model = connect(LOCAL, httpx2.Client(transport=httpx2.MockTransport(self._handle)))

    def _handle(self, request):
        if request.url.path == "/api/generate":
            self.loaded = [self.listed | {"context_length": self.context}]
        if request.url.path.startswith("/api/"):
            return httpx2.Response(200, json={"models": [self.listed] if "tags" in request.url.path else self.loaded})
        body = json.loads(request.content)
        system, *kept = body["messages"]
        whole = self._tokens([body.get("tools"), system, kept])
        while (read := self._tokens([body.get("tools"), system, kept])) > self.context and len(kept) > 1:
            del kept[0]
        read = read if read <= self.context else self.context // 2 + 2 if self.halves else self.context
        self.bodies.append(body)
        self.lost.append(read < whole)
        turn = self.respond(body, read < whole)
        return httpx2.Response(200, json=reply("compatible", turn, Usage(input_tokens=read, output_tokens=9)))

    def _tokens(self, parts):
        return math.ceil(len(json.dumps(parts)) / self.density)


def items_of(body):
    return [json.loads(line) for line in body["messages"][1]["content"].splitlines()[1:]]


def labelling(body, lost=False):
    label = "no" if lost else "yes"
    return json.dumps({"labels": [{"item": item["item"], "label": label, "turn": 1} for item in items_of(body)]})


def labels(memory):
    with memory._archive.session() as session:
        return label_counts(session, id_of(session, SCAN))


@pytest.mark.parametrize(
    ("about", "server"),
    [
        ({"/api/ps": {"models": [{"name": "LOCAL:8b", "context_length": 4096}]}}, Server(4096, True)),
        ({"/api/ps": {"models": [{"name": "local:8b"}]}}, Server(None, True)),
        ({"/props": {"default_generation_settings": {"n_ctx": 2048}}}, Server(2048)),
        (
            {
                "/api/ps": {"error": "Unexpected"},
                "/api/v0/models": {"data": [{"id": "local:8b", "loaded_context_length": 900}]},
            },
            Server(900),
        ),
        (
            {"/v1/models": {"data": [{"id": "other", "max_model_len": 5}, {"id": "local:8b", "max_model_len": 800}]}},
            Server(800),
        ),
        (
            {"/api/ps": [], "/props": "x", "/v1/models": {"data": [{"id": "local:8b", "context_length": "big"}]}},
            Server(),
        ),
    ],
)
def test_each_kind_of_server_is_asked_for_its_context(about, server):
    assert MockServer("compatible", about=about).model.server() == server


def test_a_cloud_model_under_another_name_is_sent_nothing(memory, add):
    add(*FLAT[:3])
    ollama = Ollama(None, listed={"remote_host": "https://ollama.com:443"})
    errors = [memory.ask(QUESTION, model=ollama.model).error, memory.scan(SCAN, ollama.model, max_tokens=10**5).error]
    assert all("runs in Ollama's cloud" in text for text in errors)
    assert (ollama.bodies, ollama.loaded) == ([], [])


@pytest.mark.parametrize(("density", "halves"), [(3.5, False), (2.0, False), (2.0, True)])
def test_ollama_never_answers_from_a_talk_that_lost_its_question(memory, add, halves, density):
    add(*FLAT[:3], *CHATTER)

    def respond(body, lost):
        if lost:
            return "Rex [m3]."
        has_searched = any(m["role"] == "tool" or "Your call of" in m["content"] for m in body["messages"])
        return "Pepper [m3]." if has_searched or "tools" not in body else calls("search", words="diary", reason="More")

    ollama = Ollama(respond, 6000, characters_a_token=density, halves=halves)
    trace = memory.ask(QUESTION, model=ollama.model, budget=Budget(tokens=10**5))
    assert (trace.answer, trace.error) == ("Pepper [1].", None)
    assert all(QUESTION in body["messages"][1]["content"] for body in ollama.bodies)
    assert density < 3 or not any(ollama.lost)


def test_what_a_search_found_is_cut_before_the_question_is():
    found = "\n".join(f"[m{n}] The kitten slept all day, and then she slept some more." for n in range(90))
    search, tools = calls("search", words="kitten"), (ToolSpec("search", "Finds. " * 100, {}),)
    request = Request("Be brief.", (UserMessage(QUESTION), search, ToolResult(search.tool_calls[0].id, found)), tools)
    for context, keeps_tools in [(2000, True), (1100, False)]:
        fitted = Context(Ollama(None, context).model).fitted(request, 256)
        *kept, last = fitted.turns[2].text.split("\n")
        assert (fitted.turns[:2], last, bool(fitted.tools)) == (request.turns[:2], LEFT_OUT, keeps_tools)
        assert 20 < len(kept) < 90
        assert found.startswith("\n".join(kept))


def test_ollama_is_offered_no_tools_when_it_must_answer(memory, add):
    add(*FLAT[:3])
    ollama = Ollama(lambda body, _: calls("no_such_tool") if "tools" in body else "Pepper [m3].", 32_768)
    assert memory.ask(QUESTION, model=ollama.model, budget=Budget(rounds=1)).answer == "Pepper [1]."
    assert [message["role"] for message in ollama.bodies[1]["messages"]][2:4] == ["assistant", "tool"]


def test_a_prompt_of_exactly_4096_tokens_is_whole_where_there_is_room_for_more():
    request = Request("", (UserMessage("Much ado. " * 1600),))
    Context(Ollama(None, 8192).model).check_was_read_whole(request, Usage(input_tokens=4096))
    with pytest.raises(ModelError, match="cut the prompt"):
        Context(Ollama(None, 4096).model).check_was_read_whole(request, Usage(input_tokens=4096))


@pytest.mark.parametrize("density", [3.5, 2.4])
def test_vllm_is_asked_for_no_longer_a_reply_than_fits(memory, add, density):
    add(*FLAT[:3], *CHATTER[:20])

    def vllm(body):
        if len(json.dumps(body["messages"])) / density + body["max_tokens"] > 4096:
            return error(400, "This model's maximum context length is 4096 tokens. However, you requested more.")
        return reply("compatible", "Pepper [m3].")

    server = MockServer(
        "compatible", vllm, vllm, about={"/v1/models": {"data": [{"id": LOCAL.name, "max_model_len": 4096}]}}
    )
    trace = memory.ask(QUESTION, method="full-context", model=server.model)
    assert (trace.error, len(trace.calls)) == (None, 1 if density > 3 else 2)


@pytest.mark.parametrize(("density", "halves"), [(3.5, False), (1.2, False), (1.2, True)])
def test_a_scan_is_fitted_and_stores_no_label_from_a_prompt_that_was_cut(memory, add, halves, density):
    add(*CHATTER)
    ollama = Ollama(labelling, 4096, characters_a_token=density, halves=halves)
    report = memory.scan(SCAN, ollama.model, max_tokens=10**6)
    assert (report.messages, report.error, labels(memory)) == (len(CHATTER), None, {"yes": len(CHATTER)})
    assert any(ollama.lost) == (density < 3)


def test_a_long_conversation_is_abridged_to_fit_and_a_context_too_small_is_reported(memory, add):
    add(*CHATTER)
    whole_chat, ollama = (
        SCAN.model_copy(update={"per": "conversation"}),
        Ollama(labelling, 2048, characters_a_token=3.5),
    )
    assert memory.scan(whole_chat, ollama.model, max_tokens=10**6).error is None
    (turns,) = (item["turns"] for body in ollama.bodies for item in items_of(body))
    assert (turns[0][2], turns[-1][2], ollama.lost) == (CHATTER[0][2].strip(), CHATTER[-1][2].strip(), [False])

    tiny = Ollama(None, 256)
    assert "48 messages did not fit the context" in memory.build(tiny.model, max_tokens=10**6).error
    assert tiny.bodies == []


def test_a_batch_that_was_cut_is_divided_and_never_sent_the_same_again(memory, add):
    add(*FLAT[:8])

    def respond(body):
        is_endless = any("obviously" in item["turns"][0][2] for item in items_of(body))
        answer = reply("compatible", labelling(body))
        return cut_short("compatible", answer) if is_endless else answer

    server = MockServer("compatible", *[respond] * 20)
    reports = [memory.scan(SCAN, server.model, max_tokens=10**6) for _ in range(2)]
    assert [(report.messages, report.error) for report in reports] == [(7, None), (0, None)]
    assert all("never finishes its reply for 1 message" in report.summary() for report in reports)
    assert (reports[1].calls, len({request.content for request in server.requests})) == ([], len(server.requests))
    first, *later = server.bodies
    assert all(body["max_tokens"] > first["max_tokens"] and body["reasoning_effort"] == "none" for body in later)
    other = MockServer("compatible", lambda body: reply("compatible", labelling(body)), choice=replace(LOCAL, name="b"))
    assert memory.scan(SCAN, other.model, max_tokens=10**6).messages == 1


@pytest.mark.parametrize("provider", CHOICES)
def test_a_model_that_only_thought_is_given_more_room_once(memory, add, provider):
    add(*FLAT[:3])
    thought = cut_short(provider, reply(provider, AssistantMessage("<think>So" * (provider == "compatible"))))
    server = MockServer(provider, thought, reply(provider, "Pepper [m3]."), thought, thought)
    traces = [memory.ask(QUESTION, model=server.model) for _ in range(2)]
    assert [(trace.error_kind, len(trace.calls)) for trace in traces] == [(None, 2), ("truncated", 2)]
    assert [body.get("max_tokens", body.get("max_output_tokens")) for body in server.bodies] == [4096, 8192] * 2


def test_a_conversation_that_left_no_room_for_its_reply_gives_way(memory, add):
    add(*CHATTER)

    def respond(body):
        answer = reply("compatible", labelling(body))
        return answer if body["max_tokens"] >= 800 else cut_short("compatible", answer)

    server = MockServer(
        "compatible", *[respond] * 3, about={"/props": {"default_generation_settings": {"n_ctx": 4600}}}
    )
    report = memory.scan(SCAN.model_copy(update={"per": "conversation"}), server.model, max_tokens=10**6)
    first, second = (len(items_of(body)[0]["turns"]) for body in server.bodies)
    assert (report.notice, report.messages) == (None, second)
    assert second < first
