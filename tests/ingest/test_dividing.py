"""A table's rows are the same messages by whichever column it is divided into conversations."""

from datetime import timedelta

import pytest

from tests.ingest.exports import START, chats, preview, store, table, talk, texts_of
from tests.upkeep.contents import findings

ROWS = talk(12, step=timedelta(minutes=5))
TICKETS = [ROWS[start : start + 3] for start in range(0, 12, 3)]
UNDIVIDED, BY_SHELF, BY_CASE = ({"columns": {"conversation": heading}} for heading in ("", "Shelf", "Case"))


def desk(rows, name="desk", timed=True):
    cells = ((f"C-{(m.id + 2) // 3}", "AB"[m.id > 6], m.time if timed else "", m.speaker, m.text) for m in rows)
    return f"{name}.csv", table("Case,Shelf,time,speaker,text", cells)


@pytest.mark.parametrize(("before", "timed"), [(UNDIVIDED, True), (UNDIVIDED, False), (BY_SHELF, True)])
def test_a_table_that_is_divided_anew_keeps_its_messages(memory, before, timed):
    store(memory, desk(ROWS[:8], timed=timed), **before)
    memory.work.run()
    assert preview(memory, desk(ROWS, timed=timed), **BY_CASE).new == 4
    assert store(memory, desk(ROWS, timed=timed), **BY_CASE).added == 4
    assert (chats(memory), sorted(memory.browser.conversation_names())) == (
        texts_of(*TICKETS),
        ["C-1", "C-2", "C-3", "C-4"],
    )
    assert chats(memory, "id")[0] == [1, 2, 3]
    memory.work.run()
    assert (memory.ask("How many conversations are there?").value, findings(memory)) == (4, [])
    assert [m.text for m in memory.context(4, 5)] == [said.text for said in TICKETS[1]]
    assert store(memory, desk(ROWS, timed=timed)).added == 0
    assert (store(memory, desk(ROWS, timed=timed), **UNDIVIDED).added, chats(memory)) == (0, texts_of(ROWS))


def test_an_export_with_the_column_divides_and_one_without_it_joins_nothing(memory):
    plain = "plain.csv", table("time,speaker,text", ((m.time, m.speaker, m.text) for m in ROWS))
    cells = ((f"C-{(m.id + 2) // 3}", m.time, m.speaker, m.text) for m in ROWS)
    for file in (plain, ("cases.csv", table("conversation,time,speaker,text", cells)), plain):
        store(memory, file)
    assert (chats(memory), memory.status().conversations) == (texts_of(*TICKETS), 4)


def test_another_table_that_opens_alike_is_not_divided(memory):
    other = [*ROWS[:2], *talk(12, "other", START + timedelta(minutes=1), timedelta(minutes=5))[2:]]
    store(memory, desk(other, "north"), **UNDIVIDED)
    assert store(memory, desk(ROWS, "south"), **BY_CASE).added == 12
    assert chats(memory) == texts_of(other, *TICKETS)


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("gone", [{2, 8}, set(range(1, 13))])
def test_dividing_brings_back_nothing_forgotten(memory, gone, timed):
    store(memory, desk(ROWS, timed=timed), **UNDIVIDED)
    memory.forget(message=sorted(gone))
    for _ in range(2):
        assert store(memory, desk(ROWS, timed=timed), **BY_CASE).forgotten == len(gone)
    assert chats(memory) == texts_of(*filter(None, ([m for m in case if m.id not in gone] for case in TICKETS)))
