"""Runs a model's task: several calls at a time, under a cap, storing each batch as soon as it is paid for."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from pydantic import BaseModel, Field, computed_field

from memory_core.errors import ThreadbackError
from memory_core.ingest.model_plan import Batch, Task
from memory_core.ingest.model_requests import Requests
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
from memory_core.llm.context import Context
from memory_core.spending import Cap, CapReached, Meter, Reservation
from memory_core.store.archive import Archive

CONCURRENT_CALLS = 4
# These spoil one batch. Any other failure would only repeat, so it ends the run.
_BATCH_FAILURES = ("malformed", "refusal")
MOST_FAILURES_IN_A_ROW = 5
_WORDING = {
    "scan": ("labels", "row", "{} got no usable label; the next run tries those again."),
    "themes": ("names", "theme", "{} got no usable name, and kept the old one."),
}


class BuildReport(BaseModel):
    messages: int = 0
    """Read and stored in this run."""
    dropped: int = 0
    """Notes that pointed to no real turn, values that their source does not hold, or a scan's rows left unlabelled."""
    failed_calls: int = 0
    """Their messages stay unread, and the next run tries them again."""
    refused_calls: int = 0
    """Those of them in which the model declined."""
    capped: str | None = None
    """Which cap stopped it."""
    error: str | None = None
    notice: str | None = None
    calls: list[ModelCall] = Field(default_factory=list, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> TotalUsage:
        return TotalUsage.of(self.calls)

    def summary(self) -> str:
        usage = self.usage
        spent = f"{counted(usage.input_tokens + usage.output_tokens, 'token')}, {cost_in_words(usage)}"
        text = f"Read {counted(self.messages, 'message')} in {counted(usage.calls, 'call')}: {spent}."
        purpose = self.calls[-1].purpose if self.calls else ""
        given, row, dropped = _WORDING.get(purpose, ("notes", "note", "Dropped {} not borne out by the messages."))
        if self.dropped:
            text += f" {dropped.format(counted(self.dropped, row))}"
        if self.refused_calls:
            text += f" The model refused {counted(self.refused_calls, 'call')}. Try another model for those."
        if unusable := self.failed_calls - self.refused_calls:
            text += f" {counted(unusable, 'call')} gave no usable {given}; the next run tries those again."
        if self.capped:
            text += f" {self.capped} Nothing is read twice."
        return f"{text} {self.notice}" if self.notice else text


class ModelBuild:
    def __init__(self, archive: Archive, task: Task[Any], model: Model, cap: Cap) -> None:
        self._meter = Meter(archive)
        self._allowance = self._meter.allowance(cap, task.name, [model.choice])
        self._archive = archive
        self._task = task
        self._model = model
        self.purpose = task.purpose
        self._running: dict[Future[AssistantMessage], tuple[Batch[Any], Request]] = {}
        self._failures_in_a_row = 0.0
        self.report = BuildReport(notice=self._meter.uncapped(model.choice, [cap]))
        self.cancelled = False
        self.finished = False

    def run(self, checkpoint: Callable[[], None]) -> None:
        try:
            self._read_all(checkpoint)
        finally:
            self.finished = True

    def _read_all(self, checkpoint: Callable[[], None]) -> None:
        with self._archive.session() as session, ThreadPoolExecutor(CONCURRENT_CALLS) as pool:
            requests = Requests(self._archive, session, self._task, self._model)
            try:
                while self._advance(pool, requests):
                    checkpoint()
            except ModelError as error:  # From asking the server about itself.
                self.report.error = str(error)
            except ThreadbackError as error:  # Such as an image that is gone. The bill must still be shown.
                if not self.report.calls and not self._running:
                    raise
                self.report.error = str(error)
            finally:
                # Calls under way are paid for even when the run is interrupted, so their notes are kept.
                while self._running:
                    self._collect(requests)
                self._report_left_out(requests)
                self._task.finish(session)
                session.commit()

    def _report_left_out(self, requests: Requests) -> None:
        report, too_long = self.report, requests.too_long()
        if not (report.messages or report.error):
            report.error, too_long = too_long, None
        report.notice = " ".join(filter(None, [too_long, requests.given_up(), report.notice])) or None

    def _advance(self, pool: ThreadPoolExecutor, requests: Requests) -> bool:
        """Starts a call, or waits for one that may leave more to do. False when the run is over."""
        if self.report.error or self.cancelled:
            return False
        if work := requests.next():
            if not self._start(pool, requests, *work):
                return False
        elif not self._running:
            return False
        if not work or self._task.is_sequential or len(self._running) == CONCURRENT_CALLS:
            self._collect(requests)
        return True

    def _start(self, pool: ThreadPoolExecutor, requests: Requests, batch: Batch[Any], request: Request) -> bool:
        while not (self.report.error or self.cancelled):
            try:
                reservation = self._meter.reserve(self._model, request, [self._allowance])
            except CapReached as refusal:
                if not self._running:  # Otherwise those under way may yet leave room.
                    self.report.capped = str(refusal)
                    return False
                self._collect(requests)
            else:
                self._running[pool.submit(self._send, reservation, requests.context)] = (batch, request)
                return True
        return False

    def _send(self, reservation: Reservation, context: Context) -> AssistantMessage:
        calls: list[ModelCall] = []

        def record(call: ModelCall) -> None:
            calls.append(call)
            self.report.calls.append(call)

        reply = reservation.send(self.purpose, record)
        context.check_was_read_whole(reservation.request, calls[-1].usage)
        return reply

    def _collect(self, requests: Requests) -> None:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            batch, request = self._running.pop(future)
            try:
                self._store(batch, future.result().text)
                self._failures_in_a_row = 0
            except ModelError as error:
                retry = {"truncated": requests.was_cut, "too_long": requests.was_too_long}.get(error.kind)
                if retry:
                    retry(batch, request)
                self.report.failed_calls += not retry
                self.report.refused_calls += error.kind == "refusal"
                # Half, or the calls under way could end the run before their remedy had been tried.
                self._failures_in_a_row += 0.5 if retry else 1
                is_general = not retry and error.kind not in _BATCH_FAILURES
                if is_general or self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
                    self.report.error = str(error)

    def _store(self, batch: Batch[Any], reply: str) -> None:
        with self._archive.session() as session, session.begin():
            dropped = self._task.store(session, batch.content, reply)
        self.report.messages += batch.messages
        self.report.dropped += dropped
