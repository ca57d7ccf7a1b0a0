import pytest
from PIL import Image

from memory_core.locations import DEFAULT_ARCHIVE
from memory_core.pictures import MARKER, highlighted
from memory_core.ui.shared import shell
from memory_core.ui.tables import grid as table_grid
from tests.archives import chat_bytes, wait_until_idle
from tests.dashboard import named, press, ran, shown, visit
from tests.ui.reading import charts

PAGE = "pages/tables.py"
SALES = [
    ("2026-03-01T09:00", "Noor", "Item: honey, Price: €8.50"),
    ("2026-03-02T09:00", "Noor", "Item: <i wax, Price: €3.00"),
    ("2026-04-03T09:00", "Noor", "Item: honey, Price: £12.00"),
    ("2026-04-04T09:00", "Noor", "Item: comb, Price: unsold, Jars: 3"),
    ("2026-04-05T09:00", "Noor", "Tyre: front, Pressure: 2.2 bar"),
]
pytestmark = pytest.mark.usefixtures("fresh_server")


@pytest.fixture
def sales():
    memory = shell.open_archive(DEFAULT_ARCHIVE)
    memory.upload([("chat.jsonl", chat_bytes(SALES))])
    wait_until_idle(memory)
    return memory


def grid(app):
    return app.dataframe[0].value


def select(app, row, column):
    """AppTest cannot click a grid, and forgets its state at each run."""
    app.session_state[app.dataframe[0].key] = {"selection": {"cells": [[row, column]]}}
    return app


def test_an_empty_archive_says_how_a_table_comes_about():
    assert "Two records of one kind" in visit(PAGE).markdown[0].value


def test_currencies_are_charted_apart_and_labels_stay_text(sales):
    app = visit(PAGE)
    assert list(grid(app)["price currency"].fillna("")) == ["EUR", "EUR", "GBP", ""]
    assert charts(app) == [["Mar 2026: 11.50 EUR"], ["Apr 2026: 12 GBP"]]
    assert "Covers 4 rows, 1 with no price" in shown(app)
    assert "tyre: front" in shown(app)
    app = ran(named(app.selectbox, "by").set_value("item"))
    assert charts(app)[0] == ["honey: 8.50 EUR", "&lt;i wax: 3 EUR"]


def test_the_chart_takes_an_amount_of_no_currency_as_an_answer_does_and_follows_the_search(sales):
    sales.upload([("more.jsonl", chat_bytes([("2026-03-09T09:00", "Noor", "Item: mead, Price: 4.00")], "More"))])
    wait_until_idle(sales)
    app = visit(PAGE)
    assert charts(app) == [["Mar 2026: 15.50 EUR"], ["Apr 2026: 12 GBP"]]
    assert "15.50 EUR" in sales.ask("What is the total price?").answer
    assert charts(ran(named(app.text_input, "Search").input("wax"))) == [["Mar 2026: 3 EUR"]]


def test_rows_are_searched_and_filtered(sales):
    app = ran(named(visit(PAGE).text_input, "Search").input("HONEY"))
    assert list(grid(app)["price"]) == [8.5, 12]
    app = ran(named(visit(PAGE).multiselect, "Filter by").select("price"))
    assert list(grid(ran(named(app.number_input, "price from").set_value(5)))["price"]) == [8.5]
    assert list(grid(ran(visit(PAGE).toggle[0].set_value(True)))["item"]) == ["comb"]
    assert "No row" in ran(named(visit(PAGE).text_input, "Search").input("mead")).info[0].value


def test_a_long_table_is_sent_a_page_at_a_time_and_sorted_whole(sales, monkeypatch):
    monkeypatch.setattr(table_grid, "PAGE_ROWS", 3)
    monkeypatch.setattr(table_grid, "MOST_OPTIONS", 2)
    app = visit(PAGE)
    assert list(grid(app)["item"]) == ["honey", "<i wax", "honey"]
    app = press(app, "Next")
    assert list(grid(app)["item"]) == ["comb"]
    assert charts(app)[0] == ["Mar 2026: 11.50 EUR"]
    assert "Price: <mark>unsold</mark>" in shown(ran(select(app, 0, "price")))
    named(app.selectbox, "Sort by").set_value("price")
    app = ran(named(app.toggle, "Highest or latest first").set_value(True))
    assert list(grid(app)["price"]) == [12, 8.5, 3]
    app = ran(named(app.multiselect, "Filter by").select("item"))
    assert list(grid(ran(named(app.text_input, "item contains").input("OM")))["item"]) == ["comb"]


def test_a_cell_opens_its_source_and_is_corrected(sales):
    app = ran(select(visit(PAGE), 3, "price"))
    assert "Price: <mark>unsold</mark>" in shown(app)
    assert "is not an amount of money, so it is left out" in shown(app)
    named(app.text_input, "Correct value").input("plenty")
    app = press(select(app, 3, "price"), "Save")
    assert "Write it like" in shown(app)
    named(app.text_input, "Correct value").input("€2")
    app = press(select(app, 3, "price"), "Save")
    assert grid(app)["price"][3] == 2
    assert "It was read as unsold" in shown(app)
    assert grid(press(select(app, 3, "price"), "Undo"))["price"].isna()[3]


def test_a_column_is_renamed_and_restored(sales):
    app = visit(PAGE)
    named(app.text_input, "to").input("Product")
    app = press(app, "Rename")
    assert "Product" in grid(app)
    assert "item" in grid(press(app, "Undo"))


def test_the_box_is_drawn_on_a_copy():
    picture = Image.new("RGB", (200, 100), "white")
    marked = highlighted(picture, (50, 40, 90, 60))
    assert (marked.getpixel((48, 50)), marked.getpixel((10, 10))) == (MARKER, (255, 255, 255))
    assert picture.getpixel((48, 50)) == (255, 255, 255)
