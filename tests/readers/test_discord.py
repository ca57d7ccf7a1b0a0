import json

import pytest

from tests.readers.samples import picture, read_all, read_one, write, zipped


def sent(number, content="", nickname="Pia", **fields):
    author = {"id": "5", "name": "pia_k", "nickname": nickname, "isBot": False}
    time = f"2025-03-04T09:{number:02}:00.1234567+09:00"
    return {"id": str(number), "type": "Default", "timestamp": time, "content": content, "author": author, **fields}


def channel(*messages):
    return {"guild": {"id": "1", "name": "Choir"}, "channel": {"id": "22", "name": "altos"}, "messages": list(messages)}


CHANNEL = channel(
    sent(1, "Joined the server.", type="GuildMemberJoin"),
    sent(2, embeds=[{"title": "Rehearsal", "fields": [{"name": "Room", "value": "B"}]}], nickname=None),
    sent(3, "Coming", type="Reply", reference={"messageId": "2", "channelId": "22"}, stickers=[{"name": "Wave"}]),
    sent(4, reference={"type": "Forward", "messageId": "2"}, forwardedMessage={"content": "Bring pencils"}),
    sent(5, "Rolled a six", type="20", attachments=[{"url": "https://cdn.example/x.pdf", "fileName": "score.pdf"}]),
    sent(6, type="8"),
)
OWN = [
    {"ID": 1346000000000000002, "Timestamp": "2025-03-04 09:02:00", "Contents": "Later", "Attachments": ""},
    {"ID": 1346000000000000001, "Timestamp": "2025-03-04 09:01:00", "Contents": "", "Attachments": "https://c/a.png?x"},
]
OWN_CSV = 'ID,Timestamp,Contents,Attachments\n1346000000000000003,2025-03-04 09:03:00.5+00:00,"Two,\nlines",\n'
DAMAGE_DOCUMENTS = {"discord": CHANNEL, "discord package": OWN}
DAMAGE_SAMPLES = {"discord": json.dumps(CHANNEL).encode(), "discord package": OWN_CSV.encode()}


@pytest.mark.parametrize(
    "document",
    [CHANNEL, dict(reversed(CHANNEL.items())), channel(*reversed(CHANNEL["messages"]))],
    ids=["as written", "messages first", "newest first"],
)
def test_a_channel(tmp_path, document):
    result = read_one(tmp_path / "anything", json.dumps(document))
    assert [(m.speaker, m.text, m.reply_to) for m in result.messages] == [
        ("pia_k", "Rehearsal\nRoom: B", None),
        ("Pia", "Coming\n<sticker: Wave>", "2"),
        ("Pia", "Forwarded:\nBring pencils", None),
        ("Pia", "Rolled a six\n<attached: score.pdf>", None),
    ]
    assert {(m.conversation_key, m.conversation_title) for m in result.messages} == {("discord:22", "altos (Choir)")}
    assert result.times[0] == "2025-03-04T09:02:00.123456+09:00"
    assert {s.reason for s in result.skipped} == {"Notice: Pia: Joined the server.", "Notice: Pia: event of type 8"}


def test_split_files_share_a_conversation_and_their_downloaded_assets(tmp_path):
    first = sent(1, attachments=[{"url": "altos.json_Files\\seats-1A.png", "fileName": "seats.png"}])
    first["author"]["avatarUrl"] = "altos.json_Files/avatar-2B.png"
    second = sent(2, attachments=[{"url": "C:\\Saved\\media\\my%20part-3C.png", "fileName": "my part.png"}])
    write(tmp_path / "altos.json", json.dumps(channel(first)))
    write(tmp_path / "altos [part 2].json", json.dumps(channel(second)))
    for name in ("altos.json_Files/seats-1A.png", "altos.json_Files/avatar-2B.png", "media/my part-3C.png"):
        write(tmp_path / name, picture())
    results = read_all(tmp_path)
    assert sorted(result.images for result in results) == [[("my part.png", picture())], [("seats.png", picture())]]
    assert {result.messages[0].conversation_key for result in results} == {"discord:22"}


def test_a_message_is_the_same_after_a_rename_but_not_after_an_edit(tmp_path):
    def identity(*details, **fields):
        return read_one(tmp_path / "c.json", json.dumps(channel(sent(1, *details, **fields)))).messages[0].identity

    assert identity("@Pia hi") == identity("@Pia K. hi", "Pia K.")
    edited = identity("@Pia bye", timestampEdited="2025-03-04T10:00:00+09:00")
    assert identity("@Pia hi") != edited == identity("@Pia bye", timestampEdited="2025-03-04T01:00:00+00:00")


def test_discords_own_package(tmp_path):
    files = {
        "README.txt": "Hello: here is your data\n",
        "Account/user.json": json.dumps({"username": "pia_k", "global_name": "Pia"}),
        "Account/avatar.png": picture(),
        "Activity/reporting/events.json": '{"event_type": "send_message", "text": "x"}\n',
        "Messages/index.json": json.dumps({"22": "altos in Choir", "23": None}),
        "Messages/c22/channel.json": '{"id": "22"}',
        "Messages/c22/messages.json": json.dumps(OWN),
        "Messages/c23/channel.json": '{"id": "23", "name": "tenors"}',
        "Messages/c23/messages.csv": OWN_CSV,
        "Messages/c24/messages.json": "[]",
    }
    altos, tenors = read_all(write(tmp_path / "package.zip", zipped(files)))
    assert [(m.conversation_title, m.speaker, m.text) for m in altos.messages + tenors.messages] == [
        ("altos in Choir", "Pia", ""),
        ("altos in Choir", "Pia", "Later"),
        ("tenors", "Pia", "Two,\nlines"),
    ]
    assert (altos.times[0], altos.images) == ("2025-03-04T09:01:00+00:00", [("a.png", None)])
    assert "only your own messages" in altos.notes[0].reason
