"""Questions of a file in which each message has an amount of its own. The right values are worked out by pandas."""

import random
from datetime import datetime, timedelta

import pandas as pd
import pytest

from memory_core import Memory
from tests.archives import ENCODERS


def case(number, chance):
    opened = datetime(2024, 9, 1, 8) + timedelta(hours=chance.randrange(24 * 280))
    shared = {"Case ID": f"C-{number}", "Office": chance.choice(["Leeds", "York", "Hull"])}
    shared["Under warranty"] = chance.choice(["yes", "yes", "no"])
    for step in range(chance.randrange(1, 5)):
        shared |= {"Shift": ["Early", "Late"][step % 2], "Tonnes": 10 + number if step == number % 3 else None}
        yield shared | {
            "Sent": opened + timedelta(minutes=step),
            "Author": chance.choice(["Odile Marsh", "Tunde Bello", "Vera Kos"]),
            "Message": "Looked at the pump again.",
            "Labour (min)": chance.randrange(5, 90),
            "Parts cost (GBP)": chance.randrange(1, 200),
            "kg_lifted": 3 * number + step,
            "incident_travel_cost": number,
            "pump_title": ["Aquamax", "Borely", "Cascade"][number % 3],
            "pump_type": "Sump" if number % 3 else "Well",
            "Case fee (GBP)": 50 + number,
            "Fitter ID": f"F-{number % 7}",
            "Fitter status": "Active" if number % 7 < 4 else "Retired",
            "Visit score": (number + step) % 6 or None,
        }


_chance = random.Random(1)
M = pd.DataFrame(row for number in range(60) for row in case(number, _chance))
CASES, LABOUR, COST = M.groupby("Case ID"), M["Labour (min)"], M["Parts cost (GBP)"]
COVERED, QUARTER = M["Under warranty"] == "yes", M.Sent.dt.to_period("Q")

VALUES = {
    "How many hours of labour in total for Leeds?": LABOUR[M.Office == "Leeds"].sum() / 60,
    "Average labour in seconds": LABOUR.mean() * 60,
    "How many minutes of labour in total?": LABOUR.sum(),
    "How many cases took more than 2 hours of labour in total?": (CASES["Labour (min)"].sum() > 120).sum(),
    "How many cases had a total parts cost over £300?": (CASES["Parts cost (GBP)"].sum() > 300).sum(),
    "How many offices had parts costs above £5,000 altogether?": (COST.groupby(M.Office).sum() > 5000).sum(),
    "In total, how many messages had a parts cost over £100?": (COST > 100).sum(),
    "How many cases had more than one author?": (CASES.Author.nunique() > 1).sum(),
    "How many kilos in total for York?": M.kg_lifted[M.Office == "York"].sum(),
    "How many weights were over 100 kg?": (M.kg_lifted > 100).sum(),
    "How many messages gave 2 stars or less?": (M["Visit score"] <= 2).sum(),
    "What is the average star rating?": M["Visit score"].mean(),
    "Of the ratings, what percentage were 2 or below?": 100 * (M["Visit score"].dropna() <= 2).mean(),
    'How many messages mention "broken pump"?': 0,
    "How many cases never got a reply?": (CASES.Author.nunique() == 1).sum(),
    "Who commented the most on Leeds cases?": M[M.Office == "Leeds"].Author.value_counts().max(),
    "Which pump has the most messages?": M.pump_title.value_counts().max(),
    "How many active fitters are there?": M[M["Fitter status"] == "Active"]["Fitter ID"].nunique(),
    "Labour for the Leeds office, all in": LABOUR[M.Office == "Leeds"].sum(),
    "How many messages are in all my chats?": len(M),
    "What percentage of cases are out of warranty?": 100 * (CASES["Under warranty"].first() == "no").mean(),
    "How much of the total parts cost was warranty work, as a percentage?": 100 * COST[COVERED].sum() / COST.sum(),
}
GROUPS = {
    "How many messages came in 2024, and how many in 2025?": M.groupby(M.Sent.dt.year).size(),
    "Show message volume for January, February and March": M.groupby(M.Sent.dt.month).size()[[1, 2, 3]],
    "Total tonnes on Early vs Late": M.groupby("Shift").Tonnes.sum(),
    "Did total labour go up or down from Q1 to Q2?": LABOUR.groupby(QUARTER).sum()["2025Q1":],
    "Split the labour between warranty and non-warranty work": LABOUR.groupby(COVERED).sum(),
    "Split the labour between Leeds and York": LABOUR.groupby(M.Office).sum()[["Leeds", "York"]],
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    M.to_csv(folder / "export.csv", index=False)
    with Memory(folder / "archive", _encoders=ENCODERS) as memory:
        memory.ingest(folder / "export.csv", quick=True)
        yield memory


@pytest.mark.parametrize(("question", "value"), VALUES.items())
def test_one_figure(cases, question, value):
    trace = cases.ask(question)
    assert trace.value == pytest.approx(value, abs=0.051), trace.answer


@pytest.mark.parametrize("question", GROUPS)
def test_a_figure_for_each_group(cases, question):
    lines = cases.ask(question).answer.splitlines()
    figures = [float(line.rpartition(": ")[2].split()[0].replace(",", "")) for line in lines if line.endswith("]")]
    assert sorted(figures) == sorted(GROUPS[question]), lines


@pytest.mark.parametrize(
    "question", ["How many messages mention repairing a pump?", "How many cases had more than 500 people?"]
)
def test_a_count_of_none_that_shows_only_a_misreading_is_not_stated(cases, question):
    trace = cases.ask(question)
    assert (trace.found, trace.value) == (False, None), trace.answer


def test_what_a_column_is_the_amount_of_is_not_counted_by_adding_it_up(cases):
    assert cases.ask("How many incidents in Leeds?").value is None


def test_headings_and_dates_as_salesforce_and_jira_write_them(tmp_path):
    rows = M.assign(Sent=M.Sent.dt.strftime("%d/%b/%y %I:%M %p"), Hours=LABOUR // 15 / 4)
    rows["Quote"] = 100 * CASES.ngroup()
    headings = {
        "Case ID": "Claim Number",
        "Message": "Note Body",
        "Author": "Created By: Full Name",
        "Sent": "Worklog Date",
        "Office": "Claim: Office",
        "Under warranty": "Claim: Under Warranty",
        "Shift": "Note: Shift",
        "Hours": "Hours logged",
        "Quote": "Custom field (Quote GBP)",
    }
    rows[[*headings]].rename(columns=headings).to_csv(tmp_path / "export.csv", index=False)
    claims = rows.groupby("Case ID").first()
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as memory:
        assert memory.ingest(tmp_path / "export.csv", quick=True).added == len(M)
        for question, value in {
            "How many Leeds claims are there?": (claims.Office == "Leeds").sum(),
            "How many messages did Vera Kos write in 2025?": ((M.Author == "Vera Kos") & (M.Sent > "2025")).sum(),
            "How many claims had over 90 minutes logged in total?": (rows.groupby("Case ID").Hours.sum() > 1.5).sum(),
            "What do the quotes add up to, excluding Hull claims?": claims.Quote[claims.Office != "Hull"].sum(),
        }.items():
            assert memory.ask(question).value == value, question


def test_a_conversation_s_amount_is_not_added_to_both_sides(cases):
    assert "more than once" in cases.ask("Total case fee on Early vs Late").answer
