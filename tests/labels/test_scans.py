import csv
import io
import json
from datetime import date

import pytest

from memory_core import Filters, Scan, ThreadbackError
from memory_core.llm import ModelError
from memory_core.spending import ledger
from memory_core.upkeep.forgetting import Wish
from tests.desk import label_correctly, labeller, write_desk
from tests.scripted import ScriptedModel
from tests.upkeep.contents import rows, run
from tests.upkeep.test_forget import leaks

TOP = "What were the top five complaints in March, and how many of each?"
COMPLAINT = Scan(name="Complaint", question="What is the main complaint?")


def figures(trace):
    return [line.rpartition(" [")[0] for line in trace.answer.splitlines()[1:-1]]


def sent(model):
    return [json.loads(line) for request in model.requests for line in request.turns[0].text.splitlines()[1:]]


def labels(*given):
    return json.dumps({"labels": [{"item": item, "label": label, "turn": turn} for item, label, turn in given]})


def test_a_question_of_meaning_waits_for_its_scan_and_is_free_ever_after(backend, desk):
    model = labeller()
    waiting = desk.ask(TOP, model=model)
    assert (waiting.found, waiting.answer_kind, waiting.scan.filters) == (
        False,
        "needs_scan",
        Filters(since=date(2026, 3, 1), until=date(2026, 3, 31)),
    )
    estimate = desk.estimate_scan(waiting.scan, model)
    assert (estimate.messages, estimate.calls, estimate.cost_usd > 0, model.requests) == (51, 1, True, [])

    desk.scan(waiting.scan, model, max_usd=1)
    trace = desk.ask(TOP, model=model)
    assert figures(trace) == ["late delivery: 8", "damaged item: 3", "double charge: 2"]
    assert trace.coverage == "Read everything asked about: the labels of all 15 conversations."
    assert "“complaint” is model-labelled, by openai:gpt-5.4-mini." in trace.answer
    assert (trace.read_everything, trace.scan, trace.evidence[1].text) == (
        True,
        None,
        "The lamp arrived cracked. I want a refund.",
    )
    assert desk.ask("How many late delivery complaints in March?", model=model).value == 8
    assert [call.purpose for call in ledger.calls_in(desk._archive)] == ["scan"]


def test_what_is_not_scanned_is_never_counted_as_nothing(desk):
    desk.scan(desk.ask(TOP).scan, labeller(), max_usd=1)
    april, whole = desk.ask("How many late delivery complaints in April?"), desk.ask("What are the top complaints?")
    assert (april.found, april.value) == (False, None)
    assert (whole.read_everything, whole.coverage) == (
        False,
        "Read a selection: 15 of 30 conversations scanned for “complaint”.",
    )
    assert desk.ask("What share of tickets are late delivery complaints?").value == 53.3

    desk.scan(whole.scan, model := labeller(), max_usd=1)
    assert len(sent(model)) == 15
    assert json.loads(model.requests[0].turns[0].text.splitlines()[0])["known labels"][0] == "late delivery"
    monthly = desk.ask("What was the most common complaint each month?")
    assert figures(monthly) == ["March 2026, late delivery: 8", "April 2026, late delivery: 7"]


def test_a_later_import_costs_only_its_new_and_grown_conversations(desk, add, tmp_path):
    desk.scan(COMPLAINT, labeller(), max_usd=1)
    assert desk.estimate_scan(COMPLAINT, labeller()).calls == 0
    path = write_desk(tmp_path / "later.jsonl", range(32))
    with path.open("a") as file:
        file.write(
            json.dumps({"conversation": "Ticket 3", "time": "2026-05-09T10:00", "speaker": "Buyer D3", "text": "Hm"})
        )
    desk.ingest(path)
    desk.scan(desk.scans()[0], model := labeller(), max_usd=1)
    assert [item["turns"][0][1] for item in sent(model)] == ["Buyer D3", "Buyer E30", "Buyer F31"]


