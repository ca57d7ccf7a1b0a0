"""Works through a run's trials under its cap, saving each as soon as it is paid for."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter
from typing import Protocol

from memory_core.ask.model.loop import LEAST_OUTPUT_TOKENS
from memory_core.ask.request import Question
from memory_core.ask.trace import Trace
from memory_core.errors import ThreadbackError
from memory_core.evaluation import runs
from memory_core.evaluation.judge import judge_request, read_verdict
from memory_core.evaluation.plan import Arm, Item, Plan
from memory_core.evaluation.records import Run, Trial
from memory_core.evaluation.scoring import answer_scores, bare_answer, refusal_scores
from memory_core.language.wording import counted
from memory_core.llm import Model, ModelCall, ModelChoice, ModelError, connect
from memory_core.memory import Memory
from memory_core.spending import Allowance, Cap, Meter

log = logging.getLogger(__name__)

# These say nothing about the answer, so the run stops and resumes at the same trial.
_OUTAGES = ("cap", "bad_key", "unreachable", "rate_limit")
# These may be an outage, or this question's own fault. Only trying again tells.
_DOUBTFUL = {"timeout": "timed out", "rejected": "was rejected", "server_error": "met a server error"}


class Halted(ThreadbackError):
    """The run stopped short, and can be resumed."""

    def __init__(self, message: str, kept: str | None = None) -> None:
        super().__init__(message)
        self.kept = kept or message
        """What is stored, where a server's own words might quote the archive."""


class Subject(Protocol):
    """The archive that a run's questions are put to."""

    def attempt(self, trial: Trial) -> None:
        """Fills in the trial."""

    def write_off(self, trial: Trial) -> None:
        """Scores a trial that crashed."""

    def answer_of(self, trial: Trial) -> str: ...


def question_for(plan: Plan, item: Item, arm: Arm) -> Question:
    assert arm.method != "bm25"
    # Full-context is bounded by the run's cap. A question's budget would refuse all but the smallest archives.
    budget = replace(plan.budget, tokens=sys.maxsize) if arm.method == "full-context" else plan.budget
    return Question(
        item.text,
        arm.method,
        as_of=item.as_of,
        send_images=plan.send_images,
        budget=budget,
        without=frozenset(arm.without),
    )


