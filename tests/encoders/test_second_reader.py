"""The real download, conversion and runtime, on the smallest model of the family."""

import pytest

from memory_core.encoders import ModelComing, ModelUnavailable, hub, not_waiting, second_reader


def test_it_is_fetched_once_and_then_finds_an_answer_or_none(monkeypatch, tmp_path):
    monkeypatch.delenv(second_reader.VARIABLE)
    monkeypatch.setattr(hub, "_models", {})
    monkeypatch.setattr(second_reader, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(second_reader, "SECOND_READER_MODEL", "google/flan-t5-small")
    with pytest.raises(ModelUnavailable, match="end of an import"):
        second_reader.load_second_reader()
    with pytest.raises(ModelComing) as coming, not_waiting():
        second_reader.fetch_second_reader()
    try:
        second_reader.fetch_second_reader()
    except ModelUnavailable as error:
        pytest.skip(str(error))
    progress = coming.value.download.progress
    assert str(progress) == "Second reader: 308 MB downloaded, converting, 20%"
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["flan-t5-small-int8"]

    read, passage = second_reader.load_second_reader(), "Noor adopted a greyhound. Marek bought a bicycle."
    replies = read("Who adopted a greyhound?", passage)
    assert replies[0].words == "Noor"
    assert 0.5 < replies[0].chance <= sum(reply.chance for reply in replies) <= 1
    assert "" in [reply.words for reply in read("Which opera did Verdi write last?", passage)]
