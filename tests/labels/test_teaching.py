import json

import numpy as np
import pytest

from memory_core import Filters, Scan, ThreadbackError
from memory_core.labels.learning import Learner, Mark
from memory_core.llm import ModelError
from memory_core.timeline.events import unit
from tests.labels.shop import knows_lamps, number_of, subject_of, teach, ticket, write_shop
from tests.labels.test_themes import SIZES, given
from tests.scripted import ScriptedModel
from tests.upkeep.contents import run

LAMPS = {number for number in range(120) if subject_of(number) == "lamp"}
BROKEN = Scan(name="broken", question="Is a lamp cracked or broken?", labels=("yes", "no"))


def yeses(memory, name="breakage"):
    return {number for number, label in given(memory, name).items() if label == "yes"}


def taught(vectors, truth, rounds):
    marks, counts = {}, []
    for _ in range(rounds):
        learner = Learner(vectors, unit(vectors[truth][:3].mean(axis=0)), marks)
        counts.append(learner.count)
        for place, is_drawn in learner.next(10).items():
            marks[place] = Mark(bool(truth[place]), learner.scores[place] if learner.is_taught else None, is_drawn)
    return counts


def test_a_few_marks_label_the_rest_and_the_answer_says_who_taught_it(backend, shop):
    lessons = teach(shop)
    offered = [one.id for lesson in lessons for one in lesson.next]
    assert (len(set(offered)), yeses(shop)) == (40, LAMPS)
    assert (lessons[0].count, lessons[0].low, lessons[0].high) == (0, 0, 120)
    last = lessons[-1]
    assert last.low <= last.count == SIZES["lamp"] <= last.high < 2 * last.count
    trace = shop.ask("How many breakage tickets are there?")
    assert trace.value == last.count
    assert "taught by you, with 30 marks" in trace.answer
    assert f"probably {last.low} to {last.high} (a 95% interval)" in trace.answer


def test_a_label_with_no_yes_yet_counts_nothing(shop):
    lesson = shop.labels.teach("breakage", "zebra")
    assert shop.ask("How many breakage tickets are there?").found is False
    shop.labels.teach("breakage", no=[one.id for one in lesson.next])
    assert shop.ask("How many breakage tickets are there?").found is False


def test_once_every_row_is_marked_the_count_is_exact(shop):
    last = teach(shop, rounds=12)[-1]
    assert (last.next, last.low, last.count, last.high) == ([], *[SIZES["lamp"]] * 3)


@pytest.mark.parametrize("seed", range(3))
def test_the_interval_narrows_where_the_vectors_show_the_label_and_stays_wide_where_they_do_not(seed):
    random = np.random.default_rng(seed)
    kinds = random.integers(20, size=2000)
    vectors = unit(random.normal(size=(20, 64))[kinds] + random.normal(size=(2000, 64)))
    first, *_, last = taught(vectors, kinds == 0, 12)[1:]
    assert last.low <= (kinds == 0).sum() <= last.high
    assert last.high - last.low < first.high - first.low
    hidden = random.random(2000) < 0.4
    last = taught(vectors, hidden, 12)[-1]
    assert last.low <= hidden.sum() <= last.high


def test_later_imports_are_labelled_and_a_yes_outlasts_its_conversation_s_growth(shop, tmp_path):
    first = number_of(next(one for one in teach(shop)[0].next if number_of(one) in LAMPS))
    grown = [*ticket(first), ticket(first)[3] | {"text": "Done."}]
    shop.ingest(write_shop(tmp_path / "later.jsonl", (), [*ticket(200, "lamp"), *ticket(201, "parcel"), *grown]))
    lesson = shop.labels.teach("breakage")
    assert (yeses(shop), lesson.rows, lesson.marks) == (LAMPS | {200}, 122, 30)
    assert "Of all 122 conversations" in shop.ask("How many breakage tickets are there?").answer


def test_a_correction_is_a_mark_and_goes_by_its_row(shop):
    teach(shop)
    row_id, message = next(iter(shop.labels.rows("breakage", "no", 1).items()))
    shop.labels.correct("breakage", row_id, "yes")
    assert number_of(message) in yeses(shop)
    shop.labels.undo("breakage")
    assert yeses(shop) == LAMPS


