import threading

import pytest

from memory_core import Filters, Scan
from memory_core.llm import ModelError
from memory_core.locations import DEFAULT_ARCHIVE, READ_ONLY, SHOW, home
from memory_core.ui.ask import tour
from memory_core.ui.shared import preferences, shell
from tests.archives import chat_bytes, wait_until_idle
from tests.dashboard import named, press, ran, shown, visit
from tests.desk import labeller, write_desk
from tests.labels.shop import ticket, write_shop
from tests.tables.made import PURCHASES
from tests.ui.asking import ask
from tests.ui.reading import parts

pytestmark = pytest.mark.usefixtures("fresh_server")


@pytest.fixture
def desk(fresh_server, tmp_path):
    memory = shell.open_archive(DEFAULT_ARCHIVE)
    memory.ingest(write_desk(tmp_path / "desk.jsonl"))
    return memory


@pytest.fixture
def model(monkeypatch):
    model = labeller()
    preferences.save(preferences.Preferences(provider="openai", models={"openai": "gpt-5.4-mini"}))
    monkeypatch.setattr("memory_core.memory.connect", lambda _: model)
    return model


def latest(memory):
    return memory.trace(memory.history()[0].id)


def test_filters_show_apply_and_come_back_with_their_question(desk):
    app = ran(named(visit().multiselect, "Speakers").set_value(["Priya Nair"]))
    app = ask(app, "How many messages are there?")
    assert (latest(desk).value, "all 10 messages within the filters" in shown(app)) == (10, True)
    app = ask(press(app, "Clear"), "and in March?")
    assert (latest(desk).value, "Only messages" in shown(app)) == (51, False)

    app = visit(question="1")
    assert "Only messages by Priya Nair" in shown(app)
    ask(app, "in April?")
    assert (latest(desk).value, latest(desk).filters) == (5, Filters(speakers="Priya Nair"))


def test_a_suggested_reading_is_computed_only_when_it_is_chosen(desk):
    app = ask(visit(), "How many tickets mention refund after the outage?")
    assert (parts(app), latest(desk).value) == (["Count", "in All conversations", "where text mentions “refund”"], None)
    press(app, "Compute this")
    assert latest(desk).value == 10


def test_an_answer_s_code_has_a_block_of_its_own(desk):
    desk.upload(
        [("ai.jsonl", chat_bytes([("2025-01-01T10:00", "Bo", "The SQL query:\n```sql\nSELECT  1;\n```")], "AI"))]
    )
    wait_until_idle(desk)
    app = ask(visit(), "Where is the SQL query?")
    assert ("sql", "SELECT  1;") in [(block.language, block.value) for block in app.code]


def test_an_answer_offers_its_scan_which_runs_only_once_approved(desk, model):
    app = press(ask(visit(), "What were the top five complaints in March?"), "Estimate the cost")
    assert ("51 messages will go to api.openai.com" in shown(app), model.requests) == (True, [])
    press(app, "Send and read")
    wait_until_idle(desk)
    app = press(ran(app), "Ask again")
    assert ("late delivery: 8" in shown(app), len(model.requests)) == (True, 1)


def test_a_scan_is_written_extended_merged_and_deleted_on_its_page(desk, model):
    app = ran(named(visit("pages/labels.py").multiselect, "Conversations").set_value(["Ticket 0", "Ticket 1"]))
    app.text_input(f"new scan of {DEFAULT_ARCHIVE} name").input("<b>why")
    app = ran(named(app.text_input, "Question for each").input("Why did they write?"))
    press(press(app, "Estimate the cost"), "Send and read")
    wait_until_idle(desk)
    assert "is model-labelled, by openai:gpt-5.4-mini. 2 of 30 conversations" in shown(ran(app))
    ran(press(app, "Clear").button("estimate_more <b>why").click())
    press(app, "Send and read")
    wait_until_idle(desk)
    assert "Choose two of its own" in shown(press(ran(app), "Merge"))
    named(app.selectbox, "Merge").set_value("double charge")
    named(app.selectbox, "into").set_value("damaged item")
    assert "30 of 30" in shown(press(app, "Merge"))
    assert len(desk.browser.scan_summaries()[0].counts) == 3
    ran(next(button for button in app.button if button.label.startswith("Undo")).click())
    assert len(desk.browser.scan_summaries()[0].counts) == 4

    ran(named(app.selectbox, "Open the conversations labelled").set_value("damaged item"))
    assert "Buyer Z25 · 21 Apr 2026" in shown(app)
    second = [box for box in app.selectbox if box.label == "Should be"][1]
    assert "A user corrected 1 label." in shown(ran(second.set_value("none")))
    assert "Ticket 19" in [one.conversation for one in desk.labels.rows("<b>why", "none", 10).values()]
    press(app, "Delete this scan")
    assert desk.scans() == []


