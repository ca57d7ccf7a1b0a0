"""Import reports name files, conversations, speakers and columns, and quote the records that they skipped."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from memory_core.store.batches import delete_among, rows_among
from memory_core.store.models import ImportJob, StoredSource, now
from memory_core.upkeep.forgetting.fields import holds_something
from memory_core.upkeep.forgetting.words import LostWords

REMOVED = "Part of this file was forgotten, and with it the notes and skipped records that could quote it."


def remove_reports(session: Session, source_ids: Collection[int], job_id: int | None = None) -> None:
    jobs = {
        *rows_among(session, select(StoredSource.job_id).distinct(), StoredSource.id, source_ids),
        *filter(None, [job_id]),
    }
    delete_among(session, StoredSource.id, source_ids)
    for job in rows_among(session, select(ImportJob), ImportJob.id, jobs):
        if not session.exec(select(StoredSource.id).where(StoredSource.job_id == job.id).limit(1)).first():
            session.delete(job)
            continue
        # These name its files, and serve only to read them. To go on reading would bring the forgotten back.
        job.paths, job.options = [], {}
        if not job.finished:
            job.finished, job.cancelled = now(), True
    session.flush()


def scrub_reports(session: Session, lost: LostWords, touched: Collection[int], titles: set[str]) -> int:
    """Of the files that lost messages, and of any that may have held the same ones. `titles` are of their chats.

    Returns how many reports were removed whole, for holding nothing but duplicates of what was forgotten.
    """
    query = select(StoredSource, holds_something())
    repeating = session.exec(select(StoredSource.id).where(col(StoredSource.duplicates) > 0))
    void = []
    for source, is_in_use in rows_among(session, query, StoredSource.id, {*touched, *repeating}):
        names = {field: source.contents.get(field, []) for field in ("titles", "main_speakers", "fields")}
        kept = {field: [name for name in listed if not lost.within(name)] for field, listed in names.items()}
        if not is_in_use and (lost.within(source.path) or (names["titles"] and not kept["titles"])):
            void.append(source.id)
        elif (
            source.id in touched
            or (source.format != "image" and titles.intersection(names["titles"]))
            or lost.within(names, source.missing_images, source.skipped, source.notes, source.unread, source.error)
        ):
            source.contents = source.contents | kept
            source.missing_images = [name for name in source.missing_images if not lost.within(name)]
            source.skipped, source.unread = [], []
            source.notes = [{"where": "the file", "reason": REMOVED}]
            source.error = source.error and "It was not read to its end. The reason went with what was forgotten."
    session.flush()
    remove_reports(session, void)
    return len(void)
