"""Every version opens the archives of all before it. When this fails, mend the code or a migration, not the sample."""

import hashlib
import json
import sqlite3
from contextlib import closing
from functools import partial
from uuid import uuid4
from zipfile import ZipFile

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, delete, inspect
from sqlmodel import Session

from memory_core import Memory
from memory_core.store.archive import IMAGES, PASSAGES
from memory_core.store.database import drop_schema, open_postgresql, open_sqlite
from memory_core.store.models import Conversation
from memory_core.store.timeline_models import TimelineEpisode
from memory_core.upkeep.restore import restore
from tests.archives import ENCODERS, texts
from tests.released.make import HERE, as_seen
from tests.upkeep.contents import TABLES, findings, rows, vectors

SAMPLES = sorted(HERE.glob("*.zip"))
DROPPED = {("timeline_episode", "topic_id")}


def known_part(now, then):
    """A later version may add fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now


def stored_rows(database, table):
    with closing(sqlite3.connect(database)) as connection:
        connection.row_factory = sqlite3.Row
        order = ", ".join(f'"{column.name}"' for column in table.primary_key)
        present = connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table.name]).fetchone()
        found = connection.execute(f'SELECT * FROM "{table.name}" ORDER BY {order}') if present else []
        return [
            {name: value for name, value in dict(row).items() if (table.name, name) not in DROPPED} for row in found
        ]


def test_there_are_samples_and_they_are_small():
    assert 0 < max(sample.stat().st_size for sample in SAMPLES) < 100_000


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_a_released_archive_opens_whole(backend, sample, tmp_path):
    restore(sample, tmp_path / "archive")
    with ZipFile(sample) as zipped, Memory(tmp_path / "archive", _encoders=ENCODERS) as memory:
        original, restored = zipped.extract("archive.db", tmp_path), rows(memory)
        for name, table in TABLES.items():
            if then := stored_rows(original, table):
                assert len(restored[name]) == len(then), name
                if not memory._archive.placement.postgresql:
                    assert known_part(stored_rows(tmp_path / "archive/archive.db", table), then) == then, name
        expected = json.loads(sample.with_suffix(".json").read_text("utf-8"))
        assert known_part(as_seen(memory), expected) == expected
        digest = memory.context(3, 0)[0].attachments[0].hash
        assert hashlib.sha256(memory.image(digest)).hexdigest() == digest
        assert (len(vectors(memory, PASSAGES)), len(vectors(memory, IMAGES))) == (len(restored["passage"]) - 1, 1)
        assert findings(memory) == []

        assert "mended" in texts(memory.ask("skiff"))[0]
        assert memory.ask("What is the sum of paid?").value == 68.75
        assert "boat upkeep: 1" in memory.ask("What is the most common subject?").answer
        assert (memory.work.run(), memory.status().pending) == ([], 0)
        assert texts(memory.ask("Where are the spare oars?"))[0] == "The spare oars are in the loft."
        assert memory.ask("What is the sum of paid?").value == 68.75
        assert (memory.graph.people()["Tomo"], findings(memory)) == (["Bertil"], [])
        assert len(rows(memory)["fact"]) == len(restored["fact"])
        memory.split_name("Bertil")
        assert memory.graph.people()["Tomo"] == []


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_migrating_in_place_keeps_episodes_and_events_and_reuses_no_id(kind, request, tmp_path, monkeypatch):
    """A restore reaches PostgreSQL already migrated, so there the old rows are put in by hand."""
    with ZipFile(HERE / "0.1.0.zip") as zipped:
        path = zipped.extract("archive.db", tmp_path)
    old, open_it = create_engine(f"sqlite:///{path}"), partial(open_sqlite, path)
    if kind == "postgresql":
        schema, source = f"test_{uuid4().hex}", old
        open_it = partial(open_postgresql, request.getfixturevalue("postgresql"), schema)
        with monkeypatch.context() as patch:
            patch.setattr(command, "upgrade", lambda config, _, upgrade=command.upgrade: upgrade(config, "0001"))
            old = open_it()
        request.addfinalizer(lambda: (drop_schema(old, schema), old.dispose()))
        (tables := MetaData()).reflect(source, only=["timeline_event"])
        with source.connect() as reading, old.begin() as writing:
            for table in tables.sorted_tables:
                writing.execute(table.insert(), reading.execute(table.select()).mappings().all())
        source.dispose()
    else:
        with old.begin() as connection:
            connection.exec_driver_sql("UPDATE sqlite_sequence SET seq = 99 WHERE name = 'timeline_episode'")

    def timeline(engine):
        with engine.connect() as connection:
            queries = ("id, fingerprint FROM timeline_episode", "message_id, episode_id FROM timeline_event")
            return [connection.exec_driver_sql(f"SELECT {query} ORDER BY 1").all() for query in queries]

    before, new = timeline(old), open_it()
    assert all(before)
    assert timeline(new) == before
    assert "timeline_topic" not in inspect(new).get_table_names()
    with Session(new) as session:
        if kind == "sqlite":
            session.add(episode := TimelineEpisode(conversation_id=1, fingerprint=""))
            session.flush()
            assert episode.id == 100
        session.exec(delete(Conversation))
        session.commit()
    assert timeline(new) == [[], []]
    old.dispose()
    new.dispose()
