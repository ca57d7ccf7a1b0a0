"""Payments that are told in sentences: which amounts are, what is read of them, and the sums that they give."""

import json
from datetime import date
from decimal import Decimal

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.cli import main
from memory_core.ingest import revisions
from memory_core.tables.observe import observe_text
from memory_core.tables.observe.prose import A_RANGE, IN_A_TOTAL, REASONS, UNKNOWN_PAYER
from tests.archives import screenshot
from tests.tables.made import FAMILY

SAID = date(2026, 5, 4)
PIECES = [*" ,.:(\n¤§İ?", "paid ", "$5", "Ana ", "for ", "today", "払った", "３円", "花了", "十块"]
SPENT = "How much did we spend?"


def payments(text):
    records = [record for record in observe_text(text, SAID) if not record.left_out]
    assert all(text[slice(*o.span)] == o.value.written for record in records for o in record.observations)
    return [{o.attribute: o.value for o in record.observations} for record in records]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("I paid the plumber $180", {"payee": "plumber"}),
        ("Sent Ana €40 for the tickets", {"payee": "Ana", "purpose": "tickets"}),
        ("Mum spent £32 at Tesco yesterday", {"payer": "Mum", "payee": "Tesco", "date": "yesterday"}),
        ("Reluctantly paid $40 for March rent", {"purpose": "March rent"}),
        ("I've paid the vet: $90", {"payee": "vet"}),
        ("Booked the ferry for 20 May, €75", {"purpose": "ferry"}),
        ("請求額は12,000円でした", {"purpose": "請求額"}),
        ("昨日、母が歯医者に３千円払った", {"payer": "母", "payee": "歯医者", "date": "昨日"}),
        ("爸爸给了房东三千块", {"payer": "爸爸", "payee": "房东"}),
        ("Le pagué 30 euros al cerrajero", {"payee": "cerrajero"}),
    ],
)
def test_a_payment_has_its_parts_and_each_points_to_its_words(text, parts):
    (payment,) = payments(text)
    assert {name: value.written for name, value in payment.items() if name not in ("amount", "details")} == parts


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("paid forty-five bucks for it", [(45, "USD")]),
        ("spent two grand on the roof", [(2000, None)]),
        ("Netflix charged me 11.99 again", [(Decimal("11.99"), None)]),
        ("Paid Rs. 1,200 for the gas", [(1200, None)]),
        ("I bought the $30 one", [(30, "USD")]),
        ("买了个锅，花了两千五", [(2500, None)]),
        ("買了鞋，花了三百零五元", [(305, "CNY")]),
        ("Paid $30 for gas and $12 for lunch", [(30, "USD"), (12, "USD")]),
        ("She quoted $300 but I paid $260", [(260, "USD")]),
        ("Paid R1 450 for the geyser", [(1450, "ZAR")]),
        ("Sent mum KSh 4,000", [(4000, "KES")]),
        ("spent 300 cedis on fuel", [(300, "GHS")]),
        ("Vừa trả 450.000đ tiền điện rồi", [(450_000, "VND")]),
        ("Заплатил 2700 рублей за интернет", [(2700, "RUB")]),
        ("家賃9万円、振込完了", [(90_000, "JPY")]),
        ("the cab ran me 47.25 haha", [(Decimal("47.25"), None)]),
        ("Bought stamps, 12.50, all posted", [(Decimal("12.50"), None)]),
        ("The aquarium was £36 and he loved it", [(36, "GBP")]),
        ("Seats booked, 2 x $45 = $90", [(90, "USD")]),
        ("Bought the R50 for $600", [(600, "USD")]),
        ("Sent my P45 to the office", []),
        ("Booked the table for 7.30", []),
        ("Paid 12 invoices and bought 2.25 kg of flour", []),
        ("Paid 2 Canadian students to move it", []),
        ("I spent 3 hours on it and paid at 5", []),
        ("The fete cleared £640!", []),
        ("Cleared £640 off the card", [(640, "GBP")]),
        ("Insurer paid for the boat, $5,100", []),
        ("Barn dance done, 85 paid!! $400 after the band", []),
        ("Put $300 in their university fund", []),
        ("Counted the cellar, $7,000 at cost", []),
        ("Harbour Inn\nRoom 4\nNightly $120\nBreakfast $14\nCheck-in from 3", []),
        ("Harbour Inn\nRoom 4\nNightly $120\nDeposit paid $60\nCheck-in from 3", [(60, "USD")]),
        ("Today\n\nTaxi $20\n\nLunch $14", [(20, "USD"), (14, "USD")]),
        ("We had a girl, 7 pounds 2 ounces", []),
    ],
)
def test_amounts_are_read_as_chat_writes_them(text, amounts):
    assert [(one["amount"].number, one["amount"].unit) for one in payments(text)] == amounts


