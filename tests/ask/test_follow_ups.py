import pytest

from memory_core import Filters, ThreadbackError
from memory_core.ask.follow_up import leans_on_another
from tests.archives import FLAT
from tests.scripted import ScriptedModel

ORDERS = [
    ("2025-03-01T10:00", "Noor", "Shop: Keel\nOrder: K-1\nTotal: €10.00"),
    ("2025-04-01T10:00", "Noor", "Shop: Oarhouse\nOrder: O-2\nTotal: €20.00"),
    ("2025-04-09T10:00", "Noor", "Shop: Keel\nOrder: K-3\nTotal: €5.00"),
]
READINGS = [
    ("How much did I spend in March?", "and in April?", "How much did I spend in April?"),
    ("How much did I spend in March?", "What about April", "How much did I spend in April?"),
    ("How much did I spend?", "in April?", "How much did I spend in April?"),
    ("How much did I spend?", "and by shop?", "How much did I spend by shop?"),
    ("How much did I spend per month?", "by shop", "How much did I spend by shop?"),
    ("How much did I spend at Keel in April?", "and Oarhouse?", "How much did I spend at Oarhouse in April?"),
    ("How much did I spend?", "and at Keel?", "How much did I spend at Keel?"),
    ("Which order had the highest total?", "and the lowest?", "Which order had the lowest total?"),
    ("How many messages did Marek send in May?", "and Noor?", "How many messages did Noor send in May?"),
    ("How many messages mention wifi?", "and from Marek?", "How many messages mention wifi from Marek?"),
    ("How many messages mention wifi in May?", "how about boiler?", "How many messages mention boiler in May?"),
    ("How many messages mention wifi?", "Who mentions it most?", "Who mentions wifi most?"),
    ("3月の合計はいくら？", "4月は？", "4月の合計はいくら？"),
    ("三月一共花了多少钱？", "那四月呢？", "四月一共花了多少钱？"),
    ("Who repaired the boiler?", "Where did he retire to?", "Where did Yusuf retire to?"),
    ("Who repaired the boiler?", "and how much did it cost?", "how much did the boiler cost?"),
    ("Where does Noor live?", "What about Marek?", "Where does Marek live?"),
    ("Who repaired the boiler in March?", "And last week?", "Who repaired the boiler last week?"),
    ("Where does Ines Rocha live?", "What is her kitten called?", "What is Ines Rocha's kitten called?"),
    ("Who repaired the boiler?", "When did Noor adopt her greyhound?", "When did Noor adopt her greyhound?"),
    ("Who repaired the boiler?", "What is the wifi password?", "What is the wifi password?"),
]
NEW_SUBJECTS = [
    "What about the wedding deposit?",
    "How about the dinner in June?",
    "And the kettle?",
    "What about Marek's new job?",
    "For whom was the cake?",
    "How long does it take to get to the airport?",
    "What made her change her mind?",
    "結婚式は？",
]
WHOLE_QUESTIONS = [
    "Who lost his keys?",
    "Who has her passport?",
    "When did the plumber say he would come?",
    "What did my sister say about her job?",
    "Which customer said she was unhappy?",
    "Did anyone say they were late?",
    "Who said they would come?",
    "What does Maya like most about her job?",
    "How long does it typically take us to respond?",
    "What are these conversations about?",
    "最も忙しかった月は？",
    "When did it rain?",
    "Was it cold in March?",
    "What time is it?",
    "Is it safe to swim?",
    "Who could not make it?",
    "In March who paid?",
    "Just curious, who writes most?",
    "Last order?",
    "What was in the box that got wet?",
    "How many messages are there?",
    "Who writes more than Noor?",
    "What did I buy this month?",
    "谁买了吉他？",
    "彼氏の名前を教えて",
    "それぞれの合計を教えて",
]
LEANING = ["Why?", "Tell me more", "Are you sure?", "Who else?", "Who paid for that repair?", "Where do they live?"]


@pytest.fixture
def flat(memory, add):
    add(*FLAT)
    add(*ORDERS, conversation="Shop")
    return memory


def test_a_follow_up_is_read_as_a_whole_question(flat):
    read = [(first, typed, flat.ask(typed, follows=flat.ask(first).id).question) for first, typed, _ in READINGS]
    assert read == READINGS


