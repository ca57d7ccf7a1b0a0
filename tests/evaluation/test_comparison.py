import csv
import io
import json
from contextlib import suppress

import pytest
from sqlmodel import select

from memory_core import Filters, ModelChoice, ThreadbackError
from memory_core.evaluation import runs
from memory_core.evaluation.alternatives import alternatives, count_prompts
from memory_core.evaluation.cheapest import cheapest_in_words
from memory_core.evaluation.comparison import compare_keyless, plan_comparison, run_comparison
from memory_core.evaluation.forecast import REPLY_TOKENS, forecast
from memory_core.evaluation.payoff import Curve, Scale, curves
from memory_core.evaluation.question_files import item_for
from memory_core.evaluation.report import report_of, spending_in_words
from memory_core.evaluation.runner import Halted, Runner
from memory_core.evaluation.sheets import cost_table, export_trials
from memory_core.language.wording import dollars
from memory_core.llm import AssistantMessage, TotalUsage, Usage, cost_in_words, estimate_request_tokens, price_of
from memory_core.llm.usage import most_request_tokens
from memory_core.spending import Cap, ledger
from memory_core.store import run_models
from tests.archives import FLAT, screenshot
from tests.evaluation.replies import citing, failing, verdict
from tests.llm.wire import KEY, MockServer, error, reply
from tests.scripted import PRICED_CHOICE, ScriptedModel, calls

MODEL = str(PRICED_CHOICE)
WHO, WHERE = item_for("Who did the repair?", "Yusuf"), item_for("Where did he retire?", "Tavira")
YUSUF, TAVIRA = citing("repaired", "Yusuf"), citing("retired", "Tavira")
PLENTY = Cap(5.0)


@pytest.fixture(autouse=True)
def flat(add):
    add(*FLAT)


def begin(memory, items=(WHO,), methods=("full-context",), models=(MODEL,), **options):
    return runs.create_run(memory, plan_comparison(items, methods, models, **options))


def sit(memory, run, *replies, cap=PLENTY, model=None):
    """One sitting. Gives the run as it was stored, and the model."""
    model = model or ScriptedModel(*replies)
    try:
        run_comparison(memory, Runner(memory, run.plan, [model], cap), run.id)
    except Halted:
        assert runs.load_run(memory, run.id).state.stopped
    return runs.load_run(memory, run.id), model


def stored(memory):
    with memory._archive.session() as session:
        rows = [*session.exec(select(run_models.StoredRun)), *session.exec(select(run_models.StoredTrial))]
        return json.dumps([row.model_dump() for row in rows], default=str)


def test_a_keyless_comparison_answers_and_prices_each_first_prompt(memory):
    run = compare_keyless(memory, [item_for("Who repaired the boiler?", "Yusuf")])
    auto, rag, whole = report_of(run).arms
    assert run.state.finished
    assert ledger.calls_in(memory._archive) == memory.history() == []
    assert "Yusuf repaired" in memory.trace(run.trials[0, 0].trace_id).answer
    assert (auto.score("contains").mean, rag.score("contains").mean, whole.scores) == (1, 0, [])
    assert "Yusuf repaired" in memory.trace(run.trials[0, 1].trace_id).evidence[0].text
    for arm in (auto, rag, whole):
        assert not arm.estimated_first_prompt.measured
        assert all(0 < usd < 0.1 for usd in arm.estimated_first_prompt.usd.values())
        assert list(arm.estimated_first_prompt.usd) == list(run.plan.priced_for)


@pytest.mark.parametrize("method", ["auto", "rag", "full-context"])
def test_the_estimate_is_of_the_prompt_that_is_then_sent(memory, method):
    item = item_for("Who repaired the boiler?")
    estimate = compare_keyless(memory, [item], [method]).trials[0, 0].first_prompt.tokens
    _, model = sit(memory, begin(memory, [item], [method]), YUSUF)
    assert estimate == pytest.approx(estimate_request_tokens(model.requests[0]), rel=0.03)


def test_the_suggested_cap_sees_the_run_through(memory):
    run = begin(memory, [WHO, WHERE], judge=MODEL)
    outlook = forecast(memory, run.plan, {MODEL: PRICED_CHOICE})
    assert [line.name for line in outlook.lines] == [f"full-context · {MODEL}", f"judging · {MODEL}"]
    assert ledger.calls_in(memory._archive) == []
    run, _ = sit(memory, run, YUSUF, verdict(True), TAVIRA, verdict(True), cap=outlook.cap)
    assert run.state.finished


