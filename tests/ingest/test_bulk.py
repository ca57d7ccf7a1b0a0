"""What makes an import quick must leave its result as it is."""

import gc
import json
import random
from dataclasses import replace
from datetime import datetime
from functools import partial

import numpy as np
import pytest
from sqlalchemy import event
from sqlmodel import select

from benchmarks import importing
from memory_core import Memory
from memory_core.ingest import encoding, passages, planning, stages
from memory_core.ingest.garbage import few_full_collections
from memory_core.language import terms
from memory_core.readers.formats import json_lines
from memory_core.store.archive import PASSAGES
from memory_core.store.batches import insert_rows, one_of
from memory_core.store.models import Conversation, Holding, StoredMessage
from memory_core.store.timeline_models import TimelineEpisode
from tests.archives import ENCODERS, FLAT, WordCounts, write_chat

PIECES = ["Bought", "e-mail", "£1,200.50", "Café", "e\u0301", "\u0301", "東京に行く", "ﬁ", "´", "Dr.", "?”", "-", "ß"]
SPACES = ["", " ", " ", "\n", "\u00a0", "\u3000", "\x1c", ". "]


class Noting(WordCounts):
    def __init__(self):
        self.texts = []

    def passages(self, texts):
        self.texts += texts
        return super().passages(texts)


def odd_texts():
    rng = random.Random(0)
    for _ in range(500):
        yield "".join(rng.choice(PIECES) + rng.choice(SPACES) for _ in range(rng.randint(1, 8)))


def test_remembered_words_give_the_terms_of_the_whole_text(monkeypatch):
    monkeypatch.setattr(terms, "_WORDS_REMEMBERED", 30)
    for text in odd_texts():
        assert terms.index_terms(text) == [terms._stem(token) for token in terms._tokens(text)]
    assert len(terms._WORD_TERMS) <= 30


def test_a_short_text_is_the_passage_that_its_sentences_make():
    for text in filter(None, map(str.strip, odd_texts())):
        assert passages.cut_passages(text) == passages.cut_passages(text + " ") == [(0, len(text))]


def test_rows_stored_in_bulk_are_read_and_found_like_any_others(backend, memory, add):
    add(*FLAT[:1], quick=True)
    times = [datetime(987, 6, 5), None, datetime(2025, 1, 2, 3, 4, 5, 60)]
    rows = [(1, f"part {place}", "", {"a": ["é", 1.0]}, time, None, place) for place, time in enumerate(times)]
    names = "conversation_id", "fingerprint", "description", "cues", "first_time", "text_vector", "messages"
    with memory._archive.session() as session:
        ids = [*insert_rows(session, TimelineEpisode, names, rows), *insert_rows(session, TimelineEpisode, names, rows)]
        stored = [session.get_one(TimelineEpisode, id_) for id_ in ids]
        assert [tuple(getattr(row, name) for name in names) for row in stored] == rows * 2
        for time in times:
            assert len(session.exec(select(TimelineEpisode).where(TimelineEpisode.first_time == time)).all()) == 2
        for wanted in ([], ids[1:4], [ids[0], ids[0], ids[2]]):
            assert set(session.exec(select(TimelineEpisode.id).where(one_of(TimelineEpisode.id, wanted)))) == {*wanted}


def test_a_speakers_text_is_encoded_once_in_and_across_batches(tmp_path, monkeypatch):
    monkeypatch.setitem(vars(stages.VECTOR_STAGE), "batch", 3)
    said = [("Ana", "Thanks"), ("Ana", "Thanks"), ("Bo", "Thanks"), ("Bo", "Boiler"), ("Ana", "Thanks")]
    texts, encoder = [f"{speaker}: {text}" for speaker, text in said], Noting()
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, text=lambda _: encoder)) as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", [(None, *turn) for turn in said]))
        stored = memory._archive.collection(PASSAGES).vectors(range(1, 6))
        assert memory._archive not in stages._recent
    assert sorted(encoder.texts) == sorted(set(texts))
    assert np.allclose([stored[id_] for id_ in range(1, 6)], WordCounts().passages(texts), atol=1e-6)


