import threading

import pytest

from memory_core.ask.request import Asker
from memory_core.evaluation import background, runs
from memory_core.evaluation.benchmark import Selection, plan_evaluation, run_evaluation
from memory_core.evaluation.runner import Runner
from memory_core.spending import Cap, policy
from memory_core.ui.shared import preferences
from memory_core.ui.shared.preferences import choice_for
from tests import outcomes
from tests.dashboard import named, press, ran, shown, visit
from tests.evaluation import benchmark_files
from tests.evaluation.replies import citing, failing, verdict
from tests.scripted import PRICED_CHOICE, ScriptedModel

PAGE = "pages/compare.py"
YUSUF = citing("repaired", "Yusuf <b>did</b>")
pytestmark = pytest.mark.usefixtures("fresh_server")


@pytest.fixture
def memory(filled):
    return filled


def with_question(expected=""):
    app = visit(PAGE)
    named(app.text_input, "Question").input("Who repaired the boiler?")
    return ran(named(app.text_input, "Expected answer").input(expected))


def refreshed(memory):
    """A new tab, once the run has ended."""
    background.job_for(memory, 1).thread.join(120)
    return visit(PAGE, run="1")


def use(monkeypatch, *replies):
    model = ScriptedModel(*replies)
    preferences.save(preferences.Preferences(provider="openai", models={"openai": PRICED_CHOICE.name}))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setattr("memory_core.evaluation.runner.connect", lambda _: model)
    return model


def headings(app):
    return [heading.value for heading in app.subheader]


def test_with_no_key_it_answers_and_estimates(memory):
    app = with_question()
    assert "Estimate the price" not in [button.label for button in app.button]
    press(app, "Compare without a model")
    app = refreshed(memory)
    assert 'tb-words">Yusuf<' in shown(app)
    assert headings(app) == ["Cost :orange-badge[Estimated]"]
    assert all(cell.startswith("≈") for cell in app.dataframe[-1].value["Estimated prompt tokens"])
    links = [link.proto.query_string for link in app.get("page_link") if link.proto.label == "Open the trace"]
    assert links == [f"archive=My+archive&question={number}" for number in (1, 2, 3)]
    press(app, "Delete this run")
    assert runs.list_runs(memory) == []


def test_a_method_that_is_not_sure_gives_no_answer_in_its_card(memory, monkeypatch):
    unsure = outcomes.unsure(memory)
    monkeypatch.setattr(Asker, "ask", lambda *_, **__: unsure.model_copy())
    press(with_question(), "Compare without a model")
    page = shown(refreshed(memory))
    assert (page.count('tb-outcome-not_sure">Not sure'), 'class="tb-statement' in page) == (3, False)


def test_the_price_comes_first_and_an_outage_can_be_resumed(memory, monkeypatch):
    model = use(monkeypatch, YUSUF, verdict(True), failing("unreachable"))
    app = press(with_question("Yusuf"), "Estimate the price")
    assert (model.requests, "the whole archive goes to api.openai.com" in shown(app)) == ([], True)
    press(app, "Send and compare")
    app = refreshed(memory)
    assert "This run is unfinished. The server said unreachable" in shown(app)
    use(monkeypatch, YUSUF, verdict(True), YUSUF, verdict(False))
    press(app, "Resume")
    app = refreshed(memory)
    assert headings(app) == ["Cost :green-badge[Measured]"]
    costs = app.dataframe[-1].value.set_index("Method")["Calls"].to_dict()
    assert costs == {"auto": "1", "rag": "1", "full-context": "1", "judging": "3", "unfinished trials": "1"}
    assert "is the cheapest" in shown(app)
    assert not any("<b>" in element.proto.body for element in app.get("html"))
    assert len(app.get("plotly_chart")) == 3


def test_the_estimate_follows_a_change_of_price(memory, monkeypatch):
    model = use(monkeypatch)
    app = press(with_question(), "Estimate the price")
    policy.set_price(str(PRICED_CHOICE), input=0, output=0)
    press(app, "Send and compare")
    assert set(app.dataframe[0].value["Estimated price"]) == {"$0.00"}
    assert (runs.list_runs(memory), model.requests) == ([], [])


def test_another_tab_sees_the_progress_and_can_stop_it(memory, monkeypatch):
    asked, released = threading.Event(), threading.Event()

    def slow(request):
        asked.set()
        released.wait(120)
        return YUSUF(request)

    model = use(monkeypatch, slow)
    press(press(with_question(), "Estimate the price"), "Send and compare")
    assert asked.wait(120)
    app = visit(PAGE)
    assert "Running: Who repaired the boiler?" in shown(app)
    assert "0 of 3 trials" in app.get("progress")[0].proto.text
    app = press(app, "Open")
    assert "0 of 3 trials" in app.get("progress")[0].proto.text
    press(app, "Stop")
    released.set()
    assert "It was stopped" in shown(refreshed(memory))
    assert "Unfinished: Who repaired the boiler?" in shown(visit(PAGE))
    assert (len(model.requests), runs.load_run(memory, 1).done) == (1, 1)


def test_an_uploaded_set_is_scored(memory):
    app = ran(visit(PAGE).segmented_control[0].set_value("A set of questions"))
    content = b"question,expected\nWho repaired the boiler?,Yusuf\nWho won the regatta?,not found\n"
    press(ran(app.file_uploader[0].set_value(("set.csv", content, "text/csv"))), "Compare without a model")
    scores = refreshed(memory).dataframe[0].value.set_index("Method")
    assert [cell.split()[0] for cell in scores["Unanswerable, declined"]] == ["100.0", "100.0"]


def test_an_evaluation_opens_with_the_published_figures_apart(memory, tmp_path):
    selection = Selection([benchmark_files.locomo(tmp_path)])
    run = runs.create_run(memory, plan_evaluation(selection))
    run_evaluation(memory, Runner(memory, run.plan, [], Cap()), run.id, selection)
    app = visit(PAGE, run="1")
    assert list(app.dataframe[0].value["Method"]) == ["auto · no model", "BM25", "plain vectors"]
    assert "Published" in app.expander[-1].label
    assert "MRAgent" in list(app.expander[-1].dataframe[0].value["System"])


def test_a_missing_run_is_explained(memory):
    assert "no run 7" in shown(visit(PAGE, run="7"))


def test_a_typed_model_goes_to_the_address_in_settings_only():
    preferences.save(preferences.Preferences(base_url="http://localhost:9/v1"))
    assert choice_for("compatible:http://elsewhere.example/x").endpoint == "http://localhost:9/v1"
    assert choice_for("anthropic:any").destination == "api.anthropic.com"