def test_yes_or_no_is_counted_across_languages(desk):
    question = "配送遅延の苦情は何件？英語と中国語のチャットも含めて"
    scan = desk.ask(question).scan
    assert scan.question == "この会話に配送遅延の苦情は含まれますか？"
    desk.scan(scan, labeller(), max_usd=1)
    assert desk.ask(question).value == 15


def test_messages_go_in_batches_and_a_cap_or_a_failure_leaves_the_rest_for_later(desk):
    scan = Scan(name="mood", question="Mood?", per="message")
    model = labeller()
    assert "for the scan" in desk.scan(scan, model, max_tokens=100).capped
    broken = desk.scan(scan, ScriptedModel(label_correctly, ModelError("bad_key", "Bad key.")), max_usd=1)
    assert (broken.messages, broken.error) == (40, "Bad key.")
    desk.scan(scan, model, max_usd=1)
    assert (len(sent(model)), len(model.requests)) == (62, 2)


def test_labels_that_were_not_asked_for_are_left_for_the_next_run(memory, tmp_path):
    memory.ingest(write_desk(tmp_path / "desk.jsonl", range(4)))
    scan = Scan(name="mood", question="Mood?", labels=["Calm", "Cross"])
    report = memory.scan(
        scan,
        ScriptedModel(labels((1, "calm", 3), (1, "cross", 1), (2, "livid", 1), (3, "cross", 99), (9, "calm", 1))),
        max_usd=1,
    )
    assert (report.dropped, "2 rows got no usable label" in report.summary()) == (2, True)
    assert [(row["label"], memory.context(row["message_id"], 0)[0].speaker) for row in rows(memory)["scan_label"]] == [
        ("Calm", "Priya Nair"),
        ("Cross", "Buyer C2"),
    ]
    assert memory.scan(scan, ScriptedModel("Sure!"), max_usd=1).failed_calls == 1
    assert memory.estimate_scan(scan, labeller()).messages == 6


def test_a_long_conversation_is_read_whole(memory, add):
    texts = [*(f"Turn {number}" for number in range(200)), "Long. " * 1000 + "The end."]
    add(*(("2025-01-01T10:00", "Ana", text) for text in texts), quick=True)
    estimate = memory.estimate_scan(COMPLAINT, model := ScriptedModel(labels((1, "noise", 60))))
    memory.scan(COMPLAINT, model, max_usd=1)
    assert (estimate.messages, estimate.notice, [turn[2] for turn in sent(model)[0]["turns"]]) == (201, None, texts)
    assert memory.ask("What are the top complaints?").read_everything


@pytest.mark.parametrize(("turns", "words"), [(200, 100), (1, 20_000)])
def test_what_is_too_long_for_one_call_is_not_said_to_have_been_read(memory, add, turns, words):
    add(*(("2025-01-01T10:00", "Ana", f"Turn {n}: {'word ' * words}end {n}") for n in range(turns)), quick=True)
    estimate = memory.estimate_scan(COMPLAINT, model := ScriptedModel(labels((1, "noise", 1))))
    memory.scan(COMPLAINT, model, max_usd=1)
    read = [turn[2] for turn in sent(model)[0]["turns"]]
    assert read[0].startswith("Turn 0:") and read[-1].endswith(f"end {turns - 1}")
    assert (estimate.messages, "1 very long row" in estimate.notice) == (len(read), True)
    trace = memory.ask("What are the top complaints?")
    assert "1 with a doubtful complaint" in trace.answer and not trace.read_everything
    assert trace.coverage == "Read a selection: the model saw only the start and end of 1 of 1 conversation."


@pytest.mark.parametrize(
    ("fields", "problem"),
    [({"name": " , "}, "needs a name"), ({"name": "Speaker"}, "already"), ({"question": " "}, "needs a question")],
)
def test_a_scan_that_cannot_be_a_column_is_refused(fields, problem):
    with pytest.raises(ThreadbackError, match=problem):
        Scan(**{"name": "mood", "question": "Mood?"} | fields)


