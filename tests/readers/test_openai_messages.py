import base64
import json

import pytest

from tests.readers.samples import json_lines, picture, read_one, zipped


def turns(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


ONE, TWO = turns("Tide?", "High."), turns("Wind?", "West.")
ENCODED = base64.b64encode(picture()).decode()
PARTS = [
    {"type": "text", "text": "Which buoy?"},
    {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{ENCODED}"}},
    {"type": "image", "source": {"type": "base64", "data": ENCODED}},
    {"type": "input_image", "image_url": "https://example.invalid/far.png?token=secret"},
    {"type": "image", "image": "shots/near.png"},
    {"type": "file", "file": {"filename": "chart.pdf"}},
]
DAMAGE_SAMPLES = {"openai-messages": json_lines({"messages": ONE}, {"messages": turns(PARTS)}).encode()}
DAMAGE_DOCUMENTS = {"openai-messages": [{"id": "a", "messages": ONE}, {"conversation": {"messages": turns(PARTS)}}]}


@pytest.fixture
def export(tmp_path):
    return lambda content: read_one(tmp_path / "chats", content)


def keys(result):
    return [message.conversation_key for message in result.messages]


@pytest.mark.parametrize(
    "content",
    [
        json_lines({"messages": ONE}, {"messages": TWO}),
        json_lines({"conversation": {"messages": ONE}}, {"conversation": TWO}),
        json_lines({"body": {"messages": ONE}}, {"conversations": TWO}),
        json_lines(ONE, TWO),
        json.dumps({"messages": ONE}) + json.dumps({"messages": TWO}),
        json.dumps({"messages": ONE}, indent=1) + "\n" + json.dumps({"messages": TWO}, indent=0),
        json.dumps([{"messages": ONE}, {"messages": TWO}], indent=2, sort_keys=True),
        json.dumps([ONE, TWO]),
        json.dumps({"conversations": [{"messages": ONE}, {"messages": TWO}]}),
    ],
)
def test_every_layout_gives_the_same_conversations(export, content):
    result = export(content)
    assert (result.format, result.texts) == ("openai-messages", ["Tide?", "High.", "Wind?", "West."])
    assert [(m.conversation_title, m.speaker) for m in result.messages[1:3]] == [
        ("Tide?", "assistant"),
        ("Wind?", "user"),
    ]
    assert (len(set(keys(result))), result.times, result.skipped) == (2, [None] * 4, [])


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ONE),
        json_lines(*ONE),
        '{"messages": [\n{},\n{}\n]}'.replace("{}", "%s") % tuple(map(json.dumps, ONE)),
    ],
)
def test_one_conversation(export, content):
    result = export(content)
    assert (result.texts, len(set(keys(result)))) == (["Tide?", "High."], 1)


@pytest.mark.parametrize("bad", ['{"messages": [{"role": "user", "cont', '{"messages": [', 'r"}]}', '{"id": 1}'])
def test_a_bad_line_costs_only_itself(export, bad):
    result = export(f"{bad}\n\n{json_lines({'messages': ONE}, {'messages': TWO}, {'messages': ONE})}{bad}")
    assert [m.line for m in result.messages] == [3, 3, 4, 4, 5, 5]
    assert ([remark.where for remark in result.skipped], result.error) == (["line 1", "line 6"], None)


def test_system_prompts_tools_and_thinking_are_counted(export):
    unseen = [
        {"role": "system", "content": "rules"},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "4 m"},
        {"role": "user", "content": [{"type": "tool_result", "content": "4 m"}]},
    ]
    result = export(json_lines({"messages": [*unseen, *turns("Tide?", "<think>hmm</think>\nHigh.")]}))
    assert result.texts == ["Tide?", "High."]
    assert result.skipped[0].reason.endswith(": 4.")


@pytest.mark.parametrize(
    "first", [{"messages": [{"content": "x " * 40_000, "role": "user"}]}, {"tools": ["x " * 40_000]}]
)
def test_a_first_line_longer_than_the_head(export, first):
    result = export(json_lines(first, {"messages": ONE}))
    assert (result.format, result.texts[-1]) == ("openai-messages", "High.")


def test_image_parts(tmp_path):
    entries = {"chats.jsonl": json_lines({"messages": turns(PARTS)}), "shots/near.png": picture("blue")}
    result = read_one(tmp_path / "a.zip", zipped(entries))
    assert result.texts == ["Which buoy?"]
    assert [data for _, data in result.images[:2]] == [picture(), picture()]
    assert result.images[2:] == [("far.png", None), ("near.png", picture("blue"))]
    assert result.account.unread[0].where == "chart.pdf"


def test_times_and_ids_are_kept_where_a_file_has_them(export):
    timed = [ONE[0] | {"id": 7, "timestamp": 1741000000}, ONE[1] | {"created_at": "2025-03-03T12:00:00"}]
    result = export(json_lines({"messages": timed}))
    assert result.times == ["2025-03-03T11:06:40+00:00", "2025-03-03T12:00:00"]
    assert [m.source_id for m in result.messages] == ["7", None]


def test_a_conversation_keeps_its_key_when_it_grows_or_moves(export):
    before = export(json_lines({"messages": ONE}))
    after = export(json_lines({"messages": TWO}, {"messages": ONE + TWO}))
    assert keys(after)[2:] == keys(before) * 2
    assert [m.identity for m in after.messages[2:4]] == [m.identity for m in before.messages]


def test_flat_records_with_text_are_another_format(export):
    assert export(json_lines({"role": "user", "text": json.dumps({"messages": ONE})})).format != "openai-messages"
