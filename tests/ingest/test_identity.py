"""The cases that decide what is the same chat and the same message, and how a later export mends an earlier one."""

import json
from datetime import datetime, timedelta

import pytest

from memory_core import ReadOptions
from memory_core.ingest import jobs
from tests.ingest.exports import (
    START,
    Said,
    chatgpt,
    chats,
    earlier,
    log,
    messenger,
    preview,
    slack,
    store,
    table,
    talk,
    telegram,
    texts_of,
    ticket,
    transcript,
    whatsapp,
)
from tests.readers.samples import write, zipped
from tests.readers.test_telegram_html import div, page, sent
from tests.upkeep.contents import findings, run

DESK = "conversation,speaker,time,text"
FIRSTS = [Said(month, datetime(2026, month, 1, 10), "Ana", f"Meter reading {month} is in") for month in (2, 3, 4)]
THANKS = Said(5, datetime(2026, 4, 15, 10), "Bo", "Thank you")
DAY_FIRST, MONTH_FIRST = "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"


def test_an_edit_is_counted_and_found_only_in_its_latest_wording(memory):
    texts = ["Item: hotel, Total: $4000", "Item: taxi, Total: $30", "Item: lunch, Total: $20"]
    chat = [said._replace(text=text) for said, text in zip(talk(3), texts, strict=True)]
    for version, total in ((chat, 4050), ([chat[0].reworded("Item: hostel, Total: $400"), *chat[1:]], 450)):
        store(memory, telegram(version))
        memory.work.run()
        assert memory.ask("What is the sum of total?").value == total
    assert (len(memory.search("hotel")), earlier(memory), findings(memory)) == (0, [[texts[0]]], [])


@pytest.mark.parametrize("app", [log, ticket, messenger])
def test_a_message_that_is_written_anew_needs_no_mark(memory, app):
    chat = talk(3)
    for version in (chat, [chat[0]._replace(text="Cancelled, sorry"), *chat[1:]]):
        store(memory, app(version))
    assert (chats(memory), earlier(memory)) == (texts_of(version), [[chat[0].text]])


def test_an_edited_prompt_replaces_its_branch_in_either_order(memory):
    old = [(0, "Hi"), (1, "Hello"), (60, "It cost $4000"), (61, "Dear"), (90, "Yes"), (91, "Sorry")]
    new = [*old[:2], (900, "It cost $400"), (901, "Cheap")]
    for id_, versions in {"a": (old, new, old), "b": (new, old)}.items():
        for version in versions:
            store(memory, chatgpt(id_, *version))
    assert chats(memory) == [[text for _, text in new]] * 2


@pytest.mark.parametrize(
    ("name", "rows", "conversations"),
    [
        ("desk-tue.csv", ["1001,Agent,2026-03-03 09:00,It is on its way"], 2),
        ("export.csv", ["1001,Agent,2026-03-03 09:00,It is on its way"], 2),
        ("south.csv", ["1001,Customer,2026-04-01 10:00,Password reset", "1001,Agent,2026-04-01 10:02,Sent"], 3),
        ("south.csv", ["1001,Customer,2026-03-02 10:00,My parcel is lost", "1003,Customer,2026-03-02 12:00,Hi"], 4),
    ],
)
def test_a_ticket_goes_on_in_its_own_desk_only(memory, name, rows, conversations):
    monday = ["1001,Customer,2026-03-02 10:00,My parcel is late", "1002,Customer,2026-03-02 11:00,Wrong size"]
    for file in [("desk-mon.csv", "\n".join([DESK, *monday])), (name, "\n".join([DESK, *rows]))] * 2:
        store(memory, file)
    assert (memory.status().messages, memory.status().conversations) == (2 + len(rows), conversations)


def test_a_crowd_with_one_greeting_is_known_again_without_comparing_all(memory, monkeypatch):
    monkeypatch.setattr("memory_core.ingest.identity.known.MOST_HOLDERS", 2)
    greeting = talk(4, "greeting")
    calls = [greeting + talk(2, f"order {n}") for n in range(8)]
    files = [transcript(call, f"call {n}") for n, call in enumerate(calls)]
    store(memory, *files[:2])
    store(memory, transcript([*greeting, *greeting[:2]], "unoriginal"), *files[2:])
    monkeypatch.setattr("memory_core.ingest.identity.known.MOST_HOLDERS", 1)
    calls[0] += talk(1, "postscript")
    assert store(memory, transcript(calls[0]), files[1], transcript([*greeting, *greeting[:2]])).added == 1
    assert chats(memory) == texts_of(*calls, [*greeting, *greeting[:2]])


@pytest.mark.parametrize("app", [log, ticket])
def test_another_date_order_adds_no_copies_and_the_latest_choice_holds(memory, app):
    file = app(FIRSTS, form=DAY_FIRST)
    store(memory, file, date_order="mdy")
    report = store(memory, file, date_order="dmy")
    assert (report.added, chats(memory, "time")) == (0, [[said.time for said in FIRSTS]])
    assert "had other times for 3 messages" in report.files[0].remarks()[0]


