from dataclasses import replace

import pytest

from memory_core import Memory
from memory_core.encoders.text import ENGLISH_MODEL, MULTILINGUAL_MODEL, choose_text_model
from memory_core.language.english import is_in_another_script
from memory_core.retrieval.search import Retriever
from memory_core.store.archive import PASSAGES, TEXT_MODEL
from memory_core.store.scope import Scope
from memory_core.upkeep.reindex import reindex
from tests.archives import ENCODERS, FLAT, WordCounts, screenshot, texts, unavailable, write_chat
from tests.upkeep.contents import SmallWordCounts, derived, findings, vectors

JAPANESE = [
    (f"2025-07-{day:02}T10:00", "森川", f"{day}日の会議は十時からです。資料を忘れずに持ってきてください。")
    for day in range(1, 21)
]
MODELS = replace(ENCODERS, text=lambda name: SmallWordCounts() if name == MULTILINGUAL_MODEL else WordCounts())


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "archive", _encoders=MODELS) as opened:
        yield opened


def in_use(memory):
    """The recorded model, once every vector is seen to be its own."""
    model = memory._archive.setting(TEXT_MODEL)
    assert {len(vector) for vector in vectors(memory, PASSAGES).values()} == {
        64 if model == MULTILINGUAL_MODEL else 512
    }
    assert (memory.status().pending, memory.work.is_waiting(), findings(memory)) == (0, False, [])
    return model


def test_a_later_import_gives_the_archive_that_one_import_would(backend, memory, add, tmp_path):
    add(*FLAT)
    assert in_use(memory) == ENGLISH_MODEL
    add(*JAPANESE, conversation="Work")
    assert in_use(memory) == MULTILINGUAL_MODEL
    with Memory(tmp_path / "at once", _encoders=MODELS) as other:
        other.ingest(tmp_path / "chat0.jsonl", tmp_path / "chat1.jsonl")
        assert derived(memory, ["timeline"]) == derived(other, ["timeline"])


def test_a_little_of_another_language_changes_nothing(memory, add):
    add(*FLAT)
    add(JAPANESE[0])
    assert in_use(memory) == ENGLISH_MODEL


def test_the_text_in_images_counts(memory, add, tmp_path):
    add((None, "Ana", "See you"))
    (tmp_path / "note.png").write_bytes(screenshot(JAPANESE[0][2]))
    memory.ingest(tmp_path / "note.png")
    assert in_use(memory) == MULTILINGUAL_MODEL


def test_after_forgetting_the_old_vectors_serve_until_a_worker_changes_them(backend, memory, add):
    add(*JAPANESE, conversation="Work")
    add(*FLAT)
    assert "suits another text model" in memory.forget(conversation="Work").notes[-1]
    assert (memory.work.is_waiting(), memory.ask("Who repaired the boiler?").notices) == (True, [])
    assert (memory.work.run(), in_use(memory)) == ([], ENGLISH_MODEL)


def test_questions_are_answered_at_every_step_of_a_change(memory, add):
    add(*FLAT)
    traces = []
    add(*JAPANESE, conversation="Work", on_progress=lambda _: traces.append(memory.ask("Who repaired the boiler?")))
    assert all("boiler" in texts(trace)[0] for trace in traces)
    assert any("meaning vectors 0 of" in notice for trace in traces for notice in trace.notices)


def test_a_search_that_began_under_the_old_model_goes_on_by_words(memory, add):
    add(*FLAT)
    notices = []
    with memory._archive.session() as session:
        retriever = Retriever(memory._archive, ENCODERS, session, notices.append)
        reindex(memory._archive, MODELS, "another of the same size")
        memory.work.run()
        assert [match.meaning for match in retriever.search("boiler", ["boiler"], Scope()).values()] == [None]
    assert "another model" in notices[0]


def test_a_better_model_that_cannot_be_had_costs_the_archive_nothing(tmp_path):
    offline = replace(MODELS, text=lambda name: WordCounts() if name == ENGLISH_MODEL else unavailable(name))
    with Memory(tmp_path / "archive", _encoders=offline) as memory:
        memory.ingest(write_chat(tmp_path / "a.jsonl", FLAT))
        memory.ingest(write_chat(tmp_path / "b.jsonl", JAPANESE))
        assert in_use(memory) == ENGLISH_MODEL
        assert MULTILINGUAL_MODEL in memory.status().notices[0]
    with Memory(tmp_path / "archive", _encoders=MODELS) as memory:
        assert (memory.work.run(), in_use(memory)) == ([], MULTILINGUAL_MODEL)


@pytest.mark.parametrize("way", ["variable", "reindex"])
def test_a_model_that_the_user_named_stays_until_they_ask_for_auto(memory, add, monkeypatch, way):
    with monkeypatch.context() as patch:
        if way == "variable":
            patch.setenv("THREADBACK_TEXT_MODEL", ENGLISH_MODEL)
        add(*FLAT)
    if way == "reindex":
        reindex(memory._archive, MODELS, ENGLISH_MODEL)
    add(*JAPANESE, conversation="Work")
    assert in_use(memory) == ENGLISH_MODEL
    reindex(memory._archive, MODELS, "auto")
    assert (memory.work.run(), in_use(memory)) == ([], MULTILINGUAL_MODEL)
    memory.forget(conversation="Work")
    assert (memory.work.run(), in_use(memory)) == ([], ENGLISH_MODEL)


@pytest.mark.parametrize("current", [ENGLISH_MODEL, MULTILINGUAL_MODEL, "the user's own"])
@pytest.mark.parametrize("sample", [["the " * 20, "会" * 20], []])
def test_an_archive_near_the_line_or_emptied_keeps_its_model(sample, current):
    assert choose_text_model(sample, current) == current


class NearEverything(WordCounts):
    """As an English model does with Japanese: it knows none of the words, and puts them near any question."""

    def passages(self, texts):
        found = super().passages(texts)
        found[[not text.isascii() for text in texts]] = self.queries(["heating trouble"])[0]
        return found


@pytest.mark.parametrize("method", ["auto", "rag"])
def test_an_english_model_brings_no_japanese_to_an_english_question(backend, tmp_path, method):
    (tmp_path / "note.png").write_bytes(screenshot("明天下午三点在车站见"))
    models = replace(ENCODERS, text=lambda name: NearEverything() if name == ENGLISH_MODEL else WordCounts())
    with Memory(tmp_path / "archive", _encoders=models) as memory:
        chats = write_chat(tmp_path / "a.jsonl", FLAT), write_chat(tmp_path / "b.jsonl", JAPANESE[:2], "Work")
        memory.ingest(*chats, tmp_path / "note.png")
        evidence = memory.ask("Any heating trouble with the boiler?", method=method).evidence
        assert {item.file for item in evidence} == {"a.jsonl"}
        assert {episode.conversation for episode in memory.browser.find_episodes("heating trouble", 10)} == {"Chat"}
        assert "会議" in texts(memory.ask("会議は何時からですか"))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wi-Fiのパスワードはsakura2024です", True),
        ("Встреча завтра в десять", True),
        ("We met 森川 at the station", False),
        ("Café for £3 😀", False),
    ],
)
def test_a_text_is_in_the_script_that_most_of_it_is_in(text, expected):
    assert is_in_another_script(text) is expected
