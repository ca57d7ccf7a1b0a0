import pytest
from PIL import Image, ImageDraw, ImageFont

from memory_core.encoders.ocr import TextPiece, is_noise, read_text


def pieces(*readings):
    return [TextPiece(text, (0, 0, 40, 20), confidence) for text, confidence in readings]


@pytest.mark.parametrize(
    "readings", [[("O", 0.99)], [("白", 0.97), ("0", 0.6), ("-", 0.9)], [("1111", 0.98)], [("SC", 0.84), ("mnT", 0.6)]]
)
def test_stray_marks_are_noise(readings):
    assert is_noise(pieces(*readings))


@pytest.mark.parametrize(
    "readings",
    [[("STOP", 0.9), ("O", 0.6)], [("42", 0.99)], [("$5", 0.99)], [("出口", 0.99)], [("T0ta1 9.5", 0.6)] * 3],
)
def test_a_sign_a_number_and_a_faded_receipt_are_text(readings):
    assert not is_noise(pieces(*readings))


def test_a_picture_with_one_stray_mark_has_no_text():
    picture = Image.new("RGB", (200, 200), "white")
    ImageDraw.Draw(picture).text((70, 60), "A", "black", ImageFont.load_default(60))
    assert read_text(picture) == []
