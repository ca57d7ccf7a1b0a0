from dataclasses import replace

import pytest
from click.testing import CliRunner

from memory_core import Memory
from memory_core.cli import main
from memory_core.encoders.image import MODEL_VARIABLE
from memory_core.reports import outcome
from tests.archives import ENCODERS, Colours, screenshot, write_chat
from tests.scripted import ScriptedModel

SMALL_PRINT = [f"Clause {word} binds buyer and seller alike" for word in ("one", "two", "three", "four")]
IMAGES = {
    "a.png": screenshot(colour="red"),
    "b.png": screenshot(colour="blue"),
    "c.png": screenshot(colour="lime"),
    "d.png": screenshot("Red Lion lease", *SMALL_PRINT, colour="yellow"),
    "e.png": screenshot(colour="#0000fa"),
}
TURNS = [
    ("2025-01-01T09:00", "Ines", "", "a.png"),
    ("2025-02-01T09:00", "Marek", "The red kayak and the black kayak are sold.", "b.png"),
    ("2025-03-01T09:00", "Ines", "Here is Pepper.", "c.png"),
    ("2025-04-01T09:00", "Marek", "Signed.", "d.png"),
    ("2025-05-01T09:00", "Ines", "Look.", "e.png"),
    ("2025-06-01T09:00", "Ines", "The magenta cake is in the fridge."),
    ("2025-07-01T09:00", "Marek", "The picture of grandma is in the Attic."),
]


def imported(folder, encoders=ENCODERS):
    (export := folder / "export").mkdir()
    for name, data in IMAGES.items():
        (export / name).write_bytes(data)
    write_chat(export / "chat.jsonl", TURNS)
    memory = Memory(folder / "archive", _encoders=encoders)
    memory.ingest(export)
    return memory


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    with imported(tmp_path_factory.mktemp("album")) as memory:
        yield memory


def shown(trace):
    return trace.outcome, [image.name for _, image in outcome.photos(trace)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Find the photo of a red kayak", ("answer", ["a.png"])),
        ("Show me something red", ("answer", ["a.png"])),
        ("Who sent the blue pic?", ("answer", ["b.png", "e.png"])),
        ("Which blue photo did Ines send?", ("answer", ["e.png"])),
        ("Find the blue photo from February 2025", ("answer", ["b.png"])),
        ("Did Marek send a photo of a lime tree?", ("not_sure", ["c.png"])),
        ("Is there a photo of Pepper?", ("answer", ["c.png"])),
        ("Is there a photo of a magenta cake?", ("nothing", [])),
        ("Is there a photo of a yellow invoice?", ("not_sure", ["d.png"])),
        ("How many photos of blue boats are there?", ("not_sure", ["b.png", "e.png"])),
        ("Find the photo of a black kayak", ("not_sure", ["b.png"])),
    ],
)
def test_the_photo_is_the_answer_only_when_it_fits(album, question, expected):
    assert shown(album.ask(question)) == expected


def test_it_says_that_none_fits_and_still_quotes_what_is_told_of_a_picture(album):
    trace = album.ask("Is there a photo of a magenta cake?")
    assert "No photo looks like “a magenta cake”" in trace.answer
    assert TURNS[5][2] in [item.text for item in trace.evidence]
    assert "Attic" in album.ask("Where is the picture of grandma?").answer


def test_a_follow_up_means_the_photo_and_a_filter_needs_no_looks(album):
    earlier = album.ask("Find the photo of a red kayak")
    assert album.ask("Who sent it?", follows=earlier.id).answer == earlier.answer
    assert album.ask("How many photos did Marek send?").value == 2
    assert album.ask("How many photos are in the conversation Chat?").value == 5


def test_the_trace_credits_the_search_by_looks_and_no_model_is_paid(album):
    trace = album.ask("Find the photo of a red kayak", model=ScriptedModel())
    assert (trace.answer, trace.citations, trace.calls) == ("a.png, sent by Ines on 1 Jan 2025 [1]", [1], [])
    assert [(step.tool, step.arguments) for step in trace.steps if step.hops] == [
        ("find_images", {"description": "a red kayak"})
    ]


def test_reports_and_the_command_show_the_photo_unless_something_is_hidden(album, monkeypatch):
    trace = album.ask("Find the red photo")
    for format in ("html", "markdown"):
        answer = album.export(trace.id, format).decode().partition("Read a selection")[0]
        assert answer.count("data:image/jpeg") == 1
        assert b"data:image/jpeg" not in album.export(trace.id, format, redact=["Ines"])
    monkeypatch.setattr(Memory, "ask", lambda *_, **__: trace)
    printed = CliRunner().invoke(main, ["ask", "red photo", "--archive", str(album._archive.folder)]).output
    assert f"[1] {album.browser.image_path(trace.evidence[0].attachments[0].hash)}" in printed


def test_a_model_with_no_calibration_shows_the_closest_and_states_none(album, monkeypatch):
    monkeypatch.setattr(Colours, "calibration", None)
    outcome_, names = shown(album.ask("Find the blue photo"))
    assert (outcome_, names[0]) == ("not_sure", "b.png")


def test_an_image_model_that_is_turned_off_is_not_warned_of(tmp_path, monkeypatch):
    monkeypatch.setenv(MODEL_VARIABLE, "off")
    with imported(tmp_path, replace(ENCODERS, image=None)) as memory:
        trace = memory.ask("Who sent this?", image=IMAGES["a.png"])
        assert (memory.status().notices, trace.notices, shown(trace)) == ([], [], ("answer", ["a.png"]))
