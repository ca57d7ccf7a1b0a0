"""What an image becomes before it is sent, and how each adapter sends it."""

import random
from base64 import b64encode
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from memory_core.errors import ThreadbackError
from memory_core.llm import ModelError, Picture, Request, UserMessage, estimate_request_tokens
from tests.llm.wire import PROVIDERS, MockServer, error, reply


def saved(image, kind="PNG", **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


RED, BLUE = (Picture.of(saved(Image.new("RGB", (300, 250), colour))) for colour in ("red", "blue"))
WITH_IMAGES = Request("Be brief.", (UserMessage("Which is red?", (RED, BLUE)),))


@pytest.mark.parametrize(("noisy", "media_type"), [(False, "image/png"), (True, "image/jpeg")])
def test_a_photo_is_sent_upright_and_without_its_metadata(noisy, media_type):
    photo = Image.frombytes("RGB", (900, 600), random.Random(0).randbytes(900 * 600 * 3) if noisy else bytes(1620000))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    picture = Picture.of(saved(photo, "JPEG", exif=exif, comment="private", xmp=b"private"))
    sent = Image.open(BytesIO(picture.data))
    assert sent.size == (picture.width, picture.height) == (600, 900)
    assert sent.get_format_mimetype() == picture.media_type == media_type
    assert b"private" not in picture.data
    assert not sent.getexif()


@pytest.mark.parametrize(
    ("size", "scaled"),
    [((40, 30), (40, 30)), ((2000, 2000), (1264, 1264)), ((400, 4096), (200, 2048)), ((9000, 1), (2048, 1))],
)
def test_only_large_images_are_scaled(size, scaled):
    picture = Picture.of(saved(Image.new("L", size)))
    assert (picture.width, picture.height) == scaled


def test_a_damaged_image_is_refused_and_no_repr_shows_bytes():
    with pytest.raises(ThreadbackError, match="damaged"):
        Picture.of(RED.data[:60])
    assert repr(RED) == "Picture(media_type='image/png', width=300, height=250)"


def test_images_count_towards_the_estimate():
    text_only = Request("Be brief.", (UserMessage("Which is red?"),))
    assert estimate_request_tokens(WITH_IMAGES) - estimate_request_tokens(text_only) == 200


@pytest.mark.parametrize("provider", PROVIDERS)
def test_images_go_in_order_before_the_text(provider):
    server = MockServer(provider, reply(provider, "The first."))
    server.model.complete(WITH_IMAGES)
    encoded = [b64encode(picture.data).decode() for picture in (RED, BLUE)]
    urls = [f"data:image/png;base64,{data}" for data in encoded]
    images = {
        "openai": [{"type": "input_image", "image_url": url, "detail": "auto"} for url in urls],
        "compatible": [{"type": "image_url", "image_url": {"url": url}} for url in urls],
        "anthropic": [
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}} for data in encoded
        ],
    }[provider]
    turns, text_type = ("input", "input_text") if provider == "openai" else ("messages", "text")
    assert server.bodies[0][turns][-1]["content"] == [*images, {"type": text_type, "text": "Which is red?"}]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (error(400, "Invalid content type. image_url is only supported by certain models."), "no_vision"),
        (error(500, "image input is not supported - hint: you may need to provide the mmproj"), "no_vision"),
        (error(400, "tiny is not a multimodal model"), "no_vision"),
        (error(500, "this model is missing data required for image input"), "no_vision"),
        (error(422, "unknown variant `image_url`, expected `text`"), "no_vision"),
        (error(404, "No endpoints found that support image input"), "no_vision"),
        (error(400, "tiny does not support vision"), "no_vision"),
        (error(400, "image exceeds 5 MB maximum"), "rejected"),
    ],
)
def test_a_model_that_cannot_see_is_told_from_other_failures(provider, answer, kind):
    with pytest.raises(ModelError) as caught:
        MockServer(provider, answer).model.complete(WITH_IMAGES)
    assert caught.value.kind == kind
