"""What is stated, with the real reader and its fitted confidence."""

import pytest

from memory_core import Memory
from tests.archives import FLAT, texts, write_chat

HOUSE = [
    *FLAT,
    ("2025-01-20T09:00", "Marek", "The rent is £900 a month, due on the first."),
    ("2025-02-10T21:00", "Noor", "I cooked paella tonight."),
    ("2025-02-14T21:00", "Noor", "I cooked ramen tonight."),
    ("2025-03-09T10:00", "Noor", "The launch date for Atlas is 15 September."),
    ("2025-04-12T10:00", "Ines Rocha", "We expect 90 guests at the wedding."),
    ("2025-04-20T18:00", "Marek", "I have read Dune, what a book."),
    ("2025-04-28T09:00", "Marek", "The rent is now £975 a month."),
    ("2025-05-18T18:00", "Marek", "I read another book this week, Middlemarch."),
    ("2025-06-15T10:00", "Ines Rocha", "In the end 104 guests came to the wedding."),
    ("2025-07-21T10:00", "Noor", "We are moving Atlas to 6 October."),
    ("2025-07-23T10:00", "Noor", "I am bringing someone to the picnic."),
    ("2025-07-25T10:00", "Josie", "I play the cello."),
    ("2025-07-28T10:00", "Joanna Park", "My car is a green Volvo."),
]


@pytest.fixture(scope="module")
def house(search_models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("house")
    with Memory(folder / "archive") as memory:
        memory.ingest(write_chat(folder / "chat.jsonl", sorted(HOUSE)))
        memory.merge_names("Josie", "Joanna Park")
        yield memory


def said(trace):
    for statement in trace.statements:
        assert statement.sentence in trace.evidence[statement.citation - 1].text
    return [(statement.role, statement.words) for statement in trace.statements]


@pytest.mark.parametrize(
    ("question", "statements"),
    [
        ("How much did the boiler repair cost?", [("answer", "£180")]),
        ("What is the kitten called?", [("answer", "Pepper")]),
        ("Who adopted a greyhound?", [("answer", "Noor")]),
        ("Where does Ines live?", [("answer", "Lisbon"), ("other", "Porto")]),
        ("How much is the rent?", [("answer", "£975"), ("other", "£900")]),
        ("How much was the rent in February?", [("answer", "£900"), ("other", "£975")]),
        ("How many guests came to the wedding?", [("answer", "104")]),
        ("How many guests are at the wedding?", [("answer", "104"), ("other", "90")]),
        ("When is the launch date for Atlas?", [("answer", "6 October 2025"), ("other", "15 September 2025")]),
        (
            "What did Noor cook on the day that Yusuf repaired the boiler?",
            [("answer", "paella"), ("step", "10 February 2025")],
        ),
    ],
)
def test_a_few_words_answer_and_what_differs_stands_under_them(house, question, statements):
    assert [(role, words.removesuffix(" a month")) for role, words in said(house.ask(question))] == statements


def test_a_list_cites_each_item(house):
    trace = house.ask("Which books has Marek read?")
    assert sorted(said(trace)) == [("answer", "Dune"), ("answer", "Middlemarch")]
    assert trace.citations == [1, 2]


def test_the_name_that_the_reader_finds_is_the_next_cue(house):
    trace = house.ask("Where did the man who repaired the boiler retire to?")
    assert said(trace) == [("answer", "Tavira"), ("step", "Yusuf")]
    labels = {node.id: node.label for node in trace.nodes}
    onward = {
        labels[hop.source]: labels[hop.target]
        for step in trace.steps
        for hop in step.hops
        if step.tool in ("event_cues", "tag_events")
    }
    assert onward[f"Marek: {FLAT[3][2]}"] == "Yusuf"
    assert "Tavira" in onward[onward["Yusuf"]]


@pytest.mark.parametrize("asked", ["Which instrument does {} play?", "What car does {} have?"])
def test_every_name_of_a_person_gives_the_same_answer(house, asked):
    first, second = (house.ask(asked.format(name)) for name in ("Josie", "Joanna Park"))
    assert first.found
    assert (first.answer, first.confidence) == (second.answer, pytest.approx(second.confidence))


@pytest.mark.parametrize(
    "question",
    [
        "How much did the greyhound cost?",
        "How old is the kitten?",
        "Who repaired the roof?",
        "Who is Noor bringing to the picnic?",
    ],
)
def test_what_the_archive_does_not_say_is_not_stated(house, question):
    trace = house.ask(question)
    assert (trace.found, trace.citations, trace.statements) == (False, [], [])


def test_what_one_person_did_is_no_answer_about_another(house):
    trace = house.ask("When did Marek adopt a greyhound?")
    assert (trace.outcome, trace.citations, trace.statements) == ("not_sure", [], [])
    assert "greyhound" not in trace.answer
    assert FLAT[5][2] in texts(trace)


@pytest.mark.usefixtures("search_models")
def test_another_thing_that_was_moved_does_not_overrule_a_move(tmp_path):
    turns = [
        ("2025-04-10T10:00", "Ana", "Leaving early, I move tomorrow and nothing is packed"),
        ("2025-06-28T10:00", "Ben", "They moved the concert from October 4 to October 18"),
    ]
    with Memory(tmp_path / "archive") as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", turns))
        assert not [one for one in memory.ask("When did I move?").statements if "October" in one.words]
