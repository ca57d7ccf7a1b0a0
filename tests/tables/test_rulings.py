"""What was merged and left out can be listed and overruled."""

import pytest
from click.testing import CliRunner
from sqlalchemy import delete
from sqlmodel import select

from memory_core import ThreadbackError
from memory_core.cli import main
from memory_core.ingest import revisions
from memory_core.store.models import StoredMessage
from memory_core.store.table_models import RecordRuling
from memory_core.tables.records import Observation, Record
from memory_core.tables.values import parse_value
from tests.archives import screenshot
from tests.tables.made import MUDDLED

SUM = "What is the sum of total?"


def total(memory):
    return memory.ask(SUM, method="analytic").value


def account(memory):
    return memory.editor.account(memory.tables()[0].name)


def test_each_repeat_and_each_thing_left_out_is_listed_overruled_and_restored(backend, memory, add):
    add(*MUDDLED)
    editor, name, found = memory.editor, memory.tables()[0].name, account(memory)
    assert (
        "1 seen more than once and counted once, 1 possible record left out, 1 amount in messages left out"
        in memory.ask(SUM).answer
    )
    assert [(r.first.showing.message_id, r.again.showing.message_id) for r in found.repeats] == [(1, 2)]
    assert [one.seen.words for one in found.left_out] == [
        "total: $7 · bags: 2 · gate: north",
        f"$180 in “{MUDDLED[-1][2]}”",
    ]
    assert [(one.column, one.reason) for one in found.unread] == [
        ("total", "“$20-30” is not an amount of money, so it is left out.")
    ]
    assert (editor.account(name, [3]).repeats, total(memory)) == ([], 70)

    editor.count_apart(name, found.repeats[0].again.key)
    assert total(memory) == 110
    for one in found.left_out:
        editor.count_in(name, one.seen.key)
    editor.correct(name, found.unread[0].row_key, "total", "25")
    editor.leave_out(name, memory.tables()[0].rows[2].key)
    assert total(memory) == 292
    with pytest.raises(ThreadbackError, match="has changed since it was listed"):
        editor.count_in(name, found.left_out[0].seen.key)

    add(("2026-01-01T09:00", "Bo", "Total: $1, Bags: 1, Gate: south"), ("2026-01-02T09:00", "Bo", MUDDLED[0][2]))
    after = account(memory)
    assert (after.left_out, after.unread, len(after.overruled)) == ([], [], 4)
    assert sum(row.value("total").number for row in memory.tables()[0].rows) == 292
    editor.undo_rulings([id_ for one in after.overruled for id_ in one.ids])
    assert sum(row.value("total").number for row in memory.tables()[0].rows) == 95


def test_the_command_lists_them(memory, add, tmp_path):
    add(*MUDDLED)
    listed = CliRunner().invoke(main, ["tables", "--archive", str(tmp_path / "archive"), "--account", "orders"]).stdout
    assert [line.partition(":")[0] for line in listed.splitlines()] == ["Merged", *["Left out"] * 3]
    assert "$180 this morning.” (Ana, 6 Mar 2026). It reads as a price or a quote." in listed


def test_one_image_sent_twice_can_be_two_rows_with_their_own_corrections(memory, add, tmp_path):
    (tmp_path / "a.png").write_bytes(screenshot("Hive: North", "Weight: 41 kg"))
    (tmp_path / "b.png").write_bytes(screenshot("Hive: South", "Weight: 38 kg"))
    add(*((f"2026-03-0{day}T09:00", "Noor", "", name) for day, name in enumerate(["a.png", "b.png", "a.png"], 1)))
    name = memory.tables()[0].name
    memory.editor.count_apart(name, account(memory).repeats[0].again.key)
    memory.editor.correct(name, memory.tables()[0].rows[2].key, "weight", "40")
    rows = memory.tables()[0].rows
    assert [(row.message_ids, row.value("weight").number) for row in rows] == [((1,), 41), ((2,), 38), ((3,), 40)]
    for row in rows:
        memory.editor.leave_out(name, row.key)
    assert (memory.tables()[0].rows, len(account(memory).overruled)) == ((), 4)
    with memory._archive.session() as session, session.begin():
        session.exec(delete(StoredMessage))
        assert session.exec(select(RecordRuling)).all() == []


def test_an_older_archive_gains_the_better_reading_and_keeps_its_corrections(memory, add, monkeypatch):
    older = {"Total: $30": "$30", "Total: $500 cash": "$500 cash", "Total: $20 (refund)": "$20", "Total: $9 cash": None}

    def read_as_before(text, said):
        return [Record((Observation("Total", parse_value(older[text])),))] if older[text] else []

    with monkeypatch.context() as before:
        before.setattr("memory_core.ingest.stages.observe_text", read_as_before)
        add(*((f"2026-03-0{day}T09:00", "Ana", text) for day, text in enumerate(older, 1)))
    (table,) = memory.tables()
    memory.editor.correct(table.name, table.rows[1].key, "total", "$450")
    memory.editor.correct(table.name, table.rows[2].key, "total", "-$15")
    memory._archive.set_setting(revisions.SETTING, "2")
    assert "An earlier version read this archive" in memory.ask(SUM).notices[0]
    memory.work.run()
    assert memory.ask(SUM).notices == []
    assert [row.value("total").number for row in memory.tables()[0].rows] == [30, 450, -15, 9]


def test_a_currency_is_corrected_without_its_figure(memory, add):
    add((None, "Ana", "Item: rent, Total: $450.000"), (None, "Ana", "Item: bread, Total: $900"))
    (table,) = memory.tables()

    def corrected(written, **unit):
        memory.editor.correct(table.name, table.rows[0].key, "total", written, **unit)
        value = memory.tables()[0].rows[0].value("total")
        return value.number, value.unit

    assert [corrected("clp"), corrected("$460,000"), corrected("12", unit="€")] == [
        (450_000, "CLP"),
        (460_000, "CLP"),
        (12, "EUR"),
    ]
    with pytest.raises(ThreadbackError, match="currency's code alone"):
        corrected("12", unit="shells")


def test_a_total_that_one_row_has_is_not_what_the_table_spent(memory, add):
    add(
        *((None, "Ana", f"Item: jar {n}, Cost: $2") for n in range(20)), (None, "Ana", "Item: box, Cost: $2, Total: $9")
    )
    assert memory.ask("How much was spent?").value == 42


def test_an_amount_under_another_label_is_offered_and_counted_with_its_sign(memory, add):
    others = "Item: tyres, Cost: $500", "Item: lunch, Refund: $20", "Refund: taxi, Total: $5"
    add(*((None, "Ana", text) for text in ("Item: taxi, Total: $30", "Item: lunch, Total: $20", *others)))
    left_out = account(memory).left_out
    assert (total(memory), len(left_out)) == (50, 3)
    for one in left_out:
        memory.editor.count_in(memory.tables()[0].name, one.seen.key)
    assert total(memory) == 525
