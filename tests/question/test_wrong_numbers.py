"""Small archives on which a plausible reading gives a wrong number."""

import pytest

from tests.archives import screenshot, write_chat

BILLS = [
    ("2025-03-01T10:00", "Ana", "Paid to: Keel\nReference: K-101\nAmount: $30.00"),
    ("2025-03-02T10:00", "Ben", "Paid to: Oarhouse\nReference: K-202\nAmount: $60.00"),
    ("2025-03-03T10:00", "Ana", "Paid to: Keel\nReference: K-303\nAmount: $12.00"),
    ("2025-03-04T10:00", "Cy", "Lovely trip, everyone."),
]


@pytest.fixture
def load(memory, tmp_path):
    def load(*lines):
        (path := tmp_path / "export.csv").write_text("\n".join(lines), encoding="utf-8")
        memory.ingest(path)
        return memory

    return load


def lines(trace):
    return [line.partition(" [")[0] for line in trace.answer.splitlines()[1:-1]]


@pytest.mark.parametrize("question", ["What is the median first response time?", "What is the busiest hour?"])
def test_dates_without_times_of_day_give_no_minutes_or_hours(load, question):
    turns = [("Buyer", "customer", "Where is my parcel?"), ("Odile", "agent", "On its way.")]
    rows = [f"{n},2025-03-1{n},{who},{role},{text}" for n in range(6) for who, role, text in turns]
    trace = load("ticket,date,author,role,text", *rows).ask(question)
    assert (trace.found, trace.value) == (False, None), trace.answer


def test_posts_that_nobody_answers_have_no_response_time(load):
    rows = [f"2025-03-01T10:{n:02},stranger{n},Post number {n} about my flight" for n in range(40)]
    trace = load("time,author,text", *rows).ask("What is the average response time?")
    assert (trace.found, trace.value) == (False, None), trace.answer


def test_to_share_a_photo_is_to_send_it(memory, tmp_path):
    (folder := tmp_path / "in").mkdir()
    senders = ["Tess", "Ben", "Tess"]
    turns = [(f"2025-03-0{n}T10:00", who, "Look", f"{n}.png") for n, who in enumerate(senders, 1)]
    for n in (1, 2, 3):
        (folder / f"{n}.png").write_bytes(screenshot(f"Beach {n}"))
    write_chat(folder / "chat.jsonl", [*turns, ("2025-03-09T10:00", "Tess", "No more.")])
    memory.ingest(folder)
    assert memory.ask("How many photos did Tess share?").value == 2


def test_a_word_that_no_row_has_is_not_answered_from_another_record(memory, add):
    add(*((f"2025-03-0{n}T10:00", "Ana", f"Order: K-{n}01\nTotal savings: ${n}.50") for n in (1, 2, 3)))
    trace = memory.ask("How much did we pay the plumber?")
    assert (trace.found, trace.value) == (False, None), trace.answer


def test_money_that_came_in_is_not_spending(memory, add):
    paid = [("Keel", "-$30.00"), ("Salary", "+$2,000.00"), ("Oarhouse", "-$12.00"), ("Keel refund", "+$5.00")]
    add(
        *(
            (f"2025-03-0{n}T10:00", "Ana", f"Description: {what}\nAmount: {sum_}")
            for n, (what, sum_) in enumerate(paid, 1)
        )
    )
    trace = memory.ask("How much did I spend?")
    assert trace.value == 42, trace.answer


def test_what_i_spent_is_given_by_payer_until_it_is_known_who_i_am(memory, add):
    add(*BILLS)
    trace = memory.ask("How much did I spend?")
    assert (trace.value, lines(trace)) == (None, ["Ana: 42.00 USD", "Ben: 60.00 USD"])
    memory.set_owner("Ana")
    assert [memory.ask(f"How much did {who} spend?").value for who in ("I", "we")] == [42, 102]


def test_one_table_s_sum_is_not_stated_as_all_that_was_spent(memory, add):
    orders = [f"Order number: A-{n}00\nShop: Oxbow\nTotal: ${n}0.00" for n in (1, 2, 3)]
    transfers = [f"Paid to: Gas {n}\nAmount: ${n}.00\nMethod: transfer" for n in (1, 2, 3)]
    add(*((f"2025-0{month}-10T10:00", "Ana", text) for month, text in zip("345567", orders + transfers, strict=True)))
    trace = memory.ask("How much did I spend?")
    assert (trace.outcome, trace.value) == ("not_sure", None)
    assert ": 60.00 USD." in trace.answer and ": 6.00 USD." in trace.answer
    named = [memory.ask(f"How much did I spend in {table.name}?").value for table in memory.tables()]
    assert (memory.ask("How much did I spend in March?").value, sorted(named)) == (10, [6, 60])


def test_those_who_paid_nothing_owe_their_part(memory, add):
    add(*BILLS)
    answer = memory.ask("Who owes whom?").answer
    assert all(debt in answer for debt in ("Cy owes Ben: 26.00 USD", "Cy owes Ana: 8.00 USD")), answer


