import random
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

from memory_core import Memory, ReadOptions, ThreadbackError
from memory_core.encoders import TextPiece
from memory_core.ingest.pdf_text import read_pdf
from memory_core.ingest.preview import preview_files
from memory_core.pdfs import MAX_PAGES
from memory_core.tables.observe.model_observer import observation_request
from memory_core.upkeep.restore import restore
from tests.archives import ENCODERS, screenshot
from tests.pdfs import HOTEL, INVISIBLE, SIZE, Page, locked, pdf, words
from tests.readers.samples import write, zipped

SCAN = Image.new("RGB", SIZE, "beige")
WHATSAPP = (
    "[25/03/2026, 09:05:00] Ada: Here is the hotel\n"
    "[25/03/2026, 09:06:00] Ada: hotel.pdf • 2 pages \u200e<attached: 00000002-hotel.pdf>\n"
    "[25/03/2026, 09:07:00] Bo: \u200e<attached: 00000003-AUDIO.opus>\n"
)
LEASE = (
    "The tenant shall pay each invoice within ten days of the day on which it is",
    "sent, and the landlord shall in return keep the boiler, the roof and all the",
    "drains in good repair for as long as this agreement between them runs.",
)
LEFT, RIGHT = ["we went up the hill and then"] * 6, ["they came down it in the rain"] * 6


def reads_total(picture):
    return [TextPiece("Total 12.50", (20, 300, 200, 330), 0.9)]


def no_ocr(picture):
    raise AssertionError("The text layer was enough")


def preview(paths):
    return preview_files(paths, ReadOptions())


def totals(memory):
    """One record makes no table, so another is put beside it."""
    memory.ingest(write(memory._archive.folder.parent / "other.pdf", pdf(receipt("Kiosk", 301, "2026-01-05", "1.00"))))
    rows = (row for table in memory.tables() for row in table.rows if row.file != "other.pdf")
    return [(row, row.cells["total"]) for row in rows if "total" in row.cells]


def ink_in(shown):
    return shown.picture.crop(shown.box).convert("L").getextrema()[0] < 100


def receipt(shop, number, day, total):
    return words(shop, f"Receipt no: {number}", f"Date: {day}", f"Lunch\t${total}", f"Total\t${total}")


@pytest.mark.parametrize(
    ("page", "ocr", "text"),
    [
        (words("Café Olé", "Total\t€12.50"), no_ocr, "Café Olé\nTotal €12.50"),
        (Page(picture=SCAN), reads_total, "Total 12.50"),
        (Page(words("T0ta1 l2.SO", mode=INVISIBLE), SCAN), reads_total, "Total 12.50"),
        (Page(picture=SCAN, under=words("T0ta1 l2.SO")), reads_total, "Total 12.50"),
        (Page(words("Scanned at the desk"), SCAN), reads_total, "Scanned at the desk\nTotal 12.50"),
        (words("Total 12.50", font="garbled"), reads_total, "Total 12.50"),
        (Page(words("kalo", mode=INVISIBLE, font="greek"), SCAN), no_ocr, "καλο"),
        (words("Kept") + words("Cropped away", top=600), no_ocr, "Kept"),
        (words(*LEASE), no_ocr, " ".join(LEASE)),
        (words(*LEFT) + words(*RIGHT, left=210), no_ocr, f"{' '.join(LEFT)}\n{' '.join(RIGHT)}"),
    ],
    ids=["sound", "scan", "invisible", "beneath", "stamped", "garbled", "script", "cropped", "wrapped", "columns"],
)
def test_the_text_layer_is_used_where_it_is_sound_and_ocr_elsewhere(page, ocr, text):
    assert read_pdf(pdf(page), ocr).text == text


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_a_turned_page_is_read_as_the_upright_one(rotate):
    upright, turned = (read_pdf(pdf(Page(HOTEL[1], rotate=angle)), no_ocr) for angle in (0, rotate))
    assert (turned.text, turned.size) == (upright.text, upright.size)
    assert turned.pieces[-1]["box"] == pytest.approx(upright.pieces[-1]["box"], abs=2)


