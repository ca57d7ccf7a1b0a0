import os

import pytest


@pytest.fixture(autouse=True)
def no_provider_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "THREADBACK_COMPATIBLE_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that retries would have slept."""
    seconds = []
    monkeypatch.setattr("memory_core.llm.calls.sleep", seconds.append)
    return seconds
