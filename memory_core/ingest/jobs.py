"""Import jobs: a batch of files, queued in the database and read one file at a time."""

import os
import shutil
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy.exc import OperationalError
from sqlmodel import col, select

from memory_core.errors import ThreadbackError
from memory_core.ingest import queue
from memory_core.ingest.episodes import assign_episodes
from memory_core.ingest.identity import Known
from memory_core.ingest.names import ConversationNames
from memory_core.ingest.planning import plan_file
from memory_core.ingest.storing import MessageWriter
from memory_core.ingest.uploads import save_uploads
from memory_core.readers import OpenFile, RawMessage, ReadOptions, consume, read
from memory_core.store.archive import PAUSED, Archive
from memory_core.store.database import cause_of
from memory_core.store.models import Attachment, Image, ImportJob, StoredSource, Work, now
from memory_core.text import clean

# Until then, files without a job may be an upload that another process is still saving.
ABANDONED_AFTER_SECONDS = 3600
FEW_FILES, SECONDS_BETWEEN_CHECKPOINTS = 20, 0.25


def queue_paths(archive: Archive, paths: Sequence[Path], options: ReadOptions) -> int:
    return _queue(archive, ImportJob(paths=[str(path.absolute()) for path in paths], options=asdict(options)))


def queue_uploads(archive: Archive, files: Iterable[tuple[str, bytes]], options: ReadOptions) -> int:
    """Keeps a copy of the files in the archive until they are read, so that the job outlives the browser tab."""
    upload_folder = f"uploads/{uuid.uuid4().hex}"
    try:
        paths = save_uploads(archive.folder / upload_folder, files)
        return _queue(archive, ImportJob(paths=paths, options=asdict(options), upload_folder=upload_folder))
    except ThreadbackError:
        shutil.rmtree(archive.folder / upload_folder, ignore_errors=True)
        raise


def next_job(archive: Archive, own: Collection[int]) -> ImportJob | None:
    """A job whose files are on another worker's host is left to that worker."""

    def within_reach(job: ImportJob) -> bool:
        here = not archive.is_shared or job.id in own or job.upload_folder is not None
        return here or all(os.path.exists(path) for path in job.paths)  # noqa: PTH110  It never raises.

    return next(filter(within_reach, unfinished_jobs(archive)), None)


def unfinished_jobs(archive: Archive) -> Sequence[ImportJob]:
    with archive.session() as session:
        query = select(ImportJob).where(col(ImportJob.finished).is_(None))
        return session.exec(query.order_by(col(ImportJob.id))).all()


def lost_files(archive: Archive) -> list[str]:
    """The names of those that an unfinished job was given, and that are not on this computer."""
    return [name for job in unfinished_jobs(archive) for name in _gone(archive, job)]


def _gone(archive: Archive, job: ImportJob) -> list[str]:
    base = archive.folder / (job.upload_folder or "")
    return [clean(Path(path).name) for path in job.paths if not os.path.exists(base / path)]  # noqa: PTH110


def cancel_jobs(archive: Archive) -> None:
    """Stops every worker after its batch. Files are read no further; what was read stays, and its stages wait."""
    archive.set_setting(PAUSED, "yes")
    with archive.turn():
        for job in unfinished_jobs(archive):
            job.cancelled = True
            _finish(archive, job)


def run_job(archive: Archive, job: ImportJob, checkpoint: Callable[[], None]) -> None:
    """`checkpoint` is called between batches, and may raise to stop the job where it can be resumed."""
    base = archive.folder / (job.upload_folder or "")
    with archive.session() as session:
        query = select(StoredSource).where(StoredSource.job_id == job.id).order_by(col(StoredSource.id))
        begun: dict[str, list[StoredSource]] = {}
        for source in session.exec(query):
            begun.setdefault(source.path, []).append(source)
    gone, names = set(_gone(archive, job)), ConversationNames()
    options, checked = TypeAdapter(ReadOptions).validate_python(job.options), time.monotonic()
    for number, reading in enumerate(read([base / path for path in job.paths], options)):
        if begun.get(reading.path):
            source = begun[reading.path].pop(0)
        else:
            source = StoredSource(job_id=job.id, path=reading.path, file=reading.file, format=reading.format)
            # What the job had not reached when it was interrupted, and has gone since.
            source.is_partial = bool(begun) and reading.path in gone
        _store_file(archive, source, reading, names, checkpoint)
        # Working out the progress takes longer than storing a small file.
        if number < FEW_FILES or time.monotonic() - checked > SECONDS_BETWEEN_CHECKPOINTS:
            checkpoint()
            checked = time.monotonic()
    _finish(archive, job)


def _finish(archive: Archive, job: ImportJob) -> None:
    assign_episodes(archive)
    archive.remove_image_drafts()
    # An image whose lost file this job brought back is unread again, though its message is not new.
    queued = select(Work.message_id).where(Work.stage == queue.OCR)
    unread = select(Attachment.message_id).join(Image).where(col(Image.text).is_(None)).distinct()
    with archive.session() as session, session.begin():
        queue.enqueue(session, [queue.OCR], session.exec(unread.where(col(Attachment.message_id).not_in(queued))).all())
        job.finished = now()
        session.add(job)
    remove_read_uploads(archive)


def remove_read_uploads(archive: Archive) -> None:
    """Of any job or of none, since a process may have been killed before it could remove or queue its own."""
    present = {f"uploads/{path.name}": path for path in (archive.folder / "uploads").glob("*")}
    owners = select(ImportJob.upload_folder, ImportJob.finished).where(col(ImportJob.upload_folder).in_(present))
    with archive.session() as session:
        finished = dict(session.exec(owners).all())
    for name, path in present.items():
        with suppress(OSError):
            if finished[name] if name in finished else time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                shutil.rmtree(path, ignore_errors=True)


def _store_file(
    archive: Archive, source: StoredSource, reading: OpenFile, names: ConversationNames, checkpoint: Callable[[], None]
) -> None:
    with archive.session() as session:
        plan = plan_file(reading, Known(session), source.id or 0)
    writer = MessageWriter(archive, source, plan, names)

    def store(message: RawMessage) -> None:
        if writer.add(message):
            checkpoint()

    writer.finish(consume(plan.reading, store))


def _queue(archive: Archive, job: ImportJob) -> int:
    try:
        archive.set_setting(PAUSED, None)
        with archive.session() as session, session.begin():
            session.add(job)
    except OperationalError as error:
        raise ThreadbackError(f"The import cannot start ({cause_of(error)}). Check free disk space.") from error
    return job.id
