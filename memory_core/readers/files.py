"""Files on disk and in zips behind one type, and the bounds within which they may refer to each other."""

import os
import posixpath
import shutil
import stat
import tempfile
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from memory_core.pdfs import is_pdf
from memory_core.readers.limits import MAX_IMAGE_BYTES, MAX_UNPACKED_BYTES, MAX_ZIP_DEPTH, MAX_ZIP_ENTRIES
from memory_core.readers.records import UnreadableFile

_LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".nomedia", ".git"}
_DAMAGED_ZIP = "The zip is damaged or cut short. Download or export it again."
_ENCRYPTED_ZIP = "The zip is protected by a password. Unpack it and import the folder."
_UNUSUAL_ZIP = "The zip is compressed in a way that cannot be read here. Unpack it and import the folder."


@dataclass(frozen=True, eq=False)
class File:
    path: str
    """As shown to the user."""
    location: str
    """Where it really lies, on disk or in its zip, with forward slashes."""
    opener: Callable[[], IO[bytes]]
    named_by_user: bool = False

    @classmethod
    def of(cls, name: str, data: bytes) -> "File":
        """One that lies inside another, such as a mail's attachment. It is in no bundle."""
        return cls(name, f"/in memory/{posixpath.basename(name)}", partial(BytesIO, data))

    @property
    def name(self) -> str:
        return posixpath.basename(self.location)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.location)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except FileNotFoundError as error:
            raise UnreadableFile("There is no such file or folder. Check the path.") from error
        except OSError as error:
            raise UnreadableFile(f"It cannot be read ({error.strerror or error}). Check it and try again.") from error
        except (BadZipFile, zlib.error, EOFError) as error:
            raise UnreadableFile(_DAMAGED_ZIP) from error

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def image_bytes(self) -> bytes:
        data = self.head(MAX_IMAGE_BYTES + 1)
        if len(data) > MAX_IMAGE_BYTES:
            what, remedy = ("PDF", "Split it") if is_pdf(data) else ("image", "Scale it down")
            raise UnreadableFile(f"The {what} is over {MAX_IMAGE_BYTES // 10**6} MB. {remedy} and try again.")
        return data


class Bundle:
    """Files that may refer to each other: all that the user gave in one go, or the entries of one zip."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files = files
        self._at = {_composed(file.location): file for file in files}
        self._named = {_composed(file.name): file for file in files if file.named_by_user}
        self._claimed: set[str] = set()
        self.dealings = 0
        """How often a reader has done what depends on the files read before it, or bears on those after."""

    def claim(self, file: File) -> None:
        """Mark a file as part of a chat, so that it is not also read on its own."""
        self.dealings += 1
        self._claimed.add(file.location)

    def is_claimed(self, file: File) -> bool:
        self.dealings += 1
        return file.location in self._claimed

    def find(self, chat: File, reference: str) -> File | None:
        """The file that a chat refers to by a path relative to itself. URLs are never followed."""
        if "://" in reference:
            return None
        reference = reference.replace("\\", "/")
        location = posixpath.normpath(posixpath.join(chat.folder, reference))
        if file := self._at.get(_composed(location)) or _beneath(chat, Path(location)):
            return file
        # An upload loses its folders, so the bare name beside the chat will do.
        name = _composed(posixpath.basename(reference))
        beside = self._at.get(_composed(posixpath.join(chat.folder, name)))
        return beside or (self._named.get(name) if chat.named_by_user else None)

    def around(self, chat: File) -> Iterator[File]:
        """The files in a chat's folder and below it; for a chat named by itself, also those next to it on disk."""
        prefix = posixpath.join(chat.folder, "")
        for file in self.files:
            if file.location.startswith(prefix) or (file.named_by_user and chat.named_by_user):
                yield file
        if chat.named_by_user:
            yield from filter(None, (_beneath(chat, path) for path in sorted(Path(chat.folder).glob("*"))))


def gather(paths: Sequence[Path]) -> Bundle:
    """The files at and under some paths. Whatever cannot be read is listed too, and fails when opened."""
    files: dict[str, File] = {}
    for path in paths:
        real = Path(os.path.realpath(path))
        found = _walk(real) if os.path.isdir(real) else [_on_disk(path.name, real, named_by_user=True)]  # noqa: PTH112
        for file in found:
            files.setdefault(file.location, file)
    return Bundle(list(files.values()))


@dataclass
class Allowance:
    """What a zip and the zips inside it may still unpack to."""

    size: int
    entries: int