def test_what_cannot_be_taught_is_refused_and_changes_nothing(shop):
    before = teach(shop, rounds=1)[-1]
    refused = {
        "Say what it is about": {"name": "other"},
        "in a few words": {"name": "other", "about": " "},
        "column called": {"name": "speaker", "about": "x"},
        "already asks": {"name": "breakage", "about": "something else"},
        "both yes and no": {"name": "breakage", "yes": [1], "no": [1]},
        "no conversation with the message 1000000": {"name": "breakage", "yes": [1, 10**6]},
    }
    for problem, arguments in refused.items():
        with pytest.raises(ThreadbackError, match=problem):
            shop.labels.teach(**arguments)
    assert (shop.labels.teach("breakage"), len(shop.browser.scan_summaries())) == (before, 1)


def test_a_stock_phrase_is_offered_once(shop):
    offered = [one.text for one in shop.labels.teach("apology", "very sorry to hear that", per="message").next]
    assert [text.startswith("I am very sorry") for text in offered].count(True) == 1


def test_teaching_waits_for_the_vectors(memory, tmp_path):
    memory.ingest(write_shop(tmp_path / "shop.jsonl"), quick=True)
    with pytest.raises(ThreadbackError, match="still making them"):
        memory.labels.teach("breakage", "broken")


def test_a_count_of_what_people_ask_offers_teaching_beside_the_count_of_its_words(shop):
    trace = shop.ask("How many tickets ask to redeem?")
    assert (trace.found, trace.teachable.name, trace.teachable.per) == (False, "ask to redeem", "conversation")
    assert f"mentions “redeem”: {len(list(shop.search('redeem')))}." in trace.answer
    teach(shop, "voucher", name=trace.teachable.name)
    assert shop.ask("How many tickets ask to redeem?").value == SIZES["voucher"]


def test_the_command_offers_messages_and_takes_their_ids(stand_in_models, tmp_path):
    where = "--archive", tmp_path / "archive"
    run("ingest", write_shop(tmp_path / "shop.jsonl"), *where)
    state = json.loads(run("teach", "lamps", "--about", "lamp", "--per", "message", *where, "--json").stdout)
    marks = [part for one in state["next"] for part in ("--yes" if "lamp" in one["text"] else "--no", one["id"])]
    state = json.loads(run("teach", "lamps", *marks, *where, "--json").stdout)
    assert (len(state["next"]), state["low"] <= SIZES["lamp"] <= state["high"]) == (10, True)
    assert "95% interval" in run("teach", "lamps", *where).stdout


def test_a_model_teaches_for_a_fifth_of_the_tokens_and_its_agreement_is_measured(memory, tmp_path):
    memory.ingest(write_shop(tmp_path / "shop.jsonl", (), [ticket(number)[2] for number in range(1300)]))
    model = knows_lamps()
    whole, sample = memory.estimate_scan(BROKEN, model), memory.estimate_scan(BROKEN, model, learn=True)
    assert (sample.input_tokens <= whole.input_tokens / 5, model.requests) == (True, [])
    report = memory.scan(BROKEN, model, max_usd=1, learn=True)
    assert report.messages <= sample.messages
    assert yeses(memory, "broken") == {number for number in range(1300) if subject_of(number) == "lamp"}
    answer = memory.ask("How many broken tickets are there?").answer
    assert "model-labelled, by openai:gpt-5.4-mini. A classifier labelled the other" in answer
    assert "the model agreed with 20 of 20 labelled yes and 20 of 20 labelled no" in answer
    assert memory.estimate_scan(BROKEN, model).messages == whole.messages - report.messages


def test_a_run_that_fails_keeps_what_it_paid_for_and_claims_no_agreement(shop):
    model = ScriptedModel(knows_lamps()._replies[0], ModelError("auth", "The key was refused."))
    assert shop.scan(BROKEN, model, max_usd=1, learn=True).error
    assert "has not been measured yet" in shop.browser.scan_summaries()[0].note


@pytest.mark.parametrize("changes", [{"labels": ()}, {"filters": Filters(speakers="Priya")}])
def test_only_a_yes_or_no_of_the_whole_archive_is_learnt(memory, changes):
    with pytest.raises(ThreadbackError, match="Only a yes-or-no scan"):
        memory.estimate_scan(BROKEN.model_copy(update=changes), knows_lamps(), learn=True)
