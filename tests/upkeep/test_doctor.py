"""Each kind of harm is found, and the cure that is named really mends it."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from memory_core import Memory
from memory_core.encoders import ModelUnavailable
from memory_core.store.archive import IMAGES, PASSAGES, TEXT_MODEL
from memory_core.store.scope import Scope
from memory_core.store.vectors import IndexUnavailable, Origin
from memory_core.upkeep.reindex import reindex
from tests.archives import ENCODERS, FLAT, screenshot, texts, unavailable, write_chat
from tests.upkeep.contents import TWO_MODELS, derived, everything, findings, run

pytestmark = pytest.mark.usefixtures("stand_in_models")


@pytest.fixture
def filled(memory, tmp_path):
    (tmp_path / "gate.png").write_bytes(screenshot("Boarding at gate nine"))
    memory.ingest(write_chat(tmp_path / "chat.jsonl", FLAT), tmp_path / "gate.png")
    return memory


def doctor(folder):
    result = run("doctor", "--json", "--archive", folder)
    found = json.loads(result.stdout)["findings"]
    assert result.exit_code == bool(found)
    return {finding["part"]: finding["cure"] for finding in found}


def test_pending_work_is_no_fault_and_a_held_archive_is_checked_in_part(filled, add, tmp_path):
    add(("2025-08-01T10:00", "Noor", "One more thing."), quick=True)
    assert filled.status().pending and findings(filled) == []
    held = run("doctor", "--archive", tmp_path / "archive")
    assert held.exit_code == 0 and ("vectors were not checked" in held.stderr) != filled._archive.is_shared
    assert "There is no archive" in run("doctor", "--archive", tmp_path / "nowhere").stderr


def test_missing_and_stray_entries_are_mended(backend, filled, tmp_path):
    before, archive = derived(filled), filled._archive
    with archive.engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM passage_terms WHERE rowid < 6")
    archive.collection(PASSAGES).delete([2, 3])
    archive.collection(PASSAGES).upsert([900], np.ones((1, 512), np.float32), [Origin(None, 1, 1, None)])
    archive.collection(IMAGES).clear()
    assert [problem for _, problem in findings(filled)] == [
        "The keyword index lacks 5 passages.",
        "The index of text vectors lacks 2 passages.",
        "The index of text vectors has 1 passage that the archive has not.",
        "The index of image vectors lacks 1 image.",
    ]
    filled.close()
    assert run("reindex", "--archive", archive.folder).exit_code == 0
    with Memory(archive.folder) as mended:
        assert (findings(mended), derived(mended)) == ([], before)


@pytest.mark.parametrize("harm", ["DELETE FROM passage_terms_data", "DROP TABLE passage_terms"])
def test_damaged_indexes_are_rebuilt(filled, harm):
    before, folder = derived(filled), filled._archive.folder
    found = texts(filled.ask("Who repaired the boiler?"))
    filled.close()
    with closing(sqlite3.connect(folder / "archive.db")) as database, database:
        database.execute(harm)
    for path in (folder / "vectors" / PASSAGES).iterdir():
        path.write_text("{")
    shutil.rmtree(folder / "vectors" / IMAGES)
    cures = doctor(folder)
    assert cures.keys() == {"keywords", "text vectors", "image vectors"}
    assert all("threadback reindex" in cure for cure in cures.values())
    assert run("reindex", "--archive", folder).exit_code == 0
    with Memory(folder) as mended:
        assert (findings(mended), derived(mended)) == ([], before)
        assert texts(mended.ask("Who repaired the boiler?")) == found


def test_a_damaged_database_is_found_and_a_damaged_index_of_it_is_left_behind_by_a_backup(filled, tmp_path):
    before, folder = everything(filled), filled._archive.folder
    filled.close()
    with closing(sqlite3.connect(folder / "archive.db")) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'ix_message_speaker'").fetchone()
        (size,) = database.execute("PRAGMA page_size").fetchone()
    with (folder / "archive.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert "threadback backup" in doctor(folder)["database"]
    run("backup", tmp_path / "b.zip", "--archive", folder)
    run("restore", tmp_path / "b.zip", "--archive", tmp_path / "copy")
    with Memory(tmp_path / "copy") as copy:
        assert (findings(copy), everything(copy)) == ([], before)
    (folder / "archive.db").write_bytes(bytes(range(256)) * 40)
    assert "restore a backup" in doctor(folder)["database"]


def test_importing_an_image_again_brings_back_its_file_its_text_and_its_vector(memory, tmp_path):
    loose = tmp_path / "gate.png"
    loose.write_bytes(screenshot("Boarding at gate nine"))
    memory.ingest(loose, quick=True)
    (stored,) = (tmp_path / "archive/images").glob("*/*")
    for harm, fault in ((stored.unlink, "missing"), (lambda: stored.write_bytes(b"scribble"), "altered")):
        harm()
        memory.work.run()
        assert findings(memory) == [("images", f"The archive's folder has 1 {fault} image.")]
        assert "Import gate.png again" in doctor(tmp_path / "archive")["images"]
        assert "1 lost or altered image" in run("backup", tmp_path / fault, "--archive", tmp_path / "archive").stderr
        assert memory.ingest(loose).duplicates == 1
        assert (findings(memory), stored.read_bytes()) == ([], loose.read_bytes())
        assert memory.ask("boarding gate").evidence[0].attachments[0].text == "Boarding at gate nine"
        assert len(memory._archive.collection(IMAGES).ids()) == 1


def test_another_text_model_replaces_every_vector_once_it_has_loaded(backend, filled, tmp_path, monkeypatch):
    before, archive = everything(filled), filled._archive
    with pytest.raises(ModelUnavailable):
        reindex(archive, replace(ENCODERS, text=unavailable), "misspelt")
    assert everything(filled) == before

    old = archive.setting(TEXT_MODEL)
    with pytest.raises(IndexUnavailable, match="another model"), archive.vectors_by(PASSAGES, old) as index:
        reindex(archive, TWO_MODELS, "small")
        assert index.nearest(ENCODERS.text(old).queries(["boiler"])[0], 5, Scope()) == {}
    filled.close()

    monkeypatch.setattr("memory_core.memory.Encoders", lambda: TWO_MODELS)
    assert run("reindex", "--text-model", "small", "--archive", archive.folder).exit_code == 0
    monkeypatch.setenv("THREADBACK_TEXT_MODEL", "small")
    with Memory(archive.folder) as changed, Memory(tmp_path / "fresh") as fresh:
        fresh.ingest(tmp_path / "chat.jsonl", tmp_path / "gate.png")
        assert derived(changed, ["timeline"]) == derived(fresh, ["timeline"])
        timeline = everything(changed)["timeline_episode"]
        assert {len(row["text_vector"]) for row in timeline} == {64 * 4}
        assert len(everything(changed)["timeline_event"]) == len(FLAT) + 1
        assert any(row["visual_vector"] for row in timeline)
        assert findings(changed) == []
