import gc
import os

import pytest

from memory_core import Memory
from memory_core.encoders import Encoders, ModelUnavailable, second_reader
from memory_core.encoders.text import ENGLISH_MODEL
from tests.archives import ENCODERS, write_chat
from tests.dashboard import filled, fresh_server  # noqa: F401  Fixtures.
from tests.servers import backend, local_qdrant, on_servers, postgresql, qdrant  # noqa: F401  Fixtures.
from tests.shortcuts import shared_work  # noqa: F401  A fixture.

# Opening archives makes much garbage, and collecting it so often would take a sixth of the time.
gc.set_threshold(50_000)
# Its weights are gigabytes. Set here too, for the fixtures that many tests share.
os.environ[second_reader.VARIABLE] = "off"


def pytest_addoption(parser):
    parser.addoption("--on-servers", action="store_true", help="Put every test's archive on the servers.")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the user's archives or keys."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "THREADBACK_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("THREADBACK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv(second_reader.VARIABLE, "off")


@pytest.fixture(autouse=True)
def chosen_backend(isolated, request):
    if request.config.getoption("--on-servers"):
        request.getfixturevalue("on_servers")


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as opened:
        yield opened


@pytest.fixture
def stand_in_models(monkeypatch):
    """For code that opens its own Memory."""
    monkeypatch.setattr("memory_core.memory.Encoders", lambda: ENCODERS)


@pytest.fixture
def add(memory, tmp_path):
    """Imports (time, speaker, text) turns into `memory`."""

    def add(*turns, conversation="Chat", **options):
        path = tmp_path / f"chat{len(memory.imports(1000))}.jsonl"
        return memory.ingest(write_chat(path, turns, conversation), **options)

    return add


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def search_models():
    try:
        Encoders().text(ENGLISH_MODEL)
        Encoders().reranker()
        Encoders().reader()
    except ModelUnavailable as error:
        pytest.skip(str(error))