def test_a_bill_of_two_pages_is_one_record_whose_total_is_boxed_on_its_upright_page(memory, tmp_path):
    memory.ingest(write(tmp_path / "hotel.pdf", pdf(HOTEL[0], Page(HOTEL[1], rotate=90))))
    [(row, total)] = totals(memory)
    assert (row.file, total.value.written) == ("hotel.pdf", "$412.50")
    shown = memory.browser.page_with_box(total.image_hash, total.box)
    assert shown.index == 1 and shown.picture.width < shown.picture.height and ink_in(shown)
    assert memory.browser.page_with_span(total.image_hash, 1, total.span).box == shown.box
    assert memory.browser.page_with_span(total.image_hash, 0, total.span).box is None


def test_what_was_typed_into_a_form_is_read():
    field = "<</Type/Annot/Subtype/Widget/FT/Tx/T(sum)/V(88.20)/DA(/Helv 11 Tf 0 g)/F 4/Rect[200 456 300 470]>>"
    form = pdf(Page(words("Total"), more=f"/Annots[{field}]"), catalog="/AcroForm<</Fields[]/NeedAppearances true>>")
    assert read_pdf(form, no_ocr).text == "Total 88.20"


def test_a_sideways_scan_is_turned_with_its_stamp():
    def sideways(picture):
        return [TextPiece("Total of the bill 12.50", (20, 30, 200, 50), 0.9, turned=(1, *reversed(picture.size)))]

    read = read_pdf(pdf(Page(words("Copy"), SCAN)), sideways)
    assert (read.pages[0]["turns"], read.text) == (1, "Total of the bill 12.50\nCopy")
    assert read.pieces[0]["box"] == [20, 30, 200, 50]


def test_separate_bills_in_one_pdf_are_separate_records(memory, tmp_path):
    pages = receipt("Fennel Stores", 88410, "2026-03-02", "12.30"), receipt("Dock Cafe", 5512, "2026-03-04", "7.10")
    memory.ingest(write(tmp_path / "trip.pdf", pdf(*pages)))
    cells = [cell for _, cell in totals(memory)]
    assert [cell.value.written for cell in cells] == ["$12.30", "$7.10"]
    shown = memory.browser.page_with_box(cells[1].image_hash, cells[1].box)
    assert shown.index == 1 and ink_in(shown)


def test_a_page_that_may_be_another_bill_puts_the_total_in_doubt(memory, tmp_path):
    other = words("Dock Cafe", "Receipt", "Date: 2026-03-04", "Tea\t$7.10", "Amount\t$7.10")
    memory.ingest(write(tmp_path / "trip.pdf", pdf(receipt("Fennel Stores", 88410, "2026-03-02", "12.30"), other)))
    [(_, total)] = totals(memory)
    assert total.doubt


def test_a_document_is_searched_and_an_export_holds_the_cited_page_alone(memory, tmp_path):
    pages = words(*LEASE), words("The door code is walnut-77.", "Ring 07700 900123 if it fails.")
    memory.ingest(write(tmp_path / "lease.pdf", pdf(*pages)))
    assert memory.tables() == ()
    trace = memory.ask("What is the door code?")
    assert "walnut-77" in trace.answer and trace.evidence[0].file == "lease.pdf"
    page = memory.export(trace.id).decode()
    assert "PDF: lease.pdf, page 2" in page and "<img" in page and "landlord" not in page.partition("page 2")[2][:200]
    for format in ("html", "markdown", "json", "csv"):
        hidden = memory.export(trace.id, format, redact=["walnut-77"]).decode()
        assert "walnut" not in hidden and "base64" not in hidden


def test_an_export_with_its_files_gives_known_messages_their_pdf_and_names_what_is_not_read(memory, tmp_path):
    [bare] = memory.ingest(write(tmp_path / "bare.zip", zipped({"_chat.txt": WHATSAPP}))).files
    assert [one.where for one in bare.unread] == ["00000002-hotel.pdf", "00000003-AUDIO.opus"]
    files = {"_chat.txt": WHATSAPP, "00000002-hotel.pdf": pdf(*HOTEL), "00000003-AUDIO.opus": b"OggS\0"}
    for _ in range(2):
        [whole] = memory.ingest(write(tmp_path / "whole.zip", zipped(files))).files
    assert (whole.added, whole.remarks()) == (0, ["1 attachment not read: 00000003-AUDIO.opus"])
    [(_, total)] = totals(memory)
    assert memory.context(total.message_id, 0)[0].images == ["00000002-hotel.pdf"]
    memory.forget(source="whole.zip")
    assert (memory.status().messages, memory.status().images, totals(memory)) == (4, 1, [])
    memory.forget(message=3)
    assert "AUDIO" not in str(memory.imports())


