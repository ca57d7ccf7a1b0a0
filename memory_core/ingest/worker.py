"""Runs an archive's queued work, in the caller's thread or in one background thread, beside any other workers."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy.exc import DataError, IntegrityError, OperationalError

from memory_core.encoders import Encoders, ModelComing, ModelTurnedOff, ModelUnavailable, not_waiting
from memory_core.encoders.downloads import Download
from memory_core.errors import ThreadbackError
from memory_core.ingest import jobs, queue, revisions, text_model
from memory_core.ingest.garbage import few_full_collections
from memory_core.ingest.model_build import ModelBuild
from memory_core.ingest.question_models import begin, load_question_models
from memory_core.ingest.report import note_on_source
from memory_core.ingest.stages import GRAPH_STAGE, KEYWORD_STAGE, STAGES, TABLES_STAGE, VECTOR_STAGE, Stage
from memory_core.labels.following import catch_up
from memory_core.store.archive import PAUSED, Archive
from memory_core.store.database import cause_of
from memory_core.store.vectors import IndexUnavailable
from memory_core.timeline.images import TEXT_ONLY, embed_pending_images, load_image_model

log = logging.getLogger(__name__)
IMAGES_PER_BATCH = 8
WAIT_FOR_OTHERS_SECONDS = 0.3
# What odd text or an odd image can cause, as against a full disk or a broken install.
_FAULTS_OF_CONTENT = (ArithmeticError, LookupError, RecursionError, ValueError, DataError)
# These are mostly Python, which keeps one core busy, and they need no vectors. The encoder can use the other cores.
_BESIDE_THE_ENCODER = (GRAPH_STAGE, TABLES_STAGE)
_NEED_THE_ENCODER = (queue.VECTORS, queue.TIMELINE)

Checkpoint = Callable[[], None]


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
        self._question_models_wanted = False
        self._text_is_new = True
        self._images_wanted = True
        self._labels_wanted = True
        self._blocked: dict[str, str] = {}
        self._awaited: list[Download] = []
        """The models without which the import is not done. The stages that need none go on meanwhile."""
        self.extras: list[Download] = []
        """The image model and the second reader, while they are being fetched. They are gigabytes, and optional."""
        self.own_jobs: set[int] = set()
        self.notices: list[str] = []
        self.build: ModelBuild | None = None
        self.pace: dict[str, float] = {}
        """The seconds that a message has lately taken here, by stage."""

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

    def run(
        self,
        stages: Sequence[Stage] = STAGES,
        on_progress: Callable[[], object] = lambda: None,
        *,
        wait_for_extras: bool = True,
    ) -> None:
        """Returns when the work is done, by whichever workers, or cannot go on, or has been cancelled."""

        def checkpoint() -> None:
            if self._stopping or self._archive.setting(PAUSED):
                raise _Stopping
            on_progress()

        self._archive.claim()
        with self._working, few_full_collections():
            self._blocked, self._awaited, self.extras, self.notices = {}, [], [], []
            self._text_is_new = self._images_wanted = self._labels_wanted = True
            try:
                checkpoint()
                if KEYWORD_STAGE in stages:  # Not for forgetting, which should not wait for the whole archive.
                    revisions.queue_outdated(self._archive, checkpoint)
                while self._step(stages, checkpoint) or (wait_for_extras and _pause_for(self.extras)):
                    checkpoint()
            except _Stopping:
                pass
            except (OSError, OperationalError) as error:
                cause = cause_of(error) if isinstance(error, OperationalError) else error
                advice = "the database server and free disk space" if self._archive.is_shared else "free disk space"
                raise ThreadbackError(
                    f"The import paused ({cause}). Check {advice}, then resume it: nothing is lost."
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
                self.run(wait_for_extras=False)
                for extra in self.extras:
                    threading.Thread(target=self._start_after, args=[extra], daemon=True).start()
            except ThreadbackError as error:
                self._blocked["import"] = str(error)
            except Exception as error:
                log.exception("The import worker failed")
                self._blocked["import"] = f"The import paused on an unexpected {type(error).__name__}. See the log."

    def _start_after(self, download: Download) -> None:
        download.wait()
        if not self._stopping:
            self.start()

    def _take_request(self) -> bool:
        # Deciding to end and being seen to end are one step, or work queued in between would wait forever.
        with self._state:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self._thread = None
            return wanted

    def _step(self, stages: Sequence[Stage], checkpoint: Checkpoint) -> bool:
        """Does the most urgent piece of work, if there is any. Which that is may change while it waits its turn."""
        if jobs.next_job(self._archive, self.own_jobs):
            with self._archive.turn(while_waiting=checkpoint):
                if job := jobs.next_job(self._archive, self.own_jobs):
                    jobs.run_job(self._archive, job, checkpoint)
            self._text_is_new = self._labels_wanted = True
            return True
        self._awaited = [download for download in self._awaited if not download.has_ended]
        stage = self._most_urgent(stages)
        if self._text_is_new and VECTOR_STAGE in stages and stage is not KEYWORD_STAGE and not self._awaited:
            self._text_is_new = False
            self._suit_text_model(checkpoint)
            return True
        if stage:
            with self._archive.turn(shared=stage.parallel, while_waiting=checkpoint):
                taken_by_others = self._most_urgent(stages) is stage and not self._advance(stage, stages)
            if stage.name == queue.OCR and self._most_urgent([stage]) is None:  # Once, and not after every image.
                self._text_is_new = True
            if taken_by_others:
                time.sleep(WAIT_FOR_OTHERS_SECONDS)
            return True
        return _pause_for(self._awaited) or self._finish_off(stages, checkpoint)

    def _finish_off(self, stages: Sequence[Stage], checkpoint: Checkpoint) -> bool:
        """What follows the stages."""
        if self._labels_wanted:
            self._labels_wanted = False
            self._label_new_rows(checkpoint)
            return True
        if self._question_models_wanted:
            # Their first use ever takes minutes, which should not fall on a question.
            self._question_models_wanted, self._awaited = False, load_question_models(self._archive, self._encoders)
            return True
        if self.build and not self.build.finished:
            self.build.run(checkpoint)
            self._labels_wanted = True
            return True
        if stages is not STAGES:
            return False
        self.extras = begin(self._encoders.fetch_second_reader)
        return self._images_wanted and self._embed_images(checkpoint)

    def _most_urgent(self, stages: Sequence[Stage]) -> Stage | None:
        with self._archive.session() as session:
            return next((s for s in stages if self._may_run(s) and queue.is_waiting(session, s.name)), None)

    def _may_run(self, stage: Stage) -> bool:
        return stage.name not in self._blocked and not (self._awaited and stage.name in _NEED_THE_ENCODER)

    def _suit_text_model(self, checkpoint: Checkpoint) -> None:
        """Before any new vectors are made, since a change of model would throw them away."""
        if model := text_model.better_model(self._archive):
            try:
                with not_waiting():
                    text_model.try_model(self._encoders, model)
                with self._archive.turn(while_waiting=checkpoint):
                    if text_model.better_model(self._archive) == model:  # Unless another worker was first.
                        text_model.change_text_model(self._archive, model, named=False)
            except ModelComing as coming:
                self._awaited, self._text_is_new = [coming.download], True
                return
            except (ModelUnavailable, IndexUnavailable) as error:
                self._notice(f"Another text model would suit this archive better. {error} The next import tries again.")
        self._archive.set_setting(text_model.CHANGE_DUE, None)

    def _label_new_rows(self, checkpoint: Checkpoint) -> None:
        try:
            with self._archive.turn(while_waiting=checkpoint):
                catch_up(self._archive, self._encoders)
        except (ThreadbackError, IntegrityError) as error:
            cause = error if isinstance(error, ThreadbackError) else "They were being changed at the same time."
            self._notice(f"The new messages have no themes or taught labels yet. {cause} The next import tries again.")

    def _notice(self, text: str) -> None:
        self.notices = list(dict.fromkeys([*self.notices, text]))

    def _embed_images(self, checkpoint: Checkpoint) -> bool:
        """Optional work: an import is complete without it, since the text in images serves for search."""
        try:
            with not_waiting():  # And before the turn, which others wait for.
                load_image_model(self._archive, self._encoders)
            with self._archive.turn(while_waiting=checkpoint):
                return embed_pending_images(self._archive, self._encoders, IMAGES_PER_BATCH) > 0
        except ModelComing as coming:
            self.extras.append(coming.download)
            return False
        except (ModelUnavailable, IndexUnavailable) as error:
            self._images_wanted = False
            if not isinstance(error, ModelTurnedOff):
                self._notice(f"{TEXT_ONLY} {error}")
            return False

    def _advance(self, stage: Stage, stages: Sequence[Stage]) -> bool:
        """Runs a batch or, in a large import, a batch of vectors and as many others as fit beside it."""
        if not self._can_overlap(stage, stages):
            return self._run_batch(stage)
        with ThreadPoolExecutor(1, "threadback-vectors") as pool:
            encoding = pool.submit(self._run_batch, VECTOR_STAGE)
            while self._run_batch(stage) and not (encoding.done() or self._stopping or stage.name in self._blocked):
                pass
            encoding.result()
        return True

    def _can_overlap(self, stage: Stage, stages: Sequence[Stage]) -> bool:
        # In a shared archive it would lengthen the turn for which every other worker waits.
        if self._archive.is_shared or stage not in _BESIDE_THE_ENCODER or VECTOR_STAGE not in stages:
            return False
        with self._archive.session() as session:
            return self._may_run(VECTOR_STAGE) and queue.is_waiting(session, stage.name, stage.batch)

    def _run_batch(self, stage: Stage) -> bool:
        started = time.perf_counter()
        try:
            with not_waiting():
                handled = self.run_batch(stage)
        except ModelComing as coming:
            self._awaited = [coming.download]
            load_question_models(self._archive, self._encoders)  # So that they are downloaded side by side.
            return True
        except (ModelUnavailable, IndexUnavailable) as error:
            self._blocked[stage.name] = f"{error} {stage.without}".strip()
            return True
        with self._archive.session() as session:
            if handled and queue.is_waiting(session, stage.name):  # A last batch may be too small to go by.
                each = (time.perf_counter() - started) / handled
                self.pace[stage.name] = 0.8 * self.pace.get(stage.name, stage.seconds_each) + 0.2 * each
        if handled and stage is VECTOR_STAGE:
            self._question_models_wanted = True
        return handled > 0

    def run_batch(self, stage: Stage, among: list[int] | None = None) -> int:
        """A message that trips up a stage is singled out and reported, or it would hold up the archive for good."""
        with self._archive.session() as session:
            message_ids = queue.within(session, queue.take(session, stage.name, stage.batch, among), stage.characters)
            if not message_ids:
                return 0
            try:
                stage.run(self._archive, self._encoders, session, message_ids)
            except _FAULTS_OF_CONTENT as error:
                session.rollback()
                if len(message_ids) > 1:
                    half = len(message_ids) // 2
                    return self.run_batch(stage, message_ids[:half]) + self.run_batch(stage, message_ids[half:])
                log.exception("%s failed on message %d", stage.title, message_ids[0])
                reason = f"{stage.title} left this out after an unexpected {type(error).__name__}. The message is kept."
                note_on_source(session, message_ids[0], reason)
            queue.complete(session, stage.name, message_ids)
            session.commit()
        return len(message_ids)


def _pause_for(downloads: list[Download]) -> bool:
    """Only for a moment, so that new work and cancelling are seen. Says whether there were any."""
    if downloads:
        downloads[0].wait(WAIT_FOR_OTHERS_SECONDS)
    return bool(downloads)
