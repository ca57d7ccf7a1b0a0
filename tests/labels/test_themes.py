import csv
import io
import json
from collections import Counter
from datetime import date

import pytest

from memory_core import Filters, Memory, Scan, ThreadbackError
from memory_core.labels import sampling
from memory_core.question.themes import ThemeQuestion, read_theme_question
from tests.desk import labeller
from tests.labels.shop import SUBJECTS, subject_of, teach, ticket, write_shop
from tests.scripted import ScriptedModel
from tests.upkeep.contents import run
from tests.upkeep.test_forget import leaks

SIZES = Counter(map(subject_of, range(120)))


def given(memory, name="theme"):
    rows = csv.DictReader(io.StringIO(memory.labels.csv(name).decode("utf-8-sig")))
    return {int(row["conversation"].split()[1]): row["label"] for row in rows}


def theme_of(memory, subject):
    (name,) = {label for number, label in given(memory).items() if number < 120 and subject_of(number) == subject}
    return name


def test_tickets_are_grouped_by_what_the_customer_wanted_and_named_in_their_words(backend, shop):
    found = shop.themes.find()
    assert (found.per, found.rows, found.fit_none) == ("conversation", 120, 0)
    assert {theme.name: theme.count for theme in found.themes} == {theme_of(shop, one): n for one, n in SIZES.items()}
    assert [one for one in SUBJECTS if one not in theme_of(shop, one).lower()] == []
    assert [theme.name for theme in found.themes if theme.trend == "rising"] == [theme_of(shop, "password")]
    assert (found.period, len(found.periods), sum(found.themes[0].over_time)) == ("week", 18, found.themes[0].count)
    assert found.periods[0] == date(2026, 1, 5)
    typical = shop.labels.rows("theme", theme_of(shop, "lamp"), 3).values()
    assert [one.text[:8] for one in typical] == ["The lamp"] * 3


