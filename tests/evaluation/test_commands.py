import json

import pytest
from click.testing import CliRunner

from memory_core.cli import main
from tests.archives import FLAT, write_chat
from tests.evaluation import benchmark_files
from tests.evaluation.replies import citing, failing
from tests.scripted import PRICED_CHOICE, ScriptedModel

pytestmark = pytest.mark.usefixtures("stand_in_models")
WITH_MODEL = ["compare", "Who repaired the boiler?", "--model", PRICED_CHOICE, "--method", "rag", "--json"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def chat(tmp_path):
    run("ingest", write_chat(tmp_path / "chat.jsonl", FLAT))


def use(monkeypatch, *replies):
    model = ScriptedModel(*replies)
    monkeypatch.setattr("memory_core.evaluation.runner.connect", lambda _: model)
    return model


def test_a_keyless_comparison_of_a_set(chat, tmp_path):
    (tmp_path / "set.csv").write_text("question;expected\nWho repaired the boiler?;Yusuf\n")
    result = run("compare", "--questions", tmp_path / "set.csv", "--csv", tmp_path / "out.csv")
    assert result.exit_code == 0
    assert all(words in result.stdout for words in ("Yusuf repaired", "Estimated prompt tokens", "No tokens were used"))
    assert len((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()) == 4


def test_nothing_is_sent_without_a_cap(chat, monkeypatch):
    model, result = use(monkeypatch), run(*WITH_MODEL)
    assert (model.requests, json.loads(result.stdout)) == ([], None)
    assert "Estimate" in result.stderr
    assert "Nothing was sent" in result.stderr


def test_the_same_command_resumes_a_comparison(chat, monkeypatch):
    use(monkeypatch, failing("unreachable"))
    stopped = run(*WITH_MODEL, "--max-usd", 1)
    assert (stopped.exit_code, json.loads(stopped.stdout)["finished"]) == (1, False)
    use(monkeypatch, citing("repaired", "Yusuf"))
    report = json.loads(run(*WITH_MODEL, "--max-usd", 2).stdout)
    assert (report["run"], report["finished"], report["arms"][0]["answering"]["calls"]) == (1, True, 1)


def test_a_finished_evaluation_is_shown_again_until_fresh_is_asked_for_or_the_program_changes(tmp_path, monkeypatch):
    command = ["eval", benchmark_files.locomo(tmp_path), "--without", "tags,loop"]
    assert all(words in run(*command).stdout for words in ("BM25", "plain vectors", "without loop, tags", "Wilson"))
    again = run(*command, "--json")
    assert (json.loads(again.stdout)["run"], "--fresh" in again.stderr) == (1, True)
    assert json.loads(run(*command, "--json", "--fresh").stdout)["run"] == 2
    monkeypatch.setattr("memory_core.evaluation.runs._program", lambda: b"upgraded")
    assert json.loads(run(*command, "--json").stdout)["run"] == 3


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--model", PRICED_CHOICE], "needs a cap"),
        (["--build", "graph"], "needs a model"),
        (["--without", "magic"], "'magic' is not one of"),
        (["--judge", PRICED_CHOICE], "needs --model"),
    ],
)
def test_an_evaluation_that_cannot_run_says_why(tmp_path, flags, problem):
    result = run("eval", benchmark_files.locomo(tmp_path), *flags)
    assert (result.exit_code != 0, problem in result.stderr) == (True, True)
