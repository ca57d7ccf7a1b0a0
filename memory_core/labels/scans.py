"""Columns of labels, with one for every message or conversation: a model's scans, taught labels, and the themes."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self

import sqlalchemy
from pydantic import BaseModel, Field, field_validator, model_validator
from sqlalchemy import delete, exists, func, insert
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.filters import Filters, Names
from memory_core.language.wording import shortened
from memory_core.store.batches import delete_among
from memory_core.store.label_models import LEARNT, ScanLabel, StoredScan
from memory_core.store.messages import Message, load_messages
from memory_core.store.models import StoredMessage
from memory_core.store.scope import Scope
from memory_core.tables.builtin import conversation_table, message_table
from memory_core.tables.operations import PERIODS, WHEN
from memory_core.text import clean

Per = Literal["conversation", "message"]
Kind = Literal["scan", "taught", "themes"]

NONE = "none"
"""The label of a row to which the question does not apply."""
BLANK = "[forgotten]"
"""Stands for forgotten words in a scan's question."""
YES_OR_NO = ("yes", "no")
LONGEST_NAME, LONGEST_QUESTION, MOST_LABELS = 60, 1000, 60
LONGEST_LABEL = 40
WRITTEN_AT_ONCE = 20_000
_TAKEN = {WHEN, *PERIODS, *(column.name for column in (*message_table.COLUMNS, *conversation_table.COLUMNS))}


def tidy(text: str) -> str:
    """A comma or a bar would be read as dividing two groupings or two choices."""
    return " ".join(clean(text).replace("|", " ").replace(",", " ").split())


