"""Batches, overlap and shortcuts that only a large import meets, tried here with small sizes."""

import threading
from dataclasses import replace

import pytest
from sqlmodel import select

from benchmarks.corpus import invent_messages, write_corpus
from memory_core import Memory
from memory_core.ingest import queue, stages
from memory_core.store.archive import PASSAGES
from memory_core.store.models import Conversation
from memory_core.store.timeline_models import TimelineEpisode
from tests.archives import ENCODERS, FLAT, WordCounts, build_timeline, unavailable, write_chat

MORE_THAN_A_BATCH = stages.GRAPH_STAGE.batch + 20


def short_chat(path):
    return write_chat(path, [(None, "Ana", f"Note {number}") for number in range(MORE_THAN_A_BATCH)])


def test_the_encoder_works_while_the_graph_is_built(tmp_path, monkeypatch):
    encoding, met = threading.Event(), []

    class Watched(WordCounts):
        def passages(self, texts):
            encoding.set()
            return super().passages(texts)

    monkeypatch.setattr(stages, "build_local_topics", lambda *_: None)
    draft = stages.draft_locally
    monkeypatch.setattr(stages, "draft_locally", lambda messages: met.append(encoding.wait(30)) or draft(messages))
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, text=lambda _: Watched())) as memory:
        if memory._archive.is_shared:
            encoding.set()  # There, other workers use the other cores.
        memory.ingest(short_chat(tmp_path / "chat.jsonl"))
        assert met == [True, True]
        assert (memory.status().pending, len(memory._archive.collection(PASSAGES).ids())) == (0, MORE_THAN_A_BATCH)


def test_a_failure_beside_the_graph_leaves_only_its_own_work(tmp_path):
    with Memory(tmp_path / "archive", _encoders=replace(ENCODERS, text=unavailable)) as memory:
        memory.ingest(short_chat(tmp_path / "chat.jsonl"))
        status = memory.status()
    assert [stage.name for stage in status.stages if stage.done < stage.total] == [queue.VECTORS, queue.TIMELINE]
    assert "matches words but not meaning" in status.problems[0]


@pytest.mark.parametrize(("quick", "loads"), [(True, 0), (False, 1)])
def test_an_import_that_made_vectors_prepares_the_reranker(tmp_path, quick, loads):
    tried = []
    encoders = replace(ENCODERS, reranker=lambda: tried.append(1) or unavailable("reranker"))
    with Memory(tmp_path / "archive", _encoders=encoders) as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", FLAT), quick=quick)
        assert (len(tried), memory.status().problems) == (loads, [])


def test_a_batch_of_long_messages_ends_early_but_is_never_empty(memory, add):
    add(*[(None, "Ana", letter * 100) for letter in "abcd"], quick=True)
    with memory._archive.session() as session:
        batches = [queue.within(session, [1, 2, 3, 4], characters) for characters in (1, 200, 201, 999)]
    assert batches == [[1], [1, 2], [1, 2, 3], [1, 2, 3, 4]]


def test_conversations_of_one_title_are_numbered_across_batches_and_imports(memory, tmp_path, monkeypatch):
    monkeypatch.setattr("memory_core.ingest.storing.BATCH", 2)
    turn = '{"t": {"message": {"author": {"role": "user"}, "content": {"parts": ["Hello"]}}}}'
    for ids in ("abc", "cde"):
        chats = (f'{{"id": "{id_}", "title": "New chat", "current_node": "t", "mapping": {turn}}}' for id_ in ids)
        (tmp_path / f"{ids}.json").write_text(f"[{','.join(chats)}]")
        memory.ingest(tmp_path / f"{ids}.json", quick=True)
    with memory._archive.session() as session:
        names = session.exec(select(Conversation.name).order_by(Conversation.id)).all()
    assert names == ["New chat", *(f"New chat ({number})" for number in range(2, 6))]


def timeline_of(memory):
    with memory._archive.session() as session:
        return session.connection().execute(select(TimelineEpisode).order_by(TimelineEpisode.id)).mappings().all()


def test_episodes_are_the_same_however_the_work_is_divided(tmp_path, monkeypatch):
    write_corpus(tmp_path / "chat.jsonl", 300)
    timelines = []
    for batch in (300, 40):
        with Memory(tmp_path / f"archive{batch}", _encoders=ENCODERS) as memory:
            memory.ingest(tmp_path / "chat.jsonl", quick=True)
            memory._worker.run([stages.GRAPH_STAGE, stages.VECTOR_STAGE])
            for first in range(1, 301, batch):
                build_timeline(memory, range(first, first + batch))
            timelines.append(timeline_of(memory))
        monkeypatch.setattr("memory_core.timeline.building.RUNS_AT_ONCE", 3)
    assert timelines[0] == timelines[1]
    assert len(timelines[0]) > 12


def test_any_stretch_of_the_invented_corpus_can_be_written_by_itself():
    assert list(invent_messages(120, start=130)) == list(invent_messages(250))[130:]
