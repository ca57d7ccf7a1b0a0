from threading import Event

from playwright.sync_api import expect

from memory_core.areas import welcome
from memory_core.locations import DEFAULT_ARCHIVE, READ_ONLY, SHOW
from tests.archives import FLAT, chat_bytes
from tests.browser import answered, settle
from tests.dashboard import ran, shown, visit


def test_the_page_does_not_wait_for_a_large_archive_and_may_be_read_only(filled, monkeypatch):
    monkeypatch.setenv(READ_ONLY, "1")
    monkeypatch.setenv(SHOW, DEFAULT_ARCHIVE)
    go, suggest = Event(), welcome.suggest
    monkeypatch.setattr(welcome, "suggest", lambda *given: go.wait(120) and suggest(*given))
    monkeypatch.setattr("memory_core.ui.ask.welcome.SECONDS_BEFORE_POLLING", 0)
    app = visit()
    assert app.chat_input and "Looking through the archive" in shown(app)
    go.set()
    filled.welcome.introduction(filled.status()).result(120)
    assert "11 messages · 1 conversation" in shown(ran(app))
    assert "Which month was busiest\\?" in [button.label for button in app.button]


def test_an_import_leads_to_an_answer_in_one_click_and_names_stay_text(served, page):
    name = "Mo **Reed**"
    served.archive([(time, "<img src=x> :red[Ines]", text) for time, _, text in FLAT[:1]]).close()
    served.visit(page, "import")
    expect(page.get_by_text("People: <img src=x> :red[Ines]")).to_be_visible()
    turns = [(time, name, text) for time, _, text in FLAT[1:]]
    file = {"name": "chat.jsonl", "mimeType": "application/json", "buffer": chat_bytes(turns, "Flat")}
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_role("button", name="Import 10 messages").click()
    expect(page.get_by_text("11 messages · 2 conversations")).to_be_visible()
    expect(page.get_by_text("In this archive", exact=True)).to_be_visible()
    settle(page)
    question = f"How many messages did {name} write per month?"
    page.get_by_role("button", name=question).click()
    answered(page, question)
    expect(page.get_by_text("Covers 10 of 11 messages").first).to_be_visible()
