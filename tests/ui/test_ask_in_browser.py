"""How the Ask page behaves under a real pointer and keyboard. One server, with the stand-in models, serves all."""

import re
import threading
import time
from contextlib import contextmanager
from datetime import date

import pytest
from playwright.sync_api import expect

from tests import outcomes
from tests.archives import FLAT, screenshot
from tests.browser import PATIENCE, answered, ask, close_dialog, question_box, send_button, settle, wait_until
from tests.llm.wire import events, reply, serving
from tests.scripted import calls
from tests.stand_in_dashboard import HOLD, HOLD_COUNTS

BOILER = "Who repaired the boiler?"


@pytest.fixture
def flat(served):
    return served.archive(FLAT)


class Line:
    """The page's websocket. What the server says can be held back, as a busy browser would leave it unread."""

    def __init__(self, page):
        self._page, self._held = page, None
        page.route_web_socket("**/stream", self._connect)

    def _connect(self, browser):
        self._browser = browser
        browser.connect_to_server().on_message(self._pass_on)

    def _pass_on(self, message):
        (self._browser.send if self._held is None else self._held.append)(message)

    @contextmanager
    def held(self):
        self._held, self._read = [], 0
        yield
        while self._held:
            self._browser.send(self._held.pop(0))
        self._held = None

    def wait_for(self, words):
        """Until the server says them, after the words last waited for."""
        deadline = time.monotonic() + PATIENCE / 1000
        while not (found := [at for at in range(self._read, len(self._held)) if words.encode() in self._held[at]]):
            assert time.monotonic() < deadline, f"The server never said {words}"
            self._page.wait_for_timeout(20)
        self._read = found[0] + 1


def latest(memory):
    return memory.trace(memory.history()[0].id)


def put_and_hold(served, page, question):
    (served.home / HOLD).touch()
    question_box(page).fill(question)
    question_box(page).press("Enter")
    expect(page.locator(".st-key-selected:has(.tb-draft) .tb-asked")).to_have_text(question)


def test_the_three_outcomes_look_different_and_citations_open_their_messages(served, flat, page):
    traces = [make(flat) for make in (outcomes.unsure, outcomes.nothing, outcomes.changed)]
    served.visit(page)
    looks = set()
    for trace, heading in zip(traces, ("Not sure", "Nothing found", "Answer"), strict=True):
        page.get_by_role("button", name=trace.question).click()
        answered(page, trace.question)
        card = page.locator("[class*=st-key-outcome-]")
        expect(card.locator(".tb-outcome")).to_have_text(heading)
        expect(card.locator(".tb-words")).to_have_text(["cedar-902", "walnut-77"] if trace.found else [])
        expect(card).not_to_contain_text("Pepper")
        looks.add(card.evaluate("card => getComputedStyle(card).backgroundColor"))
    assert len(looks) == 3

    for number, neighbour in (("2", "Yusuf repaired"), ("1", "I moved to Lisbon"), ("1", "I moved to Lisbon")):
        settle(page)
        page.locator("button.tb-cite", has_text=number).click()
        expect(page.get_by_role("dialog").locator(".tb-strong")).to_contain_text({"1": "9 May", "2": "11 Feb"}[number])
        expect(page.get_by_role("dialog")).to_contain_text(neighbour)
        close_dialog(page)

    # The drawing's words are 13 units high, and must not be scaled far down.
    assert 13 * page.locator(".tb-hops").evaluate("svg => svg.getScreenCTM().a") >= 12