def test_a_column_keeps_its_question_until_it_is_deleted_and_its_labels_can_be_merged(desk):
    with pytest.raises(ThreadbackError, match="scan needs a cap"):
        desk.scan(COMPLAINT, labeller())
    desk.scan(COMPLAINT, labeller(), max_usd=1)
    with pytest.raises(ThreadbackError, match="already asks"):
        desk.estimate_scan(Scan(name="complaint", question="Something else?"), labeller())
    assert desk.ask("How many damaged item complaints?").value == 5
    desk.labels.merge("complaint", "double charge", "damaged item")
    assert desk.ask("How many damaged item complaints?").value == 10
    desk.labels.undo("complaint")
    assert desk.ask("How many damaged item complaints?").value == 5
    first = next(csv.DictReader(io.StringIO(desk.answers.table_csv("All conversations").decode("utf-8-sig"))))
    assert [first[name] for name in ("complaint", "first response", "first response unit", "text")] == [
        "late delivery",
        "4",
        "min",
        "My parcel is a week late.",
    ]
    desk.delete_scan("Complaint")
    assert (desk.scans(), rows(desk)["scan_label"]) == ([], [])


def test_forgetting_takes_the_labels_scans_and_roles_that_could_repeat_it(memory, add):
    add(("2025-01-01T10:00", "Ana", "Hello"), ("2025-01-01T10:01", "Quillon", "My main complaint is zymurgy"))
    add(("2025-01-02T10:00", "Ben", "Hello"), conversation="Second")
    add(("2025-01-03T10:00", "Cy", "Hello"), conversation="Third")
    memory.scan(COMPLAINT, ScriptedModel(labels((1, "greeting", 1), (2, "zymurgy", 1), (3, "greeting", 1))), max_usd=1)
    memory.scan(Scan(name="brew", question="Is it about zymurgy?"), ScriptedModel(labels((3, "no", 1))), max_usd=1)
    memory.set_role("Quillon", "agent")
    memory.ask("How many messages are there?", filters=Filters(speakers="Quillon"))
    assert "so it went too" in memory.forget(message=memory.search("zymurgy").ids).notes[0]
    assert ([row["label"] for row in rows(memory)["scan_label"]], memory.scans()) == (["greeting"], [COMPLAINT])
    stored = (
        (memory._archive.folder / "archive.db").read_bytes().lower()
        if not memory._archive.placement.postgresql
        else str(rows(memory)).lower().encode()
    )
    assert (b"zymurgy" in stored, b"quillon" in stored) == (False, False)


def test_a_scan_that_found_other_messages_keeps_its_labels_and_loses_the_telling_words(memory, add):
    add(("2025-01-01T10:00", "Rose", "My zymurgy kit 88231 leaks, and I want all of my money back"))
    add(("2025-01-02T10:00", "Ben", "The brewing set came"), conversation="Second")
    scans = [
        Scan(name="zymurgy", question="Is it about Zymurgy, like Rose's kit 88231?", labels=("zymurgy", "kit")),
        Scan(name="refund", question="Does it say: I want all of my money back?", labels=("yes", "no")),
        Scan(name="leak", question="Does the kit leak?", labels=("yes", "no")),
    ]
    for scan in scans:
        given = labels((1, scan.labels[0], 1), (2, scan.labels[0], 1))
        memory.scan(scan, ScriptedModel(given), max_usd=1)
    memory.ask("What is the most common zymurgy?", filters=Filters(speakers="Ben"))
    wish = Wish(message=1)
    assert sum("wording of the scan" in loss for loss in memory.forgetting.losses(wish)) == 2
    memory.forgetting.forget(wish)
    assert [(scan.name, scan.question, scan.labels) for scan in memory.scans()] == [
        ("scan 1", "Is it about [forgotten], like [forgotten] kit [forgotten]?", ("label 1", "kit")),
        ("refund", "[forgotten]", ("yes", "no")),
        ("leak", "Does the kit leak?", ("yes", "no")),
    ]
    assert sorted(row["label"] for row in rows(memory)["scan_label"]) == ["label 1", "yes", "yes"]
    assert leaks(memory, ["zymurgy", "88231", "money"]) == set()
    add(("2025-01-03T10:00", "Cy", "Hello"), conversation="Third")
    with pytest.raises(ThreadbackError, match="was forgotten"):
        memory.scan(memory.scans()[0], ScriptedModel(), max_usd=1)


