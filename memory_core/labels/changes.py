"""The user's changes to a column of labels. The last few can be undone, newest first."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import delete, insert, literal, select
from sqlmodel import Session, col

from memory_core.errors import ThreadbackError
from memory_core.labels.scans import (
    LONGEST_LABEL,
    NONE,
    Labelled,
    Scan,
    choices,
    drop_labels,
    label_counts,
    labels_of,
    named,
    put_labels,
    relabel,
    tidy,
)
from memory_core.language.wording import shortened
from memory_core.store.label_models import BY_THE_USER, LabelChange, ReplacedLabel, ScanLabel, StoredScan

REMEMBERED = 10


def remember(session: Session, scan_id: int, summary: str, made: Collection[str], *which: Any) -> None:
    """Call it before the labels that meet `which` are replaced by those `made`."""
    scan = session.get_one(StoredScan, scan_id)
    change = LabelChange(scan_id=scan_id, summary=summary, made=sorted(made), per=scan.per, figures=scan.figures)
    if scan.kind == "themes":
        scan.figures = (scan.figures or {}) | {"is_the_users": True}
    session.add(change)
    session.flush()
    theirs = select(literal(change.id), *(getattr(ScanLabel, name) for name in Labelled._fields))
    theirs = theirs.where(col(ScanLabel.scan_id) == scan_id, *which)
    session.exec(insert(ReplacedLabel).from_select(["change_id", *Labelled._fields], theirs))
    old = [one.id for one in _changes(session, scan_id)[REMEMBERED:]]
    session.exec(delete(LabelChange).where(col(LabelChange.id).in_(old)))


def settle(session: Session, scan_id: int) -> None:
    """Ends the undoing of changes, which would now take later work with them."""
    session.exec(delete(LabelChange).where(col(LabelChange.scan_id) == scan_id))


def last_change(session: Session, scan_id: int) -> str | None:
    return next((change.summary for change in _changes(session, scan_id)), None)


def undo(session: Session, name: str) -> None:
    scan_id, scan = named(session, name)
    if not (changes := _changes(session, scan_id)):
        raise ThreadbackError(f"No change to “{scan.name}” is left to undo.")
    change = changes[0]
    columns = (getattr(ReplacedLabel, name) for name in Labelled._fields)
    rows = session.connection().execute(select(*columns).where(col(ReplacedLabel.change_id) == change.id))
    before, given = list(map(Labelled._make, rows)), col(ScanLabel.label).in_(change.made)
    if scan.kind == "themes":  # Rows that have joined since must join again, or a theme would outlive its undoing.
        row = session.get_one(StoredScan, scan_id)
        drop_labels(session, scan_id, *[given] * (row.per == change.per))
        row.per, row.figures = change.per, change.figures
    else:  # A conversation that has grown and been read again keeps the label that was paid for.
        unchanged = {(one.row_id, one.messages) for one in labels_of(session, scan_id, given)}
        before = [one for one in before if (one.row_id, one.messages) in unchanged]
    put_labels(session, scan_id, before)
    session.delete(change)


def merge(session: Session, name: str, label: str, into: str) -> None:
    """For one thing that was named twice."""
    scan_id, scan = named(session, name)
    if label == into or not {label, into} <= label_counts(session, scan_id).keys():
        raise ThreadbackError(f"“{scan.name}” does not have both of those labels. Choose two of its own.")
    remember(session, scan_id, f"Merged “{label}” into “{into}”", [into], col(ScanLabel.label).in_([label, into]))
    relabel(session, scan_id, label, into)


def rename(session: Session, name: str, names: dict[str, str], summary: str | None = None) -> None:
    """`names` gives the new one for each old one."""
    scan_id, scan = named(session, name)
    given = label_counts(session, scan_id)
    if scan.labels or NONE in names or not names.keys() <= given.keys():
        raise ThreadbackError(f"That is no label of “{scan.name}” that can be renamed. Choose another.")
    names = {old: _as_a_label(new) for old, new in names.items()}
    every = [names.get(label, label).casefold() for label in {*given, NONE}]
    if twice := next((new for new in names.values() if every.count(new.casefold()) > 1), None):
        raise ThreadbackError(f"There is a “{twice}” already. Choose another name, or merge the two.")
    which = col(ScanLabel.label).in_(names)
    summary = summary or "Renamed " + ", ".join(f"“{old}” to “{new}”" for old, new in names.items())
    remember(session, scan_id, summary, names.values(), which)
    put_labels(session, scan_id, [one._replace(label=names[one.label]) for one in labels_of(session, scan_id, which)])


def correct(session: Session, name: str, row_id: int, label: str) -> None:
    """It stands until its conversation grows, and is labelled again."""
    scan_id, scan = named(session, name)
    label, which = _allowed(scan, list(label_counts(session, scan_id)), label), col(ScanLabel.row_id) == row_id
    if not (rows := labels_of(session, scan_id, which)):
        raise ThreadbackError(f"That {scan.per} has no label in “{scan.name}”. Choose one that has.")
    # Undoing it must leave the theme's other rows alone, and the row's old label takes the place of this one anyway.
    made = [] if scan.kind == "themes" else [label]
    remember(session, scan_id, f"Corrected a “{rows[0].label}” to “{label}”", made, which)
    corrected = rows[0]._replace(label=label, model=BY_THE_USER, abridged=False, score=None, drawn=False)
    put_labels(session, scan_id, [corrected])


def _allowed(scan: Scan, given: Sequence[str], label: str) -> str:
    """A column whose labels were not fixed beforehand takes a new one."""
    known = {one.casefold(): one for one in choices(scan, given)}
    if found := known.get(tidy(label).casefold()):
        return found
    if scan.labels:
        raise ThreadbackError(f"“{scan.name}” has no label “{shortened(label, 40)}”. Choose one of its own.")
    return _as_a_label(label)


def _as_a_label(text: str) -> str:
    if not 0 < len(label := tidy(text)) <= LONGEST_LABEL:
        raise ThreadbackError(f"A label needs a name of up to {LONGEST_LABEL} characters. Write one.")
    return label


def _changes(session: Session, scan_id: int) -> list[LabelChange]:
    theirs = select(LabelChange).where(col(LabelChange.scan_id) == scan_id)
    return list(session.scalars(theirs.order_by(col(LabelChange.id).desc())))
