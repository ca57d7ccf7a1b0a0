from dataclasses import replace
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory_core import Filters, Memory, ThreadbackError
from memory_core.ask.local.stating import _whole_list
from memory_core.reports.wording import provenance
from tests.archives import ENCODERS, FLAT, screenshot, texts, unavailable, write_chat


def test_the_answer_is_a_few_words_then_their_sentence_and_costs_nothing(flat):
    trace = flat.ask("Who repairs boilers?", method="reconstruct")
    assert (trace.answer, trace.answer_kind) == (
        "Yusuf: “Yusuf repaired the boiler yesterday. It costs £180.” [1]",
        "quotation",
    )
    assert (trace.found, trace.usage.calls, trace.usage.cost_usd, trace.messages_total) == (True, 0, 0, len(FLAT))


def test_steps_are_reported_as_they_happen_each_with_a_reason(flat):
    seen = []
    trace = flat.ask("Who repaired the boiler?", on_step=lambda step: seen.append(step.tool))
    assert seen == [step.tool for step in trace.steps]
    assert all(step.reason for step in trace.steps)


def test_a_reply_is_found_through_the_question_before_it(flat):
    assert "Pepper, obviously." in texts(flat.ask("What is the name of the kitten?"))[:2]


def test_an_id_is_matched_exactly(flat):
    assert texts(flat.ask("What happened to ZX-4417?"))[0] == FLAT[6][2]


@pytest.mark.parametrize(
    ("question", "text"),
    [("房租是多少？", "这个月的房租涨到三千了"), ("家賃はいくら？", "来月から家賃が八万円になります")],
)
def test_two_character_words_are_found(flat, add, question, text):
    add(("2025-07-01T10:00", "Li", text), ("2025-08-01T10:00", "Li", "明天去银行吧"), quick=True)
    assert texts(flat.ask(question))[0] == text


def test_the_named_speaker_is_preferred(memory, add):
    add(("2025-01-01T10:00", "Ana", "I play the cello."), ("2025-02-01T10:00", "Ben Ito", "I play the oboe."))
    assert "oboe" in memory.ask("What does Ben play?").answer
    assert "cello" in memory.ask("what does ana play?").answer


def test_a_common_word_is_not_taken_for_a_speaker(memory, add):
    add(("2025-01-01T10:00", "Bill", "It was a high wall."), ("2025-02-01T10:00", "Ana", "The bill was £90."))
    queries = [
        memory.ask(question).steps[0].arguments["query"] for question in ("Was the bill high?", "Was Bill high?")
    ]
    assert queries == ["Was the bill high?", "Was high?"]


@pytest.mark.parametrize(
    ("month", "dish"), [("in March", "risotto"), ("in May 2025", "ramen"), ("before 2025", "stew")]
)
def test_a_date_in_the_question_picks_among_like_messages(memory, add, month, dish):
    days = {"2024-11-02": "stew", "2025-03-04": "risotto", "2025-05-20": "ramen"}
    add(*((f"{day}T19:00", "Ana", f"I cooked {food}.") for day, food in days.items()))
    assert dish in memory.ask(f"What did Ana cook {month}?").answer


def test_when_is_answered_with_the_day_it_happened_not_the_day_it_was_said(flat):
    trace = flat.ask("When did Noor adopt a greyhound?")
    assert trace.answer.startswith("15 March 2025: ")
    assert trace.evidence[0].time.date() == date(2025, 3, 20)
    assert str(*trace.evidence[0].happened) == "15 March 2025 (“last Saturday”)"
    assert flat.ask("When was the parcel late?").answer.startswith("Said on 20 March 2025: ")


def test_the_latest_statement_leads_and_the_earlier_one_is_marked(flat):
    trace = flat.ask("What is the Wi-Fi password?")
    assert "cedar-902" in trace.answer
    (old,) = (item for item in trace.evidence if "walnut" in item.text)
    assert old.superseded == ["wifi password “walnut-77” was superseded by “cedar-902” (9 May 2025)"]


def test_as_of_a_date_later_messages_are_unknown(flat):
    for trace in (
        flat.ask("Where does Ines live?", as_of=date(2025, 3, 1)),
        flat.ask("Where does Ines live as of 1 March 2025?"),
    ):
        assert "Porto" in trace.answer
        assert all(item.time.date() <= date(2025, 3, 1) and not item.superseded for item in trace.evidence)


@pytest.mark.parametrize("question", ["What happened to QQ-9035?", "Which opera premiered in Vienna?"])
def test_not_found_says_what_was_searched(flat, question):
    trace = flat.ask(question)
    assert (trace.found, trace.citations) == (False, [])
    assert trace.answer.startswith("Not found.")
    assert f"Searched 11 messages for “{question}”" in trace.answer


def test_not_found_by_wording_alone_says_so(flat):
    assert "may say it in other words" in flat.ask("Which opera premiered in Vienna?").answer


