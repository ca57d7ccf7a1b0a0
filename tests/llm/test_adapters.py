"""What each adapter puts on the wire, and what it makes of a good reply."""

import json
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from memory_core.llm import AssistantMessage, Request, ToolCall, ToolResult, ToolSpec, Usage, UserMessage
from memory_core.llm.adapters.schemas import strict_schema
from tests.llm.wire import PROVIDERS, MockServer, reply


class Search(BaseModel):
    words: str
    speaker: str | None = None


class Fact(BaseModel):
    text: str
    weight: int = Field(ge=1)


class Facts(BaseModel):
    facts: list[Fact]
    best: Fact = Field(description="The weightiest")


SEARCH = ToolSpec("search", "Find messages.", Search.model_json_schema())
QUESTION = Request("Be brief.", (UserMessage("When is rent due?"),), max_output_tokens=500)
WITH_TOOLS = replace(QUESTION, tools=(SEARCH,))
RENT, LEASE = ToolCall("a", "search", '{"words": "家賃"}'), ToolCall("b", "search", '{"words": "lease"}')
SEARCHING = AssistantMessage("Looking.", (RENT, LEASE))
RESULTS = (ToolResult("a", "The 1st."), ToolResult("b", "No index.", is_error=True), UserMessage("Answer now."))
CACHE = {"type": "ephemeral"}


def sent(provider, request):
    server = MockServer(provider, reply(provider, "OK"))
    server.model.complete(request)
    return server.bodies[0]


def received(provider, body):
    return MockServer(provider, body).model.complete(WITH_TOOLS)


def following(*turns, **changes):
    return replace(WITH_TOOLS, turns=(*WITH_TOOLS.turns, *turns), **changes)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_text_tool_calls_and_every_kind_of_token_are_read(provider):
    usage = Usage(input_tokens=1000, cached_tokens=600, cache_write_tokens=300, output_tokens=50, reasoning_tokens=30)
    answer = received(provider, reply(provider, SEARCHING, usage))
    assert replace(answer.message, replay=None) == SEARCHING
    assert answer.usage == usage


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("usage", [None, {}, "n/a", {"prompt_tokens": -1, "input_tokens": -1, "output_tokens": 2}])
def test_an_answer_survives_unreadable_usage(provider, usage):
    answer = received(provider, reply(provider, "The 1st.") | {"usage": usage})
    assert (answer.message.text, answer.usage) == ("The 1st.", None)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_threads_can_share_an_adapter(provider):
    server = MockServer(provider, *[lambda body: reply(provider, json.dumps(body))] * 16)
    requests = [replace(QUESTION, turns=(UserMessage(f"<{number}>"),)) for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(server.model.complete, requests))
    assert all(f"<{number}>" in answer.message.text for number, answer in enumerate(answers))


def test_openai_request():
    assert sent("openai", following(SEARCHING, *RESULTS, may_call_tools=False)) == {
        "model": "gpt-6.1-terra",
        "store": False,
        "reasoning": {"effort": "low"},
        "max_output_tokens": 500,
        "instructions": "Be brief.",
        "input": [
            {"role": "user", "content": "When is rent due?"},
            {"role": "assistant", "content": "Looking."},
            {"type": "function_call", "call_id": "a", "name": "search", "arguments": RENT.arguments},
            {"type": "function_call", "call_id": "b", "name": "search", "arguments": LEASE.arguments},
            {"type": "function_call_output", "call_id": "a", "output": "The 1st."},
            {"type": "function_call_output", "call_id": "b", "output": "Error: No index."},
            {"role": "user", "content": "Answer now."},
        ],
        "tools": [
            {
                "type": "function",
                "name": "search",
                "description": "Find messages.",
                "parameters": SEARCH.parameters,
                "strict": False,
            }
        ],
        "tool_choice": "none",
    }


def test_openai_gets_its_reasoning_back():
    body = reply("openai", SEARCHING)
    body["output"].insert(0, {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque"})
    message = received("openai", body).message
    assert sent("openai", following(message, *RESULTS))["input"][1:5] == body["output"]


def test_openai_commentary_stays_out_of_the_answer():
    body = reply("openai", "{}")
    body["output"].insert(0, reply("openai", "One moment.")["output"][0] | {"phase": "commentary"})
    assert received("openai", body).message.text == "{}"


def test_anthropic_request():
    assert sent("anthropic", following(SEARCHING, *RESULTS, may_call_tools=False)) == {
        "model": "claude-sonnet-5-5",
        "output_config": {"effort": "low"},
        "max_tokens": 500,
        "system": [{"type": "text", "text": "Be brief.", "cache_control": CACHE}],
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "When is rent due?"}]},
            {
                "role": "assistant",
                "content": [
                    {"type": "text", "text": "Looking."},
                    {"type": "tool_use", "id": "a", "name": "search", "input": {"words": "家賃"}},
                    {"type": "tool_use", "id": "b", "name": "search", "input": {"words": "lease"}},
                ],
            },
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "tool_use_id": "a", "content": "The 1st.", "is_error": False},
                    {"type": "tool_result", "tool_use_id": "b", "content": "No index.", "is_error": True},
                    {"type": "text", "text": "Answer now."},
                ],
            },
        ],
        "tools": [{"name": "search", "description": "Find messages.", "input_schema": SEARCH.parameters}],
        "tool_choice": {"type": "none"},
    }


