"""`Memory.labels` and `Memory.themes`: the columns that come from meaning, and the user's changes to them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col

from memory_core.areas.engine import Engine
from memory_core.encoders import ModelUnavailable
from memory_core.errors import ThreadbackError
from memory_core.filters import Filters, scope_of
from memory_core.ingest.learning_task import LearningTask
from memory_core.ingest.model_plan import Task
from memory_core.ingest.scan_task import ScanTask
from memory_core.labels import changes, scans
from memory_core.labels.columns import TABLE_OF, BuiltInTables
from memory_core.labels.following import catch_up
from memory_core.labels.gists import Gists
from memory_core.labels.sampling import Sample
from memory_core.labels.scans import NONE, YES_OR_NO, Per, Scan
from memory_core.labels.teaching import Lessons
from memory_core.labels.themes import Themer, require_themes, saved_themes
from memory_core.labels.trends import Themes, themes_of
from memory_core.language.wording import counted
from memory_core.reports.sheets import label_sheet
from memory_core.store.batches import batches
from memory_core.store.fields import folded
from memory_core.store.label_models import BY_THE_USER, ScanLabel, StoredScan
from memory_core.store.messages import Message, load_messages
from memory_core.store.scope import Scope
from memory_core.store.vectors import IndexUnavailable, Vectors
from memory_core.tables.operations import column_of
from memory_core.tables.rows import rows_of

OFFERED = 10


@dataclass(frozen=True)
class Lesson:
    """Where a taught label stands."""

    name: str
    per: Per
    rows: int
    marks: int
    count: int
    """Of the rows that are labelled yes."""
    low: int
    high: int
    """A 95% interval for how many really are."""
    next: list[Message]
    """To be marked. For a conversation, the message that tells most of it."""

    def summary(self) -> str:
        rows = counted(self.rows, self.per)
        if not self.count:
            return f"No yes has been marked yet, so none of the {rows} can be labelled. Marks: {self.marks:,}."
        return (
            f"{self.count:,} of {rows} are labelled yes, after {counted(self.marks, 'mark')}. The true number is "
            f"probably {self.low:,} to {self.high:,} (a 95% interval)."
        )


@dataclass(frozen=True)
class MapPoint:
    x: float
    y: float
    theme: str
    message_id: int
    text: str


class _Area:
    def __init__(self, engine: Engine) -> None:
        self._archive, self._encoders = engine.archive, engine.encoders

    @contextmanager
    def _changing(self) -> Iterator[Session]:
        """What the change leaves unlabelled is labelled now, or else after the next import."""
        with self._archive.session() as session:
            try:
                yield session
                session.commit()
            except IntegrityError:
                raise ThreadbackError(
                    "These labels were being changed elsewhere at the same time. Try again."
                ) from None
        with suppress(ModelUnavailable, IndexUnavailable):
            catch_up(self._archive, self._encoders)

    def _gists(self, session: Session, per: Per | None, filters: Filters | None = None) -> Gists:
        built_in = BuiltInTables(self._archive, session, scope_of(session, filters or Filters()))
        return Gists(self._archive, built_in, per or built_in.usual_row)


class Labels(_Area):
    def teach(
        self,
        name: str,
        about: str | None = None,
        *,
        per: Per | None = None,
        yes: Iterable[int] = (),
        no: Iterable[int] = (),
    ) -> Lesson:
        """Starts a yes-or-no label when it is told what that is `about`, and takes marks by a message's `id`."""
        said = dict.fromkeys(yes, True)
        if both := said.keys() & (no := list(no)):
            raise ThreadbackError(f"Message {min(both)} is marked both yes and no. Give it one mark.")
        said |= dict.fromkeys(no, False)
        with self._archive.session() as session:
            scan = self._taught(session, name, about, per)
            gists = self._gists(session, scan.per)
            gists.check_vectors()
            scan_id = scans.id_of(session, scan)
            lessons = Lessons(gists, self._encoders, scan, scan_id)
            learner, places = lessons.learner(), gists.places_holding(list(said))
            marks = lessons.marked(
                learner, dict(zip(places, said.values(), strict=True)), BY_THE_USER, learner.next(OFFERED)
            )
            lessons.scan_id = scans.save(session, scan)
            scans.put_labels(session, lessons.scan_id, marks)
            if marks:
                changes.settle(session, lessons.scan_id)
            if marks or scan_id is None or lessons.is_stale():
                learner = lessons.label_the_rest()
            session.commit()
            offered = load_messages(session, gists.shown[list(learner.next(OFFERED))].tolist())
            count = learner.count
            return Lesson(
                scan.name,
                scan.per,
                len(gists.ids),
                learner.marks,
                count.count,
                count.low,
                count.high,
                list(offered.values()),
            )

    def saved(self, name: str) -> Scan:
        with self._archive.session() as session:
            return scans.named(session, name)[1]

    def rows(
        self, name: str, label: str, limit: int, offset: int = 0, filters: Filters | None = None
    ) -> dict[int, Message]:
        with self._archive.session() as session:
            return scans.labelled_as(session, name, label, offset, limit, scope_of(session, filters or Filters()))

    def csv(self, name: str) -> bytes:
        """Every labelled row, with the message that shows its label."""
        with self._archive.session() as session:
            labels = {one.message_id: one for one in scans.labels_of(session, scans.named(session, name)[0])}
            messages = (message for ids in batches(labels) for message in load_messages(session, ids).values())
            return label_sheet((message, labels[message.id]) for message in messages)

    def correct(self, name: str, row_id: int, label: str) -> None:
        with self._changing() as session:
            changes.correct(session, name, row_id, label)

    def merge(self, name: str, label: str, into: str) -> None:
        with self._changing() as session:
            changes.merge(session, name, label, into)

    def rename(self, name: str, label: str, to: str) -> None:
        with self._changing() as session:
            changes.rename(session, name, {label: to})

    def last_change(self, name: str) -> str | None:
        """What `undo` would take back."""
        with self._archive.session() as session:
            return changes.last_change(session, scans.named(session, name)[0])

    def undo(self, name: str) -> None:
        with self._changing() as session:
            changes.undo(session, name)

    def scan_task(self, scan: Scan, model: str, *, learn: bool = False) -> Task[Any]:
        return LearningTask(scan, model, self._archive, self._encoders) if learn else ScanTask(scan, model)

    def _taught(self, session: Session, name: str, about: str | None, per: Per | None) -> Scan:
        saved = next((one for one in scans.saved_scans(session).values() if one.name == scans.tidy(name).lower()), None)
        if about is None and saved is None:
            raise ThreadbackError(f"There is no label “{name}” yet. Say what it is about, to begin one.")
        if about is not None and not about.strip():
            raise ThreadbackError("Say in a few words what the label is about, such as “asks to cancel”.")
        if saved and saved.kind == "taught" and about is None and per in (None, saved.per):
            return saved
        per = per or (saved.per if saved else self._gists(session, None).per)
        question = about or (saved.question if saved else "")
        return Scan(name=name, question=question.strip(), per=per, labels=YES_OR_NO, kind="taught")