def test_a_month_without_rows_is_not_looked_for_before_the_archive(memory, add):
    add(*BILLS)
    trace = memory.ask("How much did we spend in July?")
    assert ("Nothing is from “July”" in trace.answer, trace.value) == (True, None), trace.answer


def test_a_figure_that_rests_on_doubtful_dates_says_so(load):
    memory = load("time,author,text", *(f"0{n}/0{n + 1}/2025 10:00,Ana,Note {n}" for n in (1, 2, 3)))
    assert "3 doubtful dates" in memory.ask("How many messages per month?").answer


@pytest.fixture
def repairs(load):
    """Each job has three notes, of which every fourth job's first has a photo. Two fitters take most jobs alone."""
    fitters, rows = ["Ama Boateng", "Ivo Petrov", "Lena Fuchs"], []
    for job in range(24):
        for step, kind in enumerate(["Visit", "Parts", "Visit" if job % 3 else "Invoice"]):
            who, photo = fitters[job % 2 if step or job % 6 else 2], "no" if step or job % 4 else "yes"
            status, area = "Rejected" if job < 6 else "Done", ["Roof", "Boiler"][job % 2]
            role = "apprentice" if who == fitters[2] else "master"
            when = f"2025-03-{job + 1:02} {9 + 5 * step}:00"
            rows.append(
                f"J-{100 + job},{when},{who},{area},{kind},Looked over part {job}{step} again.,{status},{photo},{role}"
            )
    return load("Job No,Logged,Fitter,Area,Kind,Note,Status,Photo,Role", *rows[:-1])


def test_a_log_is_counted_by_its_jobs_and_its_people(repairs):
    values = {
        "What percentage of jobs were rejected?": 25,
        "How many jobs have no photo?": 18,
        "How many jobs have no invoice note?": 16,
        "How many masters have written notes?": 2,
        "What percent of notes go up after 6pm?": 32.4,
        "Which master wrote the fewest notes?": 32,
        "What share of notes are about parts, going by kind?": 33.8,
        "How many jobs were started by a master?": None,
        "How many contacts were for parts?": 24,
        "How many contacts were not for parts?": 47,
        "How many fitters never wrote an invoice note?": None,
    }
    assert {question: repairs.ask(question).value for question in values} == values


def test_two_people_and_two_kinds_give_four_figures(repairs):
    trace = repairs.ask("For Ama Boateng and Ivo Petrov, how many parts notes and invoice notes did each write?")
    assert sorted(point.number for point in trace.computations[-1].charts[0].points) == [4, 4, 12, 12]


def test_a_payment_counts_in_its_own_month_and_not_in_its_ticket_s(load):
    steps = [("03", "Buyer", 5), ("04", "Odile", 20)]
    rows = [f"{n},2025-{month}-1{n} 10:00,{who},Noted,{paid + n}" for n in range(6) for month, who, paid in steps]
    assert load("ticket,time,author,text,PAID_AMT", *rows).ask("What was the total paid in April?").value == 135


def test_no_word_that_says_what_is_counted_is_passed_over(load):
    rows = [
        f"{n // 2 if n < 8 else n},2025-0{3 + n % 2}-1{n} 10:00,{['Ana', 'Ben', 'Ben'][n % 3]},Well said {n},{n},2,{n}0"
        for n in range(10)
    ]
    memory = load("thread_id,time,author,comment,likes,hours_spent,fee_gbp", *rows)
    values = {
        "How many commenters are there?": 2,
        "Which commenter got the most likes?": 27,
        "What does the comment count look like?": 10,
        "How many hours were logged in March?": 10,
        "How many threads have just a single comment?": 2,
        "How many threads have more than £100 in fees?": None,
    }
    assert {question: memory.ask(question).value for question in values} == values
    assert lines(memory.ask("Did likes go up or down from March to April?"))[:2] == ["March 2025: 20", "April 2025: 25"]


def test_rows_are_called_what_their_date_is_of_and_are_not_their_kinds(load):
    kinds = ["Meal", "Bath"]
    rows = [f"2025-03-1{n} 10:00,Ama Boateng,{kinds[n % 2]},{kinds[n % 2]},All was well on day {n}." for n in range(8)]
    memory = load("Visit Date,Carer,Visit Type,Task Type,Note", *rows)
    assert [memory.ask(f"How many {what}?").value for what in ("visits", "visit types", "tasks")] == [8, 2, None]


def test_a_bar_in_a_name_is_part_of_it(memory, add):
    speakers = ["Noor | Support"] * 4 + ["Noor"] * 3 + ["Marek"] * 2
    add(*((f"2025-01-01T10:0{minute}", name, f"Line {minute}") for minute, name in enumerate(speakers)))
    trace = memory.ask("How many messages did Noor | Support write?")
    assert (trace.value, "is “Noor | Support”" in trace.answer) == (4, True)
    assert memory.ask("How many messages did Noor | Support or Marek write?").value == 6
    assert memory.ask("How many messages did Noor or Marek write?").value == 5
