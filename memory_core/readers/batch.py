"""Decides what each file in a batch is, and reads them in an order that lets chats claim their attachments."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from memory_core.errors import ThreadbackError
from memory_core.language.wording import counted
from memory_core.pdfs import is_pdf
from memory_core.pictures import SUFFIXES, capture_time, is_picture
from memory_core.readers import files, limits
from memory_core.readers.files import Allowance, Bundle, File
from memory_core.readers.finishing import finished_messages, in_zone
from memory_core.readers.formats import FORMATS
from memory_core.readers.options import ReadOptions
from memory_core.readers.printed_chats import printed_chat
from memory_core.readers.records import Account, ImageRef, OpenFile, RawMessage, Remark, UnreadableFile
from memory_core.readers.source import HEAD_BYTES, Format, Source, excerpt, head_text, pages_left_out
from memory_core.text import clean

log = logging.getLogger(__name__)

# Some code reads much like prose or a table, and its name is then the only sign.
_CODE_SUFFIXES = (".py", ".pyi", ".js", ".ts", ".css", ".yaml", ".yml", ".toml", ".ini", ".sh")
_OPENING_BYTES = 256

Kind = Format | str | UnreadableFile
"""A chat format, "zip", "image", "pdf", or why the file is none of these."""


def read(paths: Sequence[Path], options: ReadOptions | None = None) -> Iterator[OpenFile]:
    """One `OpenFile` for each chat file, loose image and unreadable file among some files, folders and zips."""
    return _read_bundle(files.gather(paths), options or ReadOptions(), depth=0, allowance=None)


def consume(reading: OpenFile, take: Callable[[RawMessage], object]) -> str | None:
    """Hands over each message, and returns why the file could not be read to its end, if it could not."""
    while True:
        try:
            message = next(reading.messages, None)
        except ThreadbackError as error:
            return str(error)
        except Exception as error:  # A fault in one reader must not cost the other files.
            log.exception("Reading %s failed", reading.path)
            return f"Reading stopped on an unexpected {type(error).__name__}. Export it again, or report this as a bug."
        if message is None:
            return None
        take(message)


def _read_bundle(bundle: Bundle, options: ReadOptions, depth: int, allowance: Allowance | None) -> Iterator[OpenFile]:
    wrapping = _wrapping(bundle.files)
    kinds = {file: _identify(file, options.for_file(clean(file.path))) for file in bundle.files if file not in wrapping}
    side_files = _side_files(kinds)
    files_of: dict[Kind, list[File]] = defaultdict(list)
    left_aside = {file for left in side_files.values() for file in left}
    for file, kind in kinds.items():
        if file not in left_aside:
            files_of[kind].append(file)

    def unclaimed(kind: Kind) -> Iterator[File]:
        return (file for file in files_of[kind] if not bundle.is_claimed(file))

    understudy = Bundle(bundle.files)
    for format in FORMATS:
        for file in unclaimed(format):
            reading = _open(file, format, bundle, understudy, options.for_file(clean(file.path)))
            yield from _with_note([reading], "the export", side_files.pop(format, []))
    for file in unclaimed("zip"):
        beside = [other for other, export in wrapping.items() if export is file]
        yield from _with_note(_read_zip(file, options, depth, allowance), "the download", beside)
    for file in unclaimed("pdf"):
        own = options.for_file(clean(file.path))
        chat = printed_chat(file, own)
        yield _open(*chat, bundle, understudy, own) if chat else _open_image(file, own)
    for file in unclaimed("image"):
        yield _open_image(file, options.for_file(clean(file.path)))
    for kind in list(files_of):
        if isinstance(kind, UnreadableFile):
            yield from (_refusal(file, str(kind)) for file in unclaimed(kind))


def _open(file: File, format: Format, bundle: Bundle, understudy: Bundle, options: ReadOptions) -> OpenFile:
    """Rehearsals claim files in the `understudy`, so that the real reading still finds and reports them."""
    format = next((named for named in FORMATS if named.name == options.format and not format.recognises_file), format)
    source, dealings = Source(file, bundle, options), bundle.dealings
    return OpenFile(
        clean(file.path),
        format.name,
        finished_messages(format, source),
        source.account,
        options,
        _first_bytes(file),
        reopen=partial(_open, file, format, bundle, understudy),
        rehearse=partial(_open, file, format, understudy, understudy),
        stands_alone=lambda: bundle.dealings == dealings,
    )


def _first_bytes(file: File) -> bytes:
    with suppress(UnreadableFile):
        return file.head(_OPENING_BYTES)
    return b""


def _open_image(file: File, options: ReadOptions) -> OpenFile:
    """A loose picture or PDF."""
    again, account = partial(_open_image, file), Account()
    return OpenFile(
        clean(file.path), "image", _loose_image(file, options, account), account, options, b"", again, again
    )


def _identify(file: File, options: ReadOptions) -> Kind:
    try:
        head = file.head(HEAD_BYTES)
        binary = next((f for f in FORMATS if f.recognises_file and f.recognises_file(file)), None)
    except UnreadableFile as error:
        return error
    if not head.strip():
        return UnreadableFile("The file is empty. Export or copy it again.")
    if binary:
        return binary
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if is_picture(head):
        return "image"
    if is_pdf(head):
        return "pdf"
    if options.format:
        return _format_named(options.format)
    text = head_text(head, options)
    found = next((format for format in FORMATS if format.recognises(text)), None)
    if (not found or found.generic) and file.name.lower().endswith((*SUFFIXES, ".pdf", ".zip")):
        return UnreadableFile("The file is damaged, or is not what its name says. Download or export it again.")
    if found and found.generic and file.name.lower().endswith(_CODE_SUFFIXES):
        found = None
    read_as = f" when read as {options.encoding}" if options.encoding else ""
    return found or UnreadableFile(
        f"The format is not recognised{read_as}. Threadback reads {_titles()}, PDFs, and PNG, JPEG, WebP, HEIC and "
        "GIF images. Convert it to one of these, or name its format (--format)."
    )


def _format_named(name: str) -> Kind:
    named = {format.name: format for format in FORMATS}
    return named.get(name) or UnreadableFile(f"There is no format {name!r}. Use one of: {', '.join(named)}.")


def _titles() -> str:
    return ", ".join(dict.fromkeys(format.title for format in FORMATS))


def _side_files(kinds: dict[File, Kind]) -> dict[Format, list[File]]:
    """The files that came with each recognised export and are not chats."""
    present = [format for format in FORMATS if format.side_files and format in kinds.values()]
    found = defaultdict(list)
    for file, kind in kinds.items():
        if isinstance(kind, UnreadableFile) or (isinstance(kind, Format) and kind.generic):
            for format in present:
                if any(fnmatch(f"/{file.location}", f"*/{pattern}") for pattern in format.side_files):
                    found[format].append(file)
                    break
    return found


def _wrapping(files: Sequence[File]) -> dict[File, File]:
    """The files that only came beside an export's zip, each with that zip."""
    found = {}
    for inner, *around in (format.wrapping for format in FORMATS if format.wrapping):
        exports = [file for file in files if fnmatch(f"/{file.location}", f"*/{inner}")]
        for export in reversed(exports):
            root = f"/{export.location}".rsplit("/", inner.count("/") + 1)[0] + "/"
            for file in files:
                place = f"/{file.location}"
                if place.startswith(root) and any(fnmatch(place.removeprefix(root), pattern) for pattern in around):
                    found[file] = export
        found = {file: export for file, export in found.items() if file not in exports}
    return found


