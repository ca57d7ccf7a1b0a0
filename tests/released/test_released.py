"""Every version opens the archives of all before it. When this fails, mend the code or a migration, not the sample."""

import hashlib
import json
import sqlite3
import tarfile
from contextlib import closing
from decimal import Decimal
from functools import partial
from uuid import uuid4
from zipfile import ZipFile

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, delete, inspect
from sqlmodel import Session

from memory_core import Filters, Memory
from memory_core.locations import archive_folder, home
from memory_core.spending.policy import load_policy
from memory_core.store.archive import IMAGES, PASSAGES
from memory_core.store.database import drop_schema, open_postgresql, open_sqlite
from memory_core.store.models import Conversation
from memory_core.store.timeline_models import TimelineEpisode
from memory_core.ui.shared.preferences import Preferences
from memory_core.upkeep.restore import restore
from tests.archives import ENCODERS, chat_bytes, texts
from tests.released.make import ASIDE, CLUB, HERE, as_seen, queue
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


def test_every_release_has_its_samples_and_they_are_small():
    assert SAMPLES
    for sample in SAMPLES:
        assert max(sample.with_suffix(suffix).stat().st_size for suffix in (".zip", ".tar.xz", ".json")) < 300_000


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_a_released_backup_is_restored_whole(backend, sample, tmp_path):
    restore(sample, tmp_path / "archive")
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as memory:
        check_whole(memory, sample, tmp_path)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_a_released_home_folder_opens_whole(sample, tmp_path):
    """Unlike a backup, it has the keyword index and the vectors' own files."""
    with tarfile.open(sample.with_suffix(".tar.xz")) as packed:
        packed.extractall(home(), filter="data")
    policy, chosen = load_policy(), Preferences.model_validate_json((home() / "dashboard.json").read_bytes())
    assert (policy.question_usd, policy.day_usd, policy.prices["compatible:oar"].output) == (Decimal("0.75"), 20, 2)
    assert (chosen.model_name(chosen.provider), chosen.budget.rounds) == ("oar", 3)
    with Memory(archive_folder(chosen.archive), _encoders=ENCODERS) as memory:
        check_whole(memory, sample, tmp_path)


def check_whole(memory, sample, scratch):
    expected, opened = json.loads(sample.with_suffix(".json").read_text("utf-8")), rows(memory)
    with ZipFile(sample) as zipped:
        original = zipped.extract("archive.db", scratch)
    for name, table in TABLES.items():
        if then := stored_rows(original, table):
            assert len(opened[name]) == len(then), name
            if not memory._archive.placement.postgresql:
                assert known_part(stored_rows(memory._archive.folder / "archive.db", table), then) == then, name
    assert known_part(as_seen(memory), expected) == expected
    assert all(hashlib.sha256(memory.image(row["hash"])).hexdigest() == row["hash"] for row in opened["image"])
    # One message still waits for its vector.
    assert len(vectors(memory, PASSAGES)) == len(opened["passage"]) - 1
    assert (len(vectors(memory, IMAGES)) > 0, findings(memory)) == (True, [])
    assert all(memory.export(trace["id"]) for trace in expected["traces"] if not trace.get("forgotten"))

    paid = float(sum(Decimal(row["paid"].removeprefix("€")) for row in expected["cells"]))
    assert "mended" in texts(memory.ask("skiff"))[0]
    assert memory.ask("What is the sum of paid?").value == paid
    (label,) = (row["label"] for row in opened["scan_label"] if row["scan_id"] == opened["scan"][0]["id"])
    assert f"{label}: 1" in memory.ask("What is the most common subject?").answer
    assert (memory.work.run(), memory.status().pending) == ([], 0)
    assert texts(memory.ask("Where are the spare oars?"))[0] == "The spare oars are in the loft."
    assert memory.ask("What is the sum of paid?").value == paid
    assert (memory.graph.people()["Tomo"], findings(memory)) == (["Bertil"], [])
    assert len(rows(memory)["fact"]) == len(opened["fact"])
    memory.split_name("Bertil")
    assert memory.graph.people()["Tomo"] == []
    if sample.stem != "0.1.0":
        check_what_0_2_0_added(memory)


def check_what_0_2_0_added(memory):
    """What only using it can show."""
    assert memory.ask("How many messages are there?", filters=Filters(fields={"Crew": ["four"]})).value == 1
    assert "heron-52" in memory.ask("What is the wifi password?").answer
    lesson = memory.labels.teach("refund")
    memory.labels.undo("refund")
    assert memory.labels.teach("refund").count < lesson.count
    memory.labels.undo("theme")
    assert "Fees" not in [theme.name for theme in memory.themes.current().themes]
    queue(memory, ASIDE, ("club.jsonl", chat_bytes(CLUB, "Rowing club")))
    memory.work.run()
    assert (memory.imports(1)[0].added, len(memory.search("locker")), len(memory.search("never mind"))) == (0, 0, 0)
    memory.forget(source="four.csv")
    assert memory.search("Out", filters=Filters(conversations=["Log"]))[0].fields["Crew"] == "two"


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
