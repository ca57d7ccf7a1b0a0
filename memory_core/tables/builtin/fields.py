"""A file's own other columns, each given a type by all its cells together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import func, select
from sqlmodel import Session, col

from memory_core.store.fields import tags_in, value_key
from memory_core.store.models import MessageField
from memory_core.tables.builtin.turns import Turns, in_batches
from memory_core.tables.columns import REPEATS, column_type, converted
from memory_core.tables.records import Value, ValueType
from memory_core.tables.rows import NO_PLACES, Coded, Ints
from memory_core.tables.table import MEASURES, Column
from memory_core.tables.values import conventions_of, read_value
from memory_core.tables.values.currencies import CODES, SIGN, currency_of
from memory_core.tables.values.quantities import UNITS

SAMPLED = 300
MOST_TAGS, MOST_SCORES, FEWEST_CONVERSATIONS = 300, 11, 6
YES, NO = "yes", "no"
_YES_OR_NO = dict.fromkeys("yes y true t 1 1.0 x ✓ ja oui sí はい あり 有 是 ○".split(), YES)  # noqa: SIM905
_YES_OR_NO |= dict.fromkeys("no n false f 0 0.0 nein non いいえ なし 無 否 ×".split(), NO)  # noqa: SIM905
_COUNTS = re.compile(r"\b(?:count|reactions|replies|likes|retweets|votes|upvotes|num|qty|quantity)\b")
_NAMES_THINGS = re.compile(r"(?:\b(?:id|no|nr|number|ref|reference|code|zip|postcode|phone|version)|番号|编号)$")
_HOLDS_TAGS = re.compile(r"\b(?:tags?|labels|topics|categories|keywords|hashtags)\b|タグ|标签")
_TIME_UNITS = {"min": "mins? minutes?", "h": "h hrs? hours?", "s": "s secs? seconds?", "days": "days?", "%": "pct"}


@dataclass(frozen=True)
class Field:
    column: Column
    coded: Coded
    """By the places of the turns. A conversation's value is there for each of its messages."""

    @property
    def names_things(self) -> bool:
        return _NAMES_THINGS.search(heading_words(self.column.name)) is not None


def heading_words(heading: str) -> str:
    """The same for `Wait (min)`, `wait_min` and `waitMin`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+|[%$£€¥]", spaced.casefold()))


def load_fields(session: Session, turns: Turns) -> list[Field]:
    """In the files' order."""
    names = select(col(MessageField.name)).group_by(MessageField.name)
    names = names.order_by(func.min(MessageField.place), MessageField.name)
    found = (_field(session, turns, name) for name in session.connection().scalars(names).all())
    return [field for field in found if len(field.coded.codes)]


def _field(session: Session, turns: Turns, name: str) -> Field:
    texts: dict[str, int] = {}
    places, codes = [NO_PLACES], [NO_PLACES]
    cells = select(col(MessageField.message_id), col(MessageField.value)).where(col(MessageField.name) == name)
    for ids, written in in_batches(session, cells):
        places.append(turns.places_of(ids).astype(np.int32))
        codes.append(np.array([texts.setdefault(text, len(texts)) for text in written], np.int32))
    read = Coded(np.arange(sum(map(len, codes))), np.concatenate(codes), ()).moved(np.concatenate(places))
    kind, cells_of_text, doubted = _typed(name, list(texts), len(read.codes))
    known: dict[Value, int] = {}
    parts = [(code, known.setdefault(value, len(known))) for code, cell in enumerate(cells_of_text) for value in cell]
    # Each different text stands for no value, one, or several tags.
    text_codes, value_codes = np.array(parts, np.int32).reshape(-1, 2).T
    which, own = Coded(text_codes, value_codes, ()).at(read.codes)
    coded = Coded(read.places[which], own, list(known), read.places[np.isin(read.codes, doubted)])
    is_shared = _belongs_to_conversations(name, turns, Coded(read.places, read.codes, ()), coded)
    units = tuple(dict.fromkeys(value.unit for value in known)) if kind in MEASURES else ()
    column = Column(name, kind, units=units, kept=True, of_conversation=is_shared)
    return Field(column, _for_every_turn(turns, coded) if is_shared else coded)


