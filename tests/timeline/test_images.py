from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from PIL import Image
from sqlmodel import select

from memory_core import Filters, Memory, ThreadbackError
from memory_core.encoders import ModelUnavailable
from memory_core.encoders.image import MODEL_VARIABLE, SIGLIP2
from memory_core.filters import scope_of
from memory_core.store.archive import IMAGE_MODEL, IMAGES
from memory_core.store.scope import Scope
from memory_core.store.timeline_models import TimelineEpisode
from memory_core.timeline.events import unpacked
from memory_core.timeline.images import embed_pending_images, search_images
from tests.archives import ENCODERS, Colours, build_timeline, screenshot, unavailable, write_chat

SHOTS = [
    ("2025-01-01T09:00", "Ines", "Here it is.", screenshot("Ferry ticket", colour="red")),
    ("2025-02-01T09:00", "Marek", "My new kayak!", screenshot(colour="blue")),
    ("2025-03-01T09:00", "Ines", "And this.", screenshot("Ferry timetable", colour="lime")),
    ("2025-04-01T09:00", "Marek", "Look.", screenshot("Parking fine", colour="crimson")),
]
TICKET, KAYAK, TIMETABLE, FINE = 1, 2, 3, 4
BLIND = replace(ENCODERS, image=unavailable)


@pytest.fixture
def memory(tmp_path):
    """Imported while the image model could not be had."""
    (folder := tmp_path / "export").mkdir()
    for number, (*_, data) in enumerate(SHOTS):
        (folder / f"{number}.png").write_bytes(data)
    turns = [(*turn[:3], f"{number}.png") for number, turn in enumerate(SHOTS)]
    write_chat(folder / "chat.jsonl", [*turns, ("2025-05-01T09:00", "Ines", "The ferry and the kayak are late.")])
    with Memory(tmp_path / "archive", _encoders=BLIND) as opened:
        opened.ingest(folder)
        yield opened


def search(memory, encoders=ENCODERS, scope=None, **query):
    with memory._archive.session() as session:
        results = search_images(memory._archive, encoders, session, scope=scope or Scope(), limit=10, **query)
    return [hit.message_id for hit in results.hits], results.notice


def embed(memory, encoders=ENCODERS, limit=10):
    return embed_pending_images(memory._archive, encoders, limit)


def test_without_the_model_nothing_is_pending_and_search_says_that_it_reads_text(memory):
    with pytest.raises(ModelUnavailable):
        embed(memory, BLIND)
    assert (memory.status().pending, memory._archive.setting(IMAGE_MODEL)) == (0, None)
    found, notice = search(memory, BLIND, description="ferry ticket")
    assert found == [TICKET, TIMETABLE]
    assert "using OCR text only" in notice
    assert search(memory, BLIND, description="kayak")[0] == [KAYAK]
    assert search(memory, BLIND, example=screenshot("Parking fine, second notice"))[0] == [FINE]
    assert search(memory, BLIND, example=SHOTS[1][3])[0] == [KAYAK]


def test_a_rare_word_on_a_crowded_screen_beats_a_common_one_in_a_caption(memory, tmp_path):
    (folder := tmp_path / "orders").mkdir()
    filler = [f"Line {number} of the small print, as ever" for number in range(8)]
    (folder / "plain.png").write_bytes(screenshot("Order"))
    (folder / "crowded.png").write_bytes(screenshot("Order", "Hammock", *filler))
    turns = [("2025-07-01T09:00", "Ines", "Order!", "plain.png"), ("2025-07-02T09:00", "Ines", "Yes", "crowded.png")]
    write_chat(folder / "chat.jsonl", turns)
    memory.ingest(folder)
    assert search(memory, BLIND, description="hammock order")[0] == [7, 6]


def test_images_are_embedded_a_few_at_a_time_and_once(memory):
    assert embed(memory, limit=3) == 3
    assert "For 1 image" in search(memory, description="red")[1]
    assert [embed(memory), embed(memory, BLIND)] == [1, 0]
    assert memory._archive.setting(IMAGE_MODEL) == SIGLIP2


def test_an_archive_without_images_never_asks_for_the_model(tmp_path):
    with Memory(tmp_path / "empty", _encoders=BLIND) as empty:
        assert embed(empty, BLIND) == 0


def test_a_description_is_matched_by_looks_and_by_words(memory):
    embed(memory)
    found, notice = search(memory, description="something red")
    assert (found[:2], notice) == ([TICKET, FINE], None)
    assert search(memory, description="red parking")[0][0] == FINE
    assert search(memory, description="lime ferry")[0][0] == TIMETABLE
    assert search(memory, description="red", scope=Scope(speakers=("Marek",)))[0] == [FINE, KAYAK]
    assert search(memory, description="ferry", scope=Scope(until=date(2025, 1, 31)))[0] == [TICKET]


