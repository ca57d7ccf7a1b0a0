import json
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO

import pytest
from PIL import Image

from memory_core.encoders import TextPiece
from memory_core.ingest.image_text import lay_out
from memory_core.llm import ModelError
from memory_core.store.messages import AttachedImage, Message
from memory_core.tables.observe.model_observer import observation_request, records_from_reply

TEXT, PIECES = lay_out(
    [
        TextPiece("Ferry", (0, 0, 50, 20), 0.9),
        TextPiece("€6.00", (200, 0, 250, 20), 0.9),
        TextPiece("Tram", (0, 40, 40, 60), 0.9),
        TextPiece("€6.00", (200, 40, 250, 60), 0.9),
    ]
)


def message(number, text, *attachments):
    place = {"source_id": None, "file": "chat.jsonl", "line": None, "conversation": "Flat", "speaker": "Ines"}
    return Message(id=number, time=datetime(2026, 5, 4, 9), text=text, attachments=list(attachments), **place)


MESSAGES = [
    message(7, "Paid the glazier £180 yesterday"),
    message(8, "", AttachedImage(name="fares.png", hash="abc", text=TEXT)),
]


def read(*records, seen=()):
    noted = [
        {
            "source": source,
            "kind": "payment",
            "values": [dict(zip(("attribute", "written", "type"), value, strict=True)) for value in values],
        }
        for source, *values in records
    ]
    return records_from_reply(MESSAGES, f"```json\n{json.dumps({'records': noted})}\n```", {"abc": PIECES}, seen)


def test_a_text_model_gets_what_ocr_read_and_a_vision_model_the_image():
    (asked,) = observation_request(MESSAGES, {}, ["payee"]).turns
    assert not asked.images and "payee" in asked.text and "Ferry €6.00" in asked.text
    Image.new("RGB", (250, 60)).save(png := BytesIO(), "PNG")
    (asked,) = observation_request(MESSAGES, {"abc": png.getvalue()}, []).turns
    assert len(asked.images) == 1 and "Ferry" not in asked.text
    assert json.loads(asked.text.splitlines()[-1]).items() >= {"n": 2, "attached image": 1}.items()


def test_prose_is_parsed_and_located():
    found = read((1, ("payee", "Glazier", "text"), ("amount", "£ 180", "money"), ("date", "yesterday", "date")))
    ((message_id, image_hash, record),) = found.records
    payee, amount, day = record.observations
    assert (message_id, image_hash, record.kind, found.dropped) == (7, None, "payment", 0)
    assert (payee.value.written, amount.span, day.value.day) == ("glazier", (17, 21), date(2026, 5, 3))
    assert (amount.value.number, amount.value.unit) == (Decimal(180), "GBP")


@pytest.mark.parametrize(
    "record",
    [
        (1, ("amount", "£18", "money")),
        (1, ("amount", "£200", "money")),
        (1, ("amount", "glazier", "money")),
        (1, (" ", "£180", "money")),
        (1, ("payee", "", "text")),
        (2, ("amount", "€9.00", "money")),
        (9, ("amount", "£180", "money")),
    ],
)
def test_what_cannot_be_traced_is_dropped(record):
    found = read(record)
    assert (found.records, found.dropped) == ([], 1)


def test_equal_values_get_the_box_of_their_own_row():
    found = read(*((2, ("fare", "€6.00", "money"), ("name", name, "text")) for name in ("Tram", "Ferry")))
    assert [record.observations[0].box for _, _, record in found.records] == [(200, 40, 250, 60), (200, 0, 250, 20)]


def test_what_only_the_model_saw_is_kept_with_doubt():
    ((_, image_hash, record),) = read((2, ("fare", "€9.00", "money")), seen={"abc"}).records
    (fare,) = record.observations
    assert (image_hash, fare.value.number, fare.box) == ("abc", 9, None) and "OCR" in fare.doubt


def test_a_reply_that_is_not_the_json_asked_for():
    with pytest.raises(ModelError, match="larger model"):
        records_from_reply(MESSAGES, "Sure! There is one payment.", {})
