"""Exports that keep each chat in a folder of numbered or dated files, among much that is no chat."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from memory_core.language.wording import counted
from memory_core.readers.files import Bundle, File
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.source import Source, excerpt

T = TypeVar("T")

_remembered: WeakKeyDictionary[Bundle, dict[Hashable, Any]] = WeakKeyDictionary()


@dataclass
class Chat:
    source: Source
    files: Sequence[File]
    """In the order of the numbers in their names."""
    damage: dict[File, UnreadableFile] = field(default_factory=dict)

    def parts(self, scan: Callable[[Source], Iterable[T]]) -> Iterator[tuple[Source, list[T]]]:
        """What each file holds, as far as it can be read."""
        for file in self.files:
            part = self.source if file is self.source.file else self.source.sibling(file)
            found: list[T] = []
            try:
                found.extend(scan(part))
            except UnreadableFile as error:
                self.damage[file] = error
            yield part, found


@dataclass(frozen=True)
class ChatFolders:
    """Reads all the files of a chat as one."""

    part_name: str
    """A pattern for those files' names. A file that has another name is a chat by itself."""
    recognises: Callable[[str], bool]
    read_chat: Callable[[Chat], Iterator[RawMessage]]
    folder_of: Callable[[File], str] = attrgetter("folder")
    """Files for which it is the same are read together."""

    def read(self, source: Source) -> Iterator[RawMessage]:
        """A chat of nothing but notices would be an error by itself, so it is told with its neighbour."""
        spoken = False
        for files in self._onwards_from(source):
            if spoken and any(source.survey(partial(self._signs_of_life, files))):
                return
            for file in files:
                source.bundle.claim(file)
            chat = Chat(source, files)
            for message in self.read_chat(chat):
                spoken = True
                yield message
            if source.file in chat.damage and (len(files) == 1 or not spoken):
                raise chat.damage[source.file]
            for file, error in chat.damage.items():
                source.skip(place(file), str(error))

    def is_recognised(self, source: Source, file: File) -> bool:
        with suppress(UnreadableFile):
            return self.recognises(source.sibling(file).head())
        return False

    def _signs_of_life(self, files: Sequence[File], source: Source) -> Iterator[object]:
        chat = Chat(source, files)
        yield from self.read_chat(chat)
        yield from chat.damage

    def _onwards_from(self, source: Source) -> Iterator[list[File]]:
        chats, numbers = once(source, self, lambda: self._chats(source))
        if source.file not in numbers:
            yield [source.file]
            return
        yield from (chats[number] for number in range(numbers[source.file], len(chats)))

    def _chats(self, source: Source) -> tuple[list[list[File]], dict[File, int]]:
        chats, folders = [], defaultdict(list)
        for file in (file for file in source.bundle.files if re.fullmatch(self.part_name, file.name)):
            folders[self.folder_of(file)].append(file)
        for files in folders.values():
            parts = {file: self.is_recognised(source, file) for file in files}
            if any(parts.values()):
                # An empty or damaged part is the chat's too, but sound JSON of another kind is not.
                own = (f for f, known in parts.items() if known or not any(source.sibling(f).survey(Source.json_items)))
                chats.append(sorted(own, key=lambda file: [int(n) for n in re.findall(r"\d+", file.name)]))
        return chats, {file: number for number, files in enumerate(chats) for file in files}


def once(source: Source, key: Hashable, work: Callable[[], T]) -> T:
    """For what all the chats of an export share, so that reading stays linear."""
    source.bundle.dealings += 1  # The first file to ask may get notes that the others do not.
    known = _remembered.setdefault(source.bundle, {})
    if key not in known:
        known[key] = work()
    result: T = known[key]
    return result


def place(file: File) -> str:
    """A file's name with its chat's, since every chat has a `message_1.json`."""
    return "/".join(file.path.split("/")[-2:])


def beside(source: Source) -> list[File]:
    return _folders(source).get(source.file.folder, [])


def _folders(source: Source) -> dict[str, list[File]]:
    def index() -> dict[str, list[File]]:
        folders = defaultdict(list)
        for file in source.bundle.files:
            folders[file.folder].append(file)
        return folders

    return once(source, "folders", index)


def side_records(source: Source, reference: str) -> list[dict[str, Any]]:
    """The objects in a file that describes the export, such as its list of users. Chats can be read without it."""
    file = source.bundle.find(source.file, reference)
    records: list[dict[str, Any]] = []
    try:
        records.extend(item for item in (source.sibling(file).json_items() if file else ()) if isinstance(item, dict))
    except UnreadableFile as error:
        source.note(posixpath.basename(reference), f"Names may be missing. {error}")
    return records


def find_by_ending(source: Source, reference: str) -> File | None:
    """The file at a path that starts from somewhere else: the download's top, or the exporter's disk."""

    def index() -> dict[tuple[str, ...], File]:
        return {tuple(file.location.split("/")[-length:]): file for file in source.bundle.files for length in (2, 3)}

    if not reference or "://" in reference:
        return None
    steps = tuple(reference.replace("\\", "/").split("/"))
    endings = once(source, "endings", index)
    near = source.bundle.find(source.file, reference) or source.bundle.find(source.file, "/".join(steps[-2:]))
    return near or endings.get(steps[-3:]) or endings.get(steps[-2:])


def set_aside(source: Source, root: str, names: Collection[str], keep: Callable[[File], bool] | None = None) -> None:
    """Claims and reports what a download holds besides chats: the files and folders in `root` with these names.

    `side_files` cannot, since it leaves images alone and matches a folder's name anywhere on the disk.
    """

    def sweep() -> tuple[File, list[File]]:
        prefix = posixpath.join(root, "")
        inside = (file for file in source.bundle.files if file.location.startswith(prefix))
        named = (file for file in inside if file.location[len(prefix) :].partition("/")[0].lower() in names)
        rest = [file for file in named if not source.bundle.is_claimed(file) and not (keep and keep(file))]
        for file in rest:
            source.bundle.claim(file)
        return source.file, rest

    teller, rest = once(source, (root, frozenset(names)), sweep)
    if rest and teller is source.file:
        listed = excerpt(", ".join(file.name for file in rest))
        source.note("the export", f"{counted(len(rest), 'other file')} not read as a chat: {listed}")