def test_a_search_keeps_to_a_filter_by_column(memory, tmp_path):
    embed(memory)
    chat = tmp_path / "export/chat.jsonl"
    lines = chat.read_text().splitlines()
    chat.write_text("\n".join(f'{line[:-1]}, "odd": {number % 2}}}' for number, line in enumerate(lines)))
    assert memory.ingest(chat).added == 0
    with memory._archive.session() as session:
        scope = scope_of(session, Filters(fields={"odd": 1}))
    assert search(memory, description="red", scope=scope)[0] == [FINE, KAYAK]


def test_an_example_is_matched_by_looks_and_by_words_and_its_twin_comes_first(memory):
    embed(memory)
    assert search(memory, example=screenshot(colour="navy"))[0][0] == KAYAK
    assert search(memory, example=screenshot("Parking", colour="red"))[0][:2] == [FINE, TICKET]
    assert search(memory, example=SHOTS[3][3], description="lime ferry timetable")[0][0] == FINE
    assert FINE not in search(memory, example=SHOTS[3][3], scope=Scope(speakers=("Ines",)))[0]


@pytest.mark.parametrize(
    ("query", "words"), [({"description": " "}, "nothing to search"), ({"example": b""}, "damaged")]
)
def test_a_search_needs_words_or_a_readable_image(memory, query, words):
    with pytest.raises(ThreadbackError, match=words):
        search(memory, **query)


def test_search_falls_back_when_the_model_goes_is_turned_off_or_is_held_elsewhere(memory, monkeypatch):
    embed(memory)
    outcomes = [search(memory, BLIND, description="red kayak")]
    with Memory(memory._archive.folder, _encoders=ENCODERS) as second:
        outcomes.append(search(second, description="red kayak"))
    for (found, notice), cause in zip(outcomes, ["could not be loaded", "in use"], strict=True):
        assert found == [KAYAK]
        assert "using OCR text only" in notice
        assert cause in notice
    monkeypatch.setenv(MODEL_VARIABLE, "off")
    assert search(memory, description="red kayak") == ([KAYAK], None)
    with pytest.raises(ModelUnavailable, match="turns it off"):
        embed(memory)


def test_another_model_replaces_every_vector_but_only_once_it_loads(memory, monkeypatch):
    class Wider(Colours):
        def _vectors(self, colours):
            return np.pad(super()._vectors(colours), ((0, 0), (0, 3)))

    def sizes():
        return [len(vector) for vector in memory._archive.collection(IMAGES).vectors(range(1, 5)).values()]

    build_timeline(memory)
    embed(memory)
    monkeypatch.setenv(MODEL_VARIABLE, "wider")
    with pytest.raises(ModelUnavailable):
        embed(memory, BLIND)
    assert sizes() == [4] * 4
    asked_for = []
    wider = replace(ENCODERS, image=lambda name: asked_for.append(name) or Wider())
    assert (embed(memory, wider, limit=1), sizes()) == (1, [7])
    monkeypatch.delenv(MODEL_VARIABLE)
    assert (embed(memory, wider), sizes(), set(asked_for)) == (3, [7] * 4, {"wider"})


def test_an_image_that_is_gone_is_passed_over(memory):
    memory._archive.image_path(memory.context(KAYAK, 0)[0].attachments[0].hash).unlink()
    assert [embed(memory), embed(memory)] == [4, 0]
    assert set(search(memory, description="blue")[0]) == {TICKET, TIMETABLE, FINE}


@pytest.mark.parametrize("steps", [(embed, build_timeline), (build_timeline, embed)])
def test_episodes_get_visual_vectors_in_either_order(memory, steps):
    for step in steps:
        step(memory)
    with memory._archive.session() as session:
        _, kayak, _, _, late = session.exec(select(TimelineEpisode).order_by(TimelineEpisode.first_time))
    blue = Colours().images([Image.new("RGB", (1, 1), "blue")])[0]
    assert unpacked(kayak.visual_vector) == pytest.approx(blue, abs=1e-5)
    assert late.visual_vector is None


def test_a_removed_image_loses_its_vector(memory):
    embed(memory)
    memory.forget(message=KAYAK)
    assert set(memory._archive.collection(IMAGES).vectors(range(1, 5))) == {TICKET, TIMETABLE, FINE}
