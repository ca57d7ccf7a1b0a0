import tomllib
from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from PIL import Image

from memory_core import Memory
from memory_core.tables.observe.bills import lexicon
from memory_core.tables.spending import records_spending
from tests.archives import ENCODERS
from tests.pdfs import INVISIBLE, Page, pdf, words
from tests.tables.drawn import cell, observe, pieces_of, tables_of, written

_, *_DRAWN = Path(__file__).with_name("bills.txt").read_text("utf-8").split("\n== ")
BILLS = {text.partition(" | ")[0]: text.partition(" | ")[2].split("\n", 1) for text in _DRAWN}


@pytest.mark.parametrize("name", BILLS)
def test_bills_from_anywhere(name):
    wanted, drawing = BILLS[name]
    merchant, day, total, currency = wanted.split(" | ")
    (bill,) = (record for record in observe(drawing, size=(800, 2000)) if record.kind != "item")
    values = {one.attribute: one.value for one in bill.observations}
    assert (bill.kind, values["merchant"].written, str(values["date"].day)) == ("receipt", merchant, day)
    assert (values["total"].number, values["total"].unit) == (Decimal(total), currency)


@pytest.mark.parametrize(
    ("name", "attribute", "doubt"),
    [
        ("tram ticket", "total", "No line is labelled as the total. This is the only price."),
        ("a survey above the name", "total", "The bill does not name its currency, and USD is a guess."),
        ("German bakery without a currency", "total", None),
        ("hotel with a deposit and a balance", "total", None),
        ("US hotel of two pages, paid in full", "date", None),
    ],
)
def test_a_guess_is_marked_and_a_proof_is_not(name, attribute, doubt):
    assert cell(BILLS[name][1], attribute, size=(800, 2000)).doubt == doubt


def test_scanned_hotel_bills_of_two_pages_are_read_past_the_scanners_text(tmp_path):
    names = ["US hotel of two pages, paid in full", "hotel bill carried over a page"]
    pages = []
    for number, name in enumerate(names):
        drawing = BILLS[name][1]
        turn = drawing.rindex(drawing.partition("\n")[0])
        pages += [drawing[:turn], drawing[turn:]]
        scan = Page(words("T0ta1 5l2.Z2", mode=INVISIBLE), Image.new("RGB", (850, 1100), "white"))
        (tmp_path / f"{number}.pdf").write_bytes(pdf(scan, replace(scan, more=f"/StructParents {number}")))
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, ocr=lambda _: pieces_of(pages.pop(0)))) as memory:
        for number in range(len(names)):
            memory.ingest(tmp_path / f"{number}.pdf")
        rows = memory.tables()[0].rows
    read = [(row.value("merchant").written, row.value("date").day, row.value("total")) for row in rows]
    assert [f"{name} | {day} | {total.number} | {total.unit}" for name, day, total in read] == [
        BILLS[n][0] for n in names
    ]
    assert not any(cell.doubt for row in rows for cell in row.cells.values())


def test_a_tip_has_its_own_column():
    assert cell(BILLS["card slip with a printed tip"][1], "tip").value.number == Decimal("8.80")


@pytest.mark.parametrize("head", ["Dine In", "18 Orchard Road", "Orchard Road", "Portland, OR", "Customer copy"])
def test_an_address_or_a_label_is_no_merchant(head):
    assert written(f"{head}\nReceipt\n2 May 2025\nTotal  $4.00") == [{"date": "2 May 2025", "total": "$4.00"}]


def test_a_currency_is_the_one_of_its_day():
    bill = "Pekara Zora\nOIB: 12345678901\nRačun 4471\n03.09.{}.\nUkupno  12,00\nGotovina  12,00"
    assert [cell(bill.format(year), "total").value.unit for year in (2021, 2024)] == ["HRK", "EUR"]


def test_what_is_due_after_a_deposit_is_doubted_if_the_whole_is_not_printed():
    total = cell("Invoice\n2 May 2025\nDeposit  £100.00\nBalance due  £240.00", "total")
    assert total.doubt == "This may be only what was left to pay after a deposit of 100.00."


def test_a_last_payment_after_a_deposit_is_not_the_total():
    drawing = "Dock Inn\nReceipt\n2 May 2025\nDeposit  £100.00\nRoom  £170.00\nRoom  £170.00\nVisa  £240.00"
    assert written(drawing) == [{"merchant": "Dock Inn", "date": "2 May 2025"}]


