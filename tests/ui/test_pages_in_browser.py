"""What only a browser shows: links within a page, open lists, a phone's header, and clicks that meet a redraw."""

import re

from playwright.sync_api import expect

from memory_core import Memory
from tests.archives import ENCODERS, FLAT, chat_bytes, screenshot
from tests.browser import question_box, settle, wait_until
from tests.stand_in_dashboard import HOLD_FILES, HOLD_VECTORS

# A progress bar redraws itself every second. This lets a test say when.
TICK_BY_HAND = """{
    const start = setInterval;
    window.setInterval = (tick, ms, ...rest) => ms === 1000 ? (window.tick = tick, 0) : start(tick, ms, ...rest);
}"""
TOP_OF_TEXT = (
    "title => { const text = new Range(); text.selectNodeContents(title); return text.getClientRects()[0].top }"
)


def view(page, name):
    page.get_by_role("radio", name=name).click()
    page.wait_for_url(re.compile(f"view={name}"))


def switch(page, archive, size):
    settle(page)
    page.get_by_role("combobox", name="Archive").fill(archive)
    page.get_by_role("option", name=archive, exact=True).click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text(size)


def redraw_until(page, condition):
    wait_until(lambda: page.evaluate("window.tick?.()") or condition())


def upload(page, files, count):
    given = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").first.set_input_files(given)
    return page.get_by_role("button", name=f"Import {count} message")


def test_browse_follows_its_own_links_and_another_archive(served, page):
    served.archive(FLAT)
    with Memory(served.folder, _encoders=ENCODERS) as importer:
        (served.home / "red.png").write_bytes(screenshot("Paid", colour="red"))
        importer.ingest(served.home / "red.png")
    served.visit(page, "browse", view="Search", words="wifi")
    for name, key in (("Search", "match_"), ("Timeline", "message_"), ("Images", "image_0")):
        if name != "Search":
            view(page, name)
        page.locator(f"[class*=st-key-{key}] button").first.click()
        page.get_by_role("link", name="Read the conversation").click()
        expect(page.locator("[class*=st-key-bubble-][class*=-found-]")).to_be_visible()
        expect(page.get_by_role("radio", name="Conversations")).to_be_checked()
        settle(page)

    page.get_by_role("combobox", name="Conversation").fill("cha")
    expect(page.get_by_role("option")).to_have_text(["Chat"])
    page.keyboard.press("Enter")
    expect(page.get_by_text("above a bakery")).to_be_visible()
    settle(page)

    page.locator(".st-key-new_archive button").first.click()
    page.get_by_role("textbox", name="Name").fill(f"Beside {served.folder.name}")
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_role("link", name="Import something to browse")).to_be_visible()
    switch(page, served.folder.name, "12 messages")
    view(page, "Timeline")
    switch(page, f"Beside {served.folder.name}", "0 messages")
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_clicks_count_while_an_import_moves_on_and_a_phone_shows_the_title(served, page):
    memory = served.archive(FLAT[:2])
    for hold in (HOLD_FILES, HOLD_VECTORS):
        (served.home / hold).touch()
    page.add_init_script(TICK_BY_HAND)
    served.visit(page, "import")
    button = upload(page, {"more.csv": b"time,speaker,text\n03/04/2025 10:00,Noor,The wifi is slow\n"}, 1)
    expect(page.get_by_text("Note on the")).to_contain_text("set the order under “Change how it is read”.")
    settle(page)
    button.click()
    expect(page.get_by_text("Reading files")).to_be_visible()
    settle(page)
    (served.home / HOLD_FILES).unlink()
    wait_until(lambda: memory.status().messages == 3)
    page.get_by_role("button", name="Cancel").click()
    wait_until(lambda: memory.status().paused)
    (served.home / HOLD_VECTORS).unlink()
    resume = page.get_by_role("button", name="Resume import")
    redraw_until(page, resume.count)
    settle(page)

    page.get_by_role("link", name="Ask a question").hover()
    page.mouse.down()
    resume.dispatch_event("click")
    expect(resume).to_have_count(0)
    redraw_until(page, lambda: not memory.status().pending and not page.locator(".st-key-cancel_import").count())
    page.mouse.up()
    expect(question_box(page)).to_be_visible()

    page.set_viewport_size({"width": 390, "height": 700})
    page.reload()
    expect(page.get_by_test_id("stExpandSidebarButton")).to_be_visible()
    header = page.get_by_test_id("stHeader").bounding_box()
    assert page.get_by_role("heading", name="Ask").evaluate(TOP_OF_TEXT) >= header["y"] + header["height"]


def test_a_search_is_made_again_after_forgetting_and_importing(served, page):
    served.archive(FLAT)
    served.visit(page, "browse", view="Search", words="wifi")
    expect(page.get_by_text("Found in 2 of 11")).to_be_visible()
    with Memory(served.folder, _encoders=ENCODERS) as other:
        other.forget(source=(file := served.home / f"{served.folder.name}.jsonl").name)
        file.write_bytes(chat_bytes(FLAT, "Again"))
        other.ingest(file)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_text("utf-8").count("wifi password") == 2
    page.keyboard.press("r")  # Streamlit's key for a rerun.
    expect(page.get_by_text("· Again")).to_have_count(2)
