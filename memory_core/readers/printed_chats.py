"""A chat that was saved as a PDF is read as that chat, and not as a document."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO

from memory_core.errors import ThreadbackError
from memory_core.pdfs import MAX_PAGES, count_pages, plain_text
from memory_core.readers.files import Bundle, File
from memory_core.readers.formats import FORMATS
from memory_core.readers.options import ReadOptions
from memory_core.readers.source import HEAD_BYTES, Format, Source

_FEWEST_TURNS = 4
_MOSTLY = 0.9
_ENDS_IN_A_FIGURE = re.compile(r"\d ?\S{0,3}$")


def printed_chat(pdf: File, options: ReadOptions) -> tuple[File, Format] | None:
    """Its text layer as a text file, and that file's format."""
    with suppress(ThreadbackError):
        data = pdf.image_bytes()
        # A longer one is a document, whose report tells of the pages that are left out.
        text = plain_text(data) if count_pages(data) <= MAX_PAGES else ""
        format = text and next((one for one in FORMATS if one.recognises(text[:HEAD_BYTES])), None)
        file = replace(pdf, opener=partial(BytesIO, text.encode("utf-8", "replace")))
        if format and _is_chat(format, Source(file, Bundle([]), options), len(text)):
            return file, format
    return None


def _is_chat(format: Format, source: Source, characters: int) -> bool:
    """A bill's "Name: value" lines have no times and no name twice, and its dated lines end in their prices."""
    messages = list(source.survey(format.read))
    turns = [message for message in messages if message.speaker and message.time]
    speakers = Counter(turn.speaker for turn in turns)
    return (
        len(turns) >= max(_FEWEST_TURNS, _MOSTLY * len(messages))
        and 1 < len(speakers) <= len(turns) / 2
        and 2 * sum(bool(_ENDS_IN_A_FIGURE.search(turn.text.partition("\n")[0])) for turn in turns) <= len(turns)
        and 4 * sum(len(turn.text) for turn in turns) > characters
    )
