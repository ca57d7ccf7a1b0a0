"""Archives on servers: kept apart, and clear about what is wrong with an address."""

import socket
import traceback

import httpx
import pytest
from qdrant_client import QdrantClient
from sqlalchemy import inspect, make_url

from memory_core import Memory, ThreadbackError
from memory_core.store import servers
from memory_core.store.archive import PASSAGES
from memory_core.store.vectors import server
from memory_core.upkeep.doctor import examine
from tests.archives import ENCODERS, FLAT, texts, write_chat
from tests.faults import scenes
from tests.faults.processes import kill_everywhere
from tests.upkeep.contents import findings, vectors

PASSWORD = "hunter" + "two"


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.mark.usefixtures("on_servers")
def test_archives_on_the_same_servers_are_apart(memory, add, tmp_path, monkeypatch):
    add(*FLAT[:4])
    with Memory(tmp_path / "other", _encoders=ENCODERS) as other:
        other.ingest(write_chat(tmp_path / "other.jsonl", FLAT[5:7]))
        assert set(texts(other.ask("Who repaired the boiler?"))) <= {turn[2] for turn in FLAT[5:7]}
        assert (len(vectors(memory, PASSAGES)), len(vectors(other, PASSAGES))) == (4, 2)
        assert memory.history() == findings(memory) == findings(other) == []
    for variable in (servers.DATABASE_URL, servers.QDRANT_URL):
        monkeypatch.delenv(variable)
        with pytest.raises(ThreadbackError, match=f"Set {variable}"):
            Memory(tmp_path / "other")


@pytest.mark.parametrize(
    ("variable", "address"),
    [
        (servers.DATABASE_URL, "postgresql://ana:{password}@127.0.0.1:{port}/db"),
        (servers.DATABASE_URL, "postgresql://ana:p@{password}@127.0.0.1:{port}/db"),
        (servers.DATABASE_URL, "postgresql://ana:{password}"),
        (servers.DATABASE_URL, "mysql://ana:{password}@127.0.0.1:{port}/db"),
        (servers.DATABASE_URL, "password={password} port={port}"),
        (servers.QDRANT_URL, "ana:{password}@127.0.0.1:{port}"),
        (servers.QDRANT_URL, "http://ana:{password}"),
    ],
)
def test_a_wrong_address_is_named_without_its_password_and_does_not_bind_the_folder(
    variable, address, closed_port, monkeypatch, tmp_path
):
    monkeypatch.setenv(variable, address.format(password=PASSWORD, port=closed_port))
    with pytest.raises(ThreadbackError, match=variable) as refusal:
        Memory(tmp_path)
    assert PASSWORD not in "".join(traceback.format_exception(refusal.value))
    assert not servers.is_archive(tmp_path)


def test_a_database_that_does_not_exist_is_named(postgresql, monkeypatch, tmp_path):
    url = make_url(postgresql).set(database="no_such_database")
    monkeypatch.setenv(servers.DATABASE_URL, url.render_as_string(hide_password=False))
    with pytest.raises(ThreadbackError, match=r"no_such_database.* Check that it runs"):
        Memory(tmp_path)


@pytest.mark.parametrize(
    "answer", [None, httpx.Response(200, text="<html>"), httpx.Response(429, headers={"Retry-After": "1"})]
)
def test_without_its_qdrant_server_an_archive_answers_by_keyword(answer, closed_port, monkeypatch, tmp_path):
    monkeypatch.setenv(servers.QDRANT_URL, f"https://ana:{PASSWORD}@127.0.0.1:{closed_port}")
    transport = answer and httpx.MockTransport(lambda request: answer)
    monkeypatch.setattr(
        server, "connect", lambda at: QdrantClient(at.url, check_compatibility=False, transport=transport)
    )
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", FLAT[2:5]))
        trace = memory.ask("Who repaired the boiler?")
        told = [memory.status().problems[0], trace.notices[-1], examine(memory._archive).findings[0].cure]
    assert texts(trace)[0] == FLAT[3][2]
    assert all(servers.QDRANT_URL in text and PASSWORD not in text for text in told)


def test_a_killed_restore_leaves_nothing_on_the_servers(on_servers, undisturbed, tmp_path):
    drafts = set()

    def note_draft():
        drafts.update(servers.placement_of(path.parent).name for path in tmp_path.rglob(servers.PLACEMENT_FILE))

    kill_everywhere(scenes.restore_unless_there, undisturbed.backup, tmp_path / "archive", after_each=note_draft)
    undisturbed.check(tmp_path / "archive")
    with scenes.opened(tmp_path / "archive") as memory:
        schemas = inspect(memory._archive.engine).get_schema_names()
        assert len(drafts) > 1 and drafts.intersection(schemas) == {memory._archive.placement.name}
    collections = [found.name for found in server.connect(servers.qdrant()).get_collections().collections]
    assert sum(name.startswith(tuple(drafts)) for name in collections) == 2