def test_an_empty_archive_finds_nothing(memory):
    assert not memory.ask("Anything?").found


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " "}, "empty"),
        ({"question": "x" * 3000}, "Shorten"),
        ({"question": "x", "method": "y"}, "no method"),
    ],
)
def test_a_bad_question_is_explained(memory, arguments, message):
    with pytest.raises(ThreadbackError, match=message):
        memory.ask(**arguments)


WORDS = [
    "Ines",
    "boiler",
    "the man who",
    "ZX-4417",
    '"',
    "*",
    "NEAR(",
    "%",
    "'; DROP TABLE cue;",
    "家賃",
    "\ud83d",
    "\0",
]
WORDS += [
    "in March",
    "before 0001",
    "as of 9999-12-31",
    "since 2020",
    "when",
    "how much",
    "now",
    "🙂",
    "-",
    "the day of",
]


@settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=st.lists(st.sampled_from(WORDS), max_size=5), limit=st.integers(1, 12))
def test_any_question_gives_a_trace_whose_evidence_the_hops_reach(flat, words, limit):
    trace = flat.ask(" ".join(words) + "?", evidence=limit)
    assert len({item.id for item in trace.evidence}) == len(trace.evidence) <= limit
    assert all(1 <= number <= len(trace.evidence) for number in trace.citations)
    reached = {"question"}
    for step in trace.steps:
        for _ in step.hops:
            reached |= {hop.target for hop in step.hops if hop.source in reached}
    assert reached == {node.id for node in trace.nodes}
    assert {f"message:{item.id}" for item in trace.evidence} <= reached


def test_a_time_of_which_the_archive_knows_nothing_is_not_found(flat):
    assert flat.ask("Who repaired the boiler in August 2019?").answer.startswith(
        "Not found. Nothing is dated August 2019."
    )


def test_a_quoted_date_counts_from_its_message(memory, add):
    add(("2025-03-03T10:00", "Mum", "My appointment is next Tuesday."), ("2025-06-01T10:00", "Sara", "Hello."))
    assert memory.ask('When is the appointment? She said "next Tuesday".').answer.startswith("11 March 2025")


def test_a_photographed_password_replaces_a_typed_one(memory, tmp_path):
    (folder := tmp_path / "in").mkdir()
    turns = [("2025-01-01T10:00", "Sara", "The Wi-Fi password is maple-44"), ("2025-02-01T10:00", "Jo", "", "a.png")]
    write_chat(folder / "chat.jsonl", turns)
    (folder / "a.png").write_bytes(screenshot("Wi-Fi password: Kx7-plum", "Error code: 500"))
    memory.ingest(folder)
    trace = memory.ask("What is the Wi-Fi password?")
    assert "Kx7-plum" in trace.answer
    assert trace.evidence[1].superseded == ["wifi password “maple-44” was superseded by “Kx7-plum” (1 Feb 2025)"]
    assert "check the characters" in provenance(trace)


def test_a_long_message_is_quoted_at_its_best_sentence(memory, add):
    add(("2025-01-01T10:00", "Ana", "We walked along the shore. " * 10 + "The spare key is under the blue flowerpot."))
    assert memory.ask("Where is the spare key?").statements[0].sentence == "The spare key is under the blue flowerpot."


def test_an_answer_that_an_image_could_overturn_counts_the_missing_ones(memory, tmp_path):
    turns = [
        ("2025-01-01T10:00", "Dec", "I will pay my half on Friday."),
        ("2025-01-03T10:00", "Dec", "There", "lost.png"),
        ("2025-01-04T10:00", "Ana", "Lovely day", "gone.png"),
    ]
    memory.ingest(write_chat(tmp_path / "chat.jsonl", turns))

    def missing(question, **options):
        return [notice for notice in memory.ask(question, **options).notices if "not in the exports" in notice]

    assert missing("Did Dec ever pay his half?") == ["Not read, since they are named but not in the exports: 2 images."]
    assert "1 image." in missing("What became of order 77120?", filters=Filters(speakers="Ana"))[0]
    assert missing("What will Dec pay?") == []


def test_a_question_without_its_mark_is_no_answer(memory, add):
    add(("2025-01-01T10:00", "Dec", "whats the door code again"), ("2025-01-01T10:02", "Ana", "the code is kettle"))
    assert memory.ask("What is the door code?").answer == "kettle: “the code is kettle” [1]"


def test_a_reported_next_tuesday_counts_from_its_message(memory, add):
    add(("2025-06-12T10:00", "Mum", "My appointment is next Tuesday."), ("2025-09-01T10:00", "Dec", "Back to work."))
    trace = memory.ask("Mum said her appointment was next Tuesday. When is that?")
    assert trace.answer.startswith("17 June 2025: ")


def test_each_message_is_drawn_as_found_by_one_step(flat):
    hops = [(hop.target, step.tool) for step in flat.ask("Who repaired the boiler?").steps for hop in step.hops]
    messages = [target for target, _ in hops if target.startswith("message:")]
    assert len(messages) == len(set(messages)) > 1
    assert ("message:4", "search") in hops


