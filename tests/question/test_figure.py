from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.question.figure import interpret
from tests.tables.made import HIVES, ORDERS, WALKS, table

TABLES = [ORDERS, WALKS, HIVES]
TODAY = date(2025, 6, 1)
MARCH = "when = 2025-03-01..2025-03-31"


def read(question, tables=TABLES):
    """The reading on one line, or why there is none."""
    reading = interpret(question, tables, TODAY)
    if not (query := reading.query):
        return reading.problem
    parts = [query.operation, query.column, query.group_by and f"by {query.group_by}", query.pick]
    parts += [query.top > 1 and f"top {query.top}", query.then and f"then {query.then}"]
    clauses = [" ".join(filter(None, parts)), *(listed([condition], "") for condition in query.filters)]
    clauses += [listed(query.either, " or "), listed(query.sides, " against ")]
    clauses += [query.part and f"of which {listed(query.part, ' and ')}"]
    return ", ".join(filter(None, clauses))


def listed(conditions, link):
    return link.join(f"{one.column} {one.operator} {one.value}".strip() for one in conditions)


UNDERSTOOD = {
    "How much did I spend in March?": f"sum total, {MARCH}",
    "How much did we spend at Oxbow last month?": "sum total, shop = Oxbow, when = 2025-05-01..2025-05-31",
    "Total spending in March and April": "sum total, when = 2025-03-01..2025-04-30",
    "How much have I spent since March?": "sum total, when >= 2025-03-01",
    "How much did I spend before 20 March?": "sum total, when <= 2025-03-19",
    "How much had I spent as of 2 March 2025?": "sum total, when <= 2025-03-02",
    "How much did I pay for delivery?": "sum delivery",
    "How much did I spend per month?": "sum total by month",
    "March orders total": f"sum total, {MARCH}",
    "How much did I spend on weekends?": "sum total, weekday = Saturday | Sunday",
    "Did I spend more at Oxbow or Fernhill?": "sum total, shop = Oxbow against shop = Fernhill Seeds",
    "How did my spending change?": "sum total by month",
    "Total by shop": "sum total by shop",
    "Which order had the highest total?": "highest total",
    "What was my cheapest Fernhill order?": "lowest total, shop = Fernhill Seeds",
    "Top 3 orders by total": "highest total top 3",
    "Which shop had the most expensive order?": "highest total",
    "Which shop did I spend the most at?": "sum total by shop highest",
    "In which month did I spend the least?": "sum total by month lowest",
    "Which shop has the most orders?": "count by shop highest",
    "Which store has the highest average total?": "mean total by shop highest",
    "What is the average order?": "mean total",
    "Median order total in 2025": "median total, when = 2025-01-01..2025-12-31",
    "How many orders are there?": "count",
    "How many orders did I place in total?": "count",
    "How many Oxbow orders over $100?": "count, shop = Oxbow, total > 100 USD",
    "How many orders over 100 in March?": f"count, total > 100, {MARCH}",
    "How many orders of 100 dollars or more?": "count, total >= 100 USD",
    "How many orders between $50 and $200?": "count, total >= 50 USD, total <= 200 USD",
    "How many orders between 1 and 15 March?": "count, when = 2025-03-01..2025-03-15",
    "How many orders had delivery under $6?": "count, delivery < 6 USD",
    "How many orders with a total of at least 2000?": "count, total >= 2000",
    "How many orders with delivery over 5 and total under 500?": "count, delivery > 5, total < 500",
    "Average delivery with a total over 100": "mean delivery, total > 100",
    "Average delivery for orders over 100": "mean delivery, total > 100",
    "Which orders had a total over 200?": "lookup total, total > 200",
    "步数超过10000的有几天？": "distinct when, steps > 10000",
    "How many different shops?": "distinct shop",
    "How many times did I order from Oxbow?": "count, shop = Oxbow",
    "What was the total of order number FS-140?": "sum total, order number = FS-140",
    "How much was order OX-7?": "lookup total, order number = OX-7",
    "Which orders were over $200?": "lookup total, total > 200 USD",
    "When was the last Oxbow order?": "latest when, shop = Oxbow",
    "How much was my most recent order?": "latest total",
    "Which day had the most steps?": "highest steps",
    "How many steps did I take in March?": f"sum steps, {MARCH}",
    "How many days over 10,000 steps?": "distinct when, steps > 10000",
    "How many days with sleep under 7 hours?": "distinct when, sleep < 420 min",
    "Average heart rate on days over 10k steps": "mean resting heart rate, steps > 10000",
    "What is my current resting heart rate?": "latest resting heart rate",
    "How did my resting heart rate change?": "change resting heart rate",
    "What was my heart rate on 2 March?": "lookup resting heart rate, when = 2025-03-02",
    "Total honey from Clover": "sum honey, hive = Clover",
    "Which hive had the most honey?": "sum honey by hive highest",
    "How many inspections over 3 kg?": "count, honey > 3 kg",
    "How many orders were not from Oxbow?": "count, shop except Oxbow",
    "How many orders weren't from Oxbow?": "count, shop except Oxbow",
    "How much did I spend except at Oxbow?": "sum total, shop except Oxbow",
    "How many non-Oxbow orders?": "count, shop except Oxbow",
    "How much did I spend in January and March?": "sum total, when = 2025-01-01..2025-01-31 | 2025-03-01..2025-03-31",
    "What share of Oxbow orders are over $100?": "share, shop = Oxbow, of which total > 100 USD",
    "What share of Oxbow orders were in March?": "share, shop = Oxbow, of which when = 2025-03-01..2025-03-31",
    "Average number of orders per month": "count by month then mean",
    "How many orders from Oxbow or over $100?": "count, shop = Oxbow or total > 100 USD",
    "How many Oxbow and Fernhill orders?": "count, shop = Oxbow against shop = Fernhill Seeds",
    "Oxbow以外の注文は何件？": "count, shop except Oxbow",
    "不是Oxbow的订单有多少个？": "count, shop except Oxbow",
    "3月の合計はいくら？": f"sum total, {MARCH}",
    "３月にいくら使いましたか？": f"sum total, {MARCH}",
    "一番高い注文はどれですか？": "highest total",
    "100ドル以上の注文は何件ありますか？": "count, total >= 100 USD",
    "山田園の注文は何件？": "count, shop = 山田園",
    "月ごとの合計を教えてください": "sum total by month",
    "歩数の平均は？": "mean steps",
    "歩数が一番多かった日は？": "highest steps",
    "最新の心拍数は？": "latest resting heart rate",
    "哪天步数最多？": "highest steps",
    "我三月花了多少钱？": f"sum total, {MARCH}",
    "有多少个订单超过100美元？": "count, total > 100 USD",
    "哪个月花得最多？": "sum total by month highest",
    "Oxbow的订单一共多少钱？": "sum total, shop = Oxbow",
    "平均步数是多少？": "mean steps",
    "最便宜的订单是哪个？": "lowest total",
}


