"""The text and images of one turn in a list of turns: a string, or parts as the providers' APIs spell them."""

import base64
import hashlib
import re
from typing import Any

from memory_core.readers.parsing.assistant_chats import ASSISTANT, with_unread_files
from memory_core.readers.parsing.html_text import html_text
from memory_core.readers.parsing.message_body import as_text
from memory_core.readers.records import ImageRef
from memory_core.readers.source import Source, excerpt

_CONTENT = ("content", "value", "text", "parts", "refusal")
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_IMAGE_PARTS = ("image", "image_url", "input_image", "image_file")
_FILE_PARTS = re.compile("audio|video|file|document")
_IMAGE_FIELDS = ("image_url", "image", "image_file", "source", "url", "path", "file_id")
_IMAGE_TOKEN = "<image>"
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


def content_of(
    source: Source, turn: Any, speaker: str, waiting: list[Any], where: str
) -> tuple[str, tuple[ImageRef, ...]]:
    """`waiting` holds the images that are listed beside the turns; those whose place this turn marks are taken out."""
    content: Any = next((turn[name] for name in _CONTENT if turn.get(name) not in (None, "")), None)
    pieces, references, files = [], [], []
    for part in content if isinstance(content, list) else [content]:
        kind = str(part.get("type") or "text") if isinstance(part, dict) else None
        if kind is None:
            pieces.append(as_text(part))
        elif kind in _TEXT_PARTS:
            text = part.get("text") or part.get("refusal") or part.get("content")
            pieces.append(as_text(text.get("value") if isinstance(text, dict) else text))
        elif kind in _IMAGE_PARTS:
            if reference := _reference(part):
                references.append(reference)
            else:
                pieces.append(_IMAGE_TOKEN)
        elif _FILE_PARTS.search(kind):
            details = part[kind] if isinstance(part.get(kind), dict) else part
            files.append(as_text(details.get("filename")) or kind.removeprefix("input_"))
    text = "\n".join(filter(None, pieces))
    while waiting and _IMAGE_TOKEN in text:
        text = text.replace(_IMAGE_TOKEN, "", 1)
        references.append(waiting.pop(0))
    if isinstance(turn.get("images"), list):
        references += turn["images"]
    if speaker == ASSISTANT:
        # ShareGPT's own site kept answers as they were rendered.
        text = html_text(text) if text.startswith('<div class="markdown') else _THINKING.sub("", text)
    images = tuple(image for reference in references if (image := image_at(source, reference, where)))
    return with_unread_files(source, text, files, where), images


def image_at(source: Source, reference: Any, where: str) -> ImageRef | None:
    """The image in a data URL or at a path. One at any other URL counts as missing."""
    if not (place := _reference(reference)):
        source.note(where, f"An image is given in a way that is not understood: {excerpt(str(reference))}")
        return None
    if not place.startswith("data:"):
        name = re.split(r"[/\\]", place.partition("?")[0])[-1] or "image"
        return source.image(excerpt(name), source.bundle.find(source.file, place), where)
    try:
        data = base64.b64decode(place.partition(",")[2])
    except ValueError:
        source.note(where, "An embedded image is damaged; the message is kept without it.")
        return ImageRef("embedded image", None)
    return ImageRef(f"image-{hashlib.sha256(data).hexdigest()[:8]}", lambda: data)


def _reference(value: Any) -> str | None:
    while isinstance(value, dict):
        if value.get("type") == "base64":
            return f"data:,{value.get('data')}"
        value = next((value[name] for name in _IMAGE_FIELDS if value.get(name)), None)
    return value if isinstance(value, str) else None