def test_turns_of_one_exchange_stand_together_in_order(flat):
    trace = flat.ask("What is the name of the kitten?")
    assert [trace.evidence[number - 1].text for number in trace.exchanges[0]] == [text for _, _, text in FLAT[:3]]


@pytest.mark.parametrize(
    "question",
    [
        "How many times was the boiler repaired?",
        "Which was repaired more often, the boiler or the roof?",
        "Summarise the boiler repair.",
    ],
)
def test_a_count_a_comparison_or_a_summary_never_gets_a_quotation(flat, question):
    trace = flat.ask(question)
    assert (trace.outcome, trace.citations) == ("not_sure", [])
    assert FLAT[3][2] in texts(trace)


def test_a_promise_does_not_pass_for_its_outcome(memory, add):
    add(("2025-01-01T10:00", "Declan", "I will pay my half on Friday."))
    assert memory.ask("Did Declan pay his half?").outcome == "not_sure"
    assert memory.ask("When will Declan pay his half?").answer.startswith("3 January 2025")


def test_a_request_is_no_proof_that_anyone_agreed(memory, add):
    add(("2025-01-01T10:00", "Elin", "The guide is done."), ("2025-06-01T10:00", "Tom", "Can we approve a discount?"))
    assert memory.ask("Did anyone approve the discount?").outcome == "not_sure"


def test_a_ticket_that_gives_its_id_once_is_read_on(memory, tmp_path):
    ticket = [
        ("2025-01-01T10:00", "Vic", "Order 70315 came in two pieces."),
        ("2025-01-01T13:00", "Tom", "Sorry."),
        ("2025-01-01T13:01", "Vic", "Well?"),
        ("2025-01-01T13:05", "Tom", "A new one goes out on Friday, at no charge."),
    ]
    other = [("2025-01-02T10:00", "Mo", "Order 70351 is late."), ("2025-01-02T10:09", "Tom", "I promise a voucher.")]
    memory.ingest(write_chat(tmp_path / "a.jsonl", ticket, "A"), write_chat(tmp_path / "b.jsonl", other, "B"))
    assert set(texts(memory.ask("What did we promise on order 70315?", evidence=4))) == {text for *_, text in ticket}


def test_code_is_given_whole(memory, add):
    block = "```sql\nSELECT a,\n  b[1]\n```"
    add(("2025-01-01T10:00", "Ana", f"The invoice query:\n{block}"), ("2025-03-01T10:00", "Ben", "Lunch is ready."))
    assert memory.ask("Where is the invoice query?").answer == f"{block}\n[1]"


def test_a_record_is_quoted_without_the_phone_s_clock(memory, tmp_path):
    (folder := tmp_path / "in").mkdir()
    turns = [("2025-01-01T10:00", "Ana", "Ordered", "a.png"), ("2025-03-01T10:00", "Ben", "Lunch is ready.")]
    write_chat(folder / "chat.jsonl", turns)
    (folder / "a.png").write_bytes(screenshot("12:07 ı", "Order KD-55012", "Twine"))
    memory.ingest(folder)
    assert memory.ask("KD-55012").statements[0].sentence == "Order KD-55012\nTwine"
    assert "Ana: “Order KD-55012 Twine”" in memory.ask("Show me the screenshot of KD-55012").answer


@pytest.mark.parametrize(("model", "notice"), [("reader", "Without the reader"), ("reranker", "not read closely")])
def test_without_a_model_that_reads_the_evidence_is_found_and_nothing_is_stated(tmp_path, model, notice):
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, **{model: lambda: unavailable(model)})) as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", FLAT))
        trace = memory.ask("Who repaired the boiler?")
    assert texts(trace)[0] == FLAT[3][2]
    assert notice in trace.notices[0]
    assert not trace.found


@pytest.mark.parametrize(
    ("sentence", "whole"),
    [("She does Mondays, Fridays and Sundays", "Mondays, Fridays and Sundays"), ("Sorry, Fridays and Sundays", None)],
)
def test_the_end_of_a_list_of_names_is_stated_with_its_start(sentence, whole):
    assert _whole_list("Fridays and Sundays", sentence) == (whole or "Fridays and Sundays")


@pytest.mark.parametrize(
    ("question", "is_of_themes"),
    [
        ("What does Noor talk about?", True),
        ("What are Noor's main topics?", True),
        ("What is Noor's reason for getting into running?", False),
        ("What do Noor and Marek both have in common?", False),
    ],
)
def test_a_question_about_a_person_is_of_themes_only_if_it_speaks_of_their_talk(
    flat, monkeypatch, question, is_of_themes
):
    asked = []
    monkeypatch.setattr("memory_core.ask.router.themes_answer", lambda _, wanted, __: asked.append(wanted))
    flat.ask(question)
    assert bool(asked) == is_of_themes
