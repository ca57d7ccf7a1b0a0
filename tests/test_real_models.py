"""The few behaviours that stand-ins cannot show. The first run downloads the search models."""

from io import BytesIO

import pytest
from PIL import Image

from memory_core import Memory
from memory_core.encoders import Encoders
from memory_core.pictures import open_picture
from tests.archives import FLAT, screenshot, write_chat


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "HEIF"])
def test_ocr_reads_each_image_format(format):
    pieces = Encoders().ocr(open_picture(screenshot("Total 412.75", format=format)))
    assert "412.75" in " ".join(piece.text for piece in pieces)


def test_a_long_screenshot_is_read_once_through_and_a_blank_one_gives_nothing():
    page = Image.new("RGB", (640, 4200), "white")
    tops = [40, 1760, 1870, 1950, 4080]
    for top in tops:
        page.paste(Image.open(BytesIO(screenshot(f"Row {top}"))).crop((0, 15, 640, 65)), (0, top))
    pieces = Encoders().ocr(page)
    assert [piece.text.replace(" ", "") for piece in pieces] == [f"Row{top}" for top in tops]
    assert all(abs(piece.box[1] - top) < 25 for piece, top in zip(pieces, tops, strict=True))
    assert Encoders().ocr(Image.new("RGB", (1, 1))) == []


@pytest.mark.usefixtures("search_models")
def test_meaning_finds_what_words_cannot_and_an_unrelated_question_is_not_found(tmp_path):
    with Memory(tmp_path / "archive") as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", FLAT))
        assert "greyhound" in memory.ask("Who got a dog?").evidence[0].text
        assert memory.ask("Who fixed the boiler?").answer.startswith("“Yusuf repaired")
        assert not memory.ask("Which opera premiered in Vienna?").found
