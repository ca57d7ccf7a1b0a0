"""Keeps every request to a model, whatever became of the work that it was for."""

from memory_core.llm import ModelCall
from memory_core.store.archive import Archive
from memory_core.store.models import LedgerEntry


def record_call(archive: Archive, call: ModelCall) -> None:
    cost = None if call.cost_usd is None else str(call.cost_usd)
    entry = LedgerEntry(**call.model_dump(exclude={"usage", "cost_usd"}), **call.usage.model_dump(), cost_usd=cost)
    with archive.session() as session, session.begin():
        session.add(entry)
