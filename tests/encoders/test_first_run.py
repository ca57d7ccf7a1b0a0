"""While models are being fetched. Each download is real but for its bytes, and ends when the test lets it."""

import threading
import time
from dataclasses import replace

import pytest
from click.testing import CliRunner

from memory_core import Memory
from memory_core.cli import common, importing, main
from memory_core.encoders import ModelComing, ModelUnavailable, downloads, hub, not_waiting
from tests.archives import ENCODERS, chat_bytes, screenshot, write_chat

TURNS = [("2025-01-01T10:00", "Ana", "Marek repaired the boiler."), ("2025-01-02T10:00", "Ben", "Lunch is ready.")]


@pytest.fixture(autouse=True)
def nothing_fetched(monkeypatch):
    for name in ("_models", "_failed_at"):
        monkeypatch.setattr(hub, name, {})
    yield
    downloads.stop_all()


class Slow:
    """A loader whose download stays half done until it is let go."""

    def __init__(self, purpose, load):
        self.purpose, self.load, self.let_go, self.fetches, self.fault = purpose, load, threading.Event(), 0, None

    def __call__(self, *name):
        def fetch(download):
            self.fetches += 1
            download._note_bytes(1e8, 2e8)
            while not self.let_go.wait(0.01):
                download._note_bytes(1e8, 2e8)
            if self.fault:
                raise self.fault
            return self.load(*name)

        return hub.load_or_fetch(self.purpose, self.purpose, lambda: 1 / 0, fetch)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def done(memory):
    return {stage.name for stage in memory.status().stages if stage.done == stage.total > 0}


def test_words_are_searched_and_files_imported_while_the_search_model_comes(tmp_path):
    text, reader = Slow("search model", ENCODERS.text), Slow("reader", ENCODERS.reader)
    with Memory(tmp_path, _encoders=replace(ENCODERS, text=text, reader=reader)) as memory:
        memory.upload([("a.jsonl", chat_bytes(TURNS))])
        shown = ["Search model: downloading, 50% of 200 MB", "Reader: downloading, 50% of 200 MB"]
        until(lambda: list(map(str, memory.status().downloads)) == shown)

        trace = memory.ask("Who repaired the boiler?")
        assert (trace.found, trace.evidence[0].text) == (False, TURNS[0][2])
        assert any("The reader is still being fetched." in notice for notice in trace.notices)
        assert memory.ask("How many messages are there?").value == 2

        memory.upload([("b.png", screenshot("Plumber 412.75"))])
        until(lambda: done(memory) == {"keywords", "graph", "tables", "ocr"} and memory.status().messages == 3)
        assert not memory.status().problems

        text.let_go.set()
        reader.let_go.set()
        until(lambda: not memory.status().working)
        assert (memory.status().pending, text.fetches, reader.fetches) == (0, 1, 1)
        assert memory.ask("Who repaired the boiler?").found


def test_an_import_can_be_cancelled_during_a_download(tmp_path):
    with Memory(tmp_path, _encoders=replace(ENCODERS, text=Slow("search model", ENCODERS.text))) as memory:
        memory.upload([("a.jsonl", chat_bytes(TURNS))])
        until(lambda: memory.status().downloads)
        memory.cancel()
        until(lambda: not memory.status().working)
        assert memory.status().paused


def test_a_download_that_fails_is_reported_and_not_tried_again_at_once(tmp_path):
    text = Slow("search model", ENCODERS.text)
    text.fault = OSError("No route to host")
    text.let_go.set()
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, text=text)) as memory:
        memory.ingest(write_chat(tmp_path / "a.jsonl", TURNS))
        assert "Check the connection" in memory.status().problems[0]
    assert text.fetches == 1


def test_the_image_model_is_fetched_only_for_images_and_used_when_it_comes(tmp_path):
    image = Slow("image model", ENCODERS.image)
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, image=image)) as memory:
        memory.ingest(write_chat(tmp_path / "a.jsonl", TURNS))
        assert image.fetches == 0
        memory.upload([("b.png", screenshot("Plumber 412.75"))])
        until(lambda: not memory.status().working)
        assert (memory.status().pending, memory.work.pending_images()) == (0, 1)
        image.let_go.set()
        until(lambda: not memory.work.pending_images())


def test_the_command_reports_and_frees_the_archive_before_the_image_model_comes(tmp_path, monkeypatch):
    image, archive, seen = Slow("image model", ENCODERS.image), tmp_path / "archive", []
    monkeypatch.setattr(importing, "Memory", lambda at: Memory(at, _encoders=replace(ENCODERS, image=image)))
    monkeypatch.setattr(common, "SECONDS_BETWEEN_REPORTS", 0.01)
    echo = common.click.echo

    def watch(line, **options):
        echo(line, **options)
        seen.append(line)
        if "Image model: downloading, 50% of 200 MB" in seen and any("is done" in line for line in seen):
            with Memory(archive, _encoders=ENCODERS) as other:
                other.work.unpause()  # It raises while another holds the archive.
            image.let_go.set()

    monkeypatch.setattr(common.click, "echo", watch)
    (tmp_path / "b.png").write_bytes(screenshot("Plumber 412.75"))
    result = CliRunner().invoke(main, ["ingest", str(tmp_path / "b.png"), "--archive", str(archive)])
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "Added 1 message; 0 already there.")
    with Memory(archive, _encoders=ENCODERS) as memory:
        assert memory.work.pending_images() == 0


def test_a_long_download_keeps_no_other_waiting_and_ends_with_the_process():
    long, short = Slow("long", list), Slow("short", lambda: "here")
    with not_waiting(), pytest.raises(ModelComing):
        long()
    short.let_go.set()
    assert short() == "here"
    downloads.stop_all()
    assert not downloads.under_way()
    with pytest.raises(ModelUnavailable):
        long()


def test_warming_up_loads_every_model_of_a_question(tmp_path):
    loaded = []

    def noted(kind):
        return lambda *name: (loaded.append(kind), getattr(ENCODERS, kind)(*name))[1]

    kinds = ["text", "reranker", "reader", "second_reader"]
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, **{kind: noted(kind) for kind in kinds})) as memory:
        memory.ingest(write_chat(tmp_path / "a.jsonl", TURNS))
        loaded.clear()
        memory.answers.warm_up()
    assert loaded == kinds
