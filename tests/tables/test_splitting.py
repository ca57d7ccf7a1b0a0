from collections import Counter
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.tables.operations import QueryError, Result, shown, split
from tests.scripted import ScriptedModel, calls
from tests.tables.made import table

PEOPLE = ["Ana Reis", "Ben", "Cy", "Dee"]


def bills(*paid):
    return Result.of(table("Bills", {"paid by": "category", "total": "money"}, *((None, *one) for one in paid)))


def payments(result):
    return [f"{figure.group}: {shown(figure.value)}" for figure in result.figures]


def test_each_currency_is_settled_by_itself_among_everyone():
    result = split(bills(("Ana", "€90.00"), ("Ben", "€30.00"), ("Cy", "1000円"), ("Cy", None)), "total", "paid by")
    assert payments(result) == [
        "Cy owes Ana: 40.00 EUR",
        "Ben owes Ana: 10.00 EUR",
        "Ana owes Cy: 334 JPY",
        "Ben owes Cy: 333 JPY",
    ]
    assert "1 with no total" in result.coverage() and "120.00 EUR in all is 40.00 EUR each." in result.coverage()


def test_others_may_share_and_one_payer_cannot_split_alone():
    alone = bills(("Ana Reis", "$100"))
    assert payments(split(alone, "total", "paid by", ["ana", "Ben", "Cy"])) == [
        "Ben owes Ana Reis: 33.33 USD",
        "Cy owes Ana Reis: 33.33 USD",
    ]
    with pytest.raises(QueryError, match="Only Ana Reis paid"):
        split(alone, "total", "paid by")
    with pytest.raises(QueryError, match="column of money"):
        split(alone, "paid by")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PEOPLE), st.integers(1, 99_999)), min_size=1, max_size=8))
def test_after_the_payments_everyone_has_paid_the_same_to_a_cent(paid):
    result = split(bills(*((name, f"${Decimal(cents) / 100:.2f}") for name, cents in paid)), "total", "paid by", PEOPLE)
    spent = Counter(dict.fromkeys(PEOPLE, 0))
    for name, cents in paid:
        spent[name] += cents
    for figure in (figure for figure in result.figures if figure.value.number):
        debtor, creditor = figure.group.split(" owes ")
        spent.update({debtor: 100 * figure.value.number, creditor: -100 * figure.value.number})
    assert max(spent.values()) - min(spent.values()) <= 1 and len(result.figures) < len(PEOPLE)


def test_the_parser_and_a_model_both_split_by_who_sent_each_receipt(memory, add):
    add(
        *(
            (f"2025-{day}T10:00", sender, f"Receipt number: R-{day}\nShop: {shop}\nTotal: {total}")
            for day, sender, shop, total in [
                ("03-01", "Ana", "Oxbow", "$500.00"),
                ("07-10", "Ana", "Ferry", "$90.00"),
                ("07-11", "Ben", "Diner", "$10.00"),
                ("07-12", "Ben", "Museum", "$20.00"),
            ]
        )
    )
    trace = memory.ask("Who owes whom for July?")
    assert (trace.value, "Ben owes Ana: 30.00 USD" in trace.answer) == (30, True)
    unsure = memory.ask("Add up the trip receipts: who owes whom?")
    assert (unsure.value, unsure.suggestion.operation) == (None, "split")

    step = calls("calculate", table=trace.query.table, operation="split", column="total", among=["Cy"])
    model = ScriptedModel(calls("tables"), step, "Cy and Ben owe Ana [r1].")
    memory.ask("Cy came too, so what does each of us owe on the receipts?", model=model)
    (tool,) = (tool for tool in model.requests[1].tools if tool.name == "calculate")
    assert {"sum", "split"} <= set(tool.parameters["properties"]["operation"]["enum"])
    assert "Cy owes Ana: 206.66 USD" in model.requests[2].turns[-1].text


SHARED = [
    ("2025-07-10T10:00", "Ana", "I paid $90 for the tickets"),
    ("2025-07-11T10:00", "Ben", "I paid $10 for lunch"),
]


@pytest.mark.parametrize(
    ("speaker", "text"),
    [
        ("Ben", "Sent Ana $40 for the tickets"),
        ("Ben", "I gave Ana $40"),
        ("Ana", "Ben sent me $40"),
        ("Ben", "Just paid you back"),
        ("Ben", "チケット代返したよ"),
    ],
)
def test_no_debt_is_stated_that_a_repayment_may_have_changed(memory, add, speaker, text):
    add(*SHARED, ("2025-08-02T10:00", speaker, text))
    trace = memory.ask("Who owes whom for July?")
    assert (trace.outcome, trace.value, [item.text for item in trace.evidence]) == ("not_sure", None, [text])
    assert "paid back" in trace.answer and "Ben owes Ana: 40" in trace.answer and trace.suggestion.operation == "split"


def test_a_repayment_before_the_first_cost_or_after_the_day_asked_about_changes_nothing(memory, add):
    add(("2025-06-01T10:00", "Ben", "Paid you back"), *SHARED, ("2025-08-02T10:00", "Ben", "Sent Ana $40"))
    assert memory.ask("Who owes whom for July?", as_of=date(2025, 7, 31)).value == 40