@contextmanager
def unzip(file: File, encoding: str | None, depth: int, allowance: Allowance) -> Iterator[Bundle]:
    """A zip's entries, read in place. Their names are only ever labels: nothing is written under them."""
    if depth >= MAX_ZIP_DEPTH:
        raise UnreadableFile(f"Zips are nested more than {MAX_ZIP_DEPTH} deep. Unpack it and import the inner zip.")
    with _seekable(file, copy=depth > 0) as stream, _open_zip(stream, encoding) as archive:
        names = {info: posixpath.normpath(info.filename.replace("\\", "/")).lstrip("/") for info in archive.infolist()}
        entries = [info for info in names if not info.filename.endswith(("/", "\\")) and not _is_litter(names[info])]
        _check(entries, allowance)
        yield Bundle(
            [
                File(f"{file.path}/{names[info]}", names[info], partial(_open_entry, archive, info))
                for info in sorted(entries, key=names.__getitem__)
            ]
        )


def _check(entries: list[ZipInfo], allowance: Allowance) -> None:
    if not entries:
        raise UnreadableFile("The zip holds no files. Export the chat again.")
    if all(_is_encrypted(info) for info in entries):
        raise UnreadableFile(_ENCRYPTED_ZIP)
    if any(info.filename == "[Content_Types].xml" for info in entries):
        raise UnreadableFile("Of Office's documents, only spreadsheets are read. Save it as plain text.")
    size = sum(info.file_size for info in entries)  # `zipfile` never returns more than an entry declares
    if size > allowance.size or len(entries) > allowance.entries:
        raise UnreadableFile(
            f"The zip unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB or {MAX_ZIP_ENTRIES:,} files. "
            "If you trust it, unpack it and import the folder."
        )
    allowance.size -= size
    allowance.entries -= len(entries)


@contextmanager
def _seekable(file: File, copy: bool) -> Iterator[IO[bytes]]:
    with file.open() as stream:
        if not copy:
            yield stream
            return
        # Every backward seek in a compressed entry would unpack it again from the start.
        with tempfile.TemporaryFile() as spool:
            shutil.copyfileobj(stream, spool)
            yield spool


def _open_zip(stream: IO[bytes], encoding: str | None) -> ZipFile:
    # A zip need not say how its names are encoded.
    for names_in in ("utf-8", encoding, "cp437"):
        with suppress(BadZipFile, ValueError, OSError, NotImplementedError):
            return ZipFile(stream, metadata_encoding=names_in)
    raise UnreadableFile(_DAMAGED_ZIP)


def _open_entry(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    if _is_encrypted(info):
        raise UnreadableFile(_ENCRYPTED_ZIP)
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others unpack without a bound on memory
        raise UnreadableFile(_UNUSUAL_ZIP)
    try:
        return archive.open(info)
    except (ValueError, OverflowError, NotImplementedError) as error:
        raise UnreadableFile(_DAMAGED_ZIP) from error


def _is_encrypted(info: ZipInfo) -> bool:
    return bool(info.flag_bits & 1)


def _walk(root: Path) -> list[File]:
    paths: list[Path] = []
    closed: list[OSError] = []
    for folder, subfolders, names in os.walk(root, onerror=closed.append):
        subfolders[:] = [name for name in subfolders if not _is_litter(name)]
        paths += [Path(folder, name) for name in names if not _is_litter(name)]
        paths += [Path(folder, name) for name in subfolders if os.path.islink(Path(folder, name))]  # noqa: PTH114
    paths += [Path(error.filename) for error in closed]
    if not paths:
        return [File(root.name, root.as_posix(), partial(_refuse, "The folder holds no files. Check the path."))]
    return [_on_disk(path.relative_to(root.parent).as_posix(), path) for path in sorted(paths)]


def _on_disk(shown: str, path: Path, named_by_user: bool = False) -> File:
    def opener() -> IO[bytes]:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            raise UnreadableFile("Links inside a folder are not followed. Import what it points to.")
        if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            raise UnreadableFile("It is a pipe or a device. Save its contents to a file and import that.")
        return path.open("rb")

    return File(shown, path.as_posix(), opener, named_by_user)


def _beneath(chat: File, path: Path) -> File | None:
    """A file on disk under the folder of a chat that the user named by itself."""
    with suppress(OSError, ValueError, RuntimeError):  # too long, holds a NUL, or is a loop of links
        if chat.named_by_user and path.is_relative_to(chat.folder):
            real = path.resolve()
            if real.is_relative_to(chat.folder) and real.is_file():
                return _on_disk(path.name, real)
    return None


def _refuse(reason: str) -> IO[bytes]:
    raise UnreadableFile(reason)


def _is_litter(path: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in path.lower().split("/"))


def _composed(name: str) -> str:
    """macOS stores accents in file names as separate characters."""
    return unicodedata.normalize("NFC", name)