def test_a_run_stores_no_key_and_nothing_from_the_archive(memory):
    model = ScriptedModel(
        citing("repaired", "Yusuf mended the boiler"),
        verdict(True),
        failing("refusal"),
        failing("rejected"),
        choice=ModelChoice("openai", PRICED_CHOICE.name, api_key="sk-hidden"),
    )
    run, _ = sit(memory, begin(memory, [WHO, WHERE, WHO], judge=MODEL), model=model)
    assert (run.done, run.state.stopped) == (2, f"A call to {MODEL} was rejected.")
    assert "boiler" not in stored(memory)
    assert "sk-hidden" not in stored(memory)


@pytest.mark.parametrize("kind", ["bad_key", "unreachable", "rate_limit", "budget", "timeout", "server_error"])
def test_an_outage_is_no_wrong_answer_and_resuming_pays_for_nothing_twice(memory, kind):
    run, _ = sit(memory, begin(memory, [WHO, WHERE]), YUSUF, failing(kind))
    assert (list(run.trials), run.state.finished) == ([(0, 0)], False)
    run, model = sit(memory, run, TAVIRA)
    assert (len(model.requests), run.state.finished, run.state.stopped) == (1, True, None)
    assert report_of(run).arms[0].score("f1").mean == 1


def test_an_answer_is_kept_when_its_judging_is_stopped(memory):
    run, _ = sit(memory, begin(memory, judge=MODEL), YUSUF, failing("unreachable"))
    assert run.done == 0
    run, model = sit(memory, run, verdict(True))
    assert json.loads(model.requests[0].turns[0].text) == {"question": WHO.text, "expected": "Yusuf", "answer": "Yusuf"}
    assert run.trials[0, 0].scores["judge"] == 1
    assert [call.purpose for call in ledger.calls_in(memory._archive)] == ["answering", "judging", "judging"]


def test_the_cap_holds_over_all_sittings(memory):
    run, model = sit(memory, begin(memory, [WHO, WHERE]), YUSUF, failing("unreachable"))
    just_short = most_request_tokens(model.requests[1]) + 256 + run.state.spent.tokens - 1
    run, model = sit(memory, run, cap=Cap(tokens=just_short))
    assert (model.requests, run.state.spent.tokens) == ([], 120)
    assert "cap" in run.state.stopped
    assert sit(memory, run, TAVIRA, cap=Cap(tokens=just_short + 1))[0].state.finished


def test_a_question_that_keeps_failing_by_itself_counts_as_wrong_but_a_dead_model_never_does(memory):
    dead = begin(memory)
    assert [sit(memory, dead, failing("rejected"))[0].done for _ in range(3)] == [0, 0, 0]
    run, _ = sit(memory, begin(memory, [WHO, WHERE]), YUSUF, failing("rejected"))
    run, _ = sit(memory, run, failing("rejected"))
    assert (run.state.finished, run.trials[1, 0].failure, run.trials[1, 0].scores["f1"]) == (True, "rejected", 0)


@pytest.mark.parametrize(
    ("answer", "failure"),
    [(failing("malformed"), "malformed"), (failing("too_long"), "too_long"), (lambda _: 1 / 0, "crash")],
)
def test_a_failure_is_wrong_even_where_the_local_answer_is_right(memory, answer, failure):
    items = [item_for("Who repaired the boiler?", "Yusuf"), item_for("Who won the regatta?", "not found")]
    run, _ = sit(memory, begin(memory, items, ["rag"], judge=MODEL), answer, answer)
    assert run.trials[0, 0].failure == failure
    assert run.trials[0, 0].scores == {"f1": 0, "contains": 0, "judge": 0, "gave_up": 0}
    assert run.trials[1, 0].scores == {"declined": 0}
    assert any("2 of 2" in note and "count as wrong" in note for note in report_of(run).notes)


def test_a_judge_without_a_verdict_is_reported(memory):
    run, _ = sit(memory, begin(memory, judge=MODEL), YUSUF, "Looks fine to me!")
    assert run.trials[0, 0].scores["judge"] == 0
    assert "The judge gave no verdict on 1 answer. Those count as wrong." in report_of(run).notes


def test_full_context_goes_last_is_cached_and_ignores_the_question_budget(memory, add):
    add(*[(f"2025-07-{day:02}T10:00", "Noor", f"Diary {day}: " + "rain again. " * 1000) for day in range(1, 13)])
    declines = ["NOT FOUND: nothing."] * 2
    _, model = sit(memory, begin(memory, [WHO, WHERE], ["full-context", "rag"]), *declines, YUSUF, TAVIRA)
    assert [request.turns[0].reused > 0 for request in model.requests] == [False, False, True, True]
    assert estimate_request_tokens(model.requests[-1]) > 30_000