def test_a_first_scan_that_fails_leaves_its_form_filled(desk, model, monkeypatch):
    held = threading.Event()

    def fail(request):
        assert held.wait(120)
        raise ModelError("auth", "The key was refused.")

    monkeypatch.setattr(model, "complete", fail)
    app = visit("pages/labels.py")
    named(app.text_input, "Question for each").input("Why did they write?")
    app = ran(app.text_input(f"new scan of {DEFAULT_ARCHIVE} name").input("why"))
    press(press(app, "Estimate the cost"), "Send and read")
    assert list(app.text_input) == []
    held.set()
    wait_until_idle(desk)
    assert "The key was refused" in shown(ran(app))
    assert named(app.text_input, "Question for each").value == "Why did they write?"


def test_a_yes_or_no_scan_is_priced_both_ways(desk, model, tmp_path):
    desk.ingest(write_shop(tmp_path / "shop.jsonl", (), [ticket(number)[2] for number in range(100, 500)]))
    app = visit("pages/labels.py")
    app.text_input(f"new scan of {DEFAULT_ARCHIVE} name").input("late")
    named(app.multiselect, "Labels to choose from").set_value(["yes", "no"])
    press(ran(named(app.text_input, "Question for each").input("Is a parcel late?")), "Estimate the cost")
    assert named(app.radio, "How").options == ["Read every row", "Learn from a sample"]
    press(ran(named(app.radio, "How").set_value("Learn from a sample")), "Send and read")
    wait_until_idle(desk)
    assert "A classifier labelled the other" in shown(ran(app))


def test_visitors_to_the_tour_share_one_comparison_until_the_archive_changes(desk):
    def compared():
        return tour._compared(desk, "Who asked for a refund?").id

    first = compared()
    assert compared() == first
    desk.upload([("orders.jsonl", chat_bytes(PURCHASES, "Orders"))])
    wait_until_idle(desk)
    assert compared() != first


def test_read_only_draws_nothing_that_changes_an_archive_or_a_setting(desk, model, monkeypatch):
    desk.upload([("orders.jsonl", chat_bytes(PURCHASES, "Orders"))])
    wait_until_idle(desk)
    desk.scan(Scan(name="why", question="Why?", filters=Filters(conversations="Ticket 0")), model, max_usd=1)
    waiting = desk.ask("What are the top complaints?")
    monkeypatch.setenv(READ_ONLY, "1")
    monkeypatch.setenv(SHOW, DEFAULT_ARCHIVE)
    saved = (home() / "dashboard.json").read_bytes()

    for page in ("pages/import.py", "pages/settings.py"):
        app = visit(page)
        assert ("read-only" in shown(app), list(app.main.button), list(app.main.radio), list(app.file_uploader)) == (
            True,
            [],
            [],
            [],
        )
    answered = visit(question=str(waiting.id))
    apps = [
        *(visit(path) for path, _ in shell.PAGES.values()),
        ran(answered.button("evidence_1").click()),
        visit("pages/browse.py", view="Search", words="refund"),
    ]
    drawn = " ".join(button.label + (button.key or "") for app in apps for button in app.button).casefold()
    changes = (
        "find the",
        "start marking",
        "undo",
        "forget",
        "delete",
        "save",
        "merge",
        "rename",
        "new_archive",
        "load",
        "estimate",
        "send",
        "resume",
    )
    assert [word for word in changes if word in drawn] == []
    assert "Names" not in visit("pages/graph.py").segmented_control[0].options
    assert (home() / "dashboard.json").read_bytes() == saved
    preferences.save(preferences.Preferences())
    assert (home() / "dashboard.json").read_bytes() == saved
