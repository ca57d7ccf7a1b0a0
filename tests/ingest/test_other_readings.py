"""One file that is read in two ways, and two phones' backups that read alike."""

import json

import pytest

from memory_core import ReadOptions
from memory_core.upkeep.doctor import examine
from tests.ingest.exports import chats, preview, store, talk, texts_of

CHAT = talk(2)
LINES = "".join(f"said at {m.time:%Y-%m-%d %H:%M} by {m.speaker} => {m.text}\n" for m in CHAT)
RIGHT = "said at {time} by {speaker} => {text}"


@pytest.mark.parametrize("wrong", [None, "said at {time} by {speaker} {text}", "said at {when} by {speaker} => {text}"])
def test_another_pattern_replaces_the_messages(memory, wrong):
    store(memory, ("yard.txt", LINES), pattern=wrong)
    for step in (preview, store):
        assert "This reading replaces" in step(memory, ("yard.txt", LINES), pattern=RIGHT).files[0].remarks()[0]
    assert store(memory, ("yard.txt", LINES)).added == 0
    assert chats(memory, "speaker", "time", "text") == [[(m.speaker, m.time, m.text) for m in CHAT]]
    assert [message.conversation for message in memory.search("note")] == ["yard"] * 2


def test_what_was_derived_goes_too_and_other_files_stay(memory, tmp_path):
    store(memory, ("yard.txt", "Ana: Is the kiln lit?\nBo: Since noon\n"))
    (tmp_path / "yard.txt").write_text(LINES)
    memory.ingest(tmp_path / "yard.txt")
    memory.ingest(tmp_path / "yard.txt", options=ReadOptions(pattern=RIGHT))
    assert chats(memory) == [["Is the kiln lit?", "Since noon"], *texts_of(CHAT)]
    assert (len(memory.search("said")), examine(memory._archive).findings) == (0, [])


def test_another_encoding_replaces_the_messages(memory):
    file = "yard.txt", "Ana: Привет, как дела?\nBo: Всё хорошо\n".encode("cp1251")
    for encoding in ("cp1252", "cp1251"):
        store(memory, file, encoding=encoding)
    assert chats(memory) == [["Привет, как дела?", "Всё хорошо"]]


def posts(topic):
    return [{"author": m.speaker, "text": m.text, "time": m.time.isoformat()} for m in talk(3, topic)]


def test_another_list_replaces_only_a_list_that_has_its_messages(memory):
    threads = [{"id": name, "author": "Ana", "text": f"About {name}", "posts": posts(name)} for name in ("oak", "elm")]
    file = "forum.json", json.dumps({"threads": threads, "letters": posts("ash")})
    for records in ("threads", "letters", "threads.posts"):
        store(memory, file, records=records)
    expected = [[f"About {name}", *texts_of(talk(3, name))[0]] for name in ("elm", "oak")]
    assert chats(memory) == expected + texts_of(talk(3, "ash"))


def backup(owner, hours, contacts=(1, 2)):
    """Both phones get the contacts' first text within one second."""
    lag = len(owner)
    rows = (
        f'<sms address="+1555555010{contact}" contact_name="Friend {contact}" type="{1 + hour % 2}" '
        f'date="{1741079100000 + hour * 3600000 + lag}" body="{f"{owner} at {hour}" if hour else "Party!"}" />'
        for hour in hours
        for contact in contacts
    )
    return "sms.xml", f"<smses>{''.join(rows)}</smses>"


def owners(memory):
    """Each conversation's own speaker, and whose words it has."""
    said = (
        {(who, text.split()[0]) for who, text in chat if "Friend" not in who}
        for chat in chats(memory, "speaker", "text")
    )
    return sorted(map(sorted, said))


@pytest.mark.parametrize("contacts", [(1,), (1, 2)])
def test_two_phones_stay_apart_and_each_takes_its_later_backups(memory, contacts):
    files = [backup(owner, hours, contacts) for hours in (range(4), range(2, 8)) for owner in ("Ana", "Bo")]
    assert preview(memory, *files).new == sum(store(memory, file).added for file in files) == 16 * len(contacts)
    assert owners(memory) == sorted([[("me", "Ana")], [("phone 2", "Bo")]] * len(contacts))


def test_one_phones_backups_need_share_nothing(memory):
    store(memory, backup("Ana", range(4), [1]), backup("Ana", range(4), [2]), backup("Ana", range(4, 8)))
    assert owners(memory) == [[("me", "Ana")]] * 2


def test_naming_an_owner_replaces_only_that_phones_messages(memory):
    store(memory, backup("Ana", range(4), [1]), backup("Bo", range(4), [1]))
    store(memory, backup("Bo", range(4), [1]), owner="Bo")
    assert store(memory, backup("Bo", range(6), [1])).added == 2
    assert (owners(memory), memory.status().messages) == ([[("Bo", "Bo")], [("me", "Ana")]], 10)


@pytest.mark.parametrize("owner", [None, "Bo"])
def test_a_second_phone_that_got_mostly_the_same_texts_replaces_none_of_the_first_s(memory, owner):
    store(memory, backup("Ana", range(2), [1, 2, 3]))
    before = memory.status().messages
    name, text = backup("Bo", [0], [1, 2, 3])
    own = backup("Bo", [1], [1])[1].removeprefix("<smses>")
    store(memory, (name, text.replace("</smses>", own)), owner=owner)
    assert memory.status().messages == before + 4
