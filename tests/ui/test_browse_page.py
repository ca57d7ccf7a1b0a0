from datetime import datetime
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from memory_core.locations import DEFAULT_ARCHIVE, archive_names
from memory_core.timeline.browser import Topic
from memory_core.timeline.episodes import Episode
from memory_core.ui import browse_images, shell
from memory_core.ui.browse_timeline import timeline_figure
from tests.archives import FLAT, build_timeline, chat_bytes, screenshot, wait_until_idle

APP = Path(__file__).parents[2] / "app.py"
pytestmark = pytest.mark.usefixtures("stand_in_models")


@pytest.fixture(autouse=True)
def fresh_server():
    yield
    for name in archive_names():
        shell.open_archive(name).close()
    st.cache_resource.clear()


def imported(*files):
    memory = shell.open_archive(DEFAULT_ARCHIVE)
    memory.upload(files)
    wait_until_idle(memory)
    build_timeline(memory)
    return memory


def ran(thing):
    app = thing.run()
    assert not app.exception
    return app


def browse(view="Timeline"):
    app = ran(AppTest.from_file(APP, default_timeout=120).switch_page("pages/browse.py"))
    return app if view == "Timeline" else ran(app.segmented_control[0].set_value(view))


def shown(app):
    return "\n".join(
        [element.proto.body for element in app.get("html")] + [m.value for m in (*app.markdown, *app.caption)]
    )


def buttons(app, label):
    return [button for button in app.button if button.label == label]


def test_empty_views_say_what_to_do():
    assert "find an image by what it shows" in shown(browse())
    imported(("chat.jsonl", chat_bytes(FLAT)))
    assert "no images yet" in shown(browse("Images"))


def test_picking_a_topic_or_searching_lists_its_messages_and_one_opens():
    imported(("chat.jsonl", chat_bytes(FLAT)))
    app = browse()
    assert len(app.get("plotly_chart")) == 1
    topics = app.main.selectbox[0]
    app = ran(topics.select_index(next(n for n, title in enumerate(topics.options) if "Tavira" in title)))
    assert ("Yusuf retired" in shown(app), "greyhound" in shown(app)) == (True, False)
    app = ran(app.text_input[0].set_value("who adopted a greyhound"))
    assert ("Yusuf retired" in shown(app), "I adopted a greyhound" in shown(app)) == (False, True)
    assert "From chat.jsonl" in shown(ran(buttons(app, "Open")[0].click()))


def test_undated_episodes_are_listed_without_a_chart():
    imported(("chat.jsonl", chat_bytes([(None, "Ines", "The kettle broke.")])))
    app = browse()
    assert not app.get("plotly_chart")
    assert "for lack of a date: 1 episode" in shown(app)
    assert "The kettle broke." in shown(app)


def test_chart_labels_stay_text():
    markup, time = '<a href="x">a & b</a>', datetime(2025, 1, 1)
    figure = timeline_figure([Topic(1, markup, time, time, 1, 1)], [Episode(1, 1, markup, markup, time, time, (1,))], 1)
    for label in (figure.layout.yaxis.ticktext[0], figure.data[1].hovertext[0]):
        assert '&lt;a href="x"&gt;a &amp; b' in label
        assert "<a" not in label


def test_the_gallery_pages_searches_and_opens(monkeypatch):
    monkeypatch.setattr(browse_images, "PAGE_SIZE", 2)
    imported(*((f"{word}.png", screenshot(f"The {word} ticket")) for word in ("ferry", "tram", "opera")))
    app = browse("Images")
    assert (len(buttons(app, "Open")), "Images 1 to 2 of 3" in shown(app)) == (2, True)
    app = ran(buttons(app, "Next")[0].click())
    assert (len(buttons(app, "Open")), buttons(app, "Next")[0].disabled) == (1, True)
    app = ran(app.text_input[0].set_value("opera"))
    assert "The opera ticket" in shown(ran(buttons(app, "Open")[0].click()))


def test_an_example_finds_its_like_and_a_damaged_one_is_explained():
    imported(*((f"{word}.png", screenshot(f"The {word} ticket")) for word in ("ferry", "tram", "opera")))
    app = ran(browse("Images").file_uploader[0].set_value(("mine.png", screenshot("The tram ticket"), "image/png")))
    assert shown(app).index("tram.png") < shown(app).index("ferry.png")
    assert "The image is damaged" in shown(ran(app.file_uploader[0].set_value(("bad.png", b"no", "image/png"))))
