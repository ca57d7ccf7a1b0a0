"""An archive in figures."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import func
from sqlmodel import col, select

from memory_core.census.catalogue import TABLE_OF, Census
from memory_core.census.message_table import MESSAGES
from memory_core.census.scans import Scan
from memory_core.census.turns import Turn
from memory_core.store.messages import count_missing_images
from memory_core.store.models import Message, Source
from memory_core.store.scope import Scope
from memory_core.tables.operations import Result, column_of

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


def overview_of(census: Census) -> Overview:
    turns = [turn for own in census.conversations for turn in own]
    said = Counter(turn.speaker for turn in turns if turn.speaker)
    chats = sorted((own for own in census.conversations if not own[0].is_loose_image), key=len, reverse=True)
    return Overview(
        messages=Result.of(census.table(MESSAGES)),
        span=_span(turns),
        undated=sum(turn.time is None for turn in turns),
        missing_images=count_missing_images(census.session, Scope()),
        speakers=[{"Speaker": name, "Messages": n, "Role": census.roles[name]} for name, n in said.most_common()],
        conversations=[
            {"Conversation": own[0].conversation, "Messages": len(own)}
            | dict(zip(("First", "Last"), _span(own) or (None, None), strict=True))
            for own in chats
        ],
        sources=_sources(census),
    )


def scan_summaries(census: Census) -> list[ScanSummary]:
    summaries = []
    for scan in census.scans.values():
        table = census.table(TABLE_OF[scan.per])
        counts = Counter(value.written for row in table.rows if (value := row.value(scan.name)))
        summaries.append(
            ScanSummary(scan, column_of(table, scan.name).note, dict(counts.most_common()), len(table.rows))
        )
    return summaries


def _span(turns: Sequence[Turn]) -> tuple[date, date] | None:
    times = [turn.time for turn in turns if turn.time]
    return (min(times).date(), max(times).date()) if times else None


def _sources(census: Census) -> Listing:
    """A zip or a folder is one source for each format in it."""
    files = select(Source.path, Source.format, func.count()).join(Message).group_by(col(Source.id))
    sizes: dict[tuple[str, str | None], list[int]] = defaultdict(list)
    for path, kind, count in census.session.exec(files):
        sizes[path.partition("/")[0], kind].append(count)
    ordered = sorted(sizes.items(), key=lambda item: -sum(item[1]))
    return [{"Source": name, "Format": kind, "Files": len(own), "Messages": sum(own)} for (name, kind), own in ordered]