@pytest.mark.parametrize("order", [1, -1])
def test_an_export_that_settles_the_date_order_mends_the_other(memory, order):
    for part in [FIRSTS, [*FIRSTS[1:], THANKS]][::order]:
        store(memory, log(part, form=DAY_FIRST))
    memory.work.run()
    assert chats(memory, "time") == [[said.time for said in [*FIRSTS, THANKS]]]
    assert (memory.ask("How many messages in March 2026?").value, findings(memory)) == (1, [])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("old", "new", "last"),
    [
        ("%m/%d/%Y, %H:%M", "%d/%m/%Y, %H:%M", 18),
        ("%d/%m/%Y, %H:%M", "%m/%d/%Y, %H:%M", 18),
        ("%m/%d/%Y, %H:%M", "%d/%m/%Y, %H:%M", 5),
        ("%y/%m/%d, %H:%M", "%d/%m/%Y, %H:%M", 18),
    ],
)
def test_a_phone_that_changed_its_way_of_writing_dates_exports_the_same_chat(memory, old, new, last, order):
    chat = talk(2, start=datetime(2025, 4, 2, 13), step=timedelta(hours=1))
    chat.append(Said(3, datetime(2025, 4, last, 9), "Ana", "Fired"))
    for part, form in [(chat[:2], old), (chat, new)][::order] * 2:
        store(memory, whatsapp(part, form=form))
    assert chats(memory, "time", "text") == [[(said.time, said.text) for said in chat]]


@pytest.mark.parametrize("app", [log, ticket])
@pytest.mark.parametrize("chosen", [None, "mdy"])
def test_a_new_way_of_writing_dates_holds_for_the_exports_that_it_does_not_overlap(memory, monkeypatch, app, chosen):
    monkeypatch.setattr("memory_core.ingest.identity.known.LOADED_WHOLE", 3)
    chat = talk(7, start=datetime(2026, 4, 2, 9), step=timedelta(hours=1))
    chat += [] if chosen else [THANKS._replace(id=8)]
    store(memory, app(chat[:3], form=MONTH_FIRST), date_order=chosen)
    store(memory, app(chat[1:6], form=MONTH_FIRST))
    store(memory, app(chat[3:], form=DAY_FIRST))
    assert chats(memory, "time") == [[said.time for said in chat]]


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 2, 0), (2, 1, 0)])
def test_an_order_that_shared_messages_showed_outlasts_an_export_that_has_none_of_them(memory, order):
    chat = [*talk(9, start=datetime(2026, 4, 2, 9), step=timedelta(hours=1)), THANKS._replace(id=10)]
    parts = [(chat[:4], MONTH_FIRST), (chat[1:7], DAY_FIRST), (chat[4:], DAY_FIRST)]
    for part, form in (parts[place] for place in order):
        store(memory, log(part, form=form))
    assert chats(memory, "time") == [[said.time for said in chat]]


@pytest.mark.parametrize("days", [1, 4])
def test_what_a_bot_says_every_day_is_no_sign_of_turned_dates(memory, days):
    starts = datetime(2026, 3, 5 - days, 9), datetime(2026, 4, 3, 9)  # One ends on 4 March, and one begins on 3 April.
    for start in starts:
        said = [(start + timedelta(days=n, hours=hour), text) for n in range(days) for hour, text in enumerate("ABC")]
        store(memory, log([Said(0, time, "Bot", text) for time, text in said], form=DAY_FIRST))
    assert memory.status().messages == 6 * days


@pytest.mark.parametrize("order", [1, -1])
def test_a_photo_that_one_export_has_without_its_caption_is_one_message_and_keeps_it(memory, order):
    chat = "14/03/2025, 10:10 - Ines: Look\n14/03/2025, 10:11 - Ines: {}\n14/03/2025, 10:12 - Tobias: Lovely\n"
    for photo in ["<Media omitted>", "IMG-20250314-WA0001.jpg (file attached)\nThe new glaze"][::order]:
        store(memory, ("WhatsApp Chat with Tobias.txt", chat.format(photo)))
    assert chats(memory, "text") == [["Look", "The new glaze", "Lovely"]]


def test_corrections_are_remembered_for_the_next_file_from_the_same_place(memory):
    def export(name, *days):
        rows = ((f"0{day}/04/2026 10:00", "Ana", "Kettle", f"It leaked on day {day}") for day in days)
        return name, table("Sent,From,Subject,Body", rows)

    store(memory, export("desk 1.csv", 2), date_order="mdy", time_zone="Asia/Tokyo", columns={"speaker": "Subject"})
    [file] = store(memory, export("desk 2.csv", 3)).files
    store(memory, export("other.csv", 5, 6))
    assert "Taken from an earlier export" in file.remarks()[0]
    assert [chat[0] for chat in chats(memory, "time", "utc_offset", "speaker")] == [
        (datetime(2026, 2, 4, 10), 9 * 3600, "Kettle"),
        (datetime(2026, 3, 4, 10), 9 * 3600, "Kettle"),
        (datetime(2026, 4, 5, 10), None, "Ana"),
    ]


