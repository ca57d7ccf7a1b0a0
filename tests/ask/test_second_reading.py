"""The real first reader and confidence, beside a second reader whose replies are scripted."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from memory_core import Memory
from memory_core.ask.local.judging import Verdict, displaces
from memory_core.encoders import Encoders, second_reader
from memory_core.encoders.second_reader import Reply
from tests.archives import write_chat

TURNS = [
    ("2025-03-03T09:00", "Ana", "Off to Lisbon on Friday. Who is having Rex?"),
    ("2025-03-03T09:02", "Ben", "Mrs. Okafor next door. He likes her garden"),
    ("2025-03-20T12:00", "Ben", "The vet, Dr. Lindgren, says the dog needs to lose weight"),
    ("2025-04-02T12:00", "Ana", "The garage rent is going up to £85 a month"),
    ("2025-04-09T12:00", "Ben", "Parents' evening is on 14 May"),
]


class Scripted:
    def __init__(self):
        self.replies, self.shown = [], []

    def __call__(self, question, passage):
        self.shown.append(passage)
        return [Reply(*reply) for reply in self.replies]


@pytest.fixture(scope="module")
def archive(search_models, tmp_path_factory):
    folder, second = tmp_path_factory.mktemp("family"), Scripted()
    with Memory(folder / "archive", _encoders=replace(Encoders(), second_reader=lambda: second)) as memory:
        memory.ingest(write_chat(folder / "chat.jsonl", TURNS))
        yield memory, second


@pytest.fixture
def ask(archive):
    memory, second = archive

    def ask(question, *replies):
        second.replies, second.shown = replies, []
        return memory.ask(question), second.shown

    return ask


def test_what_the_second_reader_names_is_stated_in_the_message_s_own_words(ask):
    trace, _ = ask("Who looked after the dog during the Lisbon trip?", ("mrs okafor", 0.98), ("", 0.01))
    assert [(one.words, trace.evidence[one.citation - 1].text) for one in trace.statements] == [
        ("Mrs. Okafor", TURNS[1][2])
    ]
    assert "reread" in [step.tool for step in trace.steps]


def test_words_that_no_message_has_are_never_stated(ask):
    trace, _ = ask("Who looked after the dog during the Lisbon trip?", ("Uncle Bertie", 0.99))
    assert not trace.found
    assert "Bertie" not in trace.model_dump_json()


def test_its_no_answer_holds_back_a_near_thing(ask):
    question = "How much is the rent on the flat?"
    agreed, doubted = ask(question, ("£85", 0.9))[0], ask(question, ("", 0.95))[0]
    assert doubted.confidence < agreed.confidence
    assert not doubted.found


def test_it_sees_each_turn_once_and_in_order_under_its_day(ask):
    _, (passage,) = ask("Who looked after the dog during the Lisbon trip?", ("", 0.5))
    places = [passage.index(words) for words in ("(March 3, 2025)", "Lisbon", "Okafor", "(March 20, 2025)", "Lindgren")]
    assert places == sorted(places)
    assert passage.count("Okafor") == 1


def test_a_day_s_heading_speaks_for_what_was_said_on_that_day(ask):
    question = "When did the vet weigh Rex?"
    agreed, other = ask(question, ("March 20, 2025", 0.95))[0], ask(question, ("April 2, 2025", 0.95))[0]
    assert agreed.confidence > other.confidence


@pytest.mark.usefixtures("search_models")
def test_a_question_says_when_it_is_missing_but_not_when_it_is_turned_off(tmp_path, monkeypatch):
    def notices():
        return [one for one in memory.ask("How much is the rent on the flat?").notices if "second reader" in one]

    with Memory(tmp_path / "archive") as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", TURNS))
        assert not notices()
        monkeypatch.delenv(second_reader.VARIABLE)
        monkeypatch.setattr(second_reader, "cache_folder", lambda: tmp_path / "models")
        assert notices()
        assert not (tmp_path / "models").exists()


@pytest.mark.parametrize(
    ("where", "before", "after", "by_hop", "expected"),
    [
        ("naming", 0.5, 0.9, 0.6, True),  # Both readers stopped at the message that gives the name.
        ("naming", 0.5, 0.9, 0.52, False),  # The hop is not sure.
        ("same", 0.5, 0.9, 0.6, True),
        ("same", 0.5, 0.9, 0.5, False),
        ("beyond", 0.5, 0.9, 0.95, False),
        ("beyond", 0.5, 0.7, 0.6, False),
        ("beyond", 0.5, 0.7, 0.8, True),
        ("elsewhere", 0.5, 0.7, 0.3, True),  # The first answer is about somebody else.
    ],
)
def test_when_a_second_hop_displaces_the_first_answer(where, before, after, by_hop, expected):
    def found(id_, context):
        return SimpleNamespace(message=SimpleNamespace(id=id_), mark=SimpleNamespace(context=context), chance=0.9)

    places = {"naming": found(1, "Marek came"), "beyond": found(2, "Marek left"), "elsewhere": found(3, "Noor left")}
    places["same"] = found(4, "Marek moved")
    first = Verdict(None, [], [], places[where], after, chance_before=before)
    second = Verdict(None, [], [], places["same"], by_hop, step=(None, "Marek", places["naming"]))
    assert displaces(second, first) is expected
