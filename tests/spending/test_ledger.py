import shutil
import time
from datetime import date
from decimal import Decimal

import httpx2
import pytest

from memory_core import Memory, ModelChoice
from memory_core.llm import Usage
from memory_core.locations import archive_folder
from memory_core.spending import policy
from memory_core.spending.ledger import read_ledger
from memory_core.spending.report import Total
from tests.archives import FLAT
from tests.llm.wire import CHOICES, KEY, PROVIDERS, MockServer, error, reply
from tests.scripted import calls

QUESTION = "What is the kitten called?"
NOTES = '{"events": [], "facts": [], "aliases": []}'
FIRST = Usage(input_tokens=900, cache_write_tokens=500, output_tokens=70, reasoning_tokens=30)
SECOND = Usage(input_tokens=1000, cached_tokens=500, output_tokens=40)
# At 2 / 0.5 / 3 / 10 dollars a million: 400*2 + 500*3 + 70*10, and 500*2 + 500*0.5 + 40*10.
FIRST_USD, SECOND_USD = Decimal("0.003"), Decimal("0.00165")


def recorded():
    return [(e.purpose, e.call.usage, e.call.cost_usd, bool(e.call.error)) for e in read_ledger().entries]


def without_content(provider, usage):
    return {"usage": reply(provider, "", usage)["usage"]}


@pytest.fixture(params=PROVIDERS)
def provider(request, add):
    add(*FLAT[:3])
    policy.set_price(str(CHOICES[request.param]), input=2, cached="0.5", cache_write=3, output=10)
    return request.param


def test_questions_are_recorded_as_the_server_reported_them(memory, provider):
    server = MockServer(
        provider,
        error(429),
        reply(provider, calls("no_such_tool"), FIRST),
        without_content(provider, SECOND) | {"error": {"code": "server_error", "message": "Lost it"}},
        reply(provider, "Pepper [1].", SECOND),
        without_content(provider, FIRST),
        httpx2.Response(200, text="<html>"),
    )
    # After a garbled reply, a compatible server is asked again within the same question.
    traces = [memory.ask(QUESTION, model=server.model) for _ in range(2 if provider == "compatible" else 3)]
    assert (traces[0].error, bool(traces[-1].error)) == (None, True)
    assert recorded() == [
        ("answering", Usage(), 0, True),
        ("answering", FIRST, FIRST_USD, False),
        ("answering", SECOND, SECOND_USD, True),
        ("answering", SECOND, SECOND_USD, False),
        ("answering", FIRST, FIRST_USD, True),
        ("answering", Usage(), None, True),
    ]
    assert len(server.requests) == 6
    assert [entry.call for entry in read_ledger().entries] == [call for trace in traces for call in trace.calls]


def test_builds_are_recorded_as_the_server_reported_them(memory, provider):
    replies = [without_content(provider, FIRST), reply(provider, "Not notes", SECOND), reply(provider, NOTES, FIRST)]
    server = MockServer(provider, error(500), error(429), *replies)
    reports = [memory.build(server.model, max_usd=1) for _ in range(3)]
    assert [report.messages for report in reports] == [0, 0, 3]
    assert recorded() == [
        *[("construction", Usage(), 0, True)] * 2,
        ("construction", FIRST, FIRST_USD, True),
        ("construction", SECOND, SECOND_USD, False),
        ("construction", FIRST, FIRST_USD, False),
    ]
    assert len(server.requests) == 5
    assert [entry.call for entry in read_ledger().entries] == [call for report in reports for call in report.calls]


