from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.encoders import TextPiece
from memory_core.ingest.image_text import lay_out
from memory_core.tables.observe import observe_image
from tests.tables.drawn import cell, observe, written

HEAD = """
Fennel Street Stores Ltd
Receipt no: 88410
04/03/2025 17:42
Rye loaf                     4.20
Ground coffee                8.13
"""
RECEIPT = f"""{HEAD}Subtotal                    12.33
VAT 10%                      1.23
Rounding                    -0.01
TOTAL                      £13.55
Cash                        20.00
Change                       6.45
Offer valid until 30/04/2025
"""


@pytest.mark.parametrize("slope", [0, 0.06, -0.06])
def test_a_receipt_straight_or_skewed(slope):
    assert written(RECEIPT, slope=slope) == [
        {
            "merchant": "Fennel Street Stores Ltd",
            "date": "04/03/2025 17:42",
            "receipt number": "88410",
            "subtotal": "12.33",
            "tax": "1.23",
            "total": "£13.55",
        },
        {"item": "Rye loaf", "line price": "4.20"},
        {"item": "Ground coffee", "line price": "8.13"},
    ]


def test_a_receipt_lends_its_currency_to_bare_amounts_and_to_its_date():
    assert [record.kind for record in observe(RECEIPT)] == ["receipt", "item", "item"]
    assert cell(RECEIPT, "subtotal").value.unit == "GBP"
    assert (cell(RECEIPT, "date").value.day, cell(RECEIPT, "date").doubt) == (date(2025, 3, 4), None)
    assert cell(RECEIPT, "total").box == (270, 218, 330, 238)


@pytest.mark.parametrize(
    ("foot", "total", "is_doubted"),
    [
        ("Total  12.33", "12.33", False),
        ("T0TAI  12.33", "12.33", False),
        ("Amount due\n12.33", "12.33", False),
        ("Total  12.33\nRounding  0.02\nTotal  12.35", "12.35", False),
        ("Total  12.33\nDiscount  2.00\nNet total  10.33", "10.33", False),
        ("Total  12.33\nTotal savings  40.00\nTotal qty  2.00\nTotal VAT  1.12", "12.33", False),
        ("Total  12.33\nTotal given  50.00\nChange  37.67", "12.33", False),
        ("Subtotal  12.33\nTotal  72.33\nCash  15.00\nChange  2.67", "12.33", True),
        ("Total  12.33\nVisa  12.33\nVAT summary\nTotal  11.21  1.12", "12.33", False),
        ("Total  12.33\nCash  20.00\nChange  1.67", "12.33", True),
        ("Xqzzl  12.33\nWvvk  12.33\nCash  20.00", "12.33", True),
        ("Total  12.33\n20% tip  2.47  Total  14.80", "12.33", False),
        ("Amount  12.33", "12.33", False),
        ("Total  -12.33", "-12.33", True),
    ],
)
def test_the_total_is_weighed_against_the_arithmetic(foot, total, is_doubted):
    found = cell(HEAD + foot, "total")
    assert (found.value.number, found.value.unit, found.doubt is not None) == (Decimal(total), None, is_doubted)


def test_an_unreadable_total_stays_empty():
    assert written(HEAD + "Cash  20.00") == [
        {"merchant": "Fennel Street Stores Ltd", "date": "04/03/2025 17:42", "receipt number": "88410"}
    ]


def test_items_and_charges_that_do_not_add_up_are_left_out():
    (record,) = written(HEAD + "Subtotal  19.00\nTax  1.00\nTotal  25.00\nVisa  25.00")
    assert record.keys() == {"merchant", "date", "receipt number", "total"}


def test_a_dated_total_that_was_paid_is_a_receipt_though_its_lines_are_unclear():
    drawing = "Quickfit Tyres\n19/06/2025 12:30\n205/55 R16  72.00\nFitting  12.00\nTOTAL  £84.00\nPAID BY CARD"
    assert written(drawing) == [{"merchant": "Quickfit Tyres", "date": "19/06/2025 12:30", "total": "£84.00"}]


