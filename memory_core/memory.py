"""The one facade, for the pages, the command line and programs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, Self

from sqlmodel import col, select

from memory_core.areas.agents import Agents
from memory_core.areas.answers import Answers
from memory_core.areas.engine import Engine
from memory_core.areas.labels import Labels, ThemesArea
from memory_core.areas.upkeep import Upkeep
from memory_core.areas.welcome import Welcome
from memory_core.areas.work import Work
from memory_core.ask.history import PastQuestion, earlier_questions, load_trace, past_questions, save_trace
from memory_core.ask.model.loop import Budget
from memory_core.ask.request import Question
from memory_core.ask.trace import Method, Step, Trace
from memory_core.browse.browser import Browser
from memory_core.browse.matches import Matches
from memory_core.encoders import Encoders
from memory_core.errors import ThreadbackError
from memory_core.filters import Filters, scope_of
from memory_core.graph import people
from memory_core.graph.explorer import Explorer
from memory_core.ingest import jobs
from memory_core.ingest.model_build import BuildReport
from memory_core.ingest.model_plan import BuildEstimate, Task
from memory_core.ingest.model_tasks import Target
from memory_core.ingest.naming_task import NamingTask
from memory_core.ingest.report import ImportReport, load_report
from memory_core.ingest.status import Status
from memory_core.ingest.worker import Worker
from memory_core.labels import scans
from memory_core.labels.scans import Scan
from memory_core.language.wording import shortened
from memory_core.llm import (
    Model,
    ModelChoice,
    connect,
)
from memory_core.readers import ReadOptions
from memory_core.reports import Format, export
from memory_core.spending import Cap, Meter
from memory_core.store.archive import Archive
from memory_core.store.messages import Message, context_of
from memory_core.store.models import ImportJob
from memory_core.tables.builtin.roles import Role, choose_owner, choose_role
from memory_core.tables.catalogue import load_tables
from memory_core.tables.editor import Editor
from memory_core.tables.review import Review
from memory_core.tables.table import Table
from memory_core.upkeep.forgetting import Forgetter, Forgotten, Wish

QUESTIONS_REMEMBERED = 3


class Memory:
    """An archive in a folder, which is created if need be. One instance may be shared between threads."""

    def __init__(self, folder: str | PathLike[str], *, _encoders: Encoders | None = None) -> None:
        self._archive = Archive(Path(folder).expanduser().absolute())
        self._encoders = _encoders or Encoders()
        self._worker = Worker(self._archive, self._encoders)
        # The namespaces serve the pages and commands. Only the methods in docs/reference.md are public.
        self.engine = Engine(self._archive, self._encoders, self._worker)
        self.answers = Answers(self.engine)
        self.agents = Agents(self.engine)
        self.browser = Browser(self._archive, self._encoders)
        self.graph = Explorer(self._archive)
        self.editor = Editor(self._archive)
        self.review = Review(self._archive)
        self.labels = Labels(self.engine)
        self.themes = ThemesArea(self.engine)
        self.upkeep = Upkeep(self.engine)
        self.welcome = Welcome(self.engine)
        self.forgetting = Forgetter(self._archive, self._worker)
        self.work = Work(self.engine, self.forgetting, _connected)
        self.forgetting.finish_if_possible()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops background work after its current batch. `resume` or the next import finishes it."""
        self.welcome.close()
        self._worker.stop()
        self.answers.close()
        self._archive.close()

    def ingest(
        self,
        *paths: str | PathLike[str],
        quick: bool = False,
        options: ReadOptions | None = None,
        on_progress: Callable[[Status], None] | None = None,
    ) -> ImportReport:
        """Imports files, folders and zips. Returns when every stage is done or, if `quick`, once they are searchable.

        A bad file does not raise: its entry in the report has an `error`.
        """
        return self.work.ingest([Path(path) for path in paths], options or ReadOptions(), quick, on_progress)

    def upload(self, files: Iterable[tuple[str, bytes]], *, options: ReadOptions | None = None) -> int:
        """Imports (name, content) pairs in the background, and returns the id of their entry in `imports`."""
        self._archive.claim()
        with self.forgetting.held_off():
            job_id = jobs.queue_uploads(self._archive, files, options or ReadOptions())
        self._worker.start()
        return job_id

    def resume(self) -> None:
        """Does whatever work is pending, in the background."""
        self.work.unpause()
        self._worker.start()

    def cancel(self) -> None:
        """Stops the import in every process. What it has read stays, and `resume` indexes that."""
        self._archive.claim()
        jobs.cancel_jobs(self._archive)

    def status(self) -> Status:
        return self.engine.status()

    def imports(self, limit: int = 20) -> list[ImportReport]:
        """Newest first."""
        with self._archive.session() as session:
            recent = session.exec(select(ImportJob).order_by(col(ImportJob.id).desc()).limit(limit)).all()
            return [load_report(session, job) for job in recent]

    def ask(
        self,
        question: str,
        *,
        method: Method = "auto",
        model: ModelChoice | Model | None = None,
        evidence: int = 10,
        filters: Filters | None = None,
        follows: int | None = None,
        after: int | None = None,
        as_of: date | None = None,
        image: bytes | None = None,
        send_images: bool = False,
        budget: Budget | None = None,
        go_ahead: bool = False,
        on_step: Callable[[Step], object] | None = None,
        on_trace: Callable[[Trace], object] | None = None,
        on_text: Callable[[str], object] | None = None,
        stop: Event | None = None,
    ) -> Trace:
        """Answers from whatever is indexed, and saves the trace. A model's failure is in `Trace.error`, not raised.

        `follows` is the id of the question that this one follows up, whose filters and day hold unless given anew.
        `after` is the id of a question whose thread this one joins. It takes nothing from it.
        `image` goes with the question. A model sees it, and the few that matter, only if `send_images` allows.
        A summary beyond the budget gives only `Trace.summary_estimate`, unless `go_ahead`.
        `on_trace` is given a copy of the trace after each step, with the hops to what has been found so far.
        `on_text` is given the whole text so far of the reply that the model is writing, and "" when another begins.
        Setting `stop`, from any thread, ends the model's part at once: the answer is then the local one.
        """
        earlier = [] if follows is None else earlier_questions(self._archive, follows, QUESTIONS_REMEMBERED)
        if filters is None:
            filters = earlier[-1].filters if earlier else Filters()
        as_of = as_of or (earlier[-1].as_of if earlier else None)
        asked = Question(
            question, method, evidence, as_of, image, send_images, budget or Budget(), filters=filters, earlier=earlier
        )
        asked = replace(asked, go_ahead=go_ahead)
        asker, connected = self.answers.asker(), _connected(model) if model else None
        trace = asker.ask(asked, connected, on_step=on_step, on_trace=on_trace, on_text=on_text, stop=stop)
        save_trace(self._archive, trace, after=after)
        return trace

    def search(self, words: str, *, filters: Filters | None = None) -> Matches:
        """Every message that holds all the words, in its text or its images. Loads no model."""
        return Matches(self._archive, words, filters or Filters())

    def export(
        self,
        trace_id: int,
        format: Format = "html",
        *,
        redact: Sequence[str] = (),
        redact_contacts: bool = False,
        uncited: bool = False,
    ) -> bytes:
        """A saved answer as a report or, for "csv", its evidence. It holds only what is cited, unless `uncited`.

        The names and numbers in `redact` are blacked out. `redact_contacts` adds all phone numbers and e-mail
        addresses.
        """
        hidden = self.answers.hidden([redact] if isinstance(redact, str) else redact, contacts=redact_contacts)
        return export(self.trace(trace_id), format, self.image, hidden, uncited=uncited)

    def history(self, limit: int = 50) -> list[PastQuestion]:
        """Newest first."""
        return past_questions(self._archive, limit)

    def trace(self, trace_id: int) -> Trace:
        return load_trace(self._archive, trace_id)

    def context(self, message_id: int, reach: int = 3) -> list[Message]:
        """A message among the turns on either side of it, and those next to it in its thread."""
        with self._archive.session() as session:
            return context_of(session, message_id, reach)

    def image(self, image_hash: str) -> bytes:
        """An attachment's image, as it was imported."""
        return self._archive.get_image(image_hash)

    def tables(self) -> tuple[Table, ...]:
        """The tables induced from the archive's records, with the user's corrections."""
        return load_tables(self._archive)

    def estimate_build(
        self,
        model: ModelChoice | Model,
        *,
        target: Target = "graph",
        send_images: bool = False,
        conversation: str | None = None,
    ) -> BuildEstimate:
        """What `build` would send and roughly cost. Calls nothing."""
        task = self.work.reading_task(target, send_images=send_images, conversation=conversation)
        return self.work.estimate(task, _choice(model))

    def build(
        self,
        model: ModelChoice | Model,
        *,
        max_usd: float | None = None,
        max_tokens: int | None = None,
        target: Target = "graph",
        send_images: bool = False,
        conversation: str | None = None,
    ) -> BuildReport:
        """Has a model read what it has not read yet, for the graph or the tables. At least one cap is required."""
        task = self.work.reading_task(target, send_images=send_images, conversation=conversation)
        return self._run_task(task, model, Cap(max_usd, max_tokens))

    def estimate_scan(self, scan: Scan, model: ModelChoice | Model, *, learn: bool = False) -> BuildEstimate:
        """What `scan` would send and roughly cost. Calls nothing."""
        return self.work.estimate(self.labels.scan_task(scan, str(_choice(model)), learn=learn), _choice(model))

    def scan(
        self,
        scan: Scan,
        model: ModelChoice | Model,
        *,
        max_usd: float | None = None,
        max_tokens: int | None = None,
        learn: bool = False,
    ) -> BuildReport:
        """Has a model label the messages or conversations that have no such label yet. At least one cap is required.

        With `learn`, it labels a sample and the doubtful rows, and a classifier that has learnt from those the rest.
        """
        task = self.labels.scan_task(scan, str(_choice(model)), learn=learn)
        return self._run_task(task, model, Cap(max_usd, max_tokens))

    def estimate_naming(self, model: ModelChoice | Model) -> BuildEstimate:
        return self.work.estimate(NamingTask(), _choice(model))

    def name_themes(
        self, model: ModelChoice | Model, *, max_usd: float | None = None, max_tokens: int | None = None
    ) -> BuildReport:
        """Has a model name the themes, from a few typical messages of each. At least one cap is required."""
        return self._run_task(NamingTask(), model, Cap(max_usd, max_tokens))

    def scans(self) -> list[Scan]:
        """A model's that have been saved, without filters. Pass one to `scan` to label what is new."""
        with self._archive.session() as session:
            return [scan for scan in scans.saved_scans(session).values() if scan.kind == "scan"]

    def delete_scan(self, name: str) -> None:
        """Or a taught label, or the themes, with all its labels."""
        with self._archive.session() as session, session.begin():
            scans.delete_scan(session, name)

    def set_role(self, speaker: str, role: Role | None) -> None:
        """Says whether a speaker is an agent, a customer or a bot. None leaves it to the guess."""
        with self._archive.session() as session, session.begin():
            for name in scope_of(session, Filters(speakers=(speaker,))).speakers:
                choose_role(session, name, role)

    def set_owner(self, speaker: str | None) -> None:
        """Says which speaker "I" is in a question. None leaves it to the guess."""
        with self._archive.session() as session, session.begin():
            try:
                names = () if speaker is None else scope_of(session, Filters(speakers=(speaker,))).speakers
            except ThreadbackError:
                raise ThreadbackError(
                    f"No speaker is called “{shortened(speaker or '', 60)}”. Give your name as the chats have it."
                ) from None
            choose_owner(session, next(iter(names), None))

    def merge_names(self, name: str, person: str) -> None:
        """From now on `name`, with the names that stand for it, stands for `person`. `split_name` undoes it."""
        with self._archive.session() as session, session.begin():
            people.merge(session, name, person)

    def split_name(self, name: str) -> None:
        """From now on `name` stands for no one else, whatever later imports suggest."""
        with self._archive.session() as session, session.begin():
            people.split(session, name)

    def forget(
        self,
        *,
        source: str | PathLike[str] | None = None,
        conversation: str | None = None,
        message: int | Sequence[int] | None = None,
        import_id: int | None = None,
    ) -> Forgotten:
        """Removes one of these for good, with all that came from it. A source is a file, a zip or a folder."""
        return self.forgetting.forget(Wish(source, conversation, message, import_id))

    def test_model(self, model: ModelChoice | Model) -> None:
        """Sends one tiny request that holds nothing from the archive. Raises ThreadbackError if it fails."""
        Meter(self._archive).test_connection(_connected(model))

    def _run_task(self, task: Task[Any], model: ModelChoice | Model, cap: Cap) -> BuildReport:
        build = self.work.queue_task(task, model, cap)
        self.work.run()
        return build.report


def _connected(model: ModelChoice | Model) -> Model:
    return connect(model) if isinstance(model, ModelChoice) else model


def _choice(model: ModelChoice | Model) -> ModelChoice:
    return model if isinstance(model, ModelChoice) else model.choice