@pytest.mark.parametrize(
    ("choice", "reported", "usd"),
    [
        (  # 2,000 at $0.75 + 8,000 at $0.075 + 500 at $4.50
            ModelChoice("openai", "gpt-5.4-mini", api_key=KEY),
            {
                "input_tokens": 10000,
                "input_tokens_details": {"cached_tokens": 8000},
                "output_tokens": 500,
                "output_tokens_details": {"reasoning_tokens": 300},
                "total_tokens": 10500,
            },
            "0.00435",
        ),
        (  # 500 at $2 + 8,000 at $0.10 + 1,500 at $2.50 + 500 at $10
            CHOICES["anthropic"],
            {
                "input_tokens": 500,
                "cache_read_input_tokens": 8000,
                "cache_creation_input_tokens": 1500,
                "output_tokens": 500,
            },
            "0.01055",
        ),
        (  # 2,000 at $0.30 + 8,000 at $0.03 + 500 at $2.50, of which 300 are in the total alone
            ModelChoice("compatible", "gemini-2.5-flash", "https://generativelanguage.googleapis.com/v1beta/openai"),
            {
                "prompt_tokens": 10000,
                "prompt_tokens_details": {"cached_tokens": 8000},
                "completion_tokens": 200,
                "total_tokens": 10500,
            },
            "0.00209",
        ),
    ],
    ids=PROVIDERS,
)
def test_cached_tokens_are_priced_once_however_the_provider_counts(memory, add, choice, reported, usd):
    add(*FLAT[:3])
    bodies = [reply(choice.provider, text) | {"usage": reported} for text in ("Pepper [1].", NOTES)]
    server = MockServer(choice.provider, *bodies, choice=choice)
    memory.ask(QUESTION, model=server.model)
    memory.build(server.model, max_usd=1)
    counts = [(usage.input_tokens, usage.cached_tokens, usage.output_tokens, cost) for _, usage, cost, _ in recorded()]
    assert counts == [(10000, 8000, 500, Decimal(usd))] * 2


def test_a_new_price_leaves_recorded_calls_alone(memory, add):
    add(*FLAT[:3])
    server = MockServer("compatible", *[reply("compatible", "Pepper [1].")] * 3)
    for rate in (1, 2, 3):
        memory.ask(QUESTION, model=server.model)
        policy.set_price("compatible:local:8b", input=rate, output=rate)
    assert [cost for _, _, cost, _ in recorded()] == [None, Decimal("0.00012"), Decimal("0.00024")]


@pytest.mark.parametrize(
    ("costs", "words"),
    [
        (["0.5", "1"], "$1.50"),
        (["0"], "$0.00"),
        ([None], "unpriced"),
        (["0", None], "unpriced"),
        (["2", None], "$2.00 + 1 unpriced"),
    ],
)
def test_unpriced_calls_never_look_free(memory, record, costs, words):
    for cost in costs:
        record(memory, cost)
    total = Total.of(read_ledger().entries)
    assert (total.cost_in_words(), total.cost.usd is None) == (words, None in costs)


def test_a_copy_adds_nothing_and_a_damaged_archive_is_reported(tmp_path, record):
    with Memory(archive_folder("Work")) as work, Memory(tmp_path / "loose") as loose:
        record(work, "1")
        record(loose, "2")
    shutil.copytree(archive_folder("Work"), archive_folder("A copy"))
    archive_folder("Damaged").mkdir()
    (archive_folder("Damaged") / "archive.db").write_text("Not a database. " * 40)
    entries, (left_out,) = read_ledger()
    assert [(e.archive, e.call.cost_usd) for e in entries] == [("Work", 1), (str((tmp_path / "loose").resolve()), 2)]
    assert "Damaged" in left_out


@pytest.fixture(params=["EAST-13", "WEST+11"])
def far_from_greenwich(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("far_from_greenwich")
def test_a_day_runs_from_local_midnight(memory, record):
    for cost, when in enumerate(["03-01 23:59:59", "03-02 00:00", "03-02 23:59:59", "03-03 00:00"]):
        record(memory, cost, when=f"2026-{when}")
    day = date(2026, 3, 2)
    assert [(entry.day, entry.call.cost_usd) for entry in read_ledger(day, day).entries] == [(day, 1), (day, 2)]
    assert len(read_ledger(date.min, date.max).entries) == 4
    assert read_ledger(date.max).entries == read_ledger(None, date.min).entries == []