class Scan(BaseModel, frozen=True, extra="forbid"):
    name: str
    """The column's name, by which later questions ask about it."""
    question: str
    per: Per = "conversation"
    labels: Names = ()
    """What the model may choose from, besides "none". With no labels, it names its own and reuses them."""
    filters: Filters = Filters()
    """What to label this time. A conversation is read whole if any of its messages passes."""
    kind: Kind = Field(default="scan", exclude=True)

    @field_validator("name")
    @classmethod
    def _tidy_name(cls, name: str) -> str:
        return tidy(name).lower()

    @field_validator("labels")
    @classmethod
    def _tidy_labels(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple({label.casefold(): label for label in map(tidy, labels) if label}.values())

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 < len(self.name) <= LONGEST_NAME:
            raise ThreadbackError(f"A scan needs a name of up to {LONGEST_NAME} characters, such as “complaint”.")
        if self.name in _TAKEN:
            raise ThreadbackError(f"There is a column called “{self.name}” already. Choose another name for the scan.")
        if not 0 < len(self.question.strip()) <= LONGEST_QUESTION:
            raise ThreadbackError(f"A scan needs a question of up to {LONGEST_QUESTION:,} characters. Write one.")
        if len(self.labels) > MOST_LABELS:
            raise ThreadbackError(f"A scan takes up to {MOST_LABELS} labels. Give fewer, or none for the model's own.")
        return self

    @property
    def is_yes_or_no(self) -> bool:
        return {label.casefold() for label in self.labels} == set(YES_OR_NO)


def saved_scans(session: Session) -> dict[int, Scan]:
    rows = session.exec(select(StoredScan).order_by(col(StoredScan.id)))
    return {row.id: Scan(**row.model_dump(exclude={"id", "figures"})) for row in rows}


def id_of(session: Session, scan: Scan) -> int | None:
    """None until it has its first label. Labels that answer different questions must never share a column."""
    row = session.exec(select(StoredScan).where(StoredScan.name == scan.name)).first()
    if row and row.kind != scan.kind:
        raise ThreadbackError(f"There is a label called “{scan.name}” already. Choose another name, or delete that.")
    if row and BLANK in row.question:
        raise ThreadbackError(
            f"Part of the scan “{scan.name}” was forgotten, so it can label no more. Make one under another name."
        )
    if row and (row.question, row.per, tuple(row.labels)) != (clean(scan.question), scan.per, scan.labels):
        raise ThreadbackError(
            f"The scan “{scan.name}” already asks “{shortened(row.question, 80)}” of each {row.per}, with its own "
            "labels. Choose another name, or delete that scan."
        )
    return row.id if row else None


def save(session: Session, scan: Scan) -> int:
    if (id_ := id_of(session, scan)) is not None:
        return id_
    question = clean(scan.question)
    row = StoredScan(name=scan.name, question=question, per=scan.per, labels=list(scan.labels), kind=scan.kind)
    session.add(row)
    session.flush()
    return row.id


def label_counts(session: Session, scan_id: int | None) -> dict[str, int]:
    """Commonest first."""
    counts = select(ScanLabel.label, func.count()).where(ScanLabel.scan_id == scan_id).group_by(ScanLabel.label)
    return dict(session.exec(counts.order_by(func.count().desc(), ScanLabel.label)).all())


def covered(session: Session, scan_id: int) -> tuple[int, int]:
    """How many rows have a label, and how many messages those had when they got it."""
    both = select(func.count(), func.coalesce(func.sum(ScanLabel.messages), 0))
    rows, messages = session.exec(both.where(ScanLabel.scan_id == scan_id)).one()
    return rows, messages


def has_learnt_labels(session: Session, scan_id: int) -> bool:
    return session.exec(select(exists().where(col(ScanLabel.scan_id) == scan_id, col(ScanLabel.model) == LEARNT))).one()


def named(session: Session, name: str) -> tuple[int, Scan]:
    scans = saved_scans(session)
    for id_, scan in scans.items():
        if scan.name == tidy(name).lower():
            return id_, scan
    known = f"Choose one of: {', '.join(scan.name for scan in scans.values())}." if scans else "This archive has none."
    raise ThreadbackError(f"There is no label or scan “{shortened(name, 60)}”. {known}")


def delete_scan(session: Session, name: str) -> None:
    session.exec(delete(StoredScan).where(col(StoredScan.id) == named(session, name)[0]))


class Labelled(NamedTuple):
    """A row's label, as it is stored."""

    row_id: int
    message_id: int
    label: str
    messages: int
    model: str
    score: float | None = None
    drawn: bool = False
    abridged: bool = False


def labels_of(session: Session, scan_id: int, *conditions: Any) -> list[Labelled]:
    """In the order in which they were given."""
    query = sqlalchemy.select(*(getattr(ScanLabel, name) for name in Labelled._fields))
    query = query.where(col(ScanLabel.scan_id) == scan_id, *conditions).order_by(col(ScanLabel.id))
    return list(map(Labelled._make, session.connection().execute(query).all()))


def put_labels(session: Session, scan_id: int, labels: Sequence[Labelled]) -> None:
    """In place of any that those rows had."""
    delete_among(session, ScanLabel.row_id, (one.row_id for one in labels), col(ScanLabel.scan_id) == scan_id)
    for start in range(0, len(labels), WRITTEN_AT_ONCE):
        rows = [one._asdict() for one in labels[start : start + WRITTEN_AT_ONCE]]
        session.connection().execute(insert(ScanLabel).values(scan_id=scan_id), rows)


def drop_labels(session: Session, scan_id: int, *conditions: Any) -> None:
    session.exec(delete(ScanLabel).where(col(ScanLabel.scan_id) == scan_id, *conditions))


def relabel(session: Session, scan_id: int, label: str, into: str) -> None:
    theirs = labels_of(session, scan_id, col(ScanLabel.label) == label)
    put_labels(session, scan_id, [one._replace(label=into) for one in theirs])


def choices(scan: Scan, given: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*given, *scan.labels, *[NONE] * (not scan.is_yes_or_no)]))


def typical_messages(session: Session, scan_id: int, theme: str) -> Sequence[int]:
    """Those by which it was found, most typical first."""
    theirs = select(ScanLabel.message_id).where(ScanLabel.scan_id == scan_id, ScanLabel.label == theme)
    return session.exec(theirs.where(col(ScanLabel.score).is_not(None)).order_by(col(ScanLabel.score).desc())).all()


def labelled_as(session: Session, name: str, label: str, offset: int, limit: int, scope: Scope) -> dict[int, Message]:
    """By row, the message that shows the label. A theme's most typical rows come first, and otherwise the latest."""
    scan_id, scan = named(session, name)
    theirs = select(ScanLabel.row_id, ScanLabel.message_id).where(
        ScanLabel.scan_id == scan_id, ScanLabel.label == label
    )
    if conditions := scope.conditions():
        passing = select(StoredMessage.id if scan.per == "message" else StoredMessage.conversation_id)
        theirs = theirs.where(col(ScanLabel.row_id).in_(passing.where(*conditions)))
    if scan.kind == "themes":
        theirs = theirs.order_by(col(ScanLabel.score).desc().nulls_last())
    rows = session.exec(theirs.order_by(col(ScanLabel.row_id).desc()).offset(offset).limit(limit)).all()
    messages = load_messages(session, [message_id for _, message_id in rows])
    return {row_id: messages[message_id] for row_id, message_id in rows}
