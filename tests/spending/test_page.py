import json
from decimal import Decimal

import pytest

from memory_core.llm import ModelError, Price
from memory_core.locations import home
from memory_core.spending import policy, today
from memory_core.ui.shared import shell
from tests.dashboard import named, press, ran, shown, visit
from tests.scripted import ScriptedModel

PAGE = "pages/spending.py"
MINI = "openai:gpt-5.4-mini"
pytestmark = pytest.mark.usefixtures("fresh_server")


def cost(app):
    return named(app.metric, "Cost").value


def test_filters_narrow_the_ledger_and_unpriced_calls_stay_in_sight(record):
    first, second = shell.open_archive("Home"), shell.open_archive("Work")
    record(first, "4", when="2020-01-01 09:00")
    record(first, "1.5")
    record(second, None, "compatible:<b>small</b>", "construction")
    app = visit(PAGE)
    assert cost(app) == "at least $1.50"
    assert "leaves out 1 unpriced call" in shown(app)
    assert list(app.dataframe[0].value["Cost"]) == list(app.dataframe[1].value["Cost"]) == ["unpriced", "$1.50"]
    chart = json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
    assert [(part["name"], part["y"]) for part in chart] == [
        ("compatible:&lt;b&gt;small&lt;/b&gt;", []),
        (MINI, [1.5]),
        ("Plus calls unpriced or of unknown cost", [1.5]),
    ]
    assert cost(ran(named(app.selectbox, "Period").select("All time"))) == "at least $5.50"
    assert cost(ran(named(app.multiselect, "Archive").select("Work"))) == "unpriced"
    assert "No call matches" in shown(ran(named(app.multiselect, "Purpose").select("answering")))


def test_a_call_that_timed_out_is_shown_as_the_cap_counts_it():
    slow = ScriptedModel(ModelError("timeout", "Too slow."))
    with pytest.raises(ModelError):
        shell.open_archive("Home").test_model(slow)
    app, words = visit(PAGE), "unknown, up to $0.0005"
    assert (cost(app), list(app.dataframe[0].value["Cost"]), list(app.dataframe[1].value["Cost"])) == (
        "unknown",
        [words],
        [words],
    )
    assert f"The cost of 1 call is {words}" in shown(app)
    assert Decimal("0.0004") < today.counted() <= Decimal("0.0005")


def test_a_price_is_edited_beside_the_listed_one():
    app = visit(PAGE)
    assert "No model was called" in shown(app)
    ran(named(app.selectbox, "Set your price for").select(MINI))
    named(app.text_input, "Output").input("3")
    press(app, "Save the price")
    assert policy.load_policy().prices == {MINI: Price(input="0.75", cached="0.075", cache_write="0.75", output=3)}
    assert [MINI, "0.75 / 0.075 / 0.75 / 4.5", "0.75 / 0.075 / 0.75 / 3"] in app.dataframe[0].value.values.tolist()
    press(app, "Remove your price")
    assert policy.load_policy().prices == {}


def test_caps_are_set_checked_and_lifted():
    app = visit(PAGE)
    for typed, saved in [("2.5", Decimal("2.5")), ("lots", Decimal("2.5")), ("", None)]:
        named(app.text_input, "US dollars a day").input(typed)
        press(app, "Save the caps")
        assert (policy.load_policy().day_usd, "0 or more" in shown(app)) == (saved, typed == "lots")


def test_damaged_caps_are_reported_and_the_ledger_still_shows(record):
    record(shell.open_archive("Home"), "1.5")
    (home() / "spending.json").write_text("{")
    app = visit(PAGE)
    assert (cost(app), "cannot be read" in shown(app)) == ("$1.50", True)
