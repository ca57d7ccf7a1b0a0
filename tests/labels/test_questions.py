import json
from datetime import date

import pytest

from memory_core import Filters, ThreadbackError
from tests.archives import FLAT, screenshot, write_chat
from tests.desk import write_desk
from tests.scripted import ScriptedModel, calls

VALUES = {
    "How many messages mention refund?": 10,
    "How many chats mention refund in April?": 5,
    "How often is refund mentioned?": 10,
    'How many tickets mention "gift cards"?': 5,
    'How many messages say "refund" or "parcel"?': 10,
    "How many messages mention refund or parcel?": 15,
    "How many messages mention refund but not lamp?": 5,
    "How many messages mention zebras?": 0,
    "How many messages did Priya send in March?": 5,
    "How many messages from customers in Ticket 5?": 2,
    "How many tickets did Mei handle?": 10,
    "How many conversations are there?": 30,
    "How many chats did we receive in total?": 30,
    "Total messages in March": 51,
    "How many messages mention photos?": 0,
    "How many customers mentioned refund?": 10,
    "How many tickets were left unanswered in March?": 3,
    "What share of tickets mention refund?": 33.3,
    "What percentage of messages from customers mention refund?": 23.8,
    "Average number of messages per ticket": 3.4,
    "What is the median first response time?": 9,
    "Who replies fastest?": 4,
    "Which agent is slowest to respond?": 15,
    "How many msgs don't mention refund?": 92,
    "How many tickets do not mention refund or parcel?": 15,
    'How many messages contain "does not contain nuts"?': 0,
    'How many messages do not contain "parcel"?': 97,
    "Give me a timeline of 4 March not mentioning lamp": 2,
    "How many different agents wrote?": 3,
    "Which month was busiest?": 51,
    "How many messages did Priya send on Mondays?": 2,
    "How many tickets were left hanging without a reply from us?": 6,
    "How many chats where the customer is still waiting for an answer?": 6,
    "How many tickets did nobody reply to in March?": 3,
    "Please work out the median time to first reply.": 9,
    "誰が一番多く発言していますか？": 10,
    "荷物を含むメッセージは何件？": 5,
    "有多少条消息提到包裹？": 5,
}
LINES = {
    "Median first-response time per agent": ["Jonas Weber: 15 min", "Mei Tanaka: 9 min", "Priya Nair: 4 min"],
    "How long does each rep take to first reply? Use the median.": [
        "Jonas Weber: 15 min",
        "Mei Tanaka: 9 min",
        "Priya Nair: 4 min",
    ],
    "Compare refund requests before and after 10 April": [
        "Before 10 Apr 2026: 25.0% (7 of 28)",
        "From 10 Apr 2026: 21.4% (3 of 14)",
        "Before 10 Apr 2026 is higher than From 10 Apr 2026, by 3.6 points.",
    ],
    "How many messages did Priya and Jonas send?": [
        "Priya Nair: 10",
        "Jonas Weber: 10",
        "Priya Nair and Jonas Weber are level. Together: 20.",
    ],
    "Who writes most?": ["Jonas Weber: 10", "Mei Tanaka: 10", "Priya Nair: 10"],
    "How many messages per month?": ["March 2026: 51", "April 2026: 51"],
    "Did refund requests rise after the 10 April release?": [
        "Before 10 Apr 2026: 25.0% (7 of 28)",
        "From 10 Apr 2026: 21.4% (3 of 14)",
        "Before 10 Apr 2026 is higher than From 10 Apr 2026, by 3.6 points.",
    ],
    "Give me a timeline of the 4 March outage.": [
        "4 Mar 2026 09:00, Buyer B1: “The lamp arrived cracked. I want a refund.”",
        "4 Mar 2026 09:00, HelpBot: “An agent will be with you shortly.”",
        "4 Mar 2026 09:15, Jonas Weber: “I am looking into it.”",
    ],
}
# Each has a part that would change the figure, so none may be computed without it.
DECLINED = [
    "How many messages mention refund after the outage?",
    "How many messages did Priya send to Jonas?",
    "How many messages did Zed send?",
    "How many angry messages are there?",
    "How many messages did I send?",
    "How many tickets did I get?",
    "What was the total for the tickets?",
    'How many messages say "a" or "b" and "c"?',
    "Which chat had my whiteboard photo?",
    "What problems does Priya have?",
    "How many photos did Priya take?",
    "How many complaints don't mention refund?",
    "What did the last message say?",
    "Compare refund requests before and after the outage",
    "Give me everything the landlord said about refunds",
]


