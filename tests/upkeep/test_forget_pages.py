import pytest

from tests.archives import FLAT
from tests.ui.test_pages import filled, fresh_server, named, press, ran, shown, visit  # noqa: F401  Two are fixtures.

pytestmark = pytest.mark.usefixtures("stand_in_models")


def test_a_file_is_forgotten_once_confirmed_and_an_emptied_answer_still_opens(filled):  # noqa: F811
    filled.upload([("*dog*.txt", b"[06/01/2025, 09:00:00] Noor: The greyhound is called Zarnovia.\n")])
    filled._work()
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
