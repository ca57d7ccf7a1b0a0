"""`Memory.work`: what is queued for the worker, and the tasks that a model is paid for."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from memory_core.areas.engine import Engine
from memory_core.errors import ThreadbackError
from memory_core.ingest import jobs, queue, revisions, text_model
from memory_core.ingest.image_task import ImageTask
from memory_core.ingest.model_build import ModelBuild
from memory_core.ingest.model_plan import BuildEstimate, Task, estimate
from memory_core.ingest.model_tasks import Target, task_for
from memory_core.ingest.preview import Preview, PreviewedMessage, preview_files, preview_uploads
from memory_core.ingest.report import ImportReport, load_report
from memory_core.ingest.stages import KEYWORD_STAGE, STAGES
from memory_core.ingest.status import Status, progress_reporter
from memory_core.llm import Model, ModelChoice
from memory_core.readers import ReadOptions
from memory_core.spending import Cap, Meter
from memory_core.store.archive import PAUSED
from memory_core.store.models import ImportJob
from memory_core.timeline.images import count_pending_images
from memory_core.upkeep.forgetting import Forgetter


class Work:
    def __init__(self, engine: Engine, forgetter: Forgetter, connect: Callable[[ModelChoice | Model], Model]) -> None:
        self._archive = engine.archive
        self._worker = engine.worker
        self._status = engine.status
        self._forgetter = forgetter
        self._connect = connect

    def is_waiting(self) -> bool:
        """Whether there is work for a worker that was not cancelled."""
        with self._archive.session() as session:
            waiting = any(queue.is_waiting(session, stage.name) for stage in STAGES)
        waiting = waiting or revisions.is_outdated(self._archive) or bool(self._archive.setting(text_model.CHANGE_DUE))
        return (waiting or bool(jobs.unfinished_jobs(self._archive))) and not self._archive.setting(PAUSED)

    def ingest(
        self,
        paths: Sequence[Path],
        options: ReadOptions,
        quick: bool,
        on_progress: Callable[[Status], None] | None,
        *,
        wait_for_extras: bool = True,
    ) -> ImportReport:
        """`Memory.ingest`. The extras are the optional models, which a later `run` puts to use."""
        self._archive.claim()
        with self._forgetter.held_off():
            job_id = jobs.queue_paths(self._archive, [path.expanduser() for path in paths], options)
        self._worker.own_jobs.add(job_id)
        after_batch = progress_reporter(self._status, on_progress) if on_progress else lambda: None
        self._worker.run([KEYWORD_STAGE] if quick else STAGES, after_batch, wait_for_extras=wait_for_extras)
        with self._archive.session() as session:
            if job := session.get(ImportJob, job_id):
                return load_report(session, job)
        raise ThreadbackError("This import was forgotten while it ran. Import it again if that was a mistake.")

    @property
    def left_extras(self) -> bool:
        """Whether the last run ended while an optional model was being fetched."""
        return bool(self._worker.extras)

    def preview(
        self,
        paths: Sequence[Path],
        options: ReadOptions,
        on_message: Callable[[PreviewedMessage], object] | None = None,
    ) -> Preview:
        """What importing these would add. It stores nothing."""
        return preview_files(paths, options, on_message, self._archive)

    def preview_uploads(self, files: Iterable[tuple[str, bytes]], options: ReadOptions) -> Preview:
        return preview_uploads(files, options, self._archive)

    def pending_images(self) -> int:
        """Those without a vector, which `Status.pending` leaves out since they are optional."""
        with self._archive.session() as session:
            return count_pending_images(session)

    def unpause(self) -> None:
        """Lets work that was cancelled go on."""
        self._archive.claim()
        self._archive.set_setting(PAUSED, None)

    def run(self, after_batch: Callable[[], object] = lambda: None) -> list[str]:
        """Does what is queued, in this thread, and returns why any of it is left."""
        self._worker.run(on_progress=after_batch)
        return self._worker.problems

    @property
    def latest_build(self) -> ModelBuild | None:
        return self._worker.build

    def reading_task(self, target: Target, *, send_images: bool, conversation: str | None) -> Task[Any]:
        return task_for(self._archive, target, send_images=send_images, conversation=conversation)

    def image_task(self, hashes: Sequence[str]) -> Task[Any]:
        return ImageTask(hashes, self._archive.get_image)

    def estimate(self, task: Task[Any], choice: ModelChoice) -> BuildEstimate:
        with self._archive.session() as session:
            return estimate(session, task, Meter(self._archive), choice)

    def queue_task(self, task: Task[Any], model: ModelChoice | Model, cap: Cap) -> ModelBuild:
        """It begins at the next `run`, or `Memory.resume`."""
        self.unpause()
        build = ModelBuild(self._archive, task, self._connect(model), cap)
        with self._forgetter.held_off():
            self._worker.queue_build(build)
        return build
