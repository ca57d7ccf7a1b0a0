"""The user's filters, which go by names, and the scope that they stand for in one archive."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, field_serializer, field_validator, model_validator
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.graph.cues import exact_cue
from memory_core.graph.people import speakers_named
from memory_core.language.wording import day_in_words, shortened
from memory_core.store.fields import cells_in, field_names, field_scope, folded, tags_in, value_key
from memory_core.store.label_models import ScanLabel, StoredScan
from memory_core.store.messages import all_speakers
from memory_core.store.models import Conversation, StoredSource
from memory_core.store.scope import FieldScope, LabelScope, Scope
from memory_core.text import clean

SUGGESTIONS = 8


def _as_names(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    return [clean(name) if isinstance(name, str) else name for name in names]


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]


def _as_pairs(value: Any) -> Any:
    pairs = value.items() if isinstance(value, Mapping) else value
    return [(clean(name) if isinstance(name, str) else name, _as_texts(values)) for name, values in pairs]


def _as_texts(values: Any) -> list[str]:
    """A score or a flag may be given as it is in Python."""
    return [str(one) for one in ([values] if isinstance(values, str | int | float) else values)]


Columns = Annotated[tuple[tuple[str, Names], ...], BeforeValidator(_as_pairs)]


class Filters(BaseModel, frozen=True, extra="forbid"):
    """A message must pass every filter that is set, by matching any one of its names."""

    since: date | None = None
    until: date | None = None
    """Both days are included, and undated messages are left out."""
    speakers: Names = ()
    conversations: Names = ()
    sources: Names = ()
    """Files, the zips or folders that they came in, or formats such as "chatgpt"."""
    fields: Columns = ()
    """Values of the files' other columns, or labels. Given as {"plan": ["Pro"]}, and held as pairs, to be hashable."""

    @field_validator("fields")
    @classmethod
    def _merge_fields(cls, pairs: Columns) -> Columns:
        merged: dict[str, tuple[str, list[str]]] = {}
        for name, values in pairs:
            merged.setdefault(folded(name), (name, []))[1].extend(values)
        return tuple((name, tuple(dict.fromkeys(values))) for name, values in merged.values() if values)

    @field_serializer("fields")
    def _fields_by_name(self, pairs: Columns) -> dict[str, list[str]]:
        return {name: list(values) for name, values in pairs}

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ThreadbackError(f"The filter starts on {self.since}, after it ends on {self.until}. Swap the days.")
        return self

    def __bool__(self) -> bool:
        return any(value for _, value in self)

    def __str__(self) -> str:
        days = {"from": self.since, "up to": self.until}
        names = {"by": self.speakers, "in": self.conversations, "imported from": self.sources}
        parts = [" ".join(f"{word} {day_in_words(day)}" for word, day in days.items() if day)]
        parts += [f"{word} {' or '.join(some)}" for word, some in names.items() if some]
        parts += [f"where {name} is {' or '.join(values)}" for name, values in self.fields]
        return ", ".join(filter(None, parts))


def scope_of(session: Session, filters: Filters) -> Scope:
    """A name that the archive does not know is an error: ignoring it would widen the answer unseen."""
    return Scope(
        speakers=tuple(dict.fromkeys(one for name in filters.speakers for one in _speakers(session, name))),
        conversation_ids=tuple(_conversation(session, name) for name in filters.conversations),
        source_ids=tuple(sorted({id_ for name in filters.sources for id_ in _sources(session, name)})),
        since=filters.since,
        until=filters.until,
        fields=tuple(_field(session, name, values) for name, values in filters.fields),
    )


def source_names(session: Session, limit: int) -> list[str]:
    """What the filter can be given: the formats, and then what was imported, newest first."""
    filled = (
        select(StoredSource.format, StoredSource.path)
        .where(col(StoredSource.added) > 0)
        .order_by(col(StoredSource.id).desc())
    )
    rows = session.exec(filled).all()
    names = [*sorted({kind for kind, _ in rows if kind}), *(path.partition("/")[0] for _, path in rows)]
    return list(dict.fromkeys([*names, *(path for _, path in rows)]))[:limit]


def _speakers(session: Session, name: str) -> tuple[str, ...]:
    known = all_speakers(session)
    person = exact_cue(session, name)
    spelled = [speaker for speaker in known if speaker.casefold() == name.strip().casefold()]
    if found := (*spelled, *(speakers_named(session, person) if person else ())):
        return found
    raise _unknown("speaker", name, known)


def _conversation(session: Session, name: str) -> int:
    if id_ := session.exec(select(Conversation.id).where(Conversation.name == name)).first():
        return id_
    known = dict(session.exec(select(Conversation.name, Conversation.id)).all())
    alike = [id_ for title, id_ in known.items() if title.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise _unknown("conversation", name, known)
    return alike[0]


def _sources(session: Session, name: str) -> list[int]:
    wanted = name.strip().replace("\\", "/").strip("/").casefold()
    rows = session.exec(select(StoredSource.id, StoredSource.format, StoredSource.path)).all()
    if found := [id_ for id_, kind, path in rows if wanted == kind or f"/{wanted}/" in f"/{path.casefold()}/"]:
        return found
    raise _unknown("source", name, source_names(session, len(rows) * 3))


def _field(session: Session, name: str, values: tuple[str, ...]) -> FieldScope | LabelScope:
    """A label comes first, and a file's column of its name is then "theme (file)", as in the tables."""
    known, labelled = field_names(session), session.exec(select(StoredScan)).all()
    if scan := next((one for one in labelled if folded(one.name) == folded(name)), None):
        return _labels(session, scan, values)
    if not (names := [other for other in known if folded(name) in (folded(other), f"{folded(other)} (file)")]):
        raise _unknown("column", name, [*known, *(one.name for one in labelled)])
    tags = tags_in(cells_in(session, names))
    holders: dict[str, list[str]] = {value_key(value): [] for value in values}
    for cell, own in tags.items():
        for value in holders.keys() & map(value_key, (cell, *own)):
            holders[value].append(cell)
    for value in values:
        if not holders[value_key(value)]:
            choices = {value_key(tag): shortened(tag, 60) for own in tags.values() for tag in own}
            raise _unknown(f"value of “{names[0]}”", value, choices.values())
    return field_scope(session, names, sorted({cell for cells in holders.values() for cell in cells}))


def _labels(session: Session, scan: StoredScan, values: tuple[str, ...]) -> LabelScope:
    given = session.exec(select(ScanLabel.label).where(ScanLabel.scan_id == scan.id).distinct())
    known = {folded(label): label for label in (*scan.labels, *given)}
    for value in values:
        if folded(value) not in known:
            raise _unknown(f"value of “{scan.name}”", value, known.values())
    return LabelScope(scan.id, scan.per == "conversation", tuple(known[folded(value)] for value in values))


def _unknown(noun: str, name: str, known: Iterable[str]) -> ThreadbackError:
    likeliest = sorted(known, key=lambda other: name.strip().casefold() not in other.casefold())[:SUGGESTIONS]
    advice = f"Filter by one such as: {', '.join(likeliest)}." if likeliest else "Remove that filter."
    return ThreadbackError(f"No {noun} is called “{shortened(name, 60)}”. {advice}")
