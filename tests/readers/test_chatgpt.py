import json

import pytest

from memory_core.readers import json_stream
from tests.readers.samples import conversation, image_part, picture, read_all, read_one, turn, write, zipped


def canvas(call, **payload):
    content = {"content_type": "code", "text": json.dumps(payload)}
    return turn("assistant", recipient=f"canmore.{call}_textdoc") | {"content": content}


CHAT = conversation(
    turn("user", image_part("file_a1"), "this?", metadata={"attachments": [{"id": "file_b", "name": "b.pdf"}]}),
    canvas("create", name="Parts", content="chain"),
    turn("assistant", 'A \ue200entity\ue202["part","chain"]\ue201.'),
)
DAMAGE_SAMPLES = {"chatgpt": json.dumps([CHAT]).encode()}
DAMAGE_DOCUMENTS = {"chatgpt": [CHAT]}


@pytest.fixture
def export(tmp_path):
    return lambda *conversations: read_one(tmp_path / "conversations.json", json.dumps(conversations))


def test_only_what_the_user_saw_is_read(export):
    result = export(
        conversation(
            turn("system", "rules"),
            turn("user", "profile", metadata={"is_visually_hidden_from_conversation": True}),
            turn("user", "Which chain fits?"),
            turn("assistant", "hmm", content_type="thoughts"),
            turn("assistant", "search(chain)", recipient="web"),
            turn("tool", "results"),
            turn("assistant", "A nine-speed.", time=None),
            turn("user", {"content_type": "audio_transcription", "text": "thanks"}),
        )
    )
    assert [(m.source_id, m.speaker, m.text) for m in result.messages] == [
        ("n3", "user", "Which chain fits?"),
        ("n7", "assistant", "A nine-speed."),
        ("n8", "user", "thanks"),
    ]
    assert result.times[:2] == ["2025-03-03T11:06:40+00:00", None]
    assert {(m.conversation_key, m.conversation_title) for m in result.messages} == {("chatgpt:c1", "Bike repair")}
    assert result.skipped[0].reason.endswith(": 5.")


@pytest.mark.parametrize(("current", "answer"), [("n2", "chosen"), ("gone", "newest"), (None, "newest")])
def test_one_branch_is_read(export, current, answer):
    chat = conversation(turn("user", "question"), turn("assistant", "chosen")) | {"current_node": current}
    chat["mapping"]["retry"] = {"parent": "n1", "message": turn("assistant", "newest", time=1741000009)}
    result = export(chat)
    assert result.texts == ["question", answer]
    assert "regenerated: 1" in result.skipped[0].reason


def test_turns_without_links_are_ordered_by_time(export):
    turns = {"b": turn("assistant", "second", time=1741000009), "a": turn("user", "first")}
    mapping = {"root": {"message": None}} | {key: {"message": message} for key, message in turns.items()}
    assert export({"mapping": mapping}).texts == ["first", "second"]


def test_a_loop_of_parents_ends(export):
    chat = conversation(turn("user", "one"), turn("assistant", "two"))
    chat["mapping"]["n0"]["parent"] = "n2"
    assert export(chat).texts == ["one", "two"]


def test_citation_markers_go_and_entity_names_stay(export):
    text = 'Ask \ue200entity\ue202["shop","Spoke House"]\ue201.\ue200cite\ue202turn1\ue201 \ue203Open\ue204【2†source】'
    assert export(conversation(turn("assistant", text))).texts == ["Ask Spoke House. Open"]


def test_surrogate_halves_written_as_utf8_are_joined(tmp_path):
    content = json.dumps([conversation(turn("user", "flat \ud83d\ude22 tyre\ud83d\0"))], ensure_ascii=False)
    data = content.encode("utf-8", "surrogatepass")
    assert read_one(tmp_path / "c.json", data, encoding="utf-8").texts == ["flat 😢 tyre"]


def test_json_saved_in_a_legacy_code_page_is_read_and_the_guess_is_told(tmp_path):
    text = "Le café était fermé, où déjeuner à côté ?"
    content = json.dumps([conversation(turn("user", text))], ensure_ascii=False)
    result = read_one(tmp_path / "c.json", content.encode("cp1252"))
    assert result.texts == [text]
    assert "--encoding" in result.notes[0].reason


def test_bad_records_cost_only_themselves(export):
    result = export(conversation({"author": None}, turn("user", "one")), {}, 7, conversation(turn("user", "two")))
    assert result.texts == ["one", "two"]
    assert len(result.skipped) == 3


@pytest.mark.parametrize("chunk", [1, 7, 64])
def test_conversations_stream_across_reads(export, monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "_CHUNK_CHARS", chunk)
    texts = [f'"]}}, é😀 {n}' for n in range(20)]
    result = export(*(conversation(turn("user", text), id=text) for text in texts))
    assert (result.texts, result.error) == (texts, None)


def test_a_cut_file_yields_what_it_has_and_then_says_so(tmp_path):
    content = json.dumps([conversation(turn("user", "one")), conversation(turn("user", "two"))])
    result = read_one(tmp_path / "c.json", content[:-30])
    assert result.texts == ["one"]
    assert "cut short at record 2" in result.error


