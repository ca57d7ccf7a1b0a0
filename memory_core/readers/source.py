"""The interface between `read` and the format modules: a `Format` turns a `Source` into messages."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from io import TextIOWrapper
from pathlib import PurePosixPath
from typing import Any, TypeVar

from memory_core.pictures import is_picture
from memory_core.readers.files import Bundle, File
from memory_core.readers.records import ImageRef, RawMessage, ReadOptions, Skipped, UnreadableFile
from memory_core.text import clean, guess_encoding

MAX_RECORD_CHARS = 200 * 10**6
HEAD_BYTES = 2**16
ENCODING_SAMPLE_BYTES = 2**26

T = TypeVar("T")

_JSON_CHUNK_CHARS = 2**20
_JSON_SEPARATORS = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class Format:
    name: str
    description: str
    """Completes "Threadback reads ..."."""
    recognises: Callable[[str], bool]
    """Given the text that a file starts with."""
    read: Callable[["Source"], Iterator[RawMessage]]
    side_files: tuple[str, ...] = ()
    """Patterns for the names of an export's other files, which hold no messages and are not errors."""


@dataclass
class Source:
    """One chat file, the files around it, and the account of what was skipped and guessed."""

    file: File
    bundle: Bundle
    options: ReadOptions
    skipped: list[Skipped] = field(default_factory=list)
    guesses: dict[str, str] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.file.path).stem

    def skip(self, where: str, reason: str) -> None:
        self.skipped.append(Skipped(clean(where), clean(reason)))

    @contextmanager
    def record(self, where: str) -> Iterator[None]:
        """Inside this block, parsed JSON of the wrong shape costs one record and not the file."""
        try:
            yield
        except KeyError as error:
            self.skip(where, f"It has no {error} field.")
        except (TypeError, AttributeError, ValueError, IndexError, RecursionError) as error:
            self.skip(where, f"It is malformed ({error}).")

    def survey(self, scan: Callable[["Source"], Iterator[T]]) -> Iterator[T]:
        """A first pass over the file. What goes wrong is left for the real pass to report."""
        with suppress(UnreadableFile):
            yield from scan(replace(self, skipped=[]))

    def image(self, name: str, file: File | None, where: str) -> ImageRef:
        """Attach a file to a message. One that is absent, or is no picture, counts as a missing image."""
        if file:
            self.bundle.claim(file)
            if holds_picture(file):
                return ImageRef(clean(name), file.image_bytes)
            self.skip(where, f"{name} is damaged or is not an image; the message is kept without it.")
        return ImageRef(clean(name), None)

    def lines(self) -> Iterator[str]:
        """The file's lines, each ending in a line feed whichever way it was saved."""
        encoding = self.options.encoding or self.guesses.get("encoding")
        if not encoding:
            encoding = self.guesses["encoding"] = guess_encoding(self.file.head(ENCODING_SAMPLE_BYTES))
        with self._text(encoding) as text:
            while line := text.readline(MAX_RECORD_CHARS):
                _check_length(line)
                yield line.removeprefix("\ufeff")

    def json_items(self) -> Iterator[Any]:
        """The items of a JSON array, or a run of JSON objects, holding one in memory at a time.

        ijson would do this, but its parsers reject or garble the surrogate halves that exports contain.
        """
        decoder = json.JSONDecoder(strict=False)
        with self._text(self.options.encoding or json.detect_encoding(self.file.head(4))) as text:
            buffer = text.read(_JSON_CHUNK_CHARS).removeprefix("\ufeff").lstrip()
            in_array = buffer.startswith("[")
            start, count = int(in_array), 0
            while True:
                start = separators.end() if (separators := _JSON_SEPARATORS.match(buffer, start)) else start
                if in_array and buffer.startswith("]", start):
                    return
                try:
                    item, start = decoder.raw_decode(buffer, start)
                except (ValueError, RecursionError) as error:
                    rest = buffer[start:]
                    _check_length(rest)
                    more = text.read(max(_JSON_CHUNK_CHARS, len(rest))) if _ran_out(error) else ""
                    if not more and (rest or in_array):
                        raise UnreadableFile(
                            f"The JSON is damaged or cut short at record {count + 1}. Download or export it again."
                        ) from error
                    if not more:
                        return
                    buffer, start = rest + more, 0
                else:
                    count += 1
                    yield item

    @contextmanager
    def _text(self, encoding: str) -> Iterator[TextIOWrapper]:
        try:
            with self.file.open() as stream:
                yield TextIOWrapper(stream, encoding, errors="surrogatepass")
        except UnicodeError as error:
            raise UnreadableFile(
                f"The text is not valid {encoding}. Name its encoding (--encoding), or save it as UTF-8."
            ) from error


def holds_picture(file: File) -> bool:
    with suppress(UnreadableFile):
        return is_picture(file.head(12))
    return False


def excerpt(text: str) -> str:
    text = " ".join(text[:1000].split())
    return text if len(text) <= 100 else text[:99] + "…"


def opening_key(speaker: str | None, time: datetime | None, text: str) -> str:
    """A key for a chat that has no id, made from its first message.

    Day and month are sorted, since a longer export may settle their order the other way.
    """
    when = time and (time.year, *sorted((time.month, time.day)), time.hour, time.minute)
    words = unicodedata.normalize("NFKC", clean(f"{speaker or ''}: {text}")).split()
    return hashlib.sha256(json.dumps([when, words]).encode()).hexdigest()[:32]


def _ran_out(error: Exception) -> bool:
    """Whether parsing may have failed only because the rest has not been read yet."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated string") or error.pos > len(error.doc) - 16
    )


def _check_length(record: str) -> None:
    if len(record) >= MAX_RECORD_CHARS:
        raise UnreadableFile(
            f"One line or conversation is over {MAX_RECORD_CHARS // 10**6} million characters. Split or remove it."
        )
