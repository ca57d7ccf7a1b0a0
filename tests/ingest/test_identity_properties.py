"""What `memory_core.ingest.identity` promises, for every kind of export."""

import shutil
from contextlib import contextmanager
from datetime import timedelta
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core import Memory
from memory_core.upkeep.forgetting.choice import Targets
from memory_core.upkeep.forgetting.erasure import Erasure
from tests.archives import ENCODERS
from tests.ingest.exports import START, TIMED, UNTIMED, Said, chats, earlier, preview, store, texts_of

quick = settings(derandomize=True, database=None, deadline=None, max_examples=14)
any_app = st.sampled_from([*TIMED, *UNTIMED])


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """Copying an empty archive is quicker than making one."""
    empty = tmp_path_factory.mktemp("empty")
    Memory(empty).close()

    @contextmanager
    def fresh():
        folder = shutil.copytree(empty, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
        with Memory(folder, _encoders=ENCODERS) as memory:
            yield memory

    return fresh


@st.composite
def conversations(draw, least=9, topic="boat", first=1, start=START):
    """People repeat themselves, write several times a minute, and fall silent for days."""
    turn = st.tuples(st.sampled_from([0, 0, 1, 7, 3000]), st.sampled_from(["Ana", "Bo"]), st.booleans())
    drawn = draw(st.lists(turn, min_size=least, max_size=least + 12))
    minutes = accumulate(pause for pause, _, _ in drawn)
    return [
        Said(n, start + timedelta(minutes=minute), speaker, "ok" if is_short and n % 3 else f"The {topic} is at {n}")
        for n, (minute, (_, speaker, is_short)) in enumerate(zip(minutes, drawn, strict=True), first)
    ]


@st.composite
def windows(draw, size):
    """They cover the chat, each shares three messages or more with the next, and they come in any order."""
    cuts = sorted(draw(st.sets(st.integers(1, size - 4), min_size=1, max_size=3)))
    ends = [*(cut + draw(st.integers(3, 6)) for cut in cuts), size]
    return draw(st.permutations([slice(*pair) for pair in zip([0, *cuts], ends, strict=True)]))


@quick
@given(app=any_app, chat=conversations(), data=st.data())
def test_overlapping_exports_in_any_order_give_the_whole(fresh, app, chat, data):
    with fresh() as memory:
        for window in data.draw(windows(len(chat))):
            foreseen = preview(memory, app(chat[window])).new
            assert store(memory, app(chat[window])).added == foreseen
        assert chats(memory) == texts_of(chat)
        assert store(memory, app(chat)).added == 0


@quick
@given(app=any_app, opening=conversations(least=1), data=st.data())
def test_two_chats_that_open_alike_share_no_message(fresh, app, opening, data):
    opening = opening[:5]
    both = {}
    for name, topic, first in (("Bo", "rent", 100), ("Cy", "choir", 200)):
        rest = data.draw(conversations(3, topic, first, opening[-1].time))
        rest[0] = rest[0]._replace(text=f"About the {topic}")
        both[name] = opening + rest
    with fresh() as memory:
        for name, chat in data.draw(st.permutations([*both.items()] * 2)):
            store(memory, app(chat, name))
        assert chats(memory) == texts_of(*both.values())


@quick
@given(app=st.sampled_from(TIMED), chat=conversations(), data=st.data())
def test_the_latest_wording_counts_in_any_order(fresh, app, chat, data):
    at = data.draw(st.integers(0, len(chat) - 3))
    versions = []
    for days, total in enumerate((4000, 400, 450)):
        said = chat[at]._replace(text=f"Item: hotel, Total: ${total}")
        later = [Said(100 + n, chat[-1].time + timedelta(days=n + 1), "Bo", f"Day {n}") for n in range(days)]
        versions.append([*chat[:at], said.reworded(said.text, days) if days else said, *chat[at + 1 :], *later])
    with fresh() as memory:
        for version in data.draw(st.permutations(versions)):
            store(memory, app(version))
        assert chats(memory) == texts_of(versions[-1])
        assert sorted(*earlier(memory)) == ["Item: hotel, Total: $400", "Item: hotel, Total: $4000"]


@quick
@given(app=any_app, chat=conversations(), data=st.data())
def test_no_export_brings_back_what_was_forgotten_and_none_loses_more(fresh, app, chat, data):
    known = data.draw(st.integers(6, len(chat)))
    places = data.draw(st.sets(st.integers(0, known - 1), min_size=1) | st.just(set(range(known))))
    with fresh() as memory:
        store(memory, app(chat[:known]))
        with memory._archive.session() as session, session.begin():  # Without the sweep, which is slow.
            Erasure(session, Targets(messages=[place + 1 for place in places])).run()
        for _ in range(2):
            assert store(memory, app(chat)).forgotten == len(places)
        left = [said for place, said in enumerate(chat) if place not in places]
        assert chats(memory) == (texts_of(left) if left else [])
