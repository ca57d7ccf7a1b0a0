"""Whatever the bytes, reading ends in messages that can be stored or in `UnreadableFile`."""

import json
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.readers.formats import FORMATS
from tests.readers.samples import json_lines, picture, read_all, write, zipped
from tests.readers.test_native import CSV, JSON_LINES
from tests.readers.test_whatsapp import IOS


def gathered(name):
    """Each format's tests offer their own whole files and parsed documents."""
    paths = [path for path in sorted(Path(__file__).parent.glob("test_*.py")) if path.stem != "test_damage"]
    modules = [import_module(f"tests.readers.{path.stem}") for path in paths]
    return {key: value for module in modules for key, value in getattr(module, name, {}).items()}


SAMPLES = gathered("DAMAGE_SAMPLES") | {
    "csv": CSV.encode(),
    "utf-16": CSV.encode("utf-16"),
    "jsonl": JSON_LINES.encode(),
    "jpeg": picture(format="JPEG"),
    "zip": zipped({"_chat.txt": IOS, "a.zip": zipped({"chat.csv": CSV}), "a.png": picture()}, zipfile.ZIP_STORED),
}
DOCUMENTS = gathered("DAMAGE_DOCUMENTS") | {
    "ours": [{"id": 1, "speaker": "A", "time": "", "text": "hi", "image": "a.png"}]
}
AWKWARD = [b'"', b"\n", b"\r", b"\0", b",", b"[", b"{", b"\\ud83d", b"\xed\xa0\xbd", b"\xff" * 4, b"9" * 30]

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
edits = st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 4, 10**6]), st.sampled_from(AWKWARD) | st.binary(max_size=4))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("damage") / "file"


def check(path, content):
    results = read_all(write(path, content))
    assert results
    for result in results:
        assert result.messages or result.error
        assert all(message.text or message.images for message in result.messages)
        texts = [result.path, *(text for skipped in result.skipped for text in (skipped.where, skipped.reason))]
        texts += [text for m in result.messages for text in (m.text, m.speaker or "", m.conversation_title)]
        assert b"\0" not in "".join([*texts, *filter(None, result.times), result.error or ""]).encode()


def slots(value):
    """Every place in parsed JSON that holds a value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


def test_every_format_has_a_sample(path):
    formats = {result.format for sample in SAMPLES.values() for result in read_all(write(path, sample))}
    assert formats >= {format.name for format in FORMATS}


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(st.lists(edits, min_size=1, max_size=4))
def test_damaged_bytes(path, name, changes):
    data = SAMPLES[name]
    for position, removed, inserted in changes:
        at = int(position * len(data))
        data = data[:at] + inserted + data[at + removed :]
    check(path, data)


@pytest.mark.parametrize("name", DOCUMENTS)
@seeded
@given(st.data(), json_values)
def test_values_of_the_wrong_type(path, name, data, value):
    damaged = json.loads(json.dumps(DOCUMENTS[name]))
    holder, key = data.draw(st.sampled_from(slots(damaged)))
    holder[key] = value
    check(path, json.dumps(damaged))


@seeded
@given(st.text("0123456789/.-:+, TZapm", min_size=1, max_size=30))
def test_any_time(path, time):
    check(path, json_lines({"time": time, "text": "hi"}))