def _with_note(readings: Iterable[OpenFile], where: str, left: list[File]) -> Iterator[OpenFile]:
    """The first of them tells of the files that were left aside."""
    for place, reading in enumerate(readings):
        if left and not place:
            names = excerpt(", ".join(file.name for file in left))
            reason = f"{counted(len(left), 'other file')} not read as a chat: {names}"
            reading.account.notes.append(Remark(where, clean(reason)))
        yield reading


def _read_zip(file: File, options: ReadOptions, depth: int, allowance: Allowance | None) -> Iterator[OpenFile]:
    allowance = allowance or Allowance(limits.MAX_UNPACKED_BYTES, limits.MAX_ZIP_ENTRIES)
    try:
        with files.unzip(file, options.encoding, depth, allowance) as bundle:
            yield from _read_bundle(bundle, options, depth + 1, allowance)
    except UnreadableFile as error:
        yield _refusal(file, str(error))


def _loose_image(file: File, options: ReadOptions, account: Account) -> Iterator[RawMessage]:
    data, name, time = file.image_bytes(), clean(file.path.rpartition("/")[2]), None
    try:
        if is_pdf(data):
            account.notes += pages_left_out(name, data)
        else:
            time = in_zone(capture_time(data), options)
    except ThreadbackError as error:
        raise UnreadableFile(str(error)) from error
    chat = ("images:pdf", "Documents") if is_pdf(data) else ("images", "Images")
    yield RawMessage(
        *chat, "", time=time, images=(ImageRef(name, lambda: data),), identity=(hashlib.sha256(data).hexdigest(),)
    )


def _refusal(file: File, reason: str) -> OpenFile:
    def messages() -> Iterator[RawMessage]:
        yield from ()
        raise UnreadableFile(reason)

    return OpenFile(clean(file.path), None, messages())
