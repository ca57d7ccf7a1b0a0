"""The table with a row for every conversation."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
from sqlalchemy import Engine
from sqlmodel import Session, select

from memory_core.readers.records import PRIVATE_NOTE
from memory_core.store.batches import rows_among
from memory_core.store.models import StoredMessage
from memory_core.tables.builtin.cells import BuiltInRows, Labels, minutes, numbers, texts
from memory_core.tables.builtin.fields import YES
from memory_core.tables.builtin.message_table import HOUR, IMAGE_TEXT, NEEDS_EXCHANGES, NEEDS_ROLES, TEXT, time_column
from memory_core.tables.builtin.roles import AGENT, BOT, CUSTOMER
from memory_core.tables.builtin.turns import Turns
from memory_core.tables.records import Value
from memory_core.tables.rows import Coded, Ints, Mask
from memory_core.tables.table import WEEKDAY, WHEN, Cell, Column, Row

CONVERSATIONS = "All conversations"
FIRST_RESPONSE = "first response"
ENDINGS = ("answered", "thanked", "unanswered")
COLUMNS = (
    Column("conversation", "text"),
    Column("customer", "category", needs=NEEDS_ROLES, of_people=True),
    Column("agent", "category", needs=NEEDS_ROLES, of_people=True),
    Column("messages", "number"),
    Column(
        FIRST_RESPONSE,
        "number",
        units=("min",),
        note="A first response is the time from a customer's first message to the next by an agent, around the clock. "
        "Bots are left out.",
        needs=f"{NEEDS_EXCHANGES} It also takes agents and customers, whom you can set on the Browse page.",
    ),
    Column("duration", "number", units=("min",), needs=NEEDS_EXCHANGES),
    Column(
        "ending",
        "category",
        note="Unanswered: a customer wrote last, bots aside, and not only to say thanks. "
        "Where there is none, one person alone wrote.",
    ),
    Column("writers", "number", note="Writers are the different people who wrote, bots aside."),
    Column("opened by", "category", of_people=True),
    Column("speaker", "category", of_people=True),
    HOUR,
    Column(TEXT, "text", searched=True),
    Column(IMAGE_TEXT, "text", searched=True),
)

LONGEST_THANKS = 80
_PLEASANTRY = (
    r"(?:awesome|super|good|all|sorted|done|fixed|fair|that|it|i|is|was|now|then|works?|worked|working|helps?"
    r"|helped|helpful|needed|many|so|very|much|really|a lot|again|for|your|the|you|too|quick|fast|reply|response|info"
    r"|checking|(?:good)?bye|have a (?:good|nice|great|lovely) (?:day|one|weekend))(?:['’]s)?\b"
    r"|どうも|ございま(?:す|した)|解決しました|非常|解[决決]|帮助|[你您的了啦]"
)
_GRATITUDE = (
    r"(?:thanks?|thx|ty|ta|cheers|appreciated?|ok(?:ay)?|great|perfect|brilliant|lovely|got it|will do|sounds good"
    r"|fine|alright|noted|understood)\b|ありがとう|助かりました|了解(?:です|しました)|承知しました|[わ分]かりました"
    r"|[谢謝]{2}|[感多][谢謝]|好的|收到|明白|👍|🙏"
)
_ONLY_THANKS = re.compile(rf"(?=.*(?:{_GRATITUDE}))(?:{_GRATITUDE}|{_PLEASANTRY}|[^\w?？])+", re.IGNORECASE | re.DOTALL)


class ConversationRows(BuiltInRows):
    """Loose images are no conversation. A row's time is when it began."""

    def __init__(
        self,
        turns: Turns,
        roles: Ints,
        columns: Sequence[Column],
        fields: Mapping[str, Coded],
        labels: Mapping[str, Labels],
        engine: Engine,
        said_so_far: Mask,
    ) -> None:
        self._turns, self._roles, self._fields, self._engine = turns, roles, fields, engine
        self._said = said_so_far & ~turns.in_files(file.format == "image" for file in turns.files)
        self._measures = {column.name for column in columns if column.type in ("money", "number")}
        self._shared = {column.name for column in columns if column.of_conversation}
        first = self._first_in_each_chat(self._said)
        chats = np.flatnonzero(first >= 0)
        self._chats = chats[np.argsort(turns.moments[first[chats]], kind="stable")]
        self._first = first[self._chats]
        places = np.full(len(turns.titles), -1, np.int32)
        places[self._chats] = np.arange(len(chats))
        self._row_of_turn = np.where(self._said, places[turns.chats], -1)
        self._sizes = np.bincount(self._row_of_turn[self._said], minlength=len(chats))
        super().__init__(len(chats), columns, labels)

    def row_with(self, place: int, cells: Mapping[str, Cell]) -> Row:
        turns, first = self._turns, self._first[place]
        own = slice(*turns.starts[self._chats[place] :][:2])
        ids, file = tuple(turns.ids[own][self._said[own]].tolist()), turns.files[turns.sources[first]].name
        return Row(str(self.key(place)[0]), place + 1, turns.times[first].item(), file, ids, cells)

    def key(self, place: int) -> tuple[int, int]:
        return int(self._turns.chat_ids[self._chats[place]]), int(self._sizes[place])

    def cited(self, name: str, place: int) -> int:
        shown_by = self._first if name in self._fields else self._deciding.get(name, self._first)
        return int(self._turns.ids[max(shown_by[place], self._first[place])])

    def holding(self, message_ids: Collection[int]) -> Mask:
        return np.bincount(self._row_of_turn[self._turns.among(message_ids) & self._said], minlength=self.size) > 0

    def message_ids(self, places: Ints) -> Ints:
        return self._turns.ids[np.isin(self._row_of_turn, places)]

    def count_messages(self, places: Ints) -> int:
        return int(self._sizes[places].sum())

    def encode(self, name: str) -> Coded:
        turns, at = self._turns, self._deciding
        if name in self._labels:
            return self._labels[name].coded(turns.chat_ids[self._chats], self._sizes)
        if name in self._fields or name == "speaker":
            coded = (self._fields.get(name) or texts(turns.speakers, turns.names)).moved(self._row_of_turn)
            is_each_message_s = name in self._measures and name not in self._shared
            return coded if is_each_message_s else coded.without_repeats()
        if name in (WHEN, WEEKDAY.name, HOUR.name):
            return time_column(name, turns, self._first)
        if name in ("customer", "agent", "opened by"):
            return texts(np.where(at[name] >= 0, turns.speakers[at[name]], -1), turns.names)
        if name in (FIRST_RESPONSE, "duration"):
            return minutes(turns.seconds_between(at["customer" if name == FIRST_RESPONSE else "opened by"], at[name]))
        if name == "ending":
            return texts(self._endings(), ENDINGS)
        if name == "writers":
            people = texts(np.where(self._roles == BOT, -1, turns.speakers), turns.names).moved(self._row_of_turn)
            return numbers(np.bincount(people.without_repeats().places, minlength=self.size))
        return numbers(self._sizes) if name == "messages" else texts(self._chats, turns.titles)

    @cached_property
    def _deciding(self) -> dict[str, Ints]:
        """For each column, the turn of each row that decides it, or -1."""
        turns, said, roles = self._turns, self._said, self._roles.copy()
        if notes := self._fields.get(PRIVATE_NOTE):  # The customer saw none, so none is an answer.
            private = [code for code, value in enumerate(notes.values) if value == Value("text", YES)]
            roles[notes.places[np.isin(notes.codes, private)]] = -1
        opening = self._first_in_each_chat(said & (roles == CUSTOMER))
        is_later = (opening >= 0)[turns.chats] & (np.arange(len(turns)) > opening[turns.chats])
        response = self._first_in_each_chat(said & (roles == AGENT) & is_later)
        # An agent who wrote first, and was not answered or did not answer, has still had the conversation.
        agent = np.where(response >= 0, response, self._first_in_each_chat(said & (roles == AGENT)))
        found = {
            "customer": opening,
            "agent": agent,
            FIRST_RESPONSE: response,
            "duration": self._last_in_each_chat(said),
            "ending": self._last_in_each_chat(said & ((roles == AGENT) | (roles == CUSTOMER))),
        }
        return {name: own[self._chats] for name, own in found.items()} | {"opened by": self._first}

    def _first_in_each_chat(self, counts: Mask) -> Ints:
        places, found = np.flatnonzero(counts)[::-1], np.full(len(self._turns.titles), -1)
        found[self._turns.chats[places]] = places
        return found

    def _last_in_each_chat(self, counts: Mask) -> Ints:
        places, found = np.flatnonzero(counts), np.full(len(self._turns.titles), -1)
        found[self._turns.chats[places]] = places
        return found

    def _endings(self) -> Ints:
        turns, last = self._turns, self._deciding["ending"]
        by_customer = (last >= 0) & (self._roles[last] == CUSTOMER)
        is_brief = by_customer & (self._deciding[FIRST_RESPONSE] >= 0) & (turns.lengths[last] <= LONGEST_THANKS)
        with Session(self._engine) as session:
            query, brief = select(StoredMessage.id, StoredMessage.text), turns.ids[last[is_brief]].tolist()
            found = rows_among(session, query, StoredMessage.id, brief)
            thanks = turns.among(id_ for id_, text in found if _ONLY_THANKS.fullmatch(text))
        alone = np.bincount(self.coded("speaker").places, minlength=self.size) == 1
        return np.select([last < 0, ~by_customer, thanks[last]], [np.where(alone, 2, 0), 0, 1], 2)
