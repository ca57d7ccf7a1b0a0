import json
from datetime import datetime

import pytest
from babel.dates import format_datetime

from memory_core.readers.parsing.html_text import html_text
from tests.readers.samples import picture, read_one, zipped

LANGUAGES = "en en_GB de fr es es_419 pt it nl ja ko zh zh_Hant ru uk pl cs tr vi th hi id sv fi hu el da"
THREAD = "https://gemini.google.com/app/ab12"


def record(title, clock="09:00:00", answer=None, product="Gemini Apps", **fields):
    answered = {"safeHtmlItem": [{"html": answer}]} if answer else {}
    time = f"2025-03-04T{clock}.250Z"
    return {"header": product, "title": title, "time": time, "products": [product], **answered, **fields}


def cell(title, stamp="Mar 4, 2025, 9:00:00\u202fAM UTC", answer="", product="Gemini Apps", link=""):
    return (
        f'<div class="outer-cell mdl-cell"><div class="header-cell"><p>Gemini Apps<br></p></div>'
        f'<div class="content-cell">{title}<br>{stamp}<br>{answer}</div>'
        f'<div class="content-cell mdl-typography--caption"><b>Products:</b><br>&emsp;{product}<br>'
        f'<b>Details:</b><br><a href="{link}">{link}</a></div></div>'
    )


def page(*cells, style=""):
    return f"<html><head><style>{style}</style></head><body><div>{''.join(cells)}</div></body></html>"


LOG = [
    record("Prompted Ratio: tea to water?", "09:10:00", "<p>1 &amp; 50</p>", details=[{"url": THREAD}]),
    record("Gave feedback: Good response", "09:05:00"),
    record("Prompted Which leaf?", attachedFiles=["leaf 1.png", "notes.csv"], titleUrl=THREAD),
]
CELLS = [
    cell("Prompted\xa0Ratio: tea to water?", "Mar 4, 2025, 10:10:00 AM CET", "<p>1 &amp; 50</p>", link=THREAD),
    cell("Gave feedback: Good response"),
    cell(
        'Prompted Which leaf?<br>2 Dateien angehängt.<br>- <a href="leaf%201.png">a</a><br>- <a href="notes.csv">b</a>',
        link=THREAD,
    ),
]
DAMAGE_SAMPLES = {"gemini": json.dumps(LOG).encode(), "gemini-html": page(*CELLS).encode()}
DAMAGE_DOCUMENTS = {"gemini": LOG}


@pytest.fixture
def log(tmp_path):
    return lambda *records: read_one(tmp_path / "log.json", json.dumps(records))


@pytest.fixture
def html(tmp_path):
    return lambda *cells, **options: read_one(tmp_path / "log.html", page(*cells), **options)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (json.dumps(LOG), json.dumps([record("Prompted Visited", product="Chrome", header="Gemini")])),
        (page(*CELLS, style=".a{top:0}" * 20_000), page(cell("Prompted Visited", product="Chrome"))),
    ],
    ids=["json", "html"],
)
def test_a_whole_takeout(tmp_path, ours, theirs):
    entries = {
        "Takeout/archive_browser.html": "<html></html>",
        "Takeout/Activité/Chrome/MonActivité": theirs,
        "Takeout/Activité/Gemini/MonActivité": ours,
        "Takeout/Activité/Gemini/leaf 1.jpg": picture(format="JPEG"),
        "Takeout/Activité/Gemini/notes.csv": "text\nnot a chat\n",
    }
    result = read_one(tmp_path / "takeout.zip", zipped(entries))
    assert [(m.conversation_key, m.conversation_title, m.speaker, m.text) for m in result.messages] == [
        ("gemini:ab12", "Which leaf?", "user", "Which leaf?"),
        ("gemini:ab12", "Which leaf?", "user", "Ratio: tea to water?"),
        ("gemini:ab12", "Which leaf?", "assistant", "1 & 50"),
    ]
    assert result.images == [("leaf 1.png", picture(format="JPEG"))]
    assert ([remark.reason for remark in result.skipped], result.error) == (
        ["Notice: Gave feedback: Good response"],
        None,
    )


def test_json_and_html_agree_on_what_a_message_is(log, html):
    assert [m.identity for m in log(*LOG).messages] == [m.identity for m in html(*CELLS).messages]


def test_records_without_a_thread_are_grouped_by_pauses(log):
    records = [record("Prompted c", "11:00:00"), record("Prompted b", time="soon"), record("Prompted a")]
    before, after = log(*records), log(record("Prompted d", "11:30:00"), *records)
    assert [(m.conversation_title, m.text) for m in after.messages] == [("a", "a"), ("a", "b"), ("c", "c"), ("c", "d")]
    assert after.times[:2] == ["2025-03-04T09:00:00.250000+00:00", None]
    assert [m.conversation_key for m in after.messages[:3]] == [m.conversation_key for m in before.messages]
    assert "30 minutes" in after.notes[-1].reason


