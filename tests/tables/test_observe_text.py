from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.tables.observe import observe_text

HIVE = {"Hive": "3", "Weight": "41.5 kg", "Queen seen": "yes"}


def written(text):
    records = [record for record in observe_text(text, date(2026, 5, 4)) if not record.left_out]
    assert all(text[slice(*o.span)] == o.value.written for record in records for o in record.observations)
    return [{o.attribute: o.value.written for o in record.observations} for record in records]


@pytest.mark.parametrize(
    "text",
    [
        "Hive: 3, Weight: 41.5 kg, Queen seen: yes",
        "Hive: 3 Weight: 41.5 kg Queen seen: yes",
        "Hive : 3 | Weight : 41.5 kg | Queen seen : yes.",
        "Hive=3; Weight=41.5 kg; Queen seen=yes",
        "Hive：3，Weight：41.5 kg，Queen seen：yes",
        "Hive: 3\r\nWeight: 41.5 kg\r\nQueen seen: yes\r\n",
        "Hive: 3\rWeight: 41.5 kg\rQueen seen: yes",
        "Hive:\u00a03\n\nWeight:\t41.5 kg\n\nQueen seen: yes",
        "Inspection:\n- **Hive:** 3\n- **Weight:** 41.5 kg\n- **Queen seen:** yes",
        "1. Hive: 3\n2. Weight: 41.5 kg (a record!)\n3. Queen seen: yes",
        "Back from the field. Hive: 3, Weight: 41.5 kg 🐝, Queen seen: yes\nSee you later",
        "Inspection: Hive: 3, Weight: 41.5 kg, Queen seen: yes",
        "Hive: 3, Weight: 41.5 kg, Mites: -, Queen seen: yes\nNote: they were calm and the new frames are nearly drawn",
    ],
)
def test_one_entry_however_it_is_typed(text):
    assert written(text) == [HIVE]


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ("体重：62kg　歩数：8000", [{"体重": "62kg", "歩数": "8000"}]),
        ("体重:62kg歩数:8000", [{"体重": "62kg", "歩数": "8000"}]),
        ("店铺：面馆，金额：３８元。", [{"店铺": "面馆", "金额": "３８元"}]),
        ("temp=21.5 hum=40%", [{"temp": "21.5", "hum": "40%"}]),
        ("Weight: 62 kg", [{"Weight": "62 kg"}]),
        ("Start: 9:30, Fee: $1,200, Day: May 2, 2026", [{"Start": "9:30", "Fee": "$1,200", "Day": "May 2, 2026"}]),
        ("Pen: 1, Eggs: 9\nPen: 2, Eggs: 4", [{"Pen": "1", "Eggs": "9"}, {"Pen": "2", "Eggs": "4"}]),
        (
            "Van: red, Driver: Ines, State: loaded",
            [{"Van": "red", "Driver": "Ines", "State": "loaded"}],
        ),
    ],
)
def test_other_entries(text, records):
    assert written(text) == records


@pytest.mark.parametrize(
    "text",
    [
        "Note: bring 2 jars",
        "Reminder: 5 pm",
        "We meet at 10:30, the score was 3:1 :)",
        "Here's what it costs: $40",
        "See https://example.org/a?size=3&page=2",
        "```\nwidth: 30\nheight: 40\n```",
        "plot(width=30, height=40)",
        "1. **Water early:** Roots take up more before the sun is up.\n2. **Mulch:** Spread 5 cm of bark on a bed.",
        "A rough budget follows. " * 20 + "\nTrain: $40\nHostel: $90",
    ],
)
def test_ordinary_chat_has_no_records(text):
    assert written(text) == []


def test_a_label_tells_how_to_read_its_value():
    (record,) = observe_text("Order no: 5521, Mass (kg): 4, Fee (EUR): 12, Due: 5/23", date(2026, 5, 4))
    assert [(o.value.type, o.value.number, o.value.unit, o.value.day) for o in record.observations] == [
        ("text", None, None, None),
        ("number", Decimal(4), "kg", None),
        ("money", Decimal(12), "EUR", None),
        ("date", None, None, date(2026, 5, 23)),
    ]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*":=：,， \n　*-.(", "Hive", "体重", "3", "4 kg", "$5", "🐝"]), max_size=16).map("".join)
)
def test_every_value_points_at_its_own_text(text):
    assert all(written(text))