def test_a_pdf_is_backed_up_and_is_forgotten_with_all_its_pages(memory, tmp_path):
    memory.ingest(write(tmp_path / "bills.zip", zipped({"2026/hotel.pdf": pdf(*HOTEL)})))
    memory.upkeep.back_up(tmp_path / "backup.zip", lambda *_: None)
    restore(tmp_path / "backup.zip", tmp_path / "restored")
    with Memory(tmp_path / "restored", _encoders=ENCODERS) as restored:
        [(_, total)] = totals(restored)
        assert ink_in(restored.browser.page_with_box(total.image_hash, total.box))
    memory.forget(source="hotel.pdf")
    left = b"".join(path.read_bytes() for path in (tmp_path / "archive").rglob("*") if path.is_file())
    assert not any(trace in left for trace in (b"%PDF", b"Harbour", b"412.50"))


@pytest.mark.parametrize(("data", "cause"), [(locked(), "protected by a password"), (pdf(*HOTEL)[:300], "damaged")])
def test_a_pdf_that_cannot_be_opened_names_its_cause_loose_or_attached(tmp_path, data, cause):
    [loose] = preview([write(tmp_path / "hotel.pdf", data)]).files
    [chat] = preview([write(tmp_path / "chat.zip", zipped({"_chat.txt": WHATSAPP, "00000002-hotel.pdf": data}))]).files
    assert cause in loose.error and cause in chat.unread[0].reason and chat.contents.messages == 3


def test_pages_past_the_limit_are_reported(memory, tmp_path):
    long = pdf(*(words(f"Clause c{number}x") for number in range(1, MAX_PAGES + 3)))
    [file] = memory.ingest(write(tmp_path / "long.pdf", long)).files
    assert f"first {MAX_PAGES} of its {MAX_PAGES + 2} pages" in file.remarks()[0]
    assert memory.context(1)[0].attachments[0].text.endswith(f"c{MAX_PAGES}x")


def test_a_chat_that_was_saved_as_a_pdf_is_read_as_a_chat(tmp_path):
    turns = [
        f"2026-03-25 09:0{n} {name}: The robes are back from the cleaner" for n, name in enumerate(["Ada", "Bo"] * 2)
    ]
    chat, bill = preview([write(tmp_path / "a.pdf", pdf(words(*turns))), write(tmp_path / "b.pdf", pdf(*HOTEL))]).files
    assert (chat.contents.messages, chat.contents.speakers) == (4, 2)
    assert bill.kind == "PDF" and "412.50" in bill.first_messages[0].text


def test_a_photo_that_was_read_on_its_side_is_shown_upright(tmp_path):
    def sideways(picture):
        lines = ["Receipt no: 88410", "Total $12.30"]
        return [
            TextPiece(text, (20, 60 * n + 20, 320, 60 * n + 60), 1, turned=(1, 640, 160))
            for n, text in enumerate(lines)
        ]

    upright = Image.open(BytesIO(screenshot("Receipt no: 88410", "Total $12.30")))
    upright.rotate(-90, expand=True).save(tmp_path / "photo.png")
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, ocr=sideways)) as memory:
        memory.ingest(tmp_path / "photo.png")
        [(_, total)] = totals(memory)
        shown = memory.browser.page_with_box(total.image_hash, total.box)
    assert shown.picture.tobytes() == upright.tobytes() and shown.box[1::2] == (80, 120)


def test_a_damaged_pdf_gives_a_clear_error_or_what_is_left():
    whole, chance = pdf(*HOTEL, Page(picture=Image.new("RGB", (40, 50)))), random.Random(0)
    for _ in range(25):
        data = bytearray(whole)
        for place in chance.sample(range(9, len(data)), 12):
            data[place] = chance.choice(b"0 9/<(\0")
        try:
            read = read_pdf(bytes(data), lambda picture: [])
        except ThreadbackError as error:
            assert "damaged" in str(error)
        else:
            assert min(read.size) > 0 and all(read.text[one["start"] : one["end"]].strip() for one in read.pieces)


def test_a_vision_model_gets_the_text_of_all_pages_rather_than_a_picture_of_the_first(memory, tmp_path):
    memory.ingest(write(tmp_path / "hotel.pdf", data := pdf(*HOTEL)))
    [message] = memory.context(1)
    asked = observation_request([message], {message.attachments[0].hash: data}, []).turns[-1]
    assert not asked.images and "412.50" in asked.text
