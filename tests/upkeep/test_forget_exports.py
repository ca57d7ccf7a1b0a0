"""Forgetting, where several exports hold the same messages."""

import json
from datetime import datetime, timedelta

import pytest

from memory_core import ThreadbackError
from tests.archives import screenshot
from tests.ingest.exports import (
    Said,
    chatgpt,
    chats,
    earlier,
    log,
    messenger,
    preview,
    store,
    table,
    talk,
    telegram,
    texts_of,
    ticket,
    transcript,
    turns,
    whatsapp,
)
from tests.readers.samples import write, zipped
from tests.upkeep.contents import findings, run
from tests.upkeep.test_forget import leaks


@pytest.fixture(autouse=True)
def no_rewriting(request, monkeypatch):
    """It is slow, and matters only where the archive's files are searched."""
    if "backend" not in request.fixturenames:
        monkeypatch.setattr("memory_core.upkeep.forgetting.sweep.sweep_vectors", lambda archive: None)


def ids_of(memory, *said):
    return [id_ for chat in chats(memory, "id", "text") for id_, text in chat if text in {one.text for one in said}]


@pytest.mark.parametrize("app", [whatsapp, telegram, messenger, ticket, transcript])
def test_the_next_export_brings_back_nothing_forgotten_until_it_is_let_in(memory, app):
    chat = talk(14)
    store(memory, app(chat[:8]))
    memory.forget(message=ids_of(memory, chat[0], chat[4], chat[7]))
    if app is not transcript:
        chat[4] = chat[4].reworded("The note is number four")
    assert preview(memory, app(chat[:10])).forgotten == 3
    [file] = store(memory, app(chat[:10])).files
    assert (file.added, file.duplicates, file.remarks()[0]) == (2, 5, "3 forgotten messages were left out.")
    assert chats(memory) == texts_of([*chat[1:4], *chat[5:7], *chat[8:10]])

    memory.forget(conversation=memory.browser.conversation_names()[0])
    assert (store(memory, app(chat[6:12])).forgotten, chats(memory)) == (4, texts_of(chat[10:12]))
    assert store(memory, app(chat), include_forgotten=True).forgotten == 0
    assert (store(memory, app(chat)).forgotten, chats(memory)) == (0, texts_of(chat))


def test_the_same_words_elsewhere_are_not_left_out(memory):
    opening = talk(4, "greeting")
    calls = {name: opening + talk(3, name) for name in ("rent", "choir", "boat")}
    standups = [Said(n, datetime(2026, 3, 1, 9) + timedelta(days=n), "Bot", "Standup") for n in range(45)]
    store(memory, transcript(calls["rent"], "rent"), transcript(calls["choir"], "choir"), log(standups[:31]))
    memory.forget(conversation="rent")
    memory.forget(message=[ids_of(memory, opening[0])[0], ids_of(memory, standups[0])[3]])
    # 3 April is not 4 March.
    assert store(memory, transcript(calls["boat"], "boat"), log(standups[20:])).forgotten == 0
    assert chats(memory) == texts_of(calls["choir"][1:], calls["boat"], standups[1:])


def test_a_chat_that_goes_on_is_not_named_after_its_forgotten_start(memory):
    store(memory, turns(talk(4)))
    memory.forget(conversation=talk(1)[0].text)
    [file] = store(memory, turns(talk(6))).files
    assert (file.added, file.contents.titles, memory.browser.conversation_names()) == (2, ["Untitled"], ["Untitled"])


def test_the_command_leaves_no_word_of_a_message_that_it_keeps_out(backend, stand_in_models, memory, tmp_path):
    chat = talk(4)
    chat[1] = chat[1]._replace(speaker="Quillon", text="The glimmerwicks hide")
    store(memory, telegram(chat))
    chat[1] = chat[1].reworded("The snarfblat hides")
    path = write(tmp_path / "result.json", telegram(chat)[1])
    memory.ingest(path)
    memory.forget(message=2)
    memory.close()
    again = run("ingest", path, "--archive", memory._archive.folder, "--json")
    assert (json.loads(again.stdout)["forgotten"], leaks(memory, ["Quillon", "glimmerwicks", "snarfblat"])) == (
        1,
        set(),
    )
    assert "--include-forgotten" in again.stderr
    assert "Added 1 message" in run("ingest", path, "--archive", memory._archive.folder, "--include-forgotten").stdout