@pytest.mark.parametrize(("question", "reading"), UNDERSTOOD.items())
def test_a_question_is_read_whole(question, reading):
    assert read(question) == reading


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How many Zenith orders?", "“Zenith”"),
        ("How much did I spend after the move?", "“after”, “move”"),
        ("How much did Marek spend?", "“Marek”"),
        ("How much did Oxbow pay?", "does not say what “Oxbow” paid"),
        ("How much did I spend on holidays?", "holidays"),
        ("Who owes whom per month?", "does not ask for"),
        ("Did I spend more in March?", "what to compare"),
        ("Which shop was cheapest?", "most or least of what"),
        ("What did they say about the Oxbow delivery?", "“say”"),
        ("How many orders over €100?", "nothing is converted"),
        ("How many orders over 3 kg?", "“kg”"),
        ("How many 100 orders?", "“100”"),
        ("What was the second highest total?", "“second”"),
        ("Highest and lowest total", "several calculations"),
        ("Total and average steps", "several calculations"),
        ("How many Oxbow did I order?", "does not ask for"),
        ("How much did the shop take in March?", "holds no amounts"),
        ("What did I pay for?", "does not ask for"),
        ("Average heart rate on days over 10000", "not clear which column"),
        ("How many orders with the highest total?", "several calculations"),
        ("What is the total of the 3 highest orders?", "several calculations"),
        ("Did I pay Oxbow?", "does not ask for"),
        ("Average spending per month", "may be one figure"),
        ("引っ越しの後の合計は？", "引っ越し"),
        ("Who repaired the boiler?", "names no table"),
        ("How many are there?", "names no table"),
    ],
)
def test_it_declines_and_says_why(question, reason):
    assert interpret(question, TABLES, TODAY).query is None
    assert reason in read(question)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(list(UNDERSTOOD)),
    st.sampled_from(["not", "without", "Zenith", "refunded", "以外", "没", "7x"]),
    st.integers(0, 12),
)
def test_no_added_word_is_ever_ignored(question, word, place):
    words = question.split()
    words.insert(place, word)
    assert read(" ".join(words)) != read(question)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(sorted({word for question in UNDERSTOOD for word in question.split()})) | st.text()))
