"""The Explore page's clicks and links, in Chromium."""

from playwright.sync_api import expect

from memory_core import Memory
from tests.archives import ENCODERS
from tests.browser import click_bar, close_dialog, settle
from tests.tables.made import PURCHASES


def parts(page):
    return page.locator('[class*="st-key-part-"] [data-testid="stPopoverButton"] p')


def test_an_answer_is_explored_a_bar_opens_its_messages_and_the_link_stays_with_its_archive(served, page):
    memory = served.archive([(time, "<b>Bo</b>" if "Oxbow" in text else "Al", text) for time, _, text in PURCHASES])
    served.visit(page, question=memory.ask("What is the total of the orders by month?").id)
    page.get_by_role("link", name="Open in Explore").click()
    expect(page.get_by_role("button", name="Figures as CSV")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Split by").click()
    page.get_by_role("combobox", name="Split by").click()
    page.get_by_role("option", name="message sender").click()
    settle(page)
    page.get_by_role("button", name="Apply").click()
    reading = ["Add up (total)", "in Orders", "by month", "and by message sender"]
    expect(parts(page)).to_have_text(reading)
    expect(page.locator(".legendtext")).to_have_text(["<b>Bo</b>", "Al"])

    click_bar(page, 1)
    expect(page.locator(".tb-strong")).to_have_text(["Mar 2025, <b>Bo</b>: 1 row", "total: 180.00 USD"])
    page.locator(".st-key-behind_0 button").click()
    expect(page.get_by_role("dialog")).to_contain_text("OX-9")
    close_dialog(page)

    page.get_by_role("button", name="Link").click()
    link = page.get_by_test_id("stCode").inner_text()
    other = f"{memory.engine.archive.folder.name} too"
    Memory(served.home / "archives" / other, _encoders=ENCODERS).close()
    page.goto(link)
    expect(parts(page)).to_have_text(reading)
    settle(page)
    page.get_by_role("combobox", name="Archive").fill(other)
    page.get_by_role("option", name=other).click()
    expect(page.get_by_role("link", name="Import something to explore")).to_be_visible()
    assert "show=" not in page.url

    page.go_back()
    while "show=" not in page.url:  # Streamlit makes an entry for each change to the address.
        page.go_back()
    expect(parts(page)).to_have_text(reading)
    assert len(memory.history()) == 1
