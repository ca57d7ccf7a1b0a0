import pytest

from memory_core import ThreadbackError
from memory_core.llm import ModelError
from memory_core.tools.vision import MOST_SENT
from tests.archives import screenshot
from tests.scripted import ScriptedModel, calls

SHOTS = {
    "kettle": "red",
    "toaster": "green",
    "blender": "blue",
    "mixer": "yellow",
    "grinder": "white",
    "juicer": "white",
}


@pytest.fixture
def shop(memory, add, tmp_path):
    """Messages are numbered from 1, in the order of SHOTS."""
    for name, colour in SHOTS.items():
        (tmp_path / f"{name}.png").write_bytes(screenshot(f"Manual for the {name}", colour=colour))
    add(*((f"2025-0{month}-01T10:00", "Ana", "Keep this", f"{name}.png") for month, name in enumerate(SHOTS, 1)))
    return memory


def images_in(request):
    return sum(len(getattr(turn, "images", ())) for turn in request.turns)


def test_a_question_s_image_finds_its_like_and_stays_with_the_trace(shop):
    example = screenshot("the blender", colour="blue")
    trace = shop.ask("When did I save this?", image=example)
    assert (trace.evidence[0].images, trace.outcome) == (["blender.png"], "answer")
    assert trace.answer == "blender.png, sent by Ana on 1 Mar 2025 [1]"
    assert not shop.ask("When did I save this?", image=screenshot("the kettle", colour="blue")).found
    assert shop.image(shop.trace(trace.id).image_hash) == example
    assert shop.status().images == len(SHOTS)


def test_an_image_is_found_by_how_it_looks(shop):
    trace = shop.ask("Which photo is green?")
    assert (trace.outcome, trace.evidence[0].images) == ("answer", ["toaster.png"])


def test_a_damaged_image_is_refused_before_anything_is_saved(shop):
    with pytest.raises(ThreadbackError, match="damaged"):
        shop.ask("What is this?", image=b"not an image")
    assert shop.history() == []


def test_a_model_gets_only_the_text_of_images_unless_they_are_allowed(shop):
    model = ScriptedModel("A kettle [m1].")
    shop.ask("What is this?", model=model, image=screenshot("kettle 9000"))
    assert images_in(model.requests[0]) == 0
    assert 'Its text reads "kettle 9000"' in model.requests[0].turns[0].text


def test_a_vision_model_gets_the_few_images_that_matter_each_once(shop):
    hops = [calls("tag_events", cue="kettle"), calls("find_images", description="manual"), "Red [m1]."]
    model = ScriptedModel(*hops)
    shop.ask("What colour is it?", method="reconstruct", model=model, send_images=True)
    assert [images_in(request) for request in model.requests] == [0, 1, MOST_SENT]
    assert model.requests[1].turns[-1].text.endswith("to: [m1]")


def test_a_model_that_refuses_images_is_asked_again_without_them(shop):
    model = ScriptedModel(ModelError("no_vision", "No images."), "A kettle [m1].")
    trace = shop.ask("Which kettle?", model=model, send_images=True)
    assert [bool(images_in(request)) for request in model.requests] == [True, False]
    assert (trace.answer, trace.error) == ("A kettle [1].", None)
