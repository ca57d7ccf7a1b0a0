import os
import subprocess
from threading import Event

import pytest
from click.testing import CliRunner
from sqlalchemy import event

from memory_core import Memory
from memory_core.areas import welcome
from memory_core.ask.suggestions.checking import check
from memory_core.ask.suggestions.ideas import Idea
from memory_core.cli import main
from memory_core.tables.operations import Condition
from memory_core.tables.query import Query
from tests.archives import FLAT, give_themes, screenshot, write_chat
from tests.tickets import imported

ORDERS = [
    (f"2026-0{month}-0{day}T09:00", "Ana", f"Order number: {4100 + day}\nMerchant: {shop}\nTotal: ${total}")
    for day, (month, shop, total) in enumerate([(3, "Keel", 10), (3, "Keel", 25), (3, "Oxbow", 7), (4, "Oxbow", 90)], 1)
]


def introduced(memory):
    return memory.welcome.introduction(memory.status()).result(120)


def answers(memory):
    traces = [memory.ask(one.question) for one in introduced(memory).suggestions]
    assert all(trace.found and trace.query for trace in traces)
    return {trace.question: trace for trace in traces}


def desk(tickets):
    lines = ["Ticket,Sent at,Author,Role,Message,Account,Year,Token,Plan,CSAT"]
    for n in tickets:
        cells = f"{52_000 + 371 * n},{2024 + n % 2},t{n}x,{'Free' if n % 3 else 'Pro'},{2 if n % 3 else 5}"
        lines.append(f"{n},2026-03-{n + 1:02} 09:00,Buyer {n},customer,My gift card {n} is empty.,{cells}")
        lines.append(f"{n},2026-03-{n + 1:02} 09:{10 + 20 * (n % 2)},{['Bo', 'Cy'][n % 2]},agent,Mended.,{cells}")
    return "\n".join(lines)


def test_a_desk_is_asked_about_its_columns_and_themes_but_not_its_ids(backend, memory, tmp_path):
    imported(memory, tmp_path / "desk.csv", desk(range(12)))
    assert "Themes" not in introduced(memory).contents.lists()
    give_themes(memory, "conversation", {id_: "Cards" if id_ < 9 else "Gifts" for id_ in range(1, 13)})
    contents = introduced(memory).contents
    assert contents.headline() == "24 messages · 12 conversations · 1 March to 12 March 2026"
    assert contents.lists()["Themes"] == "Cards, Gifts"
    assert contents.lists()["People"] == "Bo, Cy, Buyer 0, Buyer 1 and 10 more"
    assert memory.history() == []

    found = answers(memory)
    expected = {
        "What are the main themes?": ["Cards: 8", "Gifts: 4"],
        "What is the average CSAT by Plan?": ["Free: 2", "Pro: 5"],
        "How many conversations per Plan?": ["Free: 8", "Pro: 4"],
        "What is the median first response time per agent?": ["Bo: 10 min", "Cy: 30 min"],
        "How many messages mention gift card?": [": 12 "],
        "How many messages did Bo write per day?": ["Covers 6 of 24"],
    }
    assert list(found) == list(expected)
    assert all(part in found[question].answer for question, parts in expected.items() for part in parts)


def test_tables_are_asked_about_and_forgetting_takes_their_questions(memory, add):
    add(*FLAT)
    add(*ORDERS, conversation="Orders")
    found = answers(memory)
    assert found["How much was spent in March 2026?"].value == 42
    assert found["Which order had the highest total?"].value == 90
    memory.forget(conversation="Orders")
    assert "Ana" not in str(introduced(memory)) and "spent" not in str(introduced(memory))


def test_little_gives_few_questions_and_no_ranking_of_one(memory, add, tmp_path):
    (tmp_path / "blank.png").write_bytes(screenshot())
    memory.ingest(tmp_path / "blank.png")
    assert (introduced(memory).contents.headline(), answers(memory)) == ("1 message · 1 image", {})
    add(FLAT[0])
    assert list(answers(memory)) == ["When was the last message from Ines Rocha?", "Show all messages from Ines Rocha"]
    add(*[(time, "Ines Rocha | Sales", text) for time, _, text in FLAT[1:3]])
    assert "Sales" not in str(list(answers(memory)))