def test_options_show_while_they_are_set_and_hold_for_one_question(served, flat, page):
    served.visit(page)
    question_box(page).fill(BOILER)
    page.get_by_role("button", name="Options").click()
    page.get_by_role("radiogroup", name="Method").get_by_text("rag", exact=True).click()
    expect(page.locator(".tb-chip")).to_have_text("Next question: rag method")
    page.locator("input[type=file]").set_input_files(
        {"name": "<b>bill.png", "mimeType": "image/png", "buffer": screenshot("Boiler")}
    )
    expect(page.locator(".tb-chip")).to_contain_text("with <b>bill.png")
    page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    page.keyboard.type("20250301")
    page.get_by_role("heading", name="Ask", exact=True).click()
    expect(page.locator(".tb-chip")).to_have_text("Next question: rag method · as of 1 Mar 2025 · with <b>bill.png")
    send_button(page).click()
    answered(page, BOILER)
    assert (latest(flat).method, latest(flat).as_of, bool(latest(flat).image_hash)) == ("rag", date(2025, 3, 1), True)
    expect(page.locator("[class*=st-key-outcome-]")).to_contain_text("rag method · as of 1 Mar 2025")

    expect(page.locator(".tb-chip")).to_have_count(0)
    ask(page, "Where does Ines live?")
    assert (latest(flat).method, latest(flat).as_of, latest(flat).image_hash) == ("auto", None, None)


def test_no_click_loses_a_question_or_asks_it_twice(served, flat, page):
    served.visit(page)
    questions = {0: BOILER, 60: "Who adopted a greyhound?", 200: "Where did Yusuf retire?"}
    for delay, question in questions.items():
        question_box(page).fill(question)
        send_button(page).dblclick(delay=delay)
        answered(page, question)

    put_and_hold(served, page, "Who has a kitten?")
    page.get_by_role("button", name="Options").click()
    page.get_by_role("radiogroup", name="Method").get_by_text("rag", exact=True).click()
    expect(page.locator(".tb-chip")).to_be_visible()
    (served.home / HOLD).unlink()
    answered(page, "Who has a kitten?")
    assert [past.text for past in flat.history()][::-1] == [*questions.values(), "Who has a kitten?"]


def test_a_click_made_before_the_browser_has_the_answer_does_not_close_it(served, flat, page):
    first, line = flat.ask(BOILER), Line(page)
    served.visit(page, question=first.id)
    answered(page, BOILER)
    page.get_by_role("button", name="Options").click()
    put_and_hold(served, page, "Who adopted a greyhound?")
    with line.held():
        (served.home / HOLD).unlink()
        line.wait_for(f"question={first.id + 1}")
        page.get_by_role("radiogroup", name="Method").get_by_text("rag", exact=True).click()
        line.wait_for("Next question: rag method")
    answered(page, "Who adopted a greyhound?")
    assert len(flat.history()) == 2


def test_an_open_answer_sends_nothing_of_itself_while_its_baselines_are_counted(served, flat, page):
    sent = []
    page.on("websocket", lambda line: line.on("framesent", lambda frame: sent.append(b"archive=" in frame)))
    (served.home / HOLD_COUNTS).touch()
    served.visit(page)
    ask(page, BOILER)
    sent.clear()
    page.reload()
    answered(page, BOILER)
    page.wait_for_timeout(1000)
    assert sum(sent) == 1

    (served.home / HOLD_COUNTS).unlink()
    page.get_by_role("button", name="Show them if they are ready").click()
    expect(page.locator(".tb-baselines tr")).to_have_text([re.compile("rag≈"), re.compile("full-context≈")])


def test_the_answer_before_can_be_gone_back_to(served, flat, page):
    served.visit(page)
    ask(page, BOILER)
    ask(page, "How many messages are there in March?")
    expect(page.locator("body")).to_have_attribute("data-heard-at", re.compile("question=2"))
    page.go_back()
    answered(page, BOILER)
    page.go_forward()
    answered(page, "How many messages are there in March?")
    question_box(page).fill("What about May?")
    page.keyboard.press("Enter")
    answered(page, "How many messages are there in May?")
    page.locator("[class*=st-key-turn-]").nth(1).get_by_role("button").click()
    answered(page, "How many messages are there in March?")
    expect(page.locator(".tb-asked")).to_have_count(3)


def test_what_is_typed_while_a_question_is_answered_is_kept(served, flat, page):
    line = Line(page)
    served.visit(page)
    put_and_hold(served, page, BOILER)
    with line.held():
        (served.home / HOLD).unlink()
        line.wait_for("question=1")
        question_box(page).fill("Who adopted a greyhound?")
    answered(page, BOILER)
    expect(question_box(page)).to_have_value("Who adopted a greyhound?")
    page.keyboard.press("Enter")
    answered(page, "Who adopted a greyhound?")


