import pytest

from memory_core.locations import DEFAULT_ARCHIVE
from memory_core.ui.shared import plain, shell
from tests.archives import FLAT, chat_bytes, wait_until_idle
from tests.dashboard import named, press, ran, shown, use, visit
from tests.llm.wire import MockServer, error, reply
from tests.ui.asking import ask

pytestmark = pytest.mark.usefixtures("fresh_server")


@pytest.mark.parametrize("page", [path for path, _ in shell.PAGES.values()])
def test_every_page_opens_by_itself_on_an_empty_archive(page):
    assert visit(page).title


def test_one_click_imports_the_demo_and_offers_questions():
    app = press(visit(), "Load the demo")
    status = wait_until_idle(shell.open_archive("Demo"))
    assert (status.messages >= 300, status.images, status.pending) == (True, 25, 0)
    assert not any(file.error or file.missing_images for file in shell.open_archive("Demo").imports()[0].files)
    app = ran(next(button for button in ran(app).button if "ice machine" in button.label).click())
    assert "Osvaldo" in shown(app)


def test_an_upload_is_reported_file_by_file_even_after_a_refresh():
    app = visit("pages/import.py")
    app.file_uploader[0].set_value([("chat.jsonl", chat_bytes(FLAT), "text/plain"), ("<b>.csv", b" ", "text/csv")])
    press(app.run(), "Import 11 messages")
    wait_until_idle(shell.open_archive(DEFAULT_ARCHIVE))
    refreshed = visit("pages/import.py")
    assert "11 messages added" in refreshed.expander[0].label
    assert "<b>.csv: The file is empty" in shown(refreshed)


@pytest.mark.usefixtures("filled")
def test_a_question_is_answered_and_reopens_with_its_trace():
    app = ask(visit(), "Who repaired the boiler?")
    assert "A quotation, chosen without a model" in shown(app)
    assert [metric.value for metric in app.metric][:3] == ["$0.00", "0", "0"]
    reopened = ran(visit().button("past_1").click())
    assert shown(reopened) == shown(app)
    assert "Thanks Marek" in shown(ran(reopened.button("evidence_1").click())).split("In context")[-1]
    assert "no question 99" in shown(visit(question="99"))


@pytest.mark.usefixtures("filled")
def test_a_model_s_answer_and_its_failure_are_both_shown_with_the_cost(monkeypatch):
    use(monkeypatch, MockServer("compatible", reply("compatible", "Yusuf [m4]."), error(401)))
    app = ask(visit(), "Who repaired the boiler?")
    assert "Written by compatible:local:8b" in shown(app)
    assert [metric.value for metric in app.metric][:3] == ["unpriced", "120", "1"]
    failed = shown(ask(app, "Who repaired the boiler?"))
    assert "The model gave no answer" in failed
    assert "Yusuf repaired" in failed


@pytest.mark.usefixtures("filled")
def test_archives_are_created_and_switched_between():
    app = ran(visit().button("new_archive").click())
    named(app.text_input, "Name").input("Work")
    app.button("new_archive").click()
    app = press(app, "Create")
    assert (app.selectbox("archive_switcher").value, app.title[0].value) == ("Work", "Ask your old chats anything")
    assert ran(app.selectbox("archive_switcher").select(DEFAULT_ARCHIVE)).title[0].value == "Ask"


def test_a_model_reads_the_archive_only_after_its_estimate(filled, monkeypatch):
    server = MockServer("openai", reply("openai", '{"events": [], "facts": [], "aliases": []}'))
    use(monkeypatch, server)
    app = press(visit("pages/import.py"), "Estimate the cost")
    assert ("11 messages will go to api.openai.com" in shown(app), server.requests) == (True, [])
    press(app, "Send and read")
    wait_until_idle(filled)
    assert "Read 11 messages in 1 call" in shown(ran(app))


@pytest.mark.usefixtures("filled")
def test_the_graph_page_searches_shows_a_timeline_and_edits_names():
    app = visit("pages/graph.py")
    assert "Tavira" in shown(ran(named(app.text_input, "Search cues and topics").input("yusuf")))
    ran(app.segmented_control[0].set_value("Facts over time"))
    assert "superseded by" in shown(app)
    ran(app.segmented_control[0].set_value("Names"))
    named(app.text_input, "The name").input("Yusuf")
    named(app.selectbox, "stands for").select("Marek")
    assert "Marek is also" in shown(press(app, "Merge"))
    assert "Marek is also" not in shown(press(app, "Yusuf"))


def test_older_imports_and_facts_can_be_reached(filled, monkeypatch):
    monkeypatch.setattr("memory_core.ui.graph.people.LISTED_FACTS", 1)
    app = ran(visit("pages/graph.py").segmented_control[0].set_value("Facts over time"))
    assert shown(app).count('"tb-timeline"') == 1
    assert shown(press(app, "Show older facts")).count('"tb-timeline"') == 2

    for number in range(20):
        filled.upload([(f"again{number}.jsonl", chat_bytes(FLAT[:1]))])
    wait_until_idle(filled)
    app = visit("pages/import.py")
    assert not any("11 messages added" in report.label for report in app.expander)
    app = ran(named(press(app, "Show older imports").radio, "What to forget").set_value("A whole import"))
    assert any("11 messages added" in report.label for report in app.expander)
    assert "chat.jsonl" in named(app.selectbox, "Import").options[-1]


def test_a_highlight_cannot_break_out_of_its_escaping():
    assert (
        plain.block("<a>&<b>", highlights=[(2, 5)]) == '<div class="tb-text">&lt;a<mark>&gt;&amp;&lt;</mark>b&gt;</div>'
    )
