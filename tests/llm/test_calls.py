"""Retries, and the record that each attempt leaves."""

from datetime import UTC
from decimal import Decimal

import pytest

from memory_core.llm import ModelCall, ModelError, Price, Request, Usage, UserMessage, call_model, check_connection
from tests.llm.wire import CHOICES, PROVIDERS, MockServer, error, reply
from tests.scripted import USAGE, ScriptedModel

HELLO = Request("Be brief.", (UserMessage("Hello"),))
PRICES = {str(choice): Price(input=10, cached=1, output=100) for choice in CHOICES.values()}


def call(model, ledger):
    return call_model(model, HELLO, purpose="answering", record=ledger.append, prices=PRICES)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_ledger_equals_what_the_server_reported(provider):
    cached = Usage(input_tokens=1000, cached_tokens=900, output_tokens=10)
    server = MockServer(provider, error(429), error(503), reply(provider, "Hi", cached), reply(provider, ""))
    ledger = []
    assert call(server.model, ledger).text == "Hi"
    with pytest.raises(ModelError, match="empty"):
        call(server.model, ledger)

    assert [entry.usage for entry in ledger] == [Usage(), Usage(), cached, USAGE]
    assert [entry.cost_usd for entry in ledger] == [0, 0, Decimal("0.0029"), Decimal("0.003")]
    assert [entry.error is None for entry in ledger] == [False, False, True, False]
    for entry in ledger:
        assert (entry.purpose, entry.provider, entry.model) == ("answering", provider, CHOICES[provider].name)
        assert entry.started.tzinfo is UTC
        assert ModelCall.model_validate_json(entry.model_dump_json()) == entry


@pytest.mark.parametrize("change", [{"usage": None}, {"usage": {"prompt_tokens": 0, "completion_tokens": 0}}])
def test_an_answer_without_usage_is_of_unknown_cost(change):
    ledger = []
    call(MockServer("compatible", reply("compatible", "Hi") | change).model, ledger)
    assert [(entry.usage, entry.cost_usd, entry.up_to_usd > 0.4096) for entry in ledger] == [(Usage(), None, True)]


@pytest.mark.parametrize(
    ("retry_after", "expected"),
    [
        (None, [1, 3]),
        ("soon", [1, 3]),
        ("2.5", [2.5, 2.5]),
        ("-1", [0, 0]),
        ("Wed, 21 Oct 2015 07:28:00 GMT", [0, 0]),
        ("3600", []),
        ("Fri, 01 Jan 2999 00:00:00 GMT", []),
    ],
)
def test_retries_are_few_and_wait_as_told_up_to_a_limit(waits, retry_after, expected):
    server, ledger = MockServer("openai", *[error(429, retry_after=retry_after)] * 5), []
    with pytest.raises(ModelError, match="limiting the rate"):
        call(server.model, ledger)
    assert waits == expected
    assert len(ledger) == len(server.requests) == len(expected) + 1


@pytest.mark.parametrize(
    "kind", ["bad_key", "timeout", "unreachable", "refusal", "malformed", "truncated", "rejected", "no_tools", "budget"]
)
def test_other_failures_are_recorded_and_not_retried(kind):
    ledger = []
    with pytest.raises(ModelError):
        call(ScriptedModel(ModelError(kind, "It failed."), "Hi"), ledger)
    assert [entry.error for entry in ledger] == ["It failed."]


def test_the_connection_test_is_one_recorded_request():
    ledger = []
    check_connection(ScriptedModel("OK"), ledger.append)
    check_connection(ScriptedModel(ModelError("truncated", "Still thinking.", USAGE)), ledger.append)
    with pytest.raises(ModelError, match="Slow down"):
        check_connection(ScriptedModel(ModelError("rate_limit", "Slow down.")), ledger.append)
    assert [entry.usage for entry in ledger] == [USAGE, USAGE, Usage()]
    assert {entry.purpose for entry in ledger} == {"connection test"}
