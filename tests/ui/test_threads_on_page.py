import threading
from datetime import date

import pytest

from memory_core import Budget
from memory_core.evaluation import alternatives
from memory_core.locations import DEFAULT_ARCHIVE
from memory_core.spending import policy
from memory_core.ui.ask import running
from memory_core.ui.shared import preferences, shell
from tests.archives import chat_bytes, wait_until_idle
from tests.dashboard import named, press, ran, shown, visit
from tests.scripted import PRICED_CHOICE, ScriptedModel
from tests.ui.asking import ask

BOILER, YUSUF = "Who repaired the boiler?", "Yusuf [m4]."


@pytest.fixture
def script(monkeypatch):
    def use(*replies, **settings):
        model = ScriptedModel(*replies)
        preferences.save(preferences.Preferences(provider="openai", models={"openai": PRICED_CHOICE.name}, **settings))
        monkeypatch.setattr("memory_core.memory.connect", lambda _: model)
        return model

    return use


class Held:
    """A reply that waits to be let go, or for its question to be stopped."""

    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, request):
        self.reached.set()
        while not (self.released.wait(0.01) or request.stop.is_set()):
            pass
        return YUSUF


def put(app, question):
    """Without waiting for its answer."""
    return app.chat_input("question_box").set_value(question).run()


def latest(memory):
    return memory.trace(memory.history()[0].id)


def test_a_new_question_takes_nothing_from_the_one_before(filled, script):
    first = filled.ask(BOILER, method="rag", as_of=date(2025, 3, 1))
    model = script(*["NOT FOUND: no."] * 3)
    app = visit(question=str(first.id))
    assert "A follow-up is answered as of 1 Mar 2025" in shown(app)
    ask(app, "Who lost his keys?")
    new = latest(filled)
    assert (new.question, new.follows, new.as_of, new.method) == ("Who lost his keys?", None, None, "auto")
    ask(press(app, "New thread"), "Who lost his keys?")
    assert model.requests[0].turns == model.requests[1].turns
    assert [[turn.id for turn in filled.answers.thread(id_)] for id_ in (1, 2, 3)] == [[1, 2], [1, 2], [3]]
    press(visit(question="2"), "Ask it as a follow-up")
    assert BOILER in model.requests[2].turns[0].text


def test_a_thread_holds_its_follow_ups_and_changed_readings_and_adds_them_up(filled, script):
    app = ask(ask(visit(), "How many messages are there in March?"), "What about May?")
    assert "Read as: How many messages are there in May?" in shown(app)
    assert 'tb-brief">2</div><div class="tb-text tb-muted">Number of' in shown(app)
    filled.answers.revise(latest(filled), latest(filled).query)
    press(app, "Ask it by itself")
    assert (latest(filled).question, latest(filled).follows) == ("What about May?", None)
    script(YUSUF, YUSUF)
    ask(ask(app, BOILER), BOILER)
    assert "This thread: 6 questions · $0.0003 · 240 tokens · 2 calls" in shown(app)
    assert "A follow-up goes on from “How many messages" in shown(ran(app.button("open_1").click()))
    preferences.change(provider=None)
    ask(app, "and in June?")
    assert (latest(filled).question, latest(filled).follows) == ("How many messages are there in June?", 1)


def test_a_question_outlasts_another_archive_and_the_next_waits_for_it(filled, script):
    shell.open_archive("Other").upload([("chat.jsonl", chat_bytes([("2025-01-01T10:00", "Bo", "Hello")]))])
    wait_until_idle(shell.open_archive("Other"))
    script(held := Held(), "Tavira [m8].")
    app = put(visit(archive=DEFAULT_ARCHIVE), BOILER)
    assert held.reached.wait(120)
    assert "Waiting for the answer before" in shown(put(app, "Where did he retire to?"))
    assert BOILER not in shown(app.selectbox("archive_switcher").select("Other").run())
    held.released.set()
    ran(app.selectbox("archive_switcher").select(DEFAULT_ARCHIVE))
    assert "Read as: Where did Yusuf retire to?" in shown(app)
    assert (len(filled.history()), shell.open_archive("Other").history()) == (2, [])


def test_a_waiting_question_is_dropped_by_stop_and_one_under_way_is_saved_at_shutdown(filled, script):
    model = script(held := Held())
    app = put(put(visit(), BOILER), "Who adopted a greyhound?")
    assert held.reached.wait(120)
    assert "Nothing was sent" in shown([button for button in app.button if button.label == "Stop"][1].click().run())
    named(app.button, "New thread").click().run()
    assert "Being answered" in [caption.value for caption in app.sidebar.caption]
    running.wind_up()
    assert ([past.text for past in filled.history()], len(model.requests)) == ([BOILER], 1)
    assert (latest(filled).error_kind, latest(filled).usage.calls) == ("stopped", 1)


def test_the_answer_shows_before_its_baselines_are_counted(filled):
    trace, busy = filled.ask(BOILER), threading.Event()
    app = visit()
    alternatives.counter.submit(busy.wait, 120)
    try:
        page = shown(app.button(f"past_{trace.id}").click().run())
    finally:
        busy.set()
    assert ('tb-words">Yusuf' in page, "Counting their prompts" in page) == (True, True)
    assert "<th>rag</th><td>≈" in shown(ran(app.button("baselines_again").click()))
    policy.set_price("openai:gpt-6.1-terra", input=0, output=0)
    assert shown(ran(app)).count("tokens · $0.00<") == 2


def test_a_question_that_cannot_be_asked_stays_in_view_with_the_reason(filled):
    page = shown(ask(visit(), "why " * 600))
    assert ("why why why" in page, "over 2,000 characters" in page, filled.history()) == (True, True, [])


def test_a_large_summary_is_written_only_on_a_click_and_for_the_estimate_on_show(filled, script):
    model = script(YUSUF, budget=Budget(tokens=400))
    app = ask(visit(), "Summarise this archive")
    assert "11 messages will go to gpt-5.4-mini at api.openai.com, for about $0.00" in shown(app)
    filled.upload([("more.jsonl", chat_bytes([("2025-07-01T10:00", "Bo", "Hello")], "More"))])
    wait_until_idle(filled)
    assert ("12 messages will go" in shown(press(ran(app), "Estimate again")), model.requests) == (True, [])
    press(app, "Write the summary")
    assert (latest(filled).answer, latest(filled).messages_read) == ("Yusuf [1].", 12)
    assert len(filled.answers.thread(1)) == 3