def test_a_whole_export_nested_in_a_download(tmp_path):
    upload = {"attachments": [{"id": "file-Doc1", "name": "parts.csv"}]}
    first = conversation(turn("user", image_part("file_a1"), "this?"), turn("tool", "prompt", image_part("file-B2")))
    second = conversation(turn("user", image_part("file_a")), turn("user", "", metadata=upload), id="c2")
    inner = {
        "conversations-000.json": json.dumps([first]),
        "conversations-001.json": json.dumps([second]),
        "conversation_asset_file_names.json": json.dumps({"file_a1.dat": "derailleur.png"}),
        "file_a1.dat": picture("red"),
        "dalle-generations/file-B2-x.webp": picture("blue", "WEBP"),
        "file-Doc1-parts.csv": "text\nnot a chat\n",
        "user.json": "{}",
        "chat.html": "<html>",
    }
    one, two = read_all(write(tmp_path / "download.zip", zipped({"Activity/Conversations.zip": zipped(inner)})))
    assert one.path == "download.zip/Activity/Conversations.zip/conversations-000.json"
    assert [(m.speaker, m.text) for m in one.messages] == [("user", "this?"), ("assistant", "")]
    assert one.images == [("derailleur.png", picture("red")), ("file-B2-x.webp", picture("blue", "WEBP"))]
    assert (two.texts, two.images) == (["", "<attached: parts.csv>"], [("file_a", None)])


def test_canvas_documents_join_the_answer_that_presents_them(export):
    chat = conversation(
        canvas("create", name="Checklist", content="Oil the chain"),
        turn("tool", "Created"),
        turn("assistant", "Here it is."),
        canvas("update", updates=[{"pattern": "Oil", "replacement": "Wax"}]),
        turn("user", "Stop"),
        canvas("comment", comments=[{"pattern": "Wax", "comment": "Which wax?"}]),
    )
    assert export(chat).texts == [
        "Here it is.\n\n<canvas: Checklist>\nOil the chain",
        "<canvas edited>\nWax",
        "Stop",
        "<canvas comments>\nWhich wax?",
    ]


@pytest.mark.parametrize("first", [{"mapping": {}, "title": "Empty"}, None, {}])
def test_an_empty_first_conversation_is_reported(export, first):
    result = export(first, conversation(turn("user", "one")))
    assert (result.format, result.texts, len(result.skipped)) == ("chatgpt", ["one"], 1)


def test_a_long_first_turn_with_its_author_last(export):
    long = {"content": {"parts": ["spoke " * 20_000]}, "author": {"role": "user"}}
    assert export({"mapping": {"a": {"message": long}}}).format == "chatgpt"


def test_a_wrapped_list(tmp_path):
    content = json.dumps({"version": 1, "conversations": [conversation(turn("user", "one"))]})
    assert read_one(tmp_path / "c.json", content).texts == ["one"]


def test_links_that_run_only_to_children(export):
    mapping = {
        "q": {"message": turn("user", "question"), "children": ["a", "b"]},
        "a": {"message": turn("assistant", "chosen")},
        "b": {"message": turn("assistant", "dropped")},
    }
    assert export({"current_node": "a", "mapping": mapping}).texts == ["question", "chosen"]


def test_voice_without_a_transcript_is_still_a_turn(export):
    assert export(conversation(turn("user", {"content_type": "audio_asset_pointer"}))).texts == ["<audio>"]


def test_a_turn_is_the_same_whether_or_not_its_image_came_along(tmp_path):
    content = json.dumps([CHAT])
    whole = read_one(tmp_path / "a.zip", zipped({"conversations.json": content, "file_a1-x.png": picture()}))
    alone = read_one(tmp_path / "conversations.json", content)
    assert whole.images != alone.images
    assert [m.identity for m in whole.messages] == [m.identity for m in alone.messages]


def test_a_chat_that_quotes_an_export_is_not_one(tmp_path):
    quoted = json.dumps([CHAT])
    assert read_one(tmp_path / "a.txt", f"[13/03/2025, 09:15:00] Ana: {quoted}\n").format == "whatsapp"
    assert read_one(tmp_path / "a.jsonl", json.dumps({"text": quoted})).texts == [quoted]


def test_the_privacy_portals_download_is_read_without_its_account_files(tmp_path):
    def part(chat_id):
        return zipped({"conversations-000.json": json.dumps([conversation(turn("user", "Hello"), id=chat_id)])})

    download = {
        "report.html": "<html><h2>Your data</h2></html>",
        "User Profile/User Profile.csv": "name,text,created\nAda,Likes bikes,2025-01-02\n",
        "User Online Activity/Conversations__a-chatgpt-0001.zip": part("c1"),
        "User Online Activity/Conversations__a-chatgpt-0002.zip": part("c2"),
        "User Online Activity/Files__a-files-0001.zip": zipped({"notes.txt": "Ada: an upload"}),
    }
    first, second = read_all(write(tmp_path / "download.zip", zipped(download)))
    assert [(one.format, one.texts, one.error) for one in (first, second)] == [("chatgpt", ["Hello"], None)] * 2
    assert [note.reason[:14] for note in (*first.notes, *second.notes)] == ["3 other files "]
