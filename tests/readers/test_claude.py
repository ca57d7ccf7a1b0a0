import json

import pytest

from tests.readers.samples import read_one, zipped

ROOT = "00000000-0000-4000-8000-000000000000"


def said(uuid, parent, sender, *blocks, **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    turn = {"uuid": uuid, "sender": sender, "created_at": f"2025-03-04T09:0{uuid[-1]}:00Z", "content": content}
    return turn | ({"parent_message_uuid": parent} if parent else {}) | fields


def chat(*turns, **fields):
    return {"uuid": "k1", "name": "Bees", "chat_messages": list(turns), **fields}


def tool(name, **call):
    return {"type": "tool_use", "name": name, "input": call}


BRANCHED = chat(
    said("m1", ROOT, "human", "When to inspect?"),
    said("m2", "m1", "assistant", "Never."),
    said("m3", "m1", "assistant", {"type": "thinking", "thinking": "hmm"}, "At noon.", text="hmm At noon."),
)
FULL = chat(
    said(
        "m1",
        ROOT,
        "human",
        "Sum this up",
        attachments=[{"file_name": "hive.txt", "extracted_content": "Queen seen"}, {"extracted_content": "9 frames"}],
        files=[{"file_name": "hive.txt"}, {"file_name": "comb.png"}, {"file_name": "rules.pdf"}],
    ),
    said(
        "m2",
        "m1",
        "assistant",
        "Done.",
        tool("artifacts", command="create", title="Summary", content="All well"),
        tool("artifacts", command="update", id="summary", old_str="well", new_str="calm"),
        tool("web_search", content="bees"),
        {"type": "tool_result", "content": [{"type": "text", "text": "OK"}]},
    ),
)
DAMAGE_SAMPLES = {"claude": json.dumps([BRANCHED, FULL]).encode()}
DAMAGE_DOCUMENTS = {"claude": [BRANCHED, FULL]}


@pytest.fixture
def export(tmp_path):
    return lambda document: read_one(tmp_path / "conversations.json", json.dumps(document))


@pytest.mark.parametrize("document", [[BRANCHED], BRANCHED, {"conversations": [BRANCHED]}, [chat(), None, BRANCHED]])
def test_the_newest_branch_is_read_from_every_shape_of_file(export, document):
    result = export(document)
    assert [(m.conversation_key, m.conversation_title, m.source_id, m.speaker, m.text) for m in result.messages] == [
        ("claude:k1", "Bees", "m1", "user", "When to inspect?"),
        ("claude:k1", "Bees", "m3", "assistant", "At noon."),
    ]
    assert result.times == ["2025-03-04T09:01:00+00:00", "2025-03-04T09:03:00+00:00"]
    assert "regenerated: 1" in result.skipped[-1].reason


def test_the_named_leaf_wins(export):
    assert export(BRANCHED | {"current_leaf_message_uuid": "m2"}).texts == ["When to inspect?", "Never."]


def test_an_edited_first_prompt_starts_a_branch(export):
    edited = chat(*BRANCHED["chat_messages"], said("m4", ROOT, "human", "When to feed?"))
    assert export(edited).texts == ["When to feed?"]


@pytest.mark.parametrize("parents", [(None, None, None), (ROOT, ROOT, ROOT), (None, None, "m2"), (ROOT, "lost", "m2")])
def test_turns_whose_parents_are_not_recorded_are_all_kept(export, parents):
    turns = [said(f"m{n}", parent, "human", str(n)) for n, parent in enumerate(parents, 1)]
    assert export(chat(*turns)).texts == ["1", "2", "3"]


def test_pasted_text_and_artifacts_are_part_of_their_turns(export):
    result = export(FULL)
    assert result.texts == [
        "Sum this up\n\n<attached: hive.txt>\nQueen seen\n\n<attached>\n9 frames",
        "Done.\n\n<artifact: Summary>\nAll well\n\n<artifact edited: summary>\ncalm",
    ]
    assert result.images == [("comb.png", None)]
    assert [one.where for one in result.account.unread] == ["rules.pdf"]


@pytest.mark.parametrize(
    ("blocks", "text", "expected"),
    [
        ([], "```\nThis block is not supported on your current device yet.\n```\nSmoke first.", "Smoke first."),
        ([{"type": "thinking", "thinking": "hmm"}], "hmm\nSmoke first.", "Smoke first."),
        (
            [],
            '<antThinking>hmm</antThinking><antArtifact identifier="a" title="Plan">Smoke</antArtifact>',
            "<artifact: Plan>Smoke",
        ),
    ],
)
def test_text_stands_in_for_missing_blocks(export, blocks, text, expected):
    assert export(chat(said("m1", None, "assistant", *blocks, text=text))).texts == [expected]


def test_bad_turns_cost_only_themselves(export):
    result = export(chat(7, {"text": "whose?"}, said("m1", None, "human", "Wasps", created_at="soon"), name=""))
    assert [(m.conversation_title, m.text, m.time) for m in result.messages] == [("Wasps", "Wasps", None)]
    assert (len(result.skipped), len(result.notes)) == (2, 1)


def test_a_whole_export(tmp_path):
    entries = {
        "conversations.json": json.dumps([BRANCHED]),
        "users.json": '[{"uuid": "u", "full_name": "Ana"}]',
        "projects.json": "[]",
        "memories.json": '[{"conversations_memory": "Keeps bees"}]',
    }
    result = read_one(tmp_path / "data.zip", zipped(entries))
    assert (result.format, len(result.messages), result.error) == ("claude", 2, None)