@pytest.mark.parametrize(
    "drawing",
    [
        "Ines\n2 May 2025\ndid you keep the receipt?\nyes, $42.00\ncash or visa?\nvisa",
        "Corner Cafe\nSoup  4.50\nToast  3.00\nPrices incl. VAT\nTel 020 7946 0011\nCash only",
        "Payslip\nDate 30/04/2025\nGross pay  3,000.00\nTax  500.00\nNet pay  2,500.00",
        "Room for 2 guests\nCheck in 2 May 2025\nCheck out 4 May 2025\nPark Hotel  $220.00\nBay Inn  $180.00",
    ],
)
def test_other_pages_with_prices_are_no_bills(drawing):
    assert not {record.kind for record in observe(drawing)} & {"receipt", "order"}


def test_a_bill_with_two_likely_totals_has_an_empty_one():
    drawing = "Dock Cafe\nReceipt\n2 May 2025\nTotal  $12.30\nTea  $7.10\nTotal  $7.10"
    assert written(drawing) == [{"merchant": "Dock Cafe", "date": "2 May 2025"}]


@pytest.mark.parametrize(
    "days",
    [
        "Due date: 30 May 2025",
        "Delivered 4 May 2025",
        "Room 12\nArrival 2 May 2025\n2 May 2025  Room  $20.00",
        "2 May 2025\n19 May 2025",
        "2 May 2025 10:15\n7 May 2025 10:15",
    ],
)
def test_a_day_of_issue_that_cannot_be_told_is_empty(days):
    assert written(f"Dock Inn\nInvoice\n{days}\nTotal  $40.00") == [{"merchant": "Dock Inn", "total": "$40.00"}]


@pytest.mark.parametrize("own", ["Issued", "Paid on", "Date paid", "Date"])
@pytest.mark.parametrize("other", ["Order date", "Delivery date", "Travel date", "Due", "Entry", "Deposit paid"])
def test_the_day_of_issue_or_payment_wins(own, other):
    drawing = f"Dock Works\nInvoice\n{other}: 2 May 2025 10:15\n{own}: 6 May 2025\nTotal  $40.00"
    assert cell(drawing, "date").value.day == date(2025, 5, 6)


def test_orders_that_only_say_when_they_came_stay_apart_and_undated():
    drawing = "Your order\nDelivered 3 May 2025\nLamp\nTotal  $12.00\n\nDelivered 9 May 2025\nRug\nTotal  $30.00"
    assert [(order["total"], order.get("date")) for order in written(drawing)] == [("$12.00", None), ("$30.00", None)]


def test_a_quote_is_left_out():
    (quote,) = observe("Acme Roofing Ltd\nQuotation\nTiles  £900.00\nSubtotal  £900.00\nVAT  £180.00\nTotal  £1,080.00")
    assert "quote" in quote.left_out


def test_each_word_of_a_language_has_one_meaning_that_english_has_too():
    files = {p.stem: tomllib.loads(p.read_text("utf-8")) for p in Path(lexicon.__file__).parent.glob("words/*.toml")}
    for language, meanings in files.items():
        assert meanings.keys() <= files["en"].keys(), language
        pairs = {(lexicon.letters(w), meaning) for meaning, words in meanings.items() for w in lexicon.entries(words)}
        assert [word for word, count in Counter(word for word, _ in pairs).items() if count > 1] == [], language


def slip(merchant, day, total, more=""):
    return f"{merchant}\n{more}\nReceipt\n{day}\nTotal  {total}\nVisa  {total}"


def column(table, name, field):
    return {row.file: (getattr(row.value(name), field), bool(row.cells[name].doubt)) for row in table.rows}


def test_all_bills_share_a_table_however_little_of_each_is_read():
    tables = tables_of(*(drawing for _, drawing in BILLS.values()), "Receipt\n2 May 2025\nTea  3.00\nCash  20.00")
    assert (tables[0].name, len(tables[0].rows)) == ("Receipts", len(BILLS) + 1)


def test_spellings_of_a_merchant_are_joined_and_like_names_are_not():
    joined = [
        "Fernhill Grocers",
        "FERNHILL GROCERS #12",
        "Fernhi11 Grocers Ltd",
        "The Fernhill Grocer",
        "Fernhill Grocers",
    ]
    apart = ["Park Hotel", "Park Cafe", "Café Maria", "Café Marta"]
    (table,) = tables_of(*(slip(name, f"{n} May 2025", f"£{n}.00") for n, name in enumerate([*joined, *apart], 1)))
    assert [row.value("merchant").written for row in table.rows] == [joined[0]] * len(joined) + apart


