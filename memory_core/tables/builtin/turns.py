"""Every message without its text, in columns: who wrote it, where and when."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Select, cast, extract, func, select
from sqlmodel import Session, col

from memory_core.readers.parsing.times import UNSETTLED_ORDER
from memory_core.store.models import Attachment, Conversation, StoredMessage, StoredSource
from memory_core.tables.people import main_name
from memory_core.tables.rows import Ints, Mask

Floats = NDArray[np.float64]
_NO_TIME = -(2**62)
_AT_ONCE = 20_000
# In a conversation people come back within a few turns. In a list of posts or reviews they hardly do.
FEWEST_IN_A_LIST, TURNS_BACK, LEAST_RETURNING = 20, 4, 0.3


@dataclass(frozen=True)
class SourceFile:
    name: str
    format: str | None
    has_doubtful_dates: bool


@dataclass(frozen=True, eq=False)
class Turns:
    """Conversation after conversation, each in the order in which it was said."""

    ids: Ints
    chats: Ints
    """Places in `chat_ids` and `titles`. Likewise `sources` in `files`, and `speakers` in `names`, or -1."""
    sources: Ints
    speakers: Ints
    times: NDArray[np.datetime64]
    moments: Floats
    """Seconds by which messages of different zones can be ordered and subtracted, or NaN."""
    lengths: Ints
    images: Ints
    chat_ids: Ints
    titles: list[str]
    files: list[SourceFile]
    names: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def starts(self) -> Ints:
        """Where each conversation begins, and then where the last one ends."""
        return np.searchsorted(self.chats, np.arange(len(self.titles) + 1))

    @cached_property
    def entrances(self) -> Ints:
        """Where each person first writes in each conversation."""
        pairs = self.chats.astype(np.int64) * (len(self.names) + 1) + self.speakers + 1
        first = np.sort(np.unique(pairs, return_index=True)[1])
        return first[self.speakers[first] >= 0]

    def in_files(self, flags: Iterable[bool]) -> Mask:
        return np.array(list(flags), bool)[self.sources]

    def places_of(self, ids: Iterable[int]) -> Ints:
        """-1 for a message that came after these were read."""
        wanted = np.fromiter(ids, np.int64)
        if not len(self):
            return np.full(len(wanted), -1)
        ids, places = self._by_id
        found = places[ids.searchsorted(wanted.astype(ids.dtype)).clip(max=len(self) - 1)]
        return np.where(self.ids[found] == wanted, found, -1)

    def among(self, ids: Iterable[int]) -> Mask:
        marked = np.zeros(len(self) + 1, bool)
        marked[self.places_of(sorted(ids))] = True  # In order, they are found several times as fast.
        return marked[:-1]

    @cached_property
    def has_clock(self) -> Mask:
        """A file in which everything happens at midnight gives only days."""
        dated = ~np.isnat(self.times)
        in_the_day = self.sources[dated & (self.times.astype(np.int64) % 86_400 != 0)]
        return dated & (np.bincount(in_the_day, minlength=len(self.files)) > 0)[self.sources]

    @cached_property
    def are_listed(self) -> Mask:
        """Whether each conversation is a mere list, in which one message does not answer the one before."""
        returns = np.zeros(len(self), bool)
        for back in range(1, TURNS_BACK + 1):
            returns[back:] |= (self.speakers[back:] == self.speakers[:-back]) & (self.speakers[back:] >= 0)
        sizes = np.diff(self.starts)
        is_listed: Mask = np.bincount(self.chats[returns], minlength=len(sizes)) < LEAST_RETURNING * sizes
        return is_listed & (sizes >= FEWEST_IN_A_LIST)

    def seconds_between(self, earlier: Ints, later: Ints) -> Floats:
        """NaN where either is -1, or the file cannot tell: such a wait is unknown, and not zero."""
        seconds = self.moments[later] - self.moments[earlier]
        is_known = (earlier >= 0) & (later >= 0) & self._shows_waits[earlier] & self._shows_waits[later]
        return np.where(is_known & (seconds >= 0), seconds, np.nan)

    @cached_property
    def _shows_waits(self) -> Mask:
        """Some exports give a whole conversation one time."""
        moves = (np.diff(self.chats) == 0) & (np.diff(self.moments) != 0)
        has_moves = np.bincount(self.sources[1:][moves], minlength=len(self.files)) > 0
        has_moves[self.sources[:-1][moves]] = True
        shows: Mask = self.has_clock & has_moves[self.sources] & ~self.are_listed[self.chats]
        return shows

    @cached_property
    def _by_id(self) -> tuple[Ints, Ints]:
        """The ids in order, and their places."""
        places = np.argsort(self.ids).astype(np.int32)
        return self.ids[places], places


def load_turns(session: Session, main_names: Mapping[str, str]) -> Turns:
    speakers: dict[str | None, int] = {None: 0}
    parts: list[list[Ints]] = [[np.empty(0, np.int32)] for _ in range(8)]
    for *numbers, written in in_batches(session, _every_message()):
        numbers.append(tuple(speakers.setdefault(name, len(speakers)) for name in written))
        for own, column, is_time in zip(parts, numbers, (0, 0, 0, 0, 0, 1, 1, 0), strict=True):
            own.append(np.array(column, np.int64 if is_time else np.int32))
    ids, chats, sources, lengths, offsets, times, order_times, said_by = (
        np.concatenate(parts.pop(0)) for _ in range(8)
    )
    # Read after the messages, so that an import under way cannot have added one whose file is unknown.
    titles = dict(session.exec(select(col(Conversation.id), col(Conversation.name))).all())  # type: ignore[call-overload]
    files = _files(session)
    order = np.lexsort((ids, order_times, chats))
    order = order[np.isin(chats[order], list(titles)) & np.isin(sources[order], list(files))]
    chat_ids, chats = np.unique(chats[order], return_inverse=True)
    people: dict[str, int] = {}
    codes = [people.setdefault(main_name(name, main_names), len(people)) if name else -1 for name in speakers]
    times, is_dated = times[order], times[order] != _NO_TIME
    turns = Turns(
        ids[order],
        chats.astype(np.int32),
        np.searchsorted(list(files), sources[order]).astype(np.int32),
        np.array(codes, np.int32)[said_by[order]],
        np.where(is_dated, times.astype("datetime64[s]"), np.datetime64("NaT")),
        np.where(is_dated, times - offsets[order], np.nan),
        lengths[order],
        np.zeros(len(order), np.int32),
        chat_ids,
        [titles[id_] for id_ in chat_ids.tolist()],
        list(files.values()),
        list(people),
    )
    pictured = turns.places_of(session.connection().scalars(select(col(Attachment.message_id))))
    np.add.at(turns.images, pictured[pictured >= 0], 1)
    return turns


def in_batches(session: Session, query: Select[*tuple[Any, ...]]) -> Iterator[list[tuple[Any, ...]]]:
    """The columns of some rows at a time. A million rows at once would take 400 MB."""
    with session.connection().execute(query.execution_options(yield_per=_AT_ONCE)) as result:
        yield from (list(zip(*rows, strict=True)) for rows in result.partitions())


def _every_message() -> Select[*tuple[Any, ...]]:
    message = StoredMessage
    time, order_time = (cast(extract("epoch", col(one)), BigInteger) for one in (message.time, message.order_time))
    return select(
        col(message.id),
        col(message.conversation_id),
        col(message.source_id),
        func.length(message.text),
        func.coalesce(message.utc_offset, 0),
        func.coalesce(time, _NO_TIME),
        order_time,
        col(message.speaker),
    )


def _files(session: Session) -> dict[int, SourceFile]:
    source = StoredSource
    query = select(col(source.id), col(source.file), col(source.format), col(source.notes)).order_by(col(source.id))
    return {
        id_: SourceFile(name, kind, any(note["reason"].startswith(UNSETTLED_ORDER) for note in notes))
        for id_, name, kind, notes in session.connection().execute(query)
    }
