import json
import re

import pytest
from click.testing import CliRunner

from memory_core import Budget, Filters, Memory
from memory_core.ask.model import summary
from memory_core.cli import main
from memory_core.llm import ModelError, estimate_request_tokens
from tests.archives import ENCODERS, FLAT, write_chat
from tests.scripted import ScriptedModel

CLUB = [
    (f"2025-{month:02}-{day:02}T{hour}:00", speaker, f"Rowing on day {month}-{day}, as ever. " + "We pulled hard. " * 8)
    for month in (4, 5)
    for day in range(1, 21)
    for hour, speaker in ((10, "Bea"), (11, "Carl"))
]
EVERYTHING = list(range(1, 92))
SMALL = Budget(tokens=4000)


@pytest.fixture(scope="module")
def chats(tmp_path_factory):
    """Messages 1 to 11 are the flat's, and 12 to 91 the club's."""
    folder = tmp_path_factory.mktemp("summaries")
    with Memory(folder / "archive", _encoders=ENCODERS) as memory:
        memory.ingest(write_chat(folder / "flat.jsonl", FLAT, "Flat 3"))
        memory.ingest(write_chat(folder / "club.jsonl", CLUB, "Riverside club"))
        yield memory


def ids(request):
    return [int(number) for number in re.findall(r"(?m)^\[m(\d+)\]", request.turns[0].text)]


def cite_the_first(request):
    cited = re.search(r"\[m\d+\]", request.turns[0].text)[0]
    return f"Something happened {cited}."


def writer(*first):
    return ScriptedModel(*first, *[cite_the_first] * 30)


@pytest.mark.parametrize(
    ("question", "filters", "read", "words"),
    [
        ("Summarise May", None, [9, 10, *range(52, 92)], "dated May 2025"),
        ("What happened in February?", None, [4, 5], "dated February 2025"),
        ("Catch me up on the club chat", None, range(12, 92), "in “Riverside club”"),
        ("Summarise Flat 3 in May", None, [9, 10], "in “Flat 3”, dated May 2025"),
        ("Catch me up on this chat", Filters(conversations="Flat 3"), range(1, 12), "within the filters"),
        ("Catch me up on this chat", None, EVERYTHING, "episodes"),
    ],
)
def test_a_summary_reads_all_that_was_asked_about_and_says_so(chats, question, filters, read, words):
    model = writer()
    trace = chats.ask(question, model=model, filters=filters)
    (request,) = model.requests
    assert (sorted(ids(request)), request.tools) == (list(read), ())
    assert (trace.answer, [item.id for item in trace.evidence]) == ("Something happened [1].", ids(request)[:1])
    assert (trace.read_everything, trace.messages_read) == (True, len(read))
    assert trace.coverage.startswith(f"Read everything asked about: all {len(read)} messages in ")
    assert trace.coverage.endswith(f"{words}.")
    assert trace.steps[-1].hops


def test_a_subject_is_searched_for_and_called_a_selection(chats):
    model = writer()
    trace = chats.ask("Summarise what happened with the boiler", model=model)
    assert {4, 5} <= set(ids(model.requests[0]))
    assert (trace.read_everything, bool(model.requests[0].tools)) == (False, True)


def test_an_empty_period_costs_nothing(chats):
    trace = chats.ask("Summarise December 2024", model=ScriptedModel())
    assert "There are no messages dated December 2024" in trace.answer


def test_a_large_summary_gives_its_estimate_first_and_then_keeps_to_it(chats, monkeypatch):
    monkeypatch.setattr(summary, "PART_TOKENS", 1500)
    asked = chats.ask("Summarise this archive", model=ScriptedModel(), budget=SMALL)
    estimate = chats.trace(asked.id).summary_estimate
    assert (asked.found, asked.calls, estimate.messages) == (False, [], 91)
    assert estimate.cost_usd > 0

    model = writer()
    trace = chats.ask("Summarise this archive", model=model, budget=SMALL, go_ahead=True)
    *parts, merging = model.requests
    assert sorted(id_ for part in parts for id_ in ids(part)) == EVERYTHING
    assert merging.turns[0].text.count("Something happened [m") == len(parts) > 1
    assert (trace.found, trace.read_everything, trace.summary_estimate) == (True, True, None)
    assert len(model.requests) <= estimate.calls
    assert 0.7 * estimate.input_tokens < sum(map(estimate_request_tokens, model.requests)) <= estimate.input_tokens


def test_a_part_that_does_not_fit_the_model_is_halved(chats):
    model = writer(lambda _: ModelError("too_long", "It does not fit."))
    trace = chats.ask("Summarise this archive", model=model)
    assert sorted(id_ for part in model.requests[1:] for id_ in ids(part)) == EVERYTHING
    assert (trace.read_everything, trace.error) == (True, None)


def test_what_was_paid_for_is_kept_when_a_later_part_fails(chats, monkeypatch):
    monkeypatch.setattr(summary, "PART_TOKENS", 1500)
    model = ScriptedModel(cite_the_first, ModelError("cap", "The cap was reached."))
    trace = chats.ask("Summarise this archive", model=model)
    assert (trace.answer, trace.read_everything) == ("Something happened [1].", False)
    assert trace.coverage.startswith(f"Read a selection: the first {len(ids(model.requests[0]))} of 91 messages")
    assert "The cap was reached." in trace.notices[0]


def test_a_summary_and_an_estimate_go_with_any_message_that_they_cover(memory, add):
    add(*FLAT, conversation="Flat 3")
    written = memory.ask("Catch me up on the flat chat", model=writer())
    estimated = memory.ask("Catch me up on the flat chat", model=writer(), budget=Budget(tokens=500))
    other = memory.ask("What happened in February?", model=writer())
    memory.forget(message=11)
    assert [memory.trace(one.id).forgotten for one in (written, estimated, other)] == [True, True, False]


@pytest.mark.usefixtures("stand_in_models")
def test_the_command_says_how_to_go_ahead(chats, monkeypatch):
    monkeypatch.setattr("memory_core.memory.connect", lambda choice: writer())
    command = [
        "ask",
        "Summarise May",
        "--archive",
        str(chats._archive.folder),
        "--model",
        "openai:x",
        "--max-tokens=900",
    ]
    assert re.search(r"That is about .*\$.*--go-ahead", CliRunner().invoke(main, command).output)
    assert json.loads(CliRunner().invoke(main, [*command, "--go-ahead", "--json"]).stdout)["found"]
