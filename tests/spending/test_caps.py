"""Output costs $1 a thousand tokens here and input nothing, so a call's worst case is its limit on output."""

import shutil
import subprocess
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import httpx2
import pytest

from memory_core import ModelChoice, Scan, ThreadbackError
from memory_core.llm import ModelError, Request, Usage, UserMessage
from memory_core.llm.usage import most_request_tokens
from memory_core.locations import archive_folder, home
from memory_core.spending import Allowance, Cap, CapReached, Charge, Meter, policy, today
from memory_core.spending.ledger import read_ledger
from tests.archives import FLAT
from tests.llm.wire import CHOICES, KEY, PROVIDERS, MockServer, cut_short, error, reply
from tests.scripted import ScriptedModel, calls

QUESTION = "What is the kitten called?"
A_DOLLAR = Request("", (UserMessage("Hello"),), max_output_tokens=1000)


@pytest.fixture(autouse=True)
def prices(isolated):
    for choice in CHOICES.values():
        policy.set_price(str(choice), input=0, output=1000)


@pytest.fixture
def meter(memory):
    return Meter(memory._archive)


def costing(cents, provider="openai", message="Pepper [1]."):
    return reply(provider, message, Usage(input_tokens=100, output_tokens=10 * cents))


def spent():
    return sum(entry.call.cost_usd for entry in read_ledger().entries)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_cap_for_a_question_stops_its_next_call_and_no_other_question(memory, add, provider):
    add(*FLAT[:3])
    policy.set_caps(question_usd="0.6")
    server = MockServer(provider, costing(50, provider, calls("no_such_tool")), costing(50, provider))
    stopped = memory.ask(QUESTION, model=server.model)
    assert "cap of $0.6000 for a question" in stopped.error
    assert stopped.evidence
    (body,) = server.bodies
    assert 500 < body.get("max_output_tokens", body.get("max_tokens")) <= 600
    assert memory.ask(QUESTION, model=server.model).error is None


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_cap_for_a_day_stops_every_kind_of_call_in_another_archive(archives, provider):
    first, second = archives
    server = MockServer(provider, costing(95, provider))
    first.ask(QUESTION, model=server.model)
    policy.set_caps(day_usd=1)
    assert "cap of $1.00 for a day: $0.9500 is spent" in second.ask(QUESTION, model=server.model).error
    assert "for a day" in second.build(server.model, max_usd=100).capped
    with pytest.raises(CapReached, match="for a day"):
        second.test_model(server.model)
    assert len(server.requests) == len(read_ledger().entries) == 1


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("cap", [{"max_usd": 0.01}, {"max_tokens": 100}])
def test_a_builds_own_cap_stops_it(memory, add, provider, cap):
    add(*FLAT[:3])
    server = MockServer(provider)
    assert "for the model builder" in memory.build(server.model, **cap).capped
    assert server.requests == []


def test_questions_asked_at_once_in_two_archives_share_the_day(archives):
    policy.set_caps(day_usd="8.3")  # Room for two replies of 4,096 tokens.
    all_decided = threading.Barrier(6, timeout=60)

    def slow(_body):
        all_decided.wait()
        return costing(400)

    def ask(memory):
        trace = memory.ask(QUESTION, model=server.model)
        if not trace.calls:
            all_decided.wait()
        return trace.error or ""

    server = MockServer("openai", *[slow] * 6)
    with ThreadPoolExecutor(6) as pool:
        errors = list(pool.map(ask, archives * 3))
    assert (sum("for a day" in text for text in errors), len(server.requests)) == (4, 2)
    assert spent() == today.counted() == 8


def test_threads_share_an_allowance(meter):
    allowance, server = Allowance(Cap(5), "a run"), MockServer("openai", *[costing(100)] * 16)
    with ThreadPoolExecutor(8) as pool:
        sent = [
            pool.submit(lambda: meter.reserve(server.model, A_DOLLAR, [allowance]).send("judging")) for _ in range(16)
        ]
    assert sum(isinstance(future.exception(), CapReached) for future in sent) == 11
    assert (len(server.requests), allowance.spent, allowance.held) == (5, Charge(5500, Decimal(5)), Charge())


