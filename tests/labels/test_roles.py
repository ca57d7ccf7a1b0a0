import json

import pytest

from memory_core.tables.builtin.roles import roles_in
from tests.desk import ticket

GREETING = "Hello! See our refund policy while you wait."


def desk_with(memory, tmp_path, change):
    turns = (turn for number in range(30) for turn in change(ticket(number)))
    (tmp_path / "desk.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    memory.ingest(tmp_path / "desk.jsonl")
    return {row["Speaker"]: row["Role"] for row in memory.browser.overview().speakers if row["Role"] != "customer"}


def answering_at_once(turns):
    return [turns[0], turns[1] | {"speaker": "Pip", "text": GREETING}, *turns[2:]]


def greeting_first(turns):
    return [turns[0] | {"speaker": "Pip", "text": GREETING}, turns[0], *turns[2:]]


def test_roles_are_guessed_from_who_is_the_regular():
    roles = roles_in(
        [["Kim", "Ana"], ["Kim", "SlackBot", "Talbot"], ["Cy", "Dee"], ["user", "assistant"]], {"Cy": "bot"}
    )
    assert {name for name, role in roles.items() if role == "agent"} == {"Kim"}
    assert {name for name, role in roles.items() if role == "bot"} == {"SlackBot", "Cy", "assistant"}


def test_an_ai_is_not_who_replies_fastest_but_a_shop_assistant_may_be(memory, add):
    add(("2025-01-01T10:00:00", "Ana", "Help?"), ("2025-01-01T10:00:20", "Assistant", "Yes."), conversation="AI")
    turns = [("10:00", "Ana", "Open?"), ("10:05", "Shop assistant", "Yes"), ("10:30", "Ana", "Good")]
    add(*((f"2025-01-02T{time}", *said) for time, *said in turns), conversation="Shop")
    assert "Shop assistant: 5 min" in memory.ask("Who replies fastest?").answer


def test_whoever_takes_chats_over_is_an_agent_too():
    roles = roles_in([[f"Buyer {n}", "Kim", *["Lee"] * (n < 3)] for n in range(9)], {})
    assert {name for name, role in roles.items() if role == "agent"} == {"Kim", "Lee"}


@pytest.mark.parametrize("habit", [answering_at_once, greeting_first])
def test_a_bot_with_a_person_s_name_is_known_by_its_habits(memory, tmp_path, habit):
    agents = dict.fromkeys(["Priya Nair", "Jonas Weber", "Mei Tanaka"], "agent")
    assert desk_with(memory, tmp_path, habit) == {"Pip": "bot", **agents}
    assert memory.ask("What is the median first response time?").value == 9
    assert "In 20 of these, only a bot has the words." in memory.ask("How many tickets mention refund?").answer
    assert "only a bot" not in memory.ask("How many messages from customers mention refund?").answer


def test_no_one_is_a_bot_because_an_export_gives_a_whole_chat_one_time(memory, tmp_path):
    roles = desk_with(memory, tmp_path, lambda turns: [turn | {"time": turns[0]["time"]} for turn in turns])
    assert [name for name, role in roles.items() if role == "bot"] == ["HelpBot"]
