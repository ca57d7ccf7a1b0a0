"""Scans: a question that a model answers with one label for every message or conversation, saved as a column."""

from collections.abc import Iterable
from typing import Any, Literal, Self, cast

from pydantic import BaseModel, field_validator, model_validator
from sqlalchemy import ColumnElement, delete, func
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.filters import Filters, Names
from memory_core.language.wording import shortened
from memory_core.store.label_models import BY_THE_USER, ScanLabel, StoredScan
from memory_core.store.messages import Message, load_messages
from memory_core.tables.builtin import conversation_table, message_table
from memory_core.tables.operations import PERIODS, WHEN
from memory_core.text import clean

Per = Literal["conversation", "message"]

NONE = "none"
"""The label of a row to which the question does not apply."""
BLANK = "[forgotten]"
"""Stands for forgotten words in a scan's question."""
YES_OR_NO = ("yes", "no")
LONGEST_NAME, LONGEST_QUESTION, MOST_LABELS = 60, 1000, 60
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
    return {
        row.id: Scan(name=row.name, question=row.question, per=cast(Per, row.per), labels=tuple(row.labels))
        for row in session.exec(select(StoredScan).order_by(col(StoredScan.id)))
    }


def id_of(session: Session, scan: Scan) -> int | None:
    """None until it has its first label. Labels that answer different questions must never share a column."""
    row = session.exec(select(StoredScan).where(StoredScan.name == scan.name)).first()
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
    row = StoredScan(name=scan.name, question=clean(scan.question), per=scan.per, labels=list(scan.labels))
    session.add(row)
    session.flush()
    return row.id


def label_counts(session: Session, scan_id: int | None) -> dict[str, int]:
    """Commonest first."""
    counts = select(ScanLabel.label, func.count()).where(ScanLabel.scan_id == scan_id).group_by(ScanLabel.label)
    return dict(session.exec(counts.order_by(func.count().desc(), ScanLabel.label)).all())


def named(session: Session, name: str) -> tuple[int, Scan]:
    scans = saved_scans(session)
    for id_, scan in scans.items():
        if scan.name == tidy(name).lower():
            return id_, scan
    known = f"Choose one of: {', '.join(scan.name for scan in scans.values())}." if scans else "This archive has none."
    raise ThreadbackError(f"There is no scan “{shortened(name, 60)}”. {known}")


def delete_scan(session: Session, name: str) -> None:
    session.exec(delete(StoredScan).where(col(StoredScan.id) == named(session, name)[0]))


def merge_labels(session: Session, name: str, label: str, into: str) -> None:
    """For a model that named one thing twice."""
    scan_id, _ = named(session, name)
    if not {label, into} <= label_counts(session, scan_id).keys():
        raise ThreadbackError(f"“{name}” does not have both of those labels. Choose two of its own.")
    relabel(session, scan_id, label, into)


def relabel(session: Session, scan_id: int, label: str, into: str) -> None:
    _replace(session, scan_id, col(ScanLabel.label) == label, label=into)


def correct_label(session: Session, name: str, row_id: int, label: str) -> None:
    """It stands until its conversation grows, and is labelled again."""
    scan_id, scan = named(session, name)
    if label not in choices(scan, label_counts(session, scan_id)):
        raise ThreadbackError(f"“{name}” has no label “{shortened(label, 40)}”. Choose one of its own.")
    _replace(session, scan_id, col(ScanLabel.row_id) == row_id, label=label, model=BY_THE_USER, abridged=False)


def choices(scan: Scan, given: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*given, *scan.labels, *[NONE] * (not scan.is_yes_or_no)]))


def labelled_as(session: Session, name: str, label: str, limit: int) -> dict[int, Message]:
    """By row, the message that shows the label. The latest rows come first."""
    theirs = select(ScanLabel.row_id, ScanLabel.message_id).where(ScanLabel.scan_id == named(session, name)[0])
    rows = session.exec(
        theirs.where(ScanLabel.label == label).order_by(col(ScanLabel.row_id).desc()).limit(limit)
    ).all()
    messages = load_messages(session, [message_id for _, message_id in rows])
    return {row_id: messages[message_id] for row_id, message_id in rows}


def _replace(session: Session, scan_id: int, which: ColumnElement[bool], **changes: Any) -> None:
    theirs = (col(ScanLabel.scan_id) == scan_id, which)
    copies = [row.model_dump(exclude={"id"}) | changes for row in session.exec(select(ScanLabel).where(*theirs))]
    session.exec(delete(ScanLabel).where(*theirs))
    session.add_all(ScanLabel(**copy) for copy in copies)
