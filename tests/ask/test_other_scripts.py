from dataclasses import replace
from datetime import date

import pytest

from memory_core import Memory
from memory_core.encoders.text import MULTILINGUAL_MODEL
from memory_core.retrieval import other_scripts
from tests.archives import ENCODERS, FLAT, WordCounts, texts, unavailable, write_chat

MEANINGS = {
    "ホテルは9,500円です。": "hotel cost much",
    "自転車を買った。": "bicycle cost much",
    "見学は5月20日です。": "factory tour",
    "5月22日に変更です。": "tour",
    "送料はいくら？": "shipping cost much",
    "4,600円です。": "yen",
    "倉庫のパスワードは秘密。": "warehouse wifi password",
    "それはいくらでしたか。": "cost much",
}
JAPANESE = [(f"2025-04-{10 + n}T10:00", ("Yuki", "Sato")[n % 2], text) for n, text in enumerate(MEANINGS)]
HOTEL, BICYCLE, TOUR, MOVED, _, SHIPPING, WAREHOUSE, _ = MEANINGS


class Multilingual(WordCounts):
    def __init__(self):
        self.loads, self.encoded, self.is_available = 0, [], True

    def passages(self, texts):
        self.encoded.append(list(texts))
        return super().passages([MEANINGS.get(text, text) for text in texts])

    def load(self, name):
        if name != MULTILINGUAL_MODEL:
            return WordCounts()
        self.loads += 1
        return self if self.is_available else unavailable(name)


@pytest.fixture
def model():
    return Multilingual()


@pytest.fixture
def memory(tmp_path, model):
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, text=model.load)) as opened:
        opened.ingest(write_chat(tmp_path / "flat.jsonl", FLAT))
        yield opened


@pytest.fixture
def mixed(memory, tmp_path):
    memory.ingest(write_chat(tmp_path / "japan.jsonl", JAPANESE, "Japan"))
    return memory


def test_the_closest_sentence_is_stated_if_it_has_the_value(backend, mixed):
    trace = mixed.ask("How much did the hotel cost?")
    assert (trace.found, trace.answer, texts(trace)[0]) == (True, f"“{HOTEL}” [1]", HOTEL)
    assert next(step for step in trace.steps if step.tool == "search_other_scripts").hops
    assert mixed.ask("How much did shipping cost?").answer == f"“{SHIPPING}” [1]"


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("How much did the bicycle cost?", [BICYCLE]),
        ("When is the factory tour?", [TOUR, MOVED]),
        ("What is the warehouse wifi password?", [WAREHOUSE]),
    ],
    ids=["no amount", "changed later", "an English one is about another thing"],
)
def test_otherwise_it_leads_the_closest_passages(mixed, question, first):
    trace = mixed.ask(question)
    assert (trace.found, texts(trace)[: len(first)]) == (False, first)


def test_it_must_be_of_the_person_and_within_the_filters(mixed):
    assert mixed.ask("How much did Yuki's hotel cost?").answer == f"“{HOTEL}” [1]"
    assert HOTEL not in mixed.ask("How much did Noor's hotel cost?").answer
    assert HOTEL not in texts(mixed.ask("How much did the hotel cost?", as_of=date(2025, 4, 1)))


def test_a_question_about_something_else_gets_none_of_them(mixed):
    trace = mixed.ask("Who repaired the boiler?")
    assert "Yusuf" in trace.answer
    assert not MEANINGS.keys() & texts(trace)
    assert not MEANINGS.keys() & texts(mixed.ask("How much did the piano cost?"))


def test_an_archive_with_none_loads_no_further_model(memory, add, model):
    add(("2025-07-01T10:00", "Noor", r"¯\_(ツ)_/¯"), ("2025-07-01T10:01", "Noor", "We met 森川 at the station"))
    assert memory.ask("Who repaired the boiler?").found
    assert model.loads == 0


def test_without_the_model_english_is_still_answered_and_it_is_tried_again(mixed, model):
    model.is_available = False
    trace = mixed.ask("Who repaired the boiler?")
    assert "Yusuf" in trace.answer
    assert any(MULTILINGUAL_MODEL in notice for notice in trace.notices)
    model.is_available = True
    assert HOTEL in mixed.ask("How much did the hotel cost?").answer


def test_the_last_are_encoded_once_and_the_cap_is_told(mixed, add, model, monkeypatch):
    monkeypatch.setattr(other_scripts, "MOST_PASSAGES", 3)
    trace = mixed.ask("How much did the hotel cost?")
    assert HOTEL not in texts(trace)
    assert any("last 3 passages" in notice for notice in trace.notices)
    add(("2025-07-01T10:00", "Yuki", HOTEL))
    model.encoded.clear()
    assert HOTEL in mixed.ask("How much did the hotel cost?").answer
    assert model.encoded[0] == [HOTEL]
