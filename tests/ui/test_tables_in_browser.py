"""Overruling what a figure merged and left out, and editing a table, in Chromium."""

from playwright.sync_api import expect

from memory_core import Memory
from tests.archives import ENCODERS
from tests.browser import close_dialog, settle
from tests.tables.made import FAMILY, MUDDLED
from tests.tables.receipts import write_receipts


def test_what_a_figure_merged_and_left_out_is_opened_and_overruled(served, page):
    memory = served.archive(MUDDLED)
    served.visit(page, question=memory.ask("What is the sum of total?").id)

    def figure_becomes(figure, title):
        expect(page.get_by_text(figure).first).to_be_visible()
        expect(page.get_by_text(title)).to_be_visible()
        settle(page)
        if not page.get_by_text("Left out of the table").is_visible():
            page.get_by_text(title).click()

    # The chart above is drawn late and moves the buttons, so they are pressed by key.
    figure_becomes("70 USD", "1 repeat merged, 3 left out")
    expect(page.get_by_text("The <b>plumber</b> quoted $180 this morning.")).to_be_visible()
    page.get_by_test_id("stExpander").get_by_role("button", name="Open").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("A-100")
    close_dialog(page)
    page.get_by_role("button", name="Count it separately").press("Enter")
    figure_becomes("110 USD", "3 left out, 1 overruled")
    page.get_by_role("button", name="Count it", exact=True).last.press("Enter")
    figure_becomes("290 USD", "2 left out, 2 overruled")
    page.get_by_role("textbox", name="Its total").fill("25")
    page.get_by_role("button", name="Count this").press("Enter")
    figure_becomes("315 USD", "1 left out, 2 overruled")
    page.get_by_role("button", name="Undo").first.press("Enter")
    figure_becomes("275 USD", "1 repeat merged, 1 left out, 1 overruled")

    page.get_by_test_id("stExpander").get_by_role("button", name="Open").last.click()
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    expect(page.get_by_text("Your ruling on whether a record counts")).to_be_visible()
    expect(page.get_by_text("The saved answer to “What is the sum of total?”")).to_have_count(3)
    page.get_by_role("button", name="Forget this message").click()
    expect(page.get_by_text("This answer was forgotten")).to_have_count(3)


def test_a_currency_cell_is_corrected_and_a_column_stays_when_more_rows_arrive(served, page):
    first = [(None, "Ana", "Total: $9, Item: tea, Tip: $1"), (None, "Ana", "Total: €4, Item: jam")]
    served.archive(first)
    served.visit(page, "tables")
    headings = page.get_by_role("columnheader", include_hidden=True)
    expect(headings.filter(has_text="tip")).to_have_count(1)
    served.opened.close()
    memory = served.archive([*first, *((None, "Ana", f"Total: ${n}, Item: bun") for n in range(30))])
    page.reload()
    expect(page.get_by_text("32 of 32 rows")).to_be_visible()
    expect(headings.filter(has_text="tip")).to_have_count(1)
    settle(page)

    page.locator(".dvn-scroller").first.click(position={"x": 20, "y": 52})
    expect(page.get_by_role("textbox", name="Correct value")).to_have_value("$9")
    settle(page)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_test_id("glide-cell-1-0")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_test_id("glide-cell-1-0")).to_have_text("USD")
    page.get_by_role("textbox", name="Currency").fill("cad")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_test_id("glide-cell-1-0")).to_have_text("CAD")
    settle(page)
    value = memory.tables()[0].rows[0].value("total")
    assert (value.number, value.unit) == (9, "CAD")


def test_the_review_queue_is_worked_through_from_the_keyboard(served, page, tmp_path):
    with Memory(served.folder, _encoders=ENCODERS) as importer:
        importer.ingest(write_receipts(tmp_path / "export"))
    served.choose(provider="openai", send_images=True)
    served.visit(page, "tables")
    page.get_by_role("button", name="Review 3").press("Enter")

    def at(column, words):
        expect(page.get_by_text(words)).to_be_visible()
        expect(box := page.get_by_role("textbox", name=column)).to_be_editable()
        expect(box).to_be_focused()

    at("total", "The other amounts come to 36.00.")
    expect(page.get_by_test_id("stImageContainer").first).to_be_visible()
    page.keyboard.press("Enter")
    at("date", "Nothing was read for this.")
    page.keyboard.press("ArrowUp")
    at("total", "This is settled.")
    page.keyboard.type("36\n")
    at("date", "Nothing was read for this.")
    page.keyboard.type("<b>soon</b>\n")
    at("date", "“<b>soon</b>” is not")
    page.keyboard.press("ArrowDown")
    at("total", "gave no row")
    page.get_by_text("Let the model read 2 images").click()
    page.get_by_role("button", name="Estimate the cost").press("Enter")
    expect(page.get_by_text("2 messages will go to")).to_be_visible()
    page.get_by_role("textbox", name="total").press("Enter")
    expect(page.get_by_text("What you skipped is still to check.")).to_be_visible()
    page.get_by_role("button", name="Done").press("Enter")
    expect(page.get_by_role("button", name="Review 1")).to_be_visible()
    with Memory(served.folder, _encoders=ENCODERS) as memory:
        assert [row.value("total").number for row in memory.tables()[0].rows] == [12, 24, 36, 6]


def test_payments_told_in_a_chat_are_added_up_and_what_was_left_out_opens(served, page):
    memory = served.archive(FAMILY)
    served.visit(page, question=memory.ask("How much did we pay the plumber?").id)
    expect(page.get_by_text("275 USD").first).to_be_visible()
    expect(page.get_by_text("2 read from sentences").first).to_be_visible()
    settle(page)
    page.get_by_text("1 repeat merged, 1 left out").click()
    expect(page.get_by_text("It reads as a plan, a request or a wish.")).to_be_visible()
    page.get_by_test_id("stExpander").get_by_role("button", name="Open").last.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("I'll pay the plumber $60 tomorrow")
    close_dialog(page)
    page.get_by_role("button", name="Count it", exact=True).press("Enter")
    expect(page.get_by_text("335 USD").first).to_be_visible()
