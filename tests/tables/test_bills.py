import tomllib
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from memory_core.tables.observe.bills import lexicon
from tests.tables.drawn import cell, observe, written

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
