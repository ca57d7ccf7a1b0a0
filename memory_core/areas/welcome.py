"""`Memory.welcome`: what the archive holds and what to ask of it. It is kept in memory alone, until that changes."""

import logging
import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from sqlmodel import Session

from memory_core.areas.engine import Engine
from memory_core.ask.suggestions.checking import Suggestion, suggest
from memory_core.browse.contents import Contents, contents_of
from memory_core.ingest.status import Status
from memory_core.labels.scans import saved_scans
from memory_core.store.fields import fields_version
from memory_core.store.label_models import ScanLabel
from memory_core.store.table_models import CellEdit, ColumnEdit, RecordRuling, StoredRecord
from memory_core.tables.builtin.roles import chosen_roles
from memory_core.tables.catalogue import extent
from memory_core.tables.people import main_names

log = logging.getLogger(__name__)
LAG_SECONDS, SECONDS_TO_WIND_UP = 30, 5


class Introduction(NamedTuple):
    contents: Contents
    suggestions: list[Suggestion]


@dataclass
class _Attempt:
    given: object
    """How the messages and the user's choices stood, and whether all was indexed."""
    derived: object
    """Likewise, what the worker adds to them."""
    result: Future[Introduction | None] = field(default_factory=Future)
    stop: threading.Event = field(default_factory=threading.Event)
    ended: float = float("inf")

    def serves(self, derived: object, *, is_busy: bool) -> bool:
        is_recent = monotonic() - self.ended < LAG_SECONDS
        if self.result.done() and self.result.result() is None:
            return is_recent
        return self.derived == derived or (is_busy and is_recent)


class Welcome:
    def __init__(self, engine: Engine) -> None:
        self._archive = engine.archive
        self._lock = threading.Lock()
        self._latest: _Attempt | None = None

    def introduction(self, status: Status) -> Future[Introduction | None]:
        """Returns at once, and gives None on a failure. It may lag behind work under way, but not behind forgetting."""
        with self._archive.session() as session:
            given, derived = _given(session, status), _derived(session, status)
        with self._lock:
            latest = self._latest
            if (
                latest
                and latest.given == given
                and latest.serves(derived, is_busy=bool(status.pending or status.working))
            ):
                return latest.result
            if latest:
                latest.stop.set()
            self._latest = attempt = _Attempt(given, derived)
        threading.Thread(target=self._make, args=[attempt], name="threadback-welcome", daemon=True).start()
        return attempt.result

    def close(self) -> None:
        if latest := self._latest:
            latest.stop.set()
            wait([latest.result], SECONDS_TO_WIND_UP)

    def _make(self, attempt: _Attempt) -> None:
        made = None
        try:
            with self._archive.session() as session:
                made = Introduction(contents_of(self._archive, session), suggest(self._archive, session, attempt.stop))
        except Exception:  # It is an extra, which must neither break a page nor fail an import.
            if not attempt.stop.is_set():
                log.exception("The archive could not be introduced")
        attempt.ended = monotonic()
        attempt.result.set_result(made)


def _given(session: Session, status: Status) -> object:
    edits = [extent(session, table) for table in (CellEdit, ColumnEdit, RecordRuling)]
    return fields_version(session), bool(status.pending), edits, chosen_roles(session), saved_scans(session)


def _derived(session: Session, status: Status) -> object:
    return status.pending, extent(session, StoredRecord), extent(session, ScanLabel), main_names(session)
