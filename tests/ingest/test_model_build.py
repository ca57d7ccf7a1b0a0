import json
import threading

import pytest

from memory_core import ModelChoice, ThreadbackError
from memory_core.graph.cues import branches_to
from memory_core.llm import AssistantMessage, ModelError, Reply, Usage, estimate_request_tokens
from tests.archives import FLAT, screenshot, texts
from tests.llm.wire import PROVIDERS, MockServer, reply
from tests.scripted import PRICED_CHOICE, ScriptedModel

EPISODES = 6
LOCAL = ModelChoice("compatible", "small", "http://localhost:11434/v1")


@pytest.fixture(autouse=True)
def one_episode_a_call(monkeypatch):
    monkeypatch.setattr("memory_core.ingest.model_batches.LEAST_TOKENS_PER_CALL", 1)


def notes(events=(), facts=(), aliases=()):
    return json.dumps({"events": events, "facts": facts, "aliases": aliases})


def event(turn, statement, date="", cues=()):
    return {"turn": turn, "statement": statement, "date": date, "tag": "naming", "cues": cues, "topic": "new cat"}


class Reader:
    """Uses every output token that it is allowed, which is what a cap must withstand."""

    def __init__(self, choice=PRICED_CHOICE, before=lambda text: None, counted=True):
        self.choice, self.before, self.counted, self.read = choice, before, counted, []

    def complete(self, request):
        self.before(request.turns[0].text)
        self.read.append(request.turns[0].text.splitlines()[1])
        usage = Usage(input_tokens=600, output_tokens=request.max_output_tokens)
        return Reply(AssistantMessage(notes()), usage if self.counted else None)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_episode_becomes_statements_dates_cues_facts_and_topics(memory, add, provider):
    add(*FLAT[:3])
    fact = {"turn": 3, "person": "Ines Rocha", "aspect": "pets", "value": "Pepper", "exclusive": True}
    answer = notes([event(3, "Ines named her feline companion Pepper.", "2024-12", ["feline companion"])], [fact])
    report = memory.build(MockServer(provider, reply(provider, answer)).model, max_tokens=10_000)
    assert (report.messages, report.usage.calls, report.error, memory.status().pending) == (3, 1, None, 0)

    trace = memory.ask("What is the feline companion?")
    assert (trace.evidence[0].text, str(*trace.evidence[0].happened)) == ("Pepper, obviously.", "December 2024")
    with memory._archive.session() as session:
        branches = branches_to(session, [3])
    assert ("feline companion", "naming") in {(branch.cue.label, branch.tag.label) for branch in branches}
    assert "new cat" in [node.label for node in memory.graph.find("cat")]
    facts = memory.graph.facts(memory.graph.subjects()[0])
    assert [(fact.aspect, fact.value) for fact in facts] == [("pets", "Pepper"), ("home", "Porto")]


def test_notes_that_point_to_no_real_turn_are_dropped(memory, add):
    add(*FLAT[:3])
    events = [event(turn, "A unicorn arrived.", cues=["unicorn"]) for turn in (0, -1, 4)]
    events.append(event(1, "Ines has a flat.", "2025-13-45"))
    aliases = [{"turn": 1, "name": "Nessa", "person": "Ines Rocha"}]
    report = memory.build(ScriptedModel(f"```json\n{notes(events, aliases=aliases)}\n```"), max_usd=1)
    assert (report.dropped, report.failed_calls) == (4, 0)
    assert memory.graph.find("unicorn") == memory.graph.find("Nessa") == []
    trace = memory.ask("flat")
    assert (texts(trace)[0], trace.evidence[0].happened) == (FLAT[0][2], [])


def test_the_estimate_calls_nothing_and_covers_only_what_is_unread(memory, add):
    add(*FLAT)
    add(FLAT[0], conversation="Other")
    model = Reader()
    estimate = memory.estimate_build(model)
    assert (estimate.messages, estimate.calls, model.read) == (len(FLAT) + 1, EPISODES + 1, [])
    assert estimate.cost_usd > 0
    assert memory.estimate_build(LOCAL).cost_usd is None
    by_claude = memory.estimate_build(ModelChoice("anthropic", "claude-sonnet-5-5"))
    assert by_claude.input_tokens == pytest.approx(1.3 * estimate.input_tokens, rel=0.01)
    memory.build(model, max_usd=1, conversation="Chat")
    assert memory.estimate_build(model).messages == 1


@pytest.mark.parametrize("cap", [{"max_tokens": 9000}, {"max_usd": 0.03}])
def test_the_cap_holds_and_the_next_run_pays_only_for_the_rest(memory, add, cap):
    add(*FLAT)
    model = Reader()
    first = memory.build(model, **cap)
    assert first.capped
    assert 0 < first.usage.calls < EPISODES
    assert first.usage.input_tokens + first.usage.output_tokens <= cap.get("max_tokens", 10**9)
    assert first.usage.cost_usd <= cap.get("max_usd", 1)
    second = memory.build(model, max_usd=1)
    assert (first.messages + second.messages, len(model.read), len(set(model.read))) == (len(FLAT), EPISODES, EPISODES)
    assert memory.build(model, max_usd=1).usage.calls == 0


