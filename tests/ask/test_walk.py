import json
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory_core import Filters, ThreadbackError
from memory_core.reports.wording import provenance
from tests.archives import FLAT, screenshot, texts, write_chat
from tests.readers.samples import conversation, turn


def paths(trace):
    """Each hop as (kind, label) pairs."""
    nodes = {node.id: (node.kind, node.label) for node in trace.nodes}
    return [(nodes[hop.source], nodes[hop.target]) for step in trace.steps for hop in step.hops]


def test_the_answer_is_a_labelled_quotation_and_costs_nothing(flat):
    trace = flat.ask("Who repairs boilers?", method="reconstruct")
    assert (trace.answer, trace.answer_kind) == (
        "“Yusuf repaired the boiler yesterday. It cost £180.” [1]",
        "quotation",
    )
    assert (trace.found, trace.usage.calls, trace.usage.cost_usd, trace.messages_total) == (True, 0, 0, len(FLAT))


def test_the_walk_goes_from_cue_through_tag_to_message(flat):
    hops = paths(flat.ask("Who repaired the boiler?"))
    assert (("question", "Question"), ("cue", "boiler")) in hops
    assert (("cue", "boiler"), ("tag", "repair")) in hops
    assert any(source == ("tag", "repair") and "Yusuf" in target[1] for source, target in hops)


def test_steps_are_reported_as_they_happen_each_with_a_reason(flat):
    seen = []
    trace = flat.ask("Who repaired the boiler?", on_step=lambda step: seen.append(step.tool))
    assert seen == [step.tool for step in trace.steps]
    assert all(step.reason for step in trace.steps)


def test_a_name_found_on_the_way_is_the_next_cue(flat):
    trace = flat.ask("Where is the man who repaired the boiler?")
    assert texts(trace)[:2] == [FLAT[3][2], FLAT[7][2]]
    assert "Tavira" in trace.answer
    assert trace.citations == [1, 2]
    assert any(source[0] == "message" and target == ("cue", "Yusuf") for source, target in paths(trace))


def test_a_day_found_on_the_way_is_the_next_cue(flat, add):
    add(("2025-02-10T21:00", "Watch", "Steps 8,120"), ("2025-02-12T21:00", "Watch", "Steps 300"), conversation="Health")
    assert texts(flat.ask("How many steps on the day that Yusuf repaired the boiler?"))[1] == "Steps 8,120"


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
    assert flat.ask(question).answer == f"“{text}” [1]"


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
    assert "Lisbon" in flat.ask("Where does Ines live?").answer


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


def test_what_one_person_did_is_no_answer_about_another(flat):
    trace = flat.ask("When did Marek adopt a greyhound?")
    assert not trace.found
    assert "Noor" in trace.answer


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


def test_the_few_messages_on_one_id_are_all_quoted(memory, add):
    add(
        ("2025-01-01T10:00", "Hana", "The order number is 48213."),
        ("2025-01-01T10:05", "Jo", "For 48213 we will credit £15."),
    )
    assert memory.ask("What did we promise on order 48213?").answer.count("48213") == 2


def test_a_quoted_date_counts_from_its_message(memory, add):
    add(("2025-03-03T10:00", "Mum", "My appointment is next Tuesday."), ("2025-06-01T10:00", "Sara", "Hello."))
    assert memory.ask('When is the appointment? She said "next Tuesday".').answer.startswith("11 March 2025")


def test_an_image_s_message_is_quoted_though_it_asks_and_its_total_when_that_is_wanted(memory, tmp_path):
    (folder := tmp_path / "in").mkdir()
    turns = [
        ("Here is my whiteboard, can you read it?", "a.png"),
        ("Plumber came, paid him.", "b.png"),
        ("Lunch is ready.", ""),
    ]
    write_chat(folder / "chat.jsonl", [("2025-01-01T10:00", "Sara", *turn) for turn in turns])
    (folder / "a.png").write_bytes(screenshot("Sprint plan"))
    (folder / "b.png").write_bytes(screenshot("Parts £36.40", "Total £186.40"))
    memory.ingest(folder)
    assert "whiteboard" in memory.ask("Which chat had my whiteboard?").answer
    assert memory.ask("How much was the plumber?").answer == "“Total £186.40” [1]"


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


def test_a_request_is_no_proof_that_anyone_agreed(memory, add):
    add(("2025-01-01T10:00", "Elin", "I will write the guide."), ("2025-06-01T10:00", "Tom", "May we give a discount?"))
    question = "Did anyone approve the discount?"
    assert memory.ask("What about the discount?").answer.startswith("“May we")
    assert "none has the word “approve”" in memory.ask(question).answer
    add(("2025-06-02T10:00", "Sara", "The discount is approved."))
    assert memory.ask(question).answer.startswith("“The discount is approved.”")