@pytest.mark.usefixtures("stand_in_models")
def test_the_command_sends_nothing_without_a_cap(tmp_path, monkeypatch):
    model = ScriptedModel(label_correctly)
    monkeypatch.setattr("memory_core.memory.connect", lambda _: model)
    archive = ["--archive", tmp_path / "a"]
    run("ingest", write_desk(tmp_path / "desk.jsonl"), *archive)
    assert "threadback scan complaint '--question=What is the main complaint" in run("ask", TOP, *archive).stdout
    scan = ["scan", "complaint", *archive, "--model", "openai:gpt-5.4-mini"]
    assert "Add --question" in run(*scan).stderr
    assert ("Nothing was sent" in run(*scan, "--question", "Why?").stderr, model.requests) == (True, [])
    assert (
        json.loads(run(*scan, "--question", "Why?", "--until", "2026-03-31", "--max-usd", 1, "--json").stdout)[
            "report"
        ]["messages"]
        == 51
    )
    assert "51 messages will go" in run(*scan).stderr
    assert run("scan", *archive).stdout == "complaint (per conversation): Why?\n"
    run("scan", "complaint", "--delete", *archive)
    assert json.loads(run("scan", *archive, "--json").stdout) == []


def test_a_list_by_words_offers_the_scan_that_then_lists_by_meaning(desk):
    question = "Give me everything about the parcel"
    by_words = desk.ask(question)
    assert (by_words.value, by_words.scan.per, by_words.scan.labels) == (5, "message", ("yes", "no"))
    desk.scan(by_words.scan, labeller(), max_usd=1)
    by_meaning = desk.ask(question)
    assert (by_meaning.value, by_meaning.scan, "model-labelled" in by_meaning.answer) == (15, None, True)
    assert desk.ask("How many messages mention parcel?").value == 5
    assert desk.ask("Give me everything about the length").scan is None


@pytest.mark.parametrize(
    "question",
    [
        "What did customers complain about most in March? Give me five.",
        "What was the top complaint in March?",
        "Which five complaints did customers raise most in March?",
    ],
)
def test_other_wordings_propose_and_then_use_the_same_scan(desk, question):
    scan = desk.ask(question).scan
    assert (scan.name, scan.per) == ("complaint", "conversation")
    desk.scan(scan, labeller(), max_usd=1)
    assert figures(desk.ask(question)) == ["late delivery: 8", "damaged item: 3", "double charge: 2"]


def test_a_correction_changes_its_own_row_and_may_give_a_new_label(desk):
    desk.scan(COMPLAINT, labeller(), max_usd=1)
    (first, one), (second, twin), *_ = desk.labels.rows("complaint", "damaged item", 5).items()
    assert one.text == twin.text
    desk.labels.correct("complaint", second, "Wrong colour")
    assert list(desk.labels.rows("complaint", "Wrong colour", 5)) == [second]
    assert first in desk.labels.rows("complaint", "damaged item", 5)


def test_a_refusal_is_reported_as_one(desk):
    summary = desk.scan(COMPLAINT, ScriptedModel(ModelError("refusal", "It declined.")), max_usd=1).summary()
    assert ("The model refused 1 call" in summary, "notes" in summary) == (True, False)
