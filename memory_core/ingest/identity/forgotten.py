"""Knows a forgotten message in a later export, by salted hashes that hold none of its words, names or times."""

import hashlib
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count

from sqlalchemy import exists, func, insert
from sqlmodel import Session, col, select

from memory_core.ingest.identity.entries import Chat, Entry, Outline
from memory_core.ingest.identity.known import MOST_HOLDERS, Known
from memory_core.ingest.identity.overlap import PLENTY_TIMED, PLENTY_UNTIMED
from memory_core.ingest.identity.pairing import LEAST_SHARED
from memory_core.readers import Certainty, KnownBy
from memory_core.store.archive import setting_in
from memory_core.store.batches import delete_among, rows_among
from memory_core.store.marks import in_utc, mark_of
from memory_core.store.models import Conversation, ForgottenChat, ForgottenSign, Setting, StoredMessage

SALT = "forgetting salt"
_BY_PLACE, _BY_SPEAKER, _BY_WORDS, _BY_ID, _BY_TIME = _RANKS = range(5)
_BY_ROW = 5

Hits = dict[Entry, int]
"""The number of the forgotten message that each of a file's is."""


def remember_forgotten(session: Session, message_ids: Collection[int]) -> None:
    """Before they are deleted."""
    if not (salt := _salt(session)):
        session.add(Setting(key=SALT, value=(salt := secrets.token_hex(16))))
    numbers = count((session.exec(select(func.max(ForgottenSign.message))).one() or 0) + 1)
    prints = select(StoredMessage.id, StoredMessage.fingerprint)
    places = dict(rows_among(session, prints, StoredMessage.id, message_ids))
    for id_, entries in Known(session).entries(message_ids).items():
        conversation = session.get_one(Conversation, id_)
        key = _hashed(salt, conversation.given_key or conversation.key)
        said = [(next(numbers), entry, places[entry.id].partition("-")[0]) for entry in entries]
        _remember(session, salt, ForgottenChat(conversation_id=id_, key=key, division=conversation.division), said)


def keep_out_strays(session: Session, outline: Outline) -> None:
    """From now on they are known in this file's conversations too."""
    salt = _salt(session) or ""
    for chat, entries in outline.forgotten_strays.items():
        id_, key = chat.homes[0].id if chat.homes else None, _hashed(salt, chat.key)
        said = [(outline.forgotten[entry], entry, "") for entry in entries]
        _remember(session, salt, ForgottenChat(conversation_id=id_, key=key, division=outline.origin.division), said)


def _remember(session: Session, salt: str, chat: ForgottenChat, said: list[tuple[int, Entry, str]]) -> None:
    if chat.conversation_id:
        known = select(ForgottenChat).where(ForgottenChat.conversation_id == chat.conversation_id)
        chat = session.exec(known).first() or chat
    session.add(chat)
    session.flush()
    rows = [
        {"chat_id": chat.id, "message": number, "sign": sign}
        for number, entry, place in said
        for sign in {_hashed(salt, sign) for sign in _signs(entry, place, is_sought=False)}
    ]
    session.connection().execute(insert(ForgottenSign), rows)


def let_in(session: Session, numbers: Collection[int]) -> None:
    chats = set(rows_among(session, select(ForgottenSign.chat_id).distinct(), ForgottenSign.message, numbers))
    delete_among(session, ForgottenSign.message, numbers)
    delete_among(session, ForgottenChat.id, chats, ~exists().where(col(ForgottenSign.chat_id) == ForgottenChat.id))


