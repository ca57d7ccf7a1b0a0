import json
import unicodedata

import pytest

from tests.readers.samples import picture, read_all, read_one, write, zipped

FOLDER = "your_facebook_activity/messages/inbox/renee_1234567890123"


def garbled(text):
    return text.encode().decode("latin-1")


def sent(second, content=None, sender="Renée Faure", **fields):
    message = {"sender_name": garbled(sender), "timestamp_ms": 1741000000000 + second * 1000, **fields}
    return message | ({"content": content} if content else {})


def thread(*oldest_first, path="inbox/renee_1234567890123"):
    people = [{"name": garbled("Renée Faure")}, {"name": "Olu"}]
    return {"participants": people, "messages": oldest_first[::-1], "title": garbled("Renée"), "thread_path": path}


def encrypted(name, *texts):
    messages = [
        {"isUnsent": not text, "media": [], "senderName": "Olu", "text": text, "timestamp": 1741000000000}
        for text in texts
    ]
    return {"participants": ["Olu", name], "threadName": f"{name}_4", "messages": messages}


THREAD = json.loads(
    json.dumps(
        thread(
            sent(0, garbled("Café? ☕")),
            sent(0, "Déjà “vu”", "Olu"),
            sent(2, photos=[{"uri": f"{FOLDER}/photos/1.jpg"}]),
            sent(3, sticker={"uri": "messages/stickers_used/9.png"}, share={"link": "https://a.org"}),
        )
    )
)
DAMAGE_DOCUMENTS = {"messenger": THREAD, "messenger encrypted": encrypted("Kit", "hi", "")}
DAMAGE_SAMPLES = {"messenger": json.dumps(THREAD).encode()}


@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_thread_is_mended_and_turned_oldest_first(tmp_path, sort_keys):
    result = read_one(tmp_path / "anything", json.dumps(THREAD, sort_keys=sort_keys))
    assert [(m.speaker, m.text) for m in result.messages] == [
        ("Renée Faure", "Café? ☕"),
        ("Olu", "Déjà “vu”"),
        ("Renée Faure", ""),
        ("Renée Faure", "<sticker>\nhttps://a.org"),
    ]
    assert (result.messages[0].conversation_title, result.times[0]) == ("Renée", "2025-03-03T11:06:40+00:00")


def test_text_is_mended_though_its_accents_were_split_off(tmp_path):
    document = thread(sent(0, unicodedata.normalize("NFD", garbled("Café"))))
    assert read_one(tmp_path / "message_1.json", json.dumps(document)).texts == ["Café"]


def test_a_first_message_that_fills_the_head(tmp_path):
    document = {"participants": [{"name": "Olu"}], "messages": [sent(0, "é" * 20_000)]}
    document["messages"][0] = dict(sorted(document["messages"][0].items()))
    assert read_one(tmp_path / "message_1.json", json.dumps(document)).format == "messenger"


def test_parts_are_merged_and_a_damaged_one_is_reported(tmp_path):
    files = {f"{FOLDER}/message_{n}.json": json.dumps(thread(sent(-n, f"part {n}"))) for n in (1, 2, 10)}
    files[f"{FOLDER}/message_3.json"] = json.dumps(thread(sent(-4, "lost"), sent(-3, "part 3"))).partition("lost")[0]
    result = read_one(tmp_path / "facebook.zip", zipped(files))
    assert result.texts == ["part 10", "part 3", "part 2", "part 1"]
    assert len({message.conversation_key for message in result.messages}) == 1
    assert [skipped.where for skipped in result.skipped] == ["renee_1234567890123/message_3.json"]


def test_a_whole_download_gives_its_threads_and_nothing_else(tmp_path):
    quiet = thread(sent(0, "You are now connected on Messenger"), path="inbox/zed_9")
    files = {
        f"{FOLDER}/message_1.json": json.dumps(THREAD),
        "your_facebook_activity/messages/inbox/zed_9/message_1.json": json.dumps(quiet),
        "your_facebook_activity/messages/locked.json": json.dumps(encrypted("Kit", "hi")),
        "your_facebook_activity/posts/your_posts_1.json": '[{"timestamp": 1741000000, "text": "A post"}]',
        "ads_information/no-data.txt": "You have no data in this section",
        "our own notes.csv": "speaker,text\nOlu,Mine\n",
    }
    for name in (f"{FOLDER}/photos/1.jpg", "your_facebook_activity/posts/media/2.jpg", "files/logo.png"):
        files[name] = picture()
    results = read_all(write(tmp_path / "facebook.zip", zipped({f"fb/{name}": data for name, data in files.items()})))
    assert [(len(result.messages), result.error) for result in results] == [(4, None), (1, None), (1, None)]
    assert results[0].images == [("1.jpg", picture())]
    assert results[0].notes[0].reason.startswith("4 other files not read")


def test_events_are_notices_but_talk_of_them_is_not(tmp_path):
    events = [
        sent(1, "Liked a message"),
        sent(2, garbled("Reacted 😂 to your message ")),
        sent(3, garbled("Renée named the group Picnic.")),
        sent(4, "The call ended.", call_duration=60),
        sent(5, is_unsent=True),
        sent(6, "Olu added you.", type="Subscribe"),
    ]
    result = read_one(tmp_path / "message_1.json", json.dumps(thread(*events, sent(7, "Kit left the group."))))
    assert result.texts == ["Kit left the group."]
    assert [skipped.reason[:7] for skipped in result.skipped] == ["Notice:"] * 6


def test_a_thread_is_the_same_when_archived_and_renamed(tmp_path):
    def known_as(sender, path):
        [message] = read_one(tmp_path / "m.json", json.dumps(thread(sent(0, "hi", sender), path=path))).messages
        return message.conversation_key, message.identity

    first = known_as("Renée", "inbox/renee_1234567890123")
    assert first == known_as("R. Faure", "archived_threads/rfaure_1234567890123")
    assert first != known_as("Renée", "inbox/renee_9999999999999")


def test_encrypted_chats(tmp_path):
    kit = encrypted("Kit", "one", "two", "")
    kit["messages"][1]["media"] = [{"uri": "./media/a.jpeg"}, {"uri": "./media/b.mp4"}]
    files = {"Kit_4.json": json.dumps(kit), "Lou_4.json": json.dumps(encrypted("Lou", "other"))}
    files |= {"media/a.jpeg": picture(), "media/b.mp4": b"\0\0\0 ftypisom"}
    first, second = read_all(write(tmp_path / "messages.zip", zipped(files)))
    assert (first.texts, first.images) == (["one", "two\n<attached: b.mp4>"], [("a.jpeg", picture())])
    assert [result.messages[0].conversation_title for result in (first, second)] == ["Kit", "Lou"]
    assert first.messages[0].conversation_key != second.messages[0].conversation_key


def test_a_download_in_html_is_refused_with_the_way_out(tmp_path):
    page = '<html><head><base href="../../../../" /></head><body><div class="pam _a6-g">Olu: hi</div></body></html>'
    assert "format JSON" in read_one(tmp_path / "message_1.html", page).error
