"""`kill -9` at every point where anything reaches the disk for good."""

import os
import sqlite3
import time
from contextlib import closing

from memory_core import ReadOptions
from memory_core.ingest import jobs
from memory_core.ingest.stages import STAGES
from memory_core.store.archive import PASSAGES, TEXT_MODEL
from memory_core.store.vectors.embedded import EmbeddedCollection
from memory_core.upkeep.restore import restore
from tests.faults import scenes
from tests.faults.processes import kill_everywhere
from tests.upkeep.contents import findings, rows, vectors


def missed(moments, *wanted):
    return [word for word in wanted if not any(word in moment for moment in moments)]


def test_an_import_killed_everywhere_ends_like_one_that_was_not(undisturbed, tmp_path):
    moments = kill_everywhere(scenes.ingest, tmp_path / "archive", undisturbed.export)
    # The commit of the vectors' stage comes after their flush.
    stages = [f"commit:{stage.name} worker." for stage in STAGES]
    assert missed(moments, "._migrate", "storing.", "put_image", "embed_pending_images", *stages) == []
    undisturbed.check(tmp_path / "archive")


def test_uploads_that_a_kill_left_without_a_job_are_removed_in_time(memory, add):
    for name, age in (("old", jobs.ABANDONED_AFTER_SECONDS + 1), ("arriving", 0)):
        (memory._archive.folder / "uploads" / name).mkdir(parents=True)
        os.utime(memory._archive.folder / "uploads" / name, (time.time() - age,) * 2)
    jobs.queue_uploads(memory._archive, [("note.txt", b"Hello")], ReadOptions())
    memory.work.run()
    assert [path.name for path in (memory._archive.folder / "uploads").iterdir()] == ["arriving"]


def test_a_killed_change_of_model_never_mixes_vectors(undisturbed, tmp_path):
    folder, models = tmp_path / "archive", set()
    restore(undisturbed.backup, folder)

    def is_consistent():
        with scenes.opened(folder) as memory:
            models.add(model := memory._archive.setting(TEXT_MODEL))
            sizes = {len(vector) for vector in vectors(memory, PASSAGES).values()}
            sizes |= {len(row["text_vector"]) // 4 for row in rows(memory)["timeline_episode"]}
            assert sizes <= {64 if model == "small" else 512}
            assert findings(memory) == []
            return sizes, memory.status().pending

    moments = kill_everywhere(scenes.rebuild, folder, "small", after_each=is_consistent)
    assert (missed(moments, ".clear", "change_text_model", "commit:vectors worker."), len(models)) == ([], 2)
    assert is_consistent() == ({64}, 0)


def test_a_killed_rebuild_of_the_keyword_index_is_finished_by_the_next(undisturbed, tmp_path):
    restore(undisturbed.backup, tmp_path / "archive")
    with closing(sqlite3.connect(tmp_path / "archive/archive.db")) as database, database:
        database.execute("DELETE FROM passage_terms_data")
    moments = kill_everywhere(scenes.rebuild, tmp_path / "archive", None)
    assert missed(moments, "commit keyword_index.mend", "keyword_index.fill") == []
    undisturbed.check(tmp_path / "archive")


def test_a_killed_restore_or_backup_leaves_all_or_nothing(undisturbed, tmp_path):
    folder, file = tmp_path / "archive", tmp_path / "backup.zip"
    moments = kill_everywhere(scenes.restore_unless_there, undisturbed.backup, folder)
    assert missed(moments, "copy_rows", "_unpack_files", "_unpack_vectors", "os.rename restore.restore") == []
    moments = kill_everywhere(scenes.back_up_unless_there, folder, file)
    assert missed(moments, "copy_rows", "os.rename backup.back_up") == []
    restore(file, tmp_path / "copy")
    undisturbed.check(tmp_path / "copy")


def test_vectors_killed_on_their_way_into_a_shard_are_all_kept(tmp_path):
    folder = tmp_path / "vectors" / PASSAGES
    scenes.put_vectors(folder, [1, 2])
    moments = kill_everywhere(scenes.in_shards, scenes.put_vectors, folder, [3])
    assert missed(moments, "os.rename embedded._replace", "os.rename embedded._promote", "shutil.rmtree") == []
    with closing(EmbeddedCollection(folder)) as collection:
        assert collection.ids() == {1, 2, 3}
    assert [path.parent for path in folder.parent.glob("*/segments")] == [folder]
