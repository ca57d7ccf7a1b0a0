"""The interface between `read` and the format modules: a `Format` turns a `Source` into messages."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from io import TextIOWrapper
from pathlib import PurePosixPath
from typing import Any, TypeVar

from memory_core.errors import ThreadbackError
from memory_core.language.wording import shortened
from memory_core.pdfs import MAX_PAGES, PDF_HEAD_BYTES, count_pages, is_pdf
from memory_core.pictures import SUFFIXES, is_picture
from memory_core.readers.files import Bundle, File
from memory_core.readers.json_stream import JsonStream
from memory_core.readers.limits import MAX_RECORD_CHARS, check_record_length
from memory_core.readers.options import ReadOptions
from memory_core.readers.records import Account, ImageRef, RawMessage, Remark, UnreadableFile
from memory_core.text import clean, guess_encoding

HEAD_BYTES = 2**16
ENCODING_SAMPLE_BYTES = 2**26
OPENING_TURNS = 3
"""How many go into the `opening_key` of a chat whose first one has no time."""

RECORD_FAULTS = (KeyError, TypeError, AttributeError, ValueError, IndexError, OverflowError, RecursionError)

T = TypeVar("T")


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    """As people call it."""
    recognises: Callable[[str], bool]
    """Given the text that a file starts with."""
    read: Callable[["Source"], Iterator[RawMessage]]
    side_files: tuple[str, ...] = ()
    """Patterns for the ends of the paths of an export's other files, which hold no messages and are not errors."""
    wrapping: tuple[str, ...] = ()
    """For an export that may come as a zip among other things: a pattern for that zip, and then for those things."""
    recognises_file: Callable[[File], bool] | None = None
    """For a format that is not text. It is asked before a zip is opened as a folder."""
    one_chat_without_id: bool = False
    """Then its messages' fingerprints leave out the chat's key, which changes when an export starts later."""
    marks_edits: bool = False
    """Then a message that differs and has no mark is another message."""
    times_are_ids: bool = False
    """They are so exact that one speaker's two wordings at one time are one message."""
    has_unique_ids: bool = False
    """No two messages anywhere have one id. So two chats that share a message are one, whatever their keys."""
    branches: bool = False
    """An edit gives new turns, and a chat is exported whole, along its current branch."""
    has_owner: bool = False
    """It is a phone's backup, and does not say whose. It heeds `ReadOptions.owner`."""
    generic: bool = False
    """It accepts nearly any text or table, and so is never tried on another format's side files."""


