import subprocess
import sys
from dataclasses import replace

import pytest

from memory_core.errors import ThreadbackError
from memory_core.llm import KEY_VARIABLES, ModelChoice, ModelError, Request, UserMessage
from tests.llm.wire import CHOICES, KEY, PROVIDERS, MockServer, reply

HELLO = Request("Be brief.", (UserMessage("Hello"),))
LOCAL = "http://localhost:11434/v1"


def test_a_name_may_hold_colons():
    assert ModelChoice.parse("compatible:qwen3:8b", LOCAL) == ModelChoice("compatible", "qwen3:8b", LOCAL)


@pytest.mark.parametrize(
    ("text", "base_url", "advice"),
    [
        ("gpt-6-luna", None, "PROVIDER:NAME"),
        ("qwen3:8b", None, "openai, anthropic, compatible"),
        ("openai: ", None, "no name"),
        ("compatible:m", None, "needs a base URL"),
        ("openai:m", LOCAL, "only for compatible"),
        ("compatible:m", "localhost:11434", "not an HTTP address"),
        ("compatible:m", "http://localhost:hunter2", "not an HTTP address"),
        ("compatible:m", "https://me:hunter2@llm.example/v1", "THREADBACK_COMPATIBLE_API_KEY"),
        ("compatible:m", "https://llm.example/v1?key=hunter2", "THREADBACK_COMPATIBLE_API_KEY"),
    ],
)
def test_a_bad_choice_says_what_to_write(text, base_url, advice):
    with pytest.raises(ThreadbackError, match=advice) as caught:
        ModelChoice.parse(text, base_url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("base_url", "destination", "is_local"),
    [
        (LOCAL, "localhost", True),
        ("http://127.0.0.2:8000", "127.0.0.2", True),
        ("http://[::1]:8000/v1", "::1", True),
        ("http://192.0.2.7/v1", "192.0.2.7", False),
        ("https://localhost.example/v1", "localhost.example", False),
    ],
)
def test_only_loopback_is_local(base_url, destination, is_local):
    choice = ModelChoice("compatible", "m", base_url)
    assert (choice.destination, choice.is_local) == (destination, is_local)


@pytest.mark.parametrize(
    ("provider", "gateway", "url"),
    [
        ("openai", "", "https://api.openai.com/v1/responses"),
        ("anthropic", "", "https://api.anthropic.com/v1/messages"),
        ("openai", "https://gateway.example/v1", "https://gateway.example/v1/responses"),
        ("anthropic", "https://gateway.example", "https://gateway.example/v1/messages"),
        ("compatible", "https://gateway.example", f"{LOCAL}/chat/completions"),
    ],
)
def test_the_destination_is_where_requests_go(monkeypatch, provider, gateway, url):
    monkeypatch.setenv("OPENAI_BASE_URL", gateway)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", gateway)
    server = MockServer(provider, reply(provider, "Hi"))
    server.model.complete(HELLO)
    assert server.requests[0].url == url
    assert server.requests[0].url.host == server.model.choice.destination


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("given", [None, "given-key"])
def test_each_provider_gets_its_own_key_alone(monkeypatch, provider, given):
    for name, variable in KEY_VARIABLES.items():
        monkeypatch.setenv(variable, f"{name}-key\n")
    server = MockServer(provider, reply(provider, "Hi"), choice=replace(CHOICES[provider], api_key=given))
    server.model.complete(HELLO)
    keys = [value.removeprefix("Bearer ") for value in server.requests[0].headers.values() if "-key" in value]
    assert keys == [given or f"{provider}-key"]


@pytest.mark.parametrize(("key", "authorization"), [(None, None), ("mine", "Bearer mine")])
def test_nothing_of_an_openai_account_reaches_a_compatible_server(monkeypatch, key, authorization):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Gateway-Key: private")
    server = MockServer("compatible", reply("compatible", "Hi"), choice=replace(CHOICES["compatible"], api_key=key))
    server.model.complete(HELLO)
    headers = server.requests[0].headers
    assert not [name for name, value in headers.items() if "private" in value]
    assert (headers.get("authorization"), headers["content-type"]) == (authorization, "application/json")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("key", [None, " ", "sk-one\ntwo", "sk-…"])
def test_a_missing_or_impossible_key_fails_before_anything_is_sent(provider, key):
    server = MockServer(provider, choice=replace(CHOICES[provider], api_key=key))
    with pytest.raises(ModelError, match=KEY_VARIABLES[provider]) as caught:
        server.model.complete(HELLO)
    assert (caught.value.kind, server.requests) == ("bad_key", [])


def test_a_choice_does_not_print_its_key():
    assert KEY not in f"{CHOICES['openai']} {CHOICES['openai']!r}"


def test_importing_the_package_loads_no_sdk():
    heavy = {"openai", "anthropic", "genai_prices", "httpx2"}
    code = f"import sys, memory_core.llm; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
