from functools import partial

from memory_core.files import write_whole
from memory_core.upkeep.restore import restore
from tests.faults import scenes
from tests.faults.processes import Child, limit_files


def with_room_for(size, work, *arguments):
    return Child(work, *arguments, setup=partial(limit_files, size)).outcome()


def test_an_import_that_runs_out_of_room_says_so_and_is_finished_by_the_next(undisturbed, tmp_path):
    folder, told = tmp_path / "archive", []
    for kilobytes in (0, 40, 400, 20, 60, 120, 200, 300, 450, 700, 1500, 5000):
        kind, detail = with_room_for(kilobytes * 1024, scenes.in_shards, scenes.ingest, folder, undisturbed.export)
        told += [detail] if kind == "refused" else detail
    assert [text for text in told if "space" not in text] == []
    causes = ("cannot be opened", "import paused", "vector index")
    assert [cause for cause in causes if not any(cause in text for text in told)] == []
    assert scenes.ingest(folder, undisturbed.export) == []
    undisturbed.check(folder)


def test_a_file_of_vectors_that_runs_out_of_room_says_so_and_keeps_what_it_had(tmp_path):
    scenes.put_vectors(tmp_path / "passages", [1])
    kind, detail = with_room_for(100_000, scenes.put_vectors, tmp_path / "passages", range(2, 200))
    assert kind == "refused" and "vector index" in detail and "space" in detail
    assert scenes.put_vectors(tmp_path / "passages", [2]) == {1, 2}


def test_a_file_backup_or_restore_that_does_not_fit_leaves_nothing(undisturbed, tmp_path):
    folder, out = tmp_path / "archive", tmp_path / "out"
    restore(undisturbed.backup, folder)
    out.mkdir()
    for size in (100_000, 500_000):
        kind, detail = with_room_for(size, restore, undisturbed.backup, out / "copy")
        assert kind == "refused" and "space" in detail and "damaged" not in detail
    kind, detail = with_room_for(100_000, scenes.back_up_unless_there, folder, out / "backup.zip")
    assert kind == "refused" and "space" in detail
    write_whole(out / "kept", b"old")
    kind, detail = Child(write_whole, out / "kept", bytes(2000), setup=partial(limit_files, 1000)).hear()
    assert "File too large" in detail
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {"kept": b"old"}
    (out / "plain").touch()
    assert (out / "kept").stat().st_mode == (out / "plain").stat().st_mode
