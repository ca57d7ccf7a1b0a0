import json
from typing import get_args

import pytest

from memory_core import Filters, Scan, ThreadbackError, Trace
from memory_core.ask.trace import Method
from memory_core.cli.asking import _scan_command
from memory_core.filters import scope_of
from memory_core.store.archive import PASSAGES
from memory_core.store.fields import tags_in
from memory_core.store.models import Passage
from memory_core.store.vectors import scoped
from tests.archives import ENCODERS
from tests.desk import labeller
from tests.scripted import ScriptedModel, calls
from tests.tickets import imported, with_column
from tests.upkeep.contents import run

FREE = Filters(fields={"plan": "free"})


@pytest.fixture
def desk(memory, tmp_path):
    imported(memory, tmp_path / "desk.csv")
    return memory


def passing(memory, **fields):
    return memory.search("invoice", filters=Filters(fields=fields)).ids


def test_a_message_passes_by_its_own_value_or_its_conversations_only_one(backend, desk):
    assert passing(desk, plan="pro") == [1, 2, 5, 6, 9]
    assert passing(desk, PLAN=[" Free", "Pro"]) == [1, 2, 3, 4, 5, 6, 7, 9]
    assert passing(desk, tags="urgent") == passing(desk, tags="billing; urgent") == [1, 2]
    assert passing(desk, tags="billing") == [1, 2, 3, 4]
    assert passing(desk, tags="billing", score=-2) == [3, 4]
    assert passing(desk, tags="bug", plan="Free") == []


def test_a_column_is_one_whatever_its_case_and_any_text_can_be_a_value(backend, desk, tmp_path):
    imported(
        desk, tmp_path / "more.csv", "conversation,speaker,text,plan\n5,Fay,An invoice,pro\n6,Gus,invoice,Ü's 5%\\\n"
    )
    assert (passing(desk, Plan="Pro")[-1], passing(desk, Plan="ü's 5%\\")) == (10, [11])


def test_a_whole_number_may_have_a_point(desk, tmp_path):
    imported(desk, tmp_path / "later.csv", with_column("Score", "", "", "5.0", "", "50.0"))
    assert (passing(desk, score=5), passing(desk, score=50)) == ([1, 2, 3, 4], [5, 6])


def test_commas_divide_tags_and_not_names_or_numbers():
    assert tags_in(["late, billing", "billing"])["late, billing"] == ["late", "billing"]
    assert tags_in(["Rocha, Ines", "Weld, Jo; Marek"])["Weld, Jo; Marek"] == ["Weld, Jo", "Marek"]
    assert tags_in(["1,200", "200", ";"]) == {"1,200": ["1,200"], "200": ["200"], ";": [";"]}


def test_no_method_tool_or_scan_reads_past_it(backend, desk):
    for method in get_args(Method):
        for question in ("Where is the invoice?", "What did Bo say in March?"):
            trace = desk.ask(question, method=method, filters=FREE)
            assert {item.id for item in trace.evidence} <= {3, 4, 7} and trace.messages_total == 3
    assert {item.id for item in desk.ask("invoice", method="rag", filters=FREE).evidence} == {3, 4, 7}
    for attempt in (calls("search", query="invoice page", speaker="Bo"), calls("read", around=[7]), calls("read")):
        model = ScriptedModel(attempt, "NOT FOUND")
        desk.ask("Which messages are about it?", model=model, filters=FREE)
        sent = " ".join(turn.text for turn in model.requests[-1].turns)
        assert [word for word in ("mended", "follows", "new invoice") if word in sent] == []
    model = labeller()
    desk.scan(Scan(name="why", question="Why?", per="message", filters=FREE), model, max_usd=1)
    sent = model.requests[-1].turns[-1].text
    assert ("upgrade" in sent, "mended" in sent) == (True, False)


@pytest.mark.parametrize("overshoot", [1, 3, 100])
def test_vectors_are_searched_within_it_however_far_its_messages_lie(backend, desk, monkeypatch, overshoot):
    monkeypatch.setattr(scoped, "OVERSHOOT", overshoot)
    monkeypatch.setattr(scoped, "COMPARED_AT_ONCE", 2)
    index, vector = desk._archive.collection(PASSAGES), ENCODERS.text("").queries(["invoice page load account"])[0]
    with desk._archive.session() as session:
        scope = scope_of(session, FREE)
        found = scoped.nearest_within(session, index, Passage, vector, 2, scope)
        assert [session.get(Passage, id_).message_id for id_ in found] == [4, 3]
    with pytest.raises(ValueError, match="fields"):
        index.nearest(vector, 2, scope)


def test_it_is_saved_followed_up_and_kept_current(desk, tmp_path):
    first = desk.ask("How many messages are there?", filters=FREE)
    assert (first.value, desk.trace(first.id).filters, str(FREE)) == (3, FREE, "where plan is free")
    assert json.loads(first.model_dump_json())["filters"]["fields"] == {"plan": ["free"]}
    imported(desk, tmp_path / "later.csv", with_column("Plan", "Free"))
    assert desk.ask("and in March?", follows=first.id).value == 4
    assert "--where=plan=free" in _scan_command(Scan(name="why", question="Why?", filters=FREE))


def test_filters_stay_values():
    merged = Filters(fields=[("Plan", "Pro"), ("plan", ["Free", "Pro"]), ("Tags", [])])
    assert {merged, Filters(fields={"Plan": ("Pro", "Free")})} == {merged}
    assert not Filters(fields={"Tags": []})
    assert Trace.model_validate({"question": "?", "method": "auto", "filters": {"speakers": []}}).filters == Filters()


def test_an_unknown_column_or_value_is_an_error(desk):
    with pytest.raises(
        ThreadbackError, match=r"No column is called “tier”\. Filter by one such as: Plan, Score, Tags\."
    ):
        passing(desk, tier="Pro")
    with pytest.raises(ThreadbackError, match=r"No value of “Tags” is called “urge”\. Filter by one such as: urgent, "):
        passing(desk, tags=["bug", "urge"])


def test_columns_with_few_values_are_offered(backend, desk, tmp_path):
    assert desk.browser.field_choices() == {"Plan": ["Free", "PRO"], "Tags": ["billing", "bug", "urgent"]}
    imported(desk, tmp_path / "later.csv", with_column("Score", "10", "10"))
    assert desk.browser.field_choices()["Score"] == ["-2", "4", "10"]


@pytest.mark.usefixtures("stand_in_models")
def test_the_flag(desk):
    def search(*flags):
        return run("search", "invoice", "--archive", desk._archive.folder, *flags)

    found = json.loads(search("--where", "tags=bug", "--where=tags=urgent", "--where", "Plan = Pro", "--json").stdout)
    assert [message["id"] for message in found] == [1, 2, 5, 6]
    assert search("--where=score=5", "--csv").stdout.splitlines()[0].endswith("line,Plan,Tags,Score")
    assert "such as plan=Pro" in search("--where", "plan").stderr
    assert (search("--where", "plan=Gold").exit_code, search("--where", "plan=Gold").stdout) == (1, "")