@pytest.mark.parametrize("provider", ["openai", "anthropic", "compatible"])
def test_a_runs_bill_equals_the_ledger_through_a_retry(memory, provider):
    answers = [AssistantMessage("Yusuf [m4]"), AssistantMessage(verdict(True))]
    server = MockServer(provider, error(500), *(reply(provider, answer) for answer in answers))
    name = str(server.model.choice)
    run, _ = sit(memory, begin(memory, models=[name], judge=name), model=server.model, cap=Cap(tokens=10**6))
    arm, made = report_of(run).arms[0], ledger.calls_in(memory._archive)
    assert (arm.answering.calls, arm.judging.calls, len(made)) == (2, 1, 3)
    assert arm.answering.input_tokens + arm.judging.input_tokens == sum(call.usage.input_tokens for call in made)
    assert run.state.spent.tokens == sum(call.usage.input_tokens + call.usage.output_tokens for call in made) > 0
    assert KEY not in stored(memory)


def interrupt(_):
    raise KeyboardInterrupt


@pytest.mark.parametrize("ending", [failing("timeout"), failing("unreachable"), lambda _: 1 / 0, interrupt])
def test_what_a_run_says_it_spent_is_the_ledger_s_however_a_trial_ends(memory, ending):
    def check():
        stored_run, billed = runs.load_run(memory, run.id), TotalUsage.of(ledger.calls_in(memory._archive))
        report = report_of(stored_run)
        assert dict(report.total) == pytest.approx(dict(billed))
        assert float(stored_run.state.spent.usd) == pytest.approx(billed.priced_usd + billed.up_to_usd)
        assert f"tokens, {cost_in_words(billed)}." in spending_in_words(stored_run, report).partition(" Of that")[0]
        assert sum(int(row["Calls"]) for row in cost_table(stored_run, report)) == billed.calls
        sheet = list(csv.DictReader(io.StringIO(export_trials(memory, stored_run).decode("utf-8-sig"))))
        paid = sum(float(row[name]) for row in sheet for name in ("cost_usd", "judging_cost_usd"))
        assert paid == pytest.approx(billed.priced_usd)
        assert sum(float(row["unknown_up_to_usd"]) for row in sheet) == pytest.approx(billed.up_to_usd)

    def ends(request):
        under_way.append((runs.load_run(memory, run.id), TotalUsage.of(ledger.calls_in(memory._archive))))
        return ending(request) if callable(ending) else ending

    run, under_way = begin(memory, [WHO], ["auto"], judge=MODEL), []
    with suppress(KeyboardInterrupt):
        sit(memory, run, calls("search", query="boiler", reason="To see."), ends)
    check()
    # As a process that was killed during the call would have left them.
    assert dict(report_of(under_way[0][0]).total) == pytest.approx(dict(under_way[0][1]))
    assert sit(memory, run, "Yusuf [m4]", verdict(True))[0].state.finished
    check()


def test_the_cheapest_is_named_over_the_questions_that_all_got_through(memory):
    searches, answer = calls("search", query="boiler", reason="To see."), "Yusuf [m4]"
    run = begin(memory, [WHO, WHO], ["auto", "full-context"])
    run, _ = sit(memory, run, searches, answer, failing("refusal"), answer, answer)
    assert cheapest_in_words(run, Scale.of(report_of(run), None)) == (
        "full-context is the cheapest, at $0.0002 a question. auto costs 2.0 times as much. "
        "It counts only the 1 question that each got through."
    )


def test_a_keyless_table_prices_as_many_questions_as_it_counts(memory):
    run = compare_keyless(memory, [WHO, WHERE, WHO], ["rag"])
    (row,), model = cost_table(run, report_of(run)), run.plan.priced_for[0]
    prompts = [trial.first_prompt for trial in run.trials.values()]
    assert (row["Questions"], row["Estimated prompt tokens"]) == ("3", f"≈ {sum(one.tokens for one in prompts):,}")
    assert row[f"Estimate, {model}"] == f"≈ {dollars(sum(one.usd[model] for one in prompts))}"


