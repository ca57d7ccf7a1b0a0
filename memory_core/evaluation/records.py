"""What a run has done so far."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from memory_core.evaluation.plan import Plan
from memory_core.llm import ErrorKind, ModelCall
from memory_core.spending import Cap, Charge

Metric = Literal["recall@10", "recall@20", "judge", "choice", "contains", "f1", "gave_up", "declined"]


class Cost(BaseModel, frozen=True):
    """Tokens that were not sent, or that were sent for all the arms at once."""

    tokens: int
    usd: dict[str, float | None]
    """By model. None is unpriced."""
    measured: bool = False


class Trial(BaseModel):
    """A comparison's holds no text from the archive, so that forgetting a source need only scrub the traces."""

    item: int
    arm: int
    trace_id: int | None = None
    answer: str | None = None
    """An evaluation's only. Its scratch archive is gone, so it keeps no trace."""
    failure: ErrorKind | Literal["crash"] | None = None
    seconds: float = 0
    calls: list[ModelCall] = []
    first_prompt: Cost | None = None
    scores: dict[Metric, float] = {}
    awaits_judge: bool = False
    judge_calls: list[ModelCall] = []
    no_verdict: bool = False


class State(BaseModel):
    cap: Cap = Cap()
    spent: Charge = Charge()
    """All that the run has paid for, in every sitting, trials that were cut short included."""
    finished: bool = False
    stopped: str | None = None
    stuck_at: str | None = None
    """The call that last stopped the run, and how."""
    construction: dict[int, Cost] = {}
    """What a model's reading of each history cost, or would."""
    built: set[int] = set()
    notes: list[str] = []


@dataclass
class Run:
    id: int
    created: datetime
    plan: Plan
    state: State
    trials: dict[tuple[int, int], Trial]
    """By item and arm."""

    def is_done(self, item: int, arm: int) -> bool:
        trial = self.trials.get((item, arm))
        return trial is not None and not trial.awaits_judge

    @property
    def done(self) -> int:
        return sum(not trial.awaits_judge for trial in list(self.trials.values()))

    def trials_of(self, arm: int) -> list[Trial]:
        return [trial for (_, number), trial in sorted(self.trials.items()) if number == arm]

    def note(self, text: str) -> None:
        if text not in self.state.notes:
            self.state.notes.append(text)
