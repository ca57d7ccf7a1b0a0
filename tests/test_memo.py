"""What is kept between questions never outlives a change, whoever makes it."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import func
from sqlmodel import Session, select

from memory_core.store.database import open_sqlite
from memory_core.store.memo import kept_until_changed, writing_aside
from memory_core.store.models import Conversation, Setting


@pytest.fixture
def engine(tmp_path):
    yield (opened := open_sqlite(tmp_path / "archive.db"))
    opened.dispose()
    assert [path.name for path in tmp_path.glob("archive.db*")] == ["archive.db"]  # No connection is left open.


@pytest.fixture
def readings():
    return []


@pytest.fixture
def count(engine, readings):
    @kept_until_changed
    def read(session):
        readings.append(session.exec(select(func.count()).select_from(Conversation)).one())
        return readings[-1]

    def count(session=None):
        with Session(engine) as own:
            return read(session or own)

    return count


def add_from_outside(engine, name):
    with closing(sqlite3.connect(engine.url.database)) as database, database:
        database.execute("INSERT INTO conversation (key, name) VALUES (?, ?)", (name, name))


def test_a_count_is_read_once_for_each_state_of_the_database(engine, count, readings):
    assert (count(), count()) == (0, 0)
    add_from_outside(engine, "a")
    assert (count(), count(), readings) == (1, 1, [0, 1])


def test_a_writer_sees_its_own_rows_and_leaves_no_count_of_them(engine, count):
    assert count() == 0
    with Session(engine) as session:
        session.add(Conversation(key="a", name="a"))
        assert (count(session), count(session), count()) == (1, 1, 0)
    assert count() == 0


def test_writing_aside_keeps_a_count_unless_another_wrote_too(engine, count, readings):
    count()
    with writing_aside(engine) as session:
        session.add(Setting(key="first", value=""))
    assert (count(), readings) == (0, [0])
    with writing_aside(engine) as session:
        add_from_outside(engine, "meanwhile")
        session.add(Setting(key="second", value=""))
    assert count() == 1
    add_from_outside(engine, "before")
    with writing_aside(engine) as session:
        session.add(Setting(key="third", value=""))
    assert count() == 2
    with Session(engine) as session:
        assert {"first", "second", "third"} <= set(session.exec(select(Setting.key)))
