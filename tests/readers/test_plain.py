import random

import pytest

from tests.readers.samples import read_one

TRANSCRIPT = """\
Kiln rota
Date: 19 May

Ines: Who fires it?
It takes all day.
Olu：I do
Ines: Thanks
Note: bring gloves
"""
STAMPED = "3/4/24 9:05 Ines: lit\n[3/19/24 21:05] [Olu - Potter]: cooled\n"
DOCUMENT = "# Glazes\n\nCeladon is green.\nIt needs reduction.\n\n\nTenmoku: a dark one.\nIt runs.\n"
DAMAGE_SAMPLES = {"plain": TRANSCRIPT.encode(), "plain-stamped": STAMPED.encode(), "document": DOCUMENT.encode()}


def known(result):
    return [(message.conversation_key, message.identity) for message in result.messages]


def test_transcript(tmp_path):
    result = read_one(tmp_path / "a.txt", TRANSCRIPT)
    assert [(m.line, m.speaker, m.text, m.time) for m in result.messages] == [
        (4, "Ines", "Who fires it?\nIt takes all day.", None),
        (6, "Olu", "I do", None),
        (7, "Ines", "Thanks\nNote: bring gloves", None),
    ]
    assert (result.format, result.messages[0].conversation_title) == ("plain", "Kiln rota")
    assert "Date: 19 May" in result.skipped[0].reason


def test_timestamps(tmp_path):
    result = read_one(tmp_path / "a.txt", STAMPED)
    assert [message.speaker for message in result.messages] == ["Ines", "Olu - Potter"]
    assert result.times == ["2024-03-04T09:05:00", "2024-03-19T21:05:00"]


def test_a_time_of_day_gets_no_date(tmp_path):
    result = read_one(tmp_path / "a.txt", "[00:01:05] Ines: a\n[00:02:10] Olu: b\n")
    assert (result.texts, result.times) == (["a", "b"], [None, None])
    assert ["00:01:05" in note.reason for note in result.notes] == [True]


def test_a_long_introduction_is_kept(tmp_path):
    result = read_one(tmp_path / "a.txt", "About the studio. " * 100 + "\nQ: Why clay?\nA: It is cheap.\n")
    assert [message.speaker for message in result.messages] == [None, "Q", "A"]


def test_document(tmp_path):
    result = read_one(tmp_path / "glazes.md", DOCUMENT)
    assert [(m.line, m.speaker, m.text) for m in result.messages] == [
        (1, None, "# Glazes"),
        (3, None, "Celadon is green.\nIt needs reduction."),
        (7, None, "Tenmoku: a dark one.\nIt runs."),
    ]
    assert "document" in result.notes[0].reason


def test_a_document_without_blank_lines_is_cut_between_lines(tmp_path):
    lines = [f"Firing number {number} went well." for number in range(300)]
    result = read_one(tmp_path / "a.txt", "\n".join(lines))
    assert len(result.messages) > 1
    assert "\n".join(result.texts).split("\n") == lines


@pytest.mark.parametrize(
    ("text", "more"),
    [(TRANSCRIPT, "Mei: Me too\nOlu: Good\n"), (STAMPED, "3/20/24 8:00 Ines: opened\n"), (DOCUMENT, "\nShino.\n")],
)
def test_a_file_that_grew_repeats_its_earlier_messages(tmp_path, text, more):
    before, after = known(read_one(tmp_path / "a.txt", text)), known(read_one(tmp_path / "b.txt", text + more))
    assert after[: len(before)] == before
    assert not set(after[len(before) :]) & set(before)
    assert len(after) > len(before)


def test_transcripts_with_the_same_greeting_are_different_chats(tmp_path):
    first, second = (
        read_one(tmp_path / "a.txt", f"Agent: Hello\nCustomer: Hi\nCustomer: {problem}\n").messages[0]
        for problem in ("It leaks", "It smokes")
    )
    assert first.conversation_key != second.conversation_key


@pytest.mark.parametrize(
    "text",
    [
        "User: why?\nbody {\n  color: red;\n}\nAssistant: Use\nbody {\n  color: blue;\n}\n",
        "Styling\n\n```css\nbody {\n  color: red;\n}\n```\nThat is all.\n",
        "[1] A footnote comes first.\n",
        "[2024-05-19 10:00:00] started\n[2024-05-19 10:00:01] stopped\n",
        "ines: it cracked :(\nolu: oh no :(\n",
    ],
)
def test_text_that_only_resembles_another_format_is_read(tmp_path, text):
    result = read_one(tmp_path / "a.txt", text)
    assert (result.format, result.error) == ("plain", None)


@pytest.mark.parametrize(
    "content",
    [
        '{\n  "Ines": "hello",\n  "Olu": "hi"\n}',
        "[1, 2, 3]",
        "<!DOCTYPE html>\n<p>\nInes: hello\nOlu: hi\nInes: bye",
        '<?xml version="1.0"?>\n<a>b</a>',
        "<chat>\n<said>hello</said>\n</chat>",
        "{\\rtf1\\ansi Ines: hello}",
        "BEGIN:VCARD\nFN:Ines\nEND:VCARD\n",
        "body {\n  color: red;\n  margin: 0;\n}\np {\n  color: blue;\n  margin: 1em;\n}\n",
        ".a{color:red;margin:0}" * 40,
        '"""Fires the kiln."""\n\nimport time\n\n\ndef fire(hours):\n    time.sleep(hours)\n',
        "// The rota\nfunction next(day) {\n  return day + 1;\n}\n",
        "services:\n  web:\n    image: a\n  db:\n    image: b\n",
        random.Random(0).randbytes(4000),
    ],
    ids=lambda content: ascii(content[:12]),
)
def test_other_kinds_of_file_are_not_recognised(tmp_path, content):
    assert "not recognised" in read_one(tmp_path / "file", content).error
