import io
import runpy

import pytest
from PIL import ExifTags, Image

from memory_core import pictures
from memory_core.errors import ThreadbackError
from memory_core.pictures import open_picture
from tests.readers.samples import picture


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "HEIF"])
def test_photos_are_turned_upright(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image = open_picture(picture(format=format, exif=exif.tobytes()))
    assert (image.mode, image.size) == ("RGB", (8, 16))


@pytest.mark.parametrize(("ink", "page"), [((0, 0, 0), (255, 255, 255)), ((255, 255, 255), (0, 0, 0))])
def test_lettering_on_a_clear_background_stays_legible(ink, page):
    image = Image.new("RGBA", (4, 4), (*ink, 0))
    image.putpixel((0, 0), (*ink, 255))
    flat = open_picture(saved(image))
    assert (flat.getpixel((0, 0)), flat.getpixel((3, 3))) == (ink, page)


def test_an_animation_gives_its_first_frame():
    first, second = (Image.new("RGB", (4, 4), colour) for colour in ("red", "blue"))
    assert open_picture(saved(first, "GIF", save_all=True, append_images=[second])).getpixel((0, 0)) == (255, 0, 0)


def test_sixteen_bit_grey_keeps_its_shade():
    assert open_picture(saved(Image.new("I;16", (4, 4), 100 * 257))).getpixel((0, 0)) == (100, 100, 100)


def test_the_pixel_limit(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 100)
    with pytest.raises(ThreadbackError, match="Scale it down"):
        open_picture(picture())


def test_an_oversized_image_draws_no_warning_from_pillow(recwarn):
    fresh = runpy.run_path(pictures.__file__)  # pytest has undone the filters that the first import set.
    with pytest.raises(ThreadbackError, match="Scale it down"):
        fresh["open_picture"](saved(Image.new("1", (11_000, 11_000))))
    assert not recwarn.list


@pytest.mark.parametrize("data", [b"", picture()[:50], picture(format="HEIF")[:-20], picture(format="TIFF")], ids=len)
def test_damaged_and_other_data_is_refused(data):
    with pytest.raises(ThreadbackError, match="damaged"):
        open_picture(data)