def lines(trace):
    return [line.partition(" [")[0] for line in trace.answer.splitlines()[1:-1]]


def test_figures_are_exact_and_say_that_they_read_everything(backend, desk):
    traces = {question: desk.ask(question) for question in [*VALUES, *LINES]}
    assert {question: traces[question].value for question in VALUES} == VALUES
    assert {question: lines(traces[question]) for question in LINES} == LINES
    assert {(t.read_everything, t.coverage) for t in traces.values()} == {(True, "Read everything: all 102 messages.")}


def test_the_first_and_last_message_are_found_by_time(desk):
    first, last = desk.ask("When was the first message sent?"), desk.ask("When was the last message from Priya?")
    assert [(trace.evidence[0].speaker, trace.evidence[0].conversation) for trace in (first, last)] == [
        ("Buyer A0", "Ticket 0"),
        ("Priya Nair", "Ticket 27"),
    ]


def test_no_part_of_a_question_is_dropped_to_give_a_figure(desk):
    traces = [desk.ask(question) for question in DECLINED]
    assert [trace.question for trace in traces if trace.query or trace.scan or trace.read_everything] == []
    assert "outage" in traces[0].answer
    assert traces[0].coverage == "Read a selection: 10 of 102 messages."


def test_unanswered_chats_are_cited_at_their_last_words_and_thanks_are_not_among_them(desk):
    trace = desk.ask("Which chats ended with the customer unanswered?")
    assert [item.conversation for item in trace.evidence] == [f"Ticket {n}" for n in range(0, 30, 5)]
    assert {item.text for item in trace.evidence} == {"Thanks, but when will I hear back?"}
    assert "bots aside" in trace.answer


def test_a_conversation_is_cited_at_the_sentence_that_has_the_words(desk):
    (first, *_) = desk.ask("Which tickets mention looking?").evidence
    assert (first.speaker, first.text_at(first.quote)) == ("Priya Nair", "I am looking into it.")


def test_a_count_is_charted_by_week_and_a_hole_in_the_export_is_named(memory, tmp_path):
    memory.ingest(write_desk(tmp_path / "desk.jsonl", [*range(7), *range(11, 30)]))
    (chart,) = memory.ask("How many messages mention refund?").computations[0].charts
    assert [(point.label, point.number) for point in chart.points[:3]] == [
        ("2026-03-02", 1),
        ("2026-03-09", 1),
        ("2026-03-23", 1),
    ]
    assert chart.note == "There are no messages at all for 1 week, starting 16 Mar 2026."


def test_a_screenshot_s_text_is_told_from_a_message_s(memory, tmp_path):
    (tmp_path / "in").mkdir()
    turns = [("2025-01-01T10:00", "Ana", "Look", "a.png"), ("2025-01-01T10:05", "Ben", "I get E-4417 too", "b.png")]
    write_chat(tmp_path / "in/chat.jsonl", turns)
    (tmp_path / "in/a.png").write_bytes(screenshot("Error E-4417"))
    (tmp_path / "in/b.png").write_bytes(screenshot("Error E-4471"))
    memory.ingest(tmp_path / "in")
    assert [item.speaker for item in memory.ask("Who sent a screenshot showing E-4417?").evidence] == ["Ana"]
    assert [memory.ask(f"How many {what}?").value for what in ("messages mention E-4417", "screenshots are there")] == [
        2,
        2,
    ]


def test_delays_cross_zones_and_one_that_is_unknown_is_not_zero(memory, add):
    add(
        ("2025-01-01T10:00+00:00", "Ana", "Hello?"),
        ("2025-01-01T19:30+09:00", "Mei", "Yes."),
        ("2025-01-01T19:40+09:00", "Mei", "Still here."),
        (None, "Ana", "Good."),
    )
    trace = memory.ask("What is the average reply time?")
    assert (trace.value, "3 with no reply delay" in trace.answer) == (30, True)


def test_merged_names_roles_imports_and_forgetting_all_change_the_tables(desk, tmp_path):
    question = "Median first-response time per agent"
    desk.set_role("HelpBot", "agent")
    assert lines(desk.ask(question)) == [] and desk.ask(question).value == 0.1
    desk.set_role("HelpBot", None)
    desk.merge_names("Mei Tanaka", "Priya Nair")
    assert lines(desk.ask(question)) == ["Jonas Weber: 15 min", "Priya Nair: 6.5 min"]
    assert desk.ask("How many messages did Mei send?").value == 20
    desk.ingest(write_desk(tmp_path / "more.jsonl", range(33)))
    desk.forget(conversation="Ticket 0")
    assert desk.ask("How many tickets are there?").value == 32
    with pytest.raises(ThreadbackError, match="no role"):
        desk.set_role("Jonas Weber", "boss")


