import json

import pytest

from tests.readers.samples import json_lines, picture, read_all, read_one, write

CSV = (
    "id,conversation,speaker,time,text\n"
    '007,Allotment,Zoë,2025-03-04 09:15,"The café opens at nine, bring £12"\n'
    '008,Allotment,René,2025-03-21 14:20,"Déjà vu\nsee you at the fête"\n'
)
JSON_LINES = json_lines(
    {
        "id": "007",
        "conversation": "Allotment",
        "speaker": "Zoë",
        "time": "2025-03-04T09:15:00",
        "text": "The café opens at nine, bring £12",
    },
    {
        "id": "008",
        "conversation": "Allotment",
        "speaker": "René",
        "time": "2025-03-21T14:20:00",
        "text": "Déjà vu\nsee you at the fête",
    },
)
SEMICOLONS = (
    "ID;Conversation; Speaker ;TIME;Text;\n"
    "007;Allotment;Zoë;04.03.2025 09:15;The café opens at nine, bring £12;\n"
    '008;Allotment;René;21.03.2025 14:20;"Déjà vu\nsee you at the fête";\n'
)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [CSV, JSON_LINES, SEMICOLONS, SEMICOLONS.replace(";", "\t"), f"Garden club,,\n\n{CSV},,,,\n\n"],
    ids=["csv", "jsonl", "semicolons", "tabs", "title and blank rows"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content, encoding, newline):
    result = read_one(tmp_path / "chat.dat", content.replace("\n", newline).encode(encoding))
    assert [(m.source_id, m.conversation_title, m.speaker, m.text) for m in result.messages] == [
        ("007", "Allotment", "Zoë", "The café opens at nine, bring £12"),
        ("008", "Allotment", "René", "Déjà vu\nsee you at the fête"),
    ]
    assert result.times == ["2025-03-04T09:15:00", "2025-03-21T14:20:00"]
    assert (result.skipped, result.error) == ([], None)


def test_guesses_are_reported(tmp_path):
    result = read_one(tmp_path / "chat.csv", SEMICOLONS.encode("cp1252"))
    assert result.guesses == {
        "encoding": "windows-1252",
        "delimiter": ";",
        "columns": "id=ID, conversation=Conversation, speaker=Speaker, time=TIME, text=Text",
        "date_order": "dmy",
        "time_zone": "none given",
    }


def test_the_user_can_name_the_encoding(tmp_path):
    content = "text\nДа\n".encode("koi8-r")
    assert read_one(tmp_path / "chat.csv", content, encoding="koi8-r").texts == ["Да"]
    assert "--encoding" in read_one(tmp_path / "chat.csv", content, encoding="utf-8").error


def test_an_accent_far_into_a_file_counts_towards_its_encoding(tmp_path):
    content = "text\n" + "plain words " * 50_000 + "\ncafé\n"
    assert read_one(tmp_path / "chat.csv", content).texts[-1] == "café"


def test_a_long_first_line_is_recognised(tmp_path):
    assert read_one(tmp_path / "chat", json_lines({"id": 1, "text": "x" * 100_000})).texts == ["x" * 100_000]
    assert read_one(tmp_path / "chat", json.dumps([{"body": 'x"' * 50_000}])).texts == ['x"' * 50_000]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2025-03-21T14:20:05Z", "2025-03-21T14:20:05+00:00"),
        ("2025-03-21 14:20:05+05:30", "2025-03-21T14:20:05+05:30"),
        ("2025-03-21", "2025-03-21T00:00:00"),
        ("20250321", "2025-03-21T00:00:00"),
        ("2025/3/21 9:05", "2025-03-21T09:05:00"),
        ("2025年3月21日 下午2:20", "2025-03-21T14:20:00"),
        ("3/21/25 12:20 AM", "2025-03-21T00:20:00"),
        ("21/03/2025 14:20:05 +0100", "2025-03-21T14:20:05+01:00"),
        ("March 21, 2025 at 2:20 pm", "2025-03-21T14:20:00"),
        ("Fri Mar 21 2025 14:20:05 GMT+0200", "2025-03-21T14:20:05+02:00"),
        (1742566805, "2025-03-21T14:20:05+00:00"),
        (1742566805000, "2025-03-21T14:20:05+00:00"),
        ("45737.5", "2025-03-21T12:00:00"),
    ],
)
def test_time_spellings(tmp_path, written, expected):
    assert read_one(tmp_path / "chat.jsonl", json_lines({"time": written, "text": "hi"})).times == [expected]


@pytest.mark.parametrize("written", ["14:20", "March 21", "Friday", "soon", 12.5, "2025-02-30", "1e999"])
def test_no_time_is_invented(tmp_path, written):
    result = read_one(tmp_path / "chat.jsonl", json_lines({"time": written, "text": "hi"}))
    assert (result.texts, result.times) == (["hi"], [None])
    assert str(written) in result.notes[0].reason


def test_a_bad_json_line_costs_only_itself(tmp_path):
    content = '{"text": "cut\n{"text": "one"}\n[1]\n{"text": [{"x": 1, "y": 2}]}\n{"id": 4}\n{"text": "two"}\n'
    result = read_one(tmp_path / "chat.jsonl", content)
    assert [(m.line, m.text) for m in result.messages] == [(2, "one"), (6, "two")]
    assert [skipped.where for skipped in result.skipped] == ["line 1", "line 3", "line 4", "line 5"]


def test_an_unclosed_quote_costs_only_its_row(tmp_path):
    result = read_one(tmp_path / "chat.csv", 'id,text\n1,"open\n2,kept\n3,"also, kept"\n4,unquoted, comma\n')
    assert result.texts == ["kept", "also, kept", "unquoted, comma"]
    assert [skipped.where for skipped in result.skipped] == ["line 2"]


