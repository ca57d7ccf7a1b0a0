"""Questions whose words are in a row's source and not in its cells, and days that are given by an event."""

from dataclasses import replace

import pytest

from memory_core import Memory
from memory_core.ask.answer import Answer
from memory_core.ask.evidence import annotate
from memory_core.ask.trace import Quote
from memory_core.encoders import TextPiece
from memory_core.question.descriptions import find_event_day
from tests.archives import ENCODERS, read_printed, screenshot, write_chat


def read_columns(picture):
    """A line that begins with # is a title, and what follows | is set against the right edge."""
    pieces = []
    for row, line in enumerate(read_printed(picture)):
        (left, *right), top = line.text.split("|"), 60 + 34 * row
        pieces.append(TextPiece(left.lstrip("#"), (20, top, 20 + 10 * len(left), top + 20 + 8 * ("#" in left)), 0.99))
        pieces += [TextPiece(text, (620 - 10 * len(text), top, 620, top + 20), 0.99) for text in right]
    return pieces


def ranking(month, *rows):
    return ["Crumbly", "#Top loaves", f"Units baked in {month} 2025", *rows]


def order(number, day, *lines):
    return ["#Hobnail", "Order confirmed", f"Order number|{number}", f"Order date|{day}, 2025", *lines]


def health(day, steps, sleep):
    return ["#Daily summary", f"{day}, 2025", f"Steps|{steps}", f"Sleep|{sleep}"]


TAKINGS = ["Crumbly", "#Monthly takings", "January to March 2025", "Jan|$4,100", "Feb|$3,900", "Mar|$5,250"]
PAYMENTS = ["Fennel Bank", "#Sent payments", "Imre Halasz|$240.00", "Apr 25, 2025", "Odile Marsh|$75.00"]
PAYMENTS += ["Apr 20, 2025", "Bram Okoro|$18.00", "Apr 2, 2025"]
SPADE = order("HB-11", "Mar 5", "Spade|$30.00", "Twine|$4.00", "Subtotal|$34.00", "Total|$34.00")
LADDER = order("HB-12", "Mar 19", "Ladder|$80.00", "Twine|$8.00", "Subtotal|$88.00", "Total|$88.00")
POTS = order("HB-13", "Mar 26", "Clay pots|$21.00", "6 x $3.50", "Hose|$15.00", "1 x $15.00", "Total|$36.00")
SEED = order("HB-14", "Mar 28", "Labels, pack|$2.00", "2 x $1.00", "Compost|$27.00", "3 x $9.00", "Total|$29.00")
TURNS = [
    ("2025-03-26", "For the balcony", POTS),
    ("2025-03-26", "I can't wait, the herb bed is next.", None),
    ("2025-03-28", "Not for the terrace", SEED),
    # Each ranking is sent in the month after the one that it is about.
    ("2025-04-02", "Numbers", ranking("March", "Rye|410", "Spelt|305", "Seeded|120", "Soda bread|88", "Brioche|61")),
    ("2025-05-03", "Again", ranking("April", "Spelt|520", "Rye|380", "Seeded|95", "Soda bread|70", "Brioche|44")),
    ("2025-05-04", "So far", TAKINGS),
    ("2025-03-05", "For the allotment. Lunch is on me", SPADE),
    ("2025-03-19", "Not for the garage", LADDER),
    ("2025-04-28", "Imre got his for the fence. The piano is tuned too", PAYMENTS),
    ("2025-02-10", "Hm", health("Feb 10", "3,100", "7 h 0 min")),
    ("2025-02-11", "Oof", health("Feb 11", "9,400", "4 h 10 min")),
    ("2025-02-12", "Better", health("Feb 12", "6,250", "9 h 0 min")),
    ("2025-02-20", "The regatta was on February 11.", None),
    ("2025-02-21", "The audit was in February.", None),
    ("2025-02-22", "The reunion is on 9 August 2025.", None),
    ("2025-02-23", "Inventory day was February 10.", None),
]


@pytest.fixture(scope="module")
def bakery(tmp_path_factory):
    folder, turns = tmp_path_factory.mktemp("bakery"), []
    for number, (day, text, lines) in enumerate(sorted(TURNS)):
        if lines:
            (folder / f"{number}.png").write_bytes(screenshot(*lines))
        turns.append((f"{day}T18:00", "Ines", text, *[f"{number}.png"] * bool(lines)))
    write_chat(folder / "chat.jsonl", turns)
    with Memory(tmp_path_factory.mktemp("archive"), _encoders=replace(ENCODERS, ocr=read_columns)) as memory:
        memory.ingest(folder)
        yield memory


