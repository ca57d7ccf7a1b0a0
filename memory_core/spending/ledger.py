"""Every request to a model, whatever became of the work that it was for.

Each archive keeps its own, so that it moves with a backup. The user's folder lists the archives that have any.
"""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from sqlmodel import col, select

from memory_core.errors import ThreadbackError
from memory_core.files import write_whole
from memory_core.llm import ModelCall, Usage
from memory_core.locations import archive_folder, archive_names, home
from memory_core.store.archive import Archive, is_archive
from memory_core.store.models import LedgerEntry

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    archive: str
    call: ModelCall

    @property
    def day(self) -> date:
        """By this computer's clock."""
        return self.call.started.astimezone().date()


def record_call(archive: Archive, call: ModelCall) -> None:
    cost = None if call.cost_usd is None else str(call.cost_usd)
    entry = LedgerEntry(**call.model_dump(exclude={"usage", "cost_usd"}), **call.usage.model_dump(), cost_usd=cost)
    with archive.session() as session, session.begin():
        session.add(entry)
    path = os.fsencode(archive.folder)
    listing = _listings() / hashlib.sha256(path).hexdigest()[:16]
    with suppress(OSError):  # The call is on record all the same, and counts towards this archive's own day.
        if not listing.exists():
            write_whole(listing, path)


def entries(since: date | None = None, until: date | None = None, also: Archive | None = None) -> list[Entry]:
    """Those of all archives, oldest first. A restored copy of an archive does not count its calls again."""
    found = {call: Entry(name, call) for name, archive in _archives(also) for call in calls_in(archive, since, until)}
    return sorted(found.values(), key=lambda entry: entry.call.started)


def spent_on(day: date, also: Archive) -> Decimal:
    return sum((entry.call.cost_usd or Decimal(0) for entry in entries(day, day, also)), Decimal(0))


def calls_in(archive: Archive, since: date | None = None, until: date | None = None) -> list[ModelCall]:
    query = select(LedgerEntry).order_by(col(LedgerEntry.id))
    if since:
        query = query.where(LedgerEntry.started >= _start_of(since))
    if until:
        query = query.where(LedgerEntry.started < _start_of(until + timedelta(days=1)))
    with archive.session() as session:
        rows = (row.model_dump() for row in session.exec(query))
        return [ModelCall.model_validate(row | {"usage": Usage.model_validate(row)}) for row in rows]


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min).astimezone(UTC)


def _listings() -> Path:
    return home() / "ledgers"


def _archives(also: Archive | None) -> Iterator[tuple[str, Archive]]:
    named = {archive_folder(name).absolute(): name for name in archive_names()}
    listed = [Path(os.fsdecode(path.read_bytes())) for path in sorted(_listings().glob("?" * 16))]
    for folder in dict.fromkeys([*listed, *named, *([also.folder] if also else [])]):
        name = named.get(folder, str(folder))
        if also and folder == also.folder:
            yield name, also
        elif is_archive(folder):
            try:
                archive = Archive(folder)
            except ThreadbackError as error:
                log.warning("The ledger leaves out an archive: %s", error)
                continue
            with closing(archive):
                yield name, archive
