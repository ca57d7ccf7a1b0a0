import json
import os
import shutil
from contextlib import ExitStack
from uuid import uuid4

import pytest
from playwright.sync_api import expect, sync_playwright

from memory_core import Memory
from tests.archives import ENCODERS, write_chat
from tests.browser import PATIENCE, link, serving
from tests.dashboard import APP
from tests.stand_in_dashboard import HOLDS


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None) or pytest.skip("Install Chromium, or set CHROMIUM.")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(scope="module")
def window(browser):
    """Its tabs share a cache, so that Streamlit's scripts are fetched and compiled once."""
    return browser.new_context(viewport={"width": 1280, "height": 1100})


@pytest.fixture
def page(window):
    with window.new_page() as tab:
        tab.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield tab


class Served:
    """One test's archive, on a server that others share."""

    def __init__(self, home, port, name):
        self.home, self.port, self._name = home, port, name
        self.folder = home / "archives" / name
        self.opened = ExitStack()

    def archive(self, turns):
        """The importer is closed first, since only one process at a time can hold the vectors."""
        with Memory(self.folder, _encoders=ENCODERS) as importer:
            importer.ingest(write_chat(self.home / f"{self._name}.jsonl", turns))
        return self.opened.enter_context(Memory(self.folder, _encoders=ENCODERS))

    def choose(self, **settings):
        """They last until the test ends."""
        (file := self.home / "dashboard.json").write_text(json.dumps(settings))
        self.opened.callback(file.unlink)

    def visit(self, page, path="", **query):
        page.goto(link(self.port, self.home, path, **{"archive": self._name} | query))


@pytest.fixture(scope="session")
def stand_in_server(tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    command = ["-m", "tests.stand_in_dashboard", "run", str(APP), "--server.headless=true"]
    with serving(command, "--server.port", APP.parent, THREADBACK_HOME=str(home)) as port:
        yield home, port


@pytest.fixture
def served(browser, stand_in_server):
    served = Served(*stand_in_server, uuid4().hex[:8])
    with served.opened:
        yield served
    for hold in HOLDS:
        (served.home / hold).unlink(missing_ok=True)
