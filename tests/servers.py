"""Fixtures that put new archives on PostgreSQL and behind the `qdrant-client` adapter.

TEST_DATABASE_URL names a database to use; without it those tests skip. TEST_QDRANT_URL names a Qdrant server; without
it the client's local mode stands in, served to other processes through a multiprocessing manager.
"""

import os
import threading
import warnings
from multiprocessing.managers import BaseManager

import pytest
from sqlalchemy import create_engine, make_url
from sqlalchemy.schema import DropSchema

from memory_core.store import servers

STAND_IN = "TEST_QDRANT_STAND_IN"
_CONNECT = "memory_core.store.vectors.server.connect"
_SECRET = b"threadback tests"


class LocalQdrant:
    """Local mode has no locks of its own, and must outlive each client that closes it."""

    def __init__(self):
        from qdrant_client import QdrantClient

        self._client, self._lock = QdrantClient(":memory:"), threading.Lock()

    def call(self, name, arguments, options):
        with self._lock, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # That payload indexes do nothing here.
            return None if name == "close" else getattr(self._client, name)(*arguments, **options)


class Client:
    def __init__(self, qdrant):
        self._qdrant = qdrant

    def __getattr__(self, name):
        return lambda *arguments, **options: self._qdrant.call(name, arguments, options)


def join_stand_in():
    """For a process that a test starts: uses the test's local-mode Qdrant, if there is one."""
    if port := os.environ.get(STAND_IN):
        manager = type("Manager", (BaseManager,), {})
        manager.register("qdrant")
        connection = manager(("127.0.0.1", int(port)), _SECRET)
        connection.connect()
        pytest.MonkeyPatch().setattr(_CONNECT, lambda server: Client(connection.qdrant()))


@pytest.fixture(scope="session")
def local_qdrant():
    qdrant, manager = LocalQdrant(), type("Manager", (BaseManager,), {})
    manager.register("qdrant", lambda: qdrant)
    server = manager(("127.0.0.1", 0), _SECRET).get_server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return qdrant, server.address[1]


@pytest.fixture
def qdrant(isolated, monkeypatch, request):
    monkeypatch.setenv(servers.QDRANT_URL, os.environ.get("TEST_QDRANT_URL", "http://127.0.0.1:6333"))
    if "TEST_QDRANT_URL" not in os.environ:
        local, port = request.getfixturevalue("local_qdrant")
        monkeypatch.setenv(STAND_IN, str(port))
        monkeypatch.setattr(_CONNECT, lambda server: Client(local))


@pytest.fixture
def postgresql(isolated, monkeypatch, tmp_path):
    if not (url := os.environ.get("TEST_DATABASE_URL")):
        pytest.skip("Set TEST_DATABASE_URL to a PostgreSQL database.")
    monkeypatch.setenv(servers.DATABASE_URL, url)
    yield url
    engine = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
    with engine.begin() as connection:
        for path in tmp_path.rglob(servers.PLACEMENT_FILE):
            connection.execute(DropSchema(servers.placement_of(path.parent).name, cascade=True, if_exists=True))
    engine.dispose()


@pytest.fixture
def on_servers(postgresql, qdrant):
    pass


@pytest.fixture(params=["embedded", "servers"])
def backend(request):
    """Runs a test both ways. Name it before `memory`, or in `usefixtures`."""
    if request.param == "servers":
        request.getfixturevalue("on_servers")
    return request.param
