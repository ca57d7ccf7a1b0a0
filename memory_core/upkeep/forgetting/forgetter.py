"""Carries forgetting through, beside imports and questions, and after an interruption."""

import hashlib
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel
from sqlalchemy import func
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, select

from memory_core.ask.history import distrust_answers, trust_new_answers
from memory_core.errors import ThreadbackError
from memory_core.ingest import jobs, queue
from memory_core.ingest.stages import STAGES
from memory_core.ingest.text_model import note_if_unsuited
from memory_core.ingest.worker import Worker
from memory_core.store.archive import Archive
from memory_core.store.database import cause_of
from memory_core.store.label_models import ScanLabel
from memory_core.store.models import Holding, LedgerEntry, Setting, StoredQuestion
from memory_core.store.table_models import CellEdit, ColumnEdit, RecordRuling
from memory_core.store.vectors import IndexUnavailable
from memory_core.upkeep.forgetting import sweep
from memory_core.upkeep.forgetting.choice import Choice, NothingMatches, Targets, Wish, choose, namesakes
from memory_core.upkeep.forgetting.erasure import Erasure, Forgotten

log = logging.getLogger(__name__)
INTENT = "forgetting"
_AT_STAKE: tuple[Any, ...] = (Holding, StoredQuestion, CellEdit, ColumnEdit, RecordRuling, ScanLabel, LedgerEntry)
_MODEL_CHANGES = "What is left suits another text model. The dashboard, a worker or the next import changes to it."


class _Intent(BaseModel):
    wish: str
    """A digest, by which the same command is known when it is repeated."""
    targets: Targets | None
    """None once the rows are erased, and only the sweep is left."""
    counts: Forgotten = Forgotten()


def _state(session: Session) -> object:
    """It changes with whatever an erasure could take."""
    sizes = [session.exec(select(func.count(), func.max(table.id))).one() for table in _AT_STAKE]
    return *map(tuple, sizes), *queue.pending(session).items()


class Forgetter:
    def __init__(self, archive: Archive, worker: Worker) -> None:
        self._archive = archive
        self._worker = worker
        self._lock = threading.RLock()
        self._taken_over: dict[str, Forgotten] = {}
        self._rehearsed: dict[tuple[object, str], list[str]] = {}

    @property
    def is_unfinished(self) -> bool:
        return self._intent() is not None

    def preview(self, wish: Wish) -> Choice:
        with self._archive.session() as session:
            return choose(session, wish)

    def losses(self, wish: Wish) -> list[str]:
        """All that would go with the messages. The erasure is run and rolled back, so that the list is exact."""
        with self._archive.session() as session:
            state = _state(session)
        rehearsed = self._rehearsed = {key: found for key, found in self._rehearsed.items() if key[0] == state}
        if (key := (state, ascii(wish))) not in rehearsed:  # A page asks again whenever it is drawn.
            with self._in_turn(), self._archive.session() as session:
                rehearsed[key] = Erasure(session, choose(session, wish).targets).run().losses
        return list(rehearsed[key])

    def namesakes(self, name: str) -> dict[str, str]:
        with self._archive.session() as session:
            return namesakes(session, name)

    def forget(self, wish: Wish) -> Forgotten:
        digest = hashlib.sha256(ascii(wish).encode()).hexdigest()
        with self._alone():
            self._take_over()
            # A file that is half read, or still waits, would otherwise bring its messages back.
            while job := jobs.next_job(self._archive, self._worker.own_jobs):
                jobs.run_job(self._archive, job, lambda: None)
            try:
                choice = self.preview(wish)
            except NothingMatches:
                self._sweep()
                if digest in self._taken_over:
                    return self._taken_over.pop(digest)
                raise
            with self._archive.session() as session, session.begin():
                was_indexed = not queue.pending(session)
                intent = _Intent(wish=digest, targets=choice.targets)
                session.merge(Setting(key=INTENT, value=intent.model_dump_json()))
                distrust_answers(session)
            self._rehearsed = {}
            result = self._erase(intent)
            self._sweep()
        if was_indexed:  # Otherwise the neighbours wait with the rest of the import, which may take hours.
            with self._archive.session() as session:
                is_reworded = queue.KEYWORDS in queue.pending(session)
            self._worker.run([stage for stage in STAGES if is_reworded or stage.name in (queue.GRAPH, queue.TIMELINE)])
        change = [_MODEL_CHANGES] if note_if_unsuited(self._archive) else []
        return result.model_copy(update={"notes": [*choice.notes, *result.notes, *change]})

    def finish(self) -> None:
        """Whatever was interrupted."""
        if self.is_unfinished:
            with self._alone():
                self._take_over()
                self._sweep()

    def finish_if_possible(self) -> None:
        """An archive must open even while another process holds it, or its disk is full."""
        try:
            self.finish()
        except ThreadbackError as error:
            log.warning("Something is not wholly forgotten yet. %s", error)
        except Exception:
            log.exception("Something is not wholly forgotten yet")

    @contextmanager
    def held_off(self) -> Iterator[None]:
        """For queueing work, which must not be swept away or be built on rows that are about to go."""
        with self._lock:
            if (intent := self._intent()) and intent.targets:
                self.finish()
            yield

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._archive.claim()
        with self._in_turn():
            yield

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        with self._lock:
            if self._worker.running and self._worker.build and not self._worker.build.finished:
                raise ThreadbackError("A model is reading this archive. Wait for it, or stop it, then forget.")
            try:
                with self._archive.turn():
                    yield
            except (OSError, OperationalError) as error:
                cause = cause_of(error) if isinstance(error, OperationalError) else error
                raise ThreadbackError(
                    f"Forgetting is not finished ({cause}). Check free disk space, then repeat it."
                ) from error
            except IndexUnavailable as error:
                raise ThreadbackError(f"The words are gone, but not yet their vectors. {error}") from error

    def _intent(self) -> _Intent | None:
        recorded = self._archive.setting(INTENT)
        return _Intent.model_validate_json(recorded) if recorded else None

    def _take_over(self) -> None:
        if intent := self._intent():
            self._taken_over[intent.wish] = self._erase(intent)

    def _erase(self, intent: _Intent) -> Forgotten:
        if intent.targets is None:
            return intent.counts
        with self._archive.session() as session, session.begin():
            result = Erasure(session, intent.targets).run()
            erased = _Intent(wish=intent.wish, targets=None, counts=result.model_copy(update={"notes": []}))
            session.merge(Setting(key=INTENT, value=erased.model_dump_json()))
        return result

    def _sweep(self) -> None:
        if self.is_unfinished:
            sweep.sweep_images(self._archive)
            trust_new_answers(self._archive)
            sweep.sweep_uploads(self._archive)
            sweep.sweep_database(self._archive)
            sweep.sweep_vectors(self._archive)
            self._archive.set_setting(INTENT, None)
