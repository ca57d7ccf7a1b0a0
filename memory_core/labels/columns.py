"""The tables of all messages and all conversations. They are made when first needed, and kept in memory alone."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sqlmodel import Session, col, select

from memory_core.labels import scans
from memory_core.labels.notes import who_labelled
from memory_core.labels.scans import Per, Scan
from memory_core.language.matching import Keywords
from memory_core.store.archive import Archive
from memory_core.store.fields import fields_version
from memory_core.store.finder import Finder
from memory_core.store.label_models import ScanLabel
from memory_core.store.models import Attachment, MessageField, Setting, StoredMessage, Work
from memory_core.store.scope import Scope
from memory_core.tables.builtin import conversation_table, message_table
from memory_core.tables.builtin.answering import answers_among
from memory_core.tables.builtin.cells import BuiltInRows, Labels
from memory_core.tables.builtin.conversation_table import CONVERSATIONS, FIRST_RESPONSE, ConversationRows
from memory_core.tables.builtin.fields import Field, load_fields
from memory_core.tables.builtin.message_table import ANSWER_TOPIC, IMAGE_TEXT, MESSAGES, TEXT, MessageRows
from memory_core.tables.builtin.roles import BOT, OWNER, ROLES, Role, Roles, assign_roles, chosen_roles, likely_owner
from memory_core.tables.builtin.turns import Turns, load_turns
from memory_core.tables.catalogue import collector_paused, extent
from memory_core.tables.operations import PERIODS
from memory_core.tables.people import main_name, main_names
from memory_core.tables.rows import Ints, Rows
from memory_core.tables.table import WEEKDAY, WHEN, Column, Mentions, Table

TABLE_OF: dict[Per, str] = {"message": MESSAGES, "conversation": CONVERSATIONS}
# A ticket or a chat with an AI is about one thing. A channel or a family chat is about many.
LONGEST_WITH_ONE_SUBJECT = 40
FEWEST_TO_COMPARE = 6
_RESTS_ON_ROLES = ("role", "customer", "agent", "ending", FIRST_RESPONSE)
_GUESSED = "Agents, customers and bots are guessed, unless you have set them on the Browse page."
# A file's column takes the place of a worked-out one of its name, but not of these.
_NEEDED = {WHEN, TEXT, IMAGE_TEXT, ANSWER_TOPIC, WEEKDAY.name, "speaker", "conversation", "role", "images", *PERIODS}


@dataclass
class _Loaded:
    version: tuple[Any, ...]
    turns: Turns
    fields: list[Field]
    roles: Roles
    rows: dict[str, BuiltInRows] = field(default_factory=dict)
    labelled: object = None
    """How the labels stood when the rows were made."""

    @cached_property
    def roles_by_name(self) -> dict[str, Role]:
        turns, roles = self.turns, self.roles.of_turns
        at = turns.entrances[roles[turns.entrances] >= 0]
        pairs = dict(zip(turns.speakers[at].tolist(), roles[at].tolist(), strict=True))
        return {turns.names[speaker]: ROLES[role] for speaker, role in pairs.items()}


_loaded: WeakKeyDictionary[Archive, _Loaded] = WeakKeyDictionary()
_loading = threading.RLock()


class BuiltInTables:
    """The tables as one question may see them."""

    def __init__(self, archive: Archive, session: Session, scope: Scope, as_of: date | None = None) -> None:
        self._archive = archive
        self.session = session
        self._scope = scope
        self._as_of = as_of
        self._tables: dict[str, Table] = {}
        self._found: dict[tuple[str, str], Mentions] = {}

    @cached_property
    def scans(self) -> dict[int, Scan]:
        return scans.saved_scans(self.session)

    @cached_property
    def main_names(self) -> dict[str, str]:
        return main_names(self.session)

    @cached_property
    def fields(self) -> list[Field]:
        """The files' own columns. Where there are none, no message is read to find that out."""
        return self._current.fields if self.session.exec(select(MessageField.name).limit(1)).first() else []

    @cached_property
    def outlines(self) -> dict[str, Table]:
        """With their columns and no rows."""
        return {
            name: Table(name, f"Every {per}.", self._columns(per), (), noun=per, find=self._find)
            for per, name in TABLE_OF.items()
        }

    @property
    def turns(self) -> Turns:
        """Of the whole archive, whatever the scope."""
        return self._current.turns

    @property
    def roles_of_turns(self) -> Ints:
        return self._current.roles.of_turns

    @property
    def lacks_vectors(self) -> bool:
        waiting = select(Work.message_id).where(col(Work.stage).in_(["keywords", "vectors"]))
        return self.session.exec(waiting.limit(1)).first() is not None

    @property
    def roles(self) -> dict[str, Role]:
        """Of those who have one."""
        return self._current.roles_by_name

    @property
    def role_column(self) -> str | None:
        return self._current.roles.field if self.fields else None

    @cached_property
    def role_names(self) -> dict[str, Role]:
        """The file's own word for each role, where it has just one."""
        own = next((one.coded for one in self.fields if one.column.name == self.role_column), None)
        if own is None:
            return {}
        pairs = np.unique([own.codes, self._current.roles.of_turns[own.places]], axis=1).T.tolist()
        roles = [role for _, role in pairs]
        return {own.values[code].written: ROLES[role] for code, role in pairs if role >= 0 and roles.count(role) == 1}

    @cached_property
    def owner(self) -> str | None:
        """Who "I" is."""
        chosen = self.session.get(Setting, OWNER)
        if chosen:
            return main_name(chosen.value, self.main_names)
        likely = likely_owner(self.turns)
        return None if self.roles.get(likely or "") in ("agent", "bot") else likely

    @property
    def is_a_desk(self) -> bool:
        return {"agent", "customer"} <= {*self.roles.values()}

    @cached_property
    def are_tickets(self) -> bool:
        sizes = np.diff(self.turns.starts)
        return len(sizes) >= FEWEST_TO_COMPARE and bool(np.median(sizes) <= LONGEST_WITH_ONE_SUBJECT)

    @property
    def usual_row(self) -> Per:
        """What is counted or labelled when nobody says which."""
        return "conversation" if self.are_tickets else "message"

    @property
    def is_filtered(self) -> bool:
        return self._scope != Scope()

    def anew(self) -> "BuiltInTables":
        """For after the labels have changed."""
        return BuiltInTables(self._archive, self.session, self._scope, self._as_of)

    def table(self, name: str) -> Table:
        """A conversation is kept whole if any of its messages is in scope, except for what came after `as_of`."""
        if name not in self._tables:
            source, allowed = self._source(name), self._in_scope
            places = np.arange(source.size) if allowed is None else np.flatnonzero(source.holding(allowed))
            rows = Rows(source, places.astype(np.int32))
            self._tables[name] = replace(self.outlines[name], rows=rows, main_names=self.main_names)
        return self._tables[name]

    @cached_property
    def _in_scope(self) -> set[int] | None:
        conditions = self._scope.conditions()
        return set(self.session.exec(select(StoredMessage.id).where(*conditions))) if conditions else None

    @cached_property
    def _current(self) -> _Loaded:
        session, names = self.session, self.main_names
        chosen = {main_name(speaker, names): role for speaker, role in chosen_roles(session).items()}
        extents = [extent(session, table) for table in (StoredMessage, Attachment)]
        version = (*extents, fields_version(session), names, chosen, self.scans)
        with _loading, collector_paused():
            if (known := _loaded.get(self._archive)) is None or known.version != version:
                is_same = known is not None and known.version[:-2] == version[:-2]
                turns = known.turns if known and is_same else load_turns(session, names)
                fields = load_fields(session, turns)
                roles = assign_roles(turns, fields, chosen)
                known = _loaded[self._archive] = _Loaded(version, turns, self._renamed(fields, roles), roles)
            return known

    def _renamed(self, fields: Iterable[Field], roles: Roles) -> list[Field]:
        """Apart from any other column, and without the commas that divide two groupings."""
        taken, renamed = {*_NEEDED, *(scan.name for scan in self.scans.values())}, []
        for one in fields:
            name = " ".join(one.column.name.replace(",", " ").split())
            if one.column.name == roles.field and {value.written.lower() for value in one.coded.values} <= {*ROLES}:
                continue  # The column of roles says just the same.
            while name in taken:
                name += " (file)"
            taken.add(name)
            aliases = (one.column.name,) * (name != one.column.name)
            renamed.append(replace(one, column=replace(one.column, name=name, aliases=aliases)))
        return renamed

    def _columns(self, per: Per) -> tuple[Column, ...]:
        kept = [one.column for one in self.fields]
        replaced = {column.name.casefold() for column in kept} - _NEEDED
        origin = f"Roles are by the file's “{self.role_column}”." if self.role_column else _GUESSED
        own = [
            replace(column, note=f"{column.note} {origin}".strip()) if column.name in _RESTS_ON_ROLES else column
            for column in (message_table if per == "message" else conversation_table).COLUMNS
            if column.name not in replaced
        ]
        return (*self._label_columns(per), *own[:4], *kept, *own[4:])

    def _source(self, name: str) -> BuiltInRows:
        loaded, per = self._current, "message" if name == MESSAGES else "conversation"
        cuts = self._as_of if name == CONVERSATIONS else None
        labelled = extent(self.session, ScanLabel)
        with _loading:
            if loaded.labelled != labelled:
                loaded.labelled, loaded.rows = labelled, {}
            if not cuts and name in loaded.rows:
                return loaded.rows[name]
            turns, fields = loaded.turns, {one.column.name: one.coded for one in loaded.fields}
            labels = {
                scan.name: Labels(self._archive.engine, id_, at_any_size=scan.kind == "themes")
                for id_, scan in self.scans.items()
                if scan.per == per
            }
            parts = turns, loaded.roles.of_turns, self.outlines[name].columns, fields, labels, self._archive.engine
            if cuts:
                return ConversationRows(*parts, turns.times.astype("datetime64[D]") <= np.datetime64(cuts))
            rows = MessageRows(*parts) if name == MESSAGES else ConversationRows(*parts, np.ones(len(turns), bool))
            return loaded.rows.setdefault(name, rows)

    def _find(self, column: str, words: str) -> Mentions:
        if (column, words) not in self._found:
            finder, wanted = Finder(self.session, images_only=column == IMAGE_TEXT), Keywords.parse(words)
            turns, by_bots, mentions = self.turns, self._current.roles.of_turns == BOT, finder.matching(wanted)
            ids = self._within_scope(mentions)
            forms = finder.forms(wanted, ids)
            if column == ANSWER_TOPIC:  # An answer counts even if the filters leave out its question.
                ids = self._within_scope(answers_among(self.session, turns, by_bots, mentions))
            self._found[column, words] = Mentions(ids, forms, set(turns.ids[turns.among(ids) & by_bots].tolist()))
        return self._found[column, words]

    def _within_scope(self, ids: set[int]) -> set[int]:
        return ids if self._in_scope is None else ids & self._in_scope

    def _label_columns(self, per: Per) -> list[Column]:
        own = {id_: scan for id_, scan in self.scans.items() if scan.per == per}
        return [Column(scan.name, "category", note=self._notes[id_], labelled=True) for id_, scan in own.items()]

    @cached_property
    def _notes(self) -> dict[int, str]:
        return {id_: who_labelled(self.session, id_, scan) for id_, scan in self.scans.items()}
