import random

import pytest

from memory_core.evaluation.intervals import bootstrap, wilson
from memory_core.evaluation.plan import Item
from memory_core.evaluation.scoring import answer_scores, chosen_letter


@pytest.mark.parametrize(
    ("answer", "expected", "f1", "contains"),
    [
        ("The greyhounds.", "a greyhound", 1, 1),
        ("7 May 2023", "May 7, 2023", 1, 1),
        ("May 2023", "7 May 2023", 0.8, 0),
        ("It cost $2,500.00", "2500", 0.5, 1),
        ("13", "3", 0, 0),
        ("", "Yusuf", 0, 0),
        ("", "?", 0, 0),
    ],
)
def test_f1_and_containment(answer, expected, f1, contains):
    assert answer_scores(Item(text="?", expected=expected), answer) == {"f1": pytest.approx(f1), "contains": contains}


@pytest.mark.parametrize(
    ("answer", "letter"),
    [
        ("B", "B"),
        ("**C.** A red one", "C"),
        ("(A) since D is wrong", "A"),
        ("A red one, so the answer is D.", "D"),
        ("A is right", "A"),
        ("A red one", None),
        ("A or B", None),
        ("A, B", None),
        ("E", None),
    ],
)
def test_the_chosen_letter(answer, letter):
    assert chosen_letter(answer, "ABCD") == letter


def test_wilson_matches_the_textbook():
    assert wilson([1] * 8 + [0] * 2) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_the_bootstrap_is_repeatable_and_near_the_normal_interval():
    source = random.Random(1)
    values = [source.random() for _ in range(400)]
    low, high = bootstrap(values)
    assert (low, high) == bootstrap(values[::-1])
    assert high - low == pytest.approx(2 * 1.96 * (1 / 12 / 400) ** 0.5, rel=0.1)


def test_a_few_equal_scores_do_not_claim_certainty():
    assert bootstrap([1.0] * 3) == pytest.approx((0.4385, 1), abs=1e-4)
