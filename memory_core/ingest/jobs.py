"""Import jobs: a batch of files, queued in the database and read one file at a time."""

import logging
import shutil
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from sqlalchemy.exc import OperationalError
from sqlmodel import col, select

from memory_core.errors import ThreadbackError
from memory_core.ingest.episodes import assign_episodes
from memory_core.ingest.storing import MessageWriter
from memory_core.readers import Reading, ReadOptions, read
from memory_core.store.archive import Archive
from memory_core.store.models import ImportJob, Source, now

log = logging.getLogger(__name__)


def queue_paths(archive: Archive, paths: Sequence[Path], options: ReadOptions) -> int:
    return _queue(archive, ImportJob(paths=[str(path.absolute()) for path in paths], options=asdict(options)))


def queue_uploads(archive: Archive, files: Iterable[tuple[str, bytes]], options: ReadOptions) -> int:
    """Keeps a copy of the files in the archive until they are read, so that the job outlives the browser tab."""
    upload_folder = f"uploads/{uuid.uuid4().hex}"
    paths: dict[str, None] = {}
    try:
        for name, data in files:
            paths[_save_upload(archive.folder / upload_folder, name, data)] = None
    except OSError as error:
        shutil.rmtree(archive.folder / upload_folder, ignore_errors=True)
        raise ThreadbackError(
            f"The upload could not be saved ({error.strerror}). Check names and free space."
        ) from error
    return _queue(archive, ImportJob(paths=list(paths), options=asdict(options), upload_folder=upload_folder))


def next_job(archive: Archive) -> ImportJob | None:
    with archive.session() as session:
        return session.exec(
            select(ImportJob).where(col(ImportJob.finished).is_(None)).order_by(col(ImportJob.id))
        ).first()


def run_job(archive: Archive, job: ImportJob, checkpoint: Callable[[], None]) -> None:
    """`checkpoint` is called between batches, and may raise to stop the job where it can be resumed."""
    base = archive.folder / (job.upload_folder or "")
    with archive.session() as session:
        begun = list(session.exec(select(Source).where(Source.job_id == job.id).order_by(col(Source.id))))
    for reading in read([base / path for path in job.paths], ReadOptions(**job.options)):
        resumed = begun.pop(0) if begun and begun[0].path == reading.path else None
        source = resumed or Source(job_id=job.id, path=reading.path, file=reading.file, format=reading.format)
        _store_file(archive, source, reading, checkpoint)
    assign_episodes(archive)
    with archive.session() as session, session.begin():
        job.finished = now()
        session.add(job)
    if job.upload_folder:
        shutil.rmtree(base, ignore_errors=True)


def _store_file(archive: Archive, source: Source, reading: Reading, checkpoint: Callable[[], None]) -> None:
    writer = MessageWriter(archive, source)
    error = None
    try:
        for message in reading.messages:
            if writer.add(message):
                checkpoint()
    except ThreadbackError as problem:
        error = str(problem)
    except (OSError, OperationalError):
        raise  # The archive's own disk is at fault, and the job must stay queued.
    except Exception as problem:
        log.exception("Reading %s failed", reading.path)
        error = f"Reading stopped on an unexpected {type(problem).__name__}. Export it again, or report this as a bug."
    writer.finish(reading, error)


def _save_upload(folder: Path, name: str, data: bytes) -> str:
    """Saves a file beneath `folder`, whatever its name claims, and returns the top file or folder that holds it."""
    parts = [part.replace(":", "_") for part in PurePosixPath(name.replace("\\", "/")).parts if part.strip("./")]
    path = Path(*parts or ["upload"])
    # Every iPhone calls its WhatsApp export _chat.txt, so equal names in one upload are usual.
    while (folder / path).exists():
        path = Path(uuid.uuid4().hex[:6], path)
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(data)
    return path.parts[0]


def _queue(archive: Archive, job: ImportJob) -> int:
    with archive.session() as session, session.begin():
        session.add(job)
    return job.id
