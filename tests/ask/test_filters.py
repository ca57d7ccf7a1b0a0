from datetime import date
from typing import get_args

import pytest

from memory_core import Filters, ThreadbackError
from memory_core.ask.trace import Method
from tests.archives import FLAT, write_chat
from tests.scripted import ScriptedModel, calls

ORDERS = [
    ("2025-03-01T10:00", "Noor", "Shop: Keel\nOrder: KC-11072\nDate: 1 March 2025\nTotal: €10.00"),
    ("2025-04-01T10:00", "Marek", "Shop: Oars\nOrder: O-2\nDate: 1 April 2025\nTotal: €20.00"),
    ("2025-05-01T10:00", "Marek", "Shop: Keel\nOrder: KC-11072\nDate: 1 March 2025\nTotal: €10.00"),
    ("2025-05-02T10:00", "Noor", "Yusuf says the wifi password at work is maple-3."),
]
PASSES = [
    (Filters(speakers="noor"), lambda item: item.speaker == "Noor"),
    (Filters(conversations="Shop"), lambda item: item.conversation == "Shop"),
    (Filters(sources="flat.jsonl"), lambda item: item.file == "flat.jsonl"),
    (Filters(since=date(2025, 3, 21), until=date(2025, 5, 2)), lambda item: "03-21" <= f"{item.time:%m-%d}" <= "05-02"),
]
QUESTIONS = [
    "What is the wifi password now?",
    "Where does the man who repaired the boiler live?",
    "What did Ines Rocha say in January?",
]


@pytest.fixture
def both(memory, tmp_path):
    memory.ingest(write_chat(tmp_path / "flat.jsonl", FLAT), write_chat(tmp_path / "shop.jsonl", ORDERS, "Shop"))
    return memory


def test_no_method_shows_a_message_that_the_filters_leave_out(backend, both):
    for filters, passes in PASSES:
        shown = [
            item
            for method in get_args(Method)
            for q in QUESTIONS
            for item in both.ask(q, method=method, filters=filters).evidence
        ]
        assert shown and all(map(passes, shown)), filters


def test_no_tool_lets_a_model_past_them(both):
    marek = [{"column": "speaker", "value": "Marek"}]
    tries = {
        "auto": [
            [calls("search", query="boiler", speaker="Marek")],
            [calls("search", query="boiler", conversation="Chat")],
            [calls("read", conversation="Chat")],
            [calls("tables"), calls("calculate", table="All messages", operation="list", where=marek)],
        ],
        "reconstruct": [
            [calls("tag_events", cue="Yusuf")],
            [calls("neighbours", events=[4])],
            [calls("events_during", first_day="2025-02-01", last_day="2025-02-28")],
            [calls("person_facts", person="Ines Rocha", aspect="home")],
        ],
    }
    for method, attempt in ((method, attempt) for method, some in tries.items() for attempt in some):
        model, filters = (
            ScriptedModel(*attempt, "NOT FOUND", "NOT FOUND"),
            Filters(speakers="Noor", conversations="Shop"),
        )
        both.ask("Who knows about it?", method=method, model=model, filters=filters)
        sent = " ".join(turn.text for request in model.requests for turn in request.turns)
        assert [word for word in ("£180", "Lisbon", "Tavira", "O-2", "There is no tool") if word in sent] == [], attempt


def test_tables_keep_the_rows_that_were_seen_within_them(both):
    def total(**filters):
        return both.ask("What is the sum of total?", filters=Filters(**filters))

    assert [total().value, total(speakers="Noor").value, total(speakers="Marek").value] == [30, 10, 30]
    may = total(since=date(2025, 5, 1))
    assert (may.value, [item.speaker for item in may.evidence]) == (10, ["Marek"])
    assert may.coverage == "Read everything in “Shop and order”: the 1 record found in 5 messages within the filters."
    assert total(sources="jsonl").value == 30


def test_a_record_counts_for_its_first_sender_unless_they_are_filtered_out(both):
    question = "What is the sum of total by sender?"
    assert "Marek: 20.00 EUR [1]\nNoor: 10.00 EUR [2]" in both.ask(question).answer
    assert "Noor" not in both.ask(question, filters=Filters(speakers="Marek")).answer


@pytest.mark.parametrize("name", ["speakers", "conversations", "sources"])
def test_an_unknown_name_is_an_error_and_not_a_wider_answer(both, name):
    with pytest.raises(ThreadbackError, match=r"is called “Nowhere”\. Filter by one such as"):
        both.ask("Who?", filters=Filters(**{name: "Nowhere"}))


def test_days_in_the_wrong_order_are_refused():
    with pytest.raises(ThreadbackError, match="Swap"):
        Filters(since=date(2025, 2, 1), until=date(2025, 1, 1))