def _typed(heading: str, texts: list[str], cells: int) -> tuple[ValueType, Sequence[Sequence[Value]], list[int]]:
    """The column's type, the values of each text, and which texts are in doubt."""
    words, sample = heading_words(heading), texts[:: len(texts) // SAMPLED + 1]
    conventions = conventions_of("\n".join(sample))
    read = {text: one.value for text in sample if (one := read_value(text, conventions))}
    if all(text.casefold() in _YES_OR_NO for text in read) and not _COUNTS.search(words):
        answers = (_YES_OR_NO.get(text.casefold()) for text in texts)
        return "category", [[Value("text", answer)] if answer else [] for answer in answers], []
    kind = "text" if _NAMES_THINGS.search(words) else column_type(list(read.values()))
    if kind in ("category", "text"):
        tags = _tags(words, texts)
        spellings: dict[str, Value] = {}  # "Email" and "email" are one value.
        values = [
            [spellings.setdefault(value_key(tag), Value("text", tag)) for tag in own if tag in read or _is_filled(tag)]
            for own in tags
        ]
        return "category" if cells >= REPEATS * len(spellings) else "text", values, []
    kind, unit = _unit_in(words, kind)
    found, doubted = list[Sequence[Value]](), []
    for code, text in enumerate(texts):
        reading = read_value(text, conventions, kind) or read_value(text, conventions)
        value = reading and converted(reading.value, kind)
        found.append([replace(value, unit=value.unit or unit)] if value else [])
        doubted += [code] if reading and (reading.doubt or not value) else []
    return kind, found, doubted


def _is_filled(text: str) -> bool:
    return len(text) > len("null") or read_value(text) is not None


def _tags(heading: str, texts: list[str]) -> list[list[str]]:
    """As the filters divide them. A sentence may have a comma or a semicolon too, but its parts do not recur."""
    divided = tags_in(texts)
    parted = [list(dict.fromkeys(tag.strip("[]'\" ") for tag in divided[text])) for text in texts]
    recur = len({tag for own in parted for tag in own}) <= min(MOST_TAGS, len(texts))
    return parted if recur or _HOLDS_TAGS.search(heading) else [[text] for text in texts]


def _unit_in(words: str, kind: ValueType) -> tuple[ValueType, str | None]:
    """As in "Price (€)", "weight_kg" and "Days open"."""
    for word in _candidates(words) if kind in MEASURES else ():
        if word.upper() in CODES or (word in "$£€¥" and re.fullmatch(SIGN, word)):
            return "money", currency_of(word.upper())
        times = (unit for unit, spellings in _TIME_UNITS.items() if re.fullmatch(spellings.replace(" ", "|"), word))
        if kind == "number" and (unit := next(times, None) or UNITS.get(word)):
            return kind, unit
    return kind, None


def _candidates(words: str) -> Iterator[str]:
    first, *rest = words.split() or [""]
    yield from rest[-1:]
    if first in ("days", "hours", "hrs", "minutes", "mins", "seconds", "kg", "km", "miles", "litres", "liters"):
        yield first


def _belongs_to_conversations(name: str, turns: Turns, cells: Coded, coded: Coded) -> bool:
    """If none has two different cells, and it is filled in on all the rows of each, or at one end of each."""
    is_filled = np.isin(cells.places, coded.places)
    chats, codes, sizes = turns.chats[cells.places[is_filled]], cells.codes[is_filled], np.diff(turns.starts)
    filled = np.bincount(chats, minlength=len(sizes))
    if ((np.diff(chats) == 0) & (np.diff(codes) != 0)).any() or _COUNTS.search(heading_words(name)):
        return False
    partly = (filled > 0) & (filled < sizes)
    places = cells.places[is_filled]
    astray = min(np.count_nonzero(places != end) for end in (turns.starts[chats], turns.starts[chats + 1] - 1))
    is_once = (filled <= 1).all() and len(chats) >= FEWEST_CONVERSATIONS and len(coded.values) > 1
    # A score may be given at any point, but an amount in the middle of a conversation is its message's own.
    is_once = is_once and (10 * astray <= len(chats) or len(coded.values) <= MOST_SCORES)
    return bool(is_once or 10 * partly.sum() <= np.count_nonzero(filled))


def _for_every_turn(turns: Turns, coded: Coded) -> Coded:
    of_chats = coded.moved(turns.chats).without_repeats()
    which, codes = of_chats.at(turns.chats)
    doubtful: Ints = np.flatnonzero(np.isin(turns.chats, of_chats.doubtful))
    return Coded(which.astype(np.int32), codes, coded.values, doubtful)
