import json

from tests.readers.samples import read_one, zipped


def node(parent, minute, files=(), **fragments):
    parts = [{"type": kind, "content": content} for kind, content in fragments.items()]
    message = {"files": list(files), "inserted_at": f"2025-03-04T09:{minute:02}:00+08:00", "fragments": parts}
    return {"parent": parent, "message": message}


CHAT = {
    "id": "d1",
    "title": "Sourdough",
    "inserted_at": "2025-03-04T09:00:00+08:00",
    "mapping": {
        "root": {"parent": None, "message": None},
        "1": node("root", 1, [{"file_name": "crumb.jpg"}, {"file_name": "log.pdf"}], REQUEST="Why so dense?"),
        "3": node("1", 3, THINK="hmm", SEARCH=None, RESPONSE="Proof it longer[citation:2]."),
        "2": node("1", 2, RESPONSE="Old flour."),
    },
}
DAMAGE_SAMPLES = {"deepseek": json.dumps([CHAT]).encode()}
DAMAGE_DOCUMENTS = {"deepseek": [CHAT]}


def test_the_newest_branch_of_a_whole_export_is_read_without_its_thinking(tmp_path):
    entries = {"conversations.json": json.dumps([CHAT], sort_keys=True), "user.json": '{"user_id": "u"}'}
    result = read_one(tmp_path / "export.zip", zipped(entries))
    assert result.format == "deepseek"
    assert [(m.conversation_key, m.source_id, m.speaker, m.text) for m in result.messages] == [
        ("deepseek:d1", "1", "user", "Why so dense?"),
        ("deepseek:d1", "3", "assistant", "Proof it longer."),
    ]
    assert result.times == ["2025-03-04T09:01:00+08:00", "2025-03-04T09:03:00+08:00"]
    assert result.images == [("crumb.jpg", None)]
    assert [one.where for one in result.account.unread] == ["log.pdf"]
    assert "regenerated: 1" in result.skipped[0].reason


def test_bad_and_empty_conversations_are_reported(tmp_path):
    result = read_one(tmp_path / "c.json", json.dumps([{"id": "d0", "mapping": {}}, {"id": "d2"}, CHAT]))
    assert len(result.messages) == 2
    assert [remark.reason for remark in result.skipped[:2]] == ["It has no messages.", "It has no 'mapping' field."]


def test_turns_without_fragments_alternate(tmp_path):
    mapping = {
        "1": {"parent": "root", "message": {"content": "Rye?"}},
        "2": {"parent": "1", "message": {"content": "Yes.", "reasoning_content": "hmm"}},
    }
    result = read_one(tmp_path / "c.json", json.dumps([CHAT | {"mapping": mapping}]))
    assert [(m.speaker, m.text) for m in result.messages] == [("user", "Rye?"), ("assistant", "Yes.")]
