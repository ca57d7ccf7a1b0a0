import base64

from tests.readers.samples import json_lines, picture, read_one, write, zipped


def record(number, kind, content, session="s1", answer=None, **more):
    time = f"2025-03-04T09:{number:02}:00Z"
    common = {"parentUuid": None, "isSidechain": False, "sessionId": session, "uuid": f"u{number}", "timestamp": time}
    return common | {"type": kind, "message": {"role": kind, "id": answer, "content": content}} | more


def text(words):
    return {"type": "text", "text": words}


SHOT = {"type": "image", "source": {"type": "base64", "data": base64.b64encode(picture()).decode()}}
LOG = [
    {"type": "file-history-snapshot", "snapshot": {}},
    record(1, "user", "Caveat", isMeta=True),
    record(2, "user", "<command-name>/clear</command-name>\n<command-message>clear</command-message>"),
    record(3, "user", [text("<system-reminder>Hidden</system-reminder>"), text("Why is it red?"), SHOT]),
    record(4, "assistant", [{"type": "thinking", "thinking": "Hidden"}], answer="a"),
    record(5, "assistant", [text("Let me look.")], answer="a"),
    record(6, "assistant", [text("At the log."), {"type": "tool_use", "input": {}}], answer="a"),
    record(7, "user", [{"type": "tool_result", "content": [text("Hidden")]}]),
    record(8, "assistant", [text("Hidden")], isSidechain=True),
    record(9, "user", [text("[Request interrupted by user]")]),
    record(10, "attachment", None, attachment={"type": "queued_command", "prompt": "Be quick"}),
    record(11, "assistant", [text("A test fails.")], answer="b"),
    {"type": "ai-title", "aiTitle": "Red build", "sessionId": "s1"},
]
DAMAGE_SAMPLES = {"claude code": json_lines(*LOG[3:7]).encode()}


def test_only_what_was_said_is_read(tmp_path):
    subagent = json_lines(record(1, "user", "Search", isSidechain=True))
    result = read_one(
        tmp_path / "a.zip", zipped({"s1.jsonl": json_lines(*LOG), "s1/subagents/agent-1.jsonl": subagent})
    )
    assert [(message.speaker, message.text) for message in result.messages] == [
        ("user", "Why is it red?"),
        ("assistant", "Let me look.\n\nAt the log."),
        ("user", "Be quick"),
        ("assistant", "A test fails."),
    ]
    assert (result.messages[0].conversation_title, result.images[0][1]) == ("Red build", picture())


def test_a_resumed_session_adds_only_its_new_turns(memory, tmp_path):
    memory.ingest(write(tmp_path / "s1.jsonl", json_lines(*LOG[4:])), quick=True)
    resumed = [one | {"sessionId": "s2"} for one in [*LOG[4:], record(12, "user", "Mend it")]]
    assert memory.ingest(write(tmp_path / "s2.jsonl", json_lines(*resumed)), quick=True).added == 1
