"""From the uploader to the cited page, in Chromium."""

from playwright.sync_api import expect

from memory_core import Memory
from tests.archives import ENCODERS
from tests.browser import ask, settle, wait_until
from tests.pdfs import HOTEL, pdf


def test_an_uploaded_bill_is_cited_at_the_page_with_its_total(served, page):
    served.archive([(None, "Ana", "Merchant: Kiosk, Date: 2026-01-05, Total: $3.00")])
    served.opened.close()
    served.visit(page, "import")
    upload = {"name": "hotel.pdf", "mimeType": "application/pdf", "buffer": pdf(*HOTEL)}
    page.locator("input[type=file]").first.set_input_files(upload)
    expect(page.get_by_text("PDF: 1 message")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Import 1 message").click()
    memory = served.opened.enter_context(Memory(served.folder, _encoders=ENCODERS))
    wait_until(memory.tables)
    served.visit(page)
    ask(page, "What is the highest total?")
    page.get_by_role("button", name="[1]").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("spinbutton", name="Page, of 2")).to_have_value("2")
    expect(dialog.locator("mark")).to_have_text("$412.50")
    dialog.get_by_test_id("stNumberInputStepDown").click()
    expect(dialog).to_contain_text("Harbour View Hotel")
