from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.language.phrases import find_phrases, phrase_key

MARKS = {"thing": "", "name": "@", "id": "#"}
CASES = [
    ("I signed up for an amazing pottery class yesterday!", ["pottery class"]),
    ("We went camping at Lake Orrin.", ["camping", "@Lake Orrin"]),
    ("Priya booked a table with Dr. Rao.", ["@Priya", "table", "@Dr. Rao"]),
    ("Pottery is relaxing.", ["pottery"]),
    ("She works at the Bank of Ireland.", ["@Bank of Ireland"]),
    ("Have you read J.R. Hale?", ["@J.R. Hale"]),
    ('I finished "The Salt Road" on Tuesday.', ["@The Salt Road"]),
    ("Where is Ana's electric guitar?", ["@Ana", "electric guitar"]),
    ("The Lisbon flat has a rain cover.", ["@Lisbon", "Lisbon flat", "rain cover"]),
    ("Which photo shows error E-4417?", ["photo", "error", "#E-4417"]),
    ("Ask ana@example.com about order 558201.", ["#ana@example.com", "order", "#558201"]),
    ("I paint, and she plans to book a ferry.", ["ferry"]),
    ("Hey! Wow, thanks a lot. That sounds great, haha.", []),
    ("Sooo many things and stuff to do next week", []),
    ("See you on Friday 3rd May at 5pm, or 186.40 minutes later", []),
    ("https://example.com/a1/b2", []),
    ("DELIVERY FEE 4.50\nINV-2031-07\nTHANK YOU", ["delivery fee", "#INV-2031-07"]),
    ("Run the script:\n```python\nimport os\n```", ["script"]),
    ("Closed on Mondays", []),
    ("Blood Pressure", ["blood pressure"]),
    ("Ayer fuimos con Marta a la playa de Valencia", ["@Marta", "@Valencia"]),
    ("Nous avons perdu le colis AB-1234 hier soir", ["#AB-1234"]),
    ("Вчера мы ездили в Казань на поезде", ["@Казань"]),
    ("어제 Netflix 봤어요", ["@Netflix"]),
    ("We ordered some 寿司 for the party", ["@寿司", "party"]),
    ("先月大阪に引っ越しました。家賃は8万円です。", ["@大阪", "家賃"]),
    ("田中さんと陶芸教室に申し込んだ", ["@田中さん", "陶芸教室"]),
    ("注文番号E-4417はSlackで送ります", ["注文番号", "#E-4417", "@Slack"]),
    ("山田部長に会う", ["@山田部長"]),
    ("明日は健康診断です", ["健康診断"]),
    ("『銀河の旅』を読んだ", ["@銀河の旅"]),
    ("お疲れ様です！そのことは明日よろしくお願いします", []),
    ("家賃", ["家賃"]),
    ("王医生下周三去上海", ["@王医生", "@上海"]),
    ("订单号E-4417的退款还没到", ["订单号", "#E-4417", "退款"]),
    ("我用Excel做了预算表格", ["@Excel", "预算表格"]),
    ("谢谢，那个时候东西太多了", []),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_finds_phrases(text, expected):
    assert [MARKS[phrase.kind] + phrase.text for phrase in find_phrases(text)] == expected


@pytest.mark.parametrize(
    ("text", "key", "verb"),
    [
        ("We adopted two kittens.", "kitten", "adopt"),
        ("I moved to Porto.", "porto", "move to"),
        ("She signed up for a marathon.", "marathon", "sign up"),
        ("The boiler broke again.", "boiler", "break"),
        ("I have a bicycle.", "bicycle", None),
        ("We sold the van, and the garage is empty.", "garage", None),
        ("ホテルを予約しました", "ホテル", "予約する"),
        ("猫を飼っています", "猫", "飼う"),
        ("我搬到上海了", "上海", "搬到"),
    ],
)
def test_governing_verb(text, key, verb):
    assert {phrase.key: phrase.verb for phrase in find_phrases(text)}[key] == verb


@pytest.mark.parametrize(
    ("text", "written", "head"),
    [
        ("Hi. I joined two Chess Clubs and book groups.", "book groups", "group"),
        ("Hi. We swam in Lake Orrin.", "Lake Orrin", "lake orrin"),
        ("はい。  新しい　陶芸教室", "陶芸教室", "教室"),
    ],
)
def test_span_and_head(text, written, head):
    phrase = find_phrases(text)[-1]
    assert (text[phrase.start : phrase.end], phrase.head) == (written, head)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("  Book  Groups ", "book group"),
        ("children", "child"),
        ("apps", "app"),
        ("glasses", "glasses"),
        ("James", "james"),
        ("Ana’s", "ana"),
        ("Dr. Rao", "dr rao"),
        ("The Salt Road", "salt road"),
        ("Ｅ－４４１７", "e-4417"),
        ("田中さん", "田中"),
        ("", ""),
    ],
)
def test_key(text, key):
    assert phrase_key(text) == key


def test_threads_agree():
    texts = [text for text, _ in CASES] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find_phrases, texts)) == [find_phrases(text) for text in texts]


FRAGMENTS = sorted({text[start : start + 6] for text, _ in CASES for start in range(0, len(text), 3)})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*FRAGMENTS, "\ud83d", "\0", "İ", "  "]) | st.text(max_size=3), max_size=15).map("".join)
)
def test_any_text_gives_spans_that_spell_the_key(text):
    for phrase in find_phrases(text):
        assert 0 <= phrase.start < phrase.end <= len(text)
        assert phrase.key == phrase_key(phrase.text) == phrase_key(text[phrase.start : phrase.end])