def test_only_so_many_vectors_are_remembered_and_none_for_another_model(monkeypatch):
    monkeypatch.setattr(encoding, "MOST_BYTES", 2 * WordCounts().passages(["one"]).nbytes)
    recent, encoder = encoding.RecentVectors(), Noting()
    for texts, model in (("bcd", "one"), ("c", "one"), ("e", "one"), ("cd", "one"), ("c", "other")):
        assert np.array_equal(recent.of(list(texts), encoder, model), WordCounts().passages(list(texts)))
    assert "".join(encoder.texts) == "bcdedc"


def test_a_rehearsed_file_is_read_again_only_if_it_is_too_large_to_keep(tmp_path, monkeypatch):
    readings, read, outcomes = [], json_lines.table_messages, []
    monkeypatch.setattr(json_lines, "table_messages", lambda *given: readings.append(1) or read(*given))
    later = write_chat(tmp_path / "later.jsonl", [*FLAT[3:], ("soon", "Noor", "Bye")])
    for room in (planning.MOST_BYTES_KEPT, 2000):
        monkeypatch.setattr(planning, "MOST_BYTES_KEPT", room)
        with Memory(tmp_path / f"archive{room}", _encoders=ENCODERS) as memory:
            memory.ingest(write_chat(tmp_path / "first.jsonl", FLAT[:6]), quick=True)
            readings.clear()
            [file] = memory.ingest(later, quick=True).files
            with memory._archive.session() as session:
                rows = [session.exec(select(table).order_by(table.id)).all() for table in (StoredMessage, Holding)]
                outcomes.append((len(readings), file, [[row.model_dump() for row in own] for own in rows]))
    (once, *kept), (twice, *read_again) = outcomes
    assert (once, twice, kept) == (1, 2, read_again)
    assert (file.added, file.duplicates, len(file.notes)) == (6, 3, 1)


@pytest.mark.parametrize("name", ["time", "Time"])
def test_a_late_date_that_is_not_year_first_still_settles_the_order(memory, tmp_path, name):
    rows = [{"speaker": "Ana", "text": f"Note {day}", "time": "2025-01-06T09:00"} for day in range(250)]
    rows += [{"speaker": "Bo", "text": "Late", name: time} for time in ("03/04/2025 10:00", "03/25/2025 10:00")]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
    memory.ingest(tmp_path / "chat.jsonl", quick=True)
    assert sorted(message.time.day for message in memory.search("Late")) == [4, 25]


def test_each_of_many_files_with_one_title_takes_as_few_statements_as_the_first(memory, tmp_path):
    statements = []
    event.listen(memory._archive.engine, "before_cursor_execute", lambda *given: statements.append(given[2]))
    for number in range(30):
        (tmp_path / f"export/{number}").mkdir(parents=True)
        (tmp_path / f"export/{number}/chat.txt").write_text(f"Ana: Hello {number}\nBo: Hi {number}\nAna: Bye {number}")
    memory.ingest(tmp_path / "export", quick=True)
    assert sum(statement.startswith("SELECT conversation.name") for statement in statements) < 2 * 30
    with memory._archive.session() as session:
        names = session.exec(select(Conversation.name).order_by(Conversation.id)).all()
    assert names == ["chat", *(f"chat ({number})" for number in range(2, 31))]


def test_the_garbage_collector_is_left_as_it_was_found(request):
    request.addfinalizer(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(*(usual := (700, 10, 10)))
    with pytest.raises(KeyError), few_full_collections(), few_full_collections():
        assert gc.get_threshold() > usual
        raise KeyError
    assert gc.get_threshold() == usual


def test_the_benchmark_times_every_stage_of_a_later_export(tmp_path):
    seconds = importing.time_stages(tmp_path, importing.SHAPES[-1], 20)
    assert list(seconds) == ["reading", "keywords", "graph", "tables", "vectors", "timeline"]
