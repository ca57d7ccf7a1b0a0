import pytest

from memory_core import Budget, Filters
from memory_core.ask.model import briefing, prompts
from memory_core.ask.request import Question
from memory_core.llm import AssistantMessage, ModelChoice, ModelError, Reply, Usage, estimate_request_tokens
from memory_core.reports.wording import provenance
from tests.archives import FLAT, texts
from tests.llm.wire import MockServer, reply
from tests.scripted import ScriptedModel, calls

QUESTION = "Who repaired the boiler?"
LOCAL = ModelChoice("compatible", "small", "http://localhost:11434/v1")


@pytest.fixture(autouse=True)
def flat(add):
    add(*FLAT)


def prompt(model):
    return model.requests[0].turns[0].text


def test_rag_without_a_model_is_the_nearest_messages(memory):
    trace = memory.ask(QUESTION, method="rag", evidence=3)
    assert (trace.outcome, trace.evidence[0].text, len(trace.evidence)) == ("not_sure", FLAT[3][2], 3)
    assert [step.tool for step in trace.steps] == ["nearest"]


def test_the_baselines_get_the_same_rules_and_dated_lines_as_auto(memory):
    models = {method: ScriptedModel("Yusuf. [m4]") for method in ("auto", "rag", "full-context")}
    for method, model in models.items():
        trace = memory.ask(QUESTION, method=method, model=model, evidence=3)
        assert (trace.answer, texts(trace)[0], trace.usage.calls) == ("Yusuf. [1]", FLAT[3][2], 1)
        assert model.requests[0].system.startswith(prompts.system_prompt(with_tools=False))
    [line] = {line for model in models.values() for line in prompt(model).split("\n") if line.startswith("[m4]")}
    assert all(f"2025-02-11:\n{line}" in prompt(model) for model in models.values())
    assert [prompt(models[method]).count("\n[m") for method in ("rag", "full-context")] == [3, len(FLAT)]
    assert not models["rag"].requests[0].tools


def test_full_context_cuts_nothing(memory, add):
    add(("2025-07-01T10:00", "Noor", "Much ado. " * 300 + "The end."))
    model = ScriptedModel("Yusuf. [m4]")
    assert memory.ask(QUESTION, method="full-context", model=model).messages_read == len(FLAT) + 1
    assert "Much ado. " * 300 + "The end." in prompt(model)


@pytest.mark.parametrize("method", ["auto", "reconstruct", "rag", "full-context"])
def test_the_estimate_is_of_the_request_that_would_be_sent(memory, method):
    model = ScriptedModel(*["Yusuf. [m4]"] * 2)
    memory.ask(QUESTION, method=method, model=model)
    estimate = memory.answers.asker().first_request_tokens(Question(QUESTION, method))
    assert estimate == pytest.approx(estimate_request_tokens(model.requests[0]), abs=10)


def test_full_context_without_a_model_gives_only_size_and_price(memory, monkeypatch):
    trace = memory.ask(QUESTION, method="full-context")
    assert (trace.found, trace.evidence, trace.usage.calls) == (False, [], 0)
    assert f"estimated {trace.estimated_tokens:,} tokens" in trace.answer
    assert "$0.00" in trace.answer
    monkeypatch.setattr(briefing, "SAMPLED_MESSAGES", 6)
    monkeypatch.setattr(briefing, "SAMPLED_RUN", 3)
    sampled = memory.ask(QUESTION, method="full-context").estimated_tokens
    assert sampled == pytest.approx(trace.estimated_tokens, rel=0.1)


def test_a_context_that_does_not_fit_is_reported_and_not_sent(memory, monkeypatch):
    monkeypatch.setattr("memory_core.llm.context.context_window", lambda choice: 300)
    model = ScriptedModel()
    trace = memory.ask(QUESTION, method="full-context", model=model)
    assert (trace.error_kind, trace.found, model.requests) == ("too_long", False, [])
    assert "holds 300" in trace.error


def test_when_its_model_fails_full_context_gives_the_closest_passages_and_states_nothing(memory):
    model = ScriptedModel(ModelError("truncated", "The reply was cut.", Usage(input_tokens=500, output_tokens=9)))
    trace = memory.ask(QUESTION, method="full-context", model=model)
    assert (trace.outcome, texts(trace)[0], trace.usage.input_tokens) == ("not_sure", FLAT[3][2], 500)
    assert "no model read" not in provenance(trace)
    assert "needs a model" not in trace.answer


