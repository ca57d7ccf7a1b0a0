from datetime import datetime
from decimal import Decimal

import pytest

from memory_core import Memory
from memory_core.llm import ModelCall, Usage
from memory_core.locations import archive_folder
from memory_core.spending.ledger import record_call
from tests.archives import ENCODERS, FLAT, write_chat


@pytest.fixture(autouse=True)
def retries_do_not_wait(monkeypatch):
    monkeypatch.setattr("memory_core.llm.calls.sleep", lambda _: None)


@pytest.fixture
def archives(tmp_path):
    """Two named archives, each with a short chat."""
    chat = write_chat(tmp_path / "chat.jsonl", FLAT[:3], "Chat")
    with (
        Memory(archive_folder("Home"), _encoders=ENCODERS) as home,
        Memory(archive_folder("Work"), _encoders=ENCODERS) as work,
    ):
        home.ingest(chat)
        work.ingest(chat)
        yield home, work


@pytest.fixture
def record():
    """Writes a call of 1,000 tokens in and 100 out to a ledger. `when` is by the local clock."""

    def record(memory, cost, model="openai:gpt-5.4-mini", purpose="answering", when=None, error=None):
        provider, _, name = model.partition(":")
        call = ModelCall(
            purpose=purpose,
            provider=provider,
            model=name,
            started=(datetime.fromisoformat(when) if when else datetime.now()).astimezone(),
            seconds=1.5,
            usage=Usage(input_tokens=1000, cached_tokens=400, output_tokens=100),
            cost_usd=None if cost is None else Decimal(cost),
            error=error,
        )
        record_call(memory._archive, call)

    return record