@pytest.mark.parametrize(
    ("reason", "texts"),
    [
        (REASONS["price"], ["The roofer quoted £900", "修理の見積もりは4万円だそうです", "师傅报价650元"]),
        (REASONS["plan"], ["I'll pay the $70 on Friday", "If we paid $70 we could go", "来週2万円払います"]),
        (REASONS["question"], ["Did you pay the $70?", "もう7000円払った？", "你付了70元吗"]),
        (REASONS["debt"], ["You still owe me $70", "他还欠我70块"]),
        (REASONS["unpaid"], ["I haven't paid the $70", "7000円はまだ払ってない", "那70块我没付"]),
        (REASONS["received"], ["The shop refunded me $70", "7000円返金されました", "收到退款70元", "Ana paid me R700"]),
        (UNKNOWN_PAYER, ["They paid $400 yesterday"]),
        (A_RANGE, ["I spent $20-30 on snacks"]),
    ],
)
def test_any_other_amount_is_left_out_with_its_reason(reason, texts):
    assert [[record.left_out for record in observe_text(text, SAID)] for text in texts] == [[reason]] * len(texts)


def test_a_list_shares_its_payer_and_its_date():
    found = payments("Yesterday Mum paid $30 for gas and $12 for lunch")
    assert [(one["payer"].written, one["date"].day) for one in found] == [("Mum", date(2026, 5, 3))] * 2


def test_the_parts_of_a_total_are_not_added_to_it():
    records = observe_text("Spent $60 today, $40 on food and $20 on wine", SAID)
    assert [record.left_out for record in records] == [None, IN_A_TOTAL, IN_A_TOTAL]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(PIECES)))
def test_every_part_of_any_text_points_at_itself(pieces):
    assert all(payments("".join(pieces)))


def test_a_family_chat_gives_its_sums(memory, add):
    add(*FAMILY)
    for question, value in {
        "How much did we pay the plumber?": 275,
        "How much did we pay the plumber for the boiler?": 95,
        "How much did we spend in March?": 435,
        "How much did Ben spend in March?": 160,
        "How much did we pay Ana?": 40,
        "How much did we spend on the car?": 85,
        "How much did the plumber pay?": None,
        "How much did we pay the electrician?": None,
        "How long did we spend at the vet?": None,
        "電気屋さんにいくら払った？": 8000,
        "给了房东多少钱？": 3000,
    }.items():
        assert memory.ask(question).value == value, question
    assert memory.ask("How much did we spend in March?").answer.endswith(
        "Covers 4 rows, 4 read from sentences, 1 seen more than once and counted once, 2 amounts in messages left out."
    )
    assert "Ana Silva: 275 USD [1]\nBen: 160 USD" in memory.ask("How much did I spend in March?").answer
    memory.set_owner("Ben")
    assert memory.ask("How much did I spend in March?").value == 160


@pytest.mark.parametrize(
    ("later", "total"),
    [
        (("03-02T18:00", "Ana", "Told you, I paid the cleaner $40"), 40),
        (("03-04T09:00", "Ben", "Ana paid the cleaner $40"), 40),
        (("03-03T09:00", "Ana", "I paid the cleaner $40 yesterday"), 40),
        (("03-02T09:10", "Ben", "I paid the cleaner $40"), 80),
        (("03-02T18:00", "Ana", "Paid the cleaner another $40"), 80),
        (("03-02T09:10", "Ana", "Paid the vet $40"), 80),
        (("03-09T09:00", "Ana", "Already paid the cleaner $40"), 80),
    ],
)
def test_a_payment_that_is_told_again_counts_once(memory, add, later, total):
    add(("2026-03-02T09:00", "Ana", "I paid the cleaner $40"), (f"2026-{later[0]}", *later[1:]))
    assert memory.ask(SPENT).value == total


