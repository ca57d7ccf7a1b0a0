import pytest

from memory_core import ThreadbackError
from memory_core.evaluation.question_files import read_questions

PAIRS = [("Who, in May, ran the café?", "Inês"), ("How much?", "3")]


def read(name, text, encoding="utf-8"):
    return [(item.text, item.expected) for item in read_questions(name, text.encode(encoding))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'question,expected\n"Who, in May, ran the café?",Inês\nHow much?,3\n'),
        (
            "a.csv",
            "sep=;\r\nQuestions;;\r\n;;\r\n#;Expected Answer;Question\r\n"
            "1;Inês;Who, in May, ran the café?\r\n2;3;How much?",
        ),
        ("a.csv", '"Who, in May, ran the café?", Inês\rHow much?, 3\r'),
        ("a.csv", '```csv\nq,a\n"Who, in May, ran the café?",Inês\nHow much?,3\n```\n'),
        ("a.txt", "Who, in May, ran the café?\tInês\n\nHow much?\t3\n"),
        ("a.jsonl", '{"Question": "Who, in May, ran the café?", "answer": ["Inês"]}\n{"q": "How much?", "a": 3}\n'),
        ("a.json", '{"questions": [{"q": "Who, in May, ran the café?", "a": "Inês"}, {"q": "How much?", "a": 3}]}'),
    ],
)
def test_sets_as_people_save_them(name, text, encoding):
    assert read(name, text, encoding) == PAIRS


@pytest.mark.parametrize(("name", "heading"), [("a.txt", ""), ("a.csv", ""), ("a.csv", "Question\n")])
def test_a_comma_in_a_bare_question_starts_no_column(name, heading):
    questions = ["In May, who ran it?", "Was it 3,000?", 'Who has the 27" screen?']
    assert read(name, heading + "\n".join(questions)) == [(question, None) for question in questions]


def test_not_found_marks_a_question_as_unanswerable():
    items = read_questions("a.csv", b"question,expected\nWho?,Not found\nWhen?,\n")
    assert [(item.unanswerable, item.is_open) for item in items] == [(True, False), (False, False)]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.txt", " \n", "no questions"),
        ("a.csv", "expected\nAnn\n", "no column of questions"),
        ("a.csv", "question,expected\nIn May, who?,Ann\n", "line 2: there are more cells"),
        ("a.csv", "question,expected\n,Ann\n", "line 2: The question is empty"),
        ("a.csv", "1,Who?,Ann\n2,When?,May\n", "without headings"),
        ("a.jsonl", '{"question": "Who?"}\n{"text": "When?"}', "record 2: there is no question"),
        ("a.jsonl", '{"question": "Who?"}\n{"question": ', "record 2"),
        ("a.txt", "Who?\n" + "x" * 2001, "line 2: The question is over"),
        ("a.csv", "PK\x03\x04\x14\0\0\0\x08\0xl/workbook.xml\0\x01", "not text"),
    ],
)
def test_a_bad_set_says_where(name, text, problem):
    with pytest.raises(ThreadbackError, match=problem):
        read(name, text)