class Runner:
    """One sitting of a run. It holds the keys, and all its calls go to the ledger of `host`."""

    def __init__(self, host: Memory, plan: Plan, models: Sequence[ModelChoice | Model], cap: Cap) -> None:
        """Raises ThreadbackError, before any run is stored, if the cap cannot hold."""
        self.host, self.plan, self.cap = host, plan, cap
        self.meter = Meter(host.engine.archive, self._keep)
        self.choices = {str(c): c for c in (m if isinstance(m, ModelChoice) else m.choice for m in models)}
        self.meter.allowance(cap, "a run", [self.choices[name] for name in plan.called])
        self._models: dict[str, Model] = {str(m.choice): m for m in models if not isinstance(m, ModelChoice)}
        self.stop = threading.Event()
        self.on_progress: Callable[[], object] = lambda: None
        self.doing = "Starting"
        self._started, self._done_before = perf_counter(), 0
        self._run: Run | None = None
        self._spending: Allowance | None = None

    @property
    def run(self) -> Run:
        assert self._run is not None
        return self._run

    @contextmanager
    def sitting(self, run_id: int) -> Iterator[Run]:
        """Finishes the run if the block ends well, and otherwise records why it stopped."""
        with runs.claimed(self.host, run_id):
            run = runs.load_run(self.host, run_id)
            self._run, self._started, self._done_before = run, perf_counter(), run.done
            run.state.cap, run.state.stopped = self.cap, None
            runs.save_state(self.host, run)
            try:
                yield run
                run.state.finished = True
            except ThreadbackError as error:
                run.state.stopped = error.kept if isinstance(error, Halted) else str(error)
                raise
            finally:
                runs.save_state(self.host, run)

    def progress(self) -> tuple[float, str]:
        """The share done, and the same in words."""
        done = self._run.done if self._run else 0
        words = f"{done:,} of {counted(self.plan.size, 'trial')}"
        if self._done_before < done < self.plan.size:
            left = (perf_counter() - self._started) / (done - self._done_before) * (self.plan.size - done)
            words += f", about {counted(round(left / 60), 'minute')} left" if left > 50 else ", under a minute left"
        return done / self.plan.size, f"{self.doing}: {words}"

    def checkpoint(self, doing: str) -> None:
        if self.stop.is_set():
            raise Halted("It was stopped.")
        self.doing = doing
        self.on_progress()

    def model(self, name: str) -> Model:
        if name not in self._models:
            self._models[name] = connect(self.choices[name])
        return self._models[name]

    def pending(self, history: int) -> list[tuple[int, int]]:
        return [place for place in self.plan.order(history) if not self.run.is_done(*place)]

    def work_through(self, history: int, subject: Subject) -> None:
        for item, arm in self.pending(history):
            self.checkpoint("Answering")
            trial = self.run.trials.get((item, arm)) or self._try(Trial(item=item, arm=arm), subject)
            if trial.awaits_judge:
                self._judge(trial, subject.answer_of(trial))

    def ask(self, trial: Trial, question: Question, ask: Callable[..., Trace]) -> Trace:
        """Puts the question through an `Asker.ask`, and enters its bill in the trial."""
        name, history = self.plan.arms[trial.arm].model, self.plan.items[trial.item].history
        if name is None:
            trace = ask(question)
        else:
            shared = question.method == "full-context" and sum(i.history == history for i in self.plan.items) > 1
            with self._allowance() as allowance:
                trace = ask(
                    replace(question, one_of_many=shared), self.model(name), meter=self.meter, allowances=[allowance]
                )
            if trace.error_kind:
                self._halt_if_outage(trial, name, ModelError(trace.error_kind, trace.error or ""), trace.calls)
        trial.failure, trial.seconds, trial.calls = trace.error_kind, trace.seconds, _unworded(trace.calls)
        return trace

    def grade(self, trial: Trial, trace: Trace | None) -> None:
        """After a failure the trace holds the local answer, for which the model gets no credit."""
        item = self.plan.items[trial.item]
        answer = bare_answer(trace) if trace and trace.found and not trial.failure else ""
        trial.scores |= answer_scores(item, answer) | refusal_scores(item, declined=not (answer or trial.failure))
        if self.plan.judge and item.is_open:
            trial.awaits_judge = bool(answer)
            trial.scores |= {} if answer else {"judge": 0.0}

    def _try(self, trial: Trial, subject: Subject) -> Trial:
        try:
            subject.attempt(trial)
        except Halted:
            raise
        except Exception:
            log.exception("Question %d crashed with %s", trial.item + 1, self.plan.arms[trial.arm])
            trial.failure = "crash"
            subject.write_off(trial)
        runs.save_trial(self.host, self.run, trial)
        return trial

    def _judge(self, trial: Trial, answer: str) -> None:
        assert self.plan.judge
        if not answer:  # It was forgotten before it could be judged.
            runs.save_trial(self.host, self.run, trial.model_copy(update={"awaits_judge": False}))
            return
        request, calls = judge_request(self.plan.items[trial.item], answer), list[ModelCall]()
        try:
            with self._allowance() as allowance:
                model = self.model(self.plan.judge)
                reservation = self.meter.reserve(model, request, [allowance], least_output=LEAST_OUTPUT_TOKENS)
                correct = read_verdict(reservation.send("judging", calls.append).text)
        except ModelError as error:
            self._halt_if_outage(trial, self.plan.judge, error, calls)
            correct, trial.no_verdict = False, True
        trial.scores["judge"], trial.judge_calls, trial.awaits_judge = float(correct), _unworded(calls), False
        runs.save_trial(self.host, self.run, trial)

    @contextmanager
    def _allowance(self) -> Iterator[Allowance]:
        allowance = self._spending = self.meter.allowance(self.cap, "this run", [], self.run.state.spent)
        try:
            yield allowance
        finally:
            self.run.state.spent = allowance.spent
            runs.save_state(self.host, self.run)

    def _keep(self, entry_id: int, call: ModelCall) -> None:
        """As the ledger does, so that the two agree however the trial or the process ends."""
        assert self._spending
        (self.run.state.loose_calls[entry_id],) = _unworded([call])
        self.run.state.spent = self._spending.spent + self._spending.held
        runs.save_state(self.host, self.run)

    def _halt_if_outage(self, trial: Trial, model: str, error: ModelError, calls: Sequence[ModelCall]) -> None:
        # "budget" is also a question's own limit, at which no call is made.
        out_of_credit = error.kind == "budget" and bool(calls) and calls[-1].error == str(error)
        if error.kind in _OUTAGES or out_of_credit:
            raise Halted(str(error))
        if error.kind in _DOUBTFUL:
            place = f"{trial.item} {trial.arm} {trial.awaits_judge} {error.kind}"
            if self.run.state.stuck_at != place or not self._has_replied(model):
                self.run.state.stuck_at = place
                raise Halted(str(error), f"A call to {model} {_DOUBTFUL[error.kind]}.")

    def _has_replied(self, model: str) -> bool:
        calls = (call for trial in self.run.trials.values() for call in [*trial.calls, *trial.judge_calls])
        return any(f"{call.provider}:{call.model}" == model and not call.error for call in calls)


def _unworded(calls: Sequence[ModelCall]) -> list[ModelCall]:
    """A server's error may quote the prompt."""
    return [call.model_copy(update={"error": call.error and "failed"}) for call in calls]
