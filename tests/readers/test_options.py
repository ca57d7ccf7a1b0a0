import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core import ReadOptions, ThreadbackError
from memory_core.readers import finishing, json_stream
from tests.readers.samples import json_lines, read_all, read_one, write

TIMES = json_lines({"time": "2025-07-01 09:00", "text": "wall"}, {"time": "2025-07-01T23:30:00Z", "text": "zoned"})


@pytest.mark.parametrize(
    ("zone", "times"),
    [
        (None, ["2025-07-01T09:00:00", "2025-07-01T23:30:00+00:00"]),
        ("Europe/London", ["2025-07-01T09:00:00+01:00", "2025-07-02T00:30:00+01:00"]),
        ("UTC-3:30", ["2025-07-01T09:00:00-03:30", "2025-07-01T20:00:00-03:30"]),
    ],
)
def test_a_time_zone_is_given_to_clock_times_and_converts_the_others(tmp_path, zone, times):
    assert read_one(tmp_path / "chat.jsonl", TIMES, time_zone=zone).times == times


@pytest.mark.parametrize(
    "options",
    [
        {"time_zone": "Mars/Olympus"},
        {"time_zone": "../etc"},
        {"time_zone": "+99"},
        {"delimiter": ";;"},
        {"columns": {"mood": "A"}},
        {"date_order": "myd"},
    ],
)
def test_an_impossible_option_says_what_to_use(options):
    with pytest.raises(ThreadbackError, match=r"\. (Use|Give) "):
        ReadOptions(**options)


def test_one_file_can_have_options_of_its_own(tmp_path):
    paths = [write(tmp_path / name, "03/04/2025, 09:00 - Ana: hi\n") for name in ("a.txt", "b.txt")]
    results = read_all(*paths, date_order="dmy", files={"b.txt": ReadOptions(date_order="mdy")})
    assert [result.times[0][:10] for result in results] == ["2025-04-03", "2025-03-04"]


def test_the_format_can_be_named(tmp_path):
    content = "03/04/2025, 09:00 - Ana: hi\n"
    assert read_one(tmp_path / "a.txt", content, format="plain").format == "plain"
    assert "There is no format" in read_one(tmp_path / "a.txt", content, format="pager").error


def test_an_endless_message_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(finishing, "MAX_MESSAGE_CHARS", 10)
    result = read_one(tmp_path / "chat.jsonl", json_lines({"text": "x" * 11}, {"text": "short"}))
    assert (result.texts, result.skipped[0].where) == (["short"], "line 1")


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('\\x0"]:é', max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(st.lists(values, max_size=4), values, st.integers(1, 40), st.sampled_from([None, 1]))
def test_streamed_json_equals_json_loaded_whole(items, field, chunk, indent):
    document = {"chats": {"list": [{"name": field, "messages": items}]}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK_CHARS", chunk)
        assert list(json_stream.JsonStream(io.StringIO(json.dumps(items, indent=indent))).items()) == items
        nested = json_stream.JsonStream(io.StringIO(json.dumps(document, indent=indent)))
        assert list(nested.lists("messages", ("chats", "list"))) == [({"name": field}, item) for item in items]