@pytest.mark.parametrize("method", ["auto", "rag", "full-context"])
def test_nothing_is_paid_when_the_filters_leave_no_message(memory, method):
    trace = memory.ask(QUESTION, method=method, model=ScriptedModel(), filters=Filters(since="2030-01-01"))
    assert (trace.answer_kind, trace.calls, trace.error) == ("not_found", [], None)


def test_rag_pays_nothing_when_no_message_has_a_vector(memory):
    memory._archive.collection("passages").clear()
    trace = memory.ask(QUESTION, method="rag", model=ScriptedModel())
    assert (trace.calls, trace.error) == ([], None)
    assert "No message has a vector" in trace.answer


@pytest.mark.parametrize(("read", "cut"), [(1100, True), (2048, True), (4096, False), (3100, False), (5000, False)])
def test_a_server_that_cuts_the_prompt_is_found_out(memory, add, read, cut):
    add(("2025-07-01T10:00", "Noor", "Much ado. " * 1300))
    model = ScriptedModel(choice=LOCAL)
    model.complete = lambda request: Reply(AssistantMessage("Yusuf. [m4]"), Usage(input_tokens=read, output_tokens=5))
    trace = memory.ask(QUESTION, method="full-context", model=model, budget=Budget(tokens=10**6))
    assert (trace.error_kind == "too_long", trace.found, trace.usage.input_tokens) == (cut, not cut, read)


@pytest.mark.parametrize("many", [True, False])
def test_anthropic_caches_the_archive_only_when_more_questions_follow(memory, many):
    server = MockServer("anthropic", *[reply("anthropic", "Yusuf. [m4]")] * 2)
    for text in (QUESTION, "Who adopted a greyhound?"):
        memory.answers.asker().ask(Question(text, "full-context", one_of_many=many), server.model)
    first, second = (body["messages"][0]["content"] for body in server.bodies)
    assert ("cache_control" in first[0], first[0] == second[0]) == (many, many)


@pytest.mark.parametrize(
    ("part", "lost"),
    [
        ("tags", "cue_tags"),
        ("semantic", "person_facts"),
        ("visual", "find_images"),
        ("loop", "search"),
        ("tables", "tables"),
    ],
)
@pytest.mark.parametrize("method", ["auto", "reconstruct"])
def test_a_part_that_is_switched_off_is_not_offered(memory, part, lost, method):
    model = ScriptedModel(*["Yusuf. [m4]"] * 2)
    memory.answers.asker().ask(Question(QUESTION, method, without=frozenset([part])), model)
    assert lost not in [tool.name for tool in model.requests[0].tools]


def test_the_local_walk_does_without_the_same_parts(memory):
    def asked(*without):
        trace = memory.answers.asker().ask(
            Question("Where does Ines live, near the bakery?", without=frozenset(without))
        )
        return {step.tool for step in trace.steps}, any(item.superseded for item in trace.evidence)

    assert asked()[1]
    assert {"spread", "person_facts", "neighbours"} <= asked()[0]
    assert asked("loop")[0] == {"search", "rerank", "read"}
    assert asked("semantic") == (asked()[0] - {"person_facts"}, False)


def test_without_tables_nothing_is_computed_and_fixed_arguments_take_one_round(memory, add):
    add(*((f"2025-07-0{n}T10:00", "Noor", f"Item: tea {n}\nPrice: £{n}.00") for n in range(1, 5)))
    asker, name = memory.answers.asker(), memory.tables()[0].name
    assert asker.ask(Question("What is the total price?")).value == 10
    assert asker.ask(Question("What is the total price?", without=frozenset(["tables"]))).value is None
    plan = '{"steps": [{"goal": "a", "tool": "filter"}, {"goal": "b", "tool": "compute"}]}'
    model = ScriptedModel(plan, calls("compute", source=name, statistic="sum", column="Price"), "£10.00 [r1]")
    trace = asker.ask(Question("What is the total price?", "analytic", without=frozenset(["stepwise"])), model)
    assert (trace.value, model.requests[1].turns[-1].text) == (10, prompts.ALL_STEPS_NOW)
