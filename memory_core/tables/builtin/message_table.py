"""The table with a row for every message."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Engine, select
from sqlmodel import col

from memory_core.store.models import Attachment, Image, StoredMessage
from memory_core.tables.builtin.cells import BuiltInRows, Labels, minutes, numbers, texts
from memory_core.tables.builtin.roles import BOT, ROLES
from memory_core.tables.builtin.turns import Floats, Turns
from memory_core.tables.records import Value
from memory_core.tables.rows import Coded, Ints, Mask, calendar_column
from memory_core.tables.table import WEEKDAY, WHEN, Cell, Column, Row

MESSAGES = "All messages"
TEXT, IMAGE_TEXT, REPLY_DELAY = "text", "image text", "reply delay"
ANSWER_TOPIC = "answer topic"
NEEDS_ROLES = "That takes agents and customers. Set who is which on the Browse page."
NEEDS_EXCHANGES = "That takes times of day, and messages that answer each other, which a list of posts does not have."
HOUR = Column("hour", "number", needs="The files give no times of day.")
COLUMNS = (
    Column("speaker", "category", of_people=True),
    Column(TEXT, "text", searched=True),
    Column("conversation", "category", of_conversation=True),
    Column("role", "category", needs=NEEDS_ROLES),
    Column("length", "number", units=("characters",)),
    Column(
        REPLY_DELAY,
        "number",
        units=("min",),
        note="A reply delay is the time since the message before, where that is another person's. Bots are left out.",
        needs=NEEDS_EXCHANGES,
    ),
    Column("images", "number"),
    Column(IMAGE_TEXT, "text", searched=True),
    Column(
        ANSWER_TOPIC,
        "text",
        searched=True,
        note="An answer has the words and asks nothing, or replies to another person's message that has them.",
    ),
    WEEKDAY,
    HOUR,
    Column("file", "category"),
)


class MessageRows(BuiltInRows):
    def __init__(
        self,
        turns: Turns,
        roles: Ints,
        columns: Sequence[Column],
        fields: Mapping[str, Coded],
        labels: Mapping[str, Labels],
        engine: Engine,
    ) -> None:
        super().__init__(len(turns), columns, labels)
        self._turns, self._roles, self._fields, self._engine = turns, roles, fields, engine
        self.order = np.argsort(turns.moments, kind="stable").astype(np.int32)
        """The turn of each row. Those with no time are last."""
        self._ids = turns.ids[self.order]

    def row_with(self, place: int, cells: Mapping[str, Cell]) -> Row:
        turns, turn = self._turns, self.order[place]
        id_, file = int(turns.ids[turn]), turns.files[turns.sources[turn]].name
        return Row(str(id_), place + 1, turns.times[turn].item(), file, (id_,), cells)

    def key(self, place: int) -> tuple[int, int]:
        return self.cited("", place), 1

    def cited(self, name: str, place: int) -> int:
        return int(self._ids[place])

    def cells(self, name: str, places: Ints) -> Sequence[Cell | None]:
        if name not in (TEXT, IMAGE_TEXT):
            return super().cells(name, places)
        ids, found = self._ids[places], defaultdict[int, list[str]](list)
        having = ids[(self._turns.lengths if name == TEXT else self._turns.images)[self.order[places]] > 0].tolist()
        own = select(col(StoredMessage.id), col(StoredMessage.text)).where(col(StoredMessage.id).in_(having))
        read = select(col(Attachment.message_id), col(Image.text)).join(Image).order_by(col(Attachment.id))
        if having:
            with self._engine.connect() as connection:
                query = own if name == TEXT else read.where(col(Attachment.message_id).in_(having))
                for id_, text in connection.execute(query):
                    found[id_] += [text] if text else []
        return [Cell(Value("text", "\n".join(found[id_])), id_) if found[id_] else None for id_ in ids.tolist()]

    def holding(self, message_ids: Collection[int]) -> Mask:
        return self._turns.among(message_ids).take(self.order)

    def message_ids(self, places: Ints) -> Ints:
        return self._ids.take(places)

    def count_messages(self, places: Ints) -> int:
        return len(places)

    def encode(self, name: str) -> Coded:
        turns, order = self._turns, self.order
        if name in self._labels:
            return self._labels[name].coded(turns.ids[order], np.ones(len(order), np.int32))
        if name in self._fields:
            return self._fields[name].moved(np.argsort(order).astype(np.int32))
        if name in (WHEN, WEEKDAY.name, HOUR.name):
            return time_column(name, turns, order)
        columns = {
            "speaker": lambda: texts(turns.speakers[order], turns.names),
            "conversation": lambda: texts(turns.chats[order], turns.titles),
            "role": lambda: texts(self._roles[order], ROLES),
            "length": lambda: numbers(turns.lengths[order], turns.lengths[order] > 0, "characters"),
            REPLY_DELAY: lambda: minutes(self._delays()[order]),
            "images": lambda: numbers(turns.images[order]),
            "file": lambda: texts(turns.sources[order], [file.name for file in turns.files]),
        }
        return columns[name]()

    def _delays(self) -> Floats:
        turns = self._turns
        people = np.flatnonzero((turns.speakers >= 0) & (self._roles != BOT))
        earlier, later = people[:-1], people[1:]
        replies = (turns.chats[earlier] == turns.chats[later]) & (turns.speakers[earlier] != turns.speakers[later])
        delays = np.full(len(turns), np.nan)
        delays[later[replies]] = turns.seconds_between(earlier[replies], later[replies])
        return delays


def time_column(name: str, turns: Turns, at: Ints) -> Coded:
    """The day, weekday or hour of these turns."""
    if name == HOUR.name:
        return numbers(turns.times[at].astype(np.int64) // 3600 % 24, turns.has_clock[at])
    is_unsettled = turns.in_files(file.has_doubtful_dates for file in turns.files)[at]
    return replace(calendar_column(name, turns.times[at]), doubtful=np.flatnonzero(is_unsettled))
