import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlmodel import SQLModel

from memory_core import Memory, ThreadbackError
from memory_core.locations import archive_folder, archive_names
from memory_core.store.database import open_sqlite
from tests.archives import ENCODERS, FLAT, texts


def test_the_migrations_build_the_schema_that_the_models_describe(tmp_path):
    engine = open_sqlite(tmp_path / "archive.db")
    with engine.connect() as connection:
        options = {"include_name": lambda name, *_: not (name or "").startswith("passage_terms")}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), SQLModel.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    engine.dispose()


def test_an_archive_reopens_with_its_vectors_and_questions(memory, add, tmp_path):
    add(*FLAT)
    before = memory.ask("Who repaired the boiler?")
    memory.close()
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as reopened:
        assert reopened.trace(before.id) == before
        assert reopened.ask(before.question).evidence == before.evidence
        assert [past.id for past in reopened.history()] == [before.id + 1, before.id]


def test_an_archive_from_a_newer_version_is_refused_untouched(tmp_path):
    Memory(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "archive.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / "archive.db").read_bytes()
    with pytest.raises(ThreadbackError, match="newer Threadback"):
        Memory(tmp_path)
    assert (tmp_path / "archive.db").read_bytes() == before


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "archive.db").write_text("not a database" * 100)
    with pytest.raises(ThreadbackError, match=r"archive\.db cannot be opened"):
        Memory(tmp_path)


def test_a_second_opener_can_ask_by_keyword_and_is_told_who_holds_the_archive(add, tmp_path):
    add(*FLAT)
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as second:
        trace = second.ask("Who repaired the boiler?")
        assert "boiler" in texts(trace)[0]
        assert "in use by process" in trace.notices[0]
        with pytest.raises(ThreadbackError, match="in use by process"):
            second.ingest(tmp_path / "chat0.jsonl")
        assert second.status().pending == 0


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", "a\\b", "trailing.", "x" * 61, "c:"])
def test_an_archive_name_cannot_leave_the_data_folder(name):
    with pytest.raises(ThreadbackError, match="archive's name"):
        archive_folder(name)


def test_named_archives_are_listed():
    for name in ("Support (2026)", "家族"):
        Memory(archive_folder(name)).close()
    assert archive_names() == ["Support (2026)", "家族"]


def test_an_image_hash_cannot_name_another_file(memory):
    with pytest.raises(ThreadbackError, match="not an image hash"):
        memory.image("../../archive.db")