def test_a_call_under_way_counts_in_another_process(meter):
    policy.set_caps(day_usd="1.5")
    meter.reserve(MockServer("openai").model, A_DOLLAR)
    script = "from memory_core.spending import today; today.set_aside(1, 1.5)"
    assert (
        "$1.00 is spent or set aside"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False).stderr
    )


def test_the_days_count_outlives_an_archive_and_ends_at_midnight(archives):
    first, second = archives
    server = MockServer("openai", costing(95), costing(5))
    first.ask(QUESTION, model=server.model)
    first.close()
    shutil.rmtree(archive_folder("Home"))
    policy.set_caps(day_usd=1)
    assert "for a day" in second.ask(QUESTION, model=server.model).error
    (home() / "today.json").write_text('{"day": "2020-01-01", "usd": "0.95"}')
    assert second.ask(QUESTION, model=server.model).error is None


@pytest.mark.parametrize(("cap", "requests"), [("1.5", 1), ("2", 2)])
def test_a_retry_after_a_billed_failure_must_fit_too(meter, cap, requests):
    policy.set_caps(day_usd=cap)
    server = MockServer("openai", *[costing(80) | {"error": {"code": "server_error"}}] * 3)
    with pytest.raises(CapReached):
        meter.reserve(server.model, A_DOLLAR).send("judging")
    assert len(server.requests) == len(read_ledger().entries) == requests
    assert spent() == today.counted() == requests * Decimal("0.8")


@pytest.mark.parametrize(
    ("replies", "usd"),
    [
        ([error(429), error(500), costing(30)], "0.3"),
        ([error(401)], "0"),
        ([costing(30) | {"usage": None}], "1"),
        ([httpx2.ReadTimeout("Too slow")], "1"),
        ([httpx2.Response(200, text="{")], "1"),
    ],
)
def test_a_call_of_unknown_cost_counts_as_its_worst_case(meter, replies, usd):
    policy.set_caps(day_usd=1)
    allowance, server = Allowance(Cap(1), "a run"), MockServer("openai", *replies)
    with suppress(ModelError):
        meter.reserve(server.model, A_DOLLAR, [allowance]).send("judging")
    assert len(server.requests) == len(replies)
    assert (allowance.spent.usd, today.counted(), allowance.held) == (Decimal(usd), Decimal(usd), Charge())


def test_the_worst_case_allows_for_writing_to_the_cache(memory):
    policy.set_price(str(CHOICES["anthropic"]), input=1, cache_write=1000, output=0)
    reservation = Meter(memory._archive).reserve(MockServer("anthropic").model, A_DOLLAR)
    assert reservation.worst.usd == Decimal(most_request_tokens(A_DOLLAR)) / 1000


def test_lowering_the_cap_for_a_day_stops_work_under_way(meter):
    server = MockServer("openai", costing(10))
    meter.reserve(server.model, A_DOLLAR).send("construction")
    policy.set_caps(day_usd=0)
    with pytest.raises(CapReached):
        meter.reserve(server.model, A_DOLLAR)


@pytest.mark.parametrize("cap", ["question_usd", "day_usd"])
def test_a_cap_refuses_an_unpriced_hosted_model_but_not_a_local_one(memory, add, cap):
    add(*FLAT[:3])
    memory.ask(QUESTION, model=MockServer("openai", costing(50)).model)
    policy.set_caps(**{cap: 0})
    policy.remove_price(str(CHOICES["compatible"]))
    hosted = MockServer("openai", choice=ModelChoice("openai", "unheard-of", api_key=KEY))
    assert "is unpriced" in memory.ask(QUESTION, model=hosted.model).error
    assert hosted.requests == []
    local = memory.ask(QUESTION, model=MockServer("compatible", costing(50, "compatible")).model)
    assert local.error is None
    assert any("is unpriced, so the cap of $0.00 does not hold it back" in notice for notice in local.notices)


@pytest.mark.parametrize("name", ["gpt-oss:120b-cloud", "glm-5:cloud"])
def test_ollamas_cloud_models_are_hosted_ones(memory, add, name):
    add(*FLAT[:3])
    policy.set_caps(day_usd=5)
    server = MockServer("compatible", choice=replace(CHOICES["compatible"], name=name))
    assert "is unpriced" in memory.ask(QUESTION, model=server.model).error
    assert (server.requests, server.model.choice.destination) == ([], "ollama.com (through localhost)")


