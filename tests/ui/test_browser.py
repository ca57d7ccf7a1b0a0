"""The real dashboard, with the real models, in Chromium."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from memory_core.locations import home
from tests.archives import FLAT, chat_bytes, screenshot
from tests.browser import (
    PATIENCE,
    addresses_served,
    ask,
    close_dialog,
    link,
    serving,
    settle,
)

# Were any of this taken for Markdown or HTML, the page would ask for /bait or set window.bitten.
BAIT = "$5 or $9 **now** ![x](/bait) <img src=/bait onerror='window.bitten=1'> <a href=/bait>x</a> :red[x] :smile:"
SPEAKER = "<img src=/bait>"
NODE_POSITION = """prefix => {
    const root = document.querySelector('.tb-graph'), network = root.network;
    const node = network.body.data.nodes.get().find(node => node.title.startsWith(prefix));
    const inside = network.canvasToDOM(network.getPosition(node.id));
    const canvas = root.querySelector('canvas').getBoundingClientRect();
    return [canvas.x + inside.x, canvas.y + inside.y];
}"""


@pytest.fixture
def dashboard(browser, search_models, tmp_path, monkeypatch):
    monkeypatch.setenv("THREADBACK_IMAGE_MODEL", "off")  # Its weights are over a gigabyte.
    command = ["-c", "from memory_core.cli import main; main()", "ui", "--no-browser"]
    with serving(command, "--port", tmp_path) as port:
        yield port


def point_at(page, title):
    page.wait_for_function(
        "t => document.querySelector('.tb-graph')?.network?.body.data.nodes.get().some(n => n.title.startsWith(t))",
        arg=title,
    )
    position = page.evaluate(NODE_POSITION, title)
    page.mouse.move(*position, steps=3)
    return position


def test_upload_ask_open_a_citation_and_click_the_graph(dashboard, page):
    assert addresses_served(dashboard) == {"127.0.0.1"}
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("websocket", lambda connection: requests.append(connection.url))
    page.on("pageerror", lambda error: errors.append(error))

    page.goto(link(dashboard, home(), "import"))
    files = {
        "chat.jsonl": chat_bytes([*FLAT, ("2025-07-01T10:00", SPEAKER, f"The trombone costs {BAIT}")], "![x](/bait)"),
        "![x](bait).png": screenshot("Northway Garage", "Total due 412.75"),
    }
    page.locator("input[type=file]").first.set_input_files(
        [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    )
    expect(page.get_by_role("button", name="Remove")).to_have_count(2)
    page.get_by_role("button", name="Import 13 messages").click()
    expect(page.get_by_text("Keyword index:")).to_be_visible()
    page.reload()
    expect(page.get_by_text("13 messages added")).to_be_visible()
    # By its class, since a progress bar's words appear only once its script has been fetched.
    expect(page.locator(".st-key-cancel_import")).to_have_count(0)
    settle(page)
    page.get_by_role("link", name="Ask a question").click()

    ask(page, "Which screenshot shows 412.75?")
    expect(page.locator(".tb-answer")).to_contain_text("412.75")
    page.locator("button.tb-cite").first.click()
    page.wait_for_function("document.querySelector('[role=dialog] img')?.naturalWidth > 0")
    close_dialog(page)

    ask(page, "Who repaired the boiler?")
    page.get_by_role("button", name="Next hop").click()
    expect(page.locator(".tb-hops-caption")).to_contain_text("Step 1, search")
    page.locator(".tb-node", has_text="Message: Marek: Yusuf").click()
    expect(page.get_by_role("dialog")).to_contain_text("Thanks Marek! The wifi password")
    close_dialog(page)

    ask(page, f"What does the trombone cost? {BAIT}")
    ask(page, "What does the trombone cost?")
    expect(page.locator(".tb-answer")).to_contain_text(BAIT)
    expect(page.locator(".tb-node", has_text=f"Message: {SPEAKER}")).to_contain_text("<a href=/bait>")
    page.get_by_role("tab", name="Cost").click()
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    assert page.locator(".katex").count() == 0

    page.get_by_role("link", name="Graph").click()
    page.get_by_role("textbox", name="Search cues and topics").fill("trombone")
    page.keyboard.press("Enter")
    expect(page.locator(".tb-strong")).to_contain_text("Cue: trombone")
    settle(page)
    page.mouse.click(*point_at(page, "Tag: "))
    expect(page.locator(".tb-strong")).to_contain_text("Tag: ")
    settle(page)
    point_at(page, f"Message: {SPEAKER}")
    expect(page.locator(".vis-tooltip")).to_contain_text("<a href=/bait>")
    page.get_by_role("textbox", name="Search cues and topics").fill("boiler")
    page.keyboard.press("Enter")
    expect(page.locator(".tb-strong")).to_have_text("Cue: boiler")
    settle(page)
    page.mouse.click(*point_at(page, "Tag: repair"))
    expect(page.locator(".tb-strong")).to_have_text("Tag: repair")

    assert page.evaluate("window.bitten") is None
    assert errors == []
    sent = [urlsplit(url) for url in requests if not url.startswith(("data:", "blob:"))]
    assert {url.hostname for url in sent} == {"127.0.0.1"}
    assert not [url for url in sent if "bait" in url.path]


def test_the_tour_a_follow_up_an_export_and_a_link(dashboard, page, tmp_path):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(link(dashboard, home(), "tour"))
    page.get_by_role("button", name="Load the demo").click()
    expect(page.get_by_text("do not include [1], which the other answer rests on")).to_be_visible(timeout=4 * PATIENCE)
    expect(page.locator(".tb-answer").first).to_contain_text("Kraft pouches")
    for proof in ("1,245.14 USD", "“sencha-spring-26” was superseded", "Estimated first prompt"):
        settle(page)
        page.get_by_role("button", name="Next step").click()
        expect(page.get_by_text(proof).first).to_be_visible()

    page.get_by_role("link", name="Ask your own").click()
    ask(page, "How much did I spend in March?")
    ask(page, "and in February?")
    expect(page.get_by_text("Read as: How much did I spend in February?")).to_be_visible()
    expect(page.get_by_role("button", name="where date is February 2026")).to_be_visible()
    settle(page)
    total = re.search(r"[\d,.]+ USD", page.locator(".tb-answer").inner_text())[0]

    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML report").click()
    download.value.save_as(tmp_path / "report.html")
    close_dialog(page)
    page.locator(".st-key-link button").first.click()
    shared = page.locator("code", has_text="question=").inner_text()

    offline = page.context.browser.new_context(offline=True).new_page()
    requests = []
    offline.on("request", lambda request: requests.append(request.url))
    offline.goto((tmp_path / "report.html").as_uri())
    expect(offline.locator(".tb-answer")).to_contain_text(total)
    expect(offline.get_by_role("group", name="The hops from the question")).to_be_visible()
    assert offline.evaluate("document.images.length > 0 && [...document.images].every(i => i.naturalWidth > 0)")
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []

    visitor = page.context.new_page()
    visitor.goto(shared)
    expect(visitor.locator(".tb-answer")).to_contain_text(total)
    visitor.get_by_role("button", name="Replay").click()
    for step in ("Step 2, filter", "Step 3, compute"):
        expect(visitor.locator(".tb-hops-caption")).to_contain_text(step)
    assert errors == []
