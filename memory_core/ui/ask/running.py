"""Questions that are being answered. Each has a thread of its own, whatever becomes of the tab that put it."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal
from uuid import uuid4

from sqlalchemy.exc import DatabaseError

from memory_core import Filters, ThreadbackError, Trace
from memory_core.ask.follow_up import leans_on_another
from memory_core.store.database import database_trouble
from memory_core.ui.ask.options import Options

log = logging.getLogger(__name__)
SECONDS_TO_WIND_UP = 5


@dataclass(frozen=True)
class Asked:
    text: str
    options: Options
    filters: Filters
    is_follow_up: bool | Literal["by its words"] = "by its words"
    go_ahead: bool = False

    def follows_up(self) -> bool:
        if self.is_follow_up == "by its words":  # With an image, "this" is the image.
            return not self.options.image and leans_on_another(self.text)
        return self.is_follow_up


@dataclass(eq=False)
class Job:
    asked: Asked
    before: "Job | int | None"
    """The question before it in its thread, or that one's id. It waits for one that is still being answered."""
    audience: tuple[str, str]
    """Its archive, and who may watch and stop it."""
    has_model: bool = False
    key: str = field(default_factory=lambda: uuid4().hex)
    stop: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    so_far: Trace | None = None
    text: str = ""
    answer_id: int | None = None
    error: str | None = None
    """Why it left no trace."""

    def halt(self) -> None:
        """A model's call is cut off, and saved with its cost. Anything else has cost nothing, and is just dropped."""
        self.stop.set()
        if not self.ended.is_set() and (self.waits_for() or not self.has_model):
            self.error = "You stopped this question. Nothing was sent."
            self.ended.set()

    def last_saved(self) -> int | None:
        """Its own answer, or the nearest before it."""
        return self.answer_id or (self.before.last_saved() if isinstance(self.before, Job) else self.before)

    def waits_for(self) -> "list[Job]":
        before = self.before
        return [*before.waits_for(), before] if isinstance(before, Job) and not before.ended.is_set() else []


_jobs: dict[Job, threading.Thread] = {}


class _Dropped(Exception):
    pass


def start(job: Job, ask: Callable[..., Trace]) -> None:
    """`ask` is `Memory.ask`, with the model and its limits filled in."""
    _jobs[job] = thread = threading.Thread(target=_answer, args=(job, ask), name="threadback-question", daemon=True)
    thread.start()


def jobs(audience: tuple[str, str] | None = None) -> list[Job]:
    """Those that have not ended, oldest first."""
    return [job for job in list(_jobs) if audience in (None, job.audience) and not job.ended.is_set()]


def wind_up() -> None:
    """For a server that is stopping. Each question is saved as far as it got."""
    deadline, left = monotonic() + SECONDS_TO_WIND_UP, dict(_jobs)
    for job in left:
        job.stop.set()
    for thread in left.values():
        thread.join(max(deadline - monotonic(), 0))


def _answer(job: Job, ask: Callable[..., Trace]) -> None:
    def watch(trace: Trace | None) -> None:
        if job.error:
            raise _Dropped
        job.so_far = trace

    asked = job.asked
    try:
        if isinstance(job.before, Job):
            job.before.ended.wait()
        watch(None)
        job.before = after = job.last_saved()
        job.answer_id = ask(
            asked.text,
            method=asked.options.method,
            as_of=asked.options.as_of,
            image=asked.options.image,
            filters=asked.filters,
            go_ahead=asked.go_ahead,
            after=after,
            follows=after if asked.follows_up() else None,
            on_trace=watch,
            on_text=lambda text: setattr(job, "text", text),
            stop=job.stop,
        ).id
    except _Dropped:
        pass
    except ThreadbackError as error:
        job.error = str(error)
    except DatabaseError as error:
        job.error = database_trouble(error)
    except Exception as error:
        log.exception("A question failed")
        job.error = f"It met an unexpected {type(error).__name__}. See the log."
    finally:
        job.so_far, job.text = None, ""  # A tab may keep the job, and forgetting could not reach these.
        job.ended.set()
        del _jobs[job]