def test_a_question_must_be_read_as_it_was_meant_and_tell_something(memory, add):
    add(*FLAT, *ORDERS)

    def passes(question, table="All messages", operation="count", **parts):
        with memory._archive.session() as session:
            return bool(
                check(memory._archive, session, Idea(question, Query(table=table, operation=operation, **parts)))
            )

    def mentioning(word):
        return [Condition(column="text", operator="contains", value=word)]

    assert passes("How many messages did Noor send?", filters=[Condition(column="speaker", value="Noor")])
    assert not passes("How many messages did Noor send?", filters=[Condition(column="speaker", value="Marek")])
    assert not passes("Which order had the highest total?", "Orders", "highest", column="order number")
    assert passes("How many messages mention wifi?", filters=mentioning("wifi"))
    assert not passes("How many messages mention zebras?", filters=mentioning("zebras"))
    assert not passes("Which messages mention zebras?", operation="list", filters=mentioning("zebras"))
    assert not passes("Who writes most?", group_by="speaker", pick="highest")  # Three tie.
    assert not passes("What are the main themes?", group_by="theme") and not memory.themes.column


def test_nothing_is_written_and_no_model_is_loaded(memory, add, tmp_path, monkeypatch):
    add(*FLAT, *ORDERS, quick=True)
    memory.close()
    monkeypatch.setattr("memory_core.memory.Encoders", object)
    with Memory(tmp_path / "archive") as reopened:
        statements = []
        event.listen(reopened._archive.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
        assert introduced(reopened).suggestions
    assert {statement.split()[0] for statement in statements} <= {"SELECT", "WITH"}


def test_it_returns_at_once_lags_behind_indexing_and_not_behind_its_end(memory, add, monkeypatch):
    add(*FLAT, *ORDERS, quick=True)
    go, suggest = Event(), welcome.suggest
    monkeypatch.setattr(welcome, "suggest", lambda *given: go.wait(120) and suggest(*given))
    status = memory.status()
    coming = memory.welcome.introduction(status)
    assert not coming.done()
    assert memory.welcome.introduction(status.model_copy(update={"pending": status.pending - 1})) is coming
    go.set()
    assert coming.result(120).contents.tables == []
    memory.work.run()
    assert introduced(memory).contents.tables == ["Orders"]


@pytest.mark.skipif(os.name == "nt", reason="It needs sh.")
@pytest.mark.parametrize("name", ["Dara O'Neil", "Dara $(echo x) `echo y`"])
def test_an_import_ends_with_commands_that_a_shell_reads_as_they_are(stand_in_models, tmp_path, name):
    turns = [(time, name if who == "Marek" else who, text) for time, who, text in FLAT[1:]]
    folder, chat = tmp_path / "it's $HOME", write_chat(tmp_path / "chat.jsonl", turns)
    printed = CliRunner().invoke(main, ["ingest", str(chat), "--archive", str(folder)], catch_exceptions=False).stdout
    assert "In this archive: 10 messages · 1 conversation" in printed and f"People: {name}, " in printed
    commands = [line for line in printed.splitlines() if line.startswith("  threadback ask")]
    script = "\n".join(['threadback() { printf "%s|%s\\n" "$2" "$4"; }', *commands])
    read = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout.splitlines()
    with Memory(folder) as memory:
        offered = [one.question for one in introduced(memory).suggestions if "$" not in one.question]
    assert read == [f"{question}|{folder}" for question in offered[:4]]
    assert len(read) > 1 and ("O'Neil" in name) == ("Dara" in str(read))


def test_a_count_does_not_speak_of_amounts_nor_a_declined_fact_of_tables(memory, add):
    add(*ORDERS, ("2026-04-05T09:00", "Ana", "The roofer wants $300"))
    count, total = memory.ask("How many orders are there?"), memory.ask("What is the sum of total?")
    assert count.answer.endswith("Covers 4 rows.") and not count.computations[0].amounts_matter
    assert total.answer.endswith("1 amount in messages left out.") and total.computations[0].amounts_matter

    fact = memory.ask("How much was the vet bill when Biscuit ate the paint?")
    assert (fact.answer, fact.suggestion) == ("Not sure. No message clearly answers this.", None)
    assert "not understood: “late”" in memory.ask("How many orders were late?").answer