@pytest.mark.parametrize("gone", ["old", "new"])
def test_a_forgotten_export_takes_only_what_no_other_holds(backend, memory, gone):
    def export(name, numbers, speaker, word):
        rows = [[n, "Club", f"2026-03-1{n} 09:00", speaker, f"Note {n}", "", "Pro", ""] for n in numbers]
        rows[numbers.index(3)][4] = f"The total for the hotel is {word}"
        rows[numbers.index(4)][5] = "bill.png"
        rows[numbers.index(2 if name == "old" else 5)][7] = f"{word}ish"
        files = {f"{name}.csv": table("id,conversation,time,speaker,text,image,Plan,Memo", rows)}
        return f"{name}.zip", zipped(files | ({"bill.png": screenshot("Ozymandrake")} if name == gone else {}))

    own = {"old": (range(1, 7), "Quillon", "snarfblat"), "new": (range(2, 9), "Vesk", "zarnovia")}
    for name, (numbers, speaker, word) in own.items():
        store(memory, export(name, numbers, speaker, word))
    memory.work.run()
    result = memory.forget(source=f"{gone}.zip")
    assert (result.messages, result.images) == ({"old": 1, "new": 2}[gone], 1)
    assert "5 messages in it will stay" in result.notes[0]
    assert leaks(memory, ["Ozymandrake", *own.pop(gone)[1:]]) == set()
    [(name, (numbers, speaker, word))] = own.items()
    [ids] = chats(memory, "id")
    left = [memory.context(id_, 0)[0] for id_ in ids]
    assert [(m.source_id, m.file, m.line, m.speaker, m.fields["Plan"]) for m in left] == [
        (str(n), f"{name}.csv", line, speaker, "Pro") for line, n in enumerate(numbers, 2)
    ]
    assert [m.fields["Memo"] for m in left if "Memo" in m.fields] == [f"{word}ish"]
    assert (len(memory.search(f"hotel {word}")), earlier(memory), findings(memory)) == (1, [], [])
    assert memory.status().pending == 0


OPENING = [(0, "Hi"), (1, "Hello")]
BRANCHES = {
    "old": [*OPENING, (60, "It cost $4000"), (61, "Dear"), (90, "See the bill", "file-Bill"), (91, "Sorry")],
    "mid": [*OPENING, (500, "It cost $40"), (501, "Odd"), (502, "Why?")],
    "new": [*OPENING, (900, "It cost a snarfblat", "file-Quillon"), (901, "Cheap")],
    "long": [*OPENING, (950, "It was free"), (951, "Dear"), (952, "No"), (953, "Good"), (954, "Bye")],
}


def branch(name):
    images = {f"{image}-a.png": screenshot(image[5:]) for _, _, *own in BRANCHES[name] for image in own}
    return f"{name}.zip", zipped(dict([chatgpt("Trip", *BRANCHES[name])]) | images)


def is_shown(memory, name):
    [ids] = chats(memory, "id")
    found = [memory.context(id_, 0)[0] for id_ in ids]
    return [
        (m.source_id, m.time.timestamp(), m.speaker, m.text, [memory.image(a.hash) for a in m.attachments])
        for m in found
    ] == [
        (f"Trip{time}", 1772359200 + time, ("user", "assistant")[n % 2], text, [screenshot(one[5:]) for one in images])
        for n, (time, text, *images) in enumerate(BRANCHES[name])
    ]


@pytest.mark.parametrize("names", ["old mid new", "new mid old", "old long new", "new long old"])
def test_forgetting_a_branch_brings_back_the_one_before_it_whole(memory, names):
    for name in names.split():
        store(memory, branch(name))
    for name in [name for name in BRANCHES if name in names][:0:-1]:
        assert is_shown(memory, name), name
        memory.forget(source=f"{name}.zip")
    assert (earlier(memory), store(memory, branch("old")).added, is_shown(memory, "old")) == ([], 0, True)


def test_a_branch_that_comes_back_is_searched_and_the_forgotten_one_leaves_no_word(backend, memory):
    for name in ("old", "new"):
        store(memory, branch(name))
        memory.work.run()
    assert (len(memory.search("bill")), findings(memory)) == (0, [])
    memory.forget(source="new.zip")
    assert ([len(memory.search(word)) for word in ("bill", "sorry", "cheap")], findings(memory)) == ([1, 1, 0], [])
    assert (leaks(memory, ["snarfblat", "Quillon"]), memory.status().images) == (set(), 1)


def test_files_of_one_name_are_forgotten_apart(memory, tmp_path):
    talks = [talk(3, name, names=("Ana", name)) for name in ("Bo", "Cy", "Di")]
    store(memory, whatsapp(talks[0]))
    paths = [write(tmp_path / str(n) / "_chat.txt", whatsapp(talks[n])[1]) for n in (1, 2)]
    memory.ingest(*paths, quick=True)
    with pytest.raises(
        ThreadbackError, match=r"different chats .* #2 · imported .* 3 messages · Ana, Cy; .*“_chat.txt#1”"
    ):
        memory.forget(source="_chat.txt")
    assert (memory.forget(source="_chat.txt#2").messages, chats(memory)) == (3, texts_of(talks[0], talks[2]))
    memory.forget(source="_chat.txt#1")
    store(memory, whatsapp(talk(5, "Di", names=("Ana", "Di"))))
    assert (memory.forget(source="_chat.txt").messages, memory.imports()) == (5, [])
    assert store(memory, whatsapp(talks[1])).added == 3