def test_a_damaged_date_is_doubted():
    found = cell("Receipt\n17:42  24 03-25\nTotal  3.00\nCash  3.00", "date")
    assert (found.value.day, found.doubt) == (date(2025, 3, 24), "The date is not printed clearly.")


@pytest.mark.parametrize(
    ("drawing", "total", "currency"),
    [
        (
            "こだま商店\n2025年3月4日 17:42\n小計  ¥1,000\n消費税  ¥100\n合計  ¥1,100\nお預り  ¥2,000\nお釣り  ¥900",
            1100,
            "JPY",
        ),
        ("订单详情\n下单时间  2025-03-04\n商品总价  ¥60.00\n运费  ¥6.00\n优惠  -¥10.00\n实付款  ¥56.00", 56, "CNY"),
        ("Laden GmbH\n04.03.2025\nSumme  1.204,00 €\nMwSt  192,24 €", 1204, "EUR"),
    ],
)
def test_bills_of_other_countries(drawing, total, currency):
    value = cell(drawing, "total").value
    assert (value.number, value.unit, cell(drawing, "date").value.day) == (total, currency, date(2025, 3, 4))


def test_a_history_of_orders_gives_a_record_for_each():
    drawing = "Your orders\nOrder A-1001\n2 May 2025\nTotal  $8.00\n\nOrder A-1002\n9 May 2025\nTotal  $5.50"
    assert written(drawing) == [
        {"date": "2 May 2025", "order number": "A-1001", "total": "$8.00"},
        {"date": "9 May 2025", "order number": "A-1002", "total": "$5.50"},
    ]


def test_labels_beside_above_and_before_values_without_the_status_bar():
    drawing = """
9:41                     87%

14 June 2025

Distance      Pace
12.4 km       310 s

Climb                  240 m
Shoes             Trail pair
Weather: light rain

Home      Routes      Profile
"""
    assert written(drawing) == [
        {
            "date": "14 June 2025",
            "Distance": "12.4 km",
            "Pace": "310 s",
            "Climb": "240 m",
            "Shoes": "Trail pair",
            "Weather": "light rain",
        }
    ]


def test_a_grid_with_a_blank_cell_and_a_line_of_sums():
    drawing = """
Parcel     Carrier     Mass      Fee
00731      Heron       2 kg    €4.00
00732      Swift               €9.50
00733      Heron       1 kg    €3.00
Total                  3 kg   €16.50
"""
    assert written(drawing) == [
        {"Parcel": "00731", "Carrier": "Heron", "Mass": "2 kg", "Fee": "€4.00"},
        {"Parcel": "00732", "Carrier": "Swift", "Fee": "€9.50"},
        {"Parcel": "00733", "Carrier": "Heron", "Mass": "1 kg", "Fee": "€3.00"},
        {"Total Mass": "3 kg", "Total Fee": "€16.50"},
    ]


def test_list_rows_take_the_date_that_heads_them():
    drawing = """
3 May 2025

  Ferry                -€6.00
  Travel

  Bakery               -€2.40
  Food

2 May 2025

  Wages               €900.00
  Income
"""
    assert written(drawing) == [
        {"name": "Ferry", "amount": "-€6.00", "detail": "Travel", "date": "3 May 2025"},
        {"name": "Bakery", "amount": "-€2.40", "detail": "Food", "date": "3 May 2025"},
        {"name": "Wages", "amount": "€900.00", "detail": "Income", "date": "2 May 2025"},
    ]


def test_a_long_statement_is_not_a_bill_and_its_balances_are_not_rows():
    rows = [f"Stall {n}x{'':14}${n}.00\n{n % 28 + 1:02} May 2025{'':12}${n + 100}.00\n\n" for n in range(100, 400)]
    found = written("Receipts\n\n" + "".join(rows), size=(500, 24_000))
    assert [row["amount"] for row in found] == [f"${n}.00" for n in range(100, 400)]
    assert found[0] == {"name": "Stall 100x", "amount": "$100.00", "date": "17 May 2025", "amount 2": "$200.00"}


