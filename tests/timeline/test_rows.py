from datetime import datetime

import pytest

from tests.archives import build_timeline, give_themes

# Each word is a message's theme, and each line is an episode. "?" has no label yet.
SITTINGS = {
    "Flat": ["rent rent heat", "none none none heat", "none none none none heat", "heat rent", "? ? ? ? rent"],
    "Work": ["none", "?", "pay"],
}
THEMES = [word for sittings in SITTINGS.values() for sitting in sittings for word in sitting.split()]


@pytest.fixture(autouse=True)
def chats(backend, memory, add):
    for conversation, sittings in SITTINGS.items():
        turns = [
            (f"2025-01-{day:02}T09:{minute:02}", "Ines", f"{conversation} note {day}.{minute}")
            for day, sitting in enumerate(sittings, 1)
            for minute in range(len(sitting.split()))
        ]
        add(*turns, conversation=conversation)
    build_timeline(memory)


@pytest.fixture
def themed(memory):
    give_themes(memory, "message", {id_: theme for id_, theme in enumerate(THEMES, 1) if theme != "?"})


def episodes(rows):
    return [(row.name, [episode.id for episode in row.episodes]) for row in rows]


def page(memory, offset=0, limit=9, most=9):
    return episodes(memory.browser.timeline_rows(offset, limit, most))


def test_without_themes_each_conversation_has_a_row(memory):
    assert page(memory) == [("Flat", [5, 4, 3, 2, 1]), ("Work", [8, 7, 6])]
    assert (memory.browser.count_timeline_rows(), memory.themes.column) == (2, None)


def test_an_episode_takes_its_commonest_theme_if_enough_of_it_has_one(memory, themed):
    assert page(memory) == [("rent", [5, 1]), ("heat", [4, 2]), ("pay", [8]), (None, [3, 7, 6])]
    assert memory.browser.count_timeline_rows() == 4


def test_a_row_that_is_cut_short_still_tells_its_size_and_span(memory, themed):
    assert page(memory, 1, 2, 1) == [("heat", [4]), ("pay", [8])]
    (rent,) = memory.browser.timeline_rows(0, 1, 1)
    assert (rent.size, rent.first_time, rent.last_time) == (2, datetime(2025, 1, 1, 9), datetime(2025, 1, 5, 9, 4))


def test_found_episodes_keep_their_order_in_their_rows(memory, themed):
    every = {episode.id: episode for row in memory.browser.timeline_rows(0, 9, 9) for episode in row.episodes}
    rows = memory.browser.timeline_rows_of([every[id_] for id_ in (6, 2, 3)])
    assert (episodes(rows), [row.size for row in rows]) == ([(None, [6, 3]), ("heat", [2])], [3, 2])
    assert memory.browser.timeline_rows_of([]) == []


def test_renaming_moves_no_episode_and_merging_joins_rows(memory):
    give_themes(memory, "message", {id_: theme.replace("?", "rent") for id_, theme in enumerate(THEMES, 1)})
    assert page(memory, limit=2) == [("rent", [5, 7, 1]), ("heat", [4, 2])]
    memory.labels.rename("theme", "heat", "warmth")
    assert page(memory, limit=2) == [("rent", [5, 7, 1]), ("warmth", [4, 2])]
    memory.labels.merge("theme", "rent", "warmth")
    assert page(memory, limit=1) == [("warmth", [5, 4, 2, 7, 1])]


@pytest.mark.parametrize("of_flat", [{1: "none"}, {}])
def test_themes_of_conversations_pass_to_their_episodes(memory, of_flat):
    give_themes(memory, "conversation", of_flat | {2: "pay"})
    assert page(memory) == [("pay", [8, 7, 6]), (None, [5, 4, 3, 2, 1])]
