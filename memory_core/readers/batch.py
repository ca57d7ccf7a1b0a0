"""Decides what each file in a batch is, and reads them in an order that lets chats claim their attachments."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from memory_core.errors import ThreadbackError
from memory_core.pictures import SUFFIXES, capture_time, is_picture
from memory_core.readers import chatgpt, files, native, whatsapp
from memory_core.readers.files import Allowance, Bundle, File
from memory_core.readers.records import ImageRef, RawMessage, Reading, ReadOptions, UnreadableFile
from memory_core.readers.source import HEAD_BYTES, Format, Source
from memory_core.text import clean, guess_encoding

# Tried, and read, in this order.
FORMATS = (chatgpt.FORMAT, whatsapp.FORMAT, native.JSON_LINES, native.CSV)


def read(paths: Sequence[Path], options: ReadOptions | None = None) -> Iterator[Reading]:
    """One `Reading` for each chat file, loose image and unreadable file among some files, folders and zips."""
    return _read_bundle(files.gather(paths), options or ReadOptions(), depth=0, allowance=None)


def _read_bundle(bundle: Bundle, options: ReadOptions, depth: int, allowance: Allowance | None) -> Iterator[Reading]:
    kinds: dict[Format | str, list[File]] = defaultdict(list)
    refusals: dict[File, str] = {}
    for file in bundle.files:
        try:
            kinds[_identify(file, options)].append(file)
        except UnreadableFile as error:
            refusals[file] = str(error)

    def unclaimed(kind: Format | str) -> Iterator[File]:
        return (file for file in kinds[kind] if not bundle.is_claimed(file))

    for format in FORMATS:
        for file in unclaimed(format):
            source = Source(file, bundle, options)
            yield Reading(clean(file.path), format.name, _messages(format, source), source.skipped, source.guesses)
    for file in unclaimed("zip"):
        yield from _read_zip(file, options, depth, allowance)
    for file in unclaimed("image"):
        yield Reading(clean(file.path), "image", _loose_image(file))
    side_files = {pattern for format in FORMATS if kinds[format] for pattern in format.side_files}
    for file, reason in refusals.items():
        if not bundle.is_claimed(file) and not any(fnmatch(file.name, pattern) for pattern in side_files):
            yield _refusal(file, reason)


def _identify(file: File, options: ReadOptions) -> Format | str:
    head = file.head(HEAD_BYTES)
    if not head.strip():
        raise UnreadableFile("The file is empty. Export or copy it again.")
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if is_picture(head):
        return "image"
    text = head.decode(options.encoding or guess_encoding(head), "replace")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    for format in FORMATS:
        if format.recognises(text):
            return format
    if file.name.lower().endswith((*SUFFIXES, ".zip")):
        raise UnreadableFile("The file is damaged, or is not what its name says. Download or export it again.")
    known = "; ".join(format.description for format in FORMATS)
    read_as = f" when read as {options.encoding}" if options.encoding else ""
    raise UnreadableFile(
        f"The format is not recognised{read_as}. Threadback reads {known}; and PNG, JPEG, WebP, HEIC and GIF images. "
        "Convert it to one of these."
    )


def _read_zip(file: File, options: ReadOptions, depth: int, allowance: Allowance | None) -> Iterator[Reading]:
    allowance = allowance or Allowance(files.MAX_UNPACKED_BYTES, files.MAX_ZIP_ENTRIES)
    try:
        with files.unzip(file, options.encoding, depth, allowance) as bundle:
            yield from _read_bundle(bundle, options, depth + 1, allowance)
    except UnreadableFile as error:
        yield _refusal(file, str(error))


def _messages(format: Format, source: Source) -> Iterator[RawMessage]:
    """A format's messages, cleaned. A file without any is an error."""
    found = False
    for raw in format.read(source):
        message = replace(
            raw,
            conversation_key=clean(raw.conversation_key),
            conversation_title=clean(raw.conversation_title),
            text=clean(raw.text).strip(),
            speaker=clean(raw.speaker or "").strip() or None,
            source_id=clean(raw.source_id or "") or None,
        )
        if message.text or message.images:
            found = True
            yield message
        else:
            source.skip(f"line {raw.line}" if raw.line else f"message {message.source_id}", "It has no text or image.")
    if not found:
        why = "".join(f" Skipped {skipped.where}: {skipped.reason.rstrip('.')}." for skipped in source.skipped[:2])
        raise UnreadableFile(f"The file holds no messages.{why} Check that it is the right file, or export it again.")


def _loose_image(file: File) -> Iterator[RawMessage]:
    data = file.image_bytes()
    try:
        time = capture_time(data)
    except ThreadbackError as error:
        raise UnreadableFile(str(error)) from error
    image = ImageRef(clean(file.path.rpartition("/")[2]), lambda: data)
    yield RawMessage("images", "Images", "", time=time, images=(image,), identity=hashlib.sha256(data).hexdigest())


def _refusal(file: File, reason: str) -> Reading:
    def messages() -> Iterator[RawMessage]:
        yield from ()
        raise UnreadableFile(reason)

    return Reading(clean(file.path), None, messages())
