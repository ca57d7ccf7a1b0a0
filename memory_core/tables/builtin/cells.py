"""Rows whose cells are made when they are read. A million rows of ready-made ones would take gigabytes."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
from sqlalchemy import Engine, select
from sqlmodel import Session, col

from memory_core.store.label_models import ScanLabel
from memory_core.tables.builtin.turns import Floats, in_batches
from memory_core.tables.records import Value
from memory_core.tables.rows import Coded, Ints, Lazy, Mask, RowSource
from memory_core.tables.table import Cell, Column, Row

_IN_DOUBT = "The file leaves it unclear how this is to be read."
_ABRIDGED = "It is long, so the model read only its start and its end."


class Labels:
    """A column of labels, read when it is first used."""

    def __init__(self, engine: Engine, scan_id: int, *, at_any_size: bool) -> None:
        """Otherwise one holds only while its row has as many messages as it had."""
        self._engine, self._scan_id, self._at_any_size = engine, scan_id, at_any_size

    def cell(self, row_id: int, size: int) -> Cell | None:
        (at,) = self._places(np.array([row_id]), np.array([size]))
        if at < 0:
            return None
        (_, _, message_ids, abridged, codes), values = self._stored
        return Cell(values[codes[at]], int(message_ids[at]), doubt=_ABRIDGED if abridged[at] else None)

    def coded(self, row_ids: Ints, sizes: Ints) -> Coded:
        (*_, abridged, codes), values = self._stored
        found = self._places(row_ids, sizes)
        places = np.flatnonzero(found >= 0).astype(np.int32)
        return Coded(places, codes[found[places]], values, places[abridged[found[places]] > 0])

    def _places(self, row_ids: Ints, sizes: Ints) -> Ints:
        (ids, had, *_), _ = self._stored
        if not len(ids):
            return np.full(len(row_ids), -1)
        found = ids.searchsorted(row_ids.astype(ids.dtype)).clip(max=len(ids) - 1)
        return np.where((ids[found] == row_ids) & ((had[found] == sizes) | self._at_any_size), found, -1)

    @cached_property
    def _stored(self) -> tuple[Ints, list[Value]]:
        label, known, parts = ScanLabel, dict[str, int](), [np.empty((5, 0), np.int32)]
        columns: list[Any] = [label.row_id, label.messages, label.message_id, label.abridged, label.label]
        query = select(*columns).where(col(label.scan_id) == self._scan_id).order_by(col(label.row_id))
        with Session(self._engine) as session:
            for *numbers, texts in in_batches(session, query):
                parts.append(np.array([*numbers, [known.setdefault(text, len(known)) for text in texts]], np.int32))
        return np.hstack(parts), [Value("text", text) for text in known]


class BuiltInRows(RowSource):
    def __init__(self, size: int, columns: Sequence[Column], labels: Mapping[str, Labels]) -> None:
        super().__init__(size)
        self.names = [column.name for column in columns]
        self._searched = {column.name for column in columns if column.searched}
        self._labels = labels

    @abstractmethod
    def key(self, place: int) -> tuple[int, int]:
        """The id of the message or conversation, and how many messages it has."""

    @abstractmethod
    def cited(self, name: str, place: int) -> int:
        """The message that shows a cell."""

    @abstractmethod
    def row_with(self, place: int, cells: Mapping[str, Cell]) -> Row: ...

    def row(self, place: int) -> Row:
        return next(self.rows(np.array([place])))

    def rows(self, places: Ints) -> Iterator[Row]:
        """A cell that is read in one of them is read in all, which costs little more."""
        column = cache(partial(self.cells, places=places))
        return (self.row_with(place, _LazyCells(self.names, column, n)) for n, place in enumerate(places.tolist()))

    def cells(self, name: str, places: Ints) -> Sequence[Cell | None]:
        if name in self._labels:
            return Lazy(places, lambda place: self._labels[name].cell(*self.key(place)))
        if name not in self.names or name in self._searched:
            return [None] * len(places)
        coded = self.coded(name)
        which, codes = (part.tolist() for part in coded.at(places))
        values = {code: coded.values[code] for code in set(codes)}
        held: list[list[Value]] = [[] for _ in places]
        for n, code in zip(which, codes, strict=True):
            held[n].append(values[code])
        in_doubt = set(coded.doubtful[np.isin(coded.doubtful, places)].tolist())
        return [
            Cell(_joined(own), self.cited(name, place), doubt=_IN_DOUBT if place in in_doubt else None) if own else None
            for place, own in zip(places.tolist(), held, strict=True)
        ]


def _joined(values: Sequence[Value]) -> Value:
    return values[0] if len(values) == 1 else Value("text", "; ".join(one.written for one in values))


class _LazyCells(Mapping[str, Cell]):
    __slots__ = ("_column", "_names", "_number")

    def __init__(self, names: Sequence[str], column: Callable[[str], Sequence[Cell | None]], number: int) -> None:
        self._names, self._column, self._number = names, column, number

    def get(self, name: str, default: Any = None) -> Any:
        return self._column(name)[self._number] or default

    def __getitem__(self, name: str) -> Cell:
        if cell := self._column(name)[self._number]:
            return cell
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return filter(self.get, self._names)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def texts(codes: Ints, names: Sequence[str]) -> Coded:
    """-1 is an empty cell."""
    places = np.flatnonzero(codes >= 0).astype(np.int32)
    return Coded(places, codes[places], Lazy(np.arange(len(names)), lambda code: Value("text", names[code])))


def numbers(values: Ints, present: Mask | None = None, unit: str | None = None) -> Coded:
    return Coded.of(values, np.ones(len(values), bool) if present is None else present, partial(_number, unit=unit))


def minutes(seconds: Floats) -> Coded:
    return Coded.of(seconds, ~np.isnan(seconds), _minutes)


@lru_cache(maxsize=20_000)
def _number(number: int, unit: str | None) -> Value:
    return Value("number", str(number), Decimal(number), unit)


@lru_cache(maxsize=20_000)
def _minutes(seconds: float) -> Value:
    written = f"{seconds / 60:.2f}".rstrip("0").rstrip(".")
    return Value("number", f"{written} min", Decimal(written), "min")
