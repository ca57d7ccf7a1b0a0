from datetime import date, datetime, timedelta

import numpy as np
import pytest
from sqlmodel import select

from memory_core import Memory
from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.store.archive import PASSAGES
from memory_core.store.scope import Scope
from memory_core.store.timeline_models import TimelineEpisode, TimelineEvent
from memory_core.timeline.building import NO_SUBJECT
from memory_core.timeline.cutting import cut_at_changes
from memory_core.timeline.episodes import find_episodes
from memory_core.timeline.events import Event
from tests.archives import ENCODERS, build_timeline, screenshot, unavailable, write_chat

BOILER = [
    "The boiler is leaking again.",
    "Is the boiler valve open?",
    "I closed the boiler valve.",
    "A plumber should see the boiler.",
]
BEES = [
    "The bees left the hive.",
    "Did the bees have a queen in the hive?",
    "The hive still has some bees.",
    "Feed the bees in the hive.",
]
VIOLIN = ["My violin needs a new bow.", "Which violin shop sells one?", "The violin teacher knows."]


def talk(day, lines):
    start = datetime.fromisoformat(f"{day}T09:00")
    return [
        ((start + timedelta(minutes=n)).isoformat(), ("Ines", "Marek")[n % 2], line) for n, line in enumerate(lines)
    ]


def rows(memory, table):
    with memory._archive.session() as session:
        return session.exec(select(table).order_by(*table.__table__.primary_key)).all()


def subjects(memory):
    return [row.description.split(" · ")[0] for row in rows(memory, TimelineEpisode)]


def find(memory, query, scope=None, encoders=ENCODERS):
    with memory._archive.session() as session:
        return find_episodes(memory._archive, encoders, session, query, scope or Scope(), 5)


def test_one_sitting_is_cut_where_the_subject_changes(memory, add):
    add(*talk("2025-01-06", BOILER + BEES))
    build_timeline(memory)
    boiler, bees = rows(memory, TimelineEpisode)
    assert "boiler" in boiler.description
    assert {"bees", "hive"} <= set(bees.description.split(" · "))
    assert [event.episode_id for event in rows(memory, TimelineEvent)] == [boiler.id] * 4 + [bees.id] * 4
    assert (bees.first_time, bees.last_time) == (datetime(2025, 1, 6, 9, 4), datetime(2025, 1, 6, 9, 7))


@pytest.mark.parametrize("shared", [0, 3, 30])
@pytest.mark.parametrize("sizes", [[20], [5, 9], [8, 4, 12]])
def test_cuts_do_not_depend_on_how_alike_the_model_makes_all_texts(sizes, shared):
    random = np.random.default_rng(0)
    common = shared * random.normal(size=384)
    subject_of_each = np.repeat(random.normal(size=(len(sizes), 384)), sizes, axis=0)
    vectors = common + subject_of_each + 1.5 * random.normal(size=subject_of_each.shape)
    events = [Event(n, 1, None, {n: vector / np.linalg.norm(vector)}) for n, vector in enumerate(vectors)]
    assert [len(part) for part in cut_at_changes(events)] == sizes


def test_a_later_import_adds_its_episodes_and_leaves_the_rest(memory, add):
    add(*talk("2025-01-06", BOILER), *talk("2025-02-01", BEES))
    build_timeline(memory)
    before = rows(memory, TimelineEpisode)
    add(*talk("2025-06-01", BOILER[:3]), *talk("2025-06-09", VIOLIN), conversation="Landlord")
    build_timeline(memory, range(9, 15))
    assert rows(memory, TimelineEpisode)[:2] == before
    assert [episode.messages for episode in rows(memory, TimelineEpisode)] == [4, 4, 3, 3]
    assert "violin" in rows(memory, TimelineEpisode)[3].description