def test_any_text_gives_a_query_or_a_reason(words):
    reading = interpret(" ".join(words), TABLES, TODAY)
    assert bool(reading.query) != bool(reading.problem)


def test_a_cell_that_holds_a_negation_does_not_absorb_one():
    notes = table("Orders", {"note": "text", "total": "money"}, ("2025-03-01", "do not bend", "$4"))
    assert read("How many orders were not over $3?", [notes]) == "count, total <= 3 USD"


def test_spending_is_not_read_from_sales_and_names_the_other_tables_that_fit():
    sales = table("Sales", {"amount": "money"}, ("2025-03-01", "$900"))
    payments = table("Payments", {"amount": "money"}, ("2025-03-05", "$7"), ("2025-04-05", "$8"), first_message=20)
    march = interpret("How much did I spend in March?", [sales, payments, ORDERS], TODAY)
    assert (march.query.table, march.rivals) == ("Orders", ("Payments",))
    april = interpret("How much did I spend in April?", [sales, payments, ORDERS], TODAY)
    assert (april.query.table, april.rivals) == ("Payments", ())


def test_a_bill_s_lines_answer_for_an_item_but_are_no_rival_to_its_total():
    columns = {"item": "text", "quantity": "number", "line price": "money"}
    tables = [table("Items", columns, ("2025-03-02", "Bean seeds, packet", "4", "$8")), ORDERS]
    assert read("How much did I spend on bean seeds?", tables) == "sum line price, item = Bean seeds, packet"
    assert interpret("How much did I spend in March?", tables, TODAY).rivals == ()
    assert "may mean the rows or their “quantity”" in read("How many items?", tables)


def test_words_that_each_fit_several_items_name_the_one_that_has_them_all():
    columns = {"item": "text", "unit price": "money", "line price": "money"}
    rows = [("2025-03-02", name, "$2", "$8") for name in ("Bean seeds, packet", "Twine, packet", "Bean poles")]
    tables = [table("Items", columns, *rows)]
    assert read("How much does a packet of bean seeds cost?", tables) == "lookup unit price, item = Bean seeds, packet"
    assert read("How much did I spend on a packet of twine?", tables) == "sum line price, item = Twine, packet"


def test_a_line_of_several_does_not_give_the_price_of_one():
    columns = {"item": "text", "quantity": "number", "line price": "money"}
    tables = [table("Items", columns, ("2025-03-02", "Twine", "4", "$8"), ("2025-03-02", "Trowel", "1", "$9"))]
    assert "not for one" in read("How much does twine cost?", tables)
    assert read("How much does a trowel cost?", tables) == "lookup line price, item = Trowel"
    assert "not for one" in read("price of twine", tables)
    assert read("How many trowels did we buy?", tables) == "sum quantity, item = Trowel"
    assert "asks when" in read("By when did the March twine have to be paid?", tables)


def test_rows_labelled_with_months_are_not_dated_by_their_message():
    bars = [
        table("Sales", {"name": "text", "amount": "money"}, ("2025-05-01", "Mar", "$9"), ("2025-05-01", "Apr", "$7"))
    ]
    assert read("Total sales in March", bars) == "sum amount, name = Mar"
    assert "record of spending" in read("How much did I spend in March?", bars)
    assert "instead of dates" in read("Total sales in May", bars)


def test_a_month_without_its_year_is_the_latest_that_has_rows():
    old = table("Orders", {"total": "money"}, ("2023-03-09", "$1"), ("2024-03-09", "$2"))
    assert read("Total in March", [old]) == "sum total, when = 2024-03-01..2024-03-31"
