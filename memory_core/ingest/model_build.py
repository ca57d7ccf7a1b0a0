"""Runs the model builder: several calls at a time, under a cap, storing each episode as soon as it is paid for."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from decimal import Decimal

from pydantic import BaseModel, Field, computed_field

from memory_core.errors import ThreadbackError
from memory_core.ingest.model_plan import unread_episodes
from memory_core.ingest.model_tasks import Task
from memory_core.language.wording import counted, dollars
from memory_core.llm import Model, ModelCall, ModelError, Request, TotalUsage, Usage, call_model, price_of
from memory_core.llm import estimate_request_tokens as estimate
from memory_core.store.archive import Archive
from memory_core.store.ledger import record_call
from memory_core.store.messages import Message

CONCURRENT_CALLS = 4
# How far a real tokeniser may exceed the estimate, on ids, code and rare scripts.
INPUT_MARGIN = 2
# These spoil one episode. Any other failure would only repeat, so it ends the run.
_EPISODE_FAILURES = ("malformed", "truncated", "refusal")
MOST_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class Cap:
    usd: float | None = None
    tokens: int | None = None


class BuildReport(BaseModel):
    messages: int = 0
    """Read and stored in this run."""
    dropped: int = 0
    """Notes that pointed to no real turn, or values that their source does not hold."""
    failed_calls: int = 0
    """Their messages stay unread, and the next run tries them again."""
    capped: bool = False
    error: str | None = None
    calls: list[ModelCall] = Field(default_factory=list, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> TotalUsage:
        return TotalUsage.of(self.calls)

    def summary(self) -> str:
        usage = self.usage
        spent = f"{counted(usage.input_tokens + usage.output_tokens, 'token')}, {dollars(usage.cost_usd)}"
        text = f"Read {counted(self.messages, 'message')} in {counted(usage.calls, 'call')}: {spent}."
        if self.dropped:
            text += f" Dropped {counted(self.dropped, 'note')} not borne out by the messages."
        if self.failed_calls:
            text += f" {counted(self.failed_calls, 'call')} gave no usable notes; the next run tries those again."
        if self.capped:
            text += " Stopped because the next call could pass the cap. Run it again to go on; nothing is read twice."
        return text


class ModelBuild:
    def __init__(self, archive: Archive, task: Task, model: Model, cap: Cap, conversation: str | None) -> None:
        if cap.usd is None and cap.tokens is None:
            raise ThreadbackError("The model builder needs a cap. Give the most dollars or tokens that it may spend.")
        if cap.usd is not None and price_of(model.choice, Usage(input_tokens=1)) is None:
            raise ThreadbackError(f"{model.choice} is unpriced, so a cap in dollars cannot hold. Give one in tokens.")
        self._archive = archive
        self._task = task
        self._model = model
        self._cap = cap
        self._conversation = conversation
        self._running: dict[Future[str], tuple[list[Message], Usage]] = {}
        self._uncounted: list[Usage] = []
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
                for turns in unread_episodes(session, self._task, self._conversation):
                    if not self._start(pool, turns, self._task.request(session, turns)):
                        break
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

    def _start(self, pool: ThreadPoolExecutor, turns: list[Message], request: Request) -> bool:
        worst = Usage(input_tokens=INPUT_MARGIN * estimate(request), output_tokens=request.max_output_tokens)
        while self._running and (len(self._running) == CONCURRENT_CALLS or not self._affordable(worst)):
            self._collect()
        if self.report.error or self.cancelled:
            return False
        if not self._affordable(worst):
            self.report.capped = True
            return False
        self._running[pool.submit(self._read, request, worst)] = (turns, worst)
        return True

    def _affordable(self, worst: Usage) -> bool:
        """Whether the cap holds even if this call, and every call under way, uses all that it may."""
        reserved = [worst, *(usage for _, usage in self._running.values()), *self._uncounted]
        calls = list(self.report.calls)
        tokens = sum(usage.input_tokens + usage.output_tokens for usage in [*reserved, *(c.usage for c in calls)])
        prices = [*(price_of(self._model.choice, usage) for usage in reserved), *(call.cost_usd for call in calls)]
        cost = sum((price or 0 for price in prices), Decimal(0))
        return (self._cap.tokens is None or tokens <= self._cap.tokens) and (
            self._cap.usd is None or cost <= self._cap.usd
        )

    def _read(self, request: Request, worst: Usage) -> str:
        def record(call: ModelCall) -> None:
            self.report.calls.append(call)
            if call.usage == Usage() and not call.error:
                self._uncounted.append(worst)  # A server that reports no usage must not slip past the cap.
            record_call(self._archive, call)

        return call_model(self._model, request, purpose="construction", record=record).text

    def _collect(self) -> None:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            turns, _ = self._running.pop(future)
            try:
                self._store(turns, future.result())
                self._failures_in_a_row = 0
            except ModelError as error:
                self.report.failed_calls += 1
                self._failures_in_a_row += 1
                if error.kind not in _EPISODE_FAILURES or self._failures_in_a_row == MOST_FAILURES_IN_A_ROW:
                    self.report.error = str(error)

    def _store(self, turns: list[Message], reply: str) -> None:
        with self._archive.session() as session, session.begin():
            dropped = self._task.store(session, turns, reply)
        self.report.messages += len(turns)
        self.report.dropped += dropped