@pytest.mark.parametrize(
    ("question", "value", "said"),
    [
        ("Which of the loaves was baked the most in March?", 410, "about March 2025"),
        ("Which of the loaves was baked the most in April?", 520, "heading says “baked”"),
        ("How much rye did we bake in April?", 380, "about April 2025"),
        ("What were the takings in February?", 3900, "Feb"),
        ("What were the takings in February 2025?", 3900, "about February 2025"),
        ("Total takings from February to March", 9150, "about February to March 2025"),
        ("What was the total for the allotment order?", 34, "“allotment” is taken to mean"),
        ("What was the total of the order with the ladder?", 88, "“ladder” is taken to mean"),
        ("How many clay pots did I buy for the balcony?", 6, "“balcony” is on the bill"),
        ("How many clay pots did I buy for the herb bed?", 6, "was said with it"),
        ("What were the shop's takings in March?", 5250, "Mar"),
        ("How many pots did I buy?", 6, "Clay pots"),
        ("What did one clay pot cost?", 3.5, "Unit price"),
        ("What do we pay for a clay pot?", 3.5, "Unit price"),
        ("How much were the clay pots each?", 3.5, "Unit price"),
        ("How much did the clay pots cost?", 21, "Line price"),
        ("How much did I pay Imre for the fence?", 240, "“fence” is taken to mean"),
        ("How many steps did I walk on the day of the regatta?", 9400, "is taken as 11 February 2025"),
        ("How many steps did I walk on inventory day?", 3100, "is taken as 10 February 2025"),
        ("How many steps did I walk the day after the regatta?", 6250, "12 February 2025, counting from 11 February"),
        ("How much did I sleep the night before the regatta?", 250, "the morning on which that night ended"),
    ],
)
def test_the_figure_is_right_and_says_what_it_went_by(bakery, question, value, said):
    trace = bakery.ask(question)
    assert (trace.answer_kind, trace.value) == ("computed", value), trace.answer
    assert said in trace.answer


@pytest.mark.parametrize(
    "question",
    [
        "Which of the loaves was baked the most in May?",  # That is only when a screen was sent.
        "How much rye did we bake on April 2?",
        "Which of the loaves was baked the least in March?",  # The list has only the top few.
        "How many loaves were baked in total in March?",
        "In which month was the most rye baked?",
        "What were the takings in April?",
        "What were the takings in February 2024?",
        "What were the Crumbly monthly takings in May?",
        "How much did I pay Fennel Bank?",
        "How much did I pay Odile for the fence?",
        "How much did I pay Odile for the piano?",  # The message does not say whose that was.
        "How much did I spend on lunch?",
        "How much did I pay Hobnail for lunch?",
        "How many orders were there on the day of the reunion?",  # It is still to come.
        "How many steps did I walk on the day of the audit?",
        "How many steps did I walk on the day of the funeral?",
    ],
)
def test_nothing_is_stated_where_the_sources_leave_doubt(bakery, question):
    trace = bakery.ask(question)
    assert not trace.found, trace.answer


@pytest.mark.parametrize("word", ["garage", "twine"])
def test_no_order_is_picked_by_a_word_that_is_denied_or_that_two_have(bakery, word):
    query = bakery.ask(f"What was the total for the {word} order?").query
    assert not query or query.table != "Orders"


@pytest.mark.parametrize(
    "question",
    ["How many clay pots did I buy for the attic?", "How much compost for the terrace?", "How many labels did I buy?"],
)
def test_no_pack_is_counted_as_one_thing_nor_a_line_for_what_its_bill_lacks_or_denies(bakery, question):
    assert bakery.ask(question).query is None


def test_the_figure_and_the_day_are_both_cited(bakery):
    trace = bakery.ask("How many steps did I walk on the day of the regatta?")
    assert [trace.evidence[number - 1].text for number in trace.citations] == ["Oof", "The regatta was on February 11."]
    assert "2025 [2]" in trace.answer


@pytest.mark.parametrize(
    ("question", "asked", "days_later"),
    [
        ("What did we spend the night before the launch?", "When was the launch?", -1),
        ("How long did I sleep on the night of the storm?", "When was the storm?", 1),
        ("How far did I run the day before we left?", "When was it that we left?", -1),
        ("How far did I run on the day that Ana left?", "When was it that Ana left?", 0),
    ],
)
def test_an_event_gives_a_question_and_a_distance(question, asked, days_later):
    event = find_event_day(question)
    assert (event.description.question, event.days_later) == (asked, days_later)


@pytest.mark.parametrize("question", ["How far do I run on a rest day?", "On which day did I run most?"])
def test_any_day_is_no_event(question):
    assert find_event_day(question) is None


@pytest.mark.parametrize("question", ["what were our takings in March", "What were the takings in March?"])
def test_no_other_table_answers_for_the_one_that_is_named(bakery, question):
    trace = bakery.ask(question)
    assert (trace.query.table, trace.value) == ("Monthly takings", 5250)


@pytest.mark.parametrize(
    ("question", "screen", "reason"),
    [
        ("second best selling loaf?", "Numbers", "a rank"),
        ("What did the hose cost each?", "For the balcony", "the price of one"),
        ("How many steps did I walk at the regatta?", "Hm", "“regatta”"),
        ("What was the total for the order with the ladder?", "For the balcony", "“ladder”"),
        ("What was the total for the order for the herb bed?", "For the balcony", None),
    ],
)
def test_a_screen_is_quoted_only_where_it_is_the_one_meant_and_needs_no_arithmetic(
    bakery, monkeypatch, question, screen, reason
):
    def read_answer(inquiry, *_):
        (item,) = annotate(
            inquiry, [m.id for m in inquiry.messages(range(1, len(TURNS) + 1)).values() if m.text == screen]
        )
        item.quote = Quote(image_hash=item.attachments[0].hash, start=0, end=5)
        return Answer("quotation", "Something [1]", [item], [1])

    monkeypatch.setattr("memory_core.ask.groundwork.read_answer", read_answer)
    trace = bakery.ask(question, method="reconstruct")
    assert trace.found == (reason is None)
    assert (reason or "Something") in trace.answer