@pytest.mark.parametrize("filters", [Filters(), Filters(speakers="Marek")])
def test_an_answer_s_baselines_are_of_the_prompts_that_they_would_send(memory, filters):
    trace = memory.ask(WHO.text, filters=filters)
    for one in alternatives(memory, trace, count_prompts(memory, trace.id).result(), PRICED_CHOICE):
        memory.ask(WHO.text, method=one.method, filters=filters, model=(model := ScriptedModel("NOT FOUND: no.")))
        sent = Usage(input_tokens=estimate_request_tokens(model.requests[0]), output_tokens=REPLY_TOKENS)
        assert one.tokens == pytest.approx(sent.input_tokens + REPLY_TOKENS, rel=0.03)
        assert float(one.usd) == pytest.approx(float(price_of(PRICED_CHOICE, sent)), rel=0.03)
    assert len(ledger.calls_in(memory._archive)) == 2


def test_baselines_that_were_counted_during_an_import_are_counted_again_after_it(memory):
    (receipt := memory.engine.archive.folder.parent / "receipt.png").write_bytes(screenshot("Plumber " * 6))
    memory.ingest(receipt, quick=True)
    trace = memory.ask(WHO.text)
    early = count_prompts(memory, trace.id).result()["full-context"]
    memory.work.run()
    assert count_prompts(memory, trace.id).result()["full-context"] > early


def test_construction_is_an_estimate_until_a_model_has_built_the_memory(memory):
    def lines():
        run, _ = sit(memory, begin(memory, [item_for("Who repaired the boiler?")], ["auto", "rag"]), YUSUF, YUSUF)
        report = report_of(run)
        return [(c.name, c.start, c.estimated) for c in curves(run, report, Scale.of(report, None))]

    guess = pytest.approx(memory.estimate_build(PRICED_CHOICE).cost_usd, rel=0.01)
    assert lines() == [("auto", 0, False), ("auto + model-built memory", guess, True), ("rag", 0, False)]
    paid = memory.build(ScriptedModel(*["{}"] * 9), max_usd=1).usage.cost_usd
    assert lines() == [("auto", pytest.approx(paid), False), ("rag", 0, False)]


def test_the_break_even_is_the_first_count_that_is_cheaper():
    built, whole = Curve(0, "built", 100, 1, False), Curve(1, "whole", 0, 11, False)
    assert (built.overtakes(whole), whole.overtakes(built)) == (11, None)


def test_the_export_reads_answers_from_traces_and_runs_no_formula(memory):
    run, _ = sit(memory, begin(memory), citing("repaired", "=Yusuf"))
    (row,) = csv.DictReader(io.StringIO(export_trials(memory, run).decode("utf-8-sig")))
    assert (row["answer"], row["f1"], row["input_tokens"], row["model"]) == ("'=Yusuf [1]", "1.0", "100", MODEL)
    assert row["outcome"] == "answer"
    assert list(row)[6:8] + list(row)[-3:] == ["answer", "failure", "seconds", "outcome", "unknown_up_to_usd"]


def test_deleting_a_run_takes_its_traces_and_leaves_the_ledger(memory):
    own = memory.ask("Who repaired the boiler?")
    run, _ = sit(memory, begin(memory), YUSUF)
    runs.delete_run(memory, run.id)
    with pytest.raises(ThreadbackError, match="no question"):
        memory.trace(run.trials[0, 0].trace_id)
    assert (stored(memory), len(ledger.calls_in(memory._archive)), memory.trace(own.id).id) == ("[]", 1, own.id)


def test_a_run_is_worked_on_in_one_place_at_a_time(memory):
    run = begin(memory)
    with runs.claimed(memory, run.id), pytest.raises(ThreadbackError, match="another tab"):
        sit(memory, run, YUSUF)


def test_an_answer_forgotten_before_its_judging_is_not_judged(memory):
    run, _ = sit(memory, begin(memory, judge=MODEL), YUSUF, failing("unreachable"))
    memory.forget(message=memory.trace(run.trials[0, 0].trace_id).evidence[0].id)
    run, model = sit(memory, run)
    assert (run.state.finished, model.requests, "judge" in run.trials[0, 0].scores) == (True, [], False)


def test_the_time_left_follows_this_sittings_pace(memory, monkeypatch):
    model, told = ScriptedModel(YUSUF, TAVIRA, YUSUF), []
    monkeypatch.setattr("memory_core.evaluation.runner.perf_counter", lambda: 120 * len(model.requests))
    run = begin(memory, [WHO, WHERE, WHO])
    runner = Runner(memory, run.plan, [model], PLENTY)
    runner.on_progress = lambda: told.append(runner.progress()[1])
    run_comparison(memory, runner, run.id)
    assert "Answering: 1 of 3 trials, about 4 minutes left" in told