class Forgotten:
    """What a file may have of the forgotten messages. Like any message, one is known only within its own chat."""

    def __init__(self, session: Session, outline: Outline) -> None:
        self._session, self._outline = session, outline
        self._salt = _salt(session)
        self._signs: dict[Entry, list[tuple[int, int]]] = {}
        self._holders: dict[int, dict[int, list[int]]] = defaultdict(dict)
        """By sign and then by forgotten chat, the numbers of its messages that have it."""
        if self._salt:
            self._look_up(self._salt)

    def without(self, chat: Chat, stored: Chat) -> Chat:
        """The chat less what was forgotten of a stored one, so that the gaps do not make them look different."""
        if not self._signs or stored.id not in self._of_living:
            return chat
        hits = self._hits(chat.entries, self._of_living[stored.id])
        return replace(chat, entries=[entry for entry in chat.entries if entry not in hits] or chat.entries)

    def find(self) -> Hits:
        """Once the chats have their homes."""
        found: Hits = {}
        claims = []
        for chat in self._outline.chats.values() if self._signs else ():
            free = [entry for entry in chat.entries if not entry.twin]
            for home in (home for home in chat.homes if home.id in self._of_living):
                found |= self._hits([entry for entry in free if entry not in found], self._of_living[home.id])
            free = [entry for entry in free if entry not in found]
            claims += [(self._hits(free, id_), chat, free, id_) for id_ in self._likely(free)]
        taken = {self._of_living.get(home.id) for chat in self._outline.chats.values() for home in chat.homes}
        for hits, chat, free, id_ in sorted(claims, key=lambda claim: (-len(claim[0]), len(claim[2]))):
            if hits and id_ not in taken and found.keys().isdisjoint(hits) and self._is_one(chat, free, hits, id_):
                found |= hits
                taken.add(id_)
        return found | self._strays(found)

    def _strays(self, found: Hits) -> Hits:
        """Those that were forgotten while their table was divided otherwise. For them, all of it is one chat."""
        outline, strays = self._outline, Hits()
        whole, met = Chat("", "", KnownBy.OPENING, outline.entries), set(outline.strays.values())
        free = [entry for entry in outline.entries if not entry.twin and entry not in found]
        for id_, chat in self._chats.items() if outline.origin.division is not None else ():
            if chat.division not in (None, outline.origin.division):
                hits = self._hits(free, id_, [*_RANKS, _BY_ROW], found.values())
                if hits and (chat.conversation_id in met or self._is_one(whole, free, hits, id_)):
                    strays |= hits
                    free = [entry for entry in free if entry not in hits]
        for own in outline.chats.values() if strays else ():
            if entries := [entry for entry in own.entries if entry in strays]:
                outline.forgotten_strays[own] = entries
        return strays

    def _look_up(self, salt: str) -> None:
        signs: dict[Entry, list[tuple[int, int]]] = {}
        occurrences: Counter[str] = Counter()
        for entry in self._outline.entries:
            occurrences[entry.digest] += 1
            place = f"{entry.digest}.{occurrences[entry.digest]}"
            signs[entry] = [(sign[0], _hashed(salt, sign)) for sign in _signs(entry, place, is_sought=True)]
        query = select(ForgottenSign.sign, ForgottenSign.chat_id, ForgottenSign.message).order_by(col(ForgottenSign.id))
        sought = {sign for own in signs.values() for _, sign in own}
        for sign, chat_id, number in rows_among(self._session, query, ForgottenSign.sign, sought):
            self._holders[sign].setdefault(chat_id, []).append(number)
        for entry, own in signs.items():
            if known := [(rank, sign) for rank, sign in own if sign in self._holders]:
                self._signs[entry] = known

    @cached_property
    def _chats(self) -> dict[int, ForgottenChat]:
        ids = {id_ for holders in self._holders.values() for id_ in holders}
        return {chat.id: chat for chat in rows_among(self._session, select(ForgottenChat), ForgottenChat.id, ids)}

    @cached_property
    def _of_living(self) -> dict[int | None, int]:
        """By conversation."""
        return {chat.conversation_id: id_ for id_, chat in self._chats.items() if chat.conversation_id}

    def _likely(self, entries: list[Entry]) -> list[int]:
        holders = (self._holders[sign] for entry in entries for _, sign in self._signs.get(entry, ()))
        votes = Counter(id_ for ids in holders if len(ids) <= MOST_HOLDERS for id_ in ids)
        return [id_ for id_, _ in votes.most_common(MOST_HOLDERS)]

    def _hits(
        self, entries: list[Entry], chat_id: int, ranks: Iterable[int] = _RANKS, known: Iterable[int] = ()
    ) -> Hits:
        """By the surest sign first. A forgotten message is at most one of the file's, so its repeats stay."""
        hits: Hits = {}
        taken = set(known)
        suspects = [entry for entry in entries if entry in self._signs]
        for wanted in ranks:
            for entry in (entry for entry in suspects if entry not in hits):
                signs = (sign for rank, sign in self._signs[entry] if rank == wanted)
                numbers = (number for sign in signs for number in self._holders[sign].get(chat_id, ()))
                if number := next((number for number in numbers if number not in taken), None):
                    hits[entry] = number
                    taken.add(number)
        return hits

    def _is_one(self, chat: Chat, free: list[Entry], hits: Hits, id_: int) -> bool:
        """Whether a file's chat is a forgotten one, where nothing is left of that to compare it with."""
        forgotten = self._chats[id_]
        has_its_key = forgotten.key == _hashed(self._salt or "", chat.key)
        if has_its_key and (chat.has_trusted_key or (chat.is_timed and chat.known_by is KnownBy.NAME)):
            return True
        if forgotten.conversation_id and (chat.homes or self._goes_on_beside(forgotten.conversation_id, chat)):
            return False
        if len(hits) >= (PLENTY_TIMED if chat.is_timed else PLENTY_UNTIMED):
            return True
        number = ForgottenSign.message
        sizes = select(func.min(number), func.max(number), func.count(col(number).distinct()))
        first, last, size = self._session.exec(sizes.where(ForgottenSign.chat_id == id_)).one()
        is_whole = len(hits) == size
        if not chat.is_timed and len(hits) < LEAST_SHARED:
            return has_its_key and is_whole and (len(hits) == len(free) or not forgotten.conversation_id)
        starts_in_it = last in hits.values() and all(entry in hits for entry in free[: len(hits)])
        ends_in_it = first in hits.values() and all(entry in hits for entry in free[-len(hits) :])
        is_most = chat.is_timed and len(hits) >= LEAST_SHARED and 2 * len(hits) > size
        return is_whole or len(hits) == len(free) or starts_in_it or ends_in_it or is_most

    def _goes_on_beside(self, conversation_id: int, chat: Chat) -> bool:
        """Then an export of it would have shared some of those messages."""
        times = [entry.time.replace(tzinfo=None) for entry in chat.entries if entry.time]
        then = select(StoredMessage.id).where(StoredMessage.conversation_id == conversation_id).limit(1)
        return bool(
            times and self._session.exec(then.where(col(StoredMessage.time).between(min(times), max(times)))).first()
        )