@pytest.mark.parametrize(
    "drawing",
    [
        "North plot\nRows: 4\nYield: 12 kg\n\nSouth plot\nRows: 6\nYield: 20 kg",
        "North plot          South plot\nRows: 4             Rows: 6\nYield: 12 kg        Yield: 20 kg",
        "North plot\nRows        4\nYield   12 kg\n\nSouth plot\nRows        6\nYield   20 kg",
    ],
)
def test_repeated_cards(drawing):
    assert written(drawing) == [
        {"name": "North plot", "Rows": "4", "Yield": "12 kg"},
        {"name": "South plot", "Rows": "6", "Yield": "20 kg"},
    ]


def test_readings_listed_by_day():
    found = observe("Mon 5 May     71.2 kg\nTue 6 May     71.0 kg\nWed 7 May     70.8 kg", said=date(2025, 5, 9))
    assert [(day.value.day.day, str(mass.value.number)) for day, mass in (row.observations for row in found)] == [
        (5, "71.2"),
        (6, "71.0"),
        (7, "70.8"),
    ]


def test_the_one_unlabelled_amount_of_a_payment():
    amount = cell("支付成功\n\n-25.00\n\n支付方式      零钱\n支付时间      2025年5月2日", "amount").value
    assert (amount.type, amount.number) == ("money", -25)


def test_a_sum_is_not_taken_for_the_merchant():
    assert written("Trip receipt\n2 May 2025\nTotal     $18.20") == [{"date": "2 May 2025", "total": "$18.20"}]


def test_amounts_under_usual_labels_describe_one_thing():
    assert written("Balance     $40.00\nLimit      $900.00\nLate fee     $5.00") == [
        {"Balance": "$40.00", "Limit": "$900.00", "Late fee": "$5.00"}
    ]


@pytest.mark.parametrize(
    "drawing",
    [
        "",
        "Settings\nWi-Fi\nBluetooth\nDisplay",
        "Chat\n\nInes  10:02\nare you near the station yet?\nOmar  10:04\nfive minutes away",
        "400\n\n300\n\n200\n\n100",
    ],
)
def test_images_without_records(drawing):
    assert written(drawing) == []


WORDS = ["Total", "Cash", "Change", "Receipt", "Order 1234", "Date:", "Name", "Kiln", "(", "合计", "3", "0.00", "$4.50"]
WORDS += ["x2", "12.00", "2 May 2025", "10:30", "-", "", ""]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=4), max_size=9))
def test_any_layout_gives_values_that_point_at_their_text(rows):
    assert all(written("\n".join("".join(f"{word:12}" for word in row) for row in rows)))


def test_a_menu_entry_a_little_higher_does_not_split_a_row():
    boxes = {"Menu": (0, 0, 40, 20), "Kiln": (100, 9, 140, 29), "Cone": (200, 11, 240, 31)}
    assert lay_out([TextPiece(text, box, 1) for text, box in boxes.items()])[0] == "Menu\nKiln Cone"


def test_wrapped_cells_and_tagged_values_in_a_grid():
    headings = ("Batch", "Fuel", "Load", "Heat", "Lit")
    pieces = [TextPiece(text, (200 * at, 0, 200 * at + 80, 20), 1) for at, text in enumerate(headings)]
    for top, batch in ((60, "A-1001"), (140, "A-1002")):
        placed = [(batch, 0, 0), ("Oak", 200, 0), ("3 kg", 400, 0), ("2 May 2025", 800, -12), ("08:30", 800, 12)]
        placed += [("top", 600, -12), ("900", 650, -12), ("low", 600, 12), ("870", 650, 12)]
        pieces += [TextPiece(text, (x, top + y, x + 40, top + y + 20), 1) for text, x, y in placed]
    _, second = observe_image(*lay_out(pieces), (1000, 300), None)
    assert {o.attribute: o.value.written for o in second.observations} == {
        **{"Batch": "A-1002", "Fuel": "Oak", "Load": "3 kg"},
        **{"Heat top": "900", "Heat low": "870", "Lit": "2 May 2025 08:30"},
    }
