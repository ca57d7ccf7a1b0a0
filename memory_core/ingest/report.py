"""What an import did, file by file."""

from datetime import datetime

from pydantic import BaseModel, computed_field
from sqlmodel import Session, col, select

from memory_core.ingest.contents import Contents, some
from memory_core.language.wording import counted
from memory_core.readers import Remark
from memory_core.store.models import ImportJob, StoredMessage, StoredSource

NOTES_TOLD = 3
DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}


class FileSummary(BaseModel):
    """What a preview and a report both tell of a file."""

    path: str
    format: str | None
    contents: Contents
    skipped: list[Remark]
    """Records that gave no message."""
    notes: list[Remark]
    """What is missing from messages that were kept, and what should be checked."""
    missing_images: list[str]
    unread: list[Remark]
    """The attachments that were not read, each under its name."""
    guesses: dict[str, str]
    error: str | None
    """Why the file could not be read, or not to its end. Messages before that point are kept."""
    forgotten: int = 0
    """The messages that were left out, since they had been forgotten. `contents` does not count them."""

    @property
    def kind(self) -> str | None:
        """Its format, as the user is told it. A loose PDF is handled as a loose image is."""
        return "PDF" if self.format == "image" and self.path.lower().endswith(".pdf") else self.format

    def remarks(self) -> list[str]:
        """What the user should know of a file that was read."""
        # Those on the whole file come first, since they say that a guess may be wrong.
        notes = sorted(self.notes, key=lambda note: not note.where.startswith("the "))
        remarks = [f"Note on {note.where}: {note.reason}" for note in notes[:NOTES_TOLD]]
        if len(notes) > NOTES_TOLD:
            remarks.append(f"And {counted(len(notes) - NOTES_TOLD, 'more note')}.")
        if self.forgotten:
            remarks.insert(
                0, f"{counted(self.forgotten, 'forgotten message')} {'were' if self.forgotten > 1 else 'was'} left out."
            )
        if self.missing_images:
            remarks.append(f"{counted(len(self.missing_images), 'image')} named but not included.")
        if self.unread:
            names = some([attachment.where for attachment in self.unread], len(self.unread))
            remarks.append(f"{counted(len(self.unread), 'attachment')} not read: {names}")
        if self.skipped:
            first = self.skipped[0]
            remarks.append(f"{counted(len(self.skipped), 'record')} skipped. At {first.where}: {first.reason}")
        return remarks

    def guesses_in_words(self) -> str:
        named = {name.replace("_", " "): DELIMITERS.get(guess, guess) for name, guess in self.guesses.items()}
        return " · ".join(f"{name}: {guess}" for name, guess in named.items())


class FileReport(FileSummary):
    added: int
    duplicates: int


class ImportReport(BaseModel):
    id: int
    started: datetime
    finished: bool
    """Whether every file has been read. Later stages may still be running."""
    cancelled: bool
    files: list[FileReport]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def duplicates(self) -> int:
        return sum(file.duplicates for file in self.files)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def forgotten(self) -> int:
        return sum(file.forgotten for file in self.files)


def load_report(session: Session, job: ImportJob) -> ImportReport:
    sources = session.exec(select(StoredSource).where(StoredSource.job_id == job.id).order_by(col(StoredSource.id)))
    files = [FileReport.model_validate(source, from_attributes=True) for source in sources]
    return ImportReport(
        id=job.id, started=job.created, finished=job.finished is not None, cancelled=job.cancelled, files=files
    )


def note_on_source(session: Session, message_id: int, reason: str, where: str | None = None) -> None:
    """Adds what a later stage could not do to the report of the message's file."""
    message = session.get_one(StoredMessage, message_id)
    source = session.get_one(StoredSource, message.source_id)
    where = where or (f"line {message.line}" if message.line else f"message {message.external_id or message.id}")
    source.notes = [*source.notes, {"where": where, "reason": reason}]
