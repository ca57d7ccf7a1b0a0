import json
from datetime import date

import pytest

from memory_core.ask.model.toolbox import SHARED_TOOLS
from memory_core.llm import estimate_request_tokens
from memory_core.tools import TABLE_TOOLS, TOOLS
from tests.scripted import ScriptedModel, calls


def told(memory, tool, as_of=None, **arguments):
    """What a model that knows nothing yet hears back from one call."""
    model = ScriptedModel(calls(tool, **arguments), "NOT FOUND: no.", "NOT FOUND: no.")
    memory.ask("Tell me", method="reconstruct", model=model, as_of=as_of)
    return next(turn for turn in reversed(model.requests[1].turns) if hasattr(turn, "call_id"))


@pytest.mark.parametrize(
    ("tool", "arguments", "present", "absent"),
    [
        ("search", {"query": "wifi password", "speaker": "Ines"}, "walnut-77", "[m10]"),
        (
            "search",
            {"query": "wifi password", "since": "2025-05-01", "until": None, "speaker": ""},
            "cedar-902",
            "[m5]",
        ),
        ("search", {"query": "Yusuf", "until": "2025-02-11", "conversation": "chat"}, "[m4]", "Tavira"),
        ("cue_tags", {"cue": "Boilers"}, "repair (1)", "£180"),
        ("tag_events", {"cue": "Yusuf"}, "Tavira", "greyhound"),
        ("tag_events", {"cue": "boiler", "tags": "repair"}, "£180", "Tavira"),
        ("event_cues", {"events": ["m4"]}, "Yusuf > repair (2)", "Tavira"),
        ("neighbours", {"events": 2}, "Pepper", "greyhound"),
        ("event_times", {"events": [4]}, "said Tuesday 2025-02-11 18:00; “yesterday” is 10 February 2025", "£180"),
        ("neighbours", {"events": [4]}, "walnut", "greyhound"),
        ("events_during", {"first_day": "2025-03-15", "last_day": "2025-03-15"}, "greyhound", "parcel"),
        ("person_aspects", {"person": "Ines"}, "home (2)", "Lisbon"),
        ("person_facts", {"person": "Ines", "aspect": "Home"}, "Lisbon (m9); Porto (superseded) (m1)", "boiler"),
        ("person_facts", {"person": "Chat", "aspect": "wifi password"}, "cedar-902 (m10)", "boiler"),
    ],
)
def test_each_operation_returns_what_it_should_and_no_more(flat, tool, arguments, present, absent):
    result = told(flat, tool, **arguments)
    assert not result.is_error
    assert present in result.text
    assert absent not in result.text


def test_a_topic_holds_turns_that_do_not_name_it_across_episodes(memory, add):
    for month in (1, 3):
        lines = ["The roof is leaking.", f"Call someone before week {month}.", "I will get the roof seen to."]
        add(*((f"2025-0{month}-01T10:0{n}", "Ana", line) for n, line in enumerate(lines)))
    text = told(memory, "topic_events", topic="roof").text
    assert "6 messages in 2 episodes" in text
    assert "week 1" in text
    assert "week 3" in text


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("search", {"query": "x", "speaker": "Zed"}, "Speakers include"),
        ("search", {"query": "x", "conversation": "%"}, "Conversations include: Chat"),
        ("search", {"query": "x", "since": "2025-02-02", "until": "2025-01-01"}, "Swap"),
        ("search", {"query": "x", "since": "soon"}, "since:"),
        ("search", {"words": "x"}, "query: Field required"),
        ("cue_tags", {"cue": "old boiler"}, "Similar cues: boiler"),
        ("tag_events", {"cue": "boiler", "tags": ["sing"]}, "Leave tags out"),
        ("neighbours", {"events": [999]}, "no such message"),
        ("neighbours", {"events": [10**30]}, "Invalid call"),
        ("person_facts", {"person": "Ines", "aspect": "salary"}, "Known aspects: home"),
        ("topic_events", {"topic": "opera"}, "no topic"),
        ("delete_all", {}, "The tools are search"),
    ],
)
def test_a_wrong_call_is_told_how_to_do_better(flat, tool, arguments, advice):
    result = told(flat, tool, **arguments)
    assert result.is_error
    assert advice in result.text


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("search", {"query": "Lisbon", "until": "2030-01-01"}),
        ("search", {"query": "Lisbon", "since": "2025-05-01"}),
        ("tag_events", {"cue": "Ines"}),
        ("neighbours", {"events": [8]}),
        ("event_cues", {"events": [9]}),
        ("person_facts", {"person": "Ines", "aspect": "home"}),
    ],
)
def test_no_tool_sees_past_the_as_of_date(flat, tool, arguments):
    assert "Lisbon" not in told(flat, tool, as_of=date(2025, 4, 30), **arguments).text


def test_a_cue_with_hundreds_of_tags_is_ranked_and_cut(memory, add):
    add(
        *((None, "Ana", f"I ordered part PN-{number}.") for number in range(1000, 1300)),
        (None, "Ana", "I sold the kayak."),
    )
    model = ScriptedModel("NOT FOUND: no.", "NOT FOUND: no.")
    memory.ask("What became of Ana's kayak?", method="reconstruct", model=model)
    opening = model.requests[0].turns[0].text
    assert "cut to the best 20\nkayak (1)" in opening
    assert opening.count("PN-") < 20


def test_the_first_request_is_small_however_long_the_messages(memory, add):
    add(
        *(
            (None, "assistant", f"Roof advice {number}. " + "Check the tiles and gutters. " * 200)
            for number in range(30)
        )
    )
    model = ScriptedModel("NOT FOUND: no.")
    memory.ask("What about the roof tiles?", model=model)
    assert estimate_request_tokens(model.requests[0]) <= 2000


def test_schemas_are_flat_and_ask_for_a_reason():
    for tool in (*TOOLS.values(), *TABLE_TOOLS.values(), *SHARED_TOOLS.values()):
        schema = tool.spec().parameters
        assert "reason" in schema["required"]
        assert all("type" in field for field in schema["properties"].values())
        assert "$ref" not in json.dumps(schema)
