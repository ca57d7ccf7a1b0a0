"""Every request to a model, whatever became of the work that it was for.

Each archive keeps its own, so that it moves with a backup. The user's folder lists the archives that have any.
"""

import hashlib
import os
from contextlib import closing, suppress
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from sqlmodel import col, select, update
from sqlmodel.sql.expression import SelectOfScalar

from memory_core.errors import ThreadbackError
from memory_core.files import write_whole
from memory_core.llm import ModelCall, ModelChoice, Usage
from memory_core.llm.bill import UNFINISHED
from memory_core.locations import archive_folder, archive_names, home
from memory_core.store.archive import Archive
from memory_core.store.models import LedgerEntry
from memory_core.store.servers import is_archive

# Not every system can place a day outside these in its time zone.
_EARLIEST, _LATEST = date(1971, 1, 1), date(2999, 1, 1)


class Entry(NamedTuple):
    archive: str
    call: ModelCall

    @property
    def day(self) -> date:
        """By this computer's clock."""
        return self.call.started.astimezone().date()

    @property
    def model(self) -> str:
        return f"{self.call.provider}:{self.call.model}"

    @property
    def purpose(self) -> str:
        return self.call.purpose


class Ledger(NamedTuple):
    entries: list[Entry]
    """Oldest first."""
    left_out: list[str]
    """Why each archive that could not be read is missing."""


def record_call(archive: Archive, call: ModelCall, entry_id: int | None = None) -> int:
    """Gives the id of its entry, under which to record it again when it has ended."""
    amounts = call.model_dump(mode="json", include={"cost_usd", "up_to_usd"})
    fields = call.model_dump(exclude={"usage"}) | call.usage.model_dump() | amounts
    with archive.session() as session, session.begin():
        if entry_id is None:
            session.add(entry := LedgerEntry(**fields))
            session.flush()
            entry_id = entry.id
        else:
            session.exec(update(LedgerEntry).where(col(LedgerEntry.id) == entry_id).values(fields))
    path = os.fsencode(archive.folder)
    listing = _listings() / hashlib.sha256(path).hexdigest()[:16]
    with suppress(OSError):  # The call is on record all the same, and is found when its archive is named.
        if not listing.exists():
            write_whole(listing, path)
    return entry_id


def read_ledger(since: date | None = None, until: date | None = None, only: Path | None = None) -> Ledger:
    """Of all archives, or of the one in the folder `only`. A copy of an archive does not count its calls again."""
    names = {archive_folder(name).resolve(): name for name in archive_names()}
    folders = dict.fromkeys(folder.resolve() for folder in ([only] if only else [*_listed(), *names]))
    found: dict[ModelCall, Entry] = {}
    left_out = []
    for folder in filter(is_archive, folders):
        try:
            with closing(Archive(folder)) as archive:
                for call in calls_in(archive, since, until):
                    found.setdefault(call, Entry(names.get(folder, str(folder)), call))
        except ThreadbackError as error:
            left_out.append(f"An archive's calls are left out. {error}")
    # A copy that was made during a call never learns how it ended.
    ended = {call.started: entry.archive for call, entry in found.items() if call.error != UNFINISHED}
    entries = [
        e for call, e in found.items() if call.error != UNFINISHED or ended.get(call.started) in (None, e.archive)
    ]
    return Ledger(sorted(entries, key=lambda entry: entry.call.started), left_out)


def calls_in(archive: Archive, since: date | None = None, until: date | None = None) -> list[ModelCall]:
    query = select(LedgerEntry).order_by(col(LedgerEntry.id))
    if since and since > _EARLIEST:
        query = query.where(LedgerEntry.started >= _start_of(min(since, _LATEST)))
    if until and until < _LATEST:
        query = query.where(LedgerEntry.started < _start_of(max(until, _EARLIEST) + timedelta(days=1)))
    return _calls(archive, query)


def latest_calls(archive: Archive, choice: ModelChoice, purpose: str, limit: int) -> list[ModelCall]:
    """Of the past day, and with a reply."""
    row, since = LedgerEntry, datetime.now(UTC) - timedelta(days=1)
    query = select(row).where(row.started >= since, row.output_tokens > 0, row.purpose == purpose)
    query = query.where(row.provider == choice.provider, row.model == choice.name)
    return _calls(archive, query.order_by(col(row.id).desc()).limit(limit))


def _calls(archive: Archive, query: SelectOfScalar[LedgerEntry]) -> list[ModelCall]:
    with archive.session() as session:
        rows = (row.model_dump() for row in session.exec(query))
        return [ModelCall.model_validate(row | {"usage": Usage.model_validate(row)}) for row in rows]


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min).astimezone(UTC)


def _listings() -> Path:
    return home() / "ledgers"


def _listed() -> list[Path]:
    """In the order of their first calls, so that an archive comes before its copies."""
    listings = sorted(_listings().glob("?" * 16), key=lambda path: path.stat().st_mtime_ns)
    return [Path(os.fsdecode(path.read_bytes())) for path in listings]
