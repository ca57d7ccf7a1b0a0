"""An archive in figures."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

import numpy as np
from sqlalchemy import func
from sqlmodel import col, select

from memory_core.labels.columns import TABLE_OF, BuiltInTables
from memory_core.labels.scans import Scan, has_learnt_labels
from memory_core.store.messages import count_missing_images
from memory_core.store.models import StoredMessage, StoredSource
from memory_core.store.scope import Scope
from memory_core.tables.builtin.message_table import MESSAGES
from memory_core.tables.builtin.turns import Turns
from memory_core.tables.operations import Result, column_of
from memory_core.tables.rows import rows_of

Listing = list[dict[str, object]]


@dataclass(frozen=True)
class Overview:
    messages: Result
    span: tuple[date, date] | None
    undated: int
    missing_images: int
    speakers: Listing
    """Each listing has those with most messages first."""
    conversations: Listing
    sources: Listing


@dataclass(frozen=True)
class ScanSummary:
    scan: Scan
    note: str
    counts: dict[str, int]
    rows: int
    learnt: bool
    """Whether a classifier gave some of its labels."""


def overview_of(built_in: BuiltInTables) -> Overview:
    turns, messages = built_in.turns, Result.of(built_in.table(MESSAGES))
    days = list(messages.rows.days())
    return Overview(
        messages=messages,
        span=(days[0], days[-1]) if days else None,
        undated=int(np.isnat(turns.times).sum()),
        missing_images=count_missing_images(built_in.session, Scope()),
        speakers=[
            {"Speaker": name.written, "Messages": count, "Role": built_in.roles.get(name.written)}
            for name, count in messages.rows.counts("speaker")
        ],
        conversations=_conversations(turns),
        sources=_sources(built_in),
    )


def scan_summaries(built_in: BuiltInTables) -> list[ScanSummary]:
    summaries = []
    for id_, scan in built_in.scans.items():
        learnt = has_learnt_labels(built_in.session, id_)
        table = built_in.table(TABLE_OF[scan.per])
        counts = {value.written: count for value, count in rows_of(table).counts(scan.name)}
        summaries.append(ScanSummary(scan, column_of(table, scan.name).note, counts, len(table.rows), learnt))
    return summaries


def _conversations(turns: Turns) -> Listing:
    starts, sizes, days = turns.starts[:-1], np.diff(turns.starts), turns.times.astype("datetime64[D]")
    first, last = (extreme.reduceat(days, starts).tolist() for extreme in (np.fmin, np.fmax))
    is_loose_image = turns.in_files(file.format == "image" for file in turns.files)[starts]
    return [
        {"Conversation": turns.titles[chat], "Messages": int(sizes[chat]), "First": first[chat], "Last": last[chat]}
        for chat in np.argsort(-sizes, kind="stable").tolist()
        if not is_loose_image[chat]
    ]


def _sources(built_in: BuiltInTables) -> Listing:
    """A zip or a folder is one source for each format in it."""
    files = (
        select(StoredSource.path, StoredSource.format, func.count()).join(StoredMessage).group_by(col(StoredSource.id))
    )
    sizes: dict[tuple[str, str | None], list[int]] = defaultdict(list)
    for path, kind, count in built_in.session.exec(files):
        sizes[path.partition("/")[0], kind].append(count)
    ordered = sorted(sizes.items(), key=lambda item: -sum(item[1]))
    return [{"Source": name, "Format": kind, "Files": len(own), "Messages": sum(own)} for (name, kind), own in ordered]