@pytest.mark.parametrize("prefix", ["Eingegebener Prompt: ", "送信したメッセージ: ", "Kysyit: ", "Hai chiesto "])
def test_a_translated_prefix_is_learnt_from_the_answered_prompts(log, prefix):
    answered = [record(prefix + text, answer="ok") for text in ("uno: 1", "due", "tre")]
    result = log(record(f"{prefix}quattro"), record("Palaute: hyvä"), *answered)
    assert [m.text for m in result.messages if m.speaker == "user"] == ["tre", "due", "uno: 1", "quattro"]
    assert [remark.reason for remark in result.skipped] == ["Notice: Palaute: hyvä"]


def test_an_odd_title_loses_no_words_and_a_missing_one_no_answer(log):
    untitled = {name: value for name, value in record("", answer="c").items() if name != "title"}
    assert log(untitled, record("Ratio: b", answer="ok"), record("Prompted a")).texts == ["a", "Ratio: b", "ok", "c"]


def test_canvas_and_generated_images_are_the_assistants(log):
    result = log(
        record("Created Gemini Canvas titled Menu", subtitles=[{"name": "Oolong"}]),
        record("Prompted Draw a pot", answer='<img src="pot.png">', attachedFiles=["pot.png"]),
    )
    assert [(m.speaker, m.text, len(m.images)) for m in result.messages] == [
        ("user", "Draw a pot", 0),
        ("assistant", "", 1),
        ("assistant", "<canvas: Menu>\nOolong", 0),
    ]


def test_other_products_and_bad_records_are_reported(log):
    result = log(None, record("Prompted a", product="Search", answer="b"), record("Prompted c"))
    assert (result.texts, len(result.skipped)) == (["c"], 2)


@pytest.mark.parametrize("content", [json.dumps(LOG)[:-30], page(*CELLS)[:-400]], ids=["json", "html"])
def test_a_cut_file_yields_what_it_has_and_then_says_so(tmp_path, content):
    result = read_one(tmp_path / "log", content)
    assert result.texts[-1] == "1 & 50"
    assert "cut short" in result.error


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_dates_in_the_accounts_language(html, language):
    times = [datetime(2025, month, 9, 2 * month - 1, 5, 3) for month in range(1, 13)]
    stamps = [format_datetime(time, locale=language) for time in reversed(times)]
    result = html(*(cell("Prompted a", f"{stamp} GMT+5:30") for stamp in stamps))
    assert result.times == [f"{time.isoformat()}+05:30" for time in times]


@pytest.mark.parametrize(
    ("stamp", "time", "noted"),
    [
        ("Mar 4, 2025, 9:00:00 PM GMT-8", "2025-03-04T21:00:00-08:00", None),
        ("4 mars 2025, 21:00:00 UTC−03:00", "2025-03-04T21:00:00-03:00", None),
        ("4 มี.ค. 2568 21:00:00 GMT+7", "2025-03-04T21:00:00+07:00", "Buddhist"),
        ("Mar 4, 2025, 9:00:00 PM", "2025-03-04T21:00:00", None),
        ("04.03.2025, 21:00:00 MEZ", "2025-03-04T21:00:00+01:00", "MEZ is read as +0100"),
        ("Mar 4, 2025, 9:00:00 PM PST", "2025-03-04T21:00:00-08:00", "PST is read as -0800"),
        ("2025年3月4日 21:00:00 CST", "2025-03-04T21:00:00", "--time-zone"),
        ("4 Mar 2025, 21:00:00 IST", "2025-03-04T21:00:00", "--time-zone"),
        ("4 Smarch 2025, 21:00:00 GMT", None, "not understood"),
    ],
)
def test_zones_and_dates_are_never_guessed_silently(html, stamp, time, noted):
    result = html(cell("Prompted a", stamp, "<p>b</p>", link=THREAD))
    assert (result.texts, result.times) == (["a", "b"], [time, time])
    assert [noted in note.reason for note in result.notes] == ([True] if noted else [])


def test_the_user_settles_an_ambiguous_zone(html):
    result = html(cell("Prompted a", "4 Mar 2025, 21:00:00 IST", link=THREAD), time_zone="Asia/Kolkata")
    assert (result.times, result.notes) == (["2025-03-04T21:00:00+05:30"], [])


def test_times_and_threads_that_are_only_quoted_are_text(html):
    answer = f'<p>Jan 2, 2020, 1:00:00 PM UTC <a href="{THREAD}">here</a></p>'
    result = html(cell("Prompted Convert<br>Jan 1, 2020, 1:00:00 PM UTC", answer=answer))
    assert result.texts[0] == "Convert\nJan 1, 2020, 1:00:00 PM UTC"
    assert result.times[0] == "2025-03-04T09:00:00+00:00"
    assert result.messages[0].conversation_key != "gemini:ab12"


def test_an_answer_keeps_its_layout():
    answer = (
        "<h2>Brew</h2>\n<p>Use <b>soft</b>\n water.<br>See <a href='https://example.invalid/t'>this</a></p>"
        "<ol><li>Warm</li>\n<li><p>Pour</p></li></ol><script>x()</script><pre>if hot:\n  wait()</pre>"
        "<table><tr><th>Tea</th><th>°C</th></tr><tr><td>Green</td><td>75</td></tr></table>"
    )
    assert html_text(answer) == (
        "Brew\n\nUse soft water.\nSee this (https://example.invalid/t)\n\n1. Warm\n2. Pour\n\nif hot:\n  wait()\n\n"
        "Tea | °C\nGreen | 75"
    )
