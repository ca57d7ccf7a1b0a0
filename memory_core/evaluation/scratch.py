"""The short-lived archive of one benchmark history, imported and built as a user's would be."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from sqlmodel import col, select

from memory_core.evaluation import runs
from memory_core.evaluation.construction import estimated_construction, measured_construction
from memory_core.evaluation.datasets import Case
from memory_core.evaluation.runner import Halted, Runner
from memory_core.files import make_folder, write_whole
from memory_core.language.terms import query_terms
from memory_core.language.wording import counted
from memory_core.memory import Memory
from memory_core.retrieval.search import SEARCH_DEPTH
from memory_core.spending import Charge, ledger
from memory_core.store import keywords
from memory_core.store.models import Passage, StoredMessage
from memory_core.store.scope import Scope
from memory_core.store.servers import PLACEMENT_FILE, Placement


@contextmanager
def prepared(folder: Path, case: Case, history: int, host: Memory, runner: Runner) -> Iterator[Memory]:
    """Importing and building both take up where an earlier sitting left off."""
    state, doing = runner.run.state, f"Importing history {history + 1:,}"
    # Even where new archives go to servers, this one lies wholly in its folder, so that nothing of it is left behind.
    write_whole(folder / "archive" / PLACEMENT_FILE, Placement().model_dump_json().encode())
    with Memory(folder / "archive", _encoders=host.engine.encoders) as memory:
        runner.checkpoint(doing)
        report = memory.ingest(_written(case, folder / "chat"), on_progress=lambda _: runner.checkpoint(doing))
        status = memory.status()
        if problems := [*filter(None, (file.error for file in report.files)), *status.problems]:
            raise Halted(f"History {history + 1:,} was not fully imported. {problems[0]}")
        for notice in status.notices:
            runner.run.note(notice)
        if runner.plan.build and history not in state.built:
            runner.checkpoint(f"Building history {history + 1:,}")
            _build(memory, history, runner)
            state.built.add(history)
        elif not runner.plan.build and runner.plan.answerers:
            choices = [runner.choices[name] for name in runner.plan.answerers]
            state.construction[history] = estimated_construction(memory, runner.meter, choices)
        runs.save_state(runner.host, runner.run)
        yield memory


def row_of(source_id: str | None) -> int:
    return int((source_id or "0").partition("+")[0])


def bm25_ranking(memory: Memory, question: str, as_of: date | None, count: int) -> list[str | None]:
    """The source ids of the messages whose passages best match the question's stemmed words, and nothing more."""
    with memory.engine.archive.session() as session:
        scores = keywords.search_passages(session, query_terms(question), Scope(until=as_of), SEARCH_DEPTH)
        query = select(Passage.id, StoredMessage.external_id).join(StoredMessage).where(col(Passage.id).in_(scores))
        sources = dict(session.exec(query).all())
    return list(dict.fromkeys(sources[passage] for passage in scores))[:count]


def _written(case: Case, folder: Path) -> Path:
    """In our own format, which has one image to a message: a turn's further images follow it as messages."""
    make_folder(folder)
    rows = []
    for number, row in enumerate(case.rows):
        photos = case.photos.get(number, [])
        rows.append(row | {"image": photos[0].name} if photos else row)
        rows += [row | {"id": f"{number}+{n}", "text": "", "image": p.name} for n, p in enumerate(photos[1:], 1)]
        for photo in photos:
            if photo.path:
                shutil.copyfile(photo.path, folder / photo.name)
    path = folder / "chat.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "ascii")
    return path


def _build(memory: Memory, history: int, runner: Runner) -> None:
    cap, model = runner.cap, runner.model(runner.plan.answerers[0])
    _charge_host(memory, history, runner)  # For a sitting that was killed while it built.
    for target in runner.plan.build:
        spent = runner.run.state.spent
        try:
            report = memory.build(
                model,
                max_usd=None if cap.usd is None else max(float(cap.usd) - float(spent.usd), 0),
                max_tokens=None if cap.tokens is None else max(cap.tokens - spent.tokens, 0),
                target=target,
                send_images=runner.plan.send_images and target == "tables",
            )
        finally:
            _charge_host(memory, history, runner)
        if report.error or report.capped:
            raise Halted(f"Building history {history + 1:,} stopped. {report.error or report.capped}")
        if report.notice:
            runner.run.note(report.notice)
        if report.failed_calls:
            failed = counted(report.failed_calls, "call")
            runner.run.note(f"In building the {target} of history {history + 1:,}, {failed} gave no usable notes.")


def _charge_host(memory: Memory, history: int, runner: Runner) -> None:
    """The builder writes to the scratch archive's ledger, which will be deleted. A call in two ledgers counts once."""
    state, calls = runner.run.state, ledger.calls_in(memory.engine.archive)
    since = min(call.started for call in calls).astimezone().date() if calls else None
    known = set(ledger.calls_in(runner.host.engine.archive, since)) if since else ()
    for call in calls:
        if call not in known:
            runner.meter.record(call)
            state.spent += Charge(call.usage.input_tokens + call.usage.output_tokens, call.counted_usd)
    if cost := measured_construction(memory):
        state.construction[history] = cost
    runs.save_state(runner.host, runner.run)