def _salt(session: Session) -> str | None:
    return setting_in(session.connection(), SALT)


def _hashed(salt: str, value: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8, key=salt.encode()).digest(), signed=True)


def _signs(entry: Entry, place: str, *, is_sought: bool) -> Iterator[tuple[int, *tuple[object, ...]]]:
    """Each begins with its rank. Archives hold them, and they cannot be made again, so add signs but change none."""
    if entry.origin.format == "image":  # Its name says nothing of its bytes.
        yield _BY_WORDS, entry.digest
        return
    time, speaker = entry.time, entry.speaker
    for order in _orders(entry):
        yield _BY_PLACE, order, speaker, place
        yield _BY_WORDS, order, entry.digest
        for mark in entry.marks:
            yield _BY_SPEAKER, order, speaker, mark, None if time else entry.external_id
            if entry.origin.traits and entry.origin.traits.generic:  # Its speaker may be read from another column.
                yield _BY_ROW, order, mark
        # The rest know it in a wording that the archive never had.
        if entry.external_id:
            yield _BY_ID, order, mark_of(time, entry.external_id), None if time else speaker
        elif time:
            when = _BY_TIME, order, speaker, mark_of(time, ""), time.second, time.microsecond
            is_edit = bool(entry.edited or (entry.origin.traits and entry.origin.traits.times_are_ids))
            # One of the two must be marked as an edit.
            yield *when, is_sought
            if is_edit:
                yield *when, not is_sought


def _orders(entry: Entry) -> Iterable[bool | None]:
    """Marks take 3 April for 4 March. This tells them apart, unless the file may be misread."""
    if not entry.time:
        return [None]
    if entry.origin.date_order and entry.origin.certainty < Certainty.PROVEN:
        return [False, True]
    return {clock.day > clock.month for clock in (entry.time, in_utc(entry.time))}
