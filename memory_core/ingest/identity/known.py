"""Finds and loads the stored chats that a file's chats might be."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import count
from typing import Any

from sqlalchemy import String, bindparam, cast, exists, extract, func, or_
from sqlmodel import Session, col, select

from memory_core.ingest.contents import Contents
from memory_core.ingest.identity.entries import WORDS_KEPT, Chat, Entry, Origin, Outline
from memory_core.ingest.identity.pairing import LEAST_SHARED
from memory_core.readers import Certainty, KnownBy
from memory_core.store.batches import among, rows_among, rows_for
from memory_core.store.marks import in_utc
from memory_core.store.messages import in_order, with_zone
from memory_core.store.models import Conversation, ForgottenChat, Holding, StoredMessage, StoredSource

# What more chats than this hold, such as a bot's greeting, points to none of them.
MOST_HOLDERS = 50
# Of many chats with one key, or files with one signature, so many are always looked at.
LATEST = 3
_MAPPINGS = 10
# Of a longer chat, only the days that the file covers are loaded.
LOADED_WHOLE = 2000
_MARGIN = timedelta(days=2)
_MESSAGE = StoredMessage
_COLUMNS: tuple[Any, ...] = (
    *(_MESSAGE.conversation_id, _MESSAGE.id, _MESSAGE.fingerprint, _MESSAGE.mark, _MESSAGE.source_id),
    *(_MESSAGE.order_time, _MESSAGE.time, _MESSAGE.utc_offset, _MESSAGE.speaker, _MESSAGE.external_id, _MESSAGE.edited),
    func.substr(_MESSAGE.text, 1, WORDS_KEPT).label("words"),
)
_OF_A_SOURCE = "id", "file", "format", "contents", "headings", "signature", "corrections", "date_order", "certainty"

# Built once, since an import may have thousands of small files.
_ORIGINS = among(select(*(getattr(StoredSource, name) for name in _OF_A_SOURCE)), StoredSource.id)
_ANYTHING = select(exists(select(Conversation.id)) | exists(select(ForgottenChat.id)))
_SERIES = select(StoredSource.id).where(StoredSource.signature == bindparam("signature"))
_LATEST_OF_SERIES = _SERIES.order_by(col(StoredSource.id).desc()).limit(LATEST)
_IS_DOUBTED = col(StoredSource.certainty) < int(Certainty.PROVEN)
_DOUBTED_OF_SERIES = _SERIES.where(_IS_DOUBTED, StoredSource.date_order != bindparam("order"))
_ANY_DOUBTED = select(StoredSource.id).where(_IS_DOUBTED).limit(1)
_CHOSEN = cast(col(StoredSource.corrections), String)
_MAPPED = (
    select(func.max(StoredSource.id))
    .where(StoredSource.format == bindparam("format"), col(StoredSource.corrections).is_not(None))
    .where(or_(*(_CHOSEN.contains(f'"{name}":') for name in ("pattern", "records", "columns"))))
    .group_by(_CHOSEN)
    .order_by(func.max(StoredSource.id).desc())
    .limit(_MAPPINGS)
)
# An index cannot serve `!=`.
_DIVIDED_OTHERWISE = select(
    exists().where(col(Conversation.division) < bindparam("ours"))
    | exists().where(col(Conversation.division) > bindparam("ours"))
)
_BY_KEY = [among(select(column, Conversation.id), column) for column in (Conversation.key, Conversation.given_key)]
_CHATS = among(select(Conversation.id, Conversation.key, Conversation.name, Conversation.given_key), Conversation.id)
_COMMON_MARKS = among(
    select(_MESSAGE.mark).group_by(col(_MESSAGE.mark)).having(func.count() > MOST_HOLDERS), _MESSAGE.mark
)
_HOLDERS_OF_MARKS = (
    among(select(_MESSAGE.mark, _MESSAGE.conversation_id).distinct(), _MESSAGE.mark),
    among(select(Holding.mark, _MESSAGE.conversation_id).join(_MESSAGE).distinct(), Holding.mark),
)
_HOLDERS_OF_FINGERPRINTS = among(select(_MESSAGE.fingerprint, _MESSAGE.conversation_id), _MESSAGE.fingerprint)
_EARLIER_MARKS = among(
    select(Holding.message_id, Holding.mark).where(col(Holding.mark).is_not(None)).distinct(), Holding.message_id
)


def origins_of(session: Session, ids: Iterable[int]) -> dict[int, Origin]:
    return {
        row.id: Origin(
            **row._asdict()
            | {
                "contents": Contents.model_validate(row.contents),
                "corrections": row.corrections or {},
                "certainty": Certainty(Certainty.PROVEN if row.certainty is None else row.certainty),
            }
        )
        for row in rows_for(session, _ORIGINS, ids)
    }


class Known:
    """The archive's chats and, in a preview, those of the files that would be imported before this one."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._origins: dict[int, Origin] = {}
        self._ids = count(-1, -1)
        self._supposed: dict[int, Chat] = {}
        self._supposed_holders: dict[object, set[int]] = defaultdict(set)
        self._supposed_files: dict[str | None, list[Origin]] = defaultdict(list)

    @property
    def is_empty(self) -> bool:
        return not self._supposed and not self._values(_ANYTHING)[0]

    def of_the_series(self, origin: Origin) -> list[Origin]:
        """Of the files with its signature, the latest, which took over the others' corrections, and any it may mend."""
        if not origin.signature:
            return []
        ids = self._values(_LATEST_OF_SERIES, signature=origin.signature)
        if origin.date_order and origin.certainty > Certainty.GUESSED:
            ids += self._values(_DOUBTED_OF_SERIES, signature=origin.signature, order=origin.date_order)
        self._meet(ids)
        return [*(self._origins[id_] for id_ in ids), *self._supposed_files[origin.signature][-LATEST:]]

    def mapped(self, format: str | None) -> list[Origin]:
        """For each of the user's latest mappings of a format, the last file that was read by it."""
        ids = self._values(_MAPPED, format=format)
        self._meet(ids)
        return [self._origins[id_] for id_ in ids]

    def files_in(self, format: str | None) -> list[Origin]:
        """Those that gave messages, oldest first."""
        supposed = (file for files in self._supposed_files.values() for file in files if file.format == format)
        return [*self._files(col(StoredSource.format) == format), *supposed]

    def namesakes(self, origin: Origin) -> list[Origin]:
        """The stored files that have its name or its signature."""
        return self._files(or_(col(StoredSource.file) == origin.file, col(StoredSource.signature) == origin.signature))

    def _files(self, condition: Any) -> list[Origin]:
        holds_any = exists().where(col(Holding.source_id) == StoredSource.id)
        ids = sorted(self.session.exec(select(StoredSource.id).where(condition, holds_any)))
        self._meet(ids)
        return [self._origins[id_] for id_ in ids]

    def links(self, files: list[Origin]) -> list[tuple[Origin, Origin]]:
        """Each way round, those that share a message whose day and month differ."""
        by_id, time = {file.id: file for file in files}, col(_MESSAGE.time)
        shared = select(Holding.source_id, _MESSAGE.source_id).join_from(Holding, _MESSAGE).distinct()
        shared = shared.where(Holding.source_id != _MESSAGE.source_id, extract("day", time) != extract("month", time))
        pairs = [pair for pair in rows_among(self.session, shared, Holding.source_id, by_id) if pair[1] in by_id]
        return [(by_id[one], by_id[other]) for pair in pairs for one, other in (pair, pair[::-1])]

    def suppose(self, outline: Outline) -> None:
        """From now on it is as if the file had been stored."""
        self._supposed_files[outline.origin.signature].append(outline.origin)
        for chat in (chat for chat in outline.chats.values() if chat.entries):
            id_ = chat.homes[0].id if chat.homes else next(self._ids)
            kept = self._supposed.setdefault(id_, Chat(chat.key, chat.title, chat.known_by, id=id_))
            self._supposed_holders[chat.key].add(id_)
            for entry in (entry for entry in chat.entries if entry.twin is None):
                kept.entries.append(entry)
                for sign in (entry.digest, entry.marks[0]):
                    self._supposed_holders[sign].add(id_)

    def candidates(self, outline: Outline) -> dict[Chat, list[Chat]]:
        chats = list(outline.chats.values())
        keyed = self._by_key([chat.key for chat in chats])
        crowded = {chat for chat in chats if len(keyed[chat.key]) > LATEST}
        # An export with the chat's id may follow one without it.
        has_nameless = any(chat.known_by is KnownBy.ID for chat in chats) and self._has_nameless(chats[0].kind)
        sought = {KnownBy.OPENING, *([KnownBy.ID] if has_nameless or outline.origin.has_unique_ids else [])}
        named = {chat for chat in chats if chat.has_two_tools and chat.known_by is KnownBy.NAME}
        wider = crowded | named
        sharing, unoriginal = self._sharing([chat for chat in chats if chat.known_by in sought or chat in wider])
        for chat in (chat for chat in chats if chat.has_two_tools and chat.key in sharing):
            sharing[chat.key] += self._called(chat.title)  # Marks differ where the clocks do.
        for chat in crowded:  # Thousands of transcripts may have one greeting, and every day's file a ticket 1.
            ids = keyed[chat.key]
            same_size = self._of_size(ids, len(chat.entries)) if chat in unoriginal else []
            keyed[chat.key] = sorted({*ids[-LATEST:], *same_size, *set(ids).intersection(sharing[chat.key])})
        stored = self._chats({id_ for found in (keyed, sharing) for ids in found.values() for id_ in ids})
        found = {}
        for chat in chats:
            others = (stored[id_] for id_ in sharing.get(chat.key, ()) if stored[id_].kind == chat.kind)
            if chat in named:
                others = (one for one in others if chat.is_from_the_other_tool(one))
            elif not outline.origin.has_unique_ids:
                others = (one for one in others if KnownBy.OPENING in (chat.known_by, one.known_by))
            found[chat] = list(dict.fromkeys([*(stored[id_] for id_ in keyed.get(chat.key, ())), *others]))
        self._load(found, outline.origin)
        return found

    def divided_otherwise(self, outline: Outline) -> Iterator[tuple[dict[Entry, int], dict[int, int]]]:
        """Stored tables that may have its unknown rows: each row's conversation, and the divisions that differ."""
        session, division = self.session, col(Conversation.division)
        if (ours := outline.origin.division) is None or not self._values(_DIVIDED_OTHERWISE, ours=ours)[0]:
            return
        free = {mark: entry for entry in outline.entries if not entry.twin for mark in entry.marks}
        held = select(Holding.source_id, _MESSAGE.mark).join_from(Holding, _MESSAGE).join(Conversation)
        votes: Counter[int] = Counter()
        for source_id, mark in rows_among(session, held.where(division != ours).distinct(), _MESSAGE.mark, free):
            votes[source_id] += LEAST_SHARED if free[mark].time else 1
        for source_id, weight in votes.most_common(MOST_HOLDERS):
            if weight < min(LEAST_SHARED, len(free)) or all(entry.twin for entry in free.values()):
                return
            rows = select(Holding.message_id, Conversation.id, division).join_from(Holding, _MESSAGE).join(Conversation)
            # What 0.1.0 counted as duplicates has no line, and came before the rest.
            rows = rows.order_by(col(Holding.line).is_not(None), col(Holding.id))
            found = session.exec(rows.where(Holding.source_id == source_id)).all()
            entries = {entry.id: entry for own in self.entries({row[0] for row in found}).values() for entry in own}
            others = {chat: theirs for _, chat, theirs in found if theirs is not None and theirs != ours}
            yield {entries[id_]: chat for id_, chat, _ in found}, others

    def _values(self, query: Any, **parameters: Any) -> list[Any]:
        return list(self.session.connection().scalars(query, parameters))

    def _has_nameless(self, kind: str) -> bool:
        key = col(Conversation.given_key)
        nameless = select(Conversation.id).where(key >= kind, key.startswith(kind, autoescape=True))
        return kind != "images" and self.session.exec(nameless.limit(1)).first() is not None

    def _by_key(self, keys: Collection[Any]) -> dict[str, list[int]]:
        found = {key: set(self._supposed_holders.get(key, ())) for key in keys}
        for query in _BY_KEY:
            for key, id_ in rows_for(self.session, query, keys):
                found[key].add(id_)
        return {key: sorted(ids) for key, ids in found.items()}

    def _called(self, title: str) -> list[int]:
        stored = self.session.exec(select(Conversation.id).where(Conversation.name == title))
        return [*stored, *(id_ for id_, chat in self._supposed.items() if chat.title == title)]

    def _of_size(self, ids: list[int], size: int) -> list[int]:
        chat_id = col(_MESSAGE.conversation_id)
        stored = rows_among(self.session, select(chat_id).group_by(chat_id).having(func.count() == size), chat_id, ids)
        return [*stored, *(id_ for id_ in ids if id_ < 0 and len(self._supposed[id_].entries) == size)]

    def _sharing(self, chats: list[Chat]) -> tuple[dict[str, list[int]], set[Chat]]:
        """For each, the chats that may hold some of its messages, those with most first. And those with no new one."""
        holders: dict[object, set[int]] = defaultdict(set)
        marks = {mark for chat in chats for entry in chat.entries for mark in entry.marks}
        firsts: set[Any] = {f"{entry.digest}.1" for chat in chats for entry in chat.entries}
        common = {mark for (mark,) in rows_for(self.session, _COMMON_MARKS, marks)}
        for query in _HOLDERS_OF_MARKS:
            for mark, id_ in rows_for(self.session, query, marks - common):
                holders[mark].add(id_)
        for first, id_ in rows_for(self.session, _HOLDERS_OF_FINGERPRINTS, firsts):
            holders[first.partition(".")[0]].add(id_)
        found, unoriginal = {}, set()
        for chat in chats:
            votes: Counter[int] = Counter()
            for sign in {sign for entry in chat.entries for sign in (entry.digest, *entry.marks)}:
                for ids in (holders.get(sign, ()), self._supposed_holders.get(sign, ())):
                    votes.update(ids if len(ids) <= MOST_HOLDERS else ())
            found[chat.key] = sorted(votes, key=lambda id_: (-votes[id_], id_))[:MOST_HOLDERS]
            own = (entry.marks[0] for entry in chat.entries)
            if all(mark in common or mark in holders or mark in self._supposed_holders for mark in own):
                unoriginal.add(chat)
        return found, unoriginal

    def _chats(self, ids: set[int]) -> dict[int, Chat]:
        chats = {id_: Chat(c.key, c.title, c.known_by, id=id_) for id_ in ids if (c := self._supposed.get(id_))}
        for id_, key, name, given_key in rows_for(self.session, _CHATS, ids):
            chats[id_] = Chat(given_key or key, name, KnownBy.OPENING if given_key else None, id=id_)
        return chats

    def _load(self, found: dict[Chat, list[Chat]], origin: Origin) -> None:
        askers: dict[Chat, list[Entry]] = defaultdict(list)
        for chat, candidates in found.items():
            for candidate in candidates:
                askers[candidate] += chat.entries
        if not askers:
            return
        chats = {chat.id: chat for chat in askers}
        for id_, entries in self._entries(list(self._rows(askers, origin))).items():
            chats[id_].entries = entries
        for id_ in chats.keys() & self._supposed.keys():
            chats[id_].entries += self._supposed[id_].entries
            if all(entry.time for entry in chats[id_].entries):
                chats[id_].entries.sort(key=lambda entry: in_utc(entry.time or datetime.min))

    def entries(self, message_ids: Iterable[int]) -> dict[int, list[Entry]]:
        """By conversation, in order."""
        rows = rows_among(self.session, select(*_COLUMNS), _MESSAGE.id, message_ids)
        return self._entries(sorted(rows, key=lambda row: (row.order_time, row.id)))

    def _entries(self, rows: list[Any]) -> dict[int, list[Entry]]:
        self._meet({row.source_id for row in rows})
        earlier: dict[int, list[int]] = defaultdict(list)
        for id_, mark in rows_for(self.session, _EARLIER_MARKS, [row.id for row in rows]):
            earlier[id_].append(mark)
        entries = defaultdict(list)
        for row in rows:
            digest, marks = row.fingerprint.partition(".")[0], (row.mark, *earlier.get(row.id, ()))
            said = with_zone(row.time, row.utc_offset), row.speaker, row.external_id, row.words, row.edited
            entries[row.conversation_id].append(Entry(digest, marks, *said, self._origins[row.source_id], row.id))
        return entries

    def _rows(self, askers: dict[Chat, list[Entry]], origin: Origin) -> Iterator[Any]:
        session, query, chat_id = self.session, in_order(select(*_COLUMNS)), col(_MESSAGE.conversation_id)
        if origin.format == "image":  # Loose images are all one conversation, and known by their bytes.
            firsts = [f"{entry.digest}.1" for entries in askers.values() for entry in entries]
            yield from session.exec(query.where(col(_MESSAGE.fingerprint).in_(firsts)))
            return
        whole = {chat.id for chat in askers}
        sizes = select(chat_id, func.count()).group_by(chat_id).having(func.count() > LOADED_WHOLE)
        long = {id_ for id_, _ in rows_among(session, sizes, chat_id, whole)}
        for chat, entries in askers.items():
            if chat.id in long and (span := _span(entries)) and self._reads_dates_alike(chat, entries, span):
                whole.remove(chat.id)
                time = col(_MESSAGE.time)
                yield from session.exec(query.where(chat_id == chat.id, or_(time.between(*span), time.is_(None))))
        yield from rows_among(session, query, chat_id, whole)

    def _reads_dates_alike(self, chat: Chat, entries: list[Entry], span: tuple[datetime, datetime]) -> bool:
        files = select(_MESSAGE.source_id).where(_MESSAGE.conversation_id == chat.id).distinct()
        origin = entries[0].origin
        if origin.certainty is Certainty.PROVEN:  # A chat may have thousands of daily files, and none in doubt.
            is_any_lowered = any(one.certainty < Certainty.PROVEN for one in self._origins.values())
            if not is_any_lowered and not self._values(_ANY_DOUBTED):
                return True
        ids = self.session.exec(files).all()
        self._meet(ids)
        doubted = {id_ for id_ in ids if origin.is_in_doubt_beside(self._origins[id_])}
        if any(origin.may_be_misread_beside(self._origins[id_]) for id_ in doubted):
            return False
        marks = {mark for entry in entries for mark in entry.marks} if doubted else ()
        elsewhen = files.where(~col(_MESSAGE.time).between(*span))
        return doubted.isdisjoint(rows_among(self.session, elsewhen, _MESSAGE.mark, marks))

    def _meet(self, source_ids: Iterable[int]) -> None:
        self._origins |= origins_of(self.session, set(source_ids) - self._origins.keys())


def _span(entries: list[Entry]) -> tuple[datetime, datetime] | None:
    times = [in_utc(entry.time) for entry in entries if entry.time]
    if not times or entries[0].origin.has_branches:
        return None
    return max(min(times), datetime.min + _MARGIN) - _MARGIN, min(max(times), datetime.max - _MARGIN) + _MARGIN