@dataclass
class Source:
    """One chat file, the files around it, and the account of what was skipped and guessed."""

    file: File
    bundle: Bundle
    options: ReadOptions
    account: Account = field(default_factory=Account)
    _noted: set[tuple[str, str]] = field(default_factory=set, init=False)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.file.path).stem

    def skip(self, where: str, reason: str) -> None:
        """Reports a record that gives no message."""
        self.account.skipped.append(Remark(clean(where), clean(reason)))

    def notice(self, where: str, text: str) -> None:
        """Reports a join, a call or the like: the app's words, and no one's message."""
        self.skip(where, f"Notice: {excerpt(text)}")

    def note(self, where: str, reason: str) -> None:
        """Reports what is missing from a message that is kept."""
        self.account.notes.append(Remark(clean(where), clean(reason)))

    def note_once(self, where: str, reason: str) -> None:
        if (where, reason) not in self._noted:
            self._noted.add((where, reason))
            self.note(where, reason)

    def guess(self, option: str, value: str) -> None:
        self.account.guesses[option] = clean(value)

    @contextmanager
    def record(self, where: str) -> Iterator[None]:
        """Inside this block, parsed JSON of the wrong shape costs one record and not the file."""
        try:
            yield
        except RECORD_FAULTS as error:
            self.skip_faulty(where, error)

    def skip_faulty(self, where: str, error: Exception) -> None:
        is_lacking = isinstance(error, KeyError)
        self.skip(where, f"It has no {error} field." if is_lacking else f"It is malformed ({excerpt(str(error))}).")

    def survey(self, scan: Callable[["Source"], Iterator[T]]) -> Iterator[T]:
        """A first pass over the file. What goes wrong is left for the real pass to report."""
        with suppress(Exception):
            yield from scan(replace(self, account=Account(guesses=self.account.guesses)))

    def sibling(self, file: File) -> "Source":
        """Another file of the same export, whose skipped records and notes are told with this one's."""
        account = Account(self.account.skipped, self.account.notes, self.account.unread)
        return Source(file, self.bundle, self.options, account)

    def image(self, name: str, file: File | None, where: str) -> ImageRef:
        """Attach a file to a message. One that is absent, or is no picture, counts as a missing image."""
        if file and holds_pdf(file):
            return ImageRef(clean(name), file.image_bytes if self.attachment(name, file, where) else None)
        if file:
            self.bundle.claim(file)
            if holds_picture(file):
                return ImageRef(clean(name), file.image_bytes)
            self.note(where, f"{name} is damaged or is not an image; the message is kept without it.")
        return ImageRef(clean(name), None)

    def attachment(self, name: str, file: File | None, where: str) -> tuple[ImageRef, ...]:
        """What a file of any kind adds to `RawMessage.images`. All but pictures and PDFs are reported as not read.

        For bytes, pass `File.of(name, data)`.
        """
        if not (file and holds_pdf(file)):
            if name.lower().endswith(SUFFIXES) or (file and holds_picture(file)):
                return (self.image(name, file, where),)
            self.unread(name, file, where)
            return ()
        self.bundle.claim(file)
        try:
            self.account.notes += pages_left_out(clean(name), file.image_bytes())
        except ThreadbackError as error:
            self.unread(name, file, where, str(error))
            return ()
        return (ImageRef(clean(name), file.image_bytes, identifies=False),)

    def unread(self, name: str, file: File | None, where: str, reason: str | None = None) -> None:
        """Reports an attachment whose content is not read."""
        if file:
            self.bundle.claim(file)
        if name.lower().endswith(".pdf"):
            reason = reason or ("It is damaged, or is not a PDF." if file else "It is not in the export.")
        reason = reason or "Only images and PDFs are read."
        self.account.unread.append(Remark(clean(excerpt(name)), clean(f"{reason} It came with {where}.")))

    def head(self) -> str:
        """What `Format.recognises` was given."""
        return head_text(self.file.head(HEAD_BYTES), self.options)

    def lines(self) -> Iterator[str]:
        """The file's lines, each ending in a line feed whichever way it was saved."""
        with self._text() as text:
            while line := text.readline(MAX_RECORD_CHARS):
                check_record_length(len(line))
                yield line.removeprefix("\ufeff")

    def json_items(self, parse_float: Callable[[str], float] = float) -> Iterator[Any]:
        """The items of a JSON array, or a run of JSON objects, holding one in memory at a time."""
        with self._text() as text:
            yield from JsonStream(text, parse_float).items()

    def json_lists(self, key: str, within: Collection[str] = ()) -> Iterator[tuple[dict[str, Any], Any]]:
        """For one large object: see `JsonStream.lists`."""
        with self._text() as text:
            yield from JsonStream(text).lists(key, within)

    @contextmanager
    def _text(self) -> Iterator[TextIOWrapper]:
        encoding = self.options.encoding or self.account.guesses.get("encoding")
        if not encoding:
            encoding = self.account.guesses["encoding"] = guess_encoding(self.file.head(ENCODING_SAMPLE_BYTES))
        try:
            with self.file.open() as stream:
                yield TextIOWrapper(stream, encoding, errors="surrogatepass")
        except UnicodeError as error:
            raise UnreadableFile(
                f"The text is not valid {encoding}. Name its encoding (--encoding), or save it as UTF-8."
            ) from error


def head_text(head: bytes, options: ReadOptions) -> str:
    text = head.decode(options.encoding or guess_encoding(head), "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def holds_picture(file: File) -> bool:
    with suppress(UnreadableFile):
        return is_picture(file.head(12))
    return False


def holds_pdf(file: File) -> bool:
    with suppress(UnreadableFile):
        return is_pdf(file.head(PDF_HEAD_BYTES))
    return False


def pages_left_out(name: str, pdf: bytes) -> list[Remark]:
    """A note if the PDF is too long. Raises ThreadbackError if it cannot be opened."""
    pages = count_pages(pdf)
    reason = f"Only the first {MAX_PAGES} of its {pages:,} pages are read. Import the rest as a PDF of its own."
    return [Remark(name, reason)] if pages > MAX_PAGES else []


def excerpt(text: str) -> str:
    return shortened(text[:1000], 100)


def opening_key(speaker: str | None, time: datetime | None, text: str) -> str:
    """A key for a chat that has no id, made from its first message.

    Day and month are sorted, since a longer export may settle their order the other way.
    """
    when = time and (time.year, *sorted((time.month, time.day)), time.hour, time.minute)
    words = unicodedata.normalize("NFKC", clean(f"{speaker or ''}: {text}")).split()
    return hashlib.sha256(json.dumps([when, words]).encode()).hexdigest()[:32]


def said_at(time: datetime | None, text: str) -> tuple[str | None, ...]:
    """The identity of a message in a chat that has no ids, whatever its sender is called in this export.

    It holds for both orders of day and month, like `opening_key`, and whether or not the export gives seconds.
    """
    when = f"{time.year} {sorted((time.month, time.day))} {time:%H:%M}" if time else None
    return when, " ".join(text.split())