def test_an_image_can_be_asked_about_without_words(served, flat, page):
    served.visit(page)
    page.get_by_role("button", name="Options").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "bill.png", "mimeType": "image/png", "buffer": screenshot("Boiler")}
    )
    page.get_by_role("button", name="Find this image").click()
    answered(page, "Find this image")
    assert latest(flat).image_hash


def test_an_answer_is_watched_left_come_back_to_and_stopped(served, flat, page):
    lines = events("compatible", reply("compatible", "It was <b>Yusuf</b> [m4], in February."))
    go_on, bodies = threading.Semaphore(0), []

    def respond(handler):
        if not handler.path.endswith("/completions"):
            return handler.begin(status=404)
        bodies.append(handler.body)
        handler.begin("text/event-stream")
        if len(bodies) == 1:
            search = calls("search", query="heating engineer", reason="To be sure.")
            return handler.wfile.writelines(events("compatible", reply("compatible", search)))
        handler.wfile.writelines(lines[:9])
        go_on.acquire(timeout=PATIENCE / 1000)
        return handler.wfile.writelines(lines[9:])

    draft, total = page.locator(".tb-draft"), page.locator(".tb-total")
    with serving(respond) as address:
        served.choose(provider="compatible", base_url=address)
        served.visit(page)
        question_box(page).fill(BOILER)
        page.keyboard.press("Enter")
        expect(draft).to_have_text("It was <b>Yusuf</b>, i")
        expect(page.locator(".st-key-beside")).to_contain_text("To be sure.")
        expect(page.locator(".st-key-beside .tb-node", has_text="Yusuf repaired")).to_be_visible()
        page.reload()
        expect(draft).to_contain_text("Yusuf")
        page.get_by_role("link", name="Compare").click()
        expect(page.get_by_role("heading", name="Compare")).to_be_visible()
        go_on.release()
        wait_until(flat.history)
        page.get_by_role("link", name="Ask").click()
        answered(page, BOILER)

        question_box(page).fill("Where did he retire to?")
        page.keyboard.press("Enter")
        expect(draft).to_contain_text("Yusuf")
        page.get_by_role("button", name="Stop").last.click()
        answered(page, "Where did he retire to?")
        go_on.release()
    expect(page.locator(".tb-warning").first).to_contain_text("This question was stopped")
    expect(total).to_have_text("This thread: 2 questions · unpriced · 240 tokens · 3 calls")
    assert (latest(flat).error_kind, len(bodies)) == ("stopped", 3)


def test_every_past_question_can_be_reached(served, flat, page):
    for number in range(1, 32):
        outcomes.saved(flat, f"Question {number}, 100% <b>new</b>?" if number == 2 else f"Question {number}?", [])
    served.visit(page)
    for first in ("Question 16?", "Question 1?"):
        page.get_by_role("button", name="Older").click()
        expect(page.locator("[class*=st-key-past_] button").first).to_have_text(first)
        settle(page)
    expect(page.get_by_role("button", name="Older")).to_be_disabled()
    page.get_by_role("button", name="Question 1?").click()
    answered(page, "Question 1?")

    page.get_by_role("textbox", name="Search past questions").fill("% QUESTION")
    page.keyboard.press("Enter")
    expect(page.locator("[class*=st-key-past_] button")).to_have_count(1)
    page.locator("[class*=st-key-past_] button").click()
    answered(page, "Question 2, 100% <b>new</b>?")


def test_a_link_to_a_missing_archive_shows_no_other_s_answer(served, flat, page):
    trace = outcomes.changed(flat)
    served.visit(page, archive="<b>Gone", question=trace.id)
    expect(page.locator(".tb-error")).to_contain_text("the archive “<b>Gone”, which is not here")
    settle(page)
    expect(page.get_by_text("wifi password")).to_have_count(0)
    page.get_by_role("button", name="instead").click()
    expect(question_box(page)).to_be_visible()
    settle(page)
    assert ("question=" in page.url, page.locator(".tb-outcome").count()) == (False, 0)
