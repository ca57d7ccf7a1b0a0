"""Saved traces, comparisons and the ledger. What they cost is kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session, col, select

from memory_core.ask.history import FORGOTTEN_ERROR, FORGOTTEN_QUESTION, emptied, stored
from memory_core.ask.trace import Computation, Trace
from memory_core.language.terms import index_terms
from memory_core.language.wording import dollars, shortened
from memory_core.store.models import LedgerEntry, StoredQuestion
from memory_core.store.run_models import StoredRun, StoredTrial
from memory_core.upkeep.forgetting.trimming import Going, trimmed
from memory_core.upkeep.forgetting.words import LostWords


@dataclass
class Scrubbed:
    emptied: list[str]
    trimmed: int = 0
    """How many answers stay, without what they showed of the messages beside them."""


def scrub_traces(session: Session, going: Going, images: set[str], since: datetime | None) -> Scrubbed:
    """`since` is when the first of what goes was imported."""
    result, gone = Scrubbed([]), set[int]()
    for id_ in session.exec(select(StoredQuestion.id).order_by(col(StoredQuestion.id))).all():
        row = session.get_one(StoredQuestion, id_)  # One at a time, since a trace can be large.
        trace = Trace.model_validate(row.trace)
        quotes = going.words.quoted_by(trace.question)
        could_see = since is not None and trace.asked + timedelta(seconds=trace.seconds) >= since
        if (
            (quotes and (not trace.citations or trace.follows in gone))
            or trace.image_hash in images
            or (trace.image_hash and going.words.within([step.arguments for step in trace.steps]))
            or (could_see and _rests_on(trace, going))
        ):
            result.emptied += [_described(trace)] * (not trace.forgotten)
            gone.add(id_)
            scrubbed = emptied(trace, keep_question=not quotes)
        elif could_see and not trace.forgotten:
            scrubbed = trimmed(trace, going)
            result.trimmed += scrubbed.model_dump() != trace.model_dump()
        else:
            continue
        if scrubbed != trace:
            row.text, row.trace = scrubbed.question, stored(scrubbed)
            session.flush()
    return result


def _described(trace: Trace) -> str:
    cost = trace.usage.cost_usd
    paid = f", which cost {dollars(cost)}" if cost else f", by {trace.model}" if trace.calls else ""
    return f"The saved answer to “{shortened(trace.question, 80)}”{paid}"


def _rests_on(trace: Trace, going: Going) -> bool:
    """It cites or counts what goes, or a model took words from it, or the user's filters name it."""
    doomed, words = going.messages, going.words
    cited = {*trace.citations, *(statement.citation for statement in trace.statements)}
    listed = [item.id for number, item in enumerate(trace.evidence, 1) if number in cited]
    listed += [item.id for item in trace.evidence[:1] if trace.image_hash]  # The image asked with may show the same.
    listed += [row.message_id for computation in trace.computations for row in computation.rows]
    if not doomed.isdisjoint(listed) or words.within(trace.filters.model_dump(), [*dict(trace.filters.fields)]):
        return True
    if going.names_a_label(list(_naming_tables(trace))):
        return True
    if trace.computations and going.blanked.intersection(index_terms(" ".join([trace.answer, *_naming_tables(trace)]))):
        return True
    if (provenance := trace.provenance) is None:  # Saved by a version that kept none, so its words must tell.
        worded = [trace.answer if trace.calls else "", *((one.words, one.sentence) for one in trace.statements)]
        return words.within(worded) or any(_may_cover(one, going) for one in trace.computations)
    return provenance.counts_any(doomed) or any(
        doomed.issuperset(lenders) if lenders else words.is_lost(term) for term, lenders in provenance.borrowed.items()
    )


def _naming_tables(trace: Trace) -> Iterator[str]:
    """Its texts that a table's name or columns may have gone into."""
    yield from (computation.title for computation in trace.computations)
    if not trace.found:
        yield trace.answer


def _may_cover(computation: Computation, going: Going) -> bool:
    """Whether it may count messages that it does not list. Only tables of messages have columns that are searched."""
    if computation.searched:
        return True
    is_listed = computation.row_count == len(computation.rows) and "share" not in computation.title.lower()
    return going.labels.has_records and not is_listed


def comparison_questions(session: Session) -> list[str]:
    return [item["text"] for run in _comparisons(session) for item in run.plan["items"]]


def scrub_comparisons(session: Session, lost: LostWords) -> None:
    for run in _comparisons(session):
        items = [_scrubbed_item(item, lost) for item in run.plan["items"]]
        title = FORGOTTEN_QUESTION if lost.quoted_by(run.title) else run.title
        if items != run.plan["items"] or title != run.title:
            # Without its fingerprint, the same questions start a new run.
            run.title, run.plan, run.fingerprint = title, run.plan | {"title": title, "items": items}, ""
        run.state = _without_quoting_errors(run.state, lost)
        for trial in session.exec(select(StoredTrial).where(StoredTrial.run_id == run.id)):
            trial.result = _without_quoting_errors(trial.result, lost)


def scrub_ledger(session: Session, lost: LostWords) -> None:
    """A server's refusal may quote the request."""
    for entry in session.exec(select(LedgerEntry).where(col(LedgerEntry.error).is_not(None))).all():
        if lost.within(entry.error):
            entry.error = FORGOTTEN_ERROR


def _comparisons(session: Session) -> list[StoredRun]:
    """An evaluation asks of a benchmark's messages, and never of this archive's."""
    return [run for run in session.exec(select(StoredRun)) if run.plan.get("kind") == "comparison"]


def _scrubbed_item(item: dict[str, Any], lost: LostWords) -> dict[str, Any]:
    return item | {field: FORGOTTEN_QUESTION for field in ("text", "expected") if lost.quoted_by(item.get(field) or "")}


def _without_quoting_errors(value: Any, lost: LostWords) -> Any:
    if isinstance(value, list):
        return [_without_quoting_errors(item, lost) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: FORGOTTEN_ERROR
        if key in ("error", "stopped", "stuck_at") and lost.within(item)
        else _without_quoting_errors(item, lost)
        for key, item in value.items()
    }