def test_rows_beyond_the_sample_and_later_imports_join_and_a_new_subject_fits_none(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLED_ROWS", 80)
    shop.themes.find()
    strange = [
        turn | {"text": "Zebra xylophone quartz"} if "lamp" in turn["text"] else turn for turn in ticket(300, "lamp")
    ]
    shop.ingest(
        write_shop(
            tmp_path / "later.jsonl", (), [*ticket(200, "lamp"), *strange, *ticket(0), ticket(0)[3] | {"text": "Done."}]
        )
    )
    labels = given(shop)
    assert (labels[200], labels[300], labels[0]) == (theme_of(shop, "lamp"), "none", theme_of(shop, "parcel"))
    assert (shop.themes.current().rows, shop.themes.current().ungrouped) == (122, 0)


def test_one_day_s_burst_is_no_trend(memory, tmp_path):
    burst = [turn | {"time": "2026-06-01T09:00"} for number in range(90, 105) for turn in ticket(number, "password")]
    memory.ingest(write_shop(tmp_path / "shop.jsonl", range(48), burst))
    assert [theme.count for theme in memory.themes.find().themes if theme.trend == "rising"] == []
    trace = memory.ask("Which themes are growing?")
    assert (trace.outcome, trace.read_everything, trace.scan) == ("not_sure", True, None)


def test_themes_are_found_within_the_filters_and_say_so(shop):
    found = shop.themes.find(filters=Filters(until=date(2026, 3, 31)))
    assert (found.rows, len(found.themes)) == (86, 4)
    assert "found among only 86 of the 120 conversations" in found.note
    assert shop.themes.current().fit_none == SIZES["password"]


def test_every_change_is_undone_newest_first_even_across_an_import(backend, shop, tmp_path):
    shop.themes.find()
    lamp, parcel, states = theme_of(shop, "lamp"), theme_of(shop, "parcel"), []
    changes = [
        lambda: shop.labels.rename("theme", lamp, "=<b>Breakage"),
        lambda: shop.labels.merge("theme", parcel, "=<b>Breakage"),
        lambda: shop.themes.split("=<b>Breakage"),
        lambda: shop.labels.correct(
            "theme", next(iter(shop.labels.rows("theme", theme_of(shop, "invoice"), 1))), "Odd"
        ),
        lambda: shop.themes.find(count=2),
    ]
    for change in changes:
        states.append(given(shop))
        change()
        assert given(shop) != states[-1]
    assert (len(set(states[2].values())), len(set(states[3].values()))) == (4, 5)
    assert "'=<b>Breakage" in states[1].values()
    shop.ingest(write_shop(tmp_path / "later.jsonl", (), ticket(200, "lamp")))
    for state in reversed(states):
        shop.labels.undo("theme")
        assert {number: label for number, label in given(shop).items() if number != 200} == state
    assert (given(shop)[200], shop.labels.last_change("theme")) == (lamp, None)


def test_going_from_conversations_to_messages_can_be_undone_too(shop):
    shop.themes.find()
    shop.labels.rename("theme", theme_of(shop, "lamp"), "Breakage")
    before = given(shop)
    assert shop.themes.find(per="message").rows == 480
    shop.labels.undo("theme")
    assert (shop.themes.current().per, given(shop)) == ("conversation", before)


def test_a_name_that_would_lose_a_theme_is_refused(shop):
    shop.themes.find()
    shop.labels.rename("theme", theme_of(shop, "invoice"), "Bills")
    for name in ("", "None", "x" * 41, "BILLS"):
        with pytest.raises(ThreadbackError, match=r"already|needs a name"):
            shop.labels.rename("theme", theme_of(shop, "lamp"), name)


def test_the_theme_is_a_column_like_any_other(backend, shop):
    shop.themes.find()
    only = Filters(fields={"Theme": theme_of(shop, "lamp").upper()})
    assert (
        len(list(shop.search("sorry", filters=only)))
        == shop.ask("How many tickets?", filters=only).value
        == SIZES["lamp"]
    )
    assert theme_of(shop, "lamp") in shop.browser.field_choices()["theme"]
    assert "grouped automatically" in shop.ask("How many tickets per theme?").answer
    with pytest.raises(ThreadbackError, match="No value of “theme”"):
        shop.search("sorry", filters=Filters(fields={"theme": "Nothing"}))


def test_the_first_question_about_themes_finds_them_and_no_model_is_paid(shop):
    model = ScriptedModel()
    trace = shop.ask("What were the main topics in April?", model=model)
    assert (trace.found, model.requests, trace.read_everything) == (True, [], True)
    assert trace.answer.splitlines()[1].startswith(f"{theme_of(shop, 'password')}: 13 (43%)")
    assert ("April 2026" in trace.answer.splitlines()[0], "grouped automatically" in trace.answer) == (True, True)
    assert shop.ask("What were the main topics in 2019?").answer_kind == "not_found"
    assert {one.time.month for one in trace.evidence} == {4}
    rising = shop.ask("Which themes are growing?")
    assert [line.partition(":")[0] for line in rising.answer.splitlines()[1:-1]] == [theme_of(shop, "password")]


def test_what_people_say_of_a_subject_is_grouped_or_listed(shop):
    shop.themes.find()
    shop.labels.rename("theme", theme_of(shop, "lamp"), "Lamps")
    grouped, listed = (
        shop.ask("What are people saying about the lamp?"),
        shop.ask("What do customers say about the depot?"),
    )
    assert grouped.answer.startswith(f"{SIZES['lamp']} conversations have the theme “Lamps”")
    assert {one.text[:8] for one in grouped.evidence} == {"The lamp"}
    assert (listed.found, all("depot" in one.text for one in listed.evidence)) == (True, True)


def test_an_archive_that_outgrows_its_themes_gets_new_ones_unless_the_user_has_shaped_them(memory, tmp_path):
    def grow(numbers, subject):
        memory.ingest(write_shop(tmp_path / f"{subject}.jsonl", (), [t for n in numbers for t in ticket(n, subject)]))
        return memory.ask("What are the main topics?").answer

    memory.ingest(
        write_shop(
            tmp_path / "shop.jsonl", range(6), [t for n in range(8, 38) for t in ticket(n, ["lamp", "parcel"][n % 2])]
        )
    )
    memory.themes.find()
    assert "password" in grow(range(100, 140), "password").splitlines()[1].partition(":")[0].lower()
    memory.labels.rename("theme", memory.themes.current().themes[0].name, "Logins")
    answer = grow(range(200, 240), "voucher")
    assert ("Logins" in answer, "found among only 76 of the 116 conversations" in answer) == (True, True)


def test_a_conversation_keeps_its_theme_and_its_mark_when_an_agent_s_turn_comes_or_goes(shop, tmp_path):
    shop.themes.find()
    before, marks = given(shop), teach(shop)[-1].marks
    closing = [ticket(n)[3] | {"time": "2026-08-01T09:00", "text": "Closing this now."} for n in range(120)]
    shop.ingest(write_shop(tmp_path / "closing.jsonl", (), closing))
    assert (given(shop), shop.labels.teach("breakage").marks) == (before, marks)
    answer = shop.ask("What are the main topics?", as_of=date(2026, 7, 1)).answer
    assert f"{theme_of(shop, 'lamp')}: {SIZES['lamp']} " in answer
    shop.forget(source="closing.jsonl")
    assert (given(shop), shop.labels.teach("breakage").marks) == (before, marks)


def test_messages_that_all_say_the_same_are_one_theme_and_no_map(memory, tmp_path):
    same = [ticket(0)[2] | {"conversation": f"Ticket {n}", "speaker": f"Buyer {n}"} for n in range(30)]
    memory.ingest(write_shop(tmp_path / "same.jsonl", (), same))
    assert [theme.count for theme in memory.themes.find().themes] == [30]
    with pytest.raises(ThreadbackError, match="too few different messages"):
        memory.themes.map()
    with pytest.raises(ThreadbackError, match="within a theme"):
        memory.themes.find(filters=Filters(fields={"theme": memory.themes.current().themes[0].name}))


def test_a_file_s_own_column_answers_before_the_themes(memory, tmp_path):
    turns = [turn | {"Theme": subject_of(number)} for number in range(40) for turn in ticket(number)]
    memory.ingest(write_shop(tmp_path / "shop.jsonl", (), turns))
    assert (memory.ask("What are the top themes?").query.group_by, memory.themes.current()) == ("Theme", None)
    memory.themes.find()
    assert (memory.themes.column, memory.ask("How many tickets per theme?").query.group_by) == (
        "automatic theme",
        "Theme",
    )


def test_too_little_to_group_is_said_and_stores_nothing(memory, tmp_path):
    memory.ingest(write_shop(tmp_path / "shop.jsonl", range(8)))
    with pytest.raises(ThreadbackError, match="It takes 20 conversations"):
        memory.themes.find()
    assert (memory.ask("What are the main topics?").found, memory.themes.current()) == (False, None)


def test_a_scan_called_theme_keeps_its_name_and_its_labels(shop):
    shop.scan(Scan(name="theme", question="What is the theme?"), labeller(), max_usd=1)
    shop.themes.find()
    assert (shop.themes.column, set(given(shop).values()), len(shop.scans())) == ("automatic theme", {"none"}, 1)


def test_a_model_names_the_themes_in_one_priced_call_that_can_be_undone(shop):
    before = [theme.name for theme in shop.themes.find().themes]
    names = [
        {"theme": n, "name": name} for n, name in enumerate(["Late, lost", "Faults", "faults", "none", "Logins"], 1)
    ]
    model = ScriptedModel(json.dumps({"names": names}))
    assert (shop.estimate_naming(model).calls, model.requests) == (1, [])
    report = shop.name_themes(model, max_usd=1)
    assert {theme.name for theme in shop.themes.current().themes} == {"Late lost", "Faults", *before[2:4], "Logins"}
    assert "2 themes got no usable name" in report.summary()
    assert "Buyer" not in model.requests[0].turns[0].text
    shop.labels.undo("theme")
    assert [theme.name for theme in shop.themes.current().themes] == before


def test_forgetting_reaches_a_theme_s_name_its_undo_and_its_answers(backend, shop, tmp_path):
    secret = [
        turn | {"text": turn["text"].replace("The lamp", "The quillfeather lamp")} for turn in ticket(200, "lamp")
    ]
    shop.ingest(write_shop(tmp_path / "secret.jsonl", (), secret))
    shop.themes.find()
    shop.labels.rename("theme", theme_of(shop, "lamp"), "Quillfeather")
    shop.labels.rename("theme", "Quillfeather", "Quillfeather faults")
    shop.ask("What are the main topics?")
    shop.ask("What were the main topics in January?")
    shop.forget(source="secret.jsonl")
    assert leaks(shop, ["quillfeather"]) == set()
    assert (theme_of(shop, "lamp"), shop.labels.last_change("theme")) == ("Theme 1", None)


def test_a_conversation_that_lost_a_message_is_grouped_again(shop):
    shop.themes.find()
    shop.forget(message=next(iter(shop.search("sorry"))).id)
    assert (shop.themes.current().ungrouped, given(shop)[0]) == (0, theme_of(shop, "parcel"))


def test_the_commands_find_count_export_and_delete(stand_in_models, tmp_path):
    where = "--archive", tmp_path / "archive"
    run("ingest", write_shop(tmp_path / "shop.jsonl"), *where)
    found = json.loads(run("themes", "--per", "message", *where, "--json").stdout)
    assert (len(found["themes"]), found["fit_none"]) == (5, 360)
    rows = list(csv.DictReader(io.StringIO(run("labels", "theme", *where, "--csv").stdout.lstrip("\ufeff"))))
    assert (len(rows), rows[0]["labelled_by"], "source_id" in rows[0]) == (480, "automatic grouping", True)
    assert found["themes"][0]["name"] in run("themes", "--saved", *where).stdout
    assert json.loads(run("labels", *where, "--json").stdout)[0]["counts"]["none"] == 360
    run("labels", "theme", "--delete", *where)
    assert "There is no label" in run("labels", "theme", *where).stderr


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("What is this archive about?", ThemeQuestion("topics")),
        ("What do people complain about most?", ThemeQuestion("complaints")),
        ("What do customers complain about with the tracking page?", ThemeQuestion("complaints", "tracking page")),
        ("What are people saying about parking?", ThemeQuestion("saying", "parking")),
        ("客户抱怨最多的是什么？", ThemeQuestion("complaints")),
        ("What do people from Canada complain about most?", None),
        ("What was the theme of the party?", None),
        ("What are the top 3 topics?", ThemeQuestion("topics", top=3)),
        ("What were the top five complaints?", ThemeQuestion("complaints", top=5)),
        ("Which topics are declining?", ThemeQuestion("rising", is_falling=True)),
        ("Who complains most?", None),
        ("What share of tickets ask to cancel?", None),
        ("What are the main reasons people cancel?", None),
        ("What are the least common topics?", None),
        ("What do people not complain about?", None),
        ("What do agents complain about?", None),
        ("What did I talk about?", None),
        ("What day of the week do people get in touch most?", None),
        ("How many complaints mention delivery?", None),
    ],
)
def test_a_question_about_themes_loses_no_word_that_narrows_it(question, asked):
    assert read_theme_question(question) == asked


def test_complaints_are_told_from_other_themes_by_the_real_models(tmp_path):
    wordings = [
        "My sofa arrived with a torn {}, this is not acceptable",
        "Could I book a fitting in your showroom on {} please?",
        "The {} is overcharged again, you took my money twice",
    ]
    fillers = [
        "arm cushion cover seam back corner lining base",
        "Monday Tuesday Wednesday Thursday Friday Saturday Sunday holidays",
        "bill invoice payment account card subscription balance statement",
    ]
    texts = [wording.format(word) for wording, words in zip(wordings, fillers, strict=True) for word in words.split()]
    turns = [{"conversation": f"Ticket {n}", "speaker": f"Buyer {n}", "text": text} for n, text in enumerate(texts)]
    with Memory(tmp_path / "archive") as memory:
        memory.ingest(write_shop(tmp_path / "shop.jsonl", (), turns))
        trace = memory.ask("What do people complain about most?")
        assert len(memory.themes.current().themes) == 3
    assert sorted(int(one.conversation.split()[1]) // 8 for one in trace.evidence) == [0, 2]
