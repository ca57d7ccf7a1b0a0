"""Runs a model's task: several calls at a time, under a cap, storing each batch as soon as it is paid for."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from pydantic import BaseModel, Field, computed_field

from memory_core.errors import ThreadbackError
from memory_core.ingest.model_plan import Batch, Task
from memory_core.language.wording import counted
from memory_core.llm import (
    AssistantMessage,
    Model,
    ModelCall,
    ModelError,
    Request,
    TotalUsage,
    cost_in_words,
)
from memory_core.spending import Cap, CapReached, Meter
from memory_core.store.archive import Archive

CONCURRENT_CALLS = 4
# These spoil one batch. Any other failure would only repeat, so it ends the run.
_BATCH_FAILURES = ("malformed", "truncated", "refusal")
MOST_FAILURES_IN_A_ROW = 5


class BuildReport(BaseModel):
    messages: int = 0
    """Read and stored in this run."""
    dropped: int = 0
    """Notes that pointed to no real turn, values that their source does not hold, or a scan's rows left unlabelled."""
    failed_calls: int = 0
    """Their messages stay unread, and the next run tries them again."""
    capped: str | None = None
    """Which cap stopped it."""
    error: str | None = None
    calls: list[ModelCall] = Field(default_factory=list, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> TotalUsage:
        return TotalUsage.of(self.calls)

    def summary(self) -> str:
        usage = self.usage
        spent = f"{counted(usage.input_tokens + usage.output_tokens, 'token')}, {cost_in_words(usage)}"
        text = f"Read {counted(self.messages, 'message')} in {counted(usage.calls, 'call')}: {spent}."
        if self.dropped:
            text += (
                f" {counted(self.dropped, 'row')} got no usable label; the next run tries those again."
                if self.calls[-1].purpose == "scan"
                else f" Dropped {counted(self.dropped, 'note')} not borne out by the messages."
            )
        if self.failed_calls:
            text += f" {counted(self.failed_calls, 'call')} gave no usable notes; the next run tries those again."
        if self.capped:
            text += f" {self.capped} Nothing is read twice."
        return text


class ModelBuild:
    def __init__(self, archive: Archive, task: Task[Any], model: Model, cap: Cap) -> None:
        self._meter = Meter(archive)
        self._allowance = self._meter.allowance(cap, task.name, [model.choice])
        self._archive = archive
        self._task = task
        self._model = model
        self.purpose = task.purpose
        self._running: dict[Future[AssistantMessage], Batch[Any]] = {}
        self._failures_in_a_row = 0
        self.report = BuildReport()
        self.cancelled = False
        self.finished = False

    def run(self, checkpoint: Callable[[], None]) -> None:
        try:
            self._read_all(checkpoint)
        finally:
            self.finished = True

    def _read_all(self, checkpoint: Callable[[], None]) -> None:
        with self._archive.session() as session, ThreadPoolExecutor(CONCURRENT_CALLS) as pool:
            try:
                for batch in self._task.batches(session):
                    if not self._start(pool, batch, self._task.request(session, batch.content)):
                        break
                    if self._task.is_sequential:
                        self._collect()
                    checkpoint()
            except ThreadbackError as error:  # Such as an image that is gone. The bill must still be shown.
                if not self.report.calls and not self._running:
                    raise
                self.report.error = str(error)
            finally:
                # Calls under way are paid for even when the run is interrupted, so their notes are kept.
                while self._running:
                    self._collect()
                self._task.finish(session)
                session.commit()

    def _start(self, pool: ThreadPoolExecutor, batch: Batch[Any], request: Request) -> bool:
        while not (self.report.error or self.cancelled):
            if len(self._running) < CONCURRENT_CALLS:
                try:
                    reservation = self._meter.reserve(self._model, request, [self._allowance])
                except CapReached as refusal:
                    if not self._running:  # Otherwise those under way may yet leave room.
                        self.report.capped = str(refusal)
                        return False
                else:
                    self._running[pool.submit(reservation.send, self.purpose, self.report.calls.append)] = batch
                    return True
            self._collect()
        return False

    def _collect(self) -> None:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            batch = self._running.pop(future)
            try:
                self._store(batch, future.result().text)
                self._failures_in_a_row = 0
            except ModelError as error:
                self.report.failed_calls += 1
                self._failures_in_a_row += 1
                if error.kind not in _BATCH_FAILURES or self._failures_in_a_row == MOST_FAILURES_IN_A_ROW:
                    self.report.error = str(error)

    def _store(self, batch: Batch[Any], reply: str) -> None:
        with self._archive.session() as session, session.begin():
            dropped = self._task.store(session, batch.content, reply)
        self.report.messages += batch.messages
        self.report.dropped += dropped
