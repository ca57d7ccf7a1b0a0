"""An image as it is sent to a model."""

import math
from base64 import b64encode
from dataclasses import dataclass, field
from io import BytesIO
from typing import Literal, Self

from memory_core.pictures import open_picture

# Providers scale anything larger down themselves, after it has been uploaded.
LONGEST_SIDE = 2048
MOST_PIXELS = 1_600_000
LARGEST_PNG = 1_000_000
_PIXELS_PER_TOKEN = 750


@dataclass(frozen=True)
class Picture:
    data: bytes = field(repr=False)
    media_type: Literal["image/png", "image/jpeg"]
    width: int
    height: int

    @classmethod
    def of(cls, data: bytes) -> Self:
        """Upright, scaled down, and with its pixels alone: a photo's place and time stay here.

        Raises ThreadbackError if the image is damaged.
        """
        image = open_picture(data)
        scale = min(1.0, LONGEST_SIDE / max(image.size), math.sqrt(MOST_PIXELS / (image.width * image.height)))
        image = image.resize((max(1, int(image.width * scale)), max(1, int(image.height * scale))))
        image.info.clear()
        # PNG keeps small lettering sharp. What it cannot shrink is a photograph.
        image.save(png := BytesIO(), "PNG")
        if png.tell() <= LARGEST_PNG:
            return cls(png.getvalue(), "image/png", *image.size)
        image.save(jpeg := BytesIO(), "JPEG", quality=88)
        return cls(jpeg.getvalue(), "image/jpeg", *image.size)

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"

    @property
    def tokens(self) -> int:
        """An estimate: each provider counts in its own way, roughly by area."""
        return math.ceil(self.width * self.height / _PIXELS_PER_TOKEN)