def test_paying_someone_back_is_spent_by_the_payer_but_not_twice_by_the_group(memory, add):
    add(
        ("2026-03-02T09:00", "Ana", "Bought the tickets, €120"),
        ("2026-03-03T09:00", "Ben", "Sent Ana €40 for the tickets"),
        ("2026-03-03T10:00", "Cy", "sent you €40 for my ticket"),
    )
    assert "120 EUR" in (answer := memory.ask(SPENT).answer) and "2 payments that only paid someone back" in answer
    assert memory.ask("How much did Ben spend?").value == 40


def test_receipts_and_told_payments_are_one_sum_that_accounts_for_all(backend, memory, add, tmp_path):
    (tmp_path / "a.png").write_bytes(screenshot("Shop: Aqua Ltd", "Total: $180"))
    (tmp_path / "b.png").write_bytes(screenshot("Shop: Oxbow", "Total: $20"))
    (tmp_path / "blurred.png").write_bytes(screenshot())
    (tmp_path / "dog.png").write_bytes(screenshot(colour="brown"))
    add(
        ("2026-03-02T09:00", "Ana", "", "a.png"),
        ("2026-03-02T11:00", "Ana", "Paid the plumber $180"),
        ("2026-03-09T09:00", "Ana", "", "b.png"),
        ("2026-03-10T09:00", "Ana", "Here is the receipt", "blurred.png"),
        ("2026-03-11T09:00", "Ana", "Look at him", "dog.png"),
        ("2026-03-20T09:00", "Ana", "Gave the sitter $20"),
        ("2026-03-21T09:00", "Ana", "Shop: Oxbow, Item: pot, Total: $5-9"),
        ("2026-04-01T09:00", "Ana", "The roofer wants $300"),
        ("2026-04-02T09:00", "assistant", "You paid $999 for it."),
    )
    trace, editor = memory.ask(SPENT), memory.editor
    assert (trace.value, trace.query.table) == (220, "All spending")
    assert "1 read from a sentence, 1 with no amount, 1 seen more than once and counted once" in trace.answer
    assert "1 amount in messages left out, 1 image not read." in trace.answer
    assert memory.ask("How much did we pay the plumber?").value == 180
    assert "1 payment told in messages not included" in memory.ask("What is the sum of total?").answer
    listed = (
        CliRunner().invoke(main, ["tables", "--archive", str(tmp_path / "archive"), "--account", "all spending"]).stdout
    )
    assert "Not read: image: blurred.png (Ana, 10 Mar 2026). It is called a bill" in listed

    account = editor.account("All spending")
    editor.count_apart("All spending", account.repeats[0].again.key)
    editor.count_in("All spending", account.left_out[0].seen.key)
    editor.correct("All spending", account.unread[0].row_key, account.unread[0].column, "7")
    editor.rename("Payments", "amount", "Cost")
    assert memory.ask(SPENT).value == 220 + 180 + 300 + 7
    assert memory.ask("How much did we pay the roofer?").value == 300
    editor.undo_rulings([id_ for one in editor.account("All spending").overruled for id_ in one.ids])
    memory.forget(message=6)
    assert memory.ask(SPENT).value == 207


def test_a_files_own_amounts_come_before_what_its_messages_tell(memory, tmp_path):
    lines = [{"speaker": "Ana", "text": "I paid $5 for postage", "amount": f"${n}0"} for n in (1, 2, 3)]
    (tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, lines)))
    memory.ingest(tmp_path / "claims.jsonl")
    assert memory.ask("What is the total amount paid?").value == 60


def test_an_older_archive_gains_its_payments(memory, add, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr("memory_core.ingest.stages.observe_text", lambda *_: [])
        add(("2026-03-02T09:00", "Ana", "I paid the cleaner $40"))
    memory._archive.set_setting(revisions.SETTING, "3")
    memory.work.run()
    assert memory.ask(SPENT).value == 40
