"""Comparisons that go on in a thread, whatever becomes of the tab that began them."""

import logging
import threading
from pathlib import Path

from memory_core.errors import ThreadbackError
from memory_core.evaluation.comparison import run_comparison
from memory_core.evaluation.runner import Runner
from memory_core.memory import Memory

log = logging.getLogger(__name__)


class Job:
    def __init__(self, memory: Memory, runner: Runner, run_id: int) -> None:
        self.runner: Runner | None = runner
        """None once the work has ended, so that no key outlives it."""
        self.error: str | None = None
        self.thread = threading.Thread(
            target=self._work, args=(memory, runner, run_id), name="threadback-run", daemon=True
        )

    def _work(self, memory: Memory, runner: Runner, run_id: int) -> None:
        try:
            run_comparison(memory, runner, run_id)
        except ThreadbackError as error:
            self.error = str(error)
        except Exception as error:
            log.exception("Run %d failed", run_id)
            self.error = f"It met an unexpected {type(error).__name__}. See the log."
        finally:
            self.runner = None


_jobs: dict[tuple[Path, int], Job] = {}
_starting = threading.Lock()


def start(memory: Memory, runner: Runner, run_id: int) -> Job:
    """Gives the job under way, if there is one already."""
    with _starting:
        job = job_for(memory, run_id)
        if job is None or job.runner is None:
            job = _jobs[memory.engine.archive.folder, run_id] = Job(memory, runner, run_id)
            job.thread.start()
        return job


def jobs_in(memory: Memory) -> dict[int, Job]:
    """Those under way, by their runs' ids."""
    folder = memory.engine.archive.folder
    return {run_id: job for (place, run_id), job in list(_jobs.items()) if place == folder and job.runner}


def job_for(memory: Memory, run_id: int) -> Job | None:
    return _jobs.get((memory.engine.archive.folder, run_id))