@pytest.mark.parametrize(
    "first", ["Who repaired the boiler?", "How much did I spend at Keel in April?", "Who writes most?"]
)
def test_a_new_subject_is_asked_as_it_stands(flat, first):
    earlier, unchanged = flat.ask(first), [*NEW_SUBJECTS, *WHOLE_QUESTIONS]
    assert [flat.ask(typed, follows=earlier.id).question for typed in unchanged] == unchanged


def test_a_follow_up_is_told_from_a_new_question_by_its_words():
    follow_ups = [*LEANING, *(typed for _, typed, whole in READINGS if typed != whole)]
    assert [typed for typed in [*WHOLE_QUESTIONS, *follow_ups] if leans_on_another(typed)] == follow_ups


def test_a_person_is_not_put_where_the_question_named_none_or_two(flat):
    for first in ("Who repaired the boiler?", "What did Noor tell Ines?"):
        assert flat.ask("What about Marek?", follows=flat.ask(first).id).question == "What about Marek?"


def test_follow_ups_build_on_each_other_and_keep_their_filters(flat):
    first = flat.ask("How much did I spend in March?", filters=Filters(conversations="Shop"))
    second = flat.ask("and in April?", follows=first.id)
    third = flat.ask("and at Keel?", follows=second.id)
    assert [trace.value for trace in (first, second, third)] == [10, 25, 5]
    assert (flat.trace(third.id).follow_up, third.follows, third.filters) == ("and at Keel?", second.id, first.filters)
    assert not flat.ask("and in March?", follows=third.id, filters=Filters()).filters


def test_a_model_sees_the_earlier_exchange_its_evidence_and_what_was_typed(flat):
    first = flat.ask("Who repaired the boiler?", model=ScriptedModel("Yusuf [m4]."))
    flat.ask("Where did he retire to?", follows=first.id, model=(model := ScriptedModel("Tavira [m8].")))
    prompt = model.requests[0].turns[0].text
    assert 'Asked "Who repaired the boiler?", answered "Yusuf."' in prompt
    assert ("[m4]" in prompt, prompt.endswith("Question: Where did he retire to?")) == (True, True)


def test_a_forgotten_or_unknown_question_gives_no_context(flat):
    first = flat.ask("Who repaired the boiler?")
    flat.forget(message=4)
    assert flat.ask("Where did he retire to?", follows=first.id).question == "Where did he retire to?"
    with pytest.raises(ThreadbackError, match="no question"):
        flat.ask("and?", follows=10**20)


def test_a_pronoun_goes_to_a_person_before_another_name(flat):
    (noor,) = flat.search("retired").ids
    first = flat.ask("Who told us of Yusuf?", model=ScriptedModel(f"The news of Tavira came from Noor [m{noor}]."))
    assert flat.ask("What did she adopt?", follows=first.id).question == "What did Noor adopt?"
    first = flat.ask("Who repaired the boiler?", model=ScriptedModel("It was Yusuf [m4]. That is what Marek said."))
    assert flat.ask("Where did he retire to?", follows=first.id).question == "Where did Yusuf retire to?"


def test_a_thread_gathers_what_comes_after_follows_or_revises_and_keeps_its_costs_when_forgotten(backend, flat):
    first = flat.ask("Who repaired the boiler?", model=ScriptedModel("Yusuf [m4]."))
    apart = flat.ask("How many messages are there?")
    second = flat.ask("How many messages are there in May?", after=first.id)
    third = flat.ask("and in June?", follows=second.id)
    revised = flat.answers.revise(third, third.query)
    flat.forget(message=4)
    turns = flat.answers.thread(third.id)
    assert [turn.id for turn in turns] == [first.id, second.id, third.id, revised.id]
    assert (turns[0].calls, [turn.id for turn in flat.answers.thread(apart.id)]) == (first.calls, [apart.id])


def test_a_watcher_is_given_each_step_with_its_hops_and_changes_nothing(flat):
    seen = []
    watched, alone = flat.ask("Who repaired the boiler?", on_trace=seen.append), flat.ask("Who repaired the boiler?")
    assert [len(trace.steps) for trace in seen] == list(range(1, len(watched.steps) + 1))
    assert 4 in [node.message_id for node in seen[0].nodes] and seen[0].steps[0].hops
    assert (watched.nodes, [step.hops for step in watched.steps]) == (alone.nodes, [step.hops for step in alone.steps])
