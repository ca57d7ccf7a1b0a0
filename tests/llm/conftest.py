import pytest


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that retries would have slept."""
    seconds = []
    monkeypatch.setattr("memory_core.llm.calls.sleep", seconds.append)
    return seconds
