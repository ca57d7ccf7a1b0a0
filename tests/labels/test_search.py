import csv
import io
import json
import unicodedata

import pytest

from memory_core import Filters, ThreadbackError
from memory_core.ingest import jobs
from memory_core.language.matching import Keywords
from memory_core.readers import ReadOptions
from tests.archives import FLAT, chat_bytes, screenshot, write_chat
from tests.scripted import ScriptedModel
from tests.upkeep.contents import run

HELD = [
    ("refund", "Refunded, twice: REFUNDS.", ["Refunded", "REFUNDS"]),
    ("customs", "A customer's custom: Customs’ fee", ["Customs"]),
    ("pay", "Paid, paying, but no payment", ["Paid", "paying"]),
    ("apps", "the app", ["app"]),
    ("cafe", "At the Café", ["Café"]),
    ('"café"', unicodedata.normalize("NFD", "the café!"), [unicodedata.normalize("NFD", "café")]),
    ("wifi", "The Wi-Fi is down", ["Wi-Fi"]),
    ("wi-fi", "The wifi is down", ["wifi"]),
    ('"gift card"', "a Gift\ncard, not a card gift", ["Gift\ncard"]),
    ("E-4417", "e4417 and E 4417, not E-44170", ["e4417", "E 4417"]),
    ("1124.00", "It was $1,124.00", ["1,124.00"]),
    ("1,124", "1124 in all", ["1124"]),
    ("４８２１３", "order 48213.", ["48213"]),
    ("C++", "I like c++ and C", ["c++"]),
    ("100%", "100% sure, 100 times", ["100%"]),
    ("👍", "ok 👍", ["👍"]),
    ("荷物", "お荷物が届く", ["荷物"]),
    ("ボート", "青いﾎﾞｰﾄです", ["ﾎﾞｰﾄ"]),
    ("ぬ", "いぬがいる", ["ぬ"]),
    ("Привет", "ПРИВЕТ всем", ["ПРИВЕТ"]),
    ("don't", "I don’t know", ["don’t"]),
    ("late OR delayed", "It is delayed", ["delayed"]),
]
NOT_HELD = [
    ("fund", "A refund"),
    ("customs", "The customer wants a custom part"),
    ("custom", "Held at customs"),
    ("universe", "Back at university 🎓"),
    ("organ", "Organic, well-organized"),
    ("new", "Good news"),
    ("unit", "United won"),
    ('"refund"', "Refunds"),
    ("4417", "ZX-44171 and 1.4417"),
    ("late parcel", "A late lunch"),
    ("荷物", "荷造りの物"),
    ("a_c", "abc"),
]


def said(texts):
    return [("2025-01-01T10:00", "Ana", text) for text in texts]


@pytest.mark.parametrize(("words", "text", "marked"), HELD)
def test_words_are_marked_where_they_stand(words, text, marked):
    assert [text[start:end] for start, end in Keywords.parse(words).spans(text)] == marked


def test_the_index_finds_all_that_the_highlighter_does_and_no_more(backend, memory, add):
    add(*said(text for _, text, _ in HELD))
    add(*said(text for _, text in NOT_HELD), conversation="Others")
    for words, text, _ in HELD:
        assert text in [message.text for message in memory.search(words)], words
    for words, text in NOT_HELD:
        assert text not in [message.text for message in memory.search(words)], words


def test_a_count_takes_a_word_s_forms_and_no_other_word_with_its_stem(memory, add):
    add(*said(["Stuck in customs", "A customer rang", "Two customers left", "A custom cake", "Customized"]), quick=True)
    assert [memory.ask(f"How many messages mention {word}?").value for word in ("customs", "customer")] == [1, 2]


def test_every_match_comes_in_order_of_time_however_far_apart_its_words(memory, add):
    far_apart = "Parcel. " + "Filler goes here. " * 200 + "Late."
    add(*said(f"Late parcel {number}" for number in range(450)), (None, "Ana", far_apart), quick=True)
    add(("2025-01-01T11:00+09:00", "Mei", "Parcel, late"), conversation="Tokyo", quick=True)
    found = memory.search("parcels late")
    assert (len(found), found[0].speaker, found[-1].text, len(found[1:4])) == (452, "Mei", far_apart, 3)
    assert found.summary() == "Found in 452 of 452 messages, written as: late, parcel."
    assert len(memory.search("parcel", filters=Filters(speakers="mei"))) == 1


def test_images_are_searched_and_so_is_what_is_not_indexed_yet(memory, tmp_path):
    (tmp_path / "shot.png").write_bytes(screenshot("Error E4417"))
    memory.ingest(tmp_path / "shot.png")
    jobs.queue_uploads(memory._archive, [("new.jsonl", chat_bytes(said(["Errors again"])))], ReadOptions())
    memory._worker.run([])
    assert [message.file for message in memory.search("error")] == ["new.jsonl", "shot.png"]
    assert [message.file for message in memory.search("E-4417")] == ["shot.png"]


def test_a_model_s_rewrite_is_not_a_mention(memory, add):
    add(*said(["Bertil mended the boat."]))
    event = {"turn": 1, "statement": "Bertil repaired the skiff.", "date": "", "tag": "x", "cues": [], "topic": "y"}
    memory.build(ScriptedModel(json.dumps({"events": [event], "facts": [], "aliases": []})), max_usd=1)
    assert (memory.ask("skiff").outcome, len(memory.search("skiff"))) == ("not_sure", 0)


@pytest.mark.parametrize("words", ["", " | OR ", "word " * 41])
def test_a_search_for_nothing_or_too_much_says_so(memory, words):
    with pytest.raises(ThreadbackError, match="words"):
        memory.search(words)


@pytest.mark.usefixtures("stand_in_models")
def test_the_command_prints_text_json_and_csv_that_excel_will_not_run(tmp_path):
    formula, long = '=HYPERLINK("http://x", "wifi")', "wifi " + "x" * 40_000
    chat = write_chat(tmp_path / "chat.jsonl", [*FLAT, ("2025-07-01T09:00+02:00", "@noor", formula), (None, "N", long)])
    run("ingest", chat, "--archive", tmp_path / "a", "--quick")
    search = ["search", "wifi", "--archive", tmp_path / "a"]
    printed = run(*search, "--csv").stdout_bytes
    rows = list(csv.DictReader(io.StringIO(printed.decode("utf-8-sig"), newline="")))
    assert printed.startswith(b"\xef\xbb\xbf")
    assert [rows[2][name] for name in ("text", "speaker", "time", "zone", "line")] == [
        f"'{formula}",
        "'@noor",
        "2025-07-01 09:00:00",
        "UTC+02:00",
        "12",
    ]
    assert (rows[3]["text"] + "".join(rows[3][None]), len(rows[3]["text"]) < 32_767) == (long, True)
    assert [m["speaker"] for m in json.loads(run(*search, "--json", "--until", "2025-03-01").stdout)] == ["Ines Rocha"]
    plain = run(*search, "--speaker", "Marek")
    assert ("cedar-902" in plain.stdout, "Found in 1 of 4 messages" in plain.stderr) == (True, True)
    assert "No speaker is called “Marec”" in run(*search, "--speaker", "Marec").stderr
