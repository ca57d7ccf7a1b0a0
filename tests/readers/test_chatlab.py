import json

import pytest

from tests.readers.samples import json_lines, read_one

HEADER = {"chatlab": {"version": "0.0.2"}, "meta": {"name": "Roof", "platform": "wechat", "groupId": "7@chatroom"}}
MEMBERS = [{"platformId": "wxid_b", "accountName": "Bo"}]
MESSAGES = [
    {
        "sender": "wxid_a",
        "accountName": "Ada",
        "timestamp": 1741079100,
        "type": 0,
        "content": "漏水了",
        "platformMessageId": 1,
    },
    {"sender": "wxid_b", "timestamp": 1741079160, "type": 1, "content": None, "replyToMessageId": 1},
    {"sender": "wxid_b", "timestamp": 1741079170, "type": 81, "content": None},
]
LINES = json_lines(
    {"_type": "header", **HEADER},
    *({"_type": "member", **one} for one in MEMBERS),
    *({"_type": "message", **one} for one in MESSAGES),
)
DAMAGE_SAMPLES = {"chatlab": LINES.encode()}


@pytest.mark.parametrize(
    "content", [LINES, f"# Saved in March\n{LINES}", json.dumps({**HEADER, "messages": MESSAGES, "members": MEMBERS})]
)
def test_lines_and_a_document_give_the_same(tmp_path, content):
    result = read_one(tmp_path / "chat.jsonl", content)
    assert [(m.conversation_title, m.speaker, m.text, m.reply_to) for m in result.messages] == [
        ("Roof", "Ada", "漏水了", None),
        ("Roof", "Bo", "<image>", "1"),
    ]
    assert result.times[0] == "2025-03-04T09:05:00+00:00"
    assert [skipped.reason for skipped in result.skipped] == ["Notice: a recalled message"]
