"""An embedded collection's two forms, the moves between them, and what they need of the disk."""

import shutil
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest
import qdrant_edge

from memory_core import Memory
from memory_core.store import servers
from memory_core.store.scope import Scope
from memory_core.store.vectors import IndexUnavailable, NoRoom, Origin, edge, embedded, flat
from memory_core.store.vectors.embedded import EmbeddedCollection
from memory_core.upkeep.reindex import reindex
from tests.archives import ENCODERS, FLAT, texts

# Like a text model's, they all lean one way.
VECTORS = (np.random.default_rng(0).standard_normal((600, 64)) + 1.5).astype(np.float32)
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)
ORIGINS = [Origin(("Ana", None)[n % 2], 1, 1, (None, date(2025, 1, 1))[n % 3 > 0]) for n in range(600)]
ANA_DATED = Scope(speakers=("Ana",), since=date(2025, 1, 1))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "vectors" / "passages"


@pytest.fixture
def collection(folder):
    yield (opened := EmbeddedCollection(folder))
    opened.close()


@pytest.fixture
def no_servers(monkeypatch):
    monkeypatch.delenv(servers.DATABASE_URL, raising=False)
    monkeypatch.delenv(servers.QDRANT_URL, raising=False)


def put(collection, start, end):
    collection.upsert(range(start, end), VECTORS[start:end], ORIGINS[start:end])


def is_flat(folder):
    return [path.name for path in folder.iterdir()] == [flat.FILE]


def leave_free(monkeypatch, megabytes):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * 2**20))


def test_a_one_message_archive_is_under_a_megabyte_even_counting_holes(no_servers, memory, add):
    add(FLAT[3])
    assert texts(memory.ask("What did the boiler cost?")) == [FLAT[3][2]]
    assert memory._archive.collection("passages").ids() == {1}
    memory.close()
    assert sum(path.stat().st_size for path in memory._archive.folder.rglob("*")) < 1e6


def test_a_collection_becomes_a_shard_and_a_file_again_and_finds_the_same(collection, folder, monkeypatch):
    monkeypatch.setattr(embedded, "MOST_FLAT", 20)
    put(collection, 0, 20)
    found = collection.nearest(VECTORS[-1], 20, ANA_DATED)
    assert (is_flat(folder), sorted(found)) == (True, [2, 4, 8, 10, 14, 16])
    put(collection, 19, 22)
    collection.delete([20, 21])
    assert (is_flat(folder), collection.nearest(VECTORS[-1], 20, ANA_DATED)) == (False, pytest.approx(found))
    collection.compact()
    assert (is_flat(folder), collection.nearest(VECTORS[-1], 20, ANA_DATED)) == (True, found)


def test_a_large_shard_finds_the_nearest_by_their_small_copies_with_their_true_cosines(collection, monkeypatch):
    monkeypatch.setattr(embedded, "MOST_FLAT", 0)
    monkeypatch.setattr(edge, "MOST_EXACT", 0)
    put(collection, 0, 580)
    for query in VECTORS[580:]:
        cosines = VECTORS[:580] @ query
        truth = {int(id_): pytest.approx(cosines[id_], abs=1e-6) for id_ in np.argsort(-cosines)[:10]}
        assert collection.nearest(query, 10, Scope()) == collection.similarities(query, truth) == truth


def test_a_shard_of_the_first_release_is_searched_and_shrinks_with_the_next_vector(collection, folder):
    folder.mkdir(parents=True)
    config = qdrant_edge.EdgeConfig(qdrant_edge.EdgeVectorParams(64, qdrant_edge.Distance.Cosine))
    shard = qdrant_edge.EdgeShard.create(str(folder), config)
    points = [qdrant_edge.Point(n, VECTORS[n].tolist(), ORIGINS[n].payload()) for n in range(6)]
    shard.update(qdrant_edge.UpdateOperation.upsert_points(points))
    shard.close()
    assert (is_flat(folder), list(collection.nearest(VECTORS[4], 9, ANA_DATED))) == (False, [4, 2])
    put(collection, 6, 7)
    assert (is_flat(folder), list(collection.nearest(VECTORS[4], 9, ANA_DATED))) == (True, [4, 2])


def test_a_disk_too_full_for_a_shard_loses_nothing(collection, folder, monkeypatch):
    monkeypatch.setattr(embedded, "MOST_FLAT", 5)
    leave_free(monkeypatch, 100)
    put(collection, 0, 5)
    with pytest.raises(OSError, match="less than 200 MB is left"):
        put(collection, 5, 6)
    assert (collection.ids(), list(folder.parent.iterdir())) == (set(range(6)), [folder])
    leave_free(monkeypatch, 300)
    put(collection, 5, 6)
    assert not is_flat(folder) and collection.vectors([5])
    leave_free(monkeypatch, 0)
    with pytest.raises(OSError, match="is left"):
        collection.delete([0])
    assert collection.ids() == set(range(6))


def test_a_shard_is_neither_opened_nor_rebuilt_on_a_tmpfs_that_its_holes_would_overfill(
    no_servers, memory, add, monkeypatch
):
    monkeypatch.setattr(embedded, "MOST_FLAT", 0)
    add(*FLAT)
    memory.close()
    leave_free(monkeypatch, 0)
    monkeypatch.setattr(edge, "_is_on_tmpfs", lambda _: True)
    with Memory(memory._archive.folder, _encoders=ENCODERS) as again:
        trace = again.ask("What did the boiler cost?")
        assert (texts(trace)[0], "MB of free disk space" in " ".join(trace.notices)) == (FLAT[3][2], True)
        with pytest.raises(NoRoom):
            reindex(again._archive, ENCODERS)
        monkeypatch.setattr(edge, "_is_on_tmpfs", lambda _: False)
        assert len(again._archive.collection("passages").ids()) == len(FLAT)


@pytest.mark.parametrize(("most_flat", "harmed"), [(9, flat.FILE), (0, "*.json")])
def test_damage_is_named_and_can_be_cleared(collection, folder, monkeypatch, most_flat, harmed):
    monkeypatch.setattr(embedded, "MOST_FLAT", most_flat)
    put(collection, 0, 4)
    collection.close()
    for path in folder.rglob(harmed):
        path.write_text("{" * 200)
    with pytest.raises(IndexUnavailable, match="threadback reindex"):
        collection.ids()
    collection.clear()
    assert collection.ids() == set()
