import json
from decimal import Decimal

import pytest

from memory_core import Memory, ThreadbackError
from memory_core.ingest import queue, underiving
from memory_core.llm import Picture
from memory_core.spending import Cap
from memory_core.tables.review import NO_CURRENCY, NO_ROW, NOT_READ
from tests.archives import ENCODERS
from tests.scripted import PRICED_CHOICE, ScriptedModel
from tests.tables.receipts import write_receipts


@pytest.fixture
def books(memory, tmp_path):
    memory.ingest(write_receipts(tmp_path / "export"))
    return memory, memory.tables()[0].name


def cells(memory, column):
    return [value and value.written for value in (row.value(column) for row in memory.tables()[0].rows)]


def total(memory):
    return sum(value.number for row in memory.tables()[0].rows if (value := row.value("total")))


def reply(**values):
    kinds = {"total": "money", "date": "date", "merchant": "text"}
    noted = [{"attribute": name, "written": written, "type": kinds[name]} for name, written in values.items()]
    return json.dumps({"records": [{"source": 1, "kind": "receipt", "values": noted}] if values else []})


def test_doubts_gaps_and_unread_images_are_settled_for_good_and_can_be_undone(books):
    memory, table = books
    odd, undated, torn = pending = memory.review.pending(table)
    assert [(one.column, one.reason) for one in pending[1:]] == [("date", NOT_READ), ("total", NO_ROW)]
    assert (odd.column, memory.review.cell(table, odd).box is not None) == ("total", True)

    memory.review.settle(table, odd, "$86.00")
    memory.review.settle(table, undated, "")
    with pytest.raises(ThreadbackError, match="is not"):
        memory.review.settle(table, torn, "a lot")
    memory.review.settle(table, torn, "11.50")
    memory.review.settle(table, torn, "11.75")
    assert (total(memory), memory.review.cell(table, torn).value.unit) == (Decimal("139.75"), "USD")
    left = memory.review.pending(table)
    assert {one.image_hash for one in left} == {torn.image_hash}
    memory.review.settle(table, next(one for one in left if one.column == "merchant"), "Kiosk")

    with memory._archive.session() as session, session.begin():  # As an edited caption, or a new version, would.
        underiving.drop_derived(session, [torn.message_id])
        queue.enqueue_all(session, queue.TABLES)
    memory.work.run()
    with Memory(memory._archive.folder, _encoders=ENCODERS) as later:
        assert (total(later), cells(later, "merchant")[-1]) == (Decimal("139.75"), "Kiosk")

    for one in pending:
        memory.review.undo(table, one)
    assert (memory.review.pending(table), total(memory)) == (pending, 128)
    memory.review.settle(table, torn, "")
    assert memory.review.pending(table) == pending[:2]
    memory.review.settle(table, torn, "11.75")
    memory.forget(message=torn.message_id)
    assert (memory.review.pending(table), total(memory)) == (pending[:2], 128)


def test_accepting_keeps_the_reading_and_a_bare_amount_among_currencies_is_asked_about(memory, add):
    lines = ["Item: tea, Price: €4", "Item: jam, Price: $5", "Item: bun, Price: 6.00, Due: 03/04/2026"]
    add(*((None, "Ana", line) for line in lines))
    table = memory.tables()[0].name
    price, due = memory.review.pending(table)
    read = memory.review.cell(table, due).value
    memory.review.settle(table, due, "03/04/2026")
    memory.review.settle(table, price, "eur")
    assert (price.reason, memory.review.pending(table)) == (NO_CURRENCY, [])
    assert (memory.review.cell(table, due).value, memory.review.cell(table, price).value.unit) == (read, "EUR")


def test_a_vision_model_gets_only_the_pending_images_once_and_loses_nothing(books):
    memory, table = books
    task = memory.work.image_task(hashes := memory.review.for_a_model(table))
    estimate = memory.work.estimate(task, PRICED_CHOICE)
    assert (estimate.calls, estimate.cost_usd > 0) == (3, True)

    def run(model, cap):
        build = memory.work.queue_task(task, model, cap)
        memory.work.run()
        return build.report

    assert run(ScriptedModel(), Cap(usd=0.000001)).capped
    notes = [reply(), reply(date="2026-03-17", total="$5.00"), reply(total="$11.75")]
    replies = {Picture.of(memory.image(digest)).data: note for digest, note in zip(hashes, notes, strict=True)}
    model = ScriptedModel(*[lambda request: replies[request.turns[0].images[0].data]] * 3)
    assert run(model, Cap(usd=1)).messages == 3
    assert not any(word in request.turns[0].text for request in model.requests for word in ("Ana", "books"))
    assert cells(memory, "total") == ["$12.00", "$24.00", "$86.00", "$6.00", "$11.75"]
    assert cells(memory, "date")[3] == "2026-03-17"
    assert "OCR did not" in memory.review.pending(table)[1].reason
    assert (memory.review.for_a_model(table), memory.work.estimate(task, PRICED_CHOICE).calls) == ([], 0)
    assert memory.estimate_build(PRICED_CHOICE, target="tables").messages == 6
