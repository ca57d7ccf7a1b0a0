import pytest

from memory_core.upkeep.forgetting.erasure import Erasure
from tests.archives import FLAT
from tests.dashboard import named, press, ran, shown, visit

pytestmark = pytest.mark.usefixtures("fresh_server")


def test_a_file_is_forgotten_once_confirmed_and_an_emptied_answer_still_opens(filled):
    filled.upload([("*dog*.txt", b"[06/01/2025, 09:00:00] Noor: The greyhound is called Zarnovia.\n")])
    filled.work.run()
    trace = filled.ask("What is the greyhound called?")
    app = visit("pages/import.py")
    app = ran(named(app.selectbox, "File or zip").select("*dog*.txt"))
    assert "This removes 1 file (*dog*.txt), with 1 message." in shown(app)
    assert filled.status().messages == len(FLAT) + 1
    app = press(app, "Forget for good")
    assert "Forgot 1 message, 1 conversation, 1 file. Emptied 1 saved answer." in shown(app)
    assert (filled.status().messages, named(app.selectbox, "File or zip").value) == (len(FLAT), None)

    page = shown(visit(question=str(trace.id)))
    assert ("This answer was forgotten" in page, "Zarnovia" in page) == (True, False)


def test_the_confirmation_is_worked_out_again_only_when_the_archive_has_changed(filled, monkeypatch):
    runs, run = [], Erasure.run
    monkeypatch.setattr(Erasure, "run", lambda self: runs.append(self) or run(self))
    filled.upload([("dog.txt", b"[06/01/2025, 09:00:00] Noor: The greyhound is called Zarnovia.\n")])
    filled.work.run()
    app = ran(ran(named(visit("pages/import.py").selectbox, "File or zip").select("dog.txt")))
    assert (len(runs), "No correction, saved answer or scan rests on it" in shown(app)) == (1, True)
    filled.ask("What is the greyhound called?")
    assert ("The saved answer to" in shown(ran(ran(app))), len(runs)) == (True, 2)
