"""Runs an archive's queued work, in the caller's thread or in one background thread."""

import logging
import threading
from collections.abc import Callable, Sequence

from sqlalchemy.exc import OperationalError

from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.errors import ThreadbackError
from memory_core.ingest import queue
from memory_core.ingest.jobs import next_job, run_job
from memory_core.ingest.model_build import ModelBuild
from memory_core.ingest.report import note_on_source
from memory_core.ingest.stages import STAGES, Stage
from memory_core.store.archive import Archive
from memory_core.timeline.images import TEXT_ONLY, embed_pending_images

log = logging.getLogger(__name__)
IMAGES_PER_BATCH = 8
# What odd text or an odd image can cause, as against a full disk or a broken install.
_FAULTS_OF_CONTENT = (ArithmeticError, LookupError, RecursionError, ValueError)


class _Stopping(BaseException):
    """Unwinds the worker between two batches. Like KeyboardInterrupt, it is not the failure of a file."""


class Worker:
    def __init__(self, archive: Archive, encoders: Encoders) -> None:
        self._archive = archive
        self._encoders = encoders
        self._working = threading.Lock()
        self._state = threading.Lock()
        self._thread: threading.Thread | None = None
        self._wanted = False
        self._stopping = False
        self._blocked: dict[str, str] = {}
        self.notices: list[str] = []
        self.build: ModelBuild | None = None

    @property
    def running(self) -> bool:
        return self._thread is not None or self._working.locked()

    @property
    def problems(self) -> list[str]:
        """Why the last run left work undone, and what follows from that."""
        return list(self._blocked.values())

    def queue_build(self, build: ModelBuild) -> None:
        """It runs once the stages are done, so that the model reads the text in images too. Keys stay in memory."""
        with self._state:
            if self.build and not self.build.finished:
                raise ThreadbackError("A model is already reading this archive. Wait for it, or stop it.")
            self.build = build

    def run(self, stages: Sequence[Stage] = STAGES, on_progress: Callable[[], None] = lambda: None) -> None:
        def checkpoint() -> None:
            if self._stopping:
                raise _Stopping
            on_progress()

        self._archive.claim()
        with self._working:
            self._blocked, self.notices = {}, []
            try:
                while self._step(stages, checkpoint):
                    checkpoint()
            except (OSError, OperationalError) as error:
                cause = error.orig if isinstance(error, OperationalError) else error
                raise ThreadbackError(
                    f"The import paused ({cause}). Check free disk space, then resume it: nothing is lost."
                ) from error

    def start(self) -> None:
        self._archive.claim()
        with self._state:
            self._wanted = True
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="threadback-import", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        if thread := self._thread:
            thread.join()

    def _serve(self) -> None:
        while self._take_request():
            try:
                self.run()
            except _Stopping:
                pass
            except ThreadbackError as error:
                self._blocked["import"] = str(error)
            except Exception as error:
                log.exception("The import worker failed")
                self._blocked["import"] = f"The import paused on an unexpected {type(error).__name__}. See the log."

    def _take_request(self) -> bool:
        # Deciding to end and being seen to end are one step, or work queued in between would wait forever.
        with self._state:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self._thread = None
            return wanted

    def _step(self, stages: Sequence[Stage], checkpoint: Callable[[], None]) -> bool:
        """Does the most urgent piece of work, if there is any."""
        if job := next_job(self._archive):
            run_job(self._archive, job, checkpoint)
            return True
        if any(self._run_batch(stage) for stage in stages if stage.name not in self._blocked):
            return True
        if self.build and not self.build.finished:
            self.build.run(checkpoint)
            return True
        return stages is STAGES and self._embed_images()

    def _embed_images(self) -> bool:
        """Optional work: an import is complete without it, since the text in images serves for search."""
        try:
            return not self.notices and embed_pending_images(self._archive, self._encoders, IMAGES_PER_BATCH) > 0
        except ModelUnavailable as error:
            self.notices = [f"{TEXT_ONLY} {error}"]
            return False

    def _run_batch(self, stage: Stage) -> bool:
        with self._archive.session() as session:
            message_ids = queue.take(session, stage.name, stage.batch)
        try:
            if message_ids:
                self._run_stage(stage, message_ids)
        except ModelUnavailable as error:
            self._blocked[stage.name] = f"{error} {stage.without}"
            return False
        return bool(message_ids)

    def _run_stage(self, stage: Stage, message_ids: list[int]) -> None:
        """A message that trips up a stage is singled out and reported, or it would hold up the archive for good."""
        with self._archive.session() as session:
            try:
                stage.run(self._archive, self._encoders, session, message_ids)
            except _FAULTS_OF_CONTENT as error:
                session.rollback()
                if len(message_ids) > 1:
                    for message_id in message_ids:
                        self._run_stage(stage, [message_id])
                    return
                log.exception("%s failed on message %d", stage.title, message_ids[0])
                reason = f"{stage.title} left this out after an unexpected {type(error).__name__}. The message is kept."
                note_on_source(session, message_ids[0], reason)
            queue.complete(session, stage.name, message_ids)
            session.commit()