def test_a_row_whose_cells_have_shifted_is_reported(tmp_path):
    result = read_one(tmp_path / "chat.csv", "text,speaker\n1,200,Ada\nwell, then,Ada\nNA,None\n")
    assert [(m.text, m.speaker) for m in result.messages] == [("well, then", "Ada"), ("NA", "None")]
    assert "3 cells" in result.skipped[0].reason


def test_other_columns_take_no_role(tmp_path):
    result = read_one(tmp_path / "chat.csv", "mood,text,due,blank\nglad,one,2025-01-02,\nsad,two,2025-01-03,\n")
    assert (result.messages[0].fields, result.notes) == ({"mood": "glad", "due": "2025-01-02"}, [])
    assert [(m.speaker, m.time) for m in result.messages] == [(None, None)] * 2


def test_our_own_cells_mean_what_they_say(tmp_path):
    pasted = "Agent: Hello\nCustomer: Hi"
    content = f'id,conversation,time,text\n1,A,2025-03-02,"{pasted}"\n1,,2025-03-01,"{pasted}"\n'
    result = read_one(tmp_path / "chat.csv", content)
    assert [(m.source_id, m.conversation_title, m.speaker, m.text) for m in result.messages] == [
        ("1", "A", None, pasted),
        ("1", "chat", None, pasted),
    ]


def test_two_columns_with_one_of_our_names_need_a_choice(tmp_path):
    content = "text,text\none,two\n"
    assert "More than one column" in read_one(tmp_path / "chat.csv", content).error
    assert read_one(tmp_path / "chat.csv", content, columns={"text": "text (2)"}).texts == ["two"]


SYNONYMS = [
    {"message_id": 1, "threadId": "T", "author": {"name": "Ada"}, "created_at": 1742566805, "content": "Seeds came"},
    {"message_id": 2, "threadId": "T", "author": {"name": "Bo"}, "content": "Good", "reply_to": 1, "likes": ["Ada"]},
]
DAMAGE_SAMPLES = {"json array": json.dumps(SYNONYMS, indent=1).encode()}
DAMAGE_DOCUMENTS = {"json array": SYNONYMS}


@pytest.mark.parametrize(
    "content",
    [
        json_lines(*SYNONYMS),
        json.dumps(SYNONYMS),
        json.dumps(SYNONYMS, indent=2, sort_keys=True),
        "\n".join(json.dumps(record, indent=2) for record in SYNONYMS),
    ],
    ids=["lines", "array", "indented array", "indented objects"],
)
def test_json_under_other_field_names(tmp_path, content):
    result = read_one(tmp_path / "chat.json", content)
    assert [(m.source_id, m.conversation_title, m.speaker, m.text, m.reply_to) for m in result.messages] == [
        ("1", "T", "Ada", "Seeds came", None),
        ("2", "T", "Bo", "Good", "1"),
    ]
    assert (result.format, result.times) == ("jsonl", ["2025-03-21T14:20:05+00:00", None])
    assert result.account.columns["speaker"] == "author.name"
    assert [m.fields for m in result.messages] == [{}, {"likes": "Ada"}]


def test_a_field_that_first_appears_far_into_a_file_is_read(tmp_path):
    content = json_lines(*[{"text": "hi"}] * 300, {"Text": "bye", "speaker": "Ada"})
    last = read_one(tmp_path / "chat.jsonl", content).messages[-1]
    assert (last.speaker, last.text) == ("Ada", "bye")


@pytest.mark.parametrize(
    "document", [{"name": "left-pad", "description": "Pads text", "author": "Ada"}, [{"id": 1, "name": "Ada"}], [1]]
)
def test_other_json_is_not_taken_for_messages(tmp_path, document):
    assert read_one(tmp_path / "other.json", json.dumps(document)).format != "jsonl"


def test_text_is_cleaned(tmp_path):
    content = '{"speaker": "A\\ud83d", "text": "one\\u0000 \\ud83d\\ude00\\udc00\u2028two"}\n'
    [message] = read_one(tmp_path / "chat.jsonl", content).messages
    assert (message.speaker, message.text) == ("A", "one 😀\u2028two")


def test_conversation_keys(tmp_path):
    def key(name, content):
        [only] = {message.conversation_key for message in read_one(tmp_path / name, content).messages}
        return only

    assert key("a.csv", CSV) == key("b.jsonl", JSON_LINES)
    assert key("a.csv", "text\nhello\n") == key("renamed.csv", "text\nhello\nagain\n")
    assert key("a.csv", "text\nhello\n") != key("a.csv", "text\ngoodbye\n")


def test_a_chat_given_alone_finds_images_beneath_its_folder_only(tmp_path):
    outside = write(tmp_path / "outside.png", picture("blue"))
    write(tmp_path / "chat/shots/in.png", picture())
    write(tmp_path / "chat/notes.txt", "not a picture")
    (tmp_path / "chat/link.png").symlink_to(outside)
    refused = ["../outside.png", str(outside), "link.png", "https://example.invalid/shots/in.png", "notes.txt", "a\0b"]
    content = json_lines(*({"image": path} for path in ["shots\\in.png", *refused]))
    result = read_one(tmp_path / "chat/chat.jsonl", content)
    assert [data for _, data in result.images] == [picture()] + [None] * len(refused)


def test_uploads_attach_although_their_folders_are_gone(tmp_path):
    chat = write(tmp_path / "chat.csv", "text,image\nlook,shots/a.png\n")
    image = write(tmp_path / "a.png", picture())
    for paths in ([image, chat], [tmp_path]):
        [result] = read_all(*paths)
        assert result.images == [("a.png", picture())]
