import pytest

from memory_core.locations import DEFAULT_ARCHIVE
from memory_core.ui.shared import shell
from tests.archives import wait_until_idle
from tests.dashboard import named, press, ran, shown, visit
from tests.ingest.exports import chats, store, talk, texts_of, whatsapp

pytestmark = pytest.mark.usefixtures("fresh_server")
TICKETS = b"Sent;From;Subject;Body\n03/04/2025 09:00;Ana;Kettle;It leaks\n05/04/2025 10:00;Bo;Kettle;Send it back\n"
CHAT = b"03/04/2025, 09:00 - Cy: The boiler is cold\n"


def uploaded(*files):
    return ran(visit("pages/import.py").file_uploader[0].set_value([(*file, "text/plain") for file in files]))


def change(app, path, guess, value):
    return ran(app.selectbox(key=f"guess:{path}:{guess}").set_value(value))


def test_a_preview_stores_nothing_and_changed_guesses_reach_the_import():
    app = uploaded(("tickets.csv", TICKETS), ("chat.txt", CHAT))
    assert "2 speakers: Ana, Bo" in shown(app)
    assert "delimiter: semicolon" in shown(app)
    memory = shell.open_archive(DEFAULT_ARCHIVE)
    assert memory.imports() == []

    change(app, "tickets.csv", "date_order", "mdy")
    change(app, "tickets.csv", "column speaker", "Subject")
    change(app, "", "time_zone", "Asia/Tokyo")
    assert "4 Mar 2025 to 4 May 2025" in shown(app)
    press(app, "Import 3 messages")
    wait_until_idle(memory)
    found = {item.text: (item.speaker, item.time.isoformat()) for item in memory.ask("leaks boiler").evidence}
    assert found["It leaks"] == ("Kettle", "2025-03-04T09:00:00+09:00")
    assert found["The boiler is cold"] == ("Cy", "2025-04-03T09:00:00+09:00")


def test_a_changed_guess_outlives_another_file_but_not_its_own():
    app = change(uploaded(("tickets.csv", TICKETS)), "tickets.csv", "date_order", "mdy")
    both = [("tickets.csv", TICKETS, "text/plain"), ("chat.txt", CHAT, "text/plain")]
    assert "4 Mar 2025 to 4 May 2025" in shown(ran(app.file_uploader[0].set_value(both)))
    ran(app.file_uploader[0].set_value(both[1:]))
    assert "3 Apr 2025 to 5 Apr 2025" in shown(ran(app.file_uploader[0].set_value(both)))


def test_the_preview_counts_what_is_new_and_offers_to_let_the_forgotten_in():
    memory = shell.open_archive(DEFAULT_ARCHIVE)
    store(memory, whatsapp(talk(5)))
    memory.forget(message=[2, 3])
    name, text = whatsapp(talk(6))
    app = uploaded((name, text.encode()))
    assert "4 messages, 1 new" in shown(app)
    assert "2 forgotten messages were left out." in shown(app)
    press(ran(named(app.checkbox, "Let the forgotten messages in again").check()), "Import 3 new messages")
    assert wait_until_idle(memory).messages == 6


def test_an_edit_is_marked_and_one_of_two_files_of_a_name_can_be_forgotten():
    memory, chat = shell.open_archive(DEFAULT_ARCHIVE), talk(4)
    for version in (chat, [chat[0].reworded("The note is *lost*"), *chat[1:]]):
        store(memory, whatsapp(version))
    app = visit("pages/browse.py", view="Conversations")
    assert shown(app).count("edited") == 1
    assert "Before it was edited: The note is number 0" in shown(ran(app.button(key="open_1").click()))
    app = ran(named(visit("pages/import.py").selectbox, "File or zip").select("_chat.txt"))
    press(ran(named(app.selectbox, "Which of them").set_value("_chat.txt#2")), "Forget for good")
    assert chats(memory) == texts_of(chat)


def test_a_file_with_no_messages_cannot_be_imported_and_a_wrong_choice_can_be_taken_back():
    app = uploaded(("chat.txt", CHAT))
    change(app, "chat.txt", "format", "slack")
    assert app.button(key="import").disabled
    assert "chat.txt: " in shown(app)
    assert not change(app, "chat.txt", "format", None).button(key="import").disabled


def test_an_unknown_layout_is_mapped_in_the_preview():
    text = b"2025-03-14 09:05 Ines Who has it?\n2025-03-14 09:06 Olu I do\n" * 2
    records = b'{"a": [{"q": "Not this one"}, {"q": "Nor this"}], "b": [{"w": "Al", "m": "Is it lit"}, {"m": "It is"}]}'
    app = uploaded(("chat.txt", text), ("chat.json", records))
    assert "Ines, Olu may not be speakers" in shown(app)
    assert "2 speakers: Ines, Olu" in shown(ran(app.button(key="use:chat.txt:{time} {speaker} {text}").click()))
    ran(app.text_input(key="guess:chat.txt:pattern").set_value("{time} {text}"))
    change(app, "chat.json", "column text", "q")
    change(app, "chat.json", "records", "b")
    change(app, "chat.json", "column speaker", "w")
    assert "1 speaker: Al" in shown(app)
    press(app, "Import 6 messages")
    assert wait_until_idle(shell.open_archive(DEFAULT_ARCHIVE)).messages == 6