def test_as_of_cuts_a_conversation_and_a_filter_keeps_it_whole(memory, add):
    add(("2025-01-01T23:00", "Customer", "Help?"), ("2025-01-02T01:00", "Agent Kim", "Here."))
    question = "How many tickets are unanswered?"
    assert memory.ask(question, as_of=date(2025, 1, 1)).value == 1
    assert memory.ask(question, filters=Filters(until=date(2025, 1, 1))).value == 0


def test_a_model_gets_the_same_tables_but_only_when_the_question_is_about_messages(desk):
    where = [
        {"column": "text", "operator": "contains", "value": "refund"},
        {"column": "text", "operator": "!=", "value": "lamp"},
    ]
    model = ScriptedModel(
        calls("calculate", table="All messages", operation="distinct", column="text", where=where),
        calls("calculate", table="All messages", operation="count", where=where),
        lambda request: f"5 do {request.turns[-1].text.split()[0]}.",
    )
    trace = desk.ask("How many messages mention refund but not lamp?", model=model)
    assert "All messages (a row for every message)" in model.requests[0].turns[0].text
    assert "can only be filtered" in model.requests[1].turns[-1].text
    assert (trace.value, trace.read_everything) == (5, True)

    model = ScriptedModel("NOT FOUND: no.")
    assert not desk.ask("Who sells lamps?", model=model).read_everything
    assert "All messages" not in model.requests[0].turns[0].text


def test_only_a_model_that_was_sent_everything_has_read_everything(memory, add):
    add(*FLAT)
    assert memory.ask("Who?", method="full-context", model=ScriptedModel("Yusuf [m4].")).read_everything
    assert memory.ask("Who?", method="full-context").coverage == "Read none of 11 messages."


def test_what_is_left_of_a_question_is_suggested_and_not_computed(desk):
    trace = desk.ask("How many tickets mention refund after the outage?")
    assert (trace.value, trace.query, "“after”, “outage”" in trace.answer + "".join(trace.notices)) == (
        None,
        None,
        True,
    )
    chosen = desk.answers.revise(trace, trace.suggestion)
    assert (chosen.value, "may cover more than you asked" in chosen.notices[0]) == (10, True)
    assert desk.ask("Who told me about the gift cards in our chat?").suggestion is None


def test_whoever_answers_knows_more_than_whoever_asks(memory, tmp_path):
    turns = [
        ("1", None, "Ben", "How does billing retry?"),
        ("2", None, "Raj", "Lunch is here."),
        ("3", "1", "Mei", "Three times in a week."),
        ("4", "1", "Ben", "Good to know."),
        ("5", None, "Ben", "Is billing down?"),
        ("6", None, "Ben", "Billing, anyone?"),
        ("7", None, "Mei", "It is up."),
        ("8", None, "Raj", "Billing runs at midnight."),
    ]
    keys = ("id", "reply_to", "speaker", "text")
    lines_ = (json.dumps(dict(zip(keys, turn, strict=True)) | {"time": f"2025-01-01T10:0{turn[0]}"}) for turn in turns)
    (tmp_path / "team.jsonl").write_text("\n".join(lines_))
    memory.ingest(tmp_path / "team.jsonl")
    for question in ("Who knows most about billing?", "Who is our expert on billing?"):
        assert lines(memory.ask(question)) == ["Mei: 2", "Raj: 1"]
        assert lines(memory.ask(question, filters=Filters(speakers=("Mei", "Raj")))) == ["Mei: 2", "Raj: 1"]


@pytest.mark.parametrize(
    "words", ["Added Gerald (our landlord).", "Our landlord, Gerald, is here.", "Gerald is the landlord."]
)
def test_a_title_stands_for_the_one_speaker_who_is_introduced_by_it(memory, add, words):
    add(
        ("2025-01-01T10:00", "Niamh", words),
        ("2025-01-02T10:00", "Gerald Ashby", "The deposit is safe."),
        ("2025-01-03T10:00", "Declan", "Niamh is the landlord's favourite, so we get the deposit."),
    )
    trace = memory.ask("Give me everything the landlord said about the deposit.")
    assert [item.speaker for item in trace.evidence] == ["Gerald Ashby"]
    assert trace.notices[0].startswith("“landlord” was taken to mean Gerald Ashby, from")
