"""The local models. Each is loaded on first use and then shared by every archive in the process."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL.Image import Image

from memory_core.encoders.hub import ModelComing, ModelTurnedOff, ModelUnavailable, not_waiting
from memory_core.encoders.image import ImageEncoder, choose_image_model, load_image_encoder
from memory_core.encoders.ocr import TextPiece, read_text
from memory_core.encoders.reader import Reader, load_reader
from memory_core.encoders.second_reader import SecondReader, fetch_second_reader, load_second_reader
from memory_core.encoders.text import Reranker, TextEncoder, load_reranker, load_text_encoder

__all__ = [
    "Encoders",
    "ImageEncoder",
    "ModelComing",
    "ModelTurnedOff",
    "ModelUnavailable",
    "Reader",
    "Reranker",
    "TextEncoder",
    "TextPiece",
    "choose_image_model",
    "not_waiting",
]


@dataclass(frozen=True)
class Encoders:
    """The loaders wait for a download unless `not_waiting`, and raise `ModelUnavailable` if there are no weights."""

    text: Callable[[str], TextEncoder] = load_text_encoder
    reranker: Callable[[], Reranker] = load_reranker
    reader: Callable[[], Reader] = load_reader
    second_reader: Callable[[], SecondReader] = load_second_reader
    fetch_second_reader: Callable[[], None] = fetch_second_reader
    ocr: Callable[[Image], list[TextPiece]] = read_text
    image: Callable[[str], ImageEncoder] = load_image_encoder