def test_running_again_changes_nothing_and_encodes_nothing(memory, add):
    add(*talk("2025-01-06", BOILER + BEES), *talk("2025-02-01", BEES))
    no_models = Encoders(text=unavailable)
    build_timeline(memory, encoders=no_models)
    before = [rows(memory, table) for table in (TimelineEpisode, TimelineEvent)]
    for message_id in range(1, 13):
        build_timeline(memory, [message_id], encoders=no_models)
    assert [rows(memory, table) for table in (TimelineEpisode, TimelineEvent)] == before
    assert len(before[1]) == 12


def test_a_sitting_that_grows_is_redone(memory, add):
    add(*talk("2025-01-06", BEES[:2]))
    build_timeline(memory)
    add(*talk("2025-01-06", BEES))
    build_timeline(memory, [3, 4])
    assert [episode.messages for episode in rows(memory, TimelineEpisode)] == [4]


@pytest.mark.parametrize(
    ("lines", "subject"),
    [
        (["それでは、新茶が届きました。", "その新茶はとてもおいしいです。", "これも新茶ですか。"], "新茶"),
        (["我们的冰箱坏了。", "这个冰箱是去年买的。", "那就修一下冰箱吧。"], "冰箱"),
        (["Is it there?", "Yes, it is."], NO_SUBJECT),
    ],
)
def test_a_description_names_the_subject_and_never_a_function_word(memory, add, lines, subject):
    add(*talk("2025-01-06", lines))
    build_timeline(memory)
    assert [row.description for row in rows(memory, TimelineEpisode)] == [subject]


def test_a_loose_image_is_an_event_and_is_described_again_after_ocr(memory, tmp_path):
    (tmp_path / "shot.png").write_bytes(screenshot("The ferry leaves at noon"))
    memory.ingest(tmp_path / "shot.png", quick=True)
    build_timeline(memory)
    assert subjects(memory) == ["shot.png"]
    memory.ingest(tmp_path / "shot.png")
    build_timeline(memory)
    assert subjects(memory) == ["ferry"]


def test_without_the_text_model_the_stage_waits_and_search_uses_words(tmp_path, memory, add):
    offline = Encoders(text=unavailable)
    with Memory(tmp_path / "offline", _encoders=offline) as waiting:
        waiting.ingest(write_chat(tmp_path / "bees.jsonl", talk("2025-01-06", BEES)))
        with pytest.raises(ModelUnavailable):
            build_timeline(waiting, encoders=offline)
    add(*talk("2025-01-06", BOILER + BEES))
    build_timeline(memory)
    assert [episode.message_ids for episode in find(memory, "queen", encoders=offline)] == [(5, 6, 7, 8)]


def test_lost_vectors_are_encoded_again(memory, add):
    add(*talk("2025-01-06", BOILER + BEES))
    memory._archive.collection(PASSAGES).clear()
    build_timeline(memory)
    assert [episode.messages for episode in rows(memory, TimelineEpisode)] == [4, 4]


def test_episodes_are_found_within_a_scope(memory, add):
    add(*talk("2025-01-06", BOILER + BEES), *talk("2025-03-01", VIOLIN), *talk("2025-06-01", BOILER[:3]))
    build_timeline(memory)
    assert find(memory, "when did the plumber see the boiler")[0].message_ids == (1, 2, 3, 4)
    later = find(memory, "boiler", Scope(since=date(2025, 2, 1), speakers=("Marek",)))[0]
    assert (later.message_ids, later.conversation) == ((13,), "Chat")
    assert later.first_time == later.last_time == datetime(2025, 6, 1, 9, 1)
    assert find(memory, " ") == []


def test_a_deleted_message_leaves_no_trace(memory, add):
    add(*talk("2025-01-06", BOILER), *talk("2025-02-01", VIOLIN))
    build_timeline(memory)
    gone = [4, 5, 6, 7]
    assert "plumber" in rows(memory, TimelineEpisode)[0].cues
    memory.forget(message=gone)
    assert [event.message_id for event in rows(memory, TimelineEvent)] == [1, 2, 3]
    left = str(rows(memory, TimelineEpisode))
    assert ("boiler" in left, "plumber" in left, "violin" in left) == (True, False, False)
