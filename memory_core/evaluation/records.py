"""What a run has done so far."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from memory_core.evaluation.plan import Plan
from memory_core.llm import ErrorKind, ModelCall, TotalUsage
from memory_core.spending import Cap, Charge

Metric = Literal["recall@10", "recall@20", "judge", "choice", "contains", "f1", "gave_up", "declined"]


class Cost(BaseModel, frozen=True):
    """Tokens that were not sent, or that were sent for all the arms at once."""

    tokens: int
    usd: dict[str, float | None]
    """By model. None is unpriced."""
    measured: bool = False
    usage: TotalUsage | None = None
    """Of one that was measured."""


def known_usd(usage: TotalUsage) -> float | None:
    """Without the calls of unknown cost, which the report names. None if a model is unpriced."""
    return None if usage.unpriced_calls else usage.priced_usd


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
    """What the cap has counted, in every sitting. A call of unknown cost counts as its worst case."""
    loose_calls: dict[int, ModelCall] = {}
    """Those that no saved trial holds, since theirs is under way or was cut short. By their ids in the ledger."""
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

    def unfinished_calls(self) -> list[ModelCall]:
        """With the trials' own, these are all that the run has added to the ledger."""
        held = {call for trial in self.trials.values() for call in [*trial.calls, *trial.judge_calls]}
        return [call for call in self.state.loose_calls.values() if call not in held]

    def note(self, text: str) -> None:
        if text not in self.state.notes:
            self.state.notes.append(text)
