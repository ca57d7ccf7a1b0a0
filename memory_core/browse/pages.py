"""The part of an image or a PDF that a citation or a cell points to."""

from dataclasses import dataclass
from itertools import accumulate

from PIL.Image import Image

from memory_core.errors import ThreadbackError
from memory_core.pictures import open_picture, turned_box
from memory_core.store import models
from memory_core.store.archive import Archive
from memory_core.tables.records import Box


@dataclass(frozen=True)
class ShownPage:
    picture: Image
    """Upright."""
    box: Box | None
    index: int = 0


def page_with_box(archive: Archive, image_hash: str, box: Box | None) -> ShownPage:
    """For a cell's box."""
    image = _stored(archive, image_hash)
    if image.pages:
        tops = _tops(image)
        index = sum(top <= (box[1] + box[3]) / 2 for top in tops[1:]) if box else 0
        return _pdf_page(archive, image, index, box)
    turns = _turns(image)
    return ShownPage(_upright(archive, image, 0, turns), box and turned_box(box, (image.width, image.height), turns))


def page_with_span(archive: Archive, image_hash: str, index: int, span: tuple[int, int] | None) -> ShownPage:
    """That page, with a box around what it shows of a span of the text."""
    image = _stored(archive, image_hash)
    start, end = span or (0, 0)
    if image.pages:
        bounds = [*(page["start"] for page in image.pages), end]
        start, end = max(start, bounds[index]), min(end, bounds[index + 1])
    boxes = [piece["box"] for piece in image.pieces if max(start, piece["start"]) < min(end, piece["end"])]
    box = None
    if boxes:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        box = min(lefts), min(tops), max(rights), max(bottoms)
    if image.pages:
        return _pdf_page(archive, image, index, box)
    return ShownPage(_upright(archive, image, 0, _turns(image)), box)


def _pdf_page(archive: Archive, image: models.Image, index: int, box: Box | None) -> ShownPage:
    page, top = image.pages[index], _tops(image)[index]
    # Boxes are for the size that it had when it was read.
    picture = _upright(archive, image, index, page["turns"]).resize((page["width"], page["height"]))
    return ShownPage(picture, box and (box[0], box[1] - top, box[2], min(box[3] - top, page["height"])), index)


def _stored(archive: Archive, image_hash: str) -> models.Image:
    with archive.session() as session:
        if image := session.get(models.Image, image_hash):
            return image
    raise ThreadbackError("This image is no longer in the archive.")


def _upright(archive: Archive, image: models.Image, index: int, turns: int) -> Image:
    return open_picture(archive.get_image(image.hash), index).rotate(90 * turns, expand=True)


def _tops(image: models.Image) -> list[int]:
    return list(accumulate((page["height"] for page in image.pages[:-1]), initial=0))


def _turns(image: models.Image) -> int:
    return int(image.pieces[0].get("turned", [0])[0]) if image.pieces else 0
