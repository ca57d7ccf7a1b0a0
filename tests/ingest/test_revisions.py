from dataclasses import replace

import pytest

from memory_core import Memory
from memory_core.encoders.text import ENGLISH_MODEL, MULTILINGUAL_MODEL
from memory_core.ingest import revisions
from tests.archives import ENCODERS, WordCounts, screenshot, wait_until_idle, write_chat
from tests.upkeep.contents import derived

TURNS = [
    ("2025-01-01T10:00", "Ana", "The audit is March 10. I saw Zuzu."),
    ("2025-01-02T10:00", "Ben", "The audit is pushed back to March 24."),
]


def test_an_older_archive_gains_todays_facts_and_dates_and_keeps_its_merges(
    backend, memory, add, monkeypatch, tmp_path
):
    with monkeypatch.context() as older:
        older.setattr("memory_core.graph.local_builder.find_facts", lambda text: [])
        older.setattr("memory_core.graph.local_builder.find_times", lambda text, said: [])
        add(*TURNS)
    memory.merge_names("Zuzu", "Ben")
    assert not memory.work.is_waiting()
    memory._archive.set_setting(revisions.SETTING, None)
    assert (memory.work.is_waiting(), memory.work.run(), memory.work.is_waiting()) == (True, [], False)
    (chat,) = memory.graph.subjects()
    assert [fact.value for fact in memory.graph.facts(chat) if not fact.superseded_by] == ["March 24"]
    with Memory(tmp_path / "fresh", _encoders=ENCODERS) as fresh:
        fresh.ingest(tmp_path / "chat0.jsonl")
        fresh.merge_names("Zuzu", "Ben")
        assert derived(memory) == derived(fresh)


def test_an_empty_archive_has_nothing_to_redo(memory):
    assert not memory.work.is_waiting()


@pytest.mark.parametrize(("model", "redone"), [(ENGLISH_MODEL, 0), (MULTILINGUAL_MODEL, 1)])
def test_only_vectors_that_may_have_been_cut_short_are_made_again(tmp_path, monkeypatch, model, redone):
    encoded = []

    class Counting(WordCounts):
        def passages(self, texts):
            encoded.extend(texts)
            return super().passages(texts)

    monkeypatch.setenv("THREADBACK_TEXT_MODEL", model)
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, text=lambda name: Counting())) as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", [*TURNS, (None, "Ana", "It went on. " * 40)]))
        memory._archive.set_setting(revisions.SETTING, None)
        encoded.clear()
        memory.work.run()
    assert len(encoded) == redone


def test_stray_marks_that_an_earlier_version_kept_are_dropped_and_sound_text_is_not_read_again(tmp_path):
    for name, line in (("wheel.png", "Q"), ("gate.png", "Gate 7731")):
        (tmp_path / name).write_bytes(screenshot(line))
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as memory:
        memory.ingest(tmp_path / "wheel.png", tmp_path / "gate.png")
        memory._archive.set_setting(revisions.SETTING, "3")
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, ocr=lambda picture: [])) as memory:
        memory.resume()
        wait_until_idle(memory)
        assert [message.attachments[0].text for message in memory.context(1)] == ["", "Gate 7731"]
        assert memory.upkeep.examine(lambda *_: None).findings == []
