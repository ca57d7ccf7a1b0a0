"""Keeps runs in an archive's database."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from sqlalchemy import delete
from sqlmodel import col, select

from memory_core.errors import ThreadbackError
from memory_core.evaluation.plan import Plan
from memory_core.evaluation.records import Run, State, Trial
from memory_core.memory import Memory
from memory_core.store import run_models as rows
from memory_core.store.models import StoredQuestion


class Listing(NamedTuple):
    id: int
    title: str
    created: datetime


def create_run(memory: Memory, plan: Plan) -> Run:
    row = rows.StoredRun(title=plan.title, fingerprint=_fingerprint(plan), plan=plan.model_dump(mode="json"), state={})
    with memory.engine.archive.session() as session, session.begin():
        session.add(row)
    return Run(row.id, row.created, plan, State(), {})


def find_run(memory: Memory, plan: Plan) -> Run | None:
    """The latest with this very plan, by this very program. An earlier one's results are not this one's."""
    query = (
        select(rows.StoredRun.id)
        .where(rows.StoredRun.fingerprint == _fingerprint(plan))
        .order_by(col(rows.StoredRun.id).desc())
    )
    with memory.engine.archive.session() as session:
        run_id = session.exec(query).first()
    return None if run_id is None else load_run(memory, run_id)


def _fingerprint(plan: Plan) -> str:
    return hashlib.sha256(plan.fingerprint().encode() + _program()).hexdigest()


@cache
def _program() -> bytes:
    """A digest of the code, word lists and weights. An upgrade from git leaves the version's number as it was."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*")):
        if path.suffix in (".py", ".toml", ".json", ".txt", ".gz", ".safetensors"):
            digest.update(path.read_bytes())
    return digest.digest()


def load_run(memory: Memory, run_id: int) -> Run:
    with memory.engine.archive.session() as session:
        row = session.get(rows.StoredRun, run_id)
        if row is None:
            raise ThreadbackError(f"This archive has no run {run_id}. Pick one from its past runs.")
        trials = map(
            Trial.model_validate, session.exec(select(rows.StoredTrial.result).where(rows.StoredTrial.run_id == run_id))
        )
        by_place = {(trial.item, trial.arm): trial for trial in trials}
    return Run(row.id, row.created, Plan.model_validate(row.plan), State.model_validate(row.state), by_place)


def list_runs(memory: Memory, limit: int = 50, offset: int = 0, words: str = "") -> list[Listing]:
    """Those whose titles hold all the `words`, newest first."""
    query = (
        select(rows.StoredRun.id, rows.StoredRun.title, rows.StoredRun.created)
        .where(*(col(rows.StoredRun.title).icontains(word, autoescape=True) for word in words.split()))
        .order_by(col(rows.StoredRun.id).desc())
        .offset(offset)
        .limit(limit)
    )
    with memory.engine.archive.session() as session:
        return [Listing(*row) for row in session.exec(query)]


def save_state(memory: Memory, run: Run) -> None:
    with memory.engine.archive.session() as session, session.begin():
        session.get_one(rows.StoredRun, run.id).state = run.state.model_dump(mode="json")


def save_trial(memory: Memory, run: Run, trial: Trial) -> None:
    result = trial.model_dump(mode="json", exclude_defaults=True)
    with memory.engine.archive.session() as session, session.begin():
        session.merge(rows.StoredTrial(run_id=run.id, item=trial.item, arm=trial.arm, result=result))
    run.trials[trial.item, trial.arm] = trial
    held = [*trial.calls, *trial.judge_calls]
    run.state.loose_calls = {entry: call for entry, call in run.state.loose_calls.items() if call not in held}


def delete_run(memory: Memory, run_id: int) -> None:
    """With its traces and scratch archives. What it spent stays in the ledger."""
    with claimed(memory, run_id):
        traces = [trial.trace_id for trial in load_run(memory, run_id).trials.values() if trial.trace_id]
        with memory.engine.archive.session() as session, session.begin():
            for trace_id in traces:
                session.exec(delete(StoredQuestion).where(col(StoredQuestion.id) == trace_id))
            session.exec(delete(rows.StoredRun).where(col(rows.StoredRun.id) == run_id))
        shutil.rmtree(scratch_folder(memory, run_id), ignore_errors=True)


def scratch_folder(memory: Memory, run_id: int) -> Path:
    return memory.engine.archive.folder / "runs" / str(run_id)


@contextmanager
def claimed(memory: Memory, run_id: int) -> Iterator[None]:
    """Two that worked on one run would both pay for each trial."""
    lock = FileLock(scratch_folder(memory, run_id).with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ThreadbackError("This run is going on in another tab or command. Stop it there first.") from None
    try:
        yield
    finally:
        lock.release()
