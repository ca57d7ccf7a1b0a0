"""What `auto` tells a model, and its tools."""

import re
from dataclasses import replace
from datetime import date

import pytest

from memory_core import Filters
from memory_core.ask import groundwork
from memory_core.ask.model import prompts, sizing
from memory_core.llm import AssistantMessage, ToolResult, estimate_tokens
from memory_core.tools import TOOLS
from tests.archives import FLAT
from tests.scripted import ScriptedModel, calls
from tests.tables.made import PURCHASES

NO = "NOT FOUND: no."
GARDEN = [
    (
        f"2025-{1 + n // 20:02}-{1 + n % 20:02}T10:00",
        "Ana",
        f"I planted seedling {n} in the garden. " + "It thrives. " * 16,
    )
    for n in range(60)
]


def opening(memory, question, **options):
    model = ScriptedModel(NO)
    memory.ask(question, model=model, **options)
    return model.requests[0].turns[0].text


def told(memory, *turns, question="Who adopted a greyhound?", **options):
    """The result of the last call."""
    model = ScriptedModel(*turns, NO)
    memory.ask(question, model=model, **options)
    return next(turn.text for turn in reversed(model.requests[-1].turns) if isinstance(turn, ToolResult))


def ids(text):
    return [int(number) for number in re.findall(r"(?m)^\[m(\d+)\]", text)]


def where(column, value, operator="="):
    return [{"column": column, "operator": operator, "value": value}]


def test_the_surer_the_reader_the_less_is_sent_but_a_list_gets_the_most(memory, add, monkeypatch):
    add(*GARDEN)
    read = groundwork.read_answer

    def sent(question, chance):
        monkeypatch.setattr(groundwork, "read_answer", lambda *given: replace(read(*given), confidence=chance))
        return estimate_tokens(opening(memory, question).partition("<messages>")[2])

    fact, several = "Where did Ana plant the seedling?", "List all the things that Ana planted in the garden."
    sizes = [sent(fact, 0.95), sent(fact, 0.5), sent(fact, 0.05), sent(several, 0.95)]
    assert sizes == pytest.approx([sizing.NARROW, sizing.USUAL, sizing.WIDE, sizing.WIDE], abs=70)


def test_small_talk_is_left_out_and_a_reply_comes_with_its_question(memory, add):
    add(
        *FLAT,
        *(
            (f"2025-08-{n:02}T10:00", "Noor", "Good morning to all of you, and I hope it is a good one!")
            for n in range(1, 20)
        ),
    )
    text = opening(memory, "What did you name the kitten?")
    assert "Pepper" in text
    assert text.count("Good morning") <= 2
    assert "Pepper" in told(memory, calls("search", query="kitten", speaker="Marek"))


def test_requests_begin_alike_with_the_span_and_today(flat):
    first, second = (opening(flat, question) for question in ("Who repaired the boiler?", "Where does Ines live?"))
    start = first.partition("\n")[0]
    assert second.startswith(start)
    assert "2025-01-06 to 2025-06-01" in start
    assert f"{date.today():%Y-%m-%d}" in start
    assert "2025-01-06 to 2025-03-20" in opening(flat, "Who repaired the boiler?", as_of=date(2025, 3, 31))


def test_reconstruct_keeps_the_paper_s_tools(flat):
    model = ScriptedModel(NO, NO)
    flat.ask("Who repaired the boiler?", method="reconstruct", model=model)
    assert [tool.name for tool in model.requests[0].tools] == list(TOOLS)


def test_a_model_can_always_ask_for_the_tables_and_keeps_what_it_found(flat):
    both = AssistantMessage(tool_calls=calls("search", query="parcel").tool_calls + calls("tables").tool_calls)
    counting = calls("calculate", table="All messages", operation="count", group_by="weekday", pick="highest")
    model = ScriptedModel(both, counting, "Monday, with 3 [r2].")
    trace = flat.ask("Who adopted a greyhound?", model=model)
    (start,) = model.requests[1].turns
    assert all(words in start.text for words in ("greyhound?", "ZX-4417 is late", "All messages (a row"))
    assert "Monday: 3" in model.requests[2].turns[-1].text
    assert (trace.value, trace.read_everything, trace.steps[-1].tool) == (3, True, "calculate")
    assert {"table", "result", "message"} <= {node.kind for node in trace.nodes}


@pytest.mark.parametrize(
    ("question", "counts"),
    [
        ("Which weekday is the busiest?", True),
        ("Which weekday has most orders?", True),
        ("Which shop was rude?", False),
    ],
)
def test_tables_go_with_the_questions_that_count(memory, add, question, counts):
    add(*PURCHASES)
    assert ("<tables>" in opening(memory, question)) == counts


def test_one_call_works_out_a_figure_and_lists_rows_only_if_they_are_the_answer(memory, add):
    add(*PURCHASES)
    name, question = memory.tables()[0].name, "How much did I spend in March?"

    def result(**arguments):
        return told(memory, calls("calculate", table=name, **arguments), question=question)

    total = result(operation="sum", column="total", where=where("shop", "Oxbow"))
    assert ("430.50 USD" in total, ids(total)) == (True, [])
    assert len(ids(result(operation="highest", column="total"))) == 1
    assert len(ids(result(operation="list"))) == 4
    share = result(operation="share", where=where("when", "2025-03"), part=where("shop", "Oxbow"))
    assert "(1 of 2)" in share
    assert "The whole is 2 of the table's 4 rows." in share
    halved = calls("calculate", table=name, operation="share", part=where("shop", "Oxbow"))
    assert memory.ask("Hello?", model=ScriptedModel(calls("tables"), halved, "50% [r2]")).value == 50
    assert "needs `part`" in result(operation="share", where=where("shop", "Oxbow"))
    sides = where("when", "2025-03") + where("when", "2025-02")
    assert "is higher than" in result(operation="sum", column="total", compare=sides)


def test_the_local_calculation_is_a_guess_that_an_answer_need_not_rest_on(flat):
    model = ScriptedModel("2 times [m4][m8].")
    trace = flat.ask("How many messages mention Yusuf?", model=model)
    assert prompts.GUESS_EXPLAINED in model.requests[0].turns[0].text
    assert (trace.found, trace.value, trace.computations) == (True, None, [])


def test_a_period_is_read_in_order_a_page_at_a_time(memory, add):
    add(*GARDEN)
    first = told(memory, calls("read", since="2025-01-05"))
    last = int(re.search(r"after=(\d+)", first)[1])
    assert last == max(ids(first)) < 60
    assert f"{60 - last} more follow" in first
    rest = memory.agents.call("read", {"since": "2025-01-05", "after": last})
    assert ids(rest) == list(range(last + 1, 61))
    assert "That is all of them" in rest


@pytest.mark.parametrize(
    "arguments", [{"since": "2025-05-01"}, {"conversation": "Chat"}, {"around": [8]}, {"after": 9}]
)
@pytest.mark.parametrize("options", [{"as_of": date(2025, 4, 30)}, {"filters": Filters(speakers=["Noor", "Marek"])}])
def test_reading_keeps_to_the_user_s_filters(flat, arguments, options):
    assert "Lisbon" not in told(flat, calls("read", **arguments), **options)


def test_a_long_message_can_be_read_in_full(memory, add):
    add(("2025-07-01T10:00", "Noor", "I adopted a greyhound. " + "Much ado. " * 300 + "The end."))
    assert "The end." not in opening(memory, "Who adopted a greyhound?")
    assert "The end." in told(memory, calls("read", around=["m1"]))
