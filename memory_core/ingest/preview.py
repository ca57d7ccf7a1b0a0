"""Reads files as an import would, and stores nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, computed_field
from sqlmodel import Session, SQLModel, create_engine

from memory_core.errors import ThreadbackError
from memory_core.ingest.contents import Tally
from memory_core.ingest.identity import Known
from memory_core.ingest.names import ConversationNames
from memory_core.ingest.planning import plan_file
from memory_core.ingest.report import FileSummary
from memory_core.ingest.uploads import save_uploads
from memory_core.language.wording import counted
from memory_core.pdfs import is_pdf, plain_text
from memory_core.readers import ImageRef, OpenFile, RawMessage, ReadOptions, Remark, consume, read
from memory_core.store.archive import Archive
from memory_core.text import clean

FIRST_MESSAGES = 5


class PreviewedMessage(BaseModel):
    source_id: str | None
    reply_to: str | None
    file: str
    conversation: str
    speaker: str | None
    time: datetime | None
    text: str
    images: list[str]
    fields: dict[str, str]


class FilePreview(FileSummary):
    new: int
    """The messages that neither the archive has, nor a file before this one."""
    first_messages: list[PreviewedMessage]
    headings: list[str]
    columns: dict[str, str]
    """The heading that was taken for each role."""
    sheets: list[str]
    lists: list[str]
    patterns: list[str]
    sample: list[list[str]]

    def counts(self) -> str:
        total = self.contents.messages
        return counted(total, "message") + (f", {self.new:,} new" if self.new < total else "")


class Preview(BaseModel):
    files: list[FilePreview]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def format(self) -> str | None:
        """That of the first file with any messages."""
        return next((file.format for file in self.files if file.contents.messages), None)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def new(self) -> int:
        return sum(file.new for file in self.files)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def forgotten(self) -> int:
        return sum(file.forgotten for file in self.files)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def skipped(self) -> list[Remark]:
        return [Remark(f"{file.path}, {item.where}", item.reason) for file in self.files for item in file.skipped]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def guesses(self) -> dict[str, str]:
        """Where files differ, the first one's."""
        return {name: guess for file in reversed(self.files) for name, guess in file.guesses.items()}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def errors(self) -> list[str]:
        return [f"{file.path}: {file.error}" for file in self.files if file.error]


def preview_files(
    paths: Sequence[Path],
    options: ReadOptions,
    on_message: Callable[[PreviewedMessage], object] | None = None,
    archive: Archive | None = None,
) -> Preview:
    """Only each file's first messages are kept. `on_message` is given all of them. No archive is an empty one."""
    with archive.session() if archive else _empty_session() as session:
        # A file alone, with nothing to compare it with, need not be read twice.
        alone = clean(paths[0].name) if len(paths) == 1 and paths[0].is_file() else None
        previewer = _Previewer(on_message, Known(session), alone)
        return Preview(files=[previewer.preview(reading) for reading in read(paths, options)])


@contextmanager
def _empty_session() -> Iterator[Session]:
    engine = create_engine("sqlite://")
    try:
        SQLModel.metadata.create_all(engine)
        with Session(engine) as session:
            yield session
    finally:
        engine.dispose()


def preview_uploads(
    files: Iterable[tuple[str, bytes]], options: ReadOptions, archive: Archive | None = None
) -> Preview:
    with TemporaryDirectory() as folder:
        return preview_files([Path(folder, name) for name in save_uploads(Path(folder), files)], options, None, archive)


class _Previewer:
    def __init__(
        self, on_message: Callable[[PreviewedMessage], object] | None, known: Known, alone: str | None
    ) -> None:
        self._known = known
        self._alone = alone
        self._on_message = on_message
        self._names = ConversationNames()
        self._named: dict[str, str] = {}

    def preview(self, reading: OpenFile) -> FilePreview:
        plan = plan_file(reading, self._known, always=reading.path != self._alone)
        reading, outline = plan.reading, plan.outline
        self._known.suppose(outline)
        tally = Tally(reading.account)
        first: list[PreviewedMessage] = []
        missing: list[str] = []
        places = count()

        def take(raw: RawMessage) -> None:
            if outline.forgotten and outline.entries[min(next(places), len(outline.entries) - 1)].is_left_out:
                return
            tally.add(raw)
            missing.extend(image.name for image in raw.images if image.load is None)
            if len(first) < FIRST_MESSAGES:
                first.append(self._message(reading, raw))
            if self._on_message:
                self._on_message(self._message(reading, raw))

        error = consume(reading, take)
        contents = tally.contents()
        if outline.forgotten:
            reading.account.sample = []
        return FilePreview(
            path=reading.path,
            format=reading.format,
            contents=contents,
            new=contents.messages - sum(entry.twin is not None for entry in outline.entries),
            forgotten=sum(entry.is_left_out for entry in outline.entries),
            first_messages=first,
            missing_images=missing,
            error=error,
            **vars(reading.account),
        )

    def _message(self, reading: OpenFile, raw: RawMessage) -> PreviewedMessage:
        if raw.conversation_key not in self._named:
            self._named[raw.conversation_key] = self._names.next_for(raw.conversation_title)
        return PreviewedMessage(
            source_id=raw.source_id,
            reply_to=raw.reply_to,
            file=reading.file,
            conversation=self._named[raw.conversation_key],
            speaker=raw.speaker,
            time=raw.time,
            text="\n".join(filter(None, [raw.text, *map(_text_layer, raw.images)])),
            images=[image.name for image in raw.images],
            fields=dict(raw.fields),
        )


def _text_layer(image: ImageRef) -> str:
    """What can be shown of a PDF without OCR."""
    with suppress(ThreadbackError):
        if image.load and image.name.lower().endswith(".pdf") and is_pdf(data := image.load()):
            return clean(plain_text(data))
    return ""