def test_a_zone_that_is_given_later_reaches_the_stored_messages(memory):
    store(memory, whatsapp(talk(5)))
    assert store(memory, whatsapp(talk(6)[2:]), time_zone="Asia/Tokyo").added == 1
    assert chats(memory, "time", "utc_offset") == [[(said.time, 9 * 3600) for said in talk(6)]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_renamed_contact_is_one_speaker(memory, order):
    for part in [talk(8, names=("+44 7700 900123", "Bo")), talk(10)[4:]][::order]:
        store(memory, whatsapp(part))
    assert chats(memory, "speaker", "text") == [[(said.speaker, said.text) for said in talk(10)]]


@pytest.mark.parametrize("order", [1, -1])
def test_telegrams_two_forms_are_one_chat(memory, order):
    chat = talk(6, start=datetime(2025, 3, 4, 11, 6, 1), step=timedelta(seconds=1))
    html = page(*(sent(said.id, div("text", said.text), said.speaker) for said in chat[:4]))
    for file in [("messages.html", html), telegram(chat[1:])][::order] * 2:
        store(memory, file)
    assert chats(memory) == texts_of(chat)


def test_slack_has_each_persons_own_clock_and_mends_what_was_in_utc(memory):
    friday = talk(3, start=datetime(2026, 3, 14, 2), step=timedelta(minutes=1))
    users = [{"id": "UAna", "name": "Ana", "tz": "America/Los_Angeles"}, {"id": "UBo", "name": "Bo", "tz_offset": 3600}]
    export = {"channels.json": json.dumps([{"id": "C1", "name": "club"}]), "club/2026-03-13.json": slack(friday)[1]}
    store(memory, ("slack.zip", zipped(export)))
    assert store(memory, ("slack.zip", zipped(export | {"users.json": json.dumps(users)}))).added == 0
    [times] = chats(memory, "time")
    assert [f"{time:%a %H:%M}" for time in times] == ["Fri 19:00", "Sat 03:01", "Fri 19:02"]


def test_the_preview_says_what_is_new_and_stores_nothing(memory, tmp_path):
    store(memory, whatsapp(talk(5)))
    assert [file.new for file in preview(memory, whatsapp(talk(7)), whatsapp(talk(8))).files] == [2, 1]
    path = write(tmp_path / "chat.txt", whatsapp(talk(7))[1])
    assert "7 messages, 2 new" in run("preview", path, "--archive", memory._archive.folder).stdout
    assert memory.status().messages == 5


def test_an_import_whose_file_has_gone_is_known_to_be_partial(memory, tmp_path, monkeypatch):
    monkeypatch.setattr("memory_core.ingest.storing.BATCH", 3)
    path = write(tmp_path / "log.csv", log(talk(9, start=START))[1])
    jobs.queue_paths(memory._archive, [path], ReadOptions())
    with pytest.raises(ZeroDivisionError):
        jobs.run_job(memory._archive, jobs.unfinished_jobs(memory._archive)[0], lambda: 1 / 0)
    assert findings(memory) == []
    moved = path.rename(tmp_path / "moved.csv")
    for _ in ("before the job is taken up again", "after"):
        assert findings(memory) == [("files", "The import of log.csv was cut short.")]
        trace = memory.ask("How many messages?")
        assert (trace.value, trace.read_everything, "Read everything" in trace.coverage) == (3, False, False)
        memory.work.run()
    assert trace.notices == ["Only part of log.csv was imported. Import it again, or forget it."]
    assert memory.ingest(moved).added == 6
    assert (chats(memory), findings(memory)) == (texts_of(talk(9)), [])
    assert memory.ask("How many messages?").read_everything


def test_a_message_whose_time_was_not_understood_gets_it_and_is_not_doubled(memory):
    chat = talk(5)
    name, content = log(chat)
    store(memory, (name, content.replace(f"{chat[2].time:%Y-%m-%d}", "Someday")))
    assert [store(memory, log(chat)).added for _ in range(2)] == [0, 0]
    assert chats(memory, "time") == [[said.time for said in chat]]


@pytest.mark.parametrize(
    ("first", "second", "day", "conversations"),
    [
        ("Ana Agent", "Cy Agent", "03-03", 2),
        ("Customer Bo", "Cy Agent", "03-03", 2),
        ("Customer Agent", "User Bot", "03-03", 2),
        ("Ana Bo", "Cy", "05-03", 2),
        ("Ana Bo", "Cy", "03-03", 1),
        ("Customer Bo", "Di Customer", "03-03", 1),
        ("Ana Agent", "Ana Di", "05-03", 1),
    ],
)
def test_files_of_one_name_share_a_ticket_only_if_its_people_fit(memory, first, second, day, conversations):
    for date, speakers in (("03-02", first), (day, second)):
        rows = (f"1001,{name},2026-{date} 10:0{n},Turn {n} on {date}" for n, name in enumerate(speakers.split()))
        store(memory, ("tickets.csv", "\n".join([DESK, *rows])))
    assert memory.status().conversations == conversations
