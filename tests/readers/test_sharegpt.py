import json

import pytest

from tests.readers.samples import json_lines, picture, read_one, zipped


def chat(id, *texts, **fields):
    turns = [{"from": ("human", "gpt")[n % 2], "value": text} for n, text in enumerate(texts)]
    return {"id": id, "conversations": turns, **fields}


CHATS = [chat(1, "Knot?", "Bowline."), chat(2, "<image>\nThis one?", "A hitch.", image="knots/2.png")]
DAMAGE_SAMPLES = {"sharegpt": json.dumps(CHATS).encode()}
DAMAGE_DOCUMENTS = {"sharegpt": CHATS}


@pytest.mark.parametrize("content", [json.dumps(CHATS, indent=2), json_lines(*CHATS), json.dumps({"data": CHATS})])
def test_turns_and_their_images(tmp_path, content):
    result = read_one(tmp_path / "a.zip", zipped({"data.json": content, "knots/2.png": picture()}))
    assert result.format == "sharegpt"
    assert [(m.speaker, m.text, len(m.images)) for m in result.messages] == [
        ("user", "Knot?", 0),
        ("assistant", "Bowline.", 0),
        ("user", "This one?", 1),
        ("assistant", "A hitch.", 0),
    ]
    assert result.images == [("2.png", picture())]


def test_conversations_stay_apart_though_their_ids_or_words_repeat(tmp_path):
    first = read_one(tmp_path / "a.json", json.dumps([chat(1, "Knot?"), chat(2, "Knot?"), chat(2, "Knot?")]))
    second = read_one(tmp_path / "b.json", json.dumps([chat(1, "Sail?")]))
    assert len({m.conversation_key for m in first.messages + second.messages}) == 4


def test_what_is_not_a_message_is_reported(tmp_path):
    turns = [{"from": role, "value": "x"} for role in ("system", "function_call", "observation", "Skipper")]
    result = read_one(tmp_path / "a.json", json.dumps([chat(1), {"conversations": [{"value": "x"}, *turns]}]))
    assert [m.speaker for m in result.messages] == ["Skipper"]
    assert [remark.where for remark in result.skipped] == ["conversation 1", "conversation 2, turn 1", "conversation 2"]


@pytest.mark.parametrize(
    "record",
    [
        {"items": chat(1, "Tag <b>?", '<div class="markdown prose"><p>Bold &amp; big.</p></div>')["conversations"]},
        {"conversation": [{"human": "Tag <b>?", "assistant": "Bold & big."}]},
    ],
)
def test_other_spellings(tmp_path, record):
    assert read_one(tmp_path / "a.json", json.dumps(record)).texts == ["Tag <b>?", "Bold & big."]


def test_a_cut_array_yields_what_it_has_and_then_says_so(tmp_path):
    result = read_one(tmp_path / "a.json", json.dumps(CHATS)[:-20])
    assert result.texts == ["Knot?", "Bowline."]
    assert "cut short at record 2" in result.error