def test_the_code_that_worked_is_the_last_before_those_words(memory, add):
    blocks = ["```sql\nSELECT a\n```", "```sql\nSELECT a,\n  b[1]\n```"]
    turns = [f"Try:\n{blocks[0]}", "It fails.", f"Then:\n{blocks[1]}", "That query finally worked."]
    add(*((f"2025-01-01T10:0{minute}", "Ana", text) for minute, text in enumerate(turns)))
    trace = memory.ask("Where is the query that finally worked?", evidence=1)
    assert (trace.answer, trace.evidence[0].text) == (f"{blocks[1]}\n[1]", turns[2])
    assert memory.ask("Who said the query worked?").answer.startswith("“That query")


def test_two_apps_are_quoted_side_by_side(memory, tmp_path):
    chatgpt = conversation(turn("user", "Can I end my lease?"), turn("assistant", "Yes, give notice."))
    turns = [{"sender": "human", "text": "Lease help"}, {"sender": "assistant", "text": "Keep the lease, and sublet."}]
    (tmp_path / "a.json").write_text(json.dumps([chatgpt]))
    (tmp_path / "b.json").write_text(json.dumps([{"uuid": "k", "name": "Flat", "chat_messages": turns}]))
    memory.ingest(tmp_path / "a.json", tmp_path / "b.json")
    assert memory.ask("Did ChatGPT and Claude advise differently on my lease?").answer.splitlines() == [
        "assistant (ChatGPT): “Yes, give notice.” [1]",
        "assistant (Claude): “Keep the lease, and sublet.” [2]",
    ]
    assert not memory.ask("What did ChatGPT and Claude say of zymurgy?").found


def test_a_promise_does_not_pass_for_its_outcome(memory, add):
    add(("2025-01-01T10:00", "Declan", "I will pay my half on Friday."))
    assert "only a promise" in memory.ask("Did Declan ever pay his half?").notices[0]
    assert memory.ask("When will Declan pay?").notices == []


def test_a_long_message_is_quoted_at_its_best_sentence(memory, add):
    add(("2025-01-01T10:00", "Ana", "We walked along the shore. " * 10 + "The spare key is under the blue flowerpot."))
    assert memory.ask("Where is the spare key?").answer == "“The spare key is under the blue flowerpot.” [1]"


def test_a_ticket_that_gives_its_id_once_is_read_on_past_the_greeting(memory, tmp_path):
    ticket = [
        ("2025-01-01T10:00:00", "Vic", "Order 70315 came in two pieces."),
        (
            "2025-01-01T10:00:03",
            "Pip",
            "Hello! Somebody from our friendly team will be along to help you very shortly.",
        ),
        ("2025-01-01T13:00:00", "Tom", "Sorry."),
        ("2025-01-01T13:01:00", "Vic", "Well?"),
        ("2025-01-01T13:05:00", "Tom", "A new one goes out on Friday, at no charge."),
    ]
    other = [("2025-01-02T10:00", "Mo", "Order 70351 is late."), ("2025-01-02T10:09", "Tom", "I promise a voucher.")]
    memory.ingest(write_chat(tmp_path / "a.jsonl", ticket, "A"), write_chat(tmp_path / "b.jsonl", other, "B"))
    trace = memory.ask("What did we promise on order 70315?")
    assert [line.rpartition(" [")[0] for line in trace.answer.splitlines()] == [
        f"{speaker}: “{text}”" for _, speaker, text in ticket[::2]
    ]


def test_code_that_failed_gives_way_to_code_that_was_praised_or_says_that_none_was(memory, add):
    add(
        ("2025-01-01T10:00", "assistant", "This SQL query should work:\n```sql\nSELECT 1;\n```"),
        ("2025-01-01T10:01", "user", "That SQL query didn't work."),
    )
    question = "Where is the SQL query that finally worked?"
    assert memory.ask(question).notices == ["No reply was found that says that this code worked."]
    add(
        ("2025-03-01T10:00", "assistant", "Then:\n```sql\nSELECT 2;\n```"),
        ("2025-03-01T10:01", "user", "That did it! Can you explain why?"),
    )
    assert (
        memory.ask(question).answer
        == "```sql\nSELECT 2;\n```\n[1]\nThe reply was “That did it! Can you explain why?” [2]"
    )


