"""How much an archive holds, and how far each stage has come."""

from collections.abc import Callable, Mapping
from time import monotonic
from typing import Any

from pydantic import BaseModel
from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.encoders.downloads import Progress, under_way
from memory_core.ingest import queue
from memory_core.ingest.stages import STAGES
from memory_core.language.wording import shortened
from memory_core.store.archive import PAUSED
from memory_core.store.memo import count_rows
from memory_core.store.messages import partial_files
from memory_core.store.models import Attachment, Conversation, Image, ImportJob, Setting, StoredMessage

LARGE_BACKLOG = 20_000
MOST_TIME_SPENT_COUNTING = 0.02


class StageProgress(BaseModel):
    name: str
    title: str
    done: int
    total: int


class Status(BaseModel):
    messages: int
    images: int
    conversations: int
    pending: int
    """Units of work left: imports not yet read, and one for each message in each stage."""
    pending_imports: int
    stages: list[StageProgress]
    seconds_left: float
    """A rough estimate for the messages read so far, on this computer."""
    paused: bool
    """The user cancelled the import, and it waits to be resumed."""
    working: bool
    """Whether this process is doing that work now."""
    problems: list[str]
    """Why work is left undone."""
    notices: list[str]
    """What the archive does without."""
    partial_files: list[str] = []
    """Those whose import was cut short, and will not go on by itself."""
    downloads: list[Progress] = []
    """The local models that this process is fetching."""

    def shortfalls(self) -> list[str]:
        """What an answer given now would miss."""
        behind = [f"{s.title.lower()} {s.done:,} of {s.total:,}" for s in self.stages if s.done < s.total]
        behind += ["files not read yet"] if self.pending_imports else []
        lines = [f"The import is not finished ({', '.join(behind)}), so this answer may miss things."] if behind else []
        return lines + self.partly_read()

    def partly_read(self) -> list[str]:
        files = shortened(", ".join(self.partial_files), 200)
        return [f"Only part of {files} was imported. Import it again, or forget it."] if files else []


def progress_reporter(status: Callable[[], Status], report: Callable[[Status], object]) -> Callable[[], None]:
    """To call after each batch. Counting a large backlog every time would make an import quadratic, so some pass."""
    quiet_until = 0.0

    def after_batch() -> None:
        nonlocal quiet_until
        if (started := monotonic()) < quiet_until:
            return
        state = status()
        if state.pending > LARGE_BACKLOG:
            quiet_until = started + (monotonic() - started) / MOST_TIME_SPENT_COUNTING
        report(state)

    return after_batch


def load_status(
    session: Session, *, working: bool, problems: list[str], notices: list[str], pace: Mapping[str, float]
) -> Status:
    def count(table: Any, *conditions: Any) -> int:
        return session.exec(select(func.count()).select_from(table).where(*conditions)).one()

    # Jobs are counted first: one that ends in between has by then queued its work, and none is missed.
    imports = count(ImportJob, col(ImportJob.finished).is_(None))
    waiting = queue.pending(session)
    messages = count_rows(session, StoredMessage)
    illustrated = count(StoredMessage, col(StoredMessage.id).in_(select(Attachment.message_id).join(Image)))
    stages = []
    for stage in STAGES:
        total = illustrated if stage.name == queue.OCR else messages
        stages.append(
            StageProgress(name=stage.name, title=stage.title, done=total - waiting.get(stage.name, 0), total=total)
        )
    return Status(
        messages=messages,
        images=count_rows(session, Image),
        conversations=count_rows(session, Conversation),
        pending=imports + sum(waiting.values()),
        pending_imports=imports,
        stages=stages,
        seconds_left=sum(waiting.get(s.name, 0) * pace.get(s.name, s.seconds_each) for s in STAGES),
        paused=session.get(Setting, PAUSED) is not None,
        working=working,
        problems=problems,
        notices=notices,
        partial_files=partial_files(session),
        downloads=[download.progress.model_copy() for download in under_way()],
    )
