import json

import pytest

from tests.readers.samples import picture, read_all, read_one, write, zipped

LEFT_OUT = "(File not included. Change data exporting settings to download.)"


def sent(number, text="", sender="Noor", **fields):
    times = {"date": "2025-03-03T12:06:40", "date_unixtime": str(1741000000 + number)}
    return {"id": number, "type": "message", **times, "from": sender, "from_id": "user1", "text": text, **fields}


def chat(*messages, id=7, name="Bee keepers"):
    return {"name": name, "type": "private_group", "id": id, "messages": list(messages)}


CHAT = chat(
    {"id": 1, "type": "service", "actor": "Noor", "action": "edit_group_title", "title": "Bee keepers", "text": ""},
    sent(2, ["Hive ", {"type": "bold", "text": "three"}, {"type": "text_link", "text": "!", "href": "https://a.org"}]),
    sent(3, "It swarmed", None, reply_to_message_id=2, forwarded_from="Bee news", photo=LEFT_OUT),
    sent(4, poll={"question": "Move it?", "answers": [{"text": "Yes", "voters": 1}]}),
)
DAMAGE_DOCUMENTS = {"telegram": CHAT, "telegram account": {"chats": {"list": [CHAT]}}}
DAMAGE_SAMPLES = {"telegram": json.dumps(CHAT).encode()}


@pytest.mark.parametrize("sort_keys", [False, True])
def test_one_chat(tmp_path, sort_keys):
    result = read_one(tmp_path / "anything", json.dumps(CHAT, sort_keys=sort_keys))
    assert [(m.source_id, m.speaker, m.text, m.reply_to) for m in result.messages] == [
        ("2", "Noor", "Hive three!\nhttps://a.org", None),
        ("3", "Deleted Account", "Forwarded from Bee news:\nIt swarmed", "2"),
        ("4", "Noor", "<poll: Move it?>\n- Yes", None),
    ]
    assert {(m.conversation_key, m.conversation_title) for m in result.messages} == {("telegram:7", "Bee keepers")}
    assert (result.times[0], result.images) == ("2025-03-03T11:06:42+00:00", [("photo", None)])
    assert [skipped.reason for skipped in result.skipped] == ["Notice: Noor: edit group title Bee keepers"]


def test_ids_that_a_tool_rewrote_as_decimals(tmp_path):
    [message] = read_one(tmp_path / "result.json", json.dumps(chat(sent(2.0, "hi"), id=7.0))).messages
    assert (message.conversation_key, message.source_id) == ("telegram:7", "2")


def test_an_old_export_has_wall_clock_times(tmp_path):
    result = read_one(tmp_path / "result.json", json.dumps(chat(sent(1, "hi", date_unixtime=None))))
    assert result.times == ["2025-03-03T12:06:40"]


def test_a_whole_account_whose_contacts_fill_the_head(tmp_path):
    account = {
        "about": "Here is the data you requested.",
        "contacts": {"about": "Your contacts.", "list": [{"first_name": "Someone"}] * 3000},
        "chats": {"list": [{"type": "saved_messages", "id": 1, "messages": [sent(1, "note")]}, chat(id=2), CHAT]},
        "left_chats": {"list": [chat(sent(1, "bye"), id=9)]},
    }
    files = {"Export/result.json": json.dumps(account), "Export/profile_pictures/photo_1@x.jpg": picture()}
    result = read_one(tmp_path / "export.zip", zipped(files))
    assert {m.conversation_key: m.conversation_title for m in result.messages} == {
        "telegram:1": "Saved Messages",
        "telegram:7": "Bee keepers",
        "telegram:9": "Bee keepers",
    }


def test_media_and_their_thumbnails_belong_to_the_chat(tmp_path):
    messages = [
        sent(1, photo="photos/a.jpg"),
        sent(2, file="stickers/s.webp", thumbnail="stickers/s_thumb.jpg", media_type="sticker", sticker_emoji="🐝"),
        sent(3, "Minutes", file="files/minutes.txt"),
        sent(4, file=LEFT_OUT, media_type="voice_message"),
        sent(5, location_information={"latitude": 52.1, "longitude": 5.2}),
        sent(6, contact_information={"first_name": "Wim", "last_name": "", "phone_number": "555"}),
    ]
    files = dict.fromkeys(["photos/a.jpg", "stickers/s.webp", "stickers/s_thumb.jpg"], picture())
    files |= {"result.json": json.dumps(chat(*messages)), "files/minutes.txt": "Noor: yes\nWim: no\n"}
    result = read_one(tmp_path / "export.zip", zipped(files))
    assert result.images == [("a.jpg", picture())]
    assert result.texts == [
        *("", "<sticker: 🐝>", "Minutes\n<attached: minutes.txt>", "<voice message>"),
        *("<location: 52.1 5.2>", "<contact: Wim 555>"),
    ]


def test_a_message_is_the_same_after_a_rename_and_with_its_media(tmp_path):
    def identity(**fields):
        return read_one(tmp_path / "result.json", json.dumps(chat(sent(1, "look", **fields)))).messages[0].identity

    assert identity(photo=LEFT_OUT) == identity(sender="Noor B.", photo="photos/a.jpg")


def test_bad_records_and_a_cut_cost_only_themselves(tmp_path):
    text = json.dumps(chat(7, sent(1, "a\fb"), {"id": 2, "type": "unsupported"}, sent(3, "lost")))
    result = read_one(tmp_path / "result.json", text.replace("\\f", "\\x0C")[:-9])
    assert (result.texts, len(result.skipped)) == (["a\fb"], 2)
    assert "cut short at record 4" in result.error


def test_pages_exported_along_with_the_json_are_not_read_again(tmp_path):
    write(tmp_path / "result.json", json.dumps(CHAT))
    write(tmp_path / "messages.html", '<html><div class="message default clearfix" id="message2"></div></html>')
    write(tmp_path / "css/style.css", "body {}")
    [result] = read_all(tmp_path)
    assert "messages.html" in result.notes[-1].reason


def words(text, kind="plain", **more):
    return {"type": kind, "text": text, **more}


RICH = [
    words(words("Hives"), "heading"),
    words(words([words(words("Three"), "bold"), words(" is "), words("here", "text_link", href="h:a")], "concat"), "p"),
    {"type": "list", "kind": "ordered", "start": 2, "items": [{"task_state": "checked", "text": words("Feed")}]},
    {"type": "table", "rows": [{"cells": [{"text": words("Frames")}, {}, {"text": words("9")}]}]},
    {"type": "details", "title": words("More"), "blocks": [words(words("Calm"), "quote", caption=words("Noor"))]},
    {"type": "photo", "photo_skip_reason": "file_size", "caption": {"text": words("The queen")}},
]
DAMAGE_DOCUMENTS["telegram rich"] = chat(sent(1, rich_message={"blocks": RICH[1:4]}))


def test_rich_messages(tmp_path):
    result = read_one(tmp_path / "result.json", json.dumps(chat(sent(1, rich_message={"blocks": RICH}))))
    assert result.texts == ["Hives\nThree is here (h:a)\n2. [x] Feed\nFrames |  | 9\nMore\nCalm\nNoor\nThe queen"]
    assert result.images == [("photo", None)]


def test_content_in_an_unknown_shape_is_reported_as_that(tmp_path):
    messages = sent(1, "hi"), sent(2, story={"line": "The hive swarmed"}), sent(3, sender="Noor Aziz")
    assert [one.reason for one in read_one(tmp_path / "result.json", json.dumps(chat(*messages))).skipped] == [
        "Its content is in a shape that is not known, under 'story.line': The hive swarmed",
        "It has no text or image.",
    ]
