"""The ledger added up, and as rows for export. A call whose cost is not known is counted apart, never as 0."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from memory_core.files import Field, spreadsheet
from memory_core.language.wording import dollars
from memory_core.llm import Cost, Usage, cost_in_words
from memory_core.llm.bill import UNFINISHED
from memory_core.spending.ledger import Entry

Grouping = Literal["day", "model", "archive", "purpose"]
GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)
Row = dict[str, Field]

_TOTAL_COLUMNS = (
    *("calls", "failed_calls", "unpriced_calls", *Usage.model_fields),
    *("priced_usd", "cost_usd", "unknown_calls", "up_to_usd"),
)
_CALL_COLUMNS = (
    *("started", "model", "archive", "purpose", *Usage.model_fields),
    *("cost_usd", "seconds", "error", "up_to_usd"),
)


@dataclass(frozen=True)
class Total:
    calls: int
    failed_calls: int
    usage: Usage
    cost: Cost

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        calls = [entry.call for entry in entries]
        usage = Usage(**{kind: sum(getattr(call.usage, kind) for call in calls) for kind in Usage.model_fields})
        return cls(len(calls), sum(call.error not in (None, UNFINISHED) for call in calls), usage, Cost.of(calls))

    @property
    def tokens(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens

    def cost_in_words(self) -> str:
        return cost_in_words(self.cost)

    def row(self) -> Row:
        figures = vars(self) | dict(self.usage) | self.cost._asdict() | {"cost_usd": self.cost.usd}
        return {name: figures[name] for name in _TOTAL_COLUMNS}


def totals(entries: Iterable[Entry], by: Sequence[Grouping]) -> dict[tuple[str, ...], Total]:
    groups = defaultdict(list)
    for entry in entries:
        groups[tuple(str(getattr(entry, name)) for name in by)].append(entry)
    return {key: Total.of(groups[key]) for key in sorted(groups)}


def total_rows(entries: Iterable[Entry], by: Sequence[Grouping]) -> list[Row]:
    return [{**dict(zip(by, key, strict=True)), **total.row()} for key, total in totals(entries, by).items()]


def call_rows(entries: Iterable[Entry]) -> list[Row]:
    return [dict(zip(_CALL_COLUMNS, _call_fields(entry), strict=True)) for entry in entries]


def totals_csv(entries: Iterable[Entry], by: Sequence[Grouping]) -> bytes:
    return _csv([*by, *_TOTAL_COLUMNS], total_rows(entries, by))


def calls_csv(entries: Iterable[Entry]) -> bytes:
    return _csv(_CALL_COLUMNS, call_rows(entries))


def _call_fields(entry: Entry) -> list[Field]:
    call = entry.call
    started = call.started.astimezone().isoformat(timespec="seconds")
    tokens = [count for _, count in call.usage]
    return [
        started,
        entry.model,
        entry.archive,
        entry.purpose,
        *tokens,
        call.cost_usd,
        round(call.seconds, 3),
        call.error,
        call.up_to_usd,
    ]


def _csv(columns: Sequence[str], rows: Iterable[Row]) -> bytes:
    # A spreadsheet would take an empty cell for 0.
    worded = (
        row | {"cost_usd": "unknown" if row["up_to_usd"] else dollars(None)} if row["cost_usd"] is None else row
        for row in rows
    )
    return spreadsheet([columns, *(row.values() for row in worded)])
