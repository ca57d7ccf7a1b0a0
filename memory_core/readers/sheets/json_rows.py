"""JSON as a table's rows: finds the list that holds the messages, and gives each value in them a heading."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from memory_core.readers import limits
from memory_core.readers.parsing.html_text import html_text
from memory_core.readers.parsing.message_body import first_text
from memory_core.readers.parsing.unknown_content import is_unseen
from memory_core.readers.sheets import headings
from memory_core.readers.sheets.cells import is_wording
from memory_core.readers.sheets.header import SAMPLE_ROWS
from memory_core.readers.sheets.headings import NESTED, OUTER
from memory_core.readers.sheets.records import Holder

Path = tuple[str, ...]
Record = dict[str, Any]

_ANY = "*"
"""In a path, each value of an object whose keys are ids or titles."""
_MAX_DEPTH = 6
_PIECES = ("parts", "blocks", "segments", "fragments", "lines", "paragraphs", "runs", "chunks")
_REPLIES = ("replies", "children", "thread", "responses")
_OF_ONE_MESSAGE = re.compile(r"attach|react|edit|revision|version|quot|embed|mention|forward|file|link", re.IGNORECASE)
_PEOPLE = re.compile(
    r"user|member|participant|people|person|author|contact|speaker|agent|customer|requester|assignee|staff|actor",
    re.IGNORECASE,
)
_REPEATED = re.compile(r"last|latest|pin|quot", re.IGNORECASE)
_HTML = re.compile(r"\s*<(?:p|div)[\s>].*>\s*", re.DOTALL)
_IDS = ("id", "uuid", "uid", "_id", "key")
_TITLES = ("title", "subject", "name", "topic")


def flat(record: Record, above: str = "", depth: int = 1) -> dict[str, str]:
    """`{"author": {"name": ...}}` gives `author.name`. A list gets a name that no role has, unless it holds a text."""
    cells: dict[str, str] = {}
    for name, value in record.items():
        path = f"{above}{name}".strip()
        if isinstance(value, str):
            cells[path] = value
        elif isinstance(value, dict) and depth < limits.MAX_FIELD_DEPTH and not (len(value) > 2 and _is_keyed(value)):
            cells |= flat(value, f"{path}.", depth + 1)
        elif isinstance(value, list) and (name in _PIECES or headings.names_a_text(name)) and (text := _joined(value)):
            cells[path] = text
        elif isinstance(value, list | dict):
            cells[f"{NESTED}{path}"] = "…" if value else ""
        elif value is not None:
            cells[path] = str(value)
    return cells


def _joined(piece: Any, depth: int = 0) -> str:
    """A text that is given in pieces, as strings or as blocks such as `{"type": "text", "text": ...}`."""
    if depth > _MAX_DEPTH:
        return ""
    if isinstance(piece, list):
        texts = [text for inner in piece if (text := _joined(inner, depth + 1))]
        are_runs = any(text[0] == " " or text[-1] == " " for text in texts)
        return ("" if are_runs else "\n").join(texts)
    if isinstance(piece, dict) and not is_unseen(piece) and not _heading(piece, "speaker"):
        keys = [key for key in ("text", "content", "value", *_PIECES) if key in piece] or (
            list(piece) if len(piece) == 1 else []
        )
        return _joined(piece[keys[0]], depth + 1) if keys else ""
    return piece if isinstance(piece, str) else ""


def _heading(names: Iterable[str], role: str) -> str | None:
    listed = list(names)
    ranked = headings.ranked(listed, role)
    if role == "speaker":
        ranked += [at for at, name in enumerate(listed) if headings.names_a_person(name)]
    return listed[ranked[0]] if ranked else None


def path_name(path: Path) -> str:
    return ".".join(path) or "."


def lists_in(records: Iterable[Record]) -> dict[Path, list[dict[str, str]]]:
    """The first rows of each list of objects that has any words, and those of the top."""
    found: dict[Path, list[dict[str, str]]] = defaultdict(list)

    def visit(record: Record, path: Path, is_row: bool) -> None:
        if is_row and len(found[path]) < SAMPLE_ROWS:
            found[path].append(flat(record))
        if len(path) < _MAX_DEPTH and len(found) < limits.MAX_FIELDS:
            is_keyed = _is_keyed(record)
            for key, value in islice(record.items(), SAMPLE_ROWS):
                for inner in _objects(value)[:SAMPLE_ROWS]:
                    visit(inner, (*path, _ANY if is_keyed else key), is_keyed or isinstance(value, list))

    for record in records:
        visit(record, (), True)
    return {path: rows for path, rows in found.items() if not path or _words(rows)}


def _objects(value: Any) -> list[Record]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _is_keyed(record: Record) -> bool:
    """Whether its values are all alike, so that its keys are data."""
    values = [value for value in islice(record.values(), SAMPLE_ROWS) if value]
    if not any(isinstance(value, dict) for value in values):  # A title or a date may stand beside lists.
        values = [value for value in values if isinstance(value, list)]
    firsts = [_objects(value)[:1] for value in values]
    if len(firsts) < 2 or not all(firsts):
        return False
    keys = [set(first) for [first] in firsts]
    return all(2 * len(own & keys[0]) > len(own | keys[0]) for own in keys)


def _words(rows: list[dict[str, str]]) -> int:
    cells = {
        cell for row in rows for name, cell in row.items() if is_wording(cell[:200]) or headings.names_a_text(name)
    }
    return sum(map(len, cells))


def likeliest(lists: dict[Path, list[dict[str, str]]], is_top_a_chat: bool) -> Path:
    """Messages have writers and times, and most of a chat's words."""

    def names(path: Path) -> set[str]:
        return {name for row in lists.get(path, ()) for name in row}

    def fit(path: Path) -> tuple[bool, int]:
        return bool(_heading(names(path), "text") and _heading(names(path), "speaker")), _words(lists[path])

    inner = [path for path in lists if path and not _belongs_above(path, lists)]
    if not is_top_a_chat:
        talk = [path for path in inner if not _OF_ONE_MESSAGE.search(path[-1]) and not _PEOPLE.search(path[-1])]
        return max([(), *(talk or inner)], key=fit) if lists else ()
    if {"speaker", "text"} <= {name.lower() for name in names(())}:
        return ()
    wordier = [path for path in inner if _heading(names(path), "text") and fit(path)[1] > fit(())[1]]
    inner = [path for path in inner if fit(path)[0] or (path in wordier and not fit(())[0])]
    return max((path for path in inner if not any(map(_OF_ONE_MESSAGE.search, path))), key=fit, default=())


