from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory_core import ThreadbackError
from tests.archives import FLAT, texts


def paths(trace):
    """Each hop as (kind, label) pairs."""
    nodes = {node.id: (node.kind, node.label) for node in trace.nodes}
    return [(nodes[hop.source], nodes[hop.target]) for step in trace.steps for hop in step.hops]


def test_the_answer_is_a_labelled_quotation_and_costs_nothing(flat):
    trace = flat.ask("Who repairs boilers?", method="reconstruct")
    assert (trace.answer, trace.answer_kind) == ("“Yusuf repaired the boiler yesterday.” [1]", "quotation")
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
