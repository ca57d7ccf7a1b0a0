import csv
import io
import json

import pytest
from click.testing import CliRunner

from memory_core import Memory
from memory_core.cli import main
from memory_core.locations import archive_folder
from memory_core.spending import policy

MINI = "openai:gpt-5.4-mini"


def run(*arguments):
    return CliRunner().invoke(main, ["spending", *map(str, arguments)], catch_exceptions=False)


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def as_csv(*arguments):
    return list(csv.DictReader(io.StringIO(run(*arguments, "--csv").stdout_bytes.decode("utf-8-sig"))))


@pytest.fixture
def filled(record):
    with Memory(archive_folder("Home")) as home, Memory(archive_folder("Work")) as work:
        record(home, "0.1", when="2026-03-01 09:00")
        record(home, "0.2", when="2026-03-01 10:00", error="Cut off.")
        record(work, "0.00000004", purpose="construction", when="2026-03-02 09:00")
        record(work, None, "compatible:local:8b", when="2026-03-03 09:00")


@pytest.mark.usefixtures("filled")
def test_the_ledger_adds_up_by_day_model_archive_and_purpose():
    result = as_json()
    assert [
        tuple(map(row.get, ("day", "model", "archive", "purpose", "calls", "cost_usd"))) for row in result["rows"]
    ] == [
        ("2026-03-01", MINI, "Home", "answering", 2, 0.3),
        ("2026-03-02", MINI, "Work", "construction", 1, 0.00000004),
        ("2026-03-03", "compatible:local:8b", "Work", "answering", 1, None),
    ]
    assert result["total"] == {
        **{"calls": 4, "failed_calls": 1, "unpriced_calls": 1, "priced_usd": 0.30000004, "cost_usd": None},
        **{"unknown_calls": 0, "up_to_usd": 0},
        **{"input_tokens": 4000, "cached_tokens": 1600, "cache_write_tokens": 0},
        **{"output_tokens": 400, "reasoning_tokens": 0},
    }
    assert "In all: 4 calls, 4,400 tokens, $0.3000 + 1 unpriced." in run().stdout
    assert "Cut off." in run("--calls").stdout


@pytest.mark.usefixtures("filled")
def test_days_an_archive_and_groupings_can_be_chosen():
    assert [row["calls"] for row in as_json("--by", "purpose")["rows"]] == [3, 1]
    assert as_json("--archive", archive_folder("Home"))["total"]["cost_usd"] == 0.3
    (call,) = as_json("--calls", "--since", "2026-03-02", "--until", "2026-03-02")["rows"]
    assert call["started"].startswith("2026-03-02T09:00:00")


@pytest.mark.usefixtures("filled")
def test_the_export_is_exact_and_says_unpriced():
    assert [row["cost_usd"] for row in as_csv()] == ["0.3", "0.00000004", "unpriced"]
    assert [row["cost_usd"] for row in as_csv("--calls")] == ["0.1", "0.2", "0.00000004", "unpriced"]


# Excel may also split a cell at a tab or a line break.
DEFUSED = {text: f"'{text}" for text in ("=1+1", "+1", "-1", "@SUM(A1)", " =1")}
DEFUSED |= {"\t=1": "'\t'=1", '=A1,"\n=A2': "'=A1,\"\n'=A2"}


@pytest.mark.parametrize("text", DEFUSED)
def test_exported_text_never_runs_as_a_formula(memory, record, text):
    record(memory, "1", purpose=text, error=text)
    (call,), (total,) = as_csv("--calls"), as_csv()
    assert call["error"] == call["purpose"] == total["purpose"] == DEFUSED[text]


def test_an_empty_ledger_keeps_its_shape():
    assert run().stdout == "No model calls are recorded.\n"
    assert as_json()["rows"] == []
    assert "day,model,archive,purpose,calls" in run("--csv").stdout


def test_a_price_is_set_shown_beside_the_listed_one_and_removed():
    listed = {"input": 0.75, "cached": 0.075, "cache_write": 0.75, "output": 4.5}
    result = run("prices", "OpenAI: gpt-5.4-mini", "--input", "0.5", "--cached", "0", "--output", "30")
    assert "0.75 / 0.075 / 0.75 / 4.5  0.5 / 0 / 0.5 / 30" in result.stdout
    assert "already recorded keep their cost" in result.stderr
    own = {"input": 0.5, "cached": 0, "cache_write": 0.5, "output": 30}
    assert as_json("prices")[0] == {"model": MINI, "listed": listed, "own": own}
    assert as_json("prices", MINI, "--remove") == [{"model": MINI, "listed": listed, "own": None}]


def test_a_compatible_models_listed_price_depends_on_its_server():
    model, server = "compatible:gemini-2.5-flash", "https://generativelanguage.googleapis.com/v1beta/openai"
    assert as_json("prices", model)[0]["listed"] is None
    assert as_json("prices", model, "--base-url", server)[0]["listed"]["output"] == 2.5


def test_each_cap_is_set_and_lifted_alone():
    run("caps", "--question", "0.05", "--day", "2")
    assert as_json("caps", "--question", "none") == {"question_usd": None, "day_usd": 2, "today_usd": 0}
    assert "A question: no cap\nA day: $2.00" in run("caps").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--json --csv", "either"),
        ("--since 2026-03-02 --until 2026-03-01", "Swap"),
        ("--archive nowhere", "no archive"),
        ("--archive nowhere caps --day 1", "the ledger's"),
        *((f"caps --day {amount}", "0 or more") for amount in ("-1", "nan", "inf", "1e999999", "2,50")),
        (f"prices {MINI} --input 1", "input and output"),
        (f"prices {MINI} --input 1e999999 --output 1", "from 0 to"),
        (f"prices {MINI} --remove", "no price"),
        ("prices gpt-5.4-mini --input 1 --output 1", "PROVIDER:NAME"),
        ("prices --input 1 --output 1", "Name the model"),
    ],
)
def test_a_mistake_is_explained_and_saves_nothing(arguments, message):
    result = run(*arguments.split())
    assert (result.exit_code != 0, result.stdout, policy.load_policy()) == (True, "", policy.Policy())
    assert message in result.stderr