class ThemesArea(_Area):
    _mapped: tuple[object, tuple[Sample, Vectors]] | None = None

    def find(self, *, per: Per | None = None, count: int | None = None, filters: Filters | None = None) -> Themes:
        """In place of any that there were. They are found within the filters, and every other row joins if it fits."""
        if filters and self.column in [folded(name) for name, _ in filters.fields]:
            raise ThreadbackError(
                "Themes cannot be found within a theme. Split that one, or remove it from the filters."
            )
        with self._changing() as session:
            gists = self._gists(session, per, filters)
            Themer(gists, self._encoders).find(count)
        found = self.current(filters)
        assert found
        return found

    @property
    def column(self) -> str | None:
        """Their name among the labels, once they have been found."""
        with self._archive.session() as session:
            return saved[1].name if (saved := saved_themes(session)) else None

    def usual_row(self) -> Per:
        with self._archive.session() as session:
            return BuiltInTables(self._archive, session, Scope()).usual_row

    def current(self, filters: Filters | None = None) -> Themes | None:
        with self._archive.session() as session:
            if (saved := saved_themes(session)) is None:
                return None
            scan = saved[1]
            table = self._gists(session, scan.per, filters).built_in.table(TABLE_OF[scan.per])
            found = themes_of(rows_of(table), scan.name, scan.per, column_of(table, scan.name).note)
            return replace(found, asked_for=(session.get_one(StoredScan, saved[0]).figures or {}).get("asked_for"))

    def split(self, theme: str) -> None:
        with self._changing() as session:
            scan_id, scan = require_themes(session)
            Themer(self._gists(session, scan.per), self._encoders).split(scan_id, theme)

    def map(self, filters: Filters | None = None) -> list[MapPoint]:
        """A sample of the rows, placed so that those which mean much the same lie near each other."""
        with self._archive.session() as session:
            scan_id, scan = require_themes(session)
            gists = self._gists(session, scan.per, filters)
            which = gists.turns, scan.per, gists.in_scope.tobytes()
            if self._mapped is None or self._mapped[0] != which:
                self._mapped = which, Themer(gists, self._encoders).mapped()
            sample, places = self._mapped[1]
            ids = gists.ids[sample.places].tolist()
            given = {one.row_id: one.label for one in scans.labels_of(session, scan_id, col(ScanLabel.row_id).in_(ids))}
        columns = zip(places.tolist(), ids, sample.message_ids.tolist(), sample.texts, strict=True)
        return [MapPoint(x, y, given.get(id_, NONE), message_id, text) for (x, y), id_, message_id, text in columns]