def test_a_run_says_before_and_after_that_a_cap_cannot_hold_an_unpriced_model(memory, add):
    add(*FLAT[:3])
    local, scan = ModelChoice("compatible", "unheard-of", "http://localhost:1/v1"), Scan(name="pet", question="Pet?")
    assert memory.estimate_build(local).notice is None
    policy.set_caps(day_usd=0)
    summaries = [
        memory.estimate_build(local).summary(local),
        memory.estimate_scan(scan, local).summary(local),
        memory.build(ScriptedModel("{}", choice=local), max_tokens=50_000).summary(),
        memory.scan(scan, ScriptedModel("{}", choice=local), max_tokens=50_000).summary(),
    ]
    assert all("the cap of $0.00 does not hold it back" in summary for summary in summaries)
    policy.set_price(str(local), input=0, output=0)
    assert memory.estimate_build(local).notice is None


@pytest.mark.parametrize("text", ["1 2 3 4 5 6 7 8 9 " * 300, "🧪🧬" * 500, "ሰላም" * 500, "ﷺ" * 200], ids=range(4))
def test_no_prompt_passes_a_cap_however_it_is_tokenised(memory, text):
    """The server makes a token of every byte, which is the most that any does."""
    policy.set_price(str(CHOICES["openai"]), input=100, output=100)
    request = Request("Read it.", (UserMessage(text),), max_output_tokens=10)
    usage = Usage(input_tokens=len(unicodedata.normalize("NFKC", text).encode()) + 30, output_tokens=10)
    bill, server = Decimal(usage.input_tokens + 10) / 10_000, MockServer("openai", reply("openai", "Read.", usage))
    with pytest.raises(CapReached):
        Meter(memory._archive).reserve(server.model, request, [Allowance(Cap(bill - Decimal("0.0001")), "a run")])
    Meter(memory._archive).reserve(server.model, request, [Allowance(Cap(bill * Decimal("1.1")), "a run")]).send("x")
    assert spent() == bill


@pytest.mark.parametrize(
    ("provider", "text", "kept"),
    [
        *[(provider, "It is Pepper [m3]. She cost £1", "It is Pepper [1]. …") for provider in PROVIDERS],
        ("openai", "It is Pepper. [m3] She cost £1.", "It is Pepper. [1] …"),
        ("openai", "Pepper [m3] was one idea, but in the end they", None),
        ("openai", "Let me search. I will", None),
    ],
)
def test_a_reply_cut_by_a_cap_keeps_its_whole_sentences_or_blames_the_cap(memory, add, provider, text, kept):
    add(*FLAT[:3])
    policy.set_caps(question_usd="0.4")
    server = MockServer(provider, cut_short(provider, costing(35, provider, text)))
    trace = memory.ask(QUESTION, model=server.model)
    assert (trace.answer if trace.answer_kind == "model" else None, trace.error_kind) == (kept, None if kept else "cap")
    assert "the cap of $0.4000 for a question left room for" in (trace.error or " ".join(trace.notices))
    assert len(server.requests) == 1


def test_near_a_cap_a_model_is_not_paid_twice_for_thinking_alone(memory, add):
    add(*FLAT[:3])
    policy.set_caps(question_usd="0.4")
    thought = reply("openai", "", Usage(input_tokens=100, output_tokens=350, reasoning_tokens=350))
    server = MockServer("openai", cut_short("openai", thought))
    assert [memory.ask(QUESTION, model=server.model).error_kind for _ in range(2)] == ["cap", "cap"]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "content"), [("spending.json", "{"), ("spending.json", '{"daily_usd": 1}'), ("today.json", "{")]
)
def test_a_damaged_file_does_not_lift_the_caps(meter, name, content):
    policy.set_caps(day_usd=5)
    (home() / name).write_text(content)
    with pytest.raises(ThreadbackError, match=name):
        meter.reserve(MockServer("openai").model, A_DOLLAR)


def test_caps_saved_by_an_editor_with_a_byte_order_mark_hold():
    (home() / "spending.json").write_text('{"day_usd": 2.5}', "utf-8-sig")
    assert policy.load_policy().day_usd == Decimal("2.5")
