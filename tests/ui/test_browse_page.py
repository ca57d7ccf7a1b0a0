from datetime import datetime

import pytest

from memory_core.browse import browser
from memory_core.browse.timeline import TimelineRow
from memory_core.locations import DEFAULT_ARCHIVE
from memory_core.timeline.episodes import Episode
from memory_core.ui.browse import images
from memory_core.ui.browse.timeline import timeline_figure
from memory_core.ui.shared import names, shell
from tests.archives import FLAT, build_timeline, chat_bytes, give_themes, screenshot, wait_until_idle
from tests.dashboard import named, press, ran, visit

pytestmark = pytest.mark.usefixtures("fresh_server")


def imported(*files):
    memory = shell.open_archive(DEFAULT_ARCHIVE)
    memory.upload(files)
    wait_until_idle(memory)
    build_timeline(memory)
    return memory


def browse(view="Timeline"):
    app = visit("pages/browse.py")
    return ran(app.segmented_control[0].set_value(view)) if app.segmented_control else app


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


def test_the_timeline_has_conversations_until_there_are_themes():
    memory = imported(("chat.jsonl", chat_bytes(FLAT)))
    app = browse()
    assert named(app.selectbox, "Conversation").options == ["Chat (6 episodes)"]
    assert "Find themes" in [link.proto.label for link in app.get("page_link")]
    assert memory.themes.column is None
    give_themes(memory, "message", dict.fromkeys(range(1, 12), "none") | {3: "pets", 6: "pets"})
    assert named(ran(app).selectbox, "Theme").options == ["pets (2 episodes)", "Fits none (4 episodes)"]
    assert "Find themes" not in [link.proto.label for link in app.get("page_link")]
    memory.labels.rename("theme", "pets", "animals")
    assert named(ran(app).selectbox, "Theme").options[0] == "animals (2 episodes)"


def test_picking_a_theme_or_searching_lists_its_messages_and_one_opens():
    give_themes(imported(("chat.jsonl", chat_bytes(FLAT))), "message", {3: "pets", 6: "pets", 8: "retiring"})
    app = browse()
    assert len(app.get("plotly_chart")) == 1
    app = ran(named(app.selectbox, "Theme").select_index(1))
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
    figure = timeline_figure([TimelineRow(markup, time, time, 1, [Episode(1, markup, markup, time, time, (1,))])], 1)
    for label in (figure.layout.yaxis.ticktext[0], figure.data[1].hovertext[0]):
        assert '&lt;a href="x"&gt;a &amp; b' in label
        assert "<a" not in label


def test_the_gallery_pages_searches_and_opens(monkeypatch):
    monkeypatch.setattr(images, "PAGE_SIZE", 2)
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


def test_the_overview_counts_and_sets_roles():
    memory = imported(("chat.jsonl", chat_bytes([*FLAT, (None, "Noor", "Look", "lost.png")])))
    app = browse("Overview")
    assert [metric.value for metric in app.metric] == ["12", "1", "3", "0"]
    assert "Without a date: 1 message. Named but not in the exports: 1 image." in shown(app)
    named(app.selectbox, "Speaker").select("Marek")
    named(app.radio, "Role").set_value("bot")
    assert "bot" in press(app, "Save").dataframe[0].value["Role"].tolist()
    assert "Marek" not in memory.ask("Who writes most?").answer


def test_search_marks_every_match_within_the_filters_and_can_forget_them():
    memory = imported(("chat.jsonl", chat_bytes([*FLAT, ("2025-07-01T10:00", "Noor", "<b>Passwords</b>")])))
    app = ran(named(browse("Search").text_input, "Words to find").input("password"))
    assert (shown(app).count("<mark>"), "&lt;b&gt;<mark>Passwords</mark>" in shown(app)) == (3, True)
    app = ran(named(app.multiselect, "Speakers").set_value(["Marek", "Noor"]))
    assert ("Found in 2 of 8 messages" in shown(app), "Only messages by Marek or Noor" in shown(app)) == (True, True)
    app.session_state["forgetting_matches"] = True  # The popover is opened.
    app = ran(app)
    app.session_state["forgetting_matches"] = True
    app = press(press(app, "Forget all 2 messages"), "Clear")
    assert (shown(app).count("<mark>"), memory.status().messages) == (1, 10)


def test_the_reader_opens_at_a_linked_message_with_its_code_and_images():
    code = "SELECT *\n    FROM t  -- <b>"
    turns = [("2025-01-01T10:00", "Ana", f"Turn {number}.") for number in range(1, 80)]
    turns[49] = ("2025-01-01T10:00", "Ben", f"Try:\n```sql\n{code}\n```\nDone", "shot.png")
    imported(("a.jsonl", chat_bytes(turns, "Long")), ("shot.png", screenshot("Hi")), ("b.jsonl", chat_bytes(FLAT)))
    app = visit("pages/browse.py", view="Conversations", message="50")
    assert "Messages 48 to 77 of 79" in shown(app)
    assert ([(block.value, block.language) for block in app.code], len(app.get("image"))) == ([(code, "sql")], 1)
    assert "Messages 1 to 17 of 79" in shown(press(app, "First"))
    assert "greyhound" in shown(ran(named(app.selectbox, "Conversation").select("Chat")))
    assert "no longer in the archive" in shown(visit("pages/browse.py", view="Conversations", message="999"))


def test_a_name_beyond_the_list_is_found_by_any_part_of_it(monkeypatch):
    for module in (browser, names):
        monkeypatch.setattr(module, "OFFERED", 2)
    titles = ["Öl", "Öl order", "Öl refund", "Kettle", "Mugs"]
    imported(*((f"{n}.jsonl", chat_bytes([FLAT[n]], title)) for n, title in enumerate(titles)))
    app = browse("Conversations")
    for part, offered in (
        ("", ["Mugs", "Kettle"]),
        ("ORDER", ["Öl order"]),
        ("zebra", []),
        ("öl", ["Öl", "Öl refund"]),
    ):
        ran(named(app.text_input, "Find by name").set_value(part))
        assert named(app.selectbox, "Conversation").options == offered
    assert "above a bakery" in shown(app)


def test_an_image_search_is_made_again_after_forgetting_and_importing():
    files = ("red.png", screenshot("Paid", colour="red")), ("chat.jsonl", chat_bytes(FLAT[:2]))
    memory = imported(*files)
    app = ran(named(browse("Images").text_input, "Describe the image").set_value("red"))
    memory.forget(source="red.png")
    imported(files[0])
    assert "red.png" in shown(ran(app))