def test_a_server_that_reports_no_usage_cannot_slip_past_the_cap(memory, add):
    add(*FLAT)
    assert memory.build(Reader(LOCAL, counted=False), max_tokens=9000).capped


def test_tiny_episodes_share_a_call_but_conversations_never_do(memory, add, monkeypatch):
    monkeypatch.setattr("memory_core.ingest.model_batches.LEAST_TOKENS_PER_CALL", 400)
    add(*FLAT)
    add(FLAT[0], conversation="Other")
    assert memory.estimate_build(LOCAL).calls == 2


def test_calls_run_at_the_same_time(memory, add):
    add(*FLAT)
    pair = threading.Barrier(2, timeout=30)
    assert memory.build(Reader(before=lambda text: pair.wait()), max_usd=1).messages == len(FLAT)


def test_a_malformed_reply_is_billed_and_costs_only_its_episode(memory, add):
    add(*FLAT)
    model = ScriptedModel(*[lambda request: "Sure!" if "boiler" in request.turns[0].text else notes()] * EPISODES)
    report = memory.build(model, max_usd=1)
    assert (report.failed_calls, report.messages, report.usage.input_tokens) == (1, len(FLAT) - 2, 100 * EPISODES)
    assert memory.estimate_build(model).messages == 2


def test_a_bad_key_ends_the_run(memory, add):
    def refuse(text):
        raise ModelError("bad_key", "The key was refused.")

    add(*FLAT)
    report = memory.build(Reader(before=refuse), max_usd=1)
    assert (report.error, report.messages) == ("The key was refused.", 0)
    assert report.usage.calls < EPISODES


@pytest.mark.parametrize(
    ("choice", "arguments", "message"),
    [
        (PRICED_CHOICE, {}, "needs a cap"),
        (LOCAL, {"max_usd": 1}, "unpriced"),
        (PRICED_CHOICE, {"max_usd": 1, "conversation": "Nope"}, "No conversation"),
    ],
)
def test_a_run_that_cannot_be_bounded_or_placed_is_refused(memory, choice, arguments, message):
    with pytest.raises(ThreadbackError, match=message):
        memory.build(Reader(choice), **arguments)


def paid(source, written):
    return {"source": source, "kind": "payment", "values": [
        {"attribute": "payee", "written": written[0], "type": "text"},
        {"attribute": "amount", "written": written[1], "type": "money"},
    ]}  # fmt: skip


def test_a_model_turns_prose_into_a_table_and_cannot_invent_a_value(memory, add):
    add(
        *(
            (None, "Ana", f"I paid the {trade} £{sum_}.")
            for trade, sum_ in (("plumber", 180), ("roofer", 95), ("vet", 40))
        )
    )
    records = [paid(1, ("plumber", "£180")), paid(2, ("roofer", "£95")), paid(3, ("vet", "£400"))]
    report = memory.build(ScriptedModel(json.dumps({"records": records})), target="tables", max_usd=1)
    (table,) = memory.tables()
    assert [row.value("amount").number for row in table.rows if row.value("amount")] == [180, 95]
    assert report.dropped == 1
    assert [memory.estimate_build(LOCAL, target=target).messages for target in ("tables", "graph")] == [0, 3]


@pytest.mark.parametrize("send_images", [False, True])
def test_images_are_sent_only_when_allowed_and_are_priced_beforehand(memory, tmp_path, monkeypatch, send_images):
    monkeypatch.setattr("memory_core.ingest.model_batches.LEAST_TOKENS_PER_CALL", 400)
    for number in range(6):
        (tmp_path / f"{number}.png").write_bytes(screenshot(f"Ticket {number}"))
    memory.ingest(*tmp_path.glob("*.png"))
    model = ScriptedModel(*['{"records": []}'] * 2)
    estimate = memory.estimate_build(model, target="tables", send_images=send_images)
    memory.build(model, target="tables", send_images=send_images, max_usd=1)
    assert sorted(len(request.turns[0].images) for request in model.requests) == ([2, 4] if send_images else [0, 0])
    assert estimate.input_tokens == sum(map(estimate_request_tokens, model.requests))


def test_a_cap_of_the_estimates_reserve_lets_the_largest_call_through(memory, add):
    add(("2025-01-06T09:00", "Noor", "Much ado. " * 500))
    estimate = memory.estimate_build(PRICED_CHOICE)
    assert memory.build(Reader(), max_tokens=estimate.reserve_tokens - 1).capped
    assert memory.build(Reader(), max_tokens=estimate.reserve_tokens, max_usd=estimate.reserve_usd).messages == 1


@pytest.mark.parametrize("target", ["graph", "tables"])
def test_a_long_message_is_sent_and_estimated_whole(memory, add, target):
    add(("2025-01-01T10:00", "Ana", text := "It cost $5. " * 1000 + "The end."), quick=True)
    model = ScriptedModel(notes() if target == "graph" else json.dumps({"records": []}))
    estimate = memory.estimate_build(model, target=target)
    assert memory.build(model, target=target, max_usd=1).messages == 1
    assert text in model.requests[0].turns[0].text
    assert estimate.input_tokens == pytest.approx(estimate_request_tokens(model.requests[0]), rel=0.01)
