"""A table in columns of numbers, so that an operation tests each different value once and never walks the rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from memory_core.language.dates.period import WEEKDAY_NAMES
from memory_core.tables.records import Value
from memory_core.tables.table import WEEKDAY, WHEN, Row, Table, day_value, is_doubtful, value_of
from memory_core.tables.views import view

T = TypeVar("T")
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
NO_PLACES: Ints = np.empty(0, np.int32)
READ_TOGETHER = 200


@dataclass(frozen=True, eq=False)
class Lazy(Sequence[T], Generic[T]):
    """Makes each item from its key when it is read."""

    keys: NDArray[Any]
    make: Callable[[Any], T]

    def __len__(self) -> int:
        return len(self.keys)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return Lazy(self.keys[index], self.make) if isinstance(index, slice) else self.make(self.keys[index].item())

    def __iter__(self) -> Iterator[T]:
        return map(self.make, self.keys.tolist())


@dataclass(frozen=True, eq=False)
class Coded:
    """One column. It has an entry for each value in each row: none for an empty cell, and several for tags."""

    places: Ints
    """Of each entry's row, in ascending order."""
    codes: Ints
    """Of each entry's value, in `values`."""
    values: Sequence[Value]
    doubtful: Ints = field(default_factory=lambda: NO_PLACES)
    """The places of the rows whose cell is in doubt."""

    @classmethod
    def of(cls, keys: NDArray[Any], present: Mask, make: Callable[[Any], Value]) -> "Coded":
        distinct, codes = np.unique(keys[present], return_inverse=True)
        return cls(np.flatnonzero(present).astype(np.int32), codes.astype(np.int32), Lazy(distinct, make))

    @cached_property
    def has_several(self) -> bool:
        """Whether any row has more than one entry."""
        return bool((self.places[1:] == self.places[:-1]).any())

    @cached_property
    def days(self) -> list[date | None]:
        """Of its values."""
        return [value.day for value in self.values]

    @cached_property
    def _code_by_place(self) -> Ints:
        """-1 for an empty cell. The last stands for all the rows after the last entry's."""
        codes = np.full(self.places.max(initial=-1) + 2, -1, np.int32)
        codes[self.places] = self.codes
        return codes

    def at(self, places: Ints) -> tuple[Ints, Ints]:
        """For each entry of these rows: which of them it belongs to, and its code."""
        if not self.has_several:
            codes = self._code_by_place.take(places, mode="clip")
            which = np.flatnonzero(codes >= 0)
            return which, codes if len(which) == len(codes) else codes[which]
        places = places.astype(self.places.dtype, copy=False)  # Or numpy would convert the whole column.
        first = np.searchsorted(self.places, places)
        sizes = np.searchsorted(self.places, places, "right") - first
        which = np.repeat(np.arange(len(places)), sizes)
        return which, self.codes[first[which] + np.arange(len(which)) - (np.cumsum(sizes) - sizes)[which]]

    def moved(self, new_places: Ints) -> "Coded":
        """For rows in another order, or for the wholes that they are parts of. A row whose new place is -1 goes."""
        places, doubtful = new_places[self.places], new_places[self.doubtful]
        order = np.argsort(places, kind="stable")[(places < 0).sum() :]
        return Coded(places[order], self.codes[order], self.values, doubtful[doubtful >= 0])

    def without_repeats(self) -> "Coded":
        size = max(len(self.values), 1)
        places, codes = np.divmod(np.unique(self.places.astype(np.int64) * size + self.codes), size)
        return Coded(places.astype(np.int32), codes.astype(np.int32), self.values, self.doubtful)


