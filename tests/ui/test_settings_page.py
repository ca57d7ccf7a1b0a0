import pytest

from memory_core.locations import ALLOW_ANYONE, home
from memory_core.ui.shared import preferences
from tests.dashboard import named, press, ran, shown, visit
from tests.llm.wire import KEY, MockServer, reply, serving

PAGE = "pages/settings.py"
pytestmark = pytest.mark.usefixtures("fresh_server")


def test_settings_say_what_leaves_test_the_connection_and_never_store_the_key(monkeypatch):
    keys = []
    server = MockServer("anthropic", reply("anthropic", "OK"))
    monkeypatch.setattr("memory_core.memory.connect", lambda choice: keys.append(choice.key) or server.model)
    app = visit(PAGE)
    assert "nothing from your archives leaves" in shown(app)
    ran(app.radio("provider").set_value("Anthropic"))
    assert "api.anthropic.com gets your question" in shown(app)
    ran(named(app.text_input, "API key").input(KEY))
    assert "answered" in shown(press(app, "Test the connection"))
    assert (keys, preferences.load().provider) == ([KEY], "anthropic")
    for path in [*home().glob("*.json"), *home().rglob("archive.db*")]:
        assert KEY.encode() not in path.read_bytes()
    assert named(visit(PAGE).text_input, "API key").value == ""


def test_a_key_typed_for_one_server_is_not_offered_to_another():
    preferences.save(preferences.Preferences(provider="compatible"))
    app = ran(named(visit(PAGE).text_input, "API key").input(KEY))
    ran(app.text_input("base_url").input("http://localhost:9/v1"))
    assert named(app.text_input, "API key").value == ""
    ran(app.text_input("base_url").input("http://me:hunter2@localhost:9/v1"))
    assert "may not hold" in shown(app)
    assert preferences.load().base_url == "http://localhost:9/v1"


def test_an_older_tab_saves_only_what_is_changed_in_it():
    preferences.save(preferences.Preferences(provider="openai", send_images=True))
    older, newer = visit(PAGE), visit(PAGE)
    ran(ran(newer.toggle("send_images").set_value(False)).radio("provider").set_value("No model"))
    ran(older.number_input("rounds").set_value(2))
    saved = preferences.load()
    assert (saved.provider, saved.send_images, saved.budget.rounds) == (None, False, 2)
    assert (older.radio("provider").value, ran(newer).number_input("rounds").value) == ("No model", 2)
    assert preferences.load() == saved


def test_limits_are_kept_while_the_address_is_invalid():
    preferences.save(preferences.Preferences(provider="compatible", base_url="http://localhost:9/v1"))
    app = ran(visit(PAGE).text_input("base_url").input("not an address"))
    ran(ran(app.number_input("tokens").set_value(5000)).number_input("wait").set_value(7))
    assert (preferences.load().budget.tokens, preferences.load().timeout) == (5000, 7)
    assert "questions still go to http://localhost:9/v1" in shown(app)
    assert app.text_input("base_url").value == "not an address"


def test_local_models_are_looked_for_only_on_a_click(monkeypatch):
    asked = []

    def respond(handler):
        asked.append(handler.path)
        handler.begin()
        handler.wfile.write(b'{"data": [{"id": "<b>tiny:1b"}, {"id": "big-cloud"}]}')

    with serving(respond) as address:
        monkeypatch.setattr("memory_core.llm.local_servers.USUAL", {address: "Ollama"})
        app = ran(visit(PAGE))
        assert asked == []
        assert "Ollama, but it runs at ollama.com" in shown(press(app, "Find models on this computer"))
        ran(app.button("use_0").click())
    choice = preferences.chosen_model(preferences.load())
    assert (choice.name, choice.base_url, asked) == ("<b>tiny:1b", address, ["/v1/models"])
    assert (app.selectbox("model_compatible").value, app.text_input("base_url").value) == (choice.name, address)


def test_only_the_owner_gets_the_mcp_lines_and_the_search_for_models(filled, monkeypatch):
    setup = filled.agents.mcp_setup()
    assert {setup.config, setup.command} <= {code.value for code in visit(PAGE).code}
    monkeypatch.setenv(ALLOW_ANYONE, "1")
    app = visit(PAGE)
    assert (len(app.code), list(app.main.button)) == (1, [])
