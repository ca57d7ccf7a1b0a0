"""What all the vector stores must do alike."""

import uuid
from datetime import date

import httpx
import numpy as np
import pytest
from qdrant_client import QdrantClient

from memory_core.store import servers
from memory_core.store.scope import Scope
from memory_core.store.vectors import IndexUnavailable, Origin, edge, embedded, server
from memory_core.store.vectors.embedded import EmbeddedCollection
from memory_core.store.vectors.server import ServerCollection

VECTORS = np.array([[1, 0, 0], [0.8, 0.6, 0], [0.6, 0.8, 0], [0, 0, 1]], dtype=np.float32)
ORIGINS = [
    Origin("Ana", 1, 7, date(2025, 1, 1)),
    Origin("森川", 1, 8, date(2025, 1, 31)),
    Origin("Ana", 2, 8, date(2025, 2, 1)),
    Origin(None, 2, 9, None),
]
QUERY = VECTORS[0]


@pytest.fixture(params=["flat", "shard", "qdrant-client"])
def opened(request, tmp_path, monkeypatch):
    """Opens a collection by name."""
    collections, prefix = [], uuid.uuid4().hex
    if request.param == "qdrant-client":
        request.getfixturevalue("qdrant")
    elif request.param == "shard":
        monkeypatch.setattr(embedded, "MOST_FLAT", 0)
        monkeypatch.setattr(edge, "MOST_EXACT", 0)

    def opened(name="passages"):
        if request.param != "qdrant-client":
            collections.append(EmbeddedCollection(tmp_path / "vectors" / name))
        else:
            collections.append(ServerCollection(servers.qdrant(), f"test_{prefix}_{name}"))
        return collections[-1]

    yield opened
    for collection in collections[-2:]:
        collection.clear()


@pytest.fixture
def filled(opened):
    collection = opened()
    collection.upsert([1, 2, 3, 4], VECTORS, ORIGINS)
    return collection


def test_a_new_collection_is_empty(opened):
    collection = opened()
    collection.delete([1])
    collection.compact()
    assert collection.nearest(QUERY, 5, Scope()) == collection.similarities(QUERY, [1]) == collection.vectors([1]) == {}
    assert collection.ids() == set()


def test_the_nearest_come_first_with_their_cosines(filled):
    assert list(filled.nearest(QUERY, 3, Scope()).items()) == [(1, 1), (2, pytest.approx(0.8)), (3, pytest.approx(0.6))]
    assert filled.similarities(QUERY, [3, 99]) == {3: pytest.approx(0.6)}


@pytest.mark.parametrize(
    ("scope", "ids"),
    [
        (Scope(speakers=("Ana",)), [1, 3]),
        (Scope(speakers=("森川", "Nobody")), [2]),
        (Scope(conversation_ids=(2,)), [3, 4]),
        (Scope(source_ids=(8, 9)), [2, 3, 4]),
        (Scope(since=date(2025, 1, 31)), [2, 3]),
        (Scope(until=date(2025, 1, 31)), [1, 2]),
        (Scope(speakers=("Ana",), conversation_ids=(1,), until=date(2025, 6, 1)), [1]),
    ],
)
def test_a_scope_filters(filled, scope, ids):
    assert list(filled.nearest(QUERY, 9, scope)) == ids


def test_points_are_replaced_deleted_and_kept_through_compacting_and_reopening(filled, opened):
    filled.upsert([1], VECTORS[3:], ORIGINS[:1])
    filled.delete([2, 99])
    filled.compact()
    filled.close()
    again = opened()
    assert (again.ids(), list(again.nearest(QUERY, 9, Scope(speakers=("Ana",))))) == ({1, 3, 4}, [3, 1])
    assert again.vectors([1, 2]).keys() == {1}
    np.testing.assert_allclose(again.vectors([1])[1], VECTORS[3])


def test_collections_are_apart_and_a_cleared_one_takes_another_size(filled, opened):
    assert opened("images").ids() == set()
    filled.clear()
    filled.upsert([7], np.ones((1, 5), dtype=np.float32), ORIGINS[:1])
    assert filled.ids() == {7}


def test_the_server_gets_the_key_shards_replicas_and_payload_indexes(monkeypatch):
    requests, status = [], [200]

    def handle(request):
        requests.append(request)
        done = {"operation_id": 1, "status": "completed"}
        result = {"exists": {"exists": False}, "c": True}.get(request.url.path.rpartition("/")[2], done)
        return httpx.Response(status[0], json={"result": result, "status": "ok", "time": 0})

    monkeypatch.setattr(server, "QdrantClient", lambda **o: QdrantClient(**o, transport=httpx.MockTransport(handle)))
    settings = {"URL": "https://127.0.0.1:6333", "API_KEY": "sesame", "SHARDS": "4", "REPLICAS": "2"}
    for name, value in settings.items():
        monkeypatch.setenv(f"THREADBACK_QDRANT_{name}", value)
    collection = ServerCollection(servers.qdrant(), "c")
    collection.upsert([1], VECTORS[:1], ORIGINS[:1])
    written = [(r.url.path, httpx.Response(200, content=r.content).json()) for r in requests if r.method == "PUT"]
    assert written[0][1].items() >= {"shard_number": 4, "replication_factor": 2}.items()
    assert [body["field_name"] for path, body in written if path.endswith("index")] == [
        "speaker",
        "conversation",
        "source",
        "day",
    ]
    assert {request.headers["api-key"] for request in requests} == {"sesame"}
    status[0] = 403
    with pytest.raises(IndexUnavailable, match="HTTP 403") as refusal:
        collection.ids()
    assert "sesame" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "port"),
    [("https://qdrant.invalid", 443), ("https://qdrant.invalid:6333", 6333), ("http://qdrant.invalid", 6333)],
)
def test_a_qdrant_url_without_a_port_follows_its_scheme(url, port):
    assert server.connect(servers.Qdrant(url))._client.rest_uri == f"{url.removesuffix(':6333')}:{port}"