class RowSource(ABC):
    """Rows in order of time, each known by its place from 0."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._coded: dict[str, Coded] = {}

    def coded(self, name: str) -> Coded:
        if name not in self._coded:
            self._coded[name] = self.encode(name)
        return self._coded[name]

    @abstractmethod
    def encode(self, name: str) -> Coded: ...

    @abstractmethod
    def row(self, place: int) -> Row: ...

    def rows(self, places: Ints) -> Iterator[Row]:
        return map(self.row, places.tolist())

    def holding(self, message_ids: Collection[int]) -> Mask:
        """Which rows have any of these messages."""
        return np.array([any(id_ in message_ids for id_ in self.row(n).message_ids) for n in range(self.size)], bool)

    def message_ids(self, places: Ints) -> Ints:
        return np.array([id_ for place in places.tolist() for id_ in self.row(place).message_ids], np.int64)

    def count_messages(self, places: Ints) -> int:
        return len({id_ for place in places.tolist() for id_ in self.row(place).message_ids})


@dataclass(frozen=True, eq=False, slots=True)
class Rows(Sequence[Row]):
    source: RowSource
    places: Ints

    def __len__(self) -> int:
        return len(self.places)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice | Ints | Mask) -> "Rows": ...
    def __getitem__(self, index: int | slice | Ints | Mask) -> "Row | Rows":
        if isinstance(index, int):
            return self.source.row(int(self.places[index]))
        return Rows(self.source, self.places[index])

    def __iter__(self) -> Iterator[Row]:
        for start in range(0, len(self), READ_TOGETHER):
            yield from self.source.rows(self.places[start : start + READ_TOGETHER])

    def among(self, places: Ints) -> Mask:
        if not len(places):
            return np.zeros(len(self), bool)
        marked = np.zeros(self.source.size, bool)
        marked[places] = True
        return marked.take(self.places)

    def have(self, column: str) -> Mask:
        coded = self.source.coded(column)
        is_full = len(coded.places) == self.source.size and not coded.has_several
        return np.ones(len(self), bool) if is_full else self.among(coded.places)

    def count_doubtful(self, column: str) -> int:
        return int(np.count_nonzero(self.among(self.source.coded(column).doubtful)))

    def counts(self, column: str) -> list[tuple[Value, int]]:
        """Each value that these rows have, and how often. The commonest is first."""
        coded = self.source.coded(column)
        counts = np.bincount(coded.at(self.places)[1])
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return [(coded.values[code], int(counts[code])) for code in order.tolist()]

    def days(self) -> dict[date, int]:
        """How many there are on each day that has any, in order."""
        coded = self.source.coded(WHEN)
        counts = zip(coded.days, np.bincount(coded.at(self.places)[1]).tolist(), strict=False)
        return dict(sorted((day, count) for day, count in counts if day and count))

    def joined(self, parts: Sequence["Rows"]) -> "Rows":
        """The rows of these parts, each where it first comes."""
        places = np.concatenate([NO_PLACES, *(part.places for part in parts)])
        first = np.empty(self.source.size, np.int32)
        first[places[::-1]] = np.arange(len(places))[::-1]
        return Rows(self.source, places[first[places] == np.arange(len(places))])

    def first_of(self, parts: Iterable["Rows"], count: int) -> "Rows":
        """As `joined(parts)[:count]`, without reading the rest."""
        places: dict[int, None] = {}
        for some in (part.places[start : start + count] for part in parts for start in range(0, len(part), count or 1)):
            places.update(dict.fromkeys(some.tolist()))
            if len(places) >= count:
                break
        return Rows(self.source, np.array(list(places)[:count], np.int32))


class _Listed(RowSource):
    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__(len(rows))
        self._rows = rows

    def row(self, place: int) -> Row:
        return self._rows[place]

    def encode(self, name: str) -> Coded:
        known: dict[Value, int] = {}
        found = [(n, value) for n, row in enumerate(self._rows) if (value := value_of(row, name))]
        return Coded(
            np.array([n for n, _ in found], np.int32),
            np.array([known.setdefault(value, len(known)) for _, value in found], np.int32),
            list(known),
            np.array([n for n, _ in found if is_doubtful(self._rows[n], name)], np.int32),
        )


@view
def rows_of(table: Table) -> Rows:
    return table.rows if isinstance(table.rows, Rows) else Rows(_Listed(table.rows), np.arange(len(table.rows)))


def calendar_column(name: str, times: NDArray[np.datetime64]) -> Coded:
    """`WHEN` or `WEEKDAY`."""
    days, dated = times.astype("datetime64[D]"), ~np.isnat(times)
    if name == WEEKDAY.name:  # Days count from a Thursday.
        return Coded.of((days.astype(np.int64) + 3) % 7, dated, lambda day: Value("text", WEEKDAY_NAMES[day]))
    return Coded.of(days, dated, day_value)
