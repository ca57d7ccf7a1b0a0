"""The one place that decodes images."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from io import BytesIO

import pillow_heif
from PIL import ExifTags, Image, ImageDraw, ImageOps, ImageStat

from memory_core.errors import ThreadbackError
from memory_core.pdfs import Box, is_pdf, render_page

MAX_PIXELS = 120_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".heic", ".heif", ".gif")
MARKER = (245, 158, 11)

_DECODERS = ("PNG", "JPEG", "WEBP", "GIF", "HEIF")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_LIGHT_INK = 170
_LONGEST_JPEG = 65_500

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# `_opened` refuses such an image in words of its own.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def is_picture(head: bytes) -> bool:
    """Whether a file's first bytes are those of a PNG, JPEG, WebP, HEIC or GIF."""
    return (
        head.startswith((b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"))
        or (head[:4] == b"RIFF" and head[8:12] == b"WEBP")
        or (head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS)
    )


def open_picture(data: bytes, page: int = 0) -> Image.Image:
    """Decode an image (of an animation, the first frame; of a PDF, one page) to upright, opaque RGB."""
    if is_pdf(data):
        return render_page(data, page)
    with _opened(data) as image:
        return _flatten(ImageOps.exif_transpose(image))


def as_jpeg(data: bytes, longest_side: int, shortest_side: int = 0, page: int = 0) -> bytes:
    """For a browser, which cannot show HEIC. It carries none of the original's metadata, such as where it was taken.

    A long image exceeds `longest_side` sooner than shrink below `shortest_side`.
    """
    picture = open_picture(data, page)
    side = min(max(longest_side, shortest_side * max(picture.size) // min(picture.size)), _LONGEST_JPEG)
    picture.thumbnail((side, side))
    picture.info.clear()
    picture.save(written := BytesIO(), "JPEG", quality=85)
    return written.getvalue()


def turned_box(box: Box, size: tuple[int, int], turns: int) -> Box:
    """Where it lies once a picture of this size has had that many quarter turns anticlockwise."""
    width, height = size
    for _ in range(turns % 4):
        box, width, height = (box[1], width - box[2], box[3], width - box[0]), height, width
    return box


def highlighted(picture: Image.Image, box: Box) -> Image.Image:
    marked, pad = picture.copy(), max(picture.width // 200, 2)
    around = box[0] - pad, box[1] - pad, box[2] + pad, box[3] + pad
    ImageDraw.Draw(marked, "RGBA").rectangle(around, (*MARKER, 50), MARKER, pad)
    return marked


def capture_time(data: bytes) -> datetime | None:
    """When the photo was taken, if its EXIF data says. Raises, like `open_picture`, if the image is damaged."""
    with _opened(data) as image:
        image.draft(None, (1, 1))  # a JPEG decodes much faster when small
        image.load()
        exif = image.getexif().get_ifd(ExifTags.IFD.Exif)
    taken = str(exif.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    offset = str(exif.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 ")
    for text, layout in ((taken + offset, "%Y:%m:%d %H:%M:%S%z"), (taken, "%Y:%m:%d %H:%M:%S")):
        with suppress(ValueError):
            return datetime.strptime(text, layout)
    return None


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(BytesIO(data), formats=_DECODERS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ThreadbackError(
            f"The image has more than {MAX_PIXELS // 1_000_000} million pixels. Scale it down and try again."
        ) from error
    except Exception as error:  # the decoders share no error type: OSError, SyntaxError, struct.error and more
        raise ThreadbackError(
            "The image is damaged, or is not a PNG, JPEG, WebP, HEIC or GIF. Save or export it again."
        ) from error


def _flatten(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # `convert` would clip 16-bit grey to white
        image = image.point(lambda level: level / 257)
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    # Light lettering on a clear background would vanish on white.
    mostly_clear = 0 < ImageStat.Stat(alpha).mean[0] < 128
    light_ink = mostly_clear and ImageStat.Stat(image.convert("L"), alpha).mean[0] > _LIGHT_INK
    page = Image.new("RGB", image.size, "black" if light_ink else "white")
    page.paste(image, mask=alpha)
    return page