def passed_over(lists: dict[Path, list[dict[str, str]]], chosen: Path) -> list[Path]:
    """The lists beside the chosen one that seem to hold messages too."""
    beside = [path for path in lists if path[: len(chosen)] != chosen and chosen[: len(path)] != path]
    return [path for path in beside if _heading(lists[path][0], "text") and _heading(lists[path][0], "speaker")]


def _belongs_above(path: Path, lists: dict[Path, list[dict[str, str]]]) -> bool:
    """The pieces of a text are read as that text, and replies along with what they answer."""
    if any(".".join(path[at:]) in row for at in range(len(path)) for row in lists.get(path[:at], ())):
        return True
    text = _heading(lists[path][0], "text")
    return path[-1] in _REPLIES and any(text in row for row in lists.get(path[:-1], ()))


@dataclass(slots=True)
class JsonRow:
    cells: dict[str, str]
    record: Record
    holder: Holder | None = None


class Walk:
    """One pass over a file's records. `sample` holds the first rows at `path`."""

    def __init__(self, path: Path, sample: list[dict[str, str]]) -> None:
        self._path = path
        names = list(dict.fromkeys(name for row in sample for name in row))
        self._headings = {role: _heading(names, role) for role in ("text", "speaker", "time")}
        self._has_replies = not {"speaker", "text"} <= {name.lower() for name in names} or bool(path)
        self._holders = count()
        self._people: dict[str, str] = {}

    def rows(self, record: Record) -> Iterable[JsonRow]:
        if not self._path and record.keys().isdisjoint(_REPLIES):
            return [JsonRow(flat(record), record)]
        return self._below(record, self._path, None, {}, "")

    def _below(self, record: Record, path: Path, holder: Holder | None, outer: Record, key: str) -> Iterator[JsonRow]:
        if not path:
            yield from self._thread(record, holder, outer, None, 0)
            return
        self._people |= _people_in(record)
        passed = dict | list if path[0] == _ANY else list
        own = {name: value for name, value in record.items() if name != path[0] and not isinstance(value, passed)}
        own = {name: value for name, value in own.items() if not self._lists_people(value)}
        chat_id, title = _id_of(own), first_text(own, *_TITLES) or key
        if chat_id or title or (len(path) == 1 and not (holder and (holder.id or holder.title))):
            holder, outer = Holder(next(self._holders), chat_id, title), own
        elif len(path) == 1:
            outer = outer | own
        inside = record.get(path[0])
        if len(path) == 1 or (len(path) == 2 and isinstance(inside, dict)):
            listed = inside.get(path[1]) if isinstance(inside, dict) and len(path) == 2 else inside
            yield from self._opener(own, _objects(listed), holder, outer)
        for name, value in record.items() if path[0] == _ANY else [("", inside)]:
            if name and len(path) == 1 and isinstance(value, list) and not chat_id:
                holder = Holder(next(self._holders), "", name)
            for inner in _objects(value):
                yield from self._below(inner, path[1:], holder, outer, name)

    def _lists_people(self, value: Any) -> bool:
        return isinstance(value, dict) and bool(value) and value.keys() <= self._people.keys()

    def _opener(self, own: Record, listed: list[Record], holder: Holder | None, outer: Record) -> Iterator[JsonRow]:
        """A ticket or a post has its first message beside the list of the others, which may repeat it."""
        inner = [(key, value) for key, value in own.items() if isinstance(value, dict) and not _REPEATED.search(key)]
        for key, post in [("", own), *inner] if self._headings["text"] else []:
            cells = self._named(flat(post))
            text, writer = _heading(cells, "text"), _heading(filter(headings.names_a_writer, cells), "speaker")
            # A channel has a name and a description too, which no one said.
            if text and (writer or (headings.names_a_text(text) and not key)):
                time = cells.get(_heading(cells, "time") or "") or first_text(own, _heading(own, "time") or "")
                said = {"text": cells[text], "speaker": cells.get(writer or "", ""), "time": time}
                outer.pop(key or text, None)
                if _wording(cells[text]) not in ("", *map(_wording, flat(listed[0]).values() if listed else ())):
                    yield self._row({name: said[role] for role, name in self._headings.items() if name}, holder, outer)
                return

    def _thread(
        self, record: Record, holder: Holder | None, outer: Record, answered: str | None, depth: int
    ) -> Iterator[JsonRow]:
        text = self._headings["text"] if self._has_replies and depth < 100 else None
        lists = [key for key in _REPLIES if text and any(text in flat(one) for one in _objects(record.get(key))[:3])]
        own = {key: value for key, value in record.items() if key not in lists} if lists else record
        yield self._row({"reply_to": answered} | own if answered else own, holder, outer)
        for reply in (reply for key in lists for reply in _objects(record[key])):
            yield from self._thread(reply, holder, outer, _id_of(record), depth + 1)

    def _row(self, record: Record, holder: Holder | None, outer: Record) -> JsonRow:
        kept = {name: value for name, value in outer.items() if name not in record}
        cells, text = self._named(flat(record)), self._headings["text"] or ""
        if self._path and text in cells:
            cells[text] = _wording(cells[text])
        return JsonRow(cells | flat(outer, OUTER), record | kept if kept else record, holder)

    def _named(self, cells: dict[str, str]) -> dict[str, str]:
        """With the name that the file's list of people gives for a writer's id."""
        if self._people and (heading := _heading(cells, "speaker")):
            cells.setdefault(f"{heading} name", self._people.get(cells[heading], ""))
        return cells


def _wording(text: str) -> str:
    return html_text(text) if _HTML.fullmatch(text) else text.strip()


def _id_of(record: Record) -> str:
    own = (key for key in record if headings.ranked([key], "conversation") and headings.names_an_id(key))
    return first_text(record, *own, *_IDS)


def _people_in(record: Record) -> dict[str, str]:
    """Names by id, from lists and objects such as `users` and `assignee`."""
    names = {}
    for value in (value for key, value in record.items() if _PEOPLE.search(key)):
        listed = [(None, person) for person in _objects(value)]
        for key, person in listed + (list(value.items()) if isinstance(value, dict) else []):
            cells = flat(person) if isinstance(person, dict) else {"name": first_text({"name": person}, "name")}
            ids = [key] if key else [cell for name, cell in cells.items() if headings.names_an_id(name)][:1]
            called = sorted(filter(headings.names_a_name, cells), key=lambda name: " " not in cells[name])
            called = called or [name for name in cells if name.lower() == "label"]
            if ids and called:
                names[ids[0]] = cells[called[0]]
    return names