def test_anthropic_history_only_grows_and_keeps_its_thinking():
    body = reply("anthropic", SEARCHING)
    body["content"][:0] = [
        {"type": "thinking", "thinking": "", "signature": "signed"},
        {"type": "redacted_thinking", "data": "opaque"},
    ]
    first = sent("anthropic", WITH_TOOLS)
    second = sent("anthropic", following(received("anthropic", body).message, *RESULTS))
    assert second["messages"][:2] == [*first["messages"], {"role": "assistant", "content": body["content"]}]
    assert (second["system"], second["tools"]) == (first["system"], first["tools"])


def test_anthropic_caches_only_what_will_be_sent_again():
    assert "cache_control" not in json.dumps(sent("anthropic", QUESTION))
    assert "cache_control" not in sent("anthropic", WITH_TOOLS)
    assert sent("anthropic", following(SEARCHING, *RESULTS))["cache_control"] == CACHE


def test_anthropic_takes_a_long_output_limit():
    assert sent("anthropic", replace(QUESTION, max_output_tokens=32_000))["max_tokens"] == 32_000


def test_compatible_request():
    assert sent("compatible", following(SEARCHING, *RESULTS, may_call_tools=False)) == {
        "model": "local:8b",
        "reasoning_effort": "low",
        "max_tokens": 500,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "When is rent due?"},
            {
                "role": "assistant",
                "content": "Looking.",
                "tool_calls": [
                    {"id": "a", "type": "function", "function": {"name": "search", "arguments": RENT.arguments}},
                    {"id": "b", "type": "function", "function": {"name": "search", "arguments": LEASE.arguments}},
                ],
            },
            {"role": "tool", "tool_call_id": "a", "content": "The 1st."},
            {"role": "tool", "tool_call_id": "b", "content": "Error: No index."},
            {"role": "user", "content": "Answer now."},
        ],
        "tools": [
            {
                "type": "function",
                "function": {"name": "search", "description": "Find messages.", "parameters": SEARCH.parameters},
            }
        ],
        "tool_choice": "none",
    }


def test_a_compatible_server_gets_its_signatures_back():
    body = reply("compatible", SEARCHING)
    turn = body["choices"][0]["message"]
    turn["reasoning"] = turn["reasoning_content"] = "Search first."
    turn["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "signed"}}
    assert sent("compatible", following(received("compatible", body).message, *RESULTS))["messages"][2] == turn


def test_loose_tool_calls_get_distinct_ids_and_a_history_that_parses():
    loose = [
        {"function": {"name": "search", "arguments": {"words": "rent"}}},
        {"id": "", "function": {"name": "search"}},
        {"id": "same", "function": {"name": "search", "arguments": ""}},
        {"id": "same", "function": {"name": "search", "arguments": '{"words": '}},
    ]
    message = received("compatible", {"choices": [{"message": {"tool_calls": loose}}]}).message
    ids = [call.id for call in message.tool_calls]
    assert len(set(ids) - {""}) == 4
    assert [call.arguments for call in message.tool_calls] == ['{"words": "rent"}', "{}", "{}", '{"words": ']

    history = sent("compatible", following(message))["messages"][2]["tool_calls"]
    assert [call["id"] for call in history] == ids
    assert [json.loads(call["function"]["arguments"]) for call in history] == [{"words": "rent"}, {}, {}, {}]


def test_thinking_counted_only_in_the_total_is_output():
    reported = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115, "prompt_tokens_details": None}
    usage = received("compatible", reply("compatible", "OK") | {"usage": reported}).usage
    assert usage == Usage(input_tokens=10, output_tokens=105, reasoning_tokens=100)


def test_a_response_schema_takes_each_providers_form():
    request = replace(QUESTION, response_schema=Facts.model_json_schema())
    openai = sent("openai", request)["text"]["format"]
    anthropic = sent("anthropic", request)["output_config"]["format"]
    compatible = sent("compatible", request)["response_format"]

    assert openai["type"] == anthropic["type"] == compatible["type"] == "json_schema"
    assert openai["strict"] is compatible["json_schema"]["strict"] is True
    for schema in (openai["schema"], anthropic["schema"], compatible["json_schema"]["schema"]):
        assert schema["additionalProperties"] is schema["$defs"]["Fact"]["additionalProperties"] is False
    assert openai["schema"]["properties"]["best"] == {"$ref": "#/$defs/Fact"}
    assert "minimum" not in anthropic["schema"]["$defs"]["Fact"]["properties"]["weight"]
    assert request.response_schema == Facts.model_json_schema()


def test_a_strict_schema_tells_keywords_from_properties_of_the_same_name():
    class Text(BaseModel):
        kind: Literal["text"]

    class Number(BaseModel):
        kind: Literal["number"]

    class Column(BaseModel):
        default: int = 0
        items: Text | Number = Field(discriminator="kind")

    original = Column.model_json_schema()
    untouched = deepcopy(original)
    schema = strict_schema(original)
    assert schema["required"] == ["default", "items"]
    assert schema["properties"] == {
        "default": {"title": "Default", "type": "integer"},
        "items": {"title": "Items", "anyOf": [{"$ref": "#/$defs/Text"}, {"$ref": "#/$defs/Number"}]},
    }
    assert original == untouched