def test_a_receipt_stands_beside_an_estimate_and_a_later_photograph_beside_a_typed_value(memory, tmp_path):
    (folder := tmp_path / "in").mkdir()
    turns = [
        ("2025-01-01T10:00", "Ana", "The glazier will want us to pay about £250."),
        ("2025-01-01T15:00", "Ana", "All done", "bill.png"),
        ("2025-02-01T10:00", "Ben", "The gate code is now the word otter."),
        ("2025-03-01T10:00", "Ben", "Use this", "card.png"),
    ]
    write_chat(folder / "chat.jsonl", turns, "House")
    (folder / "bill.png").write_bytes(screenshot("Pane & Sons", "Glass 150.00", "TOTAL £212.00"))
    (folder / "card.png").write_bytes(screenshot("Gate", "heron"))
    memory.ingest(folder)
    paid, code = memory.ask("How much did we pay the glazier?"), memory.ask("What is the current gate code?")
    assert paid.answer.splitlines()[1:] == ["On a receipt headed “Pane & Sons”: “TOTAL £212.00” [2]"]
    assert code.answer.splitlines()[1:] == ["In a later image, of 1 Mar 2025: “Gate / heron” [2]"]


@pytest.mark.parametrize(("shown", "is_quoted"), [("Order not placed", False), ("Gate heron", True)])
def test_a_later_image_of_another_chat_must_share_a_word_with_the_question(memory, tmp_path, shown, is_quoted):
    (folder := tmp_path / "in").mkdir()
    write_chat(folder / "house.jsonl", [("2025-02-01T10:00", "Ben", "The gate code is now the word otter.")], "House")
    write_chat(folder / "shop.jsonl", [("2025-03-01T10:00", "Ana", "Look at this", "card.png")], "Shop")
    (folder / "card.png").write_bytes(screenshot(shown))
    memory.ingest(folder)
    trace = memory.ask("What is the current gate code?")
    assert len(trace.evidence) == 2
    assert (shown in trace.answer) == is_quoted


@pytest.mark.parametrize("sees", [True, False])
def test_a_question_for_a_photo_is_answered_with_one_and_its_chat(memory, tmp_path, monkeypatch, sees):
    if not sees:
        monkeypatch.setenv("THREADBACK_IMAGE_MODEL", "off")
    (folder := tmp_path / "in").mkdir()
    write_chat(folder / "a.jsonl", [("2025-01-01T10:00", "Ana", "I fear whiteboard interviews.")], "Jobs")
    write_chat(folder / "b.jsonl", [("2025-02-01T10:00", "Ana", "From our meeting", "a.png")], "Sprint")
    (folder / "a.png").write_bytes(screenshot("Ship on Friday"))
    memory.ingest(folder)
    trace = memory.ask("Which chat had my whiteboard photo?")
    assert trace.answer.startswith("In “Sprint”: “From our meeting”")
    assert any("only a guess" in notice for notice in trace.notices) is not sees
    assert not any("only a guess" in notice for notice in memory.ask("Which photo says Friday?").notices)


def test_later_statements_on_the_same_thing_stand_beside_an_old_one(memory, add):
    add(
        ("2025-03-09T10:00", "Nora", "Launch date for Atlas is 15 September."),
        ("2025-07-21T10:00", "Nora", "We are moving Atlas to 6 October."),
        ("2025-08-18T10:00", "Jo", "Could Atlas launch on 29 September?"),
        ("2025-09-16T10:00", "Nora", "After all that, Atlas goes live on 27 October."),
        ("2025-09-28T10:00", "Jo", "The newsletter is out on 12 October."),
    )
    assert [line.rpartition(" [")[0] for line in memory.ask("What is the launch date now?").answer.splitlines()] == [
        "“Launch date for Atlas is 15 September.”",
        "Said later, on 16 Sep 2025: “After all that, Atlas goes live on 27 October.”",
        "Said later, on 21 Jul 2025: “We are moving Atlas to 6 October.”",
    ]


def test_a_date_that_was_moved_stands_beside_the_first_one(memory, add):
    add(
        ("2025-03-09T10:00", "Nora", "Launch date for Atlas is 15 September."),
        ("2025-07-21T10:00", "Nora", "We are moving Atlas to 6 October."),
        ("2025-08-18T10:00", "Jo", "Atlas has a new logo."),
        ("2025-09-28T10:00", "Jo", "The newsletter is out on 12 October."),
    )
    assert memory.ask("When is the launch date for Atlas?").answer.splitlines()[1:] == [
        "Said later, on 21 Jul 2025: “We are moving Atlas to 6 October.” [2]"
    ]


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
    assert memory.ask("What is the door code?").answer.startswith("“the code is kettle”")


def test_a_reported_next_tuesday_counts_from_its_message(memory, add):
    add(("2025-06-12T10:00", "Mum", "My appointment is next Tuesday."), ("2025-09-01T10:00", "Dec", "Back to work."))
    trace = memory.ask("Mum said her appointment was next Tuesday. When is that?")
    assert trace.answer.startswith("17 June 2025: ")
