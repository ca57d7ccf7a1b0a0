"""Finding and changing themes, and teaching a label from the keyboard, in Chromium."""

import pytest
from playwright.sync_api import expect

from memory_core import Memory
from tests.archives import ENCODERS
from tests.browser import ask, click_bar, close_dialog, settle
from tests.labels.shop import ticket, write_shop
from tests.labels.test_themes import SIZES

MARKUP = "<img src=x onerror=alert(1)> **lamp**"


@pytest.fixture
def shop(served):
    marked_up = [turn | {"text": turn["text"].replace("The lamp", f"The {MARKUP}")} for turn in ticket(2)]
    with Memory(served.folder, _encoders=ENCODERS) as importer:
        importer.ingest(write_shop(served.folder.with_suffix(".jsonl"), [0, 1, *range(3, 120)], marked_up))
    return served


def button(page, name):
    return page.get_by_role("button", name=name, exact=False).locator("visible=true")


def test_themes_are_found_opened_renamed_merged_and_put_back(shop, page):
    shop.visit(page, "themes")
    button(page, "Find the themes").click()
    expect(page.get_by_text("5 themes in 120 conversations")).to_be_visible()
    settle(page)
    click_bar(page, -1)
    expect(page.get_by_text(f"{SIZES['password']} conversations, 12% of all. It is rising")).to_be_visible()
    settle(page)
    page.locator("[class*=st-key-open-rows] button").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("My password")
    close_dialog(page)

    button(page, "Rename").click()
    page.get_by_role("textbox", name="New name").fill("<b>Logins")
    page.keyboard.press("Enter")
    expect(page.locator(".ytick").last).to_have_text("<b>Logins")
    settle(page)
    button(page, "Merge").click()
    page.get_by_role("combobox", name="Merge into").click()
    page.get_by_role("option").first.click()
    page.get_by_test_id("stPopoverBody").get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("4 themes in 120 conversations")).to_be_visible()
    settle(page)
    button(page, "Undo").click()
    expect(page.get_by_text("5 themes in 120 conversations")).to_be_visible()
    settle(page)

    page.get_by_role("tab", name="Over time").click()
    expect(page.get_by_text("<b>Logins is rising")).to_be_visible()
    settle(page)
    page.get_by_role("tab", name="Map").click()
    expect(page.locator(".annotation-text")).to_have_count(5)


def test_an_answer_leads_to_teaching_which_is_done_from_the_keyboard(shop, page):
    shop.visit(page)
    ask(page, "How many tickets report a lamp?")
    button(page, "Teach this label").click()
    seen = ""
    for marks in (0, 10, 20):
        expect(page.get_by_text(f"{marks} marks · 120 conversations")).to_be_visible()
        expect(page.locator(f"[data-round$=' {marks}'] .tb-to-mark").first).to_be_focused()
        for text in page.locator(".tb-to-mark").all_inner_texts():
            page.keyboard.press("y" if "lamp" in text else "n")
            seen += text
        page.keyboard.press("Enter")
    expect(page.get_by_text("30 marks · 120 conversations")).to_be_visible()
    expect(page.get_by_test_id("stMetricValue")).to_have_text(str(SIZES["lamp"]))
    assert MARKUP in seen
    settle(page)
    button(page, "Done").click()
    expect(page.get_by_text("was taught by you, with 30 marks")).to_be_visible()