@pytest.mark.parametrize(
    ("read", "total", "name"),
    [
        ("C0RNER F00DS", "£4.00", "CORNER FOODS"),
        ("Harb0ur Deli", "£4.00", "Harbour Deli"),
        ("BR0DHUSET", "NOK 40,00", "BRØDHUSET"),
        ("Studio B100 Deli", "£4.00", "Studio B100 Deli"),
    ],
)
def test_a_zero_among_letters_is_a_letter(read, total, name):
    (table,) = tables_of(slip(read, "2 May 2025", total), slip("Lone Kiosk", "21 July 2025", "£6.00"))
    assert column(table, "merchant", "written")["0"] == (name, "Ø" in name)


def test_a_pdf_whose_dated_lines_recur_is_a_bill_and_no_chat(tmp_path):
    nights = [f"{name} 2024-03-1{n} 12% 1 250,00" for n in range(4) for name in ("Logi", "Garage")]
    (tmp_path / "bill.pdf").write_bytes(pdf(words("Hotell Ekudden", "Kvitto", *nights, "Totalt 10 000,00 SEK")))
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as memory:
        assert [file.format for file in memory.ingest(tmp_path / "bill.pdf").files] == ["image"]


def test_a_bill_takes_the_dollars_of_its_trip():
    (table,) = tables_of(
        slip("Maple Bean", "20 May 2025", "$4.00", "Vancouver BC V6B 1A1"),
        slip("Dock Kiosk", "21 May 2025", "$5.00"),
        slip("Lone Kiosk", "21 July 2025", "$6.00"),
    )
    assert column(table, "total", "unit") == {"0": ("CAD", False), "1": ("CAD", True), "2": ("USD", True)}


def test_plain_dollars_are_not_doubted_where_there_are_no_others():
    (table,) = tables_of(slip("Dock Kiosk", "21 May 2025", "$5.00"), slip("Lone Kiosk", "21 July 2025", "$6.00"))
    assert column(table, "total", "unit") == {"0": ("USD", False), "1": ("USD", False)}


def test_settling_a_currency_leaves_other_doubts():
    refund = "Dock Kiosk\nReceipt\n21 May 2025\nTotal  -$5.00"
    (table,) = tables_of(refund, slip("Lone Kiosk", "21 July 2025", "$6.00"))
    assert table.rows[0].cells["total"].doubt == "The minus sign was read as a refund."


def test_other_bills_settle_the_order_of_a_date():
    (table,) = tables_of(
        slip("Dock Kiosk", "25/01/2025", "$4.00"),
        slip("Dock Kiosk", "03/02/2025", "$5.00"),
        slip("Hill Bakery", "7 June 2025", "$6.00"),
        slip("Lone Grocer", "08/06/2025", "$7.00"),
    )
    days = column(table, "date", "day")
    assert (days["1"], days["3"]) == ((date(2025, 2, 3), False), (date(2025, 6, 8), True))


def cards(*rows):
    return "\n\n".join(f"{name:30}{amount:>10}\n{day:>40}" for name, amount, day in rows)


@pytest.mark.parametrize(
    "balances",
    [
        cards(*((name, "€90.00", "9 May 2025") for name in ("Joint account", "Savings", "Credit card"))),
        cards(("Grocer", "€0.00", "9 May 2025"), ("Garage", "€75.00", "9 May 2025"), ("Baker", "€8.00", "9 May 2025")),
        "Name       Type       Balance\nJoint      Bank        €90.00\nRainy day  Bank       €400.00\nJar        "
        "Home        €12.00",
    ],
)
def test_balances_never_share_a_table_with_payments(balances):
    listed = cards(
        ("Ferry", "-€6.00", "3 May 2025"), ("To savings", "-€9.00", "4 May 2025"), ("Tea", "-€2.00", "5 May 2025")
    )
    statement = "Name       Type       Amount     Balance\n" + "\n".join(
        f"Stall {n}x   Card       €{n}.00     €{90 - n}.00" for n in range(3, 7)
    )
    tables = tables_of(listed, statement, balances)
    (own,) = (table for table in tables if "2" in {row.file for row in table.rows})
    assert ({row.file for row in own.rows}, records_spending(own)) == ({"2"}, False)
    assert sum(len(table.rows) for table in tables) == 10
